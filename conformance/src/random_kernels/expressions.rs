//! Expressions with one defined value and no side effect.
//!
//! Signed arithmetic that could overflow is done unsigned, divisors are never 0 or -1, indices are in range, every
//! floating-point operation is correctly rounded unless the plan says otherwise, and the bits of a NaN are never seen.

use super::plan::Table;
use super::pointers::Pointer;
use super::types::{Kind, Type};
use super::writer::{ARRAY_LENGTH, Cut, Variable, Writer};

const RELATIONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];
const UNARY_FUNCTIONS: [&str; 20] = [
    "sin", "cos", "tan", "sinpi", "cospi", "asin", "atan", "sinh", "tanh", "exp", "exp2", "expm1", "log", "log2",
    "log10", "log1p", "rsqrt", "cbrt", "erf", "round",
];
const BINARY_FUNCTIONS: [&str; 6] = ["pow", "powr", "atan2", "hypot", "fmod", "fdim"];
const NATIVE_FUNCTIONS: [&str; 7] = ["sin", "cos", "exp", "log", "sqrt", "rsqrt", "recip"];

impl Writer<'_> {
    /// An expression of exactly this type, which needs no brackets. A `uniform` one is the same in the whole group.
    pub fn expression(&mut self, ty: Type, depth: usize, uniform: bool) -> String {
        self.part(|writer, cut| {
            // Uniform and strided parts take other paths through the compiler than varying ones.
            let uniform = uniform || writer.random.one_in(9);
            match cut {
                Some(Cut::Away) => format!("(({ty})(1))"),
                _ if depth == 0 || cut.is_some() || writer.random.one_in(5) => writer.leaf(ty, depth.min(1), uniform),
                _ => writer.compound(ty, depth - 1, uniform),
            }
        })
    }

    pub fn condition(&mut self, depth: usize, uniform: bool) -> String {
        self.part(|writer, cut| {
            let depth = if cut.is_some() { 0 } else { depth };
            let (ty, relation) = (writer.any_type(), writer.random.pick(&RELATIONS));
            match writer.random.below(if depth == 0 { 6 } else { 8 }) {
                _ if cut == Some(Cut::Away) => "1".into(),
                0 | 1 => format!("({} {relation} {})", writer.small(uniform), writer.small(true)),
                2 => format!(
                    "({} & {})",
                    writer.expression(Type::UINT, depth, uniform),
                    writer.random.pick(&[1, 2, 3, 16])
                ),
                3..=5 => {
                    let [a, b] = [depth, 0].map(|depth| writer.expression(ty, depth, uniform));
                    let reduce = if ty.is_vector() { writer.random.pick(&["any", "all"]) } else { "" };
                    format!("{reduce}({a} {relation} {b})")
                }
                _ => {
                    let [a, b] = [(); 2].map(|()| writer.condition(depth - 1, uniform));
                    format!("({}{a} {} {b})", writer.random.pick(&["", "!"]), writer.random.pick(&["&&", "||"]))
                }
            }
        })
    }

    /// An `int` far from overflow, as indices and bounds are.
    pub fn small(&mut self, uniform: bool) -> String {
        let axis = self.random.below(self.plan.dimensions);
        let counters: Vec<&Variable> =
            self.scope.counters.iter().filter(|counter| counter.uniform || !uniform).collect();
        if !counters.is_empty() && self.random.one_in(3) {
            return self.random.pick(&counters).name.clone();
        }
        match self.random.below(if uniform { 6 } else { 14 }) {
            0 | 1 => self.random.pick(&[0, 1, 2, 3, 5, 8, 16, 31]).to_string(),
            2 => "knob".into(),
            3 => "(n / 2)".into(),
            4 | 5 => self.any_query(uniform),
            6 | 7 => "(int)id".into(),
            8 => "lid".into(),
            9 => format!("(int)at{axis}"),
            10 => format!("(int){}", self.query("local_id", axis)),
            11 => format!("({} {} {})", self.small(false), self.random.pick(&["+", "-"]), self.small(true)),
            12 => format!("(int)({}){}", self.random.pick(&["char", "uchar"]), self.small(false)),
            _ => format!(
                "((int)id {} {})",
                self.random.pick(&["*", "/", "%", "&", "^", ">>", "<<"]),
                self.random.pick(&[1, 2, 3, 4, 7, 8])
            ),
        }
    }

    /// An index below `length`.
    pub fn index(&mut self, length: &str, depth: usize, uniform: bool) -> String {
        match self.random.below(4) {
            0 => format!("clamp({}, 0, {length} - 1)", self.small(uniform)),
            1 => format!("(uint){} % ({length})", self.small(uniform)),
            _ => format!("{} % ({length})", self.expression(Type::UINT, depth, uniform)),
        }
    }

    /// The index of one of this item's elements.
    pub fn own_index(&mut self, table: Table, field: usize) -> String {
        let fields = table.fields;
        let field = match self.scope.counters.last() {
            Some(counter) if fields > 1 && self.random.one_in(3) => format!("{} % {fields}", counter.name),
            _ => field.to_string(),
        };
        table.own_index(&field)
    }

    /// Something private that can be assigned, and its type.
    pub fn private_place(&mut self, depth: usize) -> (String, Type) {
        let [array, first, second] = self.array_types();
        let choice = self.random.below(4);
        let mut index = |length: usize| match self.random.below(3) {
            0 => self.random.below(length).to_string(),
            kind => self.index(&length.to_string(), depth, kind == 1),
        };
        match choice {
            0 => (format!("pairs[{}].one", index(2)), first),
            1 => (format!("pairs[{}].some[{}]", index(2), index(3)), second),
            _ => {
                let index = index(ARRAY_LENGTH);
                (self.element(&self.array(), &index), array)
            }
        }
    }

    fn leaf(&mut self, ty: Type, depth: usize, uniform: bool) -> String {
        let usable = |variable: &&Variable| variable.uniform || !uniform;
        let exact: Vec<&Variable> =
            self.scope.variables.iter().filter(usable).filter(|variable| variable.ty == ty).collect();
        let any: Vec<&Variable> = self.scope.variables.iter().filter(usable).collect();
        let (text, from) = match self.random.below(16) {
            0..=5 if !exact.is_empty() => return self.random.pick(&exact).name.clone(),
            0..=7 if !any.is_empty() => {
                let variable = self.random.pick(&any);
                (variable.name.clone(), variable.ty)
            }
            8 | 9 => return self.constant(ty),
            10 | 11 => (format!("({})", self.small(uniform)), Type::INT),
            12 if depth > 0 && !uniform && self.scope.has_arrays => self.private_place(0),
            13 if depth > 0 && self.scope.has_arrays && self.plan.has_barriers => {
                let index = self.index(&self.plan.group_items().to_string(), 0, uniform);
                (self.element(&self.tile(), &index), self.tile_type())
            }
            14 if depth > 0 && !uniform && self.scope.has_arrays && self.plan.is_unaligned => self.record_place(),
            _ => self.load(depth, uniform),
        };
        self.convert(&text, from, ty)
    }

    fn constant(&mut self, ty: Type) -> String {
        let count = if ty.lanes <= 4 && self.random.one_in(2) { ty.lanes } else { 1 };
        let lane = |_| match ty.kind {
            Kind::Float => {
                self.random.pick(&["0.0f", "1.0f", "-1.0f", "0.5f", "2.0f", "-3.25f", "0.1f", "1000.0f"]).into()
            }
            _ if self.random.one_in(4) => format!("({}){:#x}UL", ty.element(), self.random.bits() >> (64 - ty.bits)),
            _ => format!("({}){}", ty.element(), self.random.pick(&[0, 1, 1, 2, 3, 7, 8, 31, 32, 127, 255, -1, -2])),
        };
        format!("(({ty})({}))", (0..count).map(lane).collect::<Vec<String>>().join(", "))
    }

    /// The position of an item nearby in a stencil, or of this item's mirror image or partner in a butterfly.
    fn neighbour(&mut self) -> String {
        let (width, height) = ("(int)get_global_size(0)", "(int)get_global_size(1)");
        let [right, down] = [(); 2].map(|()| self.random.below(5) as i32 - 2);
        match self.random.below(4) {
            0 => format!("(int)at0 * {height} + (int)at1"),
            1 => format!("((int)id ^ {})", self.random.pick(&["1", "2", "8", "(knob & 15)", "(1 << (knob & 7))"])),
            2 => format!("(int)at1 * {width} + ((int)at0 + {right} + 2 * {width}) % {width}"),
            _ => format!(
                "clamp((int)at1 + {down}, 0, {height} - 1) * {width} + clamp((int)at0 + {right}, 0, {width} - 1)"
            ),
        }
    }

    /// The element of `pointer` at the index that `index` writes.
    fn read(&mut self, pointer: &Pointer, index: impl FnOnce(&mut Self) -> String) -> String {
        let index = index(self);
        self.element(pointer, &index)
    }

    fn load(&mut self, depth: usize, uniform: bool) -> (String, Type) {
        let number = self.random.below(2);
        if depth > 0
            && self.plan.is_unaligned
            && self.random.one_in(5)
            && let Some(load) = self.load_bytes(number, uniform)
        {
            return load;
        }
        let (input, from) = (self.plan.inputs[number], &self.input(number));
        let (ty, length) = (input.ty, format!("n * {}", input.fields));
        let (own, ty) = match self.random.below(if uniform { 3 } else { 14 }) {
            0 | 1 if self.plan.features.variables && depth > 0 => {
                let (table, index) = (self.program_table(uniform), self.index("8", 0, uniform));
                return (format!("{table}[{index}]"), Type::INT);
            }
            0 if depth > 0 => return (self.read(&self.table(), |writer| writer.index("8", 0, uniform)), Type::INT),
            1 | 2 if depth > 0 => return (self.read(from, |writer| writer.index(&length, 0, uniform)), ty),
            _ if uniform => {
                return (self.read(from, |writer| format!("(uint){} % ({length})", writer.small(true))), ty);
            }
            9 if !self.scope.counters.is_empty() => {
                let counter = self.scope.counters[self.scope.counters.len() - 1].name.clone();
                return (format!("(({ty})({counter} < {length} ? {} : ({ty})(1)))", self.element(from, &counter)), ty);
            }
            3 => {
                let at = format!("clamp((int)id + {}, 0, {length} - 1)", self.small(true));
                return (self.element(from, &at), ty);
            }
            4 => {
                let at = format!("(int)id {} {}", self.random.pick(&["+", "-"]), self.small(true));
                return (
                    format!("(({ty})({at} >= 0 && {at} < {length} ? {} : ({ty})(0)))", self.element(from, &at)),
                    ty,
                );
            }
            5 if !ty.is_vector() && input.fields > 1 => {
                (format!("vload{}(id, in{number})", input.fields), ty.with_lanes(input.fields))
            }
            7 => return (self.read(from, |writer| format!("min({}, {length} - 1)", writer.neighbour())), ty),
            8 if input.fields > 1 && depth > 0 => {
                // Several fields of a record that lies anywhere.
                let record = format!("({}) * {}", self.index("n", 0, false), input.fields);
                let [first, last] =
                    [0, input.fields - 1].map(|field| self.element(from, &format!("{record} + {field}")));
                return (wrapping(ty, &first, "-", &last), ty);
            }
            10 if depth > 0 && self.plan.n * input.fields >= 16 => {
                // A table that is small enough for registers.
                let entries = self.random.pick(&["4", "8", "16"]);
                return (self.read(from, |writer| writer.index(entries, 0, false)), ty);
            }
            6 => {
                let output = self.plan.outputs[number];
                let field = self.random.below(output.fields);
                (self.read(&self.output(number), |writer| writer.own_index(output, field)), output.ty)
            }
            _ => {
                let field = self.random.below(input.fields);
                (self.read(from, |writer| writer.own_index(input, field)), ty)
            }
        };
        (if self.plan.guards_accesses { format!("(({ty})(id < n ? {own} : ({ty})(0)))") } else { own }, ty)
    }

    /// Changes the number of lanes, and then their type.
    pub fn convert(&mut self, text: &str, from: Type, to: Type) -> String {
        let (text, lanes) = match (from.lanes, to.lanes) {
            (from, to) if from == to || from == 1 => (text.into(), from),
            (_, to) => {
                let mut component = |_| format!("{:x}", self.random.below(from.lanes));
                (format!("({text}).s{}", (0..to).map(&mut component).collect::<String>()), to)
            }
        };
        let step = to.with_lanes(lanes);
        let converted = match (from.is_float(), to.is_float()) {
            _ if from.element() == to.element() => text,
            (true, false) => format!("convert_{step}_sat{}({text})", self.random.pick(&["", "", "_rte", "_rtn"])),
            (false, false) if self.random.one_in(8) => format!("convert_{step}_sat({text})"),
            _ if lanes > 1 => format!("convert_{step}({text})"),
            _ => format!("(({step}){text})"),
        };
        if lanes == to.lanes { converted } else { format!("(({to})({converted}))") }
    }

    /// A `uint` that depends on a variable's lanes.
    pub fn digest(&mut self, variable: &Variable) -> String {
        let Variable { name, ty, .. } = variable;
        let lanes = if ty.is_vector() {
            [0, self.random.below(ty.lanes), ty.lanes - 1].map(|lane| format!("{name}.s{lane:x}")).into()
        } else {
            vec![name.clone()]
        };
        let bits = lanes.iter().map(|lane| {
            let bits = if ty.is_float() {
                format!("as_{}({})", ty.element().with_kind(Kind::Unsigned), without_nans(lane, ty.element()))
            } else {
                lane.clone()
            };
            if ty.bits == 64 { format!("(uint)({bits} ^ {bits} >> 32)") } else { format!("(uint){bits}") }
        });
        bits.collect::<Vec<String>>().join(" * 3 + ")
    }

    fn compound(&mut self, ty: Type, depth: usize, uniform: bool) -> String {
        match self.random.below(if ty.is_vector() { 14 } else { 10 }) {
            0 => {
                let from = if self.random.one_in(3) {
                    Type::random_scalar(&mut self.random).with_lanes(ty.lanes)
                } else {
                    self.any_type()
                };
                let text = self.expression(from, depth, uniform);
                self.convert(&text, from, ty)
            }
            1 => {
                let [a, b] = [(); 2].map(|()| self.expression(ty, depth, uniform));
                format!("(({ty})({} ? {a} : {b}))", self.condition(depth, uniform))
            }
            10.. => self.vector_operation(ty, depth, uniform),
            _ if ty.is_float() => self.float_operation(ty, depth, uniform),
            _ => self.integer_operation(ty, depth, uniform),
        }
    }

    fn vector_operation(&mut self, ty: Type, depth: usize, uniform: bool) -> String {
        let mut operand = |ty: Type| self.expression(ty, depth, uniform);
        let a = operand(ty);
        let (b, choice) = (operand(ty), self.random.below(4));
        let halves = Type { bits: ty.bits / 2, lanes: ty.lanes * 2, ..ty };
        match choice {
            0 if ty.lanes != 3 => {
                format!("shuffle2({a}, {b}, {})", self.expression(ty.with_kind(Kind::Unsigned), 0, uniform))
            }
            1 if ty.lanes != 3 => format!(
                "(({ty})(({a}).{}, ({b}).{}))",
                self.random.pick(&["lo", "odd"]),
                self.random.pick(&["hi", "even"])
            ),
            2 if ty.lanes != 3 && !ty.is_float() && halves.bits >= 8 && halves.lanes <= 16 => {
                let swapped: String = (0..halves.lanes).map(|lane| format!("{:x}", lane ^ 1)).collect();
                format!("as_{ty}(as_{halves}({a}).s{swapped} ^ {})", self.expression(halves, 0, uniform))
            }
            _ => format!("({a} {} {b} ? {} : {b})", self.random.pick(&RELATIONS), self.expression(ty, 0, uniform)),
        }
    }

    fn float_operation(&mut self, ty: Type, depth: usize, uniform: bool) -> String {
        let a = self.expression(ty, depth, uniform);
        match self.random.below(10) {
            _ if self.plan.inexact.is_some() && self.random.one_in(3) => self.maths_call(ty, &a, uniform),
            0 | 1 => format!("({}({a}))", self.random.pick(&["fabs", "floor", "ceil", "trunc", "rint", "-", "sqrt"])),
            2 => format!("fma({a}, {}, {})", self.expression(ty, depth, uniform), self.expression(ty, 0, uniform)),
            _ => format!(
                "({a} {} {})",
                self.random.pick(&["+", "+", "-", "*", "*", "/"]),
                self.expression(ty, depth, uniform)
            ),
        }
    }

    fn maths_call(&mut self, ty: Type, a: &str, uniform: bool) -> String {
        // Relaxed functions may make a number of a NaN's bits.
        let a = format!("fmax({a}, ({ty})({}))", if ty.bits == 16 { "-6e4f" } else { "-1e30f" });
        match self.random.below(8) {
            0 if ty.bits == 32 => format!("native_{}({a})", self.random.pick(&NATIVE_FUNCTIONS)),
            1 | 2 => {
                let b = format!("fmax({}, ({ty})(-9))", self.expression(ty, 0, uniform));
                format!("{}({a}, {b})", self.random.pick(&BINARY_FUNCTIONS))
            }
            _ => format!("{}({a})", self.random.pick(&UNARY_FUNCTIONS)),
        }
    }

    /// Fixed-point arithmetic as on pixels and samples, in `int`, which it cannot overflow.
    fn blend(&mut self, ty: Type, a: &str, b: &str) -> String {
        let wide = Type::INT.with_lanes(ty.lanes);
        let [a, b] = [a, b].map(|operand| format!("convert_{wide}({operand})"));
        let [left, right] = [(); 2].map(|()| self.random.pick(&[1, 1, 1, 2, 3, 25, 77, 128, 129, 255, -1, -38, 1000]));
        let sum = match self.random.below(5) {
            0 => format!("as_{wide}(abs({a} - {b})) * {left}"),
            1 if ty.bits == 8 => format!("{a} * {b} + {right}"),
            2 => format!("max({a} * {left}, {b})"),
            _ => format!("{a} * {left} + {b} * {right} + {}", self.random.pick(&[0, 1, 128, -128])),
        };
        let (saturation, shift) = (self.random.pick(&["", "_sat"]), self.random.pick(&[0, 0, 1, 4, 8, 16]));
        format!("convert_{ty}{saturation}(({sum}) >> {shift})")
    }

    fn integer_operation(&mut self, ty: Type, depth: usize, uniform: bool) -> String {
        let a = self.expression(ty, depth, uniform);
        let b = if self.random.one_in(4) { self.constant(ty) } else { self.expression(ty, depth, uniform) };
        let text = match self.random.below(16) {
            _ if ty.bits <= 16 && self.random.one_in(3) => return self.blend(ty, &a, &b),
            0..=5 => return wrapping(ty, &a, self.random.pick(&["+", "+", "-", "*", "<<"]), &b),
            6..=9 => format!("{a} {} {b}", self.random.pick(&["&", "|", "^", "^", ">>", "& ~"])),
            10 if ty.kind == Kind::Unsigned => format!("{a} {} ({b} | ({ty})(1))", self.random.pick(&["/", "%"])),
            10 => format!(
                "{a} {} {}(({b} & ({ty})(62)) + ({ty})(2))",
                self.random.pick(&["/", "%"]),
                self.random.pick(&["", "-"])
            ),
            11 => format!("{}({a})", self.random.pick(&["clz", "popcount", "~"])),
            12 => {
                return format!(
                    "as_{ty}({})",
                    if self.random.one_in(2) { format!("abs({a})") } else { format!("abs_diff({a}, {b})") }
                );
            }
            13 => format!("{a} {} {b}", self.random.pick(&RELATIONS)),
            _ => format!(
                "{}({a}, {b})",
                self.random
                    .pick(&["min", "max", "min", "max", "rotate", "mul_hi", "add_sat", "sub_sat", "hadd", "rhadd"])
            ),
        };
        if ty.is_vector() { format!("as_{ty}({text})") } else { format!("(({ty})({text}))") }
    }
}

