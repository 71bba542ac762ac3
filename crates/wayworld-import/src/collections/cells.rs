//! Values as spreadsheets write them.

use unicode_normalization::UnicodeNormalization;
use wayworld::Result;
use wayworld::collection::Value;

use crate::input::invalid;

/// An `f64` holds every whole number up to this exactly.
const MAX_EXACT: f64 = (1u64 << 53) as f64;

/// A weight that was written with a decimal point or an exponent, such as `12.0` or `1e3`.
pub(super) fn whole_weight(weight: f64) -> Result<u64> {
    if !(0.0..=MAX_EXACT).contains(&weight) {
        Err(invalid(format!("a weight is a whole number from 0 to 2^53, not {weight:?}")))
    } else if weight.fract() != 0.0 {
        Err(invalid(format!(
            "a weight is a whole number, not {weight}; multiply all the weights, such as by 100"
        )))
    } else {
        Ok(weight as u64)
    }
}

/// Reads a weight. `12%` is 12.
pub(super) fn weight(cell: &str) -> Result<u64> {
    // Some locales put a space between thousands.
    let digits =
        cell.strip_suffix('%').map_or(cell, str::trim_end).replace(['\u{a0}', '\u{202f}'], "");
    digits
        .parse()
        .or_else(|_| whole_weight(number(&digits).map_err(|error| error.within("weight"))?))
}

/// Reads a number with a decimal point or comma. One like `1,000` is ambiguous, and is an error.
pub(super) fn number(cell: &str) -> Result<f64> {
    let (whole, fraction) =
        cell.trim_start_matches(['-', '+']).split_once(['.', ',']).unwrap_or_default();
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && fraction.len() == 3
        && is_digits(fraction)
    {
        return Err(invalid(format!(
            "`{cell}` may have decimals or thousands; write no separator, or another number of decimals"
        )));
    }
    let parsed = cell.replacen(',', ".", 1).parse().ok().filter(|number: &f64| number.is_finite());
    parsed.ok_or_else(|| invalid(format!("`{cell:.40}` is not a plain number")))
}

/// In Unicode's composed form, so that names which look the same are the same.
pub(super) fn normalized_name(text: &str) -> String {
    text.nfc().collect()
}

/// Splits a cell that lists several names.
pub(super) fn names(cell: &str) -> impl Iterator<Item = String> {
    let items = cell.split([',', ';', '|', '\n']).map(str::trim);
    items.filter(|item| !item.is_empty()).map(normalized_name)
}

/// Reads a cell as the type of a property's default.
pub(super) fn value(cell: &str, default: &Value) -> Result<Value> {
    Ok(match default {
        Value::Bool(_) => match cell.to_lowercase().as_str() {
            "true" | "yes" | "1" => Value::Bool(true),
            "false" | "no" | "0" => Value::Bool(false),
            _ => return Err(invalid(format!("`{cell:.40}` is not true or false"))),
        },
        Value::Int(_) | Value::Float(_) => match (cell.parse(), number(cell)?) {
            (Ok(whole), _) => Value::Int(whole),
            (_, whole) if whole.fract() == 0.0 && whole.abs() <= MAX_EXACT => {
                Value::Int(whole as i64)
            }
            (_, number) => Value::Float(number),
        },
        Value::Vector(_) => {
            Value::Vector(cell.split_whitespace().map(number).collect::<Result<_>>()?)
        }
        _ => Value::Text(cell.into()),
    })
}
