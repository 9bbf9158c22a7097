//! What the runtime is told of an entry point.

use clc_ir::{AddressSpace, FuncId, Kernel, Parameter, ParameterKind, SUB_GROUP_SIZES};
use spirv::{ExecutionMode, Op};

use crate::decorations::Mark;
use crate::error::{Result, refuse, require};
use crate::instruction::{Id, Instruction};
use crate::names::demangled;
use crate::types::{Class, Number, Shape, Ty, width};
use crate::unit::Unit;

/// A longer name is cut, as a module may give one to any number of parameters.
const MAX_TYPE_NAME_BYTES: usize = 256;

impl Unit {
    /// Kernel number `index`, as it is without build options.
    pub fn describe_kernel(&self, index: usize, function: FuncId) -> Result<Kernel> {
        let entry = &self.entries[index];
        let name = demangled(&entry.name);
        let mut kernel = Kernel {
            symbol: Some(entry.name.clone()).filter(|symbol| *symbol != name),
            name,
            function,
            parameters: self.parameters(&entry.name, entry.function)?,
            required_group_size: None,
            required_sub_group_size: None,
            allows_partial_groups: true,
            attributes: String::new(),
            optimise: true,
            is_debugged: false,
            is_constructor: false,
            flush_denormals: false,
        };
        for mode in self.modes.get(&entry.function).into_iter().flatten().map(|&at| self.instruction(at)) {
            self.apply(mode, &mut kernel).map_err(|error| error.within(mode))?;
        }
        Ok(kernel)
    }

    pub fn has_constructors(&self) -> bool {
        let mut modes = self.modes.values().flatten().map(|&at| self.instruction(at).operands.get(1));
        modes.any(|mode| mode == Some(ExecutionMode::Initializer as u32))
    }

    /// Only programs from source have `attributes`.
    fn apply(&self, mode: Instruction<'_>, kernel: &mut Kernel) -> Result {
        let number = |index: usize| {
            let word = mode.operands.word(2 + index)?;
            if mode.is(Op::ExecutionModeId) { self.scalar(word).map(|bits| bits as u32) } else { Ok(word) }
        };
        match ExecutionMode::from_u32(mode.operands.word(1)?) {
            Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) => {
                let size = [number(0)?, number(1)?, number(2)?];
                require!(!size.contains(&0), "a work-group size is 0");
                kernel.required_group_size = Some(size);
            }
            Some(ExecutionMode::SubgroupSize) => {
                let asked = number(0)?;
                kernel.required_sub_group_size = SUB_GROUP_SIZES.into_iter().find(|&size| u32::from(size) == asked);
                require!(
                    kernel.required_sub_group_size.is_some(),
                    "sub-groups have one of the sizes {SUB_GROUP_SIZES:?}"
                );
            }
            Some(ExecutionMode::Initializer) => {
                require!(kernel.parameters.is_empty(), "an initialiser cannot have parameters");
                kernel.is_constructor = true;
            }
            Some(ExecutionMode::Finalizer) => refuse!("the execution mode Finalizer is not supported"),
            _ => {}
        }
        Ok(())
    }

    fn parameters(&self, kernel: &str, function: Id) -> Result<Vec<Parameter>> {
        let signature = self.signature(function)?;
        require!(matches!(self.ty(signature.result)?.shape, Shape::Void), "a kernel must return void");
        let listed = |prefix: &str| {
            let text = self.argument_lists.get(&format!("{prefix}.{kernel}")).and_then(|&id| self.text(id).ok());
            let items = text.and_then(|text| Some(Vec::from_iter(text.rsplit_once('.')?.1.split_terminator(','))));
            items.filter(|items| items.len() == signature.params.len())
        };
        let (type_names, qualifiers) = (listed("kernel_arg_type"), listed("kernel_arg_type_qual"));
        let describe = |(index, &(ty_id, id)): (usize, &(Id, Id))| {
            let (copied, decorations) = (self.copied_type(ty_id, id)?, self.decorations(id));
            let ty = copied.map_or(self.ty(ty_id), Ok)?;
            let kind = match ty.shape {
                _ if copied.is_some() => ParameterKind::Aggregate { bytes: ty.bytes, align: ty.align },
                Shape::Pointer(space @ (AddressSpace::Private | AddressSpace::Generic), _) => {
                    refuse!("parameter {index} of a kernel cannot point to {space:?} memory")
                }
                Shape::Pointer(space, _) => ParameterKind::Pointer(space),
                Shape::Image(kind, access) => ParameterKind::Image(kind.of_argument(), access),
                Shape::Sampler => ParameterKind::Sampler,
                _ => ty.number().map(|_| ParameterKind::Value { bytes: ty.bytes })?,
            };
            let has = |mark, word| {
                let said = qualifiers.as_ref().map_or(decorations.has(mark), |all| all[index].contains(word));
                said && matches!(kind, ParameterKind::Pointer(_))
            };
            Ok(Parameter {
                kind,
                name: self.name(id).unwrap_or_else(|| format!("arg{index}")),
                type_name: type_names.as_ref().map_or_else(|| self.type_name(ty_id, copied), |all| all[index].into()),
                is_const: has(Mark::NeverWritten, "const") || kind == ParameterKind::Pointer(AddressSpace::Constant),
                is_volatile: has(Mark::Volatile, "volatile"),
                is_restrict: has(Mark::Restrict, "restrict"),
            })
        };
        signature.params.iter().enumerate().map(describe).collect()
    }

    /// As near as the module tells: its integers have no signs.
    fn type_name(&self, id: Id, copied: Option<&Ty>) -> String {
        let target = self.ty(id).and_then(Ty::pointer).map(|(_, target)| target);
        let star = if target.is_ok() && copied.is_none() { "*" } else { "" };
        let id = target.unwrap_or(id);
        let name = match self.ty(id).map(|ty| &ty.shape) {
            Ok(&(Shape::Scalar(number) | Shape::Vector(number, _))) => number_name(number),
            Ok(Shape::Image(kind, _)) => image_name(*kind).into(),
            Ok(Shape::Sampler) => "sampler_t".into(),
            Ok(Shape::Struct(_)) => self.name(id).map_or("struct".into(), |name| name.replacen('.', " ", 1)),
            _ => "void".into(),
        };
        format!("{}{star}", &name[..name.floor_char_boundary(MAX_TYPE_NAME_BYTES)])
    }
}

fn image_name(kind: clc_ir::ImageKind) -> &'static str {
    use clc_ir::ImageKind::*;
    match kind {
        Image1d => "image1d_t",
        Image1dBuffer => "image1d_buffer_t",
        Image1dArray => "image1d_array_t",
        Image2d => "image2d_t",
        Image2dArray => "image2d_array_t",
        Image3d => "image3d_t",
        Image2dDepth => "image2d_depth_t",
        Image2dArrayDepth => "image2d_array_depth_t",
    }
}

fn number_name(number: Number) -> String {
    let element = if number.class == Class::Bool { "bool" } else { number.element_name() };
    format!("{element}{}", width(number.lanes))
}
