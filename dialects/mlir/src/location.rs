//! From MLIR's locations to those of a view.

use melior::ir as mlir;
use waferc_ir::Location;

use crate::sys;

/// The first place in a file that `location` holds, under the name that it gives it, or else `op`. Its caller names its source.
pub fn location(mut location: mlir::Location, op: &str) -> Location {
    let (mut name, mut source) = (None, "".into());
    loop {
        if location.is_name() {
            name.get_or_insert(sys::name(location.name_value()));
            location = location.name_child_location();
        } else if location.is_call_site() {
            if location.call_site_caller().is_name() {
                source = sys::name(location.call_site_caller().name_value()).into();
            }
            location = location.call_site_callee();
        } else if location.is_fused() && location.fused_num_locations() > 0 {
            location = location.fused_location(0);
        } else {
            break;
        }
    }
    let op = name.unwrap_or(op).into();
    if !location.is_file_line_col_range() {
        return Location { op, ..Location::default() };
    }
    let (line, column) = (location.file_line_col_range_start_line(), location.file_line_col_range_start_column());
    let file = sys::name(location.file_line_col_range_filename()).into();
    Location { file, line: line as u32, column: column as u32, op, source }
}
