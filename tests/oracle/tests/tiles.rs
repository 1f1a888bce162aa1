//! Random programs give the same results when a factor is taken in strips.

use waferc_oracle::random::{MOST_STEPS, SMALL, program};
use waferc_oracle::{difference, interpret, listing};
use waferc_transform::Tiling;

#[test]
fn strips_change_no_result() {
    let (seeds, mut tiled) = (waferc_oracle::seeds("0..2000"), [0; 2]);
    for seed in seeds.clone() {
        // Short programs are likelier to have a factor that runs through them.
        let program = program(seed, SMALL, 1 + seed as usize % MOST_STEPS);
        let expected = interpret(&program.graph, &program.inputs).unwrap();
        let of_arguments = Tiling::of_arguments(&program.graph, true).into_iter();
        let of_arguments = of_arguments.filter_map(|tiling| Some((0, tiling.counts().next()?, tiling)));
        let of_peak = Tiling::of_peak(&program.graph).map(|(tiling, count)| (1, count, tiling));
        for (kind, count, tiling) in of_arguments.chain(of_peak) {
            let graph = tiling.in_strips(&program.graph, count);
            let fault = difference(&interpret(&graph, &program.inputs).unwrap(), &expected, &program.approximate);
            assert_eq!(
                fault,
                None,
                "seed {seed}:\n{}\nin {count} strips:\n{}",
                listing(&program.graph),
                listing(&graph)
            );
            tiled[kind] += 1;
        }
    }
    assert!(tiled.iter().all(|&count| count >= seeds.clone().count() / 10), "too few were tiled: {tiled:?}");
}
