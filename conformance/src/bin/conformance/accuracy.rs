//! The worst errors of the maths built-ins, as rows of a Markdown table.

use std::num::NonZero;
use std::thread;

use ferrocl_conformance::accuracy::{FUNCTIONS, Function, Probe, Real, Worst};
use ferrocl_conformance::{Result, session};

use crate::{Outcome, pattern};

const SAMPLES_PER_SEED: usize = 1 << 16;

#[derive(clap::Args)]
pub struct Options {
    /// The functions to measure, where * stands for any text [default: all]
    functions: Vec<String>,
    /// Try all 2^32 floats where a function takes one argument
    #[arg(long)]
    sweep: bool,
    /// How many random inputs to try otherwise, for each type
    #[arg(long, default_value_t = 1 << 20)]
    samples: usize,
    /// Print the inputs that gave each worst error
    #[arg(long)]
    verbose: bool,
}

pub fn run(options: &Options) -> Outcome {
    let names = |name: &String, function: &Function| pattern::matches(name, function.name);
    if let Some(unknown) = options.functions.iter().find(|name| !FUNCTIONS.iter().any(|found| names(name, found))) {
        let known: Vec<_> = FUNCTIONS.iter().map(|function| function.name).collect();
        return Err(format!("no function matches {unknown:?}; there are {}", known.join(", ")).into());
    }
    println!("| Function | Allowed | `float` | `double` |\n| --- | ---: | ---: | ---: |");
    let mut passed = true;
    for function in FUNCTIONS {
        if !options.functions.is_empty() && !options.functions.iter().any(|name| names(name, function)) {
            continue;
        }
        let is_swept = options.sweep && function.takes_one_argument();
        let single = if is_swept { sweep(function) } else { sample::<f32>(function, options.samples) }?;
        let double = sample::<f64>(function, options.samples)?;
        let mark = if is_swept { " (all)" } else { "" };
        println!("| `{}` | {} | {:.2}{mark} | {} |", function.name, function.bound, single.ulps, double.ulps);
        let verdicts =
            [(f32::NAME, single, function.allows::<f32>(single)), (f64::NAME, double, function.allows::<f64>(double))];
        for (name, worst, is_allowed) in verdicts {
            if options.verbose || !is_allowed {
                eprintln!("{}{name} {}: {worst}", if is_allowed { "" } else { "FAILED: " }, function.name);
            }
            passed &= is_allowed;
        }
    }
    Ok(passed)
}

fn sweep(function: &Function) -> Result<Worst> {
    on_every_core(|part, parts| Probe::<f32>::new(&session(), function, 1)?.sweep(part, parts))
}

fn sample<T: Real>(function: &Function, samples: usize) -> Result<Worst> {
    on_every_core(|part, parts| {
        let session = session();
        let probe = Probe::<T>::new(&session, function, 1)?;
        let mut seeds = (0..samples.div_ceil(SAMPLES_PER_SEED).max(1)).skip(part).step_by(parts);
        seeds.try_fold(Worst::default(), |worst, seed| Ok(worst.or_worse(probe.sample(seed as u64, SAMPLES_PER_SEED)?)))
    })
}

fn on_every_core(measure: impl Fn(usize, usize) -> Result<Worst> + Sync) -> Result<Worst> {
    let (cores, measure) = (thread::available_parallelism().map_or(1, NonZero::get), &measure);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|part| scope.spawn(move || measure(part, cores))).collect();
        let mut results = workers.into_iter().map(|worker| worker.join().expect("a measurement does not panic"));
        results.try_fold(Worst::default(), |worst, part| Ok(worst.or_worse(part?)))
    })
}
