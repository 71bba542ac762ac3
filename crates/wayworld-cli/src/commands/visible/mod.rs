//! `wayworld visible`.

mod canvas;
mod charts;
mod pose;
mod scene;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};
use wayworld::terrain::{Terrain, VoxelChunkKey};
use wayworld::visibility::{Camera, ChunkLoader, SightSettings, Streamer};
use wayworld::{Error, Result};

use self::canvas::Canvas;
use self::pose::{Pose, Vector};
use crate::console::{Console, Report, counted};
use crate::world::WorldArguments;

/// All at once: a tile also tells where its patch has only air, which spares asking for that.
const TILES_IN_FLIGHT: u32 = 1 << 16;

const EXAMPLES: &str = "\
Examples:
  wayworld visible generated:512 --eye 190,45,150 --look 200,25,90 --png view.png
  wayworld visible r.0.0.mca --eye 40.5,-20,71.5 --look 60,-22,80 --radius 16 --json

The picture shows the meshes of the draw set as the camera sees them. Beside them are a map and a
cut along the line of sight, in which drawn chunks are in colour and culled ones are dark.";

/// List the chunks that a camera sees
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("radius", |flag| flag.long("body-radius")))]
pub(crate) struct Visible {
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
    /// Draw what it sees, beside a map of drawn and culled chunks
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    world: WorldArguments,
}

/// A camera with all that it sees in memory.
struct Sight<'a> {
    terrain: &'a dyn Terrain,
    streamer: &'a Streamer,
    drawn: &'a [VoxelChunkKey],
    pose: Pose,
    radius: i32,
}

impl Visible {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let camera = Camera::perspective(self.eye, self.look, self.fov, self.aspect);
        let terrain = Arc::new(self.world.open(console).map_err(with_own_flag)?.pack);
        let settings = SightSettings::default()
            .with_chunks_in_flight(self.radius.clamp(8, Camera::MAX_RADIUS).pow(2))
            .with_tiles_in_flight(TILES_IN_FLIGHT);
        let mut streamer = Streamer::new(terrain.info(), &settings)?;
        let observer = streamer.add_observer(&camera.with_radius(self.radius))?;
        let spinner = console.spinner("Loading");
        ChunkLoader::new(terrain.clone(), rayon::current_num_threads() - 1)?
            .settle(&mut streamer)?;
        drop(spinner);

        let (drawn, loaded) = (streamer.visible(observer)?, streamer.stats().chunks);
        let chunks = Value::from_iter(drawn.iter().map(|key| json!([key.x, key.y, key.z])));
        let report = Report::default()
            .row("Drawn", counted(drawn.len(), "chunk"))
            .row("Loaded", format_args!("{}, to look all round", counted(loaded, "chunk")))
            .key("chunks", chunks)
            .key("loaded", loaded);
        let Some(path) = &self.png else { return Ok(report) };
        let in_voxels = |point: Vector| point.map(|v| v / terrain.info().voxel_size());
        let pose = Pose::new(in_voxels(self.eye), in_voxels(self.look), self.fov, self.aspect);
        let radius = self.radius as i32;
        Sight { terrain: &terrain, streamer: &streamer, drawn, pose, radius }.save(path)?;
        Ok(report.row("Picture", path.display()))
    }
}

impl Sight<'_> {
    fn save(&self, path: &Path) -> Result<()> {
        let charts = Canvas::stacked(&charts::plan(self), &charts::cut(self)?);
        let picture = Canvas::side_by_side(&scene::draw(self, charts.height())?, &charts);
        picture.save(path).map_err(|error| error.within(path.display()))
    }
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

/// Here `--radius` is the camera's, and the body's has another name.
fn with_own_flag(error: Error) -> Error {
    match error.to_string().strip_prefix("--radius: ") {
        Some(cause) => Error::new(error.kind(), cause).within("--body-radius"),
        None => error,
    }
}
