//! The shape of an image, and how kernels see it. The library's `image/pixel.cl` reads the descriptor and the format.

mod format;

use clc_ir::ImageKind;

pub use format::{ChannelOrder, ChannelType, ImageFormat};

/// Pixel `(x, y, z)` lies at `x * pixel_bytes + y * row_pitch + z * slice_pitch`.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub kind: ImageKind,
    pub format: ImageFormat,
    /// Width, height, and depth or number of layers; 1 where the kind has none. A 1D array's layers are slices too.
    pub size: [usize; 3],
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl Image {
    pub const MAX_2D_SIDE: usize = 16_384;
    pub const MAX_3D_SIDE: usize = 2048;
    pub const MAX_LAYERS: usize = 2048;
    pub const MAX_BUFFER_PIXELS: usize = 1 << 27;

    /// The greatest `size` that an image of this kind can have.
    pub const fn max_size(kind: ImageKind) -> [usize; 3] {
        match kind {
            ImageKind::Image1d => [Self::MAX_2D_SIDE, 1, 1],
            ImageKind::Image1dBuffer => [Self::MAX_BUFFER_PIXELS, 1, 1],
            ImageKind::Image1dArray => [Self::MAX_2D_SIDE, 1, Self::MAX_LAYERS],
            ImageKind::Image2d | ImageKind::Image2dDepth => [Self::MAX_2D_SIDE, Self::MAX_2D_SIDE, 1],
            ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => {
                [Self::MAX_2D_SIDE, Self::MAX_2D_SIDE, Self::MAX_LAYERS]
            }
            ImageKind::Image3d => [Self::MAX_3D_SIDE; 3],
        }
    }

    /// Of one row of pixels, then the number of rows and of slices.
    pub fn region(&self) -> [usize; 3] {
        [self.size[0] * self.format.pixel_bytes(), self.size[1], self.size[2]]
    }

    /// Whether every pixel lies in so many bytes.
    pub(super) fn fits_in(&self, bytes: usize) -> bool {
        let [width, rows, slices] = self.size;
        let spans = [(self.format.pixel_bytes(), width), (self.row_pitch, rows), (self.slice_pitch, slices)];
        let rooms = [self.row_pitch, self.slice_pitch, bytes];
        spans.into_iter().zip(rooms).all(|((pitch, count), room)| count > 0 && pitch.saturating_mul(count) <= room)
    }

    /// What a kernel is specialised on.
    pub(super) fn format_lane(&self) -> u64 {
        let ImageFormat { order, channel_type } = self.format;
        let needs_wide_offsets = self.slice_pitch.saturating_mul(self.size[2]) > i32::MAX as usize;
        order as u64
            | (channel_type as u64) << 16
            | (8 * channel_type.bytes() as u64) << 32
            | (self.format.pixel_bytes() as u64) << 40
            | u64::from(needs_wide_offsets) << 48
    }
}

/// All zero for a buffer.
#[derive(Default)]
#[repr(C)]
pub(super) struct Descriptor {
    pixels: u64,
    row_pitch: u64,
    slice_pitch: u64,
    size: [u32; 3],
}

impl Descriptor {
    pub(super) fn new(image: &Image, address: usize) -> Self {
        Self {
            pixels: address as u64,
            row_pitch: image.row_pitch as u64,
            slice_pitch: image.slice_pitch as u64,
            size: image.size.map(|side| side as u32),
        }
    }
}
