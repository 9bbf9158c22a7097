//! Arrays of short vectors and structs: whole records are loaded or stored, and shuffled to or from a vector per field.

use clc_ir::{CastOp, Type, Value};

use super::access_groups::{Group, accessed_type};
use super::address::Indexed;
use super::{Lanes, Rows, Widener};

const MAX_FIELDS: i64 = 16;
/// Records are worth loading whole if at least one field in this many is used.
const MAX_SPARSENESS: i64 = 4;
/// The fields that one load takes from each lane's record when records are scattered.
const RECORD_FIELDS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Interleaving {
    /// In a record.
    fields: u16,
    /// How many fields follow the last that is used. The last record may lack them.
    unused_tail: u16,
}

impl Interleaving {
    pub fn of(group: &Group, stride: i64, size: i64, is_store: bool, lanes: Lanes) -> Option<Self> {
        let (fields, used) = (stride / size, group.len() as i64);
        let unused_tail = fields - 1 - group.iter().map(|&(_, offset)| offset / size).max()?;
        let is_dense = if is_store { used == fields } else { used * MAX_SPARSENESS >= fields };
        (stride % size == 0
            && (2..=MAX_FIELDS).contains(&fields)
            && is_dense
            && (0..lanes.columns.into()).contains(&unused_tail))
        .then_some(Self { fields: fields as u16, unused_tail: unused_tail as u16 })
    }
}

/// Cuts a group into parts that each lie within one record.
pub(super) fn split(group: &Group, stride: Option<i64>, size: u32) -> Vec<Group> {
    let Some(stride) = stride else { return vec![group.clone()] };
    let record = stride.abs().max(size.into());
    let mut parts: Vec<Group> = Vec::new();
    for &member in group {
        match parts.iter_mut().find(|part| part[0].1 / record == member.1 / record) {
            Some(part) => part.push(member),
            None => parts.push(vec![member]),
        }
    }
    parts
}

