//! The ranks, as one grid that every mesh of a program is a coarsening of.

use std::collections::{BTreeMap, BTreeSet};

use waferc_ir::{Body, Diagnostic, Element, Graph, OpKind, Scalar, ScalarOp, Shards, row_major_strides};

/// For each dimension of a tensor, or factor of an op, the grid's axes that divide it, major first.
pub type Split = Vec<Vec<usize>>;

pub struct Grid {
    /// Ranks are numbered in row-major order. No axis has size 1.
    pub sizes: Vec<usize>,
}

/// The products of a mesh's leading axes.
fn cuts(mesh: &[usize]) -> impl Iterator<Item = usize> {
    (0..=mesh.len()).map(|axes| mesh[..axes].iter().product())
}

impl Grid {
    pub fn of(graph: &Graph) -> Result<Self, Diagnostic> {
        let ports = graph.arguments.iter().chain(&graph.results).filter_map(|it| it.port.shards.as_ref());
        let (mut meshes, mut devices) = (Vec::from_iter(ports.map(|it| (it.mesh.clone(), &graph.location))), None);
        graph.body.walk(&mut |op| match &op.kind {
            OpKind::Shard(_, shards) => meshes.push((shards.mesh.clone(), &op.location)),
            OpKind::Collective(_) => _ = devices.get_or_insert((vec![graph[op.results[0]].shape[0]], &op.location)),
            _ => {}
        });
        meshes.extend(devices.filter(|_| meshes.is_empty()));
        let mut all = BTreeSet::from([1]);
        for (mesh, location) in &meshes {
            all.extend(cuts(mesh));
            let nests = all.iter().zip(all.iter().skip(1)).all(|(outer, inner)| inner.is_multiple_of(*outer));
            if !nests || cuts(mesh).last() != cuts(&meshes[0].0).last() {
                let cause = format!("a mesh of shape {mesh:?} does not line up with the program's earlier meshes");
                return Err(Diagnostic::new(
                    location,
                    cause,
                    "for GPUs, use one mesh, or meshes that only split each other's axes",
                ));
            }
        }
        Ok(Self { sizes: all.iter().zip(all.iter().skip(1)).map(|(outer, inner)| inner / outer).collect() })
    }

    pub fn ranks(&self) -> usize {
        self.sizes.iter().product()
    }

    pub fn pieces(&self, axes: &[usize]) -> usize {
        axes.iter().map(|&axis| self.sizes[axis]).product()
    }

    /// The shape of a rank's part.
    pub fn part(&self, shape: &[usize], split: &[Vec<usize>]) -> Vec<usize> {
        shape.iter().zip(split).map(|(size, axes)| size / self.pieces(axes)).collect()
    }

    pub fn split(&self, shards: &Shards) -> Split {
        let (own, theirs) = (Vec::from_iter(cuts(&self.sizes)), Vec::from_iter(cuts(&shards.mesh)));
        let axes = |&axis: &usize| {
            own.partition_point(|&cut| cut < theirs[axis])..own.partition_point(|&cut| cut < theirs[axis + 1])
        };
        shards.dims.iter().map(|dim| dim.iter().flat_map(axes).collect()).collect()
    }

    /// The split of a tensor with `rank` dimensions, whose first dimension is the device.
    pub fn by_device(&self, rank: usize) -> Split {
        (0..rank).map(|dim| if dim == 0 { (0..self.sizes.len()).collect() } else { Vec::new() }).collect()
    }

    /// Which piece along these axes a rank holds.
    pub fn piece(&self, rank: usize, axes: &[usize]) -> usize {
        let strides = row_major_strides(&self.sizes);
        axes.iter().fold(0, |major, &axis| major * self.sizes[axis] + rank / strides[axis] % self.sizes[axis])
    }

    /// Code for the first index of that piece, if each is `length` long.
    pub fn origin(&self, body: &mut Body, rank: Scalar, axes: &[usize], length: usize) -> Scalar {
        let strides = row_major_strides(&self.sizes);
        let mut origin = body.number(0.0, Element::I32);
        for (at, &axis) in axes.iter().enumerate() {
            let scale = self.pieces(&axes[at + 1..]) * length;
            let steps = [(ScalarOp::Div, strides[axis]), (ScalarOp::Rem, self.sizes[axis]), (ScalarOp::Mul, scale)];
            let term = steps.into_iter().filter(|step| step.1 > 1).fold(rank, |value, (op, by)| {
                let by = body.number(by as f64, Element::I32);
                body.apply(op, &[value, by])
            });
            origin = if at == 0 { term } else { body.apply(ScalarOp::Add, &[origin, term]) };
        }
        origin
    }

    /// The ranks that differ only along these axes, each group in the order of its pieces.
    pub fn groups(&self, axes: &[usize]) -> Vec<Vec<usize>> {
        let others = Vec::from_iter((0..self.sizes.len()).filter(|axis| !axes.contains(axis)));
        let mut groups = BTreeMap::new();
        for rank in 0..self.ranks() {
            let group = groups.entry(self.piece(rank, &others)).or_insert_with(|| vec![0; self.pieces(axes)]);
            group[self.piece(rank, axes)] = rank;
        }
        groups.into_values().collect()
    }
}
