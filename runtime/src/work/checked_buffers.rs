//! What the checks keep of a launch's memory arguments.

use std::ops::Range;
use std::sync::Arc;

use clc_ir::{AccessQualifier, AddressSpace, Parameter, ParameterKind};

use crate::Memory;
use crate::mistakes::{self, Footprint, Role, Use};

#[derive(Default)]
pub(super) struct CheckedBuffers {
    arguments: Vec<Argument>,
    /// Only a command that may be unordered with another is worth the cost of finding its bytes.
    pub(super) wants_footprints: bool,
}

struct Argument {
    index: usize,
    memory: Arc<Memory>,
    /// What is read and what is written, where the parameter allows that.
    footprints: [Option<Footprint>; 2],
}

impl CheckedBuffers {
    pub(super) fn new<'a>(arguments: impl Iterator<Item = (usize, &'a Parameter, &'a Arc<Memory>)>) -> Self {
        let arguments: Vec<_> = arguments.collect();
        let is_mapped = arguments.iter().any(|(.., memory)| mistakes::is_mapped(memory));
        let wants_footprints = is_mapped || mistakes::may_be_unordered();
        let argument = |(index, parameter, memory): (usize, &Parameter, &Arc<Memory>)| {
            let allowed = match parameter.kind {
                ParameterKind::Image(_, access) => {
                    [AccessQualifier::WriteOnly, AccessQualifier::ReadOnly].map(|not| access != not)
                }
                kind => [
                    true,
                    kind == ParameterKind::Pointer(AddressSpace::Global)
                        && !parameter.is_const
                        && !memory.flags.kernels_only_read,
                ],
            };
            let is_followed = wants_footprints && memory.image.is_none();
            let footprint = || if is_followed { Footprint::default() } else { Footprint::whole(memory) };
            Argument { index, memory: memory.clone(), footprints: allowed.map(|is_allowed| is_allowed.then(footprint)) }
        };
        Self { arguments: arguments.into_iter().map(argument).collect(), wants_footprints }
    }

    fn argument(&self, index: usize) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.index == index)
    }

    pub(super) fn taints_of(&self, index: usize) -> u64 {
        self.argument(index).and_then(|argument| argument.memory.taints_at(argument.memory.address())).unwrap_or(0)
            as u64
    }

    pub(super) fn note_footprint(&self, index: usize, runs: &[Vec<Range<usize>>; 2]) {
        let Some(Argument { memory, footprints, .. }) = self.argument(index) else { return };
        for (footprint, runs) in footprints.iter().zip(runs) {
            let absolute = runs.iter().map(|run| memory.address() + run.start..memory.address() + run.end);
            footprint.iter().for_each(|footprint| footprint.set(absolute.clone().collect()));
        }
    }

    pub(super) fn uses(&self) -> Vec<Use> {
        let uses = self.arguments.iter().flat_map(|Argument { memory, footprints, .. }| {
            let roles = footprints.iter().zip([Role::Read, Role::Write]);
            roles.filter_map(|(footprint, role)| Some(Use::new(memory, footprint.clone()?, role)))
        });
        uses.collect()
    }
}
