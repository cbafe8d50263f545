//! Whisper's encoder, over little more than the sound itself.
//!
//! Whisper was trained on sound padded with silence to 30 seconds, and goes astray if the padding
//! is cut. But frames of padding differ little from their neighbours. So only a few are encoded,
//! each at its true position, and attention counts each as many times as the frames it stands for.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::layers::{Attention, Memory, Norm, Perceptron, add, gelu, load_layers};
use super::linear::Linear;
use super::mel::{BANDS, Spectrogram};
use super::tensors::Tensors;

/// The frames, at fifty a second, that Whisper was trained on.
const FULL_CONTEXT: usize = 1500;

/// The frames of padding that are kept whole at either end of it, where they differ most.
const PADDING_EDGE: usize = 16;

/// The frames that stand for the rest of the padding.
const PADDING_SAMPLES: usize = 32;

/// The most rows that a thread works on at once, which keeps them in its cache.
const MAX_ROWS: usize = 96;

/// The rows that the largest kernel takes at once.
const KERNEL_ROWS: usize = 8;

pub struct Encoder {
    convolutions: [Linear; 2],
    positions: Vec<f32>,
    layers: Vec<(Attention, Perceptron)>,
    norm: Norm,
}

/// Encoded sound.
pub struct Encoded {
    /// A row for each frame.
    pub frames: Vec<f32>,
    /// For each frame, the logarithm of how many frames of the full context it stands for.
    pub weights: Vec<f32>,
}

impl Encoded {
    /// The same without its first `count` frames.
    pub fn after(&self, count: usize) -> Self {
        let width = self.frames.len() / self.weights.len();
        Self { frames: self.frames[count * width..].into(), weights: self.weights[count..].into() }
    }
}

impl Encoder {
    pub fn load(tensors: &Tensors) -> io::Result<Self> {
        let convolution = |number| Linear::load(tensors, &[format!("encoder.conv{number}")]);
        let layers = load_layers(tensors, "encoder", |layer| {
            let attention =
                Attention::load(tensors, &format!("{layer}.self_attn"), &["q", "k", "v"])?;
            Ok((attention, Perceptron::load(tensors, layer)?))
        })?;
        Ok(Self {
            convolutions: [convolution(1)?, convolution(2)?],
            positions: tensors.floats("encoder.embed_positions.weight")?,
            layers,
            norm: Norm::load(tensors, "encoder.layer_norm")?,
        })
    }

    pub fn encode(&self, spectrogram: &Spectrogram) -> Encoded {
        let width = self.norm.width();
        let sound = (spectrogram.frames.len() / BANDS).div_ceil(2);
        let (places, weights): (Vec<_>, Vec<_>) = context(sound).into_iter().unzip();
        let mut mel = spectrogram.frames.clone();
        mel.resize(2 * places.len() * BANDS, spectrogram.silence);
        let hidden = convolve(&self.convolutions[0], &mel, BANDS, 1);
        let mut state = convolve(&self.convolutions[1], &hidden, width, 2);
        for (row, place) in state.chunks_exact_mut(width).zip(&places) {
            add(row, &self.positions[place * width..]);
        }
        let share = rows_per_task(places.len()) * width;
        for (attention, perceptron) in &self.layers {
            let projected = state.par_chunks(share).map(|rows| attention.project(rows));
            let projected = projected.collect::<Vec<_>>().concat();
            let memory = Memory::new(&projected, 3 * width, width);
            let tasks = state.par_chunks_mut(share).zip(projected.par_chunks(3 * share));
            tasks.for_each(|(rows, projected)| {
                attention.attend(rows, projected, &memory, &weights);
                perceptron.add_to(rows);
            });
        }
        Encoded { frames: self.norm.apply(&state), weights }
    }
}

/// Which frames of the full context to encode for `sound` frames of sound, and their weights.
fn context(sound: usize) -> Vec<(usize, f32)> {
    let (start, end) = (sound + PADDING_EDGE, FULL_CONTEXT - PADDING_EDGE);
    let whole = |places: Range<usize>| places.map(|place| (place, 0.0));
    if start + PADDING_SAMPLES >= end {
        return whole(0..FULL_CONTEXT).collect();
    }
    let stride = (end - start) as f32 / PADDING_SAMPLES as f32;
    let sample = |index| (start + ((index as f32 + 0.5) * stride) as usize, stride.ln());
    let samples = (0..PADDING_SAMPLES).map(sample);
    whole(0..start).chain(samples).chain(whole(end..FULL_CONTEXT)).collect()
}

/// A convolution over three rows of `width` numbers at a time, and its activation.
fn convolve(linear: &Linear, input: &[f32], width: usize, stride: usize) -> Vec<f32> {
    let edge = vec![0.0; width];
    let padded = [&edge, input, &edge].concat();
    let windows: Vec<_> = padded.windows(3 * width).step_by(stride * width).collect();
    let tasks = windows.par_chunks(rows_per_task(windows.len()));
    tasks.map(|windows| gelu(linear.apply(windows.concat()))).collect::<Vec<_>>().concat()
}

/// Splits `rows` evenly among the threads.
fn rows_per_task(rows: usize) -> usize {
    let tasks = rows.div_ceil(MAX_ROWS).next_multiple_of(rayon::current_num_threads());
    rows.div_ceil(tasks).next_multiple_of(KERNEL_ROWS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_context_keeps_the_sound_and_stands_for_thirty_seconds() {
        for sound in 0..=FULL_CONTEXT {
            let (places, weights): (Vec<_>, Vec<f32>) = context(sound).into_iter().unzip();
            assert!(places.iter().copied().take(sound).eq(0..sound));
            assert!(places.is_sorted_by(|a, b| a < b) && places.len() <= sound + 64);
            let frames: f32 = weights.iter().map(|weight| weight.exp()).sum();
            assert!((frames - FULL_CONTEXT as f32).abs() < 0.1);
        }
    }
}
