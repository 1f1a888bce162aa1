//! The regions of a run. Stages of a pipeline that are alike share one simulation, for as long as that is exact.
//!
//! All that a region does follows from the letters that it gets at its gates, and when. A stage that waits for its first
//! letter stops its clock. So a later stage that gets the same letters, by its own clock, can repeat the answers of an
//! earlier one. At the first difference it looks for another to follow, or catches up and goes on by itself.

use super::band::Wavelet;
use super::kin::Kin;
use super::load::Loader;
use super::plan::Plan;
use super::region::{Post, Region};
use crate::Fault;

/// The most cycles that stages may work before they wait for a letter.
const PREAMBLE: u64 = 1 << 16;
/// A copy of a region is kept where it has done so much work for each PE without a letter; and at most so many are.
const COPY_WORK: u64 = 16;
const COPIES: usize = 4;

/// A letter, with the cycle after which it is passed. All times are those of a track's clock.
type Event = (u64, Post);

/// One simulation of a region.
struct Track<'a> {
    region: Region<'a>,
    /// How far its clock is behind.
    lag: u64,
    /// The letters that it has got and sent, if it may be followed.
    heard: Vec<Event>,
    said: Vec<Event>,
    /// Since its last letter.
    work: u64,
}

/// A track as it was after a cycle, when it had got so many letters.
struct Copy<'a> {
    region: Region<'a>,
    track: usize,
    cycle: u64,
    heard: usize,
}

struct Stage<'a> {
    kin: Option<&'a Kin>,
    track: usize,
    lag: u64,
    /// If the track is another's: how many of its letters it has got and sent too.
    follows: Option<[usize; 2]>,
    /// Its letters of this cycle.
    inbox: Vec<Post>,
}

pub(super) struct Stages<'a> {
    loader: &'a Loader<'a>,
    stages: Vec<Stage<'a>>,
    tracks: Vec<Track<'a>>,
    copies: Vec<Copy<'a>>,
    /// The letters that have been sent in this cycle, each with its stage.
    pub outbox: Vec<(usize, Post)>,
}

impl<'a> Track<'a> {
    fn new(region: Region<'a>, lag: u64) -> Self {
        Self { region, lag, heard: Vec::new(), said: Vec::new(), work: 0 }
    }

    /// A region that has come to wait for its first letter, unless it sends one first or takes long.
    fn waiting(plan: &'a Plan<'a>, loader: &Loader) -> Result<Option<Self>, Fault> {
        let mut region = Region::new(plan, loader)?;
        while region.next() < PREAMBLE {
            region.cycle(region.next(), loader)?;
            if region.posts().count() > 0 {
                return Ok(None);
            }
        }
        Ok((region.next() == u64::MAX && region.finishes.is_empty()).then(|| Self::new(region, 0)))
    }

    /// The letters that it has got from a place in their list, up to a cycle.
    fn heard(&self, from: usize, cycle: u64) -> impl Iterator<Item = &Event> {
        self.heard[from..].iter().take_while(move |event| event.0 <= cycle)
    }
}

