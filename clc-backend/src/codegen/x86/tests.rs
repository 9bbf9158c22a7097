//! The shape of the code. That it gives the right results is tested with the other emitters, in `codegen`.

use clc_ir::parse_function;

use super::X86;
use crate::base::Backend;
use crate::codegen::assemble;
use crate::codegen::listing::disassemble;

/// The instructions of a function of three addresses. Making them needs no processor that could run them.
fn listing(backend: Backend, body: &str) -> Vec<String> {
    let function = parse_function(&format!("fn shape -> void {{\nb0(p: global, q: global, r: global):\n{body}\n}}"));
    let image = assemble(&[function.unwrap()], &backend.target(), &X86::new(&backend.target())).unwrap();
    disassemble(&image.bytes, &image.functions, true).lines().skip(1).map(|line| line.trim_start().to_owned()).collect()
}

fn mnemonic(line: &str) -> &str {
    line.split_whitespace().nth(1).unwrap()
}

/// From the target of the first jump backwards to that jump.
fn first_loop(lines: &[String]) -> &[String] {
    let address = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    let start_of = |end: usize| {
        let target = address(lines[end].split_whitespace().last()?).filter(|_| mnemonic(&lines[end]).starts_with('j'));
        lines[..end]
            .iter()
            .position(|line| target.is_some() && line.split_whitespace().next().and_then(address) == target)
    };
    (0..lines.len()).find_map(|end| Some(&lines[start_of(end)?..=end])).unwrap()
}

fn expect(backend: Backend, body: &str, mnemonics: &str) {
    let lines = listing(backend, &format!("{body}\nreturn"));
    let found: Vec<&str> = lines.iter().map(|line| mnemonic(line)).collect();
    assert_eq!(found.join(" "), format!("{mnemonics} vzeroupper ret"), "\n{}", lines.join("\n"));
}

#[test]
fn addresses_and_loads_become_operands() {
    let body = "i: i64 = load 8 r
        next: i64 = add i, 1
        bytes: i64 = shl next, 2
        at: global = ptradd p, bytes
        old: i32 = load 4 at
        new: i32 = add old, 7
        store 4 at, new";
    expect(Backend::Avx2, body, "mov add");
}

#[test]
fn a_load_does_not_move_past_a_store() {
    let body = "x: f32x8 = load 4 p
        store 4 q, 0:i32
        y: f32x8 = fadd x, 1.5
        store 4 r, y";
    expect(Backend::Avx2, body, "vmovups mov vaddps vmovups");
}

#[test]
fn a_multiply_add_takes_a_negation_and_a_broadcast() {
    let body = "x: f32x16 = load 4 p
        lane: f32 = load 4 q
        y: f32x16 = splat lane
        minus: f32x16 = fneg x
        z: f32x16 = fma y, minus, x
        store 4 r, z";
    expect(Backend::Avx512, body, "vmovups vfnmadd231ps vmovups");
}

#[test]
fn three_values_take_one_bitwise_instruction() {
    let body = "a: i32x16 = load 4 p
        b: i32x16 = load 4 q
        c: i32x16 = load 4 r
        both: i32x16 = and a, b
        either: i32x16 = or a, b
        third: i32x16 = and either, c
        majority: i32x16 = or both, third
        store 4 p, majority";
    expect(Backend::Avx512, body, "vmovups vmovups vpternlogd vmovups");
}

#[test]
fn a_select_becomes_a_mask() {
    let body = "x: i32x8 = load 4 p
        small: boolx8 = slt x, 9:i32x8
        more: i32x8 = add x, 1
        y: i32x8 = select small, more, x
        store 4 p, y";
    expect(Backend::Avx512, body, "vmovups vpcmpltd vpaddd vmovups");
    expect(Backend::Avx2, body, "vmovups vpbroadcastd vpcmpgtd vpsubd vmovups");
}

