//! Statements that end, and that never race.
//!
//! An item writes only its own elements of the outputs. The tile changes only between two barriers, in statements that
//! the reducer keeps or drops whole. Atomic operations commute. Every loop has a bound.

use super::expressions::{without_nans, wrapping};
use super::plan::{ATOMICS, COUNTERS, Layout};
use super::types::Type;
use super::writer::{Cut, Variable, Writer};

pub(super) const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);\n";

impl Writer<'_> {
    pub fn statements(&mut self, count: usize, depth: usize) -> String {
        (0..count).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: usize) -> String {
        self.part(|writer, cut| {
            let is_compound = writer.random.below(10) < [0, 2, 3, 6][depth];
            match cut {
                Some(Cut::Away) => String::new(),
                None if is_compound => {
                    let outer = writer.scope.clone();
                    let text = writer.construct(depth - 1);
                    writer.scope = outer;
                    text
                }
                _ if writer.scope.converged && writer.plan.features.cooperates() && !writer.random.one_in(3) => {
                    writer.collective()
                }
                None if writer.scope.converged && writer.random.one_in(40) => writer.conditional_barriers(),
                _ if writer.scope.converged && writer.random.one_in(3) => writer.exchange(),
                _ => writer.simple(),
            }
        })
    }

    fn block(&mut self, depth: usize) -> String {
        let count = self.random.pick(&[1, 1, 1, 2, 2, 3]);
        self.statements(count, depth)
    }

    fn simple(&mut self) -> String {
        let uniform = self.scope.converged;
        match self.random.below(22) {
            _ if self.plan.has_locks && self.random.one_in(4) => self.locked_update(),
            _ if self.plan.is_unaligned && self.random.one_in(5) => self.record_update(),
            _ if self.plan.strays && self.random.one_in(6) => self.reload_pointer(),
            _ if self.plan.strays && self.random.one_in(12) => self.swap_pointers(),
            _ if self.plan.features.generic_pointers && self.random.one_in(4) => self.mix_spaces(),
            _ if self.plan.features.c11_atomics && self.random.one_in(4) => self.c11_atomic(),
            _ if self.plan.has_sweeps && self.scope.counters.len() < 2 && self.random.one_in(6) => self.sweep(),
            0..=2 if !self.scope.exits.is_empty() => {
                // The innermost construct is the likeliest to be left.
                let reach = self.random.pick(&[2, 3, 9]).min(self.scope.exits.len());
                let exit = self.scope.exits[self.scope.exits.len() - 1 - self.random.below(reach)].clone();
                format!("if ({}) {exit}\n", self.condition(1, uniform))
            }
            3..=5 => self.store(),
            6 => self.atomic(),
            7 | 8 => {
                let (place, ty) = self.private_place(1);
                format!("{place} = {};\n", self.expression(ty, 1, false))
            }
            9 => self.indirect(),
            10..=13 if !self.helpers.is_empty() => self.call(),
            20 => self.updates(),
            21 => self.row_walk(),
            _ => self.assignment(),
        }
    }

    /// In a kernel with barriers, a uniform variable must stay so.
    pub fn assignable(&mut self, ty: Option<Type>) -> Option<Variable> {
        let may_change_uniform = ty.is_none() && (self.scope.converged || !self.plan.has_barriers);
        let fits =
            |variable: &&Variable| (may_change_uniform || !variable.uniform) && ty.is_none_or(|ty| ty == variable.ty);
        let variables: Vec<&Variable> = self.scope.variables.iter().filter(fits).collect();
        (!variables.is_empty()).then(|| self.random.pick(&variables).clone())
    }

    fn assignment(&mut self) -> String {
        let Some(Variable { mut name, mut ty, uniform }) = self.assignable(None) else { return String::new() };
        if ty.is_vector() && self.random.one_in(4) {
            (name, ty) = (format!("{name}.s{:x}", self.random.below(ty.lanes)), ty.element());
        }
        let value = self.expression(ty, 2, uniform);
        let value =
            if self.random.one_in(2) { wrapping(ty, &name, self.random.pick(&["+", "+", "-"]), &value) } else { value };
        format!("{name} = {value};\n")
    }

    fn store(&mut self) -> String {
        let number = self.random.below(2);
        let table = self.plan.outputs[number];
        let (ty, fields) = (table.ty, table.fields);
        let is_vector_store = table.layout == Layout::Records && fields > 1 && !ty.is_vector() && self.random.one_in(4);
        let stored = if is_vector_store { ty.with_lanes(fields) } else { ty };
        let (value, first) = (self.expression(stored, 2, false), self.random.below(fields));
        let clean = without_nans("stored", stored);
        let stores = if is_vector_store {
            format!("vstore{fields}({clean}, id, out{number});\n")
        } else {
            let count = if self.random.one_in(2) { fields } else { 1 };
            let store = |step: usize| {
                let value =
                    if step == 0 { clean.clone() } else { wrapping(ty, &clean, "+", &format!("(({ty})({step}))")) };
                let index = self.own_index(table, (first + step) % fields);
                format!("{} = {value};\n", self.element(&self.output(number), &index))
            };
            (0..count).map(store).collect()
        };
        self.guarded(format!("{{\n{stored} stored = {value};\n{stores}}}\n"))
    }

    /// Reads and writes the item's own fields by turns, which must not pass each other when they are grouped.
    fn updates(&mut self) -> String {
        let number = self.random.below(2);
        let (table, mut text) = (self.plan.outputs[number], String::new());
        let (ty, first, is_in_order) = (table.ty, self.expression(table.ty, 1, false), self.random.one_in(2));
        for step in 0..self.random.pick(&[2, 4, 4, 8]) {
            let mut place = || {
                let field = if is_in_order && !self.random.one_in(6) { step } else { self.random.below(4) };
                self.element(&self.output(number), &table.own_index(&(field % table.fields).to_string()))
            };
            text +=
                &format!("sum = {};\n{} = {};\n", wrapping(ty, "sum", "+", &place()), place(), without_nans("sum", ty));
        }
        self.guarded(format!("{{\n{ty} sum = {first};\n{text}}}\n"))
    }

    /// Sums along a row of an input, and may leave the running sums in the item's own fields.
    fn row_walk(&mut self) -> String {
        let number = self.random.below(2);
        let (input, output) = (self.plan.inputs[number], self.plan.outputs[number]);
        let Some(Variable { name, ty, .. }) = self.assignable(None).filter(|variable| !variable.uniform) else {
            return String::new();
        };
        let (length, uniform) = (format!("n * {}", input.fields), self.random.one_in(2));
        let (start, first) = (self.index(&length, 0, false), self.random.pick(&[0, 0, 1, 3]));
        let (most, store) = if self.random.one_in(2) {
            let kept = self.convert(&name, ty, output.ty);
            let (place, clean) =
                (self.element(&self.output(number), &output.own_index("at")), without_nans("kept", output.ty));
            (output.fields, format!("{} kept = {kept};\n{place} = {clean};\n", output.ty))
        } else {
            (40, String::new())
        };
        let end = format!("min(min((int)({} & 63), {most}), {length} - row)", self.small(uniform));
        let counter = self.random.pick(&["int", "int", "uint", "long"]);
        let test = if counter != "uint" && self.random.one_in(4) { "<= end - 1" } else { "< end" };
        let term = self.element(&self.input(number), "row + at");
        let term = self.convert(&term, input.ty, ty);
        let body = format!("{name} = {};\n{store}", wrapping(ty, &name, "+", &term));
        self.guarded(format!(
            "{{\nint row = {start}, end = {end};\nfor ({counter} at = {first}; at {test}; at++) {{\n{body}}}\n}}\n"
        ))
    }

    fn atomic(&mut self) -> String {
        let (kind, value) = (self.random.below(ATOMICS.len()), self.expression(Type::UINT, 1, false));
        let uniform = self.random.one_in(3);
        let (name, cell) = (ATOMICS[kind], format!("{} + {}", 4 * kind, self.index("4", 0, uniform)));
        match self.random.below(6) {
            // Whoever draws which ticket, each is drawn once.
            0 => format!("atomic_add(&counters[{}], atomic_inc(&counters[{}]));\n", COUNTERS - 1, COUNTERS - 2),
            1 => match self.assignable(Some(self.plan.palette[0])) {
                Some(variable) => self.guarded(format!("{} = atomic_{name}(&hashes[id], {value});\n", variable.name)),
                None => String::new(),
            },
            2..=4 if self.plan.has_barriers => format!("atomic_{name}(&bins[{cell}], {value});\n"),
            _ => format!("atomic_{name}(&counters[{cell}], {value});\n"),
        }
    }

    /// Writes through a pointer that may point to either of two objects, or copies a structure.
    fn indirect(&mut self) -> String {
        let (place, ty) = self.private_place(0);
        let Some(variable) = self.assignable(Some(ty)).filter(|_| !self.random.one_in(3)) else {
            return format!("pairs[{}] = pairs[{}];\n", self.index("2", 0, false), self.index("2", 0, false));
        };
        let (condition, value) = (self.condition(0, false), self.expression(ty, 1, false));
        let sum = wrapping(ty, "(*either)", "+", &value);
        let ty = self.type_in_memory(ty);
        let cast = if self.plan.features.any() { format!("({ty} *)") } else { String::new() };
        format!("{{\n{ty} *either = {condition} ? {cast}&{} : {cast}&{place};\n*either = {sum};\n}}\n", variable.name)
    }

    fn call(&mut self) -> String {
        let helper = self.helpers[self.random.below(self.helpers.len())].clone();
        let (result, shared) = (self.assignable(Some(helper.ty)), self.assignable(Some(helper.ty)));
        let Some((result, shared)) = result.zip(shared).filter(|_| self.scope.converged || !helper.has_barriers) else {
            return self.assignment();
        };
        let locals = if self.plan.has_barriers { ", tile, bins" } else { "" };
        let argument = self.expression(helper.ty, 1, false);
        let arguments = format!(
            "in0, in1, out0, out1, hashes, counters, records, lines, rows, locks, links, n, knob, far{locals}, {argument}, &{}",
            shared.name
        );
        format!("{} = {}({arguments});\n", result.name, helper.name)
    }

    /// Changes the tile, between barriers.
    fn exchange(&mut self) -> String {
        let (ty, items) = (self.tile_type(), self.plan.group_items());
        let value = self.expression(ty, 1, false);
        let change = match self.random.below(6) {
            0 => return BARRIER.into(),
            1 => {
                let sum = wrapping(ty, "tile[lid]", "+", "tile[lid + step]");
                let steps = format!("for (int step = {}; step > 0; step >>= 1)", items / 2);
                format!("tile[lid] = mine;\n{BARRIER}{steps} {{\nif (lid < step) tile[lid] = {sum};\n{BARRIER}}}\n")
            }
            2 => format!(
                "if (lid == {}) tile[{}] = mine;\n{BARRIER}",
                self.random.pick(&[0, 0, items - 1]),
                self.random.below(items)
            ),
            3 => format!("if (lid < 3) for (int cell = lid; cell < {items}; cell += 3) tile[cell] = mine;\n{BARRIER}"),
            4 => format!("tile[{} - lid] = mine;\n{BARRIER}", items - 1),
            _ => format!("{} = mine;\n{BARRIER}", self.element(&self.tile(), "lid")),
        };
        let neighbour = match self.random.below(3) {
            0 if items.is_power_of_two() => format!("tile[lid ^ ({} & {})]", self.small(true), items - 1),
            1 => format!("lid >= {0} ? tile[lid - {0}] : mine", self.random.pick(&["1", "2", "(knob & 7)"])),
            _ => format!("tile[(lid + {}) % {items}]", self.random.below(9)),
        };
        let read = self.assignable(Some(ty)).map(|variable| format!("{} = {neighbour};\n", variable.name));
        format!("{{\n{ty} mine = {value};\n{BARRIER}{change}{}}}\n", read.unwrap_or_default())
    }

    /// A row that is too long for the code after each barrier to be copied.
    fn conditional_barriers(&mut self) -> String {
        let (ty, items) = (self.tile_type(), self.plan.group_items());
        let Some(Variable { name, .. }) = self.assignable(Some(ty)) else { return String::new() };
        let step = |writer: &mut Self| {
            let (condition, neighbour) =
                (writer.condition(0, true), format!("tile[(lid + {}) % {items}]", writer.random.below(9)));
            let sum = wrapping(ty, &name, "+", &neighbour);
            match writer.random.below(12) {
                0 if writer.scope.is_kernel => format!("if ({condition} && knob > 5) return;\n"),
                1..=3 => format!("if ({condition}) {{\n{BARRIER}tile[lid] = {name};\n{BARRIER}}}\n"),
                _ => format!("if ({condition}) {BARRIER}{name} = {sum};\n"),
            }
        };
        (0..9 + self.random.below(4)).map(|_| self.optional(step)).collect()
    }

    /// A statement that holds others. It may change the scope.
    fn construct(&mut self, depth: usize) -> String {
        if self.scope.converged && self.random.one_in(2) {
            // Items that part ways here must all reach the barriers further on.
            (self.scope.converged, self.scope.exits) = (false, Vec::new());
        }
        let uniform = self.scope.converged || self.random.one_in(4);
        let label = format!("label{:x}", self.random.bits() >> 40);
        match self.random.below(12) {
            0..=2 => format!("if ({}) {{\n{}}}\n", self.condition(1, uniform), self.block(depth)),
            3 | 4 => format!(
                "if ({}) {{\n{}}} else {{\n{}}}\n",
                self.condition(1, uniform),
                self.block(depth),
                self.block(depth)
            ),
            5 => self.switch(depth, uniform),
            6 => {
                self.scope.exits.push(format!("goto {label};"));
                format!("{{\n{}{}}}\n{label}:;\n", self.block(depth), self.block(depth))
            }
            _ => self.repetition(depth, uniform, &label),
        }
    }

    fn switch(&mut self, depth: usize, uniform: bool) -> String {
        let mut text = format!("switch ({}) {{\n", self.index("6", 1, uniform));
        self.scope.exits.push("break;".into());
        for label in ["case 0", "case 3: case 1", "default", "case 4"] {
            if !self.random.one_in(4) {
                text +=
                    &format!("{label}:;\n{}{}", self.statement(depth), self.random.pick(&["break;\n", "break;\n", ""]));
            }
        }
        text + "}\n"
    }

    fn repetition(&mut self, depth: usize, uniform: bool, label: &str) -> String {
        let i = format!("i{}", self.scope.counters.len());
        let bound = match self.random.below(4) {
            0 => self.random.pick(&[1, 2, 3, 4, 9]).to_string(),
            1 => format!("({} & 7)", self.small(uniform)),
            _ => format!("(int)({} % 6)", self.expression(Type::UINT, 1, uniform)),
        };
        let (condition, start, kind) = (self.condition(0, uniform), self.small(uniform), self.random.below(10));
        // The counter is uniform wherever that matters: in code that the group runs together.
        self.scope.counters.push(Variable {
            name: i.clone(),
            ty: Type::INT,
            uniform: self.scope.converged || (uniform && kind > 1),
        });
        if kind != 0 {
            self.scope.exits.extend(["continue;".into(), "break;".into()]);
        }
        let body = self.block(depth);
        match kind {
            0 => format!("{{\nint {i} = 0;\n{label}:;\n{body}if (++{i} < {bound}) goto {label};\n}}\n"),
            1 => {
                let rest = self.statement(depth.min(1));
                format!(
                    "{{\nint {i} = 0;\nif ({condition}) goto {label};\nfor (; {i} < {bound}; {i}++) {{\n{body}{label}:;\n{rest}}}\n}}\n"
                )
            }
            2 => format!("{{\nint {i} = 0;\ndo {{\n{body}}} while (++{i} < {bound});\n}}\n"),
            3 => format!("{{\nint {i} = 0;\nwhile ({condition} && {i}++ < 5) {{\n{body}}}\n}}\n"),
            4 => format!("for (int {i} = {bound}; {i} > 0; {i}--) {{\n{body}}}\n"),
            5 => format!("for (int {i} = max({start}, 0); {i} < n; {i} += n / 3 + 1) {{\n{body}}}\n"),
            6 if !uniform => {
                let items = "(int)(get_global_size(0) * get_global_size(1) * get_global_size(2))";
                format!("for (int {i} = id; {i} < 3 * n - knob; {i} += {items}) {{\n{body}}}\n")
            }
            _ => {
                let pragma = self.random.pick(&["", "", "", "", "#pragma unroll 2\n", "#pragma unroll\n"]);
                format!("{pragma}for (int {i} = 0; {i} < {bound}; {i}++) {{\n{body}}}\n")
            }
        }
    }
}
