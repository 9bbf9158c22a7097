//! Operations and their meaning. Unless it says otherwise, an operation works lane by lane and never traps.

use crate::{FuncId, GlobalId, HostCallId, LaneList, Scalar, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A parameter of a block. Those of the entry block are the function's.
    Param,

    // Constants stand in no block, are interned per function, and may be used anywhere in it.
    /// These bits, zero-extended, in every lane.
    Const(u64),
    /// Bits for each lane, not all the same.
    ConstLanes(LaneList),
    /// Any value: each use may see another.
    Undef,
    /// The private address of a slot.
    SlotAddress(Slot),
    /// The address of a `constant`, `global` or `local` variable.
    GlobalAddress(GlobalId),

    Unary(UnaryOp),
    /// Both operands have the result's type.
    Binary(BinaryOp),
    /// `a * b + c`, rounded once.
    Fma,
    /// `a * b + c`, rounded once where the processor can, otherwise twice.
    MulAdd,
    /// Gives `Bool` lanes. Integer comparisons also take pointers.
    Compare(Comparison),
    /// `(condition, if_true, if_false)`. The condition has one `Bool` lane, or one for each lane of the result.
    Select,
    Cast(CastOp),
    /// `(pointer, bytes: I64)`. The result points into, or just past, the same object.
    PtrAdd,

    /// Copies a scalar to every lane.
    Splat,
    /// Joins its operands, scalars or vectors, into one vector.
    Build,
    Extract(u16),
    /// `(vector, scalar)`.
    Insert(u16),
    /// `(a, b)` of one type. Each result lane names a lane of `a` followed by `b`; `u64::MAX` means any value.
    Shuffle(LaneList),
    /// `(vector, indices)`: result lane `i` is `vector[indices[i] % lanes]`. The vector has 2^n lanes. The indices are
    /// integers of any type, with as many lanes as the result, which may be one.
    Permute,

    /// `(pointer)`.
    Load(Access),
    /// `(pointer, value)`.
    Store(Access),
    /// `(target, source)`: both the same or apart, in any address spaces.
    Copy {
        bytes: u32,
        align: u32,
    },
    /// `(target)`.
    Zero {
        bytes: u32,
        align: u32,
    },
    /// `(pointer, value)`, or `(pointer, expected, value)` for `CompareExchange`, on `I32` or `I64`. Gives the old
    /// value. It acquires and releases, and all threads see all of these in one order.
    Atomic(AtomicOp),
    /// Orders this work-item's memory accesses, as other threads see them.
    Fence(Order),
    /// `()` or `(flags: I32)`: waits for the whole work-group. Only the checks read the flags, which name the memory that
    /// it orders.
    Barrier,

    SubGroup(SubGroupOp),
    Query(Query),
    Call(FuncId),
    /// Calls the runtime with every lane of every operand, each zero-extended into a 64-bit cell. Gives an `I32`.
    HostCall(HostCallId),

    // Only the back end makes the rest. A mask is a vector of `Bool`, and a lane that it leaves out touches no memory
    // and loads any value.
    /// `(anchor, index: I32)`: `anchor + (index << shift)`, with the index read as signed. It serves only as the address
    /// of accesses, and for every one that is made it lies within 1 GiB and a few MiB of the anchor.
    Element {
        shift: u8,
    },
    /// `(pointer, mask)`.
    MaskedLoad(Access),
    /// `(pointer, value, mask)`.
    MaskedStore(Access),
    /// `(base, indices, mask)`: lane `i` is at `base + indices[i] * scale`, with signed `I32` or `I64` indices and a
    /// scale of 1, 2, 4 or 8.
    Gather {
        scale: u8,
    },
    /// `(base, indices, value, mask)`, addressed as `Gather` and stored from the lowest lane up.
    Scatter {
        scale: u8,
    },
    /// `(mask)` to an `I64` with bit `i` for lane `i`.
    MaskBits,
    /// `(mask)` to one `Bool`.
    AnyLane,
    /// `(mask)` to one `Bool`.
    AllLanes,
    /// `(pointer)`, which may point anywhere.
    Prefetch,
    /// `(address, arguments...)`: a C function of up to six `I64` or pointer arguments that gives an `I32`.
    CallIndirect,
    /// Reads value number `n` of those that a work-item keeps across barriers.
    LoadCarried(u32),
    /// `(value)`: the store that matches `LoadCarried`.
    StoreCarried(u32),

    // Only legalising makes the rest.
    /// `(pointer)` or `(pointer, mask)`: loads `I8` or `I16` lanes and extends them to `I32`.
    LoadNarrow {
        from: Scalar,
        signed: bool,
    },
    /// `(pointer, value)` or `(pointer, value, mask)`: stores the low 8 or 16 bits of `I32` lanes.
    StoreNarrow {
        to: Scalar,
    },
    /// `(vector)`: its lower or upper lanes.
    Half {
        high: bool,
    },
    /// `(a, b)` on `I64` vectors: the whole product of each lane's low 32 bits.
    MulWide {
        signed: bool,
    },
    Halves(HalfOp),
}

