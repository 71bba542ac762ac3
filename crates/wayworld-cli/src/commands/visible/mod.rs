//! `wayworld visible`.

mod canvas;
mod charts;
mod pose;
mod scene;
mod shadows;
mod sight;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::{Camera, ChunkLoader, Occlusion, SightSettings, Streamer};
use wayworld::{Error, Result};

use self::canvas::Canvas;
use self::pose::{CameraPose, Vector};
use self::sight::CameraView;
use crate::console::{Console, Report, counted};
use crate::files::overwrite::Outputs;
use crate::world::WorldArguments;

/// High enough to request every map tile at once. A tile shows which chunks above it are only air,
/// and those need not be loaded.
const TILES_IN_FLIGHT: u32 = 1 << 16;

const EXAMPLES: &str = "\
Examples:
  wayworld visible generated:512 --eye 190,45,150 --look 200,25,90 --png view.png
  wayworld visible r.0.0.mca --eye 40.5,-20,71.5 --look 60,-22,80 --radius 16 --json

The picture shows the meshes of the draw set as the camera sees them. Beside them are a map and a
cut along the line of sight, in which drawn chunks are in colour, shadow casters are blue, and
culled ones are dark.

With --json, `chunks` lists the chunks to draw from front to back, as [x, y, z] each, and `loaded`
counts those that were loaded to look all round. With --light there are `shadow_casters` too.";

#[derive(Clone, Copy, ValueEnum)]
enum OcclusionArgument {
    Off,
    Coarse,
    Fine,
}

/// List the chunks that a camera sees
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("radius", |flag| flag.long("body-radius")))]
pub(crate) struct VisibleCommand {
    /// Where the camera is, in world units
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    eye: Vector,
    /// A point that it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    look: Vector,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", default_value = "70", allow_negative_numbers = true)]
    fov: f64,
    /// Width over height, as a number or as W:H
    #[arg(long, value_name = "RATIO", default_value = "16:9", value_parser = ratio)]
    aspect: f64,
    /// How far it sees, in chunks of 16 voxels
    #[arg(id = "view_radius", long = "radius", value_name = "CHUNKS")]
    #[arg(default_value_t = Camera::DEFAULT_RADIUS)]
    radius: u32,
    /// How hard to look for chunks that nearer ones hide
    #[arg(long, value_name = "DETAIL", default_value = "coarse")]
    occlusion: OcclusionArgument,
    /// The way that a directional light shines, to list the chunks that cast its shadows
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    light: Option<Vector>,
    /// Draw what it sees, beside a map of drawn and culled chunks
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    world: WorldArguments,
}

impl VisibleCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let name = self.world.resolve()?;
        Outputs::new([("--png", self.png.as_deref())]).check(|| name.inputs())?;
        let terrain = name.open_lazily().map_err(with_own_flag)?.terrain;
        let settings = SightSettings::default()
            .with_chunks_in_flight(self.radius.clamp(8, Camera::MAX_RADIUS).pow(2))
            .with_tiles_in_flight(TILES_IN_FLIGHT);
        let mut streamer = Streamer::new(terrain.info(), &settings)?;
        let observer = streamer.add_observer(&self.camera())?;
        let spinner = console.spinner("Loading");
        ChunkLoader::new(terrain.clone(), rayon::current_num_threads() - 1)?
            .settle(&mut streamer)?;
        drop(spinner);

        let (seen, loaded) = (streamer.draw_set(observer)?, streamer.stats().chunks);
        let (drawn, casters) = (seen.chunks(), seen.shadow_casters());
        let mut report = Report::default()
            .row("Drawn", counted(drawn.len(), "chunk"))
            .row("Loaded", format_args!("{}, to look all round", counted(loaded, "chunk")))
            .key("chunks", as_json(drawn))
            .key("loaded", loaded);
        if self.light.is_some() {
            report =
                report.row("Shadows", format_args!("from {}", counted(casters.len(), "chunk")));
            report = report.key("shadow_casters", as_json(casters));
        }
        let Some(path) = &self.png else { return Ok(report) };
        let in_voxels = |point: Vector| point.map(|v| v / terrain.info().voxel_size());
        let pose =
            CameraPose::new(in_voxels(self.eye), in_voxels(self.look), self.fov, self.aspect);
        let (radius, light) = (self.radius as i32, self.light);
        save_picture(
            &CameraView {
                terrain: &*terrain,
                streamer: &streamer,
                drawn,
                light,
                casters,
                pose,
                radius,
            },
            path,
        )?;
        Ok(report.row("Picture", path.display()))
    }

    fn camera(&self) -> Camera {
        let camera = Camera::perspective(self.eye, self.look, self.fov, self.aspect)
            .with_radius(self.radius)
            .with_occlusion(match self.occlusion {
                OcclusionArgument::Off => Occlusion::Off,
                OcclusionArgument::Coarse => Occlusion::Coarse,
                OcclusionArgument::Fine => Occlusion::Fine,
            });
        self.light.map_or(camera, |light| camera.with_light(light))
    }
}

fn as_json(keys: &[VoxelChunkKey]) -> Value {
    keys.iter().map(|key| json!([key.x, key.y, key.z])).collect()
}

fn save_picture(sight: &CameraView<'_>, path: &Path) -> Result<()> {
    let charts = Canvas::stacked(&charts::plan(sight), &charts::cut(sight)?);
    Canvas::side_by_side(&scene::draw(sight, charts.height())?, &charts).save(path)
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

fn point(text: &str) -> Result<Vector, &'static str> {
    let numbers: Option<Vec<_>> = text.split(',').map(number).collect();
    numbers.and_then(|all| all.try_into().ok()).ok_or("write three numbers as X,Y,Z")
}

fn ratio(text: &str) -> Result<f64, &'static str> {
    let (width, height) = text.split_once([':', '/']).unwrap_or((text, "1"));
    let sides = number(width).zip(number(height));
    sides.map(|(width, height)| width / height).ok_or("write a number such as 1.5, or W:H")
}

/// Renames the flag in an error about the body's radius, because here `--radius` is the camera's.
fn with_own_flag(error: Error) -> Error {
    match error.to_string().strip_prefix("--radius: ") {
        Some(cause) => Error::new(error.kind(), cause).within("--body-radius"),
        None => error,
    }
}
