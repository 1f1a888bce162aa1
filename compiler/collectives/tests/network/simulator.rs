//! The simulator against times that can be worked out by hand. Links carry 1,000 bytes a microsecond, after one.

use waferc_collectives::{Buffer, Network, Place, Round, Schedule, Transfer, simulate};

use crate::{LINE_RATE, topology};

const STAR: &str = "version = 1\ngpus = 5\n[[link]]\nfrom = \"gpu[0-4]\"\nto = \"hub\"\ngbs = 1\nus = 0.5";

/// Each round is its transfers' senders, receivers and thousands of bytes.
fn time(rounds: &[&[(u32, u32, u64)]]) -> f64 {
    let (topology, place) = (topology(STAR), Place { buffer: Buffer::Scratch, offset: 0 });
    let transfer = |&(from, to, thousands): &(u32, u32, u64)| Transfer {
        from,
        to,
        source: place,
        target: place,
        bytes: 1000 * thousands,
    };
    let rounds =
        rounds.iter().map(|round| Round { transfers: round.iter().map(transfer).collect(), ..Round::default() });
    let time = simulate(
        &Network::new(&topology, LINE_RATE).unwrap(),
        &Schedule { rounds: rounds.collect(), scratch_bytes: 0 },
    )
    .time_us;
    (time * 1e6).round() / 1e6
}

#[test]
fn flows_share_a_link_until_one_ends() {
    assert_eq!(time(&[&[(0, 1, 10), (1, 0, 10)]]), 11.0);
    assert_eq!(time(&[&[(0, 2, 10), (1, 2, 30)]]), 41.0);
    // Rank 0 has a third of rank 3's link for 30, and so two thirds of its own for rank 4.
    assert_eq!(time(&[&[(0, 3, 10), (0, 4, 50), (1, 3, 10), (2, 3, 10)]]), 61.0);
}

#[test]
fn a_relay_in_chunks_overlaps_its_two_hops() {
    assert_eq!(time(&[&[(0, 1, 30)], &[(1, 2, 30)]]), 62.0);
    let both: &[_] = &[(0, 1, 10), (1, 2, 10)];
    assert_eq!(time(&[&[(0, 1, 10)], both, both, &[(1, 2, 10)]]), 44.0);
}

#[test]
fn a_flow_waits_for_its_two_ends_and_for_no_one_else() {
    assert_eq!(time(&[&[(0, 1, 50), (2, 3, 5)], &[(2, 3, 40)]]), 51.0);
    assert_eq!(time(&[&[(0, 1, 50), (2, 3, 5)], &[(2, 1, 40)]]), 92.0);
}
