//! Holds the manual's tables of operations against the importer's own.

use std::sync::Mutex;

/// Checks the rows of the table that starts with `head` or, with `BLESS=1`, rewrites them.
pub fn has_table(head: &str, rows: &[String]) {
    // Two tests may rewrite the page.
    static PAGE: Mutex<&str> = Mutex::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/programs.md"));
    let path = PAGE.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let text = std::fs::read_to_string(*path).unwrap();
    let (before, table) = text.split_once(head).unwrap();
    let present = format!("{before}{head}{}\n{}", rows.concat(), table.split_once("\n\n").unwrap().1);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(*path, present).unwrap();
    } else {
        assert!(text == present, "docs/programs.md is out of date: run this test with BLESS=1");
    }
}
