//! One launch of a kernel, with the arguments that it had when it was enqueued.

use std::sync::{Arc, OnceLock};

use clc_backend::{Executable, Extent, KernelCode, Launch, Range};
use smallvec::SmallVec;

use super::host_calls::HostCalls;
use super::scratch::with_scratch;
use super::{Failure, Operands, Pieces, Plan, WORKER_STACK_BYTES, Work};
use crate::handles::Handle;
use crate::kernel::{ArgumentBlock, Setting};
use crate::system::FloatControl;
use crate::{ALIGNMENT, Device, Kernel, LOCAL_MEMORY_BYTES};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchError {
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
    executable: Arc<Executable>,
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
    /// Present if there was code for the launch when it was enqueued.
    ready: Option<(Arc<Executable>, Plan)>,
    /// Otherwise, `prepare` sets this.
    compiled: OnceLock<Arc<Executable>>,
    host_calls: HostCalls,
}

impl KernelLaunch {
    /// `device` comes from `Kernel::device_index`. It cannot run before `capture_arguments` has succeeded.
    #[inline]
    pub fn new(kernel: Arc<Kernel>, device: usize, range: Range) -> Self {
        let (arguments, extents, local_bytes, operands, ready, compiled, host_calls) = Default::default();
        Self { kernel, device, range, arguments, extents, local_bytes, operands, ready, compiled, host_calls }
    }

    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// Call it once.
    pub fn capture_arguments(&mut self) -> Result<(), LaunchError> {
        let mut current = self.kernel.arguments();
        self.arguments.extend_from_slice(&current.block);
        let mut local_in_use = self.kernel.resources(self.device).local_bytes;
        for (index, setting) in current.settings.iter().enumerate() {
            self.extents.push(match setting {
                Setting::Unset => return Err(LaunchError::Unset(index)),
                Setting::Value => Extent::default(),
                Setting::Sampler(sampler, handle) if sampler.strong_count() == 0 => {
                    return Err(LaunchError::Deleted(index, *handle));
                }
                Setting::Sampler(..) => Extent::default(),
                Setting::Memory(memory, handle, extent) => {
                    self.operands.push(memory.upgrade().ok_or(LaunchError::Deleted(index, *handle))?);
                    *extent
                }
                &Setting::Local(bytes) => {
                    local_in_use = local_in_use.saturating_add(bytes);
                    let start = self.local_bytes as u64;
                    self.local_bytes += bytes.min(LOCAL_MEMORY_BYTES).next_multiple_of(ALIGNMENT);
                    self.arguments[self.kernel.offset_of(index)..][..8].copy_from_slice(&start.to_ne_bytes());
                    Extent { start, bytes: bytes as u64, read_only: false }
                }
            });
        }
        if local_in_use > LOCAL_MEMORY_BYTES {
            return Err(LaunchError::LocalMemory(local_in_use));
        }
        if current.last_launch.as_ref().is_none_or(|last| last.device != self.device || last.range != self.range) {
            current.last_launch = self.look_for_code();
        }
        self.ready = current.last_launch.as_ref().map(|last| (last.executable.clone(), last.plan));
        Ok(())
    }

    fn look_for_code(&self) -> Option<Precedent> {
        let executable = self.code().cached(&self.as_launch())?;
        Some(Precedent { device: self.device, range: self.range, plan: self.plan_of(&executable)?, executable })
    }

    fn code(&self) -> &KernelCode {
        self.kernel.code(self.device)
    }

    fn as_launch(&self) -> Launch<'_> {
        let Self { range, ref arguments, ref extents, local_bytes, .. } = *self;
        Launch { range, arguments, extents, local_bytes, threads: Device::root().threads() }
    }

    fn plan_of(&self, executable: &Executable) -> Option<Plan> {
        let launch = self.as_launch();
        // The bound is worked out in floating point, on which the application may have asked for traps.
        let _float_control = FloatControl::standard(false);
        let stack_bytes = executable.stack_bytes();
        let plan = Plan { units: executable.units(&launch), nanoseconds: executable.cost_bound(&launch), stack_bytes };
        (stack_bytes <= WORKER_STACK_BYTES / 2).then_some(plan)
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
        let _float_control = FloatControl::standard(false);
        let executable = self.code().compile(&self.as_launch()).map_err(|error| {
            self.kernel
                .program
                .append_to_log(self.device, &format!("error: kernel `{}`: {}\n", self.kernel.name(), error.0));
            self.cannot_run(&error.0)
        })?;
        self.plan_of(self.compiled.get_or_init(|| executable)).ok_or_else(|| self.cannot_run("it needs too much stack"))
    }

    fn run(&self, pieces: Pieces) -> Result<(), Failure> {
        let executable = self.ready.as_ref().map(|(executable, _)| executable).or(self.compiled.get());
        let executable = executable.ok_or_else(|| self.cannot_run("it has no code"))?;
        let launch = self.as_launch();
        let scratch_bytes = executable.scratch_bytes(&launch);
        let ran = with_scratch(scratch_bytes, |scratch| {
            let _float_control = FloatControl::standard(self.code().kernel().flush_denormals);
            for units in pieces {
                // SAFETY: the executable was given for this launch, whose operands are held, and the scratch memory is
                // this thread's own and large enough.
                unsafe { executable.run(&launch, units, scratch, &self.host_calls) };
            }
        });
        ran.ok_or_else(|| self.cannot_run(&format!("the system refused {scratch_bytes} bytes of working memory")))
    }

    fn finish(&self) -> Result<(), Failure> {
        self.host_calls.finish()
    }
}
