use crate::support::{BOTH, case};

const GLOBALS: &str = "var s = [4]f32{ 1.5, -2.0, 3.0, 0.25 }; var h = [4]f16{ 1.5, -2.0, 3.0, 0.25 };
    var n = [4]i16{ 3, -8, 1, 12 }; var sum: f32 = 1.0;
    const S = @get_dsd(mem1d_dsd, .{ .tensor_access = |i|{2} -> s[i] });
    const S2 = @get_dsd(mem1d_dsd, .{ .tensor_access = |i|{2} -> s[i + 2] });
    const H = @get_dsd(mem1d_dsd, .{ .base_address = &h, .extent = 2 });
    const H2 = @increment_dsd_offset(H, 2, f16);
    const N = @set_dsd_base_addr(H, n);
    const N2 = @increment_dsd_offset(N, 2, i16);
    const OUT = words(0, 2);";

#[test]
fn each_builtin_computes_its_operation() {
    let singles = |a: f32, b: f32| vec![a.to_bits(), b.to_bits()];
    let shorts = |a: i16, b: i16| vec![u32::from(a as u16) | u32::from(b as u16) << 16];
    let halves =
        |a: f32, b: f32| shorts(half::f16::from_f32(a).to_bits() as i16, half::f16::from_f32(b).to_bits() as i16);
    for (call, expected) in [
        ("fmovs(OUT, S)", singles(1.5, -2.0)),
        ("fadds(OUT, S, S2)", singles(4.5, -1.75)),
        ("fsubs(OUT, 1.0, S)", singles(-0.5, 3.0)),
        ("fmuls(OUT, S, 2.0)", singles(3.0, -4.0)),
        ("fmaxs(OUT, S, 0.0)", singles(1.5, 0.0)),
        ("fabss(OUT, S)", singles(1.5, 2.0)),
        ("fnegs(OUT, S)", singles(-1.5, 2.0)),
        ("fnegs(OUT, 2.0)", singles(-2.0, -2.0)),
        ("fmacs(OUT, S, S2, 2.0)", singles(7.5, -1.5)),
        ("fmachs(OUT, S, H2, 2.0)", singles(7.5, -1.5)),
        ("faddhs(OUT, S, H2)", singles(4.5, -1.75)),
        ("faddhs(OUT, 1.0, S)", singles(2.5, -1.0)),
        ("fh2s(OUT, H)", singles(1.5, -2.0)),
        ("xp162fs(OUT, N)", singles(3.0, -8.0)),
        ("fmovh(OUT, 0.5)", halves(0.5, 0.5)),
        ("faddh(OUT, H, H2)", halves(4.5, -1.75)),
        ("fsubh(OUT, H, H2)", halves(-1.5, -2.25)),
        ("fmulh(OUT, H, H2)", halves(4.5, -0.5)),
        ("fmaxh(OUT, H, H2)", halves(3.0, 0.25)),
        ("fabsh(OUT, H)", halves(1.5, 2.0)),
        ("fnegh(OUT, H)", halves(-1.5, 2.0)),
        ("fmach(OUT, H, H2, 2.0)", halves(7.5, -1.5)),
        ("fs2h(OUT, S)", halves(1.5, -2.0)),
        ("xp162fh(OUT, N)", halves(3.0, -8.0)),
        ("fh2xp16(OUT, H)", shorts(1, -2)),
        ("fs2xp16(OUT, S)", shorts(1, -2)),
        ("mov16(OUT, -1)", shorts(-1, -1)),
        ("add16(OUT, N, N2)", shorts(4, 4)),
        ("sub16(OUT, N, 1)", shorts(2, -9)),
        ("and16(OUT, N, N2)", shorts(1, 8)),
        ("or16(OUT, 4, N)", shorts(7, -4)),
        ("xor16(OUT, N, N2)", shorts(2, -12)),
        ("sll16(OUT, 1, N2)", shorts(2, 4096)),
        ("slr16(OUT, N, 1)", shorts(1, 0x7ffc)),
        ("sar16(OUT, N, 1)", shorts(1, -4)),
        ("popcnt(OUT, N)", shorts(2, 13)),
        ("clz(OUT, N)", shorts(14, 0)),
        ("fsubs(&sum, sum, S); @fmovs(OUT, sum)", singles(1.5, 1.5)),
        ("faddhs(&sum, sum, H2); @fmovs(OUT, sum)", singles(4.25, 4.25)),
        ("mov32(&out[1], S)", singles(0.0, -2.0)),
    ] {
        case(GLOBALS, &format!("@{call};")).gives(&expected);
    }
}

const TABLE: &str = "const table = [3, 4]u32{ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 }; var two: u16 = 2;
    fn add(a: u32, b: u32) u32 { return a + b; }";

