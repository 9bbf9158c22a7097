//! Arrays of short vectors and structs, whose fields alternate in memory.

use super::Group;
use crate::base::Lanes;

const MAX_FIELDS: i64 = 16;
/// Records are worth loading whole if at least one field in this many is used.
const MAX_SPARSENESS: i64 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Interleaving {
    /// In a record.
    pub fields: u16,
    /// How many fields follow the last that is used. The last record may lack them.
    pub unused_tail: u16,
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
