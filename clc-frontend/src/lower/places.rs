//! Reading and writing the objects that expressions stand for.

use clc_ir::{Access, AddressSpace, Op, Value};
use smallvec::SmallVec;

use super::function::Lowering;
use super::memory::{Base, Memory};
use crate::tree::{Arithmetic, Category, Expr, ExprId, ExprKind, Lanes, Type};

#[derive(Clone, Copy)]
enum Selection {
    Whole,
    /// Some lanes, and how many.
    Lanes(Lanes, u8),
    Index(Value),
}

#[derive(Clone, Copy)]
pub struct Lvalue {
    base: Base,
    /// That of the base.
    ty: clc_ir::Type,
    selection: Selection,
}

impl Lowering<'_, '_> {
    pub fn part_of(&mut self, whole: Memory, offset: u32) -> Memory {
        let address = self.builder.ptr_offset(whole.address, offset.into());
        Memory { address, align: 1 << (whole.align | offset).trailing_zeros(), ..whole }
    }

    fn load(&mut self, memory: Memory, ty: clc_ir::Type) -> Value {
        self.builder.push_with(Op::Load(Access { align: memory.align }), &[memory.address], ty, memory.flags())
    }

    pub fn store(&mut self, memory: Memory, value: Value) {
        let op = Op::Store(Access { align: memory.align });
        self.builder.push_with(op, &[memory.address, value], clc_ir::Type::VOID, memory.flags());
    }

    pub fn copy(&mut self, target: Memory, source: Memory, ty: Type) {
        let (bytes, align) = (self.bytes(ty), target.align.min(source.align));
        if bytes > 0 {
            self.builder.push(Op::Copy { bytes, align }, &[target.address, source.address], clc_ir::Type::VOID);
        }
    }

    fn base(&mut self, id: ExprId) -> Base {
        let expr = &self.tree.exprs[id];
        match expr.kind {
            ExprKind::Variable(variable) => self.variable(variable),
            ExprKind::Literal(variable) => {
                // Its uses are not counted, so it must have memory before it is initialised.
                let base = self.variable(variable);
                self.declare(variable);
                base
            }
            ExprKind::Deref(pointer) => {
                let address = self.value(pointer);
                Base::Memory(self.memory_at(address, expr.ty))
            }
            ExprKind::Member { base, offset } => {
                let whole = self.memory(base);
                self.locate(expr.loc);
                let address = self.part_of(whole, offset).address;
                Base::Memory(self.memory_at(address, expr.ty))
            }
            _ if expr.ty.ty.is_aggregate() => Base::Memory(self.aggregate(id)),
            _ => Base::Value(self.value(id)),
        }
    }

    /// Where an object or an aggregate value lies.
    pub fn memory(&mut self, id: ExprId) -> Memory {
        match self.base(id) {
            Base::Memory(memory) => memory,
            Base::Value(value) => {
                let memory = self.temporary(self.tree.ty(id));
                self.store(memory, value);
                memory
            }
        }
    }

    fn aggregate(&mut self, id: ExprId) -> Memory {
        let expr = &self.tree.exprs[id];
        match expr.kind {
            ExprKind::Load(place) => self.memory(place),
            ExprKind::Assign(place, value) => {
                let (source, target) = (self.memory(value), self.memory(place));
                self.locate(expr.loc);
                self.copy(target, source, expr.ty.ty);
                target
            }
            _ => {
                let memory = self.temporary(expr.ty.ty);
                self.initialize(memory, id);
                memory
            }
        }
    }

    /// Puts a value into memory that the expression cannot see.
    pub fn initialize(&mut self, target: Memory, id: ExprId) {
        let expr = &self.tree.exprs[id];
        match expr.kind {
            _ if !expr.ty.ty.is_aggregate() => {
                let value = self.value(id);
                self.store(target, value);
            }
            ExprKind::Call(function, args) => drop(self.call(function, args, Some(target.address), expr.loc)),
            ExprKind::Conditional(condition, a, b) => {
                self.choose(condition, [a, b], None, |lowering, arm| {
                    lowering.initialize(target, arm);
                    None
                });
            }
            ExprKind::Comma(left, right) => {
                self.value(left);
                self.initialize(target, right);
            }
            ExprKind::Statements(block, Some(result)) => {
                self.statements(&self.tree.blocks[block]);
                self.initialize(target, result);
            }
            _ => {
                let source = self.memory(id);
                self.locate(expr.loc);
                self.copy(target, source, expr.ty.ty);
            }
        }
    }

    /// Warns of a constant index that is outside an array variable.
    fn check_index(&mut self, place: &Expr) {
        let kind = |id: ExprId| self.tree.exprs[id].kind;
        if let ExprKind::Deref(address) = place.kind
            && let ExprKind::Offset { op: Arithmetic::Add, pointer, index } = kind(address)
            && let (ExprKind::AddressOf(array), ExprKind::Constant(index)) = (kind(pointer), kind(index))
            && let (ExprKind::Variable(_), Type::Array(id)) = (kind(array), self.tree.ty(array))
            && let Some(length @ 1..) = self.tree.types.arrays[id].length
            && index >= length.into()
        {
            self.warn(
                place.loc,
                format!("array index {} is outside the array, whose length is {length}", index as i64),
            );
        }
    }

