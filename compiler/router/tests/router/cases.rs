//! Small netlists whose right answer is known.

use serde_json::{Value, json};

use waferc_fabric::defects::{DefectMap, Defects};
use waferc_fabric::routing::Direction;
use waferc_fabric::target::Target;
use waferc_formats::target::wse3;
use waferc_router::{Congestion, Error, Mesh, Net, Netlist, Options, Routing, route, to_csv};

fn attempt(mesh: Value, nets: Value) -> Result<Routing, Error> {
    let mut netlist = mesh;
    (netlist["version"], netlist["nets"]) = (json!(1), nets);
    let netlist = Netlist::parse(&netlist.to_string(), &wse3()).unwrap();
    route(&netlist.mesh, &netlist.nets, &Options::default())
}

fn open(width: u32, height: u32) -> Value {
    json!({"width": width, "height": height})
}

fn congestion(outcome: Result<Routing, Error>) -> Congestion {
    match outcome {
        Err(Error::Congested(congestion)) => congestion,
        other => panic!("{other:?}"),
    }
}

#[test]
fn two_sinks_get_the_shortest_tree() {
    let places: Vec<_> = (0..25).map(|at| [at % 5 * 3, at / 5 * 2]).collect();
    let mesh = Mesh::new([13, 9], 1, &wse3()).unwrap();
    for (source, a, b) in (0..25 * 25 * 25).map(|at| (places[at % 25], places[at / 25 % 25], places[at / 625])) {
        let side = |axis: usize| source[axis].max(a[axis]).max(b[axis]) - source[axis].min(a[axis]).min(b[axis]);
        let routing = route(&mesh, &[Net::new("n", source, [a, b])], &Options::default()).unwrap();
        assert_eq!(routing.hops(), u64::from(side(0) + side(1)), "{source:?} to {a:?} and {b:?}");
    }
}

