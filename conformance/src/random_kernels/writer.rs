//! The state of writing one kernel, and its outer parts: declarations, helper functions and the kernel itself.

use std::collections::{HashMap, HashSet};

use super::plan::{ATOMIC_CELLS, LOCK_CELLS, Plan};
use super::pointers::Pointer;
use super::queries;
use super::types::Type;
use crate::Random;

/// How the reducer has simplified a statement or an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cut {
    /// To nothing, or to a constant.
    Away,
    /// To one with no parts.
    ToLeaf,
}

/// Cuts, by the seed of the statement or expression.
pub(super) type Cuts = HashMap<u64, Cut>;

/// A name, and the text that must come before any use of it.
pub(super) type Definition = (String, String);

#[derive(Clone)]
pub(super) struct Variable {
    pub name: String,
    pub ty: Type,
    /// The same in the whole group.
    pub uniform: bool,
}

#[derive(Clone)]
pub(super) struct Helper {
    pub name: String,
    pub ty: Type,
    pub has_barriers: bool,
}

/// What the code being written may use.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub variables: Vec<Variable>,
    /// Loop counters, which are small and never negative, and which nothing else assigns.
    pub counters: Vec<Variable>,
    /// Whether the private arrays and the tile hold values yet.
    pub has_arrays: bool,
    /// Only the kernel can declare local memory.
    pub is_kernel: bool,
    /// The whole group runs this code together, so it may have barriers.
    pub converged: bool,
    /// Statements that leave an enclosing construct.
    pub exits: Vec<String>,
}

pub(super) struct Writer<'a> {
    pub plan: &'a Plan,
    pub random: Random,
    pub scope: Scope,
    pub helpers: Vec<Helper>,
    cuts: &'a Cuts,
    /// The seed of each part written, outer ones first.
    pub parts: Vec<u64>,
}

pub(super) const ARRAY_LENGTH: usize = 6;
pub(super) const NOINLINE: &str = "__attribute__((noinline)) ";
const PREAMBLE: &str = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";

impl<'a> Writer<'a> {
    pub fn new(plan: &'a Plan, random: Random, cuts: &'a Cuts) -> Self {
        Self { plan, random, scope: Scope::default(), helpers: Vec::new(), cuts, parts: Vec::new() }
    }

    /// Writes a part from a seed of its own, so that cutting one part changes no other.
    pub fn part(&mut self, write: impl FnOnce(&mut Self, Option<Cut>) -> String) -> String {
        let seed = self.random.bits();
        let outer = std::mem::replace(&mut self.random, Random::new(seed));
        self.parts.push(seed);
        let text = write(self, self.cuts.get(&seed).copied());
        self.random = outer;
        text
    }

    pub fn optional(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        self.part(|writer, cut| if cut == Some(Cut::Away) { String::new() } else { write(writer) })
    }

    pub fn any_type(&mut self) -> Type {
        self.random.pick(&self.plan.palette)
    }

    pub fn tile_type(&self) -> Type {
        self.plan.palette[self.plan.group_items() % 3]
    }

    /// The type of the private array, and of the structure's two fields.
    pub fn array_types(&self) -> [Type; 3] {
        [0, 1, 2].map(|step| self.plan.palette[(self.plan.n + step) % 3])
    }

    /// The source, and the names that it defines.
    pub fn program(&mut self) -> (String, Vec<String>) {
        let plan = self.plan;
        let [in0, in1, out0, out1] = self.buffers().map(|pointer| self.pointer_type(&pointer));
        let [line, row] = plan.sweep_types;
        let buffers = format!(
            "{in0}in0, {in1}in1, {out0}out0, {out1}out1, global uint *hashes, global uint *counters, \
             global Record *records, global const {line} *lines, global {row} *rows, global uint *locks, \
             global ulong *links, int n, int knob, long far"
        );
        let (tile, [_, first, second]) = (self.pointer_type(&self.tile()), self.array_types());
        let locals = if plan.has_barriers { format!(", {tile}tile, local uint *bins") } else { String::new() };
        let mut helpers = Vec::new();
        for number in 0..self.random.pick(&[0, 0, 0, 1, 1, 2]) {
            let helper = Helper {
                name: format!("helper{number}"),
                ty: self.any_type(),
                has_barriers: plan.has_barriers && self.random.one_in(2),
            };
            helpers.push((helper.name.clone(), self.helper(&helper, &format!("{buffers}{locals}"))));
            self.helpers.push(helper);
        }
        let attribute = match plan.features.sub_group_size {
            Some(size) if size != 16 || plan.n.is_multiple_of(2) => {
                format!("__attribute__((intel_reqd_sub_group_size({size})))\n")
            }
            _ => String::new(),
        };
        let kernel = format!("{attribute}kernel void run({buffers}) {{\n{}}}\n", self.kernel_body());
        let table: Vec<String> = (0..9).map(|_| self.random.below(1000).to_string()).collect();
        let packed = if plan.is_unaligned { "__attribute__((packed)) " } else { "" };
        let mut definitions = vec![("LOOSE".into(), "#ifndef LOOSE\n#define LOOSE\n#endif\n".into())];
        definitions.extend(self.packed_definitions());
        definitions.extend([
            ("Pair".into(), format!("typedef struct {packed}{{ {first} one; uchar gap; {second} some[3]; }} Pair;\n")),
            ("table".into(), format!("constant int table[9] = {{{}}};\n", table.join(", "))),
        ]);
        definitions.extend(plan.asks_in_calls.then(queries::definitions).into_iter().flatten());
        definitions.extend(self.lock_definitions());
        definitions.extend(self.later_definitions());
        definitions.extend(helpers);
        let used = used_by(&kernel, definitions);
        let text: String = used.iter().map(|(_, text)| text.as_str()).collect();
        let names = used.into_iter().map(|(name, _)| name).filter(|name| name != "LOOSE").chain(["run".into()]);
        let contraction = format!("#pragma OPENCL FP_CONTRACT {}\n", if plan.inexact.is_some() { "ON" } else { "OFF" });
        let half = if plan.features.half.is_some() { "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" } else { "" };
        (indented(&format!("{PREAMBLE}{half}{contraction}{text}{kernel}")), names.collect())
    }

