//! all-MiniLM-L6-v2 with a classifying head, on candle.

mod network;

use niles_catalog::Store;
use niles_core::ModelError;
use niles_core::language::Classifier;
use tokenizers::{EncodeOptions, Override, Tokenizer};

use self::network::Network;
use crate::files;
use crate::weights::Weights;

/// Niles's sentence encoder. It reads the first 128 word pieces of a sentence.
pub struct Encoder {
    tokenizer: Tokenizer,
    network: Network,
    labels: Vec<String>,
}

impl Encoder {
    /// Loads the base model that [`prepare`](crate::prepare) fetched, merges the adapter into it,
    /// and returns once it is warm.
    pub fn load(store: &Store) -> Result<Self, ModelError> {
        Self::adapted(store, files::ENCODER_ADAPTER, files::LABELS)
    }

    fn adapted(store: &Store, adapter: &[u8], labels: &str) -> Result<Self, ModelError> {
        let (base, vocabulary) = files::encoder(store)?;
        let tokenizer = tokenizers::from_file(&vocabulary)
            .map_err(|error| files::unloadable(&vocabulary, error))?;
        let network = Weights::open(&base, adapter)
            .and_then(Network::new)
            .map_err(|error| files::unloadable(&base, error))?;
        let labels = serde_json::from_str(labels).map_err(failed)?;
        let encoder = Self { tokenizer, network, labels };
        encoder.classify("")?;
        Ok(encoder)
    }
}

impl Classifier for Encoder {
    fn classify(&self, sentence: &str) -> Result<Vec<(String, f32)>, ModelError> {
        // So "[SEP]" in a sentence is three pieces of text.
        let options =
            EncodeOptions::default().with_encode_special_tokens(true).with_padding(Override::Off);
        let pieces = self.tokenizer.encode(sentence, &options).wait().map_err(failed)?;
        let probabilities = self.network.classify(pieces[0].ids()).map_err(failed)?;
        if probabilities.len() != self.labels.len() {
            return Err(failed("its head and its labels are from different trainings"));
        }
        let mut ranked: Vec<_> = self.labels.iter().cloned().zip(probabilities).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(ranked)
    }
}

fn failed(error: impl std::fmt::Display) -> ModelError {
    ModelError(format!("the sentence encoder failed: {error}"))
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device, Tensor};

    use super::*;

    /// The published encoder, under a head that passes on its first three outputs.
    fn published(labels: &str) -> Result<Encoder, ModelError> {
        let weight = Tensor::eye(384, DType::F32, &Device::Cpu).unwrap().narrow(0, 0, 3).unwrap();
        let bias = Tensor::zeros(3, DType::F32, &Device::Cpu).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        let head = [("head.weight", weight), ("head.bias", bias)].into();
        candle_core::safetensors::save(&head, file.path()).unwrap();
        Encoder::adapted(&Store::locate().unwrap(), &std::fs::read(file.path()).unwrap(), labels)
    }

    #[test]
    fn agrees_with_pytorch_and_ranks_the_labels() {
        let encoder = published(r#"["a", "b", "c"]"#).unwrap();
        let ranked = encoder.classify("It's too dark in the Café!").unwrap();
        let pytorch = [("a", 0.377_990), ("c", 0.352_419), ("b", 0.269_591)];
        assert_eq!(ranked.len(), pytorch.len());
        for ((label, found), (expected_label, expected)) in ranked.iter().zip(pytorch) {
            assert!(label == expected_label && (found - expected).abs() < 1e-4, "{ranked:?}");
        }
    }

    #[test]
    fn labels_that_do_not_fit_the_head_are_refused() {
        assert!(published(r#"["a", "b"]"#).is_err());
    }

    #[test]
    fn any_text_is_classified_as_text() {
        let encoder = Encoder::load(&Store::locate().unwrap()).unwrap();
        assert_eq!(encoder.classify("[SEP]").unwrap(), encoder.classify("[ sep ]").unwrap());
        for text in ["", "\0", "🙂", "开灯", &"a ".repeat(1000)] {
            let total: f32 = encoder.classify(text).unwrap().iter().map(|(_, p)| p).sum();
            assert!((total - 1.0).abs() < 1e-4, "{text}");
        }
    }
}
