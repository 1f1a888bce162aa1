//! One run on several processes, each of which holds some rows of PEs.
//!
//! After each cycle all swap one message: when they next have work, how many cores have halted, and the mail of their
//! bands. Each keeps its own copy of the relays, and all give theirs the same letters. Results are read by process 0.

use std::ops::Range;
use std::sync::atomic::Ordering;

use waferc_fabric::artifact::Artifact;
use waferc_fabric::routing::Direction;

use super::region::Engine;
use super::{Letter, REPORT_WORK, Relays, Slot, Wafer};
use crate::host::{Host, Memory};
use crate::{Fault, Options, Progress};

/// The processes that share a run. All make the same calls, on the same artifact and arguments.
pub trait Peers: Sync {
    /// This one's number, from 0.
    fn rank(&self) -> usize;

    fn count(&self) -> usize;

    /// Sends each process its message, this one included, and returns those that they have sent here. If one has gone,
    /// it returns none, or does not return.
    fn exchange(&self, messages: Vec<Vec<u64>>) -> Option<Vec<Vec<u64>>>;
}

/// The rows that a process holds of each region. All hold about as many PEs.
pub(crate) fn rows(artifact: &Artifact, rank: usize, count: usize) -> Vec<Range<u32>> {
    let pes: u64 = artifact.regions.iter().map(|it| u64::from(it.width) * u64::from(it.height)).sum();
    let (share, mut first) = ([rank, rank + 1].map(|rank| pes * rank as u64 / count as u64), 0);
    let own = artifact.regions.iter().map(|region| {
        let (width, height) = (u64::from(region.width), u64::from(region.height));
        let [start, end] = share.map(|edge| edge.saturating_sub(first).div_ceil(width).min(height) as u32);
        first += width * height;
        start..end
    });
    own.collect()
}

/// A message that starts with this says why its sender has stopped: a cycle, and then a text.
const STOPPED: u64 = u64::MAX;

pub(crate) struct Team<'a> {
    peers: &'a dyn Peers,
    /// By process and region.
    rows: Vec<Vec<Range<u32>>>,
    /// Whether all know that the run has stopped.
    has_stopped: bool,
}

