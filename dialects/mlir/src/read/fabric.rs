//! Regions, wires and programs.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use waferc_fabric::artifact::{Buffer, Constant, Guess, Note, Prediction, Resident, Storage};
use waferc_fabric::binding::{Binding, Relays, Run};
use waferc_fabric::feed::{Delivery, Feed};
use waferc_fabric::isa::{Inst, Queue};
use waferc_fabric::routing::{Area, Color, Direction, Filter, Position, QueueSpan, Route, RouteSpan, Span};
use waferc_fabric::wire::{Gate, Wire};
use waferc_ir::{Channel, Mesh, Part, Pattern, Program, Step};

use super::item::{Item, list};
use super::{Read, Reader};
use crate::sys;

/// Bounds what a few characters can make the reader allocate; the verifier holds the rows against the region.
const MAX_ROWS: usize = 1 << 16;

/// The index of the instruction that each label names.
type Labels<'c> = FxHashMap<Cow<'c, str>, usize>;

impl<'c> Reader<'c> {
    pub(super) fn mesh(&mut self, region: Item<'c, '_>) -> Read<Mesh> {
        self.note(Part::Region, region);
        let figures: Vec<i64> = region.maybe("trade", Item::counts)?.unwrap_or_default();
        let (trade, []) = figures.as_chunks::<2>() else {
            return Err(region.fault("`trade` needs pairs of PEs and cycles"));
        };
        let trade = trade.iter().map(|pair| pair.map(i64::cast_unsigned)).collect();
        let mut mesh = Mesh { trade, ..Mesh::new(region.tuple("size")?) };
        for item in region.items()? {
            match item.only(&[])?.name() {
                "fabric.binding" if mesh.binding.is_none() => {
                    self.note(Part::Binding, item);
                    mesh.binding = Some(binding(item)?);
                }
                "fabric.binding" => return Err(item.misplaced("a region that has one already")),
                "fabric.channel" => {
                    self.note(Part::Channel(mesh.channels.len()), item);
                    mesh.channels.push(channel(item)?);
                }
                _ => return Err(item.misplaced("a region")),
            }
        }
        Ok(mesh)
    }

    pub(super) fn program(&mut self, source: Item<'c, '_>, name: &str) -> Read<Program> {
        self.note(Part::Program, source);
        let (mut arguments, mut results, mut constants, mut reroutes, mut steps) =
            (vec![], vec![], vec![], vec![], vec![]);
        let (mut expected, mut buffers, mut fed) = (None, Vec::new(), None);
        for item in source.items()? {
            match item.only(&[])?.name() {
                "fabric.prediction" if expected.is_none() => expected = Some(prediction(item)?),
                "fabric.feed" if fed.is_none() => fed = Some(feed(item)?),
                "fabric.prediction" | "fabric.feed" => return Err(item.misplaced("a program that has one already")),
                "fabric.argument" => arguments.push(self.resident(item, Part::Argument(arguments.len()))?),
                "fabric.result" => results.push(self.resident(item, Part::Result(results.len()))?),
                "fabric.constant" => {
                    self.note(Part::Constant(constants.len()), item);
                    let storage = Storage { layout: item.layout("layout")?, address: item.count("address")? };
                    constants.push(Constant { array: self.array(item)?, storage });
                }
                "fabric.memory" => {
                    self.note(Part::Buffer(buffers.len()), item);
                    let (name, address, bytes) =
                        (item.text("label")?.into_owned(), item.count("address")?, item.count("bytes")?);
                    buffers.push(Buffer { name, address, bytes, live: item.pairs("live")? });
                }
                "fabric.reroute" => {
                    self.note(Part::Reroute(reroutes.len()), item);
                    reroutes.push(route(item)?);
                }
                "fabric.step" => steps.push(item),
                _ => return Err(item.misplaced("a program")),
            }
        }
        let labels = self.labels(&steps)?;
        let steps = steps.into_iter().map(|step| self.step(step, &labels)).collect::<Read<_>>()?;
        let (name, data_bytes, (prediction, pace)) =
            (name.to_owned(), source.count("data_bytes")?, expected.unwrap_or_default());
        Ok(Program {
            name,
            data_bytes,
            arguments,
            results,
            constants,
            buffers,
            reroutes,
            feed: fed,
            steps,
            prediction,
            pace,
        })
    }

