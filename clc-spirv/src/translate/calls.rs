//! Calls, and the parameters that receive them.

use clc_ir::{Op as Ir, Value};

use super::body::{Body, Operation};
use super::library::Sign::{Signed, Unsigned};
use crate::error::{Result, refuse, require};
use crate::instruction::Id;
use crate::linker::{Argument, Element};
use crate::names;
use crate::unit::Signature;

/// No built-in function has a longer mangled name.
const MAX_BUILT_IN_BYTES: usize = 256;

impl<'u> Body<'_, 'u> {
    /// Gives the address for an aggregate result.
    pub fn receive_parameters(&mut self, signature: &Signature, is_launched: bool) -> Result<Option<Value>> {
        let (unit, mut params) = (self.unit, self.out.function.params().to_vec().into_iter());
        let result_address = if unit.ty(signature.result)?.is_aggregate() { params.next() } else { None };
        for (&(ty_id, id), given) in signature.params.iter().zip(params) {
            let ty = unit.ty(ty_id)?;
            let value = match unit.copied_type(ty_id, id)? {
                Some(copied) if is_launched || !ty.is_aggregate() => {
                    let slot = self.out.function.add_slot(copied.bytes.max(1), unit.align_of(id, copied)?, None);
                    self.copy(slot, given, copied.bytes, if is_launched { copied.align } else { 1 }, false);
                    slot
                }
                _ if is_launched && let Some(number) = ty.as_number() => self.wrapped(given, number),
                _ => given,
            };
            let value = self.unheld(value, ty);
            self.define(id, value, ty)?;
        }
        Ok(result_address)
    }

    pub fn call(&mut self, o: Operation<'u>) -> Result<Value> {
        let (unit, id) = (self.unit, o.args.word(0)?);
        let signature = unit.signature(id)?;
        let Some(callee) = self.linker()?.0.function(id)? else { return self.call_by_name(o, id) };
        let result_address = o.ty.is_aggregate().then(|| self.temporary(o.ty));
        let mut args = Vec::from_iter(result_address);
        for (index, &arg) in o.args.after(1).0.iter().enumerate() {
            let mut value = self.operand(arg)?.value;
            // A function of OpenCL C expects its caller to make the copy.
            if let Some(&(ty, param)) = signature.params.get(index).filter(|_| signature.body.is_none())
                && let Some(copied) = unit.copied_type(ty, param)?
                && self.out.ty(value).scalar.is_ptr()
            {
                let slot = self.temporary(copied);
                self.copy(slot, value, copied.bytes, 1, false);
                value = slot;
            }
            args.push(self.held(value));
        }
        let (linker, out) = self.linker()?;
        let function = &linker.module().functions[callee];
        let fits = function.params().iter().map(|&param| function.ty(param)).eq(args.iter().map(|&arg| out.ty(arg)));
        let gives = result_address.is_some() || function.result == o.ty.holder()?;
        require!(fits && gives, "the call does not match the definition of '{}'", function.name);
        let result = out.push(Ir::Call(callee), &args, function.result);
        Ok(result_address.unwrap_or_else(|| self.unheld(result, o.ty)))
    }

    /// What no unit defines may be a built-in function of OpenCL C.
    fn call_by_name(&mut self, o: Operation<'u>, id: Id) -> Result<Value> {
        let (unit, ids) = (self.unit, o.args.after(1));
        let mangled = unit.link_name(id).filter(|name| name.len() <= MAX_BUILT_IN_BYTES).unwrap_or_default();
        if mangled == "printf" {
            return self.printf(ids);
        }
        // The names that clang gives `to_global` and its kin.
        if matches!(mangled, "__to_global" | "__to_local" | "__to_private") {
            return self.pointer_into_space(Operation { args: ids, ..o });
        }
        let undefined = || format!("undefined reference to function '{}'", unit.shown_name(id));
        let is_callable = |(name, params): &(&str, Vec<_>)| !name.starts_with("__") && params.len() == ids.0.len();
        let Some((name, params)) = names::built_in(mangled).filter(is_callable) else { refuse!("{}", undefined()) };
        let mut call = || {
            let mut args = Vec::new();
            for (&id, &numbers) in ids.0.iter().zip(&params) {
                let operand = self.operand(id)?;
                args.push(match (operand.ty.pointer(), numbers) {
                    // LLVM's pointers have no types, so those in the module may be wrong.
                    (Ok((space, _)), Some((element, lanes))) => {
                        Argument { value: operand.value, element, lanes, space: Some(space) }
                    }
                    (_, Some((Element::Integer { is_signed: false, .. }, _))) => self.argument(operand, Unsigned)?,
                    _ => self.argument(operand, Signed)?,
                });
            }
            self.library_result(name, &args, o.ty)
        };
        call().map_err(|error| error.within(undefined()))
    }
}
