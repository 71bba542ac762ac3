//! Copies what a release's manual promises: its programs, its examples and the names that it shows.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::markdown::Page;
use crate::names::Surface;
use crate::system::{Result, output_of, read};

/// The folders of the examples that the manual links and of the levels that its programs open, and
/// where their copies go.
const FOLDERS: [(&str, &str); 7] = [
    ("crates/wayworld/examples", "examples/rust"),
    ("crates/wayworld-import/examples", "examples/import"),
    ("hosts/bevy/example/src", "examples/bevy"),
    ("hosts/bevy/example/examples/house", "examples/bevy-house"),
    ("hosts/c/examples", "examples/c"),
    ("hosts/js/example", "examples/js"),
    ("samples", "samples"),
];

pub(crate) fn freeze(release: &Path, frozen: &Path) -> Result<()> {
    let surface = Surface::read(&release.join("api"))?;
    let mut programs = "# The code in the last release's manual\n".to_owned();
    // These need Bevy to build, so the plugin's own tests run them.
    let mut bevy_programs = programs.clone();
    let mut names = BTreeSet::new();
    for path in tracked_files(release, &["README.md", "docs/*.md"])?.lines() {
        let text = read(release.join(path))?;
        names.extend(surface.shown(path.trim_start_matches("docs/"), &text));
        let blocks = Page::parse(&text).blocks;
        if !blocks.is_empty() {
            let file = if path == "docs/bevy.md" { &mut bevy_programs } else { &mut programs };
            *file += &format!("\n## {path}\n\n{}", blocks.join("\n"));
        }
    }
    fs::write(frozen.join("programs.md"), programs)?;
    fs::write(frozen.join("bevy.md"), bevy_programs)?;
    fs::write(frozen.join("names.txt"), Vec::from_iter(names).join("\n") + "\n")?;

    for (folder, name) in FOLDERS {
        let (from, to) = (release.join(folder), frozen.join(name));
        if to.exists() {
            fs::remove_dir_all(&to)?;
        }
        fs::create_dir_all(&to)?;
        for file in tracked_files(&from, &["."])?.lines() {
            fs::copy(from.join(file), to.join(file))?;
        }
    }
    Ok(())
}

fn tracked_files(folder: &Path, patterns: &[&str]) -> Result<String> {
    output_of(Command::new("git").arg("ls-files").args(patterns).current_dir(folder))
}
