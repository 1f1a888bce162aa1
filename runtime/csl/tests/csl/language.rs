use waferc_fabric::isa::Lane;

use crate::support::{Case, case};

#[test]
fn integers_wrap_in_their_own_width() {
    let body = "out[0] = @as(u32, a + 3); out[1] = @bitcast(u32, @as(i32, b - 2)); out[2] = @bitcast(u32, c / 2);
        out[3] = @bitcast(u32, c % 2); out[4] = @bitcast(u32, c >> 1); out[5] = @as(u32, ~a << 4);
        out[6] = @as(u32, @bitcast(u16, b)); out[7] = @as(u32, b < 0) + @as(u32, big > 1);";
    case("var a: u16 = 65534; var b: i16 = -32767; var c: i32 = -7; var big: u32 = 0xffffffff;", body).gives(&[
        1,
        32767,
        -3_i32 as u32,
        u32::MAX,
        -4_i32 as u32,
        16,
        0x8001,
        2,
    ]);
}

#[test]
fn floats_round_in_the_programs_format() {
    let body = "var a: @fp16() = 1.0; a += 0.00390625; out[0] = @as(u32, @bitcast(u16, a));
        var x: f32 = 2.25; out[1] = @bitcast(u32, -math.sqrt(x)); out[2] = @as(u32, math.ceil(x) * math.floor_f32(x));
        x = math.NaN_f32; out[3] = @as(u32, math.isNaN(x)) + @as(u32, x != x) + @as(u32, !(x <= x)) + @as(u32, math.isFinite(x));";
    case("", body).gives(&[0x3c04, (-1.5_f32).to_bits(), 6, 3]);
    Case { fp16: Lane::BF16, ..case("", body) }.gives(&[0x3f80, (-1.5_f32).to_bits(), 6, 3]);
}

#[test]
fn control_leaves_blocks_and_loops_by_their_labels() {
    let body = "var i: u32 = 0;
        outer: while (true) : (i += 1) {
            if (i == 1) continue;
            for (@range(i16, 9, 0, -2)) |j| {
                skip: { if (j > 3 or i == 0) break :skip; out[0] += 1; }
                if (i == 3 and j == 3) break :outer;
            }
        }
        out[1] = i;
        out[2] = found: { for (primes) |prime, at| { if (prime > i + 1) break :found @as(u32, at); } break :found 99; };
        out[3] = switch (i) { 0, 1 => 10, 3 => if (out[0] > 9) 1 else 30, else => 40 };
        switch (i + 9) { 3 => { out[4] = 1; }, else => out[4] = 2 }
        if (i == 3) { sys.unblock_cmd_stream(); return; }
        out[5] = 1;";
    case("const primes = [4]u32{ 2, 3, 5, 7 };", body).gives(&[3, 3, 2, 30, 2]);
}

#[test]
fn functions_take_values_and_keep_their_results_apart() {
    let globals = "var total: u32 = 5;
        fn twice(a: u32) u32 { if (a > 100) return 0; return 2 * a; }
        fn bump(at: *u32) void { at.* += 1; }
        fn sum(comptime T: type, a: T, b: anytype) T { return a + @as(T, b); }
        inline fn square(a: u16) u16 { return a * a; }
        fn factorial(n: u32) u32 { return if (n == 0) 1 else n * factorial(n - 1); }
        const six = factorial(3);
        fn pick(second: bool) mem1d_dsd { if (second) return words(7, 1); return words(6, 1); }";
    let body = "out[0] = twice(twice(1)) + twice(3) + twice(200); const before = total; bump(&total);
        out[1] = before; out[2] = total; out[3] = sum(u32, total, 2.5); out[4] = six;
        @comptime_assert(square(3) == 9); var local = [2, 2]u32{ 1, 2, 3, 4 }; out[5] = local[total - 5, 0];
        @mov32(pick(total == 6), 9);";
    case(globals, body).gives(&[10, 5, 6, 8, 6, 3, 0, 9]);
}

#[test]
fn one_array_is_reached_through_pointers_of_other_types() {
    let body = "const floats = @ptrcast([*]f32, &data[2]); floats[1] = 1.0; @ptrcast(*i8, &data[0]).* = -1;
        out[0] = @as(u32, data[5]); out[1] = @as(u32, data[0]); out[2] = @bitcast(u32, @as(i32, @ptrcast([*]i8, &data)[0]));";
    case("var data: [8]u16 align(4);", body).gives(&[0x3f80, 0xff, u32::MAX]);
}

#[test]
fn a_module_has_its_own_params_and_variables() {
    let own = case(
        r#"const a = @import_module("count.csl", .{ .by = 2 }); const b = @import_module("count.csl");"#,
        "a.add(); a.add(); b.add(); @assert(a.sum == 4 and b.sum == 1);",
    );
    let mut files = own.files().to_vec();
    files.push(("count.csl", "\u{feff}param by: u16 = 1;\r\nvar sum: u16;\r\nfn add() void { sum += by; }\r\n".into()));
    let layout = own.compile_files(&files).unwrap();
    assert!(waferc_csl::Machine::new(&layout).launch("main", &[], &Default::default()).unwrap() > 0);
}

