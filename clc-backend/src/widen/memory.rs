//! Loads and stores of global, constant and local memory, by the cheapest means that the addresses allow.

use clc_ir::{Access, AddressSpace, BinaryOp, CastOp, Flags, Op, Scalar, Type, UnaryOp, Value};

use super::access_groups::{Group, accessed_type};
use super::address::Indexed;
use super::interleaved::{self, Interleaving};
use super::records::Record;
use super::{Exchange, Leap, Mask, Rows, Table, Wide, Widener};
use crate::MaskForm;
use crate::shape::Shape;

impl Widener<'_, '_, '_> {
    pub(super) fn access(&mut self, value: Value) {
        let inst = &self.source[value];
        let pointer = inst.args[0];
        if self.source.ty(pointer).space() == Some(AddressSpace::Private) {
            return self.private_access(value);
        }
        if self.shape(pointer).is_uniform() || self.shape(value) != Shape::Varying && !inst.op.has_effect() {
            return self.shared_access(value);
        }
        let alone = vec![(value, 0)];
        let group = self.analysed.groups.get(value).unwrap_or(&alone);
        let leader = if inst.op.has_effect() { group[group.len() - 1] } else { group[0] };
        if leader.0 != value {
            return;
        }
        let stride = self.likely_stride(pointer);
        if let Some((leap, stride)) = Leap::find(self.analysed, value).zip(stride) {
            self.prefetch(&leap, stride);
        }
        for part in interleaved::split(group, stride, accessed_type(self.source, value).bytes()) {
            let lowest = part.iter().map(|&(_, offset)| offset).min().unwrap_or(0);
            let part = super::access_groups::from_lowest(part);
            let loaded = self.group_access(&part, pointer, lowest - leader.1, stride);
            for (&(member, _), vector) in part.iter().zip(loaded) {
                self.values[member] = Wide::varying(vector);
            }
        }
    }

    /// An access whose address is the same in all lanes, or a load whose address is the same along each row.
    fn shared_access(&mut self, value: Value) {
        let inst = &self.source[value];
        let rows = self.wide(inst.args[0]).rows;
        if let Some(&stored) = inst.args.get(1) {
            let stored = self.last_active(stored);
            self.out.push_with(inst.op, &[rows[0], stored], Type::VOID, inst.flags);
        } else {
            self.values[value] = Wide::from_rows(self.load_rows(&rows, inst.ty, inst.flags));
        }
    }

    /// A source value as the highest active lane has it.
    pub(super) fn last_active(&mut self, value: Value) -> Value {
        if self.shape(value).is_uniform() {
            return self.scalar(value);
        }
        let vector = self.vector(value);
        self.active_lane(vector)
    }

    /// The highest active lane of a vector.
    pub(super) fn active_lane(&mut self, vector: Value) -> Value {
        let Some(mask) = self.mask else { return self.out.extract(vector, self.width() - 1) };
        let bits = self.out.push(Op::MaskBits, &[mask], Type::I64);
        let zeros = self.out.unary(UnaryOp::LeadingZeros, bits);
        let lane = self.out.binary_constant(BinaryOp::Xor, zeros, 63);
        self.out.push(Op::Permute, &[vector, lane], self.out.ty(vector).element())
    }

    /// One scalar for each row. A row without active lanes reads the scratch memory instead.
    fn load_rows(&mut self, rows: &[Value], ty: Type, flags: Flags) -> Rows {
        let loads = rows.iter().enumerate().map(|(row, &address)| {
            let address = match self.mask {
                Some(mask) if rows.len() > 1 => {
                    let lanes = self.row_of(mask, row);
                    let any = self.any(lanes);
                    let harmless = self.out.cast(CastOp::Bitcast, self.site.frame.scratch, self.out.ty(address));
                    self.out.select(any, address, harmless)
                }
                _ => address,
            };
            self.out.push_with(Op::Load(Access { align: 1 }), &[address], ty, flags)
        });
        loads.collect()
    }

    /// Serves a group whose lowest member lies `displacement` from `pointer`. Gives what each member loads.
    fn group_access(&mut self, group: &Group, pointer: Value, displacement: i64, stride: Option<i64>) -> Vec<Value> {
        let first = group[0].0;
        let (size, is_store) =
            (i64::from(accessed_type(self.source, first).bytes()), self.source[first].op.has_effect());
        let scattered = |this: &mut Self| this.scattered(group, pointer, displacement);
        let Some(stride) = stride else {
            let small_memory = self.unit.program.aliasing.small_memory;
            let Some(exchange) = Exchange::find(self.analysed, first, small_memory).filter(|_| group.len() == 1) else {
                return scattered(self);
            };
            let is_aligned = self.is_aligned(first, &exchange);
            return self.either(
                is_aligned,
                true,
                |this| this.exchanged(first, &exchange).into_iter().collect(),
                scattered,
            );
        };
        let interleaving = Interleaving::of(group, stride, size, is_store, self.site.lanes);
        if interleaving.is_none() && stride.abs() != size && (stride != 0 || is_store) {
            return scattered(self);
        }

        let run = self.run(pointer);
        let rows: Rows = run.rows.iter().map(|&row| self.out.ptr_offset(row, displacement)).collect();
        // Whole vectors are touched where fields interleave, so every lane must be active.
        let all_active = match self.mask {
            Some(mask) if interleaving.is_some() && (is_store || !self.has_margin(self.source.ty(pointer), &rows)) => {
                Some(self.all(mask))
            }
            _ => None,
        };
        let direct = |this: &mut Self| match interleaving {
            Some(interleaving) => this.interleaved(group, &rows, interleaving),
            None => this.consecutive(first, &rows, stride).into_iter().collect(),
        };
        let seldom_fails = all_active.is_none() && !self.analysed.likely.is_doubtful(pointer);
        match self.both(run.guard, all_active) {
            Some(condition) => self.either(condition, seldom_fails, direct, scattered),
            None => direct(self),
        }
    }

    /// Whether the inactive lanes' addresses are sure to be in this thread's scratch memory.
    pub(super) fn has_margin(&self, pointer: Type, rows: &[Value]) -> bool {
        rows.len() == 1 && pointer.space() == Some(AddressSpace::Local)
    }

    /// An access that steps by 0, or by one element up or down.
    fn consecutive(&mut self, access: Value, rows: &[Value], stride: i64) -> Option<Value> {
        let (inst, lanes) = (&self.source[access], self.site.lanes);
        if stride == 0 {
            let loaded = self.load_rows(rows, inst.ty, inst.flags);
            return Some(self.spread(&loaded, 0));
        }
        let stored = inst.args.get(1).map(|&stored| self.vector(stored));
        let has_margin = self.has_margin(self.out.ty(rows[0]), rows);
        let mut loaded = Rows::new();
        for row in 0..usize::from(lanes.rows) {
            let part = |this: &mut Self, vector: Value| {
                let part = this.row_of(vector, row);
                if stride < 0 { this.reverse(part) } else { part }
            };
            let address = self.out.ptr_offset(rows[row % rows.len()], stride.min(0) * i64::from(lanes.columns - 1));
            let mask = self.mask.map(|mask| part(self, mask));
            if let Some(stored) = stored {
                let stored = part(self, stored);
                self.store_vector(address, stored, mask, has_margin, inst.flags);
            } else {
                let vector = self.load_vector(
                    inst.ty.with_lanes(lanes.columns),
                    address,
                    mask.filter(|_| !has_margin),
                    inst.flags,
                );
                loaded.push(if stride < 0 { self.reverse(vector) } else { vector });
            }
        }
        stored.is_none().then(|| self.out.build(&loaded))
    }

    fn reverse(&mut self, vector: Value) -> Value {
        let picks: Vec<u64> = (0..self.out.ty(vector).lanes.into()).rev().collect();
        self.out.shuffle(vector, vector, &picks)
    }

    pub(super) fn load_vector(&mut self, ty: Type, address: Value, mask: Mask, flags: Flags) -> Value {
        match mask {
            Some(mask) => self.out.push_with(Op::MaskedLoad(Access { align: 1 }), &[address, mask], ty, flags),
            None => self.out.push_with(Op::Load(Access { align: 1 }), &[address], ty, flags),
        }
    }

    /// With `is_own`, the inactive lanes' memory is this thread's, and may be written back as it was.
    pub(super) fn store_vector(&mut self, address: Value, vector: Value, mask: Mask, is_own: bool, flags: Flags) {
        let access = Access { align: 1 };
        match mask {
            Some(mask) if !is_own || self.unit.program.target.masks == MaskForm::Registers => {
                self.out.push_with(Op::MaskedStore(access), &[address, vector, mask], Type::VOID, flags);
            }
            _ => {
                let merged = self.blend(mask, vector, |out| out.load(out.ty(vector), address, 1));
                self.out.push_with(Op::Store(access), &[address, merged], Type::VOID, flags);
            }
        }
    }

    fn scattered(&mut self, group: &Group, pointer: Value, displacement: i64) -> Vec<Value> {
        let is_cold = self.out.function[self.out.block].cold;
        let table = |&(member, _): &(Value, i64)| Table::find(self.analysed, self.unit.program, member);
        // The addresses of a group's later members are not worked out yet.
        if let Some(table) = table(&group[0]).filter(|_| group.len() == 1 && displacement == 0 && !is_cold) {
            return vec![self.look_up(group[0].0, &table)];
        }
        let indexed = self.indexed(pointer);
        let at = Indexed { base: self.out.ptr_offset(indexed.base, displacement), ..indexed };
        let (size, is_store) =
            (accessed_type(self.source, group[0].0).bytes(), self.source[group[0].0].op.has_effect());
        let records = if is_cold { Vec::new() } else { Record::find(group, size, is_store) };
        let mut loaded: Vec<Option<Value>> = vec![None; group.len()];
        self.move_records(group, &records, at, &mut loaded);
        let mask = self.mask_vector(self.mask);
        for (index, (&(member, offset), loaded)) in group.iter().zip(&mut loaded).enumerate() {
            if records.iter().any(|record| record.has(index)) {
                continue;
            }
            let inst = &self.source[member];
            let (base, scale) = (self.out.ptr_offset(at.base, offset), at.scale);
            if let Some(&stored) = inst.args.get(1) {
                let args = [base, at.indices, self.vector(stored), mask];
                self.out.push_with(Op::Scatter { scale }, &args, Type::VOID, inst.flags);
            } else {
                let args = [base, at.indices, mask];
                *loaded = Some(self.out.push_with(Op::Gather { scale }, &args, self.wide_type(inst.ty), inst.flags));
            }
        }
        loaded.into_iter().flatten().collect()
    }

    /// The address of one lane.
    pub(super) fn lane_address(&mut self, base: Value, index: Value, scale: u8) -> Value {
        let index = self.out.resize(index, Scalar::I64, true);
        let bytes = self.out.binary_constant(BinaryOp::Mul, index, scale.into());
        self.out.ptr_add(base, bytes)
    }
}
