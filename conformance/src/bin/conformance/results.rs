//! A folder of results that runs can share and resume from: `SUITE/TEST.log`, with the verdict as its first word.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Skipped,
    Failed,
    Crashed,
    TimedOut,
}

impl Verdict {
    const ALL: [Self; 5] = [Self::Passed, Self::Skipped, Self::Failed, Self::Crashed, Self::TimedOut];

    pub fn word(self) -> &'static str {
        ["passed", "skipped", "failed", "crashed", "timed-out"][self as usize]
    }

    pub fn is_fault(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped)
    }
}

pub struct Results(pub PathBuf);

impl Results {
    pub fn log_path(&self, suite: &str, test: &str) -> PathBuf {
        self.0.join(suite).join(format!("{test}.log"))
    }

    pub fn verdict(&self, suite: &str, test: &str) -> Option<Verdict> {
        let line = BufReader::new(File::open(self.log_path(suite, test)).ok()?).lines().next()?.ok()?;
        Verdict::ALL.into_iter().find(|verdict| line.split(' ').next() == Some(verdict.word()))
    }

    pub fn record(&self, suite: &str, test: &str, verdict: Verdict, details: &str) -> io::Result<()> {
        fs::create_dir_all(self.0.join(suite))?;
        fs::write(self.log_path(suite, test), format!("{} {details}", verdict.word()))
    }

    /// Prints the counts of each suite and names the faults. True if every test ran and none is at fault.
    pub fn summarise<'a>(&self, tests: impl Iterator<Item = (&'a str, &'a str)>) -> bool {
        let mut suites = BTreeMap::<&str, [usize; 4]>::new();
        for (suite, test) in tests {
            let column = match self.verdict(suite, test) {
                Some(Verdict::Passed) => 0,
                Some(Verdict::Skipped) => 2,
                Some(fault) => {
                    println!("{}: {}", fault.word(), self.log_path(suite, test).display());
                    1
                }
                None => 3,
            };
            suites.entry(suite).or_default()[column] += 1;
        }
        println!("| Suite | Passed | Failed | Skipped | Not run |\n| --- | --- | --- | --- | --- |");
        for (suite, [passed, failed, skipped, not_run]) in &suites {
            println!("| {suite} | {passed} | {failed} | {skipped} | {not_run} |");
        }
        let [passed, failed, skipped, not_run] = [0, 1, 2, 3].map(|i| suites.values().map(|row| row[i]).sum::<usize>());
        println!("{passed} passed, {failed} failed, {skipped} skipped");
        failed == 0 && not_run == 0
    }
}
