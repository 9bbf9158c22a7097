//! Makes random programs that end and stay within their memory, shaped as the front end shapes them.

use crate::BinaryOp::{self, *};
use crate::{
    AddressSpace, Block, Builder, CastOp, Comparison, EntityRef, Flags, Function, Global, GlobalId, Inline, Module, Op,
    Query, Scalar, Terminator, Type, UnaryOp, Unroll, Value,
};

/// The size of every buffer, table and array.
pub const OBJECT_BYTES: u32 = 128;

const BUFFER: Type = Type::ptr(AddressSpace::Global);
const INTEGERS: [Scalar; 6] = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I32, Scalar::I32, Scalar::I64];
pub const OPERATIONS: [BinaryOp; 28] = [
    Add, Add, Add, Sub, Sub, Mul, SMulHigh, UMulHigh, SDiv, UDiv, SRem, URem, And, And, And, Or, Or, Xor, Xor, Shl,
    Shl, LShr, AShr, RotateLeft, SMin, SMax, UMin, UMax,
];

pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.next() % bound
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }

    /// Mostly the numbers that rules look for or trip over.
    pub fn bits(&mut self, scalar: Scalar) -> u64 {
        let power = 1u64 << self.below(scalar.bits().into());
        let (small, any, sign) = (self.below(34), self.next(), 1 << (scalar.bits() - 1));
        let choices =
            [0, 1, u64::MAX, small, small, small.wrapping_neg(), power, power - 1, sign, sign - 1, any, any % power];
        self.pick(&choices) & scalar.all_ones()
    }
}

struct Generator<'a> {
    builder: Builder<'a>,
    random: &'a mut Random,
    module: &'a Module,
    /// Values that dominate the current block.
    values: Vec<Value>,
    counters: Vec<Value>,
    objects: Vec<Value>,
    variables: Vec<(Value, Type)>,
    /// Where a `goto` may lead, how many more may be taken, and the ends of the loops around.
    labels: Vec<Block>,
    fuel: Value,
    breaks: Vec<Block>,
}

