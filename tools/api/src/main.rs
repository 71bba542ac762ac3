//! Compares the listings in `api` with the code. With `--add` it writes what is new into them.
//! A line that the code no longer has is a broken promise, and always fails.

mod command;
mod header;
mod rust;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<ExitCode> {
    let adds = match env::args().nth(1).as_deref() {
        None => false,
        Some("--add") => true,
        Some(other) => return Err(format!("{other} is unknown; the one option is --add").into()),
    };
    let program = env::var_os("WAYWORLD_COMMAND");
    let program = fs::canonicalize(program.ok_or("set WAYWORLD_COMMAND to a built `wayworld`")?)?;
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    let mut listings = rust::listings()?;
    listings.push(("c", header::listing(&fs::read_to_string("hosts/c/include/wayworld.h")?)));
    listings.push(("command", command::listing(&program)?));
    let mut is_kept = true;
    for (name, lines) in listings {
        is_kept &= compare(&format!("api/{name}.txt"), &lines, adds)?;
    }
    Ok(if is_kept { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn compare(path: &str, lines: &[String], adds: bool) -> Result<bool> {
    let text = fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))?;
    let promised = BTreeSet::from_iter(text.lines());
    let found = BTreeSet::from_iter(lines.iter().map(String::as_str));
    promised.difference(&found).for_each(|line| eprintln!("{path}: BROKEN: {line}"));
    if !promised.is_subset(&found) {
        return Ok(false);
    }
    if adds {
        fs::write(path, lines.join("\n") + "\n")?;
        return Ok(true);
    }
    for line in found.difference(&promised) {
        eprintln!("{path}: new, so make it private or promise it with --add: {line}");
    }
    Ok(promised == found)
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
