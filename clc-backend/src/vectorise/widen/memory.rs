//! Loads and stores of global, constant and local memory, by the means that the access plan gives.

use clc_ir::{Access, BinaryOp, CastOp, Flags, Op, Type, UnaryOp, Value};

use super::address::Indexed;
use super::widener::{Mask, Rows, Wide, Widener};
use crate::analysis::{Direct, Group, Means, Record, Scattering, Transfer};
use crate::base::{MaskForm, is_local};

impl Widener<'_, '_, '_> {
    pub(super) fn access(&mut self, value: Value) {
        for transfer in self.accesses.led_by(value) {
            if let Some(leap) = &transfer.prefetch {
                self.prefetch(self.source[value].args[0], leap);
            }
            let make = |this: &mut Self| match &transfer.means {
                Means::Direct(direct, otherwise) => this.direct(transfer, direct, otherwise),
                Means::Scattered(scattering) => this.scattered(transfer, scattering),
                Means::PrivateWord | Means::PrivateScattered => {
                    this.private_access(transfer);
                    Vec::new()
                }
                Means::Scalar => {
                    this.shared_access(value);
                    Vec::new()
                }
            };
            let loaded = if transfer.is_common_to_rows { self.once_for_all_rows(make) } else { make(self) };
            for (&(member, _), vector) in transfer.members.iter().zip(loaded) {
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

    /// Gives what each member loads.
    fn direct(&mut self, transfer: &Transfer, direct: &Direct, otherwise: &Scattering) -> Vec<Value> {
        let (first, leader) = (transfer.members[0].0, &self.source[transfer.leader]);
        let pointer = leader.args[0];
        let scattered = |this: &mut Self| this.scattered(transfer, otherwise);
        let (mut rows, guard) = match direct {
            Direct::Exchanged(exchange) => (Rows::new(), Some(self.is_aligned(first, exchange))),
            Direct::Consecutive { .. } | Direct::Interleaved(_) => {
                let run = self.run(pointer);
                (run.rows, run.guard)
            }
        };
        rows.iter_mut().for_each(|row| *row = self.out.ptr_offset(*row, transfer.displacement));
        // Whole vectors are touched where fields interleave, so every lane must be active.
        let needs_all = matches!(direct, Direct::Interleaved(_))
            && (leader.op.has_effect() || !self.has_margin(self.source.ty(pointer), &rows));
        let all_active = self.mask.filter(|_| needs_all).map(|mask| self.all(mask));
        let usual = |this: &mut Self| match direct {
            &Direct::Consecutive { stride } => this.consecutive(first, &rows, stride).into_iter().collect(),
            &Direct::Interleaved(interleaving) => this.interleaved(&transfer.members, &rows, interleaving),
            Direct::Exchanged(exchange) => this.exchanged(first, exchange).into_iter().collect(),
        };
        let seldom_fails = all_active.is_none() && !self.analysed.likely.is_doubtful(pointer);
        match self.both(guard, all_active) {
            Some(condition) => self.either(condition, seldom_fails, usual, scattered),
            None => usual(self),
        }
    }

    /// Whether the inactive lanes' addresses are sure to be in this thread's scratch memory.
    pub(super) fn has_margin(&self, pointer: Type, rows: &[Value]) -> bool {
        rows.len() == 1 && is_local(pointer)
    }

    /// An access that steps by 0, or by one element up or down.
    fn consecutive(&mut self, access: Value, rows: &[Value], stride: i64) -> Option<Value> {
        let (inst, lanes) = (&self.source[access], self.lanes);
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

    fn scattered(&mut self, transfer: &Transfer, scattering: &Scattering) -> Vec<Value> {
        let records = match scattering {
            Scattering::Nearby => &[][..],
            // What seldom runs had better be short.
            _ if self.out.function[self.out.block].cold => &[],
            Scattering::Table(table) => return vec![self.look_up(transfer.leader, table)],
            Scattering::Records(records) => records,
        };
        let leader = &self.source[transfer.leader];
        let indexed = self.indexed(leader.args[0]);
        let at = Indexed { base: self.out.ptr_offset(indexed.base, transfer.displacement), ..indexed };
        let by_lanes = |this: &mut Self| this.lane_by_lane(&transfer.members, records, at);
        let counts_elements =
            self.out.ty(at.indices).element() == Type::I32 && u32::from(at.scale) == leader.ty.bytes();
        match scattering {
            Scattering::Nearby if counts_elements => self.load_nearby(leader.ty, at, by_lanes),
            Scattering::Nearby | Scattering::Table(_) | Scattering::Records(_) => by_lanes(self),
        }
    }

    fn lane_by_lane(&mut self, group: &Group, records: &[Record], at: Indexed) -> Vec<Value> {
        let mut loaded: Vec<Option<Value>> = vec![None; group.len()];
        self.move_records(group, records, at, &mut loaded);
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
}
