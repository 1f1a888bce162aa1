//! Builds small artifacts from assembly, and reads all their memory back.

use waferc_fabric::array::{Array, Element, Port};
use waferc_fabric::artifact::{Artifact, Origin, Prediction, Region, Resident, Storage};
use waferc_fabric::assembly::assemble;
use waferc_fabric::binding::{Binding, Run};
use waferc_fabric::encoding::encode;
use waferc_fabric::isa::Queue;
use waferc_fabric::layout::{Layout, Spread};
use waferc_fabric::routing::{Area, Color, Direction, Flow, Position, QueueSpan, Route, RouteSpan, Span};
use waferc_fabric::target::Target;
use waferc_fabric::wire::{Gate, Wire};
use waferc_formats::target::wse2;
use waferc_sim::{Fault, Options, Outcome};

/// The words of data in each PE.
pub const WORDS: usize = 1024;

/// One region, whose whole memory is both the argument and the result.
#[derive(Clone)]
pub struct Bench {
    pub artifact: Artifact,
    pub memory: Vec<u32>,
}

pub fn at(x: u32, y: u32) -> Area {
    Area { x: Span::range(x..x + 1), y: Span::range(y..y + 1) }
}

/// A route such as `W>ER`; `R>E W>E` has two switch positions.
pub fn route(text: &str) -> Route {
    let port = |letter| Direction::ALL["NSEWR".find(letter).unwrap()];
    let position = |text: &str| Position {
        input: port(text.chars().next().unwrap()),
        outputs: text[2..].chars().map(port).collect(),
    };
    Route { positions: text.split(' ').map(position).collect(), ring: false, filter: None }
}

impl Bench {
    /// In `code`, r14 and r15 hold x and y, at a cost of two cycles. Instruction `n` comes from line `100 + n`.
    pub fn new(target: Target, [width, height]: [u32; 2], code: &str) -> Self {
        let code = assemble(&format!("coordinate r14, x; coordinate r15, y; {code}")).unwrap();
        let origin = |first| Origin {
            first,
            step: "test".into(),
            op: "op".into(),
            file: "a.mlir".into(),
            line: 100 + first,
            ..Origin::default()
        };
        let region = Region {
            feed: None,
            width,
            height,
            binding: Binding::unbroken(target.physical, height),
            routes: Vec::new(),
            queues: Vec::new(),
            reroutes: Vec::new(),
            data_bytes: 4 * WORDS as u32,
            code: encode(&code).unwrap(),
            constants: Vec::new(),
            buffers: Vec::new(),
            origins: (0..code.len() as u32).map(origin).collect(),
        };
        let shape = vec![height as usize, width as usize, WORDS];
        let memory = vec![0; shape.iter().product()];
        let layout = Layout::new(Spread::Split { dim: 1, block: 1 }, Spread::Split { dim: 0, block: 1 });
        let port = Port::new("memory", Element::U32, shape);
        let all = vec![Resident { port, region: 0, planes: vec![Storage { layout, address: 0 }] }];
        let (name, regions, prediction) = ("test".into(), vec![region], Prediction::default());
        let artifact = Artifact {
            name,
            target,
            regions,
            wires: Vec::new(),
            arguments: all.clone(),
            results: all,
            prediction,
            trade: Vec::new(),
            model: Default::default(),
            trials: None,
        };
        Self { artifact, memory }
    }

    /// A row in which PE `x` runs `programs[x]`, after three cycles of dispatch and `x` more, and then halts.
    pub fn row(target: Target, programs: &[&str]) -> Self {
        let dispatch: String = (0..programs.len()).map(|x| format!("branch.eq r14, {x}, @pe{x}\n")).collect();
        let bodies: String = programs.iter().enumerate().map(|(x, code)| format!("pe{x}: {code}\nhalt\n")).collect();
        Self::new(target, [programs.len() as u32, 1], &(dispatch + &bodies))
    }

    pub fn region(&mut self) -> &mut Region {
        &mut self.artifact.regions[0]
    }

    /// Gives some PEs a route, and binds the queues of the colour's own number where the route uses the ramp.
    pub fn route(mut self, color: u8, area: Area, route: Route) -> Self {
        let uses = [
            (Flow::Output, route.positions.iter().any(|position| position.input == Direction::Ramp)),
            (Flow::Input, route.positions.iter().any(|position| position.outputs.contains(Direction::Ramp))),
        ];
        for (flow, _) in uses.into_iter().filter(|&(_, used)| used) {
            self.region().queues.push(QueueSpan { area, flow, queue: Queue(color), color: Color(color) });
        }
        self.region().routes.push(RouteSpan { area, color: Color(color), route });
        self
    }

