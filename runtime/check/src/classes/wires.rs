//! Proves the steps of regions that wait for each other at their wires.

use std::collections::BTreeSet;

use super::board::Way;
use super::events::Event;
use super::lockstep::Front;
use super::{MAX_STEPS, Prover, Unproved};
use crate::nets::Slot;

impl Prover<'_, '_> {
    /// For each wire that an event of a region uses: the region at its other end, and the words.
    fn crossings(&self, region: usize, event: Event) -> impl Iterator<Item = (usize, u64)> {
        let (fields, board) = (&self.classes.fields, &self.tracks[region].proved.board);
        let wires = if event.way == Some(Way::Wire) { &self.artifact.wires[..] } else { &[] };
        let ends = wires.iter().flat_map(|it| [(it.from, it.to, it.color), (it.to, it.from, it.color)]);
        ends.filter(move |it| it.0.region as usize == region).filter_map(move |(own, other, color)| {
            let has_color =
                |(flow, queue)| fields.at(board[Slot::Queue(flow, queue)], [0, own.row]).bits == u32::from(color.0) + 1;
            Some((other.region as usize, event.words(fields, [0, own.row], has_color)?))
        })
    }

    /// The regions at the other ends of the wires that a region waits at.
    fn partners(&self, region: usize) -> BTreeSet<usize> {
        let events = self.tracks[region].waiting.iter().flat_map(|front| &front.events);
        events.flat_map(|&event| self.crossings(region, event)).map(|it| it.0).collect()
    }

    /// How many events of each of two regions are to happen now. A step may take what several steps of the other give.
    fn shares(&self, members: &[usize], fronts: &[Front]) -> Option<Vec<usize>> {
        let sums = |(&region, front): (&usize, &Front)| {
            let words = front.events.iter().map(|&event| self.crossings(region, event).map(|it| it.1).sum::<u64>());
            Vec::from_iter(words.scan(0, |sum, words| Some(*sum + words).inspect(|&new| *sum = new)))
        };
        let sums = Vec::from_iter(members.iter().zip(fronts).map(sums));
        let [first, second] = &sums[..] else { return None };
        let least = first.last().min(second.last())?;
        // Each trip of the longer has as many events before its first use of a wire.
        let share = |sums: &Vec<u64>| match sums.partition_point(|sum| sum <= least) {
            all if all == sums.len() => all,
            next => next - sums.partition_point(|&sum| sum == 0),
        };
        (first.last() != second.last()).then(|| sums.iter().map(share).collect())
    }

    /// Proves so many events of each of some regions together, and says whether they end.
    fn settle(&mut self, members: &[usize], fronts: &mut Vec<Front>, counts: &[usize]) -> bool {
        let parts = members.iter().zip(fronts.iter()).zip(counts);
        let mut parts = Vec::from_iter(
            parts.map(|((&at, it), &count)| (at as u32, self.tracks[at].proved.board.clone(), &it.events[..count])),
        );
        let wires = &self.artifact.wires;
        if !self.matcher().settle_together(&mut parts, wires) {
            return false;
        }
        let boards = Vec::from_iter(parts.into_iter().map(|part| part.1));
        for (((&region, mut front), board), &count) in members.iter().zip(fronts.drain(..)).zip(boards).zip(counts) {
            let track = &mut self.tracks[region];
            front.events.drain(..count);
            track.is_midway = !front.events.is_empty();
            if track.is_midway {
                (track.proved.board, track.waiting) = (board, Some(front));
            } else {
                track.proved = Front { board, ..front };
            }
        }
        true
    }

    /// Proves the steps of some regions that wait only for each other.
    pub(super) fn cross_wires(&mut self) -> Result<(), Unproved> {
        let partners = Vec::from_iter((0..self.tracks.len()).map(|region| self.partners(region)));
        let party = |first: usize| {
            let (mut members, mut pending) = (BTreeSet::from([first]), vec![first]);
            while let Some(region) = pending.pop() {
                for &other in &partners[region] {
                    partners[other].contains(&region).then_some(())?;
                    pending.extend(members.insert(other).then_some(other));
                }
            }
            Some(members).filter(|_| !partners[first].is_empty())
        };
        let members = Vec::from_iter((0..partners.len()).find_map(party).ok_or(Unproved)?);
        let mut fronts = Vec::from_iter(members.iter().filter_map(|&region| self.tracks[region].waiting.take()));
        if self.shares(&members, &fronts).is_some_and(|counts| self.settle(&members, &mut fronts, &counts)) {
            return Ok(());
        }
        for _ in 0..MAX_STEPS {
            let counts = Vec::from_iter(fronts.iter().map(|front| front.events.len()));
            if self.settle(&members, &mut fronts, &counts) {
                return Ok(());
            }
            for (&region, front) in members.iter().zip(&mut fronts).filter(|it| it.1.group.is_some()) {
                self.extend(region, front)?;
            }
        }
        Err(Unproved)
    }
}
