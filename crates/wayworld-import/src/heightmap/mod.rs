//! Heightmaps: greyscale PNG, and the raw 16-bit files of Unity and Unreal.

pub(crate) mod png_file;
mod surface;

use wayworld::Result;
use wayworld::terrain::Heightmap;

use crate::ImportOptions;
use crate::input::{check_size, guarded, invalid, parse_file};

const MAX_VERTICAL_SCALE: f64 = 1e6;

/// Reads a PNG whose pixel `(x, y)` is column `x` of row `y`. Black is the
/// [base height](ImportOptions::with_base_height), and white is the
/// [vertical scale](ImportOptions::with_vertical_scale) above it. Alpha and gamma are ignored.
///
/// # Errors
/// The picture is damaged, too large or not grey, or an option is out of range.
pub fn parse(bytes: &[u8], options: &ImportOptions) -> Result<Heightmap> {
    let (width, greys) = guarded(|| png_file::greys(bytes))??;
    build(width, greys.as_chunks().0, u16::from_be_bytes, options)
}

/// Reads 16-bit heights with no header, row by row from row 0. 0 is black and 65,535 is white.
///
/// # Errors
/// They do not fill a square or rows of the [given width](ImportOptions::with_raw_width), there
/// are too many, or an option is out of range.
pub fn parse_raw(bytes: &[u8], options: &ImportOptions) -> Result<Heightmap> {
    let (pairs, odd) = bytes.as_chunks();
    let width = options.raw_width.map_or(pairs.len().isqrt(), |width| width as usize);
    let rows = if options.raw_width.is_some() { pairs.len() / width.max(1) } else { width };
    if !odd.is_empty() || width * rows != pairs.len() {
        let shape = options.raw_width.map_or("a square".into(), |w| format!("rows of {w}"));
        return Err(invalid(format!(
            "{} bytes are not {shape} of 16-bit heights; export 16 bits, or set the raw width",
            bytes.len()
        )));
    }
    check_size(width as u64, rows as u64)?;
    let number =
        if options.big_endian == Some(true) { u16::from_be_bytes } else { u16::from_le_bytes };
    let level = build(width as u32, pairs, number, options)?;
    Ok(match options.big_endian.is_none() && seems_big_endian(pairs) {
        true => level.with_warning("the heights look like noise; try the big-endian byte order"),
        false => level,
    })
}

/// In the right order neighbours differ little, and in the wrong one by a third of the range.
fn seems_big_endian(pairs: &[[u8; 2]]) -> bool {
    let roughness = |byte: usize| -> u64 {
        pairs.windows(2).map(|two| u64::from(two[0][byte].abs_diff(two[1][byte]))).sum()
    };
    roughness(1) > 4 * roughness(0) && roughness(1) > 16 * pairs.len() as u64
}

fn build(
    width: u32,
    greys: &[[u8; 2]],
    number: fn([u8; 2]) -> u16,
    options: &ImportOptions,
) -> Result<Heightmap> {
    let (pixel, range) = (options.checked_scale(0.001, 1000.0)?, options.vertical_scale());
    if !(range > 0.0 && range <= MAX_VERTICAL_SCALE) {
        return Err(invalid(format!(
            "the vertical scale is {range}; it must be above 0 and at most {MAX_VERTICAL_SCALE}"
        )));
    }
    let height = |&grey| (options.base_height + f64::from(number(grey)) * range / 65535.0) / pixel;
    let mut level = Heightmap::new(width, greys.iter().map(height))?.with_voxel_size(pixel);
    if let Some(id) = options.declared_id() {
        level = level.with_id(id);
    }
    if let Some(path) = &options.surface_image {
        let size = [width as usize, greys.len() / width as usize];
        let (palette, materials) =
            parse_file(path, |bytes| surface::read(bytes, size, options.rules()))?;
        level = level.with_materials(palette, materials)?;
    }
    match options.sea_level {
        Some(sea) => level.with_sea_level(sea / pixel),
        None => Ok(level),
    }
}