#[test]
fn strides_count_from_the_last_inner_element() {
    let by_fields =
        "@get_dsd(mem4d_dsd, .{ .base_address = &table, .offset = 1, .extent = .{ two, 3 }, .stride = .{ 4, -6 } })";
    for dsd in [by_fields, "@get_dsd(mem4d_dsd, .{ .tensor_access = |i, j|{2, 3} -> table[j, 2 * i + 1] })"] {
        case(TABLE, &format!("@mov32(words(0, 6), {dsd});")).gives(&[1, 5, 9, 3, 7, 11]);
        case(TABLE, &format!("for (@range(u16, 2)) |i| @map(add, {dsd}, words(0, 6), words(0, 6));"))
            .gives(&[2, 10, 18, 6, 14, 22]);
    }
    let body = "var d = @get_dsd(mem1d_dsd, .{ .base_address = &table, .extent = 1 });
        d = @set_dsd_stride(@set_dsd_length(@increment_dsd_offset(d, 11, u32), two + 1), -@as(i8, two)); @mov32(words(0, 3), d);";
    case(TABLE, body).gives(&[11, 9, 7]);
}

#[test]
fn a_dsr_goes_on_from_its_end_if_it_saves_its_address() {
    let globals = format!(
        "{TABLE} const A = @get_dsr(dsr_dest, 1); const B = @get_dsr(dsr_src1, 1); comptime {{ @load_to_dsr(A, words(0, 2), .{{ .save_address = true }}); }}"
    );
    let body = "@load_to_dsr(B, @get_dsd(mem1d_dsd, .{ .tensor_access = |i|{2} -> table[1, i] })); @mov32(A, B); @mov32(A, B);";
    case(&globals, body).gives(&[4, 5, 4, 5]);
    case(&globals, "@mov32(B, A); //!").fails("wrong file");
}

#[test]
fn an_operation_keeps_to_its_forms_and_its_fields() {
    let dsd = |fields: &str| format!("@mov32(@get_dsd(mem1d_dsd, .{{ .base_address = &out, {fields} }}), 0);");
    for (body, cause) in [
        ("@fmacs(OUT, S, S2, S);".into(), "has no form (dsd, dsd, dsd, dsd); use (dsd, dsd, dsd, value)"),
        ("@sub16(OUT, 1, N);".into(), "has no form (dsd, value, dsd)"),
        ("@add16(&n[0], n[0], N);".into(), "has no form (pointer, value, dsd)"),
        ("@fadds(&sum, s[0], S);".into(), "accumulates from another value"),
        ("@fadds(OUT, S, h[0]);".into(), "`f16` does not coerce to `f32`"),
        ("@fadds(OUT, S, words(0, 3));".into(), "have 2 and 3 elements"),
        ("@fmovs(OUT, from(0, 3));".into(), "have 3 and 2 elements"),
        ("@fmovs(to(0, 3), S);".into(), "have 2 and 3 elements"),
        ("@fmovs(OUT, S, .{ .async = true });".into(), "only an operation with a fabric DSD can be asynchronous"),
        ("@fmovs(from(0, 2), S);".into(), "goes against its queue"),
        ("@fmovs(to(0, 2), S, .{ .activate = END });".into(), "add `.async = true`"),
        ("@fmovs(to(0, 2), S, .{ .async = true, .activate = END, .unblock = END });".into(), "cannot both"),
        (
            "@get_dsd(fabin_dsd, .{ .input_queue = @get_input_queue(2), .extent = n[0] });".into(),
            "extent of a fabric DSD must be known at compile time",
        ),
        (dsd(".extent = 1, .stride = 128"), "the stride of 128 does not fit in `i8`"),
        (dsd(".extent = 1, .stride = n[0]"), "this stride must be a `i8`"),
        (dsd(".extent = out[0]"), "this extent must be a `u16`"),
        (dsd(".extent = 65536"), "does not fit in `u16`"),
        (dsd(".extent = 32767, .stride = 0"), "taken as endless"),
        (dsd(".extent = 0"), "a length of 0"),
        (dsd(".extent = 5, .stride = 2"), "out of bounds, at bytes 0 to 35 of `out`"),
        (dsd(".extent = 1, .length = 1"), "`.length` is not accepted"),
        ("@mov32(@increment_dsd_offset(OUT, 1, u16), 0);".into(), "is misaligned"),
        ("@mov32(@set_dsd_base_addr(OUT, &out[1]), 0);".into(), "cast it to a `[*]` pointer"),
        (
            "@set_dsd_length(@get_dsd(mem4d_dsd, .{ .base_address = &out, .extent = .{ 1 } }), 2);".into(),
            "does not apply to a `mem4d_dsd`",
        ),
        ("@get_dsd(mem1d_dsd, .{ .tensor_access = |i|{3} -> out[i * i] });".into(), "not affine"),
        ("@map(math.sqrt_f32, S, words(0, 3));".into(), "differ in length"),
    ] {
        BOTH.into_iter()
            .for_each(|architecture| drop(case(GLOBALS, &format!("{body} //!")).on(architecture).fails(cause)));
    }
}

#[test]
fn a_dense_operation_takes_fewer_cycles_than_a_strided_one() {
    let cycles = |stride| {
        let body =
            format!("@mov16(@get_dsd(mem1d_dsd, .{{ .base_address = &data, .extent = 800, .stride = {stride} }}), 1);");
        case("var data: [1600]u16;", &body).run().unwrap().1
    };
    assert_eq!(cycles(2) - cycles(1), 800 - 800 / 8);
}
