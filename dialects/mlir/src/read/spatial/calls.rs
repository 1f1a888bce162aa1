//! The functions of a kernel. Each call is read as a copy of its callee's body, so handles may be passed and returned.

use melior::ir::BlockLike;
use melior::ir::operation::OperationLike;
use waferc_ir::spatial::{Local, Scope};
use waferc_ir::{Diagnostic, MAX_NESTING};

use super::KernelReader;
use crate::read::Read;
use crate::read::item::Item;
use crate::read::scalar::identity;
use crate::sys;

/// The ops that all calls together may copy. Their code would fill a PE's memory.
const MOST_COPIED: usize = 20_000;

impl<'c, 'a> KernelReader<'c, 'a, '_> {
    /// Adds the callee's statements to `scope`.
    pub(super) fn call(&mut self, item: Item<'c, 'a>, arguments: &[Local], scope: &mut Scope) -> Read<()> {
        let name = item.get("callee", "a function", sys::symbol)?;
        let refuse = |cause: String, remedy: &str| Err(Diagnostic::new(&item.location(), cause, remedy));
        let Some(body) = self.functions.get(&name).and_then(|callee| callee.block().ok()) else {
            return refuse(
                format!("`@{name}` has no body of one block"),
                "define it beside the kernel, with `scf` for control",
            );
        };
        if self.calls.contains(&name) {
            return refuse(format!("`@{name}` calls itself, and a core has no stack"), "write it as a loop");
        } else if self.depth + self.calls.len() >= MAX_NESTING {
            return refuse(
                format!("calls, loops and branches are nested more than {MAX_NESTING} deep"),
                "flatten them",
            );
        } else if self.copied > MOST_COPIED {
            let cause = format!("each call copies its function, and the copies come to more than {MOST_COPIED} ops");
            return refuse(cause, "call it in a loop, and from fewer places");
        }
        let params = (0..body.argument_count()).flat_map(|at| body.argument(at));
        self.names.extend(params.map(|param| identity(param.into())).zip(arguments.iter().copied()));
        self.calls.push(name);
        let returned = self.statements(body, scope)?;
        self.calls.pop();
        self.names.extend(item.0.results().map(|result| identity(result.into())).zip(returned));
        Ok(())
    }
}
