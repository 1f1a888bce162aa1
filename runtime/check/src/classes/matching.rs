//! Runs events on the machine that follows PEs one by one, on as few PEs as stand for all.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use rustc_hash::FxHashMap;
use waferc_fabric::target::MAX_COLORS;
use waferc_fabric::wire::{Gate, Wire};

use super::board::{Board, Way, write};
use super::events::{Act, Batch, Event};
use super::field::{Field, Fields, Function, Grid};
use super::{Unproved, forest};
use crate::core::{Core, Data};
use crate::ledger::Ledger;
use crate::machine::{Machine, Order};
use crate::nets::{Nets, Place, Slot, Window};
use crate::program::Program;
use crate::word::Word;

/// Making a PE for a run is worth so many instructions.
const PE_WORK: usize = 4;
/// Where the events in a row that go one way cannot end by themselves, so many of the others may be passed over.
const LOOKAHEAD: usize = 48;

/// All that a run depends on in one region: its size, its events, and what they touch of its board.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Case {
    size: [u32; 2],
    events: Vec<Event>,
    slots: Vec<Slot>,
    fields: Vec<Field>,
}

impl Case {
    /// Gives a board the routes that a run has left, and makes the bindings.
    fn update(&self, fields: &mut Fields, board: &mut Board, after: &[Field]) {
        let binds = self.events.iter().filter(|event| matches!(event.act, Act::Bind(..)));
        binds.for_each(|event| event.change(fields, board));
        let routes = self.slots.iter().zip(after).filter(|it| !matches!(it.0, Slot::Queue(..)));
        routes.for_each(|(&slot, &field)| board[slot] = field);
    }
}

/// A wire between two cases, each by its place among them and with its row; and its colour.
type Link = ([(usize, u32); 2], usize);

/// Some cases, and the wires between them.
type Party = (Vec<Case>, Vec<Link>);

/// What a case leaves in its slots.
type Ending = Vec<Field>;

/// How each case ends, if it does. Cases with wires are kept with those.
#[derive(Default)]
pub(super) struct Matches {
    alone: FxHashMap<(Option<usize>, Case), Option<Ending>>,
    wired: FxHashMap<Party, Option<Vec<Ending>>>,
}

pub(super) struct Matcher<'a, 'b> {
    pub fields: &'b mut Fields,
    pub matches: &'b mut Matches,
    pub programs: &'a [Program<'a>],
    pub nets: &'a Nets,
    pub ledger: &'b mut Ledger,
}

impl Matcher<'_, '_> {
    /// Does the events of a region that use no wire. Returns the words that each PE has taken from the feed.
    pub fn settle(&mut self, region: u32, board: &mut Board, events: &[Event]) -> Result<u64, Unproved> {
        let (mut events, mut fed) = (VecDeque::from_iter(events.iter().copied()), 0);
        while !events.is_empty() {
            let first = events.iter().find_map(|event| event.way).filter(|&way| way != Way::Plane);
            let others = [Way::Along(0), Way::Along(1), Way::Feed].map(|way| (way, LOOKAHEAD));
            let mut ways = first.map(|way| (way, 1)).into_iter().chain(others);
            let Some((batch, words)) = ways.find_map(|way| self.take(region, board, &events, way)) else {
                let case = self.case(region, board, events.into());
                return self.run_alone(region, board, None, case).then_some(fed).ok_or(Unproved);
            };
            events.drain(..batch.length);
            batch.later.into_iter().rev().for_each(|event| events.push_front(event));
            fed += words;
        }
        Ok(fed)
    }

    /// Does the next events of one way, if there are any and they can end by themselves.
    fn take(
        &mut self,
        region: u32,
        board: &mut Board,
        events: &VecDeque<Event>,
        (way, lookahead): (Way, usize),
    ) -> Option<(Batch, u64)> {
        let (mut batch, mut after) = (Batch::new(self.fields, events.iter().copied(), way, lookahead), board.clone());
        self.ledger.spend(4 * batch.length + std::mem::take(&mut self.fields.work));
        batch.first.iter().for_each(|event| event.change(self.fields, &mut after));
        let words = match way {
            _ if batch.later.len() == batch.length || self.ledger.is_spent() => return None,
            _ if batch.now.is_empty() => 0,
            Way::Along(axis) => {
                let case = self.case(region, &mut after, std::mem::take(&mut batch.now));
                self.run_alone(region, &mut after, Some(axis), case).then_some(0)?
            }
            _ => self.fed(&batch.now)?,
        };
        *board = after;
        Some((batch, words))
    }

