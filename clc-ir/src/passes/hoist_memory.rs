//! Takes accesses at a fixed address out of loops: loads that nothing in the loop clobbers, and variables that the loop
//! both reads and writes, as in `c[i] += a[k] * b[k]`.
//!
//! An access moves only if it would have happened. Where that depends on the header's test, the test is repeated before
//! the loop and guards the access. The value lives in a new slot meanwhile, which the caller promotes.

use rustc_hash::FxHashMap;

use super::alias::{Aliases, Region};
use super::canonicalise_loops::Shape;
use super::edit::{edges_to, homes, split_edge};
use crate::analysis::Loop;
use crate::{Access, Block, Builder, EntityRef, Flags, Function, Inst, Op, Position, Terminator, Type, Value};

const MAX_VARIABLES: usize = 64;
const MAX_TEST_SIZE: usize = 12;

/// The accesses of one loop to one address.
struct Variable {
    base: Value,
    offset: i64,
    ty: Type,
    access: Access,
    position: Position,
    region: Region,
    insts: Vec<Value>,
    is_stored: bool,
    /// Whether a load or store of it is sure to happen, and whether a store is, once the header's test has passed.
    is_certain: bool,
    is_certainly_stored: bool,
    /// Whether the header touches it, and whether the header stores it, so that no guard is needed.
    is_in_header: bool,
    is_stored_in_header: bool,
}

/// A plain load or store: its pointer, its type, and how it touches memory.
fn plain_access(function: &Function, value: Value) -> Option<(Value, Type, Access)> {
    let inst = &function[value];
    match inst.op {
        _ if inst.flags.contains(Flags::VOLATILE) => None,
        Op::Load(access) => Some((inst.args[0], inst.ty, access)),
        Op::Store(access) => Some((inst.args[0], function.ty(inst.args[1]), access)),
        _ => None,
    }
}

struct Hoister<'a, 's> {
    shape: &'a Shape,
    aliases: &'a Aliases<'s>,
    homes: Vec<Option<Block>>,
}

impl Hoister<'_, '_> {
    fn variables(&self, function: &Function, id: Loop, exits: &[(Block, usize)]) -> Option<Vec<Variable>> {
        let Shape { cfg, dominators, loops } = self.shape;
        let header = loops.header(id);
        let later_exits = exits.iter().map(|&(block, _)| block).filter(|&block| block != header);
        let last_certain = later_exits.fold(loops.latch(id, cfg)?, |a, b| dominators.common(a, b));
        let mut variables: Vec<Variable> = Vec::new();
        for &block in loops.blocks(id) {
            let is_certain = dominators.dominates(block, last_certain);
            for &value in &function[block].insts {
                let Some((pointer, ty, access)) = plain_access(function, value) else { continue };
                let (base, offset) = function.split_offset(pointer);
                if self.homes.get(base.index()).is_none_or(|home| home.is_some_and(|home| loops.contains(id, home))) {
                    continue;
                }
                let found =
                    variables.iter().position(|known| (known.base, known.offset, known.ty) == (base, offset, ty));
                if found.is_none() && variables.len() < MAX_VARIABLES {
                    variables.push(Variable {
                        base,
                        offset,
                        ty,
                        access,
                        position: function[value].position,
                        region: self.aliases.region(function, pointer),
                        insts: Vec::new(),
                        is_stored: false,
                        is_certain: false,
                        is_certainly_stored: false,
                        is_in_header: block == header,
                        is_stored_in_header: false,
                    });
                } else if found.is_none() {
                    continue;
                }
                let index = found.unwrap_or(variables.len() - 1);
                let (variable, is_store) = (&mut variables[index], function.ty(value) == Type::VOID);
                variable.insts.push(value);
                variable.is_stored |= is_store;
                variable.is_certain |= is_certain;
                variable.is_certainly_stored |= is_store && is_certain;
                variable.is_stored_in_header |= is_store && block == header;
            }
        }
        variables.retain(|variable| variable.is_certain && variable.is_stored == variable.is_certainly_stored);
        Some(variables)
    }

    /// Whether nothing else in the loop may read or write a variable that it stores.
    fn is_alone(&self, function: &Function, id: Loop, variable: &Variable) -> bool {
        let mut insts = self.shape.loops.blocks(id).iter().flat_map(|&block| &function[block].insts);
        insts.all(|&value| match plain_access(function, value) {
            None => function[value].op.is_pure(),
            Some((pointer, ty, _)) => {
                let (base, offset) = function.split_offset(pointer);
                let distance = offset.wrapping_sub(variable.offset);
                let is_apart = distance >= variable.ty.bytes().into() || distance <= -i64::from(ty.bytes());
                (base == variable.base && (is_apart || (distance == 0 && ty == variable.ty)))
                    || !self.aliases.region(function, pointer).may_overlap(variable.region)
            }
        })
    }

