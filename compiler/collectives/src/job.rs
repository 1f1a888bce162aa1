//! What a collective must do, as bytes in each rank's input and output.
//!
//! A segment is a range of bytes that is multicast from its origin to its replicas or, in a reduction, is the sum of
//! its replicas. A message goes from one rank to one other.

use crate::{Buffer, Fault, Place, Result};

/// The largest buffer or message: 1 TiB.
pub const MOST_BYTES: u64 = 1 << 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Kind {
    Broadcast,
    Reduce,
    AllReduce,
    AllGather,
    ReduceScatter,
    AllToAll,
    /// Each token goes to the ranks of its experts.
    Dispatch,
    /// The experts' rows for each token come back, and are summed.
    Combine,
}

impl Kind {
    pub fn reduces(self) -> bool {
        matches!(self, Self::Reduce | Self::AllReduce | Self::ReduceScatter | Self::Combine)
    }

    pub fn spreads(self) -> bool {
        matches!(self, Self::Broadcast | Self::AllReduce | Self::AllGather | Self::Dispatch)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub source: usize,
    /// No rank appears twice.
    pub destinations: Vec<usize>,
}

#[derive(Clone, Debug)]
pub enum Replicas {
    /// The segment lies at one offset on each rank of a group.
    Group { group: usize, offset: u64 },
    /// The segment lies on these ranks, each at its own offset.
    Each(Vec<(usize, u64)>),
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub origin: usize,
    /// The offset in the origin's buffer.
    pub offset: u64,
    pub bytes: u64,
    pub replicas: Replicas,
}

#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    /// Offsets in the sender's input and the receiver's output.
    pub source: u64,
    pub target: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub kind: Kind,
    pub ranks: usize,
    /// The groups of ranks that run the collective at the same time. The first rank of each is its root. A job whose
    /// sizes are given rank by rank has no groups.
    pub groups: Vec<Vec<usize>>,
    /// The size as nccl-tests counts it: the larger of a rank's two buffers. For tokens, it is the size of one.
    pub bytes: u64,
    /// The bytes of one element, which is never cut.
    pub grain: u64,
    pub(crate) segments: Vec<Segment>,
    pub(crate) messages: Vec<Message>,
    group_of: Vec<Option<usize>>,
}

/// Bytes of some ranks' outputs: the sum of the bytes at `terms`, each a rank and an offset in its input.
pub struct Expected {
    pub places: Vec<(usize, u64)>,
    pub bytes: u64,
    pub terms: Vec<(usize, u64)>,
}

impl Job {
    fn empty(kind: Kind, ranks: usize, bytes: u64, grain: u64) -> Result<Self> {
        if bytes > MOST_BYTES {
            return Err(Fault::new(
                format!("{bytes} bytes are more than a GPU holds"),
                format!("give up to {MOST_BYTES}"),
            ));
        }
        let (groups, segments, messages) = Default::default();
        Ok(Self { kind, ranks, groups, bytes, grain, segments, messages, group_of: vec![None; ranks] })
    }

    /// One of the six collectives, in groups of one size. `bytes` is rounded down to whole elements in each rank's part.
    pub fn regular(kind: Kind, ranks: usize, groups: Vec<Vec<usize>>, bytes: u64, grain: u64) -> Result<Self> {
        let size = groups[0].len() as u64;
        let parts = if matches!(kind, Kind::AllGather | Kind::ReduceScatter | Kind::AllToAll) { size } else { 1 };
        let (part, mut job) = (bytes / parts / grain * grain, Self::empty(kind, ranks, bytes, grain)?);
        if part == 0 {
            let cause = format!("{bytes} bytes are too few for this {kind} among {size} GPUs");
            return Err(Fault::new(cause, format!("give at least {}", parts * grain)));
        }
        job.bytes = part * parts;
        let count = if kind == Kind::AllReduce { size } else { parts };
        let start = |at: u64| (u128::from(job.bytes / grain) * u128::from(at) / u128::from(count)) as u64 * grain;
        for (group, members) in groups.iter().enumerate() {
            members.iter().for_each(|&rank| job.group_of[rank] = Some(group));
            for (at, &origin) in (0..count).zip(members) {
                let (offset, bytes) = (start(at), start(at + 1) - start(at));
                if kind == Kind::AllToAll {
                    let message =
                        |(peer, &to)| Message { from: origin, to, source: start(peer), target: offset, bytes };
                    job.messages.extend((0..).zip(members).map(message));
                } else if bytes > 0 {
                    let replicas = Replicas::Group { group, offset };
                    job.segments.push(Segment {
                        origin,
                        offset: if kind == Kind::AllReduce { offset } else { 0 },
                        bytes,
                        replicas,
                    });
                }
            }
        }
        Ok(Self { groups, ..job })
    }

    /// An all-to-allv, from the bytes that each rank sends to each, by rows. Messages lie end to end, in order of rank.
    pub fn traffic(ranks: usize, matrix: &[u64], grain: u64) -> Result<Self> {
        let (mut ends, mut messages) = (vec![[0; 2]; ranks], Vec::new());
        for (pair, &bytes) in matrix.iter().enumerate().filter(|(_, bytes)| **bytes > 0) {
            let (from, to) = (pair / ranks, pair % ranks);
            messages.push(Message { from, to, source: ends[from][0], target: ends[to][1], bytes });
            ends[from][0] += bytes;
            ends[to][1] += bytes;
        }
        Ok(Self {
            messages,
            ..Self::empty(Kind::AllToAll, ranks, ends.into_iter().flatten().max().unwrap_or(0), grain)?
        })
    }

