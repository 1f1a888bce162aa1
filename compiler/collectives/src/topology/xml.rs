//! The XML in which NCCL and RCCL describe one host: its PCI tree, and perhaps the links among its GPUs.

use std::collections::{BTreeMap, HashMap};

use roxmltree::{Document, Node, NodeId, ParsingOptions};

use super::host::{Host, Nic, Wiring};
use super::pci::{PciTree, Uplink};
use crate::{Fault, Result};

const REMEDY: &str = "give a file as NCCL_TOPO_DUMP_FILE writes it, or as the cloud's vendor ships it";
const MOST_NODES: u32 = 20_000;
const MOST_DEVICES: usize = 576;
/// The prefixes of PCI classes.
const DISPLAY: &str = "0x03";
const ACCELERATOR: &str = "0x12";
const NETWORK: &str = "0x02";
const BRIDGE: &str = "0x0680";
const VGA: &str = "0x0300";
/// The PCI device ids of the plug-in V100, A100, A30 and H100 cards, which are never behind an NVSwitch.
const PCIE_CARDS: [&str; 7] = ["0x1db4", "0x1db6", "0x20b5", "0x20b7", "0x20f1", "0x2321", "0x2331"];
/// Each speed of PCIe in GT/s, and the GB/s of payload that NCCL counts for one lane of it.
const LANE_GBS: [(f64, f64); 7] =
    [(2.5, 0.1875), (5.0, 0.375), (8.0, 0.75), (16.0, 1.5), (32.0, 3.0), (64.0, 6.0), (128.0, 12.0)];
/// Each element that NCCL or RCCL reads, and the elements that it may stand in. The document itself has an empty name.
const ELEMENTS: [(&str, &[&str]); 10] = [
    ("system", &[""]),
    ("cpu", &["system"]),
    ("pci", &["system", "cpu", "pci"]),
    ("pcilink", &["pci"]),
    ("gpu", &["pci"]),
    ("nvlink", &["gpu", "pci"]),
    ("xgmi", &["gpu", "pci"]),
    ("c2c", &["gpu"]),
    ("nic", &["system", "cpu", "pci"]),
    ("net", &["nic"]),
];

pub fn suits(text: &str) -> bool {
    text.contains("<system") || text.trim_start().starts_with('<')
}

fn attribute(node: Node<'_, '_>, name: &str) -> String {
    node.attribute(name).unwrap_or_default().trim().to_lowercase()
}

fn child<'a, 'i>(node: Node<'a, 'i>, tag: &str) -> Option<Node<'a, 'i>> {
    node.children().find(|child| child.has_tag_name(tag))
}

/// A server's own VGA chip is a display too.
fn is_gpu(pci: Node<'_, '_>) -> bool {
    let (class, vendor) = (attribute(pci, "class"), attribute(pci, "vendor"));
    let is_maker = ["", "0x10de", "0x1002"].contains(&&vendor[..]);
    let computes = class.starts_with(DISPLAY) && (is_maker || !class.starts_with(VGA))
        || class.starts_with(ACCELERATOR) && is_maker;
    pci.has_tag_name("pci") && (computes || child(pci, "gpu").is_some())
}

fn is_nic(node: Node<'_, '_>) -> bool {
    let is_listed = |node| child(node, "nic").is_some();
    node.has_tag_name("nic")
        || node.has_tag_name("pci") && attribute(node, "class").starts_with(NETWORK) && !is_listed(node)
}

