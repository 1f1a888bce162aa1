//! What runs without data, and without time, make of the programs that tell them from a full one.

use waferc_fabric::array::Element;
use waferc_formats::target::wse3;
use waferc_sim::{Fault, Mode, Options, Outcome, Stepper};

use crate::bench::{Bench, delay, receive, route, send, words};
use crate::random::agreed;

fn run(bench: &Bench, mode: Mode) -> Result<Outcome, Fault> {
    bench.try_run(&Options { mode, ..Options::default() })
}

fn with_floats(mut bench: Bench) -> Bench {
    bench.artifact.arguments[0].port.element = Element::F32;
    bench
}

fn agree(bench: &Bench) -> u64 {
    agreed(|options| bench.try_run(options), "").unwrap().cycles
}

#[test]
fn integers_steer_across_the_fabric_and_floats_are_refused() {
    let counted = "load.i32 r0, 8; open d0, 400; length0 d0, r0; vmul.f32 d0, d0, d0";
    let relay = "open.packed d0, in0; length0 d0, 5; open d1, out1; length0 d1, 5; vconvert.u16.u32 d1, d0";
    let first = "open d0, 0; length0 d0, 5; open.packed d1, out0; length0 d1, 5; vxor.u16 d1, d0, r0";
    let row = Bench::row(wse3(), &[first, relay, &format!("{}; {counted}", receive(1, 5))]);
    let row = row.line(0, &["R>E", "W>R"]).line(1, &["-", "R>E", "W>R"]);
    let [short, long] = [3, 90].map(|count| agree(&row.clone().with(0, [0, count])));
    assert_eq!(long - short, 87);
    let refusal = run(&with_floats(row), Mode::TimingOnly).unwrap_err().to_string();
    assert!(
        ["data steers the timing", "PE (2, 0)", "vmul.f32", "length"].iter().all(|it| refusal.contains(it)),
        "{refusal}"
    );
}

#[test]
fn a_branch_on_data_is_refused_but_not_one_on_zeros_that_were_filled_in() {
    let branch = "load.i32 r1, 40; branch.ne r1, 0, @end; div.i32 r1, r1, 3; end: halt";
    let bench = |before: &str| with_floats(Bench::new(wse3(), [1, 1], &format!("{before}; {branch}")));
    assert!(matches!(run(&bench("set r0, 0"), Mode::TimingOnly), Err(Fault::Steered { .. })));
    agree(&bench("open d0, 0; length0 d0, 100; vmove.u32 d0, r0"));
}

#[test]
fn loops_and_debts_longer_than_a_lane_counts_keep_their_cycles() {
    let nest = "set r2, 3; outer: open d0, 0; length0 d0, 6; length1 d0, 4; stride1 d0, 6; open d1, 400; length0 d1, 8
                length1 d1, 3; stride1 d1, 8; set r1, 700; inner: vadd.f32 d0, d0, d1; add.i32 r1, r1, -1
                branch.gt r1, 0, @inner; coordinate r3, x; add.i32 r2, r2, -1; branch.gt r2, 0, @outer";
    let long = |words: &str| words.replace("length0 d0, 70001", "length0 d0, 70001; stride0 d0, 0");
    let sender = format!("{nest}; {}; {}", delay(40_000), long(&send(0, 70_001)));
    let row = Bench::row(wse3(), &[&sender, &long(&receive(0, 70_001))]);
    assert!(agree(&with_floats(row.line(0, &["R>E", "W>R"]))) > 150_000);
}

#[test]
fn an_untimed_transfer_sees_what_its_earlier_elements_wrote() {
    for (length, strides) in
        [(1, "stride1 d0, 0; stride1 d2, 0"), (1, "base d2, 4"), (5, "stride1 d0, 3; stride1 d2, 3")]
    {
        let shape = |desc: &str| format!("open {desc}, 0; length0 {desc}, {length}; length1 {desc}, {}", 40 / length);
        let sum =
            format!("{}; {}; {strides}; open d1, in0; length0 d1, 40; vadd.i32 d2, d0, d1", shape("d0"), shape("d2"));
        agree(&Bench::row(wse3(), &[&send(0, 40), &sum]).line(0, &["R>E", "W>R"]).with(0, 1..41));
    }
}

#[test]
fn routes_that_form_a_loop_end_every_mode() {
    let mut ring = Bench::row(wse3(), &["control out0", ""]).line(0, &["R>E E>E", "W>W"]);
    ring.artifact.target.switch_both_sides = true;
    for mode in [Mode::TimingOnly, Mode::Untimed] {
        assert!(matches!(run(&ring, mode), Err(Fault::Undelivered { color: 0, .. })), "{mode:?}");
    }
}

#[test]
fn a_split_run_notices_words_that_race_with_a_reroute() {
    // The words are late, and take the new route. Without time they come first.
    let sender = format!("{}; set r0, 5; send out0, r0; set r0, 6; send out0, r0", delay(100));
    let mut row = Bench::row(wse3(), &[&sender, &format!("reroute 0, 0; {}", receive(0, 2))]);
    row = row.line(0, &["R>E", "W>R"]);
    row.region().reroutes.push(route("W>R"));
    let with = |stepper| row.try_run(&Options { stepper, ..Options::default() });
    assert!(matches!(with(Stepper::Split), Err(Fault::Unsupported(_))));
    assert_eq!(words(&with(Stepper::Fast).unwrap(), 1, 2), [5, 6]);
}

#[test]
fn a_large_region_that_floats_steer_is_left_to_events() {
    let code = "load.i32 r0, 8; open d0, 400; length0 d0, r0; vmul.f32 d0, d0, d0; halt";
    let square = with_floats(Bench::new(wse3(), [16, 16], code)).with(7, [0, 0, 90]);
    let with = |stepper| square.try_run(&Options { stepper, ..Options::default() });
    assert!(matches!(with(Stepper::Split), Err(Fault::Steered { .. })));
    assert_eq!(with(Stepper::Fast).unwrap(), with(Stepper::Naive).unwrap());
}