impl Widener<'_, '_, '_> {
    /// `rows` are the addresses of each row's first record.
    pub(super) fn interleaved(&mut self, group: &Group, rows: &[Value], interleaving: Interleaving) -> Vec<Value> {
        let lanes = self.site.lanes;
        let element = accessed_type(self.source, group[0].0);
        let size = i64::from(element.bytes());
        let piece_bytes = size * i64::from(lanes.columns);
        let pieces: Vec<(Value, u16)> = (0..usize::from(lanes.rows))
            .flat_map(|row| (0..interleaving.fields).map(move |piece| (rows[row % rows.len()], piece)))
            .collect();

        if self.source[group[0].0].op.has_effect() {
            let mut by_field = group.clone();
            by_field.sort_unstable_by_key(|&(_, offset)| offset);
            let fields = by_field.iter().map(|&(store, _)| {
                let vector = self.vector(self.source[store].args[1]);
                self.out.cast(CastOp::Bitcast, vector, self.wide_type(element))
            });
            let fields = fields.collect();
            let records = self.join_fields(fields);
            for (index, &(row, piece)) in pieces.iter().enumerate() {
                let part = self.row_of(records[index / usize::from(lanes.rows)], index % usize::from(lanes.rows));
                let address = self.out.ptr_offset(row, i64::from(piece) * piece_bytes);
                self.out.store(address, part, 1);
            }
            return Vec::new();
        }

        let tail = if self.has_margin(self.out.ty(rows[0]), rows) { 0 } else { interleaving.unused_tail };
        let loaded: Vec<Value> = (pieces.iter())
            .map(|&(row, piece)| {
                let back = if piece == interleaving.fields - 1 { tail } else { 0 };
                let address = self.out.ptr_offset(row, i64::from(piece) * piece_bytes - i64::from(back) * size);
                let vector = self.out.load(element.with_lanes(lanes.columns), address, 1);
                let picks: Vec<u64> = (back..back + lanes.columns)
                    .map(|lane| if lane < lanes.columns { lane.into() } else { u64::MAX })
                    .collect();
                if back == 0 { vector } else { self.out.shuffle(vector, vector, &picks) }
            })
            .collect();
        let records = loaded.chunks(lanes.rows.into()).map(|parts| self.out.build(parts)).collect();
        let fields = self.split_fields(records);
        group.iter().map(|&(load, offset)| self.as_result(load, fields[(offset / size) as usize])).collect()
    }

    /// Where three or four neighbouring 32-bit fields are gathered, loads each lane's as one short vector instead.
    pub(super) fn load_records(&mut self, group: &Group, at: Indexed, displacement: i64, loaded: &mut [Option<Value>]) {
        let element = accessed_type(self.source, group[0].0);
        let member_at = |offset: i64| group.iter().position(|&(_, own)| own == offset);
        let mut starts: Vec<i64> = group.iter().map(|&(_, offset)| offset).collect();
        starts.sort_unstable();
        for start in starts {
            let members =
                [0, 4, 8, 12].map(|field| member_at(start + field).filter(|&member| loaded[member].is_none()));
            // The first and last field must be there, or the load could leave the object.
            if element.bytes() != 4
                || members[0].is_none()
                || members[3].is_none()
                || members.iter().flatten().count() < 3
            {
                continue;
            }
            let base = self.out.ptr_offset(at.base, displacement + start);
            let fields = self.load_scattered_records(element, Indexed { base, ..at });
            for (member, field) in members.into_iter().zip(fields) {
                if let Some(member) = member {
                    loaded[member] = Some(self.as_result(group[member].0, field));
                }
            }
        }
    }

    fn load_scattered_records(&mut self, element: Type, at: Indexed) -> Vec<Value> {
        // Inactive lanes read an active lane's record.
        let indices = match self.mask {
            Some(mask) => {
                let active = self.active_lane(at.indices);
                let active = self.out.splat(active, self.width());
                self.out.select(mask, at.indices, active)
            }
            None => at.indices,
        };
        let (list, index_type) = (self.spill(indices), self.out.ty(indices).element());
        let records: Rows = (0..self.width())
            .map(|lane| {
                let cell = self.out.ptr_offset(list, i64::from(lane) * i64::from(index_type.bytes()));
                let index = self.out.load(index_type, cell, 1);
                let address = self.lane_address(at.base, index, at.scale);
                self.out.load(element.with_lanes(RECORD_FIELDS as u16), address, 1)
            })
            .collect();
        let vectors = records.chunks(records.len() / RECORD_FIELDS).map(|parts| self.out.build(parts)).collect();
        self.split_fields(vectors)
    }

    fn as_result(&mut self, load: Value, field: Value) -> Value {
        self.out.cast(CastOp::Bitcast, field, self.wide_type(self.source.ty(load)))
    }

    /// From vectors that hold records one after another, to a vector for each field.
    fn split_fields(&mut self, records: Vec<Value>) -> Vec<Value> {
        let (count, width) = (records.len() as u64, u64::from(self.width()));
        if count == 1 {
            return records;
        }
        if count % 2 == 1 {
            let all = self.out.build(&records);
            let picks = |field: u64| (0..width).map(|lane| lane * count + field).collect::<Vec<_>>();
            return (0..count).map(|field| self.out.shuffle(all, all, &picks(field))).collect();
        }
        let [even, odd] = [0, 1].map(|parity| {
            let picks: Vec<u64> = (0..width).map(|lane| 2 * lane + parity).collect();
            let halves = records.chunks(2).map(|pair| self.out.shuffle(pair[0], pair[1], &picks)).collect();
            self.split_fields(halves)
        });
        even.into_iter().zip(odd).flat_map(|(even, odd)| [even, odd]).collect()
    }

    /// The inverse of `split_fields`.
    fn join_fields(&mut self, fields: Vec<Value>) -> Vec<Value> {
        let (count, width) = (fields.len() as u64, u64::from(self.width()));
        if count == 1 {
            return fields;
        }
        let picks = |vector: u64, count: u64| {
            (vector * width..(vector + 1) * width).map(|at| at % count * width + at / count).collect::<Vec<_>>()
        };
        if count % 2 == 1 {
            let all = self.out.build(&fields);
            return (0..count).map(|vector| self.out.shuffle(all, all, &picks(vector, count))).collect();
        }
        let [even, odd] =
            [0, 1].map(|parity| self.join_fields(fields.iter().copied().skip(parity).step_by(2).collect()));
        let pairs = even.into_iter().zip(odd);
        pairs.flat_map(|(even, odd)| [0, 1].map(|half| self.out.shuffle(even, odd, &picks(half, 2)))).collect()
    }
}
