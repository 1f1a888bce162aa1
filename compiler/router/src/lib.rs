//! Routes multicast nets onto the colours of a mesh, by negotiated congestion: rip-up and reroute, after PathFinder.
//!
//! A router has one input for each colour, so a net is a tree in one colour, and two nets of one colour share no
//! router. [`route`] finds trees and colours together. Its result depends on the set of nets and never on their order,
//! and its limit on work counts steps and not time.
//!
//! ```
//! use waferc_formats::target::wse3;
//! use waferc_router::{Mesh, Net, Options, route};
//!
//! let mut mesh = Mesh::new([5, 3], 2, &wse3())?;
//! mesh.add_hole([2, 0, 1, 2]);
//! let nets = [Net::new("east", [0, 0], [[4, 0], [4, 2]]), Net::new("west", [4, 1], [[0, 1]])];
//! let routing = route(&mesh, &nets, &Options::default())?;
//! assert_ne!(routing.trees[0].color, routing.trees[1].color);
//! assert_eq!(routing.hops(), 8 + 6);
//! # Ok::<(), waferc_router::Error>(())
//! ```

mod demand;
mod error;
mod mesh;
mod negotiate;
mod net;
mod netlist;
mod occupancy;
mod route_tree;
mod search;
mod steiner;
mod table;

pub use error::{Congestion, Contested, Error};
pub use mesh::{Colors, Mesh};
pub use net::{Net, Routing, Stop, Tree};
pub use netlist::Netlist;
pub use table::to_csv;

/// The most PEs that a mesh may have: four times a wse3.
pub const MAX_PES: u64 = 1 << 22;

/// The physical position of a PE: x grows east and y south.
pub type Pe = [u32; 2];

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Multiplies the work that may be done before the router gives up.
    pub effort: u32,
    /// The steps of search that an effort of 1 allows. A further allowance grows with the length of the nets.
    pub steps: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { effort: 1, steps: 50_000_000 }
    }
}

/// Gives every net a tree and a colour, or says why it cannot.
pub fn route(mesh: &Mesh, nets: &[Net], options: &Options) -> Result<Routing, Error> {
    let demands = demand::gather(mesh, nets)?;
    negotiate::Negotiation::new(mesh, &demands, options)?.run()
}
