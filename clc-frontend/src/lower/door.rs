//! What the translation of a SPIR-V module sees of the linker, and through it of the built-in library.

use clc_ir::{AddressSpace, Args, Builder, CastOp, FileId, FuncId, GlobalId, HostCallId, Module, Op, Type, Value};
use clc_spirv::{Argument, Id};

use super::linker::Linker;
use crate::extensions::Language;
use crate::library::{Body, Caller, Element, Pointer, Ty, resolve};

pub(super) struct Door<'l, 'a> {
    pub linker: &'l mut Linker<'a>,
    /// The number of the module that is being translated.
    pub module: usize,
}

fn library_type(argument: &Argument) -> Option<Ty> {
    let element = match argument.element {
        clc_spirv::Element::Integer { bits, is_signed } => Element::integer(bits, is_signed),
        clc_spirv::Element::Float { bits: 16 } => Element::Half,
        clc_spirv::Element::Float { bits: 32 } => Element::Float,
        clc_spirv::Element::Float { .. } => Element::Double,
        clc_spirv::Element::Event => Element::Event,
        clc_spirv::Element::Sampler => Element::Sampler,
        clc_spirv::Element::Image(kind, access) => Element::Image(kind, access),
    };
    let pointer = argument.space.map(|space| Pointer { space, is_const: space.is_read_only(), is_volatile: false });
    Some(Ty { element, lanes: argument.lanes.try_into().ok()?, pointer })
}

impl clc_spirv::Linker for Door<'_, '_> {
    fn module(&self) -> &Module {
        &self.linker.module
    }

    fn function(&mut self, id: Id) -> clc_spirv::Result<Option<FuncId>> {
        self.linker.function_for_module(self.module, id)
    }

    fn variable(&mut self, id: Id) -> clc_spirv::Result<Option<GlobalId>> {
        self.linker.variable_for_module(self.module, id)
    }

    fn built_in(&mut self, out: &mut Builder<'_>, name: &str, args: &[Argument]) -> Option<Value> {
        let types = args.iter().map(library_type).collect::<Option<Vec<_>>>()?;
        let caller = Caller::user(Language::Modern, self.linker.modules.units[self.module].options.unsafe_math);
        let instance = resolve(name, &types, caller).ok()?;
        let mut values = Args::new();
        for ((param, given), argument) in instance.params.iter().zip(types).zip(args) {
            // OpenCL C would convert a number here, and a module does that itself.
            let is_widened = param.ir() == Type::ptr(AddressSpace::Generic) && given.pointer.is_some();
            let is_alike = param.element.is_float() == given.element.is_float() || given.pointer.is_some();
            if !is_alike || (param.ir() != out.ty(argument.value) && !is_widened) {
                return None;
            }
            values.push(out.cast(CastOp::Bitcast, argument.value, param.ir()));
        }
        Some(match &instance.body {
            Body::Direct(direct) => direct.lower(out, &values).unwrap_or_else(|| out.function.undef(Type::I32)),
            Body::Text(text) => text.shortcut(out, &values).unwrap_or_else(|| {
                let callee = self.linker.builtin(text, &instance);
                out.push(Op::Call(callee), &values, self.linker.module.functions[callee].result)
            }),
        })
    }

    fn printf(&mut self, arguments: Vec<Type>) -> HostCallId {
        self.linker.printf(arguments)
    }

    fn file(&mut self, name: &str) -> FileId {
        self.linker.session.sources.file_id(name)
    }
}
