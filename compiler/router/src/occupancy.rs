//! Records which net holds each colour of each router, and prices links and trees.
//!
//! A colour of a router has at most one holder at every moment: a net that wants it pays its holder's price, and the
//! holder loses its whole tree. So the nets that hold anything are always legally routed.

use waferc_fabric::routing::Direction;

use crate::demand::{FULL_LINK, LIGHT_LOAD};
use crate::route_tree::RouteTree;
use crate::{Mesh, Pe};

/// The cost of an idle link that crosses no seam. All costs are in this unit.
pub const HOP: u32 = 64;
/// The cost of overloading a link by one word a cycle. A net takes a detour of up to 16 hops to avoid that.
const OVERLOAD: u32 = 16 * HOP;

#[derive(Clone, Copy, Default)]
pub struct Router {
    /// The colours that no net may take, because they are reserved or pinned by another net.
    pub barred: u32,
    pub held: u32,
    /// The load on the link out of each compass port.
    pub loads: [u16; 4],
    /// The history cost. It grows with each conflict here, so that nets that have an alternative avoid this router.
    pub history: u32,
}

pub struct Occupancy<'a> {
    pub mesh: &'a Mesh,
    pub routers: Vec<Router>,
    /// The net that has each held colour of each router.
    holders: Vec<u32>,
    /// What it costs to evict each net.
    pub prices: Vec<u32>,
    /// The cost of a cycle of latency.
    pub cycle: u32,
}

impl<'a> Occupancy<'a> {
    pub fn new(mesh: &'a Mesh, nets: usize) -> Self {
        let routers: Vec<_> = mesh.reserved().iter().map(|&barred| Router { barred, ..Router::default() }).collect();
        let holders = vec![0; routers.len() * mesh.colors() as usize];
        Self { mesh, routers, holders, prices: vec![0; nets], cycle: HOP.div_ceil(mesh.hop_cycles()) }
    }

    #[inline(always)]
    pub fn router(&self, at: Pe) -> &Router {
        &self.routers[self.mesh.index(at)]
    }

    pub fn router_mut(&mut self, at: Pe) -> &mut Router {
        &mut self.routers[self.mesh.index(at)]
    }

    #[inline(always)]
    pub fn holder(&self, at: Pe, color: u8) -> Option<usize> {
        let index = self.mesh.index(at);
        if self.routers[index].held >> color & 1 == 0 {
            return None;
        }
        Some(self.holders[index * self.mesh.colors() as usize + usize::from(color)] as usize)
    }

    /// The cost of sending `load` more over a link.
    #[inline(always)]
    pub fn link_cost(&self, from: &Router, port: Direction, cycles: u32, load: u16) -> u32 {
        let present = from.loads[port as usize];
        cycles * self.cycle + u32::from(present / LIGHT_LOAD) + overload(present, load)
    }

    /// The part of a tree's cost that comes from links without room for it.
    pub fn overload_cost(&self, tree: &RouteTree, load: u16) -> u64 {
        tree.links().map(|(from, to)| u64::from(overload(self.router(from.at).loads[to.heading as usize], load))).sum()
    }

    /// The cost of a tree in any colour that is free all along it.
    pub fn wiring_cost(&self, tree: &RouteTree, load: u16) -> u64 {
        let costs = tree.links().map(|(from, to)| {
            self.link_cost(self.router(from.at), to.heading, to.delay - from.delay, load) + self.router(to.at).history
        });
        costs.map(u64::from).sum()
    }

    /// Whether some link of a tree has no room for `load` more.
    pub fn overloads(&self, tree: &RouteTree, load: u16) -> bool {
        tree.links().any(|(from, to)| self.router(from.at).loads[to.heading as usize] + load > FULL_LINK)
    }

    /// The nets that a tree would evict, each once.
    pub fn victims(&self, tree: &RouteTree, color: u8) -> Vec<usize> {
        let mut victims: Vec<_> = tree.nodes.iter().filter_map(|node| self.holder(node.at, color)).collect();
        victims.sort_unstable();
        victims.dedup();
        victims
    }

    /// Gives a net a tree, all of which must be free in this colour.
    pub fn take(&mut self, net: usize, tree: &RouteTree, color: u8, load: u16) {
        for node in &tree.nodes {
            let index = self.mesh.index(node.at);
            self.routers[index].held |= 1 << color;
            self.holders[index * self.mesh.colors() as usize + usize::from(color)] = net as u32;
        }
        tree.links().for_each(|(from, to)| self.router_mut(from.at).loads[to.heading as usize] += load);
    }

    pub fn release(&mut self, tree: &RouteTree, color: u8, load: u16) {
        tree.nodes.iter().for_each(|node| self.router_mut(node.at).held &= !(1 << color));
        tree.links().for_each(|(from, to)| self.router_mut(from.at).loads[to.heading as usize] -= load);
    }
}

#[inline(always)]
fn overload(present: u16, load: u16) -> u32 {
    if present + load <= FULL_LINK {
        return 0;
    }
    u32::from(load.min(present + load - FULL_LINK)) * OVERLOAD / u32::from(FULL_LINK)
}
