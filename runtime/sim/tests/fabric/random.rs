//! Random traffic with random stalls takes the same cycles, and leaves the same memory, under every stepper.
//!
//! `WAFERC_SEEDS` sets how many programs are tried.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_fabric::array::Element;
use waferc_fabric::binding::{Binding, Relays, Run};
use waferc_fabric::routing::{Color, Direction, Filter, Position, Route, RouteSpan};
use waferc_formats::target::{wse2, wse3};
use waferc_sim::{Fault, Mode, Options, Outcome, Stepper};

use crate::bench::{Bench, WORDS, at, route};

/// Colours from here on serve the buses, one each for the first row and then for nothing else.
const BUS_COLOR: u8 = 12;
/// Queues start unbound, and go back to a colour that nothing uses: this one plus their number.
const PARKING: u8 = 13;

struct Draft {
    rng: ChaCha8Rng,
    size: [usize; 2],
    routes: Vec<RouteSpan>,
    reroutes: Vec<Route>,
    /// For each PE: its code, and the microthreads that it has yet to wait for.
    code: Vec<String>,
    busy: Vec<[bool; 4]>,
    labels: usize,
}

impl Draft {
    fn lay(&mut self, pe: usize, color: u8, route: Route) {
        let area = at((pe % self.size[0]) as u32, (pe / self.size[0]) as u32);
        self.routes.push(RouteSpan { area, color: Color(color), route });
    }

    fn stall(&mut self, pe: usize) {
        let (label, turns) = (self.labels, self.rng.random_range(1..40));
        self.labels += 1;
        self.code[pe] += &match self.rng.random_range(0..6) {
            0 => format!("set r13, {turns}; s{label}: add.i32 r13, r13, -1; branch.gt r13, 0, @s{label}\n"),
            1 => format!("open d20, 3600; length0 d20, {turns}; vadd.i32 d20, d20, d20\n"),
            2 => "div.i32 r12, r14, 3\n".into(),
            _ => String::new(),
        };
    }

    /// Frees a slot: a microthread with the queues, descriptors and memory of its number.
    fn settle(&mut self, pe: usize, slot: usize) {
        if std::mem::take(&mut self.busy[pe][slot]) {
            self.code[pe] += &format!("wait t{slot}\n");
        }
        self.code[pe] += &format!("bind in{slot}, {0}; bind out{slot}, {0}\n", PARKING + slot as u8);
    }

    /// One PE's end of a transfer, on the main thread or on a microthread.
    fn end(&mut self, pe: usize, color: u8, words: usize, sends: bool) {
        self.stall(pe);
        let slot = self.rng.random_range(0..4);
        self.settle(pe, slot);
        let (queue, memory, fabric) = (if sends { "out" } else { "in" }, 2 * slot, 2 * slot + 1);
        let packed = self.rng.random_bool(0.2);
        let (open, length, lane) = if packed { ("open.packed", 2 * words, "u16") } else { ("open", words, "u32") };
        let operation = match *["move", "add", "div"].choose(&mut self.rng).unwrap() {
            "move" if sends => format!("vmove.{lane} d{fabric}, d{memory}"),
            op if sends => format!("v{op}.{lane} d{fabric}, d{memory}, r14"),
            "move" => format!("vmove.{lane} d{memory}, d{fabric}"),
            op => format!("v{op}.{lane} d{memory}, d{fabric}, d{memory}"),
        };
        self.busy[pe][slot] = self.rng.random();
        let thread = if self.busy[pe][slot] { format!(", t{slot}") } else { String::new() };
        self.code[pe] += &format!(
            "bind {queue}{slot}, {color}; open d{memory}, {}; length0 d{memory}, {length}
             {open} d{fabric}, {queue}{slot}; length0 d{fabric}, {length}; {operation}{thread}\n",
            800 * slot
        );
    }

    /// A multicast over a random tree. Some sinks filter, and some routers get their route only while it runs.
    fn multicast(&mut self, color: u8) {
        let ([width, height], words) = (self.size, 4 * self.rng.random_range(1..12));
        let source = self.rng.random_range(0..width * height);
        let mut tree = vec![(source, Direction::Ramp, Vec::new())];
        for _ in 0..self.rng.random_range(1..3 * width * height) {
            let from = self.rng.random_range(0..tree.len());
            let (pe, way) = (tree[from].0, Direction::ALL[self.rng.random_range(0..4)]);
            let next = match way {
                Direction::North => pe.checked_sub(width),
                Direction::South => Some(pe + width).filter(|&next| next < width * height),
                Direction::East => Some(pe + 1).filter(|next| next % width > 0),
                _ => (pe % width > 0).then(|| pe - 1),
            };
            if let Some(next) = next.filter(|&next| tree.iter().all(|node| node.0 != next)) {
                tree[from].2.push(way);
                tree.push((next, way.opposite(), Vec::new()));
            }
        }
        if tree.len() == 1 {
            return;
        }
        for (pe, input, mut outputs) in tree {
            let receives = pe != source && (outputs.is_empty() || self.rng.random());
            outputs.extend(receives.then_some(Direction::Ramp));
            let (mut route, mut taken) = (Route::fixed(input, outputs), words);
            if receives && color < 3 && self.rng.random() {
                (route.filter, taken) = (Some(Filter { period: 4, start: 1, length: 2 }), words / 2);
            }
            if self.rng.random_bool(0.1) {
                self.code[pe] += &format!("reroute {color}, {}\n", self.reroutes.len());
                self.reroutes.push(route);
            } else {
                self.lay(pe, color, route);
            }
            if receives || pe == source {
                self.end(pe, color, taken, pe == source);
            }
        }
    }

