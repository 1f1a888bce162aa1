use std::path::Path;
use std::process::Command;

use waferc_csl::{Limits, Machine, Rectangle, Width};

use crate::support::{case, row};

#[test]
fn memory_stays_from_launch_to_launch() {
    let own = case("", "out[0] += out[1];");
    let layout = own.compile_files(&own.files()).unwrap();
    let mut machine = Machine::new(&layout);
    machine.write("out", row(2), Width::Bits32, &[1, 2, 0x3_0004, 5]).unwrap();
    let cycles = [0, 1].map(|_| machine.launch("main", &[], &Limits::default()).unwrap());
    assert_eq!(cycles[0], cycles[1]);
    assert_eq!(machine.read("out", row(2), Width::Bits32, 1).unwrap(), [5, 0x3_000e]);
    assert_eq!(machine.read("out", Rectangle { x: 1, ..row(1) }, Width::Bits16, 3).unwrap(), [14, 3, 5]);
    for (outcome, cause) in [
        (machine.write("out", row(2), Width::Bits32, &[0; 3]), "do not divide among 2 PEs"),
        (machine.write("out", row(1), Width::Bits32, &[0; 9]), "is out of bounds"),
        (machine.write("out", row(3), Width::Bits32, &[0; 3]), "beyond the rectangle"),
        (machine.write("other", row(1), Width::Bits32, &[0]), "use one of: out, main"),
        (machine.launch("out", &[], &Limits::default()).map(drop), "is no function"),
        (machine.launch("main", &[1], &Limits::default()).map(drop), "give it 0"),
    ] {
        assert!(outcome.clone().unwrap_err().to_string().contains(cause), "{outcome:?}");
    }
}

#[test]
fn the_stand_in_for_cslc_checks_the_program_and_the_fabric() {
    let server = Path::new(env!("CARGO_BIN_EXE_waferc-csl")).parent().unwrap();
    let path = format!("{}:{}", server.display(), std::env::var("PATH").unwrap());
    let cslc = |body: &str, dims: &str| {
        let folder = tempfile::TempDir::new().unwrap();
        case("", body).files().iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let output = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/sdk/cslc"))
            .args(
                "--arch=wse3 layout.csl --params=width:2 --memcpy --channels 1 --fabric-offsets=4,1 --fabric-dims"
                    .split(' '),
            )
            .arg(dims)
            .envs([("PATH", &*path), ("PYTHONDONTWRITEBYTECODE", "1")])
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert_eq!(output.status.success(), folder.path().join("out/out.json").exists());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_eq!(cslc("", "9,3"), "");
    assert!(cslc("", "8,3").contains("at least --fabric-dims=9,3"));
    assert!(cslc("oops();", "9,3").contains("pe.csl:28: `oops` is not declared"));
}
