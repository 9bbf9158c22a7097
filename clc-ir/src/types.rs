//! The types of values. Aggregates are not values: they live in memory.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
    /// Private, global or local. Only front ends have it: `passes::resolve_spaces` takes it out.
    Generic,
}

impl AddressSpace {
    /// Whether other work-items can write it.
    pub const fn is_shared(self) -> bool {
        match self {
            Self::Global | Self::Local | Self::Generic => true,
            Self::Private | Self::Constant => false,
        }
    }

    /// Whether it stays the same throughout a launch.
    pub const fn is_read_only(self) -> bool {
        match self {
            Self::Constant => true,
            Self::Private | Self::Global | Self::Local | Self::Generic => false,
        }
    }

    /// Whether only the work-item itself can reach it.
    pub const fn is_private(self) -> bool {
        match self {
            Self::Private => true,
            Self::Global | Self::Constant | Self::Local | Self::Generic => false,
        }
    }

    /// Whether a pointer of this space may lead to a slot.
    pub const fn reaches_slots(self) -> bool {
        match self {
            Self::Private | Self::Generic => true,
            Self::Global | Self::Constant | Self::Local => false,
        }
    }
}

/// The type of one lane. Integers have no sign: operations do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    /// The result of an instruction that gives none.
    Void,
    /// 0 or 1. The front end never puts one in memory.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Ptr(AddressSpace),
}

/// The floating-point types. Code that tells them apart matches on this, so that a new one cannot pass for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

impl Precision {
    /// Rounds to nearest.
    pub fn bits_of(self, number: f64) -> u64 {
        match self {
            Self::Single => (number as f32).to_bits().into(),
            Self::Double => number.to_bits(),
        }
    }

    pub fn value_of(self, bits: u64) -> f64 {
        match self {
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    pub fn least_normal(self) -> f64 {
        match self {
            Self::Single => f32::MIN_POSITIVE.into(),
            Self::Double => f64::MIN_POSITIVE,
        }
    }
}

impl Scalar {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Void => 0,
            Self::Bool => 1,
            Self::I8 => 8,
            Self::I16 => 16,
            Self::I32 | Self::F32 => 32,
            Self::I64 | Self::F64 | Self::Ptr(_) => 64,
        }
    }

    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// The integer type of 8, 16, 32 or 64 bits.
    pub fn int(bits: u32) -> Self {
        match bits {
            8 => Self::I8,
            16 => Self::I16,
            32 => Self::I32,
            64 => Self::I64,
            _ => unreachable!("no integer type has {bits} bits"),
        }
    }

    pub const fn is_int(self) -> bool {
        match self {
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => true,
            Self::Void | Self::Bool | Self::F32 | Self::F64 | Self::Ptr(_) => false,
        }
    }

    pub const fn is_float(self) -> bool {
        self.precision().is_some()
    }

    pub const fn precision(self) -> Option<Precision> {
        match self {
            Self::F32 => Some(Precision::Single),
            Self::F64 => Some(Precision::Double),
            Self::Void | Self::Bool | Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::Ptr(_) => None,
        }
    }

    pub const fn is_ptr(self) -> bool {
        matches!(self, Self::Ptr(_))
    }

    /// Every bit of a lane set.
    pub const fn all_ones(self) -> u64 {
        if self.bits() == 64 { u64::MAX } else { (1 << self.bits()) - 1 }
    }

    /// Reads a lane's bits as a signed number.
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let spare = (64 - self.bits()) % 64;
        ((bits << spare) as i64) >> spare
    }
}

/// A scalar (one lane) or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u16,
}

impl Type {
    pub const VOID: Self = Self::new(Scalar::Void, 1);
    pub const BOOL: Self = Self::new(Scalar::Bool, 1);
    pub const I8: Self = Self::new(Scalar::I8, 1);
    pub const I16: Self = Self::new(Scalar::I16, 1);
    pub const I32: Self = Self::new(Scalar::I32, 1);
    pub const I64: Self = Self::new(Scalar::I64, 1);
    pub const F32: Self = Self::new(Scalar::F32, 1);
    pub const F64: Self = Self::new(Scalar::F64, 1);

    pub const fn new(scalar: Scalar, lanes: u16) -> Self {
        Self { scalar, lanes }
    }

    pub const fn ptr(space: AddressSpace) -> Self {
        Self::new(Scalar::Ptr(space), 1)
    }

    pub const fn with_lanes(self, lanes: u16) -> Self {
        Self::new(self.scalar, lanes)
    }

    pub const fn with_scalar(self, scalar: Scalar) -> Self {
        Self::new(scalar, self.lanes)
    }

    /// The type of one lane.
    pub const fn element(self) -> Self {
        self.with_lanes(1)
    }

    pub const fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// The bytes that a load or store touches: three lanes are not padded to four.
    pub const fn bytes(self) -> u32 {
        self.scalar.bytes() * self.lanes as u32
    }

    /// Whether it points to memory that stays the same throughout a launch.
    pub fn points_to_read_only(self) -> bool {
        self.space().is_some_and(AddressSpace::is_read_only)
    }

    pub const fn space(self) -> Option<AddressSpace> {
        match self.scalar {
            Scalar::Ptr(space) => Some(space),
            _ => None,
        }
    }
}
