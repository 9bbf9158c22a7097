//! Prints types, functions and modules.

use std::fmt::{self, Display, Formatter, Write};

use super::names::{FLAGS, OPS, QUERIES, SCALARS};
use crate::{
    Block, Edge, EntityRef, EntitySet, Function, HostCall, Inline, Module, Op, Query, Scalar, SecondaryMap, Slot,
    Terminator, Type, Unroll, Value,
};

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(SCALARS.iter().find(|entry| entry.1 == self.scalar).map_or("?", |entry| entry.0))?;
        if self.is_vector() { write!(out, "x{}", self.lanes) } else { Ok(()) }
    }
}

fn write_lane(out: &mut Formatter, scalar: Scalar, bits: u64) -> fmt::Result {
    match scalar {
        Scalar::F32 if f32::from_bits(bits as u32).is_finite() => write!(out, "{:?}", f32::from_bits(bits as u32)),
        Scalar::F64 if f64::from_bits(bits).is_finite() => write!(out, "{:?}", f64::from_bits(bits)),
        Scalar::Bool => write!(out, "{bits}"),
        _ if !scalar.is_float() && scalar.sign_extend(bits).unsigned_abs() < 1 << 24 => {
            write!(out, "{}", scalar.sign_extend(bits))
        }
        _ => write!(out, "{bits:#x}"),
    }
}

fn write_list<T>(
    out: &mut Formatter,
    [open, separator, close]: [&str; 3],
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Formatter, T) -> fmt::Result,
) -> fmt::Result {
    let mut any = false;
    for item in items {
        out.write_str(if std::mem::replace(&mut any, true) { separator } else { open })?;
        write(out, item)?;
    }
    if any { out.write_str(close) } else { Ok(()) }
}

struct Printer<'f> {
    function: &'f Function,
    /// The numbers to print, where they are not the entities' own.
    values: SecondaryMap<Value, Option<usize>>,
    blocks: SecondaryMap<Block, Option<usize>>,
}

impl<'f> Printer<'f> {
    fn new(function: &'f Function) -> Self {
        Self { function, values: SecondaryMap::new(), blocks: SecondaryMap::new() }
    }

    fn renumber(&mut self, order: &[Block]) {
        let mut numbers = 0..;
        for (number, &block) in order.iter().enumerate() {
            self.blocks[block] = Some(number);
            let data = &self.function[block];
            for &value in data.params.iter().chain(&data.insts).filter(|&&value| self.function.ty(value) != Type::VOID)
            {
                self.values[value] = numbers.next();
            }
        }
    }

    fn operand(&self, out: &mut Formatter, value: Value, implied: Type) -> fmt::Result {
        let Some(inst) = self.function.values.get(value) else { return write!(out, "{value}") };
        match inst.op {
            Op::Const(bits) => write_lane(out, inst.ty.scalar, bits)?,
            Op::ConstLanes(list) => {
                write_list(out, ["[", " ", "]"], self.function.lanes(list).iter(), |out, &bits| {
                    write_lane(out, inst.ty.scalar, bits)
                })?
            }
            Op::Undef => out.write_str("undef")?,
            Op::GlobalAddress(global) => write!(out, "{global}")?,
            Op::SlotAddress(slot) => return write!(out, "{slot}"),
            _ => return write!(out, "v{}", self.values[value].unwrap_or(value.index())),
        }
        if inst.ty == implied { Ok(()) } else { write!(out, ":{}", inst.ty) }
    }

    fn definition(&self, out: &mut Formatter, value: Value) -> fmt::Result {
        let ty = self.function.ty(value);
        self.operand(out, value, ty)?;
        write!(out, ": {ty}")
    }

    fn op(&self, out: &mut Formatter, op: Op) -> fmt::Result {
        if let Some((name, _)) = OPS.iter().find(|entry| entry.1 == op) {
            return out.write_str(name);
        }
        match op {
            Op::Extract(lane) => write!(out, "extract {lane}"),
            Op::Insert(lane) => write!(out, "insert {lane}"),
            Op::Shuffle(list) => {
                write_list(out, ["shuffle [", " ", "]"], self.function.lanes(list).iter(), |out, &n| {
                    if n == u64::MAX { out.write_char('_') } else { write!(out, "{n}") }
                })
            }
            Op::Load(access) => write!(out, "load {}", access.align),
            Op::Store(access) => write!(out, "store {}", access.align),
            Op::MaskedLoad(access) => write!(out, "masked_load {}", access.align),
            Op::MaskedStore(access) => write!(out, "masked_store {}", access.align),
            Op::Copy { bytes, align } => write!(out, "copy {bytes} {align}"),
            Op::Zero { bytes, align } => write!(out, "zero {bytes} {align}"),
            Op::Element { shift } => write!(out, "element {shift}"),
            Op::Gather { scale } => write!(out, "gather {scale}"),
            Op::Scatter { scale } => write!(out, "scatter {scale}"),
            Op::Call(callee) => write!(out, "call {callee}"),
            Op::HostCall(call) => write!(out, "host_call {call}"),
            Op::SubGroup(op) => write!(out, "sub_group {op:?}"),
            Op::Query(Query::Limit(number)) => write!(out, "limit {number}"),
            Op::LoadCarried(number) => write!(out, "load_carried {number}"),
            Op::StoreCarried(number) => write!(out, "store_carried {number}"),
            _ => {
                let mut queries = QUERIES.iter().flat_map(|entry| (0..3).map(move |dimension| (entry, dimension)));
                match queries.find(|((_, query), dimension)| Op::Query(query(*dimension)) == op) {
                    Some(((name, _), dimension)) => write!(out, "{name} {dimension}"),
                    None => write!(out, "{op:?}"),
                }
            }
        }
    }

