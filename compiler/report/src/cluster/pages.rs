//! The facts of a cluster as a document, and the data of its figure.

use serde_json::json;

use super::{Call, Cluster, Link, Plan};
use crate::document::{Cell, Change, Document, Headline, Section, Table, bytes, counted, duration, percent};
use crate::facts::Basis::{Exact, Predicted, Simulated};
use crate::facts::Head;
use crate::gpus::Kernels;
use crate::html::Figure;

fn time(us: f64) -> Cell {
    Cell::number(us, duration(us))
}

fn size(count: u64) -> Cell {
    Cell::number(count as f64, bytes(count as f64))
}

fn link_name(cluster: &Cluster, link: &Link) -> [String; 2] {
    [link.from, link.to].map(|node| cluster.nodes.get(node).cloned().unwrap_or_default())
}

pub fn document(head: &Head, cluster: &Cluster) -> Document {
    let changes = head.advice.iter().map(|it| Change::new(it, &duration(it.saves_up_to), cluster.time_us));
    let text = "Each link in the colour of its busier direction, on one scale: the time that its bytes take at its \
                nominal rate.";
    let rails = if cluster.rail_only { " With --rail-only, nothing crosses the spine." } else { "" };
    let rate = if cluster.line_rate { " With --line-rate, links have no protocol overhead." } else { "" };
    Document {
        title: format!("{} on {}", head.name, cluster.topology),
        subtitle: format!(
            "{} among {}.{rails}{rate} Only communication is simulated.",
            counted(cluster.ops.len(), "collective"),
            counted(cluster.gpus, "GPU")
        ),
        headlines: headlines(cluster).into_iter().chain(cluster.kernels.iter().flat_map(Kernels::headlines)).collect(),
        changes: changes.collect(),
        trials: String::new(),
        sections: [
            Section { id: "topology", title: "Topology", text: text.into(), tables: Vec::new() },
            collectives(cluster),
        ]
        .into_iter()
        .chain(cluster.kernels.as_ref().map(Kernels::section))
        .chain([links(cluster)])
        .collect(),
    }
}

fn headlines(cluster: &Cluster) -> Vec<Headline> {
    let Cluster { time_us, nccl_us, bound_us, .. } = *cluster;
    let spent = |op: &&Call| op.plan.as_ref().map_or(0.0, |plan| op.calls * plan.time_us);
    let longest = cluster.ops.iter().max_by(|a, b| spent(a).total_cmp(&spent(b))).filter(|op| spent(op) > 0.0);
    let most = if cluster.ops.len() > 1 { "the longest " } else { "" };
    let how = longest
        .and_then(|op| op.plan.as_ref())
        .map_or("nothing travels".into(), |plan| format!("{most}by {}", plan.algorithm));
    let label = if cluster.kernels.is_some() { "Communication" } else { "Time" };
    let mut headlines = vec![Headline::new(label, duration(time_us), how, Simulated, "collectives")];
    let Some(longest) = longest else { return headlines };
    let (value, detail) = match nccl_us {
        Some(us) => (duration(us), format!("{:.2} times as long", us / time_us)),
        None if cluster.rail_only => ("-".into(), "it cannot do this under --rail-only".into()),
        None => ("-".into(), "it cannot do this on these links".into()),
    };
    headlines.push(Headline::new("NCCL", value, detail, Simulated, "collectives"));
    let detail = format!("set by {}; the plan reaches {} of that rate", longest.bound, percent(bound_us / time_us));
    headlines.push(Headline::new("Lower bound", duration(bound_us), detail, Predicted, "collectives"));
    let busiest = cluster.links.iter().rev().max_by(|a, b| a.load.total_cmp(&b.load));
    headlines.extend(busiest.map(|link| {
        let [from, to] = link_name(cluster, link);
        let lead = if longest.bottleneck.starts_with("latency") { "latency sets the time; this is " } else { "" };
        let detail = match cluster.links.iter().filter(|other| other.load == link.load).count() {
            1 => format!("{lead}the load of the link from {from} to {to}"),
            ties => format!("{lead}the load of {} that tie, such as {from} to {to}", counted(ties, "link")),
        };
        Headline::new("Busiest link", percent(link.load), detail, Simulated, "links")
    }));
    headlines
}

