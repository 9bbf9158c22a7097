//! Initialisers, flattened to values at offsets.
//!
//! A list is read with a path from the object that its braces belong to down to the part that comes next. A designator
//! sets the path, a value without braces lengthens it until the types fit, and a finished aggregate shortens it.

use smallvec::{SmallVec, smallvec};

use super::conversions::Purpose;
use super::{Checker, Designator, Init};
use crate::library::Element;
use crate::source::Loc;
use crate::tree::{ExprId, ExprKind, Part, Qualified, Type, evaluate};

/// What a unit's constants may come to, with the parts of any initialiser that are repeated or may be set again.
const MAX_INITIALIZER_BYTES: u64 = 256 << 20;
/// How far a value may lie below the nearest braces.
const LONGEST_PATH: usize = 256;

/// An aggregate on the path, and the index of its part that the path leads on to.
#[derive(Clone, Copy)]
struct Step {
    ty: Type,
    offset: u32,
    index: u32,
}

type Path = SmallVec<[Step; 4]>;

#[derive(Default)]
struct Flattened {
    parts: Vec<Part>,
    /// The end of the furthest value so far.
    reach: u32,
    /// The bytes from the start that have been set without a gap.
    covered: u32,
}

impl Flattened {
    fn push(&mut self, offset: u32, bytes: u32, value: ExprId) {
        self.parts.push(Part::Value { offset, value });
        self.reach = self.reach.max(offset + bytes);
        if offset == self.covered {
            self.covered += bytes;
        }
    }
}

