//! The part of `clGetDeviceInfo` that a 1.2 device lacks.

use ferrocl_runtime::{FEATURES, MAX_GROUP_SIZE, SUB_GROUP_SIZES, processor, spirv};

use super::platform::{self, packed};
use super::prelude::*;

const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_uint = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_uint = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_uint = 0x4233;
const CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS: cl_uint = 0x12b9;
const CL_DEVICE_SPIRV_EXTENSIONS: cl_uint = 0x12ba;
const CL_DEVICE_SPIRV_CAPABILITIES: cl_uint = 0x12bb;
const PACKED_DOT_PRODUCT_ACCELERATION: cl_uint =
    CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR;

const ORDERS: cl_bitfield =
    CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_ORDER_SEQ_CST;
const SCOPES: cl_bitfield =
    CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP | CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
/// Loads and stores, additions, and minima and maxima, in global memory and in local.
const FLOAT_ATOMICS: cl_bitfield = 0x7_0007;
/// Access and atomic access, each while the other side has it too.
const UNIFIED_ACCESS: cl_bitfield = 0xf;
/// What the compiler allows the initialisers of one unit.
const VARIABLE_BYTES: usize = 256 << 20;

/// The same for the same text.
fn uuid(text: &str) -> [u8; 16] {
    let mut bytes = *b"ferrocl\0\0\0\0\0\0\0\0\0";
    bytes[12..].copy_from_slice(&crc32fast::hash(text.as_bytes()).to_be_bytes());
    bytes
}

fn address_of(text: &'static std::ffi::CStr) -> usize {
    text.as_ptr().expose_provenance()
}

pub(super) fn get_info(name: cl_device_info, query: Query) -> Result {
    match name {
        CL_DEVICE_NUMERIC_VERSION => query.value(packed(settings().version)),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => query.list(platform::versioned_extensions()),
        CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR => query.value(packed(120)),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            let versions = [100, 110, 120, 300, 310].into_iter().filter(|&version| version <= settings().version);
            query.list(versions.map(|version| Named("OpenCL C", packed(version))))
        }
        CL_DEVICE_OPENCL_C_FEATURES => query.list(FEATURES.iter().map(|name| Named(name, packed(300)))),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => query.list::<Named>([]),
        CL_DEVICE_ILS_WITH_VERSION => {
            query.list(spirv::VERSIONS.map(|(major, minor)| Named("SPIR-V", make_version(major, minor, 0))))
        }
        CL_DEVICE_IL_VERSION => {
            query.text(spirv::VERSIONS.map(|(major, minor)| format!("SPIR-V_{major}.{minor}")).join(" "))
        }
        CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS => query.list(spirv::instruction_sets().map(address_of)),
        CL_DEVICE_SPIRV_EXTENSIONS => query.list(spirv::extensions().map(address_of)),
        CL_DEVICE_SPIRV_CAPABILITIES => query.list::<cl_uint>(spirv::capabilities()),
        // The form for a device that has passed none.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => query.text("v0000-01-01-00"),
        CL_DEVICE_UUID_KHR => query.list(uuid(&processor().name)),
        CL_DRIVER_UUID_KHR => query.list(uuid(env!("CARGO_PKG_VERSION"))),
        CL_DEVICE_LUID_VALID_KHR => query.value(false),
        CL_DEVICE_LUID_KHR => query.list([0_u8; 8]),
        CL_DEVICE_NODE_MASK_KHR => query.value::<cl_uint>(0),

        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => query.value(true),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => query.value(MAX_GROUP_SIZE as cl_uint / cl_uint::from(SUB_GROUP_SIZES[0])),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => query.list(SUB_GROUP_SIZES.map(usize::from)),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => query.value(settings().target().register_bits as usize / 32),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            query.value(VARIABLE_BYTES)
        }
        CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS => query.value::<cl_uint>(128),
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => query.value::<cl_bitfield>(3),
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR | PACKED_DOT_PRODUCT_ACCELERATION => {
            query.list([false; 6])
        }

        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => query.value(ORDERS | SCOPES),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => query.value(ORDERS | SCOPES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => {
            query.value(FLOAT_ATOMICS)
        }
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => query.value::<cl_bitfield>(0),
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT => {
            query.value::<cl_uint>(processor().cache_line_bytes)
        }
        CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => query.value::<cl_uint>(0),

        CL_DEVICE_SVM_CAPABILITIES => query.value::<cl_bitfield>(
            CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
                | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
                | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
                | CL_DEVICE_SVM_ATOMICS,
        ),
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => query.value(UNIFIED_ACCESS),

        CL_DEVICE_PIPE_SUPPORT => query.value(false),
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES | CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES => query.value::<cl_bitfield>(0),
        CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS => query.value::<cl_uint>(0),
        _ => query.unknown(name),
    }
}
