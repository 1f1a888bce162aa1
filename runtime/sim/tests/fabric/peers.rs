//! Threads that stand in for the processes of one run.

use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};

use waferc_sim::{Fault, Options, Outcome, Peers};

struct Peer {
    rank: usize,
    /// By rank.
    to: Vec<Sender<Vec<u64>>>,
    from: Mutex<Vec<Receiver<Vec<u64>>>>,
}

impl Peers for Peer {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.to.len()
    }

    fn exchange(&self, messages: Vec<Vec<u64>>) -> Option<Vec<Vec<u64>>> {
        self.to.iter().zip(messages).try_for_each(|(to, message)| to.send(message).ok())?;
        self.from.lock().unwrap().iter().map(|from| from.recv().ok()).collect()
    }
}

/// What each of so many processes makes of a run that they share.
pub fn share(count: usize, run: &(impl Fn(&Options) -> Result<Outcome, Fault> + Sync)) -> Vec<Result<Outcome, Fault>> {
    let mut peers = Vec::from_iter((0..count).map(|rank| Peer { rank, to: Vec::new(), from: Mutex::default() }));
    for (from, to) in (0..count).flat_map(|from| (0..count).map(move |to| (from, to))) {
        let (sender, receiver) = channel();
        peers[from].to.push(sender);
        peers[to].from.get_mut().unwrap().push(receiver);
    }
    std::thread::scope(|scope| {
        let spawn = |peer: Peer| scope.spawn(move || run(&Options { peers: Some(&peer), ..Options::default() }));
        Vec::from_iter(peers.into_iter().map(spawn)).into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
