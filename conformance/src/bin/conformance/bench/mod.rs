//! Runs the same workloads on several drivers, in turn, and prints them side by side as Markdown tables.

mod chart;
pub mod measure;
mod workload;

use std::error::Error;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use ferrocl_conformance::{Scratch, run_with_limit};

use self::workload::Workload;
use crate::Outcome;
use crate::pattern::matches;

#[derive(clap::Args)]
pub struct Options {
    /// A library or an .icd file, then any ",VARIABLE=VALUE". The first is under test, and the rest are its peers
    #[arg(value_name = "NAME=PATH", num_args = 2.., required = true, value_parser = Driver::parse)]
    drivers: Vec<Driver>,
    /// Names of kernels, or "overhead", where * stands for any text
    #[arg(long, default_value = "*", value_delimiter = ',')]
    only: Vec<String>,
    /// Each figure is the lowest of so many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// A folder of kernels
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/kernels"), hide_default_value = true)]
    kernels: PathBuf,
    /// Draw the kernels' speeds in this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
}

#[derive(Clone)]
struct Driver {
    name: String,
    path: String,
    settings: Vec<(String, String)>,
}

type Figures = Vec<(String, f64)>;

impl Driver {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let pairs = text.split(',').map(|pair| pair.split_once('=').map(|(name, value)| (name.into(), value.into())));
        let mut settings: Vec<_> = pairs.collect::<Option<_>>().ok_or("expected NAME=PATH[,VARIABLE=VALUE]...")?;
        let (name, path) = settings.remove(0);
        Ok(Self { name, path, settings })
    }

    /// One run, with an empty kernel cache.
    fn measure(&self, subject: &[&OsStr]) -> Result<Figures, Box<dyn Error>> {
        let cache = Scratch::new()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("measure").args(subject).envs(self.settings.iter().cloned());
        command.env("FERROCL_TEST_DRIVER", &self.path).env("XDG_CACHE_HOME", cache.path());
        let finished = run_with_limit(&mut command, Duration::from_secs(120))?;
        if !finished.status.success() {
            let how = if finished.timed_out { "timed out".into() } else { finished.status.to_string() };
            return Err(format!("{}: {how}\n{}", self.name, finished.stderr.trim_end()).into());
        }
        let lines = finished.stdout.lines().filter_map(|line| line.split_once(' '));
        lines.map(|(name, value)| Ok((name.into(), value.parse()?))).collect()
    }
}

/// A figure for each driver. That of the first is missing if any of its runs failed, and a peer's if it lacks
/// something that a kernel needs.
#[derive(Clone)]
struct Row {
    name: String,
    values: Vec<Option<f64>>,
}

impl Row {
    /// The fastest peer's figure over ours: above 1 is ahead, and a failure is 0.
    fn speed(&self) -> f64 {
        let fastest_peer = self.values[1..].iter().flatten().copied().fold(f64::INFINITY, f64::min);
        self.values[0].map_or(0.0, |ours| fastest_peer / ours)
    }

    fn print(&self) {
        let missing = |driver| if driver == 0 { "failed" } else { "cannot" };
        let cell = |(driver, value): (usize, &Option<f64>)| {
            value.map_or(missing(driver).into(), |value| format!("{value:.3}"))
        };
        let cells = self.values.iter().enumerate().map(cell);
        print_line(&self.name, cells, &format!("{:.2}", self.speed()));
    }

    fn geometric_mean(name: &str, rows: &[Self]) -> Self {
        let mean = |driver: usize| {
            let logarithms = rows.iter().map(|row| row.values[driver].map(f64::ln)).sum::<Option<f64>>();
            logarithms.map(|sum| (sum / rows.len() as f64).exp())
        };
        Self { name: name.into(), values: (0..rows[0].values.len()).map(mean).collect() }
    }
}

fn print_line(name: &str, cells: impl Iterator<Item = String>, speed: &str) {
    let cells: String = cells.map(|cell| format!(" {cell:>9} |")).collect();
    println!("| {name:24} |{cells} {speed:>6} |");
}

pub fn run(options: &Options) -> Outcome {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, whose own costs distort the figures; use --release");
    }
    let (kernels, wants_overhead) = (options.selected_kernels()?, options.selects("overhead"));
    if kernels.is_empty() && !wants_overhead {
        return Err(format!("no kernel in {} matches {}", options.kernels.display(), options.only.join(",")).into());
    }
    let (mut speeds, mut costs) = (Figures::new(), Vec::new());
    if !kernels.is_empty() {
        options.print_heading("Run time, ms");
        let mut builds = Vec::new();
        for (name, path) in kernels {
            let [build, run] = options.compare_kernel(&name, path)?;
            run.print();
            speeds.push((name, run.speed()));
            builds.push(build);
        }
        let mean = (speeds.iter().map(|row| row.1.ln()).sum::<f64>() / speeds.len() as f64).exp();
        print_line("Geometric mean", options.drivers.iter().map(|_| String::new()), &format!("{mean:.2}"));
        println!();
        costs.push(Row::geometric_mean("build_ms", &builds));
        if let Some(path) = &options.chart {
            let peers: Vec<_> = options.drivers[1..].iter().map(|peer| peer.name.as_str()).collect();
            let (ours, peers) = (&options.drivers[0].name, peers.join(", "));
            let title = format!("Speed of {ours} against the fastest of {peers} (geometric mean {mean:.2}×)");
            std::fs::write(path, chart::draw(&title, &speeds))
                .map_err(|error| format!("{}: {error}", path.display()))?;
        }
    }
    if wants_overhead {
        costs.extend(options.lowest_figures(|_, driver| driver.measure(&["overhead".as_ref()]))?);
    }
    options.print_heading("Fixed cost");
    costs.iter().for_each(Row::print);
    Ok(speeds.iter().map(|row| row.1).chain(costs.iter().map(Row::speed)).all(|speed| speed > 0.0))
}

