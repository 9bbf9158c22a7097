//! Random functions that keep more values alive than there are registers, through loops, branches, cold blocks and
//! calls, and that are made of the shapes which instruction selection fuses. Every machine must agree with the first.

use clc_ir::{
    BinaryOp::*, Block, Builder, CastOp, Comparison, Edge, Function, Op, Scalar, Terminator, Type, UnaryOp, Value,
};

use super::{ADDRESS, Machine, Random, call};

/// Random loads and stores stay below this offset, and the final values go above it.
const WORKING_BYTES: u64 = 1024;
const MEMORY_BYTES: usize = 1 << 15;

extern "C" fn mix(a: u64, b: u64) -> u32 {
    (a ^ b.rotate_left(7)) as u32
}

struct Generator<'f> {
    builder: Builder<'f>,
    random: Random,
    /// The memory that the test passes, and a slot.
    bases: [Value; 2],
    lanes: u16,
    variables: Vec<Value>,
}

impl Generator<'_> {
    fn number_type(&mut self) -> Type {
        let scalar = self.random.pick(&[Scalar::I32, Scalar::I32, Scalar::I64, Scalar::F32, Scalar::F64]);
        Type::new(scalar, self.random.pick(&[1, self.lanes]))
    }

    fn address(&mut self) -> Value {
        let base = self.random.pick(&self.bases);
        let base = self.builder.ptr_offset(base, 8 * self.random.below(32) as i64);
        if self.random.below(2) == 0 {
            return base;
        }
        let index = self.expression(Type::I64, 0);
        let index = self.builder.binary_constant(And, index, 31);
        let index = self.builder.binary_constant(Add, index, self.random.below(3));
        let offset = self.builder.binary_constant(Shl, index, self.random.below(5));
        self.builder.ptr_add(base, offset)
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let known: Vec<Value> = self.variables.iter().copied().filter(|&value| self.builder.ty(value) == ty).collect();
        match self.random.below(8) {
            0..5 if !known.is_empty() => self.random.pick(&known),
            5 => self.builder.constant(ty, self.random.lane(ty.scalar)),
            _ if ty.scalar == Scalar::Bool => self.comparison(ty.lanes, 0),
            6 if ty.is_vector() => {
                let lane = self.leaf(ty.element());
                self.builder.splat(lane, ty.lanes)
            }
            _ => {
                let address = self.address();
                self.builder.load(ty, address, 1)
            }
        }
    }

    fn comparison(&mut self, lanes: u16, depth: u32) -> Value {
        use Comparison::*;
        let ty = self.number_type().with_lanes(lanes);
        let choices: &[_] = if ty.scalar.is_float() { &[FEq, FNe, FLt, FLe] } else { &[Eq, Ne, SLt, SLe, ULt, ULe] };
        let a = self.expression(ty, depth);
        let b = if self.random.below(4) == 0 { self.builder.constant(ty, 0) } else { self.expression(ty, depth) };
        self.builder.compare(self.random.pick(choices), a, b)
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.random.below(6) != 0) else { return self.leaf(ty) };
        let a = self.expression(ty, depth);
        let (is_bool, is_float) = (ty.scalar == Scalar::Bool, ty.scalar.is_float());
        match self.random.below(8) {
            0 => self.builder.unary(if is_float { UnaryOp::FNeg } else { UnaryOp::Not }, a),
            1 if ty == Type::BOOL => {
                let mask = self.expression(ty.with_lanes(self.lanes), depth);
                self.builder.push(self.random.pick(&[Op::AnyLane, Op::AllLanes]), &[mask], ty)
            }
            1..4 if is_bool => self.comparison(ty.lanes, depth),
            1 | 2 => {
                let condition = self.expression(ty.with_scalar(Scalar::Bool), depth);
                let mut other = if self.random.below(4) == 0 { self.builder.constant(ty, 0) } else { self.leaf(ty) };
                // An operation on the value that the other lanes keep.
                let changed = self.operation(other, a, depth);
                other = if self.random.below(4) == 0 { a } else { other };
                let (if_true, if_false) = self.random.pick(&[(changed, other), (other, changed)]);
                self.builder.select(condition, if_true, if_false)
            }
            3 if ty.scalar == Scalar::I64 => {
                let narrow = self.expression(ty.with_scalar(Scalar::I32), depth);
                self.builder.resize(narrow, Scalar::I64, self.random.below(2) == 0)
            }
            3 if ty.scalar == Scalar::I32 => {
                let wide = self.expression(ty.with_scalar(Scalar::I64), depth);
                self.builder.resize(wide, Scalar::I32, false)
            }
            3 => {
                let number = self.expression(ty.with_scalar(Scalar::I32), depth);
                self.builder.cast(CastOp::SignedToFloat, number, ty)
            }
            _ => {
                let b = self.expression(ty, depth);
                self.operation(a, b, depth)
            }
        }
    }

    fn operation(&mut self, a: Value, b: Value, depth: u32) -> Value {
        let ty = self.builder.ty(a);
        let choices: &[_] = match ty.scalar {
            Scalar::Bool => &[And, And, Or, Xor],
            Scalar::F32 | Scalar::F64 if self.random.below(2) == 0 => {
                let mut sources = [a, b, self.expression(ty, depth)];
                sources.rotate_left(self.random.below(3) as usize);
                return self.builder.push(Op::Fma, &sources, ty);
            }
            Scalar::F32 | Scalar::F64 => &[FAdd, FSub, FMul, FMin],
            _ if self.random.below(4) == 0 => &[Shl, LShr, AShr, RotateLeft, SMin, UMax, UMulHigh],
            _ if !ty.is_vector() && self.random.below(8) == 0 => &[SDiv, URem],
            _ => &[Add, Add, Sub, Mul, And, Or, Xor, Xor],
        };
        self.builder.binary(self.random.pick(choices), a, b)
    }

    /// Which NaN an operation gives depends on the order of its operands, so none is stored.
    fn store(&mut self, address: Value, mut value: Value) {
        let ty = self.builder.ty(value);
        if ty.scalar.is_float() {
            let (is_nan, one) =
                (self.builder.compare(Comparison::FUnordered, value, value), self.builder.constant(ty, 1));
            value = self.builder.select(is_nan, one, value);
        }
        self.builder.store(address, value, 1);
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..1 + self.random.below(8) {
            let [target, other] = [(); 2].map(|()| self.random.below(self.variables.len() as u64) as usize);
            let ty = self.builder.ty(self.variables[target]);
            match self.random.below(16) {
                0 | 1 if depth > 0 => self.branch(depth - 1),
                2 | 3 if depth > 0 => self.repeat(depth - 1),
                4 if ty.scalar != Scalar::Bool => {
                    let (value, address) = (self.expression(ty, 1), self.address());
                    self.store(address, value);
                }
                5 if ty == Type::I32 => {
                    let callee = self.builder.constant(Type::I64, (mix as *const ()).expose_provenance() as u64);
                    let args = [callee, self.leaf(Type::I64), self.leaf(Type::I64)];
                    self.variables[target] = self.builder.push(Op::CallIndirect, &args, ty);
                }
                // Exchanges make cycles among the moves of an edge.
                6..9 if ty == self.builder.ty(self.variables[other]) => self.variables.swap(target, other),
                9 => self.variables[target] = self.leaf(ty),
                _ => self.variables[target] = self.expression(ty, 3),
            }
        }
    }

    /// Gives a block a parameter for each variable that differs among the ways into it, and goes on there.
    fn join(&mut self, block: Block, arrivals: &[(Block, usize, Vec<Value>)]) {
        for index in 0..self.variables.len() {
            self.variables[index] = arrivals[0].2[index];
            if arrivals.iter().any(|(.., values)| values[index] != self.variables[index]) {
                self.variables[index] = self.builder.function.add_param(block, self.builder.ty(self.variables[index]));
                for (source, edge, values) in arrivals {
                    self.builder.function[*source].terminator.edges_mut()[*edge].args.push(values[index]);
                }
            }
        }
        self.builder.block = block;
    }

    fn branch(&mut self, depth: u32) {
        let (condition, join) = (self.expression(Type::BOOL, 2), self.builder.function.add_block());
        let (fork, before) = (self.builder.block, self.variables.clone());
        let targets =
            [(); 2].map(|()| if self.random.below(4) == 0 { join } else { self.builder.function.add_block() });
        self.builder.branch(condition, targets[0], targets[1]);
        let mut arrivals = Vec::new();
        for (edge, target) in targets.into_iter().enumerate() {
            if target == join {
                arrivals.push((fork, edge, before.clone()));
                continue;
            }
            (self.builder.block, self.variables) = (target, before.clone());
            self.builder.function[target].cold = self.random.below(4) == 0;
            self.statements(depth);
            self.builder.jump(join, &[]);
            arrivals.push((self.builder.block, 0, self.variables.clone()));
        }
        self.join(join, &arrivals);
    }

    /// A loop of up to three rounds, with a way out in the middle. The variables that it does not carry are unchanging.
    fn repeat(&mut self, depth: u32) {
        let [header, rest, exit] = [(); 3].map(|()| self.builder.function.add_block());
        let share = self.random.below(5);
        let carried: Vec<usize> = (0..self.variables.len()).filter(|_| self.random.below(4) < share).collect();
        let args =
            |this: &Self, count| carried.iter().map(|&index| this.variables[index]).chain([count]).collect::<Vec<_>>();
        let rounds = self.builder.constant(Type::I32, 3);
        self.builder.jump(header, &args(self, rounds));
        self.builder.block = header;
        for &index in &carried {
            self.variables[index] = self.builder.function.add_param(header, self.builder.ty(self.variables[index]));
        }
        let count = self.builder.function.add_param(header, Type::I32);
        self.statements(depth);
        let leaves = self.expression(Type::BOOL, 2);
        self.builder.branch(leaves, exit, rest);
        let early = (self.builder.block, 0, self.variables.clone());
        self.builder.block = rest;
        self.statements(depth);
        let count = self.builder.binary_constant(Sub, count, 1);
        let again = self.builder.compare_constant(Comparison::Ne, count, 0);
        self.builder
            .terminate(Terminator::Branch(again, [Edge::new(header, &args(self, count)), Edge::new(exit, &[])]));
        self.join(exit, &[early, (self.builder.block, 1, self.variables.clone())]);
    }
}

