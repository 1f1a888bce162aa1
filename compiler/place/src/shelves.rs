//! Lays a chain of regions out in rows, back and forth across one wafer after another.
//!
//! It is for programs that fill their wafers with many like stages. Each region lies next to the one before it, and the
//! work follows the number of regions, where the floorplanner's would grow with its square.

use waferc_fabric::binding::Binding;
use waferc_fabric::defects::DefectMap;
use waferc_fabric::target::Target;

use crate::{Rect, holes, place_in};

/// The columns for repair, as multiples of what the density of flaws suggests.
const CAUTIONS: [u32; 3] = [1, 2, 4];
/// A row needs about so many spare columns for each flaw that it is expected to have.
const SPARE_A_FLAW: f64 = 10.0;
const MOST_SHELVES: u32 = 64;
const MOST_FLOORPLANNED: usize = 16;

struct Wafer<'a> {
    map: &'a DefectMap,
    holes: Vec<Rect>,
    /// Of the flaws that spare wires repair.
    density: f64,
    limit: [u32; 2],
}

pub struct Shelves<'a>(Vec<Wafer<'a>>);

/// The columns to the west of a region for wires, and the rows to its south.
fn gutters(height: u32) -> [u32; 2] {
    [(height / 8).clamp(2, 4), (height / 16).clamp(1, 4)]
}

impl<'a> Shelves<'a> {
    pub fn new(maps: &[&'a DefectMap], target: &Target) -> Self {
        let wafer = |&map: &&'a DefectMap| {
            let flaws = (map.listed().pes.len() + map.listed().links.len() + map.listed().rects.len()) as f64;
            let density = flaws / (f64::from(map.size()[0]) * f64::from(map.size()[1]));
            Wafer { map, holes: holes(map), density, limit: map.limit(target) }
        };
        Self(maps.iter().map(wafer).collect())
    }

    /// Whether these regions are a case for shelves: too many for the floorplanner, or too crowded.
    pub fn suit(sizes: &[[u32; 2]], maps: &[&DefectMap], target: &Target) -> bool {
        let area = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let (pes, wafer) = (sizes.iter().copied().map(area).sum::<u64>(), area(maps[0].limit(target)));
        sizes.len() > MOST_FLOORPLANNED || 2 * pes > wafer && sizes.iter().all(|size| size[1] == sizes[0][1])
    }

    /// A binding for each region, in order, if they all find room.
    pub fn bind(&self, sizes: &[[u32; 2]]) -> Option<Vec<Binding>> {
        CAUTIONS.into_iter().find_map(|caution| {
            let bind = |(&size, (number, rect)): (&[u32; 2], (u32, Rect))| {
                Some(Binding { number, ..place_in(size, rect, self.0[number as usize].map)? })
            };
            sizes.iter().zip(self.lay(sizes, caution)?).map(bind).collect()
        })
    }

    /// Sizes that can be bound, as large and as square as can be, with areas in the proportions of `shares`. Each is
    /// then made smaller by `trim`.
    pub fn fill(&self, shares: &[f64], trim: &dyn Fn([usize; 2]) -> [usize; 2]) -> Option<Vec<[usize; 2]>> {
        let (most, [_, rows]) = (shares.iter().copied().fold(0.0, f64::max), self.0[0].map.size());
        let heights = (1..=MOST_SHELVES.min(rows / 2)).map(|count| {
            let gutter = gutters(rows / count)[1];
            ((rows + gutter) / count).saturating_sub(gutter).clamp(1, self.0[0].limit[1])
        });
        CAUTIONS.into_iter().find_map(|caution| {
            let widest = |height: u32| {
                let sizes = |widest: u32| {
                    let size =
                        |share: &f64| [(f64::from(widest) * share / most).ceil().max(1.0) as usize, height as usize];
                    Vec::from_iter(shares.iter().map(|share| trim(size(share)).map(|side| side as u32)))
                };
                let widths = Vec::from_iter(1..=self.0[0].limit[0]);
                let fitting = widths.partition_point(|&widest| self.lay(&sizes(widest), caution).is_some());
                widths[..fitting].last().map(|&widest| sizes(widest))
            };
            // Words cross a region along each side in turn, so of two with one area the squarer is the faster.
            let worth = |sizes: &Vec<[u32; 2]>| {
                let [width, height] = [0, 1].map(|axis| sizes.iter().map(|size| f64::from(size[axis])).sum::<f64>());
                width * height * (width * height).sqrt().sqrt() / (width + height).sqrt()
            };
            let best = heights.clone().filter_map(widest).max_by(|a, b| worth(a).total_cmp(&worth(b)))?;
            self.bind(&best).map(|_| best.iter().map(|size| size.map(|side| side as usize)).collect())
        })
    }

    /// The wafer of each region, and the rectangle that it has for itself and its repair.
    fn lay(&self, sizes: &[[u32; 2]], caution: u32) -> Option<Vec<(u32, Rect)>> {
        let tallest = sizes.iter().map(|size| size[1]).max()?;
        let ([west, south], mut places) = (gutters(tallest), Vec::new());
        for (number, Wafer { map, holes, density, limit }) in (0..).zip(&self.0) {
            let ([columns, rows], mut pes) = (map.size(), u64::from(limit[0]) * u64::from(limit[1]));
            for (shelf, top) in (0..(rows + 1).saturating_sub(tallest)).step_by((tallest + south) as usize).enumerate()
            {
                // Columns count from the end at which the shelf starts.
                let turned = |x: u32, width: u32| if shelf % 2 == 0 { x } else { columns - x - width };
                let met = holes.iter().filter(|hole| hole[1] < top + tallest && top < hole[1] + hole[3]);
                let (met, mut start) = (Vec::from_iter(met.map(|&[x, _, width, _]| (turned(x, width), width))), 0);
                while let Some(&[width, height]) = sizes.get(places.len()) {
                    let expected = 1 + (SPARE_A_FLAW * density * f64::from(width)).ceil() as u32;
                    let (span, area) = (
                        west + width + if *density > 0.0 { caution * expected } else { 0 },
                        u64::from(width) * u64::from(height),
                    );
                    if start + span > columns || area > pes || width > limit[0] || height > limit[1] {
                        break;
                    } else if let Some((x, width)) =
                        met.iter().find(|&&(x, width)| x < start + span && start < x + width)
                    {
                        start = x + width;
                        continue;
                    }
                    places.push((number, [turned(start, span) + west, top, span - west, height]));
                    (start, pes) = (start + span, pes - area);
                }
            }
        }
        (places.len() == sizes.len()).then_some(places)
    }
}
