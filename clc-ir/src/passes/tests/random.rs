//! Random programs must do the same before and after the passes. `FERROCL_TEST_SEEDS=start..end` chooses others.

use super::generate::{OBJECT_BYTES, Random, program};
use super::interpret::{Machine, QUERY_ANSWER, address};
use super::pass_named;
use crate::analysis::uses::operands;
use crate::{FuncId, Function, Module, Options, Scalar, optimise, parse_function, verify};

pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let chosen = std::env::var("FERROCL_TEST_SEEDS").ok();
    let bounds = chosen.as_ref().and_then(|text| text.split_once(".."));
    bounds.map_or(0..usual, |(start, end)| start.parse().unwrap()..end.parse().unwrap())
}

/// The result and the buffers, on a few inputs. With an even seed, the kernel gets one buffer twice.
fn behaviour(
    module: &Module,
    callees: &[(FuncId, Function)],
    kernel: &Function,
    seed: u64,
) -> Vec<(Vec<u64>, Vec<Vec<u8>>)> {
    let mut random = Random(seed);
    let run = |_| {
        let mut buffer =
            || (0..OBJECT_BYTES / 4).flat_map(|_| (random.bits(Scalar::I32) as u32).to_le_bytes()).collect();
        let objects = module.globals.values().map(|table| table.contents.clone()).chain([buffer(), buffer()]).collect();
        let mut machine = Machine { module, callees, objects };
        let args = [address(1), address(1 + seed as usize % 2), random.bits(Scalar::I32)];
        (machine.call(kernel, args.map(|arg| vec![arg]).into()).unwrap(), machine.objects[1..3].to_vec())
    };
    (0..3).map(run).collect()
}

fn has_vector(function: &Function) -> bool {
    let is_vector = |value| function.ty(value).is_vector();
    function.reverse_postorder().into_iter().any(|block| operands(function, block).any(is_vector))
}

#[test]
fn optimising_keeps_behaviour() {
    for seed in seeds(150) {
        let (module, kernel) = program(&mut Random(seed));
        let options = Options {
            optimise: seed % 11 != 0,
            keep_vectors: seed % 5 == 0,
            has_fma: true,
            query_range: &|_| (QUERY_ANSWER - 1, 1 << (3 + seed % 40)),
            overlap_classes: &[0, seed as u32 % 2, 0],
        };
        let optimised = optimise(&module, kernel.clone(), &options).unwrap();
        if !options.keep_vectors {
            assert!(!has_vector(&optimised.kernel), "seed {seed}");
        }
        let found = behaviour(&module, &optimised.callees, &optimised.kernel, seed);
        assert!(found == behaviour(&module, &[], &kernel, seed), "seed {seed}:\n{kernel}\n{}", optimised.kernel);
    }
}

#[test]
fn passes_keep_behaviour_in_any_order() {
    const PASSES: [&str; 10] = [
        "simplify",
        "promote",
        "scalarise",
        "canonicalise_loops",
        "hoist",
        "rotate_loops",
        "sink",
        "number_values",
        "remove_dead_code",
        "unroll_partly",
    ];
    for seed in seeds(60) {
        let mut random = Random(seed);
        let (module, mut kernel) = program(&mut random);
        let expected = behaviour(&module, &[], &kernel, seed);
        for name in
            ["make_reducible"].into_iter().chain((0..6).map(|_| PASSES[random.below(PASSES.len() as u64) as usize]))
        {
            let before = kernel.clone();
            pass_named(name)(&mut kernel);
            assert_eq!(verify(&kernel, Some(&module)), Ok(()), "seed {seed}, {name}:\n{before}\n{kernel}");
            assert!(behaviour(&module, &[], &kernel, seed) == expected, "seed {seed}, {name}:\n{before}\n{kernel}");
            if name == "canonicalise_loops" {
                super::shape::assert_canonical(&kernel);
            }
        }
    }
}

#[test]
fn printed_functions_read_back() {
    for seed in seeds(10) {
        let mut kernel = program(&mut Random(seed)).1;
        pass_named("simplify")(&mut kernel);
        let once = parse_function(&kernel.to_string()).unwrap();
        assert_eq!(verify(&once, None), Ok(()));
        assert_eq!(format!("{:#}", parse_function(&format!("{once:#}")).unwrap()), format!("{once:#}"));
        let module = program(&mut Random(seed)).0;
        assert!(behaviour(&module, &[], &once, seed) == behaviour(&module, &[], &kernel, seed), "seed {seed}");
    }
}
