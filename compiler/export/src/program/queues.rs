//! Declares a program's queues, and the helpers that send on them, rebind them and rewrite their routes.

use waferc_fabric::isa::{Inst, Queue};
use waferc_fabric::target::Csl;

use super::Program;
use crate::layout::directions;
use crate::text::{Text, joined};

pub fn queue_name(is_output: bool, Queue(queue): Queue) -> String {
    format!("{}{queue}", if is_output { "out" } else { "in" })
}

impl Program<'_> {
    pub(super) fn initial_colors(&self, out: &mut Text) {
        let names = joined(self.queues.numbers.keys().map(|&(is_output, queue)| queue_name(is_output, queue)));
        if !names.is_empty() {
            out.comment(&format!("For each kind of PE, the colours that these queues start with: {names}."));
            out.table("queue_colors", &self.queues.kinds.concat(), self.queues.numbers.len());
        }
    }

    pub(super) fn initialize_queues(&self, out: &mut Text) {
        for &(is_output, queue) in self.queues.numbers.keys() {
            let name = queue_name(is_output, queue);
            // On wse2 each descriptor names its colour.
            let color = if is_output && self.numbering.csl == Csl::Wse2 {
                String::new()
            } else {
                format!(" .color = @get_color({name}_first) ")
            };
            out.line(format!("@initialize_queue({name}_queue, .{{{color}}});"));
        }
    }

    pub(super) fn declare_queues(&mut self) {
        let (count, is_wse2) = (self.queues.numbers.len(), self.numbering.csl == Csl::Wse2);
        let modes = if is_wse2 { ["simd_16", "simd_32"] } else { ["simd_off", "simd_max"] };
        let (mut declarations, mut drains) = (Vec::new(), String::new());
        for (at, (&(is_output, queue), number)) in self.queues.numbers.iter().enumerate() {
            let (name, side) = (queue_name(is_output, queue), if is_output { "output" } else { "input" });
            let is_rebound = is_output
                && self
                    .analysis
                    .flow
                    .code
                    .iter()
                    .any(|it| matches!(*it, Inst::BindOutput { queue: own, .. } if own == queue));
            declarations.push(format!("const {name}_queue = @get_{side}_queue({number});"));
            declarations.push(format!("const {name}_first = queue_colors[kind * {count} + {at}];"));
            let kind = if is_rebound { "var" } else { "const" };
            declarations.push(format!("{kind} {name}_color: color = @get_color({name}_first);"));
            let color = if is_output && is_wse2 { format!(", .fabric_color = {name}_color") } else { String::new() };
            let ty = if is_output { "fabout_dsd" } else { "fabin_dsd" };
            let one =
                |more: &str| format!("@get_dsd({ty}, .{{ .extent = 1, .{side}_queue = {name}_queue{color}, {more} }})");
            for (suffix, mode) in ["", "_packed"].into_iter().zip(modes) {
                let one = one(&format!(".simd_mode = .{{ .{mode} = true }}"));
                declarations.push(format!(
                    "inline fn {name}{suffix}(length: i32) {ty} {{\n  return @set_dsd_length({one}, @as(u16, length));\n}}"
                ));
            }
            if !is_output {
                declarations
                    .push(format!("fn receive_{name}() i32 {{\n  @mov32(&word, {name}(1));\n  return word;\n}}"));
                continue;
            }
            let control = |opcode: &str, more: &str| {
                format!("@mov32({}, control.encode_single_payload(control.opcode.{opcode}, true, {{}}, 0));", one(more))
            };
            declarations
                .push(format!("fn switch_all_{name}() void {{\n  {}\n}}", control("SWITCH_ADV", ".control = true")));
            declarations.push(format!(
                "// Only a send can advance the PE's own switch, so this sends a wavelet that does nothing.\nfn switch_own_{name}() void {{\n  {}\n}}",
                control("NOP", ".control = true, .advance_switch = true")
            ));
            let encode = format!(
                "  tile_config.output_queue_config.encode_output_queue({number}, @as(i16, @get_int(chosen)));\n"
            );
            declarations.push(format!(
                "fn bind_{name}(chosen: color) void {{\n  if (chosen == {name}_color) {{ return; }}\n  drain({name}_queue);\n{}  {name}_color = chosen;\n}}",
                if is_wse2 { "" } else { &encode }
            ));
            drains += &format!("  if (chosen == {name}_color) {{ drain({name}_queue); }}\n");
        }
        let mut cases = String::new();
        for (at, route) in self.region.reroutes.iter().enumerate() {
            let (input, outputs) = (route.positions[0].input.to_string().to_uppercase(), route.positions[0].outputs);
            let outputs = format!("[{}]direction{{ {} }}", outputs.iter().count(), directions(outputs));
            cases += &format!(
                "    {at} => tile_config.color_config.reset_routes(chosen, .{{ .rx = {input}, .tx = {outputs} }}),\n"
            );
        }
        declarations.push(format!(
            "fn reroute(chosen: color, route: i32) void {{\n{drains}  switch (route) {{\n{cases}    else => @assert(false)\n  }}\n}}"
        ));
        let colors = &self.numbering.colors[..self.target.usable_colors as usize];
        let all = joined(colors.iter().map(|color| format!("@get_color({color})")));
        declarations
            .push(format!("// By the artifact's numbers.\nconst colors = [{}]color {{ {all} }};", colors.len()));
        declarations.into_iter().for_each(|declaration| self.library.declare(declaration));
    }
}
