//! Random race-free kernels, each compiled in several ways and compared with unoptimised scalar code.
//! That in turn can be compared with another driver.
//!
//! This drives the compiler directly, as a process can give the driver only one back end and width.

mod expressions;
mod locks;
mod oracle;
mod packed;
mod plan;
mod pointers;
mod queries;
mod run;
mod statements;
mod types;
mod writer;

use std::fmt;

use clc_backend::{Backend, Settings};

pub use self::oracle::Oracle;
use self::plan::{COMPARED, Plan};
use self::writer::{Cut, Cuts, Writer};
use crate::Random;

const WIDTHS: [u16; 6] = [1, 4, 8, 16, 32, 64];

/// A way to run a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// With this many work-items in a vector, or as many as the compiler chooses.
    Compiled(Backend, Option<u16>),
    /// As with `FERROCL_CHECK=1`, which must find no fault.
    Checked(Backend),
    /// Through the OpenCL API of the driver under test.
    Driver,
}

impl Variant {
    /// Each vector back end that this processor has, at a width that the seed picks, and sometimes checked code.
    pub fn for_seed(seed: u64) -> Vec<Self> {
        let mut random = Random::new(!seed);
        let widths = Backend::ALL.map(|backend| {
            // Values of more than four registers are slow to compile, and rarely chosen.
            let widest = if random.one_in(10) { 64 } else { backend.target().register_bits / 8 };
            let width = random.pick(&WIDTHS[..WIDTHS.partition_point(|&width| u32::from(width) <= widest)]);
            (backend, (!random.one_in(3)).then_some(width))
        });
        let usable = widths.into_iter().filter(|&(backend, _)| backend != Backend::Scalar && backend.is_available());
        let checked = random.one_in(16).then(|| Self::Checked(Backend::best()));
        usable.map(|(backend, width)| Self::Compiled(backend, width)).chain(checked).collect()
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiled(backend, Some(width)) => write!(formatter, "{} at width {width}", backend.name()),
            Self::Compiled(backend, None) => formatter.write_str(backend.name()),
            Self::Checked(backend) => write!(formatter, "{} with checks", backend.name()),
            Self::Driver => formatter.write_str("the driver"),
        }
    }
}

/// A kernel with its launch and data, all made from a seed.
pub struct RandomKernel {
    seed: u64,
    plan: Plan,
    source: String,
    /// What the source defines at its top level.
    names: Vec<String>,
    cuts: Cuts,
    parts: Vec<u64>,
}

impl RandomKernel {
    pub fn new(seed: u64) -> Self {
        Self::with_cuts(seed, Cuts::new())
    }

    fn with_cuts(seed: u64, cuts: Cuts) -> Self {
        let mut random = Random::new(seed);
        let plan = Plan::new(&mut random);
        let mut writer = Writer::new(&plan, random, &cuts);
        let ((source, names), parts) = (writer.program(), writer.parts);
        Self { seed, plan, source, names, cuts, parts }
    }

    /// Says how the first of these variants that goes wrong does so. An oracle must have built this kernel.
    pub fn check(&self, variants: &[Variant], oracle: Option<&Oracle>) -> Result<(), String> {
        let buffers = self.plan.buffers();
        let in_reference = |problem| format!("unoptimised scalar code: {problem}");
        let plain = run::build(&self.source, false).map_err(in_reference)?;
        let settings = |backend, width, check| Settings {
            backend,
            width,
            measuring: clc_backend::Measuring::Never,
            check,
            perf_map: false,
        };
        let expected = run::compiled(&self.plan, &buffers, &plain, settings(Backend::Scalar, None, false))
            .map_err(in_reference)?;
        oracle.map_or(Ok(()), |oracle| oracle.judge(self, &buffers, &expected))?;
        let program = if self.plan.is_optimised { run::build(&self.source, true)? } else { plain };
        for &variant in variants {
            let results = match variant {
                Variant::Compiled(backend, width) => {
                    run::compiled(&self.plan, &buffers, &program, settings(backend, width, false))
                }
                Variant::Checked(_) if self.plan.crosses_buffers => continue,
                Variant::Checked(backend) => {
                    run::compiled(&self.plan, &buffers, &program, settings(backend, None, true))
                }
                Variant::Driver => {
                    run::through_driver(&self.plan, &buffers, &self.source).map_err(|error| error.to_string())
                }
            };
            results
                .and_then(|results| self.compare(&results, &expected))
                .map_err(|problem| format!("{variant}: {problem}"))?;
        }
        Ok(())
    }

    fn compare(&self, results: &[Vec<u8>], expected: &[Vec<u8>]) -> Result<(), String> {
        for (index, name) in COMPARED.into_iter().enumerate() {
            let (ty, skew) = self.plan.elements(index);
            if results[index][..skew] != expected[index][..skew] {
                return Err(format!("the bytes before {name} have changed"));
            }
            // The padding of three lanes may hold anything.
            let [results, expected] = [results, expected]
                .map(|buffers| buffers[index][skew..].chunks(ty.bytes()).map(|bytes| &bytes[..ty.bits / 8 * ty.lanes]));
            if let Some((at, (result, expected))) = results.zip(expected).enumerate().find(|(_, (a, b))| a != b) {
                return Err(format!("{name}[{at}] has the bytes {result:02x?}, not {expected:02x?}"));
            }
        }
        Ok(())
    }

    /// Cuts away each statement and expression without which the kernel still `fails`.
    pub fn reduced(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        loop {
            let length = self.source.len();
            let mut next = 0;
            while let Some(&part) = self.parts.get(next) {
                let with = |cut| {
                    Self::with_cuts(
                        self.seed,
                        self.cuts.iter().map(|(&part, &cut)| (part, cut)).chain([(part, cut)]).collect(),
                    )
                };
                let mut candidates = [Cut::Away, Cut::ToLeaf].into_iter().map(with);
                if let Some(smaller) =
                    candidates.find(|candidate| candidate.source.len() < self.source.len() && fails(candidate))
                {
                    self = smaller;
                }
                next += 1;
            }
            if self.source.len() == length {
                return self;
            }
        }
    }
}

/// The source, under a comment that gives the launch.
impl fmt::Display for RandomKernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Plan { dimensions, global, local, offset, n, knob, far, .. } = self.plan;
        let [global, local, offset] = [&global, &local, &offset].map(|sizes| &sizes[..dimensions]);
        writeln!(
            formatter,
            "// seed {}: global {global:?}, group {local:?}, offset {offset:?}, n = {n}, knob = {knob}, far = {far}{}",
            self.seed,
            if self.plan.is_optimised { "" } else { ", -cl-opt-disable" }
        )?;
        formatter.write_str(&self.source)
    }
}
