//! Another OpenCL driver, which shares nothing with the compiler that it judges.

use super::RandomKernel;
use super::run::{LATER, OPTIONS, launch};
use crate::{Platform, Program, Session};

/// Unoptimised code is the quickest to make, the likeliest to be right, and takes straying pointers as they come.
const ORACLE_OPTIONS: &str = "-cl-opt-disable";
pub(super) const PRELUDE: &str = "#define LOOSE __attribute__((aligned(1), may_alias))\n";

/// Some kernels, built by the other driver.
pub struct Oracle {
    program: Program,
    session: Session,
}

impl Oracle {
    /// The kernels share one program, because each build has a large fixed cost.
    pub fn new(platform: Platform, kernels: &[RandomKernel]) -> Result<Self, String> {
        let mut source = String::from(PRELUDE);
        for RandomKernel { seed, source: text, names, .. } in kernels.iter().filter(|kernel| kernel.is_exact()) {
            source.extend(names.iter().map(|name| format!("#undef {name}\n#define {name} {name}_{seed}\n")));
            source += text;
        }
        let session = Session::new(platform).map_err(in_oracle)?;
        let language = if kernels.iter().any(|kernel| kernel.plan.features.any()) { LATER } else { "" };
        let program = session.build(source, &format!("{OPTIONS} {ORACLE_OPTIONS} {language}")).map_err(in_oracle)?;
        Ok(Self { program, session })
    }

    /// Compares the results of one of the kernels with those of our unoptimised scalar code.
    pub(super) fn judge(&self, kernel: &RandomKernel, buffers: &[Vec<u8>], ours: &[Vec<u8>]) -> Result<(), String> {
        // Each driver may share out the items of a group with several rows among its sub-groups in its own way.
        if kernel.plan.features.sub_group_size.is_some() && kernel.plan.group_items() > kernel.plan.local[0] {
            return Ok(());
        }
        let built = self.program.kernel(&format!("run_{}", kernel.seed)).map_err(in_oracle)?;
        let theirs = launch(&self.session, &built, &kernel.plan, buffers).map_err(in_oracle)?;
        kernel.compare(&theirs, ours).map_err(in_oracle)
    }
}

fn in_oracle(problem: impl std::fmt::Display) -> String {
    format!("the oracle: {problem}")
}
