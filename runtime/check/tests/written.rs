//! Programs written by hand: what the checker says of each, beside what the runtime does with it.

#[allow(dead_code, reason = "the runtime's tests use the rest")]
#[path = "../../sim/tests/fabric/bench.rs"]
mod bench;

use waferc_check::{Finding, Options, Property, Reason, Report, check};
use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::encoding::decode;
use waferc_fabric::isa::{Inst, Queue};
use waferc_fabric::routing::{Area, Color, Filter, Flow, QueueSpan, Route, RouteSpan, Span};
use waferc_formats::target::wse3;

use self::bench::{Bench, at, delay, receive, route, send, stages};

fn row(programs: &[&str]) -> Bench {
    Bench::row(wse3(), programs)
}

/// Colour 0 goes east, and colour 1 west.
fn pair(west: &str, east: &str) -> Bench {
    row(&[west, east]).line(0, &["R>E", "W>R"]).line(1, &["E>R", "R>W"])
}

fn by_classes(bench: &Bench) -> Result<Report, Finding> {
    let mut options = Options::default();
    options.only_classes = true;
    check(&bench.artifact, &options)
}

#[track_caller]
fn passed(bench: &Bench) -> Report {
    bench.run();
    by_classes(bench).unwrap_or_else(|finding| panic!("{finding}"));
    check(&bench.artifact, &Options::default()).unwrap_or_else(|finding| panic!("{finding}"))
}

#[track_caller]
fn reasons(bench: &Bench) -> Vec<Reason> {
    let report = passed(bench);
    assert!(report.doubts.is_empty(), "{}", report.doubts[0]);
    assert_eq!(report.proved.contains(&Property::Progress), report.assumptions.is_empty());
    report.assumptions.iter().map(|assumption| assumption.reason).collect()
}

#[track_caller]
fn refused(bench: &Bench, property: Property, naming: &[&str]) -> Finding {
    let finding = check(&bench.artifact, &Options::default()).unwrap_err();
    assert!(finding.property == property && naming.iter().all(|word| finding.cause.contains(word)), "{finding}");
    finding
}

#[test]
fn neighbours_that_send_first_are_refused_even_where_the_queues_hide_it() {
    let swap = |words| {
        pair(
            &format!("{}; {}", send(0, words), receive(1, words)),
            &format!("{}; {}", send(1, words), receive(0, words)),
        )
    };
    swap(8).run();
    let naming = ["waits to send colour 0, which PE (1, 0) must receive", "a.mlir:108", "closes the cycle"];
    let finding = refused(&swap(8), Property::Progress, &naming);
    assert_eq!(Vec::from_iter(finding.sites.iter().map(|site| site.pe)), [[0, 0], [1, 0]]);
    assert_eq!(reasons(&swap(2)), []);
}

#[test]
fn a_microthread_breaks_the_cycle_if_it_has_its_own_buffer() {
    let side = |out, input, address| {
        let sending = format!("open d2, {address}; length0 d2, 100; open d3, out{out}; length0 d3, 100");
        format!("{sending}; vmove.u32 d3, d2, t0; {}; wait t0", receive(input, 100))
    };
    assert_eq!(reasons(&pair(&side(0, 1, 400), &side(1, 0, 400))), []);
    refused(&pair(&side(0, 1, 400), &side(1, 0, 396)), Property::Instructions, &["PE (1, 0)", "address 396", "t0"]);
}

#[test]
fn a_cycle_is_named_without_those_that_only_wait_on_it() {
    let bench =
        row(&["receive r0, in2", "receive r0, in1; send out0, r0; send out2, r0", "receive r0, in0; send out1, r0"]);
    let bench = bench.line(0, &["-", "R>E", "W>R"]).line(1, &["-", "E>R", "R>W"]).line(2, &["E>R", "R>W"]);
    let finding = refused(&bench, Property::Progress, &["3 of the cores", "colour 1, which PE (2, 0) must send"]);
    assert_eq!(Vec::from_iter(finding.sites.iter().map(|site| site.pe)), [[1, 0], [2, 0]]);
}

