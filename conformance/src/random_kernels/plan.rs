//! What a seed decides before any code is written: the launch, the buffers and the types in use.

use clc_backend::{CheckKind, CheckKinds};

use super::later::Features;
use super::types::{Kind, Type};
use crate::Random;

/// Four for each kind of atomic operation.
pub(super) const ATOMIC_CELLS: usize = 4 * ATOMICS.len();
/// Two more are for tickets.
pub(super) const COUNTERS: usize = ATOMIC_CELLS + 2;
/// One set of locks, with what they guard. `locks` has two sets, and then two cells for each group.
pub(super) const LOCK_CELLS: usize = 12;
/// The buffers whose contents are compared. One more, `links`, holds addresses and whatever else may differ.
pub(super) const COMPARED: [&str; 10] =
    ["in0", "in1", "out0", "out1", "hashes", "counters", "records", "lines", "rows", "locks"];
/// The elements that each work-item has in `lines` and in `rows`.
pub(super) const ROW: usize = 200;
/// Each gives the same result in any order.
pub(super) const ATOMICS: [&str; 5] = ["add", "xor", "max", "or", "sub"];

const INEXACT_OPTIONS: [&str; 5] =
    ["", "-cl-mad-enable", "-cl-unsafe-math-optimizations", "-cl-fast-relaxed-math", "-cl-fast-relaxed-math"];

/// A buffer with `fields` elements for each work-item.
#[derive(Clone, Copy)]
pub(super) struct Table {
    pub ty: Type,
    pub fields: usize,
    pub layout: Layout,
    /// The bytes before the first element.
    pub skew: usize,
}

