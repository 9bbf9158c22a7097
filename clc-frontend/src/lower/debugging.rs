//! Gathers the types and the texts that a debugger needs.

use std::collections::BTreeMap;

use clc_ir::debug::{DebugInfo, Encoding, Member, SourceText, SourceType};
use clc_ir::{Block, ScopeId, SourceTypeId};
use rustc_hash::FxHashMap;

use super::numbered::Numbered;
use crate::interner::Interner;
use crate::library::Element;
use crate::session::Session;
use crate::tree::{Type, VariableId};
use crate::unit::{Texts, Unit};

/// Of the function that is being lowered.
pub struct Notes {
    pub function: ScopeId,
    pub scope: ScopeId,
    /// Takes the notes of the variables, once they are all known.
    pub head: Block,
    pub body: Block,
    pub declared: FxHashMap<VariableId, ScopeId>,
}

#[derive(Default)]
pub struct Debugging {
    pub info: DebugInfo,
    /// By unit.
    types: FxHashMap<(usize, Type), SourceTypeId>,
}

impl Debugging {
    /// `None` for `void`. Types may point to each other in long chains and in circles.
    pub fn source_type(&mut self, source: Numbered<'_>, ty: Type, interner: &Interner) -> Option<SourceTypeId> {
        let (types, mut pending) = (&source.tree.types, Vec::new());
        let root = (ty != Type::VOID).then(|| self.reserve(source, ty, &mut pending));
        while let Some((id, ty)) = pending.pop() {
            let (bytes, mut part) = (types.bytes(ty), |ty| self.reserve(source, ty, &mut pending));
            self.info.types[id] = match ty {
                Type::Basic(element @ Element::Image(..), _) => SourceType::Record {
                    name: Some(element.name().into()),
                    is_union: false,
                    bytes,
                    members: Vec::new(),
                },
                Type::Basic(element, 1) => {
                    SourceType::Number { name: element.name(), bytes, encoding: encoding(element) }
                }
                Type::Basic(element, lanes) => {
                    let name = types.describe(ty.into());
                    SourceType::Vector { name, element: part(Type::scalar(element)), lanes, bytes }
                }
                Type::Pointer(_) => SourceType::Pointer(
                    types.pointee(ty).map(|target| target.ty).filter(|&ty| ty != Type::VOID).map(part),
                ),
                Type::Array(id) => SourceType::Array {
                    element: part(types.arrays[id].element),
                    length: types.arrays[id].length.unwrap_or(0),
                },
                Type::Record(id) => {
                    let record = &types.records[id];
                    let members = record.fields.iter().map(|field| Member {
                        name: field.name.map(|name| interner.text(name).to_owned()),
                        ty: part(field.ty.ty),
                        offset: field.offset,
                    });
                    let name = record.name.as_ref().and_then(|name| name.rsplit(' ').next()).map(str::to_owned);
                    SourceType::Record { name, is_union: record.is_union, bytes, members: members.collect() }
                }
                Type::Function(_) | Type::Error => SourceType::Pointer(None),
            };
        }
        root
    }

    fn reserve(&mut self, source: Numbered<'_>, ty: Type, pending: &mut Vec<(SourceTypeId, Type)>) -> SourceTypeId {
        *self.types.entry((source.number, ty)).or_insert_with(|| {
            let id = self.info.types.push(SourceType::Pointer(None));
            pending.push((id, ty));
            id
        })
    }

    pub fn finish(mut self, session: &mut Session, units: &[Unit]) -> Option<DebugInfo> {
        for (number, unit) in units.iter().enumerate().filter(|(_, unit)| unit.options.is_debugged()) {
            let texts = if unit.texts.is_empty() { spelled_out(session, unit) } else { unit.texts.clone() };
            self.info.texts.extend(texts.iter().map(|(name, text)| SourceText {
                unit: number,
                file: session.sources.file_id(name),
                text: text.clone(),
                copy: Default::default(),
            }));
        }
        (!self.info.scopes.is_empty()).then_some(self.info)
    }
}

fn encoding(element: Element) -> Encoding {
    match element {
        Element::Bool => Encoding::Boolean,
        _ if element.is_float() => Encoding::Float,
        _ if element.is_signed() => Encoding::Signed,
        _ => Encoding::Unsigned,
    }
}

/// The text of a unit that came from a binary, which has only its tokens and their places.
fn spelled_out(session: &Session, unit: &Unit) -> Texts {
    let mut lines = BTreeMap::<_, Vec<u8>>::new();
    for token in &unit.tokens[..unit.tokens.len() - 1] {
        let position = session.sources.position(token.loc);
        let line = lines.entry((position.file, position.line)).or_default();
        let start = usize::from(position.column).clamp(1, 200) - 1;
        line.resize(if start >= line.len() { start } else { line.len() + 1 }, b' ');
        line.extend(session.interner.text(token.symbol).bytes());
    }
    session.sources.join_lines(lines)
}