fn collectives(cluster: &Cluster) -> Section {
    let spent = |op: &Call| op.plan.as_ref().map_or(0.0, |plan| op.calls * plan.time_us);
    let mut ops = Vec::from_iter(&cluster.ops);
    ops.sort_by(|a, b| spent(b).total_cmp(&spent(a)));
    let has_places = ops.iter().any(|op| op.place.line > 0);
    let name = |op: &Call| {
        let place = has_places.then(|| Cell::place(&op.place));
        Vec::from_iter(place.into_iter().chain([Cell::prose(&op.collective)]))
    };
    let names = &[("Source", None), ("Collective", None)][usize::from(!has_places)..];
    let overview = |op: &&Call| {
        let figures = [
            size(op.bytes),
            Cell::number(op.calls, op.calls.to_string()),
            Cell::share(spent(op) / cluster.time_us),
            time(op.bound_us),
        ];
        [&name(op)[..], &figures, &[&op.bound, &op.bottleneck].map(Cell::prose)].concat()
    };
    let columns = [
        ("Size", Some(Exact)),
        ("Calls", Some(Predicted)),
        ("Share", Some(Simulated)),
        ("Bound", Some(Predicted)),
        ("Bound set by", None),
        ("Held by", Some(Simulated)),
    ];
    let overview = Table::new(&[names, &columns].concat(), ops.iter().map(overview));

    let beside = |op: &&Call| {
        let half = |plan: &Option<Plan>, lack: &str| {
            let figure = |cell: &dyn Fn(&Plan) -> Cell| Cell::maybe(plan.as_ref(), cell);
            let algorithm = Cell::prose(plan.as_ref().map_or(lack, |plan| &plan.algorithm));
            [
                algorithm,
                figure(&|it| time(it.time_us)),
                figure(&|it| size(it.network_bytes)),
                figure(&|it| size(it.cross_rail_bytes)),
            ]
        };
        let lack = if op.plan.is_some() { "not possible here" } else { "sizes are data" };
        [&name(op)[..], &half(&op.plan, "planned as it runs"), &half(&op.nccl, lack)].concat()
    };
    let figures = ["Time", "Network", "Cross-rail"].map(|name| (name, Some(Simulated)));
    let columns = [names, &[("This plan", None)], &figures, &[("NCCL", None)], &figures].concat();
    let tables = vec![overview, Table::new(&columns, ops.iter().map(beside))];
    Section { id: "collectives", title: "Collectives", text: "Times and bytes are those of one call.".into(), tables }
}

fn links(cluster: &Cluster) -> Section {
    let mut links = Vec::from_iter(&cluster.links);
    links.sort_by(|a, b| b.load.total_cmp(&a.load));
    let row = |link: &Link| {
        let own = [
            Cell::prose(link.tier.to_string()),
            Cell::number(link.gbs, format!("{:.1}", link.gbs)),
            size(link.bytes),
            Cell::share(link.load),
        ];
        let nccl = [Cell::maybe(link.nccl_bytes, size), Cell::maybe(link.nccl_load, Cell::share)];
        [&link_name(cluster, link).map(Cell::prose)[..], &own, &nccl].concat()
    };
    let figures = ["Bytes", "Load", "NCCL's bytes", "NCCL's load"].map(|name| (name, Some(Simulated)));
    let columns = [&[("From", None), ("To", None), ("Tier", None), ("GB/s", Some(Exact))][..], &figures].concat();
    let text = "Load is the share of a plan's time that a link's bytes take at its nominal rate.";
    Section {
        id: "links",
        title: "Links",
        text: text.into(),
        tables: vec![Table::new(&columns, links.into_iter().map(row))],
    }
}

pub fn figures(cluster: &Cluster) -> Vec<Figure> {
    let link = |it: &Link| json!([it.from, it.to, it.tier, it.gbs, it.bytes, it.nccl_bytes]);
    let data = json!({
        "gpus": cluster.gpus,
        "nodes": cluster.nodes,
        "times": [cluster.time_us, cluster.nccl_us],
        "links": Vec::from_iter(cluster.links.iter().map(link)),
    });
    vec![Figure::new("topology", &data)]
}
