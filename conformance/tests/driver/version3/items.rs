//! A model of a launch, and a kernel around statements that give each work-item one number.

use super::*;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub global: &'static [usize],
    pub group: &'static [usize],
    pub offset: &'static [usize],
}

pub const fn shape(global: &'static [usize], group: &'static [usize]) -> Shape {
    Shape { global, group, offset: &[0; 3] }
}

/// Groups that fill vectors, and groups that do not.
pub const ROWS: [Shape; 2] = [shape(&[128], &[64]), shape(&[74], &[37])];

/// One work-item. Each array has three dimensions, whatever the launch has.
#[derive(Clone, Default)]
pub struct Item {
    /// The linear global id and the linear local id.
    pub i: usize,
    pub l: usize,
    /// A number from 0 to 99.
    pub x: i64,
    /// The global id, less the offset.
    pub at: [usize; 3],
    pub global: [usize; 3],
    pub enqueued: [usize; 3],
    pub offset: [usize; 3],
    pub local_size: [usize; 3],
    pub dimensions: usize,
    /// Each `x` of its group, by linear local id.
    pub group: Vec<i64>,
}

impl Shape {
    fn items(self) -> Vec<Item> {
        let padded = |sizes: &[usize], filler| [0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(filler));
        let (global, enqueued, offset) = (padded(self.global, 1), padded(self.group, 1), padded(self.offset, 0));
        let position = |linear: usize, [x, y, _]: [usize; 3]| [linear % x, linear / x % y, linear / x / y];
        let linear = |at: [usize; 3], [x, y, _]: [usize; 3]| (at[2] * y + at[1]) * x + at[0];
        let input = |i: usize| i64::from((i as u32).wrapping_mul(2_654_435_761) >> 9) % 100;
        let item = |i| {
            let at = position(i, global);
            let corner = [0, 1, 2].map(|axis| at[axis] / enqueued[axis] * enqueued[axis]);
            let local_size = [0, 1, 2].map(|axis| enqueued[axis].min(global[axis] - corner[axis]));
            let member = |l| input(linear(corner, global) + linear(position(l, local_size), global));
            let group = (0..local_size.iter().product()).map(member).collect();
            let l = linear([0, 1, 2].map(|axis| at[axis] - corner[axis]), local_size);
            Item { i, l, x: input(i), at, global, enqueued, offset, local_size, dimensions: self.global.len(), group }
        };
        (0..global.iter().product()).map(item).collect()
    }
}

/// Statements that set `r`, which starts as 0, and the value that they must give it.
pub type Case<'a> = (&'a str, &'a dyn Fn(&Item) -> i64);

/// Runs the cases in turn in one kernel, optimised and not, which `prelude` goes before. They have `i`, `l` and `x` as in
/// `Item`, and an `int` of their own in each space: `mine`, `tile[l]` and `cells[i]`, which start as 1000, 2000 and 3000
/// more than `x`.
#[track_caller]
pub fn check(prelude: &str, shapes: &[Shape], cases: &[Case]) {
    let block = |(number, (text, _)): (usize, &Case)| {
        let fill = if text.contains("tile") || text.contains("ANY") { "tile[l] = 2000 + x;" } else { "" };
        format!(
            "{{ long r = 0; int mine = 1000 + x; cells[i] = 3000 + x; {fill}\n{text}\nout[{number} * n + i] = r; }}\n"
        )
    };
    let source = format!(
        "{prelude}
        kernel void run(global const long *in, global int *cells, global long *out, int n) {{
            local int tile[256];
            int i = get_global_linear_id(), l = get_local_linear_id(), x = in[i];
            {}
        }}",
        String::from_iter(cases.iter().enumerate().map(block))
    );
    let session = session();
    for options in OPTIMISED_OR_NOT {
        let kernel = session.build(&source, options).unwrap().kernel("run").unwrap();
        // Unoptimised code is slow to make, and hardly depends on the launch.
        for shape in &shapes[if options == CL3 { 0 } else { shapes.len() - 1 }..] {
            let items = shape.items();
            let input = session.buffer(&Vec::from_iter(items.iter().map(|item| item.x))).unwrap();
            let cells = session.zeroed::<i32>(items.len()).unwrap();
            let out = session.zeroed::<i64>(items.len() * cases.len()).unwrap();
            let grid = Grid::new(shape.global).group(shape.group).offset(shape.offset);
            session.run(&kernel, grid, &[&input, &cells, &out, &(items.len() as i32)]).unwrap();
            for ((text, expected), results) in cases.iter().zip(session.read(&out).unwrap().chunks(items.len())) {
                assert_eq!(results, Vec::from_iter(items.iter().map(expected)), "{shape:?}, {options}: {text}");
            }
        }
    }
}

/// Gives each case a program of its own, so that what the compiler proves of it does not depend on the others.
#[track_caller]
pub fn check_apart(prelude: &str, cases: &[Case]) {
    for &case in cases {
        check(prelude, &ROWS[1..], &[case]);
    }
}
