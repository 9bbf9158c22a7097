//! The rules for `cl_mem_flags`, which buffers and images share.

use ferrocl_runtime::MemoryFlags;

use super::prelude::*;

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Checks the flags among themselves.
pub(super) fn check(flags: cl_mem_flags) -> Result {
    let known = KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER;
    require!(flags & !known == 0, CL_INVALID_VALUE, "{flags:#x} has bits that are no memory flags");
    require!(
        (flags & KERNEL_ACCESS).count_ones() <= 1,
        CL_INVALID_VALUE,
        "the flags give two kinds of access for kernels"
    );
    require!(
        (flags & HOST_ACCESS).count_ones() <= 1,
        CL_INVALID_VALUE,
        "the flags give two kinds of access for the host"
    );
    require!(
        flags & CL_MEM_USE_HOST_PTR == 0 || flags & HOST_POINTER == CL_MEM_USE_HOST_PTR,
        CL_INVALID_VALUE,
        "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR"
    );
    Ok(())
}

/// For a memory object that lies in no other.
pub(super) fn of_new(flags: cl_mem_flags, host: Address) -> Result<MemoryFlags> {
    check(flags)?;
    require!(
        host.is_null() == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) == 0),
        CL_INVALID_HOST_PTR,
        "a host pointer must come with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and they with one"
    );
    Ok(settled(if flags == 0 { CL_MEM_READ_WRITE } else { flags }))
}

/// For a sub-buffer or an image in a buffer, which inherits what it does not say, and may only narrow access.
pub(super) fn of_child(flags: cl_mem_flags, parent: &Memory) -> Result<MemoryFlags> {
    check(flags)?;
    require!(flags & HOST_POINTER == 0, CL_INVALID_VALUE, "the host pointer flags are inherited, and cannot be given");
    let inherited = |group| if flags & group != 0 { flags & group } else { parent.flags.bits & group };
    let (kernel, host) = (inherited(KERNEL_ACCESS), inherited(HOST_ACCESS));
    let (parent_kernel, parent_host) = (parent.flags.bits & KERNEL_ACCESS, parent.flags.bits & HOST_ACCESS);
    let kernels_may = kernel == parent_kernel || parent_kernel & !CL_MEM_READ_WRITE == 0;
    require!(kernels_may, CL_INVALID_VALUE, "the flags allow kernels more than the parent buffer's do");
    let host_may = host == parent_host || parent_host == 0 || host == CL_MEM_HOST_NO_ACCESS;
    require!(host_may, CL_INVALID_VALUE, "the flags allow the host more than the parent buffer's do");
    Ok(settled(kernel | host | inherited(HOST_POINTER)))
}

/// Checks a list of memory properties, and gives whether there is one.
pub(super) fn has_properties(list: Properties<cl_mem_properties>) -> Result<bool> {
    require!(list.iter().next().is_none(), CL_INVALID_PROPERTY, "this platform has no memory properties");
    Ok(!list.is_null())
}

pub(super) fn settled(bits: cl_mem_flags) -> MemoryFlags {
    MemoryFlags { bits, kernels_only_read: bits & CL_MEM_READ_ONLY != 0, has_properties: false }
}

pub(super) fn check_host_reads(memory: &Memory) -> Result {
    let forbidden = memory.flags.bits & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) != 0;
    require!(!forbidden, CL_INVALID_OPERATION, "the memory object's flags forbid the host to read it");
    Ok(())
}

pub(super) fn check_host_writes(memory: &Memory) -> Result {
    let forbidden = memory.flags.bits & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS) != 0;
    require!(!forbidden, CL_INVALID_OPERATION, "the memory object's flags forbid the host to write it");
    Ok(())
}