    fn inst(&self, out: &mut Formatter, value: Value) -> fmt::Result {
        let inst = &self.function[value];
        if inst.ty != Type::VOID {
            self.definition(out, value)?;
            out.write_str(" = ")?;
        }
        self.op(out, inst.op)?;
        for (name, _) in FLAGS.iter().filter(|entry| inst.flags.contains(entry.1)) {
            write!(out, " {name}")?;
        }
        write_list(out, [" ", ", ", ""], &inst.args, |out, &arg| self.operand(out, arg, inst.ty))
    }

    fn label(&self, out: &mut Formatter, block: Block) -> fmt::Result {
        write!(out, "b{}", self.blocks[block].unwrap_or(block.index()))
    }

    fn edge(&self, out: &mut Formatter, edge: &Edge) -> fmt::Result {
        self.label(out, edge.block)?;
        write_list(out, ["(", ", ", ")"], edge.args.iter().enumerate(), |out, (index, &arg)| {
            let param = self.function[edge.block].params.get(index);
            self.operand(out, arg, param.map_or(Type::VOID, |&param| self.function.ty(param)))
        })
    }

    fn block(&self, out: &mut Formatter, block: Block) -> fmt::Result {
        let data = &self.function[block];
        self.label(out, block)?;
        write_list(out, ["(", ", ", ")"], &data.params, |out, &param| self.definition(out, param))?;
        if data.cold {
            out.write_str(" cold")?;
        }
        match data.unroll {
            Unroll::Auto => {}
            Unroll::Never => out.write_str(" unroll never")?,
            Unroll::Fully => out.write_str(" unroll fully")?,
            Unroll::Leftover => out.write_str(" unroll leftover")?,
            Unroll::By(count) => write!(out, " unroll {count}")?,
        }
        out.write_str(":\n  ")?;
        for &value in &data.insts {
            self.inst(out, value)?;
            out.write_str("\n  ")?;
        }
        match &data.terminator {
            Terminator::Jump(_) => out.write_str("jump ")?,
            Terminator::Branch(condition, _) => {
                out.write_str("branch ")?;
                self.operand(out, *condition, Type::BOOL)?;
                out.write_str(", ")?;
            }
            Terminator::Return(None) => out.write_str("return")?,
            Terminator::Return(Some(value)) => {
                out.write_str("return ")?;
                self.operand(out, *value, self.function.result)?;
            }
            Terminator::Unreachable => out.write_str("unreachable")?,
        }
        write_list(out, ["", ", ", ""], data.terminator.edges(), |out, edge| self.edge(out, edge))?;
        out.write_char('\n')
    }
}

/// One instruction, for messages.
pub(crate) struct InstText<'f>(pub &'f Function, pub Value);

impl Display for InstText<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        Printer::new(self.0).inst(out, self.1)
    }
}

/// An invalid function must print too, so an operand may not exist.
fn used_slots(function: &Function, order: &[Block]) -> EntitySet<Slot> {
    let mut used = EntitySet::new();
    for data in order.iter().map(|&block| &function[block]) {
        let args = data.insts.iter().flat_map(|&value| function[value].args.iter().copied());
        for value in args.chain(data.terminator.operands()) {
            if let Some(Op::SlotAddress(slot)) = function.values.get(value).map(|inst| inst.op) {
                used.insert(slot);
            }
        }
    }
    used
}

impl Display for Function {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let order = self.reverse_postorder();
        let mut printer = Printer::new(self);
        if out.alternate() {
            printer.renumber(&order);
        }
        let inline = match self.inline {
            Inline::Auto => "",
            Inline::Always => " inline",
            Inline::Never => " noinline",
        };
        writeln!(out, "fn {} -> {}{inline} {{", self.name, self.result)?;
        let used = used_slots(self, &order);
        for (slot, data) in self.slots.iter().filter(|&(slot, _)| used.contains(slot)) {
            write!(out, "  {slot}: {} align {}", data.bytes, data.align)?;
            data.name.iter().try_for_each(|name| write!(out, " // {name}"))?;
            out.write_char('\n')?;
        }
        order.iter().try_for_each(|&block| printer.block(out, block))?;
        out.write_str("}\n")
    }
}

impl Display for Module {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        for (id, global) in &self.globals {
            let name: String = global.name.chars().filter(|&c| c.is_alphanumeric() || c == '_' || c == '.').collect();
            let name = if name.is_empty() { "_" } else { &name };
            write!(out, "global {id} {} {name} {} align {}", Type::ptr(global.space), global.bytes, global.align)?;
            write_list(out, [" = ", " ", ""], global.contents.chunks(4), |out, bytes| {
                bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"))
            })?;
            for relocation in &global.relocations {
                write!(out, ", {} {} {}", relocation.offset, relocation.target, relocation.addend)?;
            }
            out.write_char('\n')?;
        }
        for (id, call) in &self.host_calls {
            match call {
                HostCall::Printf { arguments } => {
                    write!(out, "printf {id}")?;
                    arguments.iter().try_for_each(|ty| write!(out, " {ty}"))?;
                }
                HostCall::Fault => write!(out, "fault {id}")?,
                HostCall::Note(note) => write!(out, "// {id}: {note:?}")?,
            }
            out.write_char('\n')?;
        }
        for (id, function) in &self.functions {
            let is_kernel = self.kernels.iter().any(|kernel| kernel.function == id);
            writeln!(out, "\n// {id}{}", if is_kernel { ", a kernel" } else { "" })?;
            Display::fmt(function, out)?;
        }
        Ok(())
    }
}
