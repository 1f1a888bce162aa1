//! The NCCL calls of each rank, and the proof that they match.
//!
//! Every rank issues one group for each communication, in one order, and a group blocks until all its calls are done. So
//! the program cannot hang if each group is complete in itself: every send has its receive there, in the same place among
//! those of its pair, with the same size; and every member of a communicator makes the same collective call.

use std::collections::BTreeMap;

use waferc_ir::{Collective, CollectiveKind};

/// The ranks that a communication joins.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Participants {
    /// Communicators, each with its ranks in order. Other ranks have none.
    Groups(Vec<Vec<usize>>),
    /// For each rank: whom it sends to, and whom it receives from.
    Peers { targets: Vec<Option<usize>>, sources: Vec<Option<usize>> },
}

#[derive(Clone, Debug)]
pub struct Communication {
    /// The name that error messages use.
    pub name: String,
    pub participants: Participants,
    /// Whether the members of a group send to each other, where they would otherwise call a collective.
    pub pairwise: bool,
    /// The size of each call.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Call {
    Send {
        to: usize,
        bytes: usize,
    },
    Receive {
        from: usize,
        bytes: usize,
    },
    /// A collective on the communicator of this number.
    Collective {
        group: usize,
        bytes: usize,
    },
}

impl Communication {
    pub fn new(name: String, Collective { kind, groups }: &Collective, ranks: usize, bytes: usize) -> Self {
        let peers = |side: usize| {
            (0..ranks).map(|rank| groups.iter().find(|pair| pair[side] == rank).map(|pair| pair[1 - side])).collect()
        };
        let participants = match kind {
            CollectiveKind::Permute => Participants::Peers { targets: peers(0), sources: peers(1) },
            _ => Participants::Groups(groups.clone()),
        };
        let pairwise = matches!(kind, CollectiveKind::AllToAll { .. });
        Self { name, participants, pairwise, bytes: if pairwise { bytes / groups[0].len() } else { bytes } }
    }

    /// What the code that is written from these tables does on one rank.
    fn calls(&self, rank: usize) -> Vec<Call> {
        let bytes = self.bytes;
        match &self.participants {
            Participants::Peers { targets, sources } => {
                let send = targets[rank].map(|to| Call::Send { to, bytes });
                send.into_iter().chain(sources[rank].map(|from| Call::Receive { from, bytes })).collect()
            }
            Participants::Groups(groups) => match groups.iter().position(|members| members.contains(&rank)) {
                Some(group) if self.pairwise => groups[group]
                    .iter()
                    .flat_map(|&peer| [Call::Send { to: peer, bytes }, Call::Receive { from: peer, bytes }])
                    .collect(),
                group => Vec::from_iter(group.map(|group| Call::Collective { group, bytes })),
            },
        }
    }

    /// Proves that the calls match, or names the first unmatched one.
    pub fn prove(&self, ranks: usize) -> Result<(), String> {
        let groups = if let Participants::Groups(groups) = &self.participants { &groups[..] } else { &[] };
        match_calls(&Vec::from_iter((0..ranks).map(|rank| self.calls(rank))), groups)
            .map_err(|fault| format!("in {}, {fault}", self.name))
    }
}

fn match_calls(calls: &[Vec<Call>], groups: &[Vec<usize>]) -> Result<(), String> {
    let mut pairs = BTreeMap::<[usize; 2], [Vec<usize>; 2]>::new();
    for (rank, &call) in calls.iter().enumerate().flat_map(|(rank, own)| own.iter().map(move |call| (rank, call))) {
        match call {
            Call::Send { to, bytes } => pairs.entry([rank, to]).or_default()[0].push(bytes),
            Call::Receive { from, bytes } => pairs.entry([from, rank]).or_default()[1].push(bytes),
            Call::Collective { group, .. } => {
                if let Some(absent) = groups[group].iter().find(|&&member| !calls[member].contains(&call)) {
                    return Err(format!("rank {rank} joins a collective that rank {absent} does not"));
                }
            }
        }
    }
    for ([from, to], [sent, received]) in pairs {
        if let Some(at) = (0..sent.len().max(received.len())).find(|&at| sent.get(at) != received.get(at)) {
            let [sent, received] =
                [sent, received].map(|sizes| sizes.get(at).map_or("nothing".into(), |bytes| format!("{bytes} bytes")));
            return Err(format!(
                "as message {} of the pair, rank {from} sends {sent} and rank {to} receives {received}",
                at + 1
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::Call::{Receive, Send};
    use super::*;

    fn of(kind: CollectiveKind, groups: &[&[usize]]) -> Communication {
        Communication::new(
            "the test".into(),
            &Collective { kind, groups: groups.iter().map(|it| it.to_vec()).collect() },
            4,
            64,
        )
    }

    #[test]
    fn a_ring_and_an_all_to_all_meet() {
        assert_eq!(of(CollectiveKind::Permute, &[&[0, 1], &[1, 2], &[2, 0]]).prove(4), Ok(()));
        assert_eq!(of(CollectiveKind::AllToAll { split_dim: 0, concat_dim: 0 }, &[&[0, 2], &[3, 1]]).prove(4), Ok(()));
    }

    #[test]
    fn a_send_with_no_receive_is_named() {
        let fault = of(CollectiveKind::Permute, &[&[0, 1], &[3, 1]]).prove(4).unwrap_err();
        assert_eq!(fault, "in the test, as message 1 of the pair, rank 3 sends 64 bytes and rank 1 receives nothing");
    }

    #[test]
    fn a_rank_in_two_groups_is_named() {
        let fault = of(CollectiveKind::Broadcast, &[&[0, 1], &[1, 2]]).prove(4).unwrap_err();
        assert!(fault.contains("rank 2 joins a collective that rank 1 does not"), "{fault}");
    }

    #[test]
    fn messages_pair_in_order() {
        let sends = [4, 8].map(|bytes| Send { to: 1, bytes }).to_vec();
        let fault = match_calls(&[sends, [8, 4].map(|bytes| Receive { from: 0, bytes }).to_vec()], &[]).unwrap_err();
        assert_eq!(fault, "as message 1 of the pair, rank 0 sends 4 bytes and rank 1 receives 8 bytes");
    }
}
