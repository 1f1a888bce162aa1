//! The steps of all ranks, each planned alone, are run together on bytes.

use std::collections::{HashMap, VecDeque};

use waferc_collectives::rank::{RankPlanner, Steps};
use waferc_collectives::{Kind, Place, PlanOptions, Rules};

use crate::topology;

/// GPUs of three hosts, out of order.
const GPUS: [usize; 6] = [9, 0, 1, 8, 16, 17];

fn part(buffers: &mut [Vec<u8>; 3], place: Place, bytes: u64) -> &mut [u8] {
    &mut buffers[place.buffer as usize][place.offset as usize..][..bytes as usize]
}

/// Returns each rank's output. No send may change rail.
fn run(plans: &[Steps], inputs: &[Vec<u8>], sizes: &[usize]) -> Vec<Vec<u8>> {
    let buffers = |at: usize| [inputs[at].clone(), vec![0; sizes[at]], vec![0; plans[at].scratch_bytes as usize]];
    let (mut buffers, mut wires) = (Vec::from_iter((0..6).map(buffers)), HashMap::<_, VecDeque<Vec<u8>>>::new());
    // Each step has two halves, of which the second waits for its messages.
    let mut halves = [0; 6];
    for rank in (0..6).cycle().take(6 * 1000) {
        let (Some(step), own) = (plans[rank].steps.get(halves[rank] / 2), &mut buffers[rank]) else { continue };
        if halves[rank] % 2 == 0 {
            for it in &step.moves {
                let bytes = part(own, it.sources[0], it.bytes).to_vec();
                part(own, it.target, it.bytes).copy_from_slice(&bytes);
            }
            for it in &step.sends {
                assert!(GPUS[rank] / 8 == GPUS[it.peer] / 8 || GPUS[rank] % 8 == GPUS[it.peer] % 8);
                wires.entry([rank, it.peer]).or_default().push_back(part(own, it.place, it.bytes).to_vec());
            }
        } else {
            let wanted = |peer: usize| step.receives.iter().filter(|it| it.peer == peer).count();
            if (0..6).any(|peer| wires.entry([peer, rank]).or_default().len() < wanted(peer)) {
                continue;
            }
            for it in &step.receives {
                let bytes = wires.get_mut(&[it.peer, rank]).and_then(VecDeque::pop_front).unwrap();
                part(own, it.place, it.bytes).copy_from_slice(&bytes);
            }
        }
        halves[rank] += 1;
    }
    assert!(halves.iter().zip(plans).all(|(&half, plan)| half == 2 * plan.steps.len()), "a rank waits for ever");
    buffers.into_iter().map(|[_, output, _]| output).collect()
}

#[test]
fn ranks_that_plan_alone_agree_and_keep_to_their_rails() {
    let (whole, rules) = (topology("dgx-h100:3"), Rules { rail_only: true, line_rate: true });
    let options = PlanOptions { whole_bytes: Some(256), ..PlanOptions::default() };
    let mut planners =
        Vec::from_iter((0..6).map(|rank| RankPlanner::new(&whole, &GPUS, rank, rules, options).unwrap()));
    assert_eq!(planners[1].relays(), [3, 1, 2, 3, 4, 4]);
    let message = |pair: usize, bytes: u64| Vec::from_iter((0..bytes as usize).map(|at| (pair * 7 + at % 251) as u8));

    let plans = Vec::from_iter(planners.iter().map(|it| it.regular(Kind::AllGather, 6 * 1000, 1).unwrap().unwrap()));
    let parts = Vec::from_iter((0..6).map(|rank| message(rank, 1000)));
    assert!(run(&plans, &parts, &[6000; 6]).iter().all(|output| *output == parts.concat()));

    for hot in [0, 0, 4, 2] {
        let matrix = Vec::from_iter((0..36).map(|pair| if pair % 6 == hot { 300_001 } else { pair % 5 * 37 }));
        let plans = Vec::from_iter(planners.iter_mut().map(|it| it.all_to_all(&matrix).unwrap()));
        let joined = |pair: &dyn Fn(usize, usize) -> usize| {
            let of_rank = |rank| (0..6).flat_map(|peer| message(pair(rank, peer), matrix[pair(rank, peer)])).collect();
            Vec::<Vec<u8>>::from_iter((0..6).map(of_rank))
        };
        let (inputs, outputs) = (joined(&|rank, peer| rank * 6 + peer), joined(&|rank, peer| peer * 6 + rank));
        assert!(run(&plans, &inputs, &Vec::from_iter(outputs.iter().map(Vec::len))) == outputs, "hot rank {hot}");
    }
}
