//! Chooses where on the wafer a region goes.
//!
//! Every position gets an estimate, in constant time; the most promising are then really placed, within a budget of
//! work. Ties go north, then west, so the choice depends on nothing but the map.

use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;

use crate::band::{Band, band_at};

/// How many PEs all the trial placements may cover together.
const TRIAL_PES: usize = 1 << 20;
const FEWEST_TRIALS: usize = 4;

/// What a placement's links pay beyond those of a flawless reticle, summed over all of them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    cycles: u64,
    pitches: u64,
    seams: u64,
}

impl Cost {
    fn new(pitches: u64, seams: u64, target: &Target) -> Self {
        let cycles = pitches * u64::from(target.spare_pitch_cycles) + seams * u64::from(target.seam_cycles);
        Self { cycles, pitches, seams }
    }

    fn of(band: &Band, target: &Target) -> Self {
        let (mut pitches, mut seams) = (0, 0);
        let rows = band.rows();
        let seams_between = |a: u32, b: u32, axis: usize| (a / target.reticle[axis]).abs_diff(b / target.reticle[axis]);
        for (y, row) in (band.top()..).zip(rows) {
            let (first, last) = (row[0], row[row.len() - 1]);
            pitches += u64::from(last + 1 - first) - row.len() as u64;
            seams += u64::from(seams_between(first, last, 0));
            for (&north, &south) in row.iter().zip(rows.get((y + 1 - band.top()) as usize).into_iter().flatten()) {
                pitches += u64::from(north.abs_diff(south));
                seams += u64::from(seams_between(north, south, 0) + seams_between(y, y + 1, 1));
            }
        }
        Self::new(pitches, seams, target)
    }
}

/// The cheapest placement found, which is no worse than `known`.
pub fn cheapest<'a>(map: &'a DefectMap, size: [u32; 2], target: &Target, known: Band<'a>) -> Band<'a> {
    let mut best = (Cost::of(&known, target), known);
    if best.0 == Cost::default() {
        return best.1;
    }
    for (_, top, left) in promising(map, size, target) {
        // A region that has to slide further than this is found from a position further east.
        let right = map.size()[0].min(left + 2 * size[0] + 2);
        let Some(band) = band_at(map, size, left..right, top) else { continue };
        let cost = Cost::of(&band, target);
        if cost < best.0 {
            best = (cost, band);
        }
        if cost == Cost::default() {
            break;
        }
    }
    best.1
}

/// The estimate, top and left of the positions worth a trial, best first.
fn promising(map: &DefectMap, [width, height]: [u32; 2], target: &Target) -> Vec<(Cost, u32, u32)> {
    let [columns, rows] = map.size();
    let trials = (TRIAL_PES / (width as usize * height as usize)).max(FEWEST_TRIALS);
    let flawed = |at: [u32; 2]| u64::from(map.is_dead(at) || map.is_cut_east(at) || map.is_cut_south(at));
    let seams = |start: u32, length: u32, reticle: u32| u64::from((start + length - 1) / reticle - start / reticle);
    // The flaws in each column of the window's rows, and then in the window, slide with it.
    let mut in_column: Vec<u64> = (0..columns).map(|x| (0..height - 1).map(|y| flawed([x, y])).sum()).collect();
    let mut best = std::collections::BinaryHeap::new();
    for top in 0..=rows - height {
        (0..).zip(&mut in_column).for_each(|(x, flaws)| *flaws += flawed([x, top + height - 1]));
        let mut flaws: u64 = in_column[..width as usize - 1].iter().sum();
        let seams_down = seams(top, height, target.reticle[1]) * u64::from(width);
        for left in 0..=columns - width {
            flaws += in_column[(left + width - 1) as usize];
            let seams_across = seams(left, width, target.reticle[0]) * u64::from(height);
            // A shifted row pays a diagonal above and below for half its length, on average.
            let candidate = (Cost::new(flaws * u64::from(width), seams_down + seams_across, target), top, left);
            if candidate.0 == Cost::default() {
                return vec![candidate];
            }
            if best.len() < trials {
                best.push(candidate);
            } else if let Some(mut worst) = best.peek_mut().filter(|worst| candidate < **worst) {
                *worst = candidate;
            }
            flaws -= in_column[left as usize];
        }
        (0..).zip(&mut in_column).for_each(|(x, flaws)| *flaws -= flawed([x, top]));
    }
    best.into_sorted_vec()
}
