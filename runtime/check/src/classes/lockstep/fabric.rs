//! Lists a group's uses of the fabric, after the checks that need no other PE.

use rustc_hash::FxHashMap;
use waferc_fabric::isa::{Inst, Operand, Reg};
use waferc_fabric::routing::Flow;
use waferc_fabric::target::{MAX_COLORS, MAX_QUEUES};

use super::{Lockstep, value};
use crate::classes::Unproved;
use crate::classes::board::Way;
use crate::classes::events::{Act, Event};
use crate::classes::field::Field;
use crate::classes::group::{Access, Flight, Group};
use crate::core::{Port, Traffic};
use crate::nets::Slot;
use crate::report::Reason;
use crate::word::Word;

/// An event is worth so many instructions, which bounds their memory.
const EVENT_WORK: usize = 16;

#[derive(Default)]
pub(super) struct Ways {
    /// By mask and bindings: each colour, with its PEs.
    colors: FxHashMap<[Field; 2], Vec<(Option<u8>, Field)>>,
    /// By mask, routes and whether their colour has a gate.
    ways: FxHashMap<([Field; 2], bool), Option<Way>>,
}

fn bit((flow, queue): Port) -> u16 {
    1 << (flow as usize * MAX_QUEUES + usize::from(queue))
}

impl Lockstep<'_, '_> {
    pub(super) fn use_fabric(&mut self, group: &mut Group, inst: Inst) -> Result<(), Unproved> {
        match inst {
            Inst::Wait { thread } => self.wait(group, thread),
            Inst::Receive { dst, queue } => {
                self.blank(group, dst);
                let traffic = Traffic { inputs: [Some((queue.0, false)), None], ..Traffic::default() };
                return self.transfer(group, traffic, Field::known(1), Vec::new(), None);
            }
            Inst::Send { queue, .. } | Inst::Control { queue } | Inst::Advance { queue } => {
                self.check_free(group, bit((Flow::Output, queue.0)), None)?;
                let way = self.way(group.mask, [(Flow::Output, queue.0)])?;
                self.list(group.mask, Some(way), Act::Put(inst.map_registers(|_| Reg(0))));
            }
            Inst::BindInput { queue, color } => self.bind(group, (Flow::Input, queue.0), color)?,
            Inst::BindOutput { queue, color } => self.bind(group, (Flow::Output, queue.0), color)?,
            Inst::Reroute { color, route } => self.reroute(group, color, value(group, route))?,
            _ => unreachable!("the other instructions leave the fabric alone"),
        }
        Ok(())
    }

    fn list(&mut self, mask: Field, way: Option<Way>, act: Act) {
        self.ledger.spend(EVENT_WORK);
        self.front.events.extend((mask != Field::NONE).then_some(Event { mask, way, act }));
    }

    pub(super) fn transfer(
        &mut self,
        group: &mut Group,
        traffic: Traffic,
        elements: Field,
        accesses: Vec<Access>,
        result: Option<Reg>,
    ) -> Result<(), Unproved> {
        let queues = traffic.ports().map(bit).fold(0, |all, bit| all | bit);
        self.check_free(group, queues, traffic.thread)?;
        let idle = self.fields.equal(group.mask, elements, Field::NONE);
        let busy = self.fields.and_not(group.mask, idle);
        let way = self.way(busy, traffic.ports())?;
        self.list(busy, Some(way), Act::Transfer(traffic, elements));
        let flight = traffic.thread.map(|thread| Flight { mask: group.mask, thread, way, queues, accesses, result });
        group.flights.extend(flight);
        Ok(())
    }

    pub(super) fn wait(&mut self, group: &mut Group, thread: u8) {
        for flight in Vec::from_iter(group.flights.extract_if(.., |flight| flight.thread == thread)) {
            let mask = self.fields.and(group.mask, flight.mask);
            flight.result.into_iter().filter(|_| mask != Field::NONE).for_each(|reg| self.blank(group, reg));
            self.list(mask, Some(flight.way), Act::Wait(thread));
        }
    }

    /// No PE may have some queues, or a microthread, in flight.
    fn check_free(&mut self, group: &Group, queues: u16, thread: Option<u8>) -> Result<(), Unproved> {
        let mut rivals = group.flights.iter().filter(|it| it.queues & queues != 0 || Some(it.thread) == thread);
        if rivals.any(|flight| self.fields.meets(group.mask, flight.mask)) { Err(Unproved) } else { Ok(()) }
    }

    /// The colours of a queue on a mask, each with its PEs.
    fn colors(&mut self, mask: Field, (flow, queue): Port) -> Vec<(Option<u8>, Field)> {
        let (board, fields) = (&self.front.board, &mut *self.fields);
        let bindings = board[Slot::Queue(flow, queue)];
        let split = || {
            let number = |color: Option<u8>| Field::known(color.map_or(0, |color| u32::from(color) + 1));
            let colors = board.colors(fields, mask, (flow, queue)).into_iter();
            colors.map(|color| (color, fields.equal(mask, bindings, number(color)))).collect()
        };
        self.notes.ways.colors.entry([mask, bindings]).or_insert_with(split).clone()
    }

