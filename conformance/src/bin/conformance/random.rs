//! Compares many random kernels with unoptimised scalar code, and reduces those that go wrong.
//!
//! Kernels run in forked processes, so a crash or a hang is a finding like any other.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::slice;

use clc_backend::Backend;
use ferrocl_conformance::Platform;
use ferrocl_conformance::random_kernels::{Oracle, RandomKernel, Variant};
use system::children::isolated;

use crate::Outcome;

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
    /// Try only this back end [default: the seed picks two of this processor's]
    #[arg(long, value_parser = backend_named)]
    backend: Option<Backend>,
    /// Put this many work-items in a vector [default: a width that the seed picks, and every candidate]
    #[arg(long)]
    width: Option<u16>,
    /// Try the driver instead, through the OpenCL API
    #[arg(long, conflicts_with_all = ["backend", "width"])]
    driver: bool,
    /// Try SPIR-V instead, made by the programs that CLANG and LLVM_SPIRV name [default: clang-15 and llvm-spirv-15]
    #[arg(long, conflicts_with_all = ["driver", "checked", "racing", "width"])]
    spirv: bool,
    /// Try checked code instead, which must find nothing
    #[arg(long, conflicts_with_all = ["driver", "width"])]
    checked: bool,
    /// Instead, take a needed barrier out of so many kernels, in each of which the checks must find a race
    #[arg(long, conflicts_with_all = ["driver", "checked", "backend", "width", "oracle"])]
    racing: bool,
    /// Also compare with this other driver, a library or an .icd file
    #[arg(long, value_name = "PATH")]
    oracle: Option<PathBuf>,
    /// Keep the features of OpenCL C 3.0, which are otherwise left out for an oracle
    #[arg(long, requires = "oracle")]
    later: bool,
    /// Where the oracle disagrees or crashes, ask this driver. If it agrees with us, the fault is the oracle's
    #[arg(long, value_name = "PATH", requires = "oracle")]
    referee: Option<PathBuf>,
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
    fn kernel(&self, seed: u64) -> RandomKernel {
        if self.oracle.is_some() && !self.later { RandomKernel::original(seed) } else { RandomKernel::new(seed) }
    }

    fn variants(&self, seed: u64) -> Vec<Variant> {
        match (self.backend, self.width) {
            _ if self.driver => vec![Variant::Driver],
            (backend, _) if self.spirv => vec![Variant::Module(backend.unwrap_or_else(Backend::best))],
            (backend, _) if self.checked => vec![Variant::Checked(backend.unwrap_or_else(Backend::best))],
            (None, None) => Variant::for_seed(seed),
            (Some(Backend::Scalar), _) => vec![Variant::Compiled(Backend::Scalar, None)],
            (Some(backend), None) => vec![Variant::Candidates(backend), Variant::at_some_width(seed, backend)],
            (backend, width) => vec![Variant::Compiled(backend.unwrap_or_else(Backend::best), width)],
        }
    }

    /// The first of these seeds that goes wrong, and how.
    fn first_failure(&self, seeds: Range<u64>, oracle: Option<&Path>) -> Option<(u64, String)> {
        let oracle_for = |kernels: &[RandomKernel]| oracle.map(|path| built_by(path, kernels)).transpose();
        let (progress, outcome) = isolated(self.seconds, |progress| {
            let kernels: Vec<RandomKernel> = seeds.clone().map(|seed| self.kernel(seed)).collect();
            let mut seeds = seeds.clone();
            for batch in kernels.chunks(KERNELS_PER_PROGRAM) {
                // If they do not build together, building each alone finds the one at fault.
                let together = oracle_for(batch);
                for (kernel, seed) in batch.iter().zip(&mut seeds) {
                    progress();
                    let alone = if together.is_err() { oracle_for(slice::from_ref(kernel))? } else { None };
                    kernel.check(&self.variants(seed), together.as_ref().unwrap_or(&alone).as_ref())?;
                }
            }
            Ok(())
        });
        outcome.err().map(|problem| (seeds.start + progress.saturating_sub(1), problem))
    }

    /// After a failure at `seed`, in a process that began with `first`.
    fn oracle_is_at_fault(&self, first: u64, seed: u64) -> bool {
        let passes = |first, oracle| self.first_failure(first..seed + 1, oracle).is_none();
        self.referee.is_some() && passes(first, None) && passes(seed, self.referee.as_deref())
    }

    fn problem(&self, kernel: &RandomKernel, suspect: Suspect) -> Option<String> {
        let check = || match suspect {
            Suspect::Reference => kernel.check(&[], None),
            Suspect::Ours(variant) => kernel.check(&[variant], None),
            Suspect::Oracle(path) => kernel.check(&[], Some(&built_by(path, slice::from_ref(kernel))?)),
        };
        isolated(self.seconds, |_| check()).1.err()
    }

    fn report(&self, seed: u64, problem: &str) {
        let kernel = self.kernel(seed);
        let ours = self.variants(seed).into_iter().map(Suspect::Ours);
        let mut suspects =
            [Suspect::Reference].into_iter().chain(ours).chain(self.oracle.as_deref().map(Suspect::Oracle));
        let Some((suspect, first)) = suspects.find_map(|suspect| Some((suspect, self.problem(&kernel, suspect)?)))
        else {
            return println!("seed {seed} went wrong once, and not again: {problem}");
        };
        let name = match suspect {
            Suspect::Reference => "unoptimised scalar code: ".into(),
            Suspect::Ours(variant) => format!("{variant}: "),
            Suspect::Oracle(_) => "the oracle: ".into(),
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
enum Suspect<'a> {
    Reference,
    Ours(Variant),
    Oracle(&'a Path),
}

/// Loads another driver, so it is only for a forked process.
fn built_by(driver: &Path, kernels: &[RandomKernel]) -> Result<Oracle, String> {
    Oracle::new(Platform::load(driver).map_err(|error| error.to_string())?, kernels)
}

fn find_races(options: &Options) -> Outcome {
    let verdict = |seed| Some((seed, RandomKernel::new(seed).finds_removed_barrier().transpose()?));
    let verdicts = (options.first..).filter_map(verdict).take(options.count as usize);
    let misses = verdicts.filter(|(_, verdict)| *verdict != Ok(true));
    let misses = misses
        .inspect(|(seed, verdict)| {
            println!("seed {seed}: {}", verdict.as_ref().map_or_else(|problem| &**problem, |_| "no race was found"))
        })
        .count();
    println!("{misses} of {} races were missed", options.count);
    Ok(misses == 0)
}

pub fn run(options: &Options) -> Outcome {
    let end = options.first.checked_add(options.count).ok_or("the seeds do not fit in 64 bits")?;
    if options.print {
        (options.first..end).for_each(|seed| println!("{}", options.kernel(seed)));
        return Ok(true);
    }
    if options.racing {
        return find_races(options);
    }
    for driver in options.oracle.iter().chain(&options.referee) {
        isolated(options.seconds, |_| built_by(driver, &[RandomKernel::original(0)]).map(drop)).1?;
    }
    let (mut next, mut failures, mut oracle_faults) = (options.first, 0, 0);
    while next < end && failures < options.failures {
        let first = next;
        next = end.min(first.saturating_add(KERNELS_PER_PROCESS));
        let Some((seed, problem)) = options.first_failure(first..next, options.oracle.as_deref()) else { continue };
        next = seed + 1;
        if options.oracle_is_at_fault(first, seed) {
            let problem = problem.lines().next().unwrap_or_default();
            println!("seed {seed}: the referee agrees with us, so this is the oracle's fault: {problem}");
            oracle_faults += 1;
        } else {
            options.report(seed, &problem);
            failures += 1;
        }
    }
    println!("{failures} of {} kernels went wrong", next - options.first);
    if options.referee.is_some() {
        println!("the oracle was at fault on {oracle_faults}");
    }
    Ok(failures == 0)
}