impl<'a> Stages<'a> {
    pub fn new(plans: &'a [Plan<'a>], kins: &'a [Option<Kin>], loader: &'a Loader<'a>) -> Result<Self, Fault> {
        let (mut stages, mut tracks) = (Vec::<Stage>::new(), Vec::new());
        for (own, plan) in plans.iter().enumerate() {
            let kin = kins.get(own).and_then(Option::as_ref);
            let waiting = match kin {
                Some(kin) if kin.model < own => Some(&stages[kin.model]).and_then(|it| it.follows.map(|_| it.track)),
                Some(_) => Track::waiting(plan, loader)?.map(|track| (tracks.len(), tracks.push(track)).0),
                None => None,
            };
            if waiting.is_none() {
                tracks.push(Track::new(Region::new(plan, loader)?, 0));
            }
            let (track, follows) = (waiting.unwrap_or(tracks.len() - 1), waiting.map(|_| [0; 2]));
            stages.push(Stage { kin: waiting.and(kin), track, lag: 0, follows, inbox: Vec::new() });
        }
        Ok(Self { loader, stages, tracks, copies: Vec::new(), outbox: Vec::new() })
    }

    /// For each stage, the region that stands for it, and how far the stage is behind that region's clock.
    pub fn regions(&self) -> impl Iterator<Item = (&Region<'a>, u64)> {
        self.stages.iter().map(|stage| (&self.tracks[stage.track].region, stage.lag))
    }

    /// The cores that are known to have halted by a cycle.
    pub fn halted(&self, now: u64) -> usize {
        let halted = |((region, lag), stage): ((&Region, u64), &Stage)| {
            let is_there = stage.follows.is_none() || region.finishes.last().is_some_and(|end| end + lag <= now);
            region.halted() * usize::from(is_there)
        };
        self.regions().zip(&self.stages).map(halted).sum()
    }

    pub fn next(&self) -> u64 {
        let next = |stage: &Stage| {
            let Track { region, heard, said, .. } = &self.tracks[stage.track];
            let Some([got, sent]) = stage.follows else { return region.next().saturating_add(stage.lag) };
            heard.get(got).into_iter().chain(said.get(sent)).map(|it| it.0 + stage.lag).min().unwrap_or(u64::MAX)
        };
        self.stages.iter().map(next).min().unwrap_or(u64::MAX)
    }

    /// Simulates a cycle, and returns the work that it took.
    pub fn cycle(&mut self, now: u64) -> Result<u64, Fault> {
        let mut all = 0;
        for (number, stage) in self.stages.iter_mut().enumerate() {
            let (track, cycle, first) = (&mut self.tracks[stage.track], now - stage.lag, self.outbox.len());
            if let Some([_, sent]) = &mut stage.follows {
                self.outbox.extend(track.said[*sent..].iter().take_while(|it| it.0 == cycle).map(|it| (number, it.1)));
                *sent += self.outbox.len() - first;
            } else if track.region.next() <= cycle {
                let work = track.region.cycle(cycle, self.loader)?;
                (all, track.work) = (all + work, track.work + work);
                self.outbox.extend(track.region.posts().map(|post| (number, post)));
            }
            let Some(kin) = stage.kin else { continue };
            if track.region.named >> kin.lowest != 0 {
                return Err(Fault::Unsupported("a stage that names the colour of a wire is like no other"));
            } else if stage.follows.is_none() && first < self.outbox.len() {
                track.said.extend(self.outbox[first..].iter().map(|it| (cycle, it.1)));
                if std::mem::take(&mut track.work) >= COPY_WORK * track.region.pes() as u64
                    && self.copies.len() < COPIES
                {
                    let (region, heard) = (track.region.clone(), track.heard.len());
                    self.copies.push(Copy { region, track: stage.track, cycle, heard });
                }
            }
            for (_, post) in &mut self.outbox[first..] {
                post.color = kin.own_color(post);
                post.wavelet.iter_mut().for_each(|(arrival, ..): &mut Wavelet| *arrival += stage.lag);
            }
        }
        Ok(all)
    }

    /// Takes the letters from the relays, after cycle `now`.
    pub fn receive(&mut self, now: u64, posts: impl Iterator<Item = (usize, Post)>) -> Result<(), Fault> {
        posts.for_each(|(stage, post)| self.stages[stage].inbox.push(post));
        for number in 0..self.stages.len() {
            let stage = &mut self.stages[number];
            if let Some(kin) = stage.kin {
                if stage.follows == Some([0; 2]) && !stage.inbox.is_empty() {
                    stage.lag = now.saturating_sub(self.tracks[stage.track].region.last_cycle);
                }
                for post in &mut stage.inbox {
                    post.color = kin.model_color(post);
                    post.wavelet.iter_mut().for_each(|(arrival, ..)| *arrival -= stage.lag);
                }
                stage.inbox.sort_by_key(|post| (post.pe, post.color));
                self.follow(number, now)?;
            }
            let stage = &mut self.stages[number];
            let (track, cycle) = (&mut self.tracks[stage.track], now - stage.lag);
            for post in stage.inbox.drain(..).filter(|_| stage.follows.is_none()) {
                track.heard.extend(stage.kin.map(|_| (cycle, post)));
                (track.work, ()) = (0, track.region.receive(post, cycle));
            }
        }
        Ok(())
    }

    /// If a stage follows, finds it a track that has got the letters of its inbox too, or else gives it its own.
    fn follow(&mut self, number: usize, now: u64) -> Result<(), Fault> {
        let Stage { follows: Some([got, sent]), track, lag, ref inbox, .. } = self.stages[number] else {
            return Ok(());
        };
        let (old, cycle) = (&self.tracks[track], now - lag);
        let goes_on = |it: &Track| it.heard(got, cycle).copied().eq(inbox.iter().map(|&post| (cycle, post)));
        let is_alike = |it: &Track, letters: usize| {
            std::ptr::eq(it.region.plan, old.region.plan) && it.heard.get(..letters) == old.heard[..got].get(..letters)
        };
        let other = || self.tracks.iter().position(|it| it.lag < lag && is_alike(it, got) && goes_on(it));
        if let Some(track) = goes_on(old).then_some(track).or_else(other) {
            let follows = Some([got + inbox.len(), sent]);
            (self.stages[number].track, self.stages[number].follows) = (track, follows);
            return Ok(());
        }
        let is_past = |copy: &&Copy| {
            let next = old.heard[..got].get(copy.heard).map_or(cycle, |event| event.0);
            copy.heard <= got && copy.cycle <= next && is_alike(&self.tracks[copy.track], copy.heard)
        };
        let (mut region, first) = match self.copies.iter().filter(is_past).max_by_key(|copy| copy.cycle) {
            Some(copy) => (copy.region.clone(), copy.heard),
            None => (Region::new(old.region.plan, self.loader)?, 0),
        };
        for (until, post) in old.heard[first..got].iter().map(|it| (it.0, Some(it.1))).chain([(cycle, None)]) {
            while region.next() <= until {
                region.cycle(region.next(), self.loader)?;
                region.posts().for_each(drop);
            }
            post.into_iter().for_each(|post| region.receive(post, until));
        }
        let (heard, said) = (old.heard[..got].to_vec(), old.said[..sent].to_vec());
        (self.stages[number].track, self.stages[number].follows) = (self.tracks.len(), None);
        self.tracks.push(Track { heard, said, ..Track::new(region, lag) });
        Ok(())
    }
}
