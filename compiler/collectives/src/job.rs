//! What a collective must do, as bytes in each rank's input and output.
//!
//! A parcel spreads from its origin to its homes or, in a reduction, is the sum of what lies in its homes. A message goes
//! from one rank to one other.

use crate::{Buffer, Fault, Place, Result};

/// Of one buffer or message: 1 TiB.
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
    /// Distinct.
    pub destinations: Vec<usize>,
}

#[derive(Clone, Debug)]
pub enum Homes {
    /// At one offset on each rank of a team.
    Team { team: usize, offset: u64 },
    /// Ranks, each with its offset.
    Each(Vec<(usize, u64)>),
}

#[derive(Clone, Debug)]
pub struct Parcel {
    pub origin: usize,
    /// At the origin.
    pub offset: u64,
    pub bytes: u64,
    pub homes: Homes,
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
    /// Groups of ranks that each do it, at the same time. The first of each is its root. A job whose sizes are given rank
    /// by rank has none.
    pub teams: Vec<Vec<usize>>,
    /// As nccl-tests counts them: the larger of a rank's two buffers. For tokens, the size of one.
    pub bytes: u64,
    /// Of an element, which is never cut.
    pub grain: u64,
    pub(crate) parcels: Vec<Parcel>,
    pub(crate) messages: Vec<Message>,
    team_of: Vec<Option<usize>>,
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
        let (teams, parcels, messages) = Default::default();
        Ok(Self { kind, ranks, teams, bytes, grain, parcels, messages, team_of: vec![None; ranks] })
    }

    /// One of the six collectives, in teams of one size. `bytes` is rounded down to whole elements in each rank's part.
    pub fn regular(kind: Kind, ranks: usize, teams: Vec<Vec<usize>>, bytes: u64, grain: u64) -> Result<Self> {
        let size = teams[0].len() as u64;
        let parts = if matches!(kind, Kind::AllGather | Kind::ReduceScatter | Kind::AllToAll) { size } else { 1 };
        let (part, mut job) = (bytes / parts / grain * grain, Self::empty(kind, ranks, bytes, grain)?);
        if part == 0 {
            let cause = format!("{bytes} bytes are too few for this {kind} among {size} GPUs");
            return Err(Fault::new(cause, format!("give at least {}", parts * grain)));
        }
        job.bytes = part * parts;
        let count = if kind == Kind::AllReduce { size } else { parts };
        let start = |at: u64| (u128::from(job.bytes / grain) * u128::from(at) / u128::from(count)) as u64 * grain;
        for (team, members) in teams.iter().enumerate() {
            members.iter().for_each(|&rank| job.team_of[rank] = Some(team));
            for (at, &origin) in (0..count).zip(members) {
                let (offset, bytes) = (start(at), start(at + 1) - start(at));
                if kind == Kind::AllToAll {
                    let message =
                        |(peer, &to)| Message { from: origin, to, source: start(peer), target: offset, bytes };
                    job.messages.extend((0..).zip(members).map(message));
                } else if bytes > 0 {
                    let homes = Homes::Team { team, offset };
                    job.parcels.push(Parcel {
                        origin,
                        offset: if kind == Kind::AllReduce { offset } else { 0 },
                        bytes,
                        homes,
                    });
                }
            }
        }
        Ok(Self { teams, ..job })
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
            let (offset, homes) = (take(*source, 0), destinations.iter().map(|&rank| (rank, take(rank, 1))).collect());
            job.parcels.extend((!destinations.is_empty()).then_some(Parcel {
                origin: *source,
                offset,
                bytes,
                homes: Homes::Each(homes),
            }));
        }
        Ok(job)
    }

    pub(crate) fn homes<'a>(&'a self, parcel: &'a Parcel) -> impl Iterator<Item = (usize, u64)> + Clone + 'a {
        let (team, offset, each) = match &parcel.homes {
            &Homes::Team { team, offset } => (&self.teams[team][..], offset, &[][..]),
            Homes::Each(each) => (&[][..], 0, &each[..]),
        };
        team.iter().map(move |&rank| (rank, offset)).chain(each.iter().copied())
    }

    pub(crate) fn home(&self, parcel: &Parcel, rank: usize) -> Option<u64> {
        match &parcel.homes {
            &Homes::Team { team, offset } => (self.team_of[rank] == Some(team)).then_some(offset),
            Homes::Each(each) => each.iter().find(|home| home.0 == rank).map(|home| home.1),
        }
    }

    /// Where a parcel lies at its origin: the result of a reduction, or else an input.
    pub(crate) fn start(&self, parcel: &Parcel) -> Place {
        Place { buffer: if self.kind.reduces() { Buffer::Output } else { Buffer::Input }, offset: parcel.offset }
    }

    /// Its teams or, with none, the two ends of each message.
    pub fn parties(&self) -> Vec<Vec<usize>> {
        if self.teams.is_empty() {
            self.messages.iter().map(|it| vec![it.from, it.to]).collect()
        } else {
            self.teams.clone()
        }
    }

    /// The bytes of each rank's message to each, by rows.
    pub fn matrix(&self) -> Vec<u64> {
        let mut bytes = vec![0; self.ranks * self.ranks];
        self.messages.iter().for_each(|it| bytes[it.from * self.ranks + it.to] = it.bytes);
        bytes
    }

    /// How many copies travel at least.
    pub(crate) fn deliveries(&self) -> usize {
        let copies = |parcel| self.homes(parcel).size_hint().0;
        let halves = usize::from(self.kind.reduces()) + usize::from(self.kind.spreads());
        self.messages.len() + halves * self.parcels.iter().map(copies).sum::<usize>()
    }

    /// All that the outputs must end with.
    pub fn expected(&self) -> impl Iterator<Item = Expected> {
        let of_parcel = |parcel: &Parcel| {
            let side = |is_wide: bool| {
                if is_wide { self.homes(parcel).collect() } else { vec![(parcel.origin, parcel.offset)] }
            };
            Expected { places: side(self.kind.spreads()), bytes: parcel.bytes, terms: side(self.kind.reduces()) }
        };
        let of_message = |it: &Message| Expected {
            places: vec![(it.to, it.target)],
            bytes: it.bytes,
            terms: vec![(it.from, it.source)],
        };
        self.parcels.iter().map(of_parcel).chain(self.messages.iter().map(of_message))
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
