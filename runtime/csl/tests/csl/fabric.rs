use waferc_csl::Architecture::{Wse2, Wse3};

use crate::support::{BOTH, Case, case};

const DATA: &str = "const data = [6]u32{ 1, 2, 3, 4, 5, 6 };
    inline fn given(count: u16) mem1d_dsd { return @get_dsd(mem1d_dsd, .{ .base_address = &data, .extent = count }); }
    fn command(comptime opcode: anytype, comptime advances: bool) void {
        @mov32(@get_dsd(fabout_dsd, .{ .output_queue = @get_output_queue(2), .fabric_color = @get_color(0), .extent = 1,
            .control = true, .advance_switch = advances }), control.encode_single_payload(opcode, true, {}, 0));
    }
    fn drain() void { while (!config.output_queue_status.is_empty(config.output_queue_status.get(), @get_output_queue(2))) {} }";

#[test]
fn words_cross_the_fabric_on_the_main_thread_and_on_microthreads() {
    let body = "if (is_first()) { @mov32(to(1, 1), given(2)); @mov32(to(0, 6), given(6), .{ .async = true, .activate = end }); }
        else { @mov32(words(0, 6), from(0, 6), .{ .async = true, .activate = END }); @mov32(words(6, 2), from(1, 2)); }
        return;";
    BOTH.into_iter().for_each(|architecture| case(DATA, body).on(architecture).gives(&[1, 2, 3, 4, 5, 6, 1, 2]));
}

#[test]
fn sixteen_bit_elements_travel_in_pairs_unless_told_not_to() {
    let globals = "const h = [3]u16{ 1, 2, 3 }; const H = @get_dsd(mem1d_dsd, .{ .base_address = &h, .extent = 3 });
        fn same(a: u16) u16 { return a; } fn widen(a: u16) u32 { return @as(u32, a); }";
    let run = |send: &str, receive: &str, expected: &[u32]| {
        case(globals, &format!("if (is_first()) {{ {send}; }} else {{ {receive}; }}")).gives(expected)
    };
    run("@mov16(to(0, 3), H)", "@mov32(words(0, 2), from(0, 2))", &[0x2_0001, 3]);
    run("@map(same, H, to(0, 3))", "@mov16(words(0, 3), from(0, 3))", &[0x2_0001, 3]);
    run("@mov16(to(0, 3), H)", "@map(widen, from(0, 3), words(0, 3))", &[1, 2, 3]);
    let single = "@mov16(@get_dsd(fabout_dsd, .{ .output_queue = @get_output_queue(2), .extent = 3, .simd_mode = .{ .simd_off = true } }), H)";
    run(single, "@mov32(words(0, 3), from(0, 3))", &[1, 2, 3]);
}

#[test]
fn a_long_map_waits_for_its_queues() {
    let globals = "var n: u32; fn next(unused: u32) u32 { n += 1; return n; } fn add(a: u32) void { for (@range(u16, 9)) |i| out[0] += a; }";
    let body = "if (is_first()) { @map(next, @set_dsd_stride(words(0, 100), 0), to(0, 100)); } else { @map(add, from(0, 100)); }";
    BOTH.into_iter().for_each(|architecture| case(globals, body).on(architecture).gives(&[9 * 5050]));
}

