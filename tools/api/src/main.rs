//! Keeps the files in `api` true. `.ci/api` runs it, and `docs/stability.md` says what they are for.
//!
//! - With no argument, it fails if a listing differs from the code, or if a name that the last
//!   release's manual shows has gone without an upgrade step.
//! - `--write` rewrites the listings from the code, and then checks the names.
//! - `--freeze CHECKOUT` fills `api/manual` from the manual of the release in that folder.

mod command;
mod freeze;
mod header;
mod markdown;
mod names;
mod rust;
mod system;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use crate::names::Surface;
use crate::system::{Result, read};

const USAGE: &str = "give no argument, or `--write`, or `--freeze CHECKOUT`";

fn main() -> Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let arguments = Vec::from_iter(env::args().skip(1));
    let faults = match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        [] => check(&root, false)?,
        ["--write"] => check(&root, true)?,
        ["--freeze", release] => {
            freeze::freeze(Path::new(release), &root.join("api/manual"))?;
            Vec::new()
        }
        _ => return Err(USAGE.into()),
    };
    faults.iter().for_each(|fault| eprintln!("{fault}"));
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Gives a message for each fault.
fn check(root: &Path, rewrites_listings: bool) -> Result<Vec<String>> {
    let program = env::var_os("WAYWORLD_COMMAND");
    let program = fs::canonicalize(program.ok_or("set WAYWORLD_COMMAND to a built `wayworld`")?)?;
    env::set_current_dir(root)?;
    let mut listings = rust::listings()?;
    listings.push(("c", header::listing(&read("hosts/c/include/wayworld.h")?)));
    listings.push(("command", command::listing(&program)?));

    let mut faults = Vec::new();
    for (name, lines) in listings {
        let path = format!("api/{name}.txt");
        if rewrites_listings {
            fs::write(&path, lines.join("\n") + "\n")?;
        }
        faults.extend(differences(&path, &read(&path)?, &lines));
    }
    if !faults.is_empty() {
        faults.push("If these changes are meant, record them with `--write`.".into());
    }
    let (promised, changelog) = (read("api/manual/names.txt")?, read("CHANGELOG.md")?);
    faults.extend(Surface::read(Path::new("api"))?.broken(&promised, &changelog).map(|name| {
        format!("{name} is in the last release's manual. Keep it, or give an upgrade step.")
    }));
    Ok(faults)
}

fn differences(path: &str, recorded: &str, in_code: &[String]) -> Vec<String> {
    let recorded = BTreeSet::from_iter(recorded.lines());
    let in_code = BTreeSet::from_iter(in_code.iter().map(String::as_str));
    let gone = recorded.difference(&in_code).map(|line| format!("{path}: gone: {line}"));
    let new = in_code.difference(&recorded).map(|line| format!("{path}: new: {line}"));
    gone.chain(new).collect()
}

#[test]
fn a_listing_must_match_the_code_both_ways() {
    let in_code = ["a".to_owned(), "c".to_owned()];
    assert!(differences("x", "a\nc\n", &in_code).is_empty());
    assert_eq!(differences("x", "a\nb\n", &in_code), ["x: gone: b", "x: new: c"]);
}
