//! Follows a program by classes of PEs that behave alike, so that the work goes with its code and not with its PEs.
//!
//! It goes a step at a time. All PEs of a region are followed at once up to the next step, and what they do to the fabric
//! on the way is then shown to end with the fabric empty. That is one order in which the machine could run, and any one
//! will do. A step that cannot be proved so is followed PE by PE; and if that does not end either, so is all the rest.
//! Every fault is therefore found, and explained, by the machine that follows single PEs.

mod board;
mod events;
mod field;
mod forest;
mod group;
mod invariant;
mod legs;
mod lockstep;
mod matching;
mod memory;
mod needs;
mod trust;
mod walk;
mod wires;

use std::ops::Range;

use rustc_hash::FxHashMap;
use waferc_fabric::artifact::Artifact;

use self::board::{Board, Way};
use self::field::{Field, Fields};
use self::group::Group;
use self::invariant::Trip;
use self::legs::{Footprint, Leg};
use self::lockstep::{Front, Lockstep, Notes};
use self::matching::{Matcher, Matches};
use self::walk::{Ending, Walk};
use crate::core::Data;
use crate::ledger::Ledger;
use crate::machine::{Machine, Order};
use crate::nets::Nets;
use crate::program::{Program, changes_routers};
use crate::report::{Finding, Reason, Site};
use crate::word::Word;

/// So many steps may be taken together, where one leaves words for the next.
const MAX_STEPS: usize = 3;
/// A step that is followed PE by PE may take one part in so many of the work that is left; or, once one has taken more,
/// in so many. Such steps seldom come alone.
const WALK_SHARE: i64 = 4;
const LATER_WALK_SHARE: i64 = 32;
/// One that received words steer is not begun unless that gives each of its PEs so much.
const LEAST_PE_WORK: i64 = 400;

/// A leg that has taken less work is not kept.
const LEAST_LEG_WORK: i64 = 2000;

/// Classes cannot prove a step, which may yet be right.
struct Unproved;

/// One region.
struct Track {
    /// Where all has been proved up to, with no events; and beyond that, where it waits for other regions.
    proved: Front,
    waiting: Option<Front>,
    /// Some of the events that it waits with have happened, and `proved` has only their board.
    is_midway: bool,
    /// For each loop, by its first step: how often it has come round, and as what last.
    laps: FxHashMap<u32, (u32, Front)>,
    trip: Option<Trip>,
}

/// What one run finds out that serves the next, with another guess.
pub(crate) struct Classes<'a> {
    fields: Fields,
    matches: Matches,
    notes: Vec<Notes<'a>>,
    /// By region: its place among `notes`, and its board at the start.
    kinds: Vec<usize>,
    boards: Vec<Board>,
}

impl<'a> Classes<'a> {
    pub fn new(programs: &'a [Program<'a>], nets: &Nets) -> Self {
        let (mut fields, mut models) = (Fields::new(), Vec::<&Program>::new());
        let kind = |program| {
            models.iter().position(|model| model.is_twin(program)).unwrap_or_else(|| {
                models.push(program);
                models.len() - 1
            })
        };
        let kinds = programs.iter().map(kind).collect();
        let notes = models.into_iter().map(|model| Notes::new(&mut fields, model)).collect();
        let boards = programs.iter().map(|program| Board::read(&mut fields, nets, program.number)).collect();
        fields.work = 0;
        Self { fields, matches: Matches::default(), notes, kinds, boards }
    }
}

struct Prover<'a, 'b> {
    artifact: &'a Artifact,
    programs: &'a [Program<'a>],
    nets: &'a Nets,
    ledger: &'b mut Ledger,
    guess: u32,
    classes: &'b mut Classes<'a>,
    tracks: Vec<Track>,
    /// The words that each PE has taken from the feed.
    fed: u64,
    /// By the kind of region, and the instruction that they start at.
    legs: FxHashMap<(usize, u32), Vec<Leg>>,
    /// Of the leg that is being followed, unless it cannot be kept.
    footprint: Option<Footprint>,
}