    pub fn place(&mut self, id: ExprId) -> Lvalue {
        self.check_index(&self.tree.exprs[id]);
        let expr = &self.tree.exprs[id];
        let (ExprKind::Swizzle { vector, .. } | ExprKind::Lane { vector, .. }) = expr.kind else {
            return Lvalue { base: self.base(id), ty: self.ir(expr.ty.ty), selection: Selection::Whole };
        };
        let is_value = self.tree.exprs[vector].category == Category::Value;
        let base = if is_value { Base::Value(self.value(vector)) } else { self.base(vector) };
        let selection = match expr.kind {
            ExprKind::Swizzle { lanes, .. } => Selection::Lanes(lanes, expr.ty.ty.lanes()),
            ExprKind::Lane { index, .. } => Selection::Index(self.value(index)),
            _ => Selection::Whole,
        };
        Lvalue { base, ty: self.ir(self.tree.ty(vector)), selection }
    }

    /// Whether it is a variable's own slot, which will become a register if it is only used whole.
    fn is_slot(&self, memory: Memory) -> bool {
        self.builder.ty(memory.address).space().is_some_and(AddressSpace::is_private) && !memory.is_volatile
    }

    fn lane_at(&mut self, vector: Memory, index: Value, lane_bytes: u32) -> Memory {
        let address = self.index(vector.address, index, lane_bytes.into());
        Memory { address, align: vector.align.min(lane_bytes), ..vector }
    }

    pub fn read(&mut self, place: Lvalue) -> Value {
        let lane_bytes = place.ty.scalar.bytes();
        let whole = match (place.base, place.selection) {
            (Base::Value(value), _) => value,
            (Base::Memory(memory), Selection::Lanes(lanes, 1)) if !self.is_slot(memory) => {
                let lane = self.part_of(memory, u32::from(lanes.get(0)) * lane_bytes);
                return self.load(lane, place.ty.element());
            }
            (Base::Memory(memory), Selection::Index(index)) if !self.is_slot(memory) => {
                let lane = self.lane_at(memory, index, lane_bytes);
                return self.load(lane, place.ty.element());
            }
            (Base::Memory(memory), _) => self.load(memory, place.ty),
        };
        match place.selection {
            Selection::Whole => whole,
            Selection::Lanes(lanes, count) => {
                let last = place.ty.lanes - 1;
                let picked: SmallVec<[u64; 16]> = lanes.first(count).map(|lane| last.min(lane.into()).into()).collect();
                match picked[..] {
                    [lane] => self.builder.extract(whole, lane as u16),
                    _ => self.builder.shuffle(whole, whole, &picked),
                }
            }
            Selection::Index(index) => {
                let padded = self.padded(whole);
                self.builder.push(Op::Permute, &[padded, index], place.ty.element())
            }
        }
    }

    /// A vector of three lanes as one of four, and any other as it is.
    pub fn padded(&mut self, vector: Value) -> Value {
        if self.builder.ty(vector).lanes == 3 { self.builder.shuffle(vector, vector, &[0, 1, 2, 2]) } else { vector }
    }

    pub fn write(&mut self, place: Lvalue, value: Value) {
        let Base::Memory(memory) = place.base else { unreachable!("a variable that is written has memory") };
        let lane_bytes = place.ty.scalar.bytes();
        let (lanes, count) = match place.selection {
            Selection::Whole => return self.store(memory, value),
            Selection::Index(index) => {
                let lane = self.lane_at(memory, index, lane_bytes);
                return self.store(lane, value);
            }
            Selection::Lanes(lanes, count) => (lanes, count),
        };
        // For each lane of the vector, the lane of the value that goes there.
        let source = |lane: u16| lanes.first(count).position(|named| u16::from(named) == lane).map(|from| from as u16);
        let written = (0..place.ty.lanes).filter_map(|lane| Some((lane, source(lane)?)));
        if !self.is_slot(memory) {
            // Other work-items may be writing the other lanes.
            for (lane, from) in written {
                let (target, part) =
                    (self.part_of(memory, u32::from(lane) * lane_bytes), self.builder.extract(value, from));
                self.store(target, part);
            }
            return;
        }
        let old = self.load(memory, place.ty);
        let new = if count == 1 {
            written.fold(old, |vector, (lane, _)| self.builder.insert(vector, lane, value))
        } else {
            let all = 0..place.ty.lanes;
            let spread: SmallVec<[u64; 16]> = all.clone().map(|lane| source(lane).unwrap_or(0).into()).collect();
            let blend: SmallVec<[u64; 16]> =
                all.map(|lane| (lane + source(lane).map_or(0, |_| place.ty.lanes)).into()).collect();
            let spread = self.builder.shuffle(value, value, &spread);
            self.builder.shuffle(old, spread, &blend)
        };
        self.store(memory, new);
    }
}