/// A loop that multiplies and adds into `chains` sums, each with a constant of its own, and rarely makes a call.
fn chains(chains: usize) -> String {
    let list = |item: &dyn Fn(usize) -> String| (0..chains).map(item).collect::<String>();
    let (firsts, sums) = (list(&|_| ", x".into()), list(&|n| format!(", sum{n}: f32x8")));
    let steps = list(&|n| format!("next{n}: f32x8 = fma x, {n}.5, sum{n}\n"));
    let (nexts, stores) = (list(&|n| format!(", next{n}")), list(&|n| format!("store 4 volatile q, next{n}\n")));
    format!(
        "x: f32x8 = load 4 p
        jump b1(100:i64{firsts})
        b1(count: i64{sums}):
        {steps}
        rare: bool = eq count, 50:i64
        branch rare, b2, b3
        b2 cold:
        ignored: i32 = call_indirect r
        jump b3
        b3:
        left: i64 = sub count, 1
        again: bool = ne left, 0:i64
        branch again, b1(left{nexts}), b4
        b4:
        {stores}
        return"
    )
}

#[test]
fn a_loop_keeps_what_fits_in_registers_and_uses_the_rest_from_memory() {
    for (backend, count, in_memory) in [(Backend::Avx2, 7, 0), (Backend::Avx2, 12, 9), (Backend::Avx512, 15, 0)] {
        let lines = listing(backend, &chains(count));
        let body = first_loop(&lines);
        let others: Vec<&str> = body.iter().map(|line| mnemonic(line)).filter(|&name| name != "vfmadd231ps").collect();
        assert_eq!(others, ["cmp", "je", "lea", "test", "jne"], "\n{}", lines.join("\n"));
        let from_memory = body.iter().filter(|line| mnemonic(line) == "vfmadd231ps" && line.contains('['));
        assert_eq!(from_memory.count(), in_memory, "\n{}", lines.join("\n"));
    }
}

#[test]
fn a_streaming_store_is_tested_for_alignment_and_fenced() {
    let body = "x: f32x16 = load 4 p\nstore 4 streaming q, x";
    expect(Backend::Avx512, body, "vmovups test jne vmovntps jmp vmovups sfence");
}

#[test]
fn bytes_are_summed_in_sixteen_bits() {
    let body = "a: i8x16 = load 1 p
        b: i8x16 = load 1 q
        x: i32x16 = zext a
        y: i32x16 = zext b
        weighted: i32x16 = mul x, 200
        sum: i32x16 = add weighted, y
        scaled: i32x16 = lshr sum, 2
        low: i16x16 = trunc scaled
        store 2 r, low";
    let expected = "vpmovzxbw vpmovzxbw vpmullw vpaddw vpsrlw vmovups";
    expect(Backend::Avx2, body, expected);
    expect(Backend::Avx512, &body.replace("x16", "x32"), expected);
}

#[test]
fn products_of_bytes_are_summed_in_pairs() {
    let body = "zero: i32x16 = load 4 r
        jump b1(zero)
        b1(sum: i32x16):
        a: i8x16 = load 1 p
        b: i8x16 = load 1 q
        x: i32x16 = sext a
        y: i32x16 = sext b
        product: i32x16 = mul x, y
        more: i32x16 = add totalled sum, product
        store 4 r, more
        return";
    let lines = listing(Backend::Avx2, body);
    let products: Vec<&str> = lines.iter().map(|line| mnemonic(line)).filter(|name| name.contains("vpm")).collect();
    assert_eq!(products, ["vpmovsxbw", "vpmovsxbw", "vpmaddwd"], "\n{}", lines.join("\n"));
}

#[test]
fn many_tests_of_one_value_become_a_jump_table_if_they_are_dense() {
    let has_table = |count: i32, step: i32| {
        let case = |n: i32| {
            let (test, taken, next) = (2 * n + 1, 2 * n + 2, 2 * n + 3);
            format!("b{test}:\nis{n}: bool = eq x, {}:i32\nbranch is{n}, b{taken}, b{next}\n", n * step - 3)
                + &format!("b{taken}:\nstore 4 q, {n}:i32\nreturn\n")
        };
        let cases: String = (0..count).map(case).collect();
        let body = format!("x: i32 = load 4 p\njump b1\n{cases}b{}:\nreturn", 2 * count + 1);
        listing(Backend::Avx2, &body).iter().any(|line| line.contains("jmp r"))
    };
    assert_eq!([has_table(12, 2), has_table(4, 1), has_table(12, 100)], [true, false, false]);
}
