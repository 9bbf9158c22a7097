//! Encodes allocated code: the frame, the instructions with the allocator's moves, and the constant pool.
//!
//! From `rsp` up, a frame holds what a C callee needs, the spills, two scratch slots, and the function's own slots.

use clc_ir::{AtomicOp, Position, Type};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::allocate::{AT_HOME, Allocation, Location, Move};
use super::encode::{Encoding, Rm};
use super::frame::{FRAME_ALIGN, Frame, POP, PUSH, Writer};
use super::jump_table::{JumpTable, find_jump_tables};
use super::layout::{Ending, Fragment, lay_out};
use super::machine::{
    A, Action, B, CALLEE_SAVED, Class, Code, Constant, INDEX, Inst, MASK, NO_REGISTER, OperandKind, Physical, RAX, RCX,
    RDX, RESULT, RSP, RegShape,
};
use super::opcode::general::{self, Alu};
use super::opcode::{Condition, EVEX, Opcode, Reach, float, lanes, masks, moves};
use super::processor::X86;
use crate::base::CompileError;
use crate::codegen::emitter::{Emitted, Unwinding};

/// With what selection adds, a place in the frame then fits a displacement.
const MOST_FRAME_BYTES: u64 = 1 << 30;
const SFENCE: [u8; 3] = [0x0f, 0xae, 0xf8];
const JUMP_TO_RAX: [u8; 2] = [0xff, 0xe0];
const SINGLES: Type = Type::F32.with_lanes(4);

type PoolBytes = SmallVec<[u8; 64]>;

/// What a 32-bit displacement should reach.
#[derive(Clone, Copy)]
enum Referent {
    Pool(usize),
    /// An offset in the image.
    Function(usize),
    Fragment(usize),
}

struct Reference {
    fragment: usize,
    /// Where the displacement and the instruction end among the bodies.
    displacement_end: usize,
    instruction_end: usize,
    referent: Referent,
}

struct Assembler<'a> {
    x86: X86,
    code: &'a Code,
    allocation: &'a Allocation,
    spills_offset: u32,
    scratch_offset: u32,
    slots_offset: u32,
    frame: Frame,
    /// Whether it has streaming stores, which later stores could pass.
    streams: bool,
    bodies: Vec<u8>,
    fragments: Vec<Fragment>,
    references: Vec<Reference>,
    pool: FxHashMap<PoolBytes, usize>,
    /// The fragment, and the place among the bodies, at which the code for a position starts.
    lines: Vec<(usize, usize, Position)>,
}

pub(super) fn assemble(
    x86: X86,
    code: &Code,
    allocation: &Allocation,
    image: &mut Vec<u8>,
) -> Result<Emitted, CompileError> {
    if u64::from(allocation.spill_bytes) + code.slot_bytes > MOST_FRAME_BYTES {
        return Err(CompileError("a function needs more than 1 GiB of stack".into()));
    }
    let calls = code.insts.iter().any(|inst| inst.action == Action::Clobber);
    let spills_offset = if calls { Frame::outgoing_bytes(x86) } else { 0 };
    let scratch_offset = spills_offset + allocation.spill_bytes.next_multiple_of(FRAME_ALIGN);
    let slots_offset = scratch_offset + u32::from(allocation.uses_scratch) * 2 * FRAME_ALIGN;
    let frame = Frame::new(allocation.written & CALLEE_SAVED, slots_offset + code.slot_bytes as u32, calls);
    let mut assembler = Assembler {
        x86,
        code,
        allocation,
        spills_offset,
        scratch_offset,
        slots_offset,
        frame,
        streams: code.insts.iter().any(|inst| inst.action == Action::Machine(moves::STREAM)),
        bodies: Vec::with_capacity(8 * code.insts.len() + 64),
        fragments: Vec::with_capacity(2 * code.blocks.len()),
        references: Vec::new(),
        pool: FxHashMap::default(),
        lines: Vec::new(),
    };
    let unwinding = Unwinding::Prologue(frame.open(&mut assembler.out()));
    assembler.blocks();
    let entry = image.len();
    let starts = lay_out(&assembler.fragments, &assembler.bodies, image);
    let code_bytes = image.len() - entry;
    assembler.link(&starts, image)?;
    let placed = |&(fragment, at, position): &(usize, usize, Position)| {
        ((starts[fragment] + at - assembler.fragments[fragment].body.start - entry) as u32, position)
    };
    let mut lines: Vec<_> = assembler.lines.iter().map(placed).collect();
    lines.sort_by_key(|&(offset, _)| offset);
    Ok(Emitted { code_bytes, frame_bytes: frame.stack_bytes(), lines, unwinding })
}