/// Runs to the end. If it gets no further first, returns where a region stands.
pub(crate) fn run<'a>(
    classes: &mut Classes<'a>,
    artifact: &'a Artifact,
    programs: &'a [Program<'a>],
    nets: &'a Nets,
    guess: u32,
    ledger: &mut Ledger,
) -> Result<Option<Site>, Finding> {
    // The host that streams weights follows the one region that it feeds.
    let feed = crate::host::words_fed(artifact);
    let track = |(program, board): (&Program, &Board)| {
        let proved =
            Front { group: Some(Group::new(program)), board: board.clone(), events: Vec::new(), trips: Vec::new() };
        Track { proved, waiting: None, is_midway: false, laps: FxHashMap::default(), trip: None }
    };
    let tracks = programs.iter().zip(&classes.boards).take(programs.len() - feed.iter().len()).map(track).collect();
    let (fed, legs, footprint) = Default::default();
    let mut prover = Prover { artifact, programs, nets, ledger, guess, classes, tracks, fed, legs, footprint };
    match prover.prove()? && prover.fed == feed.unwrap_or(0) {
        true => Ok(None),
        false if feed.is_some() || prover.ledger.is_spent() || prover.tracks.iter().any(|it| it.is_midway) => {
            Ok(Some(prover.site()))
        }
        false => prover.walk_the_rest(),
    }
}

