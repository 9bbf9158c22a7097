//! Loops, calls, atomics, large frames and offsets, and what is refused.

use std::sync::atomic::AtomicU64;

use clc_ir::parse_function;
use clc_ir::{AtomicOp, BinaryOp, Builder, CastOp, Comparison, Edge, FuncId, Function, Op, Scalar, Terminator, Type};

use super::{ADDRESS, Machine, assemble, call};

fn function(name: &str, write: impl FnOnce(&mut Builder, clc_ir::Value)) -> Function {
    let mut function = Function::new(name, &[ADDRESS], Type::VOID);
    let (entry, memory) = (function.entry, function.params()[0]);
    let mut builder = Builder::new(&mut function, entry);
    write(&mut builder, memory);
    builder.terminate(Terminator::Return(None));
    function
}

fn expect(functions: &[Function], before: &[u64], after: &[u64]) {
    for machine in Machine::all() {
        if let Some(code) = machine.compile(functions) {
            let mut memory = before.to_vec();
            call(&code, memory.as_mut_ptr().cast());
            assert_eq!(memory, after, "{}\n{}", machine.name, code.disassembly());
        }
    }
}

/// Counts each lane's Collatz steps, with a mask and a narrow counter carried round the loop.
#[test]
fn a_divergent_loop() {
    for (scalar, lanes) in [(Scalar::I32, 4), (Scalar::I64, 4), (Scalar::I32, 32), (Scalar::I64, 16), (Scalar::I16, 8)]
    {
        let (longs, ty) = (Type::I64.with_lanes(lanes), Type::new(scalar, lanes));
        let collatz = function("collatz", |builder, memory| {
            let (body, exit) = (builder.function.add_block(), builder.function.add_block());
            let carried = [ty, ty.with_scalar(Scalar::I8), ty.with_scalar(Scalar::Bool)];
            let [number, steps, active] = carried.map(|ty| builder.function.add_param(body, ty));
            let start = builder.load(longs, memory, 8);
            let start = builder.resize(start, scalar, false);
            let initial = [start, builder.constant(carried[1], 0), builder.constant(carried[2], 1)];
            builder.jump(body, &initial);
            builder.block = body;
            let unfinished = builder.compare_constant(Comparison::Ne, number, 1);
            let active = builder.binary(BinaryOp::And, active, unfinished);
            let [low, half, triple] = [(BinaryOp::And, 1), (BinaryOp::LShr, 1), (BinaryOp::Mul, 3)]
                .map(|(op, bits)| builder.binary_constant(op, number, bits));
            let (is_even, raised) =
                (builder.compare_constant(Comparison::Eq, low, 0), builder.binary_constant(BinaryOp::Add, triple, 1));
            let (next, step) =
                (builder.select(is_even, half, raised), builder.cast(CastOp::ZeroExtend, active, carried[1]));
            let (steps, any) =
                (builder.binary(BinaryOp::Add, steps, step), builder.push(Op::AnyLane, &[active], Type::BOOL));
            builder.terminate(Terminator::Branch(any, [Edge::new(body, &[next, steps, active]), Edge::new(exit, &[])]));
            builder.block = exit;
            let steps = builder.cast(CastOp::ZeroExtend, steps, longs);
            builder.store(memory, steps, 8);
        });
        let starts: Vec<u64> = (1..=lanes.into()).collect();
        let next = |&number: &u64| (number != 1).then_some(if number % 2 == 0 { number / 2 } else { 3 * number + 1 });
        let steps: Vec<u64> =
            starts.iter().map(|&start| std::iter::successors(Some(start), next).count() as u64 - 1).collect();
        expect(&[collatz], &starts, &steps);
    }
}

