//! Small functions that instrumented code calls, each made once. The inliner decides which calls stay.

use clc_ir::{AddressSpace, Builder, EntityRef, FuncId, Function, Terminator, Type, Value};

use super::marks::Flavour;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Helper {
    /// The flag says whether it is for a write.
    Search(AddressSpace, bool),
    /// A rare one is never inlined.
    Mark { space: AddressSpace, flavour: Flavour, is_rare: bool },
}

pub(super) struct Helpers {
    first: FuncId,
    made: Vec<(Helper, Function)>,
}

impl Helpers {
    /// They are numbered from `first`.
    pub fn new(first: FuncId) -> Self {
        Self { first, made: Vec::new() }
    }

    /// `body` is given the parameters, and gives any result.
    pub fn get(
        &mut self,
        helper: Helper,
        (params, result): (&[Type], Type),
        body: impl FnOnce(&mut Builder, &[Value]) -> Option<Value>,
    ) -> FuncId {
        let number = self.made.iter().position(|&(known, _)| known == helper).unwrap_or_else(|| {
            let mut function = Function::new(format!("{helper:?}"), params, result);
            let (entry, params) = (function.entry, function.params().to_vec());
            let out = &mut Builder::new(&mut function, entry);
            let result = body(out, &params);
            out.terminate(Terminator::Return(result));
            self.made.push((helper, function));
            self.made.len() - 1
        });
        FuncId::new(self.first.index() + number)
    }

    pub fn into_functions(self) -> impl Iterator<Item = Function> {
        self.made.into_iter().map(|(_, function)| function)
    }
}