#[test]
fn a_data_task_takes_each_word() {
    let globals = format!(
        "{DATA} task take(word: u32) void {{ out[0] = 10 * out[0] + word; if (word == 3) @activate(END); }}
        comptime {{ @bind_data_task(take, @get_data_task_id(if (@is_arch(\"wse2\")) @get_color(0) else @get_input_queue(2))); }}"
    );
    for architecture in BOTH {
        case(&globals, "if (!is_first()) return; @mov32(to(0, 3), given(3));").on(architecture).gives(&[123]);
        case(&globals, "@mov32(words(0, 1), from(0, 1)); //!").on(architecture).fails("a data task takes the words");
    }
}

/// Three PEs. The first sends to the second until that one's switch advances.
fn switched(pop: &str) -> String {
    format!(
        "@set_color_config(x, 0, @get_color(0), if (x == 0) .{{ .routes = .{{ .rx = RAMP, .tx = EAST }}, .switches = .{{ .pop_mode = .{{ .{pop} = true }} }} }}
        else if (x == 1) .{{ .routes = .{{ .rx = WEST, .tx = RAMP }}, .switches = .{{ .pos1 = .{{ .tx = EAST }}, .ring_mode = true }} }}
        else .{{ .routes = .{{ .rx = WEST, .tx = RAMP }} }});"
    )
}

#[test]
fn a_control_wavelet_advances_the_switches_that_it_passes() {
    let body = "if (is_first()) {
            for (@range(u32, 1, 4, 1)) |word| { @mov32(to(0, 1), word); command(control.opcode.NOP, false); command(control.opcode.SWITCH_ADV, false); }
        } else if (place.get_x_coord() == 1) { @mov32(words(0, 2), from(0, 2)); } else { @mov32(words(0, 1), from(0, 1)); }";
    for architecture in BOTH {
        let (pes, _) =
            Case { width: 3, routes: &switched("no_pop"), ..case(DATA, body).on(architecture) }.run().unwrap();
        assert_eq!([&pes[1][..2], &pes[2][..2]], [[1, 3], [2, 0]]);
    }
    Case { width: 3, routes: &switched("always_pop"), ..case(DATA, body) }
        .fails("which PE (1, 0) does not route to its east port");
}

#[test]
fn a_send_advances_only_its_own_switch() {
    let routes = "@set_color_config(x, 0, @get_color(0), if (x == 0) .{ .routes = .{ .rx = RAMP, .tx = RAMP }, .switches = .{ .pos1 = .{ .tx = EAST } } }
        else .{ .routes = .{ .rx = WEST, .tx = RAMP }, .switches = .{ .pos1 = .{ .rx = RAMP } } });";
    let body = "if (is_first()) { command(control.opcode.NOP, true); @mov32(to(0, 2), given(2)); } else { @mov32(words(0, 2), from(0, 2)); }";
    BOTH.into_iter().for_each(|architecture| Case { routes, ..case(DATA, body).on(architecture) }.gives(&[1, 2]));
}

#[test]
fn a_filter_passes_a_window_of_each_period() {
    let routes = "@set_color_config(x, 0, @get_color(0), if (x == 0) .{ .routes = .{ .rx = RAMP, .tx = EAST } } else .{ .routes = .{ .rx = WEST, .tx = RAMP },
        .filter = .{ .kind = .{ .counter = true }, .count_data = true, .limit1 = 2, .max_counter = 1, .init_counter = 2 } });";
    let body = "if (is_first()) { @mov32(to(0, 6), given(6)); } else { @mov32(words(0, 4), from(0, 4)); }";
    Case { routes, ..case(DATA, body) }.gives(&[2, 3, 5, 6]);
}

#[test]
fn an_output_queue_gets_another_color_only_once_it_is_known_to_be_empty() {
    let body = |wait: &str| {
        format!(
            "if (!is_first()) {{ @mov32(words(0, 2), from(0, 2)); @mov32(words(2, 1), from(1, 1)); @activate(END); return; }}
            @mov32(to(0, 2), given(2)); {wait}"
        )
    };
    let second = "fn second() void { config.output_queue_config.encode_output_queue(2, 1); //!
        @mov32(@get_dsd(fabout_dsd, .{ .output_queue = @get_output_queue(2), .extent = 1 }), 9); }";
    let handler = |exit: &str| {
        format!(
            "{DATA} {second} fn handler() void {{ second(); {exit} @activate(END); }} comptime {{ @set_empty_queue_handler(handler, @get_output_queue(2)); }}"
        )
    };
    let (good, flush) = (
        handler("config.queue_flush.exit(@get_output_queue(2));"),
        body("@queue_flush(@get_output_queue(2)); return;"),
    );
    case(&good, &flush).gives(&[1, 2, 9]);
    case(&good, &body("drain(); second();")).gives(&[1, 2, 9]);
    case(&good, &body("for (@range(u16, 99)) |i| {} second();")).fails("may still hold words");
    case(&handler("").replace("//!", ""), &flush).fails("call `queue_flush.exit`");
}

#[test]
fn a_route_is_rewritten_only_when_it_is_empty() {
    let body = |wait: &str| {
        format!(
            "if (is_first()) {{
                @mov32(to(0, 6), given(6)); {wait}
                config.color_config.reset_routes(@get_color(0), .{{ .rx = EAST, .tx = [1]direction{{ RAMP }} }}); //!
                @mov32(words(0, 1), from(0, 1)); @assert(out[0] == 6);
            }} else {{
                @mov32(words(0, 6), from(0, 6));
                config.color_config.reset_routes(@get_color(0), .{{ .rx = RAMP, .tx = WEST }}); @mov32(to(0, 1), out[5]);
            }}"
        )
    };
    BOTH.into_iter().for_each(|architecture| case(DATA, &body("drain();")).on(architecture).gives(&[1, 2, 3, 4, 5, 6]));
    case(DATA, &body("")).fails("is rewritten while");
}

