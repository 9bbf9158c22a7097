//! Reads a module's declarations in one pass. Of a function it notes the signature, and where the body starts.

use std::collections::BTreeSet;
use std::sync::Arc;

use clc_ir::{AccessQualifier, AddressSpace, ImageKind};
use spirv::{AddressingModel, Dim, ExecutionModel, MemoryModel, Op, StorageClass};

use crate::decorations::Mark;
use crate::error::{Result, refuse, require};
use crate::il::{Il, Specialisations};
use crate::instruction::{Id, Instruction, Operands};
use crate::support::{self, InstructionSet};
use crate::translate::{Steps, evaluate};
use crate::types::{Class, MAX_LANES, Number, Shape, Ty};
use crate::unit::{Definition, Entry, Signature, Unit, Variable};

/// The target of a pointer type that is only announced. No id is 0.
const UNKNOWN: Id = 0;
const DEBUG_SOURCE: u32 = 35;

struct Reader<'a> {
    unit: Unit,
    specialisations: &'a Specialisations,
    steps: Steps,
    has_memory_model: bool,
    /// Ids that are decorated to saturate or round, and are yet to be defined. `llvm-spirv` 15 can give such a decoration the
    /// wrong id, and the conversion would then quietly give another value.
    awaited_conversions: BTreeSet<Id>,
}

impl Unit {
    pub fn read(il: &Arc<Il>, specialisations: &Specialisations) -> Result<Self> {
        let (definitions, decorations, names, entries, modes, argument_lists, variables, exports) = Default::default();
        let unit = Self {
            il: il.clone(),
            definitions,
            decorations,
            names,
            entries,
            modes,
            argument_lists,
            wide_bytes: Default::default(),
            variables,
            exports,
        };
        let (steps, awaited_conversions) = (Steps::for_module(il), BTreeSet::new());
        let mut reader = Reader { unit, specialisations, steps, has_memory_model: false, awaited_conversions };
        let mut rest = il.instructions();
        while let Some(next) = rest.next() {
            let read = if next.is(Op::Function) { reader.function(next, &mut rest) } else { reader.declaration(next) };
            read.map_err(|error| error.within(next))?;
        }
        require!(reader.has_memory_model, "the module has no OpMemoryModel");
        if let Some(id) = reader.awaited_conversions.first() {
            refuse!("an OpDecorate says how %{id} saturates or rounds, and no instruction defines it");
        }
        for Entry { name, function } in &reader.unit.entries {
            let has_body = reader.unit.signature(*function).is_ok_and(|signature| signature.body.is_some());
            require!(has_body, "the OpEntryPoint {name:?} names no function that the module defines");
        }
        Ok(reader.unit)
    }
}