impl<'a> Prover<'a, '_> {
    /// Says whether every region has been taken to its end.
    fn prove(&mut self) -> Result<bool, Finding> {
        loop {
            for region in 0..self.tracks.len() {
                if self.tracks[region].waiting.is_none() && !self.take_leg(region)? {
                    return Ok(false);
                }
            }
            if self.tracks.iter().all(|track| track.waiting.is_none()) {
                return Ok(true);
            } else if self.cross_wires().is_err() {
                return Ok(false);
            }
        }
    }

    /// Takes a region on until it waits at its wires or halts, and says whether it gets there.
    fn take_leg(&mut self, region: usize) -> Result<bool, Finding> {
        let (program, Track { proved, .. }) = (&self.programs[region], &mut self.tracks[region]);
        let Some(key) = proved.group.as_ref().map(|group| (self.classes.kinds[region], group.pc)) else {
            return Ok(true);
        };
        let mut legs = self.legs.get(&key).map_or(&[][..], Vec::as_slice).iter().rev();
        self.ledger.spend(legs.len());
        if let Some((leg, end)) =
            legs.find_map(|it| Some((it, it.repeat(&mut self.classes.fields, self.nets, program, proved)?)))
        {
            self.ledger.adopt(&leg.assumed, program.number);
            *proved = end;
        }
        let (start, left) = (proved.clone(), self.ledger.left);
        self.footprint = (program.gate_colors != 0 && program.region.feed.is_none()).then(Footprint::default);
        while let Track { waiting: None, proved: Front { group: Some(Group { pc, .. }), .. }, .. } = self.tracks[region]
        {
            let fed = self.fed;
            if self.take_step(region).is_err() {
                self.footprint = None;
                if !self.walk(region)? {
                    return Ok(false);
                }
            }
            self.pass_trips(region, pc, self.fed > fed);
        }
        let end = &self.tracks[region].proved;
        let is_long = left - self.ledger.left >= LEAST_LEG_WORK && end.group != start.group;
        if let Some((footprint, group)) = self.footprint.take().filter(|_| is_long).zip(start.group.as_ref()) {
            let (gate_colors, assumed) = (program.gate_colors, self.ledger.of_region(program.number));
            self.legs.entry((key.0, group.pc)).or_default().push(Leg {
                fronts: [start, end.clone()],
                footprint,
                gate_colors,
                assumed,
            });
        }
        Ok(true)
    }

    /// After a step from `before`: if a loop has come round, records its next trip, or passes over those that are like it.
    fn pass_trips(&mut self, region: usize, before: u32, is_fed: bool) {
        let Track { proved, waiting, laps, trip, .. } = &mut self.tracks[region];
        if is_fed || waiting.is_some() || trip.as_ref().is_some_and(Trip::is_too_long) {
            *trip = None;
            proved
                .group
                .iter_mut()
                .chain(waiting.iter_mut().flat_map(|it| &mut it.group))
                .for_each(|it| it.counted = Default::default());
        }
        let Some(pc) = proved.group.as_ref().map(|group| group.pc).filter(|&pc| pc <= before && waiting.is_none())
        else {
            return;
        };
        let needs = self.classes.notes[self.classes.kinds[region]].needs[pc as usize];
        if trip.take_if(|it| it.first() == Some(pc)).is_some_and(|it| it.finish(proved, needs, self.guess, self.ledger))
        {
            laps.remove(&pc);
        }
        let (count, last) = laps.entry(pc).or_insert_with(|| (0, proved.clone()));
        *count += 1;
        // A loop whose trips differ is recorded ever more seldom.
        if *count > 1 && count.is_power_of_two() && trip.is_none() {
            *trip = Trip::start(last, proved, needs);
        }
        last.clone_from(proved);
    }

    fn matcher(&mut self) -> Matcher<'a, '_> {
        let Self { classes: Classes { fields, matches, .. }, programs, nets, ledger, .. } = self;
        Matcher { fields, matches, programs, nets, ledger }
    }

    /// Follows a front through one more step.
    fn extend(&mut self, region: usize, front: &mut Front) -> Result<(), Unproved> {
        let Self { classes: Classes { fields, notes, kinds, .. }, programs, nets, ledger, guess, tracks, .. } = self;
        let (pc, notes) = (front.group.as_ref().ok_or(Unproved)?.pc, &mut notes[kinds[region]]);
        if !notes.walks.contains_key(&pc) {
            notes.walks.insert(pc, notes.is_steered_by_words(pc).then(Vec::new));
        }
        if notes.walks[&pc].is_some() {
            return Err(Unproved);
        }
        let (program, trip) = (&programs[region], tracks[region].trip.as_mut());
        Lockstep { program, fields, notes, nets, ledger, guess: *guess, front, trip, parked: Vec::new() }.run()
    }

    /// Proves a region's next step, or leaves it waiting at its wires.
    fn take_step(&mut self, region: usize) -> Result<(), Unproved> {
        let mut front = self.tracks[region].proved.clone();
        for _ in 0..MAX_STEPS {
            self.extend(region, &mut front)?;
            if front.events.iter().any(|event| event.way == Some(Way::Wire)) {
                self.tracks[region].waiting = Some(front);
                return Ok(());
            }
            let mut board = self.tracks[region].proved.board.clone();
            if let Ok(fed) = self.matcher().settle(region as u32, &mut board, &front.events) {
                self.footprint.iter_mut().for_each(|footprint| footprint.add(&front.events));
                (self.tracks[region].proved, self.fed) = (Front { board, events: Vec::new(), ..front }, self.fed + fed);
                return Ok(());
            }
        }
        Err(Unproved)
    }

    /// Follows a region's next step PE by PE, and says whether it ends by itself or has been taken on trust.
    fn walk(&mut self, region: usize) -> Result<bool, Finding> {
        let (program, kind) = (&self.programs[region], self.classes.kinds[region]);
        let pc = self.tracks[region].proved.group.as_ref().expect("a region that has halted takes no step").pc;
        let is_start = |&at: &u32| self.classes.notes[kind].starts[at as usize];
        for (further, stop) in
            Vec::from_iter(program.joins(pc).filter(is_start).take(MAX_STEPS)).into_iter().enumerate()
        {
            let mut is_large = self.classes.notes[kind].large.contains(&pc);
            let narrowed = self.narrow(region, stop).filter(|_| further == 0);
            for (window, others) in narrowed.into_iter().chain([(program.size().map(|length| 0..length), None)]) {
                match if is_large { None } else { self.walk_window(region, (&window, stop), others)? } {
                    Some(true) => return Ok(!self.ledger.is_spent()),
                    Some(false) => {}
                    None => is_large = true,
                }
            }
            if is_large {
                let (notes, Track { proved, trip, .. }) = (&mut self.classes.notes[kind], &mut self.tracks[region]);
                let group = proved.group.as_mut().expect("it has not moved");
                if further == 0
                    && notes.is_steered_by_words(pc)
                    && !self.ledger.is_spent()
                    && trust::pass(program, group, stop, trip.as_mut())
                {
                    notes.large.extend(Some(pc).filter(|pc| !notes.large.contains(pc)));
                    self.ledger.assume(Reason::LargeStep, program.number, pc, [0, 0]);
                    return Ok(true);
                }
                self.ledger.left = 0;
                break;
            }
        }
        Ok(false)
    }

    /// If only a part of a region has to be followed PE by PE up to `stop`: that window, and the other PEs as they get there.
    fn narrow(&mut self, region: usize, stop: u32) -> Option<([Range<u32>; 2], Option<Group>)> {
        let Self { classes: Classes { fields, notes, kinds, .. }, programs, nets, ledger, guess, tracks, .. } = self;
        let (program, notes, front) =
            (&programs[region], &mut notes[kinds[region]], &mut tracks[region].proved.clone());
        program
            .code_between(front.group.as_ref()?.pc, stop)
            .into_iter()
            .all(|inst| !changes_routers(inst))
            .then_some(())?;
        let lockstep =
            Lockstep { program, fields, notes, nets, ledger, guess: *guess, front, trip: None, parked: Vec::new() };
        let mut others = lockstep.bystanders(stop)?;
        let busy = fields.and_not(Field::ALL, others.mask);
        let window = fields.hull(busy, program.size());
        let grid = [0, 1].map(|axis| fields.partition((0..program.size()[axis]).map(|at| window[axis].contains(&at))));
        others.mask =
            fields.tabulate(grid, |_, at| Word::known((0..2).any(|axis| !window[axis].contains(&at[axis])).into()));
        (busy != Field::NONE && others.mask != Field::NONE).then_some((window, Some(others)))
    }

    /// Follows a window up to a stop, where the other PEs wait. Says whether it gets there, unless that takes too much work.
    fn walk_window(
        &mut self,
        region: usize,
        to @ (window, stop): (&[Range<u32>; 2], u32),
        others: Option<Group>,
    ) -> Result<Option<bool>, Finding> {
        let Self { classes: Classes { fields, notes, kinds, .. }, programs, nets, ledger, guess, tracks, .. } = self;
        let (program, notes, Track { proved, trip, .. }) =
            (&programs[region], &mut notes[kinds[region]], &mut tracks[region]);
        let (mut group, mut board) = (proved.group.clone().expect("it has not halted"), proved.board.clone());
        let (pc, needs) = (group.pc, notes.needs[stop as usize]);
        group.mask = others.as_ref().map_or(Field::ALL, |others| fields.and_not(Field::ALL, others.mask));
        let walks = notes.walks.entry(pc).or_default().get_or_insert_default();
        ledger.spend(walks.len() * 64);
        let mut at = walks.iter().rposition(|walk| walk.suits(&group, &board, *guess));
        if at.is_none() {
            let share = ledger.left / if ledger.has_assumed(Reason::LargeStep) { LATER_WALK_SHARE } else { WALK_SHARE };
            let (_, loading) = group.memory.spread(&notes.image)(fields, window.clone().map(|range| range.start));
            if (window[0].len() * window[1].len()) as i64 * (LEAST_PE_WORK + loading as i64) > share
                && notes.is_steered_by_words(pc)
            {
                return Ok(None);
            }
            match Walk::follow(
                (fields, program, notes),
                (programs, nets),
                (&group, &board),
                to,
                *guess,
                (ledger, share),
            )? {
                Ending::Done(walk) => {
                    let walks = notes.walks.entry(pc).or_default().get_or_insert_default();
                    at = Some(walks.len());
                    walks.push(*walk);
                }
                Ending::Stuck => return Ok(Some(false)),
                Ending::Large => return Ok(None),
            }
        }
        let walk = &notes.walks[&pc].as_ref().expect("it was made")[at.expect("it was found or made")];
        let is_touched = |cell: Range<u32>| others.is_some() || walk.touched.words.of_word(cell.start) != 0;
        trip.iter_mut().for_each(|trip| trip.fix_where(&mut group, walk.reads | walk.writes, is_touched));
        walk.repeat(&mut group, &mut board, (program.number, ledger));
        if others.is_some_and(|mut others| !group.join(fields, &mut notes.image, needs, &mut others)) {
            return Ok(Some(false));
        }
        (proved.group, proved.board) = (Some(group), board);
        Ok(Some(true))
    }

    fn walk_the_rest(self) -> Result<Option<Site>, Finding> {
        let windows = Vec::from_iter(self.programs.iter().map(|it| (it.number, it.size().map(|length| 0..length))));
        let (mut nets, mut cores, site) = (self.nets.window(&windows), Vec::new(), self.site());
        let Classes { fields, notes, kinds, .. } = &*self.classes;
        for ((Track { proved, .. }, program), &kind) in self.tracks.iter().zip(self.programs).zip(kinds) {
            walk::spread(
                (fields, program, &notes[kind]),
                (proved.group.as_ref(), &proved.board),
                &mut nets,
                &mut cores,
                self.ledger,
            );
        }
        if self.ledger.is_spent() {
            return Ok(Some(site));
        }
        Machine::new(self.programs, nets, Data::Unknown(self.guess), Order::Early, self.ledger).finish(cores)
    }

    /// Where the first region stands that neither has halted nor waits for another, or else the first.
    fn site(&self) -> Site {
        let stands = |(track, program): (&Track, &Program)| Some(program.site([0, 0], track.proved.group.as_ref()?.pc));
        let all = || self.tracks.iter().zip(self.programs);
        all()
            .filter(|it| it.0.waiting.is_none())
            .chain(all())
            .find_map(stands)
            .unwrap_or_else(|| self.programs[0].site([0, 0], 0))
    }
}
