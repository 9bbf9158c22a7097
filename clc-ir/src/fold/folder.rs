//! The function that is being built, what is known of its values, and the way that each instruction takes into it.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::evaluate::evaluate;
use super::table::{Key, Table};
use crate::analysis::{GrowingTree, Range};
use crate::{
    Args, BinaryOp, Block, Comparison, EntityRef, Flags, Function, Inst, Module, Op, Position, Query, Scalar, Type,
    UnaryOp, Value,
};

/// How deep rules may call each other, and how far one may look through operands.
pub(super) const MAX_DEPTH: u32 = 10;

/// What is known beyond the function itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Facts<'a> {
    pub module: Option<&'a Module>,
    pub has_fma: Option<bool>,
    pub query_range: Option<&'a dyn Fn(Query) -> (u64, u64)>,
    /// Add instructions as they are, apart from queries that have only one answer.
    pub verbatim: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Definition {
    home: Block,
    pub range: Range,
}

pub(crate) struct Folder<'a> {
    pub function: Function,
    /// Where instructions go.
    pub block: Block,
    pub position: Position,
    pub facts: Facts<'a>,
    /// Meaningless for constants.
    pub(super) definitions: Vec<Definition>,
    table: Table,
    /// The dominators of the blocks so far.
    tree: GrowingTree,
    /// For a condition and an outcome, a block throughout whose subtree the condition has that outcome.
    outcomes: FxHashMap<(Value, bool), Block>,
    depth: u32,
}

impl<'a> Folder<'a> {
    /// Starts a function with the signature of `model`.
    pub fn new(model: &Function, facts: Facts<'a>) -> Self {
        let capacity = model.blocks.values().map(|block| block.insts.len()).sum::<usize>();
        let mut function = Function::new(model.name.clone(), &[], model.result);
        function.inline = model.inline;
        function.values.reserve(capacity + capacity / 4);
        let mut folder = Self {
            block: function.entry,
            function,
            position: Position::NONE,
            facts,
            definitions: Vec::with_capacity(capacity + capacity / 4),
            table: Table::with_capacity(capacity * 2),
            tree: GrowingTree::new(),
            outcomes: FxHashMap::default(),
            depth: 0,
        };
        for &param in model.params() {
            folder.add_param(model.ty(param), Range::full(model.ty(param).scalar));
        }
        folder
    }

    /// Moves to a new block, which these blocks and back edges alone lead to.
    pub fn start_block(&mut self, predecessors: impl Iterator<Item = Block>) {
        let idom = predecessors.map(Block::as_u32).reduce(|a, b| self.tree.common(a, b)).unwrap_or(0);
        self.tree.add_leaf(idom);
        self.block = self.function.add_block();
    }

    pub fn add_param(&mut self, ty: Type, range: Range) -> Value {
        let value = self.function.add_param(self.block, ty);
        self.define(value, range);
        value
    }

    fn define(&mut self, value: Value, range: Range) {
        self.definitions.resize(value.index() + 1, Definition { home: self.block, range });
    }

    fn is_dominated_by(&self, block: Block) -> bool {
        self.tree.is_at_or_above(block.as_u32(), self.block.as_u32())
    }

    /// Whether the current block may use a value.
    pub fn is_available(&self, value: Value) -> bool {
        self.op(value).is_constant() || self.is_dominated_by(self.definitions[value.index()].home)
    }

    /// Records the outcome of the branch that leads to the current block.
    pub fn assume(&mut self, condition: Value, outcome: bool) {
        let mut pending = SmallVec::<[(Value, bool); 8]>::from_elem((condition, outcome), 1);
        for _ in 0..MAX_DEPTH {
            let Some((condition, outcome)) = pending.pop() else { break };
            self.outcomes.insert((condition, outcome), self.block);
            if let Some((a, b)) = self.as_binary(condition, if outcome { BinaryOp::And } else { BinaryOp::Or }) {
                pending.extend([(a, outcome), (b, outcome)]);
            } else if let Some(inverse) = self.as_unary(condition, UnaryOp::Not) {
                pending.push((inverse, !outcome));
            }
        }
    }

    /// The value of every lane of a condition in the current block, where it is known.
    pub fn outcome(&self, condition: Value) -> Option<bool> {
        match self.op(condition) {
            _ if self.facts.verbatim => None,
            Op::Const(bits) => Some(bits != 0),
            Op::Undef => Some(false),
            _ => [false, true].into_iter().find(|&outcome| {
                self.outcomes.get(&(condition, outcome)).is_some_and(|&block| self.is_dominated_by(block))
            }),
        }
    }

    pub fn range(&self, value: Value) -> Range {
        let Inst { op, ty: Type { scalar, .. }, .. } = self.function[value];
        match op {
            Op::Const(bits) => Range::exactly(scalar, bits),
            Op::ConstLanes(list) => {
                let lanes = self.function.lanes(list).iter().map(|&bits| Range::exactly(scalar, bits));
                lanes.reduce(Range::union).unwrap_or(Range::full(scalar))
            }
            _ if op.is_constant() => Range::full(scalar),
            _ => self.definitions[value.index()].range,
        }
    }