#[test]
fn the_table_has_a_row_for_each_router_and_quotes_names() {
    let nets = [Net::new("b", [0, 0], [[0, 0]]), Net::new("a, \"x\"", [0, 0], [[1, 0], [2, 0], [1, 0]])];
    let routing = route(&Mesh::new([3, 1], 2, &wse3()).unwrap(), &nets, &Options::default()).unwrap();
    let table = "net,x,y,color,input,outputs\n@,0,0,0,R,E\n@,1,0,0,W,ER\n@,2,0,0,W,R\nb,0,0,1,R,R\n";
    assert_eq!(to_csv(&nets, &routing), table.replace('@', r#""a, ""x""""#));
}

#[test]
fn a_full_neck_is_named_with_every_net_that_wants_it() {
    let nets: Vec<_> = (0..4).map(|y| json!({"name": format!("f{y}"), "source": [0, y], "sinks": [[4, y]]})).collect();
    let found =
        congestion(attempt(json!({"width": 5, "height": 4, "colors": 3, "holes": [[2, 1, 1, 3]]}), json!(nets)));
    let neck = found.routers.iter().find(|router| router.at == [2, 0]).unwrap();
    let mut names = [&neck.holders[..], &neck.waiting].concat();
    names.sort();
    assert_eq!((names.join(" "), &neck.waiting), ("f0 f1 f2 f3".to_owned(), &found.unrouted));
    assert!(found.to_string().contains("router (2, 0) is full"), "{found}");
}

#[test]
fn nets_that_must_cross_in_one_colour_are_named() {
    let nets =
        json!([{"name": "a", "source": [0, 2], "sinks": [[4, 2]]}, {"name": "b", "source": [2, 0], "sinks": [[2, 4]]}]);
    let found = congestion(attempt(json!({"width": 5, "height": 5, "colors": 1}), nets));
    let router = &found.routers[0];
    assert!(found.unrouted.len() == 1 && router.holders.len() == 1 && router.holders != router.waiting, "{found}");
}

#[test]
fn too_many_terminals_at_a_router_are_proof() {
    let nets: Vec<_> = (0..3).map(|x| json!({"name": x, "source": [x, 0], "sinks": [[1, 2]]})).collect();
    let found = congestion(attempt(json!({"width": 3, "height": 3, "colors": 2}), json!(nets)));
    assert!(found.is_proven && found.routers.len() == 1 && found.routers[0].at == [1, 2], "{found}");
}

#[test]
fn busy_nets_keep_off_each_others_links() {
    let nets = |rate: f64| {
        json!((0..3).map(|n| json!({"name": n, "source": [1, 1], "sinks": [[8, 1]], "rate": rate})).collect::<Vec<_>>())
    };
    let (light, busy) = (attempt(open(10, 3), nets(0.0625)).unwrap(), attempt(open(10, 3), nets(0.75)).unwrap());
    assert_eq!((light.hops(), light.peak_load), (21, 0.1875));
    assert_eq!((busy.hops(), busy.peak_load), (25, 0.75));
    assert_eq!(attempt(open(10, 2), nets(0.75)).unwrap().peak_load, 1.5);
}

#[test]
fn a_slow_seam_is_not_crossed_to_save_hops() {
    let crossings = |seam_cycles| {
        let mut mesh = Mesh::new([9, 9], 1, &Target { reticle: [100, 6], seam_cycles, ..wse3() }).unwrap();
        mesh.add_hole([4, 1, 1, 5]);
        let tree = route(&mesh, &[Net::new("n", [0, 5], [[8, 5]])], &Options::default()).unwrap().trees.remove(0);
        (tree.routers().any(|[_, y]| y >= 6), tree.cycles)
    };
    assert_eq!([crossings(1), crossings(20)], [(true, 22), (false, 36)]);
}

#[test]
fn a_deadline_buys_latency_with_wire() {
    let net = json!({"name": "n", "source": [0, 0], "sinks": [[5, 0], [7, 3], [5, 6], [1, 8]]});
    let free = attempt(open(9, 9), json!([net])).unwrap();
    let mut urgent = net;
    urgent["max_cycles"] = json!(22);
    let timed = attempt(open(9, 9), json!([urgent])).unwrap();
    assert!(free.trees[0].cycles > 22 && timed.trees[0].cycles == 22 && free.hops() <= timed.hops());
}

#[test]
fn reserved_colours_and_dead_links_are_gone_round() {
    let mesh = json!({"width": 5, "height": 3, "colors": 2, "dead_links": [[0, 0, "east"]],
        "reserved": [{"area": [2, 0, 1, 3], "colors": 0}, {"area": [2, 0, 1, 2], "colors": [1]}]});
    let tree = attempt(mesh, json!([{"name": "n", "source": [0, 0], "sinks": [[4, 0]]}])).unwrap().trees.remove(0);
    assert_eq!((tree.color.0, tree.stops.len(), tree.stops[1].at), (1, 9, [0, 1]));
}

#[test]
fn nets_go_round_the_dead_pes_and_links_of_a_wafer() {
    let links = [([1, 0], Direction::South)].into();
    let map = DefectMap::new([4, 2], Defects { pes: [[2, 1]].into(), links, ..Defects::default() }).unwrap();
    let mesh = Mesh::of_wafer(&map, &wse3()).unwrap();
    let tree = route(&mesh, &[Net::new("n", [1, 1], [[3, 1]])], &Options::default()).unwrap().trees.remove(0);
    let path = [[1, 1], [0, 1], [0, 0], [1, 0], [2, 0], [3, 0], [3, 1]];
    assert_eq!(tree.routers().collect::<Vec<_>>(), path);
}

#[test]
fn a_net_at_fault_is_named_with_the_cause() {
    let mesh = json!({"width": 6, "height": 2, "colors": 2, "holes": [[4, 0, 1, 2]],
        "reserved": [{"area": [2, 0, 1, 2], "colors": 0}]});
    let other = json!({"name": "other", "source": [0, 1], "sinks": [[1, 1]], "color": 1});
    for (change, cause) in [
        (json!({"name": "other"}), "`other` is listed twice"),
        (json!({"sinks": []}), "`n` has no sinks"),
        (json!({"source": [6, 0]}), "its source at (6, 0), which is off the 6x2 mesh"),
        (json!({"sinks": [[4, 1]]}), "a sink at (4, 1), which is in a hole"),
        (json!({"sinks": [[5, 1]]}), "cannot reach its sink at (5, 1)"),
        (json!({"sinks": [[3, 0]], "color": 0}), "cannot reach its sink at (3, 0)"),
        (json!({"sinks": [[2, 0]], "color": 0}), "no colour left at (2, 0)"),
        (json!({"sinks": [[3, 0]], "max_cycles": 5}), "needs 6 cycles to its sink at (3, 0)"),
        (json!({"sinks": [[1, 1]], "color": 1}), "are both pinned to colour 1 at (1, 1)"),
        (json!({"color": []}), "may take none"),
        (json!({"rate": 2}), "has a rate of 2"),
        (json!({"route": [[0, 0, "R", "E"]]}), "does not take its west input at (1, 0)"),
        (json!({"route": [[0, 0, "R", "N"]]}), "finds no wire north of (0, 0)"),
        (json!({"route": [[0, 0, "R", "R"]]}), "delivers where it has no sink, at (0, 0)"),
        (json!({"route": [[0, 0, "R", "E"], [1, 0, "W", ""]]}), "has no output at (1, 0)"),
        (json!({"route": [[0, 0, "R", "E"], [1, 0, "W", "WR"]]}), "does not take its east input at (0, 0)"),
        (json!({"route": [[0, 0, "R", "E"], [1, 0, "W", "R"], [9, 9, "W", "R"]]}), "its entry for (9, 9)"),
        (json!({"route": [[0, 0, "R", "E"], [1, 0, "W", "R"]], "max_cycles": 1}), "of 2 cycles, over its limit"),
    ] {
        let mut net = json!({"name": "n", "source": [0, 0], "sinks": [[1, 0]]});
        net.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        let message = attempt(mesh.clone(), json!([net, other])).unwrap_err().to_string();
        assert!(message.contains(cause), "{change}: {message}");
    }
}

#[test]
fn words_pass_the_waypoints_in_order_on_their_way_to_every_sink() {
    use rand::{Rng, SeedableRng};
    let (mut rng, mut routed) = (rand_chacha::ChaCha8Rng::seed_from_u64(1), 0);
    for _ in 0..200 {
        let places =
            rand::seq::index::sample(&mut rng, 100, 7).into_iter().map(|at| [at as u32 % 10 + 2, at as u32 / 10 + 2]);
        let places = Vec::from_iter(places);
        let (waypoints, sinks) = places[1..].split_at(rng.random_range(1..4));
        let net = json!({"name": "n", "source": places[0], "sinks": sinks, "waypoints": waypoints});
        let Ok(routing) = attempt(open(14, 14), json!([net, {"name": "other", "source": [0, 7], "sinks": [[13, 7]]}]))
        else {
            continue;
        };
        let stops = &routing.trees[0].stops;
        for &sink in sinks {
            let stop = |at| *stops.iter().find(|stop| stop.at == at).unwrap();
            let feeder = |it: &waferc_router::Stop| {
                let ([x, y], [right, down]) = (it.at, *[[0, -1], [0, 1], [1, 0], [-1, 0]].get(it.input as usize)?);
                Some(stop([x.wrapping_add_signed(right), y.wrapping_add_signed(down)]))
            };
            let mut way = Vec::from_iter(std::iter::successors(Some(stop(sink)), feeder).map(|stop| stop.at));
            way.retain(|at| waypoints.contains(at));
            way.reverse();
            assert_eq!(way, waypoints, "{places:?}");
        }
        routed += 1;
    }
    assert!(routed >= 190, "{routed}");
}

#[test]
fn waypoints_that_cannot_be_kept_are_refused_by_their_cause() {
    let cases = [
        (json!([[9, 0]]), "a waypoint at (9, 0), which is off the 5x1 mesh"),
        (json!([[1, 0], [1, 0]]), "comes back to (1, 0)"),
        (json!([[2, 0], [3, 0]]), "no sink at or beyond its last waypoint, (3, 0)"),
        (json!([[4, 0]]), "finds no way through its waypoints"),
    ];
    for (waypoints, cause) in cases {
        let net = json!([{"name": "n", "source": [0, 0], "sinks": [[2, 0]], "waypoints": waypoints}]);
        let fault = attempt(open(5, 1), net).unwrap_err().to_string();
        assert!(fault.contains(cause), "{fault}");
    }
}