impl Checker<'_> {
    pub(super) fn spend_on_initializer(&mut self, bytes: u64, loc: Loc) -> bool {
        self.initializer_bytes += bytes;
        if self.initializer_bytes > MAX_INITIALIZER_BYTES {
            self.error(loc, "constant data is too large: the limit for a program is 256 MiB");
        }
        self.initializer_bytes <= MAX_INITIALIZER_BYTES
    }

    /// Gives the object's type, with an array's length settled, and the steps that initialise it.
    pub(super) fn flatten(&mut self, mut ty: Qualified, init: Init, loc: Loc) -> (Qualified, Vec<Part>) {
        let mut out = Flattened::default();
        let length = self.place_init(ty.ty, 0, init, &mut out);
        if let Some(element) = self.tree.types.element_of(ty).filter(|_| !self.tree.types.is_complete(ty.ty)) {
            ty.ty = self.sized_array_type(element, Some(length.into()), loc).ty;
        }
        let bytes = self.tree.types.bytes(ty.ty);
        if out.reach > bytes && ty.ty != Type::Error {
            if !ty.space().is_read_only() {
                self.error(loc, "a flexible array member can only be initialized in the constant address space");
            } else if !self.spend_on_initializer(out.reach.into(), loc) {
                out.parts.clear();
            }
        }
        if out.covered < bytes {
            out.parts.insert(0, Part::Zero { offset: 0, bytes });
        }
        (ty, out.parts)
    }

    /// The value of a scalar or vector, which may stand in braces.
    pub(super) fn single_value(&mut self, ty: Type, init: Init) -> ExprId {
        let (items, loc) = match init {
            Init::Value(value) => return self.coerce(value, ty, Purpose::Initialize),
            Init::List(items, loc) => (items, loc),
        };
        if items.iter().any(|(designators, _)| !designators.is_empty()) {
            return self.fail_on(loc, "designator in initializer for non-aggregate type {}", ty);
        }
        let mut items = items.into_iter().map(|(_, item)| item);
        if ty.is_vector() {
            let part = |item| match item {
                Init::Value(value) => value,
                list => self.single_value(Type::scalar(ty.element()), list),
            };
            let parts: Vec<_> = items.map(part).collect();
            return self.vector_in_braces(ty, &parts, loc);
        }
        if items.len() > 1 {
            self.warning(loc, "excess elements in scalar initializer");
        }
        match items.next() {
            Some(first) => self.single_value(ty, first),
            None => self.constant(0, ty, loc),
        }
    }

    fn init_loc(&self, init: &Init) -> Loc {
        match *init {
            Init::Value(value) => self.loc(value),
            Init::List(_, loc) => loc,
        }
    }

    fn is_string_for(&self, ty: Type, value: ExprId) -> bool {
        let holds_chars = matches!(ty, Type::Array(id)
            if matches!(self.tree.types.arrays[id].element, Type::Basic(Element::Char | Element::UChar, 1)));
        holds_chars
            && matches!(self.ty(value), Type::Array(_))
            && matches!(self.tree.exprs[value].kind, ExprKind::Variable(id) if self.tree.variables[id].name.is_none())
    }

    /// Initialises one object, and gives the number of elements that this implies for an array.
    fn place_init(&mut self, ty: Type, offset: u32, init: Init, out: &mut Flattened) -> u32 {
        let bytes = self.tree.types.bytes(ty);
        if ty.is_aggregate() && offset < out.reach {
            if !self.spend_on_initializer(bytes.into(), self.init_loc(&init)) {
                return 0;
            }
            out.parts.push(Part::Zero { offset, bytes });
        }
        match init {
            Init::Value(value) if self.is_string_for(ty, value) => self.place_string(ty, offset, value, out),
            Init::Value(value) if matches!(ty, Type::Array(_)) => {
                let message = "array initializer must be an initializer list or string literal";
                self.fail_on(self.loc(value), message, self.ty(value));
                0
            }
            Init::List(items, loc) if ty.is_aggregate() => match items[..] {
                [(ref designators, Init::Value(value))] if designators.is_empty() && self.is_string_for(ty, value) => {
                    self.place_string(ty, offset, value, out)
                }
                _ => self.place_list(Step { ty, offset, index: 0 }, items, loc, out),
            },
            _ => {
                let value = self.single_value(ty, init);
                out.push(offset, bytes, value);
                0
            }
        }
    }

    fn place_string(&mut self, ty: Type, offset: u32, string: ExprId, out: &mut Flattened) -> u32 {
        let (length, loc) = (self.tree.types.bytes(self.ty(string)), self.loc(string));
        let room = if self.tree.types.is_complete(ty) { self.tree.types.bytes(ty) } else { length };
        if length > room + 1 {
            self.warning(loc, "initializer-string for char array is too long");
        }
        let taken = length.min(room);
        let copied = self.tree.types.array_of(Type::CHAR.into(), Some(taken));
        let value = self.value(ExprKind::Load(string), copied, loc);
        out.push(offset, taken, value);
        length
    }

    /// The type and offset of the part that a step leads to, unless the aggregate has ended.
    fn part_at(&self, step: Step) -> Option<(Type, u32)> {
        let types = &self.tree.types;
        match step.ty {
            Type::Array(id) => {
                let array = types.arrays[id];
                let most = super::type_rules::MAX_TYPE_BYTES / array.element_bytes.max(1);
                (step.index < array.length.unwrap_or(most))
                    .then(|| (array.element, step.offset + step.index * array.element_bytes))
            }
            Type::Record(id) => {
                let field = types.records[id].fields.get(step.index as usize);
                field
                    .filter(|field| step.offset == 0 || types.is_complete(field.ty.ty))
                    .map(|field| (field.ty.ty, step.offset + field.offset))
            }
            _ => None,
        }
    }

    fn advance(&self, path: &mut Path) {
        while let Some(step) = path.last_mut() {
            let is_union = matches!(step.ty, Type::Record(id) if self.tree.types.records[id].is_union);
            step.index = if is_union { u32::MAX } else { step.index.saturating_add(1) };
            if self.part_at(*step).is_some() || path.len() == 1 {
                return;
            }
            path.pop();
        }
    }

    fn place_list(&mut self, root: Step, items: Vec<(Vec<Designator>, Init)>, loc: Loc, out: &mut Flattened) -> u32 {
        let mut path: Path = smallvec![root];
        let (mut length, mut has_excess) = (0, false);
        for (designators, init) in items {
            let mut repeats = 0;
            if !designators.is_empty() {
                let Some(designated) = self.designate(root, &designators) else { return length };
                (path, repeats) = designated;
            }
            let depth = path.len() - 1;
            let first_part = out.parts.len();
            let Some((ty, offset)) = self.descend(&mut path, &init) else {
                if !std::mem::replace(&mut has_excess, true) {
                    let at = if let Init::Value(value) = init { self.loc(value) } else { loc };
                    self.warning(at, "excess elements in initializer");
                }
                continue;
            };
            self.place_init(ty, offset, init, out);
            if repeats > 0 {
                self.repeat(first_part, path[depth], repeats, loc, out);
                path[depth].index += repeats;
            }
            length = length.max(path[0].index + 1);
            self.advance(&mut path);
        }
        length
    }

    /// Copies the parts from `first` on, which set the element at `step`, to the elements after it.
    fn repeat(&mut self, first: usize, step: Step, repeats: u32, loc: Loc, out: &mut Flattened) {
        let Some((element, start)) = self.part_at(step) else { return };
        let stride = self.tree.types.bytes(element);
        let parts: Vec<Part> = out.parts[first..].iter().map(|part| part.moved(start.wrapping_neg())).collect();
        let bytes_each = size_of_val(&parts[..]).max(stride as usize) as u64;
        if !self.spend_on_initializer(u64::from(repeats) * bytes_each, loc) {
            return;
        }
        if let Err(part) = evaluate::data(&self.tree, &parts) {
            self.fail_on(self.loc(part), "the value for a range of elements must be constant", self.ty(part));
            return;
        }
        for copy in 1..=repeats {
            out.parts.extend(parts.iter().map(|part| part.moved(start + copy * stride)));
        }
        out.reach = out.reach.max(start + (repeats + 1) * stride);
    }

    /// Goes into aggregates whose braces are left out, and gives the object that `init` is for.
    fn descend(&self, path: &mut Path, init: &Init) -> Option<(Type, u32)> {
        loop {
            let (ty, offset) = self.part_at(*path.last()?)?;
            let Init::Value(value) = *init else { return Some((ty, offset)) };
            let is_whole = self.is_string_for(ty, value) || matches!(ty, Type::Record(_) if ty == self.ty(value));
            let inner = Step { ty, offset, index: 0 };
            if is_whole || self.part_at(inner).is_none() || path.len() > LONGEST_PATH {
                return Some((ty, offset));
            }
            path.push(inner);
        }
    }

    /// The path that designators give, and how many further elements a range at its end takes in.
    fn designate(&mut self, root: Step, designators: &[Designator]) -> Option<(Path, u32)> {
        let mut path = Path::new();
        let (mut ty, mut offset, mut repeats) = (root.ty, root.offset, 0);
        for &designator in designators {
            match designator {
                Designator::Field(_, loc) if repeats > 0 => self.error(loc, "a range must be the last designator"),
                Designator::Index(at, _) if repeats > 0 => {
                    self.error(self.loc(at), "a range must be the last designator")
                }
                _ => {}
            }
            match designator {
                Designator::Field(name, loc) => loop {
                    let Some((index, field)) = self.find_field(ty, name).filter(|_| repeats == 0) else {
                        let message = format!("field designator '{}' names no field in type {{}}", self.text(name));
                        self.fail_on(loc, &message, ty);
                        return None;
                    };
                    path.push(Step { ty, offset, index: index as u32 });
                    (ty, offset) = (field.ty.ty, offset + field.offset);
                    if field.name.is_some() {
                        break;
                    }
                },
                Designator::Index(first, last) => {
                    let step = self.index_step(ty, offset, first)?;
                    let end = last.map_or(Some(step), |last| self.index_step(ty, offset, last))?;
                    repeats = end.index.saturating_sub(step.index);
                    path.push(step);
                    (ty, offset) = self.part_at(step)?;
                }
            }
        }
        Some((path, repeats))
    }

    fn index_step(&mut self, ty: Type, offset: u32, index: ExprId) -> Option<Step> {
        let loc = self.loc(index);
        let number = self.integer_constant(index, "an array designator")?;
        if !matches!(ty, Type::Array(_)) {
            self.fail_on(loc, "array designator cannot initialize type {}", ty);
            return None;
        }
        let step = u32::try_from(number).ok().map(|index| Step { ty, offset, index });
        let step = step.filter(|&step| self.part_at(step).is_some());
        if step.is_none() {
            self.error(loc, format!("array designator index ({number}) exceeds array bounds"));
        }
        step
    }
}
