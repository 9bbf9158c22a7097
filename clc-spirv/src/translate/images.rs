//! Reading, writing and asking about images.

use clc_ir::{BinaryOp, Comparison, ImageKind, Scalar, Type, Value};
use spirv::Op;

use super::body::{Body, Operand, Operation};
use super::library::Sign::{Signed, Unsigned};
use crate::error::{Result, refuse};
use crate::instruction::{Id, Operands};
use crate::linker::Argument;
use crate::types::{Class, Number, Shape};

/// `CL_R` and `CL_SNORM_INT8`, from which SPIR-V counts.
const FIRST_ORDER: u64 = 0x10b0;
const FIRST_TYPE: u64 = 0x10d0;
/// `CL_UNSIGNED_INT8`. The signed integer types come before it.
const FIRST_UNSIGNED_TYPE: u64 = 0x10da;

fn kind_of(image: Operand<'_>) -> Result<ImageKind> {
    let Shape::Image(kind, _) = image.ty.shape else { refuse!("an image is needed") };
    Ok(kind)
}

impl<'u> Body<'_, 'u> {
    pub fn image_operation(&mut self, o: Operation<'u>) -> Result<Option<Value>> {
        Ok(Some(match o.op {
            Op::Image => self.pair(o.args.word(0)?)?[0].value,
            Op::ImageSampleExplicitLod => {
                let pair = self.pair(o.args.word(0)?)?;
                self.read_image(o, &pair)?
            }
            Op::ImageRead => {
                let image = self.arg(o.args, 0)?;
                self.read_image(o, &[image])?
            }
            Op::ImageQueryOrder | Op::ImageQueryFormat => {
                let is_order = o.op == Op::ImageQueryOrder;
                let name = if is_order { "get_image_channel_order" } else { "get_image_channel_data_type" };
                let code = self.library_operation(o, name, o.args, Signed)?;
                self.out.binary_constant(BinaryOp::Sub, code, if is_order { FIRST_ORDER } else { FIRST_TYPE })
            }
            Op::ImageQuerySize | Op::ImageQuerySizeLod => {
                let image = self.arg(o.args, 0)?;
                let sizes: &[&str] = match kind_of(image)? {
                    ImageKind::Image1d | ImageKind::Image1dBuffer => &["width"],
                    ImageKind::Image1dArray => &["width", "array_size"],
                    ImageKind::Image2d | ImageKind::Image2dDepth => &["width", "height"],
                    ImageKind::Image2dArray | ImageKind::Image2dArrayDepth => &["width", "height", "array_size"],
                    ImageKind::Image3d => &["width", "height", "depth"],
                };
                let (image, _) = (self.argument(image, Signed)?, o.ty.of_class(Class::Int)?);
                let lanes = sizes.iter().map(|size| self.library_result(&format!("get_image_{size}"), &[image], o.ty));
                let lanes = lanes.collect::<Result<Vec<_>>>()?;
                self.out.build(&lanes)
            }
            _ => return Ok(None),
        }))
    }

    fn pair(&self, id: Id) -> Result<[Operand<'u>; 2]> {
        let Some(&pair) = self.sampled.get(&id) else { refuse!("%{id} is not the result of an OpSampledImage") };
        Ok(pair)
    }

    /// The image, any sampler, and the coordinates, of which OpenCL C takes four where three are used.
    fn pixel(&mut self, objects: &[Operand<'u>], coordinates: Id) -> Result<Vec<Argument>> {
        kind_of(objects[0])?;
        let mut args = objects.iter().map(|&object| self.argument(object, Signed)).collect::<Result<Vec<_>>>()?;
        let coordinates = self.operand(coordinates)?;
        let mut at = self.argument(coordinates, Signed)?;
        if at.lanes == 3 && at.space.is_none() {
            (at.value, at.lanes) = (self.out.shuffle(at.value, at.value, &[0, 1, 2, 2]), 4);
        }
        args.push(at);
        Ok(args)
    }

    /// The format decides how integers are read and written. It is a constant by the time that code is made.
    fn has_signed_channels(&mut self, image: Argument) -> Result<Value> {
        let ty = self.library_value("get_image_channel_data_type", &[image])?;
        Ok(self.out.compare_constant(Comparison::ULt, ty, FIRST_UNSIGNED_TYPE))
    }

    fn read_image(&mut self, o: Operation<'u>, objects: &[Operand<'u>]) -> Result<Value> {
        let (args, number) = (self.pixel(objects, o.args.word(1)?)?, o.ty.number()?);
        if number.class == Class::Float {
            let colour = self.library_value(if number.is_half() { "read_imageh" } else { "read_imagef" }, &args)?;
            if self.out.ty(colour) != Type::F32 || number.lanes == 1 {
                return Ok(colour);
            }
            // Some compilers read a depth as the first of four channels.
            let [zero, one] = [0.0, 1.0].map(|channel| self.out.function.float_constant(Type::F32, channel));
            return Ok(self.out.build(&[colour, zero, zero, one]));
        }
        let (signed, unsigned) =
            (self.library_value("read_imagei", &args)?, self.library_value("read_imageui", &args)?);
        let is_signed = self.has_signed_channels(args[0])?;
        Ok(self.out.select(is_signed, signed, unsigned))
    }

    pub fn write_image(&mut self, words: Operands<'u>) -> Result {
        let (image, colour) = (self.arg(words, 0)?, self.arg(words, 2)?);
        let (pixel, number) = (self.pixel(&[image], words.word(1)?)?, colour.ty.number()?);
        let write = |this: &mut Self, name, sign| {
            let colour = this.argument(colour, sign)?;
            this.library_value(name, &[&pixel[..], &[colour]].concat()).map(drop)
        };
        if let Number { class: Class::Float, .. } = number {
            return write(
                self,
                if number.holder().scalar == Scalar::I16 { "write_imageh" } else { "write_imagef" },
                Signed,
            );
        }
        let is_signed = self.has_signed_channels(pixel[0])?;
        let [signed, unsigned, done] = [(); 3].map(|()| self.out.function.add_block());
        self.out.branch(is_signed, signed, unsigned);
        for (block, name, sign) in [(signed, "write_imagei", Signed), (unsigned, "write_imageui", Unsigned)] {
            self.out.block = block;
            write(self, name, sign)?;
            self.out.jump(done, &[]);
        }
        self.out.block = done;
        Ok(())
    }
}
