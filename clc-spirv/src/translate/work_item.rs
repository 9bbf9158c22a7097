//! The built-in variables, each of which is a function in OpenCL C.

use clc_ir::Value;
use spirv::BuiltIn;

use super::body::Body;
use crate::error::{Result, refuse, require};
use crate::types::{Class, Ty};

impl Body<'_, '_> {
    pub fn built_in_variable(&mut self, number: u32, ty: &Ty) -> Result<Value> {
        let Some(built_in) = BuiltIn::from_u32(number) else { refuse!("the built-in variable {number} is unknown") };
        let (name, has_dimensions) = match built_in {
            BuiltIn::GlobalInvocationId => ("get_global_id", true),
            BuiltIn::LocalInvocationId => ("get_local_id", true),
            BuiltIn::WorkgroupId => ("get_group_id", true),
            BuiltIn::GlobalSize => ("get_global_size", true),
            BuiltIn::WorkgroupSize => ("get_local_size", true),
            BuiltIn::EnqueuedWorkgroupSize => ("get_enqueued_local_size", true),
            BuiltIn::NumWorkgroups => ("get_num_groups", true),
            BuiltIn::GlobalOffset => ("get_global_offset", true),
            BuiltIn::WorkDim => ("get_work_dim", false),
            BuiltIn::GlobalLinearId => ("get_global_linear_id", false),
            BuiltIn::LocalInvocationIndex => ("get_local_linear_id", false),
            BuiltIn::SubgroupSize => ("get_sub_group_size", false),
            BuiltIn::SubgroupMaxSize => ("get_max_sub_group_size", false),
            BuiltIn::NumSubgroups => ("get_num_sub_groups", false),
            BuiltIn::NumEnqueuedSubgroups => ("get_enqueued_num_sub_groups", false),
            BuiltIn::SubgroupId => ("get_sub_group_id", false),
            BuiltIn::SubgroupLocalInvocationId => ("get_sub_group_local_id", false),
            BuiltIn::SubgroupEqMask => ("get_sub_group_eq_mask", false),
            BuiltIn::SubgroupGeMask => ("get_sub_group_ge_mask", false),
            BuiltIn::SubgroupGtMask => ("get_sub_group_gt_mask", false),
            BuiltIn::SubgroupLeMask => ("get_sub_group_le_mask", false),
            BuiltIn::SubgroupLtMask => ("get_sub_group_lt_mask", false),
            _ => refuse!("the built-in variable {built_in:?} is not supported"),
        };
        let number = ty.of_class(Class::Int)?;
        let value = if has_dimensions {
            let mut lanes = Vec::new();
            for dimension in 0..3 {
                let dimension = self.constant_argument(dimension);
                lanes.push(self.library_result(name, &[dimension], ty)?);
            }
            self.out.build(&lanes)
        } else {
            self.library_result(name, &[], ty)?
        };
        require!(self.out.ty(value) == number.ir(), "the built-in variable {built_in:?} has the wrong type");
        Ok(value)
    }
}