/// An integer operation that cannot overflow.
pub(super) fn wrapping(ty: Type, a: &str, operator: &str, b: &str) -> String {
    let unsigned = ty.with_kind(Kind::Unsigned);
    match ty {
        _ if ty.is_float() || (ty == unsigned && (ty.is_vector() || ty.bits >= 32)) => format!("({a} {operator} {b})"),
        _ if ty.is_vector() => format!("as_{ty}(as_{unsigned}({a}) {operator} as_{unsigned}({b}))"),
        _ => format!("(({ty})(({0}){a} {operator} ({0}){b}))", Type { bits: ty.bits.max(32), ..unsigned }),
    }
}

/// `name` is evaluated more than once. The test is of the bits, because relaxed options let a comparison fold.
pub(super) fn without_nans(name: &str, ty: Type) -> String {
    let infinity = match (ty.is_float(), ty.bits) {
        (false, _) => return name.into(),
        (true, 16) => {
            let bits = ty.with_kind(Kind::Unsigned);
            return format!("((as_{bits}({name}) & ({bits})0x7fff) <= ({bits})0x7c00 ? {name} : ({ty})(0))");
        }
        (true, 32) => "0xff000000U",
        (true, _) => "0xffe0000000000000UL",
    };
    format!("(as_{}({name}) << 1 <= {infinity} ? {name} : ({ty})(0))", ty.with_kind(Kind::Unsigned))
}