#[test]
fn counts_must_agree_to_the_word() {
    assert_eq!(reasons(&pair(&send(0, 1000), &receive(0, 1000))), []);
    refused(&pair(&send(0, 1000), &receive(0, 999)), Property::Delivery, &["PE (1, 0) has not read input queue 0"]);
    refused(
        &pair(&send(0, 999), &receive(0, 1000)),
        Property::Progress,
        &["PE (0, 0) must send, but that core has halted"],
    );
}

#[test]
fn a_multicast_waits_for_its_slowest_branch() {
    let (first, last) = (format!("{}; send out1, r0", receive(0, 50)), format!("receive r0, in1; {}", receive(0, 50)));
    let bench = row(&[&send(0, 50), &first, &last]).line(0, &["R>E", "W>ER", "W>R"]).line(1, &["-", "R>E", "W>R"]);
    bench.fault();
    refused(&bench, Property::Progress, &["colour 0, which PE (2, 0) must receive", "closes the cycle"]);
}

#[test]
fn a_broken_route_is_named_by_its_router() {
    let through = |middle| row(&[&send(0, 9), "", &receive(0, 9)]).line(0, &["R>E", middle, "W>R"]);
    assert_eq!(passed(&through("W>E")).nets, 1);
    for (middle, naming) in [
        ("-", "for which PE (1, 0) has no route"),
        ("N>E", "which PE (1, 0) does not take from its west port"),
        ("W>ES", "leaves the region by the south port of PE (1, 0)"),
    ] {
        refused(&through(middle), Property::Progress, &[naming]);
    }
    refused(&through("W>E").route(0, at(1, 0), route("W>S")), Property::Routes, &["PE (1, 0) has two routes"]);
}

#[test]
fn packed_words_filters_and_two_inputs_are_counted_as_the_runtime_counts_them() {
    let packed = "open d0, 0; length0 d0, 7; open.packed d1, out0; length0 d1, 7; vmove.f16 d1, d0";
    let widen = "open.packed d0, in0; length0 d0, 7; open d1, out1; length0 d1, 7; vconvert.f16.f32 d1, d0";
    let chain =
        |words| row(&[packed, widen, &receive(1, words)]).line(0, &["R>E", "W>R"]).line(1, &["-", "R>E", "W>R"]);
    assert_eq!(reasons(&chain(7)), []);
    refused(&chain(8), Property::Progress, &["colour 1"]);

    let window = Route { filter: Some(Filter { period: 10, start: 3, length: 4 }), ..route("W>R") };
    let filtered =
        |words| row(&[&send(0, 25), &receive(0, words)]).line(0, &["R>E"]).route(0, at(1, 0), window.clone());
    assert_eq!(reasons(&filtered(10)), []);
    refused(&filtered(9), Property::Delivery, &["has not read"]);

    let add =
        "open d0, in0; length0 d0, 30; open d1, in1; length0 d1, 30; open d2, 0; length0 d2, 30; vadd.f32 d2, d0, d1";
    let sum = |words| row(&[&send(0, 30), add, &send(1, words)]).line(0, &["R>E", "W>R"]).line(1, &["-", "E>R", "R>W"]);
    assert_eq!(reasons(&sum(30)), []);
    refused(&sum(29), Property::Progress, &["waits to receive colour 1"]);
}

#[test]
fn a_length_that_travels_with_its_words_is_followed() {
    let sender = |length: &str, words| {
        format!(
            "{length}; send out0, r1; open d0, 0; length0 d0, {words}
             open d1, out0; length0 d1, {words}; vmove.u32 d1, d0"
        )
    };
    let receiver = "receive r1, in0; open d0, 0; length0 d0, r1; open d1, in0; length0 d1, r1; vmove.u32 d0, d1";
    assert_eq!(reasons(&pair(&sender("add.i32 r1, r14, 20", "r1"), receiver)), []);
    let from_data = "load.i32 r1, 0; add.i32 r1, r1, 3";
    assert_eq!(reasons(&pair(&sender(from_data, "r1"), receiver)), [Reason::DataAccess, Reason::DataProtocol]);
    refused(&pair(&sender(from_data, "3"), receiver), Property::Progress, &["with every argument all 1"]);
}