/// Works on the 16-bit halves or the bytes of `I32` vectors, and gives an `I32` vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HalfOp {
    /// `Add`, `Sub`, `Mul`, a minimum, a maximum, or a shift by a `Const` below 16.
    Binary(BinaryOp),
    /// These two give halves of 0 or -1. `Less` is signed.
    Equal,
    Less,
    /// `(vector)`: the halves in its lower or upper part, each as a whole lane.
    Extend {
        signed: bool,
        high: bool,
    },
    /// `(vector)` of half the result's length, or of 128 bits: as many of its first bytes as fill the result, each as a half.
    ExtendBytes {
        signed: bool,
    },
    /// `(vector, indices)`: each byte of the indices names one in the same 128 bits, or is 0x80 for zero.
    ShuffleBytes,
    /// The sum of the two signed products in each lane.
    DotPairs,
}

impl Op {
    pub const fn is_constant(self) -> bool {
        matches!(
            self,
            Self::Const(_) | Self::ConstLanes(_) | Self::Undef | Self::SlotAddress(_) | Self::GlobalAddress(_)
        )
    }

    /// Whether the result depends on the operands alone, so that the instruction may move, merge or run needlessly.
    pub const fn is_pure(self) -> bool {
        !self.has_effect() && !self.reads_memory() && !matches!(self, Self::Param)
    }

    /// Whether each lane of the result comes from that lane of the operands, given that they have as many lanes.
    pub const fn is_lane_wise(self) -> bool {
        matches!(
            self,
            Self::Unary(_)
                | Self::Binary(_)
                | Self::Fma
                | Self::MulAdd
                | Self::Compare(_)
                | Self::Select
                | Self::Cast(_)
                | Self::PtrAdd
        )
    }

    /// Whether it reads memory and does nothing else.
    pub const fn reads_memory(self) -> bool {
        matches!(
            self,
            Self::Load(_) | Self::MaskedLoad(_) | Self::Gather { .. } | Self::LoadCarried(_) | Self::LoadNarrow { .. }
        )
    }

