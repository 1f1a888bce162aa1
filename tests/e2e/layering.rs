//! The code lies as docs/architecture.md says. Above all, the runtime cannot see a program's graph.

mod imports;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Folder, root};

#[test]
fn the_map_of_the_code_has_every_folder_and_pass_and_nothing_else() {
    let page = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let (named, tops) =
        (Vec::from_iter(page.split('`').skip(1).step_by(2)), ["compiler", "dialects", "runtime", "tests"]);
    for top in tops {
        for folder in std::fs::read_dir(root().join(top)).unwrap() {
            let folder = format!("{top}/{}", folder.unwrap().file_name().display());
            assert!(named.contains(&folder.as_str()), "{folder}");
        }
        let mut paths = named.iter().filter(|name| name.starts_with(&format!("{top}/")));
        assert_eq!(paths.find(|path| !root().join(path).exists()), None);
    }
    let rows = page.split("## Passes").nth(1).unwrap().split("\n## ").next().unwrap().lines();
    let listed = Vec::from_iter(rows.filter_map(|row| row.strip_prefix("| `")?.split('`').next()));
    let passes = Vec::from_iter(waferc::Pass::all().map(|pass| pass.to_string()));
    assert_eq!(listed, passes.split_inclusive(|pass| pass == "codegen").next().unwrap());
}

fn metadata() -> Value {
    let arguments = ["metadata", "--format-version", "1", "--no-deps", "--offline"];
    let output = Command::new(env!("CARGO")).args(arguments).current_dir(root()).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn no_top_level_modules_of_a_crate_import_each_other() {
    let (metadata, mut cycles) = (metadata(), Vec::new());
    let packages = metadata["packages"].as_array().unwrap().iter();
    for target in packages.flat_map(|package| package["targets"].as_array().unwrap()) {
        if ["lib", "cdylib", "bin"].iter().any(|kind| target["kind"][0] == *kind) {
            cycles.extend(imports::cycles(Path::new(target["src_path"].as_str().unwrap())));
        }
    }
    assert!(cycles.is_empty(), "{}", cycles.join("\n"));
}

#[test]
fn a_cycle_is_found_however_its_imports_are_written() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("b")).unwrap();
    folder.write("lib.rs", "mod a; mod b; mod c; mod d; pub use self::c::{One, Two as Second};");
    folder.write("a.rs", "use crate::{d::{self, D}, b::B};");
    folder.write("b.rs", "mod inner;");
    folder.write("b/inner.rs", "fn f() { println!(\"{}\", super::super::Second); }");
    folder.write("d.rs", "/// [crate::a]\npub struct D; #[cfg(test)] mod tests { use crate::a; }");
    folder.write("c.rs", "");
    assert_eq!(imports::cycles(&folder.path("lib.rs")), [""; 0]);
    folder.write("c.rs", "use super::a::A;");
    let cycles = imports::cycles(&folder.path("lib.rs"));
    assert!(cycles.len() == 1 && cycles[0].ends_with("a -> b, b -> c, c -> a"), "{cycles:?}");
}

#[test]
fn the_runtime_depends_on_nothing_else_in_the_workspace_nor_on_mlir() {
    let metadata = metadata();
    let in_runtime = |path: &Value| path.as_str().map(|path| Path::new(path).starts_with(root().join("runtime")));
    let packages = metadata["packages"].as_array().unwrap().iter();
    let runtime: Vec<_> = packages.filter(|package| in_runtime(&package["manifest_path"]) == Some(true)).collect();
    assert!(runtime.len() >= 3);
    for package in runtime {
        for dependency in package["dependencies"].as_array().unwrap() {
            let name = dependency["name"].as_str().unwrap();
            let is_mlir = ["melior", "mlir", "llvm", "tblgen"].iter().any(|word| name.contains(word));
            assert!(!is_mlir && in_runtime(&dependency["path"]) != Some(false), "{} needs {name}", package["name"]);
            // The checker is worth something only while it shares nothing with the simulator but the machine.
            let is_ours = dependency["path"].is_string() && dependency["kind"].is_null();
            let is_interpreter = package["name"] == "waferc-csl" && name != "waferc-check";
            assert!(!is_ours || name == "waferc-fabric" || is_interpreter, "{} needs {name}", package["name"]);
        }
    }
}
