//! Widens control flow: masks for blocks, blends for their parameters, and the branches that remain.

use clc_ir::{BinaryOp, Block, Builder, Edge, Op, SecondaryMap, Terminator, Type, UnaryOp, Value};

use super::widener::{Mask, Wide, Widener};
use crate::analysis::{Linearised, OrderPlace, Shape, Step};

/// A slot that holds one value of the widened function.
#[derive(Clone, Copy)]
struct Cell {
    address: Value,
    ty: Type,
}

impl Cell {
    fn new(out: &mut Builder, ty: Type) -> Self {
        Self { address: out.function.add_slot(ty.bytes(), 1, None), ty }
    }

    fn get(self, out: &mut Builder) -> Value {
        out.load(self.ty, self.address, 1)
    }

    fn set(self, out: &mut Builder, value: Value) {
        out.store(self.address, value, 1);
    }

    fn forget(self, out: &mut Builder) {
        let undefined = out.function.undef(self.ty);
        self.set(out, undefined);
    }
}

/// The cells of a source value: one for each row, or one for its vector.
#[derive(Clone, Default)]
struct Cells {
    rows: Vec<Cell>,
    vector: Option<Cell>,
}

impl Cells {
    fn get(&self, out: &mut Builder) -> Wide {
        Wide {
            rows: self.rows.iter().map(|row| row.get(out)).collect(),
            vector: self.vector.map(|vector| vector.get(out)),
        }
    }
}

struct Flow {
    steps: Vec<Step>,
    /// Where each place's code starts.
    starts: Vec<Block>,
    /// For the places that own a mask: the lanes that have arrived.
    arrived: Vec<Option<Cell>>,
    masks: Vec<Mask>,
    params: SecondaryMap<Value, Cells>,
    result: Option<Cell>,
}

