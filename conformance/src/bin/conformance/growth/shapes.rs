//! Shapes of generated kernel. The source of each, and the time that it takes to run, are in proportion to its size.

use super::generated::Mode::{self, Checked, Plain, Unoptimised};
use super::generated::{GROUP, Generated, ITEMS, Item, N, mix};

pub type Shape = fn(&mut Generated, u32);

pub const ALL: &[(&str, Shape, &[Mode])] = &[
    ("straight_line", straight_line, &[Plain, Unoptimised]),
    ("long_expression", long_expression, &[Plain]),
    ("loads_and_stores", loads_and_stores, &[Plain, Checked]),
    ("switch", switch, &[Plain, Checked, Unoptimised]),
    ("divergent_ifs", divergent_ifs, &[Plain, Unoptimised]),
    ("else_ifs", else_ifs, &[Plain]),
    ("loop_exits", loop_exits, &[Plain, Checked]),
    ("loops", loops, &[Plain, Checked]),
    ("nested_ifs", nested_ifs, &[Plain]),
    ("nested_loops", nested_loops, &[Plain]),
    ("goto_web", goto_web, &[Plain]),
    ("live_values", live_values, &[Plain]),
    ("variables", variables, &[Plain, Unoptimised]),
    ("arrays", arrays, &[Plain, Checked]),
    ("barriers", barriers, &[Plain]),
    ("conditional_barriers", conditional_barriers, &[Plain, Checked]),
    ("values_across_barriers", values_across_barriers, &[Plain]),
    ("inlined_calls", inlined_calls, &[Plain]),
    ("calls", calls, &[Plain, Checked]),
    ("call_chain", call_chain, &[Plain]),
    ("kernels", kernels, &[Plain, Checked]),
];

const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";
const NOINLINE: &str = "__attribute__((noinline))";

fn straight_line(kernel: &mut Generated, size: u32) {
    for i in 0..size {
        kernel.step(format!("x = x * 3 + (y ^ {i}); y = y * 3 + (x >> 5);"), |item| {
            item.x = mix(item.x, item.y ^ i);
            item.y = mix(item.y, item.x >> 5);
        });
    }
}

fn long_expression(kernel: &mut Generated, size: u32) {
    kernel.line("y = y");
    for i in 0..size {
        kernel.step(format!("+ (x ^ {i})"), |item| item.y = item.y.wrapping_add(item.x ^ i));
    }
    kernel.line(";");
}

/// Each step stores to a new row, and loads from an earlier one.
fn loads_and_stores(kernel: &mut Generated, size: u32) {
    for i in 0..size {
        let (row, earlier) = ((i + 1) * ITEMS, (i / 2 + 1) * ITEMS);
        kernel.line(format!("out[g + {row}] = x ^ in[g + {i}]; x = x * 3 + out[g + {earlier}];"));
        for item in &mut kernel.items {
            kernel.expected.push(item.x ^ item.input(i));
            item.x = mix(item.x, kernel.expected[(item.g + earlier) as usize]);
        }
    }
}

fn choose_case(item: &mut Item, size: u32) {
    let case = item.x % size;
    item.y = item.y.wrapping_mul(case).wrapping_add(item.input(case));
}

fn switch(kernel: &mut Generated, size: u32) {
    kernel.line(format!("switch (x % {size}) {{"));
    (0..size).for_each(|i| kernel.line(format!("case {i}: y = y * {i} + in[g + {i}]; break;")));
    kernel.step("}", |item| choose_case(item, size));
}

fn else_ifs(kernel: &mut Generated, size: u32) {
    (0..size).for_each(|i| kernel.line(format!("if (x % {size} == {i}) y = y * {i} + in[g + {i}]; else")));
    kernel.step("y = 0;", |item| choose_case(item, size));
}

fn divergent_if(kernel: &mut Generated, i: u32) {
    let bit = 16 << (i % 8);
    kernel.step(format!("if (x & {bit}) x = x * 3 + in[g + {i}]; else y = y * 3 + x;"), |item| {
        if item.x & bit != 0 { item.x = mix(item.x, item.input(i)) } else { item.y = mix(item.y, item.x) }
    });
}

fn divergent_ifs(kernel: &mut Generated, size: u32) {
    (0..size).for_each(|i| divergent_if(kernel, i));
}