pub fn read(text: &str) -> Result<Host> {
    // A prompt may stand before it, or after.
    let start = text.find("<?xml").or(text.find('<')).unwrap_or(0);
    let (skipped, end) =
        (text[..start].matches('\n').count(), text.rfind('>').map_or(text.len(), |end| end + 1).max(start));
    if text[start..end].matches('<').count() > MOST_NODES as usize || depth(&text[start..end]) > 64 {
        return Err(Fault::new(
            format!("this has more than {MOST_NODES} elements, or nests them more than 64 deep"),
            REMEDY,
        ));
    }
    let document = Document::parse_with_options(&text[start..end], ParsingOptions::default()).map_err(|fault| {
        Fault::new(format!("this XML is damaged: {fault}"), REMEDY).at(skipped + fault.pos().row as usize)
    })?;
    for node in document.descendants().filter(Node::is_element) {
        check_element(node).map_err(|it| it.at(skipped + document.text_pos_at(node.range().start).row as usize))?;
    }
    let mut gpus = Vec::from_iter(document.descendants().filter(|&node| is_gpu(node)));
    let nics = Vec::from_iter(document.descendants().filter(|&node| is_nic(node)));
    if gpus.is_empty() || gpus.len().max(nics.len()) > MOST_DEVICES {
        return Err(Fault::new(
            format!(
                "this lists {} GPUs and {} NICs; a host has 1 to {MOST_DEVICES} GPUs, and no more NICs",
                gpus.len(),
                nics.len()
            ),
            REMEDY,
        ));
    }
    let number = |pci: &Node<'_, '_>| child(*pci, "gpu").and_then(|gpu| attribute(gpu, "dev").parse::<u32>().ok());
    gpus.sort_by_cached_key(|pci| (number(pci), attribute(*pci, "busid")));

    let (pci, places) = pci_tree(&document, &gpus);
    let nic = |node: Node<'_, '_>| {
        // Each port has its own speed, in Mb/s.
        let speeds = node.children().filter(|net| net.has_tag_name("net")).filter_map(|net| figure(net, "speed"));
        let gbs = Some(speeds.sum::<f64>() / 8e3).filter(|&gbs| gbs > 0.0);
        let distance =
            |gpu: &Node<'_, '_>| gpu.ancestors().take_while(|above| !node.ancestors().any(|it| it == *above)).count();
        let place = node.ancestors().find_map(|it| places.get(&it.id()).copied());
        Nic { gbs, distances: gpus.iter().map(distance).collect(), node: place.unwrap_or(0) }
    };
    let (wiring, notes) = wiring(&gpus);
    let architecture = child(gpus[0], "gpu").and_then(architecture);
    let vendor = ["0x10de", "0x1002"].iter().position(|&it| it == attribute(gpus[0], "vendor"));
    Ok(Host {
        gpus: gpus.len(),
        wiring,
        nics: nics.into_iter().map(nic).collect(),
        pci,
        gpu: None,
        architecture,
        is_amd: vendor.map(|vendor| vendor == 1),
        notes,
    })
}

/// The positive number that starts an attribute, as in `16.0 GT/s PCIe`. NCCL writes 0, -1 or `Unknown` if it has none.
fn figure(node: Node<'_, '_>, name: &str) -> Option<f64> {
    let text = attribute(node, name);
    let number = text.trim_end_matches("pcie").trim_end().trim_end_matches("gt/s").trim_start_matches('x');
    number.trim().parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite())
}

fn lane_gbs(pci: Node<'_, '_>) -> Option<f64> {
    let speed = figure(pci, "link_speed")?;
    LANE_GBS.iter().find(|known| known.0 == speed).map(|known| known.1)
}

fn lanes(pci: Node<'_, '_>) -> Option<f64> {
    figure(pci, "link_width").filter(|lanes| lanes.fract() == 0.0 && *lanes <= 32.0)
}

/// Refuses an element that would otherwise be dropped unseen: one that is out of place, one with a rate or a count that
/// cannot be read, or an unknown one that holds more than a note. A note has only text and at most one attribute.
fn check_element(node: Node<'_, '_>) -> Result<()> {
    let (tag, parent) = (node.tag_name().name(), node.parent_element());
    let Some((_, parents)) = ELEMENTS.iter().find(|known| known.0 == tag) else {
        if node.first_element_child().is_none() && node.attributes().len() < 2 {
            return Ok(());
        }
        let cause = format!("<{tag:.40}> is no element of NCCL's topology, so what it holds would be ignored");
        return Err(Fault::new(cause, "remove it, or describe the cluster in waferc's own TOML"));
    };
    if !parents.contains(&parent.map_or("", |parent| parent.tag_name().name())) {
        return Err(Fault::new(format!("<{tag}> is not read in this place"), REMEDY));
    }
    let is_link = matches!(tag, "nvlink" | "xgmi");
    if is_link && !node.ancestors().any(is_gpu) {
        return Err(Fault::new(format!("this <{tag}> belongs to no GPU"), REMEDY));
    }
    // Linux gives the width of a link that is down as 255.
    let is_unknown = |text: &str| ["", "0", "-1", "255"].contains(&text) || text.starts_with("unknown");
    let figures = [
        ("link_speed", tag == "pci" && lane_gbs(node).is_none(), "a speed of PCIe, such as `16 GT/s`"),
        ("link_width", tag == "pci" && lanes(node).is_none(), "a number of lanes from 1 to 32"),
        ("speed", tag == "net" && figure(node, "speed").is_none(), "a rate in Mb/s, such as 200000"),
        ("count", is_link && attribute(node, "count").parse::<u8>().is_err(), "a number of links"),
    ];
    match figures.into_iter().find(|&(name, is_unread, _)| is_unread && !is_unknown(&attribute(node, name))) {
        Some((name, _, wanted)) => {
            let value = node.attribute(name).unwrap_or_default().escape_debug().to_string();
            Err(Fault::new(format!("the {name} `{value:.40}` cannot be read"), format!("give {wanted}")))
        }
        None => Ok(()),
    }
}

