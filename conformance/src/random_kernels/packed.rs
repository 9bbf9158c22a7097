//! Data that is not aligned for its type: whole arrays that start at an odd byte, and packed records.
//!
//! Each item has records of its own in global, local and private memory. They hold integers, so any bytes are a value.

use super::expressions::wrapping;
use super::pointers::{Pointer, ZEROS};
use super::types::Type;
use super::writer::{Definition, NOINLINE, Writer};

const SPACES: [&str; 3] = ["global", "local", "private"];

impl Writer<'_> {
    /// For us this is the plain type. An oracle is told that it may lie anywhere, so that the kernel is defined there.
    pub fn type_in_memory(&self, ty: Type) -> String {
        if self.plan.is_unaligned { format!("loose_{ty}") } else { ty.to_string() }
    }

    pub fn packed_definitions(&self) -> Vec<Definition> {
        let [wide, narrow] = self.plan.record_types;
        let mut all = Vec::new();
        for ty in self.plan.palette.iter().chain(&[wide, narrow, Type::INT]) {
            let definition = (format!("loose_{ty}"), format!("typedef {ty} LOOSE loose_{ty};\n"));
            if !all.contains(&definition) {
                all.push(definition);
            }
        }
        let fields = format!("uchar tag; {wide} wide; {narrow} narrow[2];");
        all.push(("Record".into(), format!("typedef struct __attribute__((packed)) {{ {fields} }} Record;\n")));
        for (number, space) in SPACES.into_iter().enumerate() {
            let attribute = if (self.plan.n + number).is_multiple_of(2) { NOINLINE } else { "" };
            let head = format!("{attribute}void add_{space}({space} loose_{wide} *to, {wide} term)");
            all.push((format!("add_{space}"), format!("{head} {{ *to = {}; }}\n", wrapping(wide, "*to", "+", "term"))));
        }
        all
    }

    /// The address so many bytes after `start`, with the type of `pointer`.
    pub fn skewed(&mut self, pointer: &Pointer, start: &str, bytes: usize) -> String {
        let hidden = if self.random.one_in(2) { format!(" + {}", ZEROS[0]) } else { String::new() };
        format!("({})(({} uchar *){start} + {bytes}{hidden})", self.pointer_type(pointer), pointer.space)
    }

    /// Declares a local or private array. Where pointers are skewed or reloaded, its name is that of a pointer.
    pub fn array_declaration(&mut self, pointer: &Pointer, length: usize) -> String {
        let Pointer { name, space, ty } = pointer;
        let start = match self.plan.is_unaligned {
            true => self.skewed(pointer, &format!("{name}_room"), 1 + self.plan.n % 7 % ty.bytes()),
            false if self.plan.strays => format!("{name}_room"),
            false => return format!("{space} {ty} {name}[{length}];\n"),
        };
        format!("{space} {ty} {name}_room[{length} + 1];\n{}{name} = {start};\n", self.pointer_type(pointer))
    }

    /// One of the item's own records, and its address space.
    fn record(&mut self) -> (String, &'static str) {
        match self.random.below(3) {
            0 if self.scope.is_kernel => ("shelf[lid]".into(), "local"),
            1 => ("records[id]".into(), "global"),
            _ => (format!("own[{}]", self.index("3", 0, false)), "private"),
        }
    }

    /// Some bytes of a record, which can be assigned, and their type.
    pub fn record_place(&mut self) -> (String, Type) {
        let ((record, space), [wide, narrow]) = (self.record(), self.plan.record_types);
        let (member, ty) = match self.random.one_in(2) {
            true => (format!("{record}.wide"), wide),
            false => (format!("{record}.narrow[{}]", self.index("2", 0, false)), narrow),
        };
        let address = match self.random.below(4) {
            0 => return (member, ty),
            1 => format!("&{member}"),
            choice => {
                let starts = self.plan.record_bytes() - ty.bytes() + 1;
                format!("(({space} uchar *)&{record} + {})", self.index(&starts.to_string(), 0, choice == 2))
            }
        };
        (format!("(*({space} loose_{ty} *){address})"), ty)
    }

    pub fn record_update(&mut self) -> String {
        match self.random.below(5) {
            0 => format!("{} = {};\n", self.record().0, self.record().0),
            1 => {
                let ((record, space), term) = (self.record(), self.expression(self.plan.record_types[0], 1, false));
                format!("add_{space}(&{record}.wide, {term});\n")
            }
            _ => {
                // The value comes first, as C leaves an assignment between places that partly overlap undefined.
                let (place, ty) = self.record_place();
                format!("{{\n{ty} packed = {};\n{place} = packed;\n}}\n", self.expression(ty, 1, false))
            }
        }
    }

    /// Reads an input's bytes as an integer, from any byte.
    pub fn load_bytes(&mut self, number: usize, uniform: bool) -> Option<(String, Type)> {
        let (Pointer { name, space, .. }, input) = (self.input(number), self.plan.inputs[number]);
        let (ty, plan) = (self.random.pick(&self.plan.record_types), self.plan);
        let last = (plan.n * input.fields * input.ty.bytes()).checked_sub(ty.bytes())?;
        let items: usize = plan.global.iter().product();
        let (stride, first) = (self.random.pick(&[1, 3, ty.bytes(), ty.bytes() + 1]), self.random.below(4));
        let starts = 1 + self.random.pick(&[last, last.min(15)]);
        let offset = match self.random.below(3) {
            0 | 1 if !uniform && (items - 1) * stride + first <= last => format!("id * {stride} + {first}"),
            0 if !uniform => format!("min((int)id * {stride} + {first}, {last})"),
            _ => self.index(&starts.to_string(), 0, uniform),
        };
        Some((format!("(*({space} loose_{ty} *)(({space} uchar *){name} + ({offset})))"), ty))
    }
}
