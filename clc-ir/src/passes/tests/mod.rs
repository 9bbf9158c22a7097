mod cases;
mod division;
mod expressions;
mod generate;
mod interpret;
mod limits;
mod random;
mod shape;
mod verifier;

use crate::{Function, Options, Query, passes};

/// A launch with groups of 8 and small ids, whose buffers do not overlap.
const OPTIONS: Options = Options {
    optimise: true,
    keep_vectors: false,
    has_fma: true,

    query_range: &|query| match query {
        Query::LocalSize(_) => (8, 8),
        Query::LocalId(_) => (0, 7),
        _ => (0, 1 << 30),
    },
    overlap_classes: &[1, 2, 3, 4],
};

fn pass_named(name: &str) -> fn(&mut Function) {
    match name {
        "canonicalise_loops" => passes::canonicalise_loops,
        "hoist" => |function| passes::hoist(function, 16),
        "make_reducible" => passes::make_reducible,
        "number_values" => passes::number_values,
        "promote" => |function| _ = passes::promote(function),
        "remove_dead_code" => passes::remove_dead_code,
        "rotate_loops" => |function| _ = passes::rotate_loops(function),
        "scalarise" => |function| passes::scalarise(function, false),
        "simplify" => passes::simplify,
        "sink" => passes::sink,
        "unroll_partly" => |function| {
            passes::canonicalise_loops(function);
            passes::unroll_partly(function, &|_| Some(3));
        },
        _ => panic!("no pass is called {name}"),
    }
}
