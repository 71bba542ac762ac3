//! Hands a level and its trips to DetourCrowd.

use std::ffi::OsStr;

use tempfile::NamedTempFile;

use crate::external::{Program, write_rows};
use crate::section::Outcome;

fn obj_file(triangles: &[[[f64; 3]; 3]]) -> Outcome<NamedTempFile> {
    let vertices = triangles.iter().flatten().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces =
        (0..triangles.len()).map(|at| format!("f {} {} {}\n", 3 * at + 1, 3 * at + 2, 3 * at + 3));
    let file = NamedTempFile::new()?;
    std::fs::write(&file, vertices.chain(faces).collect::<String>())?;
    Ok(file)
}

/// The numbers that `detour/steering.cpp` prints. Each trip has its two ends and a radius.
pub(super) fn run_detour(
    program: &Program,
    triangles: &[[[f64; 3]; 3]],
    trips: impl Iterator<Item = ([[f64; 3]; 2], f64)>,
    options: [&str; 4],
) -> Outcome<Vec<f64>> {
    let rows = trips.map(|([from, to], radius)| [from[0], from[2], to[0], to[2], radius]);
    let files = [obj_file(triangles)?, write_rows(rows)?];
    let printed =
        program.run(files.iter().map(|it| it.path().as_os_str()).chain(options.map(OsStr::new)))?;
    Ok(printed.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
}
