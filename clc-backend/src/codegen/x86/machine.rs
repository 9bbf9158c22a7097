//! Machine instructions on virtual registers, in SSA form: what selection makes and allocation works on.

use std::ops::Range;

use clc_ir::{AtomicOp, Position};
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use super::opcode::{Condition, Opcode, Symmetry};

/// A virtual register.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Reg(u32);
entity_impl!(Reg, "r");

impl Reg {
    pub const NONE: Self = Self(u32::MAX);
    /// Stands in for a source while the order of an instruction's sources is settled.
    pub const ANY: Self = Self(0);

    pub fn is_some(self) -> bool {
        self != Self::NONE
    }
}

/// A physical register: general ones from 0, masks from 16 and vectors from 32, so that a set of them fits a `u64`.
pub(super) type Physical = u8;

pub(super) const RAX: Physical = 0;
pub(super) const RCX: Physical = 1;
pub(super) const RDX: Physical = 2;
pub(super) const RSP: Physical = 4;
pub(super) const RBP: Physical = 5;
pub(super) const NO_REGISTER: Physical = u8::MAX;
pub(super) const ARGUMENTS: [Physical; 6] = [7, 6, RDX, RCX, 8, 9];
pub(super) const CALLEE_SAVED: u64 = 0xf028;

/// The registers of a set, from the lowest.
pub(super) fn members(mut set: u64) -> impl Iterator<Item = Physical> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as Physical);
        set &= set.wrapping_sub(1);
        lowest
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    General,
    Mask,
    Vector,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::General, Self::Mask, Self::Vector];

    pub fn of(register: Physical) -> Self {
        match register {
            0..16 => Self::General,
            16..32 => Self::Mask,
            _ => Self::Vector,
        }
    }
}

/// What a register holds, as far as moving and spilling it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RegShape {
    pub class: Class,
    pub bytes: u8,
}

impl RegShape {
    pub const GENERAL: Self = Self { class: Class::General, bytes: 8 };
    pub const MASK: Self = Self { class: Class::Mask, bytes: 8 };

    /// A floating-point scalar counts as 16 bytes, of which the rest hold anything.
    pub fn vector(bytes: u32) -> Self {
        Self { class: Class::Vector, bytes: bytes.max(16) as u8 }
    }
}

/// A value that no instruction defines. The allocator makes it where it is needed, or uses it from memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Constant {
    Undefined,
    /// An integer or a mask, or 64 bits that repeat through a vector.
    Bits(u64),
    Bytes(Box<[u8]>),
    /// The address of this offset among the function's slots.
    Frame(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ConstantId(u32);
entity_impl!(ConstantId, "c");

#[derive(Clone, Copy, Debug)]
pub(super) struct RegData {
    pub shape: RegShape,
    pub constant: Option<ConstantId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Machine(Opcode),
    /// Gives a copy of the tied operand, for an instruction that destroys it.
    Copy,
    /// The same for a constant, which need not be in a register for that.
    Make(Reg),
    /// Keeps a physical register out of use until the next `Take`, with `A` in it if there is one.
    Pin(Physical),
    /// Empties the registers that a call destroys.
    Clobber,
    /// Frees the pinned registers. The result, if there is one, is what this register holds.
    Take(Physical),
    /// Calls the function at the image offset in the immediate.
    Call,
    /// Calls the C function whose address is in `rax`.
    CallC,
    /// Combines `A` into memory with a compare-and-swap loop. Uses `rdx`, and leaves the old value in `rax`.
    AtomicLoop(AtomicOp),
}

// The places in `Inst::regs`.
pub(super) const RESULT: usize = 0;
/// The value that the result's register must hold beforehand.
pub(super) const TIED: usize = 1;
pub(super) const A: usize = 2;
/// The operand that may be in memory, or the base of its address.
pub(super) const B: usize = 3;
pub(super) const INDEX: usize = 4;
pub(super) const MASK: usize = 5;
pub(super) const SOURCES: Range<usize> = 1..6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum OperandKind {
    /// A register, or its home in memory if the allocator prefers that.
    Register,
    Memory,
    /// Memory among the function's slots.
    Frame,
}

/// Operand `B`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operand {
    pub kind: OperandKind,
    pub base: Reg,
    pub index: Reg,
    /// The index is shifted left by this.
    pub shift: u8,
    pub displacement: i32,
    pub broadcast: bool,
}

