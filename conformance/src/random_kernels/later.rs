//! Which features of OpenCL C 3.0 a kernel uses, and its generic pointers, C11 atomics and program-scope variables.
//!
//! A kernel with none of them draws no random number for them, and so is one that a 1.2 driver can judge.

use super::expressions::wrapping;
use super::plan::{ATOMICS, ROW};
use super::pointers::{Pointer, ZEROS};
use super::types::Type;
use super::writer::{Definition, NOINLINE, Variable, Writer};
use crate::Random;

const ORDERS: [&str; 5] = ["relaxed", "acquire", "release", "acq_rel", "seq_cst"];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Features {
    pub generic_pointers: bool,
    pub variables: bool,
    pub c11_atomics: bool,
    pub collectives: bool,
    pub sub_group_size: Option<usize>,
    /// The place in the palette whose type becomes `half`.
    pub half: Option<usize>,
    /// Says how many items each axis of the launch lacks of a whole number of groups.
    pub shortfall: Option<[usize; 3]>,
}

impl Features {
    /// Half of the seeds get none.
    pub fn for_seed(seed: u64) -> Self {
        let random = &mut Random::new(seed ^ 0x300 << 48);
        if random.one_in(2) {
            return Self::default();
        }
        Self {
            generic_pointers: random.one_in(2),
            variables: random.one_in(4),
            c11_atomics: random.one_in(3),
            collectives: random.one_in(5),
            sub_group_size: random.one_in(3).then(|| random.pick(&[4, 8, 16, 16, 16, 32, 64])),
            half: random.one_in(3).then(|| 1 + random.below(2)),
            shortfall: random.one_in(4).then(|| [(); 3].map(|()| random.below(1000))),
        }
    }

    pub fn any(self) -> bool {
        self != Self::default()
    }

    /// The kernel calls functions that all of a group or a sub-group must reach.
    pub fn cooperates(self) -> bool {
        self.collectives || self.sub_group_size.is_some()
    }
}

