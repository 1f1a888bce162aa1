//! The proof refuses a schedule with any one thing wrong.

use waferc_collectives::{Buffer, Network, Round, Schedule, Transfer, prove};

use crate::{LINE_RATE, RAILS, SIX, among_all, own, topology};

/// Changes a round's last transfer or move, if it has one.
type Spoiler = fn(&mut Round) -> Option<()>;

const FAULTS: [(&str, Spoiler); 8] = [
    ("a lost transfer", |round| round.transfers.pop().map(drop)),
    ("a short transfer", |round| round.transfers.last_mut().map(|it| it.bytes -= 4)),
    ("a shifted target", |round| round.transfers.last_mut().map(|it| it.target.offset += 4)),
    ("a shifted source", |round| round.transfers.last_mut().map(|it| it.source.offset += 4)),
    ("two receives into one place", |round| round.transfers.last().copied().map(|it| round.transfers.push(it))),
    ("a write to the input", |round| round.transfers.last_mut().map(|it| it.target.buffer = Buffer::Input)),
    ("a lost move", |round| round.moves.pop().map(drop)),
    ("a term that is added twice", |round| round.moves.last_mut().map(|it| it.sources.push(it.sources[0]))),
];

#[test]
fn every_fault_in_every_round_is_found() {
    let topology = topology("dgx-a100:2");
    let network = Network::new(&topology, RAILS).unwrap();
    for kind in SIX {
        let job = among_all(kind, 16, 1 << 26);
        let (good, mut tried) = (own(&topology, RAILS, &job, Some(2)).schedule.unwrap(), 0);
        for (round, (name, spoil)) in (0..good.rounds.len()).flat_map(|round| FAULTS.map(|fault| (round, fault))) {
            let mut bad = good.clone();
            if spoil(&mut bad.rounds[round]).is_some() {
                assert!(prove(&network, &job, &bad).is_err(), "{name} in round {round} of {kind}");
                tried += 1;
            }
        }
        assert!(tried >= 2 * FAULTS.len());
    }
}

#[test]
fn a_relay_may_not_forward_in_the_round_in_which_it_receives() {
    let (topology, job) = (topology("mesh:3x1"), among_all(SIX[0], 3, 1 << 20));
    let good = own(&topology, LINE_RATE, &job, Some(1)).schedule.unwrap();
    let transfers: Vec<Transfer> = good.rounds.iter().flat_map(|round| round.transfers.clone()).collect();
    let hasty = Schedule { rounds: vec![Round { transfers, ..good.rounds[0].clone() }], ..good };
    let fault = prove(&Network::new(&topology, LINE_RATE).unwrap(), &job, &hasty).unwrap_err();
    assert!(fault.starts_with("in round 0, rank 1 uses") && fault.ends_with("while it is written"), "{fault}");
}

#[test]
fn a_send_to_another_rail_is_named() {
    let (topology, job) = (topology("dgx-a100:2"), among_all(SIX[5], 16, 1 << 10));
    let direct = own(&topology, LINE_RATE, &job, None).schedule.unwrap();
    let fault = prove(&Network::new(&topology, RAILS).unwrap(), &job, &direct).unwrap_err();
    assert_eq!(fault, "in round 0, rank 0 sends to rank 9, on another rail");
}