impl Options {
    fn selects(&self, name: &str) -> bool {
        self.only.iter().any(|pattern| matches(pattern, name))
    }

    fn selected_kernels(&self) -> Result<Vec<(String, PathBuf)>, Box<dyn Error>> {
        let mut kernels = Vec::new();
        for entry in self.kernels.read_dir().map_err(|error| format!("{}: {error}", self.kernels.display()))? {
            let entry = entry?;
            if let Some(name) =
                entry.file_name().to_string_lossy().strip_suffix(".cl").filter(|name| self.selects(name))
            {
                kernels.push((name.into(), entry.path()));
            }
        }
        kernels.sort();
        Ok(kernels)
    }

    fn print_heading(&self, title: &str) {
        print_line(title, self.drivers.iter().map(|driver| driver.name.clone()), "Speed");
        print_line("---", self.drivers.iter().map(|_| "---:".into()), "---:");
    }

    /// Build time and run time. The first driver has no run time unless its outputs of every round match a peer's.
    fn compare_kernel(&self, name: &str, path: PathBuf) -> Result<[Row; 2], Box<dyn Error>> {
        let workload = Workload::parse(&std::fs::read_to_string(&path)?).map_err(|error| format!("{name}: {error}"))?;
        let folder = Scratch::new()?;
        let mut dumps = vec![Vec::new(); self.drivers.len()];
        let rows = self.lowest_figures(|index, driver| {
            let dump = folder.path().join(format!("{index}-{}", dumps[index].len()));
            let figures = driver.measure(&["kernel".as_ref(), path.as_ref(), dump.as_ref()])?;
            dumps[index].extend((!figures.is_empty()).then_some(dump));
            Ok(figures)
        })?;
        let [build, mut run] = <[Row; 2]>::try_from(rows).map_err(|_| "expected a build time and a run time")?;
        run.name = name.into();
        if let Some(round) = first_wrong_round(&workload, &dumps[0], &dumps[1..].concat())? {
            eprintln!("{name}: WRONG: the results of {} in round {round} match no peer's", self.drivers[0].name);
            run.values[0] = None;
        }
        Ok([build, run])
    }

    /// The drivers take turns, so that noise hits all alike. A failed peer ends the comparison.
    fn lowest_figures(
        &self,
        mut measure: impl FnMut(usize, &Driver) -> Result<Figures, Box<dyn Error>>,
    ) -> Result<Vec<Row>, Box<dyn Error>> {
        let (mut rows, mut failed) = (Vec::<Row>::new(), false);
        for (index, driver) in (0..self.rounds).flat_map(|_| self.drivers.iter().enumerate()) {
            let figures = match measure(index, driver) {
                Err(error) if index == 0 => {
                    eprintln!("{error}");
                    failed = true;
                    continue;
                }
                figures => figures?,
            };
            for (place, (name, value)) in figures.into_iter().enumerate() {
                if place == rows.len() {
                    rows.push(Row { name, values: vec![None; self.drivers.len()] });
                }
                let lowest = &mut rows[place].values[index];
                *lowest = Some(lowest.map_or(value, |lowest| lowest.min(value)));
            }
        }
        if failed {
            rows.iter_mut().for_each(|row| row.values[0] = None);
        }
        Ok(rows)
    }
}

/// Takes the files that hold the outputs. Rounds count from 1.
fn first_wrong_round(workload: &Workload, ours: &[PathBuf], peers: &[PathBuf]) -> std::io::Result<Option<usize>> {
    'rounds: for (round, ours) in (1..).zip(ours) {
        let ours = std::fs::read(ours)?;
        for theirs in peers {
            if workload.agrees(&ours, &std::fs::read(theirs)?) {
                continue 'rounds;
            }
        }
        return Ok(Some(round));
    }
    Ok(None)
}

#[test]
fn a_wrong_result_in_any_round_is_found() {
    let (workload, folder) = (Workload::parse("//! global 1\n//! output uchar 1\n").unwrap(), Scratch::new().unwrap());
    let dump = |byte: u8| {
        let path = folder.path().join(byte.to_string());
        std::fs::write(&path, [byte]).map(|()| path).unwrap()
    };
    let verdict = |ours: [u8; 3]| first_wrong_round(&workload, &ours.map(dump), &[1, 2].map(dump)).unwrap();
    assert_eq!([[1, 2, 1], [9, 1, 1], [1, 9, 1], [1, 1, 9]].map(verdict), [None, Some(1), Some(2), Some(3)]);
}
