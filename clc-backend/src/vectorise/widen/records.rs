//! Neighbouring fields at addresses that follow no pattern. Each lane moves its fields at once, as a record of 8 or 16
//! bytes, and shuffles lead between the records and a vector for each field.

use clc_ir::{BinaryOp, CastOp, Comparison, Op, Type, Value};

use super::address::Indexed;
use super::widener::Widener;
use crate::analysis::{Group, RECORD_BYTES, Record};
use crate::base::accessed_type;

impl Widener<'_, '_, '_> {
    /// `at` has the addresses of the group's lowest member. What a member loads goes to its place in `loaded`.
    pub(super) fn move_records(
        &mut self,
        group: &Group,
        records: &[Record],
        at: Indexed,
        loaded: &mut [Option<Value>],
    ) {
        let (element, is_store) = (accessed_type(self.source, group[0].0), self.source[group[0].0].op.has_effect());
        let mut addresses = Vec::new();
        for record in records {
            let count = record.members.len() as u16;
            let is_whole = element.bytes() * u32::from(count) == RECORD_BYTES;
            if is_whole && addresses.is_empty() {
                addresses = if is_store { self.store_addresses(at) } else { self.load_addresses(at) };
            }
            // Records alternate between registers, so that no shuffle has to cross a 128-bit part.
            let parts = (self.unit.program.target.register_bits as u16 / 128).min(self.width() / count);
            let lane_at = |place: u16| match is_whole {
                true => place - place % (count * parts) + place % parts * count + place / parts % count,
                false => place,
            };
            let lanes: Vec<u16> = (0..self.width()).map(lane_at).collect();
            let addresses: Vec<Value> = match is_whole {
                true => {
                    lanes.iter().map(|&lane| self.out.ptr_offset(addresses[usize::from(lane)], record.start)).collect()
                }
                false => Vec::new(),
            };
            let at = Indexed { base: self.out.ptr_offset(at.base, record.start), ..at };
            if is_store {
                let stores = record.members.iter().flatten().map(|&member| group[member].0);
                let all = self.join_records(&stores.collect::<Vec<_>>(), element, &lanes);
                self.store_records(all, &addresses, at);
                continue;
            }
            let all = self.load_records(element.with_lanes(count), &addresses, at);
            for (field, member) in (0..).zip(&record.members).filter_map(|(field, &member)| Some((field, member?))) {
                let mut picks = vec![0; lanes.len()];
                (0..)
                    .zip(&lanes)
                    .for_each(|(place, &lane)| picks[usize::from(lane)] = place * u64::from(count) + field);
                let vector = self.out.shuffle(all, all, &picks);
                loaded[member] = Some(self.as_result(group[member].0, vector));
            }
        }
    }

    /// What the stores write, as the records of `lanes` one after another.
    fn join_records(&mut self, stores: &[Value], element: Type, lanes: &[u16]) -> Value {
        let (all, width) = (self.stored_fields(stores, element), u64::from(self.width()));
        let record = |&lane: &u16| (0..stores.len() as u64).map(move |field| field * width + u64::from(lane));
        self.out.shuffle(all, all, &lanes.iter().flat_map(record).collect::<Vec<_>>())
    }

    /// Without `addresses`, each record is one 64-bit lane of a gather.
    fn load_records(&mut self, record: Type, addresses: &[Value], at: Indexed) -> Value {
        if addresses.is_empty() {
            let args = [at.base, at.indices, self.mask_vector(self.mask)];
            let pairs = self.out.push(Op::Gather { scale: at.scale }, &args, self.wide_type(Type::I64));
            return self.out.cast(CastOp::Bitcast, pairs, self.wide_type(record));
        }
        // Legal vectors have at least four lanes.
        let words: Vec<Value> = addresses.iter().map(|&from| self.out.load(Type::F32.with_lanes(4), from, 1)).collect();
        let words = self.out.build(&words);
        self.out.cast(CastOp::Bitcast, words, self.wide_type(record))
    }

    fn store_records(&mut self, all: Value, addresses: &[Value], at: Indexed) {
        if addresses.is_empty() {
            let pairs = self.out.cast(CastOp::Bitcast, all, self.wide_type(Type::I64));
            let args = [at.base, at.indices, pairs, self.mask_vector(self.mask)];
            self.out.push(Op::Scatter { scale: at.scale }, &args, Type::VOID);
            return;
        }
        let words = self.out.cast(CastOp::Bitcast, all, self.wide_type(Type::F32.with_lanes(4)));
        for (place, &address) in (0..).zip(addresses) {
            let record = self.slice(words, 4 * place, 4);
            self.out.store(address, record, 1);
        }
    }

    /// Inactive lanes read an active lane's record.
    fn load_addresses(&mut self, at: Indexed) -> Vec<Value> {
        let Some(mask) = self.mask else { return self.lane_addresses(at) };
        let active = self.active_lane(at.indices);
        let active = self.out.splat(active, self.width());
        let indices = self.out.select(mask, at.indices, active);
        self.lane_addresses(Indexed { indices, ..at })
    }

    /// Inactive lanes write to the margin of the scratch memory.
    fn store_addresses(&mut self, at: Indexed) -> Vec<Value> {
        let mut addresses = self.lane_addresses(at);
        let Some(mask) = self.mask else { return addresses };
        let bits = self.out.push(Op::MaskBits, &[mask], Type::I64);
        let harmless = self.out.cast(CastOp::Bitcast, self.site.frame.scratch, self.out.ty(at.base));
        for (lane, address) in addresses.iter_mut().enumerate() {
            let bit = self.out.binary_constant(BinaryOp::And, bits, 1 << lane);
            let is_active = self.out.compare_constant(Comparison::Ne, bit, 0);
            *address = self.out.select(is_active, *address, harmless);
        }
        addresses
    }

    fn lane_addresses(&mut self, at: Indexed) -> Vec<Value> {
        let (list, index_type) = (self.spill(at.indices), self.out.ty(at.indices).element());
        let width = self.width();
        let address = |lane: u16| {
            let cell = self.out.ptr_offset(list, i64::from(lane) * i64::from(index_type.bytes()));
            let index = self.out.load(index_type, cell, 1);
            self.element(at.base, index, at.scale.into())
        };
        (0..width).map(address).collect()
    }
}
