//! The ranges of integers that follow from a launch's sizes and scalar arguments.

use clc_ir::{BinaryOp, CastOp, Function, Op, Query, Scalar, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::Launch;

const MAX_DEPTH: u32 = 8;

/// Inclusive, of the value read as a signed number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    fn exactly(value: i64) -> Self {
        Self { low: value, high: value }
    }

    pub fn all(scalar: Scalar) -> Self {
        let high = (scalar.all_ones() >> 1) as i64;
        Self { low: !high, high }
    }

    pub fn is_exactly(self, value: i64) -> bool {
        self.low == value && self.high == value
    }

    fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// Operands are the indices of earlier nodes.
#[derive(Clone, Copy)]
enum Node {
    Unknown,
    Constant(i64),
    /// At this offset in the argument block.
    Argument(usize),
    Query(Query),
    Binary(BinaryOp, usize, usize),
    /// The same number, if it fits the node's type.
    Resize(usize),
    ZeroExtend(usize),
    /// Anything from the one to the other.
    Between(usize, usize),
}

#[derive(Default)]
pub(super) struct Expressions(Vec<(Node, Scalar)>);

/// Turns a function's values into expressions.
pub(super) struct Inputs<'a> {
    function: &'a Function,
    offsets: &'a [usize],
    known: FxHashMap<Value, usize>,
}

impl<'a> Inputs<'a> {
    pub fn new(function: &'a Function, offsets: &'a [usize]) -> Self {
        Self { function, offsets, known: FxHashMap::default() }
    }

    /// Says that a loop's counter stays between two expressions, for the loops inside it.
    pub fn assume_between(&mut self, counter: Value, ends: [usize; 2], expressions: &mut Expressions) {
        self.define(counter, Node::Between(ends[0], ends[1]), expressions);
    }

    pub fn expression(&mut self, value: Value, expressions: &mut Expressions) -> usize {
        self.within(MAX_DEPTH, value, expressions)
    }

    fn within(&mut self, depth: u32, value: Value, expressions: &mut Expressions) -> usize {
        if let Some(&index) = self.known.get(&value) {
            return index;
        }
        let (function, offsets) = (self.function, self.offsets);
        let inst = &function[value];
        let mut arg = |index: usize| self.within(depth - 1, inst.args[index], expressions);
        let node = match inst.op {
            _ if depth == 0 || !inst.ty.scalar.is_int() || inst.ty.is_vector() => Node::Unknown,
            Op::Const(bits) => Node::Constant(inst.ty.scalar.sign_extend(bits)),
            Op::Param => {
                let index = function.params().iter().position(|&param| param == value);
                index.and_then(|index| offsets.get(index)).map_or(Node::Unknown, |&offset| Node::Argument(offset))
            }
            Op::Query(query) => Node::Query(query),
            Op::Binary(op) => Node::Binary(op, arg(0), arg(1)),
            Op::Cast(CastOp::Truncate | CastOp::SignExtend) => Node::Resize(arg(0)),
            Op::Cast(CastOp::ZeroExtend) => Node::ZeroExtend(arg(0)),
            Op::Select => Node::Between(arg(1), arg(2)),
            _ => Node::Unknown,
        };
        self.define(value, node, expressions)
    }

    fn define(&mut self, value: Value, node: Node, expressions: &mut Expressions) -> usize {
        let index = expressions.0.len();
        expressions.0.push((node, self.function.ty(value).scalar));
        self.known.insert(value, index);
        index
    }
}

