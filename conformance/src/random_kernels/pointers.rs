//! Roundabout ways to an element: through integers, through memory, and by way of addresses far from any object.

use super::expressions::wrapping;
use super::types::Type;
use super::writer::Writer;

/// Zero, which the compiler cannot know: the same everywhere, and seemingly not.
pub(super) const ZEROS: [&str; 2] = ["(n >> 20)", "((int)id >> 20)"];
/// More than any index.
const INDICES: i64 = 1 << 17;

/// A name that can be indexed.
#[derive(Clone)]
pub(super) struct Pointer {
    pub name: String,
    /// The address space and any qualifier.
    pub space: &'static str,
    pub ty: Type,
}

impl Writer<'_> {
    pub fn input(&self, number: usize) -> Pointer {
        let space = if number == 1 && self.plan.has_constant_input { "constant" } else { "global const" };
        Pointer { name: format!("in{number}"), space, ty: self.plan.inputs[number].ty }
    }

    pub fn output(&self, number: usize) -> Pointer {
        Pointer { name: format!("out{number}"), space: "global", ty: self.plan.outputs[number].ty }
    }

    pub fn tile(&self) -> Pointer {
        Pointer { name: "tile".into(), space: "local", ty: self.tile_type() }
    }

    pub fn array(&self) -> Pointer {
        Pointer { name: "array".into(), space: "private", ty: self.array_types()[0] }
    }

    pub fn table(&self) -> Pointer {
        let name = match self.plan.is_unaligned {
            true => format!("((constant loose_int *)((constant uchar *)table + {}))", 1 + self.plan.n % 3),
            false => "table".into(),
        };
        Pointer { name, space: "constant", ty: Type::INT }
    }

    pub fn pointer_type(&self, pointer: &Pointer) -> String {
        format!("{} {} *", pointer.space, self.type_in_memory(pointer.ty))
    }

    /// `pointer[index]`, which can be assigned.
    pub fn element(&mut self, pointer: &Pointer, index: &str) -> String {
        let name = &pointer.name;
        self.part(|writer, cut| {
            let may_be_generic = cut.is_none() && writer.plan.features.generic_pointers && pointer.space != "constant";
            if may_be_generic && writer.random.one_in(3) {
                return format!("{}[{index}]", writer.as_generic(pointer));
            }
            if cut.is_some() || !writer.plan.strays || writer.random.one_in(2) {
                return format!("{name}[{index}]");
            }
            let (ty, zero, distance) = (writer.pointer_type(pointer), writer.random.pick(&ZEROS), writer.plan.far);
            let far = if writer.random.one_in(3) { format!("{distance}L") } else { "far".into() };
            // The narrowest types are the likeliest to tempt the compiler.
            let signed = if distance + INDICES <= i32::MAX.into() { "int" } else { "long" };
            let unsigned = if distance + INDICES <= u32::MAX.into() { "uint" } else { "ulong" };
            let sum = writer.random.pick(&[signed, unsigned, unsigned]);
            let (is_global, near) = (pointer.space.starts_with("global"), writer.random.pick(&[1, 5, 4096]));
            match writer.random.below(12) {
                0..=3 if is_global && writer.plan.crosses_buffers => {
                    format!(
                        "(({ty})((global uchar *)hashes + ((global uchar *){name} - (global uchar *)hashes)))[{index}]"
                    )
                }
                8 if is_global => format!("({zero} ? ({ty})hashes : {name})[{index}]"),
                9 => format!("{name}[(uint)({index}) + (uint){far} + (uint)({zero} - {far})]"),
                10 => format!("({name} + {near})[(int)({index}) - {near}]"),
                11 => format!("({name} - {near})[(uint)({index}) + {near}]"),
                0 | 1 => format!("({name} - {far})[({sum}){far} + ({sum})({index})]"),
                2 => format!("({name} + {far})[({signed})({index}) - ({signed}){far}]"),
                3 => format!("({name} + (long)id * {far})[(long)({index}) - (long)id * ({far} + {zero})]"),
                4 => format!("({name} + (({sum}){far} + ({sum})({index})))[{zero} - {far}]"),
                5 => format!("(*({ty})((size_t){name} + (size_t)({index}) * sizeof(*{name})))"),
                6 => format!("(({ty})((size_t){name} ^ {zero}))[{index}]"),
                _ => format!("(({ty})((size_t){name} - {far} * sizeof(*{name})))[({sum}){far} + ({sum})({index})]"),
            }
        })
    }

    /// Reads bytes through pointers that each item chooses between two buffers, and then swaps in a loop.
    pub fn swap_pointers(&mut self) -> String {
        let ty = self.plan.palette[0];
        let Some(variable) = self.assignable(Some(ty)) else { return String::new() };
        let (uniform, bytes) = (self.random.one_in(2), "global const uchar *");
        let other = if self.plan.has_constant_input { "in0 + 1" } else { "in1" };
        // Each input has at least `n` bytes.
        let (condition, rounds, at) =
            (self.condition(0, uniform), self.small(uniform), self.index("n / 2 + 1", 0, false));
        let sum = wrapping(ty, &variable.name, "+", &format!("({ty})(front[at] * turn)"));
        format!(
            "if (n > 2) {{\n{bytes}front = ({bytes})in0;\n{bytes}back = ({bytes}){other};\nint at = {at};\n\
             if ({condition}) front = back;\nfor (int turn = {rounds} & 3; turn > 0; turn--) {{\n{} = {sum};\n\
             {bytes}was = front;\nfront = back;\nback = was;\n}}\n}}\n",
            variable.name
        )
    }

    /// Gives a pointer the value that it has, by way of memory.
    pub fn reload_pointer(&mut self) -> String {
        let number = self.random.below(2);
        let pointer = match self.random.below(6) {
            0 if self.plan.has_barriers => self.tile(),
            1 => self.array(),
            2 | 3 => self.input(number),
            _ => self.output(number),
        };
        let (name, ty, zero) = (&pointer.name, self.pointer_type(&pointer), self.random.pick(&ZEROS));
        let (away, back) =
            self.random.pick(&[("", ""), (" + far", " - far"), (" - far", " + far"), (" + id", " - id")]);
        let (keep, fetch) = match self.random.below(5) {
            0 => (format!("{ty}slots[2] = {{{name}{away}, 0}};"), format!("slots[{zero}]")),
            1 => (format!("{ty}volatile slot = {name}{away};"), "slot".into()),
            2 => (format!("links[id] = (size_t)({name}{away});"), format!("({ty})links[id + {zero}]")),
            3 if self.scope.is_kernel => {
                (format!("hooks[lid] = (size_t)({name}{away});"), format!("({ty})hooks[lid + {zero}]"))
            }
            _ => (format!("(({ty}global *)links)[id] = {name}{away};"), format!("(({ty}global *)links)[id + {zero}]")),
        };
        format!("{{\n{keep}\n{name} = {fetch}{back};\n}}\n")
    }
}
