//! A kernel with its compiled variants.

use std::sync::{Arc, Mutex, PoisonError, RwLock};

use clc_ir::{Kernel, Module};

use crate::facts::{Facts, MAX_GROUP_SIZE, MAX_LANES};
use crate::pipeline::Source;
use crate::survey::Survey;
use crate::{ArgumentLayout, Backend, Executable, Explanation, Launch, check, codegen, report};

/// After this many variants, launches that differ only in their sizes share one.
const SPECIAL_VARIANTS: usize = 12;
/// Past this many, the oldest is dropped.
const MAX_VARIANTS: usize = 32;
/// For each work-item.
const MAX_PRIVATE_BYTES: usize = 16 << 20;
/// For each work-group: its variables and arguments together.
pub const LOCAL_MEMORY_BYTES: usize = 256 << 10;
/// For a whole group, whose private memory is alive at once if it has barriers.
const GROUP_PRIVATE_BYTES: usize = 64 << 20;
/// Cranelift recurses; only what is touched of this is ever committed.
const COMPILER_STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub backend: Backend,
    /// The work-items in a vector, where that many fit the launch, instead of what the cost model chooses.
    pub width: Option<u16>,
    /// Check memory accesses and barriers.
    pub check: bool,
    /// Name the generated code for `perf`.
    pub perf_map: bool,
}

/// What the kernel's size queries report.
#[derive(Clone, Copy, Debug)]
pub struct Resources {
    /// Of `local` variables, without `local` arguments.
    pub local_bytes: usize,
    pub private_bytes: usize,
    pub max_group_size: usize,
    pub preferred_group_multiple: usize,
}

/// Why code could not be made, in words for the build log.
#[derive(Clone, Debug)]
pub struct CompileError(pub String);

pub struct KernelCode {
    pub(crate) source: Source,
    variants: RwLock<Vec<(Facts, Arc<Executable>)>>,
    /// Held while compiling, so that launches which need the same variant make it once.
    compiling: Mutex<()>,
}

impl KernelCode {
    /// Checks kernel number `index` against the limits. Code is made later, by `compile`.
    pub fn new(module: Arc<Module>, index: usize, settings: Settings) -> Result<Self, CompileError> {
        let kernel = &module.kernels[index];
        let (layout, survey) = (ArgumentLayout::of(kernel), Survey::of(&module, kernel));
        let needs = [
            ("private", survey.private_bytes, "work-item", MAX_PRIVATE_BYTES),
            ("local", survey.local_bytes, "work-group", LOCAL_MEMORY_BYTES),
        ];
        if let Some((space, bytes, owner, limit)) = needs.into_iter().find(|&(_, bytes, _, limit)| bytes > limit) {
            return Err(CompileError(format!(
                "the {space} variables of kernel '{}' are too large: {bytes} bytes for each {owner}, and the limit is {limit}",
                kernel.name
            )));
        }
        let (module, index, checks) =
            match settings.check.then(|| on_own_stack(|| Ok(check::instrument(&module, index)))).transpose()? {
                Some((checked, checks)) => (Arc::new(checked), 0, Some(Arc::new(checks))),
                None => (module, index, None),
            };
        Ok(Self {
            source: Source { module, index, layout, survey, settings, checks },
            variants: RwLock::default(),
            compiling: Mutex::new(()),
        })
    }

    pub fn kernel(&self) -> &Kernel {
        self.source.kernel()
    }

    pub fn layout(&self) -> &ArgumentLayout {
        &self.source.layout
    }

    pub fn resources(&self) -> Resources {
        let Survey { local_bytes, private_bytes, .. } = self.source.survey;
        let max_group_size = self.max_group_size();
        let register = self.source.settings.backend.target().register_bits as usize / 32;
        Resources { local_bytes, private_bytes, max_group_size, preferred_group_multiple: register.min(max_group_size) }
    }

    fn max_group_size(&self) -> usize {
        let fitting = (GROUP_PRIVATE_BYTES / self.source.survey.private_bytes.max(1)).min(MAX_GROUP_SIZE);
        1 << fitting.ilog2()
    }

    /// The group size for a launch that gives none: whole vectors if it can be, and groups enough for every thread.
    pub fn choose_group_size(&self, global_size: [u64; 3]) -> [u64; 3] {
        let items = global_size.into_iter().fold(1, u64::saturating_mul);
        let mut room = (items / 16).clamp(MAX_LANES.into(), 256).min(self.max_group_size() as u64);
        global_size.map(|size| {
            let power_of_two = 1 << size.trailing_zeros().min(room.ilog2());
            // Without a power of two that fills vectors, any large divisor will do, if the kernel can tell.
            let is_poor = power_of_two < room.min(size).min(16) && self.source.survey.notices_groups();
            let chosen = if is_poor {
                (1..=room.min(size)).rfind(|divisor| size % divisor == 0).unwrap_or(1)
            } else {
                power_of_two
            };
            room /= chosen;
            chosen
        })
    }

    fn facts(&self, launch: &Launch) -> Facts {
        Facts::of(launch, self.kernel(), self.layout(), &self.source.survey)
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
        self.find(self.facts(launch)).ok()
    }

    /// Code that suits the launch, made now if there is none. Needs little stack, and never panics.
    pub fn compile(&self, launch: &Launch) -> Result<Arc<Executable>, CompileError> {
        let _compiling = self.compiling.lock().unwrap_or_else(PoisonError::into_inner);
        let facts = match self.find(self.facts(launch)) {
            Ok(found) => return Ok(found),
            Err(facts) => facts,
        };
        let settings = self.source.settings;
        let executable = Arc::new(on_own_stack(|| {
            let variant = self.source.variant(&facts)?;
            let code = codegen::compile(
                &variant.functions,
                &settings.backend.target(),
                codegen::Options { perf_map: settings.perf_map },
            )?;
            Ok(Executable { code, facts: variant.runnable })
        })?);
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
