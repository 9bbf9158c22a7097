//! What the runtime is told of a kernel's declaration.

use clc_ir::{FuncId, Kernel, Parameter, ParameterKind};

use crate::extensions::Language;
use crate::interner::Interner;
use crate::library::Element;
use crate::tree::{FunctionId, Tree, Type, Variable};

pub fn describe(tree: &Tree, id: FunctionId, function: FuncId, interner: &Interner) -> Kernel {
    let declared = &tree.functions[id];
    let params = declared.body.iter().flat_map(|body| body.params.iter().zip(&body.type_names));
    Kernel {
        name: interner.text(declared.name).to_owned(),
        symbol: None,
        function,
        parameters: params.map(|(&param, name)| parameter(tree, &tree.variables[param], name, interner)).collect(),
        required_group_size: declared.required_group_size,
        required_sub_group_size: declared.required_sub_group_size,
        allows_partial_groups: tree.options.language == Language::Modern && !tree.options.uniform_groups,
        attributes: declared.attributes.join(" "),
        optimise: !tree.options.opt_disable,
        is_debugged: tree.options.is_debugged(),
        is_constructor: false,
        flush_denormals: tree.options.denorms_are_zero,
    }
}

fn parameter(tree: &Tree, variable: &Variable, type_name: &str, interner: &Interner) -> Parameter {
    let ty = variable.ty;
    let (target, bytes) = (tree.types.pointee(ty.ty), tree.types.bytes(ty.ty));
    let kind = match (target, ty.ty) {
        (Some(target), _) => ParameterKind::Pointer(target.space()),
        (_, Type::Basic(Element::Image(kind, access), _)) => ParameterKind::Image(kind.of_argument(), access),
        (_, Type::SAMPLER) => ParameterKind::Sampler,
        (_, Type::Record(_)) => ParameterKind::Aggregate { bytes, align: tree.types.align(ty) },
        _ => ParameterKind::Value { bytes },
    };
    Parameter {
        kind,
        name: variable.name.map_or("", |name| interner.text(name)).to_owned(),
        type_name: type_name.to_owned(),
        is_const: target.is_some_and(|target| target.is_read_only()),
        is_volatile: target.is_some_and(|target| target.qualifiers.is_volatile),
        is_restrict: ty.qualifiers.is_restrict,
    }
}
