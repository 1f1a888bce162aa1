//! The rules of routers, links and queues.

use waferc_fabric::binding::Run;
use waferc_fabric::routing::{Area, Direction, Filter, Route, Span};
use waferc_fabric::target::Target;
use waferc_formats::target::{wse2, wse3};

use crate::bench::{Bench, at, delay, receive, route, send, words};

/// Sums `length` words of each of `pes` PEs into the first.
pub fn chain(target: Target, pes: u32, length: u32) -> Bench {
    let code = format!(
        "open d0, 0; length0 d0, {length}; open d1, in0; length0 d1, {length}; open d2, out0; length0 d2, {length}
         branch.eq r14, {}, @last; branch.eq r14, 0, @root
         vadd.i32 d2, d0, d1; halt
         root: vadd.i32 d0, d0, d1; halt
         last: vmove.i32 d2, d0; halt",
        pes - 1
    );
    let mut bench = Bench::new(target, [pes, 1], &code);
    for color in 0..2 {
        let every_other = |start| Area { x: Span { start, end: pes, period: 2, run: 1 }, y: Span::range(0..1) };
        bench = bench.route(color, every_other(1 - u32::from(color)), route("R>W"));
        bench = bench.route(color, every_other(color.into()), route("E>R"));
    }
    bench.region().queues.iter_mut().for_each(|span| span.queue.0 = 0);
    (0..pes).fold(bench, |bench, x| bench.with(x as usize, (0..length).map(|index| index + x)))
}

#[test]
fn a_chain_reduction_takes_its_length_and_six_cycles_a_pe_on_wse2_and_nine_on_wse3() {
    for (target, per_pe) in [(wse2(), 6), (wse3(), 9)] {
        for (pes, length) in [(2, 1), (3, 7), (16, 1), (16, 1000), (131, 64)] {
            let outcome = chain(target.clone(), pes, length).run();
            // Nine scalar instructions and an issue come before the first word, and a halt after the last.
            assert_eq!(outcome.cycles, u64::from(length + per_pe * (pes - 1) + 12));
            let sums: Vec<_> = (0..length).map(|index| index * pes + pes * (pes - 1) / 2).collect();
            assert_eq!(words(&outcome, 0, length as usize), sums);
            assert_eq!(outcome.wavelet_hops, u64::from(length * (pes - 1)));
        }
    }
}

/// One word from the first PE to the last, which starts to wait for it at once.
fn pass(target: Target, pes: u32) -> Bench {
    let code = format!(
        "branch.eq r14, {}, @end; branch.ne r14, 0, @idle; send out0, r14; idle: halt; end: receive r0, in0; halt",
        pes - 1
    );
    let middle = Area { x: Span::range(1..pes - 1), y: Span::range(0..1) };
    let bench = Bench::new(target, [pes, 1], &code).route(0, at(0, 0), route("R>E"));
    bench.route(0, middle, route("W>E")).route(0, at(pes - 1, 0), route("W>R"))
}

#[test]
fn a_passing_word_pays_only_the_hop() {
    for (target, hop) in [(wse2(), 1), (wse3(), 2)] {
        assert_eq!(pass(target.clone(), 40).run().cycles - pass(target, 10).run().cycles, 30 * hop);
    }
}

#[test]
fn a_link_pays_for_spare_pitches_and_seams() {
    let target = Target { seam_cycles: 7, spare_pitch_cycles: 3, ..wse2() };
    let cycles = |runs: &[(u32, u32)]| {
        let mut bench = pass(target.clone(), 4);
        bench.region().binding.rows[0] = runs.iter().map(|&(x, physical_x)| Run { x, physical_x }).collect();
        bench.run().cycles
    };
    let plain = cycles(&[(0, 0)]);
    assert_eq!(cycles(&[(0, 0), (2, 4)]), plain + 2 * 3);
    assert_eq!(cycles(&[(0, 64)]), plain + 7);
    assert_eq!(cycles(&[(0, 64), (2, 67)]), plain + 7 + 3);
}

