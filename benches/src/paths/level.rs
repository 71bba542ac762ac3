//! A mesh level in the forms that each side reads.

use std::fmt::Write as _;
use std::path::PathBuf;

use tempfile::NamedTempFile;
use wayworld::Navigator;
use wayworld::bake::BakeSettings;
use wayworld_import::ImportOptions;

use super::glb;
use crate::levels::data_folder;
use crate::measure::Random;
use crate::meshes::generated::{self, Generated, Triangle};
use crate::section::Outcome;

pub(super) const NAMES: [&str; 5] = ["dungeon.obj", "nav_test.obj", "level.glb", "hills", "town"];

pub(crate) struct MeshLevel {
    pub shapes: Generated,
    /// The public file that it came from, which our own importer reads.
    path: Option<PathBuf>,
}

impl MeshLevel {
    /// One of [`NAMES`], or `None` if it is a public file and there are none.
    pub(crate) fn named(name: &str, seed: u64) -> Outcome<Option<Self>> {
        let path = match (name, data_folder()) {
            ("hills", _) => {
                return Ok(Some(Self { shapes: generated::open_hills(seed), path: None }));
            }
            ("town", _) => return Ok(Some(Self { shapes: generated::town(seed), path: None })),
            (_, Some(data)) => data.join("mesh").join(name),
            (_, None) => return Ok(None),
        };
        let triangles = match name.ends_with(".glb") {
            true => glb::triangles(&std::fs::read(&path)?)?,
            false => obj_triangles(&std::fs::read_to_string(&path)?)?,
        };
        Ok(Some(Self { shapes: Generated { triangles, doorways: Vec::new() }, path: Some(path) }))
    }

    /// Bakes with every setting at its default, which is for a human.
    pub(crate) fn bake(&self) -> Outcome<Navigator> {
        let settings = BakeSettings::default();
        Ok(match &self.path {
            Some(path) => {
                Navigator::bake(wayworld_import::open(path, &ImportOptions::default())?, &settings)?
            }
            None => Navigator::bake(self.shapes.mesh(&Default::default())?, &settings)?,
        })
    }

    pub(crate) fn write_obj(&self) -> Outcome<NamedTempFile> {
        let (mut text, file) = (String::new(), NamedTempFile::new()?);
        for (number, triangle) in self.shapes.triangles.iter().enumerate() {
            triangle.iter().try_for_each(|[x, y, z]| writeln!(text, "v {x} {y} {z}"))?;
            writeln!(text, "f {} {} {}", 3 * number + 1, 3 * number + 2, 3 * number + 3)?;
        }
        std::fs::write(&file, text)?;
        Ok(file)
    }

    /// Endless points on the triangles that face up, spread evenly over the map.
    pub(crate) fn points(&self, mut random: Random) -> impl Iterator<Item = [f64; 3]> {
        let (triangles, mut total) = (&self.shapes.triangles, 0.0);
        let area_so_far = |[a, b, c]: &Triangle| {
            total += ((b[2] - a[2]) * (c[0] - a[0]) - (b[0] - a[0]) * (c[2] - a[2])).max(0.0);
            total
        };
        let areas: Vec<f64> = triangles.iter().map(area_so_far).collect();
        std::iter::repeat_with(move || {
            let chosen = total * random.fraction();
            let [a, b, c] = triangles[areas.partition_point(|&area| area <= chosen)];
            let [u, v] = [random.fraction(), random.fraction()];
            let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
            [0, 1, 2].map(|axis| a[axis] + u * (b[axis] - a[axis]) + v * (c[axis] - a[axis]))
        })
    }
}

fn obj_triangles(text: &str) -> Outcome<Vec<Triangle>> {
    let (mut vertices, mut triangles) = (Vec::<[f64; 3]>::new(), Vec::new());
    for line in text.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["v", x, y, z, ..] => vertices.push([x.parse()?, y.parse()?, z.parse()?]),
            ["f", first, ref rest @ ..] => {
                let corner = |word: &str| -> Outcome<_> {
                    let number: usize = word.split('/').next().unwrap_or(word).parse()?;
                    Ok(*vertices.get(number.wrapping_sub(1)).ok_or("a face has no such vertex")?)
                };
                for edge in rest.windows(2) {
                    triangles.push([corner(first)?, corner(edge[0])?, corner(edge[1])?]);
                }
            }
            _ => {}
        }
    }
    Ok(triangles)
}