    /// The words that events take from the feed, if all PEs take as many. The host sends a word to each in turn.
    fn fed(&mut self, events: &[Event]) -> Option<u64> {
        let members = self.fields.members(Field::ALL, events.iter().flat_map(Event::fields));
        let words = |event: &Event, position| match event.act {
            _ if !self.fields.holds(event.mask, position) => Some(0),
            Act::Wait(_) => Some(0),
            Act::Transfer(traffic, elements) if traffic.ports().count() == 1 => {
                let (_, packed) = traffic.inputs[0]?;
                Some(u64::from(self.fields.at(elements, position).bits.div_ceil(1 + u32::from(packed))))
            }
            _ => None,
        };
        let mut sums = members.into_iter().map(|at| events.iter().map(|event| words(event, at)).sum::<Option<u64>>());
        let first = sums.next()?;
        first.filter(|_| sums.all(|sum| sum == first))
    }

    /// The colours that words of some events may have, as a mask.
    fn used_colors(&mut self, board: &Board, events: &[Event]) -> u32 {
        // By queue: the PEs that use it as it is bound now, those that have bound it since, and the colours of those.
        let (mut queues, mut used) = (BTreeMap::new(), 0);
        for (event, port @ (flow, queue)) in
            events.iter().flat_map(|it| it.ports().into_iter().map(move |port| (it, port)))
        {
            let (_, users, binders, colors) =
                queues.entry(Slot::Queue(flow, queue).number()).or_insert((port, Field::NONE, Field::NONE, 0));
            if let Act::Bind(_, color) = event.act {
                (*binders, *colors) = (self.fields.or(*binders, event.mask), *colors | 1 << color);
            } else {
                let first = self.fields.and_not(event.mask, *binders);
                (*users, used) = (self.fields.or(*users, first), used | *colors);
            }
        }
        let bound = queues.into_values().flat_map(|(port, users, ..)| {
            if users == Field::NONE { Vec::new() } else { board.colors(self.fields, users, port) }
        });
        bound.flatten().fold(used, |used, color| used | 1 << color)
    }

    /// Keeps only what words can meet, so that other colours divide no classes. Their reroutes are made at once.
    fn case(&mut self, region: u32, board: &mut Board, mut events: Vec<Event>) -> Case {
        let (used, mut users) = (self.used_colors(board, &events), BTreeMap::new());
        for idle in
            events.extract_if(.., |event| matches!(event.act, Act::Reroute { color, .. } if used >> color & 1 == 0))
        {
            idle.change(self.fields, board);
        }
        for (event, (flow, queue)) in events.iter().flat_map(|it| it.ports().into_iter().map(move |port| (it, port))) {
            let all = users.entry(Slot::Queue(flow, queue).number()).or_insert(Field::NONE);
            *all = self.fields.or(*all, event.mask);
        }
        let (mut slots, mut fields) = (Vec::new(), Vec::new());
        for (slot, &users) in Slot::all().filter_map(|slot| Some((slot, users.get(&slot.number())?))) {
            let kept = |[bound, ..]: [Word; 3]| {
                if u64::from(used) << 1 >> bound.bits & 1 == 1 { bound } else { Word::known(0) }
            };
            let bound = self.fields.within(users, board[slot]);
            let bound = self.fields.apply(Function::Among(used), [bound, Field::NONE, Field::NONE], kept);
            slots.push(slot);
            fields.push(self.fields.select(users, bound, Field::NONE));
        }
        // The stages of a pipeline list their colours in the same order, which is that of their queues.
        let bound = fields.iter().flat_map(|&field| {
            Vec::from_iter(self.fields.in_order(field).filter_map(|it| (it.bits as u8).checked_sub(1)))
        });
        let colors = Vec::from_iter(bound.chain((0..MAX_COLORS as u8).filter(|color| used >> color & 1 == 1)));
        for slot in colors.into_iter().flat_map(|color| [Slot::Route(color), Slot::Count(color)]) {
            if !slots.contains(&slot) {
                slots.push(slot);
                fields.push(board[slot]);
            }
        }
        Case { size: self.programs[region as usize].size(), events, slots, fields }
    }

