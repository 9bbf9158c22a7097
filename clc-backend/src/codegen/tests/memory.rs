//! Masked and indexed accesses, whose inactive lanes lie in memory that faults.

use clc_ir::{Access, Flags, Op, Scalar, Type, Value};

use super::EVERY_SCALAR;
use super::case::{CLAIMED_ALIGN, Case, EDGE_BYTES, MEMORY_BYTES, for_each_type};

const ACCESS: Access = Access { align: CLAIMED_ALIGN };
/// Random bytes are no `Bool`.
const STORABLE: &[Scalar] = EVERY_SCALAR.split_at(1).1;

/// Runs the checks in hot code and in cold, which are expanded differently.
fn hot_and_cold(scalars: &[Scalar], lanes: &[u16], write: impl Fn(&mut Case, Type)) {
    for cold in [false, true] {
        for_each_type(scalars, lanes, |case, ty| {
            let entry = case.function.entry;
            case.function[entry].cold = cold;
            write(case, ty);
        });
    }
}

/// Addresses and masks for accesses that overhang each end of the memory, lie inside it, and lie outside it.
fn places(case: &mut Case, ty: Type) -> [(Value, Value); 4] {
    let (size, outside) = (i64::from(ty.scalar.bytes()), case.random.below(ty.lanes.into()) as u16);
    let inside = case.reserve(ty.bytes()) as i64;
    // With a skew, the first inactive lane lies partly in each page.
    let skew = case.random.below(size as u64) as i64;
    [
        (case.address(skew - size * i64::from(outside)), case.mask(ty.lanes, move |lane| lane >= outside)),
        (
            case.address(MEMORY_BYTES as i64 - skew - size * i64::from(outside)),
            case.mask(ty.lanes, move |lane| lane < outside),
        ),
        (case.address(inside), case.operand(ty.with_scalar(Scalar::Bool))),
        (case.address(-8192), case.mask(ty.lanes, |_| false)),
    ]
}

#[test]
fn masked_loads() {
    for_each_type(STORABLE, &[1, 3, 4, 8, 16, 48, 128], |case, ty| {
        for (address, mask) in places(case, ty) {
            case.output_of(Op::MaskedLoad(ACCESS), &[address, mask], ty);
        }
    });
}

#[test]
fn masked_stores() {
    hot_and_cold(&EVERY_SCALAR[..7], &[1, 3, 4, 8, 16, 96], |case, ty| {
        for (address, mask) in places(case, ty) {
            let value = case.operand(ty);
            case.build().push(Op::MaskedStore(ACCESS), &[address, value, mask], Type::VOID);
        }
    });
}

/// The scale, base, indices and mask of an access to the first bytes of the memory, with each lane `skew` bytes
/// from an aligned address. The base itself may fault.
fn indexed(case: &mut Case, ty: Type, index: Scalar, masked: bool, skew: i64) -> (u8, [Value; 3]) {
    let scale = case.random.pick(&[1, 2, 4, 8]);
    let base = case.random.pick(&[-4096, 4096]);
    let wild = if masked { case.random.next() & case.random.next() } else { 0 };
    let is_tame = move |lane: u16| wild >> lane & 1 == 0;
    let indices = case.load_with(ty.with_scalar(index), move |random| {
        // Few places, so that lanes collide.
        let tame = |place: u64| ((place * EDGE_BYTES as u64 / 32) as i64 - base) / i64::from(scale);
        (0..ty.lanes).map(|lane| if is_tame(lane) { tame(random.below(32)) as u64 } else { random.next() }).collect()
    });
    let mask =
        if masked { case.mask(ty.lanes, is_tame) } else { case.function.constant(ty.with_scalar(Scalar::Bool), 1) };
    (scale, [case.address(base + skew), indices, mask])
}

const INDEX_KINDS: [(Scalar, bool); 4] =
    [(Scalar::I32, false), (Scalar::I32, true), (Scalar::I64, false), (Scalar::I64, true)];

#[test]
fn gathers() {
    hot_and_cold(&STORABLE[..6], &[1, 4, 8, 16, 32], |case, ty| {
        for (index, masked) in INDEX_KINDS {
            let skew = case.random.below(8) as i64;
            let (scale, args) = indexed(case, ty, index, masked, skew);
            case.output_of(Op::Gather { scale }, &args, ty);
        }
    });
}

#[test]
fn scatters() {
    hot_and_cold(&EVERY_SCALAR[..7], &[1, 4, 8, 16, 32], |case, ty| {
        let skew = case.random.below(8) as i64;
        for (index, masked) in INDEX_KINDS {
            let ((scale, [base, indices, mask]), value) = (indexed(case, ty, index, masked, skew), case.operand(ty));
            case.build().push(Op::Scatter { scale }, &[base, indices, value, mask], Type::VOID);
        }
    });
}

#[test]
fn streaming_stores_at_any_address() {
    for_each_type(STORABLE, &[1, 4, 16, 32], |case, ty| {
        for skew in [0, 4, 16, 32] {
            let offset = case.reserve(ty.bytes() + 128).next_multiple_of(64) + skew;
            let args = [case.address(offset as i64), case.operand(ty)];
            case.build().push_with(Op::Store(ACCESS), &args, Type::VOID, Flags::STREAMING);
        }
    });
}