/// The PCI tree, and the node in it of each `pci` element.
fn pci_tree(document: &Document<'_>, gpus: &[Node<'_, '_>]) -> (PciTree, HashMap<NodeId, usize>) {
    let (mut uplinks, mut places) = (vec![Uplink::default()], HashMap::new());
    for pci in document.descendants().filter(|node| node.has_tag_name("pci")) {
        let parent = pci.parent().and_then(|parent| places.get(&parent.id()).copied()).unwrap_or(0);
        // A GPU with NVLink-C2C reaches its CPU over that, whatever its PCIe link is.
        let has_c2c = child(pci, "gpu").is_some_and(|gpu| child(gpu, "c2c").is_some());
        places.insert(pci.id(), uplinks.len());
        uplinks.push(if has_c2c {
            Uplink::default()
        } else {
            Uplink { parent, lane_gbs: lane_gbs(pci), lanes: lanes(pci) }
        });
    }
    (PciTree { uplinks, gpus: gpus.iter().map(|gpu| places[&gpu.id()]).collect() }, places)
}

/// How deeply the elements nest. The parser recurses, so this is checked first. Tags inside comments count too, which errs on the safe side.
fn depth(text: &str) -> i64 {
    let step = |tag: &str| match tag.split_once('>').map_or(tag, |(inside, _)| inside) {
        tag if tag.starts_with('/') => -1,
        tag => i64::from(!tag.ends_with('/') && !tag.starts_with(['!', '?'])),
    };
    text.split('<')
        .skip(1)
        .map(step)
        .fold((0, 0), |(most, now): (i64, i64), step| (most.max(now + step), (now + step).max(0)))
        .0
}

fn architecture(gpu: Node<'_, '_>) -> Option<String> {
    match (&attribute(gpu, "gcn")[..], &attribute(gpu, "sm")[..]) {
        ("gfx940" | "gfx941", _) => Some("gfx942".into()),
        ("", "") => None,
        ("", sm) => Some(format!("sm {sm}")),
        // Features follow a colon.
        (gcn, _) => gcn.split(':').next().map(String::from),
    }
}

fn links<'a, 'i>(gpu: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
    gpu.descendants().filter(|node| node.has_tag_name("nvlink") || node.has_tag_name("xgmi"))
}

/// A link to a bridge goes to a switch, whatever its target: a virtual machine may name the GPU itself there.
///
/// A plug-in card with no NVLink bridge lists its links as leading to itself. So a file that lists any link is taken to list
/// all of them, and the wiring is unknown only if it lists none.
fn wiring(gpus: &[Node<'_, '_>]) -> (Option<Wiring>, Vec<String>) {
    let buses = Vec::from_iter(gpus.iter().map(|&pci| attribute(pci, "busid")));
    let (mut switched, mut direct, mut unplaced) = (vec![0; gpus.len()], BTreeMap::<_, [usize; 2]>::new(), 0);
    for (from, &pci) in gpus.iter().enumerate() {
        for link in links(pci) {
            let count = attribute(link, "count").parse::<u8>().unwrap_or(1);
            match buses.iter().position(|bus| *bus == attribute(link, "target")) {
                _ if attribute(link, "tclass").starts_with(BRIDGE) => switched[from] += u32::from(count),
                Some(to) if to != from => {
                    direct.entry((from.min(to), from.max(to))).or_default()[usize::from(from < to)] +=
                        usize::from(count)
                }
                _ => unplaced += usize::from(count),
            }
        }
    }
    let direct = Vec::from_iter(
        direct.into_iter().map(|((a, b), [back, forth])| [a, b, back.max(forth)]).filter(|it| it[2] > 0),
    );
    let switch_links = switched.iter().copied().filter(|&links| links > 0).min().unwrap_or(0);
    let notes = [
        (unplaced > 0)
            .then(|| format!("{unplaced} links lead to their own GPU or to none that is listed, and are left out")),
        switched
            .iter()
            .any(|&links| links != switch_links)
            .then(|| format!("GPUs differ in their links to the switch, and each is taken to have {switch_links}")),
    ];
    let is_card =
        |&pci: &Node<'_, '_>| child(pci, "gpu").is_some() && PCIE_CARDS.contains(&&attribute(pci, "device")[..]);
    let is_known = gpus.iter().any(|&pci| links(pci).next().is_some()) || gpus.iter().all(is_card);
    (is_known.then_some(Wiring { switch_links, direct }), notes.into_iter().flatten().collect())
}
