//! Walks the source function, and keeps the pieces of each of its values.

use clc_ir::BinaryOp::*;
use clc_ir::analysis::Cfg;
use clc_ir::{Block, CastOp, Comparison, Edge, EntityRef, Function, Op, Scalar, Terminator, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

use super::mask_widths::MaskWidths;
use super::range::Range;
use super::writer::{LaneBits, Pieces, Writer};
use crate::base::Target;
use crate::codegen::emitter::Emitter;

/// What the bits above an `I8` or `I16` lane hold, in its `I32` lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Upper {
    #[default]
    Any,
    Zeros,
    Sign,
}

impl Upper {
    pub fn extended(signed: bool) -> Self {
        if signed { Self::Sign } else { Self::Zeros }
    }
}

#[derive(Clone, Default)]
pub(super) struct Held {
    pub pieces: Pieces,
    pub upper: Upper,
    /// A mask whose pieces suit 64-bit lanes.
    pub wide: bool,
}

impl From<Pieces> for Held {
    fn from(pieces: Pieces) -> Self {
        Self { pieces, ..Self::default() }
    }
}

impl Held {
    pub fn one(piece: Value) -> Self {
        Pieces::from_slice(&[piece]).into()
    }

    pub fn with_upper(pieces: Pieces, upper: Upper) -> Self {
        Self { pieces, upper, wide: false }
    }

    /// A mask for lanes of type `data`.
    pub fn mask(pieces: Pieces, data: Scalar) -> Self {
        Self { pieces, upper: Upper::Any, wide: data.bits() == 64 }
    }

    pub fn mask_lanes(&self) -> Scalar {
        if self.wide { Scalar::I64 } else { Scalar::I32 }
    }
}

/// A vector in 16-bit lanes, two to each `I32` lane of its pieces. They hold the low bits of numbers in `range`, and
/// the vector is those numbers, plus `base`, wrapped to its type. A `Bool` is 0 or -1.
#[derive(Clone)]
pub(super) struct Halves {
    pub pieces: Pieces,
    pub range: Range,
    /// About how many instructions for each piece were saved in making it so.
    pub saving: u8,
    /// A source value.
    pub base: Option<Value>,
}

/// A lane of a source value, or none where any value will do.
pub(super) type SourceLane = Option<(Value, u16)>;

/// The legal lane that holds a number. As a number, a `Bool` is 0 or -1.
pub(super) fn legal_scalar(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::Bool | Scalar::I8 | Scalar::I16 => Scalar::I32,
        Scalar::Ptr(_) => Scalar::I64,
        Scalar::Void | Scalar::I32 | Scalar::I64 | Scalar::F32 | Scalar::F64 => scalar,
    }
}

pub(super) fn is_narrow(scalar: Scalar) -> bool {
    scalar != Scalar::Bool && legal_scalar(scalar).bits() > scalar.bits()
}

pub(super) fn reads_as_signed(op: Op) -> bool {
    matches!(
        op,
        Op::Unary(UnaryOp::Abs)
            | Op::Binary(SMulHigh | SDiv | SRem | AShr | SMin | SMax)
            | Op::Compare(Comparison::SLt | Comparison::SLe)
            | Op::Cast(CastOp::SignExtend | CastOp::SignedToFloat)
    )
}

pub(super) struct Splitter<'a> {
    pub source: &'a Function,
    pub out: Writer<'a>,
    held: Vec<Held>,
    /// Narrow vectors that are also at hand packed into `I32` lanes, as they lie in memory.
    pub packed: FxHashMap<Value, Pieces>,
    pub halves: FxHashMap<Value, Halves>,
    /// The narrow values that something reads as signed.
    pub read_as_signed: Vec<bool>,
    pub mask_widths: MaskWidths,
}

impl<'a> Splitter<'a> {
    pub fn new(source: &'a Function, cfg: &Cfg, target: &'a Target, emitter: &'a dyn Emitter) -> Self {
        let mut read_as_signed = vec![false; source.values.len()];
        for data in cfg.order().iter().rev().map(|&block| &source[block]) {
            for edge in data.terminator.edges() {
                for (param, arg) in source[edge.block].params.iter().zip(&edge.args) {
                    read_as_signed[arg.index()] |= read_as_signed[param.index()];
                }
            }
            for inst in data.insts.iter().map(|&value| &source[value]).filter(|inst| reads_as_signed(inst.op)) {
                inst.args.iter().for_each(|arg| read_as_signed[arg.index()] = true);
            }
        }
        Self {
            source,
            out: Writer::new(source, cfg, target, emitter),
            held: vec![Held::default(); source.values.len()],
            packed: FxHashMap::default(),
            halves: FxHashMap::default(),
            read_as_signed,
            mask_widths: MaskWidths::new(source, cfg),
        }
    }

