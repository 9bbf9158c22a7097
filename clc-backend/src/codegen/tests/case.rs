//! Builds a straight-line function with random inputs, and compares what each machine stores with the reference.

use std::collections::HashSet;

use clc_ir::{Builder, CastOp, Comparison, Function, Op, Scalar, Type, Value};
use system::Pages;

use super::{ADDRESS, INTEGERS, Machine, Random, call, reference};

/// The size of the accessible memory, and of the inaccessible memory on each side of it.
pub(super) const MEMORY_BYTES: usize = 1 << 16;
/// Each end of the memory is left to the tests of masked accesses.
pub(super) const EDGE_BYTES: usize = 1 << 13;
/// What every access claims of its address, which is seldom true.
pub(super) const CLAIMED_ALIGN: u32 = 128;
const ROUNDS: usize = 6;

struct GuardedMemory(Pages);

impl GuardedMemory {
    fn new() -> Self {
        Self(Pages::guarded(MEMORY_BYTES).unwrap())
    }

    fn bytes(&mut self) -> &mut [u8] {
        self.0.part(0..MEMORY_BYTES)
    }
}

/// Makes all the lanes of an input.
type Filler = Box<dyn Fn(&mut Random) -> Vec<u64>>;

pub(super) struct Case {
    pub function: Function,
    pub random: Random,
    inputs: Vec<(usize, Scalar, Filler)>,
    used: usize,
}

impl Case {
    pub fn new(seed: u64) -> Self {
        let function = Function::new("case", &[ADDRESS], Type::VOID);
        Self { function, random: Random(seed), inputs: Vec::new(), used: EDGE_BYTES }
    }

