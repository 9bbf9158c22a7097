mod generate;
mod interpret;
mod random;
mod shape;

use crate::{Function, passes};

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
        _ => panic!("no pass is called {name}"),
    }
}
