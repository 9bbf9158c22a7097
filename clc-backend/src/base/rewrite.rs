//! Ways of changing a function that several passes need.

use clc_ir::{Builder, Comparison, Edge, Function, SecondaryMap, Terminator, Value};

/// Offers each instruction to `replace`, with a builder that stands just before it. An instruction for which it gives a
/// value is dropped, and that value used instead. `constants` are replaced wherever they are used.
pub(crate) fn rewrite(
    function: &mut Function,
    constants: &[(Value, Value)],
    mut replace: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    let mut replaced: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    for &(old, new) in constants {
        replaced[old] = Some(new);
    }
    for block in function.reverse_postorder() {
        for value in std::mem::take(&mut function[block].insts) {
            function[value].args.iter_mut().for_each(|arg| *arg = replaced[*arg].unwrap_or(*arg));
            let position = function[value].position;
            match replace(&mut Builder { function, block, position }, value) {
                Some(new) => replaced[value] = Some(new),
                None => function[block].insts.push(value),
            }
        }
        function[block].terminator.map_operands(|value| replaced[value].unwrap_or(value));
    }
}

/// Ends the builder's block with a search for `number` among `cases`, which ascend and have it.
pub(crate) fn dispatch(out: &mut Builder, number: Value, cases: &[(u32, Edge)]) {
    if cases.iter().all(|(_, edge)| *edge == cases[0].1) {
        return out
            .terminate(cases.first().map_or(Terminator::Unreachable, |(_, edge)| Terminator::Jump(edge.clone())));
    }
    let (low, high) = cases.split_at(cases.len() / 2);
    let is_low = out.compare_constant(Comparison::ULt, number, high[0].0.into());
    let sides = [(); 2].map(|()| out.function.add_block());
    out.branch(is_low, sides[0], sides[1]);
    for (side, half) in sides.into_iter().zip([low, high]) {
        out.block = side;
        dispatch(out, number, half);
    }
}
