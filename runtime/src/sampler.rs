//! A sampler. The numbers are the `CLK_` constants of OpenCL C.

use std::sync::Arc;

use crate::Context;
use crate::handles::{Identity, Kind, Object};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    None = 0,
    ClampToEdge = 2,
    Clamp = 4,
    Repeat = 6,
    MirroredRepeat = 8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    Nearest = 0x10,
    Linear = 0x20,
}

pub struct Sampler {
    identity: Identity,
    pub context: Arc<Context>,
    pub normalised: bool,
    pub addressing: Addressing,
    pub filter: Filter,
    /// The list that it was made with, for the queries.
    pub properties: Box<[u64]>,
}

impl Sampler {
    pub fn new(
        context: Arc<Context>,
        normalised: bool,
        addressing: Addressing,
        filter: Filter,
        properties: Box<[u64]>,
    ) -> Arc<Self> {
        Arc::new(Self { identity: Identity::default(), context, normalised, addressing, filter, properties })
    }

    /// What a kernel gets.
    pub(crate) fn bits(&self) -> u32 {
        u32::from(self.normalised) | self.addressing as u32 | self.filter as u32
    }
}

impl Object for Sampler {
    fn kind() -> Kind {
        Kind::Sampler
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn owner(&self) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}
