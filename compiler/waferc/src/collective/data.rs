//! The data of a collective, and what should become of it, worked out with no regard to how the fabric does it.

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_fabric::array::{Array, Element};
use waferc_mesh::standalone::{Kind, Operator, Request};

/// Whole numbers up to this many bits are exact in f32.
const EXACT_BITS: u32 = f32::MANTISSA_DIGITS;

pub fn seeded(request: &Request, shape: &[usize], seed: u64) -> Array {
    let terms = request.segment[0] * request.segment[1];
    let bits = EXACT_BITS.saturating_sub(terms.next_power_of_two().ilog2());
    let mut bytes = vec![0; 4 * shape.iter().product::<usize>()];
    ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut bytes);
    for word in bytes.as_chunks_mut().0 {
        *word = ((i32::from_le_bytes(*word) >> (31 - bits)) as f32).to_le_bytes();
    }
    Array { element: Element::F32, shape: shape.to_vec(), bytes }
}

/// The vector of the PE at `[x, y]`. An extent of 1 belongs to the one PE that holds anything.
fn vector(array: &Array, [x, y]: [usize; 2]) -> &[u8] {
    let (height, width, bytes) = (array.shape[0], array.shape[1], 4 * array.shape[2]);
    &array.bytes[(y.min(height - 1) * width + x.min(width - 1)) * bytes..][..bytes]
}

fn combined<'a>(operator: Operator, mut vectors: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let combine = match operator {
        Operator::Min => f32::min,
        Operator::Max => f32::max,
        _ => |a, b| a + b,
    };
    let mut sums = vectors.next().unwrap_or_default().to_vec();
    for terms in vectors {
        for (sum, term) in sums.as_chunks_mut().0.iter_mut().zip(terms.as_chunks().0) {
            *sum = combine(f32::from_le_bytes(*sum), f32::from_le_bytes(*term)).to_le_bytes();
        }
    }
    sums
}

/// The position before this one on a ring that runs out over the even positions and back over the odd.
fn before(position: usize, length: usize) -> usize {
    match position {
        0 => 1.min(length - 1),
        _ if position.is_multiple_of(2) => position - 2,
        _ if position + 2 < length => position + 2,
        _ if position + 1 < length => position + 1,
        _ => position - 1,
    }
}

pub fn first_wrong_pe(request: &Request, argument: &Array, result: &Array) -> Option<[usize; 2]> {
    let &Request { kind, size, segment: [width, height], words, root, operator, .. } = request;
    let mut corners = (0..size[1]).step_by(height).flat_map(|y| (0..size[0]).step_by(width).map(move |x| [x, y]));
    corners.find_map(|[left, top]| {
        let pe = |rank: usize| [left + rank % width, top + rank / width];
        let (ranks, root) = (0..width * height, root[1] * width + root[0]);
        let given = |rank| vector(argument, pe(rank));
        let block = |rank: usize| 4 * words * rank..4 * words * (rank + 1);
        let common = match kind {
            Kind::Broadcast => given(root).to_vec(),
            Kind::Reduce | Kind::AllReduce | Kind::ReduceScatter => combined(operator, ranks.clone().map(given)),
            Kind::AllGather => ranks.clone().flat_map(given).copied().collect(),
            _ => Vec::new(),
        };
        let is_right = |&rank: &usize| {
            let got = || vector(result, pe(rank));
            match kind {
                Kind::Reduce => rank != root || got() == common,
                Kind::ReduceScatter => *got() == common[block(rank)],
                Kind::AllToAll => ranks.clone().all(|from| got()[block(from)] == given(from)[block(rank)]),
                Kind::Shift => got() == given(before(rank / width, height) * width + before(rank % width, width)),
                _ => got() == common,
            }
        };
        ranks.clone().find(|rank| !is_right(rank)).map(pe)
    })
}