    /// The PEs of the first row take turns on one colour, by their switches.
    fn bus(&mut self) {
        let last = self.size[0] - 1;
        for pe in 0..=last {
            self.stall(pe);
            let switch = |input| Position { input, outputs: [Direction::West].into_iter().collect() };
            let turns =
                Route { positions: vec![switch(Direction::Ramp), switch(Direction::East)], ring: true, filter: None };
            self.lay(pe, BUS_COLOR, if pe == 0 { route("E>R") } else { turns });
            self.code[pe] += &match pe {
                0 => format!("bind in4, {BUS_COLOR}; {}", "receive r1, in4; add.i32 r2, r2, r1\n".repeat(last)),
                _ if pe == last => format!("bind out4, {BUS_COLOR}; send out4, r14; control out4\n"),
                _ => format!("bind out4, {BUS_COLOR}; send out4, r14; advance out4\n"),
            };
        }
        self.code[0] += "store.i32 r2, 4000\n";
    }
}

/// Opens a gap after the first column, which two relays cross in each row, and makes some rows of relays.
fn span_a_hole(binding: &mut Binding, rng: &mut ChaCha8Rng) {
    let is_relay = Vec::from_iter(
        (1..binding.rows.len()).flat_map(|_| [vec![false], vec![true; rng.random_range(0..4)]].concat()),
    );
    let (rows, computing): (Vec<u32>, Vec<u32>) =
        (0..=is_relay.len() as u32).partition(|&row| is_relay.get(row as usize) == Some(&true));
    let row = |y: usize| vec![Run { x: 0, physical_x: 0 }, Run { x: 1, physical_x: 5 + y as u32 % 2 }];
    binding.rows = (0..=is_relay.len()).map(row).collect();
    binding.relays = Relays { rows, across: computing.into_iter().flat_map(|y| [[1, y], [4, y]]).collect() };
}

fn bench(seed: u64) -> Bench {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut target = if rng.random() { wse2() } else { wse3() };
    (target.reticle, target.seam_cycles) = ([3, 2], *[0, 1, 40].choose(&mut rng).unwrap());
    target.router_buffer = rng.random_range(1..4);
    let size = [rng.random_range(2..6), rng.random_range(1..6)];
    // Some are longer than a tile of the run without data.
    let size = [size, [18, 2], [2, 18]][if seed > 9 && seed % 8 >= 6 { seed as usize % 8 - 5 } else { 0 }];
    let (code, busy) = (vec![String::new(); size[0] * size[1]], vec![[false; 4]; size[0] * size[1]]);
    let mut draft = Draft { rng, size, routes: Vec::new(), reroutes: Vec::new(), code, busy, labels: 0 };
    let mut colors: Vec<_> = (0..=BUS_COLOR).collect();
    colors.shuffle(&mut draft.rng);
    for color in colors {
        if color == BUS_COLOR { draft.bus() } else { draft.multicast(color) }
    }
    // One in ten is broken, to hold the steppers to the same faults.
    if seed % 10 == 9 {
        let faults = ["halt\n", "load.i32 r0, 4096\n", "wait t0; bind in5, 20; receive r0, in5\n"];
        draft.code[0].insert_str(0, faults.choose(&mut draft.rng).unwrap());
    }
    let pes = draft.code.iter().enumerate();
    let dispatch: String = pes.clone().map(|(pe, _)| format!("branch.eq r0, {pe}, @pe{pe}\n")).collect();
    let bodies: String = pes.map(|(pe, code)| format!("pe{pe}: {code} halt\n")).collect();
    let code = format!("mul.i32 r0, r15, {}; add.i32 r0, r0, r14\n{dispatch}{bodies}", size[0]);
    let mut bench = Bench::new(target, size.map(|side| side as u32), &code);
    (bench.region().routes, bench.region().reroutes) = (draft.routes, draft.reroutes);
    bench.region().binding.rows[0].push(Run { x: 1, physical_x: 2 });
    if seed % 3 == 1 && seed > 9 {
        span_a_hole(&mut bench.region().binding, &mut draft.rng);
    }
    bench.memory = (0..size[0] * size[1] * WORDS).map(|_| draft.rng.random()).collect();
    bench
}

