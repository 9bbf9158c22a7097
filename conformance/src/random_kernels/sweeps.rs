//! Long loops along a work-item's own row or column: maps, stencils, recurrences, reductions and searches.

use super::expressions::{without_nans, wrapping};
use super::plan::ROW;
use super::types::Type;
use super::writer::{Variable, Writer};

/// How far past the counter an access may lie.
const REACH: usize = 40;

impl Writer<'_> {
    pub fn sweep(&mut self) -> String {
        let ([line, row], outer) = (self.plan.sweep_types, self.scope.clone());
        let targets: Vec<Variable> = outer.variables.iter().filter(|variable| !variable.uniform).cloned().collect();
        let (head, most) = self.sweep_head();
        let stride = if most <= (ROW - REACH) / 3 { self.random.pick(&[1, 2, 3]) } else { 1 };
        self.scope.variables.retain(|variable| variable.uniform);
        self.scope.has_arrays = false;
        self.scope.counters.push(Variable { name: "(int)at".into(), ty: Type::INT, uniform: false });
        let mut body = String::new();
        for number in 0..self.random.pick(&[1, 2, 2, 3]) {
            let (from, ty) = if number > 0 && self.random.one_in(2) { ("row", row) } else { ("line", line) };
            body += &format!("{ty} x{number} = {from}[{}];\n", self.near_counter(stride));
            self.scope.variables.extend(vec![Variable { name: format!("x{number}"), ty, uniform: false }; 3]);
        }
        for _ in 0..self.random.pick(&[1, 1, 2, 3]) {
            body += &self.optional(|writer| writer.sweep_step(&targets, stride));
        }
        self.scope = outer;
        let own = if self.plan.sweeps_columns { "id".into() } else { format!("id * {ROW}") };
        let rows = format!("global const {line} *line = lines + {own};\nglobal {row} *row = rows + {own};\n");
        self.guarded(format!("{{\n{rows}{head} {{\n{body}}}\n}}\n"))
    }

    /// A loop over `at`, and the most that it can be.
    fn sweep_head(&mut self) -> (String, usize) {
        let most = self.random.pick(&[ROW - REACH - 1, ROW - REACH - 1, 64, (ROW - REACH) / 3]);
        let end = match self.random.below(3) {
            0 => most.to_string(),
            kind => format!("{most} - ({} & 31)", self.small(kind == 1)),
        };
        let (first, counter) = (
            self.random.pick(&["0", "0", "1", "(knob & 7)"]),
            self.random.pick(&["int", "int", "uint", "long", "uchar"]),
        );
        let head = match self.random.below(8) {
            0 | 1 => format!("for ({counter} at = {end}; at > {first}; at--)"),
            2 => format!("for ({counter} at = {first}; at != {end}; at++)"),
            3 => format!("for ({counter} at = {first}; at <= {end}; at += 2)"),
            _ => format!("for ({counter} at = {first}; at < {end}; at++)"),
        };
        (head, most)
    }

    fn near_counter(&mut self, stride: usize) -> String {
        let distance = self.random.pick(&["0", "0", "0", "0", "1", "2", "4", "16", "33", "(knob & 31)", "(n & 15)"]);
        let place = format!("at * {} + {distance}", if self.random.one_in(4) { 1 } else { stride });
        if self.plan.sweeps_columns { format!("({place}) * n") } else { place }
    }

    fn sweep_step(&mut self, targets: &[Variable], stride: usize) -> String {
        let (Variable { name, ty, .. }, row) =
            (targets[self.random.below(targets.len())].clone(), self.plan.sweep_types[1]);
        let guard = if self.random.one_in(4) { format!("if ({}) ", self.condition(0, false)) } else { String::new() };
        let mut term = |ty: Type| {
            let depth = self.random.pick(&[0, 1, 2]);
            self.expression(ty, depth, false)
        };
        let (stored, added) = (term(row), term(ty));
        match self.random.below(10) {
            0 => {
                let (wanted, found) =
                    (self.expression(self.plan.sweep_types[0], 0, true), self.convert("(int)at", Type::INT, ty));
                format!("if (x0 == {wanted}) {{\n{name} = {found};\nbreak;\n}}\n")
            }
            1 if !ty.is_float() => format!("{guard}{name} = {}({name}, {added});\n", self.random.pick(&["min", "max"])),
            1..=4 => {
                let operators: &[&str] = if ty.is_float() { &["+", "-"] } else { &["+", "+", "-", "*", "^", "|"] };
                format!("{guard}{name} = {};\n", wrapping(ty, &name, self.random.pick(operators), &added))
            }
            _ => {
                let (place, clean) = (self.near_counter(stride), without_nans("stored", row));
                format!("{guard}{{\n{row} stored = {stored};\nrow[{place}] = {clean};\n}}\n")
            }
        }
    }
}