#[test]
fn a_full_buffer_stalls_its_sender_and_nothing_is_dropped() {
    // The output queue and its ramp, the link and the router, then the ramp and the input queue.
    let room = (2 + 2) + (1 + 2) + (2 + 6);
    for (count, stalls) in [(room, false), (room + 1, true)] {
        let receiver = format!("{}; {}", delay(100), receive(0, count));
        let outcome = Bench::row(wse2(), &[&send(0, count), &receiver]).line(0, &["R>E", "W>R"]).with(0, 1..99).run();
        assert_eq!(outcome.counters.as_ref().unwrap().regions[0].pes[0].blocked > 0, stalls);
        assert_eq!(words(&outcome, 1, count), Vec::from_iter(1..=count as u32));
    }
}

#[test]
fn a_multicast_advances_only_when_every_output_has_room() {
    let (prompt, late) = (receive(0, 100), format!("{}; {}", delay(500), receive(0, 100)));
    let run = |middle: &str| {
        Bench::row(wse2(), &[&send(0, 100), middle, &prompt]).line(0, &["R>E", "W>ER", "W>R"]).with(0, 0..100).run()
    };
    let (free, held) = (run(&prompt), run(&late));
    assert!(free.cycles < 120);
    assert!(held.counters.as_ref().unwrap().regions[0].pes[2].starved > 990);
    assert_eq!([1, 2].map(|pe| words(&held, pe, 100)), [(); 2].map(|()| Vec::from_iter(0..100)));
}

/// Colour 0 goes from PE 0 to PE 2, and colour 1 from PE 1 to PE 3, so they share the middle link.
fn crossing(second_receiver: &str) -> Bench {
    Bench::row(wse2(), &[&send(0, 400), &send(1, 400), &receive(0, 400), second_receiver])
        .line(0, &["R>E", "W>E", "W>R", "-"])
        .line(1, &["-", "R>E", "W>E", "W>R"])
}

#[test]
fn colours_that_want_one_port_take_turns() {
    let outcome = crossing(&receive(1, 400)).run();
    let counters = &outcome.counters.as_ref().unwrap().regions[0];
    for receiver in &counters.pes[2..] {
        assert!((800..825).contains(&(receiver.busy() + receiver.stalled())), "{receiver:?}");
    }
    let shared: Vec<_> = counters.links.iter().filter(|link| (link.x, link.toward) == (1, Direction::East)).collect();
    assert_eq!(Vec::from_iter(shared.iter().map(|link| (link.color, link.traffic.words))), [(0, 400), (1, 400)]);
    assert!(shared.iter().all(|link| link.traffic.contended >= 399 && link.traffic.blocked == 0), "{shared:?}");
}

#[test]
fn a_stalled_colour_blocks_no_other() {
    let outcome = crossing(&format!("{}; {}", delay(5000), receive(1, 400))).run();
    let other = outcome.counters.unwrap().regions[0].pes[2];
    assert!(other.busy() + other.stalled() < 440, "{other:?}");
}

#[test]
fn a_wavelet_on_an_unselected_input_waits_until_the_sender_advances_its_own_switch() {
    let middle = format!("{}; {}; advance out0", delay(50), send(0, 3));
    let bench = Bench::row(wse2(), &[&send(0, 2), &middle, &receive(0, 5)]);
    let outcome = bench.line(0, &["R>E", "R>E W>E", "W>R E>R"]).with(0, [1, 2]).with(1, [7, 8, 9]).run();
    assert_eq!(words(&outcome, 2, 5), [7, 8, 9, 1, 2]);
}

