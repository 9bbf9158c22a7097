//! Calls that were not inlined. A callee is widened once for each way that it is called, and finds its arguments, its
//! mask and the work-items' ids in scratch memory of its own, where it also leaves its result.

use clc_ir::{Builder, EntityRef, FuncId, Function, Op, Scalar, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use super::instances::{Instance, Signature};
use super::widener::{Ids, Rows, Site, Unit, Wide, Widener, widen};
use crate::analysis::{Analysed, Order, Role, Shape};
use crate::base::{Frame, Lanes};

/// Past this many instances of a function, arguments other than uniform pointers are all taken as varying.
const MAX_INSTANCES: usize = 3;

impl Unit<'_> {
    /// Widens every instance that has been asked for, and those that they ask for.
    pub fn widen_callees(&mut self, sources: &[(FuncId, Function)]) -> Vec<Function> {
        let sources: FxHashMap<FuncId, &Function> = sources.iter().map(|(id, function)| (*id, function)).collect();
        let mut functions = Vec::new();
        while let Some(instance) = self.callees.instances.get(functions.len()).cloned() {
            functions.push(self.widen_instance(&instance, sources[&instance.signature.callee]));
        }
        functions
    }

    fn widen_instance(&mut self, instance: &Instance, source: &Function) -> Function {
        let Signature { callee, lanes, is_masked, ref shapes } = instance.signature;
        let mut function = Function::new(&*source.name, &[Frame::CONTEXT, Frame::SCRATCH, Frame::SCRATCH], Type::VOID);
        let (entry, params) = (function.entry, function.params().to_vec());
        let frame = Frame { context: params[0], scratch: params[1] };
        let out = &mut Builder::new(&mut function, entry);
        let mut passed = instance.cells.iter().map(|&(ty, offset)| {
            let cell = frame.scratch_at(out, offset);
            out.load(ty, cell, 1)
        });
        let mut take = |count: u16| passed.by_ref().take(count.into()).collect::<Rows>();

        let mask = take(is_masked.into()).pop();
        let mut ids = Ids::default();
        if self.program.summaries[callee].queries.has_ids() {
            for rows in ids.global.iter_mut().chain(&mut ids.local).chain(&mut ids.group) {
                *rows = take(lanes.rows);
            }
            ids.global[0].truncate(1);
            ids.local[0].truncate(1);
            ids.group.iter_mut().for_each(|rows| rows.truncate(1));
        }
        let arguments: Vec<Wide> = (shapes.iter())
            .map(|&shape| match shape {
                Shape::VARYING => Wide::varying(take(1)[0]),
                _ => Wide::from_rows(take(if shape.is_per_row() { lanes.rows } else { 1 })),
            })
            .collect();

        let item = out.function.undef(Type::I64);
        let carried = &FxHashMap::default();
        let site = Site { frame, lanes, mask, ids, private_memory: params[2], item, params: &arguments, carried };
        let order = Order::of(source);
        let analysed = Analysed::new(self.program, source, &order, lanes, Role::Callee(shapes));
        if let Some(result) = widen(out, self, &analysed, &site) {
            let cell = frame.scratch_at(out, instance.result);
            out.store(cell, result, 1);
        }
        out.terminate(Terminator::Return(None));
        function
    }
}

impl Widener<'_, '_, '_> {
    pub(super) fn call(&mut self, value: Value, callee: FuncId) -> Wide {
        let (inst, site) = (&self.source[value], self.site);
        let signature = self.signature(callee, &inst.args);
        let mut passed: Vec<Value> = self.mask.into_iter().collect();
        if self.unit.program.summaries[callee].queries.has_ids() {
            for rows in site.ids.global.iter().chain(&site.ids.local).chain(&site.ids.group) {
                passed.extend((0..usize::from(site.lanes.rows)).map(|row| rows[row % rows.len()]));
            }
        }
        for (&arg, &shape) in inst.args.iter().zip(&signature.shapes) {
            let wide = self.convert(arg, shape);
            passed.extend(wide.rows.into_iter().chain(wide.vector));
        }

        let result_type = self.wide_type(inst.ty);
        let instance = self.instance(signature, &passed, result_type);
        for (&value, &(_, offset)) in passed.iter().zip(&instance.cells) {
            let cell = site.frame.scratch_at(self.out, offset);
            self.out.store(cell, value, 1);
        }
        self.out.push(
            Op::Call(instance.id),
            &[site.frame.context, site.frame.scratch, site.private_memory],
            Type::VOID,
        );
        if inst.ty.scalar == Scalar::Void {
            return Wide::default();
        }
        let cell = site.frame.scratch_at(self.out, instance.result);
        let result = self.out.load(result_type, cell, 1);
        match self.shape(value) {
            Shape::VARYING => Wide::varying(result),
            _ if self.width() == 1 => Wide::uniform(result),
            _ => Wide::uniform(self.active_lane(result)),
        }
    }

    fn signature(&self, callee: FuncId, args: &[Value]) -> Signature {
        let lanes = self.lanes;
        let with = |keep: &dyn Fn(Value) -> bool| {
            let shape = |&arg: &Value| if keep(arg) || lanes == Lanes::ONE { self.shape(arg) } else { Shape::VARYING };
            Signature { callee, lanes, is_masked: self.mask.is_some(), shapes: args.iter().map(shape).collect() }
        };
        let exact = with(&|arg| self.shape(arg).stride().is_some() && !self.source.ty(arg).scalar.is_float());
        let callees = &self.unit.callees;
        if callees.by_signature.contains_key(&exact)
            || callees.counts.get(&callee).is_none_or(|&count| count < MAX_INSTANCES)
        {
            return exact;
        }
        with(&|arg| self.shape(arg).is_uniform() && self.source.ty(arg).scalar.is_ptr())
    }

    fn instance(&mut self, signature: Signature, passed: &[Value], result: Type) -> Instance {
        let Unit { callees, scratch, .. } = &mut *self.unit;
        let index = *callees.by_signature.entry(signature).or_insert_with_key(|signature| {
            let mut reserve = |ty: Type| scratch.reserve(ty.bytes() as usize, 8);
            let cells = passed.iter().map(|&value| self.out.ty(value)).map(|ty| (ty, reserve(ty))).collect();
            let id = FuncId::new(callees.instances.len() + 1);
            callees.instances.push(Instance { id, signature: signature.clone(), cells, result: reserve(result) });
            *callees.counts.entry(signature.callee).or_default() += 1;
            callees.instances.len() - 1
        });
        callees.instances[index].clone()
    }
}