    fn resident(&mut self, item: Item<'c, '_>, part: Part) -> Read<Resident> {
        self.note(part, item);
        let (layouts, addresses) = (item.each("layouts", "layouts", sys::as_layout)?, item.counts("addresses")?);
        if layouts.len() != addresses.len() {
            return Err(item.fault("each plane needs a layout and an address"));
        }
        let planes = layouts.into_iter().zip(addresses).map(|(layout, address)| Storage { layout, address }).collect();
        Ok(Resident { port: self.port(item)?, region: 0, planes })
    }

    fn step(&mut self, step: Item<'c, '_>, labels: &Labels) -> Read<Step> {
        let code = step.items()?.filter(|item| item.name() == "fabric.inst").map(|item| inst(item, labels));
        Ok(Step {
            name: step.text("kind")?.into_owned(),
            location: self.location(step),
            code: code.collect::<Read<_>>()?,
            within: step.maybe("within", Item::counts)?.unwrap_or_default(),
            note: step.items()?.find(|item| item.name() == "fabric.note").map(note).transpose()?,
        })
    }

    fn labels(&mut self, steps: &[Item<'c, '_>]) -> Read<Labels<'c>> {
        let (mut labels, mut next) = (Labels::default(), 0);
        for &step in steps {
            for item in step.items()? {
                match item.only(&[])?.name() {
                    "fabric.inst" => {
                        self.note(Part::Instruction(next), item);
                        next += 1;
                    }
                    "fabric.label" => {
                        if labels.insert(item.text("label")?, next).is_some() {
                            return Err(item.fault(format!("the label `{}` is used twice", item.text("label")?)));
                        }
                    }
                    "fabric.note" => {}
                    _ => return Err(item.misplaced("a step")),
                }
            }
        }
        Ok(labels)
    }
}

fn inst(item: Item, labels: &Labels) -> Read<Inst> {
    let mut text = item.text("text")?;
    if let Some((head, label)) = text.split_once('@') {
        let index = labels.get(label.trim()).ok_or_else(|| item.fault(format!("there is no label `{label}`")))?;
        text = format!("{head}@{index}").into();
    }
    text.parse::<Inst>().map_err(|fault| item.fault(fault.to_string()))
}

fn note(item: Item) -> Read<Note> {
    let algorithm = item.text("algorithm")?.into_owned();
    let bounded = item.maybe("margin", Item::count)?.map(|margin| Guess::Bounded { margin });
    Ok(Note {
        guess: item.has("unbounded").then_some(Guess::Unbounded).or(bounded).or(Guess::in_early_note(&algorithm)),
        algorithm,
        layout: item.text("layout")?.into_owned(),
        cells: [item.tuple("x")?, item.tuple("y")?],
        cycles: item.count("cycles")?,
        critical: item.count("critical")?,
        flops: item.count("flops")?,
        arithmetic: item.count("arithmetic")?,
        operations: item.count("operations")?,
        rate: item.count("rate")?,
        ramp: item.count("ramp")?,
        hops: item.tuple("hops")?,
        crossing: item.tuple("crossing")?,
        reach: item.tuple("reach")?,
        earliest: item.count("earliest")?,
    })
}

fn prediction(item: Item) -> Read<(Prediction, Option<waferc_ir::Pace>)> {
    let figure = |name| item.count::<i64>(name).map(i64::cast_unsigned);
    let (cycles, flops) = (figure("cycles")?, figure("flops")?);
    let pace = item.maybe("pace", Item::tuple)?.map(|figures: [i64; 3]| figures.map(i64::cast_unsigned));
    let pace = pace.map(|[trips, cycles, transfers]| waferc_ir::Pace { trips, cycles, transfers });
    Ok((
        Prediction { cycles, flops, exchanges: figure("exchanges")?, exchange_cycles: figure("exchange_cycles")? },
        pace,
    ))
}

