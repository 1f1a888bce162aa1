//! Loops and branches. Only the variables that they carry are ever set twice, and only at the end of a scope.

use std::collections::HashSet;

use waferc_fabric::isa::{Condition, LaneOp, Operand};
use waferc_ir::Element;
use waferc_ir::spatial::{Action, Local, Spatial, Statement};

use super::Coder;
use crate::asm::{Label, Val, Var, imm};

/// The locals that are read, other than as the condition of a branch or a loop.
pub fn read(kernel: &Spatial) -> HashSet<Local> {
    let mut read = HashSet::new();
    kernel.body.walk(0, &mut |Statement { action, operands, scopes, .. }, _| {
        read.extend(operands.iter().filter(|_| *action != Action::If));
        for (at, scope) in scopes.iter().enumerate() {
            read.extend(&scope.results[usize::from(at == 0 && *action == Action::While)..]);
        }
    });
    read
}

impl<'a> Coder<'a, '_> {
    /// The branch that is taken if a comparison fails, and what it compares, if a core has such a branch.
    pub(super) fn condition(&self, local: Local) -> Option<(Condition, Local, Local)> {
        use Condition::{Eq, Ge, Gt, Le, Lt, Ne, NotBelow};
        let Statement { action: Action::Compare(predicate), operands, .. } = self.known.of(local)? else { return None };
        let fails = *[Ne, Eq, Ge, Gt, Le, Lt, NotBelow].get(*predicate)?;
        (self.element(operands[0]) == Element::I32).then_some((fails, operands[0], operands[1]))
    }

    fn leave_unless(&mut self, condition: Local, to: Label) {
        match self.condition(condition) {
            Some((fails, a, b)) => self.asm.branch(fails, self.values[a.0], self.values[b.0], to),
            None => self.asm.branch(Condition::Eq, self.values[condition.0], imm(0), to),
        }
    }

    /// Gives `locals` variables of their own, which start as `starts`.
    fn carry(&mut self, locals: &[Local], starts: &[Local]) -> Vec<Var> {
        let vars = Vec::from_iter(self.values(starts).into_iter().map(|start| self.asm.var(start)));
        self.define(locals, &Vec::from_iter(vars.iter().map(|&var| Val::from(var))));
        vars
    }

    /// Sets all the variables at once: one may be another's source.
    fn hand_on(&mut self, vars: &[Var], sources: &[Local]) {
        let mut moves = Vec::from_iter(vars.iter().copied().zip(self.values(sources)));
        moves.retain(|&(var, source)| source != var.into());
        for (_, source) in moves.iter_mut().filter(|(_, source)| vars.iter().any(|&var| *source == var.into())) {
            *source = self.asm.var(*source).into();
        }
        moves.into_iter().for_each(|(var, source)| self.asm.assign(var, source));
    }

    pub(super) fn for_loop(&mut self, statement @ Statement { operands, results, scopes, .. }: &'a Statement) {
        let (body, done) = (&scopes[0], self.asm.label());
        let [start, end, step] = [0, 1, 2].map(|at| self.values[operands[at].0]);
        let (counter, state) =
            (self.carry(&body.params[..1], &operands[..1])[0], self.carry(&body.params[1..], &operands[3..]));
        if !matches!((start, end), (Operand::Imm(start), Operand::Imm(end)) if start < end) {
            self.asm.branch(Condition::Ge, counter, end, done);
        }
        let top = self.asm.here();
        self.scope(body);
        self.enter(statement);
        self.hand_on(&state, &body.results);
        self.asm.update(counter, LaneOp::Add, step);
        self.asm.branch(Condition::Lt, counter, end, top);
        self.asm.place(done);
        self.define(results, &self.values(&body.params[1..]));
    }

    pub(super) fn branches(&mut self, statement @ Statement { operands, results, scopes, .. }: &'a Statement) {
        let (otherwise, done) = (self.asm.label(), self.asm.label());
        let vars = Vec::from_iter(results.iter().map(|_| self.asm.fresh()));
        self.leave_unless(operands[0], otherwise);
        for (at, scope) in scopes.iter().enumerate() {
            self.scope(scope);
            self.enter(statement);
            self.hand_on(&vars, &scope.results);
            if at == 0 && !(scopes[1].statements.is_empty() && results.is_empty()) {
                self.asm.jump(done);
            }
            self.asm.place(if at == 0 { otherwise } else { done });
        }
        self.define(results, &Vec::from_iter(vars.into_iter().map(Val::from)));
    }

    pub(super) fn while_loop(&mut self, statement @ Statement { operands, results, scopes, .. }: &'a Statement) {
        let (test, body, done) = (&scopes[0], &scopes[1], self.asm.label());
        let (state, top) = (self.carry(&test.params, operands), self.asm.here());
        self.scope(test);
        self.enter(statement);
        self.leave_unless(test.results[0], done);
        let passed = self.values(&test.results[1..]);
        self.define(&body.params, &passed);
        self.scope(body);
        self.enter(statement);
        self.hand_on(&state, &body.results);
        self.asm.jump(top);
        self.asm.place(done);
        self.define(results, &passed);
    }
}
