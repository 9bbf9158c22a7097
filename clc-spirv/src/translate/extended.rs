//! The instructions of `OpenCL.std`. Most have the name of a built-in function, with a prefix for the sign.

use clc_ir::{AddressSpace, BinaryOp, CastOp, Op as Ir, Scalar, Type, UnaryOp, Value};
use spirv::OpenclStd100Op as Std;

use super::body::{Body, Operation};
use super::library::Sign::{Signed, Unsigned};
use super::library::rounding_suffix;
use crate::error::{Result, refuse, require};
use crate::instruction::Operands;
use crate::linker::Element;
use crate::types::{Class, Number, width};

impl<'u> Body<'_, 'u> {
    pub fn extended(&mut self, o: Operation<'u>) -> Result<Value> {
        let number = o.args.word(1)?;
        let Some(op) = Std::from_u32(number) else { refuse!("OpenCL.std has no instruction {number}") };
        self.standard(op, Operation { args: o.args.after(2), ..o })
            .map_err(|error| error.within(format_args!("{op:?}")))
    }

    fn standard(&mut self, op: Std, o: Operation<'u>) -> Result<Value> {
        let spelling = format!("{op:?}");
        let (name, sign) = match op {
            Std::printf => return self.printf(o.args),
            // It is only a hint.
            Std::prefetch => return Ok(self.out.function.undef(Type::I32)),
            _ if spelling.starts_with("vload") || spelling.starts_with("vstore") => return self.transfer(&spelling, o),
            _ if let Some(number) = o.ty.as_number().filter(|number| number.is_odd()) => {
                return self.odd(op, o, number);
            }
            Std::s_upsample => {
                let mut args = self.arguments(o.args, Unsigned)?;
                args.first_mut().into_iter().for_each(|high| *high = self.plain(high.value, Signed));
                return self.library_result("upsample", &args, o.ty);
            }
            Std::fclamp => ("clamp", Signed),
            Std::fmax_common => ("max", Signed),
            Std::fmin_common => ("min", Signed),
            Std::nan | Std::shuffle | Std::shuffle2 => (&*spelling, Unsigned),
            _ => match spelling.split_once('_') {
                Some(("s", name)) => (name, Signed),
                Some(("u", name)) => (name, Unsigned),
                // OpenCL C has these for `float` alone.
                Some(("native" | "half" | "fast", name)) if o.ty.number()?.bits != 32 => (name, Signed),
                _ => (&*spelling, Signed),
            },
        };
        self.library_operation(o, name, o.args, sign)
    }

    /// The loads and stores of vectors and of `half`. Their names end in `n` if they have a width, and `_r` if they round.
    fn transfer(&mut self, spelling: &str, o: Operation<'u>) -> Result<Value> {
        let is_store = spelling.starts_with("vstore");
        let ids = Operands(&o.args.0[..o.args.0.len().min(2 + usize::from(is_store))]);
        let (stem, mode) = match spelling.strip_suffix("_r") {
            Some(stem) => (stem, rounding_suffix(o.args.word(3)?)?),
            None => (spelling, ""),
        };
        let lanes = if is_store { self.arg(ids, 0)?.ty.number()?.lanes } else { o.ty.number()?.lanes };
        let mut args = self.arguments(ids, Unsigned)?;
        // Without typed pointers in LLVM, a compiler may not know what one leads to.
        let data = if is_store { self.arg(ids, 0)?.ty.number()? } else { o.ty.number()? };
        if let Some(pointer) = args.last_mut() {
            let own = self.number_argument(pointer.value, data, Unsigned).element;
            (pointer.element, pointer.lanes) =
                (if stem.contains("half") { Element::Float { bits: 16 } } else { own }, 1);
        }
        self.library_result(&format!("{}{}{mode}", stem.trim_end_matches('n'), width(lanes)), &args, o.ty)
    }

    /// What LLVM makes of plain arithmetic, and so may ask of any width.
    fn odd(&mut self, op: Std, o: Operation<'u>, number: Number) -> Result<Value> {
        let is_signed = matches!(op, Std::s_min | Std::s_max | Std::s_abs);
        let mut arg = |index| {
            let value = self.operand_like(o.args.word(index)?, o.ty)?;
            Ok(if is_signed { self.with_sign(value, number) } else { value })
        };
        o.ty.of_class(Class::Int)?;
        let (op, args) = match op {
            Std::s_min => (Ir::Binary(BinaryOp::SMin), vec![arg(0)?, arg(1)?]),
            Std::s_max => (Ir::Binary(BinaryOp::SMax), vec![arg(0)?, arg(1)?]),
            Std::u_min => (Ir::Binary(BinaryOp::UMin), vec![arg(0)?, arg(1)?]),
            Std::u_max => (Ir::Binary(BinaryOp::UMax), vec![arg(0)?, arg(1)?]),
            Std::s_abs => (Ir::Unary(UnaryOp::Abs), vec![arg(0)?]),
            Std::popcount => (Ir::Unary(UnaryOp::PopCount), vec![arg(0)?]),
            _ => refuse!("it is not supported for integers of {} bits", number.bits),
        };
        let result = self.out.push(op, &args, number.holder());
        Ok(self.wrapped(result, number))
    }

    pub fn printf(&mut self, ids: Operands<'u>) -> Result<Value> {
        let format = self.arg(ids, 0)?;
        require!(format.ty.pointer()?.0 == AddressSpace::Constant, "the format is not in constant memory");
        let mut args = vec![format.value];
        for &id in ids.after(1).0 {
            let operand = self.operand(id)?;
            if operand.ty.pointer().is_ok() {
                args.push(operand.value);
                continue;
            }
            let value = self.real(operand.value, operand.ty.number()?);
            args.push(match self.out.ty(value) {
                Type::F32 => self.out.cast(CastOp::FloatResize, value, Type::F64),
                Type::BOOL | Type::I8 | Type::I16 => self.out.resize(value, Scalar::I32, false),
                _ => value,
            });
        }
        let (linker, out) = self.linker()?;
        let call = linker.printf(args[1..].iter().map(|&arg| out.ty(arg)).collect());
        Ok(out.push(Ir::HostCall(call), &args, Type::I32))
    }
}
