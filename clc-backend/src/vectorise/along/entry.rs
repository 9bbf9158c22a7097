//! What is worked out before a loop's vectors: how many trips they may make, and whether those are safe.

use clc_ir::{BinaryOp, Builder, CastOp, Comparison, Scalar, Type, Value};
use rustc_hash::FxHashMap;

use super::analysis::{Limit, Linear, LoopPlan, Separation, Term};
use super::trip::{is_private, real_type};

/// So many trips of the longest stride still fit 64 bits. The scalar loop makes any more.
const MAX_TRIPS: u64 = 1 << 40;
/// No system has smaller pages.
const PAGE_BYTES: u64 = 4096;

pub(super) struct Entry<'a> {
    plan: &'a LoopPlan,
    /// The real address of private offset 0.
    private_memory: Value,
    /// The header's parameters, as they are in the first trip.
    starts: FxHashMap<Value, Value>,
    extended: Vec<Value>,
    /// Each stream's real address in the first trip.
    pub addresses: Vec<Value>,
}

impl<'a> Entry<'a> {
    pub fn new(out: &mut Builder, plan: &'a LoopPlan, starts: &[Value], private_memory: Value) -> Self {
        let starts = out.function[plan.body.header()].params.iter().copied().zip(starts.iter().copied()).collect();
        let mut this = Self { plan, private_memory, starts, extended: Vec::new(), addresses: Vec::new() };
        for extension in &plan.extensions {
            let operand = this.first(out, &extension.operand, Scalar::I32);
            this.extended.push(out.resize(operand, Scalar::I64, extension.is_signed));
        }
        for stream in &plan.streams {
            let number = this.first(out, &stream.address, Scalar::I64);
            let pointer = out.cast(CastOp::Bitcast, number, stream.ty);
            this.addresses.push(this.real(out, pointer));
        }
        this
    }

    /// The real address for a private pointer, and any other value as it is.
    pub fn real(&self, out: &mut Builder, value: Value) -> Value {
        if !is_private(out.ty(value)) {
            return value;
        }
        let offset = number(out, value);
        let address = out.ptr_add(self.private_memory, offset);
        out.cast(CastOp::Bitcast, address, real_type(out.ty(value)))
    }

    fn first(&self, out: &mut Builder, form: &Linear, scalar: Scalar) -> Value {
        let constant = out.constant(Type::new(scalar, 1), form.constant as u64);
        form.terms.iter().fold(constant, |sum, &(term, factor)| {
            let term = match term {
                Term::Value(value) => number(out, self.starts.get(&value).copied().unwrap_or(value)),
                Term::Extended(index) => self.extended[index],
                Term::Rounded(index) => {
                    let (operand, mask) = &self.plan.roundings[index];
                    let operand = self.first(out, operand, Scalar::I64);
                    out.binary_constant(BinaryOp::And, operand, *mask as u64)
                }
            };
            let term = out.resize(term, scalar, true);
            let term = out.binary_constant(BinaryOp::Mul, term, factor as u64);
            out.binary(BinaryOp::Add, term, sum)
        })
    }

    /// How many trips are within the loop's limits, and within the pages that it may read ahead in.
    pub fn trips(&self, out: &mut Builder) -> Value {
        let mut counts: Vec<Value> = self.plan.exits.limits.iter().map(|limit| self.within_limit(out, limit)).collect();
        counts.extend(self.plan.ahead_of_exits.iter().filter_map(|&access| self.within_page(out, access)));
        counts.into_iter().reduce(|a, b| out.binary(BinaryOp::UMin, a, b)).expect("a planned loop has a bound")
    }

    fn within_limit(&self, out: &mut Builder, limit: &Limit) -> Value {
        let [low, high] = [&limit.low, &limit.high].map(|form| self.first(out, form, limit.scalar));
        let holds = out.compare(limit.comparison, low, high);
        let gap = out.binary(BinaryOp::Sub, high, low);
        let room = out.binary_constant(BinaryOp::Sub, gap, limit.is_strict().into());
        let mut room = out.resize(room, Scalar::I64, false);
        if limit.scalar == Scalar::I64 {
            room = out.binary_constant(BinaryOp::UMin, room, MAX_TRIPS);
        }
        count(out, holds, room, limit.pace())
    }

