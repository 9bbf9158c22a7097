//! The labels, loops and switches of the function being read.

use clc_ir::EntityRef;
use rustc_hash::FxHashMap;

use crate::interner::Symbol;
use crate::source::Loc;
use crate::tree::{Case, ExprId, LabelId};

/// What is known of the jumps in the function being read.
#[derive(Default)]
pub struct Jumps {
    pub(super) labels: usize,
    pub(super) named: FxHashMap<Symbol, Named>,
    /// Each `goto`, with the statement expression that it stands in.
    pub(super) gotos: Vec<(Symbol, Loc, usize)>,
    pub(super) breaks: Vec<LabelId>,
    pub(super) continues: Vec<LabelId>,
    pub(super) switches: Vec<OpenSwitch>,
    /// Statement expressions are numbered from 1 as they open. For each, the last number given out before it closed.
    pub(super) last_inside: Vec<usize>,
    /// The innermost open one, or 0.
    pub(super) enclosure: usize,
    pub(super) has_return: bool,
    pub(super) has_loop: bool,
}

pub(super) struct Named {
    pub(super) label: LabelId,
    /// Where it stands, and in which statement expression.
    pub(super) definition: Option<(Loc, usize)>,
}

pub(super) struct OpenSwitch {
    pub(super) value: ExprId,
    pub(super) cases: Vec<Case>,
    pub(super) default: Option<(LabelId, Loc)>,
    pub(super) enclosure: usize,
}

impl Jumps {
    pub fn in_switch(&self) -> bool {
        !self.switches.is_empty()
    }

    pub(super) fn new_label(&mut self) -> LabelId {
        self.labels += 1;
        LabelId::new(self.labels - 1)
    }

    pub(super) fn named(&mut self, name: Symbol) -> &mut Named {
        let label = self.new_label();
        self.named.entry(name).or_insert(Named { label, definition: None })
    }
}
