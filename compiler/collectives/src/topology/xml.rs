//! The XML in which NCCL and RCCL describe one host: its PCI tree, and perhaps the links among its GPUs.

use std::collections::BTreeMap;

use roxmltree::{Document, Node, ParsingOptions};

use super::host::{Host, Nic, Wiring};
use crate::{Fault, Result};

const REMEDY: &str = "give a file as NCCL_TOPO_DUMP_FILE writes it, or as the cloud's vendor ships it";
const MOST_NODES: u32 = 20_000;
const MOST_DEVICES: usize = 576;
/// PCI classes begin so.
const DISPLAY: &str = "0x03";
const ACCELERATOR: &str = "0x12";
const NETWORK: &str = "0x02";
const BRIDGE: &str = "0x0680";
const VGA: &str = "0x0300";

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

    let nic = |node: Node<'_, '_>| {
        // Each port has its own speed, in Mb/s.
        let speeds = node.children().filter_map(|net| attribute(net, "speed").parse::<u32>().ok());
        let gbs = Some(speeds.map(f64::from).sum::<f64>() / 8e3).filter(|&gbs| gbs > 0.0);
        let distance =
            |gpu: &Node<'_, '_>| gpu.ancestors().take_while(|above| !node.ancestors().any(|it| it == *above)).count();
        Nic { gbs, distances: gpus.iter().map(distance).collect() }
    };
    let (wiring, notes) = wiring(&gpus);
    let architecture = child(gpus[0], "gpu").and_then(architecture);
    let vendor = ["0x10de", "0x1002"].iter().position(|&it| it == attribute(gpus[0], "vendor"));
    Ok(Host {
        gpus: gpus.len(),
        wiring,
        nics: nics.into_iter().map(nic).collect(),
        gpu: None,
        architecture,
        is_amd: vendor.map(|vendor| vendor == 1),
        notes,
    })
}

/// The parser recurses, so this is known first. Tags inside comments count too, which errs on the safe side.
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

/// A link to a bridge goes to a switch, whatever its target: a virtual machine may name the GPU itself there.
fn wiring(gpus: &[Node<'_, '_>]) -> (Option<Wiring>, Vec<String>) {
    let buses = Vec::from_iter(gpus.iter().map(|&pci| attribute(pci, "busid")));
    let (mut switched, mut direct, mut unplaced) = (vec![0; gpus.len()], BTreeMap::<_, [usize; 2]>::new(), 0);
    for (from, pci) in gpus.iter().enumerate() {
        for link in pci.descendants().filter(|node| node.has_tag_name("nvlink") || node.has_tag_name("xgmi")) {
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
    (
        (switch_links > 0 || !direct.is_empty()).then_some(Wiring { switch_links, direct }),
        notes.into_iter().flatten().collect(),
    )
}
