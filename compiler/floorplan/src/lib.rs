//! Picks a shape and a position for each of some connected blocks, for the least time of the slowest plus traffic times
//! distance.
//!
//! The blocks are put in a line that keeps neighbours close. For a limit on time, a table says which rectangles each run of
//! that line can be sliced into. The limit is searched for, and annealing chooses among the slicings that fit. Every search
//! is seeded and bounded by work, so a problem always gets the same plan.

mod anneal;
mod cost;
mod order;
mod rows;
mod search;
mod slicing;

pub use search::floorplan;

/// x, y, width and height.
pub type Rect = [u32; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub size: [u32; 2],
    pub time: f64,
    /// The caller's own name for it.
    pub tag: u64,
}

pub struct Block<'a> {
    /// Shapes that take no longer than this. Slower ones are ignored, so a list may be given whole.
    pub shapes: Box<dyn Fn(f64) -> Vec<Shape> + Sync + 'a>,
    /// Its north-west corner, if that is settled. It then takes its fastest shape that fits there.
    pub pin: Option<[u32; 2]>,
    /// The weight of its distance from the east or west edge, where the host is.
    pub io: f64,
    /// The weight of its own links: it pays that for each cycle that a seam or a flaw adds to a way across it.
    pub heat: f64,
}

impl<'a> Block<'a> {
    pub fn new(shapes: impl Fn(f64) -> Vec<Shape> + Sync + 'a) -> Self {
        Self { shapes: Box::new(shapes), pin: None, io: 0.0, heat: 0.0 }
    }
}

/// Traffic between two blocks, which costs its weight for each step between their centres.
#[derive(Clone, Copy, Debug)]
pub struct Connection {
    pub ends: [usize; 2],
    pub weight: f64,
}

#[derive(Default)]
pub struct Problem<'a> {
    pub size: [u32; 2],
    pub blocks: Vec<Block<'a>>,
    pub connections: Vec<Connection>,
    pub time_weight: f64,
    /// What no block may touch.
    pub holes: Vec<Rect>,
    /// The distance between seams along each axis, and the steps that crossing one is worth.
    pub seams: Option<([u32; 2], f64)>,
    /// Positions that a block may cover, at the price of a detour of this many steps.
    pub flaws: (Vec<[u32; 2]>, f64),
    /// The moves of annealing that all trials may make together.
    pub effort: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub at: [u32; 2],
    pub shape: Shape,
}

impl Placement {
    pub fn rect(&self) -> Rect {
        [self.at[0], self.at[1], self.shape.size[0], self.shape.size[1]]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub placements: Vec<Placement>,
    pub cost: f64,
}

pub fn overlap(a: Rect, b: Rect) -> bool {
    (0..2).all(|axis| a[axis] < b[axis] + b[axis + 2] && b[axis] < a[axis] + a[axis + 2])
}