    /// The same case with its colours numbered in the order of a list, to which it adds.
    fn renumbered(&mut self, case: &Case, colors: &mut Vec<u8>) -> Case {
        let mut case = case.clone();
        for slot in &case.slots {
            colors.extend(if let Slot::Route(color) = *slot {
                Some(color).filter(|it| !colors.contains(it))
            } else {
                None
            });
        }
        let number = |color: u8| colors.iter().position(|&it| it == color).map_or(u8::MAX, |at| at as u8);
        for (slot, field) in case.slots.iter_mut().zip(&mut case.fields) {
            if let Slot::Route(color) | Slot::Count(color) = slot {
                *color = number(*color);
                continue;
            }
            let (grid, old) = (self.fields.grid([*field]), *field);
            let renamed = |bound: u32| bound.checked_sub(1).map_or(0, |color| u32::from(number(color as u8)) + 1);
            *field = self.fields.tabulate(grid, |fields, at| Word::known(renamed(fields.at(old, at).bits)));
        }
        for event in &mut case.events {
            if let Act::Bind(_, color) | Act::Reroute { color, .. } = &mut event.act {
                *color = number(*color);
            }
        }
        case
    }

    /// Runs a case along an axis, or else on all its PEs. Says whether it ends, and if so updates the board.
    fn run_alone(&mut self, region: u32, board: &mut Board, axis: Option<usize>, case: Case) -> bool {
        let key = (axis, case);
        if !self.matches.alone.contains_key(&key) {
            let after = match axis {
                Some(axis) => self.run_lines(region, axis, &key.1),
                None => self.run_windows(&[(region, &key.1)]).map(|mut all| all.remove(0)),
            };
            self.matches.alone.insert(key.clone(), after);
        }
        self.matches.alone[&key].as_ref().inspect(|after| key.1.update(self.fields, board, after)).is_some()
    }

    /// Does the events of some regions that wires join, and says whether they end.
    pub fn settle_together(&mut self, regions: &mut [(u32, Board, &[Event])], wires: &[Wire]) -> bool {
        let cases = Vec::from_iter(
            regions.iter_mut().map(|(region, board, events)| self.case(*region, board, events.to_vec())),
        );
        // The stages of a pipeline differ only in the colours of their wires.
        let mut colors = Vec::new();
        let renumbered = Vec::from_iter(cases.iter().map(|case| self.renumbered(case, &mut colors)));
        let end = |gate: Gate| Some((regions.iter().position(|it| it.0 == gate.region)?, gate.row));
        let link =
            |wire: &Wire| Some(([end(wire.from)?, end(wire.to)?], colors.iter().position(|&it| it == wire.color.0)?));
        let key = (renumbered, Vec::from_iter(wires.iter().filter_map(link)));
        if !self.matches.wired.contains_key(&key) {
            let after = self.run_windows(&Vec::from_iter(regions.iter().map(|it| it.0).zip(&cases)));
            self.matches.wired.insert(key.clone(), after);
        }
        let Some(after) = &self.matches.wired[&key] else { return false };
        regions
            .iter_mut()
            .zip(&cases)
            .zip(after)
            .for_each(|((it, case), after)| case.update(self.fields, &mut it.1, after));
        true
    }

    fn hull(&mut self, case: &Case) -> [Range<u32>; 2] {
        let all = case.events.iter().fold(Field::NONE, |all, event| self.fields.or(all, event.mask));
        self.fields.hull(all, case.size)
    }

