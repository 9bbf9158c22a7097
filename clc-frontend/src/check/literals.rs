//! Numbers, characters and strings as expressions.

use clc_ir::AddressSpace;

use super::Checker;
use crate::library::Element;
use crate::literal::{self, Character};
use crate::source::Loc;
use crate::token::Token;
use crate::tree::{Data, ExprId, Initializer, Qualified, Type};

impl Checker<'_> {
    pub fn number(&mut self, token: Token) -> ExprId {
        let default = if self.tree.options.single_precision_constant { Element::Float } else { Element::Double };
        match literal::number(self.text(token.symbol), default) {
            Ok((Element::Half, _)) if !self.has_half() => {
                self.fail(token.loc, "half precision constant requires cl_khr_fp16")
            }
            Ok((element, bits)) => self.constant(bits, Type::scalar(element), token.loc),
            Err(message) => self.fail(token.loc, message),
        }
    }

    pub fn character(&mut self, token: Token) -> ExprId {
        match literal::character(self.text(token.symbol)) {
            Ok(Character { value, is_multiple }) => {
                if is_multiple {
                    self.warning(token.loc, "multi-character character constant");
                }
                self.constant(i64::from(value) as u64, Type::INT, token.loc)
            }
            Err(message) => self.fail(token.loc, message),
        }
    }

    /// The bytes of adjacent literals, without a final zero.
    pub fn string_bytes(&mut self, tokens: &[Token]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for token in tokens {
            if let Err(message) = literal::unescape(self.text(token.symbol), &mut bytes) {
                self.error(token.loc, message);
                bytes.push(b'?');
            }
        }
        bytes
    }

    /// A string literal is a `constant` array without a name.
    pub fn string(&mut self, mut bytes: Vec<u8>, loc: Loc) -> ExprId {
        bytes.push(0);
        let element = Qualified::from(Type::CHAR).in_space(AddressSpace::Constant);
        let ty = self.sized_array_type(element, Some(bytes.len() as u64), loc);
        let variable = self.add_variable(None, ty, loc);
        self.tree.variables[variable].initializer = Initializer::Data(Box::new(Data { bytes, ..Data::default() }));
        self.variable(variable, loc)
    }

    /// `__func__`.
    pub fn function_name(&mut self, loc: Loc) -> ExprId {
        let name = self.function.map_or("", |function| self.text(self.tree.functions[function].name));
        self.string(name.into(), loc)
    }
}
