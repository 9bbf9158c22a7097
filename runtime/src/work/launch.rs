//! One launch of a kernel, with the arguments that it had when it was enqueued.

use std::sync::{Arc, OnceLock};

use clc_backend::{CheckKind, Executable, Extent, KernelCode, Launch, Range};
use clc_ir::{AddressSpace, ParameterKind};
use smallvec::SmallVec;
use system::FloatControl;

use super::checked_buffers::CheckedBuffers;
use super::host_calls::HostCalls;
use super::scratch::with_scratch;
use super::{Failure, LaunchSizes, Operands, Pieces, Plan, SizeError, WORKER_STACK_BYTES, Work};
use crate::handles::Handle;
use crate::kernel::{ArgumentBlock, ArgumentState};
use crate::mistakes::Use;
use crate::program::refusal_line;
use crate::{ALIGNMENT, Device, Kernel, LOCAL_MEMORY_BYTES, settings, shared};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LaunchError {
    /// The kernel is past a limit, which this names.
    Refused(String),
    Sizes(SizeError),
    /// The argument with this index has no value.
    Unset(usize),
    /// The object that was set as this argument has been deleted.
    Deleted(usize, Handle),
    /// The launch needs this much local memory, which is more than there is.
    LocalMemory(usize),
}

/// What was worked out for a launch, and serves the next if that is the same.
pub(crate) struct Precedent {
    device: usize,
    range: Range,
    executable: Executable,
    plan: Plan,
}

pub struct KernelLaunch {
    kernel: Arc<Kernel>,
    /// The device's place among those of the kernel's program.
    device: usize,
    range: Range,
    arguments: ArgumentBlock,
    extents: SmallVec<[Extent; 6]>,
    local_bytes: usize,
    operands: Operands,
    /// Present if the code for the launch could be chosen when it was enqueued.
    ready: Option<(Executable, Plan)>,
    /// Otherwise, `prepare` sets this.
    compiled: OnceLock<(Executable, Plan)>,
    host_calls: HostCalls,
}

impl KernelLaunch {
    /// Checks the launch, and takes the arguments that the kernel has now. `device` comes from `Kernel::device_index`.
    #[inline]
    pub fn new(kernel: Arc<Kernel>, device: usize, sizes: &LaunchSizes) -> Result<Self, LaunchError> {
        let code = kernel.code(device).map_err(|reason| LaunchError::Refused(reason.into()))?;
        let range = sizes.check(code, kernel.resources(device)).map_err(LaunchError::Sizes)?;
        if code.kernel().is_constructor {
            kernel.constructors(device).claim(kernel.symbol());
        }
        let (arguments, extents, local_bytes, operands, ready, compiled, host_calls) = Default::default();
        let mut launch =
            Self { kernel, device, range, arguments, extents, local_bytes, operands, ready, compiled, host_calls };
        if launch.capture_arguments()? {
            launch.host_calls.sharing = Some(shared::enter());
        }
        if [CheckKind::Unset, CheckKind::Host].into_iter().any(|kind| settings().code.checks.has(kind)) {
            launch.follow_buffers();
        }
        Ok(launch)
    }

    #[cold]
    fn follow_buffers(&mut self) {
        let mut operands = self.operands.iter();
        let current = self.kernel.parameters().iter().enumerate().zip(&self.extents);
        // The operands are those of the parameters that have memory objects, in order.
        let arguments = current.filter_map(|((index, parameter), extent)| {
            let has_memory = match parameter.kind {
                ParameterKind::Pointer(space) => {
                    space != AddressSpace::Local && extent.start != 0 && !extent.is_unbounded()
                }
                kind => matches!(kind, ParameterKind::Image(..)),
            };
            // The host and other commands may use shared memory meanwhile.
            Some((index, parameter, has_memory.then(|| operands.next())?.filter(|memory| !memory.is_shared())?))
        });
        self.host_calls.buffers = Some(Box::new(CheckedBuffers::new(arguments)));
    }

    /// Gives whether the kernel may follow pointers to shared memory.
    fn capture_arguments(&mut self) -> Result<bool, LaunchError> {
        let mut current = self.kernel.arguments();
        self.arguments.extend_from_slice(&current.block);
        let mut local_in_use = self.kernel.resources(self.device).local_bytes;
        let (mut is_sharing, mut has_changed) = (current.follows_pointers, false);
        for (index, setting) in current.settings.iter().enumerate() {
            self.extents.push(match setting {
                ArgumentState::Unset => return Err(LaunchError::Unset(index)),
                ArgumentState::Value => Extent::default(),
                ArgumentState::Sampler(sampler, handle) if sampler.strong_count() == 0 => {
                    return Err(LaunchError::Deleted(index, *handle));
                }
                ArgumentState::Sampler(..) => Extent::default(),
                ArgumentState::Memory(memory, handle, extent) => {
                    self.operands.push(memory.upgrade().ok_or(LaunchError::Deleted(index, *handle))?);
                    *extent
                }
                ArgumentState::Pointer(allocation, extent) => {
                    is_sharing = true;
                    match allocation.as_ref().map(|(memory, handle)| memory.upgrade().ok_or(*handle)).transpose() {
                        Ok(memory) => {
                            self.operands.extend(memory);
                            *extent
                        }
                        // The checks will name the line that uses it.
                        Err(_) if settings().code.checks.in_kernels() => {
                            has_changed = true;
                            Extent::unbounded(extent.start)
                        }
                        Err(handle) => return Err(LaunchError::Deleted(index, handle)),
                    }
                }
                &ArgumentState::Local(bytes) => {
                    local_in_use = local_in_use.saturating_add(bytes);
                    let start = self.local_bytes as u64;
                    self.local_bytes += bytes.min(LOCAL_MEMORY_BYTES).next_multiple_of(ALIGNMENT);
                    self.arguments[self.kernel.offset_of(index)..][..8].copy_from_slice(&start.to_ne_bytes());
                    Extent { start, bytes: bytes as u64, before: 0, read_only: false }
                }
            });
        }
        if local_in_use > LOCAL_MEMORY_BYTES {
            return Err(LaunchError::LocalMemory(local_in_use));
        }
        if has_changed
            || current.last_launch.as_ref().is_none_or(|last| last.device != self.device || last.range != self.range)
        {
            // The lock on the arguments holds `fork` off, so the code's own locks are safe to take.
            current.last_launch = system::with_standard_floats(|| self.look_for_code());
        }
        self.ready = current.last_launch.as_ref().map(|last| (last.executable.clone(), last.plan));
        Ok(is_sharing)
    }

