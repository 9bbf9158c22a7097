//! What generated code finds through its two pointers: the launch's context, and a thread's scratch memory.

use std::mem::offset_of;

use clc_ir::{AddressSpace, Builder, Op, Query, Type, Value};

/// Local memory is read, and written back, in whole vectors even where some lanes are inactive. This much room at either
/// end of the scratch memory keeps that inside it.
pub(crate) const MARGIN: usize = 8192;

/// A private pointer is an offset into a work-item's memory. No variable is at offset 0, which is the null pointer.
pub(crate) const FIRST_PRIVATE_OFFSET: u64 = 8;

/// The number of the barrier that a work-item waits at, once it has returned. It sorts after all the others.
pub(crate) const FINISHED: u32 = u32::MAX;

/// Sizes and offsets are in the order of the variant's axes: the lanes run along the first.
#[repr(C)]
pub(crate) struct Context {
    pub global_size: [u64; 3],
    pub global_offset: [u64; 3],
    pub local_size: [u64; 3],
    pub group_count: [u64; 3],
    /// Of a whole block, if the walk is by blocks.
    pub block_rows: u64,
    pub dimensions: u32,
    pub arguments: *const u8,
    /// The answers to `Query::Limit`, for checked code.
    pub limits: *const u64,
    /// Those to `Query::Whole`, for a part of a launch.
    pub whole: *const u64,
    /// Where the memory of `local` arguments starts.
    pub local_arguments: *mut u8,
    pub private_memory: *mut u8,
    /// Opaque to generated code, which only hands it to the two functions below.
    pub host: *const (),
    /// Takes the number of an `Op::HostCall`, its cells and their count.
    pub call_host: unsafe extern "C" fn(*const (), u64, *const u64, u64) -> i32,
    /// Takes the barrier that each work-item waits at, the length of a row of those, and the group's id.
    pub report_divergence: unsafe extern "C" fn(*const (), *const u32, u64, u64, u64, u64) -> i32,
}

/// The pointers that every generated function has.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub context: Value,
    pub scratch: Value,
}

impl Frame {
    pub const CONTEXT: Type = Type::ptr(AddressSpace::Constant);
    pub const SCRATCH: Type = Type::ptr(AddressSpace::Private);

    pub fn context_field(self, builder: &mut Builder, offset: usize, ty: Type) -> Value {
        let field = builder.ptr_offset(self.context, offset as i64);
        builder.load(ty, field, ty.bytes())
    }

    pub fn scratch_at(self, builder: &mut Builder, offset: usize) -> Value {
        builder.ptr_offset(self.scratch, offset as i64)
    }

    /// Calls the function in a field of the context.
    pub fn call(self, builder: &mut Builder, field: usize, args: &[Value]) -> Value {
        let link = [field, offset_of!(Context, host)].map(|offset| self.context_field(builder, offset, Type::I64));
        builder.push(Op::CallIndirect, &[&link, args].concat(), Type::I32)
    }

    /// Of the table that a field of the context points to.
    fn entry(self, builder: &mut Builder, field: usize, index: u32) -> Value {
        let table = self.context_field(builder, field, Self::CONTEXT);
        let entry = builder.ptr_offset(table, 8 * i64::from(index));
        builder.load(Type::I64, entry, 8)
    }

    /// Answers a query that is the same for the whole launch.
    pub fn launch_query(self, builder: &mut Builder, query: Query) -> Option<Value> {
        let (field, dimension) = match query {
            Query::GlobalSize(dimension) => (offset_of!(Context, global_size), dimension),
            Query::GlobalOffset(dimension) => (offset_of!(Context, global_offset), dimension),
            Query::LocalSize(dimension) => (offset_of!(Context, local_size), dimension),
            Query::GroupCount(dimension) => (offset_of!(Context, group_count), dimension),
            Query::WorkDim => return Some(self.context_field(builder, offset_of!(Context, dimensions), Type::I32)),
            Query::Limit(index) => return Some(self.entry(builder, offset_of!(Context, limits), index)),
            Query::Whole(index) => return Some(self.entry(builder, offset_of!(Context, whole), index.into())),
            _ => return None,
        };
        Some(self.context_field(builder, field + 8 * usize::from(dimension), Type::I64))
    }
}

/// Hands out the part of the scratch memory whose layout is fixed when a variant is compiled.
pub(crate) struct ScratchLayout {
    bytes: usize,
}

impl ScratchLayout {
    pub fn new() -> Self {
        Self { bytes: MARGIN }
    }

    pub fn reserve(&mut self, bytes: usize, align: usize) -> usize {
        let offset = self.bytes.next_multiple_of(align.max(bytes.next_power_of_two().min(64)));
        self.bytes = offset + bytes;
        offset
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
