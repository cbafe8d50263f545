//! The parts that the encoder and the decoder share. Activations are rows, one after another.

use std::io;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::linear::Linear;
use super::tensors::Tensors;
use super::vector::soften;

/// The width of an attention head, in every Whisper.
const HEAD: usize = 64;

type Gemm = GemmExecutor<f32, f32, f32>;

/// Loads `prefix.layers.0` and those after it.
pub fn load_layers<T: Send>(
    tensors: &Tensors,
    prefix: &str,
    load: impl Fn(&str) -> io::Result<T> + Sync,
) -> io::Result<Vec<T>> {
    let names = (0..).map(|index| format!("{prefix}.layers.{index}"));
    let names = names.take_while(|name| tensors.contains(&format!("{name}.fc1.weight")));
    names.collect::<Vec<_>>().par_iter().map(|name| load(name)).collect()
}

/// Layer normalisation.
pub struct Norm {
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl Norm {
    pub fn load(tensors: &Tensors, name: &str) -> io::Result<Self> {
        let weights = tensors.floats(&format!("{name}.weight"))?;
        Ok(Self { weights, biases: tensors.floats(&format!("{name}.bias"))? })
    }

    pub fn width(&self) -> usize {
        self.weights.len()
    }

    pub fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = input.to_vec();
        for row in output.chunks_exact_mut(self.width()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + 1e-5).sqrt().recip(),
                element_scale: Some(&self.weights),
                element_bias: Some(&self.biases),
                bias: 0.0,
            };
            Normalize::new_mut(row, options).dispatch();
        }
        output
    }
}

/// The weights on either side of one attention.
pub struct Attention {
    norm: Norm,
    input: Linear,
    output: Linear,
}

impl Attention {
    /// `parts` names which of queries, keys and values [`Self::project`] gives: `q`, `k`, `v`.
    pub fn load(tensors: &Tensors, name: &str, parts: &[&str]) -> io::Result<Self> {
        let parts: Vec<_> = parts.iter().map(|part| format!("{name}.{part}_proj")).collect();
        Ok(Self {
            norm: Norm::load(tensors, &format!("{name}_layer_norm"))?,
            input: Linear::load(tensors, &parts)?,
            output: Linear::load(tensors, &[format!("{name}.out_proj")])?,
        })
    }

    /// The parts for each row, side by side.
    pub fn project(&self, state: &[f32]) -> Vec<f32> {
        self.input.apply(self.norm.apply(state))
    }

    /// Adds to each row of `state` what its query, at the start of its row of `projected`, finds
    /// in `memory`. `mask` is added to the scores: one row for all queries, or one for each.
    pub fn attend(&self, state: &mut [f32], projected: &[f32], memory: &Memory, mask: &[f32]) {
        let (width, stride) = (self.norm.width(), self.input.outputs());
        let rows = state.len() / width;
        let heads = memory.heads.par_iter().enumerate().map(|(head, (keys, values))| {
            let mut scores = mask.repeat(rows * keys.cols() / mask.len());
            let scale = (HEAD as f32).sqrt().recip();
            add_product(&mut scores, head_of(projected, stride, head * HEAD), keys, scale);
            let factors: Vec<_> = scores.chunks_exact_mut(keys.cols()).map(soften).collect();
            let mut found = vec![0.0; rows * HEAD];
            add_product(
                &mut found,
                Matrix::from_data([rows, keys.cols()], &scores[..]),
                values,
                1.0,
            );
            for (row, factor) in found.as_chunks_mut::<HEAD>().0.iter_mut().zip(factors) {
                row.iter_mut().for_each(|value| *value *= factor);
            }
            found
        });
        let heads: Vec<_> = heads.collect();
        let mut found = Vec::with_capacity(state.len());
        for row in 0..rows {
            heads.iter().for_each(|head| found.extend_from_slice(&head[row * HEAD..][..HEAD]));
        }
        add(state, &self.output.apply(found));
    }
}

/// The keys and values that an attention looks at, packed for each head.
pub struct Memory {
    heads: Vec<(PackedBMatrix<f32>, PackedBMatrix<f32>)>,
}

impl Memory {
    /// From rows of `stride` numbers that each end in a key and a value, both `width` long.
    pub fn new(rows: &[f32], stride: usize, width: usize) -> Self {
        let heads = (0..width / HEAD).into_par_iter().map(|head| {
            let keys = head_of(rows, stride, stride - 2 * width + head * HEAD);
            let values = head_of(rows, stride, stride - width + head * HEAD);
            (Gemm::new().prepack_b(keys.transposed()), Gemm::new().prepack_b(values))
        });
        Self { heads: heads.collect() }
    }
}

/// The two-layer perceptron that ends a layer.
pub struct Perceptron {
    norm: Norm,
    widen: Linear,
    narrow: Linear,
}

impl Perceptron {
    pub fn load(tensors: &Tensors, layer: &str) -> io::Result<Self> {
        Ok(Self {
            norm: Norm::load(tensors, &format!("{layer}.final_layer_norm"))?,
            widen: Linear::load(tensors, &[format!("{layer}.fc1")])?,
            narrow: Linear::load(tensors, &[format!("{layer}.fc2")])?,
        })
    }

    pub fn add_to(&self, state: &mut [f32]) {
        let hidden = gelu(self.widen.apply(self.norm.apply(state)));
        add(state, &self.narrow.apply(hidden));
    }
}

pub fn gelu(mut values: Vec<f32>) -> Vec<f32> {
    Gelu {}.map_mut(&mut values);
    values
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// One head's columns, from column `start` of rows that are `stride` long.
fn head_of(rows: &[f32], stride: usize, start: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides([rows.len() / stride, HEAD], &rows[start..], [stride, 1])
        .expect("the head lies within the rows")
}

fn add_product(sums: &mut [f32], left: Matrix, right: &PackedBMatrix<f32>, scale: f32) {
    let options = GemmOptions { alpha: scale, beta: 1.0, ..Default::default() };
    Gemm::new()
        .gemm(sums, GemmInputA::Unpacked(left), GemmInputB::Packed(right), options)
        .expect("the shapes agree");
}
