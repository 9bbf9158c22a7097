//! Random race-free kernels, each compiled in several ways and compared with unoptimised scalar code.
//! That in turn can be compared with another driver.
//!
//! This drives the compiler directly, as a process can give the driver only one back end and width.

mod collectives;
mod expressions;
mod later;
mod locks;
mod oracle;
mod packed;
mod plan;
mod pointers;
mod queries;
mod racing;
mod run;
mod statements;
mod sweeps;
mod types;
mod writer;

use std::fmt;

use clc_backend::{Backend, CheckKinds, Measuring, Settings};

use self::later::Features;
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
    /// The compiler's choice, and every candidate that it would measure against that.
    Candidates(Backend),
    /// As with `FERROCL_CHECK`, which must find nothing.
    Checked(Backend),
    /// Through the OpenCL API of the driver under test.
    Driver,
    /// As a SPIR-V module that clang has optimised.
    Module(Backend),
}

impl Variant {
    /// Every candidate of one vector back end, another back end at a width that the seed picks, and sometimes checked code.
    pub fn for_seed(seed: u64) -> Vec<Self> {
        let mut random = Random::new(!seed);
        let is_usable = |backend: &Backend| *backend != Backend::Scalar && backend.is_available();
        let backends: Vec<Backend> = Backend::ALL.into_iter().filter(is_usable).collect();
        let first = random.below(backends.len());
        let second = backends[(first + 1 + random.below(backends.len().max(2) - 1)) % backends.len()];
        let checked = random.one_in(16).then(|| Self::Checked(Backend::best()));
        [Self::Candidates(backends[first]), Self::at_some_width(seed, second)].into_iter().chain(checked).collect()
    }

    pub fn at_some_width(seed: u64, backend: Backend) -> Self {
        let mut random = Random::new(seed.rotate_left(32));
        // Values of more than four registers are slow to compile, and rarely chosen.
        let widest = if random.one_in(10) { 64 } else { backend.target().register_bits / 8 };
        Self::Compiled(
            backend,
            Some(random.pick(&WIDTHS[..WIDTHS.partition_point(|&width| u32::from(width) <= widest)])),
        )
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compiled(backend, Some(width)) => write!(formatter, "{} at width {width}", backend.name()),
            Self::Compiled(backend, None) => formatter.write_str(backend.name()),
            Self::Candidates(backend) => write!(formatter, "{}'s candidates", backend.name()),
            Self::Checked(backend) => write!(formatter, "{} with checks", backend.name()),
            Self::Module(backend) => write!(formatter, "{} from SPIR-V", backend.name()),
            Self::Driver => formatter.write_str("the driver"),
        }
    }
}

/// A kernel with its launch and data, all made from a seed.
pub struct RandomKernel {
    seed: u64,
    /// Those asked for. The plan has those that suit the rest of it.
    features: Features,
    plan: Plan,
    source: String,
    /// What the source defines at its top level.
    names: Vec<String>,
    cuts: Cuts,
    parts: Vec<u64>,
}

impl RandomKernel {
    pub fn new(seed: u64) -> Self {
        Self::with_cuts(seed, Features::for_seed(seed), Cuts::new())
    }

    /// One that keeps to OpenCL C 1.2.
    pub fn original(seed: u64) -> Self {
        Self::with_cuts(seed, Features::default(), Cuts::new())
    }

    fn with_cuts(seed: u64, features: Features, cuts: Cuts) -> Self {
        let mut random = Random::new(seed);
        let plan = Plan::new(&mut random, features);
        let mut writer = Writer::new(&plan, random, &cuts);
        let ((source, names), parts) = (writer.program(), writer.parts);
        Self { seed, features, plan, source, names, cuts, parts }
    }

