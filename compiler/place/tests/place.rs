//! Placement, held against the rules and against exhaustive search.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use waferc_fabric::artifact::validate::check_binding;
use waferc_fabric::binding::Run;
use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::routing::Direction;
use waferc_formats::target::{wse2, wse3};
use waferc_place::{Floor, Request, fits, holes, largest_within, moved, place, place_in, remap};

fn wafer(rng: &mut ChaCha8Rng, [width, height]: [u32; 2], dead: u32, links: &[Direction], rects: u32) -> DefectMap {
    let mut at = |margin: u32| [rng.random_range(0..width - margin), rng.random_range(0..height - margin)];
    let defects = Defects {
        pes: (0..dead).map(|_| at(0)).collect(),
        links: links.iter().map(|&toward| (at(1), toward)).collect(),
        rects: (0..rects).map(|_| at(5)).map(|[x, y]| [x, y, 6, 6]).collect(),
    };
    DefectMap::new([width, height], defects).unwrap()
}

fn aged(map: &DefectMap, dead: impl IntoIterator<Item = [u32; 2]>) -> DefectMap {
    let mut defects = map.listed().clone();
    defects.pes.extend(dead);
    DefectMap::new(map.size(), defects).unwrap()
}

/// Tries every way to lay each row, given those of the row above, and gives the least sum of the PEs' costs.
fn search(map: &DefectMap, [width, height]: [usize; 2], cost: impl Fn([u32; 2], [u32; 2]) -> usize) -> Option<usize> {
    let [columns, rows] = map.size();
    let ways = |y: u32| {
        let subsets = (0_u32..1 << columns).map(|set| (0..columns).filter(|x| set >> x & 1 == 1).collect::<Vec<_>>());
        let wired = |pair: &[u32]| pair[1] - pair[0] <= 3 && !(pair[1] == pair[0] + 1 && map.is_cut_east([pair[0], y]));
        let legal = |row: &Vec<u32>| row.windows(2).all(wired) && row.iter().all(|&x| !map.is_dead([x, y]));
        subsets.filter(|row| row.len() == width).filter(legal).collect::<Vec<_>>()
    };
    let cheapest_from = |top: u32| {
        let last = (top..top + height as u32).fold(vec![(Vec::new(), 0)], |above: Vec<(Vec<u32>, usize)>, y| {
            let extend = |row: Vec<u32>| {
                let joined = above.iter().filter(|(north, _)| north.iter().zip(&row).all(|(a, b)| a.abs_diff(*b) <= 1));
                let own: usize = (0..).zip(&row).map(|(x, &column)| cost([x, y - top], [column, y])).sum();
                joined.map(|(_, sum)| sum + own).min().map(|sum| (row, sum))
            };
            ways(y).into_iter().filter_map(extend).collect()
        });
        last.into_iter().map(|(_, sum)| sum).min()
    };
    (0..=rows - height as u32).filter_map(cheapest_from).min()
}

#[test]
fn every_binding_obeys_the_rules_and_every_suggestion_fits() {
    let (mut rng, target) = (ChaCha8Rng::seed_from_u64(1), wse3());
    let mut outcomes = [0; 3];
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
        assert_eq!((binding.height() as usize, map.admit(&binding, size[0] as u32, &target)), (size[1], Ok(())));
        assert_eq!(check_binding(&binding, size[0] as u32, size[1] as u32), Ok(()));
        outcomes[2] += usize::from(!binding.relays.is_empty());
    }
    assert!(outcomes.iter().all(|&count| count > 5), "{outcomes:?}");
}

#[test]
fn whatever_can_be_placed_without_relays_is_placed_without() {
    let (mut rng, target) = (ChaCha8Rng::seed_from_u64(2), wse3());
    for _ in 0..100 {
        let dead = rng.random_range(4..22);
        let map = wafer(&mut rng, [8, 6], dead, &[Direction::East; 3], 0);
        let sizes = (1..=8).flat_map(|width| (1..=6).map(move |height| [width, height]));
        let mut most = 0;
        for size in sizes {
            let possible = search(&map, size, |_, _| 0).is_some();
            let is_plain = place(size, &map, &target).is_ok_and(|binding| binding.relays.is_empty());
            assert_eq!(is_plain, possible, "{size:?} on {:?}", map.listed());
            most = most.max(usize::from(possible) * size[0] * size[1]);
        }
        let [width, height] = place([8, 6], &map, &target).unwrap_err().largest.unwrap();
        assert!((width * height) as usize >= most);
    }
}