    fn run_lines(&mut self, region: u32, axis: usize, case: &Case) -> Option<Vec<Field>> {
        let (across, hull) = (1 - axis, self.hull(case));
        let classes =
            self.fields.grid(case.events.iter().flat_map(Event::fields).chain(case.fields.iter().copied()))[across];
        let mut lines = Vec::new();
        for &line in self.fields.firsts(classes).iter() {
            let mut window = hull.clone();
            window[across] = line..line + 1;
            let nets = hull[across].contains(&line).then(|| self.play(&[((region, window), case)]));
            lines.push(match nets {
                Some(nets) => Some(nets?),
                None => None,
            });
        }
        let mut grid = Grid::default();
        (grid[axis], grid[across]) = (self.fields.singles(&hull[axis], case.size[axis]), classes);
        Some(self.read(
            case,
            grid,
            &Vec::from_iter(lines.iter().flatten().map(|nets| (nets, nets.pes()))),
            |fields, at| {
                let nets =
                    lines[fields.part(classes, at[across])].as_ref().filter(|_| hull[axis].contains(&at[axis]))?;
                Some((nets, at[axis] - hull[axis].start))
            },
        ))
    }

    fn run_windows(&mut self, parts: &[(u32, &Case)]) -> Option<Vec<Vec<Field>>> {
        let parts = Vec::from_iter(parts.iter().map(|&(region, case)| ((region, self.hull(case)), case)));
        let nets = self.play(&parts)?;
        let read = |((region, window), case): (Window, &Case)| {
            let grid = [0, 1].map(|axis| self.fields.singles(&window[axis], case.size[axis]));
            self.read(case, grid, &[(&nets, nets.pes_of(region))], |_, at| Some((&nets, nets.pe(region, at)?)))
        };
        Some(parts.into_iter().map(read).collect())
    }

    /// The slots of a case after some runs, each on these PEs. `find` gives the PE that stands for a position.
    fn read<'n>(
        &mut self,
        case: &Case,
        grid: Grid,
        runs: &[(&Nets, Range<u32>)],
        find: impl Fn(&Fields, [u32; 2]) -> Option<(&'n Nets, u32)>,
    ) -> Vec<Field> {
        let after = case.slots.iter().zip(&case.fields).map(|(&slot, &before)| {
            let is_same = |nets: &Nets, pe| {
                nets.get(slot, pe) == self.fields.at(before, nets.places[pe as usize].position()).bits
            };
            if matches!(slot, Slot::Queue(..)) || runs.iter().all(|(nets, pes)| pes.clone().all(|pe| is_same(nets, pe)))
            {
                return before;
            }
            let own = self.fields.grid([before]);
            let grid = [0, 1].map(|axis| self.fields.refine(grid[axis], own[axis]));
            self.fields.tabulate(grid, |fields, at| {
                find(fields, at).map_or_else(|| fields.at(before, at), |(nets, pe)| Word::known(nets.get(slot, pe)))
            })
        });
        after.collect()
    }

    /// Runs events on some windows. If all end and no word is left, returns the routers as they are then.
    fn play(&mut self, parts: &[(Window, &Case)]) -> Option<Nets> {
        let mut nets = self.nets.window(&Vec::from_iter(parts.iter().map(|part| part.0.clone())));
        self.ledger.spend(nets.places.len() * PE_WORK);
        if self.ledger.is_spent() {
            return None;
        }
        let (fields, mut scripts) = (&*self.fields, vec![&[][..]; self.programs.len()]);
        for ((region, _), case) in parts {
            let pes = nets.pes_of(*region);
            self.ledger.spend(pes.len() * case.events.len() / 8);
            case.slots
                .iter()
                .zip(&case.fields)
                .for_each(|(&slot, &field)| write(fields, (slot, field), &mut nets, pes.clone()));
            scripts[*region as usize] = &case.events;
        }
        if matches!(parts, [(_, case)] if forest::ends(fields, &nets, &case.events, self.ledger)) {
            return Some(nets);
        }
        let script = |place: Place, from: u32| {
            let rest = (from..).zip(&scripts[place.region as usize][from as usize..]);
            rest.into_iter().find_map(|(at, event)| Some((at, event.cue(fields, place.position())?)))
        };
        // A script's instructions are not the program's, so nothing that is assumed of them is kept.
        let (cores, mut ledger) =
            (nets.pes().map(|_| Core::default()).collect(), Ledger::new(self.ledger.left.max(0) as u64));
        let mut machine = Machine::new(self.programs, nets, Data::Unknown(0), Order::Early, &mut ledger);
        machine.script = Some(&script);
        let has_ended = machine.settle(cores).is_ok() && machine.is_quiet(|core| core.halted);
        let nets = machine.nets;
        self.ledger.left = ledger.left;
        has_ended.then_some(nets)
    }
}
