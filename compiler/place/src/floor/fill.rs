//! Searches for the sizes at which regions of one height fill their wafers.
//!
//! Flawless wafers bound what each height can give, and take no time to lay out. Only the most promising heights are tried on the
//! real ones.

use std::collections::HashMap;
use std::sync::Mutex;

use waferc_fabric::defects::DefectMap;
use waferc_floorplan::floorplan;

use super::{Floor, MARGINS, Request};

const MOST_ROWS: u32 = 64;
/// Relays and the rim take rows, so on a flawed wafer each height is also tried at these shares of itself.
const LOWERED: [f64; 4] = [1.0, 0.99, 0.97, 0.94];
/// A height that gains takes about five layouts of a flawed wafer, and one that does not takes one.
const TRIED_HEIGHTS: usize = 16;

type Sizes = Vec<[u32; 2]>;

/// Whether regions of some sizes can be arranged: by whether they are wired, and whether the wafers have their flaws. A search asks for
/// nearly the same shares again and again, and so for many of the same sizes.
pub type Layouts = Mutex<HashMap<(Sizes, bool, bool), bool>>;

/// Words cross a region along each side in turn, so of two with one area the squarer is the faster.
fn worth(sizes: &Sizes) -> f64 {
    let [width, height] = [0, 1].map(|axis| sizes.iter().map(|size| f64::from(size[axis])).sum::<f64>());
    width * height * (width * height).sqrt().sqrt() / (width + height).sqrt()
}

impl Floor<'_> {
    /// Sizes that can be arranged, as large and as square as can be, with areas in the proportions of `shares`. Each is then made
    /// smaller by `trim`. Regions that are `wired` to each other need gutters.
    pub fn fill(
        &self,
        shares: &[f64],
        wired: bool,
        trim: &dyn Fn([usize; 2]) -> [usize; 2],
    ) -> Option<Vec<[usize; 2]>> {
        let (first, margins, most) =
            (&self.wafers[0], MARGINS[1].wired(wired), shares.iter().copied().fold(0.0, f64::max));
        let sized = |widest: u32, height: u32| {
            let size = |share: &f64| [(f64::from(widest) * share / most).ceil().max(1.0) as usize, height as usize];
            Sizes::from_iter(shares.iter().map(|share| trim(size(share)).map(|side| side as u32)))
        };
        let holds = |floor: &Floor, sizes: &Sizes| {
            let key = (sizes.clone(), wired, floor.wafers.iter().any(|wafer| !wafer.map.is_flawless()));
            let layouts = || self.layouts.lock().expect("nothing panics while it is held");
            if let Some(&known) = layouts().get(&key) {
                return known;
            }
            let requests =
                Vec::from_iter(sizes.iter().map(|&size| Request { offers: vec![(size, 1.0)], ..Request::default() }));
            let holds = floorplan(&floor.problem(&requests, &[], (margins, 0), &Default::default())).is_some();
            layouts().insert(key, holds);
            holds
        };
        let (rows, is_flawed) = (first.map.size()[1], self.wafers.iter().any(|wafer| !wafer.map.is_flawless()));
        let mut heights = Vec::new();
        for count in 1..=MOST_ROWS.min(rows / 2) {
            let gutter = margins.gutters(rows / count)[1];
            let whole = f64::from(((rows + gutter) / count).saturating_sub(gutter));
            let lowered =
                LOWERED[..if is_flawed { LOWERED.len() } else { 1 }].iter().map(|share| (whole * share) as u32);
            heights.extend(lowered.map(|height| height.clamp(1, first.limit[1])));
        }
        let maps = Vec::from_iter(self.wafers.iter().map(|wafer| DefectMap::sound(wafer.map.size())));
        let (flawless, widths) = (Floor::new(&Vec::from_iter(&maps), self.target), Vec::from_iter(1..=first.limit[0]));
        let bound = |height: u32| {
            let widest =
                *widths[..widths.partition_point(|&widest| holds(&flawless, &sized(widest, height)))].last()?;
            Some((sized(widest, height), widest, height))
        };
        let mut bounds = Vec::from_iter(heights.into_iter().rev().filter_map(bound));
        bounds.sort_by(|a, b| worth(&b.0).total_cmp(&worth(&a.0)));
        bounds.dedup_by(|a, b| a.0 == b.0);
        let mut best = None::<Sizes>;
        for (tried, (_, widest, height)) in bounds.into_iter().enumerate() {
            let mut rivals = Vec::from_iter((1..=widest).rev().map(|widest| sized(widest, height)));
            rivals.dedup();
            rivals.retain(|sizes| best.as_ref().is_none_or(|best| worth(sizes) > worth(best)));
            if rivals.is_empty() || tried >= TRIED_HEIGHTS && best.is_some() {
                break;
            }
            // The answer tends to lie near the bound, or else there is none.
            let is_open = best.is_none() || holds(self, &rivals[rivals.len() - 1]);
            let found = is_open.then(|| first_true(rivals.len(), |at| holds(self, &rivals[at]))).flatten();
            best = found.map(|at| rivals.swap_remove(at)).or(best);
        }
        Some(best?.iter().map(|size| size.map(|side| side as usize)).collect())
    }
}

/// The least number below `count` that passes a test which all after it pass too. It is sought from the start, in growing steps.
fn first_true(count: usize, test: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut low, mut high, mut reach) = (0, count, 0);
    while low < high {
        let middle = low + reach.min((high - low) / 2);
        if test(middle) {
            high = middle
        } else {
            low = middle + 1
        }
        reach = 4 * reach.min(count) + 3;
    }
    (high < count).then_some(high)
}