impl Table {
    /// Where one of a work-item's own fields is.
    pub fn own_index(self, field: &str) -> String {
        let fields = self.fields;
        match self.layout {
            Layout::Reversed => format!("(n - 1 - id) * {fields} + {field}"),
            Layout::Shuffled => format!("(id & 1 ? n - 1 - id / 2 : id / 2) * {fields} + {field}"),
            _ if fields == 1 => "id".into(),
            Layout::Records => format!("id * {fields} + {field}"),
            Layout::Columns => format!("{field} * n + id"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// An item's fields are together.
    Records,
    /// Each field is an array.
    Columns,
    Reversed,
    /// Records in an order that has no stride.
    Shuffled,
}

/// The kernel's arguments are the buffers, `n`, `knob` and `far`.
pub(super) struct Plan {
    pub features: Features,
    pub dimensions: usize,
    pub global: [usize; 3],
    pub local: [usize; 3],
    pub offset: [usize; 3],
    /// The items from this one on own no memory.
    pub n: usize,
    pub knob: i32,
    /// How many elements a pointer strays.
    pub far: i64,
    pub inputs: [Table; 2],
    pub outputs: [Table; 2],
    /// The types of variables. The first is an `int` or a `uint`.
    pub palette: Vec<Type>,
    /// Those of a packed record's `wide` and `narrow[2]`, which follow one byte.
    pub record_types: [Type; 2],
    /// Those of `lines` and `rows`.
    pub sweep_types: [Type; 2],
    pub has_sweeps: bool,
    /// Each work-item has a column of `lines` and `rows`, and not a row.
    pub sweeps_columns: bool,
    /// If it has maths functions and lets products be fused: its further build options. No other code gives the same
    /// bits then, but every candidate of one back end must.
    pub inexact: Option<&'static str>,
    pub has_constant_input: bool,
    pub has_barriers: bool,
    pub has_locks: bool,
    /// Work-item functions are asked through functions that are not inlined.
    pub asks_in_calls: bool,
    pub is_unaligned: bool,
    /// Pointers stray, and pass through integers and memory.
    pub strays: bool,
    /// Some stray from one buffer into another, which the checks would report.
    pub crosses_buffers: bool,
    /// Otherwise it is built with `-cl-opt-disable`.
    pub is_optimised: bool,
    /// Each access tests `id < n`, rather than the kernel at its start.
    pub guards_accesses: bool,
    /// Both outputs are one buffer.
    pub outputs_overlap: bool,
    /// A bit for each buffer that the compiler is told is too large for 32-bit offsets.
    pub huge_buffers: u64,
    /// The kernel is first compiled for so many other launches that this one gets generic code.
    pub runs_generic_code: bool,
    data_seed: u64,
}

impl Plan {
    pub fn new(random: &mut Random, mut features: Features) -> Self {
        let dimensions = random.pick(&[1, 1, 1, 2, 2, 3]);
        let [asks_in_calls, is_unaligned, strays, has_locks, has_sweeps] =
            [5, 5, 5, 12, 4].map(|count| random.one_in(count));
        let mut local = [random.pick(&[1, 2, 3, 4, 5, 7, 8, 12, 16, 16, 17, 24, 32, 32, 33, 64, 64, 100]), 1, 1];
        if asks_in_calls && random.one_in(2) {
            // Several of these groups share a vector.
            local[0] = random.pick(&[1, 2, 4, 4, 8]);
        }
        let sweeps_columns = has_sweeps && random.one_in(3);
        if has_sweeps && !sweeps_columns {
            local[0] = random.pick(&[1, 1, 2, 3, local[0].min(33)]);
        }
        let (mut global, mut offset) = ([1; 3], [0; 3]);
        let most_items = if has_sweeps && !sweeps_columns { 33 } else { 128 };
        let has_offsets = random.one_in(4);
        for axis in 0..dimensions {
            if axis > 0 {
                local[axis] = random.pick(&[1, 2, 3, 4, 8, 16]).min(most_items / local.iter().product::<usize>());
            }
            global[axis] =
                local[axis] * if dimensions == 1 { random.pick(&[1, 2, 3, 5, 9]) } else { 1 + random.below(3) };
            offset[axis] = if has_offsets { random.pick(&[0, 1, 5, 64, 1001, (1 << 31) - 9, 1 << 33]) } else { 0 };
        }
        if has_locks {
            // The lanes of a sub-group need not let each other run, and the locks count on whole groups.
            (features.sub_group_size, features.shortfall) = (None, None);
        }
        if sweeps_columns {
            (features.sub_group_size, features.collectives) = (None, false);
        }
        for (axis, shortfall) in features.shortfall.into_iter().flatten().enumerate() {
            global[axis] -= shortfall % local[axis];
        }
        let items: usize = global.iter().product();
        let n = if random.one_in(2) { items } else { items - random.below(items.min(40)) };
        let mut palette =
            vec![random.pick(&[Type::INT, Type::UINT]), Type::random_scalar(random), Type::random_scalar(random)];
        let inexact = random.one_in(6).then(|| random.pick(&INEXACT_OPTIONS));
        if inexact.is_some() {
            palette[1] = Type { kind: Kind::Float, bits: random.pick(&[32, 32, 64]), lanes: 1 };
        } else if random.one_in(5) {
            palette[1..].fill_with(|| Type::random_narrow(random));
        }
        if let Some(place) = features.half {
            palette[place] = Type { kind: Kind::Float, bits: 16, lanes: 1 };
        }
        let sweep_types = [(); 2].map(|()| random.pick(&palette));
        match random.below(12) {
            0..=2 => palette[2].lanes = random.pick(&[2, 3, 4, 4]),
            3 => {
                let lanes = random.pick(&[4, 8, 8, 16]);
                palette[1..].iter_mut().for_each(|ty| ty.lanes = lanes);
            }
            _ => {}
        }
        let mut table = || Table {
            ty: random.pick(&palette),
            fields: random.pick(&[1, 1, 1, 1, 2, 2, 3, 4, 4, 8, 16]),
            layout: random.pick(&[
                Layout::Records,
                Layout::Records,
                Layout::Columns,
                Layout::Reversed,
                Layout::Shuffled,
            ]),
            skew: if is_unaligned { random.pick(&[0, 1, 1, 2, 3, 4, 7, 9]) } else { 0 },
        };
        let (inputs, mut outputs) = ([table(), table()], [table(), table()]);
        let [outputs_overlap, runs_generic_code] = [8, 120].map(|count| random.one_in(count));
        // That takes 14 variants, and one whose values have so many lanes may need seconds.
        let is_vast = palette.iter().any(|ty| ty.lanes * features.sub_group_size.unwrap_or(1) > 256);
        let runs_generic_code = runs_generic_code && !is_vast;
        let huge_buffers = if random.one_in(6) { random.bits() } else { 0 };
        if outputs_overlap {
            outputs[1] = outputs[0];
        }
        let has_barriers = (random.one_in(3) && !sweeps_columns) || features.cooperates();
        let guards_accesses = n < items && (has_barriers || random.one_in(3));
        let (knob, data_seed) = (random.below(12) as i32 - 2, random.bits());
        // Near the ends of the ranges of `int` and `uint`, in bytes or in elements, and well past them.
        let far =
            random.pick(&[1 << 28, 1 << 29, 600_000_020, 1 << 30, 2_000_000_000, 1 << 31, 3 << 30, 1 << 32, 1 << 40])
                - 20;
        let mut integer = |bits: &[usize], lanes: &[usize]| Type {
            kind: random.pick(&[Kind::Signed, Kind::Unsigned]),
            bits: random.pick(bits),
            lanes: random.pick(lanes),
        };
        let record_types = [integer(&[32, 32, 64], &[1, 1, 1, 2, 4]), integer(&[16, 32], &[1])];
        Self {
            features,
            far,
            record_types,
            sweep_types,
            has_sweeps,
            sweeps_columns,
            inexact,
            has_constant_input: random.one_in(3),
            has_locks,
            asks_in_calls,
            is_unaligned,
            strays,
            crosses_buffers: strays && random.one_in(3),
            is_optimised: !random.one_in(8),
            dimensions,
            global,
            local,
            offset,
            n,
            knob,
            inputs,
            outputs,
            palette,
            has_barriers,
            guards_accesses,
            outputs_overlap,
            huge_buffers,
            runs_generic_code,
            data_seed,
        }
    }

    /// Every check that the kernel should pass.
    pub fn checks(&self) -> CheckKinds {
        // A buffer that only claims to be huge has no room for its marks.
        let kinds = CheckKinds::NONE.with(CheckKind::Unset).with(if self.huge_buffers == 0 {
            CheckKind::Races
        } else {
            CheckKind::Bounds
        });
        if self.is_unaligned { kinds } else { kinds.with(CheckKind::Alignment) }
    }

    pub fn group_items(&self) -> usize {
        self.local.iter().product()
    }

    /// An `int` expression for the items that this group has.
    pub fn items_here(&self) -> String {
        match self.features.shortfall {
            Some(_) => "(int)(get_local_size(0) * get_local_size(1) * get_local_size(2))".into(),
            None => self.group_items().to_string(),
        }
    }

    /// The cell after those of `locks`, which is set if a collective function gives a wrong result.
    pub fn alarm_cell(&self) -> usize {
        2 * LOCK_CELLS + 2 * self.global.iter().product::<usize>() / self.group_items()
    }

    /// The cell after that, which holds a `float`.
    pub fn tally_cell(&self) -> usize {
        self.alarm_cell() + 1
    }

    pub fn record_bytes(&self) -> usize {
        1 + self.record_types[0].bytes() + 2 * self.record_types[1].bytes()
    }

    /// The contents of each buffer before the launch.
    pub fn buffers(&self) -> Vec<Vec<u8>> {
        let mut random = Random::new(self.data_seed);
        let mut filled = |(ty, skew): (Type, usize), count: usize| {
            // Runs of equal values make masks that are full, empty and mixed.
            let run = random.pick(&[1, 1, 8, 40]);
            let (mut bytes, mut bits) = (vec![0x5a; skew], 0);
            for lane in 0..count * ty.lanes.next_power_of_two() {
                if random.one_in(run) || lane == 0 {
                    bits = element(&mut random, ty);
                }
                bytes.extend_from_slice(&bits.to_le_bytes()[..ty.bits / 8]);
            }
            bytes
        };
        let items: usize = self.global.iter().product();
        let tables = self.inputs.iter().chain(&self.outputs).map(|table| self.n * table.fields);
        let counts = tables.chain([self.n, COUNTERS, if self.is_unaligned { items * self.record_bytes() } else { 1 }]);
        let counts = counts.chain([if self.has_sweeps { self.n * ROW } else { 1 }; 2]);
        let lock_cells = if self.features.any() { self.tally_cell() + 1 } else { self.alarm_cell() };
        let zeroed = [4 * lock_cells, 8 * items].map(|bytes| vec![0; bytes]);
        counts.enumerate().map(|(index, count)| filled(self.elements(index), count)).chain(zeroed).collect()
    }

    /// The type of a buffer's elements, and the bytes before the first.
    pub fn elements(&self, index: usize) -> (Type, usize) {
        let ty = match COMPARED[index] {
            "records" => Type { bits: 8, ..Type::UINT },
            "lines" => self.sweep_types[0],
            "rows" => self.sweep_types[1],
            _ => Type::UINT,
        };
        self.inputs.iter().chain(&self.outputs).nth(index).map_or((ty, 0), |table| (table.ty, table.skew))
    }
}

fn element(random: &mut Random, ty: Type) -> u64 {
    let number = (random.below(4001) as f64 - 2000.0) / random.pick(&[1.0, 7.0, 300.0]);
    match (ty.is_float(), ty.bits) {
        (true, 16) => half::f16::from_f64(number).to_bits().into(),
        (true, 32) => (number as f32).to_bits().into(),
        (true, _) => number.to_bits(),
        _ if random.one_in(2) => random.bits(),
        _ => (random.below(12) as u64).wrapping_sub(3),
    }
}