#[test]
fn an_operation_in_flight_keeps_what_it_uses_until_its_task_starts() {
    let start = "if (is_first()) { @mov32(to(0, 2), given(2)); @activate(END); return; }
        @mov32(@set_dsd_stride(words(0, 2), 2), from(0, 2), .{ .async = true, .activate = END }); for (@range(u16, 99)) |i| {}";
    for architecture in BOTH {
        case(DATA, &format!("{start} out[1] = 7; @mov32(words(3, 1), words(1, 1)); return;"))
            .on(architecture)
            .gives(&[1, 7, 2, 7]);
        for (next, cause) in [
            ("out[7] = out[2];", "this reads memory that the operation in flight from"),
            ("@mov32(words(1, 2), 0);", "this writes memory that the operation in flight from"),
            ("@mov32(words(7, 1), from(0, 1));", "input queue 2 is in use"),
            ("config.input_queue_config.encode_input_queue(2, 5, false);", "input queue 2 is in use"),
            ("@mov32(to(0, 1), 0, .{ .async = true });", "microthread 2 is in use"),
            ("sys.unblock_cmd_stream();", "the host may now read"),
        ] {
            case(DATA, &format!("{start}\n{next} //!")).on(architecture).fails(cause);
        }
    }
}

#[test]
fn only_wse2_reads_two_queues_at_once_and_only_wse3_numbers_microthreads() {
    let body = "if (is_first()) { @fmovs(to(0, 1), 1.0); @fmovs(to(1, 1), 2.0); } else { @fadds(words(0, 1), from(0, 1), from(1, 1)); } //!";
    case("", body).on(Wse2).gives(&[3_f32.to_bits()]);
    case("", body).on(Wse3).fails("at most one fabric input");
    let routes = "@set_color_config(x, 0, @get_color(0), .{ .routes = .{ .rx = RAMP, .tx = RAMP } });";
    let body = "@mov32(words(0, 2), from(0, 2), .{ .async = true, .activate = END });
        @mov32(to(0, 2), given(2), .{ .async = true, .ut_id = @get_ut_id(7) }); return; //!";
    Case { routes, ..case(DATA, body) }.gives(&[1, 2]);
    Case { routes, ..case(DATA, body).on(Wse2) }.fails("exists only on wse3");
}

#[test]
fn a_deadlock_says_who_waits_on_what() {
    let error =
        case("", "if (is_first()) { @mov32(words(0, 1), from(2, 1)); } //!\nelse { @mov32(words(0, 1), from(0, 1)); }")
            .fails("deadlock");
    let waits = Vec::from_iter(error.message.lines().skip(1).map(|line| line.split_once(": ").unwrap().1));
    let expected = [
        "PE (0, 0) waits to receive colour 2, after 0 of 1 elements, which PE (1, 0) must send",
        "PE (1, 0) waits to receive colour 0, after 0 of 1 elements, which PE (0, 0) must send",
    ];
    assert_eq!(waits, expected);
    case("", "if (is_first()) @mov32(to(0, 99), 0);").fails("which PE (1, 0) must receive");
    case(DATA, "if (is_first()) { @mov32(to(0, 16), 0); drain(); }")
        .fails("waits to send colour 0, which PE (1, 0) must receive");
    case("", "return;").fails("without calling `unblock_cmd_stream`");
    case("", "@block(END); @activate(END); return;").fails("the task `end`, which nothing will unblock");
    Case { routes: "", ..case("", "@mov32(words(0, 1), from(0, 1));") }.fails("for which PE (0, 0) has no route");
}

#[test]
fn no_word_is_left_in_the_fabric() {
    case("", "if (is_first()) @mov32(to(0, 2), 0);").fails("2 of colour 0 at PE (1, 0), unread in its input queue");
    let routes = "@set_color_config(x, 0, @get_color(0), .{ .routes = .{ .rx = RAMP, .tx = NORTH } });";
    Case { routes, ..case("", "@mov32(to(0, 1), 0);") }.fails("whose route leaves the rectangle to the north");
    let routes = "@set_color_config(x, 0, @get_color(0), if (x == 0) .{ .routes = .{ .rx = RAMP, .tx = EAST }, .switches = .{ .pos1 = .{ .rx = EAST } } }
        else .{ .routes = .{ .rx = WEST, .tx = WEST } });";
    Case { routes, ..case(DATA, "if (is_first()) command(control.opcode.SWITCH_ADV, false);") }
        .fails("circle for ever");
}