#[test]
fn a_fault_that_only_a_guess_meets_is_a_doubt() {
    // The flags always differ, which the checker cannot see.
    let west = "load.i32 r1, 0; eq.i32 r1, r1, r1; branch.eq r1, 0, @skip; send out0, r1; skip:";
    let east = "load.i32 r1, 0; ne.i32 r1, r1, r1; branch.ne r1, 0, @done; receive r1, in0; done:";
    let report = passed(&pair(west, east));
    assert!(report.doubts.len() == 1 && report.conditional.is_empty() && !report.proved.contains(&Property::Progress));
}

#[test]
fn the_body_of_a_loop_that_data_ends_is_followed_twice() {
    let repeat = |name, body| {
        format!("{name}: load.u8 r1, 4000; branch.eq r1, 0, @{name}_end; {body}; jump @{name}; {name}_end:")
    };
    let looped = |sender: &str| row(&[&repeat("a", sender.to_owned()), &repeat("b", "receive r2, in0".into())]);
    assert_eq!(reasons(&looped("send out0, r1").line(0, &["R>E", "W>R"])), [Reason::DataProtocol]);
    // The switch never comes back, so only the first trip works.
    refused(&looped("send out0, r1; advance out0").line(0, &["R>E W>E", "W>R"]), Property::Progress, &["colour 0"]);
}

#[test]
fn a_reroute_that_a_word_may_overtake_is_refused() {
    let with = |sender: &str, receiver: &str| {
        let mut bench = pair(sender, receiver);
        bench.region().routes[1].route = route("W>S");
        bench.region().reroutes.push(route("W>R"));
        bench
    };
    let (wait, go) = ("receive r0, in1; send out0, r0", "reroute 0, 0; send out1, r0; receive r0, in0");
    assert_eq!(reasons(&with(wait, go)), [Reason::Timing]);
    let finding = refused(&with(wait, "send out1, r0; reroute 0, 0; receive r0, in0"), Property::Delivery, &["races"]);
    assert_eq!(Vec::from_iter(finding.sites.iter().map(|site| site.pe)), [[1, 0], [0, 0]]);
}

#[test]
fn memory_is_held_to_its_bounds_and_its_owners() {
    let walk = |trips| {
        format!(
            "open d0, 0; length0 d0, 4; step d0, 16; set r1, {trips}
             a: vadd.f32 d0, d0, d0; sub.i32 r1, r1, 1; branch.ne r1, 0, @a"
        )
    };
    assert_eq!(reasons(&row(&[&walk(256)])), []);
    refused(&row(&[&walk(257)]), Property::Instructions, &["address 4108, outside the 4096 bytes"]);
    refused(&row(&["a: xor.i32 r1, r1, 1; jump @a"]), Property::Instructions, &["never ends"]);

    let mut bench = row(&[&walk(2)]);
    bench.artifact.arguments[0].port.weight = true;
    refused(&bench, Property::Instructions, &["argument `memory`", "next call"]);
    bench.artifact.arguments.push(bench.artifact.arguments[0].clone());
    refused(&bench, Property::Buffers, &["both loaded at address 0"]);
}

#[test]
fn a_dead_pe_is_named() {
    let dead = |at| DefectMap::new([9, 9], Defects { pes: [at].into(), ..Defects::default() }).unwrap();
    let [beside, under] = [[2, 0], [1, 0]].map(|at| {
        let (map, mut options) = (dead(at), Options::default());
        let maps = [&map];
        options.defects = &maps;
        check(&pair("", "").artifact, &options)
    });
    assert!(beside.unwrap().proved.contains(&Property::Wafer));
    assert!(under.unwrap_err().cause.contains("dead PE at (1, 0)"));
}

#[test]
fn the_limit_on_work_is_owned_up_to_and_routes_are_surveyed_beyond_it() {
    let mut options = Options::default();
    options.work = Some(10_000);
    let late = format!("a: coordinate r2, x; add.i32 r1, r1, 1; branch.lt r1, 9000, @a; {}", send(0, 9));
    let bench = row(&[&late, "", &receive(0, 9)]).line(0, &["R>E", "-", "W>R"]);
    let report = check(&bench.artifact, &options).unwrap();
    assert!(report.assumptions[0].reason == Reason::WorkLimit && !report.proved.contains(&Property::Delivery));
    assert!(report.doubts[0].cause.contains("for which PE (1, 0) has no route"));
    refused(&bench, Property::Progress, &["for which PE (1, 0) has no route"]);
}

