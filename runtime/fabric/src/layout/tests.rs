use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

const SHAPE: [usize; 3] = [7, 24, 50];
const SIZE: [usize; 2] = [12, 8];

/// A layout whose digits divide what the higher ones leave, or hold copies.
fn random_layout(rng: &mut ChaCha8Rng) -> Layout {
    let radices: [&[&[usize]]; 2] = [&[&[], &[2], &[3], &[4], &[2, 3], &[3, 2]], &[&[], &[2], &[4], &[2, 2]]];
    let mut layout = Layout::REPLICATED;
    for axis in [Axis::Y, Axis::X] {
        let lower = radices[axis as usize][rng.random_range(0..radices[axis as usize].len())];
        let digits = lower.iter().copied().map(Some).chain([None]).map(|radix| (radix, Spread::Replicated));
        layout = layout.with_digits(axis, digits).unwrap();
        for (digit, _) in Vec::from_iter(layout.digits_along(axis)).into_iter().rev() {
            let (dim, length) = (rng.random_range(0..SHAPE.len() + 2), digit.length(SIZE[axis as usize]));
            let role = match SHAPE.get(dim).map(|&size| layout.extent(dim, size)) {
                Some(extent @ 2..) => Spread::Split { dim, block: extent.div_ceil(length) },
                None if dim == SHAPE.len() => Spread::Owner(rng.random_range(0..length)),
                _ => Spread::Replicated,
            };
            layout = layout.with_role(digit, role);
        }
    }
    layout
}

/// The box of indices that each PE holds, if that has any.
fn boxes(layout: Layout) -> Vec<Option<[Range<usize>; 3]>> {
    let held = |position| {
        let spans = [0, 1, 2].map(|dim| layout.span(dim, SHAPE[dim], position));
        (layout.is_on(position, &SHAPE, SIZE) && spans.iter().all(|span| !span.is_empty())).then_some(spans)
    };
    (0..SIZE[1]).flat_map(|y| (0..SIZE[0]).map(move |x| held([x, y]))).collect()
}

fn layouts() -> impl Iterator<Item = Layout> {
    (0..300).map(|seed| random_layout(&mut ChaCha8Rng::seed_from_u64(seed)))
}

#[test]
fn every_element_lies_on_as_many_pes_as_there_are_copies() {
    for layout in layouts() {
        assert!(layout.suits(&SHAPE, SIZE), "{layout}");
        let replicated = layout.digits().filter(|role| role.1 == Spread::Replicated);
        let copies: usize = replicated.map(|(digit, _)| digit.length(SIZE[digit.axis as usize])).product();
        let mut counts = vec![0; SHAPE.iter().product()];
        for [is, js, ks] in boxes(layout).into_iter().flatten() {
            for (i, j) in is.flat_map(|i| js.clone().map(move |j| (i, j))) {
                ks.clone().for_each(|k| counts[(i * SHAPE[1] + j) * SHAPE[2] + k] += 1);
            }
        }
        assert!(counts.iter().all(|&count| count == copies), "{layout}");
    }
}

#[test]
fn cutting_and_merging_move_nothing() {
    let mut cuts = 0;
    for layout in layouts() {
        let strides = [(Axis::X, 2), (Axis::X, 6), (Axis::Y, 4)];
        let cut = strides.into_iter().filter_map(|(axis, stride)| layout.cut(axis, stride, &SHAPE));
        for other in cut.filter(|&cut| cut != layout).inspect(|_| cuts += 1).chain([layout.merged()]) {
            assert_eq!((boxes(other), other.tile(&SHAPE)), (boxes(layout), layout.tile(&SHAPE)), "{layout} as {other}");
        }
    }
    assert!(cuts > 100, "{cuts}");
}

#[test]
fn a_layout_with_digits_and_an_order_is_written_from_the_highest_digit() {
    let digits = [(Some(8), Spread::Replicated), (None, Spread::Split { dim: 0, block: 1 })];
    let layout =
        Layout::new(Spread::Owner(0), Spread::Split { dim: 2, block: 7 }).with_digits(Axis::X, digits).unwrap();
    let layout = layout.in_order(Order::new(&[0, 2, 1]).unwrap());
    assert_eq!(layout.to_string(), "x: split 0 by 1 then 8 replicated, y: split 2 by 7, order: [0, 2, 1]");
    assert_eq!(layout.strides(&SHAPE), [7 * 24, 1, 24]);
    assert!(layout.suits(&SHAPE, [56, 8]) && !layout.suits(&SHAPE, [60, 8]) && !layout.suits(&SHAPE, [48, 8]));
}