    pub fn run(mut self, cfg: &Cfg) -> Result<Function, String> {
        if !self.out.dominators.is_reducible(cfg) || !cfg.predecessors(self.source.entry).is_empty() {
            return Err("a cycle has no header of its own".into());
        }
        for &block in cfg.order() {
            self.add_params(block, cfg);
        }
        for &block in cfg.order() {
            self.out.start_chain(block);
            self.settle_params(block, cfg);
            for &value in &self.source[block].insts {
                let inst = &self.source[value];
                // What an invariant instruction expands to stays where an earlier pass chose to leave it.
                let varies =
                    |arg: &Value| self.held[arg.index()].pieces.iter().any(|&piece| self.out.varies_here(piece));
                self.out.may_hoist = !self.source[block].cold && (!inst.op.is_pure() || inst.args.iter().any(varies));
                self.out.position = inst.position;
                let narrow = self.add_in_pairs(value).or_else(|| self.split_in_halves(value));
                self.held[value.index()] = narrow.map_or_else(|| self.split(value), Ok)?;
            }
            self.out.may_hoist = !self.source[block].cold;
            self.out.function[self.out.block].terminator = self.terminator(&self.source[block].terminator);
        }
        Ok(self.out.function)
    }

    fn add_params(&mut self, block: Block, cfg: &Cfg) {
        let is_header = cfg.predecessors(block).iter().any(|&from| cfg.is_retreating(from, block));
        for &param in &self.source[block].params {
            let ty = self.source.ty(param);
            let lanes = if ty.scalar == Scalar::Bool { self.mask_widths.preferred(param) } else { ty.scalar };
            let data = self.piece_type(ty.with_scalar(lanes));
            let piece = if ty.scalar == Scalar::Bool { self.out.mask_type(data) } else { data };
            let pieces = (0..ty.lanes / piece.lanes).map(|_| self.out.add_param(block, piece, block)).collect();
            self.held[param.index()] = Held::mask(pieces, lanes);
            if let Some(piece) = self.halves_piece(ty).filter(|_| is_narrow(ty.scalar) && !is_header) {
                let pieces = (0..ty.lanes / piece.lanes / 2).map(|_| self.out.add_param(block, piece, block)).collect();
                self.halves.insert(param, Halves { pieces, range: Range::of(ty.scalar, false), saving: 1, base: None });
            }
        }
    }

    /// Outside loop headers every edge is known by now, and so is what they all leave above narrow lanes.
    fn settle_params(&mut self, block: Block, cfg: &Cfg) {
        let sources = cfg.predecessors(block);
        for (index, &param) in self.source[block].params.iter().enumerate() {
            if !is_narrow(self.source.ty(param).scalar) || sources.iter().any(|&from| cfg.is_retreating(from, block)) {
                continue;
            }
            let arguments = |from: &Block| {
                let edges = self.source[*from].terminator.edges().iter();
                edges.filter(|edge| edge.block == block).map(|edge| edge.args[index])
            };
            // Halves are worth having only if no hot edge must make them specially.
            let mut hot = sources.iter().filter(|&&from| !self.source[from].cold).flat_map(arguments);
            if !hot.all(|arg| self.halves.contains_key(&arg) || self.is_constant(arg)) {
                self.halves.remove(&param);
            }
            let uppers = sources.iter().flat_map(arguments).map(|arg| self.upper_of(arg));
            self.held[param.index()].upper =
                uppers.reduce(|a, b| if a == b { a } else { Upper::Any }).unwrap_or_default();
        }
    }

    fn terminator(&mut self, terminator: &Terminator) -> Terminator {
        match terminator {
            Terminator::Jump(edge) => Terminator::Jump(self.edge(edge)),
            Terminator::Branch(condition, edges) => {
                let edges = edges.each_ref().map(|edge| self.edge(edge));
                Terminator::Branch(self.mask(*condition, Scalar::I32)[0], edges)
            }
            Terminator::Return(_) | Terminator::Unreachable => Terminator::Return(None),
        }
    }