    /// Whether it must run even when nothing uses its result.
    pub const fn has_effect(self) -> bool {
        matches!(
            self,
            Self::Store(_)
                | Self::Copy { .. }
                | Self::Zero { .. }
                | Self::Atomic(_)
                | Self::Fence(_)
                | Self::Barrier
                | Self::SubGroup(_)
                | Self::Call(_)
                | Self::HostCall(_)
                | Self::MaskedStore(_)
                | Self::Scatter { .. }
                | Self::Prefetch
                | Self::CallIndirect
                | Self::StoreCarried(_)
                | Self::StoreNarrow { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// On integers and `Bool`.
    Not,
    Neg,
    /// Wraps for the most negative number.
    Abs,
    /// Gives the lane's width for 0.
    LeadingZeros,
    /// Gives the lane's width for 0.
    TrailingZeros,
    PopCount,
    FNeg,
    FAbs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, ties to even.
    Rint,
    /// `1 / x` on `F32`, good to `Query::EstimateBits` for normal operands and results.
    RecipEstimate,
    /// `1 / sqrt(x)`, good to `Query::EstimateBits` for normal operands.
    RsqrtEstimate,
    /// On `F32`: to the nearest `half`.
    RoundToHalf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    SMulHigh,
    UMulHigh,
    /// Division by 0 acts as division by 1, and so does that of the most negative number by -1.
    SDiv,
    UDiv,
    SRem,
    URem,
    /// `And`, `Or` and `Xor` also take `Bool`.
    And,
    Or,
    Xor,
    /// Shifts and rotations take their count modulo the lane's width.
    Shl,
    LShr,
    AShr,
    RotateLeft,
    SMin,
    SMax,
    UMin,
    UMax,
    FAdd,
    FSub,
    FMul,
    FDiv,
    /// Exactly `a < b ? a : b`, so a NaN in either gives `b`.
    FMin,
    /// Exactly `a > b ? a : b`.
    FMax,
    /// `a * 2^b`, rounded once. `a` is a NaN or within a factor of 4 of 1, and `b` is whole and at most 1.5 times the bias.
    FScale,
}

impl BinaryOp {
    /// The bits of the right operand that leaves the left as it is, for an operation that can be a reduction's.
    pub fn neutral(self, scalar: Scalar) -> Option<u64> {
        let (ones, float) = (scalar.all_ones(), |number| Some(scalar.precision()?.bits_of(number)));
        match self {
            Self::Add | Self::Sub | Self::Or | Self::Xor | Self::UMax => Some(0),
            Self::Mul => Some(1),
            Self::And | Self::UMin => Some(ones),
            Self::SMin => Some(ones >> 1),
            Self::SMax => Some(ones ^ (ones >> 1)),
            Self::FAdd => float(-0.0),
            Self::FMul => float(1.0),
            Self::FMin => float(f64::INFINITY),
            Self::FMax => float(f64::NEG_INFINITY),
            _ => None,
        }
    }

    pub const fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | SMulHigh | UMulHigh | And | Or | Xor | SMin | SMax | UMin | UMax | FAdd | FMul)
    }
}

/// There is no "greater": swap the operands. Only `FNe` and `FUnordered` hold when an operand is a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    SLt,
    SLe,
    ULt,
    ULe,
    FEq,
    FNe,
    FLt,
    FLe,
    FUnordered,
}

impl Comparison {
    /// The comparison with the opposite outcome, and whether it takes the operands the other way round.
    pub const fn inverse(self) -> Option<(Self, bool)> {
        Some(match self {
            Self::Eq => (Self::Ne, false),
            Self::Ne => (Self::Eq, false),
            Self::SLt => (Self::SLe, true),
            Self::SLe => (Self::SLt, true),
            Self::ULt => (Self::ULe, true),
            Self::ULe => (Self::ULt, true),
            Self::FEq => (Self::FNe, false),
            Self::FNe => (Self::FEq, false),
            Self::FLt | Self::FLe | Self::FUnordered => return None,
        })
    }

