//! A quick batch of the random kernels that `conformance random` tries by the thousand.

use ferrocl_conformance::random_kernels::{RandomKernel, Variant};

fn check(seeds: std::ops::Range<u64>, variants: fn(u64) -> Vec<Variant>) {
    for seed in seeds {
        let kernel = RandomKernel::new(seed);
        kernel.check(&variants(seed), None).unwrap_or_else(|problem| panic!("{kernel}{problem}"));
    }
}

#[test]
fn every_back_end_agrees_with_unoptimised_scalar_code() {
    check(0..60, Variant::for_seed);
}

#[test]
fn the_driver_agrees_with_unoptimised_scalar_code() {
    check(60..80, |_| vec![Variant::Driver]);
}

#[test]
fn a_race_is_found_wherever_a_needed_barrier_is_removed() {
    let verdict = |kernel: RandomKernel| Some((kernel.finds_removed_barrier().unwrap()?, kernel));
    // Long ones with generic pointers are slow to check in a debug build.
    let is_short_and_later = |text: String| text.len() < 4000 && text.contains("-cl-std");
    let later = (0..).map(RandomKernel::new).filter(|kernel| is_short_and_later(kernel.to_string()));
    let verdicts =
        (0..).map(RandomKernel::original).filter_map(verdict).take(10).chain(later.filter_map(verdict).take(2));
    verdicts.for_each(|(is_found, kernel)| assert!(is_found, "{kernel}"));
}

#[test]
fn reduction_keeps_what_fails_and_little_else() {
    let has_goto = |kernel: &RandomKernel| kernel.to_string().contains("goto");
    let kernel =
        (0..).map(RandomKernel::new).find(|kernel| has_goto(kernel) && kernel.to_string().len() > 4000).unwrap();
    let reduced = kernel.reduced(has_goto);
    assert!(has_goto(&reduced) && reduced.to_string().len() < 1500, "{reduced}");
    assert_eq!(reduced.check(&[], None), Ok(()));
}
