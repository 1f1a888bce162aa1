//! Regions that are joined by wires, and by host channels.

use waferc_fabric::array::{Array, Element, Port};
use waferc_fabric::artifact::{Artifact, Resident};
use waferc_fabric::feed::{Delivery, Feed};
use waferc_fabric::isa::Queue;
use waferc_fabric::layout::{Layout, Spread};
use waferc_fabric::routing::Color;
use waferc_formats::target::wse2;
use waferc_sim::{Fault, Mode, Options, Outcome};

use crate::bench::{Bench, WORDS, delay, pipeline, receive, send, stages, words};
use crate::random::agree_when_shared;

/// What every stepper, every mode and any number of processes make of a program.
fn agreed(run: impl Fn(&Options) -> Result<Outcome, Fault> + Sync, name: &str) -> Result<Outcome, Fault> {
    [2, 3].into_iter().for_each(|count| agree_when_shared(&run, count, name));
    crate::random::agreed(run, name)
}

#[test]
fn wires_share_links_and_push_back() {
    for wait in [1, 400] {
        let (artifact, arguments) = pipeline(&send(0, 100), &format!("{}; {}", delay(wait), receive(0, 100)));
        let outcome = agreed(|options| waferc_sim::run(&artifact, &arguments, options), "wires").unwrap();
        assert_eq!(words(&outcome, 1, 100), Vec::from_iter(WORDS as u32..WORDS as u32 + 100));
        assert_eq!(outcome.wavelet_hops, 2 * 100 * 10);
        // Two hundred words take turns on one link, and few of them fit in the buffers before it.
        let least = u64::from(2 * wait) + 150;
        assert!((least..least + 80).contains(&outcome.cycles), "{}", outcome.cycles);
    }
}

#[test]
fn the_stages_of_a_stream_overlap() {
    let (artifact, arguments) =
        pipeline(&format!("{}; {}", delay(500), send(0, 4)), &format!("{}; {}", receive(0, 4), delay(500)));
    let outcome = agreed(|options| waferc_sim::stream(&artifact, &[&arguments[..]; 5], options), "stream").unwrap();
    assert!(outcome.outputs.len() == 5 && outcome.outputs.iter().all(|output| *output == outcome.outputs[0]));
    assert!((2000..2100).contains(&outcome.finishes[0]));
    assert!(
        outcome.finishes.windows(2).all(|pair| (1000..1050).contains(&(pair[1] - pair[0]))),
        "{:?}",
        outcome.finishes
    );
}

#[test]
fn stages_that_are_alike_keep_their_cycles_however_their_letters_differ() {
    let chatter = "set r1, 40; again: bind in1, 1; add.i32 r1, r1, -1; branch.gt r1, 0, @again";
    let steered = "load.i32 r0, 4; and.i32 r0, r0, 63; open d2, 400; length0 d2, r0; vmul.f32 d2, d2, d2";
    let (slow, named) = (delay(30), "bind in1, 12");
    for [before, between] in [["set r0, 0", chatter], [&slow, steered], [chatter, chatter], ["set r0, 0", named]] {
        for (words, items) in [(3, 1), (3, 3), (60, 1), (60, 2)] {
            let before = before.replace("again", "first");
            let middle = format!("{before}; {}; {between}; {}", receive(0, words), send(0, words));
            let (first, last) = (send(0, words), format!("{}; {}", delay(900), receive(0, words)));
            let codes = [&[&first[..]], &[&middle[..]; 7][..], &[&last]].concat();
            let (artifact, arguments) = stages(&codes, &[8, 8, 8, 3, 8, 20, 3, 8]);
            let run = |options: &Options| waferc_sim::stream(&artifact, &vec![&arguments[..]; items], options);
            let cycles = crate::random::agreed(run, &middle).unwrap().cycles;
            let within =
                |limit| run(&Options { mode: Mode::TimingOnly, max_cycles: Some(limit), ..Options::default() });
            assert!(within(cycles).is_ok() && within(cycles - 1) == Err(Fault::TooLong { limit: cycles - 1 }));
        }
    }
}

#[test]
fn a_wait_on_a_wire_names_the_other_region() {
    let (artifact, arguments) = pipeline("set r0, 0", &receive(0, 1));
    let fault = waferc_sim::run(&artifact, &arguments, &Options::default()).unwrap_err().to_string();
    assert!(fault.contains("of region 1") && fault.contains("region 0 must send"), "{fault}");
}

#[test]
fn regions_and_wires_keep_apart() {
    type Edit = fn(&mut Artifact);
    let edits: [(Edit, &str); 4] = [
        (|artifact| artifact.regions[1].binding.top = 1, "overlaps"),
        (|artifact| artifact.wires[1].color = Color(0), "colour is taken"),
        (|artifact| _ = artifact.wires[0].relays.remove(3), "no link joins"),
        (|artifact| artifact.wires[0].relays[1] = [1, 1], "lies in a region"),
    ];
    for (edit, cause) in edits {
        let (mut artifact, _) = pipeline("set r0, 0", "set r0, 0");
        edit(&mut artifact);
        assert!(artifact.validate().unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn host_channels_join_wafers_at_their_own_pace() {
    let (mut artifact, arguments) = pipeline(&send(0, 100), &receive(0, 100));
    artifact.regions[1].binding.number = 1;
    for (row, wire) in (0..).zip(&mut artifact.wires) {
        (wire.relays, wire.onward) = (vec![[0, row]], vec![[0, 8 + row]]);
    }
    let outcome = agreed(|options| waferc_sim::run(&artifact, &arguments, options), "wafers").unwrap();
    assert_eq!(words(&outcome, 1, 100), Vec::from_iter(WORDS as u32..WORDS as u32 + 100));
    assert!((2000 + 3 * 99..2000 + 3 * 99 + 30).contains(&outcome.cycles), "{}", outcome.cycles);

    artifact.wires[1].onward.insert(0, [0, 8]);
    let refusal = waferc_sim::run(&artifact, &arguments, &Options::default()).unwrap_err().to_string();
    assert!(refusal.contains("no free host channel at (0, 8)"), "{refusal}");
}

#[test]
fn a_feed_gives_each_pe_its_own_tile() {
    for (pitch, wait) in [(1, 1), (2, 1), (2, 300), (3, 1)] {
        let code = format!("{}; {}; halt", delay(wait), receive(0, 20));
        let mut bench = Bench::new(wse2(), [2, 3], &code);
        let layout = Layout::new(Spread::Split { dim: 1, block: 20 }, Spread::Split { dim: 0, block: 1 });
        let deliveries = vec![Delivery { argument: 1, row: None, layout }];
        bench.region().feed = Some(Feed { color: Color(4), queue: Queue(0), pitch, deliveries });
        let (mut artifact, weight) = (bench.artifact.clone(), Array::from_bits(Element::U32, vec![3, 40], 0..120));
        let port = Port { weight: true, streamed: true, ..Port::new("w", Element::U32, vec![3, 40]) };
        artifact.arguments.push(Resident { port, region: 0, planes: Vec::new() });
        let arguments = [bench.argument(), weight];
        let outcome = agreed(|options| waferc_sim::run(&artifact, &arguments, options), "feed").unwrap();
        (0..6).for_each(|pe| assert_eq!(words(&outcome, pe, 20), Vec::from_iter(20 * pe as u32..20 * pe as u32 + 20)));
        // A channel has two PEs in each row of its group, and gives a word every third cycle.
        let least = u64::from(3 * (20 * 2 * pitch - 1));
        assert!(outcome.cycles > least && (wait > 1 || outcome.cycles < least + 25), "{}", outcome.cycles);
    }
}
