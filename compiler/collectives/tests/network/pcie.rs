//! The PCIe rates and the NVLinks of a host that NCCL's XML describes.

use waferc_collectives::topology::Options;
use waferc_collectives::{Description, Kind, Network, Rules, Topology};

use crate::{LINE_RATE, among_all, own};

fn pci(class: &str, (speed, lanes): (&str, &str), inside: &str) -> String {
    format!(r#"<pci class="{class}" link_speed="{speed}" link_width="{lanes}">{inside}</pci>"#)
}

const GEN4: (&str, &str) = ("16.0 GT/s PCIe", "16");
/// This link has an eighth of the rate of `GEN4`: 3 GB/s.
const SLOW: (&str, &str) = ("8 GT/s", "4");

fn gpu(rank: usize, link: (&str, &str)) -> String {
    pci("0x030200", link, &format!(r#"<gpu dev="{rank}" sm="89"/>"#))
}

fn nic(link: (&str, &str)) -> String {
    pci("0x020700", link, r#"<nic><net speed="200000"/></nic>"#)
}

fn switch(link: (&str, &str), below: &[String]) -> String {
    pci("0x060400", link, &below.concat())
}

fn describe(devices: &[String], hosts: usize) -> Description {
    let mut options = Options::default();
    options.hosts = Some(hosts);
    Description::read(format!("<system><cpu>{}</cpu></system>", devices.concat()).as_bytes(), &options).unwrap()
}

/// The rate of the slowest link of a send, rounded to a hundredth of a GB/s.
fn gbs(topology: &Topology, from: usize, to: usize) -> f64 {
    let route = Network::new(topology, Rules::default()).unwrap().hop(from, to).unwrap();
    (100.0 * route.iter().map(|&link| topology.link(link).gbs).fold(f64::INFINITY, f64::min)).round() / 100.0
}

#[test]
fn each_gpu_has_the_rate_of_its_own_path() {
    let links = [("32 GT/s", "16"), ("32 GT/s", "16"), SLOW, ("Unknown", "0"), ("", "8")];
    let mut devices = Vec::from_iter(links.into_iter().enumerate().map(|(rank, link)| gpu(rank, link)));
    devices.push(switch(("8 GT/s", "8"), &[switch(GEN4, &[gpu(5, GEN4)])]));
    let topology = describe(&devices, 1).topology().unwrap();
    assert_eq!([1, 2, 3, 4, 5].map(|to| gbs(&topology, 0, to)), [48.0, 3.0, 24.0, 12.0, 6.0]);
}

#[test]
fn gpus_behind_a_switch_share_its_uplink() {
    let pair = |first, uplink| switch(uplink, &[gpu(first, GEN4), gpu(first + 1, GEN4)]);
    let topology = describe(&[pair(0, SLOW), pair(2, GEN4)], 1).topology().unwrap();
    assert_eq!([gbs(&topology, 0, 1), gbs(&topology, 0, 2)], [24.0, 3.0]);
    // Four messages of 3 MB cross the slow link each way.
    let time_us = own(&topology, LINE_RATE, &among_all(Kind::AllToAll, 4, 12_000_000), None).run.time_us;
    assert!((4000.0..4800.0).contains(&time_us), "{time_us}");
}

#[test]
fn a_rail_is_no_faster_than_the_pcie_between_its_gpu_and_its_nic() {
    // A port's rate includes the NIC's overhead, so 3 GB/s of payload appear as 3.26.
    let cases = [
        (vec![switch(SLOW, &[gpu(0, GEN4), nic(GEN4)])], 1, 25.0),
        (vec![gpu(0, GEN4), nic(SLOW)], 1, 3.26),
        (vec![gpu(0, SLOW), nic(GEN4)], 1, 3.26),
        (vec![gpu(0, SLOW)], 1, 3.26),
        (vec![gpu(0, GEN4), switch(SLOW, &[nic(GEN4), nic(GEN4)])], 1, 3.26),
        (vec![gpu(0, SLOW), gpu(1, GEN4), nic(GEN4)], 2, 3.26),
        (vec![switch(SLOW, &[gpu(0, GEN4), gpu(1, GEN4)]), nic(GEN4), nic(GEN4)], 2, 1.63),
    ];
    for (devices, gpus, wanted) in cases {
        assert_eq!(gbs(&describe(&devices, 2).topology().unwrap(), 0, gpus), wanted, "{devices:?}");
    }
    let is_noted = |link| describe(&[gpu(0, GEN4), nic(link)], 2).facts().notes.iter().any(|it| it.contains("PCIe"));
    assert!(is_noted(SLOW) && !is_noted(GEN4));
}

#[test]
fn cards_without_a_bridge_have_no_nvlink() {
    let own_link = r#"<nvlink target="BUS" count="12" tclass="0x030200"/>"#;
    for (device, links) in [("", own_link), ("0x20f1", "")] {
        let card = |rank| {
            format!(
                r#"<pci busid="BUS" class="0x030200" device="{device}"><gpu dev="{rank}" sm="80">{links}</gpu></pci>"#
            )
            .replace("BUS", &format!("0000:0{rank}:00.0"))
        };
        let description = describe(&[0, 1, 2, 3].map(card), 1);
        assert_eq!(description.facts().switch_links_per_gpu, Some(0));
        assert_eq!(gbs(&description.topology().unwrap(), 0, 3), 24.0);
    }
}