#[test]
fn a_control_wavelet_goes_by_the_position_that_it_finds_and_advances_each_switch() {
    let dealer = "set r0, 1; again: send out0, r0; control out0; add.i32 r0, r0, 1; branch.le r0, 6, @again";
    let deal = |ring, counts: [usize; 3]| {
        let [a, b, c] = counts.map(|count| receive(0, count));
        let bench = Bench::row(wse2(), &[dealer, &a, &b, &c]).line(0, &["R>E", "-", "-", "W>R"]);
        let bench = bench.route(0, at(1, 0), Route { ring, ..route("W>R W>E W>E") });
        let outcome = bench.route(0, at(2, 0), Route { ring, ..route("W>R W>E") }).run();
        [1, 2, 3].map(|pe| words(&outcome, pe, counts[pe - 1]))
    };
    assert_eq!(deal(true, [2, 2, 2]), [vec![1, 4], vec![2, 5], vec![3, 6]]);
    assert_eq!(deal(false, [1, 1, 4]), [vec![1], vec![2], vec![3, 4, 5, 6]]);
}

#[test]
fn only_wse3_switches_input_and_outputs_at_once() {
    let bench = |target| Bench::row(target, &["", ""]).line(0, &["R>E E>R"]);
    assert!(bench(wse2()).fault().to_string().contains("changes both input and outputs"));
    assert_eq!(bench(wse3()).run().cycles, 5);

    // Each step changes one side, but the wrap from the last position to the first changes both.
    let bench = |target, ring| Bench::row(target, &["", ""]).route(0, at(0, 0), Route { ring, ..route("R>E R>R E>R") });
    assert!(bench(wse2(), true).fault().to_string().contains("changes both input and outputs"));
    assert_eq!(bench(wse2(), false).run().cycles, bench(wse3(), true).run().cycles);
}

#[test]
fn a_filter_takes_a_window_of_a_stream_that_flows_on() {
    let filtered = Route { filter: Some(Filter { period: 5, start: 1, length: 2 }), ..route("W>ER") };
    let bench = Bench::row(wse2(), &[&send(0, 12), &receive(0, 5), &receive(0, 12)]);
    let outcome = bench.line(0, &["R>E", "-", "W>R"]).route(0, at(1, 0), filtered).with(0, 0..12).run();
    assert_eq!(words(&outcome, 1, 5), [1, 2, 6, 7, 11]);
    assert_eq!(words(&outcome, 2, 12), Vec::from_iter(0..12));
}

#[test]
fn a_reroute_waits_until_its_colour_is_drained_and_costs_thirty_cycles() {
    let run = |code: &str| {
        let mut bench = Bench::row(wse2(), &[&receive(0, 1), code, &receive(0, 1)]).line(0, &["E>R", "R>W", "W>R"]);
        bench.region().reroutes.push(route("R>E"));
        bench.run()
    };
    let outcome = run("set r0, 5; send out0, r0; reroute 0, 0; send out0, r14");
    assert_eq!([0, 2].map(|pe| words(&outcome, pe, 1)[0]), [5, 1]);
    let sender = outcome.counters.unwrap().regions[0].pes[1];
    assert_eq!((sender.scalar, sender.waiting), (4 + 3 + 30 + 1, 2));
}

#[test]
fn a_queue_is_rebound_in_two_cycles_once_drained_and_words_wait_for_a_queue() {
    let sender = "set r0, 5; send out0, r0; bind out0, 1; set r0, 6; send out0, r0";
    let receiver =
        format!("receive r0, in0; {}; bind in0, 1; receive r1, in0; store.u32 r0, 0; store.u32 r1, 4", delay(20));
    let mut bench = Bench::row(wse2(), &[sender, &receiver]).line(0, &["R>E", "W>R"]).line(1, &["R>E", "W>R"]);
    bench.region().queues.retain(|span| span.color.0 == 0);
    let outcome = bench.run();
    assert_eq!(words(&outcome, 1, 2), [5, 6]);
    let sender = outcome.counters.unwrap().regions[0].pes[0];
    assert_eq!((sender.scalar, sender.waiting), (3 + 4 + 2 + 1, 2));
}
