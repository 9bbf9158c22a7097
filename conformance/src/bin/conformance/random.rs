//! Compares many random kernels with unoptimised scalar code, and reduces those that go wrong.
//!
//! Kernels run in forked processes, so a crash or a hang is a finding like any other.

use std::ops::Range;
use std::path::PathBuf;
use std::slice;

use clc_backend::Backend;
use ferrocl_conformance::Platform;
use ferrocl_conformance::random_kernels::{Oracle, RandomKernel, Variant};

use crate::Outcome;
use crate::isolate::isolated;

const KERNELS_PER_PROCESS: u64 = 100;
/// An oracle builds these together, in one step of the time limit.
const KERNELS_PER_PROGRAM: usize = 20;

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
    /// Also compare with this other driver, a library or an .icd file
    #[arg(long, value_name = "PATH")]
    oracle: Option<PathBuf>,
    /// Stop after this many kernels have gone wrong
    #[arg(long, default_value_t = 5, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    failures: usize,
    /// The processor time after which a kernel counts as hung; a short one speeds up the reduction of a hang
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    seconds: u16,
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

    /// Loads another driver, so it is only for a forked process.
    fn oracle_for(&self, kernels: &[RandomKernel]) -> Result<Option<Oracle>, String> {
        let Some(path) = &self.oracle else { return Ok(None) };
        Oracle::new(Platform::load(path).map_err(|error| error.to_string())?, kernels).map(Some)
    }

    /// The first of these seeds that goes wrong.
    fn first_failure(&self, seeds: Range<u64>) -> Option<u64> {
        let (progress, outcome) = isolated(self.seconds, |progress| {
            let kernels: Vec<RandomKernel> = seeds.clone().map(RandomKernel::new).collect();
            let mut seeds = seeds.clone();
            for batch in kernels.chunks(KERNELS_PER_PROGRAM) {
                // If they do not build together, building each alone finds the one at fault.
                let together = self.oracle_for(batch);
                for (kernel, seed) in batch.iter().zip(&mut seeds) {
                    progress();
                    let alone = if together.is_err() { self.oracle_for(slice::from_ref(kernel))? } else { None };
                    kernel.check(&self.variants(seed), together.as_ref().unwrap_or(&alone).as_ref())?;
                }
            }
            Ok(())
        });
        outcome.is_err().then(|| seeds.start + progress.saturating_sub(1))
    }

    fn problem(&self, kernel: &RandomKernel, suspect: Suspect) -> Option<String> {
        let check = || match suspect {
            Suspect::Reference => kernel.check(&[], None),
            Suspect::Ours(variant) => kernel.check(&[variant], None),
            Suspect::Oracle => kernel.check(&[], self.oracle_for(slice::from_ref(kernel))?.as_ref()),
        };
        isolated(self.seconds, |_| check()).1.err()
    }

    fn report(&self, seed: u64) {
        let kernel = RandomKernel::new(seed);
        let ours = self.variants(seed).into_iter().map(Suspect::Ours);
        let mut suspects =
            [Suspect::Reference].into_iter().chain(ours).chain(self.oracle.as_ref().map(|_| Suspect::Oracle));
        let Some((suspect, first)) = suspects.find_map(|suspect| Some((suspect, self.problem(&kernel, suspect)?)))
        else {
            return println!("seed {seed} went wrong once, and not again");
        };
        let name = match suspect {
            Suspect::Reference => "unoptimised scalar code: ".into(),
            Suspect::Ours(variant) => format!("{variant}: "),
            Suspect::Oracle => "the oracle: ".into(),
        };
        println!("seed {seed}, {name}{}", first.trim_start_matches(&name).lines().next().unwrap_or_default());
        if !self.brief {
            let reduced = kernel.reduced(|kernel| self.problem(kernel, suspect).is_some());
            println!("{reduced}{}\n", self.problem(&reduced, suspect).unwrap_or_default());
        }
    }
}

/// What is run, beside the reference, to find where a kernel goes wrong.
#[derive(Clone, Copy)]
enum Suspect {
    Reference,
    Ours(Variant),
    Oracle,
}

pub fn run(options: &Options) -> Outcome {
    let end = options.first.checked_add(options.count).ok_or("the seeds do not fit in 64 bits")?;
    if options.print {
        (options.first..end).for_each(|seed| println!("{}", RandomKernel::new(seed)));
        return Ok(true);
    }
    if options.oracle.is_some() {
        isolated(options.seconds, |_| options.oracle_for(&[RandomKernel::new(0)]).map(drop)).1?;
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
