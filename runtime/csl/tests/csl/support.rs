//! Runs a few lines on a row of PEs.

use tempfile::TempDir;
use waferc_csl::{Architecture, Error, Layout, Limits, Machine, Options, Rectangle, Width};
use waferc_fabric::isa::Lane;
use waferc_formats::target::built_in;

pub const BOTH: [Architecture; 2] = [Architecture::Wse2, Architecture::Wse3];

/// Colours 0 and 1 lead from the first PE to the last, and colour 2 back.
pub const ROUTES: &str = "
    for (@range(u16, 2)) |c| {
        @set_color_config(x, 0, @get_color(c), .{ .routes = .{
            .rx = if (x == 0) RAMP else WEST, .tx = if (x == width - 1) RAMP else EAST } });
    }
    @set_color_config(x, 0, @get_color(2), .{ .routes = .{
        .rx = if (x == width - 1) RAMP else EAST, .tx = if (x == 0) RAMP else WEST } });";

/// What every program has. Queues 2 to 4 have colours 0 to 2, and the task `end` ends the launch.
const PRELUDE: &str = r#"param memcpy_params;
const sys = @import_module("<memcpy/memcpy>", memcpy_params);
const math = @import_module("<math>");
const control = @import_module("<control>");
const config = @import_module("<tile_config>");
const place = @import_module("<layout>");
var out: [8]u32;
var out_pointer: [*]u32 = &out;
const END = @get_local_task_id(24);
task end() void { sys.unblock_cmd_stream(); }
inline fn words(first: u16, count: u16) mem1d_dsd { return @get_dsd(mem1d_dsd, .{ .base_address = &out[first], .extent = count }); }
inline fn from(c: u16, count: u16) fabin_dsd { return @get_dsd(fabin_dsd, .{ .input_queue = @get_input_queue(c + 2), .extent = count }); }
inline fn to(c: u16, count: u16) fabout_dsd {
    return @get_dsd(fabout_dsd, .{ .output_queue = @get_output_queue(c + 2), .fabric_color = @get_color(c), .extent = count });
}
fn is_first() bool { return place.get_x_coord() == 0; }
comptime {
    for (@range(u16, 3)) |c| {
        @initialize_queue(@get_input_queue(c + 2), .{ .color = @get_color(c) });
        @initialize_queue(@get_output_queue(c + 2), if (@is_arch("wse3")) .{ .color = @get_color(c) } else .{});
    }
    @bind_local_task(end, END);
    @export_symbol(out_pointer, "out");
    @export_symbol(main);
}
"#;

#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub architecture: Architecture,
    pub fp16: Lane,
    pub width: u32,
    /// Statements of the layout, for the PE at `x`.
    pub routes: &'a str,
    pub globals: &'a str,
    /// The body of `main`, which is followed by `unblock_cmd_stream` unless it returns.
    pub body: &'a str,
}

/// A program of two PEs on wse3.
pub fn case<'a>(globals: &'a str, body: &'a str) -> Case<'a> {
    Case { architecture: Architecture::Wse3, fp16: Lane::F16, width: 2, routes: ROUTES, globals, body }
}

impl Case<'_> {
    pub fn on(self, architecture: Architecture) -> Self {
        Self { architecture, ..self }
    }

    pub fn files(&self) -> [(&'static str, String); 2] {
        let Self { routes, globals, body, .. } = self;
        let layout = format!(
            "param width: u16;
            const memcpy = @import_module(\"<memcpy/get_params>\", .{{ .width = width, .height = 1 }});
            layout {{
                @set_rectangle(width, 1);
                for (@range(u16, width)) |x| {{
                    @set_tile_code(x, 0, \"pe.csl\", .{{ .memcpy_params = memcpy.get_params(x) }});
                    {routes}
                }}
                @export_name(\"out\", [*]u32, true);
                @export_name(\"main\", fn() void);
            }}"
        );
        [
            ("layout.csl", layout),
            ("pe.csl", format!("{PRELUDE}{globals}\nfn main() void {{\n{body}\nsys.unblock_cmd_stream();\n}}\n")),
        ]
    }

    pub fn compile_files(&self, files: &[(&str, String)]) -> Result<Layout, Error> {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let Self { architecture, fp16, width, .. } = *self;
        let target = built_in(if architecture == Architecture::Wse2 { "cs2" } else { "cs3" }).unwrap();
        Layout::compile(
            &folder.path().join("layout.csl"),
            &target,
            &Options { architecture, fp16, params: vec![("width".into(), width.into())] },
        )
    }

    /// The array `out` of each PE, and the cycles.
    pub fn run(&self) -> Result<(Vec<Vec<u32>>, u64), Error> {
        let layout = self.compile_files(&self.files())?;
        let mut machine = Machine::new(&layout);
        let cycles = machine.launch("main", &[], &Limits { max_cycles: Some(1_000_000), cancel: None })?;
        let words = machine.read("out", row(self.width), Width::Bits32, 8)?;
        Ok((words.chunks(8).map(<[u32]>::to_vec).collect(), cycles))
    }

    /// Holds the last PE's `out` to start with some words, and to have zeros after them.
    #[track_caller]
    pub fn gives(&self, expected: &[u32]) {
        let (pes, _) = self.run().unwrap_or_else(|error| panic!("{error}\nin {}", self.body));
        let expected = Vec::from_iter(expected.iter().copied().chain([0; 8]).take(8));
        assert_eq!(pes.last().unwrap(), &expected, "{}", self.body);
    }

    /// Holds it to fail with a message, at the line that has `//!` if any has.
    #[track_caller]
    pub fn fails(&self, cause: &str) -> Error {
        let error = self.run().expect_err(cause);
        assert!(error.message.contains(cause), "{error}\nlacks: {cause}");
        let (file, line) = error.place.clone().unwrap_or_else(|| panic!("{error} has no place"));
        for (name, text) in self.files() {
            if let Some(marked) = text.lines().position(|line| line.contains("//!")) {
                assert!(
                    file.ends_with(name) && line as usize == marked + 1,
                    "{error}\nis not at {name}:{}",
                    marked + 1
                );
            }
        }
        error
    }
}

pub fn row(width: u32) -> Rectangle {
    Rectangle { x: 0, y: 0, width, height: 1 }
}