fn loop_exits(kernel: &mut Generated, size: u32) {
    let mask = 2 * size.next_power_of_two() - 1;
    kernel.line("for (uint k = 0; k < n; k++) {");
    for i in 0..size {
        kernel.line(format!("x = x * 3 + in[g + {i}]; if ((x & {mask}) == {i}) {{ y = {i}; break; }}"));
    }
    kernel.step("}", |item| {
        for i in (0..N).flat_map(|_| 0..size) {
            item.x = mix(item.x, item.input(i));
            if item.x & mask == i {
                item.y = i;
                break;
            }
        }
    });
}

/// Uniform and divergent by turns.
fn loops(kernel: &mut Generated, size: u32) {
    for i in 0..size {
        let bound = if i % 2 == 0 { "n" } else { "(x >> 4 & 3)" };
        kernel.step(format!("for (uint k = 0, end = {bound}; k < end; k++) x = x * 3 + (k ^ {i});"), |item| {
            let end = if i % 2 == 0 { N } else { item.x >> 4 & 3 };
            (0..end).for_each(|k| item.x = mix(item.x, k ^ i));
        });
    }
}

/// The nests are written with `goto`, because braces have a limit to their depth.
fn nested_ifs(kernel: &mut Generated, size: u32) {
    let mask = size.next_power_of_two() - 1;
    (0..size).for_each(|i| kernel.line(format!("if ((x & {mask}) == {i}) goto end{i}; x = x * 3 + in[g + {i}];")));
    (0..size).rev().for_each(|i| kernel.line(format!("y = y * 3 + (x ^ {i}); end{i}:;")));
    kernel.effect(|item| {
        let mut depth = 0;
        while depth < size && item.x & mask != depth {
            item.x = mix(item.x, item.input(depth));
            depth += 1;
        }
        (0..depth).rev().for_each(|i| item.y = mix(item.y, item.x ^ i));
    });
}

fn nested_loops(kernel: &mut Generated, size: u32) {
    kernel.line("uint fuel = n;");
    (0..size).for_each(|i| kernel.line(format!("top{i}: x = x * 3 + (y ^ {i});")));
    for i in (0..size).rev() {
        kernel.line(format!("y = y * 3 + x; if ((y & 48) == 0 && fuel) {{ fuel--; goto top{i}; }}"));
    }
    kernel.effect(|item| {
        let (mut fuel, mut top) = (N, Some(0));
        while let Some(first) = top {
            (first..size).for_each(|i| item.x = mix(item.x, item.y ^ i));
            top = (0..size).rev().find(|_| {
                item.y = mix(item.y, item.x);
                item.y & 48 == 0 && fuel > 0
            });
            fuel = fuel.saturating_sub(1);
        }
    });
}

/// Each block may jump anywhere, so the loops have many entries.
fn goto_web(kernel: &mut Generated, size: u32) {
    let target = |i: u32| (i.wrapping_mul(2_654_435_761) >> 8) % size;
    kernel.line("uint fuel = n;");
    for i in 0..size {
        let jump = format!("if ((x & 48) == 0 && fuel) {{ fuel--; goto at{}; }}", target(i));
        kernel.line(format!("at{i}: x = x * 3 + in[g + {i}]; {jump}"));
    }
    kernel.effect(|item| {
        let (mut at, mut fuel) = (0, N);
        while at < size {
            item.x = mix(item.x, item.input(at));
            (at, fuel) = if item.x & 48 == 0 && fuel > 0 { (target(at), fuel - 1) } else { (at + 1, fuel) };
        }
    });
}

/// Makes `size` values, and uses them all once `between` has written what they must outlive.
fn with_live_values(kernel: &mut Generated, size: u32, between: impl FnOnce(&mut Generated)) {
    let mut states = kernel.items.clone();
    for i in 0..size {
        kernel.step(format!("uint v{i} = x = x * 3 + in[g + {i}];"), |item| item.x = mix(item.x, item.input(i)));
    }
    between(kernel);
    for i in 0..size {
        kernel.step(format!("y = (y ^ v{i}) * 3 + x;"), |item| {
            let state = &mut states[item.g as usize];
            state.x = mix(state.x, state.input(i));
            item.y = mix(item.y ^ state.x, item.x);
        });
    }
}