fn feed(source: Item) -> Read<Feed> {
    let delivery = |item: Item| match item.only(&[])?.name() {
        "fabric.delivery" => Ok(Delivery {
            argument: item.count("argument")?,
            row: item.maybe("row", Item::count)?,
            layout: item.layout("layout")?,
        }),
        _ => Err(item.misplaced("a feed")),
    };
    let (color, queue) = (Color(source.count("color")?), Queue(source.count("queue")?));
    Ok(Feed {
        color,
        queue,
        pitch: source.count("pitch")?,
        deliveries: source.items()?.map(delivery).collect::<Read<_>>()?,
    })
}

fn binding(source: Item) -> Read<Binding> {
    let mut rows = Vec::new();
    for item in source.items()? {
        if item.only(&[])?.name() != "fabric.rows" {
            return Err(item.misplaced("a binding"));
        }
        let count: usize = item.count("count")?;
        if count > MAX_ROWS - rows.len() {
            return Err(item.fault(format!("a region has at most {MAX_ROWS} rows")));
        }
        let runs: Vec<_> = item.pairs("runs")?.into_iter().map(|[x, physical_x]| Run { x, physical_x }).collect();
        rows.extend(std::iter::repeat_n(runs, count));
    }
    let number = source.maybe("number", Item::count)?.unwrap_or(0);
    let relays = Relays {
        rows: source.maybe("relay_rows", Item::counts)?.unwrap_or_default(),
        across: source.maybe("relays", Item::pairs)?.unwrap_or_default(),
    };
    Ok(Binding { wafer: source.tuple("wafer")?, number, top: source.count("top")?, rows, relays })
}

fn channel(source: Item) -> Read<Channel> {
    let (mut routes, mut queues) = (Vec::new(), Vec::new());
    for item in source.items()? {
        let color = || item.count("color").map(Color);
        match item.only(&[])?.name() {
            "fabric.route" => routes.push(RouteSpan { area: area(item)?, color: color()?, route: route(item)? }),
            "fabric.queue" => {
                let (flow, queue) = (item.word("flow")?, Queue(item.count("queue")?));
                queues.push(QueueSpan { area: area(item)?, flow, queue, color: color()? });
            }
            _ => return Err(item.misplaced("a channel")),
        }
    }
    let root = source.maybe("root", Item::count)?.unwrap_or(0);
    let period = source.maybe("period", Item::count)?;
    let pattern = Pattern { kind: source.word("pattern")?, toward: source.word("toward")?, root, period };
    Ok(Channel {
        pattern,
        input: Queue(source.count("input")?),
        output: Queue(source.count("output")?),
        routes,
        queues,
    })
}

fn area(item: Item) -> Read<Area> {
    let span = |axis| item.tuple(axis).map(|[start, end, run, period]| Span { start, end, period, run });
    Ok(Area { x: span("x")?, y: span("y")? })
}

fn route(item: Item) -> Read<Route> {
    let position = |ports| {
        let mut ports = list(ports)?.map(|port| sys::text(port)?.parse::<Direction>().ok());
        Some(Position { input: ports.next()??, outputs: ports.collect::<Option<_>>()? })
    };
    let positions = item.each("positions", "made of north, south, east, west and ramp", position)?;
    let filter = item.maybe("filter", Item::tuple)?.map(|[start, length, period]| Filter { period, start, length });
    Ok(Route { positions, ring: item.has("ring"), filter })
}

pub fn wire(item: Item) -> Read<Wire> {
    let gate = |end| {
        let [region, row, queue]: [u32; 3] = item.tuple(end)?;
        let queue = queue.try_into().map_err(|_| item.fault(format!("there is no queue {queue}")))?;
        Ok(Gate { region, row, queue: Queue(queue) })
    };
    let onward = item.maybe("onward", Item::pairs)?.unwrap_or_default();
    Ok(Wire {
        onward,
        words: item.count("words")?,
        from: gate("from")?,
        to: gate("to")?,
        color: Color(item.count("color")?),
        relays: item.pairs("relays")?,
    })
}
