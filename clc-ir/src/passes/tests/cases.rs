//! Each file in `cases/` names passes on its first line, and holds a module, a line of dashes, and what they must make
//! of its first function. `FERROCL_BLESS=1` writes what they do make, for review.

use std::fs;

use super::{OPTIONS, pass_named};
use crate::{Options, optimise, parse_module, verify, verify_module};

const DASHES: &str = "// ----\n";

fn output(input: &str) -> Result<String, String> {
    let module = parse_module(input)?;
    verify_module(&module)?;
    let mut function = module.functions.values().next().ok_or("no function")?.clone();
    let mut callees = Vec::new();
    for name in input.lines().next().and_then(|line| line.strip_prefix("// passes: ")).ok_or("no passes")?.split(' ') {
        let options = match name {
            "optimise" => OPTIONS,
            "optimise_overlapping" => Options { overlap_classes: &[], ..OPTIONS },
            "optimise_keeping_vectors" => Options { keep_vectors: true, ..OPTIONS },
            "optimise_disabled" => Options { optimise: false, ..OPTIONS },
            _ => {
                pass_named(name)(&mut function);
                continue;
            }
        };
        let optimised = optimise(&module, function, &options).map_err(|error| error.to_string())?;
        (function, callees) = (optimised.kernel, optimised.callees);
    }
    verify(&function, Some(&module))?;
    Ok(callees.iter().fold(format!("{function:#}"), |text, (id, callee)| format!("{text}// {id}\n{callee:#}")))
}

#[test]
fn passes_give_the_expected_text() {
    let mut count = 0;
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/passes/tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let (input, expected) = text.split_once(DASHES).unwrap_or((&text, ""));
        let found = output(input).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        if std::env::var_os("FERROCL_BLESS").is_some() {
            fs::write(&path, format!("{input}{DASHES}{found}")).unwrap();
        } else {
            assert!(found == expected, "{} gave\n{found}", path.display());
        }
        count += 1;
    }
    assert!(count > 0);
}
