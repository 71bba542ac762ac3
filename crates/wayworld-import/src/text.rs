//! Text files as editors and shells save them.
// Each format uses a part of this, and any of them may be turned off.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

use std::path::Path;

use wayworld::Result;

use crate::input::{invalid, limit, read_file, room_for};

const BYTE_ORDER_MARK: char = '\u{feff}';
/// Ctrl-Z, with which DOS tools end a file.
const END_OF_FILE: char = '\u{1a}';

/// Reads a text file through [`decode`].
///
/// # Errors
/// It cannot be read, is not text, or has more than `max_bytes` as UTF-8. The message names the file.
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

/// Decodes UTF-8 or UTF-16, with or without a byte order mark.
///
/// The mark and any blanks after the last line are dropped, and every line ends in `\n`.
/// Line numbers stay as an editor shows them.
///
/// # Errors
/// The bytes are in another encoding, or are not text.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => &utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => &utf16(bytes, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map_err(|error| {
            unreadable_after(&String::from_utf8_lossy(&bytes[..error.valid_up_to()]))
        })?,
    };
    let text = trim(text);
    if let Some(nul) = text.find('\0') {
        return Err(unreadable_after(&text[..nul]));
    }
    let mut clean = String::from_utf8(room_for(text.len() + 1)?).unwrap_or_default();
    for line in split(text) {
        clean.push_str(line);
        clean.push('\n');
    }
    Ok(clean)
}

/// As [`decode`], for formats that state no encoding: bytes that are not UTF-8 are replaced.
pub(crate) fn decode_any(bytes: &[u8]) -> Result<String> {
    decode(bytes).or_else(|error| match bytes.contains(&0) {
        true => Err(error),
        false => decode(String::from_utf8_lossy(bytes).as_bytes()),
    })
}

/// A finite number.
pub(crate) fn number(field: &str) -> Result<f64> {
    field.trim().parse().ok().filter(|value: &f64| value.is_finite()).ok_or_else(|| {
        let advice = if field.contains(',') { "; write decimals with a point" } else { "" };
        invalid(format!("`{field:.24}` is not a number{advice}"))
    })
}

/// Decodes base64 that may be wrapped or lack its padding.
#[cfg(any(feature = "mesh", feature = "tiled"))]
pub(crate) fn base64(text: &str) -> Result<Vec<u8>> {
    use base64::Engine;
    let digits = Vec::from_iter(text.bytes().filter(|&b| !b.is_ascii_whitespace() && b != b'='));
    let decoded = base64::prelude::BASE64_STANDARD_NO_PAD.decode(digits);
    decoded.map_err(|_| crate::input::damaged("its base64 data is damaged"))
}

/// The lines that are not blank, without trailing blanks, each after its number from 1.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(split(trim(text)).map(str::trim_end)).filter(|(_, line)| !line.is_empty())
}

/// Appends the tiles of one row of a map, which may be indented, and counts them.
pub(crate) fn push_row<T>(
    (number, line): (usize, &str),
    tiles: &mut Vec<T>,
    tile_of: impl Fn(char) -> Option<T>,
    known: &str,
) -> Result<usize> {
    let before = tiles.len();
    for (column, symbol) in (1_usize..).zip(line.chars()).skip_while(|(_, c)| c.is_whitespace()) {
        tiles.push(tile_of(symbol).ok_or_else(|| {
            invalid(format!("line {number}, column {column}: {symbol:?} is not a tile; {known}"))
        })?);
    }
    Ok(tiles.len() - before)
}

fn trim(text: &str) -> &str {
    text.trim_start_matches(BYTE_ORDER_MARK)
        .trim_end_matches(|c: char| c.is_whitespace() || c == END_OF_FILE)
}

/// Splits at LF, CRLF and CR.
fn split(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, rest) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(decoded.map_err(|_| unreadable_after(&text))?);
    }
    if rest.is_empty() { Ok(text) } else { Err(unreadable_after(&text)) }
}

fn unreadable_after(readable: &str) -> wayworld::Error {
    let line = split(&format!("{readable}?")).count();
    invalid(format!("line {line}: this is not UTF-8 or UTF-16 text; save the file as UTF-8"))
}
