//! Netlists that are known to be routable, and a check of routes that shares no code with the router.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rand::Rng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use waferc_fabric::routing::Direction;
use waferc_fabric::target::Target;
use waferc_formats::target::wse3;
use waferc_router::{Mesh, Net, Pe, Routing};

/// A mesh, described apart from the router's own.
pub struct Field {
    pub size: [u32; 2],
    pub colors: u32,
    pub holes: Vec<[u32; 4]>,
    dead: HashSet<Pe>,
    pub target: Target,
}

/// Nets, with the colour and the count of links of a legal tree for each.
#[derive(Default)]
pub struct Planted {
    pub nets: Vec<Net>,
    pub witnesses: Vec<(u8, u64)>,
}

impl Field {
    pub fn new(size: [u32; 2], colors: u32, holes: Vec<[u32; 4]>) -> Self {
        let cells = |&[x, y, w, h]: &[u32; 4]| (y..y + h).flat_map(move |y| (x..x + w).map(move |x| [x, y]));
        Self { size, colors, dead: holes.iter().flat_map(cells).collect(), holes, target: wse3() }
    }

    pub fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::new(self.size, self.colors, &self.target).unwrap();
        self.holes.iter().for_each(|&hole| mesh.add_hole(hole));
        mesh
    }

    pub fn is_live(&self, at: Pe) -> bool {
        at[0] < self.size[0] && at[1] < self.size[1] && !self.dead.contains(&at)
    }

    /// Lays up to `count` random trees that do not touch, each sink within `reach` of its source, and shuffles them.
    pub fn plant(&self, rng: &mut ChaCha8Rng, count: usize, reach: impl Fn(usize) -> u32) -> Planted {
        let mut taken = vec![0_u32; (self.size[0] * self.size[1]) as usize];
        let index = |[x, y]: Pe| (y * self.size[0] + x) as usize;
        let mut planted = Vec::new();
        for _ in 0..count * 20 {
            if planted.len() == count {
                break;
            }
            let source = self.size.map(|side| rng.random_range(0..side));
            let reach = reach(planted.len());
            let near = |rng: &mut ChaCha8Rng, axis: usize| {
                rng.random_range(source[axis].saturating_sub(reach)..self.size[axis].min(source[axis] + reach + 1))
            };
            let fanout = [1, 1, 1, 1, 1, 2, 2, 4][rng.random_range(0..8)];
            let sinks: BTreeSet<Pe> = (0..fanout).map(|_| [near(rng, 0), near(rng, 1)]).collect();
            let Some(tree) = self.random_tree(rng, source, &sinks) else { continue };
            let used = tree.iter().fold(0, |used, &at| used | taken[index(at)]);
            let free: Vec<_> = (0..self.colors as u8).filter(|color| used >> color & 1 == 0).collect();
            if !free.is_empty() {
                let color = free[rng.random_range(0..free.len())];
                tree.iter().for_each(|&at| taken[index(at)] |= 1 << color);
                planted.push((Net::new(format!("n{}", planted.len()), source, sinks), (color, tree.len() as u64 - 1)));
            }
        }
        planted.shuffle(rng);
        let (nets, witnesses) = planted.into_iter().unzip();
        Planted { nets, witnesses }
    }

    /// Walks from each sink straight towards the source, until it meets the tree.
    fn random_tree(&self, rng: &mut ChaCha8Rng, source: Pe, sinks: &BTreeSet<Pe>) -> Option<BTreeSet<Pe>> {
        let mut tree = BTreeSet::from([source]);
        for &sink in sinks {
            let (mut at, first) = (sink, rng.random_range(0..2));
            while tree.insert(at) {
                let steps = [first, 1 - first].into_iter().filter(|&axis| at[axis] != source[axis]).map(|axis| {
                    let mut next = at;
                    next[axis] = if at[axis] < source[axis] { at[axis] + 1 } else { at[axis] - 1 };
                    next
                });
                at = steps.clone().find(|&next| self.is_live(next))?;
            }
        }
        tree.iter().all(|&at| self.is_live(at)).then_some(tree)
    }

    /// Follows every net through the routers' settings alone, and panics at anything illegal.
    pub fn check(&self, nets: &[Net], routing: &Routing) {
        assert_eq!(nets.len(), routing.trees.len());
        let mut settings = HashMap::new();
        for tree in &routing.trees {
            for stop in &tree.stops {
                assert!(self.is_live(stop.at) && u32::from(tree.color.0) < self.colors, "{stop:?} does not exist");
                assert!(settings.insert((stop.at, tree.color), stop).is_none(), "{stop:?} is set twice");
            }
        }
        for (net, tree) in nets.iter().zip(&routing.trees) {
            assert!(net.colors.0 >> tree.color.0 & 1 == 1, "{} may not have its colour", net.name);
            let mut reached = BTreeMap::new();
            let mut frontier = vec![(net.source, Direction::Ramp, 0)];
            while let Some((at @ [x, y], input, cycles)) = frontier.pop() {
                let stop =
                    settings.remove(&(at, tree.color)).expect("a word is sent to a router that does not take it");
                assert!(stop.input == input && stop.outputs.0 != 0, "{} is stuck at {stop:?}", net.name);
                for output in stop.outputs.iter() {
                    let next = match output {
                        Direction::North => [x, y - 1],
                        Direction::South => [x, y + 1],
                        Direction::East => [x + 1, y],
                        Direction::West => [x - 1, y],
                        Direction::Ramp => {
                            reached.insert(at, cycles);
                            continue;
                        }
                    };
                    frontier.push((next, output.opposite(), cycles + self.target.link_cycles(at, next)));
                }
            }
            assert!(reached.keys().eq(&net.sinks.iter().copied().collect::<BTreeSet<_>>()), "{} misses", net.name);
            assert_eq!(reached.values().max(), Some(&tree.cycles));
            assert!(tree.cycles <= net.max_cycles.unwrap_or(u32::MAX), "{} is late", net.name);
            let pinned = net.pinned.iter().flatten();
            assert!(pinned.into_iter().all(|stop| tree.stops.contains(stop)), "{} left its pinned route", net.name);
        }
        assert!(settings.is_empty(), "some routers are set for nothing");
    }
}
