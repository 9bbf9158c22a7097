//! A coverage-guided fuzzer for the compilers. `run.sh` builds it with the instrumentation that it needs.
//!
//! It changes an input of its corpus, and keeps the result if that reaches code in a new way. The input in hand is always
//! in the file `current`, so that is the finding after a crash or a hang. Each panic's input is kept, and the run goes on.

mod coverage;
mod mutate;
mod targets;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use clap::Parser;

use crate::coverage::Coverage;
use crate::targets::Target;

const HANG: Duration = Duration::from_secs(20);
const MAX_INPUT_BYTES: usize = 128 << 10;

/// The place and the message of the latest panic. The compilers catch their own.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Options {
    target: Target,
    /// How long to go on after the seeds
    seconds: u64,
    /// For the corpus and the findings. A later run goes on from there
    folder: PathBuf,
    /// Files to start from
    seeds: Vec<PathBuf>,
}

struct Fuzzer {
    options: Options,
    coverage: Coverage,
    /// The inputs that are refused and those that build, each with the time that it took.
    corpus: [Vec<(Vec<u8>, Duration)>; 2],
    panics: HashSet<String>,
    heartbeat: Sender<()>,
    runs: u64,
    builds: u64,
}

impl Fuzzer {
    fn try_input(&mut self, input: Vec<u8>) -> Result {
        let (folder, name) = (&self.options.folder, format!("{:08x}", crc32fast::hash(&input)));
        std::fs::write(folder.join("current"), &input)?;
        self.heartbeat.send(())?;
        let (start, target) = (Instant::now(), self.options.target);
        let is_built = std::panic::catch_unwind(|| target.run(&input)).unwrap_or(false);
        self.builds += u64::from(is_built);
        self.runs += 1;
        let (time, has_grown) = (start.elapsed(), self.coverage.has_grown());
        match PANIC.lock()?.take() {
            Some((place, message)) if self.panics.insert(place.clone()) => {
                println!("panic-{name}: {place}: {}", &message[..message.floor_char_boundary(300)]);
                std::fs::write(folder.join(format!("panic-{name}")), &input)?;
            }
            None if has_grown && input.len() <= MAX_INPUT_BYTES => {
                std::fs::write(folder.join("corpus").join(name), &input)?;
                self.corpus[usize::from(is_built)].push((input, time));
            }
            _ => {}
        }
        Ok(())
    }

    fn fuzz(&mut self) -> Result {
        let (start, mut random) = (Instant::now(), fastrand::Rng::new());
        while start.elapsed().as_secs() < self.options.seconds {
            // A change seldom mends an input, so those that build get most of the time. The quicker of two is changed.
            let [refused, built] = &self.corpus;
            let part = if built.is_empty() || (!refused.is_empty() && random.u8(..10) == 0) { refused } else { built };
            let mut pair = [(); 2].map(|()| &part[random.usize(..part.len())]);
            pair.sort_by_key(|(_, time)| *time);
            let mut input = pair[0].0.clone();
            for _ in 0..[1, 1, 1, 2, 4][random.usize(..5)] {
                mutate::mutate(self.options.target, &mut input, &pair[1].0, &mut random);
            }
            self.try_input(input)?;
        }
        Ok(())
    }
}

/// Ends the process if it is not told of progress.
fn watchdog() -> Sender<()> {
    let (heartbeat, beats) = channel();
    std::thread::spawn(move || {
        while let Ok(()) = beats.recv_timeout(HANG).inspect_err(|&error| {
            if error == RecvTimeoutError::Timeout {
                eprintln!("an input has taken {HANG:?}");
                std::process::exit(1);
            }
        }) {}
    });
    heartbeat
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let coverage = Coverage::new().ok_or("this build counts no coverage: use fuzz/run.sh")?;
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        PANIC.lock().expect("no panic").get_or_insert((place, panic.payload_as_str().unwrap_or_default().into()));
    }));
    std::fs::create_dir_all(options.folder.join("corpus"))?;
    let mut files = options.seeds.clone();
    files.extend(options.folder.join("corpus").read_dir()?.flatten().map(|entry| entry.path()));
    let (corpus, panics) = Default::default();
    let mut fuzzer = Fuzzer { options, coverage, corpus, panics, heartbeat: watchdog(), runs: 0, builds: 0 };
    for file in files {
        let seed = fuzzer.options.target.seed(std::fs::read(file)?);
        seed.map_or(Ok(()), |seed| fuzzer.try_input(seed))?;
    }
    if fuzzer.corpus.iter().all(Vec::is_empty) {
        return Err("there is no input to start from".into());
    }
    fuzzer.fuzz()?;
    let Fuzzer { options, coverage, corpus, panics, runs, builds, .. } = fuzzer;
    std::fs::remove_file(options.folder.join("current"))?;
    let (edges, kept) = (coverage.edges(), corpus[0].len() + corpus[1].len());
    println!("{runs} inputs, {builds} built, {kept} kept; {edges} edges; {} panics", panics.len());
    Ok(if panics.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
