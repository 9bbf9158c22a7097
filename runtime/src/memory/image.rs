//! The format and shape of an image. The numbers are the `CLK_` constants of OpenCL C, which equal the API's.

use clc_ir::ImageKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelOrder {
    R = 0x10b0,
    A = 0x10b1,
    Rg = 0x10b2,
    Rgba = 0x10b5,
    Bgra = 0x10b6,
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
    const ALL: [Self; 5] = [Self::Rgba, Self::Bgra, Self::R, Self::Rg, Self::A];

    pub fn channels(self) -> usize {
        match self {
            Self::R | Self::A => 1,
            Self::Rg => 2,
            Self::Rgba | Self::Bgra => 4,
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFormat {
    pub order: ChannelOrder,
    pub channel_type: ChannelType,
}

impl ImageFormat {
    /// The same for every kind of image and every access.
    pub fn supported() -> impl Iterator<Item = Self> {
        let of_order = |order| ChannelType::ALL.map(|channel_type| Self { order, channel_type });
        let all = ChannelOrder::ALL.into_iter().flat_map(of_order);
        all.filter(|format| format.order != ChannelOrder::Bgra || format.channel_type.bytes() == 1)
    }

    pub fn pixel_bytes(self) -> usize {
        self.order.channels() * self.channel_type.bytes()
    }
}

/// Pixel `(x, y, z)` lies at `x * pixel_bytes + y * row_pitch + z * slice_pitch`.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub kind: ImageKind,
    pub format: ImageFormat,
    /// Width, height, and depth or number of layers; 1 where the kind has none. The layers of a 1D array are slices too.
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Image {
    /// Of one row of pixels, then the number of rows and of slices.
    pub fn region(&self) -> [usize; 3] {
        [self.size[0] * self.format.pixel_bytes(), self.size[1], self.size[2]]
    }
}