impl Expressions {
    pub fn evaluate(&self, launch: Option<&Launch>) -> SmallVec<[Interval; 16]> {
        let mut intervals: SmallVec<[Interval; 16]> = SmallVec::new();
        for &(node, scalar) in &self.0 {
            let interval = match node {
                Node::Unknown => None,
                Node::Constant(value) => Some(Interval::exactly(value)),
                Node::Argument(offset) => launch
                    .and_then(|launch| launch.arguments[offset..].first_chunk())
                    .map(|bytes| Interval::exactly(scalar.sign_extend(u64::from_le_bytes(*bytes)))),
                Node::Query(query) => launch.and_then(|launch| answer(query, launch)),
                Node::Binary(op, a, b) => binary(op, intervals[a], intervals[b], scalar),
                Node::Resize(a) => Some(intervals[a]),
                Node::ZeroExtend(a) if intervals[a].low >= 0 => Some(intervals[a]),
                Node::ZeroExtend(a) => Some(Interval { low: 0, high: self.0[a].1.all_ones() as i64 }),
                Node::Between(a, b) => Some(intervals[a].hull(intervals[b])),
            };
            let all = Interval::all(scalar);
            let does_not_wrap = |interval: &Interval| all.low <= interval.low && interval.high <= all.high;
            intervals.push(interval.filter(does_not_wrap).unwrap_or(all));
        }
        intervals
    }
}

fn answer(query: Query, launch: &Launch) -> Option<Interval> {
    let range = &launch.range;
    let of = |sizes: [u64; 3], dimension: u8| i64::try_from(sizes[usize::from(dimension)]).ok();
    let below = |size: i64| Interval { low: 0, high: size - 1 };
    let groups = |dimension: u8| of(range.global_size, dimension)?.checked_div(of(range.local_size, dimension)?);
    Some(match query {
        Query::GlobalId(dimension) => {
            let low = of(range.global_offset, dimension)?;
            Interval { low, high: low.checked_add(of(range.global_size, dimension)? - 1)? }
        }
        Query::LocalId(dimension) => below(of(range.local_size, dimension)?),
        Query::GroupId(dimension) => below(groups(dimension)?),
        Query::GlobalSize(dimension) => Interval::exactly(of(range.global_size, dimension)?),
        Query::LocalSize(dimension) => Interval::exactly(of(range.local_size, dimension)?),
        Query::GroupCount(dimension) => Interval::exactly(groups(dimension)?),
        Query::GlobalOffset(dimension) => Interval::exactly(of(range.global_offset, dimension)?),
        Query::SubGroupId => below(range.local_size.iter().product::<u64>() as i64),
        Query::SubGroupLocalId => below(crate::base::MAX_LANES.into()),
        Query::EnqueuedLocalSize(_) | Query::SubGroupSize | Query::Whole(_) => return None,
        Query::WorkDim | Query::EstimateBits | Query::Limit(_) | Query::PrivateMemory => return None,
    })
}

fn binary(op: BinaryOp, a: Interval, b: Interval, scalar: Scalar) -> Option<Interval> {
    let corners = |apply: fn(i64, i64) -> Option<i64>| {
        let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
        pairs.into_iter().map(|(x, y)| apply(x, y).map(Interval::exactly)).reduce(|x, y| Some(x?.hull(y?)))?
    };
    let is_natural = a.low >= 0 && b.low >= 0;
    let is_shift = is_natural && b.high < i64::from(scalar.bits()) - 1;
    match op {
        BinaryOp::Add => corners(i64::checked_add),
        BinaryOp::Sub => corners(i64::checked_sub),
        BinaryOp::Mul => corners(i64::checked_mul),
        BinaryOp::SMin => corners(|x, y| Some(x.min(y))),
        BinaryOp::SMax => corners(|x, y| Some(x.max(y))),
        BinaryOp::UMin if is_natural => corners(|x, y| Some(x.min(y))),
        BinaryOp::UMax if is_natural => corners(|x, y| Some(x.max(y))),
        BinaryOp::SDiv | BinaryOp::UDiv if is_natural => corners(i64::checked_div),
        BinaryOp::Shl if is_shift => corners(|x, y| x.checked_mul(1 << y)),
        BinaryOp::LShr | BinaryOp::AShr if is_natural && b.high < scalar.bits().into() => corners(|x, y| Some(x >> y)),
        BinaryOp::And if b.low >= 0 => Some(Interval { low: 0, high: b.high }),
        BinaryOp::URem if b.low > 0 => Some(Interval { low: 0, high: b.high - 1 }),
        _ => None,
    }
}
