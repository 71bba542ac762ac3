//! The pixels of a PNG.

use std::io::Cursor;

use png::{BitDepth, ColorType, Decoder, DecodingError, InterlaceInfo, Reader, Transformations};
use wayworld::{Error, ErrorKind, Result};

use crate::input::{check_size, invalid, limit, room_for};

/// The most bytes that DEFLATE can unpack from one.
const MAX_DEFLATE_RATIO: u64 = 1032;

/// Checks the picture's size before any memory is taken for it.
fn open(bytes: &[u8], transformations: Transformations) -> Result<Reader<Cursor<&[u8]>>> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(transformations);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let (width, height) = header.size();
    check_size(width.into(), height.into())?;
    let packed = u64::from(width) * u64::from(height) * header.bits_per_pixel() as u64 / 8;
    if packed > bytes.len() as u64 * MAX_DEFLATE_RATIO {
        let message = format!("the file is too short to hold {width}×{height} pixels");
        return Err(Error::new(ErrorKind::Damaged, message));
    }

    let reader = decoder.read_info().map_err(damaged)?;
    if reader.info().frame_control.is_some_and(|f| (f.width, f.height) != (width, height)) {
        return Err(invalid("the picture's first frame does not fill it"));
    }
    Ok(reader)
}

/// How many pixels its header states.
#[cfg(feature = "collections")]
pub(crate) fn pixel_count(bytes: &[u8]) -> Result<u64> {
    let (width, height) = open(bytes, Transformations::EXPAND)?.info().size();
    Ok(u64::from(width) * u64::from(height))
}

fn zeros(count: usize) -> Result<Vec<u8>> {
    let mut bytes = room_for(count)?;
    bytes.resize(count, 0);
    Ok(bytes)
}

/// The picture's width, and its pixels in 8-bit RGB.
pub(super) fn colors(bytes: &[u8]) -> Result<(usize, Vec<[u8; 3]>)> {
    let mut reader = open(bytes, Transformations::normalize_to_color8())?;
    let mut samples = zeros(reader.output_buffer_size().unwrap_or(0))?;
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    let pixels = samples.chunks_exact(frame.color_type.samples());
    let color = |pixel: &[u8]| pixel.first_chunk().copied().unwrap_or([pixel[0]; 3]);
    let mut colors = room_for(pixels.len())?;
    colors.extend(pixels.map(color));
    Ok((frame.width as usize, colors))
}

/// The picture's width, and its pixels as big-endian 16-bit greys.
pub(crate) fn greys(bytes: &[u8]) -> Result<(u32, Vec<u8>)> {
    let mut reader = open(bytes, Transformations::EXPAND)?;
    let (width, height) = reader.info().size();
    let format = reader.output_color_type();
    let stride = width as usize * 2;
    let mut greys = zeros(stride * height as usize)?;
    let (mut line, mut y) = (Vec::new(), 0);
    while let Some(row) = reader.next_interlaced_row().map_err(damaged)? {
        let converted = to_greys(row.data(), format, &mut line);
        match row.interlace() {
            InterlaceInfo::Null(_) => {
                converted.map_err(|x| coloured(&format!("pixel ({x}, {y})")))?;
                greys[y * stride..][..stride].copy_from_slice(&line);
                y += 1;
            }
            InterlaceInfo::Adam7(pass) => {
                converted.map_err(|_| coloured("a pixel"))?;
                png::expand_interlaced_row(&mut greys, stride, &line, pass, 16);
            }
        }
    }
    reader.finish().map_err(damaged)?;
    Ok((width, greys))
}

/// Converts one row, or gives the position of its first pixel that is not grey.
fn to_greys(row: &[u8], format: (ColorType, BitDepth), greys: &mut Vec<u8>) -> Result<(), usize> {
    let size = if format.1 == BitDepth::Sixteen { 2 } else { 1 };
    let channels = format.0.samples();
    greys.clear();
    for (x, pixel) in row.chunks_exact(size * channels).enumerate() {
        if channels >= 3 && pixel[..2 * size] != pixel[size..3 * size] {
            return Err(x);
        }
        // An 8-bit grey written twice is the same grey in 16 bits.
        greys.extend([pixel[0], pixel[size - 1]]);
    }
    Ok(())
}

fn coloured(pixel: &str) -> Error {
    invalid(format!("{pixel} is not grey; save the heightmap as a greyscale PNG"))
}

fn damaged(error: DecodingError) -> Error {
    match error {
        DecodingError::LimitsExceeded => limit("a chunk of the PNG is over the limit of 64 MiB"),
        DecodingError::IoError(_) => Error::new(ErrorKind::Damaged, "the PNG is cut short"),
        _ => Error::new(ErrorKind::Damaged, format!("not a sound PNG: {error}")),
    }
}
