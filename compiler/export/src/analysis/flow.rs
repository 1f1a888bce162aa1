//! A program's routines and branches, and facts that flow forward through them.

use std::collections::BTreeSet;
use std::ops::Range;

use waferc_fabric::artifact::Region;
use waferc_fabric::encoding::decode;
use waferc_fabric::isa::Inst;

use crate::Refusal;

pub struct Flow {
    pub code: Vec<Inst>,
    /// The main program comes first.
    pub routines: Vec<Range<usize>>,
    /// By routine, the instructions that call it.
    pub callers: Vec<Vec<usize>>,
    pub is_reached: Vec<bool>,
}

impl Flow {
    pub fn of(region: &Region) -> Result<Self, Refusal> {
        let code = decode(&region.code).expect("the artifact is valid");
        let calls = || code.iter().enumerate().filter_map(|(at, inst)| Some((at, callee(*inst)?)));
        let starts = Vec::from_iter(BTreeSet::from_iter(calls().map(|call| call.1).chain([0, code.len()])));
        let routines = Vec::from_iter(starts.array_windows().map(|&[start, end]| start..end));
        let callers = routines.iter().map(|it| calls().filter(|call| call.1 == it.start).map(|call| call.0).collect());
        let mut flow = Self { callers: callers.collect(), routines, is_reached: Vec::new(), code };
        let strays = |&at: &usize| {
            let routine = flow.routine_of(at);
            flow.next(at).any(|next| !flow.routines[routine].contains(&next))
                || routine == 0 && matches!(flow.code[at], Inst::Return { .. })
                || callee(flow.code[at]) == Some(0)
        };
        if let Some(at) = (0..flow.code.len()).find(strays) {
            let cause = format!("instruction {at}, `{}`, leaves its routine by no call or return", flow.code[at]);
            return Err(Refusal::new(cause, "if this is an edited dump, undo the edit").at(region.origin(at as u32)));
        }
        if let Some(at) = flow.code.iter().position(|inst| matches!(inst, Inst::BindInput { .. })) {
            let cause = format!("instruction {at} binds an input queue as the program runs, which an export cannot");
            return Err(Refusal::new(cause, "if this is an edited dump, undo the edit").at(region.origin(at as u32)));
        }
        flow.is_reached = flow.forward((), |_| false, |_, ()| (), |(), ()| ()).iter().map(Option::is_some).collect();
        Ok(flow)
    }

    pub fn routine_of(&self, at: usize) -> usize {
        self.routines.partition_point(|routine| routine.end <= at)
    }

    /// Where a branch or a jump goes.
    pub fn target(&self, at: usize) -> Option<usize> {
        if let Inst::Branch { target, .. } | Inst::Jump { target } = self.code[at] {
            Some(target as usize)
        } else {
            None
        }
    }

    pub fn falls_through(&self, at: usize) -> bool {
        !matches!(self.code[at], Inst::Jump { .. } | Inst::Return { .. } | Inst::Halt)
    }

    /// What may follow an instruction in its own routine.
    pub fn next(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        self.falls_through(at).then_some(at + 1).into_iter().chain(self.target(at))
    }

    /// The routine that an instruction calls.
    pub fn called(&self, at: usize) -> Option<usize> {
        callee(self.code[at]).map(|start| self.routine_of(start))
    }

    /// For each routine, the union of something of each instruction that it or its callees run.
    pub fn gather<T: Copy + Default + PartialEq + std::ops::BitOr<Output = T>>(
        &self,
        own: impl Fn(usize) -> T,
    ) -> Vec<T> {
        let mut all =
            Vec::from_iter(self.routines.iter().map(|it| it.clone().fold(T::default(), |all, at| all | own(at))));
        let mut changed = Vec::from_iter(0..all.len());
        while let Some(routine) = changed.pop() {
            for caller in self.callers[routine].iter().map(|&at| self.routine_of(at)) {
                let union = all[caller] | all[routine];
                changed.extend((std::mem::replace(&mut all[caller], union) != union).then_some(caller));
            }
        }
        all
    }

    /// The state before each instruction that is reached. It passes by a call whose routine has no instruction that `changes` it.
    pub fn forward<S: Copy + PartialEq>(
        &self,
        start: S,
        changes: impl Fn(usize) -> bool,
        after: impl Fn(usize, S) -> S,
        join: impl Fn(S, S) -> S,
    ) -> Vec<Option<S>> {
        let (is_changed, mut states) = (self.gather(changes), vec![None; self.code.len()]);
        let mut pending = BTreeSet::from([0]);
        states[0] = Some(start);
        while let Some(at) = pending.pop_first() {
            let state = after(at, states[at].expect("it has been reached"));
            let mut reach = |next: usize| {
                let joined = Some(states[next].map_or(state, |old| join(old, state)));
                pending.extend((std::mem::replace(&mut states[next], joined) != joined).then_some(next));
            };
            let (called, own) = (self.called(at), self.routine_of(at));
            called.into_iter().for_each(|routine| reach(self.routines[routine].start));
            if matches!(self.code[at], Inst::Return { .. }) && is_changed[own] {
                self.callers[own].iter().for_each(|caller| reach(caller + 1));
            } else if called.is_none_or(|routine| !is_changed[routine]) {
                self.next(at).for_each(reach);
            }
        }
        states
    }
}

fn callee(inst: Inst) -> Option<usize> {
    if let Inst::Call { target, .. } = inst { Some(target as usize) } else { None }
}