    /// Each pair's source sends its whole input to its target.
    pub fn permute(ranks: usize, pairs: &[[usize; 2]], bytes: u64, grain: u64) -> Result<Self> {
        let messages = pairs.iter().map(|&[from, to]| Message { from, to, source: 0, target: 0, bytes }).collect();
        Ok(Self { messages, ..Self::empty(Kind::AllToAll, ranks, bytes, grain)? })
    }

    /// A dispatch or a combine. A source holds its tokens in order, and a destination those that it gets, source by source.
    pub fn tokens(kind: Kind, ranks: usize, tokens: &[Token], bytes: u64, grain: u64) -> Result<Self> {
        if bytes == 0 || !bytes.is_multiple_of(grain) || bytes.saturating_mul(tokens.len() as u64) > MOST_BYTES << 8 {
            return Err(Fault::new(
                format!("a token cannot have {bytes} bytes"),
                format!("give its size, a multiple of {grain}, such as 14336"),
            ));
        }
        let (mut job, mut ends, mut tokens) =
            (Self::empty(kind, ranks, bytes, grain)?, vec![[0; 2]; ranks], Vec::from_iter(tokens));
        tokens.sort_by_key(|token| token.source);
        let mut take = |rank: usize, side: usize| (ends[rank][side], ends[rank][side] += bytes).0;
        for Token { source, destinations } in tokens {
            let (offset, replicas) =
                (take(*source, 0), destinations.iter().map(|&rank| (rank, take(rank, 1))).collect());
            job.segments.extend((!destinations.is_empty()).then_some(Segment {
                origin: *source,
                offset,
                bytes,
                replicas: Replicas::Each(replicas),
            }));
        }
        Ok(job)
    }

    pub(crate) fn replicas<'a>(&'a self, segment: &'a Segment) -> impl Iterator<Item = (usize, u64)> + Clone + 'a {
        let (group, offset, each) = match &segment.replicas {
            &Replicas::Group { group, offset } => (&self.groups[group][..], offset, &[][..]),
            Replicas::Each(each) => (&[][..], 0, &each[..]),
        };
        group.iter().map(move |&rank| (rank, offset)).chain(each.iter().copied())
    }

    pub(crate) fn replica(&self, segment: &Segment, rank: usize) -> Option<u64> {
        match &segment.replicas {
            &Replicas::Group { group, offset } => (self.group_of[rank] == Some(group)).then_some(offset),
            Replicas::Each(each) => each.iter().find(|replica| replica.0 == rank).map(|replica| replica.1),
        }
    }

    /// Where a segment lies at its origin: in the output for a reduction, and otherwise in the input.
    pub(crate) fn start(&self, segment: &Segment) -> Place {
        Place { buffer: if self.kind.reduces() { Buffer::Output } else { Buffer::Input }, offset: segment.offset }
    }

    /// The job's groups or, if it has none, the two ends of each message.
    pub fn participants(&self) -> Vec<Vec<usize>> {
        if self.groups.is_empty() {
            self.messages.iter().map(|it| vec![it.from, it.to]).collect()
        } else {
            self.groups.clone()
        }
    }

    /// The bytes of each rank's message to each, by rows.
    pub fn matrix(&self) -> Vec<u64> {
        let mut bytes = vec![0; self.ranks * self.ranks];
        self.messages.iter().for_each(|it| bytes[it.from * self.ranks + it.to] = it.bytes);
        bytes
    }

    /// The least number of copies that must travel.
    pub(crate) fn deliveries(&self) -> usize {
        let copies = |segment| self.replicas(segment).size_hint().0;
        let halves = usize::from(self.kind.reduces()) + usize::from(self.kind.spreads());
        self.messages.len() + halves * self.segments.iter().map(copies).sum::<usize>()
    }

    /// Lists what every output must hold at the end.
    pub fn expected(&self) -> impl Iterator<Item = Expected> {
        let of_segment = |segment: &Segment| {
            let side = |is_wide: bool| {
                if is_wide { self.replicas(segment).collect() } else { vec![(segment.origin, segment.offset)] }
            };
            Expected { places: side(self.kind.spreads()), bytes: segment.bytes, terms: side(self.kind.reduces()) }
        };
        let of_message = |it: &Message| Expected {
            places: vec![(it.to, it.target)],
            bytes: it.bytes,
            terms: vec![(it.from, it.source)],
        };
        self.segments.iter().map(of_segment).chain(self.messages.iter().map(of_message))
    }

    /// The bytes of each rank's input, and of its output.
    pub fn buffers(&self) -> Vec<[u64; 2]> {
        let mut buffers = vec![[0; 2]; self.ranks];
        for Expected { places, bytes, terms } in self.expected() {
            for (side, ends) in [terms, places].into_iter().enumerate() {
                ends.into_iter()
                    .for_each(|(rank, offset)| buffers[rank][side] = buffers[rank][side].max(offset + bytes));
            }
        }
        buffers
    }
}
