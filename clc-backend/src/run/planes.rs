//! The memory that follows one launch's accesses. Only the taints of buffers outlast it, and the runtime keeps those.

use std::ops::Range;

use clc_ir::{AddressSpace, Kernel, ParameterKind};
use rustc_hash::FxHashMap;
use system::Pages;

use super::Host;
use crate::base::{CheckKind, Launch};
use crate::lower::check::{Instrumented, Object, Planes, STRETCH_BYTES, unset_byte};

/// Each plane starts a little later in the cache's sets than the one before.
const STAGGER: usize = 320;
const HUGE_FROM_BYTES: usize = 4 << 20;
const MOST_STRETCHES: usize = 1024;

pub(super) struct LaunchPlanes {
    /// For each object, and then each stretch. Generated code has its address, so it has room for all from the start.
    pub table: Vec<Planes>,
    memory: Pages,
    /// The taints of `local` objects, with what they start as in each group.
    local_taints: Vec<(Range<usize>, u8)>,
    /// The index of each buffer argument whose use is recorded, and where its two planes lie.
    touched: Vec<(usize, [Range<usize>; 2])>,
    /// The number and the marks of each stretch, by its address.
    stretches: FxHashMap<u64, (u64, Pages)>,
}

/// Hands out offsets. None is 0, so that can stand for no plane.
struct Room(usize);

impl Room {
    fn take(&mut self, bytes: usize) -> Range<usize> {
        let start = self.0.next_multiple_of(64) + STAGGER;
        self.0 = start + bytes;
        start..self.0
    }

    /// Gives the offset of the first, and their pitch.
    fn take_marks(&mut self, bytes: u64, granule: u32) -> (u64, u64) {
        let [first, second, _] = [(); 3].map(|()| self.take(8 * bytes.div_ceil(granule.into()) as usize).start);
        (first as u64, (second - first) as u64)
    }
}

impl LaunchPlanes {
    pub fn new(code: &Instrumented, kernel: &Kernel, launch: &Launch, host: &dyn Host) -> Option<Self> {
        let (mut room, mut table) = (Room(0), vec![Planes::default(); code.objects.all.len()]);
        let (mut local_taints, mut touched, mut buffers) = (Vec::new(), Vec::new(), Vec::new());
        for (number, object) in code.objects.all.iter().enumerate() {
            let bytes = match *object {
                Object::Argument { index, space: AddressSpace::Local } => launch.extents[index].bytes,
                Object::Variable { bytes, declared_in: AddressSpace::Local, .. } => bytes.into(),
                Object::Variable { bytes, declared_in: space @ AddressSpace::Global, .. }
                    if code.kinds.has(CheckKind::Races) =>
                {
                    (table[number].marks, table[number].marks_pitch) =
                        room.take_marks(bytes.into(), code.granules.bytes(space));
                    continue;
                }
                Object::Argument { index, .. }
                    if matches!(kernel.parameters[index].kind, ParameterKind::Pointer(_)) =>
                {
                    buffers.extend((launch.extents[index].start != 0).then_some((number, index)));
                    continue;
                }
                Object::Special | Object::Argument { .. } | Object::Variable { .. } | Object::Unset { .. } => continue,
            };
            if code.kinds.has(CheckKind::Races) {
                (table[number].marks, table[number].marks_pitch) =
                    room.take_marks(bytes, code.granules.bytes(AddressSpace::Local));
            }
            if code.kinds.has(CheckKind::Unset) {
                let taints = room.take(bytes as usize);
                table[number].taints = taints.start as u64;
                local_taints.push((taints, unset_byte(number as u64)));
            }
        }
        if code.kinds.has(CheckKind::Races) {
            share_marks(code, kernel, launch, &mut buffers, &mut room, &mut table);
        }
        for &(number, index) in buffers.iter().filter(|_| code.kinds.has(CheckKind::Host) && host.wants_footprints()) {
            let planes = [(); 2].map(|()| room.take(launch.extents[index].bytes as usize));
            table[number].touched = planes.each_ref().map(|plane| plane.start as u64);
            touched.push((index, planes));
        }

        let memory = Pages::new(room.0.max(1))?;
        if room.0 >= HUGE_FROM_BYTES {
            memory.prefer_huge();
        }
        let start = memory.address() as u64;
        for Planes { marks, taints, touched: [read, written], .. } in &mut table {
            [marks, taints, read, written]
                .into_iter()
                .filter(|offset| **offset != 0)
                .for_each(|offset| *offset += start);
        }
        buffers.iter().for_each(|&(number, index)| table[number].taints = host.taints_of(index));
        table.reserve(MOST_STRETCHES);
        Some(Self { table, memory, local_taints, touched, stretches: FxHashMap::default() })
    }