#[test]
fn a_dead_south_link_is_dodged_by_the_row_that_has_room() {
    for full_row in [0, 1] {
        let defects =
            Defects { pes: [[3, full_row]].into(), links: [([1, 0], Direction::South)].into(), ..Defects::default() };
        assert!(fits([3, 2], &DefectMap::new([4, 2], defects).unwrap(), &wse3()));
    }
}

#[test]
fn repair_keeps_most_of_a_wafer_with_a_thousandth_dead() {
    for seed in 0..5 {
        let map = wafer(&mut ChaCha8Rng::seed_from_u64(seed), [400, 400], 160, &[], 0);
        let binding = place([394, 400], &map, &wse3()).unwrap();
        assert_eq!(map.admit(&binding, 394, &wse3()), Ok(()));
    }
}

#[test]
fn the_whole_logical_fabric_fits_a_wafer_with_a_thousandth_dead() {
    let target = wse3();
    let map = wafer(&mut ChaCha8Rng::seed_from_u64(3), target.physical, 970, &[Direction::South; 50], 0);
    let binding = place(target.logical.map(|side| side as usize), &map, &target).unwrap();
    assert_eq!(map.admit(&binding, target.logical[0], &target), Ok(()));
    let refusal = place([763, 2], &map, &target).unwrap_err();
    assert!(refusal.to_string().contains("at most 762x1172") && refusal.remedy().contains("762x2"));
}

#[test]
fn a_position_with_no_flaw_and_no_seam_is_preferred() {
    // Column 10 of every row up to the first seam is dead, and so is all that lies more than 20 columns east.
    let target = wse2();
    let defects = Defects { rects: [[10, 0, 1, 150], [20, 0, 180, 200]].into(), ..Defects::default() };
    let binding = place([16, 16], &DefectMap::new([200, 200], defects).unwrap(), &target).unwrap();
    assert_eq!(binding.top, target.reticle[1]);
    assert!(binding.rows.iter().all(|runs| runs == &[Run { x: 0, physical_x: 0 }]));
}

#[test]
fn only_what_no_wire_crosses_is_a_hole() {
    let defects = Defects {
        pes: [[0, 0], [1, 0], [5, 1], [6, 1], [7, 1], [9, 6]].into(),
        rects: [[2, 3, 4, 2], [8, 3, 2, 3]].into(),
        ..Defects::default()
    };
    let map = DefectMap::new([12, 8], defects).unwrap();
    assert_eq!(holes(&map), [[5, 1, 3, 1], [2, 3, 4, 2]]);
    assert_eq!(place_in([4, 1], [4, 1, 7, 1], &map), None);
    let binding = place_in([4, 2], [6, 3, 6, 5], &map).unwrap();
    assert_eq!((binding.physical(1, 0), binding.physical(2, 0)), ([7, 3], [10, 3]));
}

#[test]
fn the_largest_region_gives_up_only_the_rows_and_columns_of_a_dead_reticle() {
    let target = wse3();
    let defects = Defects { rects: [[335, 860, 67, 172]].into(), ..Defects::default() };
    let map = DefectMap::new(target.physical, defects).unwrap();
    assert_eq!(largest_within(target.logical, &map, &target), Some([804 - 67, 1204 - 172]));
}