/// Many `empty_blocks` make it a large function, which keeps its longest-lived values in slots.
fn generate(seed: u64, empty_blocks: usize) -> Function {
    let mut function = Function::new("pressure", &[ADDRESS], Type::VOID);
    let (entry, memory) = (function.entry, function.params()[0]);
    let bases = [memory, function.add_slot(WORKING_BYTES as u32, 8, None)];
    let mut random = Random(seed);
    let (lanes, count) = (random.pick(&[4, 8, 16]), random.pick(&[6, 20, 50, 100]));
    let mut generator =
        Generator { builder: Builder::new(&mut function, entry), random, bases, lanes, variables: Vec::new() };
    for offset in (0..WORKING_BYTES as i64).step_by(128) {
        let [from, to] = bases.map(|base| generator.builder.ptr_offset(base, offset));
        let words = generator.builder.load(Type::I64.with_lanes(16), from, 1);
        generator.builder.store(to, words, 1);
    }
    for _ in 0..count {
        let ty = generator.number_type();
        let ty = if generator.random.below(5) == 0 { ty.with_scalar(Scalar::Bool) } else { ty };
        let value = generator.leaf(ty);
        generator.variables.push(value);
    }
    generator.statements(3);
    for _ in 0..empty_blocks {
        let next = generator.builder.function.add_block();
        generator.builder.jump(next, &[]);
        generator.builder.block = next;
    }
    generator.repeat(1);
    for (index, value) in generator.variables.clone().into_iter().enumerate() {
        let address = generator.builder.ptr_offset(memory, (WORKING_BYTES + 128 * index as u64) as i64);
        generator.store(address, value);
    }
    generator.builder.terminate(Terminator::Return(None));
    function
}

#[test]
fn machines_agree_under_pressure() {
    let mut machines = Machine::all();
    machines.retain(|machine| machine.target.has_fma && machine.name != "aarch64");
    let mut seeds = Random::from_environment();
    for round in 0..24 {
        let seed = seeds.next();
        let functions = [generate(seed, 0), generate(seed, 3000)];
        let before: Vec<u64> = (0..MEMORY_BYTES / 8).map(|_| seeds.lane(Scalar::I64) ^ seeds.next() << 32).collect();
        let mut expected = None;
        let functions = &functions[..1 + usize::from(round % 2 == 0)];
        for (function, machine) in functions.iter().flat_map(|function| machines.iter().map(move |one| (function, one)))
        {
            let Some(code) = machine.compile(std::slice::from_ref(function)) else { continue };
            let mut memory = before.clone();
            call(&code, memory.as_mut_ptr().cast());
            let difference =
                expected.get_or_insert_with(|| memory.clone()).iter().zip(&memory).position(|(a, b)| a != b);
            assert_eq!(
                difference,
                None,
                "{function}\n{}\n{} differs with seed {seed}",
                code.disassembly(),
                machine.name
            );
        }
    }
}
