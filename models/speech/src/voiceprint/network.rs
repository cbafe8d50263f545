//! The speaker encoder's network: three LSTM layers, and a linear one over their last state.

use std::ops::Range;
use std::path::Path;
use std::{fs, io};

use niles_catalog::ConvertError;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdUnaryOp;
use rten_tensor::Matrix;
use rten_vecmath::{Sigmoid, Tanh};

use crate::whisper::layers::add;

/// The numbers in a frame.
pub const BANDS: usize = 40;

/// The numbers in a state, and in an embedding.
const WIDTH: usize = 256;

/// The input, forget, cell and output gates, side by side.
const GATES: usize = 4 * WIDTH;

/// The checkpoint is a pickle, which cannot be read safely. But its checksum is pinned, and so are
/// the bytes at which these lie: all the LSTM's matrices and then its biases, and the linear
/// layer's matrix and bias.
const TENSORS: [Range<usize>; 3] = [269_883..5_701_179, 7_731..269_875, 6_699..7_723];

type Gemm = GemmExecutor<f32, f32, f32>;

/// Writes the network's numbers from `checkpoint` to `output`.
pub fn convert(checkpoint: &Path, output: &Path) -> Result<(), ConvertError> {
    let bytes = fs::read(checkpoint)?;
    Ok(fs::write(output, TENSORS.map(|range| &bytes[range]).concat())?)
}

pub struct Network {
    /// For each layer, what its input and what its last state add to the gates.
    layers: [[Affine; 2]; 3],
    output: Affine,
}

impl Network {
    /// Reads what [`convert`] wrote.
    pub fn load(path: &Path) -> io::Result<Self> {
        let bytes = fs::read(path)?;
        let mut numbers = bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes));
        let mut next = |count| numbers.by_ref().take(count).collect::<Vec<_>>();
        let matrices = [BANDS, WIDTH, WIDTH].map(|inputs| [inputs, WIDTH].map(|n| next(GATES * n)));
        let layers = matrices.map(|pair| pair.map(|matrix| Affine::new(&matrix, next(GATES))));
        Ok(Self { layers, output: Affine::new(&next(WIDTH * WIDTH), next(WIDTH)) })
    }

    /// An embedding for each of `windows`, which must be equally long.
    pub fn embed(&self, windows: &[&[f32]]) -> Vec<Vec<f32>> {
        let (gemm, rows) = (Gemm::new(), windows.len());
        // A row for each window at the first step, then for each at the second, and so on.
        let mut sequence = Vec::new();
        for start in (0..windows[0].len()).step_by(BANDS) {
            windows.iter().for_each(|window| sequence.extend(&window[start..][..BANDS]));
        }
        let mut states = Vec::new();
        for [input, recurrent] in &self.layers {
            let inputs = input.apply(&gemm, &std::mem::take(&mut sequence));
            let mut cells = vec![0.0; rows * WIDTH];
            states = cells.clone();
            for inputs in inputs.chunks_exact(rows * GATES) {
                let mut gates = recurrent.apply(&gemm, &states);
                add(&mut gates, inputs);
                let memories = cells
                    .as_chunks_mut::<WIDTH>()
                    .0
                    .iter_mut()
                    .zip(states.as_chunks_mut::<WIDTH>().0);
                for (gates, (cell, state)) in
                    gates.as_chunks_mut::<GATES>().0.iter_mut().zip(memories)
                {
                    step(gates, cell, state);
                }
                sequence.extend_from_slice(&states);
            }
        }
        let outputs = self.output.apply(&gemm, &states);
        outputs
            .as_chunks::<WIDTH>()
            .0
            .iter()
            .map(|row| row.iter().map(|x| x.max(0.0)).collect())
            .collect()
    }
}

/// Moves one `cell` and its `state` on by a frame.
fn step(gates: &mut [f32], cell: &mut [f32], state: &mut [f32]) {
    let [input, forget, candidate, output] = gates.as_chunks_mut::<WIDTH>().0 else {
        unreachable!("there are four gates")
    };
    for gate in [&mut *input, &mut *forget, &mut *output] {
        // Far below zero the result would be subnormal, which is slow to multiply.
        gate.iter_mut().for_each(|value| *value = value.max(-20.0));
        Sigmoid {}.map_mut(gate);
    }
    Tanh {}.map_mut(candidate);
    for (index, cell) in cell.iter_mut().enumerate() {
        *cell = forget[index] * *cell + input[index] * candidate[index];
    }
    state.copy_from_slice(cell);
    Tanh {}.map_mut(state);
    state.iter_mut().zip(output).for_each(|(state, gate)| *state *= *gate);
}

/// A matrix and a bias. The input spans too many decades for eight bits.
struct Affine {
    weights: PackedBMatrix<f32>,
    biases: Vec<f32>,
}

impl Affine {
    fn new(weights: &[f32], biases: Vec<f32>) -> Self {
        let matrix = Matrix::from_data([biases.len(), weights.len() / biases.len()], weights);
        Self { weights: Gemm::new().prepack_b(matrix.transposed()), biases }
    }

    /// The output for each row of `input`.
    fn apply(&self, gemm: &Gemm, input: &[f32]) -> Vec<f32> {
        let inputs = self.weights.rows();
        let left = Matrix::from_data([input.len() / inputs, inputs], input);
        let mut output = self.biases.repeat(input.len() / inputs);
        let (left, right) = (GemmInputA::Unpacked(left), GemmInputB::Packed(&self.weights));
        let options = GemmOptions { beta: 1.0, ..Default::default() };
        gemm.gemm(&mut output, left, right, options).expect("the shapes agree");
        output
    }
}
