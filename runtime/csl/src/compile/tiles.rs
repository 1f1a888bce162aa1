//! Evaluates the `layout` block, and then compiles each distinct program that it names.

use std::path::Path;

use rustc_hash::FxHashMap;
use waferc_fabric::target::Target;

use super::fields::{exactly, named};
use super::modules::Sources;
use super::types::{Id, Type};
use super::value::Value;
use super::{Compiler, Outcome, Stage, Stop};
use crate::architecture::{Architecture, Options};
use crate::error::Site;
use crate::layout::{Layout, Tile};
use crate::program::Program;

/// A name that programs may export.
pub(super) struct Export {
    pub name: String,
    pub ty: Type,
    /// None for a function.
    pub is_mutable: Option<bool>,
}

/// What the layout has said so far.
#[derive(Default)]
pub(super) struct Plan {
    size: Option<([u32; 2], Site)>,
    pub tiles: Vec<Tile>,
    pub names: Vec<Export>,
    /// The size that `memcpy` was told, and where.
    pub memcpy: Option<([i128; 2], Site)>,
    /// Each distinct file with its params, and the first call that named it; and their numbers.
    programs: Vec<(u32, Value, Site)>,
    numbers: FxHashMap<(u32, Value), usize>,
}

fn fail<T>(site: Site, message: String) -> Outcome<T> {
    Err(Stop::Error(Some(site), message))
}

pub(super) fn compile(path: &Path, target: Target, options: &Options, sources: &mut Sources) -> Outcome<Layout> {
    let (file, mut plan) = (sources.read(path)?, Plan::default());
    let params = options.params.iter().map(|(name, value)| (Some(name.as_str().into()), Value::Int((*value).into())));
    Compiler::new(options, &target, sources, &mut plan, true).layout(file, &Value::Struct(params.collect()))?;
    let Some((size, site)) = plan.size else {
        return fail(Site { file, line: 1 }, "the layout has no size; call `@set_rectangle`".into());
    };
    if let Some(pe) = plan.tiles.iter().position(|tile| tile.code.is_none()).map(|pe| pe as u32) {
        return fail(
            site,
            format!("PE ({}, {}) has no code; call `@set_tile_code` for every PE", pe % size[0], pe / size[0]),
        );
    } else if let Some((_, site)) = plan.memcpy.filter(|it| it.0 != size.map(i128::from)) {
        return fail(
            site,
            format!("memcpy is told another size than the rectangle's; give it {} by {}", size[0], size[1]),
        );
    }
    let mut programs = Vec::new();
    for (file, params, site) in std::mem::take(&mut plan.programs) {
        let program = Compiler::new(options, &target, sources, &mut plan, false).pe_program(file, &params);
        programs.push(
            program
                .or_else(|stop| if let Stop::Error(None, message) = stop { fail(site, message) } else { Err(stop) })?,
        );
    }
    let (names, files) = (plan.names.into_iter().map(|it| it.name).collect(), sources.names.clone());
    let mut layout =
        Layout { target, architecture: options.architecture, size, tiles: plan.tiles, programs, names, files };
    (0..layout.tiles.len()).try_for_each(|pe| complete(&mut layout, pe))?;
    Ok(layout)
}

/// Adds a program's own routes to its PE, and checks what needs both.
fn complete(layout: &mut Layout, pe: usize) -> Outcome<()> {
    for (color, config) in layout.program(pe).colors.clone() {
        if layout.tiles[pe].colors.insert(color, config).is_some() {
            return fail(
                config.site,
                format!("the layout configures colour {color} of {} too; remove one", layout.name(pe)),
            );
        }
    }
    let (program, colors, most) = (layout.program(pe), &layout.tiles[pe].colors, layout.target.filters);
    if let Some(config) = colors.values().filter(|config| config.filter.is_some()).nth(most as usize) {
        return fail(config.site, format!("{} has too many filters; give it at most {most}", layout.name(pe)));
    }
    for &color in colors
        .keys()
        .filter(|&&color| layout.architecture == Architecture::Wse2 && program.data_tasks >> color & 1 == 0)
    {
        if let Some((_, site)) = program.tasks[usize::from(color)] {
            let pe = layout.name(pe);
            return fail(
                site,
                format!("on wse2 local task {color} shares its number with a colour that {pe} routes; use 24 to 26"),
            );
        }
    }
    Ok(())
}

