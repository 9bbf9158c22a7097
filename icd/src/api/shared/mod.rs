//! Shared virtual memory: allocating it, and giving it to kernels.

pub(crate) mod commands;
pub(crate) mod unified;

use ferrocl_runtime::shared::{self, Purpose};
use ferrocl_runtime::{AddressSpace, Argument, ParameterKind};

use super::prelude::*;
use super::{kernel, memory_flags};

const MAX_ALIGN: cl_uint = 2 << 20;

pub(crate) fn allocate(context: Id<Context>, flags: cl_svm_mem_flags, bytes: usize, align: cl_uint) -> Result<usize> {
    let (context, grain) = (context.get()?, flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS));
    let is_access = matches!(flags ^ grain, 0 | CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    require!(
        is_access && grain != CL_MEM_SVM_ATOMICS,
        CL_INVALID_VALUE,
        "{flags:#x} is no valid set of flags for shared memory"
    );
    make(context, flags, bytes, align, Purpose::default())
}

fn make(context: Arc<Context>, flags: cl_bitfield, bytes: usize, align: cl_uint, purpose: Purpose) -> Result<usize> {
    let most = Device::max_allocation_bytes();
    require!(
        (1..=most).contains(&(bytes as u64)),
        CL_INVALID_BUFFER_SIZE,
        "an allocation has from 1 to {most} bytes, not {bytes}"
    );
    let is_alignment = align.count_ones() <= 1 && align <= MAX_ALIGN;
    require!(is_alignment, CL_INVALID_VALUE, "the alignment {align} is no power of two up to {MAX_ALIGN}");
    let mut flags = memory_flags::settled(flags);
    // Those of the other kind mean something else.
    flags.kernels_only_read &= purpose.kind == 0;
    Ok(shared::allocate(context, flags, bytes, align as usize, purpose)?)
}

pub(crate) fn free(context: Id<Context>, address: Address) -> Result {
    free_by(shared::free, context, address)
}

pub(crate) fn free_and_wait(context: Id<Context>, address: Address) -> Result {
    free_by(shared::free_and_wait, context, address)
}

fn free_by(free: fn(&Arc<Context>, usize) -> bool, context: Id<Context>, address: Address) -> Result {
    let context = context.get()?;
    if !address.is_null() && !free(&context, address.get()) {
        check_not_freed(address, "freeing it again")?;
        return Err(error!(CL_INVALID_VALUE, "no shared allocation of the context starts at {:#x}", address.get()));
    }
    Ok(())
}

fn check_not_freed(address: Address, what: &str) -> Result {
    require!(!shared::is_freed(address.get(), what), CL_INVALID_VALUE, "{:#x} has been freed", address.get());
    Ok(())
}

pub(crate) fn set_argument(kernel: Id<Kernel>, index: cl_uint, address: Address) -> Result {
    let kernel = kernel.get()?;
    let parameter = kernel::parameter(&kernel, index)?;
    let is_pointer = matches!(parameter.kind, ParameterKind::Pointer(AddressSpace::Global | AddressSpace::Constant));
    require!(is_pointer, CL_INVALID_ARG_VALUE, "`{}` is no pointer to global or constant memory", parameter.name);
    let memory = shared::find(address.get()).map(|found| found.memory);
    let argument =
        if address.is_null() { Argument::NullPointer } else { Argument::Pointer(address.get(), memory.as_ref()) };
    kernel.set_argument(index as usize, argument);
    Ok(())
}

/// A kernel can reach every allocation, so it only matters that it may.
pub(crate) fn set_execution_info(kernel: Id<Kernel>, name: cl_kernel_exec_info, value: Bytes) -> Result {
    let kernel = kernel.get()?;
    let is_whole = match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS | CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => {
            value.count() == 0 || (!value.is_null() && value.count().is_multiple_of(size_of::<usize>()))
        }
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
        | CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
        | CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
        | CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => !value.is_null() && value.count() == size_of::<cl_bool>(),
        _ => return Err(error!(CL_INVALID_VALUE, "{name:#x} is nothing that a kernel can be told")),
    };
    require!(is_whole, CL_INVALID_VALUE, "the value is null, or has the wrong size");
    if value.iter().any(|byte| byte != 0) {
        kernel.set_follows_pointers();
    }
    Ok(())
}