    /// Repeats the header's test at the end of the preheader. Gives whether the loop goes past its header.
    fn entry_test(&self, function: &mut Function, id: Loop, preheader: Block) -> Option<Value> {
        let (loops, header) = (&self.shape.loops, self.shape.loops.header(id));
        let data = function[header].clone();
        let (condition, leaves_on_true) = match &data.terminator {
            Terminator::Branch(condition, edges) if edges.iter().any(|edge| !loops.contains(id, edge.block)) => {
                (*condition, !loops.contains(id, edges[0].block))
            }
            _ => return Some(function.constant(Type::BOOL, 1)),
        };
        let mut needed = vec![condition];
        let mut slice = Vec::new();
        for &value in data.insts.iter().rev() {
            if needed.contains(&value) {
                (function[value].op.is_pure() && slice.len() < MAX_TEST_SIZE).then_some(())?;
                needed.extend_from_slice(&function[value].args);
                slice.push(value);
            }
        }
        let entry = edges_to(function, preheader, header).next()?;
        let mut copies: FxHashMap<Value, Value> = data.params.iter().copied().zip(entry.args.iter().copied()).collect();
        for &value in slice.iter().rev() {
            let args = function[value].args.iter().map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
            copies.insert(value, function.append(preheader, Inst { args, ..function[value].clone() }));
        }
        let test = *copies.get(&condition).unwrap_or(&condition);
        Some(if leaves_on_true { Builder::new(function, preheader).unary(crate::UnaryOp::Not, test) } else { test })
    }

    /// Puts on an edge the loads of the variables into their slots, or the stores back.
    fn transfer(
        &self,
        function: &mut Function,
        (from, index): (Block, usize),
        moved: &[(&Variable, Value)],
        test: Option<Value>,
        loads: bool,
    ) {
        if moved.is_empty() {
            return;
        }
        let always = split_edge(function, from, index);
        let guarded = test.map_or(always, |test| {
            let fork = split_edge(function, from, index);
            let guarded = split_edge(function, fork, 0);
            Builder::new(function, fork).branch(test, guarded, always);
            guarded
        });
        for &(variable, slot) in moved {
            let is_sure = if loads { variable.is_in_header } else { variable.is_stored_in_header };
            let mut builder = Builder::new(function, if is_sure { always } else { guarded });
            builder.position = variable.position;
            let address = builder.ptr_offset(variable.base, variable.offset);
            let (from, to) = if loads { (address, slot) } else { (slot, address) };
            let value = builder.load(variable.ty, from, variable.access.align);
            builder.store(to, value, variable.access.align);
        }
    }

    /// Gives nothing if it moved nothing.
    fn hoist(&self, function: &mut Function, id: Loop) -> Option<()> {
        let Shape { cfg, loops, .. } = self.shape;
        let preheader = loops.preheader(id, function, cfg)?;
        let exits: Vec<(Block, usize)> = loops.exits(id, function).collect();
        let mut variables = self.variables(function, id, &exits).filter(|variables| !variables.is_empty())?;
        let writes = self.aliases.writes(function, loops.blocks(id));
        variables.retain(|variable| match variable.is_stored {
            true => exits.len() <= 4 && self.is_alone(function, id, variable),
            // Across a barrier, a value has to be stored and loaded anyway.
            false => !self.aliases.is_clobbered(variable.region, &writes) && !writes.synchronises,
        });
        let needs_test =
            |variable: &Variable| !variable.is_in_header || variable.is_stored != variable.is_stored_in_header;
        let test = variables.iter().any(needs_test).then(|| self.entry_test(function, id, preheader)).flatten();
        variables.retain(|variable| test.is_some() || !needs_test(variable));
        let mut moved = Vec::new();
        for variable in &variables {
            let slot = function.add_slot(variable.ty.bytes(), 1, None);
            variable.insts.iter().for_each(|&inst| function[inst].args[0] = slot);
            moved.push((variable, slot));
        }
        self.transfer(function, (preheader, 0), &moved, test, true);
        moved.retain(|(variable, _)| variable.is_stored);
        exits.iter().for_each(|&exit| self.transfer(function, exit, &moved, test, false));
        (!variables.is_empty()).then_some(())
    }
}

/// Loops must have preheaders and latches. Says whether it moved anything, in which case the shape is no longer true.
/// A loop around one that changed has to wait for another call.
pub(super) fn hoist_memory(function: &mut Function, shape: &Shape, aliases: &Aliases) -> bool {
    let loops = &shape.loops;
    let hoister = Hoister { shape, aliases, homes: homes(function, shape.cfg.order()) };
    let mut holds_change = vec![false; loops.len()];
    for id in loops.iter().rev() {
        holds_change[id.index()] = holds_change[id.index()] || hoister.hoist(function, id).is_some();
        if let Some(parent) = loops.parent(id) {
            holds_change[parent.index()] |= holds_change[id.index()];
        }
    }
    holds_change.contains(&true)
}
