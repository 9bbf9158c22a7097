//! A kernel with its compiled variants.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use clc_ir::{Kernel, Module};

use super::watch::Checks;
use super::{Executable, Explanation, Resources, report};
use crate::analysis::Survey;
use crate::base::{ArgumentLayout, CompileError, Facts, Launch, MAX_LANES, Settings};
use crate::lower::{KernelSource, check};
use crate::pipeline;

/// After this many variants, launches that differ only in their sizes share one.
const SPECIAL_VARIANTS: usize = 12;
/// Past this many, the oldest is dropped.
const MAX_VARIANTS: usize = 32;
/// Only what is touched of this is ever committed.
const COMPILER_STACK_BYTES: usize = 16 << 20;

pub struct KernelCode {
    pub(crate) source: KernelSource,
    resources: Resources,
    checks: Option<Arc<Checks>>,
    variants: RwLock<Vec<(Facts, Arc<Executable>)>>,
    /// Held while compiling, so that launches which need the same variant make it once.
    compiling: Mutex<()>,
}

impl KernelCode {
    /// Checks each of a module's kernels against the limits. Code is made later, by `compile`.
    pub fn of_module(module: &Arc<Module>, settings: Settings) -> Vec<Result<Self, CompileError>> {
        let all = on_own_stack(|| {
            let oversized = clc_ir::oversized_kernels(module);
            let each = |(index, kernel): (usize, &Kernel)| match oversized.binary_search(&index) {
                Ok(_) => Err(CompileError(format!("kernel '{}': {}", kernel.name, clc_ir::TooLarge))),
                Err(_) => Self::new(module, index, settings),
            };
            Ok(module.kernels.iter().enumerate().map(each).collect())
        });
        all.unwrap_or_else(|error| module.kernels.iter().map(|_| Err(error.clone())).collect())
    }

    fn new(module: &Arc<Module>, index: usize, settings: Settings) -> Result<Self, CompileError> {
        let kernel = &module.kernels[index];
        let (layout, survey) = (ArgumentLayout::of(kernel), Survey::of(module, kernel));
        let resources = Resources::surveyed(&survey, settings);
        resources.check_limits(&kernel.name)?;
        let (module, index, checks) = match settings.check.then(|| check::instrument(module, kernel)) {
            Some((checked, objects)) => {
                (Arc::new(checked), 0, Some(Arc::new(Checks { objects, reported: Mutex::default() })))
            }
            None => (module.clone(), index, None),
        };
        let source = KernelSource { module, index, layout, survey, settings };
        Ok(Self { source, resources, checks, variants: RwLock::default(), compiling: Mutex::new(()) })
    }

    pub fn kernel(&self) -> &Kernel {
        self.source.kernel()
    }

    pub fn layout(&self) -> &ArgumentLayout {
        &self.source.layout
    }

    pub fn resources(&self) -> Resources {
        self.resources
    }

    /// The group size for a launch that gives none: whole vectors if it can be, and groups enough for every thread.
    pub fn choose_group_size(&self, global_size: [u64; 3]) -> [u64; 3] {
        let items = global_size.into_iter().fold(1, u64::saturating_mul);
        let mut room = (items / 16).clamp(MAX_LANES.into(), 256).min(self.resources.max_group_size as u64);
        global_size.map(|size| {
            let power_of_two = 1 << size.trailing_zeros().min(room.ilog2());
            // Without a power of two that fills vectors, any large divisor will do, if the kernel can tell.
            let is_poor = power_of_two < room.min(size).min(16) && self.source.survey.interests.notices_groups();
            let chosen = if is_poor {
                (1..=room.min(size)).rfind(|divisor| size % divisor == 0).unwrap_or(1)
            } else {
                power_of_two
            };
            room /= chosen;
            chosen
        })
    }

    /// Gives the facts to compile for if no variant suits.
    fn find(&self, facts: Facts) -> Result<Arc<Executable>, Facts> {
        let variants = self.variants.read().unwrap_or_else(PoisonError::into_inner);
        let find =
            |facts: Facts| variants.iter().find(|(own, _)| *own == facts).map(|(_, found)| found.clone()).ok_or(facts);
        find(facts)
            .or_else(|facts| if variants.len() < SPECIAL_VARIANTS { Err(facts) } else { find(facts.generalised()) })
    }

    /// Code already made that suits the launch. Quick.
    pub fn cached(&self, launch: &Launch) -> Option<Arc<Executable>> {
        self.find(self.source.facts(launch)).ok()
    }

    /// Code that suits the launch, made now if there is none. Needs little stack, and never panics.
    pub fn compile(&self, launch: &Launch) -> Result<Arc<Executable>, CompileError> {
        let _compiling = self.compiling.lock().unwrap_or_else(PoisonError::into_inner);
        let facts = match self.find(self.source.facts(launch)) {
            Ok(found) => return Ok(found),
            Err(facts) => facts,
        };
        let make = || Executable::new(&self.source, pipeline::variant(&self.source, &facts)?, self.checks.clone());
        let executable = Arc::new(on_own_stack(make)?);
        let mut variants = self.variants.write().unwrap_or_else(PoisonError::into_inner);
        if variants.len() == MAX_VARIANTS {
            variants.remove(0);
        }
        variants.push((facts, executable.clone()));
        Ok(executable)
    }

    /// Compiles for a large launch with this group size and buffers that do not overlap, and shows the result.
    pub fn explain(&self, group_size: [u64; 3]) -> Result<Explanation, CompileError> {
        on_own_stack(|| report::explain(&self.source, group_size))
    }
}

/// Runs the compiler on a thread of its own, where a deep recursion or a panic harms nobody.
fn on_own_stack<T: Send>(work: impl FnOnce() -> Result<T, CompileError> + Send) -> Result<T, CompileError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(COMPILER_STACK_BYTES).spawn_scoped(scope, work);
        thread
            .map_err(|error| CompileError(format!("the compiler's thread could not start: {error}")))?
            .join()
            .unwrap_or_else(|panic| {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err(CompileError(format!("internal error in the code generator: {}", message.unwrap_or("no message"))))
            })
    })
}
