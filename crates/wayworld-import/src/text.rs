//! Text files as editors and shells save them.
// Each format uses a part of this, and any of them may be turned off.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

use std::borrow::Cow;
use std::path::Path;

use wayworld::Result;

use crate::input::{check_memory, check_size, invalid, limit, read_file, room_for};

const BYTE_ORDER_MARK: char = '\u{feff}';
/// Ctrl-Z, with which DOS tools end a file.
const END_OF_FILE: char = '\u{1a}';

/// Reads a text file through [`decode`].
///
/// # Errors
/// It cannot be read, is not text, or has more than `max_bytes` as UTF-8. The message names the
/// file.
pub fn read(path: impl AsRef<Path>, max_bytes: usize) -> Result<String> {
    let path = path.as_ref();
    let too_long = || limit(format!("the file is over the limit of {max_bytes} bytes"));
    // UTF-16 with CRLF takes four times the bytes at most, and its mark two more.
    let stored = (max_bytes as u64).saturating_mul(4).saturating_add(2);
    if path.metadata().is_ok_and(|file| file.len() > stored) {
        return Err(too_long().within(path.display()));
    }
    let text = decode(&read_file(path, stored)?);
    text.and_then(|text| if text.len() > max_bytes { Err(too_long()) } else { Ok(text) })
        .map_err(|error| error.within(path.display()))
}

/// Decodes UTF-8, or UTF-16 that starts with a byte order mark.
///
/// The mark and any blanks after the last line are dropped, and every line ends in `\n`.
/// Line numbers stay as an editor shows them.
///
/// # Errors
/// The bytes are in another encoding, or are not text.
pub fn decode(bytes: &[u8]) -> Result<String> {
    with_unix_line_ends(&to_utf8(bytes)?)
}

/// As [`decode`], for formats that state no encoding: bytes that are not UTF-8 are replaced.
pub(crate) fn decode_any(bytes: &[u8]) -> Result<String> {
    with_unix_line_ends(&to_utf8_lossy(bytes)?)
}

/// As [`decode`], but leaves blanks and line ends to [`lines`], and so copies no UTF-8.
pub(crate) fn to_utf8(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, is_lossy) = replacing(bytes)?;
    match text.find(|c| c == '\0' || is_lossy && c == char::REPLACEMENT_CHARACTER) {
        Some(at) => Err(unreadable_after(&text[..at])),
        None => Ok(text),
    }
}

/// As [`to_utf8`], but bytes that are not UTF-8 are replaced.
pub(crate) fn to_utf8_lossy(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _) = replacing(bytes)?;
    text.find('\0').map(|at| unreadable_after(&text[..at])).map_or(Ok(text), Err)
}

/// Decodes the text, and says whether any bytes had to be replaced.
fn replacing(bytes: &[u8]) -> Result<(Cow<'_, str>, bool)> {
    // Only UTF-8 is borrowed. A byte of anything else may become three.
    check_memory(if str::from_utf8(bytes).is_ok() { 0 } else { bytes.len().saturating_mul(3) })?;
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    Ok((text, is_lossy))
}

fn with_unix_line_ends(text: &str) -> Result<String> {
    check_memory(text.len())?;
    let mut clean = String::with_capacity(text.len() + 1);
    for line in split(trim(text)) {
        clean.push_str(line);
        clean.push('\n');
    }
    Ok(clean)
}

/// A finite number.
pub(crate) fn number(field: &str) -> Result<f64> {
    field.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| {
        let advice = if field.contains(',') { "; write decimals with a point" } else { "" };
        invalid(format!("`{field:.24}` is not a number{advice}"))
    })
}

/// Decodes base64 that may be wrapped or lack its padding.
#[cfg(feature = "tiled")]
pub(crate) fn base64(text: &str) -> Result<Vec<u8>> {
    use base64::Engine;
    let mut digits = room_for(text.len())?;
    digits.extend(text.bytes().filter(|&b| !b.is_ascii_whitespace() && b != b'='));
    check_memory(digits.len() / 4 * 3)?;
    let decoded = base64::prelude::BASE64_STANDARD_NO_PAD.decode(digits);
    decoded.map_err(|_| crate::input::damaged("its base64 data is damaged"))
}

/// The non-blank lines, without trailing blanks, each with its line number from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(split(trim(text)).map(str::trim_end)).filter(|(_, line)| !line.is_empty())
}

/// Parses the tiles of a text map. `rows` are those of the [`lines`] of `text` that hold tiles, and
/// may be indented. `known` lists the valid symbols, for error messages.
pub(crate) fn tile_rows<'a, T>(
    text: &str,
    rows: impl Iterator<Item = (usize, &'a str)>,
    [width, height]: [usize; 2],
    tile_of: impl Fn(char) -> Option<T>,
    known: &str,
) -> Result<Vec<T>> {
    check_size(width as u64, height as u64)?;
    // A tile takes at least a byte of text, so a false size can't cause a huge allocation.
    let mut tiles = room_for(text.len().min(width * height))?;
    for (number, line) in rows {
        let length = line.trim_start().chars().count();
        if tiles.len() == width * height {
            return Err(invalid(format!("line {number}: more rows than the height, {height}")));
        }
        for (column, symbol) in (1_usize..).zip(line.chars()).skip_while(|(_, c)| c.is_whitespace())
        {
            let tile = tile_of(symbol).ok_or_else(|| {
                invalid(format!(
                    "line {number}, column {column}: {symbol:?} is not a tile; {known}"
                ))
            })?;
            tiles.extend((length == width).then_some(tile));
        }
        if length != width {
            return Err(invalid(format!(
                "line {number}: the row has {length} tiles, but the map is {width} wide"
            )));
        }
    }
    match tiles.len() / width {
        rows if rows == height => Ok(tiles),
        rows => Err(invalid(format!("the map ends after {rows} rows, but its height is {height}"))),
    }
}

/// Drops the byte order mark, and the blanks at the end.
fn trim(text: &str) -> &str {
    text.trim_start_matches(BYTE_ORDER_MARK)
        .trim_end_matches(|c: char| c.is_whitespace() || c == END_OF_FILE)
}

/// Splits at LF, CRLF and CR.
fn split(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

fn unreadable_after(readable: &str) -> wayworld::Error {
    // The last line is counted apart, since `split` leaves out one that is empty so far.
    let (whole_lines, last) = readable.split_at(readable.rfind('\n').map_or(0, |at| at + 1));
    let line = split(whole_lines).count() + last.split('\r').count();
    invalid(format!("line {line}: this is not UTF-8 or UTF-16 text; save the file as UTF-8"))
}
