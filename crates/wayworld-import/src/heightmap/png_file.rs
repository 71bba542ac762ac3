//! The pixels of a PNG, a row at a time. The `png` crate is called directly, and an interlaced
//! picture's passes are joined here, because otherwise the whole picture would be in memory.

use std::io::Cursor;

use png::{BitDepth, Decoder, DecodingError, Reader, Transformations};
use wayworld::{Error, ErrorKind, Result};

use crate::input::{check_size, guarded, invalid, limit};

/// DEFLATE's greatest possible compression ratio.
const MAX_DEFLATE_RATIO: u64 = 1032;
/// The passes of an interlaced PNG, each as its first pixel and the step to its next, in `[x, y]`.
const ADAM7_PASSES: [PassGrid; 7] = [
    PassGrid { first: [0, 0], step: [8, 8] },
    PassGrid { first: [4, 0], step: [8, 8] },
    PassGrid { first: [0, 4], step: [4, 8] },
    PassGrid { first: [2, 0], step: [4, 4] },
    PassGrid { first: [0, 2], step: [2, 4] },
    PassGrid { first: [1, 0], step: [2, 2] },
    PassGrid { first: [0, 1], step: [1, 2] },
];
const SINGLE_PASS: [PassGrid; 1] = [PassGrid { first: [0, 0], step: [1, 1] }];

/// Which pixels one pass over a picture holds.
#[derive(Clone, Copy)]
struct PassGrid {
    first: [usize; 2],
    step: [usize; 2],
}

/// A picture that is read from the top down, in memory that does not depend on its height.
///
/// An interlaced PNG stores seven passes, one after another, and a row has pixels in several.
/// So each pass has a decoder of its own, which has skipped the passes before.
pub(super) struct Picture<'a> {
    pub width: usize,
    pub height: usize,
    passes: Vec<(PassGrid, Reader<Cursor<&'a [u8]>>)>,
    channels: usize,
    bytes_per_channel: usize,
    row: Vec<u8>,
    rows_read: usize,
}

impl<'a> Picture<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self> {
        let new_reader = || guarded(|| open(bytes))?;
        let header = new_reader()?;
        let (width, height) = (header.info().width as usize, header.info().height as usize);
        let grids = if header.info().interlaced { &ADAM7_PASSES[..] } else { &SINGLE_PASS };
        let (mut passes, mut rows_before) = (Vec::new(), 0);
        for &grid in grids.iter().filter(|grid| grid.first[0] < width && grid.first[1] < height) {
            let mut reader = new_reader()?;
            guarded(|| (0..rows_before).try_for_each(|_| reader.next_row().map(drop)))?
                .map_err(damaged)?;
            passes.push((grid, reader));
            rows_before += (height - grid.first[1]).div_ceil(grid.step[1]);
        }
        let (color_type, depth) = header.output_color_type();
        let (channels, bytes_per_channel) =
            (color_type.samples(), if depth == BitDepth::Sixteen { 2 } else { 1 });
        let row = vec![0; width * channels * bytes_per_channel];
        Ok(Self { width, height, passes, channels, bytes_per_channel, row, rows_read: 0 })
    }

    /// The next row as 16-bit greys. Any other colour is an error.
    pub(super) fn next_greys(&mut self) -> Result<Vec<u16>> {
        let (y, size) = (self.rows_read, self.bytes_per_channel);
        self.advance()?;
        let pixels = || self.row.chunks_exact(size * self.channels);
        let is_coloured = |pixel: &[u8]| pixel[..2 * size] != pixel[size..3 * size];
        if self.channels >= 3
            && let Some(x) = pixels().position(is_coloured)
        {
            let advice = "save the heightmap as a greyscale PNG";
            return Err(invalid(format!("pixel ({x}, {y}) is not grey; {advice}")));
        }
        // An 8-bit grey written twice is the same grey in 16 bits.
        Ok(pixels().map(|pixel| u16::from_be_bytes([pixel[0], pixel[size - 1]])).collect())
    }

    /// Reads up to and including row `y`. Rows must be requested in order.
    pub(super) fn skip_to(&mut self, y: usize) -> Result<()> {
        (self.rows_read..=y).try_for_each(|_| self.advance())
    }

    /// A pixel of the row that was read last, in 8-bit RGB.
    pub(super) fn color(&self, x: usize) -> [u8; 3] {
        let channels = if self.channels >= 3 { [0, 1, 2] } else { [0; 3] };
        channels.map(|channel| self.row[(x * self.channels + channel) * self.bytes_per_channel])
    }

    /// Reads one row, and after the last checks the rest of the file.
    fn advance(&mut self) -> Result<()> {
        let (y, pixel_bytes) = (self.rows_read, self.channels * self.bytes_per_channel);
        self.rows_read += 1;
        let read = guarded(|| {
            for (PassGrid { first, step }, reader) in &mut self.passes {
                if y % step[1] != first[1] {
                    continue;
                }
                let pixels = reader.next_row()?.map_or(&[][..], |row| row.data());
                if step[0] == 1 {
                    self.row.copy_from_slice(pixels);
                    continue;
                }
                let places = self.row[first[0] * pixel_bytes..].chunks_mut(step[0] * pixel_bytes);
                for (place, pixel) in places.zip(pixels.chunks(pixel_bytes)) {
                    place[..pixel_bytes].copy_from_slice(pixel);
                }
            }
            match self.passes.last_mut().filter(|_| self.rows_read == self.height) {
                Some((_, last)) => last.next_row().map(drop).and_then(|()| last.finish()),
                None => Ok(()),
            }
        });
        read?.map_err(damaged)
    }
}

/// Checks the picture's size before any memory is taken for it.
fn open(bytes: &[u8]) -> Result<Reader<Cursor<&[u8]>>> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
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
    let (width, height) = open(bytes)?.info().size();
    Ok(u64::from(width) * u64::from(height))
}

/// The picture's width, and all of its pixels as big-endian 16-bit greys.
#[cfg(feature = "collections")]
pub(crate) fn greys(bytes: &[u8]) -> Result<(u32, Vec<u8>)> {
    let mut picture = Picture::open(bytes)?;
    let mut greys = crate::input::room_for(picture.width * picture.height * 2)?;
    for _ in 0..picture.height {
        greys.extend(picture.next_greys()?.into_iter().flat_map(u16::to_be_bytes));
    }
    Ok((picture.width as u32, greys))
}

fn damaged(error: DecodingError) -> Error {
    match error {
        DecodingError::LimitsExceeded => limit("a chunk of the PNG is over the limit of 64 MiB"),
        DecodingError::IoError(_) => Error::new(ErrorKind::Damaged, "the PNG is cut short"),
        _ => Error::new(ErrorKind::Damaged, format!("not a sound PNG: {error}")),
    }
}
