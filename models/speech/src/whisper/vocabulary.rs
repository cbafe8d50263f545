//! Between text and Whisper's tokens.

use std::io;
use std::path::Path;

use tokenizers::{DecodeOptions, EncodeOptions, Tokenizer};

pub type Token = u32;

/// Ends a text. The tokens below it are pieces of text, and those above it are controls.
pub const END: Token = 50_256;
pub const START: Token = 50_257;
const START_OF_PROMPT: Token = 50_360;
pub const NO_SPEECH: Token = 50_361;
pub const NO_TIMESTAMPS: Token = 50_362;

/// Every request pays for each token of its prompt, and the gain levels off.
const PROMPT_TOKENS: usize = 64;

/// A longer name would crowd the others out of the prompt.
const MAX_NAME_BYTES: usize = 60;

/// How the words begin that turn an answer into a no.
const REFUSALS: [&str; 16] = [
    " No", " no", " NO", " Nope", " nope", " Nah", " nah", " Not", " not", " Don", " don",
    " Never", " Cancel", " Stop", " Wait", " know",
];

pub struct Vocabulary {
    tokenizer: Tokenizer,
    refusals: Vec<Token>,
}

impl Vocabulary {
    pub fn load(path: &Path) -> io::Result<Self> {
        let tokenizer = tokenizers::from_file(path).map_err(io::Error::other)?;
        let mut vocabulary = Self { tokenizer, refusals: Vec::new() };
        for word in REFUSALS {
            if let [token] = vocabulary.encode(word)?[..] {
                vocabulary.refusals.push(token);
            }
        }
        Ok(vocabulary)
    }

    /// The tokens that would turn an answer into a no.
    pub fn refusals(&self) -> &[Token] {
        &self.refusals
    }

    /// As many of the first `names` as fit, and Niles's own. It holds no command, since Whisper
    /// may repeat its prompt when it cannot make out the sound.
    pub fn prompt(&self, names: &[String]) -> io::Result<Vec<Token>> {
        let mut prompt = vec![START_OF_PROMPT];
        for name in names.iter().filter(|name| name.len() <= MAX_NAME_BYTES) {
            let tokens = self.encode(&format!(" {name},"))?;
            if prompt.len() + tokens.len() > PROMPT_TOKENS {
                break;
            }
            prompt.extend(tokens);
        }
        prompt.extend(self.encode(" Niles.")?);
        Ok(prompt)
    }

    /// The pieces of `text`, with no control tokens.
    pub fn encode(&self, text: &str) -> io::Result<Vec<Token>> {
        // A device may be named like a control token, and is still only text.
        let options = EncodeOptions::no_specials().with_encode_special_tokens(true);
        let encodings = self.tokenizer.encode(text, &options).wait().map_err(io::Error::other)?;
        Ok(encodings[0].ids().iter().copied().filter(|&token| token < END).collect())
    }

    pub fn decode(&self, tokens: &[Token]) -> io::Result<String> {
        self.tokenizer.decode(tokens, &DecodeOptions::default()).map_err(io::Error::other)
    }
}