    fn look_for_code(&self) -> Option<Precedent> {
        let executable = self.code().cached(&self.as_launch())?;
        let plan = self.plan_of(&executable).filter(|plan| !executable.awaits_measuring(plan.nanoseconds))?;
        Some(Precedent { device: self.device, range: self.range, plan, executable })
    }

    fn code(&self) -> &KernelCode {
        self.kernel.code(self.device).expect("`new` has seen the code")
    }

    fn as_launch(&self) -> Launch<'_> {
        let Self { range, ref arguments, ref extents, local_bytes, .. } = *self;
        Launch { range, whole: None, arguments, extents, local_bytes, threads: Device::root().threads() }
    }

    fn plan_of(&self, executable: &Executable) -> Option<Plan> {
        let launch = self.as_launch();
        let stack_bytes = executable.stack_bytes();
        let plan = Plan { units: executable.units(&launch), nanoseconds: executable.cost_bound(&launch), stack_bytes };
        (stack_bytes <= WORKER_STACK_BYTES / 2).then_some(plan)
    }

    /// Runs one of the program's constructors on this thread.
    fn construct(&self, symbol: &str) -> Result<(), String> {
        let refusal = || format!("the constructor `{symbol}` cannot run; see the build log");
        let kernel = Kernel::new(self.kernel.program.clone(), symbol).map_err(|_| refusal())?;
        let global = kernel.required_group_size(self.device).unwrap_or([1; 3]).map(u64::from);
        let sizes = LaunchSizes { dimensions: 3, offset: [0; 3], global, group: Some(global) };
        let launch = Self::new(kernel, self.device, &sizes).map_err(|_| refusal())?;
        let ran = launch.prepare().and_then(|plan| launch.run(Pieces(&mut std::iter::once(0..plan.units))));
        launch.finish().and(ran).map_err(|(Failure::CannotRun(reason) | Failure::Fault(reason))| reason)
    }

    fn cannot_run(&self, reason: &str) -> Failure {
        Failure::CannotRun(format!("cannot run the kernel `{}`: {reason}", self.kernel.name()))
    }
}

impl Work for KernelLaunch {
    fn plan(&self) -> Option<Plan> {
        self.ready.as_ref().map(|(_, plan)| *plan)
    }

    fn prepare(&self) -> Result<Plan, Failure> {
        // A launch that needs no preparing follows one that has come this way.
        if !self.code().kernel().is_constructor {
            let constructors = self.kernel.constructors(self.device);
            constructors.run_once(|symbol| self.construct(symbol)).map_err(|reason| self.cannot_run(&reason))?;
        }
        system::ready_for_compiler_thread();
        system::with_standard_floats(|| {
            let executable = self.code().compile(&self.as_launch()).map_err(|error| {
                self.kernel.program.append_to_log(self.device, &refusal_line(self.kernel.name(), &error.0));
                self.cannot_run(&error.0)
            })?;
            let plan = self.plan_of(&executable).ok_or_else(|| self.cannot_run("it needs too much stack"))?;
            Ok(self.compiled.get_or_init(|| (executable, plan)).1)
        })
    }

    fn run(&self, pieces: Pieces) -> Result<(), Failure> {
        let (executable, plan) =
            self.ready.as_ref().or(self.compiled.get()).ok_or_else(|| self.cannot_run("it has no code"))?;
        let launch = self.as_launch();
        let scratch_bytes = executable.scratch_bytes(&launch);
        let ran = with_scratch(scratch_bytes, |scratch| {
            let _float_control = FloatControl::standard(self.code().kernel().flush_denormals);
            for units in pieces.0 {
                assert!(units.end <= plan.units);
                // SAFETY: the executable was given for this launch, whose operands are held, and the scratch memory is
                // this thread's own and large enough.
                unsafe { executable.run(&launch, units, scratch, &self.host_calls) };
            }
        });
        ran.ok_or_else(|| self.cannot_run(&format!("the system refused {scratch_bytes} bytes of working memory")))
    }

    fn subject(&self) -> super::Subject<'_> {
        super::Subject::Kernel(self.kernel.name())
    }

    fn remarks(&self) -> String {
        self.ready.as_ref().or(self.compiled.get()).map(|(executable, _)| executable.report()).unwrap_or_default()
    }

    fn uses(&self) -> Vec<Use> {
        self.host_calls.buffers.as_ref().map(|buffers| buffers.uses()).unwrap_or_default()
    }

    fn finish(&self) -> Result<(), Failure> {
        if let Some((executable, _)) = self.compiled.get() {
            executable.finish(&self.as_launch(), &self.host_calls);
        }
        self.host_calls.finish()
    }
}