/// Each PE of a square passes words east, `trips` times. In trip `odd`, if there is one, it takes a word too few.
fn shifts(side: u32, trips: u32, odd: u32) -> Bench {
    let (sending, receiving) = (send(0, 9).replace("d0, 0", "d0, 400"), receive(1, 9).replace(", 9", ", r2"));
    let code = format!(
        "trip: set r2, 9; load.i32 r1, 800; branch.ne r1, {odd}, @even; set r2, 8
         even: branch.eq r14, {}, @last; {sending}
         last: branch.eq r14, 0, @first; {receiving}
         first: add.i32 r1, r1, 1; store.i32 r1, 800; branch.lt r1, {trips}, @trip; halt",
        side - 1
    );
    let mut bench = Bench::new(wse3(), [side; 2], &format!("store.i32 r0, 800; {code}"));
    let area = |x| Area { x, y: Span::range(0..side) };
    for (color, first) in [(0, 0), (1, 1)] {
        let alternate = |start, end| area(Span { start, end, period: 2, run: 1 });
        let (senders, receivers) = (alternate(first, side - 1), alternate(first + 1, side));
        for (area, text, flow, queue) in [(senders, "R>E", Flow::Output, 0), (receivers, "W>R", Flow::Input, 1)] {
            bench.region().routes.push(RouteSpan { area, color: Color(color), route: route(text) });
            bench.region().queues.push(QueueSpan { area, flow, queue: Queue(queue), color: Color(color) });
        }
    }
    bench
}

#[test]
fn the_work_follows_the_code_and_not_its_pes_times_its_trips() {
    assert_eq!(reasons(&shifts(4, 20, 99)), []);
    let report = check(&shifts(300, 100_000, u32::MAX >> 1).artifact, &Options::default()).unwrap();
    assert!(report.proved.contains(&Property::Progress) && report.work < 10_000_000, "{report:?}");
}

#[test]
fn a_late_trip_that_differs_is_not_passed_over() {
    for odd in [0, 1, 2, 3, 4, 777, 999] {
        let finding = by_classes(&shifts(4, 1000, odd)).unwrap_err();
        assert!(finding.cause.contains("colour"), "{finding}");
    }
    assert!(by_classes(&shifts(4, 1000, 1000)).unwrap().proved.contains(&Property::Progress));
}

/// In a first step the west PE sends so many words and an end, which steer the east one. In a second it sends 9 more.
fn steered(words: u32, received: usize) -> Bench {
    let code = format!(
        "branch.ne r14, 0, @take; more: send out0, r1; add.i32 r1, r1, 1; branch.lt r1, {words}, @more
         set r1, -1; send out0, r1; jump @next; take: receive r1, in0; branch.ge r1, 0, @take
         next: set r3, 77; branch.ne r14, 0, @east; {}; halt; east: {}; halt",
        send(0, 9),
        receive(0, received)
    );
    let mut bench = Bench::new(wse3(), [2, 1], &code).line(0, &["R>E", "W>R"]);
    let code = decode(&bench.region().code).unwrap();
    let next = code.iter().position(|inst| matches!(inst, Inst::Set { value: 77, .. })).unwrap() as u32;
    bench.region().origins.retain(|origin| [0, 2, next].contains(&origin.first));
    bench
}

#[test]
fn the_steps_after_one_that_is_too_large_are_still_followed() {
    let mut options = Options::default();
    (options.work, options.only_classes) = (Some(100_000), true);
    let outcome = |words, received| {
        let report = check(&steered(words, received).artifact, &options)?;
        Ok::<_, Finding>((Vec::from_iter(report.assumptions.iter().map(|it| it.reason)), report.doubts.len()))
    };
    assert_eq!(outcome(10, 9), Ok((vec![], 0)));
    assert!(outcome(10, 10).is_err());
    assert_eq!(outcome(50_000, 9), Ok((vec![Reason::LargeStep], 0)));
    assert_eq!(outcome(50_000, 10), Ok((vec![Reason::LargeStep], 1)));
}

