//! Topologies and tables, as people save and paste them.

use waferc_collectives::topology::{Facts, Options};
use waferc_collectives::{Description, Fault, Network, Rules, Token, tables};

const MATRIX: &str = "\tGPU0\tGPU1\tGPU2\tGPU3\tNIC0\tNIC1\tNIC2\tCPU Affinity\tNUMA Affinity
GPU0\t X \tNV18\tNV18\tNV18\tPIX\tSYS\tNODE\t0-31\t0
GPU1\tNV18\t X \tNV18\tNV18\tPIX\tSYS\tNODE\t0-31\t0
GPU2\tNV18\tNV18\t X \tNV18\tSYS\tPXB\tSYS\t32-63\t1
GPU3\tNV18\tNV18\tNV18\t X \tSYS\tPXB\tSYS\t32-63\t1
NIC0\tPIX\tPIX\tSYS\tSYS\t X \tSYS\tNODE
";

const XML: &str = r#"<system version="1"><cpu numaid="0"><!-- <pci class="0x030200"/> -->
<pci busid="0:1" class="0x060400" link_speed="">
  <pci busid="0:3" class="0x030200"><gpu dev="1" sm="80"><nvlink target="0:2" count="4" tclass="0x030200"/></gpu></pci>
  <pci busid="0:2" class="0x030200"><gpu dev="0" sm="80">
    <nvlink target="0:3" count="4" tclass="0x030200"/><nvlink target="0:2" count="2" tclass="0x030200"/></gpu></pci>
  <pci busid="0:4" class="0x020700"><nic><net speed="100000" port="1"/><net speed="100000" port="2"/></nic></pci>
</pci><pci busid="0:5" class="0x030000" vendor="0x1a03"/></cpu></system>
"#;

const SLURM: &str = "# two racks\nSwitchName=top Switches=leaf[1-2]\nSwitchName=leaf1 Nodes=a[01-02],\\\nb7\nSwitchName=leaf2 Nodes=c[1-2] LinkSpeed=1\n";
const OWN: &str = "version = 1\ngpus = 3\n[[link]]\nfrom = \"gpu1\"\nto = \"gpu[0,2]\"\ngbs = 25\n";

fn options(gpu: &str, hosts: usize) -> Options {
    let mut options = Options::default();
    (options.gpu, options.hosts) = (Some(gpu.into()), Some(hosts));
    options
}

fn facts(text: impl AsRef<[u8]>) -> Facts {
    Description::read(text.as_ref(), &Options::default()).unwrap().facts()
}

fn refusal(text: &str) -> Fault {
    Description::read(text.as_bytes(), &Options::default()).and_then(|it| it.topology()).unwrap_err()
}

/// With a mark and CRLF, as UTF-16, and in a fence.
fn resaved(text: &str) -> [Vec<u8>; 3] {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.into_bytes(),
        format!("```\n{text}```\n").into_bytes(),
    ]
}

#[test]
fn each_format_says_what_it_knows_however_it_was_saved() {
    let [matrix, xml, slurm, own] = [MATRIX, XML, SLURM, OWN].map(facts);
    assert_eq!((matrix.gpus, matrix.nics, matrix.switch_links_per_gpu, matrix.gpu), (Some(4), Some(3), Some(18), None));
    assert_eq!(
        (xml.gpus, xml.nics, xml.direct_links, xml.gpu),
        (Some(2), Some(1), Some(vec![[0, 1, 4]]), Some("a100"))
    );
    assert_eq!((slurm.hosts, slurm.gpus, slurm.direct_links), (Some(5), None, None));
    assert_eq!((own.gpus, own.direct_links), (Some(3), Some(vec![[0, 1, 1], [1, 2, 1]])));
    for text in [MATRIX, XML, SLURM, OWN] {
        resaved(text).into_iter().for_each(|bytes| assert_eq!(facts(bytes), facts(text)));
    }
    assert_eq!(facts(format!("$ cat topology.conf\n{}", SLURM.to_uppercase())), facts(SLURM));
    assert_eq!(facts(format!("$ cat topo.xml\n{XML}$ ")), facts(XML));
}

