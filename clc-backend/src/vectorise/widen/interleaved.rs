//! Arrays of short vectors and structs: whole records are loaded or stored, and shuffled to or from a vector per field.

use clc_ir::{CastOp, Type, Value};

use super::widener::{Rows, Widener};
use crate::analysis::{Group, Interleaving};
use crate::base::accessed_type;

impl Widener<'_, '_, '_> {
    /// `rows` are the addresses of each row's first record.
    pub(super) fn interleaved(&mut self, group: &Group, rows: &[Value], interleaving: Interleaving) -> Vec<Value> {
        let lanes = self.lanes;
        let element = accessed_type(self.source, group[0].0);
        let size = i64::from(element.bytes());
        if self.source[group[0].0].op.has_effect() {
            let mut by_field = group.clone();
            by_field.sort_unstable_by_key(|&(_, offset)| offset);
            let stores: Vec<Value> = by_field.iter().map(|&(store, _)| store).collect();
            let (all, count, width) =
                (self.stored_fields(&stores, element), stores.len() as u64, u64::from(self.width()));
            let length = count * u64::from(lanes.columns);
            for row in 0..usize::from(lanes.rows) {
                let places = (row as u64 * length..).take(length as usize);
                let picks: Vec<u64> = places.map(|at| at % count * width + at / count).collect();
                let records = self.out.shuffle(all, all, &picks);
                self.out.store(rows[row % rows.len()], records, 1);
            }
            return Vec::new();
        }

        let tail = if self.has_margin(self.out.ty(rows[0]), rows) { 0 } else { interleaving.unused_tail };
        let records: Rows = rows.iter().map(|&row| self.load_row(element, row, interleaving.fields, tail)).collect();
        let fields = self.split_fields(&records, interleaving.fields.into());
        group.iter().map(|&(load, offset)| self.as_result(load, fields[(offset / size) as usize])).collect()
    }

    /// The records of one row, without touching the last `tail` fields.
    fn load_row(&mut self, element: Type, row: Value, fields: u16, tail: u16) -> Value {
        let columns = self.lanes.columns;
        if tail == 0 {
            return self.out.load(element.with_lanes(fields * columns), row, 1);
        }
        let pieces = (0..fields).map(|piece| {
            let back = if piece == fields - 1 { tail } else { 0 };
            let address = self.out.ptr_offset(row, i64::from(piece * columns - back) * i64::from(element.bytes()));
            let vector = self.out.load(element.with_lanes(columns), address, 1);
            let picks: Vec<u64> =
                (back..back + columns).map(|lane| if lane < columns { lane.into() } else { u64::MAX }).collect();
            if back == 0 { vector } else { self.out.shuffle(vector, vector, &picks) }
        });
        let pieces: Vec<Value> = pieces.collect();
        self.out.build(&pieces)
    }

    /// The vectors that the stores write, one after another.
    pub(super) fn stored_fields(&mut self, stores: &[Value], element: Type) -> Value {
        let fields = stores.iter().map(|&store| {
            let vector = self.vector(self.source[store].args[1]);
            self.out.cast(CastOp::Bitcast, vector, self.wide_type(element))
        });
        let fields: Vec<Value> = fields.collect();
        self.out.build(&fields)
    }

    pub(super) fn as_result(&mut self, load: Value, field: Value) -> Value {
        self.out.cast(CastOp::Bitcast, field, self.wide_type(self.source.ty(load)))
    }

    /// From vectors that hold records one after another, to a vector for each of `count` fields. If there are the
    /// records of one row only, every row gets those. The legaliser shares the steps that the fields have in common.
    fn split_fields(&mut self, records: &[Value], count: u64) -> Vec<Value> {
        let (all, width) = (self.out.build(records), u64::from(self.width()));
        let distinct = u64::from(self.out.ty(all).lanes) / count;
        let picks = |field: u64| (0..width).map(|lane| lane % distinct * count + field).collect::<Vec<_>>();
        (0..count).map(|field| self.out.shuffle(all, all, &picks(field))).collect()
    }
}
