//! What the pragmas so far have asked for.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::macros::Macro;
use crate::interner::Symbol;
use crate::token::{Token, TokenKind};
use crate::unit::Pragmas;

#[derive(Default)]
pub struct PragmaState {
    pub(super) found: Pragmas,
    /// The attribute that stands for the last `#pragma unroll`, until the next token shows whether a loop follows.
    pub loop_attribute: Option<Vec<Token>>,
    pub(super) pack: u32,
    pub(super) pushed_packs: Vec<u32>,
    pub(super) pushed_macros: FxHashMap<Symbol, Vec<Option<Rc<Macro>>>>,
}

impl PragmaState {
    /// Ends each `FP_CONTRACT` with the block that it stands in.
    pub fn finish(self, tokens: &[Token]) -> Pragmas {
        let mut pragmas = self.found;
        if pragmas.contract.is_empty() {
            return pragmas;
        }
        let mut written = std::mem::take(&mut pragmas.contract).into_iter().peekable();
        let (mut on, mut outer) = (1, Vec::new());
        for (index, token) in (0..).zip(tokens) {
            while let Some(change) = written.next_if(|&(at, _)| at == index) {
                on = change.1;
                pragmas.contract.push(change);
            }
            match token.kind {
                TokenKind::LeftBrace => outer.push(on),
                TokenKind::RightBrace if let Some(restored) = outer.pop().filter(|&restored| restored != on) => {
                    on = restored;
                    pragmas.contract.push((index + 1, on));
                }
                _ => {}
            }
        }
        pragmas
    }
}
