//! Slurm's `topology.yaml`, against the same clusters in `topology.conf`.

use waferc_collectives::topology::Options;
use waferc_collectives::{Description, Fault};

const YAML: &str = "---
- topology: racks
  block:
    block_sizes: [2]
    blocks:
      - {block: b1, nodes: 'n[01-02]'}
      - block: b2
        nodes:
          - n03
          - n04
- topology: fabric  # The usual one.
  cluster_default: true
  tree:
    switches:
      - switch: top
        children: s[1-2]
      - switch: s1
        nodes: n[01-03]
      - switch: s2
        nodes: n04,n05
- topology: none
  flat: true
";

fn read(text: &str, name: Option<&str>) -> Result<Description, Fault> {
    let mut options = Options::default();
    (options.gpu, options.slurm_topology) = (Some("gb200".into()), name.map(String::from));
    Description::read(text.as_bytes(), &options)
}

#[test]
fn a_tree_and_blocks_mean_what_they_do_in_topology_conf() {
    let graph = |text: &str, name| format!("{:?}", read(text, name).unwrap().topology().unwrap().graph);
    let tree = graph("SwitchName=top Switches=s[1-2]\nSwitchName=s1 Nodes=n[01-03]\nSwitchName=s2 Nodes=n04,n05", None);
    let saved =
        [YAML.into(), format!("\u{feff}{}", YAML.replace('\n', "\r\n")), format!("$ cat topology.yaml\n{YAML}")];
    saved.iter().for_each(|text| assert!(graph(text, None) == tree, "{text}"));
    assert!(graph(YAML, Some("racks")) == graph("BlockName=b1 Nodes=n[01-02]\nBlockName=b2 Nodes=n[03-04]", None));
    assert!(read(YAML, None).unwrap().facts().notes.iter().any(|note| note.contains("`fabric` is read")));
}

#[test]
fn faults_are_named_with_their_lines() {
    let cases = [
        (YAML.replace("children", "kids"), None, Some(16), "`kids`"),
        (YAML.replace("s[1-2]", "s[1-3]"), None, Some(15), "`s3`"),
        (YAML.replace("n[01-03]", "n[03-01]"), None, Some(18), "no list of names"),
        (YAML.replace("    switches", "  switches"), None, Some(14), "`switches`"),
        (YAML.replace("n04,n05", "[n04"), None, Some(21), "no YAML"),
        (YAML.replace("n[01-03]", "&a n1").replace("n04,n05", "*a"), None, Some(20), "alias"),
        (YAML.into(), Some("none"), Some(21), "`racks`, `fabric`"),
        (YAML.into(), Some("other"), None, "`other`"),
        ("SwitchName=a Nodes=b".into(), Some("racks"), None, "--slurm-topology"),
    ];
    for (text, name, line, words) in cases {
        let fault = read(&text, name).unwrap_err();
        assert!(fault.line == line && format!("{} {}", fault.cause, fault.remedy).contains(words), "{fault:?}");
    }
}