/// Each PE of a row sends 4 words west, and then passes on those of all the PEs east of it. The first takes so many.
fn chain(length: u32, taken: u32) -> Bench {
    let code = format!(
        "branch.ne r14, 0, @rest; open d0, in0; length0 d0, {taken}; vmove.u32 r1, d0; halt
         rest: {}; set r2, {}; sub.i32 r2, r2, r14; mul.i32 r2, r2, 4
         open d0, in0; length0 d0, r2; open d1, out0; length0 d1, r2; vmove.u32 d1, d0; halt",
        send(0, 4),
        length - 1
    );
    let mut bench = Bench::new(wse3(), [length, 1], &code);
    bench.region().origins.truncate(1);
    for color in 0..2 {
        let alternate = |start, end| Area { x: Span { start, end, period: 2, run: 1 }, y: Span::range(0..1) };
        let (senders, receivers) = (alternate(1 + color, length), alternate(color, length));
        for (area, text, flow) in [(senders, "R>W", Flow::Output), (receivers, "E>R", Flow::Input)] {
            bench.region().routes.push(RouteSpan { area, color: Color(color as u8), route: route(text) });
            bench.region().queues.push(QueueSpan { area, flow, queue: Queue(0), color: Color(color as u8) });
        }
    }
    bench
}

#[test]
fn a_chain_is_proved_by_counting_its_words() {
    assert_eq!(reasons(&chain(5, 16)), []);
    let report = by_classes(&chain(700, 4 * 699)).unwrap();
    assert!(report.proved.contains(&Property::Progress) && report.work < 700 * 100, "{report:?}");
    [15, 17].into_iter().for_each(|taken| drop(by_classes(&chain(5, taken)).unwrap_err()));
}

#[test]
fn replicas_are_followed_once_whatever_is_predicted_of_each() {
    let mut artifact = pair(&send(0, 9), &receive(0, 9)).artifact;
    (artifact.arguments, artifact.results) = (Vec::new(), Vec::new());
    let (once, mut copy) = (check(&artifact, &Options::default()).unwrap(), artifact.regions[0].clone());
    (copy.binding.top, copy.origins[0].note) = (1, Some(Default::default()));
    artifact.regions.push(copy);
    assert_eq!(check(&artifact, &Options::default()).unwrap().work, once.work);
}

#[test]
fn twin_stages_are_followed_once_unless_they_name_the_colour_of_a_wire() {
    let checked = |between: &str, count: usize| {
        let middle = format!("{}; {}; {between}; {}", receive(0, 3), delay(50_000), send(0, 3));
        let (first, last) = (send(0, 3), receive(0, 3));
        let mut artifact = stages(&[vec![&first[..]], vec![&middle; count], vec![&last]].concat(), &[8; 9]).0;
        artifact.wires.iter_mut().for_each(|wire| wire.words = 3);
        let mut options = Options::default();
        options.only_classes = true;
        check(&artifact, &options).map(|report| report.work)
    };
    let [one, eight] = [1, 8].map(|count| checked("bind out1, 1", count).unwrap());
    assert!(eight < 2 * one, "{eight}, and {one} for one stage");
    // Only the second stage has a wire of this colour.
    assert!(checked("bind out1, 8", 1).is_ok() && checked("bind out1, 8", 2).is_err());
}

#[test]
fn one_step_may_take_what_several_steps_of_another_stage_give() {
    let trips = |count: u32, body: String| {
        format!("set r1, {count}; again: {body}; add.i32 r1, r1, -1; branch.gt r1, 0, @again")
    };
    let checked = |count: u32| {
        let mut artifact = stages(&[&trips(count, send(0, 3)), &trips(9, receive(0, 3))], &[8]).0;
        artifact.regions[1].origins.truncate(1);
        check(&artifact, &Options::default()).map(|report| report.proved.contains(&Property::Progress))
    };
    assert!(checked(9).unwrap() && checked(8).is_err() && checked(10).is_err());
}