    fn buffers(&self) -> [Pointer; 4] {
        [self.input(0), self.input(1), self.output(0), self.output(1)]
    }

    fn helper(&mut self, helper: &Helper, parameters: &str) -> String {
        let Helper { name, ty, has_barriers } = helper;
        let attribute = self.random.pick(&["", NOINLINE]);
        let variables = ["arg", "(*shared)"].map(|name| Variable { name: name.into(), ty: *ty, uniform: false }).into();
        self.scope = Scope { variables, converged: *has_barriers, ..Scope::default() };
        let declarations = self.declarations(1);
        self.add_distant_variables();
        if !has_barriers {
            self.scope.exits.push("return arg;".into());
        }
        let body = format!("{}return {};\n", self.statements(2, 2), self.expression(*ty, 2, false));
        format!(
            "{attribute}{ty} {name}({parameters}, {ty} arg, {ty} *shared) {{\n{}}}\n",
            with_used(declarations, body)
        )
    }

    fn kernel_body(&mut self) -> String {
        let plan = self.plan;
        self.scope = Scope { converged: plan.has_barriers, is_kernel: true, ..Scope::default() };
        let mut declarations = Vec::new();
        for (pointer, table) in self.buffers().into_iter().zip(plan.inputs.iter().chain(&plan.outputs)) {
            if table.skew > 0 {
                let text = format!("{} = {};\n", pointer.name, self.skewed(&pointer, &pointer.name, table.skew));
                declarations.push((pointer.name, text));
            }
        }
        declarations.extend(self.declarations(3));
        let (items, here) = (plan.group_items(), plan.items_here());
        let mut body = self.add_distant_variables();
        declarations.extend([
            ("shelf".into(), format!("local Record shelf[{items}];\nshelf[lid] = records[id];\n")),
            ("hooks".into(), format!("local ulong hooks[{items}];\n")),
            ("spots".into(), format!("local {} spots[{items}];\n", plan.palette[2])),
            ("notes".into(), format!("local ulong notes[{items}];\nlocal int takers[{items}];\n")),
        ]);
        let is_partial = plan.n < plan.global.iter().product();
        if is_partial && !plan.guards_accesses {
            declarations
                .iter_mut()
                .filter(|(name, _)| name == "id")
                .for_each(|(_, text)| *text += "if (id >= n) return;\n");
        }
        if !plan.has_barriers {
            self.scope.exits.push("return;".into());
        }
        let count = self.random.pick(&[1, 2, 2, 2, 3, 3, 5]);
        if plan.has_locks && self.random.one_in(4) {
            body += &self.optional(Self::take_turns);
        }
        // Few statements leave such a kernel plain enough to be taken in strips.
        body += &if plan.sweeps_columns { self.statements(count / 2, 1) } else { self.statements(count, 3) };
        if plan.has_sweeps {
            body += &self.optional(Self::sweep);
        }
        body += "uint hash = 0;\n";
        let mut results = self.scope.variables.clone();
        for (name, record) in [("own[", "own[(uint)id % 3]"), ("shelf[", "shelf[lid]")] {
            if body.contains(name) {
                results.push(Variable { name: format!("{record}.wide"), ty: plan.record_types[0], uniform: false });
            }
        }
        for variable in results {
            body += &self.optional(|writer| format!("hash = hash * 31 + {};\n", writer.digest(&variable)));
        }
        body += &self.guarded("hashes[id] = hash;\n".into());
        if plan.has_barriers {
            let (tile, bins) = (self.tile(), ATOMIC_CELLS + if plan.has_locks { LOCK_CELLS } else { 0 });
            let each_bin = format!("for (int bin = lid; bin < {bins}; bin += {here})");
            // A helper is always passed the tile and the bins, so they are used if one is called.
            if body.contains("bins") {
                body += &format!(
                    "barrier(CLK_LOCAL_MEM_FENCE);\n{each_bin} atomic_xor(&counters[4 + bin % 4], bins[bin]);\n"
                );
            }
            let cells = match plan.features.shortfall {
                Some(_) => format!("for (int cell = lid; cell < {items}; cell += {here}) tile[cell]"),
                None => "tile[lid]".into(),
            };
            let fill = format!(
                "{}{cells} = ({})(lid % 100);\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
                self.array_declaration(&tile, items),
                tile.ty
            );
            let clear = format!("local uint bins[{bins}];\n{each_bin} bins[bin] = 0;\nbarrier(CLK_LOCAL_MEM_FENCE);\n");
            declarations.extend([("tile".into(), fill), ("bins".into(), clear)]);
        }
        with_used(declarations, body)
    }