    pub fn build(&mut self) -> Builder<'_> {
        let entry = self.function.entry;
        Builder::new(&mut self.function, entry)
    }

    pub fn address(&mut self, offset: i64) -> Value {
        let base = self.function.params()[0];
        self.build().ptr_offset(base, offset)
    }

    /// An offset that is not aligned, with a gap before it that shows stray stores.
    pub fn reserve(&mut self, bytes: u32) -> usize {
        let offset = self.used + 3;
        self.used = offset + bytes as usize;
        assert!(self.used <= MEMORY_BYTES - EDGE_BYTES);
        offset
    }

    pub fn load_with(&mut self, ty: Type, filler: impl Fn(&mut Random) -> Vec<u64> + 'static) -> Value {
        let offset = self.reserve(ty.bytes());
        self.inputs.push((offset, ty.scalar, Box::new(filler)));
        let address = self.address(offset as i64);
        self.build().load(ty, address, CLAIMED_ALIGN)
    }

    pub fn load(&mut self, ty: Type) -> Value {
        self.load_with(ty, move |random| (0..ty.lanes).map(|_| random.lane(ty.scalar)).collect())
    }

    /// A mask, of a random width, that is often empty or as full as `allowed` lets it be.
    pub fn mask(&mut self, lanes: u16, allowed: impl Fn(u16) -> bool + 'static) -> Value {
        let ty = Type::new(self.random.pick(&INTEGERS[1..]), lanes);
        let numbers = self.load_with(ty, move |random| {
            let share = random.pick(&[0, 1, 4, 7, 8, 8]);
            (0..lanes).map(|lane| u64::from(allowed(lane) && random.below(8) < share)).collect()
        });
        self.build().compare_constant(Comparison::Ne, numbers, 0)
    }

    /// A value that is no constant. Narrow lanes often have other bits above them in their registers.
    pub fn input(&mut self, ty: Type) -> Value {
        match ty.scalar {
            Scalar::Bool if self.random.below(4) != 0 => self.mask(ty.lanes, |_| true),
            Scalar::I8 | Scalar::I16 if self.random.below(2) == 0 => {
                let lane = move |random: &mut Random| random.next() << ty.scalar.bits() | random.lane(ty.scalar);
                let wide = self.load_with(ty.with_scalar(Scalar::I32), move |random| {
                    (0..ty.lanes).map(|_| lane(random)).collect()
                });
                self.build().cast(CastOp::Truncate, wide, ty)
            }
            _ => self.load(ty),
        }
    }

    /// A constant, a splat or an input.
    pub fn operand(&mut self, ty: Type) -> Value {
        match self.random.below(4) {
            0 => self.function.constant(ty, self.random.lane(ty.scalar)),
            1 => {
                let lanes: Vec<u64> = (0..ty.lanes).map(|_| self.random.lane(ty.scalar)).collect();
                self.function.constant_lanes(ty.scalar, &lanes)
            }
            2 => {
                let scalar = self.input(ty.element());
                self.build().splat(scalar, ty.lanes)
            }
            _ => self.input(ty),
        }
    }

    /// A load that shows any read past its end.
    fn last_bytes(&mut self, ty: Type) -> Value {
        if ty.scalar == Scalar::Bool {
            return self.input(ty);
        }
        let address = self.address(MEMORY_BYTES as i64 - i64::from(ty.bytes()));
        self.build().load(ty, address, ty.scalar.bytes())
    }

    /// Stores a value. A narrow one is often extended first, which shows wrong beliefs about its upper bits.
    pub fn output(&mut self, mut value: Value) {
        let ty = self.function.ty(value);
        if ty.scalar.bits() < 32 && self.random.below(3) != 0 {
            let signed = self.random.below(2) == 0;
            value = self.build().resize(value, Scalar::I32, signed);
        }
        let offset = self.reserve(self.function.ty(value).bytes());
        let address = self.address(offset as i64);
        self.build().store(address, value, CLAIMED_ALIGN);
    }

    pub fn output_of(&mut self, op: Op, args: &[Value], ty: Type) {
        let value = self.build().push(op, args, ty);
        self.output(value);
    }

    /// Tries an operation on inputs, on operands of any kind, and on the last bytes before memory that faults.
    pub fn apply(&mut self, op: Op, operands: &[Type], ty: Type) {
        for make in [Self::input, Self::operand, Self::last_bytes] {
            let args: Vec<Value> = operands.iter().map(|&ty| make(self, ty)).collect();
            self.output_of(op, &args, ty);
        }
    }

    pub fn check(mut self, machines: &[Machine]) {
        let mut memory = GuardedMemory::new();
        let memory = memory.bytes();
        memory.as_chunks_mut().0.iter_mut().for_each(|word| *word = self.random.next().to_le_bytes());
        let codes: Vec<_> =
            machines.iter().map(|machine| machine.compile(std::slice::from_ref(&self.function))).collect();
        for _ in 0..ROUNDS {
            for (offset, scalar, filler) in &self.inputs {
                let size = scalar.bytes() as usize;
                for (at, bits) in filler(&mut self.random).into_iter().enumerate() {
                    memory[offset + at * size..][..size].copy_from_slice(&bits.to_le_bytes()[..size]);
                }
            }
            let before = memory.to_vec();
            let mut expected = [None, None];
            for (machine, code) in machines.iter().zip(&codes) {
                let Some(code) = code else { continue };
                let has_fma = machine.target.has_fma;
                let stores = expected[usize::from(has_fma)]
                    .get_or_insert_with(|| last_stores(reference::run(&self.function, memory, has_fma)));
                call(code, memory.as_mut_ptr());
                if let Err(problem) = self.undo_stores(stores, memory, &before) {
                    let legal = crate::codegen::legalise::legalise(&self.function, &machine.target, &*machine.emitter)
                        .unwrap()
                        .function;
                    panic!("{}\n{legal}\n{}\n{}: {problem}", self.function, code.disassembly(), machine.name);
                }
            }
        }
    }

    /// Checks the expected stores and that there were no others, leaving the memory as it was before.
    fn undo_stores(&self, stores: &[reference::Stored], memory: &mut [u8], before: &[u8]) -> Result<(), String> {
        for &reference::Stored { by, offset, scalar, lane } in stores {
            let bits = reference::read(memory, offset, scalar);
            if !lane.allows(scalar, bits) {
                let stored = self.function[by].args[1];
                return Err(format!(
                    "{stored} = {:?} stores {bits:#x} at {offset}, not {lane:x?}",
                    self.function[stored]
                ));
            }
            let bytes = offset..offset + scalar.bytes() as usize;
            memory[bytes.clone()].copy_from_slice(&before[bytes]);
        }
        if memory == before {
            return Ok(());
        }
        Err(format!("a stray store at {:?}", memory.iter().zip(before).position(|(now, then)| now != then)))
    }
}

fn last_stores(stores: Vec<reference::Stored>) -> Vec<reference::Stored> {
    let mut seen = HashSet::new();
    stores.into_iter().rev().filter(|store| seen.insert(store.offset)).collect()
}

/// Checks one case for each scalar type and lane count.
pub(super) fn for_each_type(scalars: &[Scalar], lanes: &[u16], write: impl Fn(&mut Case, Type)) {
    let machines = Machine::all();
    let mut seeds = Random::from_environment();
    for &scalar in scalars {
        for &lanes in lanes {
            let mut case = Case::new(seeds.next());
            write(&mut case, Type::new(scalar, lanes));
            case.check(&machines);
        }
    }
}