#[test]
fn calls_keep_values_alive() {
    extern "C" fn weigh(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> u32 {
        (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f) as u32
    }
    let longs = Type::I64.with_lanes(8);
    let caller = function("caller", |builder, memory| {
        let kept = builder.load(longs, memory, 8);
        builder.push(Op::Call(FuncId::from_u32(1)), &[memory], Type::VOID);
        let changed = builder.load(longs, memory, 8);
        let sum = builder.binary(BinaryOp::Add, kept, changed);
        builder.store(memory, sum, 8);
    });
    let callee = function("callee", |builder, memory| {
        let numbers = builder.load(longs, memory, 8);
        let mut args = vec![builder.constant(Type::I64, (weigh as *const ()).expose_provenance() as u64)];
        args.extend((0..6).map(|lane| builder.extract(numbers, lane)));
        let weight = builder.push(Op::CallIndirect, &args, Type::I32);
        let weight = builder.cast(CastOp::ZeroExtend, weight, Type::I64);
        let weights = builder.splat(weight, 8);
        let products = builder.binary(BinaryOp::Mul, numbers, weights);
        builder.store(memory, products, 8);
    });
    let numbers: Vec<u64> = (1..=8).collect();
    expect(&[caller, callee], &numbers, &numbers.iter().map(|number| 92 * number).collect::<Vec<_>>());
}

#[test]
fn atomics_give_the_old_value_at_any_address() {
    use AtomicOp::*;
    for (scalar, skew) in [(Scalar::I32, 0), (Scalar::I64, 0), (Scalar::I32, 2), (Scalar::I64, 5)] {
        let (ty, old) = (Type::new(scalar, 1), scalar.all_ones() - 5);
        let results = [
            (Add, 1),
            (Sub, old - 7),
            (And, 2),
            (Or, old | 7),
            (Xor, old ^ 7),
            (SMin, old),
            (SMax, 7),
            (UMin, 7),
            (UMax, old),
            (Exchange, 7),
            (CompareExchange, 7),
        ];
        for (op, new) in results {
            let atomic = function("atomic", |builder, memory| {
                let memory = builder.ptr_offset(memory, skew);
                let [expected, operand] = [old, 7].map(|bits| builder.constant(ty, bits));
                let args = if op == CompareExchange { vec![memory, expected, operand] } else { vec![memory, operand] };
                let seen = builder.push(Op::Atomic(op), &args, ty);
                for order in [clc_ir::Order::Acquire, clc_ir::Order::Release, clc_ir::Order::Sequential] {
                    builder.push(Op::Fence(order), &[], Type::VOID);
                }
                let after = builder.ptr_offset(memory, 8);
                builder.push(Op::Prefetch, &[after], Type::VOID);
                builder.store(after, seen, 4);
            });
            let skewed = |[first, second]: [u64; 2]| {
                let [low, high] = [first, second].map(|word| u128::from(word) << (8 * skew));
                [low as u64, (low >> 64 | high) as u64, (high >> 64) as u64]
            };
            expect(&[atomic], &skewed([old, 0]), &skewed([new, old]));
        }
    }
}

#[test]
fn stack_use_counts_slots_and_callees() {
    let with_slot = |name, callee: Option<u32>| {
        function(name, |builder, memory| {
            let slot = builder.function.add_slot(100_000, 8, None);
            let number = builder.load(Type::I64, memory, 8);
            let far = builder.ptr_offset(slot, 99_992);
            builder.store(far, number, 8);
            if let Some(callee) = callee {
                builder.push(Op::Call(FuncId::from_u32(callee)), &[far], Type::VOID);
            }
            let kept = builder.load(Type::I64, far, 8);
            let doubled = builder.binary(BinaryOp::Add, kept, kept);
            builder.store(memory, doubled, 8);
        })
    };
    let functions = [with_slot("outer", Some(1)), with_slot("inner", None)];
    expect(&functions, &[3], &[12]);
    for code in Machine::all().iter().filter_map(|machine| machine.compile(&functions)) {
        assert!((200_000..201_000).contains(&code.stack_bytes()), "{}", code.stack_bytes());
    }
}

#[test]
fn atomics_that_are_not_aligned_lose_no_update() {
    let count = function("count", |builder, memory| {
        let (counter, one) = (builder.ptr_offset(memory, 1), builder.constant(Type::I32, 1));
        builder.push(Op::Atomic(AtomicOp::Add), &[counter, one], Type::I32);
    });
    for code in Machine::all().iter().filter_map(|machine| machine.compile(std::slice::from_ref(&count))) {
        let memory = AtomicU64::new(0);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..20_000).for_each(|_| call(&code, memory.as_ptr().cast())));
            }
        });
        assert_eq!(memory.into_inner(), 80_000 << 8);
    }
}

