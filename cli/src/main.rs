//! The `ferrocl` command. Each subcommand is one module.

mod build;
mod demo;
mod driver;
mod info;
mod manual;
mod register;
mod run;
mod style;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// An OpenCL driver for CPUs
#[derive(Parser)]
#[command(
    name = "ferrocl",
    version,
    after_help = "\
Examples:
  ferrocl demo                              check that it works here
  sudo ferrocl register                     let every OpenCL program see it
  ferrocl run -- clinfo                     run one program on it, without registering
  ferrocl run --leaks --check -- ./program  find leaks and bad accesses
  ferrocl build kernel.cl -D SIZE=64        compile a kernel and show its diagnostics
  ferrocl info                              find out why a program does not see it"
)]
enum Command {
    /// Run a vector add and a particle simulation, and check them against the host
    Demo,
    /// Compile OpenCL C and print the diagnostics, with no host program
    Build(build::Options),
    /// Run a program with ferrocl as its only OpenCL platform
    Run(run::Options),
    /// Show what the loader finds, the device, and the settings in force
    Info,
    /// Tell the OpenCL loader about ferrocl
    Register(register::Options),
    /// Undo `register`
    Unregister(register::Place),
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Write this command's manual pages to a folder
    Manual { folder: PathBuf },
}

fn main() -> ExitCode {
    system::children::end_quietly_on_closed_pipe();
    let outcome = match Command::parse() {
        Command::Demo => demo::run(),
        Command::Build(options) => build::run(options),
        Command::Run(options) => run::run(&options),
        Command::Info => info::run(),
        Command::Register(options) => register::register(&options),
        Command::Unregister(place) => register::unregister(&place),
        Command::Completions { shell } => manual::print_completions(Command::command(), shell),
        Command::Manual { folder } => manual::write_pages(Command::command(), &folder),
    };
    outcome.unwrap_or_else(|error| {
        anstream::eprintln!("{}: {error}", style::bad("error"));
        ExitCode::FAILURE
    })
}
