//! The planner of all-to-allv that generated programs run, for the compiler to run too.

#![allow(unsafe_code, reason = "it calls `runtime/skew.cc`")]

use std::ffi::c_void;
use std::sync::Arc;

/// `kGrain` in `skew.h`.
pub const GRAIN: u64 = 16;

/// A way from one rank to another.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path {
    pub relays: Vec<u32>,
    pub links: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// A message of up to so many bytes takes one path.
    pub whole_bytes: u32,
    /// What a round of a pipeline costs, beside its bytes.
    pub round_us: f64,
    /// The chunks of a pipeline, or 0 to choose them from the counts.
    pub chunks: u32,
}

/// The paths between all pairs of ranks, in the words that the planner reads.
#[derive(Clone, Debug)]
pub struct Routes {
    ranks: usize,
    words: Arc<[u32]>,
}

impl Routes {
    /// `rates` are the links' bytes a microsecond. `paths` gives those from one rank to another, in the order that `skew.h`
    /// asks. A pair with none is never planned for.
    pub fn new(
        ranks: usize,
        rates: &[f64],
        settings: Settings,
        mut paths: impl FnMut(usize, usize) -> Vec<Path>,
    ) -> Self {
        let (mut first_paths, mut lists) = (vec![0], [(vec![0], Vec::new()), (vec![0], Vec::new())]);
        for (from, to) in (0..ranks * ranks).map(|pair| (pair / ranks, pair % ranks)) {
            for Path { relays, links } in paths(from, to) {
                let within = |items: &[u32], count| items.iter().all(|&item| (item as usize) < count);
                assert!(within(&relays, ranks) && within(&links, rates.len()) && !links.is_empty());
                for ((starts, items), list) in lists.iter_mut().zip([relays, links]) {
                    items.extend(list);
                    starts.push(items.len() as u32);
                }
            }
            first_paths.push(lists[0].0.len() as u32 - 1);
        }
        let bits = |value: f64| (value as f32).to_bits();
        let head = [ranks as u32, settings.chunks, settings.whole_bytes, bits(settings.round_us), rates.len() as u32];
        let lists = lists.into_iter().flat_map(|(starts, items)| starts.into_iter().chain(items));
        Self {
            ranks,
            words: head.into_iter().chain(rates.iter().copied().map(bits)).chain(first_paths).chain(lists).collect(),
        }
    }

    pub fn words(&self) -> &[u32] {
        &self.words
    }
}

/// As in `skew.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Leg {
    pub round: u32,
    pub from: u32,
    pub to: u32,
    pub origin: u32,
    pub destination: u32,
    pub offset: u64,
    pub bytes: u64,
    pub source: u64,
    pub target: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct AllToAllPlan<'a> {
    /// By round.
    pub legs: &'a [Leg],
    pub scratch_bytes: u64,
    /// How long the busiest link is busy.
    pub peak_us: f64,
}

#[repr(C)]
struct Planned {
    legs: *const Leg,
    count: u64,
    scratch_bytes: u64,
    peak_us: f64,
}

unsafe extern "C" {
    fn waferc_skew_new(table: *const u32) -> *mut c_void;
    fn waferc_skew_free(planner: *mut c_void);
    fn waferc_skew_plan(planner: *mut c_void, bytes: *const u64, grain: u64, rank: i32) -> Planned;
}

/// It remembers its last plan, and keeps to it unless another is clearly better.
pub struct Planner {
    routes: Routes,
    inner: *mut c_void,
}

// SAFETY: the planner behind the pointer belongs to this value alone, and has no state that is bound to a thread.
unsafe impl Send for Planner {}

impl Planner {
    pub fn new(routes: &Routes) -> Self {
        // SAFETY: `Routes::new` wrote the table, with every index in range, and the clone shares it and keeps it alive.
        Self { routes: routes.clone(), inner: unsafe { waferc_skew_new(routes.words.as_ptr()) } }
    }

    /// `bytes` has a row for each source, and messages are cut at multiples of `grain`. Gives one rank's legs, or all.
    pub fn plan(&mut self, bytes: &[u64], grain: u64, rank: Option<usize>) -> AllToAllPlan<'_> {
        assert!(bytes.len() == self.routes.ranks.pow(2) && grain > 0 && rank.unwrap_or(0) < self.routes.ranks);
        // SAFETY: the planner is alive, and its arguments are as it needs them.
        let planned =
            unsafe { waferc_skew_plan(self.inner, bytes.as_ptr(), grain, rank.map_or(-1, |rank| rank as i32)) };
        // SAFETY: the legs are the planner's until its next call, which the borrow of `self` puts off.
        let legs = if planned.count == 0 {
            &[]
        } else {
            unsafe { std::slice::from_raw_parts(planned.legs, planned.count as usize) }
        };
        AllToAllPlan { legs, scratch_bytes: planned.scratch_bytes, peak_us: planned.peak_us }
    }
}

impl Drop for Planner {
    fn drop(&mut self) {
        // SAFETY: it was made by `new`, and is freed once.
        unsafe { waferc_skew_free(self.inner) }
    }
}