#[test]
fn a_pasted_matrix_reads_like_a_clean_one() {
    let quoted = MATRIX.lines().map(|line| format!("> {line}\n")).collect::<String>();
    let coloured = MATRIX.replacen("GPU0", "\x1b[4mGPU0", 1).replace("NUMA Affinity", "NUMA Affinity\x1b[0m");
    let pastes = [
        MATRIX.replace('\t', "   "),
        MATRIX.replace('\t', ""),
        MATRIX.replace('\t', " | "),
        MATRIX.to_lowercase(),
        quoted,
    ];
    let more = [coloured.replace('\x1b', ""), coloured, format!("me@host:~$ nvidia-smi topo -m\n{MATRIX}\n")];
    pastes.into_iter().chain(more).for_each(|text| assert_eq!(facts(&text), facts(MATRIX), "{text}"));

    let short = facts(MATRIX.lines().take(4).collect::<Vec<_>>().join("\n"));
    assert!(short.gpus == Some(4) && short.notes.iter().any(|note| note.contains("1 of the 4 GPUs have no row")));
}

#[test]
fn the_model_decides_whether_equal_links_go_to_a_switch() {
    let links = |gpu| {
        Description::read(MATRIX.replace("NV18", "NV6").as_bytes(), &options(gpu, 1))
            .unwrap()
            .facts()
            .switch_links_per_gpu
    };
    assert_eq!([links("h100"), links("v100")], [Some(0), Some(6)]);
    assert!(facts(MATRIX.replace("NV18", "NV6")).notes[0].contains("--gpu decides"));
}

#[test]
fn a_second_matrix_and_an_assumed_switch_are_noted() {
    let has = |text: &str, words: &str| facts(text).notes.iter().any(|note| note.contains(words));
    assert!(has(&MATRIX.repeat(2), "2 matrices, and only the first is read: --hosts 2"));
    assert!(has(&format!("{MATRIX}{}", MATRIX.replace("NV18", "NV12")), "that on line 8 differs"));
    assert!(has("SwitchName=a Nodes=x[1-2]\nSwitchName=b Nodes=y[1-2]\n", "joins switch a and switch b"));
    assert!(has("BlockName=a Nodes=x[1-2]\nBlockName=b Nodes=y[1-2]\n", "joins block a and block b"));
    assert!(!has(&format!("{SLURM}SwitchName=twin Switches=leaf[1-2]\n"), "here joins") && !has(MATRIX, "matrices"));
}

#[test]
fn a_model_that_the_topology_contradicts_is_refused() {
    let open = |text: &str, gpu: &str| {
        let mut options = Options::default();
        options.gpu = Some(gpu.into());
        Description::preset(text, &options).unwrap_or_else(|| Description::read(text.as_bytes(), &options))
    };
    let (amd, own) =
        (XML.replace("sm=\"80\"", "gcn=\"gfx942:xnack-\""), OWN.replace("gpus =", "gpu = \"a100\"\ngpus ="));
    let refused = [
        ("dgx-h100:2", "a100", "its GPU is the h100"),
        ("nvl72:2", "b200", "its GPU is the gb200"),
        (&own, "h100", "its GPU is the a100"),
        (&amd, "h100", "are gfx942"),
        (&XML.replace("\"80\"", "\"86\""), "a100", "are sm 86"),
        (MATRIX, "mi300x", "NVIDIA's"),
        (MATRIX, "a100", "18 links"),
    ];
    for (text, gpu, words) in refused {
        assert!(open(text, gpu).unwrap_err().cause.contains(words), "{gpu} for {text}");
    }
    for (text, gpu) in [("dgx-h100:2", "h200"), (&amd, "mi300x"), (MATRIX, "generic"), (SLURM, "mi300x")] {
        assert_eq!(open(text, gpu).unwrap().facts().gpu, Some(gpu));
    }
}

#[test]
fn gpus_may_have_pcie_alone() {
    let card = |number| format!("<pci busid=\"0:{number}\" class=\"0x030200\"><gpu dev=\"{number}\" sm=\"SM\"/></pci>");
    let xml = format!("<system><cpu>{}</cpu></system>", String::from_iter((0..4).map(card)));
    let open = |text: &str, gpu: Option<&str>, no_nvlink| {
        let mut options = Options::default();
        (options.gpu, options.no_nvlink) = (gpu.map(String::from), no_nvlink);
        Description::read(text.as_bytes(), &options)
    };
    let cases = [
        ("80", None, false, 300.0),
        ("80", None, true, 24.0),
        ("89", None, false, 24.0),
        ("86", Some("generic"), false, 24.0),
    ];
    for (sm, gpu, no_nvlink, gbs) in cases {
        let description = open(&xml.replace("SM", sm), gpu, no_nvlink).unwrap();
        assert_eq!(description.topology().unwrap().link(0).gbs, gbs, "sm {sm}");
        assert_eq!(description.facts().notes.iter().any(|note| note.contains("--no-nvlink")), gbs == 300.0);
    }
    assert_eq!(open(SLURM, Some("h100"), true).unwrap().facts().switch_links_per_gpu, Some(0));
    assert!(open(MATRIX, None, true).unwrap_err().cause.contains("contradicts"));
}