    /// Routes a colour along the first row; `-` leaves a PE without a route.
    pub fn line(self, color: u8, routes: &[&str]) -> Self {
        let routed = (0..).zip(routes).filter(|(_, text)| **text != "-");
        routed.fold(self, |bench, (x, text)| bench.route(color, at(x, 0), route(text)))
    }

    pub fn with(mut self, pe: usize, words: impl IntoIterator<Item = u32>) -> Self {
        self.memory[pe * WORDS..].iter_mut().zip(words).for_each(|(place, word)| *place = word);
        self
    }

    pub fn argument(&self) -> Array {
        let shape = self.artifact.arguments[0].port.shape.clone();
        Array::from_bits(self.artifact.arguments[0].port.element, shape, self.memory.iter().map(|&word| word.into()))
    }

    pub fn try_run(&self, options: &Options) -> Result<Outcome, Fault> {
        waferc_sim::run(&self.artifact, &[self.argument()], options)
    }

    pub fn run(&self) -> Outcome {
        self.try_run(&Options { counters: true, ..Options::default() }).unwrap_or_else(|fault| panic!("{fault}"))
    }

    pub fn fault(&self) -> Fault {
        self.try_run(&Options::default()).map(|outcome| outcome.cycles).unwrap_err()
    }
}

/// The first words of a PE's memory.
pub fn words(outcome: &Outcome, pe: usize, count: usize) -> Vec<u32> {
    outcome.outputs[0].bits().skip(pe * WORDS).take(count).map(|bits| bits as u32).collect()
}

/// Assembly that sends `count` words from address 0.
pub fn send(queue: u8, count: usize) -> String {
    format!("open d0, 0; length0 d0, {count}; open d1, out{queue}; length0 d1, {count}; vmove.u32 d1, d0")
}

/// Assembly that receives `count` words to address 0.
pub fn receive(queue: u8, count: usize) -> String {
    format!("open d0, 0; length0 d0, {count}; open d1, in{queue}; length0 d1, {count}; vmove.u32 d0, d1")
}

/// Assembly that takes `1 + 2 * turns` cycles, once in a program.
pub fn delay(turns: u32) -> String {
    format!("set r13, {turns}; delay{turns}: add.i32 r13, r13, -1; branch.gt r13, 0, @delay{turns}")
}

/// Two regions of 1x2 PEs, one eight rows south of the other. Each row has a wire, and both run down one column.
pub fn pipeline(first: &str, second: &str) -> (Artifact, Vec<Array>) {
    let [upper, lower] = [(first, 0), (second, 8)].map(|(code, top)| {
        let mut bench = Bench::new(wse2(), [1, 2], &format!("{code}; halt")).with(0, 0..2 * WORDS as u32);
        (bench.region().binding.top, bench.region().binding.rows) = (top, vec![vec![Run { x: 0, physical_x: 1 }]; 2]);
        bench
    });
    let (mut artifact, argument) = (upper.artifact.clone(), upper.argument());
    artifact.regions.extend(lower.artifact.regions);
    artifact.results = vec![Resident { region: 1, ..artifact.results[0].clone() }];
    let gate = |region, row| Gate { region, row, queue: Queue(0) };
    let wire = |row| Wire {
        from: gate(0, row),
        to: gate(1, row),
        color: Color(row as u8),
        relays: (row..=row + 8).map(|y| [0, y]).collect(),
        onward: Vec::new(),
        words: 0,
    };
    artifact.wires = vec![wire(0), wire(1)];
    (artifact, vec![argument])
}

/// Regions of 1x2 PEs, each so many rows south of the last. Both rows have a wire to the next, with colours that vary.
pub fn stages(codes: &[&str], gaps: &[u32]) -> (Artifact, Vec<Array>) {
    let (mut artifact, arguments) = pipeline(codes[0], codes[0]);
    (artifact.regions, artifact.wires) = (artifact.regions[..1].to_vec(), Vec::new());
    for (before, (code, &gap)) in (0..).zip(codes[1..].iter().zip(gaps)) {
        let (mut region, top) =
            (pipeline(code, code).0.regions.remove(0), artifact.regions[before as usize].binding.top);
        region.binding.top = top + gap;
        artifact.regions.push(region);
        artifact.wires.extend((0..2).map(|row| Wire {
            from: Gate { region: before, row, queue: Queue(0) },
            to: Gate { region: before + 1, row, queue: Queue(0) },
            color: Color((4 + before % 3 * 2 + row) as u8),
            relays: (top + row..=top + gap + row).map(|y| [0, y]).collect(),
            onward: Vec::new(),
            words: 0,
        }));
    }
    artifact.results[0].region = codes.len() as u32 - 1;
    (artifact, arguments)
}
