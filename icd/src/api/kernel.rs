//! Kernels and their arguments.

use ferrocl_runtime::{AccessQualifier, AddressSpace, Argument, KernelError, Parameter, ParameterKind, Sampler};

use super::prelude::*;
use super::program;

fn new_kernel(program: &Arc<Program>, name: &str) -> Result<Arc<Kernel>> {
    Kernel::new(program.clone(), name).map_err(|error| match error {
        KernelError::NotBuilt => error!(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built"),
        KernelError::NoSuchKernel => error!(CL_INVALID_KERNEL_NAME, "the program has no kernel {name:?}"),
        KernelError::DefinitionsDiffer => error!(CL_INVALID_KERNEL_DEFINITION, "{name:?} differs between the devices"),
        KernelError::NotTranslated(log) => error!(CL_INVALID_PROGRAM_EXECUTABLE, "the log says:\n{}", log.trim_end()),
    })
}

pub(crate) fn create(program: Id<Program>, name: Text) -> Result<Handle> {
    let program = program.get()?;
    let name = name.text().ok_or_else(|| error!(CL_INVALID_VALUE, "the kernel's name is null"))?;
    Ok(publish(new_kernel(&program, &name)?))
}

pub(crate) fn create_all(program: Id<Program>, handles: Room<Handle>, count: Out<cl_uint>) -> Result {
    let program = program.get()?;
    // A kernel that differs between the devices is left out.
    let is_kept = |made: &Result<_>| !made.as_ref().is_err_and(|error| error.code() == CL_INVALID_KERNEL_DEFINITION);
    let names = program::kernel_names(&program)?;
    let kernels = names.iter().map(|name| new_kernel(&program, name)).filter(is_kept).collect::<Result<Vec<_>>>()?;
    let (found, room) = (kernels.len(), handles.count());
    if !handles.is_null() {
        require!(room >= found, CL_INVALID_VALUE, "{found} kernels do not fit in a list of {room}");
        handles.write_all(kernels.into_iter().map(publish));
    }
    count.write(found as cl_uint);
    Ok(())
}

pub(crate) fn clone(kernel: Id<Kernel>) -> Result<Handle> {
    Ok(publish(kernel.get()?.duplicate()))
}

pub(super) fn parameter(kernel: &Kernel, index: cl_uint) -> Result<&Parameter> {
    let (name, parameters) = (kernel.name(), kernel.parameters());
    let missing =
        || error!(CL_INVALID_ARG_INDEX, "`{name}` has {} arguments, and none with the index {index}", parameters.len());
    parameters.get(index as usize).ok_or_else(missing)
}

pub(crate) fn set_argument(kernel: Id<Kernel>, index: cl_uint, value: Bytes) -> Result {
    let (kernel, size) = (kernel.get()?, value.count());
    let Parameter { kind, name, type_name, .. } = parameter(&kernel, index)?;
    let set = |argument: Argument| kernel.set_argument(index as usize, argument);
    let check_size = |wanted: usize| {
        require!(size == wanted, CL_INVALID_ARG_SIZE, "`{type_name} {name}` takes {wanted} bytes, not {size}");
        Ok(())
    };
    let no_value = || error!(CL_INVALID_ARG_VALUE, "the value for `{type_name} {name}` is null");
    let check_context = |context| {
        let is_at_home = Arc::ptr_eq(context, &kernel.program.context);
        require!(is_at_home, CL_INVALID_CONTEXT, "the value for `{name}` belongs to another context than the kernel");
        Ok(())
    };
    match *kind {
        ParameterKind::Value { bytes } | ParameterKind::Aggregate { bytes, .. } => {
            check_size(bytes as usize)?;
            set(Argument::Bytes(value.slice().ok_or_else(no_value)?));
        }
        ParameterKind::Pointer(AddressSpace::Local) => {
            require!(value.is_null(), CL_INVALID_ARG_VALUE, "`{name}` is in local memory, so its value must be null");
            require!(
                size > 0 || settings().version >= 310,
                CL_INVALID_ARG_SIZE,
                "`{name}` is in local memory, so its size must not be 0"
            );
            set(Argument::Local(size));
        }
        ParameterKind::Pointer(_) => {
            check_size(size_of::<Handle>())?;
            let id = value.as_id::<Memory>();
            if id.is_null() {
                set(Argument::NullPointer);
                return Ok(());
            }
            let memory = id.get()?;
            require!(memory.image.is_none(), CL_INVALID_MEM_OBJECT, "`{name}` takes a buffer, not an image");
            check_context(&memory.context)?;
            set(Argument::Memory(&memory));
        }
        ParameterKind::Image(image_kind, access) => {
            check_size(size_of::<Handle>())?;
            let memory = value.as_id::<Memory>().get()?;
            let suits = memory.image.as_ref().is_some_and(|image| image.kind == image_kind);
            require!(suits, CL_INVALID_MEM_OBJECT, "the memory object is no {type_name}");
            check_context(&memory.context)?;
            let forbidding = match access {
                AccessQualifier::ReadOnly => CL_MEM_WRITE_ONLY,
                AccessQualifier::WriteOnly => CL_MEM_READ_ONLY,
                AccessQualifier::ReadWrite => CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
            };
            require!(
                memory.flags.bits & forbidding == 0,
                CL_INVALID_ARG_VALUE,
                "the image's flags forbid the access of `{name}`"
            );
            set(Argument::Memory(&memory));
        }
        ParameterKind::Sampler => {
            check_size(size_of::<Handle>())?;
            let sampler = value.as_id::<Sampler>().get()?;
            check_context(&sampler.context)?;
            set(Argument::Sampler(&sampler));
        }
    }
    Ok(())
}

pub(crate) fn get_info(id: Id<Kernel>, name: cl_kernel_info, query: Query) -> Result {
    let kernel = id.get()?;
    match name {
        CL_KERNEL_FUNCTION_NAME => query.text(kernel.symbol()),
        CL_KERNEL_NUM_ARGS => query.value(kernel.parameters().len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        CL_KERNEL_CONTEXT => query.value(kernel.program.context.handle()),
        CL_KERNEL_PROGRAM => query.value(kernel.program.handle()),
        CL_KERNEL_ATTRIBUTES => query.text(kernel.attributes()),
        _ => query.unknown(name),
    }
}

pub(crate) fn get_argument_info(kernel: Id<Kernel>, index: cl_uint, name: cl_kernel_arg_info, query: Query) -> Result {
    let kernel = kernel.get()?;
    let parameter = parameter(&kernel, index)?;
    match name {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => query.value::<cl_uint>(match parameter.kind {
            ParameterKind::Pointer(AddressSpace::Global) | ParameterKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ParameterKind::Pointer(AddressSpace::Constant) => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ParameterKind::Pointer(AddressSpace::Local) => CL_KERNEL_ARG_ADDRESS_LOCAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => query.value::<cl_uint>(match parameter.kind {
            ParameterKind::Image(_, AccessQualifier::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            ParameterKind::Image(_, AccessQualifier::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            ParameterKind::Image(_, AccessQualifier::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => query.value::<cl_bitfield>(type_qualifiers(parameter)),
        CL_KERNEL_ARG_TYPE_NAME => query.text(&parameter.type_name),
        CL_KERNEL_ARG_NAME => query.text(&parameter.name),
        _ => query.unknown(name),
    }
}

fn type_qualifiers(parameter: &Parameter) -> cl_bitfield {
    let is_const = parameter.is_const || parameter.kind == ParameterKind::Pointer(AddressSpace::Constant);
    let qualifiers = [
        (is_const, CL_KERNEL_ARG_TYPE_CONST),
        (parameter.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT),
        (parameter.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
    ];
    qualifiers.into_iter().filter(|qualifier| qualifier.0).map(|(_, bit)| cl_bitfield::from(bit)).sum()
}
