//! Checks that costs grow as the job does: each case runs at a size that takes a tenth of a second, and at ten times
//! that size.

mod generated;
mod objects;
mod shapes;

use std::error::Error;
use std::process::Command;
use std::time::Duration;

use ferrocl_conformance::{Session, memory_mib, run_with_limit, session};

use self::generated::{Generated, Mode};
use crate::Outcome;
use crate::pattern::matches;

const LEAST_SECONDS: f64 = 0.1;
const FACTOR: u32 = 10;
const MOST_GROWTH: f64 = 15.0;
/// The larger run is stopped once it has taken this many times as long, as the verdict is known by then.
const HOPELESS_GROWTH: f64 = 40.0;
/// Of processor time, while the size is being found.
const SEARCH_SECONDS: f64 = 20.0;
/// For a run that hangs without using the processor.
const WALL_LIMIT: Duration = Duration::from_secs(600);

type Checked<T = ()> = Result<T, Box<dyn Error>>;

#[derive(clap::Args)]
pub struct Options {
    /// Names of cases, where * stands for any text
    #[arg(long, default_value = "*", value_delimiter = ',')]
    only: Vec<String>,
    /// Each figure is the lowest of so many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The most processor time that a run at one size may take
    #[arg(long, hide = true)]
    seconds: Option<u64>,
    /// The most memory that a run may take, in MiB
    #[arg(long, default_value_t = 4096)]
    memory: u32,
    /// Run one case at this size, in this process and without limits, and print its seconds and peak MiB
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    size: Option<u32>,
    /// Print the source of one case instead of running it
    #[arg(long, requires = "size")]
    print: bool,
    /// Print the names of the cases
    #[arg(long, conflicts_with = "size")]
    list: bool,
}

#[derive(Clone, Copy)]
enum Job {
    Kernel(shapes::Shape, Mode),
    Objects(objects::Exercise),
}

struct Case {
    name: String,
    job: Job,
}

fn cases() -> impl Iterator<Item = Case> {
    let kernels = shapes::ALL.iter().flat_map(|&(name, shape, modes)| {
        modes.iter().map(move |&mode| Case { name: format!("{}/{name}", mode.name()), job: Job::Kernel(shape, mode) })
    });
    let objects = objects::ALL.iter();
    kernels
        .chain(objects.map(|&(name, exercise)| Case { name: format!("runtime/{name}"), job: Job::Objects(exercise) }))
}

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    peak_mib: f64,
}

impl Cost {
    fn lowest(self, other: Self) -> Self {
        Self { seconds: self.seconds.min(other.seconds), peak_mib: self.peak_mib.min(other.peak_mib) }
    }
}

pub fn run(options: &Options) -> Outcome {
    if let Some(seconds) = options.seconds {
        system::children::limit_self(seconds, u64::from(options.memory) << 20)?;
    }
    let cases: Vec<Case> = cases().filter(|case| options.only.iter().any(|only| matches(only, &case.name))).collect();
    match (&cases[..], options.size) {
        ([], _) => return Err(format!("no case matches {}; --list names them", options.only.join(",")).into()),
        _ if options.list => cases.iter().for_each(|case| println!("{}", case.name)),
        (_, None) => return Ok(options.print_table(&cases)),
        ([case], Some(size)) if options.print => print!("{}", case.source(size)?),
        ([case], Some(size)) => {
            let Cost { seconds, peak_mib } = case.cost_here(size)?;
            println!("{seconds:.4} {peak_mib:.1}");
        }
        (_, Some(_)) => return Err("--size needs --only with the name of one case".into()),
    }
    Ok(true)
}

impl Case {
    fn source(&self, size: u32) -> Checked<String> {
        match self.job {
            Job::Kernel(shape, _) => Ok(Generated::new(shape, size).source),
            Job::Objects(_) => Err(format!("{} has no generated source", self.name).into()),
        }
    }

    fn cost_here(&self, size: u32) -> Checked<Cost> {
        match self.job {
            Job::Kernel(shape, mode) => {
                if mode == Mode::Checked {
                    // SAFETY: the driver is not loaded yet, so this is the only thread.
                    unsafe { std::env::set_var("FERROCL_CHECK", "1") };
                }
                let generated = Generated::new(shape, size);
                cost_of(|session| generated.check(session, mode))
            }
            Job::Objects(exercise) => cost_of(|session| exercise(session, size)),
        }
    }
}

/// A first small kernel takes the driver's start out of the time, where it would flatter the ratio.
fn cost_of(job: impl FnOnce(&Session) -> Checked) -> Checked<Cost> {
    let session = session();
    Generated::new(|_, _| {}, 1).check(&session, Mode::Plain)?;
    let start = system::processor_time();
    job(&session)?;
    Ok(Cost {
        seconds: (system::processor_time() - start).as_secs_f64(),
        peak_mib: memory_mib(|memory| memory.peak_resident)?,
    })
}

