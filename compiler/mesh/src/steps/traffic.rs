//! The words that one run of a step moves, as its layouts imply. Where data decides, none are counted.

use waferc_ir::Axis;
use waferc_ir::dist::Placed;

/// As in a `Note`.
#[derive(Default)]
pub struct Traffic {
    pub ramp: f64,
    pub hops: [f64; 2],
    pub crossing: [f64; 2],
    pub reach: [f64; 2],
}

/// The lines of PEs that hold a tensor.
pub struct Lines {
    pub axis: Axis,
    pub count: f64,
    /// The PEs of each, and how many of those lie before the middle of the region.
    pub length: f64,
    pub before: f64,
    pub words: f64,
}

impl Lines {
    pub fn of(tensor: Placed<'_>, axis: Axis, size: [usize; 2]) -> Self {
        let holders = |axis: Axis| tensor.holders(axis, size);
        let (length, words) = (holders(axis).end, (tensor.tile_bytes() / 4) as f64);
        let before = length.min(size[axis as usize] / 2) as f64;
        Self { axis, count: holders(axis.other()).len() as f64, length: length as f64, before, words }
    }

    /// 1 if they run past the middle, and otherwise 0.
    pub fn cut(&self) -> f64 {
        (self.before * (self.length - self.before)).min(1.0)
    }
}

impl std::iter::Sum for Traffic {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let both = |a: [f64; 2], b: [f64; 2], join: fn(f64, f64) -> f64| [join(a[0], b[0]), join(a[1], b[1])];
        parts.fold(Self::default(), |all, part| Self {
            ramp: all.ramp + part.ramp,
            hops: both(all.hops, part.hops, |a, b| a + b),
            crossing: both(all.crossing, part.crossing, |a, b| a + b),
            reach: both(all.reach, part.reach, f64::max),
        })
    }
}

impl Traffic {
    /// So many tiles through each ramp, over the links of a line, and across its middle.
    pub fn of(lines: &Lines, [ramp, hops, crossing]: [f64; 3], reach: f64) -> Self {
        let along = |figure: f64| Axis::BOTH.map(|axis| if axis == lines.axis { figure } else { 0.0 });
        let (ramp, words) = (if reach > 0.0 { ramp * lines.words } else { 0.0 }, lines.words * lines.count);
        Self { ramp, hops: along(hops * words), crossing: along(crossing * words), reach: along(reach) }
    }

    /// One tile passes every link of each line.
    pub fn along(lines: &Lines, root: f64) -> Self {
        Self::of(lines, [1.0, lines.length - 1.0, lines.cut()], root.max(lines.length - 1.0 - root))
    }

    pub fn reduce(lines: &Lines, parents: &[usize]) -> Self {
        let edges = || parents.iter().enumerate().map(|(child, &parent)| [child, parent].map(|at| at as f64));
        let Some([root, _]) = edges().find(|[child, parent]| child == parent) else { return Self::along(lines, 0.0) };
        let hops = edges().map(|[child, parent]| (child - parent).abs()).sum();
        let crossing = edges().filter(|ends| (ends[0] < lines.before) != (ends[1] < lines.before)).count();
        Self::of(lines, [1.0, hops, crossing as f64], root.max(lines.length - 1.0 - root))
    }

    /// Each PE's tile goes to the first of its line.
    pub fn to_first(lines: &Lines) -> Self {
        let Lines { length, before, .. } = *lines;
        Self::of(lines, [1.0, length * (length - 1.0) / 2.0, (length - before) * before.min(1.0)], length - 1.0)
    }

    pub fn all_gather(lines: &Lines) -> Self {
        let others = lines.length - 1.0;
        Self::of(lines, [others, lines.length * others, lines.length * lines.cut()], others)
    }

    /// Each PE's tile goes in equal parts to all those of its line.
    pub fn all_to_all(lines: &Lines) -> Self {
        let Lines { length, before, .. } = *lines;
        let crossing = 2.0 * before * (length - before) / length;
        Self::of(lines, [1.0 - 1.0 / length, (length * length - 1.0) / 3.0, crossing], length - 1.0)
    }

    /// Each PE's tile goes anywhere in the region, and passes each ramp once.
    pub fn shuffle(tensor: Placed<'_>, size: [usize; 2]) -> Self {
        let both: Self = Axis::BOTH.into_iter().map(|axis| Self::all_to_all(&Lines::of(tensor, axis, size))).sum();
        Self { ramp: both.ramp / 2.0, ..both }
    }
}