    /// "Less" for "less or equal", and any other as it is.
    pub const fn strict(self) -> Self {
        match self {
            Self::SLe => Self::SLt,
            Self::ULe => Self::ULt,
            Self::FLe => Self::FLt,
            _ => self,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastOp {
    /// To a narrower integer, never to `Bool`.
    Truncate,
    /// From a narrower integer or `Bool`.
    ZeroExtend,
    /// From a narrower integer or `Bool`, whose 1 becomes -1.
    SignExtend,
    /// Between `F32` and `F64`, to nearest even.
    FloatResize,
    /// Towards zero. A NaN or a value out of range gives any value.
    FloatToSigned,
    FloatToUnsigned,
    /// To nearest even.
    SignedToFloat,
    UnsignedToFloat,
    /// The same bits as another type of the same size, pointers included. The number of lanes may change.
    /// Between a generic pointer and another, it keeps the address.
    Bitcast,
    /// From `I16` to `F32`.
    HalfToFloat,
    /// From `F32` to `I16`, to nearest even.
    FloatToHalf,
    /// From a generic pointer to one of another space, which is null unless it points there.
    ToSpace,
}

/// Works on scalars, among those work-items of a sub-group that reach it together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SubGroupOp {
    /// `(value, lane: I32)`: that work-item's value, or any if it takes no part.
    Shuffle,
    /// `(Bool)` to an `I64` with a bit for each work-item.
    Ballot,
    /// `(value)`. These take a commutative operation, or a floating-point minimum or maximum.
    Reduce(BinaryOp),
    /// `(value, size: I32)`: reduces each run of so many work-items, which is a power of two.
    Cluster(BinaryOp),
    Inclusive(BinaryOp),
    Exclusive(BinaryOp),
    /// `(flags: I32)`: orders their accesses to memory. Only the checks read the flags.
    Barrier,
    /// Lets other sub-groups run. Only the back end makes it.
    Pause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Sub,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    Exchange,
    CompareExchange,
}

impl AtomicOp {
    /// What it does to the old value, unless it is an exchange.
    pub const fn arithmetic(self) -> Option<BinaryOp> {
        Some(match self {
            Self::Add => BinaryOp::Add,
            Self::Sub => BinaryOp::Sub,
            Self::And => BinaryOp::And,
            Self::Or => BinaryOp::Or,
            Self::Xor => BinaryOp::Xor,
            Self::SMin => BinaryOp::SMin,
            Self::SMax => BinaryOp::SMax,
            Self::UMin => BinaryOp::UMin,
            Self::UMax => BinaryOp::UMax,
            Self::Exchange | Self::CompareExchange => return None,
        })
    }
}

/// What a fence keeps in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    /// Loads before it, and all accesses after it.
    Acquire,
    /// All accesses before it, and stores after it.
    Release,
    /// All accesses before it, and all after it.
    Sequential,
}

/// What a work-item can ask. Each gives an `I64`, unless it says otherwise. A dimension is 0 to 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Query {
    GlobalId(u8),
    LocalId(u8),
    GroupId(u8),
    GlobalSize(u8),
    LocalSize(u8),
    GroupCount(u8),
    GlobalOffset(u8),
    /// That of every group but those at the launch's far edges.
    EnqueuedLocalSize(u8),
    SubGroupId,
    SubGroupLocalId,
    /// That of every sub-group but a group's last.
    SubGroupSize,
    /// An entry of the back end's table on the whole launch, for code that runs a part of it.
    Whole(u8),
    /// An `I32`.
    WorkDim,
    /// An `I32`: how many bits of `RecipEstimate` and `RsqrtEstimate` are right: 11 or 14, or 0 where they are a real division.
    EstimateBits,
    /// An `I64` from the table of the launch's bounds, for code that checks its accesses.
    Limit(u32),
    /// The `I64` that private pointers count from: 0, unless the back end gives them real addresses.
    PrivateMemory,
}

/// How a load or store touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// What the source language promises of the address. Emitters must not rely on it.
    pub align: u32,
}

impl Access {
    /// The access that many bytes further on.
    pub const fn at_offset(self, offset: u32) -> Self {
        Self { align: 1 << (self.align | offset | 1 << 31).trailing_zeros() }
    }
}

/// Promises about one instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    /// Signed overflow is undefined in the source. Programs overflow anyway, so the result still wraps, and the flag
    /// serves only to reason about addresses and trip counts.
    pub const NO_SIGNED_WRAP: Self = Self(1);
    pub const NO_UNSIGNED_WRAP: Self = Self(2);
    /// Floating-point arithmetic may be rearranged, and assume finite values.
    pub const RELAXED: Self = Self(4);
    /// A load or store that is neither merged, moved nor dropped.
    pub const VOLATILE: Self = Self(8);
    /// A store that need not stay in the caches.
    pub const STREAMING: Self = Self(16);
    /// What remains of `RELAXED` once rounding is settled: a loop may split this step of a reduction among its lanes.
    pub const REGROUPABLE: Self = Self(32);
    /// An `Add` onto a loop's partial sums, of which only the total of all lanes matters.
    pub const TOTALLED: Self = Self(64);
    /// A load that stays though nothing uses it, as the checks have yet to see it.
    pub const WATCHED: Self = Self(128);
    /// A volatile load or store that races with no atomic access.
    pub const ATOMIC: Self = Self(256);

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Flags {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
