//! Code that would explode if it were inlined or unrolled whole.

use std::fmt::Write;

use super::OPTIONS;
use crate::analysis::uses::size;
use crate::{FuncId, Kernel, Module, Optimised, TooLarge, optimise, oversized_kernels, parse_module};

fn optimise_first(module: &Module) -> Result<Optimised, TooLarge> {
    optimise(module, module.functions.values().next().unwrap().clone(), &OPTIONS)
}

#[test]
fn a_barrier_behind_exponentially_many_calls_is_refused() {
    let mut text = String::new();
    for next in 1..=60 {
        writeln!(text, "fn twice {{\nb0:\ncall f{next}\ncall f{next}\nreturn\n}}").unwrap();
    }
    text += "fn wait {\nb0:\nbarrier\nreturn\n}";
    assert!(optimise_first(&parse_module(&text).unwrap()).is_err());
}

#[test]
fn a_build_can_tell_which_kernels_are_too_large() {
    let mut text = "fn large {\nb0:\ncall f3\nreturn\n}\nfn small {\nb0:\ncall f20\nreturn\n}\n".to_owned();
    text += "fn folded {\nb0:\nbranch 0:bool, b1, b2\nb1:\ncall f3\nreturn\nb2:\nreturn\n}\n";
    for next in 4..=26 {
        writeln!(text, "fn twice {{\nb0:\ncall f{next}\ncall f{next}\nreturn\n}}").unwrap();
    }
    text += "fn wait {\nb0:\nbarrier\nreturn\n}";
    let mut module = parse_module(&text).unwrap();
    module.kernels.extend((0..3).map(|index| Kernel {
        name: String::new(),
        symbol: None,
        function: FuncId::from_u32(index),
        parameters: Vec::new(),
        required_group_size: None,
        required_sub_group_size: None,
        allows_partial_groups: false,
        attributes: String::new(),
        optimise: true,
        is_debugged: false,
        is_constructor: false,
        flush_denormals: false,
    }));
    assert_eq!(oversized_kernels(&module), [0]);
    let is_refused = |kernel: &Kernel| optimise(&module, module.functions[kernel.function].clone(), &OPTIONS).is_err();
    assert_eq!(module.kernels.iter().map(is_refused).collect::<Vec<bool>>(), [true, false, false]);
}

#[test]
fn a_long_chain_of_calls_needs_no_stack() {
    let mut text = String::new();
    for next in 1..=3000 {
        writeln!(text, "fn link -> i32 {{\nb0(x: i32):\ny: i32 = add x, 1\nz: i32 = call f{next} y\nreturn z\n}}")
            .unwrap();
    }
    text += "fn last -> i32 {\nb0(x: i32):\nreturn x\n}";
    let run = move || optimise_first(&parse_module(&text).unwrap()).unwrap().kernel.to_string();
    let kernel = std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap();
    assert!(kernel.contains(", 3000\n") && !kernel.contains("call"), "{kernel}");
}

#[test]
fn nested_requests_to_unroll_stay_within_the_budget() {
    const DEPTH: usize = 12;
    let mut text = "fn nest {\nentry(p: global):\njump head0(0)\n".to_owned();
    for level in 0..DEPTH {
        let inner = if level + 1 < DEPTH { format!("head{}(0)", level + 1) } else { format!("latch{level}") };
        let outer = level.checked_sub(1).map_or("end".to_owned(), |outer| format!("latch{outer}"));
        writeln!(text, "head{level}(i{level}: i32) unroll fully:\nc{level}: bool = slt i{level}, 8:i32").unwrap();
        writeln!(text, "branch c{level}, {inner}, {outer}\nlatch{level}:\nstore 4 volatile p, i{level}").unwrap();
        writeln!(text, "n{level}: i32 = add i{level}, 1\njump head{level}(n{level})").unwrap();
    }
    text += "end:\nreturn\n}";
    let kernel = optimise_first(&parse_module(&text).unwrap()).unwrap().kernel;
    assert!((512..100_000).contains(&size(&kernel, &kernel.reverse_postorder())));
}

#[test]
fn many_values_times_many_exits_do_not_swell_a_function() {
    const COUNT: usize = 600;
    let mut text = "fn exits {\nentry(p: global):\njump head\nhead:\n".to_owned();
    (0..COUNT).for_each(|n| writeln!(text, "x{n}: i32 = load 4 volatile p").unwrap());
    for n in 0..COUNT {
        writeln!(
            text,
            "y{n}: i32 = load 4 volatile p\nc{n}: bool = eq y{n}, 0:i32\nbranch c{n}, end, next{n}\nnext{n}:"
        )
        .unwrap();
    }
    text += "jump head\nend:\n";
    (0..COUNT).for_each(|n| writeln!(text, "store 4 volatile p, x{n}").unwrap());
    let mut kernel = optimise_first(&parse_module(&(text + "return\n}")).unwrap()).unwrap().kernel;
    crate::passes::canonicalise_loops(&mut kernel);
    let arguments: usize = kernel.reverse_postorder().iter().map(|&block| kernel[block].params.len()).sum();
    assert!(arguments < COUNT * COUNT / 6, "{arguments}");
}
