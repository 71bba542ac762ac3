//! The first picture of a TIFF, through the `tiff` crate.

use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::{ColorType, TiffError};
use wayworld::{Error, Result};

use super::samples::Samples;
use crate::input::{check_memory, check_size, damaged, guarded, invalid, limit};

pub(super) fn read(bytes: &[u8]) -> Result<Samples> {
    let mut decoder = guarded(|| Decoder::new(Cursor::new(bytes)))?.map_err(unsound)?;
    let (width, height) = decoder.dimensions().map_err(unsound)?;
    check_size(width.into(), height.into())?;
    let is_rgb = match decoder.colortype().map_err(unsound)? {
        ColorType::Gray(8..)
        | ColorType::GrayA(8..)
        | ColorType::Multiband { bit_depth: 8.., .. } => false,
        ColorType::RGB(8..) | ColorType::RGBA(8..) => true,
        other => {
            return Err(invalid(format!("it is {other:?}; save it as a grey of 8 bits or more")));
        }
    };
    let size = [width as usize, height as usize];
    let length = guarded(|| decoder.image_buffer_layout())?.map_err(unsound)?.len;
    check_memory(length.saturating_add(size[0] * size[1] * size_of::<f32>()))?;
    let mut limits = Limits::default();
    limits.decoding_buffer_size = limits.decoding_buffer_size.max(length);
    limits.intermediate_buffer_size = limits.intermediate_buffer_size.max(bytes.len());
    let pixels = guarded(|| decoder.with_limits(limits).read_image())?.map_err(unsound)?;

    let width = size[0];
    let greys = |values, white| Ok(Samples { width, values, white, are_units: false });
    let units = |values| Ok(Samples { width, values, white: 1.0, are_units: true });
    match pixels {
        DecodingResult::U8(all) => greys(grey(&all, size, is_rgb, f32::from)?, u8::MAX.into()),
        DecodingResult::U16(all) => greys(grey(&all, size, is_rgb, f32::from)?, u16::MAX.into()),
        DecodingResult::U32(all) => greys(grey(&all, size, is_rgb, |v| v as f32)?, u32::MAX.into()),
        DecodingResult::I8(all) => units(grey(&all, size, is_rgb, f32::from)?),
        DecodingResult::I16(all) => units(grey(&all, size, is_rgb, f32::from)?),
        DecodingResult::I32(all) => units(grey(&all, size, is_rgb, |v| v as f32)?),
        DecodingResult::F16(all) => Samples::of_floats(width, grey(&all, size, is_rgb, f32::from)?),
        DecodingResult::F32(all) => Samples::of_floats(width, grey(&all, size, is_rgb, |v| v)?),
        DecodingResult::F64(all) => {
            Samples::of_floats(width, grey(&all, size, is_rgb, |v| v as f32)?)
        }
        _ => Err(invalid("it has integers of 64 bits; save it with 16 bits, or with floats")),
    }
}

/// The first channel of each pixel. For a planar picture, `channels` has only the first plane.
fn grey<T: Copy + PartialEq>(
    channels: &[T],
    [width, height]: [usize; 2],
    is_rgb: bool,
    to_float: fn(T) -> f32,
) -> Result<Vec<f32>> {
    let pixels = || channels.chunks_exact((channels.len() / (width * height)).max(1));
    let is_coloured = |pixel: &[T]| is_rgb && pixel.iter().take(3).skip(1).any(|&v| v != pixel[0]);
    if let Some(at) = pixels().position(is_coloured) {
        let (x, y) = (at % width, at / width);
        return Err(invalid(format!(
            "pixel ({x}, {y}) is not grey; save the heightmap as greyscale"
        )));
    }
    Ok(pixels().map(|pixel| to_float(pixel[0])).collect())
}

fn unsound(error: TiffError) -> Error {
    match error {
        TiffError::LimitsExceeded => limit("a tag or a strip of the TIFF is too large"),
        TiffError::UnsupportedError(what) => {
            invalid(format!("this kind of TIFF can't be read; save it with LZW or Deflate: {what}"))
        }
        _ => damaged(format!("not a sound TIFF: {error}")),
    }
}