impl Compiler<'_> {
    fn layout(&mut self, file: u32, params: &Value) -> Outcome<()> {
        let module = self.instantiate(file, params)?;
        let [block] = &self.syntax(module).layout_blocks[..] else {
            return fail(self.site, "this is no layout file; give one that has exactly one `layout` block".into());
        };
        self.evaluate_modules()?;
        self.stage = Stage::Layout;
        self.within(module, true, |this| this.evaluate(block)).map(drop)
    }

    fn pe_program(mut self, file: u32, params: &Value) -> Outcome<Program> {
        self.instantiate(file, params)?;
        self.evaluate_modules()?;
        self.compile_routines()?;
        if !self.has_memcpy {
            return fail(
                Site { file, line: 1 },
                "the host cannot reach this program; import <memcpy/memcpy> on every PE".into(),
            );
        }
        Ok(self.program)
    }

    pub fn lay_out(&mut self, name: &str, arguments: &[Value]) -> Outcome<()> {
        if self.stage != Stage::Layout {
            return Err(format!("`@{name}` is out of place; put it into the `layout` block"))?;
        }
        match (name, arguments) {
            ("set_rectangle", _) => self.set_rectangle(exactly(name, arguments)?),
            ("set_tile_code", _) => self.set_tile_code(exactly(name, arguments)?),
            ("set_color_config", _) => {
                let [x, y, color, config] = exactly(name, arguments)?;
                let (pe, color) = (self.pe(x, y)?, color.known_id(Id::Color)?);
                let config = self.color_config(color, config)?;
                if self.plan.tiles[pe].colors.insert(color, config).is_some() {
                    return Err(format!("colour {color} of PE ({}, {}) is configured twice; remove one", x.integer()?, y.integer()?))?;
                }
                Ok(())
            }
            (_, [name, Value::Type(ty @ Type::Function(..))]) => self.export_name(name, ty, None),
            (_, [name, Value::Type(ty @ Type::Pointer { .. }), is_mutable]) => self.export_name(name, ty, Some(is_mutable.flag()?)),
            _ => Err("`@export_name` has two forms; give it a name and a function's type, or a name, a pointer's type and a `bool`".into()),
        }
    }

    fn set_rectangle(&mut self, [width, height]: &[Value; 2]) -> Outcome<()> {
        let (size, [most_x, most_y]) = ([width.known(&Type::U16)?, height.known(&Type::U16)?], self.target.logical);
        if !(1..=most_x).contains(&size[0]) || !(1..=most_y).contains(&size[1]) {
            return Err(format!(
                "{} has no room for this rectangle; keep it from 1 by 1 to {most_x} by {most_y}",
                self.target.name
            ))?;
        } else if self.plan.size.replace((size, self.site)).is_some() {
            return Err("the rectangle is set twice; remove one".into());
        }
        self.plan.tiles = vec![Tile::default(); (size[0] * size[1]) as usize];
        Ok(())
    }

    fn pe(&self, x: &Value, y: &Value) -> Outcome<usize> {
        let ([width, height], _) = self.plan.size.ok_or("there are no PEs yet; call `@set_rectangle` first")?;
        let (x, y) = (x.integer()?, y.integer()?);
        if !(0..width.into()).contains(&x) || !(0..height.into()).contains(&y) {
            return Err(format!("PE ({x}, {y}) is outside the rectangle; keep within its {width} by {height}"))?;
        }
        Ok(y as usize * width as usize + x as usize)
    }

    fn set_tile_code(&mut self, [x, y, file, params]: &[Value; 4]) -> Outcome<()> {
        let (pe, column) = (self.pe(x, y)?, x.integer()?);
        let file = self.sources.read_beside(self.site.file, &file.string()?)?;
        let is_local =
            |it: &Value| matches!(it, Value::Function(..) | Value::Module(_) | Value::Scalar(Type::Pointer { .. }, _));
        if params.any(&is_local) {
            return Err(
                "a function, a module or a pointer of the layout means nothing on a PE; declare it there".into()
            );
        } else if params.any(&|it| matches!(*it, Value::Memcpy(Some(own)) if own != column)) {
            return Err(format!("this PE is given the memcpy params of another column; use `get_params({column})`"))?;
        }
        let shared = |value: &Value| if let Value::Memcpy(_) = value { Value::Memcpy(None) } else { value.clone() };
        let params = Value::Struct(
            named(params)?.into_iter().map(|(name, value)| (Some(name.clone()), shared(value))).collect(),
        );
        let Plan { programs, numbers, tiles, .. } = &mut *self.plan;
        let number = *numbers.entry((file, params.clone())).or_insert_with(|| {
            programs.push((file, params, self.site));
            programs.len() - 1
        });
        if tiles[pe].code.replace((number, self.site)).is_some() {
            return Err(format!("PE ({column}, {}) is given code twice; remove one", y.integer()?))?;
        }
        Ok(())
    }

    fn export_name(&mut self, name: &Value, ty: &Type, is_mutable: Option<bool>) -> Outcome<()> {
        let name = name.string()?.to_string();
        if self.plan.names.iter().any(|it| it.name == name) {
            return Err(format!("\"{name}\" is declared twice; remove one"))?;
        } else if matches!(ty, Type::Function(all, _) if all.len() > 15 || all.iter().any(|it| !matches!(it, Type::Number(_))))
        {
            return Err(format!("the host cannot call a `{ty}`; give it at most 15 parameters, all numbers"))?;
        }
        self.plan.names.push(Export { name, ty: ty.clone(), is_mutable });
        Ok(())
    }
}
