//! Recognises groups of devices as the lines, planes or boxes of a mesh.

/// Devices numbered in the row-major order of a mesh, none of whose axes has size 1.
#[derive(Debug, PartialEq, Eq)]
pub struct Axes {
    pub sizes: Vec<usize>,
    /// The axes along which a group extends, major first in the order of its members.
    pub members: Vec<usize>,
}

impl Axes {
    /// So many groups, each of `size` consecutive devices.
    pub fn consecutive(groups: usize, size: usize) -> Self {
        let sizes: Vec<_> = [groups, size].into_iter().filter(|&size| size > 1).collect();
        Self { members: Vec::from_iter((size > 1).then(|| sizes.len() - 1)), sizes }
    }

    /// The mesh of these disjoint groups, if they form one.
    pub fn of(groups: &[Vec<usize>], devices: usize) -> Option<Self> {
        let offsets = groups.iter().find(|group| group[0] == 0)?;
        let shifted = |group: &Vec<usize>| group.iter().copied().eq(offsets.iter().map(|offset| group[0] + offset));
        (groups.iter().all(shifted) && groups.len() * offsets.len() == devices).then_some(())?;
        let mut firsts: Vec<_> = groups.iter().map(|group| group[0]).collect();
        firsts.sort_unstable();

        let within = lattice(offsets)?;
        let mut all = [within.clone(), lattice(&firsts)?].concat();
        all.sort_unstable_by(|a, b| b.cmp(a));
        all.iter().rev().try_fold(1, |span, &(stride, size)| (stride == span).then_some(span * size))?;
        let members = within.iter().rev().filter_map(|axis| all.iter().position(|other| other == axis)).collect();
        Some(Self { sizes: all.iter().map(|&(_, size)| size).collect(), members })
    }
}

/// The strides and sizes, minor first, whose row-major walk from 0 gives these offsets.
fn lattice(offsets: &[usize]) -> Option<Vec<(usize, usize)>> {
    let Some(&stride) = offsets.get(1) else { return Some(Vec::new()) };
    let size = offsets.iter().enumerate().take_while(|&(at, &offset)| offset == at * stride).count();
    let is_row = |row: &[usize]| row.iter().copied().eq((0..size).map(|at| row[0] + at * stride));
    offsets.chunks(size).all(is_row).then_some(())?;
    let outer = lattice(&Vec::from_iter(offsets.iter().copied().step_by(size)))?;
    Some([vec![(stride, size)], outer].concat())
}

#[cfg(test)]
mod tests {
    use super::Axes;

    #[test]
    fn groups_along_two_axes_keep_their_order() {
        let groups = [vec![2, 6, 3, 7], vec![0, 4, 1, 5]];
        assert_eq!(Axes::of(&groups, 8), Some(Axes { sizes: vec![2, 2, 2], members: vec![2, 0] }));
    }

    #[test]
    fn scattered_or_partial_groups_form_no_mesh() {
        assert_eq!(Axes::of(&[vec![0, 3], vec![1, 2]], 4), None);
        assert_eq!(Axes::of(&[vec![0, 1]], 4), None);
        assert_eq!(Axes::of(&[vec![1, 0]], 2), None);
    }
}