impl Widener<'_, '_, '_> {
    pub(super) fn blocks(&mut self) -> Option<Value> {
        let order = self.analysed.order;
        let mut flow = self.plan();
        self.out.jump(flow.starts[0], &[]);
        for place in 0..order.exit() {
            self.out.block = flow.starts[place];
            match (order.block(place), flow.steps[place].next.first()) {
                (Some(block), _) => self.block(&mut flow, place, block),
                (None, Some(&next)) => self.out.jump(flow.starts[next], &[]),
                (None, None) => {}
            }
        }
        self.out.block = flow.starts[order.exit()];
        flow.result.map(|result| result.get(self.out))
    }

    fn plan(&mut self) -> Flow {
        let order = self.analysed.order;
        let Linearised(steps) = Linearised::of(self.source, order, &self.analysed.shapes, &self.unit.program.target);
        let (mask_type, result_type) = (self.wide_type(Type::BOOL), self.wide_type(self.source.result));
        let mut flow = Flow {
            starts: (0..order.len()).map(|_| self.out.function.add_block()).collect(),
            arrived: vec![None; order.len()],
            masks: vec![self.site.mask; order.len()],
            params: SecondaryMap::new(),
            result: (self.source.result != Type::VOID).then(|| Cell::new(self.out, result_type)),
            steps,
        };
        for (place, block) in order.blocks().skip(1) {
            if flow.steps[place].mask == place {
                flow.arrived[place] = Some(Cell::new(self.out, mask_type));
            }
            for &param in &self.source[block].params {
                flow.params[param] = self.variables(param);
            }
        }
        flow
    }

    fn variables(&mut self, value: Value) -> Cells {
        let (shape, ty) = (self.shape(value), self.source.ty(value));
        let rows = match shape {
            Shape::VARYING => 0,
            _ if shape.is_per_row() => self.lanes.rows,
            _ => 1,
        };
        let wide_type = self.wide_type(ty);
        Cells {
            rows: (0..rows).map(|_| Cell::new(self.out, ty)).collect(),
            vector: shape.stride().is_none().then(|| Cell::new(self.out, wide_type)),
        }
    }

    fn block(&mut self, flow: &mut Flow, place: OrderPlace, block: Block) {
        let data = &self.source[block];
        let step = flow.steps[place].clone();
        if let Some(arrived) = flow.arrived[place] {
            flow.masks[place] = Some(arrived.get(self.out));
        }
        self.mask = flow.masks[step.mask];
        if let (Some(skip), Some(mask)) = (step.skip, self.mask) {
            let (body, any) = (self.out.function.add_block(), self.any(mask));
            self.out.branch(any, body, flow.starts[skip]);
            self.out.block = body;
        }
        self.out.function[self.out.block].cold = data.cold;
        self.out.function[self.out.block].unroll = data.unroll;
        if place != 0 {
            for &param in &data.params {
                self.values[param] = flow.params[param].get(self.out);
            }
        }
        for &value in &data.insts {
            self.instruction(value);
        }
        self.reset_children(flow, place);
        self.terminator(flow, place, &step, &data.terminator);
    }

    /// No lane has yet reached the blocks that this one dominates, whatever happened in a loop's last round.
    fn reset_children(&mut self, flow: &Flow, place: OrderPlace) {
        let order = self.analysed.order;
        for (child, block) in order.children(place).filter_map(|child| Some((child, order.block(child)?))) {
            if let Some(arrived) = flow.arrived[child] {
                let none = self.out.constant(arrived.ty, 0);
                arrived.set(self.out, none);
            }
            if self.width() > 1 && !order.is_header(child) {
                for variables in self.source[block].params.iter().map(|&param| &flow.params[param]) {
                    variables.rows.iter().chain(&variables.vector).for_each(|variable| variable.forget(self.out));
                }
            }
        }
    }

    fn terminator(&mut self, flow: &Flow, place: OrderPlace, step: &Step, terminator: &Terminator) {
        match terminator {
            Terminator::Jump(edge) => self.whole_edge(flow, place, step, edge, step.next[0]),
            Terminator::Branch(condition, edges) if self.analysed.shapes.divergence.is_branch(place) => {
                let taken = self.vector(*condition);
                let not_taken = self.out.unary(UnaryOp::Not, taken);
                let mut going_round = None;
                for (edge, lanes) in edges.iter().zip([taken, not_taken]) {
                    let lanes = self.mask.map_or(lanes, |mask| self.out.binary(BinaryOp::And, mask, lanes));
                    self.send(flow, edge, Some(lanes), true);
                    if self.analysed.order.place(edge.block) <= place {
                        going_round = Some((edge.block, lanes));
                    }
                }
                match going_round {
                    Some((header, lanes)) => self.repeat_while(flow, header, lanes, step.next[0]),
                    None => self.out.jump(flow.starts[step.next[0]], &[]),
                }
            }
            Terminator::Branch(condition, edges) => {
                let condition = self.scalar(*condition);
                let sides = [(); 2].map(|()| self.out.function.add_block());
                self.out.branch(condition, sides[0], sides[1]);
                for ((edge, side), &next) in edges.iter().zip(sides).zip(&step.next) {
                    self.out.block = side;
                    self.out.function[side].cold = self.source[edge.block].cold;
                    self.whole_edge(flow, place, step, edge, next);
                }
            }
            Terminator::Return(result) => {
                if let (&Some(result), Some(variable)) = (result, flow.result) {
                    let result = self.vector(result);
                    variable.set(self.out, result);
                }
                self.out.jump(flow.starts[step.next[0]], &[]);
            }
            Terminator::Unreachable => self.out.jump(flow.starts[step.next[0]], &[]),
        }
    }

    /// An edge that all of the block's lanes take.
    fn whole_edge(&mut self, flow: &Flow, place: OrderPlace, step: &Step, edge: &Edge, next: OrderPlace) {
        self.send(flow, edge, self.mask, step.may_be_empty);
        let target = self.analysed.order.place(edge.block);
        match self.mask {
            _ if target > place => self.out.jump(flow.starts[next], &[]),
            Some(lanes) if step.may_be_empty => self.repeat_while(flow, edge.block, lanes, next),
            _ => self.out.jump(flow.starts[target], &[]),
        }
    }

    fn repeat_while(&mut self, flow: &Flow, header: Block, lanes: Value, end: OrderPlace) {
        let any = self.any(lanes);
        self.out.branch(any, flow.starts[self.analysed.order.place(header)], flow.starts[end]);
    }

    /// Records that `lanes` take an edge, with its arguments.
    fn send(&mut self, flow: &Flow, edge: &Edge, lanes: Mask, may_be_empty: bool) {
        let target = self.analysed.order.place(edge.block);
        let is_header = self.analysed.order.is_header(target);
        if let Some(arrived) = flow.arrived[target] {
            let mut lanes = self.mask_vector(lanes);
            if !is_header {
                let earlier = arrived.get(self.out);
                lanes = self.out.binary(BinaryOp::Or, earlier, lanes);
            }
            arrived.set(self.out, lanes);
        }
        // The lanes that miss a loop's back edge have left the loop, with all that they need of it.
        let is_join = self.analysed.shapes.divergence.is_join(target);
        let others_arrive = !is_header && (is_join || may_be_empty && flow.steps[target].predecessors > 1);
        for (&param, &arg) in self.source[edge.block].params.iter().zip(&edge.args) {
            if self.source[arg].op != Op::Undef {
                self.assign(&flow.params[param], arg, self.shape(param), lanes.filter(|_| others_arrive));
            }
        }
    }

    /// Sets the variables in `lanes` alone. Scalars are set if there is any such lane.
    fn assign(&mut self, variables: &Cells, value: Value, shape: Shape, lanes: Mask) {
        let wide = self.convert(value, shape);
        let any = lanes.filter(|_| !wide.rows.is_empty()).map(|lanes| self.any(lanes));
        let vector = variables.vector.zip(wide.vector).map(|(variable, new)| (variable, new, lanes));
        let rows = variables.rows.iter().zip(wide.rows).map(|(&variable, new)| (variable, new, any));
        for (variable, new, condition) in rows.chain(vector) {
            let new = self.blend(condition, new, |out| variable.get(out));
            variable.set(self.out, new);
        }
    }
}
