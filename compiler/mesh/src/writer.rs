//! What the steps of one program share as they write their code: routines, tables and the list of reroutes.

use std::collections::HashMap;
use std::hash::Hash;

use waferc_fabric::isa::{Lane, Operation};
use waferc_fabric::routing::{Direction, Route};
use waferc_ir::{Axis, Channel, Location};

use crate::asm::{Asm, Linker, Routine, Val, imm};
use crate::collectives::multicast::Rerootable;
use crate::collectives::roles::{Links, Tables};
use crate::collectives::sides::Side;
use crate::machine::Machine;
use crate::patterns::axis_of;

/// The routines that many steps call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shared {
    /// By axis and root.
    Multicast(Axis, usize),
    /// `thread` is that on which it leaves its last transfer, if it does.
    Panel {
        axis: Axis,
        lane: Lane,
        thread: Option<u8>,
    },
    Hubs(Axis, Lane),
    Collect(Axis, Lane),
    Reblock(Direction, Lane),
    Reduce {
        op: Operation,
        links: Links,
        reversed: bool,
    },
    /// The exchange's routines, the first two by the size of an element.
    Begin(usize),
    Post(usize),
    Round,
    /// A step that recurs, by the number of its kind.
    Step(usize),
}

pub struct Writer<'a> {
    pub machine: &'a Machine<'a>,
    pub linker: Linker,
    pub tables: Tables,
    pub reroutes: Vec<Route>,
    pub exchange_state: Option<Val>,
    /// The name and the origin of the step that is being written.
    pub current: (&'static str, &'a Location),
    routines: HashMap<Shared, Routine>,
    /// By axis, once used.
    rerootables: [Option<Rerootable>; 2],
}

impl<'a> Writer<'a> {
    pub fn new(machine: &'a Machine<'a>, data_bytes: u32, location: &'a Location) -> Self {
        let (linker, current) = (Linker::new(data_bytes, location), ("start", location));
        let (tables, reroutes, exchange_state, routines, rerootables) = Default::default();
        Self { machine, linker, tables, reroutes, exchange_state, current, routines, rerootables }
    }

    /// The routine of this name, which `write` makes from its parameters on first use.
    pub fn shared(
        &mut self,
        name: Shared,
        parameters: usize,
        write: impl FnOnce(&mut Self, &mut Asm, &[Val]),
    ) -> Routine {
        if let Some(&known) = self.routines.get(&name) {
            return known;
        }
        let (mut asm, parameters) = Linker::begin(parameters);
        write(self, &mut asm, &parameters);
        let routine = self.linker.routine(self.current.0, self.current.1, &asm, name == Shared::Round);
        self.routines.insert(name, routine);
        routine
    }

    /// Where these routes lie among the region's reroutes.
    pub fn routes(&mut self, routes: &[Route]) -> usize {
        self.reroutes.windows(routes.len()).position(|known| known == routes).unwrap_or_else(|| {
            self.reroutes.extend_from_slice(routes);
            self.reroutes.len() - routes.len()
        })
    }

    /// The address of each PE's role in one side of a tree.
    pub fn role(&mut self, side: &Side) -> Val {
        self.tables.add(&mut self.linker, side, self.machine.size[side.line.axis as usize])
    }

    pub fn rerootable(&mut self, channel: &Channel) -> Rerootable {
        let (axis, color) = (axis_of(channel.pattern.toward), channel.routes.first().map_or(0, |span| span.color.0));
        let known = self.rerootables[axis as usize].unwrap_or_else(|| {
            let (nodes, first_route) = (self.machine.size[axis as usize], self.routes(&Rerootable::routes(axis)));
            Rerootable { axis, nodes, color, first_route, root: self.linker.words(1) }
        });
        *self.rerootables[axis as usize].insert(known)
    }

    /// Leaves the routes as the program found them, so that it can start again.
    pub fn restore_routes(&mut self, location: &Location) {
        let mut asm = Asm::default();
        self.rerootables.iter().flatten().for_each(|channel| channel.reroot(&mut asm, imm(0)));
        self.linker.step("reroute", location, &asm);
    }
}
