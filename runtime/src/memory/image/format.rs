//! Channel orders and types. The numbers are the `CLK_` constants of OpenCL C, which equal the API's.

use clc_ir::ImageKind;
use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelOrder {
    R = 0x10b0,
    A = 0x10b1,
    Rg = 0x10b2,
    Ra = 0x10b3,
    Rgba = 0x10b5,
    Bgra = 0x10b6,
    Argb = 0x10b7,
    Intensity = 0x10b8,
    Luminance = 0x10b9,
    Depth = 0x10bd,
    Srgba = 0x10c1,
    Sbgra = 0x10c2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelType {
    Snorm8 = 0x10d0,
    Snorm16 = 0x10d1,
    Unorm8 = 0x10d2,
    Unorm16 = 0x10d3,
    Signed8 = 0x10d7,
    Signed16 = 0x10d8,
    Signed32 = 0x10d9,
    Unsigned8 = 0x10da,
    Unsigned16 = 0x10db,
    Unsigned32 = 0x10dc,
    Half = 0x10dd,
    Float = 0x10de,
}

impl ChannelOrder {
    const ORIGINAL: [Self; 9] =
        [Self::Rgba, Self::Bgra, Self::Argb, Self::R, Self::Rg, Self::A, Self::Ra, Self::Intensity, Self::Luminance];
    const LATER: [Self; 3] = [Self::Depth, Self::Srgba, Self::Sbgra];

    fn is_srgb(self) -> bool {
        matches!(self, Self::Srgba | Self::Sbgra)
    }

    /// For each channel in memory, its index among red, green, blue and alpha.
    fn components(self) -> &'static [usize] {
        match self {
            Self::R | Self::Depth | Self::Intensity | Self::Luminance => &[0],
            Self::A => &[3],
            Self::Rg => &[0, 1],
            Self::Ra => &[0, 3],
            Self::Rgba | Self::Srgba => &[0, 1, 2, 3],
            Self::Bgra | Self::Sbgra => &[2, 1, 0, 3],
            Self::Argb => &[3, 0, 1, 2],
        }
    }

    /// Whether the specification allows the pair.
    fn takes(self, channel_type: ChannelType) -> bool {
        use ChannelType::*;
        match self {
            Self::Bgra | Self::Argb => channel_type.bytes() == 1,
            Self::Intensity | Self::Luminance => {
                matches!(channel_type, Snorm8 | Snorm16 | Unorm8 | Unorm16 | Half | Float)
            }
            Self::Depth => matches!(channel_type, Unorm16 | Float),
            Self::Srgba | Self::Sbgra => channel_type == Unorm8,
            _ => true,
        }
    }
}

impl ChannelType {
    const ALL: [Self; 12] = [
        Self::Unorm8,
        Self::Unorm16,
        Self::Snorm8,
        Self::Snorm16,
        Self::Signed8,
        Self::Signed16,
        Self::Signed32,
        Self::Unsigned8,
        Self::Unsigned16,
        Self::Unsigned32,
        Self::Half,
        Self::Float,
    ];

    pub fn bytes(self) -> usize {
        match self {
            Self::Snorm8 | Self::Unorm8 | Self::Signed8 | Self::Unsigned8 => 1,
            Self::Snorm16 | Self::Unorm16 | Self::Signed16 | Self::Unsigned16 | Self::Half => 2,
            Self::Signed32 | Self::Unsigned32 | Self::Float => 4,
        }
    }

    /// What `write_image*` stores for the bits of a `float`, an `int` or a `uint`, in the low bytes.
    #[expect(clippy::float_arithmetic, reason = "the caller has set the standard state")]
    fn encode(self, bits: u32) -> u32 {
        let scaled =
            |least: f32, unit: f32| (f32::from_bits(bits).clamp(least, 1.0) * unit).round_ties_even() as i32 as u32;
        match self {
            Self::Snorm8 => scaled(-1.0, 127.0),
            Self::Snorm16 => scaled(-1.0, 32767.0),
            Self::Unorm8 => scaled(0.0, 255.0),
            Self::Unorm16 => scaled(0.0, 65535.0),
            Self::Signed8 => (bits as i32).clamp(-0x80, 0x7f) as u32,
            Self::Signed16 => (bits as i32).clamp(-0x8000, 0x7fff) as u32,
            Self::Unsigned8 => bits.min(0xff),
            Self::Unsigned16 => bits.min(0xffff),
            Self::Half => f16::from_f32(f32::from_bits(bits)).to_bits().into(),
            Self::Signed32 | Self::Unsigned32 | Self::Float => bits,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub channel_type: ChannelType,
}

impl ImageFormat {
    /// For some kind of image and some access.
    pub fn supported() -> impl Iterator<Item = Self> {
        let of_order = |order| ChannelType::ALL.map(|channel_type| Self { order, channel_type });
        let later = ChannelOrder::LATER.into_iter().filter(|_| crate::settings().is_later());
        ChannelOrder::ORIGINAL
            .into_iter()
            .chain(later)
            .flat_map(of_order)
            .filter(|format| format.order.takes(format.channel_type))
    }

    pub fn suits(self, kind: ImageKind, kernels_only_read: bool) -> bool {
        match self.order {
            ChannelOrder::Depth => matches!(kind, ImageKind::Image2d | ImageKind::Image2dArray),
            order => kernels_only_read || !order.is_srgb(),
        }
    }

    /// Whether either may be a view of the other's pixels.
    pub fn is_laid_out_as(self, other: Self) -> bool {
        let plain = |order| match order {
            ChannelOrder::Srgba => ChannelOrder::Rgba,
            ChannelOrder::Sbgra => ChannelOrder::Bgra,
            ChannelOrder::Depth => ChannelOrder::R,
            order => order,
        };
        (plain(self.order), self.channel_type) == (plain(other.order), other.channel_type)
    }

    pub fn pixel_bytes(self) -> usize {
        self.order.components().len() * self.channel_type.bytes()
    }

    /// The bytes of a pixel, from the bits of its red, green, blue and alpha.
    pub fn encode(self, colour: [u32; 4]) -> Vec<u8> {
        let curved =
            |index: usize| if self.order.is_srgb() && index < 3 { to_srgb(colour[index]) } else { colour[index] };
        let colour = system::with_standard_floats(|| [0, 1, 2, 3].map(|index| self.channel_type.encode(curved(index))));
        let channels = self.order.components().iter().map(|&index| colour[index]);
        channels.flat_map(|channel| channel.to_le_bytes().into_iter().take(self.channel_type.bytes())).collect()
    }
}

#[expect(clippy::float_arithmetic, reason = "the caller has set the standard state")]
fn to_srgb(bits: u32) -> u32 {
    let linear = f32::from_bits(bits);
    if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }.to_bits()
}