    /// Where the words of some queues go, which must be bound.
    fn way(&mut self, mask: Field, ports: impl IntoIterator<Item = Port>) -> Result<Way, Unproved> {
        let mut all = None;
        for port in ports.into_iter().filter(|_| mask != Field::NONE) {
            for (color, mask) in self.colors(mask, port) {
                let color = color.ok_or(Unproved)?;
                let is_fed = self.program.region.feed.as_ref().is_some_and(|feed| feed.color.0 == color);
                let own = if is_fed { Some(Way::Feed) } else { self.way_of_color(mask, color) };
                all = all.into_iter().chain(own).reduce(Way::with);
            }
        }
        Ok(all.unwrap_or(Way::Along(0)))
    }

    fn way_of_color(&mut self, mask: Field, color: u8) -> Option<Way> {
        let (settings, fields) = (self.front.board[Slot::Route(color)], &mut *self.fields);
        let has_gate = self.program.gate_colors >> color & 1 == 1;
        *self.notes.ways.ways.entry(([mask, settings], has_gate)).or_insert_with(|| {
            let edge = fields.equal(Field::ALL, self.notes.coordinates[0], Field::NONE);
            let members = fields.members(mask, [settings, edge]).into_iter();
            members
                .filter_map(|at| Way::of(self.nets.route_in(fields.at(settings, at).bits)?, has_gate && at[0] == 0))
                .reduce(Way::with)
        })
    }

    /// The colours that an operand names, each with its PEs. The feed's must stay as it is.
    fn named(&mut self, group: &Group, color: Operand) -> Result<Vec<(u8, Field)>, Unproved> {
        let (field, program) = (value(group, color), self.program);
        let is_fed = |color: u32| program.region.feed.as_ref().is_some_and(|feed| u32::from(feed.color.0) == color);
        let words = self.fields.distinct(field, group.mask);
        let colors = words.iter().map(|&word| {
            let is_usable = word.is_known() && word.bits < program.target.usable_colors && !is_fed(word.bits);
            is_usable.then(|| (word.bits as u8, self.fields.equal(group.mask, field, Field::of(word))))
        });
        colors.collect::<Option<_>>().ok_or(Unproved)
    }

    fn bind(&mut self, group: &Group, port @ (flow, queue): Port, color: Operand) -> Result<(), Unproved> {
        self.check_free(group, bit(port), None)?;
        for (color, mask) in self.named(group, color)? {
            let mut others = (0..MAX_QUEUES as u8).filter(|&other| other != queue);
            let number = Field::known(u32::from(color) + 1);
            if others.any(|it| self.fields.equal(mask, self.front.board[Slot::Queue(flow, it)], number) != Field::NONE)
            {
                return Err(Unproved);
            }
            let unbound = self.fields.equal(mask, self.front.board[Slot::Queue(flow, queue)], Field::NONE);
            if flow == Flow::Input && unbound != mask {
                let rebound = self.fields.and_not(mask, unbound);
                self.assume(Reason::Timing, group.pc, rebound);
            }
            self.front.board.bind(self.fields, mask, port, color);
            self.list(mask, None, Act::Bind(port, color));
        }
        Ok(())
    }

    fn reroute(&mut self, group: &Group, color: Operand, index: Field) -> Result<(), Unproved> {
        let (program, nets) = (self.program, self.nets);
        let setting = |index: Word| nets.reroute_setting(program.number, index.bits).filter(|_| index.is_known());
        let settings = self.fields.distinct(index, group.mask).iter().copied().map(setting).collect::<Option<Vec<_>>>();
        let has_filter = |setting: u32| nets.route_in(setting).is_some_and(|route| route.filter.is_some());
        let filters = settings.ok_or(Unproved)?.into_iter().any(has_filter);
        let grid = self.fields.grid([index]);
        let setting = self.fields.tabulate(grid, |fields, at| Word::known(setting(fields.at(index, at)).unwrap_or(0)));
        self.assume(Reason::Timing, group.pc, group.mask);
        for (color, mask) in self.named(group, color)? {
            self.front.board.reroute(self.fields, mask, color, setting);
            self.list(mask, None, Act::Reroute { color, index, setting });
        }
        let routes = [(); MAX_COLORS].iter().zip(0..).map(|(_, color)| self.front.board[Slot::Route(color)]);
        let members = if filters { self.fields.members(group.mask, routes.clone()) } else { Vec::new() };
        let count = |at| routes.clone().filter(|&routes| has_filter(self.fields.at(routes, at).bits)).count() as u32;
        if members.into_iter().any(|at| count(at) > program.target.filters) { Err(Unproved) } else { Ok(()) }
    }
}