    /// Adds an instruction, or finds a value that makes it needless. One with no result may come back as an `Undef`.
    pub fn emit(&mut self, op: Op, args: &[Value], ty: Type, flags: Flags) -> Value {
        if self.facts.verbatim && !matches!(op, Op::Query(_)) {
            return self.append(Key { op, args, ty, flags }, Range::full(ty.scalar));
        }
        let swapped;
        let args = match *args {
            [a, b] if is_commutative(op) && (self.op(b).is_constant(), b) < (self.op(a).is_constant(), a) => {
                swapped = [b, a];
                &swapped
            }
            _ => args,
        };
        if let Some(value) = self.fold_constants(op, args, ty) {
            return value;
        }
        if self.depth < MAX_DEPTH && !flags.contains(Flags::VOLATILE) {
            self.depth += 1;
            let simpler = self.apply_rules(op, args, ty, flags);
            self.depth -= 1;
            if let Some(value) = simpler {
                debug_assert_eq!(self.ty(value), ty, "a rule for {op:?} changed the type");
                return value;
            }
        }
        if !op.is_pure() && !self.function.is_constant_load(op, args, flags) {
            return self.append(Key { op, args, ty, flags }, Range::full(ty.scalar));
        }
        let (range, proven) = self.range_of(op, args, ty.scalar);
        if range.min == range.max {
            return self.constant(ty, range.min as u64);
        }
        let key = Key { op, args, ty, flags: flags | proven };
        let (bucket, earlier) = self.table.find(&self.function, key);
        earlier.filter(|&earlier| self.is_available(earlier)).unwrap_or_else(|| {
            let value = self.append(key, range);
            self.table.insert(bucket, value);
            value
        })
    }

    fn append(&mut self, Key { op, args, ty, flags }: Key, range: Range) -> Value {
        let inst = Inst { op, args: Args::from_slice(args), ty, flags, position: self.position };
        let value = self.function.append(self.block, inst);
        self.define(value, range);
        value
    }

    fn apply_rules(&mut self, op: Op, args: &[Value], ty: Type, flags: Flags) -> Option<Value> {
        match (op, args) {
            (Op::Unary(op), &[a]) if ty.scalar.is_float() => self.fold_float_unary(op, a),
            (Op::Unary(op), &[a]) => self.fold_integer_unary(op, a, flags),
            (Op::Binary(op), &[a, b]) if ty.scalar.is_float() => self.fold_float_binary(op, a, b, flags),
            (Op::Binary(op), &[a, b]) => self.fold_integer_binary(op, a, b, flags),
            (Op::Fma | Op::MulAdd, &[a, b, c]) => self.fold_multiply_add(op, [a, b, c], flags),
            (Op::Compare(op), &[a, b]) if self.ty(a).scalar.is_float() => self.fold_float_compare(op, a, b, flags),
            (Op::Compare(op), &[a, b]) => self.fold_compare(op, a, b),
            (Op::Select, &[condition, a, b]) => self.fold_select(condition, a, b),
            (Op::Cast(op), &[a]) => self.fold_cast(op, a, ty),
            (Op::PtrAdd, &[pointer, bytes]) => self.fold_ptr_add(pointer, bytes),
            (Op::Load(_), &[pointer]) => self.fold_load(pointer, ty),
            // In a slot it stays, to tell `promote` that the old value is no longer needed.
            (Op::Store(_), &[pointer, value]) if self.op(value) == Op::Undef => {
                (!matches!(self.op(pointer), Op::SlotAddress(_))).then(|| self.function.undef(ty))
            }
            _ => self.fold_vector(op, args, ty),
        }
    }

    fn fold_constants(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        let from = self.ty(*args.first()?);
        let is_number = |&arg: &Value| matches!(self.op(arg), Op::Const(_) | Op::ConstLanes(_));
        if !args.iter().all(is_number) || !op.is_lane_wise() || from.lanes != ty.lanes {
            return None;
        }
        let lane = |lane: u16| {
            let bits: SmallVec<[u64; 3]> = args.iter().filter_map(|&arg| self.constant_lane(arg, lane)).collect();
            evaluate(op, from.scalar, ty.scalar, &bits, self.facts.has_fma)
        };
        if args.iter().all(|&arg| self.bits(arg).is_some()) {
            let bits = lane(0)?;
            return Some(self.constant(ty, bits));
        }
        let lanes = (0..ty.lanes).map(lane).collect::<Option<Vec<u64>>>()?;
        Some(self.function.constant_lanes(ty.scalar, &lanes))
    }

    /// Also gives the flags that the operands' ranges prove.
    fn range_of(&self, op: Op, args: &[Value], scalar: Scalar) -> (Range, Flags) {
        use BinaryOp::{Add, Mul, Shl, Sub};
        let range = match (op, args) {
            _ if !scalar.is_int() => None,
            (Op::Binary(op @ (Add | Sub | Mul | Shl)), &[a, b]) => {
                return self.range(a).arithmetic(op, self.range(b), scalar);
            }
            (Op::Binary(op), &[a, b]) => Some(self.range(a).binary(op, self.range(b), scalar)),
            (Op::Unary(op), &[a]) => Some(self.range(a).unary(op, scalar)),
            (Op::Cast(op), &[a]) => Some(self.range(a).cast(op, self.ty(a).scalar, scalar)),
            (Op::Select, &[_, a, b]) => Some(self.range(a).union(self.range(b))),
            (Op::Splat | Op::Extract(_), &[a]) => Some(self.range(a)),
            (Op::Query(query), _) => self.facts.query_range.map(|range_of| {
                let (min, max) = range_of(query);
                Range::new(scalar, min.into(), max.into(), u64::MAX)
            }),
            _ => None,
        };
        (range.unwrap_or(Range::full(scalar)), Flags::NONE)
    }
}

fn is_commutative(op: Op) -> bool {
    use Comparison::{Eq, FEq, FNe, FUnordered, Ne};
    match op {
        Op::Binary(op) => op.is_commutative(),
        _ => matches!(op, Op::Compare(Eq | Ne | FEq | FNe | FUnordered)),
    }
}
