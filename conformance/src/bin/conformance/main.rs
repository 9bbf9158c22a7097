//! Long-running checks and benchmarks. Each subcommand is one module.

mod accuracy;
mod bench;
mod cts;
mod growth;
mod layers;
mod pattern;
mod random;
mod results;
mod soak;

use std::process::ExitCode;

use clap::Parser;

/// Whether everything that a subcommand checked was right. An error means that it could not check.
type Outcome = Result<bool, Box<dyn std::error::Error>>;

/// Long-running checks and benchmarks for ferrocl.
///
/// They test the library that was built with this program, or the driver that FERROCL_TEST_DRIVER names.
#[derive(Parser)]
enum Command {
    /// Measure the worst errors of the maths built-ins, on random inputs or on every float
    Accuracy(accuracy::Options),
    /// Compare the speed of drivers, checking the results of the first against the others'
    Bench(bench::Options),
    /// One measurement, for `bench` or a profiler
    #[command(subcommand)]
    Measure(bench::measure::Subject),
    /// Run a folder of built Khronos conformance tests
    Cts(cts::Options),
    /// Check that time and memory grow in proportion to generated kernels and to the number of objects
    Growth(growth::Options),
    /// Look for circles of imports in each folder of some crates
    Layers(layers::Options),
    /// Compare random kernels, on each back end, with unoptimised scalar code
    Random(random::Options),
    /// Repeat launches, mappings and whole applications for minutes, and check that memory does not grow
    Soak(soak::Options),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Accuracy(options) => accuracy::run(&options),
        Command::Bench(options) => bench::run(&options),
        Command::Measure(subject) => bench::measure::run(&subject),
        Command::Cts(options) => cts::run(&options),
        Command::Growth(options) => growth::run(&options),
        Command::Layers(options) => layers::run(&options),
        Command::Random(options) => random::run(&options),
        Command::Soak(options) => soak::run(&options),
    };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
