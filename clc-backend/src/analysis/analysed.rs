//! A function with canonical loops, and what is known of it for one layout of lanes.

use clc_ir::{BinaryOp, EntitySet, Function, Op, SecondaryMap, Value};
use rustc_hash::FxHashMap;

use super::shape::LikelyStrides;
use super::{LoopSpan, Order, OrderPlace, Program, Role, Shapes};
use crate::base::{Lanes, operands};

pub(crate) struct Analysed<'a> {
    pub program: &'a Program,
    pub function: &'a Function,
    pub order: &'a Order,
    pub is_kernel: bool,
    pub lanes: Lanes,
    pub shapes: Shapes,
    pub likely: LikelyStrides,
    /// The values that something uses.
    pub used: EntitySet<Value>,
    pub homes: SecondaryMap<Value, OrderPlace>,
    next_values: FxHashMap<Value, Value>,
    /// The shapes down one column of lanes, if there are several rows.
    down_column: Option<Shapes>,
}

impl<'a> Analysed<'a> {
    pub fn new(program: &'a Program, function: &'a Function, order: &'a Order, lanes: Lanes, role: Role) -> Self {
        let shapes = program.shapes(function, order, lanes, role);
        let mut used = EntitySet::with_capacity(function.values.len());
        used.extend(operands(function));
        Self {
            program,
            function,
            order,
            is_kernel: matches!(role, Role::Kernel),
            lanes,
            likely: LikelyStrides::of(function, order, &shapes, lanes.columns),
            shapes,
            used,
            homes: order.homes(function),
            down_column: (lanes.rows > 1 && matches!(role, Role::Kernel))
                .then(|| program.shapes(function, order, Lanes { columns: 1, ..lanes }, role)),
            next_values: order.next_values(function),
        }
    }

    /// The stride that a value is known or likely to have.
    pub fn likely_stride(&self, value: Value) -> Option<i64> {
        self.likely.shape(&self.shapes, value).stride()
    }

    /// Whether the active lanes of each column have the same value.
    pub fn is_common_to_rows(&self, value: Value) -> bool {
        self.down_column.as_ref().is_some_and(|shapes| shapes.get(value).is_uniform())
    }

    /// The innermost loop in which a value is defined.
    pub fn loop_of(&self, value: Value) -> Option<LoopSpan> {
        self.order.loops_around(self.homes[value]).next().map(|index| self.order.loops[index])
    }

    /// What each round adds to a parameter of a loop's header, if that is the same in every round.
    pub fn step_of(&self, counter: Value) -> Option<Value> {
        let next = &self.function[*self.next_values.get(&counter)?];
        let by = match (next.op, &next.args[..]) {
            (Op::Binary(BinaryOp::Add) | Op::PtrAdd, &[own, by] | &[by, own]) if own == counter => by,
            _ => return None,
        };
        (!self.loop_of(counter)?.contains(self.homes[by])).then_some(by)
    }
}
