//! `wayworld scatter`.

mod stand_in;
mod table;

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use wayworld::collection::Library;
use wayworld::scatter::{Instance, InstanceBatch, Scatter, ScatterLayer, batches};
use wayworld::terrain::Terrain;
use wayworld::{Error, ErrorKind, Result};

use self::table::{Table, TableFormat};
use super::pick::open_recipe;
use crate::console::{Console, Report, counted};
use crate::error::invalid;
use crate::files::overwrite::Outputs;
use crate::files::{inputs, output};
use crate::glb::Glb;
use crate::level::DEFAULT_SEED;
use crate::world::WorldArguments;
use crate::{areas, memory};

const EXAMPLES: &str = "\
Examples:
  wayworld scatter valley forest.toml -o trees.csv
  wayworld scatter valley.png forest.toml --seed 7 -o trees.glb
  wayworld scatter generated:512 preset:countryside -o props.json";
/// The instances of a `.glb` are gathered in memory.
const MAX_GLB_INSTANCES: usize = 1 << 23;

/// Place every layer of a file on a world
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct ScatterCommand {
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

impl ScatterCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let format = self.table_format()?;
        let name = self.world.resolve()?;
        Outputs::new([("--output", Some(self.output.as_path()))])
            .check(|| [name.inputs(), inputs::of_collections(&self.file)].concat())?;
        let (recipe, report) = open_recipe(&self.file)?;
        if recipe.layers().is_empty() {
            return Err(invalid("it has no [[layers]] to place").within(self.file.display()));
        }
        let world = name.open_lazily()?;
        let (terrain, info) = (&*world.terrain, world.terrain.info());
        let scatter = Scatter::on_grid(&recipe, info, world.settings.grid_for(info)?, self.seed)?;
        let counts = match format {
            Some(format) => output::write(&self.output, |file| {
                let mut table = Table::begin(file, format, &scatter)?;
                let counts = place(&scatter, terrain, console, |placed| table.add(&placed))?;
                table.finish()?;
                Ok(counts)
            })?,
            None => self.write_glb(&scatter, terrain, console)?,
        };
        let total: usize = counts.values().sum();
        let report = counts.iter().fold(report, |report, (name, &count)| {
            report.row("Layer", format_args!("{name}: {}", counted(count, "instance")))
        });
        let written = format!("{} to {}", counted(total, "instance"), self.output.display());
        Ok(report.row("Wrote", written).key("instances", total).key("layers", json!(counts)))
    }

    /// `None` for a `.glb`.
    fn table_format(&self) -> Result<Option<TableFormat>> {
        match self.output.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Some(TableFormat::Csv)),
            Some("json") => Ok(Some(TableFormat::Json)),
            Some("glb") => Ok(None),
            _ => {
                Err(invalid("the output is a .csv, .json or .glb file")
                    .within(self.output.display()))
            }
        }
    }

    fn write_glb<'a>(
        &self,
        scatter: &'a Scatter,
        terrain: &dyn Terrain,
        console: Console,
    ) -> Result<Counts<'a>> {
        let (mut instances, mut glb) = (Vec::new(), Glb::new());
        let counts = place(scatter, terrain, console, |placed| {
            if instances.len() + placed.len() > MAX_GLB_INSTANCES {
                let advice =
                    format!("a .glb takes {MAX_GLB_INSTANCES} instances; write CSV or JSON");
                return Err(Error::new(ErrorKind::Limit, advice));
            }
            // A list doubles when it grows.
            let bytes = (instances.len() + placed.len()) * size_of::<Instance>();
            memory::require(2 * bytes as u64, "gathering the instances so far for a .glb")?;
            instances.extend(placed);
            Ok(())
        })?;
        memory::require(
            2 * size_of_val(&instances[..]) as u64,
            "sorting the instances for a .glb",
        )?;
        for batch in batches(&instances) {
            add_batch(&mut glb, scatter.recipe().library(), &batch)?;
        }
        glb.write(&self.output).map(|()| counts)
    }
}

/// The number of instances in each layer.
type Counts<'a> = BTreeMap<&'a str, usize>;

/// Hands `take` the instances of one tile of the level after another.
fn place<'a, E: From<Error>>(
    scatter: &'a Scatter,
    terrain: &dyn Terrain,
    console: Console,
    mut take: impl FnMut(Vec<Instance>) -> Result<(), E>,
) -> Result<Counts<'a>, E> {
    let mut counts =
        Counts::from_iter(scatter.recipe().layers().iter().map(|layer| (layer.name(), 0)));
    let tiles = areas::tiles(terrain);
    let bar = console.progress("Placing", tiles.len() as u64);
    for tile in tiles {
        let placed = scatter.place(terrain, tile)?;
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
    if let Some(mesh) = glb.add_mesh(picked.asset(), &stand_in::mesh(&picked))?
        && let Some(node) = glb.add_instances(picked.asset(), mesh, &batch.transforms)?
    {
        node["extras"] = json!({
            "asset": picked.asset(),
            "collection": picked.host().name(),
            "variant": batch.pick.variant_index(),
        });
    }
    Ok(())
}
