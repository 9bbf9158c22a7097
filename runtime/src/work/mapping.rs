//! Mapping and unmapping, which copy nothing, since the host and the device share memory.

use std::sync::Arc;

use super::{Failure, Pieces, Plan, Region, Work};
use crate::Memory;
use crate::mistakes::{Footprint, Role, Use};

pub struct Map {
    pub region: Region,
    pub writes: bool,
}

impl Work for Map {
    fn plan(&self) -> Option<Plan> {
        Some(Plan::NOTHING)
    }

    fn uses(&self) -> Vec<Use> {
        Vec::from_iter(self.region.used_as(Role::Map { writes: self.writes }))
    }

    fn run(&self, _: Pieces) -> Result<(), Failure> {
        // What the application writes cannot be seen.
        if let Some(memory) = self.region.owner().filter(|memory| self.writes && memory.has_taints()) {
            self.region.rows().for_each(|row| memory.count_as_set(row.start, row.len()));
        }
        Ok(())
    }
}

pub struct Unmap {
    pub memory: Arc<Memory>,
    pub address: usize,
}

impl Work for Unmap {
    fn plan(&self) -> Option<Plan> {
        Some(Plan::NOTHING)
    }

    fn uses(&self) -> Vec<Use> {
        vec![Use::new(&self.memory, Footprint::default(), Role::Unmap { address: self.address })]
    }

    fn run(&self, _: Pieces) -> Result<(), Failure> {
        Ok(())
    }
}