#[test]
fn a_job_cannot_relay_through_a_gpu_that_it_does_not_take() {
    let whole = Description::read(OWN.replace("gpu1", "gpu2").replace("0,2", "0,1").as_bytes(), &Options::default());
    let whole = whole.unwrap().topology().unwrap();
    assert!(whole.first(2, true).unwrap_err().cause.contains("through a GPU that it does not take"));
    assert_eq!(whole.first(3, true).unwrap().gpus, 3);
}

#[test]
fn only_the_nics_beside_gpus_are_rails() {
    let topology = Description::read(MATRIX.as_bytes(), &options("h100", 2)).unwrap().topology().unwrap();
    assert_eq!(Network::new(&topology, Rules::default()).unwrap().rails, [0, 0, 2, 2, 0, 0, 2, 2]);
    let topology = Description::read(XML.as_bytes(), &options("a100", 2)).unwrap().topology().unwrap();
    let route = Network::new(&topology, Rules::default()).unwrap().hop(0, 2).unwrap();
    assert_eq!(route.iter().map(|&link| topology.link(link).gbs).fold(f64::INFINITY, f64::min), 25.0);
}

#[test]
fn what_is_missing_or_wrong_is_named_with_its_line() {
    let cases = [
        (MATRIX.into(), None, "--gpu"),
        (SLURM.into(), None, "--gpu"),
        (MATRIX.replace("GPU2\tNV18\t", "GPU2\t"), Some(4), "the row of GPU2"),
        (MATRIX.replace("GPU3\tNV18", "GPU3\tNV12"), Some(5), "disagree"),
        (XML.replace("</nic>", ""), Some(6), "damaged"),
        ("<a>".repeat(100), None, "deep"),
        (SLURM.replace("leaf[1-2]", "leaf[1-3]"), Some(2), "leaf3"),
        (SLURM.replace("c[1-2]", "c1 Switches=top"), Some(2), "circle"),
        (SLURM.replace("LinkSpeed", "Speed"), Some(5), "Speed"),
        (OWN.replace("= 1", "= 2"), Some(1), "version 2"),
        (OWN.replace("gbs", "gb"), Some(6), "gb"),
        (OWN.replace("[0,2]", "[0,3]"), Some(3), "no gpu3"),
        (OWN.replace("[0,2]", "0"), None, "to gpu2"),
        ("hello".into(), None, "nvidia-smi"),
    ];
    for (text, line, word) in cases {
        let fault = refusal(&text);
        assert!(fault.line == line && format!("{} {}", fault.cause, fault.remedy).contains(word), "{fault:?}");
    }
}

