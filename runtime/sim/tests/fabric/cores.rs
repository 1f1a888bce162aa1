//! What instructions cost.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_fabric::isa::{Lane, LaneOp, Operation};
use waferc_fabric::target::Target;
use waferc_formats::target::{wse2, wse3};

use crate::bench::{Bench, receive, words};

/// The cycles of some code on one PE, beyond those of an empty program.
fn cost(target: &Target, code: &str) -> u64 {
    let cycles = |code: &str| Bench::new(target.clone(), [1, 1], &format!("{code}\nhalt")).run().cycles;
    cycles(code) - cycles("")
}

#[test]
fn vector_instructions_run_at_their_rates_and_faster_than_one_only_at_unit_stride() {
    let operations =
        [("add.f16", 4.0), ("mul.bf16", 4.0), ("add.f32", 2.0), ("mul.f32", 1.0), ("max.f16", 1.0), ("div.f32", 0.125)];
    for (target, speedup) in [(wse2(), 1.0), (wse3(), 2.0)] {
        for (operation, rate) in operations {
            let rate: f64 = if rate > 1.0 { rate * speedup } else { rate };
            let code = |stride| format!("open d0, 0; length0 d0, 240; stride0 d0, {stride}; v{operation} d0, d0, d0");
            assert_eq!(cost(&target, &code(1)), 5 + (240.0 / rate) as u64, "{operation}");
            assert_eq!(cost(&target, &code(2)), 5 + (240.0 / rate.min(1.0)) as u64, "{operation}");
        }
    }
}

#[test]
fn scalar_instructions_take_a_cycle_and_a_divide_eight() {
    assert_eq!(cost(&wse3(), "set r0, 9; add.i32 r0, r0, 1; store.i32 r0, 0; load.i32 r1, 0"), 4);
    assert_eq!(cost(&wse3(), "div.i32 r0, r0, 3"), 8);
}

#[test]
fn a_microthread_shares_the_datapath_with_the_main_thread() {
    let sender = |work: &str| {
        let send = "open d0, 0; length0 d0, 200; open d1, out0; length0 d1, 200; vmove.u32 d1, d0, t0";
        let code = format!("{send}; open d2, 2000; length0 d2, 300; {work}; wait t0");
        let outcome = Bench::row(wse2(), &[&code, &receive(0, 200)]).line(0, &["R>E", "W>R"]).with(0, 1..201).run();
        assert_eq!(words(&outcome, 1, 200), Vec::from_iter(1..201));
        outcome.counters.unwrap().regions[0].pes[0]
    };
    let (alone, shared) = (sender("set r0, 0"), sender("vmul.f32 d2, d2, d2"));
    assert_eq!((alone.transfer, shared.transfer, shared.vector), (200, 200, 300));
    assert_eq!((shared.busy() - alone.busy(), shared.stalled()), (301, 0));
}

#[test]
fn a_packed_word_carries_two_elements() {
    let side = |queue, copy| {
        format!("open d0, 0; length0 d0, 100; open.packed d1, {queue}; length0 d1, 100; vmove.u16 {copy}")
    };
    let bench = Bench::row(wse2(), &[&side("out0", "d1, d0"), &side("in0", "d0, d1")]);
    let outcome = bench.line(0, &["R>E", "W>R"]).with(0, (0..60).map(|word| word * 0x0001_0003)).run();
    assert_eq!(outcome.wavelet_hops, 50);
    assert_eq!(words(&outcome, 1, 51), Vec::from_iter((0..50).map(|word| word * 0x0001_0003).chain([0])));
}

#[test]
fn a_sum_of_narrow_products_is_rounded_once_for_each() {
    // Products that underflow, overflow and cancel, and NaNs with payloads, among ordinary ones.
    let odd = [0x0080, 0x1f81, 0x2001, 0x7f7f, 0xff7f, 0x5f81, 0x8000, 0x0001, 0x7f80, 0xffc1];
    for (seed, lane) in (0..200).zip([Lane::BF16, Lane::F16].into_iter().cycle()) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let kinds = rng.random_range(1..=odd.len());
        let mut half = || {
            if rng.random_bool(0.05 * (seed % 21) as f64) {
                odd[rng.random_range(0..kinds)]
            } else {
                rng.random_range(0..0x4100)
            }
        };
        let halves: [u32; 56] = std::array::from_fn(|_| half());
        let code = format!(
            "open d0, 0; length0 d0, 27; open d1, 56; length0 d1, 27; vmuladd.{lane}.f32 r0, d0, d1, r0; store.f32 r0, 0; halt"
        );
        let outcome = Bench::new(wse3(), [1, 1], &code).with(0, halves.chunks(2).map(|it| it[0] | it[1] << 16)).run();
        let operation = Operation { op: LaneOp::MulAdd, lane, to: Lane::F32 };
        assert_eq!(
            words(&outcome, 0, 1),
            [(0..27).fold(0, |sum, at| operation.apply(halves[at], halves[28 + at], sum))],
            "{seed}"
        );
    }
}