#[test]
fn types_do_not_coerce() {
    for (body, cause) in [
        ("out[0] = a;", "`u16` does not coerce to `u32`; convert it with `@as(u32, ...)`"),
        ("_ = a + b;", "`_` is not declared"),
        ("a = a + b;", "`+` does not apply to `u16` and `i16`"),
        ("x = x * 2;", "`comptime_int` does not coerce to `f32`"),
        ("a = 65536;", "65536 does not fit in `u16`"),
        ("a = @as(u16, -1);", "-1 does not fit in `u16`"),
        ("a = a << b;", "must be unsigned"),
        ("if (a) {}", "does not coerce to `bool`"),
        ("x = @bitcast(f32, a);", "two numeric types of one width"),
        ("var n = 1;", "`comptime_int` cannot be chosen or changed at run time"),
        ("var other: bf16 = 1.0;", "`bf16` cannot exist at run time"),
        ("x = @as(f32, @bitcast(bf16, a));", "`bf16` cannot exist at run time"),
        ("const p: [*]f32 = &out;", "convert it with `@ptrcast"),
        ("const c = a; c = 1;", "cannot be assigned to"),
        ("var a: u16; { var a: u16; }", "declared twice"),
        ("switch (a) { 1 => {} }", "give it one `else`"),
        ("switch (a) { 1 => {}, 1 => {}, else => {} }", "the case 1 comes twice"),
        ("end();", "cannot be called"),
        ("x = math.exp(x);", "knows no `exp`"),
        ("@fdivs(words(0, 1), words(0, 1), x);", "no builtin `@fdivs`"),
        ("l: while (true) { continue :l; }", "`continue` takes no label"),
        ("a = 1", "`;` must come here"),
    ] {
        case("var a: u16; var b: i16; var x: f32;", &format!("{body} //!")).fails(cause);
    }
}

#[test]
fn what_must_be_constant_is() {
    for (globals, cause) in [
        ("var p: [*]u16 = @ptrcast([*]u16, &out);", "cannot be done at compile time"),
        ("var n: u16; var a: [n]u16;", "has no value at compile time"),
        ("const a = b; const b = a;", "depends on itself"),
        ("param p: u16; const q = p;", "has no value; pass it one"),
        ("const s: comptime_struct = .{};", "SDK 2.10 has no `comptime_struct`"),
        ("fn f() u16 { return f(); } const never = f();", "nested too deeply"),
        ("comptime { while (true) {} }", "trips at compile time"),
        ("const t = @import_module(\"<time>\");", "no library <time>"),
    ] {
        case(&format!("{globals} //!"), "").fails(cause);
    }
    case("var n: u16;", "to(0, n);").fails("pe.csl:28: in this call of `to`");
    case("", &format!("out[0] = {}1{}; //!", "(".repeat(9000), ")".repeat(9000))).fails("nested too deeply");
}

#[test]
fn an_access_stays_aligned_and_in_its_variable() {
    for (body, cause) in [
        ("out[n] = 1;", "index 8 is out of bounds"),
        ("out[8] = 1;", "index 8 is out of bounds"),
        ("out_pointer[n] = 1;", "is out of bounds, at bytes 32 to 35 of `out`"),
        ("out_pointer[n - 9] = 1;", "is out of bounds, at bytes -4 to -1 of `out`"),
        ("@ptrcast(*u32, &halves).* = 1;", "is misaligned, at byte 0 of `halves`"),
        ("@ptrcast(*u32, &aligned[1]).* = 1;", "is misaligned, at byte 2 of `aligned`"),
        ("@ptrcast(*u32, &fixed).* = 1;", "writes to the constant `fixed`"),
        ("unset[0] = 1;", "never set"),
        ("@assert(n == 0);", "this assertion fails"),
    ] {
        let globals = "var n: i16 = 8; var halves: [4]u16; var aligned: [4]u16 align(4); const fixed = [1]u32{ 1 }; var unset: [*]u32;";
        case(globals, &format!("{body} //!")).fails(cause);
    }
    case("fn down(n: u16) void { if (n > 0) down(n - 1); } //!", "down(2);").fails("no recursion");
    case("", "while (true) {} //!").fails("has not ended after 1000000 cycles");
}

#[test]
fn no_cut_of_a_program_panics() {
    let own =
        case("const t = [2]u16{ 1, 2 };", "for (t) |i| { out[i] = switch (i) { 1 => 2, else => @as(u32, 1.5e0) }; }");
    let [layout, (name, text)] = own.files();
    for at in (text.find("const t").unwrap()..text.len()).filter(|&at| !text[at..].starts_with([' ', '\n'])) {
        if let Err(error) = own.compile_files(&[layout.clone(), (name, [&text[..at], &text[at + 1..]].concat())]) {
            assert!(error.place.is_some(), "{error}");
        }
    }
}
