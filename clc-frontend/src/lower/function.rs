//! The lowering of one function: its state, its parameters and its variables.

use clc_ir::{AddressSpace, Block, Builder, EntitySet, Flags, FuncId, Function, Op, SecondaryMap, Terminator, Value};
use rustc_hash::FxHashMap;

use super::debugging::Notes;
use super::linker::Linker;
use super::memory::{Base, Memory};
use super::numbered::Numbered;
use crate::source::Loc;
use crate::tree::{ExprId, FunctionId, Initializer, LabelId, Part, Qualified, Tree, Type, VariableId, evaluate};

/// A constant initialiser with more values than this is copied from `constant` memory.
const MOST_STORES: usize = 64;
/// A private array with more bytes than this for each value is mostly zeros, and is not kept as a constant.
const SPARSE_BYTES: usize = 256;

#[derive(Clone, Copy)]
pub struct Call {
    pub callee: FuncId,
    pub loc: Loc,
}

pub struct Lowering<'f, 'a> {
    pub linker: &'f mut Linker<'a>,
    pub source: Numbered<'f>,
    pub tree: &'f Tree,
    pub builder: Builder<'f>,
    /// What floating-point arithmetic may assume.
    pub float_flags: Flags,
    /// Where an aggregate result goes.
    pub result_address: Option<Value>,
    pub labels: SecondaryMap<LabelId, Option<Block>>,
    pub calls: Vec<(Block, Call)>,
    /// Given only if their blocks turn out to be reachable, since macros often make code that is dead.
    warnings: Vec<(Block, Loc, String)>,
    /// Operators whose left operands are being lowered.
    pub spine: Vec<ExprId>,
    /// The source place of `builder.position`.
    pub loc: Loc,
    /// The body's closing brace.
    pub end: Loc,
    pub notes: Option<Notes>,
    pub variables: FxHashMap<VariableId, Base>,
    has_goto: bool,
}

/// Fills in a function that `declare` made, and gives the calls that its entry reaches.
pub fn lower(linker: &mut Linker<'_>, source: Numbered<'_>, id: FunctionId, function: &mut Function) -> Vec<Call> {
    let tree = source.tree;
    let Some(body) = &tree.functions[id].body else { return Vec::new() };
    let (entry, mut params) = (function.entry, function.params().to_vec().into_iter());
    let mut lowering = Lowering {
        linker,
        source,
        tree,
        builder: Builder::new(function, entry),
        float_flags: if tree.options.unsafe_math && tree.options.finite_math_only {
            Flags::RELAXED
        } else {
            Flags::NONE
        },
        result_address: if tree.signature(id).result.is_aggregate() { params.next() } else { None },
        labels: SecondaryMap::new(),
        calls: Vec::new(),
        warnings: Vec::new(),
        spine: Vec::new(),
        loc: Loc::NONE,
        end: body.end,
        notes: None,
        variables: FxHashMap::default(),
        has_goto: body.has_goto,
    };
    lowering.locate(tree.functions[id].loc);
    body.params.iter().zip(params).for_each(|(&variable, value)| lowering.receive(variable, value));
    lowering.begin_notes(id);
    lowering.statements(&body.statements);
    lowering.note_return();
    let result = Some(lowering.builder.function.result).filter(|&ty| ty != clc_ir::Type::VOID);
    let fallen_off = result.map(|ty| lowering.builder.constant(ty, 0));
    lowering.builder.terminate(Terminator::Return(fallen_off));
    lowering.finish_notes(id, &body.params);

    let Lowering { calls, warnings, .. } = lowering;
    let mut reached = EntitySet::new();
    if !calls.is_empty() || !warnings.is_empty() {
        reached.extend(function.reverse_postorder());
    }
    for (_, loc, message) in warnings.into_iter().filter(|&(block, ..)| reached.contains(block)) {
        linker.session.diagnostics.warning(loc, message);
    }
    calls.into_iter().filter(|&(block, _)| reached.contains(block)).map(|(_, call)| call).collect()
}

impl Lowering<'_, '_> {
    /// Sets the position of the instructions that follow.
    pub fn locate(&mut self, loc: Loc) {
        if !self.tree.is_library && std::mem::replace(&mut self.loc, loc) != loc {
            self.builder.position = self.linker.session.sources.position(loc);
        }
    }

    pub fn warn(&mut self, loc: Loc, message: String) {
        if !self.tree.is_library {
            self.warnings.push((self.builder.block, loc, message));
        }
    }

    pub fn ir(&self, ty: Type) -> clc_ir::Type {
        self.tree.types.ir(ty)
    }

    pub fn bytes(&self, ty: Type) -> u32 {
        self.tree.types.bytes(ty)
    }