/// What every stepper makes of a program, after checking that they agree.
pub fn agreed(run: impl Fn(&Options) -> Result<Outcome, Fault>, name: &str) -> Result<Outcome, Fault> {
    let with = |stepper, counters| run(&Options { stepper, counters, ..Options::default() });
    let fast = with(Stepper::Fast, false);
    match (&fast, with(Stepper::Naive, false)) {
        (Ok(fast), Ok(naive)) => {
            assert!(*fast == naive, "{name}: {} cycles, and {} naively", fast.cycles, naive.cycles)
        }
        (Err(fast @ Fault::Illegal { .. }), naive) => assert_eq!(Some(fast), naive.as_ref().err(), "{name}"),
        (fast, naive) => assert!(fast.is_err() && matches!(naive, Err(Fault::Deadlock { .. })), "{name}"),
    }
    let counted = with(Stepper::Fast, true);
    assert_eq!(counted.as_ref().map(|run| &run.finishes), fast.as_ref().map(|run| &run.finishes), "{name}");
    for bands in [2, 5] {
        assert!(with(Stepper::Banded(bands), false) == fast && with(Stepper::Banded(bands), true) == counted, "{name}");
    }
    assert!(with(Stepper::Split, false).ok() == fast.clone().ok(), "{name}, split");
    let in_mode = |mode, counters| run(&Options { mode, counters, ..Options::default() });
    for (counters, full) in [(false, &fast), (true, &counted)] {
        let (timed, full) = (in_mode(Mode::TimingOnly, counters), full.clone().map(without_outputs));
        let cycles = [&timed, &full].map(|it| it.as_ref().map(|run| (run.cycles, run.wavelet_hops)));
        assert!(timed.as_ref().ok() == full.as_ref().ok(), "{name}, timing only, counters {counters}: {cycles:?}");
        assert!(!matches!(full, Err(Fault::Illegal { .. })) || timed == full, "{name}: {timed:?}");
    }
    let [untimed, full] = [in_mode(Mode::Untimed, false), fast.clone()].map(|it| it.map(|run| run.outputs));
    assert!(untimed.as_ref().ok() == full.as_ref().ok(), "{name}, untimed: {:?}", untimed.err());
    fast
}

fn without_outputs(mut outcome: Outcome) -> Outcome {
    outcome.outputs.clear();
    outcome
}

/// Holds a run on so many processes to what one makes of it.
pub fn agree_when_shared(run: impl Fn(&Options) -> Result<Outcome, Fault> + Sync, count: usize, name: &str) {
    let (alone, shared) = (run(&Options::default()), crate::peers::share(count, &run));
    for (rank, outcome) in shared.into_iter().enumerate() {
        match (alone.clone(), outcome) {
            (Ok(alone), outcome) => {
                assert!(outcome == Ok(if rank == 0 { alone } else { without_outputs(alone) }), "{name}")
            }
            (Err(alone @ Fault::Illegal { .. }), Err(fault)) => {
                assert_eq!(fault.to_string(), alone.to_string(), "{name}")
            }
            (Err(_), outcome) => assert!(outcome.is_err(), "{name}"),
        }
    }
}

#[test]
fn every_stepper_agrees_on_random_programs() {
    for seed in 0..std::env::var("WAFERC_SEEDS").map_or(300, |count| count.parse().unwrap()) {
        let mut bench = bench(seed);
        // A run without data follows integers, and only counts floats.
        if seed % 4 > 0 {
            bench.artifact.arguments[0].port.element = Element::F32;
        }
        let outcome = agreed(|options| bench.try_run(options), &format!("seed {seed}"));
        assert_eq!(outcome.is_ok(), seed % 10 != 9, "seed {seed}: {:?}", outcome.err());
    }
}

#[test]
fn processes_agree_on_random_programs() {
    for seed in 0..30 {
        let bench = bench(seed);
        agree_when_shared(|options| bench.try_run(options), 2 + seed as usize % 3, &format!("seed {seed}"));
    }
}

#[test]
fn counters_account_for_every_cycle_and_hop() {
    for outcome in (0..9).map(|seed| bench(seed).run()) {
        let region = &outcome.counters.as_ref().unwrap().regions[0];
        assert_eq!(region.pes.iter().map(|pe| pe.busy() + pe.stalled()).max(), Some(outcome.cycles));
        assert_eq!(region.visits.iter().map(|visit| visit.critical).sum::<u64>(), outcome.cycles);
        let by_step: u64 = region.steps.iter().map(|step| step.cycles.busy() + step.cycles.stalled()).sum();
        assert_eq!(by_step, region.pes.iter().map(|pe| pe.busy() + pe.stalled()).sum::<u64>());
        let links = region.links.iter().filter(|link| link.toward != Direction::Ramp);
        assert_eq!(links.map(|link| link.traffic.words).sum::<u64>(), outcome.wavelet_hops);
    }
}
