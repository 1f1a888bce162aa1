//! Regions, wires and programs.

use melior::ir::attribute::StringAttribute;
use melior::ir::{Block, Operation};
use rustc_hash::FxHashSet;
use waferc_fabric::artifact::{Buffer, Constant, Guess, Note, Prediction, Resident, Storage};
use waferc_fabric::binding::{Binding, Run};
use waferc_fabric::feed::{Delivery, Feed};
use waferc_fabric::isa::Inst;
use waferc_fabric::routing::{Area, Filter, Position, QueueSpan, Route, RouteSpan, Span};
use waferc_fabric::wire::{Gate, Wire};
use waferc_ir::{Channel, Mesh, Pattern, Program, Step};

use super::Writer;
use super::draft::{Draft, list};
use crate::sys;

type FabricOp<'c> = Draft<'c, 'static>;

fn within(op: FabricOp<'_>, Area { x, y }: Area) -> FabricOp<'_> {
    let span = |Span { start, end, period, run }| [start, end, run, period];
    op.counts("x", span(x)).counts("y", span(y))
}

fn target(mut inst: Inst) -> Option<u32> {
    inst.target_mut().copied()
}

impl<'c, 'v> Writer<'c, 'v> {
    pub(super) fn region(&self, Mesh { size, binding, channels, trade }: &Mesh) -> FabricOp<'c> {
        let block = Block::new(&[]);
        binding.iter().for_each(|binding| _ = self.binding(binding).append_to(&block));
        channels.iter().for_each(|channel| _ = self.channel(channel).append_to(&block));
        self.op("fabric.region")
            .counts("size", *size)
            .maybe(trade.first(), |op, _| op.counts("trade", trade.concat()))
            .blocks([block])
    }

    fn binding(&self, Binding { wafer, number, top, rows, relays }: &Binding) -> FabricOp<'c> {
        let block = Block::new(&[]);
        for alike in rows.chunk_by(PartialEq::eq) {
            let runs = alike[0].iter().map(|&Run { x, physical_x }| [x, physical_x]);
            self.op("fabric.rows").count("count", alike.len()).lists("runs", runs).append_to(&block);
        }
        self.op("fabric.binding")
            .counts("wafer", *wafer)
            .maybe(Some(*number).filter(|&number| number > 0), |op, number| op.count("number", number))
            .count("top", *top)
            .maybe(relays.rows.first(), |op, _| op.counts("relay_rows", relays.rows.clone()))
            .maybe(relays.across.first(), |op, _| op.lists("relays", relays.across.clone()))
            .blocks([block])
    }

    fn channel(&self, Channel { pattern, input, output, routes, queues }: &Channel) -> FabricOp<'c> {
        let block = Block::new(&[]);
        for RouteSpan { area, color, route } in routes {
            within(self.route("fabric.route", route), *area).count("color", color.0).append_to(&block);
        }
        for QueueSpan { area, flow, queue, color } in queues {
            let op = self.op("fabric.queue").text("flow", flow).count("queue", queue.0).count("color", color.0);
            within(op, *area).append_to(&block);
        }
        let op = self.op("fabric.channel").count("input", input.0).count("output", output.0).blocks([block]);
        let Pattern { kind, toward, root, period } = *pattern;
        let op = op.text("pattern", kind).text("toward", toward).maybe(period, |op, period| op.count("period", period));
        op.maybe(Some(root).filter(|&root| root > 0), |op, root| op.count("root", root))
    }

    fn route(&self, name: &'static str, Route { positions, ring, filter }: &Route) -> FabricOp<'c> {
        let position = |&Position { input, outputs }| {
            let ports = std::iter::once(input).chain(outputs.iter());
            list(self.mlir, ports.map(|port| StringAttribute::new(self.mlir, &port.to_string()).into()))
        };
        self.op(name)
            .list("positions", positions.iter().map(position))
            .flag("ring", *ring)
            .maybe(*filter, |op, Filter { period, start, length }| op.counts("filter", [start, length, period]))
    }

    pub(super) fn wire(&self, Wire { from, to, color, relays, onward, words }: &Wire) -> FabricOp<'c> {
        let gate = |&Gate { region, row, queue }| [region, row, queue.0.into()];
        let op = self.op("fabric.wire").count("color", color.0).counts("from", gate(from)).counts("to", gate(to));
        let op = op.count("words", *words).lists("relays", relays.iter().copied());
        if onward.is_empty() { op } else { op.lists("onward", onward.iter().copied()) }
    }

    fn feed(&self, Feed { color, queue, pitch, deliveries }: &Feed) -> FabricOp<'c> {
        let block = Block::new(&[]);
        for &Delivery { argument, row, layout } in deliveries {
            let op = self.op("fabric.delivery").count("argument", argument).maybe(row, |op, row| op.count("row", row));
            op.attribute("layout", sys::layout(self.mlir, layout)).append_to(&block);
        }
        self.op("fabric.feed").count("color", color.0).count("queue", queue.0).count("pitch", *pitch).blocks([block])
    }

    pub(super) fn program(&mut self, program: &'v Program) -> Operation<'c> {
        let Program {
            name: _,
            data_bytes,
            arguments,
            results,
            constants,
            buffers,
            reroutes,
            feed,
            steps,
            prediction,
            pace,
        } = program;
        let block = Block::new(&[]);
        let Prediction { cycles, flops, exchanges, exchange_cycles } = *prediction;
        let expected = self.op("fabric.prediction").count("cycles", cycles).count("flops", flops);
        let expected = expected.maybe(*pace, |op, it| op.counts("pace", [it.trips, it.cycles, it.transfers]));
        expected.count("exchanges", exchanges).count("exchange_cycles", exchange_cycles).append_to(&block);
        for (name, residents) in [("fabric.argument", arguments), ("fabric.result", results)] {
            // Within a module, the region is always 0.
            for Resident { port, region: _, planes } in residents {
                self.port(name, port)
                    .list("layouts", planes.iter().map(|plane| sys::layout(self.mlir, plane.layout)))
                    .counts("addresses", planes.iter().map(|plane| plane.address))
                    .append_to(&block);
            }
        }
        for Constant { array, storage: Storage { layout, address } } in constants {
            let op = self.op("fabric.constant").attribute("value", self.array(array)).count("address", *address);
            op.attribute("layout", sys::layout(self.mlir, *layout)).append_to(&block);
        }
        for Buffer { name, address, bytes, live } in buffers {
            let op = self.op("fabric.memory").text("label", name).count("address", *address).count("bytes", *bytes);
            op.lists("live", live.iter().copied()).append_to(&block);
        }
        reroutes.iter().for_each(|route| _ = self.route("fabric.reroute", route).append_to(&block));
        feed.iter().for_each(|feed| _ = self.feed(feed).append_to(&block));
        self.steps(steps, &block);
        self.op("fabric.program").count("data_bytes", *data_bytes).blocks([block]).build()
    }

    fn note(&self, note: &Note) -> FabricOp<'c> {
        let Note { cells: [x, y], cycles, critical, flops, arithmetic, operations, rate, ramp, earliest, .. } = *note;
        let fit = |figure: u64| figure.min(i64::MAX as u64);
        let op = self.op("fabric.note").text("algorithm", &note.algorithm).text("layout", &note.layout);
        let names = ["cycles", "critical", "flops", "arithmetic", "operations", "rate", "ramp", "earliest"];
        let figures = names.into_iter().zip([cycles, critical, flops, arithmetic, operations, rate, ramp, earliest]);
        let op = figures.fold(op.counts("x", x).counts("y", y), |op, (name, figure)| op.count(name, fit(figure)));
        let op = match note.guess {
            Some(Guess::Bounded { margin }) => op.count("margin", fit(margin)),
            guess => op.flag("unbounded", guess.is_some()),
        };
        let pairs = [("hops", note.hops), ("crossing", note.crossing), ("reach", note.reach)];
        pairs.into_iter().fold(op, |op, (name, pair)| op.counts(name, pair.map(fit)))
    }

    /// Branches go to labels, so that an edit may add or remove instructions. Each is named after its index.
    fn steps(&mut self, steps: &'v [Step], program: &Block<'c>) {
        let targets: FxHashSet<_> = steps.iter().flat_map(|step| &step.code).copied().filter_map(target).collect();
        let mut indices = 0..;
        for Step { name, location, code, within, note } in steps {
            let block = Block::new(&[]);
            note.iter().for_each(|note| _ = self.note(note).append_to(&block));
            for (&inst, index) in code.iter().zip(&mut indices) {
                if targets.contains(&index) {
                    self.op("fabric.label").text("label", format_args!("L{index}")).append_to(&block);
                }
                let op = self.op("fabric.inst");
                match target(inst) {
                    Some(_) => op.text("text", inst.to_string().replace('@', "@L")).append_to(&block),
                    None => op.text("text", inst).append_to(&block),
                };
            }
            let op = self.op_at("fabric.step", location).text("kind", name).blocks([block]);
            if within.is_empty() { op } else { op.counts("within", within.iter().copied()) }.append_to(program);
        }
    }
}