#[test]
fn unknown_lists_and_tables_are_refused_and_notes_pass() {
    let in_xml = |element: &str| XML.replace("</cpu>", &format!("\n{element}</cpu>"));
    for (text, line, word) in [
        (in_xml(r#"<link from="0" to="1"/>"#), 8, "<link>"),
        (in_xml("<dead><port/></dead>"), 8, "<dead>"),
        (in_xml(r#"<nvlink target="0:2"/>"#), 8, "<nvlink>"),
        (in_xml(r#"<pci link_speed="fast"/>"#), 8, "`fast`"),
        (XML.replace("\"100000\"", "\"100G\""), 6, "`100G`"),
        (format!("{OWN}via = [\"gpu0\"]\n"), 7, "`via`"),
        (format!("{OWN}teir = \"rail\"\n"), 7, "`teir`"),
        (format!("{OWN}[[Links]]\nfrom = \"gpu0\"\n"), 7, "`links`"),
        (SLURM.replace("LinkSpeed=1", "Via=leaf[1-2]"), 5, "`Via`"),
    ] {
        let fault = refusal(&text);
        assert!(fault.line == Some(line) && fault.cause.contains(word), "{fault:?}");
    }
    assert_eq!(facts(in_xml(r#"<note by="me">Rack 7</note>"#)), facts(XML));
    assert_eq!(facts(format!("made = 2026-01-01\n{OWN}note = \"a spare cable\"\n")), facts(OWN));
    for text in ["source,to\n0,\"1,0\"\n", "source,to,next_layer_experts\n0,1,\"[1, 2]\"\n"] {
        assert_eq!(tables::routing(text.as_bytes(), 3).unwrap_err().line, Some(2), "{text}");
    }
    assert!(tables::routing(b"source,to,weight\n0,1,\"[0.2, 0.8]\"\n", 3).is_ok());
}

#[test]
fn a_table_reads_the_same_from_a_script_or_a_spreadsheet() {
    let plain = "0,1000,2\n3,0,5\n6,7,0\n";
    let others = [
        "Traffic, in bytes\n\n0;1000;2\n3;0;5\n6;7;0\n;;\n",
        ",0,1,2\n0,0,1000,2\n1,3,0,5\n2,6,7,0\n",
        "0,1,2\n0,1000,2\n3,0,5\n6,7,0\n",
        "from\tgpu0\tgpu1\tgpu2\ngpu0\t\t1,000\t2\ngpu1\t3\t\t5\ngpu2\t6\t7\t\n",
        "# 3 ranks\n0.0e+00 1.0e+03 2.0\n3 0 5\n6 7 0",
        "\"0\",\"1,000\",\"2\"\n3,0,5,\n6,7,0\n",
        "| to 0 | to 1 | to 2 |\n|---|---|---|\n| 0 | 1000 | 2 |\n| 3 | 0 | 5 |\n| 6 | 7 | 0 |\n",
    ];
    for bytes in resaved(plain).into_iter().chain(others.map(Vec::from)) {
        assert_eq!(
            tables::traffic(&bytes, 3),
            Ok(vec![0, 1000, 2, 3, 0, 5, 6, 7, 0]),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
    for (text, line) in [
        ("0,x,2\n3,0,5\n6,7,0", 1),
        ("0,1,2\n3,0,\n6,7,0", 2),
        ("0,1,2\n3,0,5\n-6,7,0", 3),
        ("0,1,2\n3,0,5.5\n6,7,0", 2),
    ] {
        assert_eq!(tables::traffic(text.as_bytes(), 3).unwrap_err().line, Some(line), "{text}");
    }
    let tokens = [(1, vec![0, 2]), (0, vec![])].map(|(source, destinations)| Token { source, destinations });
    assert_eq!(tables::routing(b"source,first,second,third\n1,2,0,2\n0,-1,,\n", 3).unwrap(), tokens);
    assert_eq!(tables::routing(b"token,first,second,source\n0,2,0,1\n1,-1,,0\n", 3).unwrap(), tokens);
    for text in [
        "layer,src,e0,e1,weight\n1,1,2,0,0.7\n2,0,-1,,1\n",
        "1,2,0\n0\n",
        "Of layer 3\n1 2 0\n0\n",
        "token,source,destinations\n0,1,2,0\n1,0\n",
        "token_idx,source_layer,source_rank,gate0,gate1\n0,2,1,2,0\n1,2,0,,\n",
        "layer,rank,dst,dst.1\n2,1,2,0\n2,0,,\n",
    ] {
        assert_eq!(tables::routing(text.as_bytes(), 3).unwrap(), tokens, "{text}");
    }
    for (text, cause) in [
        ("src,shard,e0,e1\n0,1,2,0\n", "`shard` and `e0`"),
        ("token,e0,e1\n0,1,2\n", "holds the source"),
        ("source,score\n0,1\n", "a destination"),
        ("src,from,to\n0,1,2\n", "be the source"),
    ] {
        assert!(tables::routing(text.as_bytes(), 3).unwrap_err().cause.contains(cause), "{text}");
    }
    assert_eq!(tables::routing(b"source,expert\n,2\n0,1\n", 3).unwrap_err().line, Some(2));
    assert_eq!(tables::traffic(b"0;1.000\n2;0\n", 2).unwrap_err().line, Some(1));
    assert_eq!(tables::routing(b"1,2\n0,3\n", 3).unwrap_err().line, Some(2));
}
