//! Heightmaps: greyscale PNG, and the raw 16-bit files of Unity and Unreal.
//!
//! Both are read a row at a time, so only the packed [`Heightmap`] is ever whole in memory.

pub(crate) mod png_file;
mod surface;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use wayworld::Result;
use wayworld::terrain::Heightmap;

use self::png_file::Picture;
use self::surface::SurfaceImage;
use crate::ImportOptions;
use crate::input::{MAX_RAW_BYTES, check_file_length, check_size, invalid, parse_file};

const MAX_VERTICAL_SCALE: f64 = 1e6;

/// Reads a PNG whose pixel `(x, y)` is column `x` of row `y`. Black is the
/// [base height](ImportOptions::with_base_height), and white is the
/// [vertical scale](ImportOptions::with_vertical_scale) above it. Alpha and gamma are ignored.
///
/// # Errors
/// The picture is damaged, too large or not grey, or an option is out of range.
pub fn parse(bytes: &[u8], options: &ImportOptions) -> Result<Heightmap> {
    let mut picture = Picture::open(bytes)?;
    build([picture.width, picture.height], || picture.next_greys(), options)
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

fn read_raw(mut source: impl Read, length: usize, options: &ImportOptions) -> Result<Heightmap> {
    let count = length / 2;
    let width = options.raw_width.map_or(count.isqrt(), |width| width as usize);
    let rows = if options.raw_width.is_some() { count / width.max(1) } else { width };
    if 2 * width * rows != length {
        let shape = options.raw_width.map_or("a square".into(), |w| format!("rows of {w}"));
        return Err(invalid(format!(
            "{length} bytes are not {shape} of 16-bit heights; export 16 bits, or set the raw width"
        )));
    }
    check_size(width as u64, rows as u64)?;
    let is_big_endian = options.big_endian == Some(true);
    let (mut row, mut roughness) = (vec![[0; 2]; width], Roughness::default());
    let next_row = || {
        source.read_exact(row.as_flattened_mut())?;
        roughness.add(&row);
        let grey =
            |&pair| if is_big_endian { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) };
        Ok(row.iter().map(grey).collect())
    };
    let level = build([width, rows], next_row, options)?;
    Ok(match options.big_endian.is_none() && roughness.seems_big_endian(count) {
        true => level.with_warning("the heights look like noise; try the big-endian byte order"),
        false => level,
    })
}

/// How much the first and the second byte of a raw file's heights change from each to the next.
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

    /// The high byte of real land changes little, and the low one by about a third of its range.
    fn seems_big_endian(&self, heights: usize) -> bool {
        self.second_byte > 4 * self.first_byte && self.second_byte > 16 * heights as u64
    }
}

/// Makes a level of `size`, in columns and rows, from the rows of greys that `next_row` reads.
fn build(
    size: [usize; 2],
    next_row: impl FnMut() -> Result<Vec<u16>>,
    options: &ImportOptions,
) -> Result<Heightmap> {
    let (pixel, range) = (options.checked_scale(0.001, 1000.0)?, options.vertical_scale());
    if !(range > 0.0 && range <= MAX_VERTICAL_SCALE) {
        return Err(invalid(format!(
            "the vertical scale is {range}; it must be above 0 and at most {MAX_VERTICAL_SCALE}"
        )));
    }
    let height = |grey: u16| (options.base_height + f64::from(grey) * range / 65535.0) / pixel;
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

/// The cells of a grid whose rows are read as they are needed. It ends early if a row can't be read.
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