    /// Stands for the value of a `void` expression.
    pub fn nothing(&mut self) -> Value {
        self.builder.function.undef(clc_ir::Type::I32)
    }

    pub fn memory_at(&self, address: Value, ty: Qualified) -> Memory {
        Memory { address, align: self.tree.types.align(ty), is_volatile: ty.qualifiers.is_volatile }
    }

    pub fn temporary(&mut self, ty: Type) -> Memory {
        let address = self.builder.function.add_slot(self.bytes(ty), self.tree.types.align(ty.into()), None);
        self.memory_at(address, ty.into())
    }

    fn is_only_read(&self, id: VariableId) -> bool {
        let variable = &self.tree.variables[id];
        variable.other_uses == 0 && !variable.ty.qualifiers.is_volatile && !self.tree.options.is_debugged()
    }

    /// Where a variable is kept. It gets memory when first met, unless it has been bound to a value.
    pub fn variable(&mut self, id: VariableId) -> Base {
        if let Some(&base) = self.variables.get(&id) {
            return base;
        }
        let (variable, types) = (&self.tree.variables[id], &self.tree.types);
        let address = match variable.ty.space() {
            AddressSpace::Private => {
                let name = variable.name.filter(|_| !self.tree.is_library);
                let name = name.map(|name| self.linker.session.interner.text(name).into());
                self.builder.function.add_slot(types.bytes(variable.ty.ty), types.align(variable.ty), name)
            }
            space @ (AddressSpace::Global | AddressSpace::Constant | AddressSpace::Local | AddressSpace::Generic) => {
                let global = self.linker.global(self.source, id, self.loc);
                self.builder.function.intern(Op::GlobalAddress(global), clc_ir::Type::ptr(space))
            }
        };
        let base = Base::Memory(self.memory_at(address, variable.ty));
        self.variables.insert(id, base);
        base
    }

    fn receive(&mut self, id: VariableId, value: Value) {
        let ty = self.tree.variables[id].ty;
        let passed = self.memory_at(value, ty.ty.into());
        let is_own_copy = self.builder.ty(value).space().is_some_and(AddressSpace::is_private);
        if ty.ty.is_aggregate() && (is_own_copy || self.is_only_read(id)) {
            self.variables.insert(id, Base::Memory(passed));
        } else if self.is_only_read(id) {
            self.variables.insert(id, Base::Value(value));
        } else if let Base::Memory(memory) = self.variable(id) {
            if ty.ty.is_aggregate() { self.copy(memory, passed, ty.ty) } else { self.store(memory, value) }
        }
    }

    /// Runs a private variable's initialiser.
    pub fn declare(&mut self, id: VariableId) {
        let variable = &self.tree.variables[id];
        self.note_declaration(id);
        let Initializer::Parts(parts) = &variable.initializer else { return };
        if variable.name.is_some() {
            self.note_statement(variable.loc);
        }
        let ty = variable.ty.ty;
        let needs_no_memory = self.is_only_read(id) && !self.variables.contains_key(&id);
        if let [Part::Value { value, .. }] = parts[..]
            && !ty.is_aggregate()
            && needs_no_memory
            && !(self.has_goto || variable.in_switch)
        {
            let value = self.value(value);
            self.variables.insert(id, Base::Value(value));
            return;
        }
        let is_table = ty.is_aggregate()
            && (needs_no_memory || parts.len() > MOST_STORES)
            && self.bytes(ty) as usize <= SPARSE_BYTES * parts.len();
        let table = is_table.then(|| evaluate::data(self.tree, parts).ok()).flatten().map(|data| {
            let global = self.linker.add_global(self.source, id, AddressSpace::Constant, &data);
            let address =
                self.builder.function.intern(Op::GlobalAddress(global), clc_ir::Type::ptr(AddressSpace::Constant));
            self.memory_at(address, variable.ty)
        });
        self.locate(variable.loc);
        if let Some(table) = table.filter(|_| needs_no_memory) {
            self.variables.insert(id, Base::Memory(table));
        } else if let Base::Memory(memory) = self.variable(id) {
            match table {
                Some(table) => self.copy(memory, table, ty),
                None => parts.iter().for_each(|&part| self.initialize_part(memory, part)),
            }
        }
    }

    fn initialize_part(&mut self, whole: Memory, part: Part) {
        let (Part::Zero { offset, .. } | Part::Value { offset, .. }) = part;
        let memory = self.part_of(whole, offset);
        match part {
            Part::Zero { bytes: 0, .. } => {}
            Part::Zero { bytes, .. } => {
                self.builder.push(Op::Zero { bytes, align: memory.align }, &[memory.address], clc_ir::Type::VOID);
            }
            Part::Value { value, .. } => self.initialize(memory, value),
        }
    }
}