    fn edge(&mut self, edge: &Edge) -> Edge {
        let mut legal = Edge::new(edge.block, &[]);
        for (&param, &arg) in self.source[edge.block].params.iter().zip(&edge.args) {
            legal.args.extend(match self.source.ty(param).scalar {
                Scalar::Bool => self.mask(arg, self.held[param.index()].mask_lanes()),
                _ => self.numbers(arg),
            });
            if let Some(piece) = self.halves.get(&param).map(|halves| self.out.ty(halves.pieces[0])) {
                legal.args.extend(self.unsigned_halves(arg, piece));
            }
        }
        legal
    }

    fn split(&mut self, value: Value) -> Result<Held, String> {
        let inst = &self.source[value];
        let args = &inst.args[..];
        Ok(match inst.op {
            Op::Unary(op) => self.unary(op, value, args[0]),
            Op::Binary(op) => self.binary(op, value, args[0], args[1]),
            Op::PtrAdd => self.add_to_pointer(args[0], args[1]),
            Op::Fma | Op::MulAdd => self.multiply_add(inst.op == Op::Fma || self.out.target.has_fma, args),
            Op::Compare(comparison) => self.compare(comparison, value, args[0], args[1]),
            Op::Select => self.select(value, args[0], args[1], args[2]),
            Op::Cast(CastOp::Bitcast) => self.bitcast(value, args[0]),
            Op::Cast(op) => self.cast(op, args[0], inst.ty),
            Op::Splat => self.splat(value, args[0]),
            Op::Build | Op::Shuffle(_) => self.rearrange(value),
            Op::Extract(lane) => self.extract(args[0], lane),
            Op::Insert(lane) => self.insert(args[0], lane, args[1]),
            Op::Permute => self.permute(args[0], args[1], inst.ty),
            Op::MaskBits | Op::AnyLane | Op::AllLanes => {
                let mask = self.mask_as_held(args[0]);
                Held::one(self.out.summarise(inst.op, &mask))
            }
            Op::Load(_) => self.load(value, args[0], None),
            Op::MaskedLoad(_) => self.load(value, args[0], Some(args[1])),
            Op::Store(_) | Op::MaskedStore(_) => self.store(args[0], args[1], args.get(2).copied(), inst.flags),
            Op::Gather { scale } => self.gather(value, scale),
            Op::Scatter { scale } => self.scatter(value, scale),
            Op::Prefetch
                if inst.args.iter().any(|&arg| self.source.ty(arg).is_vector())
                    || !self.out.has(Op::Prefetch, Type::VOID) =>
            {
                Held::default()
            }
            Op::Call(_) | Op::CallIndirect if args.len() > 6 + usize::from(inst.op == Op::CallIndirect) => {
                return Err("a call has more than six arguments".into());
            }
            Op::Atomic(_) | Op::Fence(_) | Op::Prefetch | Op::Call(_) | Op::CallIndirect => {
                let args: Pieces = args.iter().map(|&arg| self.scalar(arg)).collect();
                Held::one(match inst.op {
                    Op::Atomic(op) if self.out.emitter.aligns_atomics() => {
                        self.out.atomic_at_any_address(op, &args, inst.ty)
                    }
                    op => self.out.effect(op, &args, inst.ty, inst.flags),
                })
            }
            op => return Err(format!("{op:?} should not outlive widening")),
        })
    }

    /// The type of the pieces that hold a value as numbers.
    pub fn piece_type(&self, ty: Type) -> Type {
        Type::new(legal_scalar(ty.scalar), self.out.piece_lanes(ty.scalar, ty.lanes))
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.source[value].op.is_constant()
    }

    /// How a value that is no constant is held.
    pub fn held(&self, value: Value) -> &Held {
        &self.held[value.index()]
    }

    /// The pieces of a constant, whose lanes are extended as `signed` says.
    fn constant(&mut self, value: Value, piece: Type, signed: bool) -> Pieces {
        let inst = &self.source[value];
        let extend = |bits: u64| if signed { inst.ty.scalar.sign_extend(bits) as u64 } else { bits };
        let same = match inst.op {
            Op::ConstLanes(list) => {
                let lanes: LaneBits = self.source.lanes(list).iter().map(|&bits| extend(bits)).collect();
                return lanes
                    .chunks(piece.lanes.into())
                    .map(|lanes| self.out.function.constant_lanes(piece.scalar, lanes))
                    .collect();
            }
            Op::Const(bits) => self.out.constant(piece, extend(bits)),
            // A mask's lanes must be 0 or -1, whatever their value.
            Op::Undef if inst.ty.scalar == Scalar::Bool => self.out.constant(piece, 0),
            op => self.out.function.intern(op, piece),
        };
        Pieces::from_elem(same, (inst.ty.lanes / piece.lanes).into())
    }

