//! The dependencies that a queue's order adds.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::graph::{Dependency, Graph};
use super::nodes::NodeKey;
use crate::{Ordering, Submission};

#[derive(Default)]
pub(crate) struct Order {
    /// Oldest first. Commands that are done are weeded out when others are added.
    commands: VecDeque<NodeKey>,
    /// How many there were after the last thorough weeding.
    weeded_length: usize,
    /// Every later command waits for this one.
    barrier: NodeKey,
    /// This one waits for every earlier command.
    marker: NodeKey,
}

impl Order {
    pub(super) fn append(&mut self, graph: &mut Graph, key: NodeKey, out_of_order: bool, submission: &Submission) {
        self.weed(graph);
        graph.depend(key, self.barrier, Dependency::Order);
        if out_of_order && submission.ordering != Ordering::Free && submission.waits.is_empty() {
            for &earlier in self.commands.iter().rev() {
                graph.depend(key, earlier, Dependency::Order);
                if earlier == self.marker {
                    break;
                }
            }
            self.marker = key;
        }
        if !out_of_order || submission.ordering == Ordering::Barrier {
            self.barrier = key;
        }
        self.commands.push_back(key);
    }

    fn weed(&mut self, graph: &Graph) {
        while self.commands.pop_front_if(|key| !graph.nodes.contains_key(*key)).is_some() {}
        // Out of order, many may finish behind one that is stuck.
        if self.commands.len() > 2 * self.weeded_length + 64 {
            self.commands.retain(|&key| graph.nodes.contains_key(key));
            self.weeded_length = self.commands.len();
        }
    }

    /// When these are done, all are. Newest first.
    pub(crate) fn ends(&self, out_of_order: bool) -> SmallVec<[NodeKey; 1]> {
        self.commands.iter().rev().take(if out_of_order { usize::MAX } else { 1 }).copied().collect()
    }
}
