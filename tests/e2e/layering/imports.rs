//! The graph of a crate's top-level modules, by the paths that their source spells out. Tests do not count.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// One line for each set of modules that reach each other, with the imports among them.
pub fn cycles(crate_root: &Path) -> Vec<String> {
    let (folder, root) = (crate_root.parent().unwrap(), tokens(crate_root));
    let modules = declared(&root);
    // A name that the root imports belongs to the module that it comes from.
    let mut owners = BTreeMap::from_iter(modules.iter().enumerate().map(|(at, name)| (name.clone(), at)));
    for at in (0..root.len()).filter(|&at| is_word(&root[at], "use")) {
        for path in paths(&root[at + 1..]) {
            let first = path.iter().find(|name| !["self", "crate"].contains(&name.as_str()));
            let Some(owner) = modules.iter().position(|module| Some(module) == first) else { continue };
            assert!(path.last().unwrap() != "*", "{}: name what is imported from {path:?}", crate_root.display());
            owners.entry(path.last().unwrap().clone()).or_insert(owner);
        }
    }
    let mut edges = BTreeSet::new();
    for (from, module) in modules.iter().enumerate() {
        let names = in_module(&folder.join(module), 1);
        edges.extend(names.iter().filter_map(|name| Some((from as u32, *owners.get(name)? as u32))));
    }
    let describe = |members: Vec<petgraph::graph::NodeIndex>| {
        let inside =
            edges.iter().filter(|&&(a, b)| a != b && members.contains(&a.into()) && members.contains(&b.into()));
        let arrows = inside.map(|&(a, b)| format!("{} -> {}", modules[a as usize], modules[b as usize]));
        format!("{}: {}", crate_root.display(), Vec::from_iter(arrows).join(", "))
    };
    let components = tarjan_scc(&DiGraph::<(), ()>::from_edges(&edges));
    components.into_iter().filter(|members| members.len() > 1).map(describe).collect()
}

fn tokens(file: &Path) -> Vec<TokenTree> {
    fs::read_to_string(file).unwrap().parse::<TokenStream>().unwrap().into_iter().collect()
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// The modules that have files of their own.
fn declared(tokens: &[TokenTree]) -> Vec<String> {
    let items = tokens.windows(3).filter(|item| is_word(&item[0], "mod") && is_mark(&item[2], ';'));
    items.map(|item| item[1].to_string()).filter(|name| name != "tests").collect()
}

/// The names of the crate's root that a module, or one inside it, refers to.
fn in_module(module: &Path, depth: usize) -> Vec<String> {
    let tokens = tokens(&module.with_extension("rs"));
    let inner = declared(&tokens).into_iter().flat_map(|name| in_module(&module.join(name), depth + 1));
    inner.chain(in_tokens(&tokens, depth)).collect()
}

fn in_tokens(tokens: &[TokenTree], depth: usize) -> Vec<String> {
    let mut names = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && is_word(&tokens[at - 2], "mod");
            if !(is_module && is_word(&tokens[at - 1], "tests")) {
                names.extend(in_tokens(&Vec::from_iter(group.stream()), depth + usize::from(is_module)));
            }
        } else if is_word(token, "crate") || is_word(token, "super") {
            for path in paths(&tokens[at..]) {
                let ups = path.iter().take_while(|name| *name == "super").count();
                names.extend(path.get(ups.max(1)).filter(|_| ups == 0 || ups == depth).cloned());
            }
        }
    }
    names
}

/// The paths with which some tokens start: one, or several if it has braces. An alias is a path's last name.
fn paths(tokens: &[TokenTree]) -> Vec<Vec<String>> {
    match tokens {
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            Vec::from_iter(group.stream()).split(|token| is_mark(token, ',')).flat_map(paths).collect()
        }
        [name, a, b, rest @ ..] if is_mark(a, ':') && is_mark(b, ':') => {
            paths(rest).into_iter().map(|rest| [vec![name.to_string()], rest].concat()).collect()
        }
        [name, word, alias, ..] if is_word(word, "as") => vec![vec![name.to_string(), alias.to_string()]],
        [name, ..] => vec![vec![name.to_string()]],
        [] => Vec::new(),
    }
}