impl Assembler<'_> {
    /// Makes a fragment of each block, followed by one for each of its two edges that has moves.
    fn blocks(&mut self) {
        let (code, allocation) = (self.code, self.allocation);
        let mut numbers = Vec::with_capacity(code.blocks.len());
        let mut count = 0;
        for (block, moves) in code.blocks.iter().zip(&allocation.edge_moves) {
            numbers.push(count);
            count += 1 + block.condition.map_or(0, |_| moves.iter().filter(|moves| !moves.is_empty()).count());
        }
        // The edges that have moves, in the order of their fragments. That to the next block is last, to fall into it.
        let detours = |index: usize| {
            let mut edges = [0, 1];
            edges.sort_by_key(|&edge| code.blocks[index].edges[edge].target == index + 1);
            edges.into_iter().filter(move |&edge| !allocation.edge_moves[index][edge].is_empty())
        };
        let fragment_of = |index: usize, edge: usize| match detours(index).position(|detour| detour == edge) {
            Some(rank) => numbers[index] + 1 + rank,
            None => numbers[code.blocks[index].edges[edge].target],
        };
        let (tables, mut moves) = (find_jump_tables(code, allocation), allocation.moves.iter().peekable());
        for (index, block) in code.blocks.iter().enumerate() {
            for at in block.insts.clone() {
                while let Some((_, step)) = moves.next_if(|&&(before, _)| before as usize == at) {
                    self.transfer(step);
                }
                if at + 1 == block.insts.end
                    && let Some(table) = tables.get(&index)
                {
                    self.jump_table(table, fragment_of);
                }
                let (start, position) = (self.bodies.len(), code.insts[at].position);
                self.instruction(&code.insts[at], allocation.registers[at]);
                let is_known =
                    |&(fragment, _, last): &(_, _, Position)| (fragment, last) == (self.fragments.len(), position);
                if self.bodies.len() > start && position.line > 0 && !self.lines.last().is_some_and(is_known) {
                    self.lines.push((self.fragments.len(), start, position));
                }
            }
            let edge_moves = &allocation.edge_moves[index];
            match (block.condition, &block.edges[..]) {
                (_, []) => {
                    self.epilogue();
                    self.end_fragment(Ending::Return, block.cold, block.is_aligned);
                }
                (None, [edge, ..]) => {
                    edge_moves[0].iter().for_each(|step| self.transfer(step));
                    self.end_fragment(Ending::Jump(numbers[edge.target]), block.cold, block.is_aligned);
                }
                (Some(condition), edges) => {
                    let ending = Ending::Branch(condition, fragment_of(index, 0), fragment_of(index, 1));
                    self.end_fragment(ending, block.cold, block.is_aligned);
                    for edge in detours(index) {
                        edge_moves[edge].iter().for_each(|step| self.transfer(step));
                        let target = edges[edge].target;
                        // A way out from the middle of a loop should not stand in the loop's way.
                        let aside = edges[edge].leaves_loop && target != index + 1;
                        self.end_fragment(
                            Ending::Jump(numbers[target]),
                            block.cold || code.blocks[target].cold || aside,
                            false,
                        );
                    }
                }
            }
        }
    }

    /// Jumps to an entry, which is itself a jump, or falls through. No register is free, so it borrows two.
    fn jump_table(&mut self, table: &JumpTable, fragment_of: impl Fn(usize, usize) -> usize) {
        const ENTRY_SHIFT: u8 = 3;
        let at = |base, index, shift, displacement| Rm::Memory { base, index, shift, displacement };
        self.out().short_form(PUSH, RAX, false);
        self.plain(general::LEA, table.bytes, RAX, NO_REGISTER, at(table.register, NO_REGISTER, 0, -table.lowest));
        self.out().with_immediate(Alu::Compare, Rm::Register(RAX), table.edges.len() as i32);
        self.bodies.extend([0x0f, 0x80 + Condition::NOT_BELOW.0, 0, 0, 0, 0]);
        let to_outside = self.bodies.len();
        self.out().short_form(PUSH, RCX, false);
        self.plain(general::LEA, 8, RCX, NO_REGISTER, Rm::Relative);
        let to_entries = self.bodies.len();
        self.plain(general::LEA, 8, RAX, NO_REGISTER, at(RCX, RAX, ENTRY_SHIFT, 0));
        self.out().short_form(POP, RCX, false);
        self.bodies.extend(JUMP_TO_RAX);
        self.point_here(to_entries);
        for &(block, edge) in &table.edges {
            let end = self.bodies.len() + (1 << ENTRY_SHIFT);
            self.bodies.extend([POP + RAX, 0xe9, 0, 0, 0, 0]);
            self.refer(self.bodies.len(), Referent::Fragment(fragment_of(block, edge)));
            self.bodies.resize(end, 0xcc);
        }
        self.point_here(to_outside);
        self.out().short_form(POP, RAX, false);
    }

    /// Fills in the displacement that ends an earlier instruction of this fragment.
    fn point_here(&mut self, instruction_end: usize) {
        let distance = (self.bodies.len() - instruction_end) as u32;
        self.bodies[instruction_end - 4..instruction_end].copy_from_slice(&distance.to_le_bytes());
    }

    fn end_fragment(&mut self, ending: Ending, cold: bool, aligned: bool) {
        let start = self.fragments.last().map_or(0, |fragment| fragment.body.end);
        self.fragments.push(Fragment { body: start..self.bodies.len(), ending, cold, aligned });
    }

    /// Appends the pool, and fills in the displacements.
    fn link(&self, starts: &[usize], image: &mut Vec<u8>) -> Result<(), CompileError> {
        let mut entries: Vec<(&PoolBytes, &usize)> = self.pool.iter().collect();
        // With the largest first, each is aligned to its size.
        entries.sort_unstable_by_key(|&(bytes, &number)| (std::cmp::Reverse(bytes.len()), number));
        image.resize(image.len().next_multiple_of(FRAME_ALIGN as usize), 0xcc);
        let mut places = vec![0; entries.len()];
        for (bytes, &number) in entries {
            places[number] = image.len();
            image.extend_from_slice(bytes);
        }
        if i32::try_from(image.len()).is_err() {
            return Err(CompileError("the kernel's machine code is larger than 2 GiB".into()));
        }
        for reference in &self.references {
            let start = starts[reference.fragment];
            let placed = |position: usize| start + position - self.fragments[reference.fragment].body.start;
            let target = match reference.referent {
                Referent::Pool(number) => places[number],
                Referent::Function(entry) => entry,
                Referent::Fragment(number) => starts[number],
            };
            let distance = target.wrapping_sub(placed(reference.instruction_end)) as i32;
            image[placed(reference.displacement_end) - 4..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        Ok(())
    }

    fn out(&mut self) -> Writer<'_> {
        Writer(&mut self.bodies)
    }

    fn plain(&mut self, opcode: Opcode, bytes: u8, result: Physical, a: Physical, b: Rm) {
        self.out().plain(opcode, bytes, result, a, b);
    }

    fn epilogue(&mut self) {
        if self.streams {
            self.bodies.extend(SFENCE);
        }
        self.frame.close(&mut Writer(&mut self.bodies));
    }

    fn instruction(&mut self, inst: &Inst, registers: [Physical; 6]) {
        let (index, shift, displacement) = (registers[INDEX], inst.shift, inst.displacement);
        let b = match inst.kind {
            OperandKind::Register if registers[B] == AT_HOME => self.operand(Location::Home(inst.regs[B])),
            OperandKind::Register => Rm::Register(registers[B]),
            OperandKind::Memory => Rm::Memory { base: registers[B], index, shift, displacement },
            OperandKind::Frame => {
                Rm::Memory { base: RSP, index, shift, displacement: displacement + self.slots_offset as i32 }
            }
        };
        match inst.action {
            Action::Machine(opcode) => {
                let encoding = Encoding {
                    mask: registers[MASK],
                    broadcast: inst.broadcast,
                    zeroing: inst.zeroing,
                    immediate: inst.immediate,
                    ..Encoding::new(opcode, inst.bytes, registers[RESULT], registers[A], b)
                };
                match (registers[B] == AT_HOME).then(|| self.code.constant(inst.regs[B])).flatten() {
                    Some(constant) => self.with_constant(encoding, constant),
                    None => drop(encoding.write(&mut self.bodies)),
                }
            }
            Action::Call => {
                self.bodies.extend([0xe8, 0, 0, 0, 0]);
                self.refer(self.bodies.len(), Referent::Function(inst.immediate as usize));
            }
            Action::CallC => Writer(&mut self.bodies).call_c(self.x86),
            Action::AtomicLoop(op) => self.atomic_loop(op, inst.bytes, registers[A], b),
            Action::Make(reg) => {
                let to = Location::Register(registers[RESULT]);
                self.transfer(&Move { from: Location::Home(reg), to, shape: self.code.regs[reg].shape });
            }
            Action::Copy | Action::Pin(_) | Action::Clobber | Action::Take(_) => {}
        }
    }

    fn atomic_loop(&mut self, op: AtomicOp, bytes: u8, operand: Physical, memory: Rm) {
        self.plain(general::MOV, bytes, RAX, NO_REGISTER, memory);
        let start = self.bodies.len();
        self.plain(general::MOV, bytes, RDX, NO_REGISTER, Rm::Register(RAX));
        let combine = op.arithmetic().and_then(Alu::of).map(Alu::registers).unwrap_or_else(|| {
            self.plain(Alu::Compare.registers(), bytes, NO_REGISTER, operand, Rm::Register(RAX));
            general::move_if(match op {
                AtomicOp::SMin => Condition::LESS,
                AtomicOp::SMax => Condition::GREATER,
                AtomicOp::UMin => Condition::BELOW,
                _ => Condition::ABOVE,
            })
        });
        self.plain(combine, bytes, RDX, NO_REGISTER, Rm::Register(operand));
        self.plain(general::CMPXCHG, bytes, NO_REGISTER, RDX, memory);
        self.out().repeat_from(start);
    }

    fn operand(&self, location: Location) -> Rm {
        match location {
            Location::Register(register) => Rm::Register(register),
            Location::Home(reg) => Rm::stack((self.spills_offset + self.allocation.offsets[reg.index()]) as i32),
            Location::Scratch(number) => Rm::stack((self.scratch_offset + u32::from(number) * FRAME_ALIGN) as i32),
        }
    }

    /// A move may stand between a comparison and its use, so it leaves the flags alone.
    fn transfer(&mut self, &Move { from, to, shape }: &Move) {
        let (load, store, bytes) = match shape.class {
            Class::General => (general::MOV, general::STORE, 8),
            Class::Mask => (masks::LOAD, masks::STORE, 16),
            Class::Vector => (float::load(SINGLES), float::store(SINGLES), shape.bytes),
        };
        let constant = if let Location::Home(reg) = from { self.code.constant(reg) } else { None };
        match (constant, from, to) {
            (Some(constant), _, Location::Register(register)) => self.materialise(constant, shape, register),
            (None, Location::Register(source), Location::Register(register)) if shape.class == Class::Vector => {
                self.plain(moves::COPY, bytes, register, NO_REGISTER, Rm::Register(source));
            }
            (None, _, Location::Register(register)) => {
                self.plain(load, bytes, register, NO_REGISTER, self.operand(from))
            }
            (_, Location::Register(register), _) => self.plain(store, bytes, NO_REGISTER, register, self.operand(to)),
            _ => unreachable!("no move goes from memory to memory"),
        }
    }

    fn materialise(&mut self, constant: &Constant, shape: RegShape, register: Physical) {
        const K0: Physical = 16;
        let from_pool = |opcode, bytes| Encoding::new(opcode, bytes, register, NO_REGISTER, Rm::Relative);
        match (constant, shape.class) {
            (Constant::Undefined, _) => {}
            (&Constant::Frame(offset), _) => {
                self.plain(general::LEA, 8, register, NO_REGISTER, Rm::stack((self.slots_offset + offset) as i32));
            }
            (&Constant::Bits(bits), Class::General) => self.load_integer(register, bits),
            (Constant::Bits(0), Class::Mask) => self.plain(masks::xor(16), 32, register, K0, Rm::Register(K0)),
            (Constant::Bits(0xff_ff), Class::Mask) => self.plain(masks::XNOR, 32, register, K0, Rm::Register(K0)),
            (_, Class::Mask) => self.with_constant(from_pool(masks::LOAD, 16), constant),
            (Constant::Bits(0), _) => self.plain(lanes::xor(SINGLES), 16, register, register, Rm::Register(register)),
            (Constant::Bits(u64::MAX), _) if !self.x86.avx512 => {
                self.plain(lanes::equal(SINGLES), shape.bytes, register, register, Rm::Register(register));
            }
            (&Constant::Bits(bits), _) => {
                let lane_bytes = if bits == bits.rotate_left(32) { 4 } else { 8 };
                self.with_constant(from_pool(moves::broadcast(lane_bytes), shape.bytes), constant);
            }
            (Constant::Bytes(_), _) => self.with_constant(from_pool(float::load(SINGLES), shape.bytes), constant),
        }
    }

    fn load_integer(&mut self, register: Physical, bits: u64) {
        if let Ok(bits) = u32::try_from(bits) {
            self.out().short_form(0xb8, register, false);
            self.bodies.extend(bits.to_le_bytes());
        } else if let Ok(immediate) = i32::try_from(bits as i64) {
            let encoding = Encoding::new(general::MOV_IMMEDIATE, 8, register, NO_REGISTER, Rm::Relative);
            Encoding { immediate, ..encoding }.write(&mut self.bodies);
        } else {
            self.out().short_form(0xb8, register, true);
            self.bodies.extend(bits.to_le_bytes());
        }
    }

    /// Writes an instruction whose operand `B` is in the pool: one lane of it, if that can be broadcast.
    fn with_constant(&mut self, mut encoding: Encoding, constant: &Constant) {
        let opcode = encoding.opcode;
        let contents: PoolBytes = match *constant {
            Constant::Bits(bits) => {
                let repeats = opcode.lane_bytes() == 8 || bits == bits.rotate_left(32);
                encoding.broadcast =
                    self.x86.avx512 && opcode.has(EVEX) && matches!(opcode.reach, Reach::Lanes(_)) && repeats;
                bits.to_le_bytes().into_iter().cycle().take(encoding.memory_bytes().into()).collect()
            }
            Constant::Bytes(ref bytes) => SmallVec::from_slice(bytes),
            Constant::Undefined | Constant::Frame(_) => unreachable!("only numbers are used from memory"),
        };
        let count = self.pool.len();
        let number = *self.pool.entry(contents).or_insert(count);
        let displacement_end = Encoding { b: Rm::Relative, ..encoding }.write(&mut self.bodies);
        self.refer(displacement_end, Referent::Pool(number));
    }

    fn refer(&mut self, displacement_end: usize, referent: Referent) {
        let (fragment, instruction_end) = (self.fragments.len(), self.bodies.len());
        self.references.push(Reference { fragment, displacement_end, instruction_end, referent });
    }
}
