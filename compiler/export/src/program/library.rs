//! The helpers that a program may call. Only those that it does are written out.

use std::collections::{BTreeMap, BTreeSet};

const FIXED: &str = include_str!("../../files/helpers.csl");

/// Each declaration by its name, with its place in the order of all.
pub struct Library(BTreeMap<String, (usize, String)>);

fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '@'))
}

impl Library {
    pub fn new() -> Self {
        let mut library = Self(BTreeMap::new());
        for declaration in FIXED.split("\n\n").skip(1) {
            // A declaration with BITS in it stands for one of each width.
            ["16", "32"].into_iter().for_each(|bits| library.declare(declaration.replace("BITS", bits)));
        }
        library
    }

    pub fn declare(&mut self, declaration: String) {
        let name = words(&declaration).find(|word| !["", "inline", "fn", "const", "var"].contains(word));
        let place = self.0.len();
        self.0.entry(name.expect("it declares something").to_owned()).or_insert((place, declaration));
    }

    pub fn needed_by(&self, code: &str) -> String {
        let (mut needed, mut unread) = (BTreeSet::new(), vec![code]);
        while let Some(text) = unread.pop() {
            let new = words(text).filter_map(|word| self.0.get(word)).filter(|&declaration| needed.insert(declaration));
            unread.extend(new.map(|declaration| declaration.1.as_str()));
        }
        needed.iter().flat_map(|declaration| ["\n", declaration.1.trim_end(), "\n"]).collect()
    }
}
