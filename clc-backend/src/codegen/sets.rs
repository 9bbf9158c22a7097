//! Disjoint sets, as a forest in which a root is its own parent.

use clc_ir::EntityRef;

/// Halves the path as it climbs, so that a long chain is not climbed twice.
pub(super) fn root<E: EntityRef>(parents: &mut [E], mut member: E) -> E {
    while parents[member.index()] != member {
        parents[member.index()] = parents[parents[member.index()].index()];
        member = parents[member.index()];
    }
    member
}
