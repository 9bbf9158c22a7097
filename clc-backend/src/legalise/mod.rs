//! Restricts widened IR to what an emitter handles. `form` defines the result.

mod form;

use clc_ir::Function;

use crate::emit::Emitter;
use crate::{CompileError, Target};

pub(crate) fn legalise(function: &Function, target: &Target, emitter: &dyn Emitter) -> Result<Function, CompileError> {
    form::check(function, target, emitter).map_err(CompileError)?;
    Ok(function.clone())
}
