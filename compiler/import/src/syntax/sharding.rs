//! Shardy's meshes and shardings.

use super::cursor::Cursor;
use super::tree::{Attribute, Mesh, MeshName, Sharding};
use crate::Result;

impl<'a> Cursor<'a> {
    /// `["x"=2, "y"=4], device_ids=[...]`
    pub fn mesh(&mut self) -> Result<Mesh> {
        let mut mesh = Mesh::default();
        self.expect("[")?;
        mesh.axes = self.list("]", |cursor| {
            let name = cursor.string()?;
            cursor.expect("=")?;
            Ok((name, cursor.unsigned()?))
        })?;
        if self.eat(",") {
            for token in ["device_ids", "=", "["] {
                self.expect(token)?;
            }
            mesh.device_ids = self.list("]", |cursor| Ok(cursor.unsigned()? as i64))?;
        }
        Ok(mesh)
    }

    /// `{"x", "y"}`
    pub fn axis_set(&mut self) -> Result<Attribute<'a>> {
        self.expect("{")?;
        self.list("}", |cursor| cursor.string().map(Attribute::Text)).map(Attribute::List)
    }

    /// `[<@mesh, [{"x"}, {}]>, ...]`
    pub fn shardings(&mut self) -> Result<Attribute<'a>> {
        self.expect("[")?;
        self.list("]", |cursor| cursor.sharding().map(Attribute::Sharding)).map(Attribute::List)
    }

    pub fn sharding(&mut self) -> Result<Sharding> {
        self.expect("<")?;
        let mesh = if self.eat("mesh<") {
            let mesh = self.mesh()?;
            self.expect(">")?;
            MeshName::Inline(mesh)
        } else {
            MeshName::Symbol(self.symbol()?)
        };
        self.expect(",")?;
        self.expect("[")?;
        let dims = self.list("]", Self::dimension_axes)?;
        let mut unreduced = Vec::new();
        while self.eat(",") {
            if self.eat("unreduced={") {
                unreduced = self.list("}", Self::string)?;
            } else if self.sees("unreduced") {
                return Err(self.expected("the axes of a partial sum"));
            } else {
                self.skip_until(b",")?;
            }
        }
        self.expect(">")?;
        Ok(Sharding { mesh, dims, unreduced })
    }

    /// `{"x", "y":(1)2, ?}p0`. Parts of axes, open ends and priorities only guide propagation.
    fn dimension_axes(&mut self) -> Result<Vec<String>> {
        self.expect("{")?;
        let axes = self.list("}", |cursor| {
            let name = if cursor.sees("?") { None } else { Some(cursor.string()?) };
            cursor.skip_until(b",")?;
            Ok(name)
        })?;
        if self.eat("p") {
            self.unsigned()?;
        }
        Ok(axes.into_iter().flatten().collect())
    }
}
