//! A kernel's memory and channels. They are declared outside its loops and branches.

use super::{Handle, Kernel, listed, place, quoted, type_name};
use crate::{Array, Element};

/// What an array does along one axis of the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Along {
    /// The PE at coordinate `c` holds dimension `dim` from `c * block` on.
    Split {
        dim: usize,
        block: usize,
    },
    Replicated,
    Owner(usize),
}

/// Who talks to whom on a channel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reach {
    /// To the PE at this offset, where there is one.
    By([i64; 2]),
    /// The same, modulo the region's size.
    Around([i64; 2]),
    Xor([u32; 2]),
    /// From this PE of each row, of each column, or of the region.
    MulticastAlongX(usize),
    MulticastAlongY(usize),
    Multicast([usize; 2]),
    /// To this PE of each row, or of each column.
    ReductionAlongX(usize),
    ReductionAlongY(usize),
    Nets(Vec<Net>),
}

/// From one PE to some others.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Net {
    pub source: [u32; 2],
    pub sinks: Vec<[u32; 2]>,
    /// Pins its way: every router after the source's.
    pub route: Option<Vec<[u32; 2]>>,
    /// Pins a part of its way: routers that it passes in this order, before it branches.
    pub waypoints: Vec<[u32; 2]>,
}

impl Net {
    pub fn new(source: [u32; 2], sinks: impl IntoIterator<Item = [u32; 2]>) -> Self {
        Self { source, sinks: sinks.into_iter().collect(), route: None, waypoints: Vec::new() }
    }
}

/// What is settled of a channel. By default nothing is.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pins {
    /// Those that it may take.
    pub colors: Option<Vec<u8>>,
    /// Its queues.
    pub input: Option<u8>,
    pub output: Option<u8>,
}

fn layout(along: [Along; 2]) -> String {
    let [x, y] = along.map(|along| match along {
        Along::Split { dim, block } => format!("split {dim} by {block}"),
        Along::Replicated => "replicated".into(),
        Along::Owner(at) => format!("owner {at}"),
    });
    format!("#dist.layout<x = {x}, y = {y}>")
}

fn tensor(element: Element, shape: &[usize], along: Option<[Along; 2]>) -> String {
    let (dims, along) = (String::from_iter(shape.iter().map(|size| format!("{size}x"))), along.map(layout));
    format!("tensor<{dims}{}>", listed([type_name(element)].into_iter().chain(along)))
}

impl Kernel {
    /// This PE's tile of the next argument, which lies so along x and y.
    #[track_caller]
    pub fn input(&mut self, name: &str, element: Element, shape: &[usize], along: [Along; 2]) -> Handle {
        self.handle(format!("fabric.input {} : {}", quoted(name), tensor(element, shape, Some(along))))
    }

    /// This PE's tile of the next result.
    #[track_caller]
    pub fn output(&mut self, name: &str, element: Element, shape: &[usize], along: [Along; 2]) -> Handle {
        self.handle(format!("fabric.output {} : {}", quoted(name), tensor(element, shape, Some(along))))
    }

    /// Working memory on every PE, at an `address` if one is given.
    #[track_caller]
    pub fn buffer(&mut self, name: &str, element: Element, shape: &[usize], address: Option<u32>) -> Handle {
        let pin = address.map(|address| format!(" at {address}")).unwrap_or_default();
        self.handle(format!("fabric.buffer {} : {}{pin}", quoted(name), tensor(element, shape, None)))
    }

    /// This PE's tile of a constant.
    #[track_caller]
    pub fn table(&mut self, name: &str, value: &Array, along: [Along; 2]) -> Handle {
        let (digits, whole) =
            (value.bytes().iter().map(|byte| format!("{byte:02X}")), tensor(value.element(), value.shape(), None));
        self.handle(format!(
            "fabric.table {} in {} dense<\"0x{}\"> : {whole}",
            quoted(name),
            layout(along),
            String::from_iter(digits)
        ))
    }

    #[track_caller]
    pub fn channel(&mut self, name: &str, reach: Reach, Pins { colors, input, output }: &Pins) -> Handle {
        let (place, mut body) = (place(), String::new());
        let (op, how) = match reach {
            Reach::By(offset) => ("link", format!("by {offset:?}")),
            Reach::Around(offset) => ("link", format!("around {offset:?}")),
            Reach::Xor(bits) => ("link", format!("xor {bits:?}")),
            Reach::MulticastAlongX(root) => ("multicast", format!("along x from [{root}]")),
            Reach::MulticastAlongY(root) => ("multicast", format!("along y from [{root}]")),
            Reach::Multicast(root) => ("multicast", format!("along xy from {root:?}")),
            Reach::ReductionAlongX(root) => ("reduction", format!("along x to [{root}]")),
            Reach::ReductionAlongY(root) => ("reduction", format!("along y to [{root}]")),
            Reach::Nets(nets) => {
                let net = |Net { source, sinks, route, waypoints }| {
                    let waypoints =
                        if waypoints.is_empty() { String::new() } else { format!(" waypoints {waypoints:?}") };
                    let route = route.map(|route| format!(" route {route:?}")).unwrap_or_default();
                    format!("    fabric.net {source:?} to {sinks:?}{route}{waypoints} {place}\n")
                };
                body = format!(" {{\n{}  }}", String::from_iter(nets.into_iter().map(net)));
                ("nets", String::new())
            }
        };
        let pins = [
            colors.as_ref().map(|colors| format!(" colors {colors:?}")),
            input.map(|queue| format!(" input {queue}")),
            output.map(|queue| format!(" output {queue}")),
        ];
        self.handle(format!(
            "fabric.{op} {} {how}{}{body}",
            quoted(name),
            String::from_iter(pins.into_iter().flatten())
        ))
    }
}
