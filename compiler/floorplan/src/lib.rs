//! Picks a shape and a position for each of some connected blocks, for the least time of the slowest plus traffic times
//! distance.
//!
//! The blocks are put in a line that keeps neighbours close, and that line is laid in rows. With effort to spend, a table says
//! which rectangles each run of the line can be sliced into, within a limit on time. The limit is searched for, and annealing
//! chooses among the slicings that fit, and among the orders of the rows. Every search is seeded and bounded by work, so a problem always gets the same plan.

mod anneal;
mod cost;
mod order;
mod reorder;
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
    /// The moves of annealing that all trials may make together. With none, the blocks lie in rows, in their own order.
    pub effort: usize,
    /// What rows are laid on. By default that is one even sheet of `size`.
    pub ground: Option<Ground<'a>>,
}

/// Sheets on which a block may need more room than its shape, as it stretches round what is in its way.
pub struct Ground<'a> {
    /// The first has the problem's holes.
    pub sheets: Vec<Sheet>,
    pub room: Box<Room<'a>>,
}

/// What a block takes at a site, if it can lie there.
pub type Room<'a> = dyn Fn(Site) -> Option<Taken> + Sync + 'a;

/// Where a block is tried in a row.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub block: usize,
    /// Its place if it needs no more than its shape. It may stretch south, and the way that the row runs.
    pub even: Placement,
    pub is_westward: bool,
    /// The block before it in the row.
    pub after: Option<Placement>,
}

impl Site {
    /// What the block takes where nothing is in its way.
    pub fn taken_evenly(self) -> Taken {
        Taken { placement: self.even, advance: self.even.shape.size[0], load: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sheet {
    pub size: [u32; 2],
    /// The most that the loads of its blocks may add up to.
    pub capacity: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Taken {
    /// The rectangle round all of it.
    pub placement: Placement,
    /// How far on the next block may start. A ragged edge lets that reach into the rectangle.
    pub advance: u32,
    pub load: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub sheet: usize,
    pub at: [u32; 2],
    pub shape: Shape,
    /// If the ground's `room` has stretched it, the number that it gave to that.
    pub fit: Option<usize>,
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
