//! Heightmaps: grey PNG, TIFF and OpenEXR pictures, and raw files of 16-bit or float heights.
//!
//! | File | May hold |
//! |---|---|
//! | PNG | 1 to 16 bits a channel, as grey, indexed or RGB, if every pixel is grey. A chunk other than pixels may have 64 MiB |
//! | TIFF | 8 to 32 bits or floats, packed with LZW, Deflate, PackBits or nothing |
//! | OpenEXR | Any channels. `Y` is read, or else `R`, or else the first but alpha |
//! | Raw | 16-bit heights row by row with no header, or 32-bit floats if it is named `.r32` |
//!
//! A 16-bit file gives the same heights as an 8-bit one of the same picture. They are kept to 1/256
//! of a pixel's width. A pixel that is NaN is an error. A surface image may have rules for up to
//! 256 colours.
//!
//! A PNG and a raw 16-bit file are read a row at a time, so only the packed [`Heightmap`] is ever
//! whole in memory.

#[cfg(feature = "exr")]
mod exr_file;
pub(crate) mod png_file;
mod samples;
mod surface;
#[cfg(feature = "tiff")]
mod tiff_file;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use wayworld::Result;
use wayworld::terrain::Heightmap;

use self::png_file::Picture;
use self::samples::Samples;
use self::surface::SurfaceImage;
use crate::ImportOptions;
use crate::input::{MAX_RAW_BYTES, check_file_length, check_size, invalid, parse_file, room_for};

const MAX_VERTICAL_SCALE: f64 = 1e6;
const WHITE_OF_16_BITS: f64 = 65535.0;

/// Reads a PNG, TIFF or OpenEXR picture whose pixel `(x, y)` is column `x` of row `y`. Black is the
/// [base height](ImportOptions::with_base_height), and white is the
/// [vertical scale](ImportOptions::with_vertical_scale) above it. Alpha and gamma are ignored.
///
/// Of floats, 0 is black and 1 is white. But signed integers, and floats of which any is beyond ±2,
/// are heights in world units unless a vertical scale is set.
///
/// # Errors
/// The picture is damaged, too large or not grey, or an option is out of range.
pub fn parse(bytes: &[u8], options: &ImportOptions) -> Result<Heightmap> {
    #[cfg(feature = "tiff")]
    if crate::format::is_tiff(bytes) {
        return build_whole(&tiff_file::read(bytes)?, options);
    }
    #[cfg(feature = "exr")]
    if crate::format::is_exr(bytes) {
        return build_whole(&exr_file::read(bytes)?, options);
    }
    let mut picture = Picture::open(bytes)?;
    let scale = GreyScale { white: WHITE_OF_16_BITS, height: options.vertical_scale() };
    build([picture.width, picture.height], || picture.next_greys(), scale, options)
}

/// Reads 32-bit floats with no header, as in an `.r32` file. They are laid out as for
/// [`parse_raw`], and mean what the floats of a [picture](parse) do.
///
/// # Errors
/// As [`parse_raw`], or one is not a number.
pub fn parse_raw_floats(bytes: &[u8], options: &ImportOptions) -> Result<Heightmap> {
    let [width, rows] = raw_size(bytes.len(), size_of::<f32>(), options)?;
    let float =
        if options.big_endian == Some(true) { f32::from_be_bytes } else { f32::from_le_bytes };
    let mut values = room_for(width * rows)?;
    values.extend(bytes.as_chunks().0.iter().copied().map(float));
    build_whole(&Samples::of_floats(width, values)?, options)
}

/// Reads 16-bit heights with no header, row by row from row 0. 0 is black and 65,535 is white.
///
/// # Errors
/// They do not fill a square or rows of the [given width](ImportOptions::with_raw_width), there
/// are too many, or an option is out of range.
pub fn parse_raw(bytes: &[u8], options: &ImportOptions) -> Result<Heightmap> {
    read_raw(bytes, bytes.len(), options)
}

/// As [`parse_raw`], without holding the whole file in memory.
pub(crate) fn open_raw(path: &Path, options: &ImportOptions) -> Result<Heightmap> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    check_file_length(length, MAX_RAW_BYTES)?;
    if length > 0 {
        return read_raw(file, length as usize, options);
    }
    // A pipe has no length, and the width depends on that.
    let mut bytes = Vec::new();
    if file.take(MAX_RAW_BYTES + 1).read_to_end(&mut bytes)? == 0 {
        return Err(invalid("the file is empty"));
    }
    check_file_length(bytes.len() as u64, MAX_RAW_BYTES)?;
    parse_raw(&bytes, options)
}

/// The columns and rows of a raw file of `length` bytes.
fn raw_size(length: usize, height_bytes: usize, options: &ImportOptions) -> Result<[usize; 2]> {
    let (count, bits) = (length / height_bytes, 8 * height_bytes);
    let width = options.raw_width.map_or(count.isqrt(), |width| width as usize);
    let rows = if options.raw_width.is_some() { count / width.max(1) } else { width };
    if height_bytes * width * rows != length {
        let shape = options.raw_width.map_or("a square".into(), |w| format!("rows of {w}"));
        return Err(invalid(format!(
            "{length} bytes are not {shape} of {bits}-bit heights; export {bits} bits, or set the raw width"
        )));
    }
    check_size(width as u64, rows as u64).map(|()| [width, rows])
}

