//! A kernel with its compiled variants.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use clc_ir::{GlobalId, Kernel, Module};

use super::compiled::{Compilable, Compiled};
use super::parts::Parts;
use super::stack::on_own_stack;
use super::tuner::Tuner;
use super::watch::Checks;
use super::{Executable, Explanation, Resources, report};
use crate::analysis::Survey;
use crate::base::{ArgumentLayout, Backend, CompileError, Facts, Launch, MAX_LANES, Measuring, Settings};
use crate::lower::{Homes, KernelSource, ProgramVariables, check, check_constants};

/// After this many variants, launches that differ only in their sizes share one.
const SPECIAL_VARIANTS: usize = 12;
/// Past this many, the oldest is dropped.
const MAX_VARIANTS: usize = 32;
const FOLLOWED_WIDTH: u16 = 16;

pub struct KernelCode {
    kernel: Arc<Compilable>,
    resources: Resources,
    variants: RwLock<Vec<Arc<Tuner>>>,
    /// Held while compiling, so that launches which need the same variant make it once.
    compiling: Mutex<()>,
}

impl KernelCode {
    /// Checks each of a module's kernels against the limits. Code is made later, by `compile`.
    pub fn of_module(module: &Arc<Module>, settings: Settings) -> Vec<Result<Self, CompileError>> {
        Self::sharing(module, &ProgramVariables::of(module), settings)
    }

    /// The same, where other modules have the same variables, by the same numbers.
    pub fn sharing(
        module: &Arc<Module>,
        variables: &Result<Option<Arc<ProgramVariables>>, CompileError>,
        settings: Settings,
    ) -> Vec<Result<Self, CompileError>> {
        let all = on_own_stack(|| {
            let variables = variables.clone()?;
            let oversized = clc_ir::oversized_kernels(module);
            let each = |(index, kernel): (usize, &Kernel)| match oversized.binary_search(&index) {
                Ok(_) => Err(CompileError(format!("kernel '{}': {}", kernel.name, clc_ir::TooLarge))),
                Err(_) => Self::new(module, index, variables.as_ref(), settings),
            };
            Ok(module.kernels.iter().enumerate().map(each).collect())
        });
        all.unwrap_or_else(|error| module.kernels.iter().map(|_| Err(error.clone())).collect())
    }

    fn new(
        module: &Arc<Module>,
        index: usize,
        variables: Option<&Arc<ProgramVariables>>,
        mut settings: Settings,
    ) -> Result<Self, CompileError> {
        let kernel = &module.kernels[index];
        let (layout, survey) = (ArgumentLayout::of(kernel), Survey::of(module, kernel));
        let resources = Resources::surveyed(&survey, settings);
        resources.check_limits(&kernel.name)?;
        check_constants(survey.globals.iter().map(|&id| &module.globals[id]))?;
        // Findings must not depend on the processor, nor on a setting.
        settings.width = settings.checks.follow_accesses().then_some(FOLLOWED_WIDTH).or(settings.width);
        if kernel.is_debugged {
            (settings.backend, settings.measuring) = (Backend::Scalar, Measuring::Never);
        }
        let instrument = || check::instrument(module, kernel, settings.checks, survey.interests);
        let (module, index, checks) = match settings.checks.in_kernels().then(instrument) {
            Some((checked, code)) => (Arc::new(checked), 0, Some(Checks { code, reported: Mutex::default() })),
            None => (module.clone(), index, None),
        };
        // Checked code numbers its variables anew, in the same order.
        let own = |(place, &id): (u32, &GlobalId)| (if checks.is_some() { GlobalId::from_u32(place) } else { id }, id);
        let homes = Homes::new(variables, (0..).zip(&survey.globals).map(own));
        let source = KernelSource { module, index, layout, survey, settings, homes };
        Ok(Self {
            kernel: Arc::new(Compilable { source, checks }),
            resources,
            variants: RwLock::default(),
            compiling: Mutex::new(()),
        })
    }