fn live_values(kernel: &mut Generated, size: u32) {
    with_live_values(kernel, size, |kernel| divergent_ifs(kernel, size));
}

/// Each variable is assigned in a branch of its own, and read at the end.
fn variables(kernel: &mut Generated, size: u32) {
    (0..size).for_each(|i| kernel.line(format!("uint v{i} = {i};")));
    (0..size).for_each(|i| kernel.line(format!("if ((x + {i}) & 16) v{i} = in[g + {i}];")));
    for i in 0..size {
        kernel.step(format!("y = y * 3 + v{i};"), |item| {
            item.y = mix(item.y, if (item.x + i) & 16 != 0 { item.input(i) } else { i });
        });
    }
}

fn arrays(kernel: &mut Generated, size: u32) {
    for i in 0..size {
        kernel.step(format!("uint a{i}[4] = {{x, y, {i}}}; a{i}[y & 3] += x; x = x * 3 + a{i}[x >> 4 & 3];"), |item| {
            let mut array = [item.x, item.y, i, 0];
            array[item.y as usize & 3] = array[item.y as usize & 3].wrapping_add(item.x);
            item.x = mix(item.x, array[item.x as usize >> 4 & 3]);
        });
    }
}

/// `size` exchanges through local memory, each under a condition if it has a period.
fn exchanges(kernel: &mut Generated, size: u32, period: Option<u32>) {
    kernel.line(format!("local uint tile[{GROUP}];"));
    for i in 0..size {
        let condition = period.map_or(String::new(), |period| format!("if ((n + {i}) % {period}) "));
        let read = format!("x = x * 3 + tile[(l + {i}) % {GROUP}];");
        kernel.line(format!("{condition}{{ tile[l] = x + l; {BARRIER} {read} {BARRIER} }}"));
        if period.is_none_or(|period| !(N + i).is_multiple_of(period)) {
            let tiles: Vec<u32> = kernel.items.iter().map(|item| item.x.wrapping_add(item.g % GROUP)).collect();
            kernel.effect(|item| item.x = mix(item.x, tiles[(item.g / GROUP * GROUP + (item.g + i) % GROUP) as usize]));
        }
    }
}

fn barriers(kernel: &mut Generated, size: u32) {
    with_live_values(kernel, size.min(32), |kernel| exchanges(kernel, size, None));
}

fn conditional_barriers(kernel: &mut Generated, size: u32) {
    exchanges(kernel, size, Some(5));
}

fn values_across_barriers(kernel: &mut Generated, size: u32) {
    with_live_values(kernel, size, |kernel| exchanges(kernel, size, None));
}

fn row_of_calls(kernel: &mut Generated, size: u32, attribute: &str) {
    for i in 0..size {
        kernel.define(format!("{attribute} uint f{i}(uint x, uint *y) {{ *y ^= x; return x * 3 + (*y >> 5) + {i}; }}"));
        kernel.step(format!("x = f{i}(x, &y);"), |item| {
            item.y ^= item.x;
            item.x = mix(item.x, (item.y >> 5) + i);
        });
    }
}

fn inlined_calls(kernel: &mut Generated, size: u32) {
    row_of_calls(kernel, size, "");
}

fn calls(kernel: &mut Generated, size: u32) {
    row_of_calls(kernel, size, NOINLINE);
}

fn call_chain(kernel: &mut Generated, size: u32) {
    kernel.define(format!("{NOINLINE} uint f0(uint x) {{ return x + get_global_id(0); }}"));
    kernel.step(format!("x = f{size}(x);"), |item| item.x += item.g);
    for i in 0..size {
        kernel.define(format!("{NOINLINE} uint f{}(uint x) {{ return f{i}(x) * 3 + {i}; }}", i + 1));
        kernel.effect(|item| item.x = mix(item.x, i));
    }
}

/// Each has a table and a function of its own, and is launched.
fn kernels(program: &mut Generated, size: u32) {
    for i in 0..size {
        program.define(format!("constant uint table{i}[4] = {{1, 2, 3, {i}}};"));
        program.define(format!("uint look{i}(uint at) {{ return table{i}[at & 3]; }}"));
        program.later_kernel(&format!("look{i}(g)"), |g| [1, 2, 3, i][g as usize & 3]);
    }
}
