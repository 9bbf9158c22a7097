//! Functions of the shapes whose cost could outgrow their size. `conformance growth` measures that; here, each is large
//! enough to get the plainer code, which must be right, and must be made on a small stack.

use clc_ir::{Function, parse_function};

use super::{Machine, call};

/// Its blocks follow one that has loaded the memory's first word as `x`. The answer goes back there.
struct Large {
    body: String,
    answer: fn(u64, u64) -> u64,
}

fn each(size: u64, line: impl Fn(u64) -> String) -> String {
    (0..size).map(line).collect()
}

/// Every value is live in every block of a loop.
fn live_values(size: u64) -> Large {
    let made = each(size, |n| format!("v{n}: i64 = mul x, {}\n", n + 100));
    let blocks = each(size, |n| {
        let next = n + 1;
        format!(
            "step{n}(s{n}: i64):\nt{n}: i64 = add s{n}, v{n}\nc{n}: bool = eq t{n}, 1:i64\nbranch c{n}, out, step{next}(t{n})\n"
        )
    });
    let end = format!("step{size}(s: i64):\nstore 8 p, s\nagain: bool = eq s, 2:i64\nbranch again, step0(s), out");
    Large {
        body: format!("{made}jump step0(0:i64)\n{blocks}{end}\nout:\nreturn"),
        answer: |x, size| (0..size).map(|n| x * (n + 100)).sum(),
    }
}

/// A tree of comparisons in a loop. Each case has a constant of its own, and all meet in one parameter.
fn switch(size: u64) -> Large {
    let tree = each(size - 1, |n| {
        let (low, high) = (2 * n + 1, 2 * n + 2);
        format!("node{n}:\nc{n}: bool = ult x, {}:i64\nbranch c{n}, node{low}, node{high}\n", n + 1000)
    });
    let cases =
        each(size, |n| format!("node{}:\nv{n}: i64x4 = add lanes, {}\njump join(v{n})\n", size - 1 + n, size - 1 + n));
    let join =
        "join(v: i64x4):\nw: i64 = extract 1 v\nstore 8 p, w\nagain: bool = eq w, 0:i64\nbranch again, node0, out";
    Large {
        body: format!("lanes: i64x4 = splat x\njump node0\n{tree}{cases}{join}\nout:\nreturn"),
        answer: |x, size| x + size.next_power_of_two() - 1,
    }
}

/// Each loop runs once, and uses a value of the loop around it.
fn nested_loops(size: u64) -> Large {
    let heads = each(size, |n| format!("head{n}(a{n}: i64):\nb{n}: i64 = add a{n}, 1\njump head{}(b{n})\n", n + 1));
    let tails = each(size, |n| {
        let (inner, this) = (n + 1, format!("c{n}: bool = eq s{n}, 0:i64"));
        format!(
            "tail{inner}(r{n}: i64):\ns{n}: i64 = add r{n}, b{n}\n{this}\nbranch c{n}, head{n}(s{n}), tail{n}(s{n})\n"
        )
    });
    Large {
        body: format!(
            "jump head0(x)\n{heads}head{size}(a: i64):\njump tail{size}(a)\n{tails}tail0(r: i64):\nstore 8 p, r\nreturn"
        ),
        answer: |x, size| x + size + (1..=size).map(|n| x + n).sum::<u64>(),
    }
}

/// Chains that legalising and selection look back along, with a use at every link.
fn chains(size: u64) -> Large {
    let links = each(size, |n| {
        let next = n + 1;
        format!(
            "v{next}: i32x4 = insert 0 v{n}, e{n}\ne{next}: i32 = extract 3 v{next}
            m{next}: boolx4 = xor m{n}, 1\nc{next}: bool = xor c{n}, 1
            k{next}: i64 = select c{next}, k{n}, x\n"
        )
    });
    let start = "e0: i32 = trunc x\nv0: i32x4 = load 4 p\nm0: boolx4 = eq v0, 0:i32x4\nc0: bool = eq x, 0:i64\nk0: i64 = add x, 1";
    let end =
        format!("any: bool = any_lane m{size}\nk: i64 = select any, k{size}, 0\nstore 4 p, v{size}\nstore 8 p, k");
    Large { body: format!("{start}\n{links}{end}\nreturn"), answer: |x, _| x }
}

fn function(shape: &Large) -> Function {
    parse_function(&format!("fn large -> void {{\nb0(p: global):\nx: i64 = load 8 p\n{}\n}}", shape.body)).unwrap()
}

fn check(shape: fn(u64) -> Large, size: u64) {
    let shape = shape(size);
    let work = move || {
        let function = function(&shape);
        for machine in Machine::all().iter().filter(|machine| ["cranelift", "avx2", "avx512"].contains(&machine.name)) {
            if let Some(code) = machine.compile(std::slice::from_ref(&function)) {
                let mut memory = [5, 0];
                call(&code, memory.as_mut_ptr().cast());
                assert_eq!(memory[0], (shape.answer)(5, size), "{}", machine.name);
            }
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn many_values_live_across_many_blocks() {
    check(live_values, 3000);
}

#[test]
fn a_switch_of_many_cases() {
    check(switch, 1024);
}

#[test]
fn a_deep_nest_of_loops() {
    check(nested_loops, 500);
}

#[test]
fn long_chains() {
    check(chains, 5000);
}