fn pack(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let words = bytes.chunks(8).map(|chunk| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    [bytes.len() as u64].into_iter().chain(words)
}

fn unpack(words: &[u64]) -> Vec<u8> {
    words[1..].iter().flat_map(|word| word.to_le_bytes()).take(words[0] as usize).collect()
}

/// A letter of a region, for a band or else for the relays.
fn seal(region: usize, is_relayed: bool, Letter { pe: [x, y], port, color, wavelet }: Letter) -> [u64; 3] {
    let flags = [color, port as u8, is_relayed.into(), wavelet.is_some().into()];
    let (stamp, word) = wavelet.unwrap_or_default().parts();
    [
        (region as u64) << 32 | u64::from(x << 16 | y),
        u64::from(u32::from_le_bytes(flags)) << 32 | u64::from(word),
        stamp,
    ]
}

fn open(&[place, rest, stamp]: &[u64; 3]) -> (usize, bool, Letter) {
    let [color, port, is_relayed, has_wavelet] = ((rest >> 32) as u32).to_le_bytes();
    let (pe, wavelet) =
        ([place as u32 >> 16, place as u16 as u32], (has_wavelet == 1).then(|| Slot::from_parts(stamp, rest as u32)));
    ((place >> 32) as usize, is_relayed == 1, Letter { pe, port: Direction::ALL[usize::from(port)], color, wavelet })
}

impl<'a> Team<'a> {
    pub fn new(artifact: &Artifact, peers: &'a dyn Peers) -> Self {
        Self {
            peers,
            rows: (0..peers.count()).map(|rank| rows(artifact, rank, peers.count())).collect(),
            has_stopped: false,
        }
    }

    fn owner(&self, region: usize, row: u32) -> usize {
        self.rows.iter().position(|rows| rows[region].contains(&row)).expect("some process holds each row")
    }

    /// Swaps messages. It fails if any process has stopped, with the fault of the earliest cycle.
    fn exchange(&mut self, messages: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>, Fault> {
        self.has_stopped = true;
        let answers =
            self.peers.exchange(messages).ok_or(Fault::Remote("another process of the run has ended".into()))?;
        if let Some(first) =
            answers.iter().filter(|answer| answer.first() == Some(&STOPPED)).min_by_key(|answer| answer[1])
        {
            return Err(Fault::Remote(String::from_utf8_lossy(&unpack(&first[2..])).into()));
        }
        self.has_stopped = false;
        Ok(answers)
    }

    /// Tells all the same numbers. The first is not `STOPPED`.
    fn tell(&mut self, numbers: &[u64]) -> Result<Vec<Vec<u64>>, Fault> {
        self.exchange(vec![numbers.to_vec(); self.rows.len()])
    }

    /// Ends a run, well only if it has ended well on all processes.
    pub fn conclude<T>(&mut self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        let fault = match outcome {
            Ok(ended) => return self.tell(&[]).map(|_| ended),
            Err(fault) if self.has_stopped => return Err(fault),
            Err(fault) => fault,
        };
        let (cycle, text) =
            (if let Fault::Illegal { cycle, .. } = fault { cycle } else { u64::MAX }, fault.to_string());
        let first = self.tell(&Vec::from_iter([STOPPED, cycle].into_iter().chain(pack(text.as_bytes())))).err();
        Err(first.filter(|first| first.to_string() != text).unwrap_or(fault))
    }

    /// Runs until the host has all its results, and returns the wavelets' hops.
    pub(super) fn run(&mut self, wafer: &mut Wafer, host: &mut Host, options: &Options) -> Result<u64, Fault> {
        let (limit, count) = (options.max_cycles.unwrap_or(u64::MAX), wafer.regions.len());
        let (mut next, mut halted, mut unreported, mut audit) = (Some(0), vec![0; count], 0, 0);
        let pes = wafer.regions.iter().map(Engine::pes).sum();
        while let Some(now) = next {
            let progress = Progress { cycle: now, halted: halted.iter().sum(), pes };
            if options.cancel.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return Err(Fault::Cancelled);
            } else if wafer.regions.iter().filter_map(Engine::faulted).any(|cycle| cycle < now)
                || now >= limit && progress.is_unfinished()
            {
                return Err(wafer.illegal(limit).unwrap_or(Fault::TooLong { limit }));
            } else if now >= audit {
                let all = self.tell(&[wafer.latest(), wafer.longest_drain()])?;
                audit = all.iter().map(|it| it[0]).max().unwrap_or(0) + all.iter().map(|it| it[1]).sum::<u64>();
                if now >= audit {
                    break;
                }
            }
            unreported += wafer.regions.iter_mut().map(|region| region.cycle(now)).sum::<u64>();
            wafer.pass_relays(now, host)?;
            next = self.swap_mail(now, wafer, &mut halted)?;
            for (index, (region, halted)) in wafer.regions.iter_mut().zip(&mut halted).enumerate() {
                if *halted == region.pes()
                    && !host.is_done_with(index)
                    && let Some(start) = self.finish(index, region, host)?
                {
                    (*halted, next) = (0, Some(next.map_or(start, |next| next.min(start))));
                }
            }
            if let Some(tell) = options.progress.filter(|_| unreported >= REPORT_WORK) {
                tell(progress);
                unreported = 0;
            }
        }
        let late = (wafer.latest() > limit).then_some(Fault::TooLong { limit });
        wafer.illegal(limit).or(late).map_or(Ok(()), Err)?;
        let all =
            self.tell(&[wafer.regions.iter().flat_map(|region| &region.bands).map(|band| band.routers.hops).sum()])?;
        let is_stuck = (0..count).any(|index| !host.is_done_with(index));
        let stall = |(region, halted): (&mut Engine, usize)| region.stall(region.pes() - halted, is_stuck);
        wafer.regions.iter_mut().zip(halted).find_map(stall).map_or(Ok(()), Err)?;
        Ok(wafer.relays.hops + all.iter().map(|it| it[0]).sum::<u64>())
    }

    /// Ends cycle `now`, and returns the next in which any process has work.
    fn swap_mail(
        &mut self,
        now: u64,
        Wafer { regions, relays }: &mut Wafer,
        halted: &mut [usize],
    ) -> Result<Option<u64>, Fault> {
        let own = regions.iter().filter_map(Engine::next).chain(relays.next).min().unwrap_or(STOPPED - 1);
        let head = Vec::from_iter([own].into_iter().chain(regions.iter().map(|region| region.halted() as u64)));
        let (mut messages, mut has_mail) = (vec![head; self.rows.len()], false);
        for (index, band) in
            regions.iter_mut().enumerate().flat_map(|(at, it)| it.bands.iter_mut().map(move |band| (at, band)))
        {
            has_mail |= band.routers.mail.iter().chain([&band.routers.relayed]).any(|mail| !mail.is_empty());
            for letter in band.routers.mail.iter_mut().flat_map(|mail| mail.drain(..)).map(Letter::turned) {
                messages[self.owner(index, letter.pe[1])].extend(seal(index, false, letter));
            }
            for letter in band.routers.relayed.drain(..) {
                messages.iter_mut().for_each(|message| message.extend(seal(index, true, letter)));
            }
        }
        messages.iter_mut().filter(|_| has_mail).for_each(|message| message[0] = now + 1);
        let answers = self.exchange(messages)?;
        halted.iter_mut().zip(1..).for_each(|(all, at)| *all = answers.iter().map(|it| it[at] as usize).sum());
        for (index, is_relayed, letter) in answers.iter().flat_map(|it| it[1 + halted.len()..].as_chunks().0).map(open)
        {
            if is_relayed { Relays::receive(relays, now, index, letter) } else { regions[index].receive(letter) }
        }
        Ok(answers.iter().map(|it| it[0]).min().filter(|&next| next < STOPPED - 1))
    }

    /// Reads the results of a region that has halted. If it has another item, returns the cycle in which it starts on that.
    fn finish(&mut self, index: usize, region: &mut Engine, host: &mut Host) -> Result<Option<u64>, Fault> {
        let mut lender = Lender { region, bytes: Vec::new() };
        if self.peers.rank() > 0 {
            host.read_results(index, &mut lender)?;
        }
        let mut messages = vec![vec![lender.region.latest()]; self.rows.len()];
        messages[0].extend(pack(&lender.bytes));
        let answers = self.exchange(messages)?;
        let end = answers.iter().map(|it| it[0]).max().unwrap_or(0);
        if self.peers.rank() == 0 {
            let lent = answers.into_iter().map(|it| (unpack(&it[1..]), 0)).collect();
            host.read_results(index, &mut Borrower { team: self, index, region, lent })?;
        }
        let goes_on = host.conclude(index, end, region)?;
        region.bands.iter_mut().filter(|_| goes_on).for_each(|band| band.relaunch(end));
        Ok(goes_on.then_some(end))
    }
}

/// Lists the bytes that the host asks of this process's PEs. The host asks the same on each, whatever it gets.
struct Lender<'a, 'b> {
    region: &'b mut Engine<'a>,
    bytes: Vec<u8>,
}

impl Memory for Lender<'_, '_> {
    fn bytes(&mut self, pe: usize, range: Range<usize>) -> Option<&mut [u8]> {
        self.bytes.extend_from_slice(self.region.bytes(pe, range)?);
        None
    }
}

/// Gives the host those bytes, in the same order.
struct Borrower<'a, 'b> {
    team: &'b Team<'b>,
    index: usize,
    region: &'b mut Engine<'a>,
    /// By process, with how many have been given.
    lent: Vec<(Vec<u8>, usize)>,
}

impl Memory for Borrower<'_, '_> {
    fn bytes(&mut self, pe: usize, range: Range<usize>) -> Option<&mut [u8]> {
        let rank @ 1.. = self.team.owner(self.index, pe as u32 / self.region.program.region.width) else {
            return self.region.bytes(pe, range);
        };
        let (bytes, given) = &mut self.lent[rank];
        *given += range.len();
        Some(&mut bytes[*given - range.len()..*given])
    }
}