impl Options {
    fn print_table(&self, cases: &[Case]) -> bool {
        if cfg!(debug_assertions) {
            eprintln!("warning: this is a debug build, whose verifiers have costs of their own; use --release");
        }
        let heading = ["Size", "Seconds", "At 10×", "Ratio", "Peak MiB", "At 10×", "Ratio"];
        print_line("Case", heading.map(String::from), "");
        print_line("---", heading.map(|_| "---:".into()), "");
        let failures = cases.iter().filter(|case| !self.print_row(case)).count();
        println!("\n{failures} of {} cases failed, or grew more than {MOST_GROWTH} times", cases.len());
        failures == 0
    }

    fn print_row(&self, case: &Case) -> bool {
        let (size, small, large) = match self.costs(case) {
            Ok(costs) => costs,
            Err(error) => {
                println!("| {:34} | FAILED {error}", case.name);
                return false;
            }
        };
        let (time, memory) = (large.seconds / small.seconds, large.peak_mib / small.peak_mib);
        let is_linear = time <= MOST_GROWTH && memory <= MOST_GROWTH;
        let figures = [
            (size.into(), 0),
            (small.seconds, 3),
            (large.seconds, 3),
            (time, 1),
            (small.peak_mib, 0),
            (large.peak_mib, 0),
            (memory, 1),
        ];
        let cells = figures.map(|(figure, decimals)| format!("{figure:.decimals$}"));
        print_line(&case.name, cells, if is_linear { "" } else { " TOO MUCH" });
        is_linear
    }

    /// The smaller size, and the costs at both.
    fn costs(&self, case: &Case) -> Checked<(u32, Cost, Cost)> {
        let (size, small) = self.smaller_size(case)?;
        let larger = size.checked_mul(FACTOR).ok_or("the time does not depend on the size")?;
        let large = self.lowest_cost(case, larger, small.seconds * HOPELESS_GROWTH, 0.0);
        let before = |error| format!("{error}; size {size} took {:.3} s and {:.0} MiB", small.seconds, small.peak_mib);
        Ok((size, small, large.map_err(before)?))
    }

    fn smaller_size(&self, case: &Case) -> Checked<(u32, Cost)> {
        let mut size = 4_u32;
        loop {
            let cost = self.lowest_cost(case, size, SEARCH_SECONDS, LEAST_SECONDS)?;
            if cost.seconds >= LEAST_SECONDS {
                return Ok((size, cost));
            }
            // The root keeps a cost that goes with the square from overshooting.
            let step = (LEAST_SECONDS / cost.seconds).sqrt().clamp(1.25, 8.0);
            size = u32::try_from((f64::from(size) * step).ceil() as u64)?;
        }
    }

    /// Makes no more runs after one that takes less than `least` seconds.
    fn lowest_cost(&self, case: &Case, size: u32, most: f64, least: f64) -> Checked<Cost> {
        let run = || self.cost_in_child(case, size, most).map_err(|error| format!("at size {size}: {error}"));
        let mut lowest = run()?;
        for _ in 1..self.rounds {
            if lowest.seconds >= least {
                lowest = lowest.lowest(run()?);
            }
        }
        Ok(lowest)
    }

    fn cost_in_child(&self, case: &Case, size: u32, most_seconds: f64) -> Checked<Cost> {
        // The extra second is for generating the job.
        let seconds = most_seconds.ceil() as u64 + 1;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["growth", "--only", &case.name, "--size", &size.to_string()]);
        command.args(["--memory", &self.memory.to_string(), "--seconds", &seconds.to_string()]);
        let finished = run_with_limit(&mut command, WALL_LIMIT)?;
        let problem = match finished.stdout.trim_end().split_once(' ') {
            Some((seconds, peak_mib)) if finished.status.success() => {
                return Ok(Cost { seconds: seconds.parse()?, peak_mib: peak_mib.parse()? });
            }
            _ if finished.timed_out => "it hung".into(),
            _ if system::children::ran_out_of_time(finished.status) => format!("no end within {seconds} s"),
            _ => {
                let lines: Vec<&str> = finished.stderr.lines().filter(|line| !line.is_empty()).take(2).collect();
                format!("{} ({})", lines.join(" "), finished.status)
            }
        };
        Err(problem.into())
    }
}

fn print_line(name: &str, cells: [String; 7], remark: &str) {
    let cells: String = cells.iter().map(|cell| format!(" {cell:>8} |")).collect();
    println!("| {name:34} |{cells}{remark}");
}

#[test]
fn every_case_gives_the_right_results_at_a_small_size() {
    let session = session();
    for Case { name, job } in cases() {
        let checked = match job {
            // Checks are a setting of the whole process, and the same source is also run without them.
            Job::Kernel(_, Mode::Checked) => continue,
            Job::Kernel(shape, mode) => Generated::new(shape, 9).check(&session, mode),
            Job::Objects(exercise) => exercise(&session, 9),
        };
        checked.unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}