impl Generator<'_> {
    fn any_type(&mut self) -> Type {
        Type::new(self.random.pick(&INTEGERS), self.random.pick(&[1, 1, 1, 1, 1, 1, 1, 2, 3, 4]))
    }

    fn constant(&mut self, ty: Type) -> Value {
        let lanes: Vec<u64> = (0..ty.lanes).map(|_| self.random.bits(ty.scalar)).collect();
        if self.random.below(2) == 0 {
            self.builder.constant(ty, lanes[0])
        } else {
            self.builder.function.constant_lanes(ty.scalar, &lanes)
        }
    }

    fn address(&mut self, bytes: u32, is_written: bool) -> Value {
        let object = self.random.pick(&self.objects[usize::from(is_written)..]);
        let offset = self.random.below(5) * self.random.pick(&[1, 4, 4, 4, 8]);
        if self.random.below(4) != 0 || bytes > 32 {
            return self.builder.ptr_offset(object, offset as i64);
        }
        let is_wide = self.random.below(3) == 0;
        let index = if is_wide || self.counters.is_empty() {
            self.expression(Type::I32, 1)
        } else {
            self.random.pick(&self.counters)
        };
        let index = self.builder.binary_constant(And, index, if is_wide { 1 } else { 7 });
        let step = self.builder.constant(Type::I32, offset / 4);
        let index = self.builder.push_with(Op::Binary(Add), &[index, step], Type::I32, Flags::NO_SIGNED_WRAP);
        let index = self.builder.resize(index, Scalar::I64, self.random.below(2) == 0);
        let offset = self.builder.binary_constant(Mul, index, if is_wide { 10 } else { 4 });
        self.builder.ptr_add(object, offset)
    }

    fn leaf(&mut self, ty: Type) -> Value {
        let recent: Vec<Value> =
            self.values.iter().rev().copied().filter(|&value| self.builder.ty(value) == ty).take(3).collect();
        let variable = self.random.pick(&self.variables);
        match self.random.below(10) {
            0..4 if !recent.is_empty() => self.random.pick(&recent),
            0..7 if variable.1 == ty => self.builder.load(ty, variable.0, 1),
            4 if ty == Type::I64 => self.builder.push(Op::Query(Query::GlobalId(0)), &[], ty),
            0..8 => {
                let address = self.address(ty.bytes(), false);
                self.builder.load(ty, address, 1)
            }
            _ => self.constant(ty),
        }
    }

    fn operand(&mut self, ty: Type, depth: u32) -> Value {
        if self.random.below(2) == 0 { self.constant(ty) } else { self.expression(ty, depth) }
    }

    /// A condition, and the operands of a comparison in it.
    fn comparison(&mut self, ty: Type, depth: u32) -> (Value, [Value; 2]) {
        use Comparison::*;
        let mut pair = [self.expression(ty, depth), self.operand(ty, depth)];
        pair.rotate_left(self.random.below(2) as usize);
        let first = self.builder.compare(self.random.pick(&[Eq, Ne, SLt, SLe, ULt, ULe]), pair[0], pair[1]);
        let condition = match self.random.below(8) {
            0 => self.builder.unary(UnaryOp::Not, first),
            1 => {
                let second = self.comparison(ty, 0).0;
                self.builder.binary(self.random.pick(&[And, Or, Xor]), first, second)
            }
            _ => first,
        };
        (condition, pair)
    }

    fn lane_operation(&mut self, ty: Type, depth: u32) -> Value {
        let whole = self.expression(ty.with_lanes(4), depth);
        match self.random.below(4) {
            0 => {
                let indices = self.operand(ty, depth);
                self.builder.push(Op::Permute, &[whole, indices], ty)
            }
            _ if !ty.is_vector() => self.builder.extract(whole, self.random.below(4) as u16),
            1 => {
                let (vector, scalar) = (self.operand(ty, depth), self.operand(ty.element(), depth));
                self.builder.insert(vector, self.random.below(ty.lanes.into()) as u16, scalar)
            }
            2 => {
                let parts: Vec<Value> =
                    (0..ty.lanes).map(|_| self.builder.extract(whole, self.random.below(4) as u16)).collect();
                if self.random.below(2) == 0 {
                    self.builder.build(&parts)
                } else {
                    self.builder.splat(parts[0], ty.lanes)
                }
            }
            _ => {
                let other = self.operand(ty.with_lanes(4), depth);
                let picks: Vec<u64> = (0..ty.lanes).map(|_| self.random.below(8)).collect();
                self.builder.shuffle(whole, other, &picks)
            }
        }
    }

    fn expression(&mut self, ty: Type, depth: u32) -> Value {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let other = ty.with_scalar(self.random.pick(&INTEGERS));
        let value = match self.random.below(20) {
            0..10 => {
                let mut pair = [self.expression(ty, depth), self.operand(ty, depth)];
                pair.rotate_left((self.random.below(4) == 0).into());
                self.builder.binary(self.random.pick(&OPERATIONS), pair[0], pair[1])
            }
            10 => {
                use UnaryOp::*;
                let operand = self.expression(ty, depth);
                self.builder.unary(self.random.pick(&[Not, Not, Neg, Neg, Abs, LeadingZeros, PopCount]), operand)
            }
            11..14 => {
                let operand = self.expression(other, depth);
                self.builder.resize(operand, ty.scalar, self.random.below(2) == 0)
            }
            14 => {
                let condition = self.comparison(other, depth).0;
                self.builder.resize(condition, ty.scalar, self.random.below(2) == 0)
            }
            15 | 16 => {
                let (condition, [a, b]) = self.comparison(ty, depth);
                let arms = [a, a, b, b, self.operand(ty, depth), self.builder.unary(UnaryOp::Neg, a)];
                self.builder.select(condition, self.random.pick(&arms), self.random.pick(&arms))
            }
            17 if ty.bytes().is_multiple_of(other.scalar.bytes()) => {
                let operand = self.expression(other.with_lanes((ty.bytes() / other.scalar.bytes()) as u16), 0);
                self.builder.cast(CastOp::Bitcast, operand, ty)
            }
            19 if ty.scalar.bits() < 32 => {
                let (pair, signed) = ([(); 2].map(|()| self.expression(ty, depth)), self.random.below(2) == 0);
                let [a, b] = pair.map(|narrow| self.builder.resize(narrow, Scalar::I32, signed));
                let less = self.builder.compare(self.random.pick(&[Comparison::SLt, Comparison::SLe]), a, b);
                let extreme = self.builder.binary(self.random.pick(&[SMin, SMax, UMin, UMax]), a, b);
                let picked = self.builder.select(less, self.random.pick(&pair), self.random.pick(&pair));
                if self.random.below(2) == 0 { picked } else { self.builder.resize(extreme, ty.scalar, false) }
            }
            18 => self.lane_operation(ty, depth),
            _ => self.leaf(ty),
        };
        self.values.push(value);
        value
    }

    /// Generates statements from `start`, and then jumps to `end`.
    fn scope(&mut self, start: Block, end: Block, depth: u32) {
        let count = self.values.len();
        self.builder.block = start;
        (0..self.random.below(4)).for_each(|_| self.statement(depth));
        self.builder.jump(end, &[]);
        self.values.truncate(count);
    }

    fn condition(&mut self) -> Value {
        let ty = self.any_type().element();
        self.comparison(ty, 1).0
    }

    /// Fills a block with `array[i] = f(array[i - step])`, or nearly that, and gives the next block.
    fn recurrence(&mut self, block: Block, counter: Value, step: i64) -> Block {
        self.builder.block = block;
        let (object, back) = (self.random.pick(&self.objects[1..]), self.random.pick(&[step, step, 1]));
        let index = self.builder.resize(counter, Scalar::I64, true);
        let offset = self.builder.binary_constant(Mul, index, 4);
        let base = self.builder.ptr_add(object, offset);
        let [source, target] = [16 - 4 * back, 16].map(|offset| self.builder.ptr_offset(base, offset));
        let old = self.builder.load(Type::I32, source, 4);
        let new = self.builder.binary_constant(Mul, old, 3);
        self.builder.store(target, new, 4);
        let next = self.builder.function.add_block();
        self.builder.jump(next, &[]);
        next
    }

    fn counted_loop(&mut self, depth: u32) {
        let [header, mut body, latch, end] = [(); 4].map(|()| self.builder.function.add_block());
        self.builder.function[header].unroll =
            self.random.pick(&[Unroll::Auto, Unroll::Auto, Unroll::Fully, Unroll::Never]);
        let [low, high] = [3, 7].map(|mask| {
            let value = self.operand(Type::I32, 0);
            self.builder.binary_constant(And, value, mask)
        });
        let step = self.random.pick(&[1, 1, 1, 2, -1, -3]);
        let (start, bound) = if step > 0 { (low, high) } else { (high, low) };
        self.builder.jump(header, &[start]);
        self.builder.block = header;
        let counter = self.builder.function.add_param(header, Type::I32);
        let comparison = self.random.pick(&[
            Comparison::SLt,
            Comparison::SLe,
            if step > 0 { Comparison::ULt } else { Comparison::SLt },
        ]);
        let (low, high) = if step > 0 { (counter, bound) } else { (bound, counter) };
        let goes_on = self.builder.compare(comparison, low, high);
        self.builder.branch(goes_on, body, end);
        self.values.push(counter);
        self.counters.push(counter);
        if self.random.below(3) == 0 {
            body = self.recurrence(body, counter, step);
        }
        self.breaks.extend([latch, end]);
        self.scope(body, latch, depth);
        self.breaks.truncate(self.breaks.len() - 2);
        self.counters.pop();
        self.builder.block = latch;
        let next = self.builder.binary_constant(Add, counter, step as u64);
        self.builder.jump(header, &[next]);
        self.builder.block = end;
    }

    fn leave(&mut self) {
        let mut condition = self.condition();
        let target = if self.breaks.is_empty() || self.random.below(4) == 0 {
            let fuel = self.builder.load(Type::I32, self.fuel, 4);
            let has_fuel = self.builder.compare_constant(Comparison::SLt, fuel, 6);
            let spent = self.builder.binary_constant(Add, fuel, 1);
            self.builder.store(self.fuel, spent, 4);
            condition = self.builder.binary(And, condition, has_fuel);
            self.random.pick(&self.labels)
        } else {
            self.random.pick(&self.breaks)
        };
        let next = self.builder.function.add_block();
        self.builder.branch(condition, target, next);
        self.builder.block = next;
    }

    fn statement(&mut self, depth: u32) {
        match self.random.below(if depth == 0 { 10 } else { 16 }) {
            0..4 => {
                let (variable, ty) = self.random.pick(&self.variables);
                let value = self.expression(ty, 3);
                self.builder.store(variable, value, 1);
            }
            4..7 => {
                let ty = self.any_type();
                let (address, value) = (self.address(ty.bytes(), true), self.expression(ty, 3));
                let old = self.builder.load(ty, address, 1);
                let value = if self.random.below(2) == 0 { value } else { self.builder.binary(Add, old, value) };
                self.builder.store(address, value, 1);
            }
            7 => {
                let (target, source) = (self.random.pick(&self.objects[1..]), self.random.pick(&self.objects));
                let op = Op::Copy {
                    bytes: 1 + self.random.below(OBJECT_BYTES.into()) as u32,
                    align: self.random.pick(&[1, 4]),
                };
                self.builder.push(op, &[target, source], Type::VOID);
            }
            8 => self.leave(),
            9 if !self.module.functions.is_empty() => {
                let callee = EntityRef::new(self.random.below(self.module.functions.len() as u64) as usize);
                let buffers = [(); 2].map(|()| self.random.pick(&self.objects[1..3]));
                let args = [buffers[0], buffers[1], self.operand(Type::I32, 1), self.objects[3]];
                self.values.push(self.builder.push(Op::Call(callee), &args, Type::I32));
            }
            9 => {}
            10..13 => self.counted_loop(depth - 1),
            _ => {
                let condition = self.condition();
                let [first, second, end] = [(); 3].map(|()| self.builder.function.add_block());
                self.builder.function[first].cold = self.random.below(8) == 0;
                self.builder.branch(condition, first, second);
                self.scope(first, end, depth - 1);
                self.scope(second, end, 0);
                self.builder.block = end;
            }
        }
    }
}

