//! `wayworld scatter`.

mod stand_in;
mod table;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use wayworld::collection::Library;
use wayworld::pack::Pack;
use wayworld::scatter::{self, Instance, InstanceBatch, ScatterLayer, batches};
use wayworld::terrain::Terrain;
use wayworld::{Error, ErrorKind, Result};

use self::table::{Format, Table};
use super::pick::open_recipe;
use crate::console::{Console, Report, counted};
use crate::glb::Glb;
use crate::invalid;
use crate::level::{DEFAULT_SEED, areas};
use crate::world::WorldArguments;

const EXAMPLES: &str = "\
Examples:
  wayworld scatter valley forest.toml -o trees.csv
  wayworld scatter valley.png forest.toml --seed 7 -o trees.glb
  wayworld scatter generated:512 preset:countryside -o props.json";
/// A `.glb` is put together in memory.
const MAX_GLB_INSTANCES: usize = 1 << 23;

/// Place every layer of a file on a world
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Scatter {
    #[command(flatten)]
    world: WorldArguments,
    /// Collections and layers in TOML, or preset:countryside
    file: PathBuf,
    /// The seed of the points and picks
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Where to write the instances: a .csv, .json or .glb file
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Scatter {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let format = self.table_format()?;
        let (recipe, report) = open_recipe(&self.file)?;
        if recipe.layers().is_empty() {
            return Err(invalid("it has no [[layers]] to place").within(self.file.display()));
        }
        let pack = self.world.open(console)?.pack;
        let scatter = scatter::Scatter::on_grid(&recipe, pack.info(), pack.grid(), self.seed)?;
        let counts = match format {
            Some(format) => {
                let mut table = Table::create(&self.output, format, &scatter)?;
                let counts = place(&scatter, &pack, console, |placed| table.add(&placed))?;
                table.finish().map(|()| counts)?
            }
            None => self.write_glb(&scatter, &pack, console)?,
        };
        let total: usize = counts.values().sum();
        let report = counts.iter().fold(report, |report, (name, &count)| {
            report.row("ScatterLayer", format_args!("{name}: {}", counted(count, "instance")))
        });
        let written = format!("{} to {}", counted(total, "instance"), self.output.display());
        Ok(report.row("Wrote", written).key("instances", total).key("layers", json!(counts)))
    }

    /// `None` for a `.glb`.
    fn table_format(&self) -> Result<Option<Format>> {
        match self.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Some(Format::Csv)),
            Some("json") => Ok(Some(Format::Json)),
            Some("glb") => Ok(None),
            _ => {
                Err(invalid("the output is a .csv, .json or .glb file")
                    .within(self.output.display()))
            }
        }
    }

    fn write_glb<'a>(
        &self,
        scatter: &'a scatter::Scatter,
        pack: &Pack,
        console: Console,
    ) -> Result<Counts<'a>> {
        let (mut instances, mut glb) = (Vec::new(), Glb::default());
        let counts = place(scatter, pack, console, |placed| {
            if instances.len() + placed.len() > MAX_GLB_INSTANCES {
                let advice =
                    format!("a .glb takes {MAX_GLB_INSTANCES} instances; write CSV or JSON");
                return Err(Error::new(ErrorKind::Limit, advice));
            }
            instances.extend(placed);
            Ok(())
        })?;
        for batch in batches(&instances) {
            add_batch(&mut glb, scatter.recipe().library(), &batch)?;
        }
        glb.write(&self.output).map(|()| counts)
    }
}

/// Of instances, by layer.
type Counts<'a> = BTreeMap<&'a str, usize>;

/// Hands `take` the instances of one tile of the pack after another.
fn place<'a>(
    scatter: &'a scatter::Scatter,
    pack: &Pack,
    console: Console,
    mut take: impl FnMut(Vec<Instance>) -> Result<()>,
) -> Result<Counts<'a>> {
    let mut counts =
        Counts::from_iter(scatter.recipe().layers().iter().map(|layer| (layer.name(), 0)));
    let tiles = areas(pack);
    let bar = console.progress("Placing", tiles.len() as u64);
    for tile in tiles {
        let placed = scatter.place(pack, tile)?;
        for name in placed
            .iter()
            .filter_map(|instance| scatter.layer_of(instance.id()).map(ScatterLayer::name))
        {
            *counts.entry(name).or_default() += 1;
        }
        take(placed)?;
        bar.inc(1);
    }
    Ok(counts)
}

fn add_batch(glb: &mut Glb, library: &Library, batch: &InstanceBatch) -> Result<()> {
    let picked = library.get(batch.pick)?;
    let mesh = glb.add_mesh(picked.asset(), &stand_in::mesh(&picked));
    if let Some(node) =
        mesh.and_then(|mesh| glb.add_instances(picked.asset(), mesh, &batch.transforms))
    {
        node["extras"] = json!({
            "asset": picked.asset(),
            "collection": picked.host().name(),
            "variant": batch.pick.variant_index(),
        });
    }
    Ok(())
}