impl Reader<'_> {
    fn define(&mut self, id: Id, definition: Definition) -> Result {
        self.awaited_conversions.remove(&id);
        let can_link = matches!(definition, Definition::Function(_) | Definition::Variable(_));
        let is_pointer = matches!(definition, Definition::Type(Ty { shape: Shape::Pointer(..), .. }));
        match self.unit.definitions.insert(id, definition) {
            Some(Definition::Type(Ty { shape: Shape::Pointer(_, UNKNOWN), .. })) if is_pointer => {}
            None if id != UNKNOWN => {}
            _ => refuse!("%{id} cannot be defined here"),
        }
        let decorations = self.unit.decorations(id);
        if can_link
            && !self.unit.is_imported(id)
            && decorations.built_in.is_none()
            && let Some((name, _)) = decorations.linkage.clone()
        {
            require!(self.unit.exports.insert(name.clone(), id).is_none(), "multiple definitions of '{name}'");
        }
        Ok(())
    }

    fn function<'w>(&mut self, head: Instruction<'w>, rest: impl Iterator<Item = Instruction<'w>>) -> Result {
        let [result, id] = head.operands.first()?;
        let mut signature = Signature { result, params: Vec::new(), body: None };
        for next in rest {
            if let Some(result) = next.operands.get(1) {
                self.awaited_conversions.remove(&result);
            }
            if next.is(Op::FunctionEnd) {
                return self.define(id, Definition::Function(signature));
            } else if signature.body.is_none() && next.is(Op::FunctionParameter) {
                signature.params.push(next.operands.first()?.into());
            } else if signature.body.is_none() && next.is(Op::Label) {
                signature.body = Some(next.at);
            }
        }
        refuse!("the function has no OpFunctionEnd")
    }

    fn declaration(&mut self, instruction: Instruction<'_>) -> Result {
        let (words, unit) = (instruction.operands, &mut self.unit);
        match instruction.op()? {
            Op::Nop | Op::Line | Op::NoLine | Op::MemberName | Op::ModuleProcessed => {}
            Op::Source | Op::SourceContinued | Op::SourceExtension => {}
            Op::MemberDecorate | Op::MemberDecorateString | Op::GroupMemberDecorate | Op::DecorateString => {}
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {}
            // They are read with the constant that they follow.
            Op::ConstantCompositeContinuedINTEL | Op::SpecConstantCompositeContinuedINTEL => drop(words.word(0)?),
            Op::Capability => support::check_capability(words.word(0)?)?,
            Op::Extension => support::check_extension(&words.string()?.0)?,
            Op::ExtInstImport => {
                let set = support::instruction_set(&words.after(1).string()?.0)?;
                self.define(words.word(0)?, Definition::Set(set))?;
            }
            Op::MemoryModel => {
                let [addressing, model] = words.first()?;
                require!(addressing == AddressingModel::Physical64 as u32, "the addressing model must be Physical64");
                require!(model == MemoryModel::OpenCL as u32, "the memory model must be OpenCL");
                self.has_memory_model = true;
            }
            Op::EntryPoint => {
                let [model, function] = words.first()?;
                require!(model == ExecutionModel::Kernel as u32, "the execution model must be Kernel");
                unit.names.entry(function).or_insert(instruction.at);
                unit.entries.push(Entry { name: words.after(2).string()?.0, function });
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                unit.modes.entry(words.word(0)?).or_default().push(instruction.at)
            }
            Op::Name => drop(unit.names.insert(words.word(0)?, instruction.at)),
            Op::String => {
                let (id, (text, _)) = (words.word(0)?, words.after(1).string()?);
                let list = text.rsplit_once('.').filter(|_| text.starts_with("kernel_arg_type"));
                unit.argument_lists.extend(list.map(|(prefix, _)| (prefix.to_owned(), id)));
                self.define(id, Definition::Text(text))?;
            }
            Op::Decorate | Op::DecorateId => {
                let decorations = unit.decorations.entry(words.word(0)?).or_default();
                decorations.add(words.after(1))?;
                if decorations.has(Mark::Saturated) || decorations.rounding.is_some() {
                    self.awaited_conversions.insert(words.word(0)?);
                }
            }
            Op::DecorationGroup => drop(self.awaited_conversions.remove(&words.word(0)?)),
            Op::GroupDecorate => {
                let group = unit.decorations(words.word(0)?).clone();
                words.after(1).0.iter().for_each(|&id| unit.decorations.entry(id).or_default().add_group(&group));
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let [_, id, set, number] = words.first()?;
                match unit.instruction_set(set)? {
                    InstructionSet::OpenCl => refuse!("it stands outside any function"),
                    InstructionSet::ShaderDebugInfo if number == DEBUG_SOURCE => {
                        self.define(id, Definition::Source(words.word(4)?))?;
                    }
                    _ => {}
                }
            }
            Op::Variable => self.variable(words)?,
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantSampler => self.scalar(instruction)?,
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => self.scalar(instruction)?,
            Op::ConstantComposite | Op::SpecConstantComposite | Op::ConstantNull | Op::Undef | Op::SpecConstantOp => {
                self.define(words.word(1)?, Definition::Constant(instruction.at))?;
            }
            op => {
                if let (Op::TypeInt, &[id, bits @ 65..=512, ..]) = (op, words.0)
                    && bits % 8 == 0
                {
                    unit.wide_bytes.insert(id, (bits / 8) as u16);
                }
                let ty = self.ty(op, words)?;
                self.define(words.word(0)?, Definition::Type(ty))?;
            }
        }
        Ok(())
    }

    fn variable(&mut self, words: Operands<'_>) -> Result {
        let [ty, id] = words.first()?;
        match self.unit.ty(ty)?.pointer()?.0 {
            _ if self.unit.decorations(id).built_in.is_some() => {}
            AddressSpace::Global | AddressSpace::Constant => self.unit.variables.push(id),
            AddressSpace::Generic => refuse!("a variable cannot have the storage class Generic"),
            AddressSpace::Private | AddressSpace::Local => {}
        }
        self.define(id, Definition::Variable(Variable { ty, initialiser: words.get(3) }))
    }

    fn scalar(&mut self, instruction: Instruction<'_>) -> Result {
        let ([ty, id], rest) = (instruction.operands.first()?, instruction.operands.after(2));
        let given = self.unit.decorations(id).specialisation.and_then(|number| self.specialisations.get(&number));
        let bits = match (instruction.op()?, &self.unit.ty(ty)?.shape) {
            // Using it is the error.
            (_, Shape::Opaque(_)) => 0,
            (Op::ConstantSampler, Shape::Sampler) => {
                let [addressing @ 0..=4, is_normalised @ 0..=1, filter @ 0..=1] = rest.first()? else {
                    refuse!("there is no such sampler")
                };
                (addressing << 1 | is_normalised | 0x10 << filter).into()
            }
            (op @ (Op::Constant | Op::SpecConstant), Shape::Scalar(number)) => match given {
                Some(given) if op == Op::SpecConstant => given & u64::MAX >> (64 - number.bits),
                _ => rest.literal(number.bits)?,
            },
            (op, Shape::Scalar(Number { class: Class::Bool, .. })) => match given {
                Some(&given) if matches!(op, Op::SpecConstantTrue | Op::SpecConstantFalse) => (given != 0).into(),
                _ => matches!(op, Op::ConstantTrue | Op::SpecConstantTrue).into(),
            },
            _ => refuse!("the constant does not suit its type"),
        };
        self.define(id, Definition::Scalar(ty, bits))
    }

    fn ty(&self, op: Op, words: Operands<'_>) -> Result<Ty> {
        let (unit, rest) = (&self.unit, words.after(1));
        Ok(Ty::simple(match op {
            Op::TypeVoid => Shape::Void,
            Op::TypeBool => Shape::Scalar(Number::scalar(Class::Bool, 1)),
            Op::TypeInt => match rest.word(0)? {
                0 => refuse!("an integer has no bits"),
                bits @ ..=64 => Shape::Scalar(Number::scalar(Class::Int, bits)),
                _ => Shape::Opaque("an integer of more than 64 bits"),
            },
            Op::TypeFloat => match rest.0 {
                &[bits @ (16 | 32 | 64)] => Shape::Scalar(Number::scalar(Class::Float, bits)),
                _ => refuse!("the floating-point types are those of IEEE 754 with 16, 32 and 64 bits"),
            },
            Op::TypeVector => match (&unit.ty(rest.word(0)?)?.shape, rest.word(1)?) {
                (&Shape::Scalar(lane), lanes @ 1..=MAX_LANES) => {
                    Shape::Vector(Number { lanes: lanes as u16, ..lane }, rest.word(0)?)
                }
                (Shape::Pointer(..), lanes @ 2..=MAX_LANES) => {
                    Shape::Vector(Number { lanes: lanes as u16, ..Number::ADDRESS }, rest.word(0)?)
                }
                (Shape::Scalar(_), _) => Shape::Opaque("a vector of more than 64 lanes, or of none,"),
                _ => Shape::Opaque("a vector of other than numbers"),
            },
            Op::TypeArray | Op::TypeRuntimeArray => {
                let length = if op == Op::TypeArray { evaluate(unit, &self.steps, rest.word(1)?)? } else { 0 };
                return Ty::array(rest.word(0)?, unit.ty(rest.word(0)?)?, length);
            }
            Op::TypeStruct => {
                let members = rest.0.iter().map(|&id| Ok((id, unit.ty(id)?))).collect::<Result<Vec<_>>>()?;
                return Ty::structure(&members, unit.decorations(words.word(0)?).has(Mark::Packed));
            }
            Op::TypePointer => Shape::Pointer(space(rest.word(0)?)?, rest.word(1)?),
            Op::TypeForwardPointer => Shape::Pointer(space(rest.word(0)?)?, UNKNOWN),
            Op::TypeImage => image(rest)?,
            Op::TypeSampler => Shape::Sampler,
            Op::TypeEvent => Shape::Event,
            Op::TypeSampledImage => Shape::Opaque("a sampled image"),
            Op::TypeFunction => Shape::Opaque("a function as a value"),
            Op::TypeOpaque => Shape::Opaque("a value of an opaque type"),
            _ => refuse!("it is not supported outside functions"),
        }))
    }
}

