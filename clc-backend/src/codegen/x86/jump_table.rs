//! Finds trees of branches that only compare one register with constants, as a `switch` leaves them. A table leads
//! straight to the edge that the tree would take. The tree stays, for the values that the table lacks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::allocate::{AT_HOME, Allocation};
use super::machine::{A, Action, B, Code, OperandKind, Physical};
use super::opcode::general::{self, Alu};

/// Fewer branches are about as well predicted as one jump, and take no more instructions.
const FEWEST_TESTS: usize = 7;
const MOST_TESTS: usize = 512;
const MOST_ENTRIES_PER_TEST: i64 = 4;

/// The comparison that ends a block.
#[derive(Clone, Copy)]
struct Test {
    register: Physical,
    bytes: u8,
    constant: i32,
    /// The block does nothing else.
    is_bare: bool,
}

pub(super) struct JumpTable {
    pub register: Physical,
    pub bytes: u8,
    pub lowest: i32,
    /// For each value from the lowest, a block and the number of its edge.
    pub edges: Vec<(usize, usize)>,
}

struct Tests<'a> {
    code: &'a Code,
    allocation: &'a Allocation,
    by_block: Vec<Option<Test>>,
}

/// By the block at each tree's root.
pub(super) fn find_jump_tables(code: &Code, allocation: &Allocation) -> FxHashMap<usize, JumpTable> {
    let by_block = (0..code.blocks.len()).map(|block| final_test(code, allocation, block)).collect();
    let tests = Tests { code, allocation, by_block };
    let (mut tables, mut covered) = (FxHashMap::default(), FxHashSet::default());
    for root in 0..code.blocks.len() {
        if !covered.contains(&root)
            && let Some(tree) = tests.tree(root)
            && let Some(table) = tests.table(&tree)
        {
            tables.insert(root, table);
            covered.extend(tree);
        }
    }
    tables
}

fn final_test(code: &Code, allocation: &Allocation, block: usize) -> Option<Test> {
    let data = Some(&code.blocks[block]).filter(|data| data.condition.is_some() && !data.cold)?;
    let at = data.insts.clone().next_back()?;
    let (inst, registers) = (&code.insts[at], allocation.registers[at]);
    if inst.kind != OperandKind::Register || registers[B] == AT_HOME {
        return None;
    }
    let constant = match inst.action {
        Action::Machine(opcode) if opcode == Alu::Compare.immediate(inst.immediate) => inst.immediate,
        Action::Machine(opcode) if opcode == general::TEST && registers[A] == registers[B] => 0,
        _ => return None,
    };
    let has_moves = allocation.moves.binary_search_by_key(&at, |&(before, _)| before as usize).is_ok();
    Some(Test { register: registers[B], bytes: inst.bytes, constant, is_bare: data.insts.len() == 1 && !has_moves })
}

impl Tests<'_> {
    /// The block that an edge leads to, if nothing happens until the same register is tested again there.
    fn onward(&self, block: usize, edge: usize) -> Option<usize> {
        let target = self.code.blocks[block].edges[edge].target;
        let (own, next) = self.by_block[block].zip(self.by_block[target])?;
        let is_direct = target > block && self.allocation.edge_moves[block][edge].is_empty();
        (is_direct && next.is_bare && (next.register, next.bytes) == (own.register, own.bytes)).then_some(target)
    }

    /// The root comes first.
    fn tree(&self, root: usize) -> Option<Vec<usize>> {
        let mut tree = self.by_block[root].map(|_| vec![root])?;
        for next in 0..MOST_TESTS {
            let Some(&block) = tree.get(next) else { return (tree.len() >= FEWEST_TESTS).then_some(tree) };
            tree.extend([0, 1].into_iter().filter_map(|edge| self.onward(block, edge)));
        }
        None
    }

    fn table(&self, tree: &[usize]) -> Option<JumpTable> {
        let constants = || tree.iter().filter_map(|&block| Some(self.by_block[block]?.constant));
        let (lowest, highest) = constants().min().zip(constants().max())?;
        // The lowest is subtracted as a displacement.
        lowest.checked_neg()?;
        if i64::from(highest) - i64::from(lowest) >= MOST_ENTRIES_PER_TEST * tree.len() as i64 {
            return None;
        }
        let Test { register, bytes, .. } = self.by_block[tree[0]]?;
        let edges = (lowest..=highest).map(|value| self.follow(tree[0], value)).collect::<Option<_>>()?;
        Some(JumpTable { register, bytes, lowest, edges })
    }

    fn follow(&self, mut block: usize, value: i32) -> Option<(usize, usize)> {
        loop {
            let holds = self.code.blocks[block].condition?.holds(value, self.by_block[block]?.constant)?;
            let edge = usize::from(!holds);
            match self.onward(block, edge) {
                Some(next) => block = next,
                None => return Some((block, edge)),
            }
        }
    }
}
