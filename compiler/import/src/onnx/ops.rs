//! What each of ONNX's operators means in `prim`, family by family.
//!
//! A lowering checks whatever it relies on before it emits: the emitter checks nothing.

mod activations;
mod attention;
mod broadcast;
mod constants;
mod control;
mod elementwise;
mod fourier;
mod fused;
mod fused_attention;
mod fused_quantization;
mod indexing;
mod losses;
mod normalization;
mod power;
mod products;
mod quantization;
mod recurrent;
mod reduction;
mod resize;
mod sampling;
mod shapes;
mod slices;
mod windows;

pub use elementwise::scalar;

use super::lowering::{Lowered, Lowering};
use super::site::Site;
use super::table::{self, Entry};

pub const FAMILIES: &[&[Entry]] = &[
    elementwise::OPERATORS,
    power::OPERATORS,
    activations::OPERATORS,
    constants::OPERATORS,
    shapes::OPERATORS,
    slices::OPERATORS,
    indexing::OPERATORS,
    reduction::OPERATORS,
    normalization::OPERATORS,
    products::OPERATORS,
    windows::OPERATORS,
    resize::OPERATORS,
    sampling::OPERATORS,
    attention::OPERATORS,
    recurrent::OPERATORS,
    quantization::OPERATORS,
    losses::OPERATORS,
    control::OPERATORS,
    fourier::OPERATORS,
    fused::OPERATORS,
    fused_attention::OPERATORS,
    fused_quantization::OPERATORS,
];

/// The note of an operator whose other inputs decide the shape of its result.
const STATIC: &str = "Axes, sizes and counts must follow from constants and shapes";
