//! Kernels that stress widening, each against values worked out on the host, on every back end and at several widths.

mod barriers;
mod control;
mod launches;
mod loops;
mod measuring;
mod memory;
mod pointers;
mod strips;
mod waiting;

use ferrocl_conformance::prelude::*;

/// The input has this many numbers for each work-item.
const INPUTS_PER_ITEM: usize = 8;

/// One work-item of a launch in one dimension.
#[derive(Clone, Copy)]
struct Item<'a> {
    /// Numbers from 0 to 99.
    input: &'a [i32],
    i: usize,
    n: usize,
    /// The local id and the group's size.
    l: usize,
    g: usize,
}

impl Item<'_> {
    fn x(&self) -> i32 {
        self.input[self.i]
    }

    /// The inputs of the item's group.
    fn group(&self) -> &[i32] {
        &self.input[self.i - self.l..][..self.g]
    }
}

fn at_every_width(body: fn()) {
    on_every_backend(body);
    for width in ["4", "64"] {
        in_child(&[("FERROCL_WIDTH", width)], body).passed();
    }
}

fn input(count: usize) -> Vec<i32> {
    (0..count as u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 9) as i32 % 100).collect()
}

/// Runs `body`, which has `in`, `x` and the ids of `Item` and sets `out[i]`, in groups that fill vectors and in groups
/// that do not. `out` starts as 0. `helpers` go before the kernel.
#[track_caller]
fn check_with(helpers: &str, body: &str, expected: impl Fn(Item) -> i32) {
    let session = session();
    let source = format!(
        "{helpers}
        kernel void run(global const int *in, global int *out) {{
            int i = get_global_id(0), n = get_global_size(0), l = get_local_id(0), g = get_local_size(0), x = in[i];
            {body}
        }}"
    );
    let kernel = session.kernel(&source, "run").unwrap();
    for (n, g) in [(256, 128), (111, 37)] {
        let input = &input(n * INPUTS_PER_ITEM);
        let output = session.zeroed::<i32>(n).unwrap();
        session.run(&kernel, Grid::new(&[n]).group(&[g]), &[&session.buffer(input).unwrap(), &output]).unwrap();
        let expected: Vec<i32> = (0..n).map(|i| expected(Item { input, i, n, l: i % g, g })).collect();
        assert_eq!(session.read(&output).unwrap(), expected, "in groups of {g}: {body}");
    }
}

#[track_caller]
fn check(body: &str, expected: impl Fn(Item) -> i32) {
    check_with("", body, expected);
}
