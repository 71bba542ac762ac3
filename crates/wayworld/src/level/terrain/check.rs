//! The check that a setting is within its limits.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::{Error, Result};

/// Refuses a value that is out of range or not a number.
pub(crate) fn check_range<T>(name: impl Display, value: T, range: RangeInclusive<T>) -> Result<()>
where
    T: Display + PartialOrd,
{
    if range.contains(&value) {
        return Ok(());
    }
    let (min, max) = range.into_inner();
    Err(Error::invalid(format!("{name} is {value}; it must be {min} to {max}")))
}