    /// Declares a function's names, each after those that it uses, and brings them into scope.
    fn declarations(&mut self, variables: usize) -> Vec<Definition> {
        let plan = self.plan;
        let index = self.random.pick(&["int", "int", "int", "uint", "size_t", "long"]);
        let mut declarations = Vec::new();
        for axis in 0..3 {
            let mut get = |name| self.query(name, axis);
            let position = match plan.offset[axis] {
                0 if plan.n.is_multiple_of(3) && plan.features.shortfall.is_some() => {
                    format!("{} * get_enqueued_local_size({axis}) + {}", get("group_id"), get("local_id"))
                }
                0 if plan.n.is_multiple_of(3) => {
                    format!("{} * {} + {}", get("group_id"), get("local_size"), get("local_id"))
                }
                0 => get("global_id"),
                _ => format!("{} - {}", get("global_id"), get("global_offset")),
            };
            declarations.push((format!("at{axis}"), format!("{index} at{axis} = {position};\n")));
        }
        let (mut id, mut lid) =
            (format!("at{}", plan.dimensions - 1), format!("get_local_id({})", plan.dimensions - 1));
        for axis in (0..plan.dimensions - 1).rev() {
            id = format!("({id}) * ({index})get_global_size({axis}) + at{axis}");
            lid = format!("({lid}) * get_local_size({axis}) + get_local_id({axis})");
        }
        declarations
            .extend([("id".into(), format!("{index} id = {id};\n")), ("lid".into(), format!("int lid = {lid};\n"))]);
        for number in 0..=variables {
            let (uniform, ty) =
                (number == 0, if number == 0 { Type::INT } else { plan.palette[(number + variables) % 3] });
            let name = if uniform { "same".into() } else { format!("v{number}") };
            declarations.push((name.clone(), format!("{ty} {name} = {};\n", self.expression(ty, 1, uniform))));
            self.scope.variables.push(Variable { name, ty, uniform });
        }
        let [array, first, second] = self.array_types();
        let [seed, one, some] = [array, first, second].map(|ty| self.expression(ty, 0, false));
        let fill = if plan.is_unaligned || plan.strays {
            let each = format!("for (int cell = 1; cell < {ARRAY_LENGTH}; cell++) array[cell] = ({array})(cell);");
            format!("{}array[0] = {seed};\n{each}\n", self.array_declaration(&self.array(), ARRAY_LENGTH))
        } else {
            format!("{array} array[{ARRAY_LENGTH}] = {{{seed}, ({array})(2), ({array})(3)}};\n")
        };
        declarations.extend([
            ("array".into(), fill),
            ("pairs".into(), format!("Pair pairs[2] = {{{{{one}, 0, {{{some}}}}}}};\n")),
            ("own".into(), "Record own[3] = {{1}, {2}};\nown[2] = records[id];\n".into()),
        ]);
        self.scope.has_arrays = true;
        declarations
    }

    /// A statement that only items with memory of their own may run.
    pub fn guarded(&self, statement: String) -> String {
        if self.plan.guards_accesses { format!("if (id < n) {statement}") } else { statement }
    }
}

/// The definitions that `text` needs. Each may use those before it.
fn used_by(text: &str, definitions: Vec<Definition>) -> Vec<Definition> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
    }
    let (mut wanted, mut used) = (words(text).collect::<HashSet<&str>>(), Vec::new());
    for definition @ (name, text) in definitions.iter().rev() {
        if wanted.contains(name.as_str()) {
            wanted.extend(words(text));
            used.push(definition.clone());
        }
    }
    used.reverse();
    used
}

fn with_used(definitions: Vec<Definition>, text: String) -> String {
    used_by(&text, definitions).into_iter().map(|(_, definition)| definition).chain([text]).collect()
}

fn indented(source: &str) -> String {
    let (mut text, mut depth) = (String::new(), 0);
    for line in source.lines() {
        depth -= usize::from(line.starts_with('}'));
        text.extend(std::iter::repeat_n("    ", depth).chain([line, "\n"]));
        depth += usize::from(line.ends_with('{'));
    }
    text
}
