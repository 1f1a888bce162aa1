//! Placement, held against the rules and against exhaustive search.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_fabric::binding::Run;
use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::routing::Direction;
use waferc_fabric::target::Target;
use waferc_place::{fits, place};

fn wafer(rng: &mut ChaCha8Rng, [width, height]: [u32; 2], dead: u32, links: &[Direction], rects: u32) -> DefectMap {
    let mut at = |margin: u32| [rng.random_range(0..width - margin), rng.random_range(0..height - margin)];
    let defects = Defects {
        pes: (0..dead).map(|_| at(0)).collect(),
        links: links.iter().map(|&toward| (at(1), toward)).collect(),
        rects: (0..rects).map(|_| at(5)).map(|[x, y]| [x, y, 6, 6]).collect(),
    };
    DefectMap::new([width, height], defects).unwrap()
}

/// Tries every way to lay each row, given those of the row above.
fn fits_by_search(map: &DefectMap, [width, height]: [usize; 2]) -> bool {
    let [columns, rows] = map.size();
    let ways = |y: u32| {
        let subsets = (0_u32..1 << columns).map(|set| (0..columns).filter(|x| set >> x & 1 == 1).collect::<Vec<_>>());
        let wired = |pair: &[u32]| pair[1] - pair[0] <= 3 && !(pair[1] == pair[0] + 1 && map.is_cut_east([pair[0], y]));
        let legal = |row: &Vec<u32>| row.windows(2).all(wired) && row.iter().all(|&x| !map.is_dead([x, y]));
        subsets.filter(|row| row.len() == width).filter(legal).collect::<Vec<_>>()
    };
    (0..=rows - height as u32).any(|top| {
        let last = (top + 1..top + height as u32).fold(ways(top), |above, y| {
            let joined = |north: &Vec<u32>, row: &Vec<u32>| north.iter().zip(row).all(|(a, b)| a.abs_diff(*b) <= 1);
            ways(y).into_iter().filter(|row| above.iter().any(|north| joined(north, row))).collect()
        });
        !last.is_empty()
    })
}

#[test]
fn every_binding_obeys_the_rules_and_every_suggestion_fits() {
    let (mut rng, target) = (ChaCha8Rng::seed_from_u64(1), Target::wse3());
    let mut outcomes = [0, 0];
    for _ in 0..200 {
        let side = [rng.random_range(8..32), rng.random_range(8..32)];
        let (dead, rects) = (rng.random_range(0..side[0] * side[1] / 8), rng.random_range(0..3));
        let map = wafer(&mut rng, side, dead, &[Direction::East, Direction::South].repeat(5), rects);
        let size = side.map(|side| rng.random_range(1..=side as usize));
        let placed = place(size, &map, &target);
        assert_eq!(placed.is_ok(), fits(size, &map, &target));
        outcomes[usize::from(placed.is_ok())] += 1;
        let size = placed.err().map_or(size, |fault| fault.largest.unwrap().map(|side| side as usize));
        let binding = place(size, &map, &target).unwrap();
        assert_eq!((binding.rows.len(), map.admit(&binding, size[0] as u32, &target)), (size[1], Ok(())));
    }
    assert!(outcomes.iter().all(|&count| count > 30), "{outcomes:?}");
}

#[test]
fn whatever_can_be_placed_is_placed() {
    let (mut rng, target) = (ChaCha8Rng::seed_from_u64(2), Target::wse3());
    for _ in 0..100 {
        let dead = rng.random_range(4..22);
        let map = wafer(&mut rng, [8, 6], dead, &[Direction::East; 3], 0);
        let sizes = (1..=8).flat_map(|width| (1..=6).map(move |height| [width, height]));
        let mut most = 0;
        for size in sizes {
            let possible = fits_by_search(&map, size);
            assert_eq!(fits(size, &map, &target), possible, "{size:?} on {:?}", map.listed());
            most = most.max(usize::from(possible) * size[0] * size[1]);
        }
        let [width, height] = place([8, 6], &map, &target).unwrap_err().largest.unwrap();
        assert_eq!((width * height) as usize, most);
    }
}

#[test]
fn a_dead_south_link_is_dodged_by_the_row_that_has_room() {
    for full_row in [0, 1] {
        let defects =
            Defects { pes: [[3, full_row]].into(), links: [([1, 0], Direction::South)].into(), ..Defects::default() };
        assert!(fits([3, 2], &DefectMap::new([4, 2], defects).unwrap(), &Target::wse3()));
    }
}

#[test]
fn repair_keeps_most_of_a_wafer_with_a_thousandth_dead() {
    for seed in 0..5 {
        let map = wafer(&mut ChaCha8Rng::seed_from_u64(seed), [400, 400], 160, &[], 0);
        let binding = place([394, 400], &map, &Target::wse3()).unwrap();
        assert_eq!(map.admit(&binding, 394, &Target::wse3()), Ok(()));
    }
}

#[test]
fn the_whole_logical_fabric_fits_a_wafer_with_a_thousandth_dead() {
    let target = Target::wse3();
    let map = wafer(&mut ChaCha8Rng::seed_from_u64(3), target.physical, 970, &[Direction::South; 50], 0);
    let binding = place(target.logical.map(|side| side as usize), &map, &target).unwrap();
    assert_eq!(map.admit(&binding, target.logical[0], &target), Ok(()));
    let refusal = place([763, 2], &map, &target).unwrap_err();
    assert!(refusal.to_string().contains("at most 762x1172") && refusal.remedy().contains("762x2"));
}

#[test]
fn a_position_with_no_flaw_and_no_seam_is_preferred() {
    // Column 10 of every row up to the first seam is dead, and so is all that lies more than 20 columns east.
    let target = Target::wse2();
    let defects = Defects { rects: [[10, 0, 1, 150], [20, 0, 180, 200]].into(), ..Defects::default() };
    let binding = place([16, 16], &DefectMap::new([200, 200], defects).unwrap(), &target).unwrap();
    assert_eq!(binding.top, target.reticle[1]);
    assert!(binding.rows.iter().all(|runs| runs == &[Run { x: 0, physical_x: 0 }]));
}