    pub fn scalar(&mut self, value: Value) -> Value {
        self.numbers(value)[0]
    }

    /// A value's lanes, with the bits above narrow lanes as `upper_of` says.
    pub fn numbers(&mut self, value: Value) -> Pieces {
        let ty = self.source.ty(value);
        if self.is_constant(value) {
            return self.constant(value, self.piece_type(ty), ty.scalar == Scalar::Bool);
        }
        if ty.scalar == Scalar::Bool {
            self.mask_numbers(value, Scalar::I32, u64::MAX)
        } else {
            self.held(value).pieces.clone()
        }
    }

    pub fn upper_of(&self, value: Value) -> Upper {
        match self.source[value].op {
            Op::Const(_) | Op::ConstLanes(_) => Upper::Zeros,
            _ => self.held(value).upper,
        }
    }

    /// A value's lanes, with these bits above narrow lanes.
    pub fn extended(&mut self, value: Value, upper: Upper) -> Pieces {
        let ty = self.source.ty(value);
        if !is_narrow(ty.scalar) || upper == Upper::Any || upper == self.upper_of(value) {
            return self.numbers(value);
        }
        if matches!(self.source[value].op, Op::Const(_) | Op::ConstLanes(_)) {
            return self.constant(value, self.piece_type(ty), true);
        }
        self.numbers(value).iter().map(|&piece| self.extend_piece(piece, ty.scalar, upper == Upper::Sign)).collect()
    }

    pub fn extend_piece(&mut self, piece: Value, from: Scalar, signed: bool) -> Value {
        if !signed {
            return self.out.uniform_binary(And, piece, from.all_ones());
        }
        let spare = u64::from(32 - from.bits());
        let raised = self.out.uniform_binary(Shl, piece, spare);
        self.out.uniform_binary(AShr, raised, spare)
    }

    /// The inverse of `numbers`.
    pub fn hold_numbers(&mut self, pieces: Pieces, scalar: Scalar, upper: Upper) -> Held {
        if scalar != Scalar::Bool {
            return Held::with_upper(pieces, upper);
        }
        let ty = self.out.ty(pieces[0]);
        if self.out.mask_type(ty) == ty {
            return Held::mask(pieces, ty.scalar);
        }
        Held::mask(pieces.iter().map(|&piece| self.out.compare_constant(Comparison::Ne, piece, 0)).collect(), ty.scalar)
    }

    /// A `Bool` value's pieces, as masks for the pieces of lanes of type `data`.
    pub fn mask(&mut self, value: Value, data: Scalar) -> Pieces {
        let piece = self.out.mask_type(self.piece_type(self.source.ty(value).with_scalar(data)));
        if self.is_constant(value) {
            return self.constant(value, piece, true);
        }
        let pieces = self.held(value).pieces.clone();
        match (self.out.ty(pieces[0]).scalar, piece.scalar) {
            (Scalar::I32, Scalar::I64) => self.out.cast_pieces(CastOp::SignExtend, &pieces, piece.scalar),
            (Scalar::I64, Scalar::I32) => self.out.cast_pieces(CastOp::Truncate, &pieces, piece.scalar),
            _ => self.out.regroup(&pieces, piece.lanes),
        }
    }

    /// For uses that take either width.
    pub fn mask_as_held(&mut self, value: Value) -> Pieces {
        self.mask(value, self.held(value).mask_lanes())
    }

    /// Integer lanes that are `truth` where a `Bool` value is 1, and otherwise 0.
    pub fn mask_numbers(&mut self, value: Value, scalar: Scalar, truth: u64) -> Pieces {
        let piece = self.piece_type(self.source.ty(value).with_scalar(scalar));
        let [yes, no] = [truth, 0].map(|bits| self.out.constant(piece, bits));
        let masks = self.mask(value, scalar);
        let number = |&mask: &Value| match piece.is_vector() || truth != 1 {
            true => self.out.select(mask, yes, no),
            false => self.out.cast(CastOp::ZeroExtend, mask, piece.scalar),
        };
        masks.iter().map(number).collect()
    }
}