/// The pointer strays by a number from memory, and comes back by constants.
#[test]
fn offsets_need_not_fit_a_displacement() {
    for offset in [(1 << 28) + 8, 1 << 29, i32::MAX.into(), i32::MIN.into(), 1 << 31, 1 << 32, -(1i64 << 40)] {
        let stray = function("stray", |builder, memory| {
            let away = builder.load(Type::I64, memory, 8);
            let mut pointer = builder.ptr_add(memory, away);
            for _ in 0..3 {
                pointer = builder.ptr_offset(pointer, offset);
            }
            let lanes = builder.constant(Type::I64.with_lanes(16), 7);
            builder.store(pointer, lanes, 8);
        });
        expect(&[stray], &[(-3 * offset) as u64; 16], &[7; 16]);
    }
}

#[test]
fn what_no_emitter_could_do_right_is_refused() {
    let parse = |body: &str| parse_function(&format!("fn f -> void {{\nb0(p: global):\n{body}\n}}")).unwrap();
    let two_entries = "c: bool = load 1 p\nbranch c, b1, b2\nb1:\njump b2\nb2:\njump b1";
    let huge_frame = function("f", |builder, memory| {
        for _ in 0..3 {
            let slot = builder.function.add_slot(u32::MAX / 2, 8, None);
            builder.store(memory, slot, 8);
        }
    });
    let cases = [
        (parse(two_entries), "no header"),
        (parse("jump b0(p)"), "no header"),
        (parse("x: i32 = call_indirect p, p, p, p, p, p, p, p\nreturn"), "six arguments"),
        (function("f", |builder, p| _ = builder.push(Op::Call(FuncId::from_u32(0)), &[p], Type::VOID)), "recursive"),
        (huge_frame, ""),
    ];
    for machine in Machine::all() {
        for (function, reason) in &cases {
            let refusal = assemble(std::slice::from_ref(function), &machine.target, &*machine.emitter).err();
            assert!(refusal.is_some_and(|error| error.0.contains(reason)), "{}: {function}", machine.name);
        }
    }
}

/// The width of a kernel may change from one launch to the next.
#[test]
fn conversions_out_of_range_give_the_same_at_every_width() {
    let numbers = [-1.5, -3e9, -1e19, 3e9, 5e9, 1e19, 1e30, f64::NAN].map(f64::to_bits);
    let casts = [Scalar::F32, Scalar::F64].map(|from| [Scalar::I8, Scalar::I32, Scalar::I64].map(|to| (from, to)));
    for (&(from, to), op) in
        casts.as_flattened().iter().flat_map(|cast| [(cast, CastOp::FloatToSigned), (cast, CastOp::FloatToUnsigned)])
    {
        let converting = |lanes: u16| {
            function("convert", |builder, memory| {
                for first in (0..8).step_by(lanes.into()) {
                    let address = builder.ptr_offset(memory, 8 * first);
                    let doubles = builder.load(Type::F64.with_lanes(lanes), address, 8);
                    let floats = builder.cast(CastOp::FloatResize, doubles, Type::new(from, lanes));
                    let integers = builder.cast(op, floats, Type::new(to, lanes));
                    let longs = builder.resize(integers, Scalar::I64, false);
                    builder.store(address, longs, 8);
                }
            })
        };
        for machine in Machine::all() {
            let [one, four, eight] = [1, 4, 8].map(|lanes| {
                let (code, mut memory) = (machine.compile(&[converting(lanes)])?, numbers);
                call(&code, memory.as_mut_ptr().cast());
                Some(memory)
            });
            assert_eq!([one, one], [four, eight], "{}: {op:?} from {from:?} to {to:?}", machine.name);
        }
    }
}

#[test]
fn narrow_lanes_cross_a_join_in_either_form() {
    let text = "fn join -> void {
        b0(p: global):
        a: i8x16 = load 1 p
        first: i8 = extract 0 a
        odd: bool = eq first, 1:i8
        negated: i8x16 = sub 0, a
        branch odd, b1, b2(negated)
        b1 cold:
        thirds: i8x16 = sdiv negated, 3
        jump b2(thirds)
        b2(b: i8x16):
        wide: i32x16 = zext b
        scaled: i32x16 = mul wide, 100
        high: i32x16 = lshr scaled, 8
        c: i8x16 = trunc high
        store 1 p, c
        return
        }";
    let functions = [parse_function(text).unwrap()];
    let bytes = |first: u8, rest: u8| [u64::from_le_bytes([first, rest, rest, rest, rest, rest, rest, rest]); 2];
    expect(&functions, &bytes(2, 9), &bytes(99, 96));
    expect(&functions, &bytes(1, 9), &bytes(0, 98));
}
