//! `wayworld scatter`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use wayworld::Result;
use wayworld::scatter::{Scatter, ScatterLayer};
use wayworld::terrain::Terrain;

use super::pick::open_recipe;
use crate::areas;
use crate::console::{Console, Report, counted};
use crate::error::invalid;
use crate::files::inputs;
use crate::files::output::OutputError;
use crate::files::overwrite::Outputs;
use crate::instances::{InstanceFile, Layout, Row, RowSink};
use crate::level::DEFAULT_SEED;
use crate::world::WorldArguments;

const EXAMPLES: &str = "\
Examples:
  wayworld scatter valley forest.toml -o trees.csv
  wayworld scatter valley.png forest.toml --seed 7 -o trees.glb
  wayworld scatter generated:512 preset:countryside -o props.json

The output's extension chooses its format:
  .csv   id,asset,x,y,z,qx,qy,qz,qw,sx,sy,sz,layer,variant,tags,collection,materials,properties,
         descriptors,parent. Lists have ; between items, materials are slot=path, and properties
         and descriptors are JSON. Text that a spreadsheet would run gets an apostrophe in front.
  .json  `instances`, each with id, asset, position, rotation, scale, layer, variant, tags,
         collection and parent, and any materials, properties, descriptors and bounds.
  .glb   A node for each entry, variant and set of tags, with EXT_mesh_gpu_instancing and details in
         its extras. Its mesh is a stand-in that fills the entry's bounds, by the properties `shape`
         and `color`. It holds up to 8,388,608 instances.

With --json, `instances` is the total, and `layers` has each layer's count.";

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
        let file = InstanceFile::new(&self.output)?;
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
        let own_titles = vec!["parent".into()];
        let layout =
            Layout { library: recipe.library(), seed: self.seed, has_layers: true, own_titles };
        let counts = file.write(&layout, |add| place(&scatter, terrain, console, add))?;
        let total: usize = counts.values().sum();
        let report = counts.iter().fold(report, |report, (name, &count)| {
            report.row("Layer", format_args!("{name}: {}", counted(count, "instance")))
        });
        let written = format!("{} to {}", counted(total, "instance"), self.output.display());
        Ok(report.row("Wrote", written).key("instances", total).key("layers", json!(counts)))
    }
}

/// Passes every instance to `add`, one terrain tile at a time. Returns the count for each layer.
fn place<'a>(
    scatter: &'a Scatter,
    terrain: &dyn Terrain,
    console: Console,
    add: RowSink<'a, '_>,
) -> Result<BTreeMap<&'a str, usize>, OutputError> {
    let mut counts =
        BTreeMap::from_iter(scatter.recipe().layers().iter().map(|layer| (layer.name(), 0)));
    let tiles = areas::tiles(terrain);
    let bar = console.progress("Placing", tiles.len() as u64);
    for tile in tiles {
        for instance in scatter.place(terrain, tile)? {
            let id = instance.id();
            let layer = scatter.layer_of(id).map_or("", ScatterLayer::name);
            *counts.entry(layer).or_default() += 1;
            add(Row {
                id: id.to_string(),
                pick: instance.pick(),
                transform: *instance.transform(),
                layer: Some(layer),
                tags: scatter.tags(&instance)?,
                own_cells: vec![json!(scatter.parent_of(id))],
            })?;
        }
        bar.inc(1);
    }
    Ok(counts)
}