    pub(crate) fn source(&self) -> &KernelSource {
        &self.kernel.source
    }

    pub fn kernel(&self) -> &Kernel {
        self.source().kernel()
    }

    pub fn layout(&self) -> &ArgumentLayout {
        &self.source().layout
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
            let is_poor = power_of_two < room.min(size).min(16) && self.source().survey.interests.notices_groups();
            let chosen = if is_poor {
                (1..=room.min(size)).rfind(|divisor| size % divisor == 0).unwrap_or(1)
            } else {
                power_of_two
            };
            room /= chosen;
            chosen
        })
    }

    /// Leaves `facts` as those to compile for, if no variant suits.
    fn find<T>(&self, facts: &mut Facts, take: impl Fn(&Arc<Tuner>) -> T) -> Option<T> {
        let variants = self.variants.read().unwrap_or_else(PoisonError::into_inner);
        let find = |facts: &Facts| variants.iter().find(|tuner| tuner.facts == *facts).map(&take);
        find(facts).or_else(|| {
            *facts = (variants.len() >= SPECIAL_VARIANTS).then(|| facts.generalised())?;
            find(facts)
        })
    }

    fn variant(&self, launch: &Launch) -> Result<Arc<Tuner>, CompileError> {
        let _compiling = self.compiling.lock().unwrap_or_else(PoisonError::into_inner);
        let mut facts = self.source().facts(launch);
        if let Some(found) = self.find(&mut facts, Arc::clone) {
            return Ok(found);
        }
        let tuner = Arc::new(Tuner::new(&self.kernel, facts, launch)?);
        let mut variants = self.variants.write().unwrap_or_else(PoisonError::into_inner);
        if variants.len() == MAX_VARIANTS {
            variants.remove(0);
        }
        variants.push(tuner.clone());
        Ok(tuner)
    }

    fn needs_parts(&self, launch: &Launch) -> bool {
        self.source().survey.interests.notices_groups() && !launch.range.is_uniform()
    }

    /// Code already made that suits the launch. Quick.
    pub fn cached(&self, launch: &Launch) -> Option<Executable> {
        if self.needs_parts(launch) {
            let made =
                |part: &Launch| self.find(&mut self.source().facts(part), |tuner| tuner.contest().general.clone());
            return Parts::of(launch, |part| made(part).ok_or(())).ok().map(Executable::in_parts);
        }
        self.find(&mut self.source().facts(launch), |tuner| Executable::best(tuner, launch))
    }

    /// Code for a launch that is about to start, made now if need be. Needs little stack, and never panics.
    pub fn compile(&self, launch: &Launch) -> Result<Executable, CompileError> {
        if self.needs_parts(launch) {
            return Parts::of(launch, |part| Ok(self.variant(part)?.contest().general.clone()))
                .map(Executable::in_parts);
        }
        Ok(Executable::starting(&self.variant(launch)?, launch))
    }

    /// The model's code for a launch, and then every rival that it might meet, each with its description. For tests.
    pub fn candidates(&self, launch: &Launch) -> Result<Vec<(String, Executable)>, CompileError> {
        if self.needs_parts(launch) {
            return Ok(vec![("its parts".into(), self.compile(launch)?)]);
        }
        let facts = &self.source().facts(launch);
        on_own_stack(|| {
            let first = Compiled::first(&self.kernel, facts, launch)?;
            let rivals = first.rivals(&self.kernel.telling_values(&first, launch));
            let others = rivals.iter().map(|tuning| Compiled::rival(&self.kernel, facts, tuning));
            let describe =
                |code: Compiled| (report::describe_code(self.source(), &code.variant), Executable::of(Arc::new(code)));
            [Ok(first)].into_iter().chain(others).map(|code| code.map(describe)).collect()
        })
    }

    /// Compiles for a large launch with this group size and buffers that do not overlap, and shows the result.
    pub fn explain(&self, group_size: [u64; 3]) -> Result<Explanation, CompileError> {
        on_own_stack(|| report::explain(&self.kernel, group_size))
    }
}
