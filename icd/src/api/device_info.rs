//! `clGetDeviceInfo`, and the limits that it reports.

use ferrocl_runtime::{ALIGNMENT, Image, LOCAL_MEMORY_BYTES, MAX_GROUP_SIZE, processor};

use super::prelude::*;
use super::{device, later_device_info, platform, queue};

const IEEE_754: cl_device_fp_config =
    CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;

/// How many elements of this size fill a vector register.
fn vector_width(element_bits: u32) -> cl_uint {
    (settings().target().register_bits / element_bits).min(16)
}

pub(crate) fn get_info(id: Id<Device>, name: cl_device_info, query: Query) -> Result {
    let device = id.get()?;
    match name {
        CL_DEVICE_TYPE => query.value::<cl_device_type>(device::own_type()),
        CL_DEVICE_PLATFORM => query.value(platform::handle()),
        CL_DEVICE_NAME => query.text(&processor().name),
        CL_DEVICE_VENDOR => query.text(platform::NAME),
        CL_DEVICE_VENDOR_ID => query.value::<cl_uint>(processor().vendor_id),
        CL_DEVICE_PROFILE => query.text(platform::PROFILE),
        CL_DEVICE_VERSION => query.text(platform::version()),
        CL_DRIVER_VERSION => query.text(env!("CARGO_PKG_VERSION")),
        CL_DEVICE_OPENCL_C_VERSION => query.text("OpenCL C 1.2 ferrocl"),
        CL_DEVICE_EXTENSIONS => query.text(platform::extensions()),
        CL_DEVICE_BUILT_IN_KERNELS => query.text(""),
        CL_DEVICE_AVAILABLE | CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => query.value(true),
        CL_DEVICE_EXECUTION_CAPABILITIES => query.value::<cl_bitfield>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => query.value::<cl_bitfield>(queue::PROPERTIES),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => query.value::<usize>(1),
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC => query.value(true),
        CL_DEVICE_PRINTF_BUFFER_SIZE => query.value::<usize>(1 << 20),

        CL_DEVICE_MAX_COMPUTE_UNITS => query.value(device.threads() as cl_uint),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => query.value::<cl_uint>(processor().megahertz),
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => query.value::<cl_uint>(3),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => query.list::<usize>([MAX_GROUP_SIZE; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => query.value::<usize>(MAX_GROUP_SIZE),
        CL_DEVICE_MAX_PARAMETER_SIZE => query.value::<usize>(4096),
        CL_DEVICE_ADDRESS_BITS => query.value::<cl_uint>(64),
        CL_DEVICE_ENDIAN_LITTLE => query.value(true),

        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR | CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => query.value(vector_width(8)),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT | CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT => query.value(vector_width(16)),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT | CL_DEVICE_NATIVE_VECTOR_WIDTH_INT => query.value(vector_width(32)),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG | CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG => query.value(vector_width(64)),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => query.value(vector_width(32)),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => query.value(vector_width(64)),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => {
            query.value(if settings().is_later() { vector_width(32) } else { 0 })
        }
        CL_DEVICE_SINGLE_FP_CONFIG => query.value::<cl_bitfield>(IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => query.value::<cl_bitfield>(IEEE_754),
        // Programs ask without looking for `cl_khr_fp16` first.
        CL_DEVICE_HALF_FP_CONFIG => query.value::<cl_bitfield>(if settings().is_later() { IEEE_754 } else { 0 }),

        CL_DEVICE_GLOBAL_MEM_SIZE => query.value::<cl_ulong>(Device::global_memory_bytes()),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => query.value::<cl_ulong>(Device::max_allocation_bytes()),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => query.value::<cl_uint>(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => query.value::<cl_ulong>(processor().cache_bytes),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => query.value::<cl_uint>(processor().cache_line_bytes),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => query.value::<cl_ulong>(1 << 20),
        CL_DEVICE_MAX_CONSTANT_ARGS => query.value::<cl_uint>(64),
        CL_DEVICE_LOCAL_MEM_TYPE => query.value::<cl_uint>(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_SIZE => query.value(LOCAL_MEMORY_BYTES as cl_ulong),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => query.value(ALIGNMENT as cl_uint * 8),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => query.value(ALIGNMENT as cl_uint),
        CL_DEVICE_HOST_UNIFIED_MEMORY => query.value(true),
        CL_DEVICE_ERROR_CORRECTION_SUPPORT => query.value(false),

        CL_DEVICE_IMAGE_SUPPORT => query.value(true),
        CL_DEVICE_MAX_READ_IMAGE_ARGS | CL_DEVICE_MAX_WRITE_IMAGE_ARGS => query.value::<cl_uint>(128),
        CL_DEVICE_MAX_SAMPLERS => query.value::<cl_uint>(32),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => query.value(Image::MAX_2D_SIDE),
        CL_DEVICE_IMAGE3D_MAX_WIDTH | CL_DEVICE_IMAGE3D_MAX_HEIGHT | CL_DEVICE_IMAGE3D_MAX_DEPTH => {
            query.value(Image::MAX_3D_SIDE)
        }
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => query.value(Image::MAX_LAYERS),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => query.value(Image::MAX_BUFFER_PIXELS),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => query.value::<cl_uint>(1),

        CL_DEVICE_PARENT_DEVICE => query.value(device.parent().map(|parent| parent.handle()).unwrap_or_default()),
        CL_DEVICE_PARTITION_MAX_SUB_DEVICES => {
            query.value(if device.threads() > 1 { device.threads() as cl_uint } else { 0 })
        }
        CL_DEVICE_PARTITION_PROPERTIES => query.list(or_zero(device::partition_types(&device))),
        CL_DEVICE_PARTITION_TYPE => query.list(or_zero(device.partition_properties())),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => query.value::<cl_bitfield>(0),
        CL_DEVICE_REFERENCE_COUNT => query.value::<cl_uint>(id.references()?),
        _ if settings().is_later() => later_device_info::get_info(name, query),
        _ => query.unknown(name),
    }
}

/// An empty list of partition properties is reported as one 0.
fn or_zero(properties: &[cl_device_partition_property]) -> impl Iterator<Item = cl_device_partition_property> {
    properties.iter().copied().chain(properties.is_empty().then_some(0))
}