/// A built-in variable, which is an input, is one that each work-item has for itself.
fn space(class: u32) -> Result<AddressSpace> {
    Ok(match StorageClass::from_u32(class) {
        Some(StorageClass::Function | StorageClass::Private | StorageClass::Input) => AddressSpace::Private,
        Some(StorageClass::CrossWorkgroup) => AddressSpace::Global,
        Some(StorageClass::UniformConstant) => AddressSpace::Constant,
        Some(StorageClass::Workgroup) => AddressSpace::Local,
        Some(StorageClass::Generic) => AddressSpace::Generic,
        Some(class) => refuse!("the storage class {class:?} is not supported"),
        None => refuse!("the storage class {class} is unknown"),
    })
}

fn image(words: Operands<'_>) -> Result<Shape> {
    let [_, dimensions, depth, arrayed, multisampled] = words.first()?;
    let kind = match (Dim::from_u32(dimensions), arrayed != 0, depth == 1) {
        _ if multisampled != 0 => return Ok(Shape::Opaque("a multisampled image")),
        (Some(Dim::Dim1D), false, false) => ImageKind::Image1d,
        (Some(Dim::Dim1D), true, false) => ImageKind::Image1dArray,
        (Some(Dim::DimBuffer), false, false) => ImageKind::Image1dBuffer,
        (Some(Dim::Dim2D), false, false) => ImageKind::Image2d,
        (Some(Dim::Dim2D), true, false) => ImageKind::Image2dArray,
        (Some(Dim::Dim2D), false, true) => ImageKind::Image2dDepth,
        (Some(Dim::Dim2D), true, true) => ImageKind::Image2dArrayDepth,
        (Some(Dim::Dim3D), false, false) => ImageKind::Image3d,
        _ => return Ok(Shape::Opaque("an image of this kind")),
    };
    let access = match words.get(7) {
        None | Some(0) => AccessQualifier::ReadOnly,
        Some(1) => AccessQualifier::WriteOnly,
        Some(_) => AccessQualifier::ReadWrite,
    };
    Ok(Shape::Image(kind, access))
}
