//! Builds and runs the C++ program that times Recast and Detour.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::Outcome;

pub(crate) struct Detour(TempDir);

impl Detour {
    /// Needs a C++ compiler and Debian's `librecast-dev`.
    pub(crate) fn build() -> Outcome<Self> {
        let folder = tempfile::tempdir()?;
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("detour/tile.cpp");
        let flags = [
            "-O2",
            "-Wall",
            "-Wextra",
            "-I/usr/include/recastnavigation",
            "-lRecast",
            "-lDetour",
            "-o",
        ];
        output(Command::new("c++").arg(source).args(flags).arg(folder.path().join("tile")))?;
        Ok(Self(folder))
    }

    /// The mean microseconds to rebuild one 64-cell tile of a map.
    pub(crate) fn tile(&self, map: &Path, voxels_per_cell: u32) -> Outcome<f64> {
        Ok(output(
            Command::new(self.0.path().join("tile")).arg(map).arg(voxels_per_cell.to_string()),
        )?
        .trim()
        .parse()?)
    }
}

fn output(command: &mut Command) -> Outcome<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