fn read_raw(mut source: impl Read, length: usize, options: &ImportOptions) -> Result<Heightmap> {
    let [width, rows] = raw_size(length, size_of::<u16>(), options)?;
    let is_big_endian = options.big_endian == Some(true);
    let (mut row, mut roughness) = (vec![[0; 2]; width], Roughness::default());
    let next_row = || {
        source.read_exact(row.as_flattened_mut())?;
        roughness.add(&row);
        let grey =
            |&pair| if is_big_endian { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) };
        Ok(row.iter().map(grey).collect())
    };
    let scale = GreyScale { white: WHITE_OF_16_BITS, height: options.vertical_scale() };
    let level = build([width, rows], next_row, scale, options)?;
    Ok(match options.big_endian.is_none() && roughness.seems_big_endian(width * rows) {
        true => level.with_warning("the heights look like noise; try the big-endian byte order"),
        false => level,
    })
}

/// The total change between neighbouring heights in each of their two bytes, to guess byte order.
#[derive(Default)]
struct Roughness {
    first_byte: u64,
    second_byte: u64,
    previous: Option<[u8; 2]>,
}

impl Roughness {
    fn add(&mut self, row: &[[u8; 2]]) {
        for &pair in row {
            let previous = self.previous.replace(pair).unwrap_or(pair);
            self.first_byte += u64::from(pair[0].abs_diff(previous[0]));
            self.second_byte += u64::from(pair[1].abs_diff(previous[1]));
        }
    }

    /// In real terrain the high byte changes little, and the low byte by about a third of its
    /// range.
    fn seems_big_endian(&self, heights: usize) -> bool {
        self.second_byte > 4 * self.first_byte && self.second_byte > 16 * heights as u64
    }
}

/// The value of white, and how far it is above black in world units.
struct GreyScale {
    white: f64,
    height: f64,
}

fn build_whole(samples: &Samples, options: &ImportOptions) -> Result<Heightmap> {
    let height = match options.vertical_scale {
        None if samples.are_units => 1.0,
        _ => options.vertical_scale(),
    };
    let mut rows = samples.values.chunks(samples.width);
    let (size, scale) = ([samples.width, rows.len()], GreyScale { white: samples.white, height });
    build(size, || Ok(rows.next().unwrap_or_default().to_vec()), scale, options)
}

/// Makes a level of `size`, in columns and rows, from the rows of greys that `next_row` reads.
fn build<Grey: Into<f64>>(
    size: [usize; 2],
    next_row: impl FnMut() -> Result<Vec<Grey>>,
    GreyScale { white, height: range }: GreyScale,
    options: &ImportOptions,
) -> Result<Heightmap> {
    let pixel = options.checked_scale(0.001, 1000.0)?;
    if !(range > 0.0 && range <= MAX_VERTICAL_SCALE) {
        return Err(invalid(format!(
            "the vertical scale is {range}; it must be above 0 and at most {MAX_VERTICAL_SCALE}"
        )));
    }
    let height = |grey: Grey| (options.base_height + grey.into() * range / white) / pixel;
    let mut greys = Cells::new(size, next_row);
    let level = Heightmap::new(size[0] as u32, greys.by_ref().map(height));
    let mut level = greys.status.and(level)?.with_voxel_size(pixel);
    if let Some(id) = options.declared_id() {
        level = level.with_id(id);
    }
    if let Some(path) = &options.surface_image {
        level = parse_file(path, |bytes| {
            let mut image = SurfaceImage::open(bytes, size, options.rules())?;
            let palette = image.palette().clone();
            let mut materials = Cells::new(size, || image.next_row());
            let level = level.with_materials(palette, materials.by_ref());
            materials.status.and(level)
        })?;
    }
    match options.sea_level {
        Some(sea) => level.with_sea_level(sea / pixel),
        None => Ok(level),
    }
}

/// Iterates over a grid's cells, reading each row on demand. It ends early if a row can't be read.
struct Cells<T, F> {
    next_row: F,
    row: std::vec::IntoIter<T>,
    width: usize,
    rows_left: usize,
    /// The error that ended it, if any.
    status: Result<()>,
}

impl<T, F: FnMut() -> Result<Vec<T>>> Cells<T, F> {
    fn new([width, rows]: [usize; 2], next_row: F) -> Self {
        Self { next_row, row: Vec::new().into_iter(), width, rows_left: rows, status: Ok(()) }
    }

    #[cold]
    fn start_row(&mut self) -> Option<T> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        match (self.next_row)() {
            Ok(row) => self.row = row.into_iter(),
            Err(error) => (self.status, self.rows_left) = (Err(error), 0),
        }
        self.row.next()
    }
}

impl<T, F: FnMut() -> Result<Vec<T>>> Iterator for Cells<T, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.row.next().or_else(|| self.start_row())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.row.len(), Some(self.row.len() + self.rows_left * self.width))
    }
}
