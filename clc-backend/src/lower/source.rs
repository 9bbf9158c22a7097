//! A kernel as the front end made it, and its specialising to the facts of a launch.

use std::sync::Arc;

use clc_ir::{Kernel, Module};

use super::Homes;
use super::ids::ask_about_walked_range;
use super::sampling::fix_sampling;
use crate::analysis::Survey;
use crate::base::{ArgumentLayout, Code, CompileError, Facts, Launch, Settings};

pub(crate) struct KernelSource {
    /// Instrumented, if the settings ask for checks.
    pub module: Arc<Module>,
    pub index: usize,
    pub layout: ArgumentLayout,
    pub survey: Survey,
    pub settings: Settings,
    pub homes: Homes,
}

impl KernelSource {
    pub fn kernel(&self) -> &Kernel {
        &self.module.kernels[self.index]
    }

    /// Whether a launch runs on one thread, and takes its groups and their work-items in the order of their ids.
    pub fn runs_in_order(&self) -> bool {
        self.settings.checks.follow_accesses() || self.kernel().is_debugged
    }

    /// Whether it runs one work-item at a time, for a debugger. A sub-group cannot.
    pub fn is_stepped(&self) -> bool {
        self.kernel().is_debugged && self.survey.interests.sub_group.is_none()
    }

    pub fn facts(&self, launch: &Launch) -> Facts {
        Facts::of(launch, self.kernel(), &self.layout, self.survey.interests)
    }

    /// The bits of an argument that is one integer.
    pub fn integer_argument(&self, launch: &Launch, index: usize) -> u64 {
        let function = &self.module.functions[self.kernel().function];
        self.layout.word(launch.arguments, index) & function.ty(function.params()[index]).scalar.all_ones()
    }

    /// Gives optimised code for one work-item.
    pub fn specialise(&self, facts: &Facts, keep_vectors: bool) -> Result<Code, CompileError> {
        let (kernel, target) = (self.kernel(), self.settings.backend.target());
        let mut function = self.module.functions[kernel.function].clone();
        fix_sampling(&mut function, kernel, facts);
        let options = clc_ir::Options {
            optimise: kernel.optimise,
            keep_vectors,
            has_fma: target.has_fma,
            query_range: &|query| facts.range(query, &target),
            overlap_classes: &facts.overlap_classes(kernel),
        };
        let optimised =
            clc_ir::optimise(&self.module, function, &options).map_err(|error| CompileError(error.to_string()))?;
        let mut code = Code { kernel: optimised.kernel, callees: optimised.callees };
        if self.survey.interests.notices_groups() {
            code.functions_mut().for_each(|function| ask_about_walked_range(function, facts));
        }
        Ok(code)
    }
}
