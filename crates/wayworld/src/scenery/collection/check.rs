//! Checks of the names and numbers that users supply.

use crate::{Error, Result};

const MAX_NAME_BYTES: usize = 4096;

/// Refuses a name that is blank, huge or unprintable. `what` is the thing that has the name.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    if name.len() > MAX_NAME_BYTES {
        Err(Error::limit(format!("the name of {what} is over {MAX_NAME_BYTES} bytes")))
    } else if name.trim().is_empty() {
        Err(Error::invalid(format!("the name of {what} is empty")))
    } else if name.contains(char::is_control) {
        Err(Error::invalid(format!("the name of {what}, {name:?}, has a control character")))
    } else {
        Ok(())
    }
}
