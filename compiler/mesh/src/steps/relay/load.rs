//! What the transfers of one line add up to. Each way takes as long as its busiest core, since their order lets transfers
//! that share no core run side by side.

use super::blocks::{Blocks, Transfer, Way};
use crate::machine::{Channels, Machine};

/// The instructions that call the routine, turn round and end.
const START: f64 = 48.0;
/// Those of one row of the table, and those that each length which differs among blocks adds.
const ROW: f64 = 13.0;
const LENGTH: f64 = 3.0;
/// What a transfer's start and end cost the PEs that only pass it on, as they wait. It is fitted to transformers and ResNets on 64x64 PEs.
const GAP: f64 = 8.0;
/// The partitioner prices a great many relays, and a long line has thousands of transfers. So of more than `MOST_FOLLOWED` it
/// follows a sample, and takes the mean load of stretches that about `STRETCH` of those fall into.
const MOST_FOLLOWED: usize = 320;
const SAMPLE: usize = 48;
const STRETCH: usize = 6;

#[derive(Default)]
pub struct Load {
    pub cycles: f64,
    /// Of the longest table.
    pub rows: usize,
    pub hops: f64,
    pub reach: usize,
}

/// The PEs that one transfer keeps busy, and for how long.
struct Journey {
    low: usize,
    high: usize,
    cycles: f64,
    /// From its first word's start to that word's arrival.
    delay: f64,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    blocks: &'a Blocks,
    machine: &'a Machine<'a>,
    /// The cycles of a row of a table.
    row: f64,
}

impl Load {
    pub fn of(blocks: &Blocks, machine: &Machine<'_>) -> Self {
        let lengths = if blocks.varying() > 0 { LENGTH * f64::from(1 + blocks.varying().count_ones()) } else { 0.0 };
        let line = Line { blocks, machine, row: ROW + machine.issues(1.0) + lengths };
        let is_priced = matches!(machine.channels, Channels::Segments(_));
        let is_many = blocks.count() > STRETCH && blocks.count() * blocks.fan() > MOST_FOLLOWED;
        if is_priced && is_many { line.sampled() } else { line.exact() }
    }
}

impl Line<'_> {
    fn journey(&self, &Transfer { way, stops, words, .. }: &Transfer<'_>) -> Journey {
        let (Self { blocks, machine, row }, words) = (*self, words as f64);
        let (low, high) = (stops[0].min(stops[stops.len() - 1]), stops[0].max(stops[stops.len() - 1]));
        // A PE that keeps a copy stores it before it sends it on, and holds up the line meanwhile.
        let keepers = if blocks.is_sum { 0 } else { stops.len().saturating_sub(2) };
        let cycles = match way {
            Way::Local => row + if blocks.is_dense() { machine.moving(words, blocks.lane.bytes()) } else { words },
            _ => GAP + machine.issues(1.0) + words * if keepers > 0 { 2.0 } else { 1.0 },
        };
        let delay = (high - low) as f64 * machine.flight(1.0) + keepers.saturating_sub(1) as f64 * words;
        Journey { low, high, cycles, delay }
    }

    fn exact(&self) -> Load {
        // For each way and PE, by how much its cycles exceed those of the PE before it.
        let (mut steps, mut rows) = (vec![[0.0; 3]; self.blocks.length + 1], vec![2; self.blocks.length]);
        let (mut load, mut delays) = (Load::default(), [0.0_f64; 3]);
        self.blocks.transfers(&mut |transfer| {
            let (Journey { low, high, cycles, delay }, way) = (self.journey(&transfer), transfer.way as usize);
            steps[low][way] += cycles;
            steps[high + 1][way] -= cycles;
            for &stop in transfer.stops {
                steps[stop][way] += self.row;
                steps[stop + 1][way] -= self.row;
                rows[stop] += 1 + usize::from(transfer.way == Way::Local);
            }
            delays[way] = delays[way].max(delay);
            (load.hops, load.reach) = (load.hops + (transfer.words * (high - low)) as f64, load.reach.max(high - low));
        });
        let busiest = |way: usize| {
            steps.iter().scan(0.0, |sum, step| Some(*sum + step[way]).inspect(|next| *sum = *next)).fold(0.0, f64::max)
        };
        let cycles = START + (0..3).map(|way| busiest(way) + delays[way]).sum::<f64>();
        Load { cycles, rows: rows.into_iter().max().unwrap_or(0), ..load }
    }

    fn sampled(&self) -> Load {
        let count = (SAMPLE / self.blocks.fan()).max(STRETCH);
        let (weight, [senders, receivers]) = (self.blocks.count() as f64 / count as f64, self.blocks.ends());
        let (mut journeys, mut ends) = ([(); 3].map(|()| Vec::new()), [[0.0; 2]; 3]);
        self.blocks.sample(count, &mut |transfer| {
            // A sum has one receiver, and a copy one sender.
            let [one, others] = [1.0, (transfer.stops.len() - 1).max(1) as f64].map(|stops| weight * stops);
            let ([sent, taken], way) =
                (if self.blocks.is_sum { [others, one] } else { [one, others] }, transfer.way as usize);
            ends[way] = [ends[way][0] + sent / senders as f64, ends[way][1] + taken / receivers as f64];
            journeys[way].push(self.journey(&transfer));
        });
        let all = || journeys.iter().flatten();
        let (first, last) = (all().map(|it| it.low).min().unwrap_or(0), all().map(|it| it.high).max().unwrap_or(0));
        let width = (last + 1 - first).div_ceil(count / STRETCH);
        let way = |(journeys, [sent, taken]): (&Vec<Journey>, [f64; 2])| {
            let mean = |start: usize| {
                let inside = |it: &Journey| (it.high + 1).min(start + width).saturating_sub(it.low.max(start));
                weight * journeys.iter().map(|it| it.cycles * inside(it) as f64).sum::<f64>() / width as f64
            };
            let each = journeys.iter().map(|it| it.cycles).sum::<f64>() / journeys.len().max(1) as f64;
            let busiest = (first..=last).step_by(width).map(mean).fold(each * sent.max(taken).max(1.0), f64::max);
            let delay = journeys.iter().map(|it| it.delay).fold(0.0, f64::max);
            busiest + self.row * (sent.ceil() + taken.ceil()) + delay
        };
        Load {
            cycles: START + journeys.iter().zip(ends).map(way).sum::<f64>(),
            rows: 3 + ends.as_flattened().iter().sum::<f64>().ceil() as usize,
            ..Load::default()
        }
    }
}
