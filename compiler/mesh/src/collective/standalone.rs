//! Makes a program of one collective on f32 vectors.
//!
//! The region is tiled with equal segments, each of which runs the collective on its own. PEs are ranked row by row
//! within their segment. The argument and the result have the shape `[height, width, words]`; along an axis on which
//! only one PE of the region holds them, the extent is 1.

mod all_gather;
mod all_to_all;
mod bounds;
mod builder;
mod reduce;
mod request;
mod scatter;
mod shift;

use waferc_fabric::artifact::Artifact;
use waferc_fabric::binding::Binding;
use waferc_fabric::target::Target;
use waferc_ir::Axis;

use super::tree::MOST_LEVELS;
use super::wiring::Lack;
use crate::asm::imm;
pub use bounds::{Bound, Limit, bound};
use builder::{Buffer, Builder};
pub use request::{Algorithm, Kind, Operator, Refusal, Request};

/// The choices that a request leaves open.
#[derive(Clone, Copy)]
struct Strategy {
    /// How deep the buses of generated trees may nest.
    levels: usize,
    meeting: Meeting,
}

/// Where the terms of an all-reduce are summed.
#[derive(Clone, Copy)]
enum Meeting {
    At([usize; 2]),
    /// The vector is shared out along this axis.
    Shared(Axis),
}

/// The program, on the PEs of `binding`, that is predicted to be fastest of those that the target has the means for.
pub fn build(request: &Request, target: &Target, binding: &Binding) -> Result<Artifact, Refusal> {
    request.check(target)?;
    let mut ways = vec![Meeting::At([0, 0])];
    if (request.kind, request.algorithm) == (Kind::AllReduce, Algorithm::Auto) {
        // The middle halves the distance, and an end the words that the root takes.
        let [x, y] = request.segment.map(|side| side / 2);
        ways.splice(..0, [[x, y], [x, 0], [0, y]].map(Meeting::At));
        let suits = |&axis: &Axis| (2..=request.words).contains(&request.segment[axis as usize]);
        ways.extend(Axis::BOTH.into_iter().filter(suits).map(Meeting::Shared));
    }
    let attempt = |meeting| {
        let with = |levels| write(Builder::new(request, target, binding), Strategy { levels, meeting });
        (0..MOST_LEVELS).rev().fold(with(MOST_LEVELS), |outcome, levels| match outcome {
            Err(Refusal::Lack { .. }) => with(levels),
            settled => settled,
        })
    };
    let cycles = |outcome: &Result<Artifact, _>| outcome.as_ref().map_or(u64::MAX, |found| found.prediction.cycles);
    ways.into_iter().map(attempt).min_by_key(cycles).expect("there is a first way")
}

fn write(mut builder: Builder<'_>, strategy: Strategy) -> Result<Artifact, Refusal> {
    let buffers = steps(&mut builder, strategy).map_err(|lack| Refusal::lacking(lack, builder.target))?;
    builder.finish(buffers)
}

/// Writes the steps, and returns where the argument and the result lie.
fn steps(builder: &mut Builder<'_>, Strategy { levels, meeting }: Strategy) -> Result<[Buffer; 2], Lack> {
    let &Request { kind, words, root, segment: [width, height], .. } = builder.request;
    let (pes, whole) = (width * height, width * height * words);
    let everywhere = |address, words| Buffer { address, words, owner: None };
    Ok(match kind {
        Kind::Broadcast | Kind::Reduce => {
            let vector = everywhere(builder.memory(words), words);
            let on_root = Buffer { owner: Some(root), ..vector };
            if kind == Kind::Reduce {
                builder.reduce(root, vector, levels)?;
                [vector, on_root]
            } else {
                builder.broadcast(root, vector)?;
                [on_root, vector]
            }
        }
        Kind::AllReduce => {
            let shares = if let Meeting::Shared(axis) = meeting { builder.request.segment[axis as usize] } else { 1 };
            let vector = everywhere(builder.memory(words.next_multiple_of(shares)), words);
            match meeting {
                Meeting::Shared(axis) => {
                    builder.all_reduce_in_shares(axis, vector.address, words.div_ceil(shares), levels)?
                }
                Meeting::At(root) => {
                    builder.reduce(root, vector, levels)?;
                    builder.broadcast(root, vector)?;
                }
            }
            [vector, vector]
        }
        Kind::AllGather => {
            let (block, all) = (builder.memory(words), builder.memory(whole));
            builder.all_gather(block, all, words)?;
            [everywhere(block, words), everywhere(all, whole)]
        }
        Kind::ReduceScatter => {
            let (all, block) = (builder.memory(whole), builder.memory(words));
            builder.reduce_scatter(all, block, words)?;
            [everywhere(all, whole), everywhere(block, words)]
        }
        Kind::AllToAll | Kind::Shift => {
            let words = if kind == Kind::Shift { words } else { whole };
            let first = builder.memory(words);
            let mut pair = [first, if pes > 1 { builder.memory(words) } else { imm(0) }];
            if kind == Kind::Shift {
                builder.shift(&mut pair)?
            } else {
                builder.all_to_all(&mut pair)?
            }
            [everywhere(first, words), everywhere(pair[0], words)]
        }
    })
}
