//! Visits: a routine is its caller's, hidden work is charged nothing, and long loops stay small.

use waferc_fabric::artifact::Origin;
use waferc_formats::target::wse3;
use waferc_sim::Visit;

use crate::bench::Bench;

/// The cycles and visits of a row of PEs whose steps start at these instructions.
fn visits(width: u32, code: &str, firsts: &[u32]) -> (u64, Vec<Visit>) {
    let mut bench = Bench::new(wse3(), [width, 1], code);
    bench.region().origins = firsts.iter().map(|&first| Origin { first, ..Origin::default() }).collect();
    let outcome = bench.run();
    (outcome.cycles, outcome.counters.unwrap().regions.remove(0).visits)
}

fn critical(visits: &[Visit], origin: u32) -> u64 {
    visits.iter().filter(|visit| visit.origin == Some(origin)).map(|visit| visit.critical).sum()
}

#[test]
fn a_routine_counts_for_each_step_that_calls_it() {
    let routine = "spin: add.i32 r0, r0, -1; branch.gt r0, 0, @spin; return r1";
    let code = format!("set r0, 10; call r1, @spin; set r0, 100; call r1, @spin; halt; {routine}");
    let (_, visits) = visits(1, &code, &[0, 2, 4, 6, 7]);
    assert_eq!([1, 2, 4].map(|origin| critical(&visits, origin)), [23, 203, 0]);
}

#[test]
fn work_that_a_slower_pe_hides_is_not_critical() {
    let only = |x, turns| {
        format!(
            "branch.ne r14, {x}, @done{x}; set r0, {turns}; spin{x}: add.i32 r0, r0, -1; branch.gt r0, 0, @spin{x}; done{x}: "
        )
    };
    let (cycles, visits) = visits(2, &format!("{}{}halt", only(1, 500), only(0, 100)), &[0, 2, 6, 10]);
    assert_eq!([1, 2].map(|origin| critical(&visits, origin)), [1002, 1]);
    assert!(visits[2].cycles.scalar > 200 && visits[1].last == 1);
    assert_eq!(visits.iter().map(|visit| visit.critical).sum::<u64>(), cycles);
}

#[test]
fn the_laps_of_a_long_loop_are_merged_and_keep_their_shares() {
    let code = "set r0, 200000; top: div.i32 r1, r0, 3; add.i32 r0, r0, -1; branch.gt r0, 0, @top; halt";
    let (cycles, visits) = visits(2, code, &[0, 3, 4, 6]);
    assert!(visits.len() < 12_000, "{}", visits.len());
    assert_eq!([1, 2].map(|origin| critical(&visits, origin)), [1_600_000, 400_000]);
    assert_eq!(visits.iter().map(|visit| visit.critical).sum::<u64>(), cycles);
}
