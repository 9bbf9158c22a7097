//! Calls of the built-in functions of OpenCL C, which do the work of most instructions beyond plain arithmetic.

use clc_ir::{Scalar, Type, Value};

use super::body::{Body, Operand, Operation};
use crate::error::{Result, refuse, require};
use crate::instruction::Operands;
use crate::linker::{Argument, Element};
use crate::types::{Class, Number, Shape, Ty};

/// How a function is to read an integer, as the module's types do not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

pub fn rounding_suffix(mode: u32) -> Result<&'static str> {
    let Some(suffix) = ["_rte", "_rtz", "_rtp", "_rtn"].get(mode as usize) else {
        refuse!("the rounding mode is unknown")
    };
    Ok(suffix)
}

fn element(number: Number, sign: Sign) -> Element {
    match number.class {
        Class::Float => Element::Float { bits: number.bits },
        _ => Element::Integer { bits: number.holder().scalar.bits(), is_signed: sign == Sign::Signed },
    }
}

impl<'u> Body<'_, 'u> {
    pub fn number_argument(&self, value: Value, number: Number, sign: Sign) -> Argument {
        Argument { value, element: element(number, sign), lanes: number.lanes, space: None }
    }

    /// An integer, a float or a double, by its type in the IR.
    pub fn plain(&self, value: Value, sign: Sign) -> Argument {
        let Type { scalar, lanes } = self.out.ty(value);
        let class = if scalar.is_float() { Class::Float } else { Class::Int };
        self.number_argument(value, Number { class, bits: scalar.bits(), lanes }, sign)
    }

    pub fn constant_argument(&mut self, bits: u64) -> Argument {
        let value = self.out.constant(Type::I32, bits);
        self.plain(value, Sign::Unsigned)
    }

    /// A truth becomes an `int`.
    pub fn argument(&mut self, Operand { value, ty }: Operand<'u>, sign: Sign) -> Result<Argument> {
        let (space, ty) =
            ty.pointer().map_or(Ok((None, ty)), |(space, target)| Ok((Some(space), self.unit.ty(target)?)))?;
        let (element, lanes) = match ty.shape {
            Shape::Image(kind, access) => (Element::Image(kind, access), 1),
            Shape::Sampler => (Element::Sampler, 1),
            Shape::Event => (Element::Event, 1),
            _ => match ty.number()? {
                Number { class: Class::Bool, .. } if space.is_none() => {
                    let value = self.out.resize(value, Scalar::I32, false);
                    return Ok(self.plain(value, Sign::Signed));
                }
                number => {
                    require!(!number.is_odd(), "it is not supported for integers of {} bits", number.bits);
                    (element(number, sign), number.lanes)
                }
            },
        };
        Ok(Argument { value, element, lanes, space })
    }

    pub fn arguments(&mut self, ids: Operands<'u>, sign: Sign) -> Result<Vec<Argument>> {
        ids.0.iter().map(|&id| self.operand(id).and_then(|operand| self.argument(operand, sign))).collect()
    }

    /// The whole of an operation whose operands are the function's arguments.
    pub fn library_operation(&mut self, o: Operation<'u>, name: &str, ids: Operands<'u>, sign: Sign) -> Result<Value> {
        let args = self.arguments(ids, sign)?;
        self.library_result(name, &args, o.ty)
    }

    /// With the result as an instruction of this type gives it.
    pub fn library_result(&mut self, name: &str, args: &[Argument], ty: &Ty) -> Result<Value> {
        let value = self.library_value(name, args)?;
        Ok(self.as_result(value, ty))
    }

    /// OpenCL C has an `int` for a truth, and for most counts.
    pub fn as_result(&mut self, value: Value, ty: &Ty) -> Value {
        let found = self.out.ty(value).scalar;
        match ty.as_number() {
            Some(Number { class: Class::Bool, .. }) if found.is_int() => {
                let truths = self.truths(value);
                self.of_truths(truths)
            }
            Some(number @ Number { class: Class::Int, .. }) if found.is_int() => self.resized(value, number, false),
            _ => value,
        }
    }

    pub fn library_value(&mut self, name: &str, args: &[Argument]) -> Result<Value> {
        self.library_by_width(|_| name.into(), args)
    }

    /// Vectors of a length that OpenCL C lacks go lane by lane.
    pub fn library_by_width(&mut self, name: impl Fn(u16) -> String, args: &[Argument]) -> Result<Value> {
        let lanes = args.first().map_or(1, |first| first.lanes);
        if matches!(lanes, 1..=4 | 8 | 16) || args.iter().any(|arg| arg.space.is_some()) {
            return self.library_call(&name(lanes), args);
        }
        let mut results = Vec::new();
        for lane in 0..lanes {
            let part = |arg: &Argument| match arg.lanes == lanes {
                true => Argument { value: self.lane(arg.value, lane), lanes: 1, ..*arg },
                false => *arg,
            };
            let args = Vec::from_iter(args.iter().map(part));
            results.push(self.library_call(&name(1), &args)?);
        }
        require!(!self.out.ty(results[0]).is_vector(), "it is not supported for vectors of {lanes} lanes");
        Ok(self.out.build(&results))
    }

    fn library_call(&mut self, name: &str, args: &[Argument]) -> Result<Value> {
        let (linker, out) = self.linker()?;
        let Some(value) = linker.built_in(out, name, args) else {
            let types = Vec::from_iter(args.iter().take(8).map(|arg| out.ty(arg.value).to_string()));
            refuse!("there is no built-in function {name}({})", types.join(", "))
        };
        Ok(value)
    }
}
