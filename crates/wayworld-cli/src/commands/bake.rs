//! `wayworld bake`.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Instant;

use clap::{Args, value_parser};
use wayworld::Result;
use wayworld::pack::Pack;
use wayworld::pipeline::join_shards;
use wayworld::store::Folder;

use super::info::describe;
use crate::console::{Console, Report, counted};
use crate::invalid;
use crate::level::Level;
use crate::options::BakeFlags;
use crate::world::as_url;

const EXAMPLES: &str = "\
Examples:
  wayworld bake keep.glb -o keep --scale 0.01 --rule 'Mud* = cost 3'
  wayworld bake castle.vox -o castle --height 4 --climb 2
  wayworld bake valley.png -o valley --vertical-scale 80 --slope 45
  wayworld bake generated:4096:7 -o hills --lattice hex

In two shards, on machines that share the folder:
  wayworld bake valley.png -o valley --shard 0/2
  wayworld bake valley.png -o valley --shard 1/2
  wayworld bake --join 2 -o valley";

/// Bake a level into a folder, redoing only what has changed
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Bake {
    #[arg(required_unless_present = "join")]
    #[arg(
        help = "A mesh (.glb, .gltf, .obj), tile map (.tmx, .map, .txt), heightmap (.png, .raw, \
                  .r16), .vox scene, Minecraft region or world, or generated:SIZE[:SEED]"
    )]
    level: Option<PathBuf>,
    /// The folder to write the world to
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Bake only share I of N, counted from 0, for a later --join
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Make a world of the N shards in the folder
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(conflicts_with_all = ["level", "shard", "BakeFlags", "ReadingFlags"])]
    join: Option<u32>,
    #[command(flatten)]
    flags: BakeFlags,
}

#[derive(Clone, Copy)]
struct Shard {
    index: u32,
    count: u32,
}

impl Bake {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        if as_url(&self.output).is_some() {
            return Err(invalid("--output: bake into a folder, then upload its files"));
        }
        let folder = Folder::new(&self.output);
        match &self.level {
            Some(level) => self.bake(level, folder, console),
            None => {
                join_shards(&folder, self.join.unwrap_or_default())?;
                Ok(describe(&Pack::open(folder)?))
            }
        }
    }

    fn bake(&self, name: &Path, folder: Folder, console: Console) -> Result<Report> {
        let started = Instant::now();
        let level = Level::open(name, &self.flags.resolve()?)?;
        let done = level.bake(console, |bake| match self.shard {
            Some(Shard { index, count }) => bake.write_shard(&folder, index, count),
            None => bake.write(&folder),
        });
        let done = done.map_err(|error| error.within(format_args!("baking {}", name.display())))?;
        let report = match self.shard {
            Some(Shard { index, count }) => Report::default()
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

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => Err("write I/N, with I from 0 to N - 1"),
        }
    }
}