    fn within_page(&self, out: &mut Builder, access: usize) -> Option<Value> {
        let access = &self.plan.accesses[access];
        let (stream, offset) = access.place?;
        let stride = self.plan.streams[stream].address.stride;
        let address = self.address(out, stream, offset);
        let below = out.binary_constant(BinaryOp::And, address, PAGE_BYTES - 1);
        let last = out.constant(Type::I64, PAGE_BYTES - access.bytes as u64);
        let fits = out.compare(Comparison::ULe, below, last);
        let room = if stride > 0 { out.binary(BinaryOp::Sub, last, below) } else { below };
        Some(count(out, fits, room, stride.unsigned_abs()))
    }

    fn address(&self, out: &mut Builder, stream: usize, offset: i64) -> Value {
        let address = number(out, self.addresses[stream]);
        out.binary_constant(BinaryOp::Add, address, offset as u64)
    }

    /// Whether that many trips, of which there is at least one, may run in vectors of up to `lanes`.
    pub fn is_safe(&self, out: &mut Builder, trips: Value, lanes: u16) -> Value {
        let last = out.binary_constant(BinaryOp::Sub, trips, 1);
        let mut tests = Vec::new();
        for (extension, &first) in self.plan.extensions.iter().zip(&self.extended) {
            let (least, most) =
                if extension.is_signed { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
            let stride = extension.operand.stride;
            if stride < 0 || extension.least < 0 {
                let (lowest, bound): (_, i64) = (advance(out, first, last, stride.min(0)), least);
                let bound = out.constant(Type::I64, (bound - extension.least) as u64);
                tests.push(out.compare(Comparison::SLe, bound, lowest));
            }
            if stride > 0 || extension.most > 0 {
                let (highest, bound): (_, i64) = (advance(out, first, last, stride.max(0)), most);
                tests.push(out.compare_constant(Comparison::SLe, highest, (bound - extension.most) as u64));
            }
        }
        for test in &self.plan.dependences.tests {
            match *test {
                Separation::Distance { streams, low, high } => tests.push(self.is_far(out, streams, low, high, lanes)),
                Separation::Ranges(streams) => {
                    let [a, b] = streams.map(|stream| self.range(out, stream, last));
                    for ((start, length), (other, _)) in [(a, b), (b, a)] {
                        let distance = out.binary(BinaryOp::Sub, other, start);
                        tests.push(out.compare(Comparison::ULe, length, distance));
                    }
                }
            }
        }
        let always = out.constant(Type::BOOL, 1);
        tests.into_iter().fold(always, |all, test| out.binary(BinaryOp::And, all, test))
    }

    fn is_far(&self, out: &mut Builder, [first, second]: [usize; 2], low: i64, high: i64, lanes: u16) -> Value {
        let stride = self.plan.streams[first].address.stride;
        let furthest = stride * i64::from(lanes - 1);
        let (nearest_wrong, first_right) = (low + stride.min(furthest) + 1, high + stride.max(furthest));
        let (from, to) = (self.address(out, first, nearest_wrong), self.address(out, second, 0));
        let distance = out.binary(BinaryOp::Sub, to, from);
        let wrong = out.constant(Type::I64, (first_right - nearest_wrong) as u64);
        out.compare(Comparison::ULe, wrong, distance)
    }

    /// The lowest address of a stream up to trip number `last`, and how many bytes from there it covers.
    fn range(&self, out: &mut Builder, index: usize, last: Value) -> (Value, Value) {
        let stream = &self.plan.streams[index];
        let (start, stride) = (self.address(out, index, stream.bytes.start), stream.address.stride);
        let bytes = out.constant(Type::I64, (stream.bytes.end - stream.bytes.start) as u64);
        (advance(out, start, last, stride.min(0)), advance(out, bytes, last, stride.abs()))
    }
}

fn number(out: &mut Builder, value: Value) -> Value {
    if out.ty(value).scalar.is_ptr() { out.cast(CastOp::Bitcast, value, Type::I64) } else { value }
}

/// How many trips, each `pace` further on, go no further than `room`. None does unless `holds`.
fn count(out: &mut Builder, holds: Value, room: Value, pace: u64) -> Value {
    let after_first = out.binary_constant(BinaryOp::UDiv, room, pace);
    let (trips, none) = (out.binary_constant(BinaryOp::Add, after_first, 1), out.constant(Type::I64, 0));
    out.select(holds, trips, none)
}

/// An integer or a pointer after `trips` steps.
pub(super) fn advance(out: &mut Builder, start: Value, trips: Value, step: i64) -> Value {
    let (scalar, distance) = (out.ty(start).scalar, out.binary_constant(BinaryOp::Mul, trips, step as u64));
    if scalar.is_ptr() {
        return out.ptr_add(start, distance);
    }
    let distance = out.resize(distance, scalar, true);
    out.binary(BinaryOp::Add, start, distance)
}
