//! The versions of the language, and what it has beyond its core.

/// Each has all that the one before has. The numbers are those of a program binary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    /// OpenCL C 1.2 with the extensions of a 1.2 device.
    #[default]
    Original = 0,
    /// The same with those of a later device.
    Extended = 1,
    /// OpenCL C 2.0 and later, which differ only in their macros.
    Modern = 2,
}

/// Each is a predefined macro, and the device reports them.
const ORIGINAL: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_image2d_from_buffer",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
];

const LATER: &[&str] = &[
    "cl_ext_float_atomics",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroups",
    "cl_khr_depth_images",
    "cl_khr_extended_bit_ops",
    "cl_khr_fp16",
    "cl_khr_integer_dot_product",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
];

/// The optional parts of OpenCL C 3.0.
pub const FEATURES: &[&str] = &[
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
];

impl Language {
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        ORIGINAL.iter().chain(if self == Self::Original { &[] } else { LATER }).copied()
    }

    pub(crate) fn has_extension(self, name: &str) -> bool {
        self.extensions().any(|own| own == name)
    }

    /// Why a name of OpenCL C 2.0 is unknown, as the end of a message.
    pub(crate) fn lack_behind(self, name: &str) -> Option<String> {
        let feature = match name {
            _ if self < Self::Modern => return None,
            "pipe" | "reserve_id_t" | "is_valid_reserve_id" => "pipes",
            _ if name.ends_with("_pipe") || name.starts_with("get_pipe_") => "pipes",
            "^" | "queue_t" | "ndrange_t" | "clk_event_t" | "kernel_enqueue_flags_t" | "clk_profiling_info" => {
                "device_enqueue"
            }
            "enqueue_kernel" | "enqueue_marker" | "get_default_queue" | "create_user_event" => "device_enqueue",
            _ if ["ndrange_", "get_kernel_", "CLK_ENQUEUE_"].iter().any(|start| name.starts_with(start)) => {
                "device_enqueue"
            }
            _ => return None,
        };
        Some(format!("; it needs the feature __opencl_c_{feature}, which this device lacks"))
    }
}