impl From<Reg> for Operand {
    fn from(base: Reg) -> Self {
        Self { kind: OperandKind::Register, base, index: Reg::NONE, shift: 0, displacement: 0, broadcast: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Inst {
    pub action: Action,
    /// The vector length, or the size of the integer operand.
    pub bytes: u8,
    pub kind: OperandKind,
    pub shift: u8,
    pub broadcast: bool,
    /// Lanes that the mask leaves out become zero, rather than those of the tied operand.
    pub zeroing: bool,
    /// It is volatile or atomic, so no other access may pass it.
    pub ordered: bool,
    pub regs: [Reg; 6],
    pub displacement: i32,
    pub immediate: i32,
    pub position: Position,
}

impl Inst {
    pub fn pseudo(action: Action) -> Self {
        Self {
            action,
            bytes: 8,
            kind: OperandKind::Register,
            shift: 0,
            broadcast: false,
            zeroing: false,
            ordered: false,
            regs: [Reg::NONE; 6],
            displacement: 0,
            immediate: 0,
            position: Position::NONE,
        }
    }

    pub fn new(opcode: Opcode, bytes: u32) -> Self {
        Self { bytes: bytes as u8, ..Self::pseudo(Action::Machine(opcode)) }
    }

    pub fn with(mut self, position: usize, reg: Reg) -> Self {
        self.regs[position] = reg;
        self
    }

    pub fn tied(self, reg: Reg) -> Self {
        self.with(TIED, reg)
    }

    pub fn a(self, reg: Reg) -> Self {
        self.with(A, reg)
    }

    pub fn b(self, operand: impl Into<Operand>) -> Self {
        let Operand { kind, base, index, shift, displacement, broadcast } = operand.into();
        Self { kind, shift, displacement, broadcast, ..self }.with(B, base).with(INDEX, index)
    }

    pub fn mask(self, reg: Reg) -> Self {
        self.with(MASK, reg)
    }

    pub fn immediate(self, immediate: i32) -> Self {
        Self { immediate, ..self }
    }

    /// Exchanges two of the sources `TIED`, `A` and `B`, in that order, if the instruction can still do the same.
    pub fn try_swap(&mut self, first: usize, second: usize) -> bool {
        let merges = self.regs[MASK].is_some() && !self.zeroing;
        let Action::Machine(opcode) = &mut self.action else { return false };
        let present = self.regs[first].is_some() && self.regs[second].is_some();
        if !present || (second == B && self.kind != OperandKind::Register) || (first == TIED && merges) {
            return false;
        }
        match opcode.symmetry {
            Symmetry::Commutes if first == A || !self.regs[A].is_some() => {}
            Symmetry::Predicate(mirror) if first == A => {
                if matches!(self.immediate & 3, 1 | 2) {
                    self.immediate ^= i32::from(mirror);
                }
            }
            Symmetry::MultiplyAdd => {
                // The high digit of the opcode tells which source is the addend.
                const FORMS: [u8; 4] = [0, 0xb0, 0x90, 0xa0];
                if let Some(addend) = [first, second].into_iter().find(|&source| opcode.byte & 0xf0 == FORMS[source]) {
                    opcode.byte = opcode.byte & 0x0f | FORMS[first + second - addend];
                }
            }
            Symmetry::TruthTable => {
                let (one, other) = (1 << (B - first), 1 << (B - second));
                let swapped = |row: i32| if (row & one == 0) == (row & other == 0) { row } else { row ^ one ^ other };
                self.immediate = (0..8).map(|row| (self.immediate >> swapped(row) & 1) << row).sum();
            }
            Symmetry::Tables if (first, second) == (TIED, A) => opcode.byte ^= 8,
            _ => return false,
        }
        self.regs.swap(first, second);
        true
    }
}

#[derive(Clone, Debug)]
pub(super) struct MachineEdge {
    pub target: usize,
    pub args: Vec<Reg>,
    pub leaves_loop: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct MachineBlock {
    pub params: Vec<Reg>,
    pub insts: Range<usize>,
    /// None for a return.
    pub edges: SmallVec<[MachineEdge; 2]>,
    /// With two edges, what the flags say when the first is taken.
    pub condition: Option<Condition>,
    pub cold: bool,
    /// How many loops hold it.
    pub depth: u32,
    /// The header of the innermost of them.
    pub header: Option<usize>,
    /// For a header, the block after its loop's last.
    pub loop_end: Option<usize>,
    /// Whether it heads a hot, innermost loop.
    pub is_aligned: bool,
}

/// The entry comes first, each loop's blocks are together, and only back edges go backwards.
#[derive(Clone, Debug, Default)]
pub(super) struct Code {
    pub blocks: Vec<MachineBlock>,
    pub insts: Vec<Inst>,
    pub regs: PrimaryMap<Reg, RegData>,
    pub constants: PrimaryMap<ConstantId, Constant>,
    pub slot_bytes: u64,
}

impl Code {
    pub fn constant(&self, reg: Reg) -> Option<&Constant> {
        self.regs[reg].constant.map(|id| &self.constants[id])
    }

    pub fn is_constant(&self, reg: Reg) -> bool {
        self.regs[reg].constant.is_some()
    }

    pub fn class(&self, reg: Reg) -> Class {
        self.regs[reg].shape.class
    }
}
