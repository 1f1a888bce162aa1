use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_floorplan::{Block, Connection, Problem, Shape, floorplan, overlap};

/// A block that does so much work on any rectangle up to 30 a side.
fn soft(work: f64) -> Block<'static> {
    let shape = move |at: u32| Shape {
        size: [at % 30 + 1, at / 30 + 1],
        time: work / f64::from((at % 30 + 1) * (at / 30 + 1)),
        tag: 0,
    };
    Block::new(move |_| (0..900).map(shape).collect())
}

fn hard(size: [u32; 2]) -> Block<'static> {
    Block::new(move |_| vec![Shape { size, time: 1.0, tag: 0 }])
}

fn chain(size: [u32; 2], blocks: Vec<Block<'static>>) -> Problem<'static> {
    let connections = (1..blocks.len()).map(|to| Connection { ends: [to - 1, to], weight: 1.0 }).collect();
    Problem { size, blocks, connections, time_weight: 1.0, effort: 6000, ..Problem::default() }
}

#[test]
fn random_plans_are_legal_and_repeatable() {
    for seed in 0..12 {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut problem =
            chain([37, 29], (0..rng.random_range(1..8)).map(|_| soft(rng.random_range(1e3..1e5))).collect());
        problem.holes =
            (0..rng.random_range(0..4)).map(|_| [rng.random_range(4..30), rng.random_range(4..22), 7, 5]).collect();
        problem.blocks[0].pin = (seed % 3 == 0).then_some([1, 1]);
        problem.blocks[0].shapes = hard([3, 2]).shapes;
        let plan = floorplan(&problem).unwrap();
        assert_eq!(floorplan(&problem).as_ref(), Some(&plan));
        assert!(problem.blocks[0].pin.is_none_or(|pin| pin == plan.placements[0].at));
        let mut taken = problem.holes.clone();
        for rect in plan.placements.iter().map(|placement| placement.rect()) {
            assert!(
                rect[0] + rect[2] <= 37 && rect[1] + rect[3] <= 29 && !taken.iter().any(|&other| overlap(other, rect)),
                "seed {seed}"
            );
            taken.push(rect);
        }
    }
}

#[test]
fn area_goes_where_the_work_is() {
    let plan = floorplan(&chain([20, 20], vec![soft(1e6), soft(3e6)])).unwrap();
    assert_eq!(Vec::from_iter(plan.placements.iter().map(|placement| placement.shape.time)), [1e4, 1e4]);
}

#[test]
fn blocks_fill_a_ring_round_a_hole() {
    let mut problem = chain([30, 30], vec![hard([30, 10]), hard([10, 10]), hard([10, 10]), hard([30, 10])]);
    problem.holes = vec![[10, 10, 10, 10]];
    assert!(floorplan(&problem).is_some());
    problem.blocks.push(hard([1, 1]));
    assert!(floorplan(&problem).is_none());
}

#[test]
fn hot_blocks_keep_off_seams_and_flaws_and_near_the_host() {
    let mut problem = chain([40, 40], vec![hard([7, 7]), hard([7, 7])]);
    (problem.seams, problem.flaws) = (Some(([10, 10], 5.0)), ((0..40).map(|y| [3, y]).collect(), 1.0));
    (problem.blocks[0].heat, problem.blocks[1].heat, problem.blocks[0].io) = (50.0, 50.0, 3.0);
    let plan = floorplan(&problem).unwrap();
    assert!(
        plan.placements.iter().all(|placement| placement.at.iter().all(|at| at % 10 <= 3) && placement.at[0] > 3),
        "{plan:?}"
    );
    assert_eq!(plan.placements[0].at[0], 33);
}
