//! `wayworld bake`.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use wayworld::Result;
use wayworld::pack::Pack;
use wayworld::pipeline::join_shards;
use wayworld::store::Folder;

use super::info::describe;
use crate::console::{Console, Report, counted};
use crate::error::invalid;
use crate::files::inputs;
use crate::files::overwrite::Outputs;
use crate::level::{DEFAULT_SEED, Level, generator_recipe};
use crate::options::BakeFlags;
use crate::world::as_url;

const EXAMPLES: &str = "\
Examples:
  wayworld bake keep.glb -o keep --scale 0.01 --rule 'Mud* = cost 3'
  wayworld bake samples/castle.vox -o castle --height 4 --climb 2
  wayworld bake valley.png -o valley --vertical-scale 80 --slope 45
  wayworld bake generated:4096:7 -o hills --lattice hex

In two shards, on machines that share the folder:
  wayworld bake valley.png -o valley --shard 0/2
  wayworld bake valley.png -o valley --shard 1/2
  wayworld bake --join 2 -o valley

With --json, `baked` and `reused` count regions. The other keys describe the world as `info` does,
or with --shard are `shard` and `shards`. A shard may be empty, but a world may not.";

/// Bake a level into a folder, redoing only what has changed
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct BakeCommand {
    #[arg(required_unless_present = "join")]
    #[arg(
        help = "A mesh (.glb, .gltf, .obj), tile map (.tmx, .tmj, .ldtk, .map, .txt), heightmap \
                (.png, .tif, .exr, .raw, .r16, .r32), .vox scene, Minecraft region or world, or \
                generated:SIZE[:SEED]"
    )]
    level: Option<PathBuf>,
    /// The folder to write the world to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Bake only share I of N, counted from 0, for a later --join
    #[arg(long, value_name = "I/N")]
    shard: Option<ShardNumber>,
    /// Make a world of the N shards in the folder
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["level", "shard", "BakeFlags"])]
    join: Option<u32>,
    /// How long to keep the files of replaced worlds, for games that read the folder over HTTP
    /// [default: 24]
    #[arg(long, value_name = "HOURS", conflicts_with = "shard")]
    grace_hours: Option<u32>,
    #[command(flatten)]
    flags: BakeFlags,
}

#[derive(Clone, Copy)]
struct ShardNumber {
    index: u32,
    count: u32,
}

impl BakeCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        if as_url(&self.output).is_some() {
            return Err(invalid("--output: bake into a folder, then upload its files"));
        }
        let (mut folder, is_new) = (Folder::new(&self.output), !self.output.exists());
        if let Some(hours) = self.grace_hours {
            folder = folder.with_grace_period(Duration::from_hours(hours.into()));
        }
        let report = match &self.level {
            Some(level) => self.bake(level, folder, console),
            None => join_shards(&folder, self.join.unwrap_or_default())
                .and_then(|()| Ok(describe(&Pack::open(folder)?))),
        };
        if report.is_err() && is_new && self.shard.is_none() {
            // This fails if the folder holds anything, such as work that a second try can reuse.
            let _ = std::fs::remove_dir(&self.output);
        }
        report
    }

    fn bake(&self, name: &Path, folder: Folder, console: Console) -> Result<Report> {
        let (started, options) = (Instant::now(), self.flags.resolve()?);
        let replaced = [inputs::of_pack(&self.output), vec![self.output.clone()]].concat();
        Outputs::new(replaced.iter().map(|file| ("--output", Some(file.as_path()))))
            .check_inputs(|| [inputs::of_level(name), options.files()].concat())?;
        let level = Level::open(name, &options)?;
        let done = level.bake(console, |mut bake| {
            bake = bake.with_nodes_required();
            if let Some(recipe) = generator_recipe(name) {
                // The size and the seed decide every voxel, so no shard need read them all.
                let seed =
                    if recipe.contains(':') { String::new() } else { format!(":{DEFAULT_SEED}") };
                bake = bake.with_level_version(&format!("{recipe}{seed}"));
            }
            match self.shard {
                Some(ShardNumber { index, count }) => bake.write_shard(&folder, index, count),
                None => bake.write(&folder),
            }
        });
        let done = done.map_err(|error| error.within(format_args!("baking {}", name.display())))?;
        let report = match self.shard {
            Some(ShardNumber { index, count }) => Report::default()
                .row("Shard", format_args!("{index}/{count}"))
                .key("shard", index)
                .key("shards", count),
            None => describe(&Pack::open(folder)?),
        };
        let (baked, reused) = (counted(done.baked, "region"), done.reused);
        let seconds = started.elapsed().as_secs_f64();
        Ok(report
            .row("Baked", format_args!("{baked}, and reused {reused}, in {seconds:.2} s"))
            .key("baked", done.baked)
            .key("reused", reused))
    }
}

impl FromStr for ShardNumber {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => Err("write I/N, with I from 0 to N - 1"),
        }
    }
}