    /// The number of the stretch that has these bytes, unless they cannot be followed.
    pub fn stretch_of(&mut self, address: u64, bytes: u32, granule: u32) -> Option<u64> {
        let start =
            Some(address & !(STRETCH_BYTES - 1)).filter(|start| address - start + u64::from(bytes) <= STRETCH_BYTES)?;
        if self.stretches.len() < MOST_STRETCHES && !self.stretches.contains_key(&start) {
            let mut room = Room(0);
            let (marks, marks_pitch) = room.take_marks(STRETCH_BYTES, granule);
            let memory = Pages::new(room.0)?;
            self.table.push(Planes { marks: memory.address() as u64 + marks, marks_pitch, ..Planes::default() });
            self.stretches.insert(start, (self.table.len() as u64 - 1, memory));
        }
        self.stretches.get(&start).map(|&(number, _)| number)
    }

    pub fn start_of_stretch(&self, number: u64) -> Option<u64> {
        self.stretches.iter().find(|(_, stretch)| stretch.0 == number).map(|(&start, _)| start)
    }

    pub fn begin_group(&mut self) {
        self.local_taints.iter().for_each(|(taints, unset)| self.memory.part(taints.clone()).fill(*unset));
    }

    pub fn report_footprints(&mut self, host: &dyn Host) {
        for (index, planes) in &self.touched {
            host.footprint(*index, planes.each_ref().map(|plane| runs_of_ones(self.memory.part(plane.clone()))));
        }
    }
}

/// Arguments that overlap share their marks. Those that are only read, with no other argument to write them, have none.
fn share_marks(
    code: &Instrumented,
    kernel: &Kernel,
    launch: &Launch,
    buffers: &mut [(usize, usize)],
    room: &mut Room,
    table: &mut [Planes],
) {
    let (extent, granule) = (|index: usize| launch.extents[index], code.granules.bytes(AddressSpace::Global));
    buffers.sort_by_key(|&(_, index)| extent(index).start);
    let mut rest = &buffers[..];
    while let Some(&(_, first)) = rest.first() {
        let (start, mut end) = (extent(first).start, extent(first).start + 1);
        let overlaps = |&&(_, index): &&(usize, usize)| {
            let is_near = extent(index).start < end;
            end = if is_near { end.max(extent(index).start + extent(index).bytes) } else { end };
            is_near
        };
        let cluster;
        (cluster, rest) = rest.split_at(rest.iter().take_while(overlaps).count());
        let is_written = |&(_, index): &(usize, usize)| {
            let parameter = &kernel.parameters[index];
            parameter.kind == ParameterKind::Pointer(AddressSpace::Global)
                && !parameter.is_const
                && !extent(index).read_only
        };
        if cluster.iter().any(is_written) {
            let (marks, pitch) = room.take_marks(end - start, granule);
            for &(number, index) in cluster {
                table[number].marks = marks + (extent(index).start - start) / u64::from(granule) * 8;
                table[number].marks_pitch = pitch;
            }
        }
    }
}

/// Each byte is 0 or all ones.
fn runs_of_ones(bytes: &[u8]) -> Vec<Range<usize>> {
    const BLOCK: usize = 256;
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (block, start) in bytes.chunks(BLOCK).zip((0..).step_by(BLOCK)).filter(|(block, _)| *block != &[0; BLOCK][..]) {
        let mut at = start;
        for alike in block.chunk_by(|a, b| a == b) {
            match runs.last_mut() {
                _ if alike[0] == 0 => {}
                Some(last) if last.end == at => last.end += alike.len(),
                _ => runs.push(at..at + alike.len()),
            }
            at += alike.len();
        }
    }
    runs
}
