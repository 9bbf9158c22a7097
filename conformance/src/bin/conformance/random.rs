//! Compares many random kernels with unoptimised scalar code, and reduces those that go wrong.
//!
//! Kernels run in forked processes, so a crash or a hang is a finding like any other.

use std::ops::Range;

use clc_backend::Backend;
use ferrocl_conformance::random_kernels::{RandomKernel, Variant};

use crate::Outcome;
use crate::isolate::isolated;

const KERNELS_PER_PROCESS: u64 = 100;

#[derive(clap::Args)]
pub struct Options {
    /// How many kernels to try
    #[arg(long, default_value_t = 1000)]
    count: u64,
    /// The seed of the first kernel; the others follow it
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Try only this back end [default: each vector back end of this processor]
    #[arg(long, value_parser = backend_named)]
    backend: Option<Backend>,
    /// Put this many work-items in a vector [default: the seed picks a width, or leaves it to the compiler]
    #[arg(long)]
    width: Option<u16>,
    /// Try the driver instead, through the OpenCL API
    #[arg(long, conflicts_with_all = ["backend", "width"])]
    driver: bool,
    /// Stop after this many kernels have gone wrong
    #[arg(long, default_value_t = 5, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    failures: usize,
    /// Name the kernels that go wrong, without reducing and printing them
    #[arg(long)]
    brief: bool,
    /// Print the kernels instead of running them
    #[arg(long)]
    print: bool,
}

fn backend_named(name: &str) -> Result<Backend, &'static str> {
    let found = Backend::ALL.into_iter().find(|backend| backend.name() == name && backend.is_available());
    found.ok_or("this processor has no such back end")
}

impl Options {
    fn variants(&self, seed: u64) -> Vec<Variant> {
        match self.backend {
            _ if self.driver => return vec![Variant::Driver],
            Some(Backend::Scalar) => return vec![Variant::Compiled(Backend::Scalar, None)],
            _ => {}
        }
        let choose = |variant| match variant {
            Variant::Compiled(backend, width) if self.backend.is_none_or(|only| only == backend) => {
                Some(Variant::Compiled(backend, self.width.or(width)))
            }
            Variant::Checked(_) if self.backend.is_none() && self.width.is_none() => Some(variant),
            _ => None,
        };
        Variant::for_seed(seed).into_iter().filter_map(choose).collect()
    }

    /// The first of these seeds that goes wrong.
    fn first_failure(&self, seeds: Range<u64>) -> Option<u64> {
        let (progress, outcome) = isolated(|progress| {
            seeds.clone().try_for_each(|seed| {
                progress();
                RandomKernel::new(seed).check(&self.variants(seed))
            })
        });
        outcome.is_err().then(|| seeds.start + progress.saturating_sub(1))
    }

    fn report(&self, seed: u64) {
        let problem = |kernel: &RandomKernel, variants: &[Variant]| isolated(|_| kernel.check(variants)).1.err();
        let kernel = RandomKernel::new(seed);
        // With no variant, only the reference runs.
        let mut suspects = std::iter::once(None).chain(self.variants(seed).into_iter().map(Some));
        let Some((variant, first)) =
            suspects.find_map(|variant| Some((variant, problem(&kernel, variant.as_slice())?)))
        else {
            return println!("seed {seed} went wrong once, and not again");
        };
        let name = variant.map_or("unoptimised scalar code".into(), |variant| variant.to_string()) + ": ";
        println!("seed {seed}, {name}{}", first.trim_start_matches(&name).lines().next().unwrap_or_default());
        if !self.brief {
            let reduced = kernel.reduced(|kernel| problem(kernel, variant.as_slice()).is_some());
            println!("{reduced}{}\n", problem(&reduced, variant.as_slice()).unwrap_or_default());
        }
    }
}

pub fn run(options: &Options) -> Outcome {
    let end = options.first.checked_add(options.count).ok_or("the seeds do not fit in 64 bits")?;
    if options.print {
        (options.first..end).for_each(|seed| println!("{}", RandomKernel::new(seed)));
        return Ok(true);
    }
    let (mut next, mut failures) = (options.first, 0);
    while next < end && failures < options.failures {
        let batch = next..end.min(next.saturating_add(KERNELS_PER_PROCESS));
        next = batch.end;
        if let Some(seed) = options.first_failure(batch) {
            options.report(seed);
            (next, failures) = (seed + 1, failures + 1);
        }
    }
    println!("{failures} of {} kernels went wrong", next - options.first);
    Ok(failures == 0)
}
