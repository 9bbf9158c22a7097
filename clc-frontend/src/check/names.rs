//! What a name in an expression means, and what a misspelt one may have been meant for.

use super::{Checker, Meaning};
use crate::interner::Symbol;
use crate::library;
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Type};

/// How many letters must be added, dropped or changed to turn one short name into the other.
fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}

/// The library's functions take these numbers.
fn predefined_enumerator(name: &str) -> Option<u64> {
    Some(match name.strip_prefix("memory_")? {
        "order_relaxed" | "scope_work_item" => 0,
        "scope_work_group" => 1,
        "order_acquire" | "scope_device" => 2,
        "order_release" | "scope_all_svm_devices" | "scope_all_devices" => 3,
        "order_acq_rel" | "scope_sub_group" => 4,
        "order_seq_cst" => 5,
        _ => return None,
    })
}

impl Checker<'_> {
    /// An identifier in an expression. `is_called` when a parenthesis follows.
    pub fn name(&mut self, name: Symbol, is_called: bool, loc: Loc) -> ExprId {
        match self.names.get(name) {
            Some(Meaning::Variable(variable)) => self.variable(variable, loc),
            Some(Meaning::Enumerator(element, bits)) => self.constant(bits, Type::scalar(element), loc),
            Some(Meaning::Typedef { .. }) => {
                self.fail(loc, format!("unexpected type name '{}': expected expression", self.text(name)))
            }
            Some(Meaning::Unknown) => self.poison(loc),
            None if self.is_modern()
                && let Some(number) = predefined_enumerator(self.text(name)) =>
            {
                self.constant(number, Type::INT, loc)
            }
            None if !is_called && !library::is_builtin(self.text(name), self.caller) => self.undeclared(name, loc),
            Some(Meaning::Function) | None => self.value(ExprKind::Callee(name), Type::VOID, loc),
        }
    }

    pub(super) fn undeclared(&mut self, name: Symbol, loc: Loc) -> ExprId {
        let suggestion = || self.suggestion(name, self.names.names().filter(|&known| self.is_declared(known)));
        let hint = self.language().lack_behind(self.text(name)).unwrap_or_else(suggestion);
        self.names.bind(name, Meaning::Unknown, loc);
        self.fail(loc, format!("use of undeclared identifier '{}'{hint}", self.text(name)))
    }

    /// The end of a message that offers the likeliest of `known` in place of a misspelt name.
    pub(super) fn suggestion(&self, name: Symbol, known: impl Iterator<Item = Symbol>) -> String {
        const LONGEST: usize = 64;
        // One statement may hold any number of mistakes, and each search reads every name.
        if self.session.diagnostics.is_full() {
            return String::new();
        }
        let name = self.text(name);
        let allowed = if name.len() <= LONGEST { (name.len() + 1) / 3 } else { 0 };
        let near = known.map(|known| self.text(known)).filter(|known| known.len().abs_diff(name.len()) <= allowed);
        let best = near.filter(|_| allowed > 0).map(|known| (edit_distance(name, known), known)).min();
        let best = best.filter(|&(distance, _)| distance <= allowed);
        best.map(|(_, known)| format!("; did you mean '{known}'?")).unwrap_or_default()
    }
}