#[test]
fn after_one_new_dead_pe_no_binding_moves_fewer() {
    let (mut rng, target) = (ChaCha8Rng::seed_from_u64(4), wse3());
    let mut outcomes = [0, 0];
    for _ in 0..300 {
        let map = wafer(&mut rng, [9, 6], 5, &[Direction::East; 2], 0);
        let [width, height] = [rng.random_range(2..8), rng.random_range(1..=6)];
        let size = [width as usize, height as usize];
        let Ok(old) = place(size, &map, &target) else { continue };
        assert_eq!(remap(&old, width, &map, &target), Ok(old.clone()));
        let map = aged(&map, [old.physical(rng.random_range(0..width), rng.random_range(0..height))]);
        let new = remap(&old, width, &map, &target).ok();
        if [Some(&old), new.as_ref()].into_iter().flatten().any(|binding| !binding.relays.is_empty()) {
            continue;
        }
        let fewest = search(&map, size, |[x, y], at| usize::from(old.physical(x, y) != at));
        assert_eq!(new.as_ref().map(|new| moved(&old, new, width)), fewest, "{size:?} on {:?}", map.listed());
        outcomes[usize::from(new.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 5), "{outcomes:?}");
}

#[test]
fn a_remap_onto_any_wafer_obeys_the_rules_and_succeeds_where_a_placement_does() {
    let (mut rng, target) = (ChaCha8Rng::seed_from_u64(5), wse3());
    let links = [Direction::East, Direction::South].repeat(4);
    for round in 0..300 {
        let first = wafer(&mut rng, [24, 20], 12, &links, 0);
        let size = [rng.random_range(1..22), rng.random_range(1..18)];
        let Ok(old) = place(size, &first, &target) else { continue };
        let side = if round % 2 == 0 { [24, 20] } else { [rng.random_range(8..30), rng.random_range(8..30)] };
        let other = wafer(&mut rng, side, 8, &links, round % 3 / 2);
        let map = if round % 2 == 0 { aged(&first, other.listed().pes.clone()) } else { other };
        match remap(&old, size[0] as u32, &map, &target) {
            Ok(new) => assert_eq!((map.admit(&new, size[0] as u32, &target), new.wafer), (Ok(()), map.size())),
            Err(_) => assert!(!fits(size, &map, &target)),
        }
    }
}

#[test]
fn a_new_hole_moves_only_the_rows_up_to_the_nearer_edge_and_the_pes_round_it() {
    let map = DefectMap::sound([110, 110]);
    let old = place_in([100, 100], [5, 5, 100, 100], &map).unwrap();
    for (row, rows_moved) in [(15, 11), (95, 10)] {
        let map = aged(&map, [50, 51, 52].map(|x| [x, row]));
        let new = remap(&old, 100, &map, &wse3()).unwrap();
        assert_eq!((map.admit(&new, 100, &wse3()), new.relays.rows.len()), (Ok(()), 1));
        assert!((100 * rows_moved..100 * rows_moved + 120).contains(&moved(&old, &new, 100)), "{row}");
    }
}

#[test]
fn regions_fill_flawed_wafers_across_small_holes_and_round_large_ones() {
    let (mut rng, target) = (ChaCha8Rng::seed_from_u64(6), wse3());
    for round in 0..12 {
        let mut defects = wafer(&mut rng, [200, 240], 100, &[Direction::South; 5], 0).listed().clone();
        defects.rects.extend((0..12).map(|_| [rng.random_range(0..190), rng.random_range(0..240), 3, 1]));
        defects.rects.insert([rng.random_range(0..170), rng.random_range(0..200), 30, 40]);
        let map = DefectMap::new([200, 240], defects).unwrap();
        let (wafers, count) = (1 + round % 2, rng.random_range(20..60));
        let floor = Floor::new(&[&map; 2][..wafers], &target);
        let sizes = floor.fill(&vec![1.0; count], false, &|size| size).unwrap();
        let ask =
            |size: &[usize; 2]| Request { offers: vec![(size.map(|side| side as u32), 1.0)], ..Request::default() };
        let picks = floor.arrange(&Vec::from_iter(sizes.iter().map(ask)), &[], &|_| true).unwrap();
        let (mut taken, width) = (std::collections::BTreeSet::new(), sizes[0][0] as u32);
        for (_, binding) in &picks {
            assert_eq!(map.admit(binding, width, &target), Ok(()));
            let mut spanned = binding.spans(width).flat_map(|[x, y, across, _]| (x..x + across).map(move |x| [x, y]));
            assert!(spanned.all(|at| taken.insert((binding.number, at))), "round {round}");
        }
        let share = (count * sizes[0][0] * sizes[0][1]) as f64 / (wafers * 200 * 240) as f64;
        assert!(share > 0.7 && picks.iter().any(|pick| !pick.1.relays.is_empty()), "round {round}: {share}");
    }
}

#[test]
fn distant_faults_each_take_their_nearer_side() {
    let map = DefectMap::new([24, 8], Defects::default()).unwrap();
    let old = place_in([20, 8], [2, 0, 20, 8], &map).unwrap();
    let new = remap(&old, 20, &aged(&map, [[3, 1], [19, 6]]), &wse3()).unwrap();
    assert_eq!(moved(&old, &new, 20), 2 + 3);
}
