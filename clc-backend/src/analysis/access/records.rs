//! Neighbouring fields at addresses that follow no pattern, which each lane can move at once.

use smallvec::SmallVec;

use super::Group;

pub(crate) const RECORD_BYTES: u32 = 16;

pub(crate) struct Record {
    /// From the group's lowest member.
    pub start: i64,
    /// The member of the group that accesses each field.
    pub members: SmallVec<[Option<usize>; 4]>,
}

/// About how many of so many neighbouring fields share a record.
fn fields_per_record(neighbours: u32, field_bytes: u32) -> u32 {
    if (4..RECORD_BYTES).contains(&field_bytes) { 1 << neighbours.min(RECORD_BYTES / field_bytes).ilog2() } else { 1 }
}

impl Record {
    pub fn find(group: &Group, field_bytes: u32, is_store: bool) -> Vec<Self> {
        let most_fields = fields_per_record(group.len() as u32 + u32::from(!is_store), field_bytes);
        let mut starts: Vec<i64> = group.iter().map(|&(_, offset)| offset).collect();
        starts.sort_unstable();
        let (mut records, mut end) = (Vec::new(), 0);
        for start in starts {
            let of_fields = |fields: u32| {
                let member =
                    |field| group.iter().position(|&(_, offset)| offset == start + i64::from(field * field_bytes));
                let members: SmallVec<[_; 4]> = (0..fields).map(member).collect();
                // The last field must be there, or the access could leave the object.
                let gaps = members.iter().filter(|member| member.is_none()).count();
                (members[members.len() - 1].is_some() && gaps <= usize::from(!is_store)).then_some(members)
            };
            let members =
                [4, 2].into_iter().filter(|&fields| start >= end && fields <= most_fields).find_map(of_fields);
            if let Some(members) = members {
                end = start + members.len() as i64 * i64::from(field_bytes);
                records.push(Self { start, members });
            }
        }
        records
    }

    pub fn has(&self, member: usize) -> bool {
        self.members.contains(&Some(member))
    }
}
