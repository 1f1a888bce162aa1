//! The README and the manual say what the binary does.
//!
//! The commands in a page's `console` blocks run in order in one folder, and must print what follows them, to the
//! last digit. `$ cat FILE` makes that file, and `...` ends an excerpt. With `BLESS=1` the pages get the present output.
//!
//! `rust` blocks are doctests, `python/tests` runs the `python` ones, and `scripts/outside_checks.py` the `sh` ones.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Folder, root};

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([root().join("README.md")]).collect()
}

/// A block of commands, with what they print now.
fn replay(folder: &Folder, block: &str) -> String {
    let step = |step: &str| {
        let end =
            step.match_indices('\n').find(|&(at, _)| !step[..at].ends_with('\\')).map_or(step.len(), |(at, _)| at);
        let (command, shown) = (&step[..end], format!("{}\n", step[end..].trim_matches('\n')));
        let printed = if let Some(name) = command.strip_prefix("cat ") {
            folder.write(name, &shown);
            shown
        } else {
            let arguments = command.strip_prefix("waferc ").unwrap_or_else(|| panic!("cannot run `{command}`"));
            let outcome = folder.attempt(&arguments.replace("\\\n", " "));
            let is_refusal = shown.contains("error: ") || shown.contains(r#""severity":"error""#);
            assert_eq!(outcome.status != 0, is_refusal, "{command}\n{}", outcome.stderr);
            let printed = outcome.stderr + &outcome.stdout;
            match shown.strip_suffix("...\n") {
                Some(excerpt) => printed.split_inclusive('\n').take(excerpt.lines().count()).chain(["...\n"]).collect(),
                None => printed,
            }
        };
        format!("$ {command}\n{printed}")
    };
    format!("\n{block}").split("\n$ ").skip(1).map(step).collect()
}

fn samples_hold(path: &Path) {
    let (folder, page, text) = (Folder::new(), path.display(), fs::read_to_string(path).unwrap());
    let mut parts = text.split("```console\n");
    let mut present = parts.next().unwrap().to_owned();

    let blessing = std::env::var_os("BLESS").is_some();
    for part in parts {
        let (block, rest) = part.split_once("```").unwrap();
        let replayed = replay(&folder, block);
        assert!(blessing || block == replayed, "{page} shows\n{block}\nbut it is now\n{replayed}");
        present += &format!("```console\n{replayed}```{rest}");
    }
    if blessing && present != text {
        fs::write(path, present).unwrap();
    }
}

#[test]
fn every_sample_holds() {
    pages().iter().for_each(|page| samples_hold(page));
}

#[test]
fn no_sample_is_of_a_kind_that_nothing_runs() {
    const COMMANDS: [&str; 10] =
        ["waferc ", "scripts/", "models/", "cargo ", "make ", "pip ", "python", "export ", "mpirun ", "$ "];
    let read = |name: &str| fs::read_to_string(root().join(name)).unwrap();
    let is_command = |line: &str| {
        let is_tested = ["scripts/demo ", "scripts/test "].iter().any(|name| line.starts_with(name));
        !is_tested && COMMANDS.iter().any(|word| line.starts_with(word))
    };
    for page in pages() {
        let (name, text) = (page.strip_prefix(root()).unwrap().to_str().unwrap(), fs::read_to_string(&page).unwrap());
        for (kind, block) in text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            let is_run = match kind {
                "console" | "python" | "sh" => true,
                "rust" => read("compiler/waferc/src/lib.rs").contains(&format!("include_str!(\"../../../{name}\")")),
                "make" => read("examples/make/Makefile").contains(block),
                "cmake" => read("examples/cmake/CMakeLists.txt").contains(block),
                _ => kind == "text" && !block.lines().any(is_command),
            };
            assert!(is_run, "no test runs this block of {name}:\n{block}");
        }
        let prose: String = text.split("\n```").step_by(2).collect();
        let loose = prose.lines().filter_map(|line| line.strip_prefix("    ")).find(|line| is_command(line));
        assert!(loose.is_none(), "{name} should have this in a `console` or `sh` block: {loose:?}");
        let words = prose.split('`').skip(1).step_by(2).filter_map(|code| code.split(' ').next());
        for path in words.filter(|word| ["scripts/", "examples/"].iter().any(|folder| word.starts_with(folder))) {
            assert!(
                root().join(path).exists() || root().join("compiler/collectives").join(path).exists(),
                "{name} names {path}"
            );
        }
    }
}

#[test]
fn the_demo_runs_and_compares() {
    let (folder, script) = (Folder::new(), fs::read_to_string(root().join("scripts/demo")).unwrap());
    let commands = script.lines().filter_map(|line| line.strip_prefix("waferc "));
    let printed: String =
        commands.map(|arguments| folder.succeed(&arguments.replace('"', "").replace("$built/", ""))).collect();
    assert!(printed.contains("on spare wires") && printed.contains("1 of 1 as expected"), "{printed}");
}

/// Whether a page has the heading that a link's `#anchor` stands for.
fn has_heading(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap().to_lowercase().replace(|c: char| ",`'".contains(c), "");
    text.lines().any(|line| line.starts_with('#') && line.trim_start_matches(['#', ' ']).replace(' ', "-") == anchor)
}

#[test]
fn every_page_that_the_code_names_exists() {
    let arguments = ["-rIoE", "docs/[a-z_]+[.]md", "compiler", "dialects", "python", "runtime", "scripts"];
    let found = Command::new("grep").args(arguments).current_dir(root()).output().unwrap();
    assert!(found.status.success(), "{found:?}");
    for (file, page) in String::from_utf8(found.stdout).unwrap().lines().filter_map(|line| line.split_once(':')) {
        assert!(root().join(page).exists(), "{file} names {page}");
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string(root().join("README.md")).unwrap();
    for page in pages() {
        let name = page.strip_prefix(root()).unwrap().to_str().unwrap();
        assert!(name == "README.md" || readme.contains(&format!("]({name})")), "the README does not list {name}");
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            assert!(file.exists() && (anchor.is_empty() || has_heading(&file, anchor)), "{name} links to {link}");
        }
    }
}

#[test]
fn every_option_is_in_the_manual() {
    let (folder, manual) =
        (Folder::new(), pages().iter().map(|page| fs::read_to_string(page).unwrap()).collect::<String>());
    for command in ["compile", "run", "check", "remap", "inspect", "diff", "defects generate", "defects show"] {
        let help = folder.succeed(&format!("{command} --help"));
        let options = help.split([' ', '\n', ';', ',', ']', '|', '<']).filter(|word| word.starts_with("--"));
        for option in options {
            assert!(manual.contains(option), "{option} of `waferc {command}`");
        }
    }
}
