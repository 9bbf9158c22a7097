//! The copies of each function, one for each combination of spaces that it is called with.

use rustc_hash::FxHashMap;

use super::flow::{Flow, Generic, Set};
use crate::{FuncId, Function, Module, Type};

/// After this many copies of a function, one more serves all other callers.
const MAX_COPIES: usize = 27;

pub(super) struct Instances<'a> {
    pub module: &'a mut Module,
    pub flows: &'a FxHashMap<FuncId, Flow>,
    pub generic: Generic,
    /// The spaces of the generic pointers that come from memory or from numbers.
    pub stored: Set,
    /// Some number becomes a generic pointer, so every pointer that becomes a number takes its tag along.
    pub tags_numbers: bool,
    pub originals: FxHashMap<FuncId, Function>,
    /// With the spaces of their generic parameters. The first takes the original's place.
    pub copies: FxHashMap<FuncId, Vec<(Vec<Set>, FuncId)>>,
    pub pending: Vec<(FuncId, FuncId, Vec<Set>)>,
}

impl Instances<'_> {
    /// The copy to call, the spaces that its generic parameters have, and the type of its result if that is generic.
    pub fn get(&mut self, original: FuncId, mut params: Vec<Set>) -> (FuncId, Vec<Set>, Type) {
        let copies = self.copies.entry(original).or_default();
        if copies.len() >= MAX_COPIES && copies.iter().all(|(own, _)| *own != params) {
            params.fill(Set::ANY);
        }
        let id = copies.iter().find(|(own, _)| *own == params).map(|&(_, id)| id).unwrap_or_else(|| {
            let functions = &mut self.module.functions;
            let id = if copies.is_empty() {
                self.originals.insert(original, functions[original].clone());
                original
            } else {
                functions.push(Function::new("", &[], Type::VOID))
            };
            self.module.is_built_in[id] = self.module.is_built_in[original];
            copies.push((params.clone(), id));
            self.pending.push((original, id, params.clone()));
            id
        });
        let result = self.flows[&original].returns.given(&params, self.stored).ty();
        (id, params, result)
    }
}
