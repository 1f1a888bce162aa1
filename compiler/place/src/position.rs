//! Chooses where on the wafer a region goes.
//!
//! Every position gets an estimate, in constant time; the most promising are then really placed, within a budget of
//! work. Ties go north, then west, so the choice depends on nothing but the map.

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;

use crate::band::{Spanning, band_at};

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

    /// A relay makes a whole hop of what would be an extra pitch.
    fn of(binding: &Binding, width: u32, target: &Target) -> Self {
        let (mut pitches, mut seams, mut above) = (0, 0, Vec::new());
        let seams_between = |a: u32, b: u32, axis: usize| (a / target.reticle[axis]).abs_diff(b / target.reticle[axis]);
        for (row, [west, y, across, _]) in (0..).zip(binding.spans(width)) {
            if !binding.is_relay_row(row) {
                pitches += u64::from(across - width);
                seams += u64::from(seams_between(west, west + across - 1, 0));
            }
            let own = Vec::from_iter(binding.columns(row, width));
            for (&north, &south) in above.iter().zip(&own) {
                pitches += u64::from(south.abs_diff(north));
                seams += u64::from(seams_between(north, south, 0) + seams_between(y - 1, y, 1));
            }
            above = own;
        }
        let cost = Self::new(pitches - binding.relays.across.len() as u64, seams, target);
        Self { cycles: cost.cycles + binding.relay_count(width) * u64::from(target.hop_cycles), ..cost }
    }
}

/// The cheapest placement found, which is no worse than `known`. It has relays only if that has.
pub fn cheapest(map: &DefectMap, size: [u32; 2], target: &Target, known: Binding) -> Binding {
    let spannings = if known.relays.is_empty() { &Spanning::ALL[..1] } else { &Spanning::ALL[1..] };
    let mut best = (Cost::of(&known, size[0], target), known);
    if best.0 == Cost::default() {
        return best.1;
    }
    for (_, top, left) in promising(map, size, target) {
        // A region that has to slide further than this is found from a position further east.
        let within = [left..map.size()[0].min(left + 2 * size[0] + 2), top..map.size()[1]];
        for band in spannings.iter().filter_map(|&spanning| band_at(map, size, within.clone(), spanning)) {
            let binding = band.binding();
            let cost = Cost::of(&binding, size[0], target);
            if cost < best.0 {
                best = (cost, binding);
            }
        }
        if best.0 == Cost::default() {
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
