//! Builds and runs the C++ programs that time Recast and Detour.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::section::Outcome;

pub(crate) struct Detour(TempDir);

impl Detour {
    /// Needs a C++ compiler and Debian's `librecast-dev`.
    pub(crate) fn build() -> Outcome<Self> {
        Self::build_program("tile")
    }

    /// Builds `detour/NAME.cpp`, linked with Recast, Detour, DetourCrowd and DetourTileCache.
    pub(crate) fn build_program(name: &str) -> Outcome<Self> {
        let folder = tempfile::tempdir()?;
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("detour/{name}.cpp"));
        let flags = [
            "-O2",
            "-Wall",
            "-Wextra",
            "-I/usr/include/recastnavigation",
            "-lRecast",
            "-lDetourCrowd",
            "-lDetourTileCache",
            "-lDetour",
            "-o",
        ];
        output(Command::new("c++").arg(source).args(flags).arg(folder.path().join("program")))?;
        Ok(Self(folder))
    }

    /// What the program prints.
    pub(crate) fn run(&self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Outcome<String> {
        output(Command::new(self.0.path().join("program")).args(arguments))
    }

    /// The mean microseconds to rebuild one 64-cell tile of a map.
    pub(crate) fn tile(&self, map: &Path, voxels_per_cell: u32) -> Outcome<f64> {
        Ok(self.run([map.as_os_str(), voxels_per_cell.to_string().as_ref()])?.trim().parse()?)
    }
}

fn output(command: &mut Command) -> Outcome<String> {
    let output = command.output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