    /// Says how the first of these variants that goes wrong does so. An oracle must have built this kernel.
    pub fn check(&self, variants: &[Variant], oracle: Option<&Oracle>) -> Result<(), String> {
        let buffers = self.plan.buffers();
        let in_reference = |problem| format!("unoptimised scalar code: {problem}");
        let (plan, is_exact) = (&self.plan, self.is_exact());
        let settings =
            |backend, width, checks| Settings { backend, width, measuring: Measuring::Never, checks, perf_map: false };
        let run =
            |program, backend, width, checks| run::compiled(plan, &buffers, program, settings(backend, width, checks));
        let plain = run::build(plan, &self.source, false).map_err(in_reference)?;
        let expected =
            is_exact.then(|| run(&plain, Backend::Scalar, None, CheckKinds::NONE)).transpose().map_err(in_reference)?;
        let expected = expected.map(|mut outcomes| outcomes.remove(0).buffers);
        expected.as_ref().map_or(Ok(()), |expected| self.has_no_alarm(expected)).map_err(in_reference)?;
        oracle.zip(expected.as_ref()).map_or(Ok(()), |(oracle, expected)| oracle.judge(self, &buffers, expected))?;
        let optimised = plan.is_optimised.then(|| run::build(plan, &self.source, true)).transpose()?;
        let program = optimised.as_ref().unwrap_or(&plain);
        for &variant in variants {
            let outcomes = match variant {
                Variant::Candidates(backend) => {
                    let settings = Settings {
                        backend,
                        width: None,
                        measuring: Measuring::AtOnce,
                        checks: CheckKinds::NONE,
                        perf_map: false,
                    };
                    run::compiled(plan, &buffers, program, settings)
                }
                Variant::Compiled(backend, width) => run(program, backend, width, CheckKinds::NONE),
                Variant::Checked(_) if plan.crosses_buffers => continue,
                Variant::Checked(backend) => run(program, backend, None, plan.checks()),
                Variant::Module(backend) => {
                    let source = [oracle::PRELUDE, &self.source].concat();
                    let module = is_exact.then(|| run::build_module(plan, &source)).transpose()?.flatten();
                    let Some(module) = &module else {
                        println!("seed {}: left out, as it is inexact or clang makes no module of it", self.seed);
                        continue;
                    };
                    run::compiled(plan, &buffers, module, settings(backend, None, CheckKinds::NONE))
                }
                Variant::Driver => run::through_driver(plan, &buffers, &self.source).map_err(|error| error.to_string()),
            };
            let judge = |outcomes: Vec<run::Outcome>| {
                let expected = expected.as_ref().unwrap_or(&outcomes[0].buffers);
                self.has_no_alarm(expected)?;
                outcomes.iter().try_for_each(|run::Outcome { candidate, buffers }| {
                    self.compare(buffers, expected).map_err(|problem| format!("{problem}{candidate}"))
                })
            };
            outcomes.and_then(judge).map_err(|problem| format!("{variant}: {problem}"))?;
        }
        Ok(())
    }

    /// Whether every right compiler gives the same bits. Otherwise only candidates can be compared, with each other.
    pub fn is_exact(&self) -> bool {
        self.plan.inexact.is_none()
    }

    fn has_no_alarm(&self, results: &[Vec<u8>]) -> Result<(), String> {
        let locks = &results[COMPARED.len() - 1];
        match self.plan.features.cooperates() && locks[4 * self.plan.alarm_cell()..][..4] != [0; 4] {
            true => Err("a sub-group or work-group function differs from its emulation".into()),
            false => Ok(()),
        }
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
                        self.features,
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
            run::options(&self.plan, self.plan.is_optimised).replacen(run::OPTIONS, "", 1).trim_end()
        )?;
        formatter.write_str(&self.source)
    }
}

#[test]
fn a_wrong_scan_is_noticed_though_the_reference_shares_it() {
    let is_noticed = |mut kernel: RandomKernel| {
        kernel.source = kernel.source.replace("_scan_inclusive_", "_scan_exclusive_");
        kernel.check(&[], None).is_err_and(|problem| problem.contains("emulation"))
    };
    let has_emulated_scan = |kernel: &RandomKernel| kernel.source.contains("takers[at] && at <= lid");
    assert!((0..2000).map(RandomKernel::new).filter(has_emulated_scan).any(is_noticed));
}
