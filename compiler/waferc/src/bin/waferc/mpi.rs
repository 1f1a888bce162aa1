//! Shares a run among the processes of `mpirun`.

use mpi::datatype::{Partition, PartitionMut};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use mpi::{Count, Threading};
use waferc::Peers;

use crate::Failure;

struct World;

/// Where each of some messages starts, when they lie one after another.
fn starts(lengths: &[Count]) -> Option<Vec<Count>> {
    let mut end: Count = 0;
    lengths.iter().map(|&length| end.checked_add(length).map(|next| std::mem::replace(&mut end, next))).collect()
}

impl Peers for World {
    fn rank(&self) -> usize {
        SimpleCommunicator::world().rank() as usize
    }

    fn count(&self) -> usize {
        SimpleCommunicator::world().size() as usize
    }

    fn exchange(&self, messages: Vec<Vec<u64>>) -> Option<Vec<Vec<u64>>> {
        let sent = messages.iter().map(|message| message.len().try_into().ok()).collect::<Option<Vec<Count>>>()?;
        let (world, mut lengths, words) = (SimpleCommunicator::world(), vec![0; sent.len()], messages.concat());
        world.all_to_all_into(&sent[..], &mut lengths[..]);
        let (firsts, mut received) = (starts(&lengths)?, vec![0; lengths.iter().map(|&it| it as usize).sum()]);
        let mut parts = PartitionMut::new(&mut received[..], &lengths[..], &firsts[..]);
        world.all_to_all_varcount_into(&Partition::new(&words[..], &sent[..], starts(&sent)?), &mut parts);
        Some(
            firsts
                .iter()
                .zip(lengths)
                .map(|(&first, length)| received[first as usize..][..length as usize].to_vec())
                .collect(),
        )
    }
}

/// Whether a launcher has started this process. Starting MPI without one would set these variables for the programs that it runs.
pub fn is_launched() -> bool {
    ["PMIX_RANK", "PMI_RANK"].into_iter().any(|name| std::env::var_os(name).is_some())
}

/// Does some work on this process's part.
pub fn shared(work: impl FnOnce(&dyn Peers) -> Result<(), Failure>) -> Result<(), Failure> {
    let universe = mpi::initialize_with_threading(Threading::Funneled).expect("it starts once");
    // To end in order would wait for the others, which may be waiting for this one. `mpirun` ends them when it exits.
    work(&World).inspect_err(|_| std::mem::forget(universe.0))
}
