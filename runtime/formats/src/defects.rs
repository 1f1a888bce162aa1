//! The two file formats of a defect map: JSON, and a table of dead PEs.

mod columns;
mod json;
mod table;
#[cfg(test)]
mod tests;
mod write;

use waferc_fabric::defects::{DefectMap, MAX_SIDE, MapError};
use waferc_fabric::target::Target;
pub use write::{to_json, to_table};

use crate::document::Fault;

/// The version of the JSON format.
const VERSION: u32 = 1;

/// Reads JSON, or a table of dead PEs on the target's wafer. The content says which.
pub fn parse(text: &str, target: &Target) -> Result<DefectMap, Fault> {
    let is_comment = |line: &&str| line.is_empty() || line.starts_with("//") || line.starts_with('#');
    match text.lines().map(str::trim).find(|line| !is_comment(line)) {
        None => Err(Fault::new("the defect map is empty", "export it again, or leave out --defects")),
        Some(first) if first.starts_with('{') => json::read(text),
        Some(_) => table::read(text, target),
    }
}

fn with_remedy(error: MapError) -> Fault {
    let remedy = match error {
        MapError::Size(_) => format!("give a width and a height from 1 to {MAX_SIDE}"),
        MapError::OffWafer { wafer: [width, height], .. } => format!(
            "x runs from 0 to {} and y from 0 to {}: correct the entry, or the wafer's size (a JSON map gives its \
                 own, and a table takes that of --target)",
            width.saturating_sub(1),
            height.saturating_sub(1)
        ),
    };
    Fault::new(error, remedy)
}

fn off_wafer(defect: &str, wafer: [u32; 2]) -> Fault {
    with_remedy(MapError::OffWafer { defect: defect.into(), wafer })
}
