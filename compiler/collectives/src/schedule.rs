//! A collective as NCCL can run it: rounds, in each of which a rank runs one kernel and then one group of sends and
//! receives. Nothing orders the parts of a kernel or of a group, so a relay forwards in a later round.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Buffer {
    Input,
    Output,
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub buffer: Buffer,
    pub offset: u64,
}

impl Place {
    #[must_use]
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

/// A copy within a rank or, with several sources, their sum in this order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub rank: u32,
    pub target: Place,
    pub sources: Vec<Place>,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub from: u32,
    pub to: u32,
    pub source: Place,
    pub target: Place,
    pub bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Round {
    pub moves: Vec<Move>,
    /// The transfers are sorted by sender, and then by receiver.
    pub transfers: Vec<Transfer>,
    /// For reports: the sender, the receiver and the number of each chunk that travels, in the same order.
    pub chunks: Vec<[u32; 3]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schedule {
    pub rounds: Vec<Round>,
    /// The most scratch that any rank needs.
    pub scratch_bytes: u64,
}

impl Round {
    /// Adds a move, and merges it into the last one if the two are contiguous.
    pub fn push_move(&mut self, moved: Move) {
        let follows = |last: &Move| {
            let sources = last.sources.iter().map(|source| source.plus(last.bytes));
            last.rank == moved.rank
                && last.target.plus(last.bytes) == moved.target
                && sources.eq(moved.sources.iter().copied())
        };
        match self.moves.last_mut() {
            _ if moved.sources == [moved.target] => {}
            Some(last) if follows(last) => last.bytes += moved.bytes,
            _ => self.moves.push(moved),
        }
    }

    /// Adds a transfer, and merges it into the last one if the two are contiguous.
    pub fn send(&mut self, transfer: Transfer) {
        let next = |last: &Transfer| Transfer {
            source: last.source.plus(last.bytes),
            target: last.target.plus(last.bytes),
            bytes: transfer.bytes,
            ..*last
        };
        match self.transfers.last_mut() {
            Some(last) if next(last) == transfer => last.bytes += transfer.bytes,
            _ => self.transfers.push(transfer),
        }
    }

    /// The transfers of each pair of ranks.
    pub fn pairs(&self) -> impl Iterator<Item = &[Transfer]> {
        self.transfers.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to))
    }
}

impl Schedule {
    pub fn transfers(&self) -> usize {
        self.rounds.iter().map(|round| round.transfers.len()).sum()
    }
}