/// Takes two buffers and an integer, and, unless it is the kernel, a private array.
fn function(module: &Module, random: &mut Random, is_kernel: bool) -> Function {
    let params = [BUFFER, BUFFER, Type::I32, Type::ptr(AddressSpace::Private)];
    let mut function = Function::new("random", &params[..4 - usize::from(is_kernel)], Type::I32);
    function.inline = random.pick(&[Inline::Auto, Inline::Always, Inline::Never]);
    let params = function.params().to_vec();
    let table = function.intern(Op::GlobalAddress(GlobalId::new(0)), Type::ptr(AddressSpace::Constant));
    let [first, second, fuel] = [OBJECT_BYTES, OBJECT_BYTES, 4].map(|bytes| function.add_slot(bytes, 8, None));
    let objects = [&[table, params[0], params[1]], &params[3..], &[first, second]].concat();
    let labels: Vec<Block> = (0..4).map(|_| function.add_block()).collect();
    let entry = function.entry;
    let (values, counters, variables, breaks) = (vec![params[2]], Vec::new(), Vec::new(), Vec::new());
    let builder = Builder::new(&mut function, entry);
    let mut generator = Generator {
        builder,
        random,
        module,
        values,
        counters,
        objects,
        variables,
        labels: labels.clone(),
        fuel,
        breaks,
    };
    generator.builder.push(Op::Zero { bytes: 4, align: 4 }, &[fuel], Type::VOID);
    generator.builder.push(Op::Zero { bytes: OBJECT_BYTES, align: 8 }, &[first], Type::VOID);
    generator.builder.push(Op::Copy { bytes: OBJECT_BYTES, align: 4 }, &[second, params[0]], Type::VOID);
    for ty in [Type::I32, generator.any_type(), generator.any_type()] {
        let variable = generator.builder.function.add_slot(ty.bytes(), 1, None);
        let value = generator.builder.load(ty, params[1], 1);
        generator.builder.store(variable, value, 1);
        generator.variables.push((variable, ty));
    }
    for (&start, &end) in [entry].iter().chain(&labels).zip(&labels) {
        generator.scope(start, end, 1 + u32::from(is_kernel));
    }
    generator.builder.block = labels[3];
    for (variable, ty) in generator.variables.clone() {
        let (address, value) = (generator.address(ty.bytes(), true), generator.builder.load(ty, variable, 1));
        generator.builder.store(address, value, 1);
    }
    let result = generator.expression(Type::I32, 2);
    generator.builder.terminate(Terminator::Return(Some(result)));
    function
}

/// A module with one constant table, and a kernel that may call its functions.
pub fn program(random: &mut Random) -> (Module, Function) {
    let mut module = Module::default();
    let contents = (0..OBJECT_BYTES / 4).flat_map(|_| (random.bits(Scalar::I32) as u32).to_le_bytes()).collect();
    let (name, space) = ("table".into(), AddressSpace::Constant);
    module.globals.push(Global {
        name,
        space,
        declared_private: false,
        host_access: None,
        is_built_in: false,
        bytes: OBJECT_BYTES,
        align: 8,
        contents,
        relocations: Vec::new(),
    });
    for _ in 0..random.below(3) {
        let callee = function(&module, random, false);
        module.functions.push(callee);
    }
    let kernel = function(&module, random, true);
    (module, kernel)
}
