use waferc_csl::Architecture::{Wse2, Wse3};

use crate::support::{BOTH, Case, case};

#[test]
fn the_sdk_keeps_some_of_each_resource() {
    for (architectures, builtin, last_good, first_bad) in [
        (&BOTH[..], "color", 20, 21),
        (&BOTH, "input_queue", 2, 1),
        (&BOTH, "input_queue", 7, 8),
        (&BOTH, "output_queue", 2, 1),
        (&[Wse2], "output_queue", 5, 6),
        (&[Wse3], "output_queue", 7, 8),
        (&[Wse3], "ut_id", 1, 0),
        (&[Wse3], "ut_id", 7, 8),
        (&BOTH, "local_task_id", 20, 21),
        (&BOTH, "local_task_id", 26, 27),
        (&[Wse2], "local_task_id", 24, 23),
        (&[Wse3], "local_task_id", 8, 7),
    ] {
        for &architecture in architectures {
            case(&format!("const id = @get_{builtin}({last_good});"), "").on(architecture).gives(&[]);
            case(&format!("const id = @get_{builtin}({first_bad}); //!"), "")
                .on(architecture)
                .fails(&format!(" {first_bad}"));
        }
    }
}

#[test]
fn data_fits_the_sram_that_is_left() {
    // The prelude has 34 bytes.
    case("var data: [22471]u16;", "").gives(&[]);
    case("var data: [22472]u16; //!", "").fails("take 44978 bytes, but the SDK leaves 44976");
}

#[test]
fn queues_and_tasks_are_set_up_before_they_are_used() {
    let task = "task other() void {}";
    case("", "@mov32(words(0, 1), from(3, 1)); //!").fails("input queue 5 is not initialised");
    case("", "@mov32(to(3, 1), 0); //!").fails("output queue 5 is not initialised");
    case("", "@activate(@get_local_task_id(25)); //!").fails("no local task has the id 25");
    case("", "@initialize_queue(@get_input_queue(5), .{ .color = @get_color(5) }); //!").fails("out of place");
    case("", "@get_dsd(fabout_dsd, .{ .output_queue = @get_output_queue(2), .extent = 1 }); //!")
        .on(Wse2)
        .fails("`.fabric_color` is missing");
    case("", "@queue_flush(@get_output_queue(2)); //!").on(Wse2).fails("exists only on wse3");
    case("", "config.input_queue_config.encode_input_queue(2, 1, false); //!")
        .fails("input queue 3 already has colour 1");
    for (statement, cause) in [
        ("@bind_local_task(other, END);", "task id 24 is bound twice"),
        ("@bind_local_task(other, @get_local_task_id(1));", "shares its number with a colour"),
        ("@initialize_queue(@get_input_queue(5), .{ .color = @get_color(0) });", "input queue 2 already has colour 0"),
        ("@initialize_queue(@get_output_queue(5), .{ .color = @get_color(5) });", "`.color` is not accepted"),
        ("@export_symbol(out_pointer, \"more\");", "the layout does not declare \"more\""),
        ("@export_symbol(is_first, \"main\");", "make them agree"),
        ("@set_local_color_config(@get_color(0), .{ .routes = .{} });", "the layout configures colour 0"),
    ] {
        case(&format!("{task} comptime {{ {statement} }} //!"), "").on(Wse2).fails(cause);
    }
}

#[test]
fn a_router_has_only_what_its_architecture_has() {
    let config = |color: &str, more: &str| {
        format!(
            "@set_color_config(x, 0, @get_color({color}), .{{ .routes = .{{ .rx = WEST, .tx = RAMP }}, {more} }}); //!"
        )
    };
    let (switch, both) = (
        config("10", ".switches = .{ .pos1 = .{ .rx = RAMP } }"),
        config("0", ".switches = .{ .pos1 = .{ .rx = RAMP, .tx = EAST } }"),
    );
    Case { routes: &switch, ..case("", "").on(Wse2) }.gives(&[]);
    Case { routes: &switch, ..case("", "").on(Wse3) }.fails("colour 10 cannot switch on wse3");
    Case { routes: &both, ..case("", "").on(Wse3) }.gives(&[]);
    Case { routes: &both, ..case("", "").on(Wse2) }.fails("not both");
    let filter = config("c", ".filter = .{ .kind = .{ .counter = true }, .count_data = true }");
    for (routes, cause) in [
        (format!("for (@range(u16, 4)) |c| {filter}"), "has too many filters"),
        (format!("for (@range(u16, 2)) |c| {}", config("0", "")), "configured twice"),
        (config("0", ".switches = .{ .pos4 = .{ .rx = RAMP } }"), "`.pos4` is not accepted"),
        (config("0", "").replace("WEST", ".{ WEST, EAST }"), "several inputs"),
        (config("0", "").replace("(x, 0", "(x, 1"), "outside the rectangle"),
    ] {
        Case { routes: &routes, ..case("", "") }.fails(cause);
    }
}

#[test]
fn every_pe_has_code_and_its_own_part_of_memcpy() {
    let own = case("", "");
    for (file, old, new, cause) in [
        (0, "@range(u16, width)", "@range(u16, 1)", "PE (1, 0) has no code"),
        (0, "get_params(x)", "get_params(0)", "the memcpy params of another column"),
        (0, ".height = 1", ".height = 2", "memcpy is told another size"),
        (0, "(width, 1)", "(width, 2000)", "has no room for this rectangle"),
        (0, "[*]u32, true", "[*]u32, false", "wrong mutability"),
        (0, "pe.csl", "missing.csl", "cannot read"),
        (0, ".memcpy_params =", ".other = 1, .memcpy_params =", "has no param `other`"),
        (1, "\"<memcpy/memcpy>\", memcpy_params", "\"<memcpy/memcpy>\"", "lacks its params"),
    ] {
        let mut files = own.files();
        files[file].1 = files[file].1.replace(old, new);
        let error = own.compile_files(&files).err().expect(cause);
        assert!(error.message.contains(cause) && error.place.is_some(), "{error}");
    }
}