impl Writer<'_> {
    pub fn later_definitions(&self) -> Vec<Definition> {
        let (items, ty) = (self.plan.global.iter().product::<usize>(), self.plan.palette[1]);
        [
            ("vault", format!("global {ty} vault[{items}];")),
            ("weights", "int weights[12] = {3, 1, -4, 1, 5, -9, 2, 6, 5, 3, 5};".into()),
            ("halves", "global int *global halves[2] = {weights, &weights[4]};".into()),
            ("statics", "global int *statics(void) { static int all[8] = {2, 7, 1, -8, 2}; return all; }".into()),
            ("passed", format!("{NOINLINE}void *passed(const void *pointer) {{ return (void *)pointer; }}")),
            ("aim", format!("{NOINLINE}void aim(void **pointer, void *at) {{ *pointer = at; }}")),
        ]
        .map(|(name, text)| (name.into(), text + "\n"))
        .into()
    }

    /// Cells of the item's own outside private memory, which serve as variables. Returns the statements that fill them,
    /// as they hold whatever an earlier launch left.
    pub fn add_distant_variables(&mut self) -> String {
        let (features, mut text) = (self.plan.features, String::new());
        let [_, first, second] = self.plan.palette[..] else { unreachable!("the palette has three types") };
        let has_spots = features.generic_pointers && self.scope.is_kernel;
        for (name, ty, exists) in [("vault[id]", first, features.variables), ("spots[lid]", second, has_spots)] {
            if exists && self.scope.is_kernel {
                text += &format!("{name} = {};\n", self.expression(ty, 0, false));
            }
            self.scope.variables.extend(exists.then(|| Variable { name: name.into(), ty, uniform: false }));
        }
        text
    }

    /// Eight numbers at program scope, which nothing changes.
    pub fn program_table(&mut self, uniform: bool) -> String {
        match self.random.below(3) {
            0 => "weights".into(),
            1 => "statics()".into(),
            _ => format!("halves[{}]", self.index("2", 0, uniform)),
        }
    }

    /// The same address as a generic pointer, whose space is plain or hidden.
    pub fn as_generic(&mut self, pointer: &Pointer) -> String {
        let (name, zero) = (&pointer.name, self.random.pick(&ZEROS));
        let ty = format!("{} *", self.type_in_memory(pointer.ty));
        let hidden = match self.random.below(6) {
            0 => format!("passed({name})"),
            1 | 2 if !pointer.space.starts_with("global") => format!("({zero} ? ({ty})hashes : ({ty}){name})"),
            1 | 2 if self.scope.has_arrays => format!("({zero} ? ({ty})pairs : ({ty}){name})"),
            3 => format!("((uintptr_t)({ty}){name} + {zero})"),
            _ => name.clone(),
        };
        match self.random.below(8) {
            0 => format!("(({})({ty}){hidden})", self.pointer_type(pointer)),
            1 => format!("to_{}(({ty}){hidden})", pointer.space.trim_end_matches(" const")),
            _ => format!("(({ty}){hidden})"),
        }
    }

    /// Reads and writes through pointers whose spaces differ between items, and between the turns of a loop.
    pub fn mix_spaces(&mut self) -> String {
        let ty = self.any_type();
        let Some(Variable { name, .. }) = self.assignable(Some(ty)) else { return String::new() };
        let pointer = format!("{} *", self.type_in_memory(ty));
        let [a, b, c] =
            [(); 3].map(|()| format!("({pointer})&{}", self.place_of_type(ty).unwrap_or_else(|| name.clone())));
        let uniform = self.random.one_in(4);
        let choice = format!("{} ? {a} : {b}", self.condition(0, uniform));
        let front = match self.random.below(6) {
            0 => {
                format!(
                    "{pointer}places[3] = {{{a}, {b}, {c}}};\n{pointer}front = places[{}];",
                    self.index("3", 0, uniform)
                )
            }
            1 => format!("void *slot;\naim(&slot, {choice});\n{pointer}front = slot;"),
            2 => format!("links[id] = (uintptr_t)({choice});\n{pointer}front = ({pointer})links[id + {}];", ZEROS[0]),
            3 => format!("{pointer}front = passed({choice});"),
            _ => format!("{pointer}front = {choice};"),
        };
        let term = match self.random.below(4) {
            0 => format!("(({ty})(to_{}(front) ? 2 : 3))", self.random.pick(&["global", "local", "private"])),
            1 => format!("(({ty})(front == back ? 2 : 3))"),
            2 => "(*back)".into(),
            _ => self.expression(ty, 1, false),
        };
        let mut change = format!("*front = {};\n", wrapping(ty, "(*front)", "+", &term));
        if self.random.one_in(3) {
            let swap = format!("{pointer}was = front;\nfront = back;\nback = was;\n");
            change = format!("for (int turn = {} & 3; turn > 0; turn--) {{\n{change}{swap}}}\n", self.small(uniform));
        }
        format!("{{\n{front}\n{pointer}back = {c};\n{change}}}\n")
    }

    /// Something of the item's own that can be assigned, in any space.
    fn place_of_type(&mut self, ty: Type) -> Option<String> {
        match self.random.below(3) {
            0 if ty == self.plan.sweep_types[1]
                && !ty.is_float()
                && self.plan.has_sweeps
                && !self.plan.guards_accesses =>
            {
                Some(if self.plan.sweeps_columns { "rows[id]".into() } else { format!("rows[id * {}]", ROW) })
            }
            1 => Some(self.private_place(0)).filter(|place| place.1 == ty).map(|place| place.0),
            _ => self.assignable(Some(ty)).map(|variable| variable.name),
        }
    }

    pub fn c11_atomic(&mut self) -> String {
        let (kind, value) = (self.random.below(ATOMICS.len()), self.expression(Type::UINT, 1, false));
        let (name, order, uniform) = (ATOMICS[kind], self.random.pick(&ORDERS), self.random.one_in(3));
        let cell = format!("{} + {}", 4 * kind, self.index("4", 0, uniform));
        let global = format!("(atomic_uint *)&counters[{cell}]");
        let object = match self.random.below(3) {
            0 if self.plan.has_barriers => format!("(atomic_uint *)&bins[{cell}]"),
            1 if self.plan.has_barriers => {
                format!("{} ? {global} : (atomic_uint *)&bins[{cell}]", self.condition(0, false))
            }
            _ => global,
        };
        match self.random.below(7) {
            0 => {
                let new = match name {
                    "max" => "max(seen, term)".into(),
                    _ => format!("seen {} term", ["+", "^", "", "|", "-"][kind]),
                };
                let strength = self.random.pick(&["weak", "strong"]);
                format!(
                    "{{\natomic_uint *object = {object};\nuint term = {value}, seen = atomic_load(object);\n\
                     while (!atomic_compare_exchange_{strength}(object, &seen, {new}));\n}}\n"
                )
            }
            // Sums of ones are the same in any order.
            1 => {
                format!("atomic_fetch_add((atomic_float *)&locks[{}], (float)({value} & 1));\n", self.plan.tally_cell())
            }
            2 => {
                let Some(Variable { name, .. }) = self.assignable(Some(self.plan.palette[0])) else {
                    return String::new();
                };
                let (own, choice) = ("(atomic_uint *)&hashes[id]", self.random.below(3));
                self.guarded(match choice {
                    0 => format!("{name} = atomic_exchange_explicit({own}, {value}, memory_order_{order});\n"),
                    1 => format!("{name} = atomic_load_explicit({own}, memory_order_acquire);\n"),
                    _ => format!(
                        "atomic_store_explicit({own}, {value}, memory_order_relaxed, memory_scope_work_group);\n"
                    ),
                })
            }
            3 => format!("atomic_fetch_{name}({object}, {value});\n"),
            _ => {
                format!("atomic_fetch_{name}_explicit({object}, {value}, memory_order_{order}, memory_scope_device);\n")
            }
        }
    }

    /// A small `int` from one of the later work-item functions.
    pub fn later_query(&mut self, uniform: bool) -> String {
        let mut calls = vec![format!("get_enqueued_local_size({})", self.random.below(3))];
        let mut add = |names: &[&str]| calls.extend(names.iter().map(|name| format!("get_{name}()")));
        if !uniform {
            add(&["local_linear_id", "global_linear_id"]);
        }
        if self.plan.features.sub_group_size.is_some() {
            add(&["num_sub_groups", "enqueued_num_sub_groups"]);
            add(if uniform { &[] } else { &["sub_group_id", "sub_group_local_id", "sub_group_size"] });
        }
        format!("(int){}", calls[self.random.below(calls.len())])
    }
}
