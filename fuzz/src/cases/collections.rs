//! A TOML file of collections and the CSV sheet that it may name, or a CSV file alone.

use std::sync::LazyLock;

use wayworld::Navigator;
use wayworld::Result;
use wayworld::collection::{Distribution, Packer, PickSettings, Point, TagSources, Transform};
use wayworld::props::Props;
use wayworld::scatter::{Recipe, Scatter};
use wayworld::terrain::{Area, Terrain, Voxels};
use wayworld_import::collections::{open, parse_toml};

use crate::{Example, packs, scratch};

const EVERYTHING: &str =
    include_str!("../../../crates/wayworld-import/tests/collections/everything.toml");
const WITH_FILES: &str = r#"[collections.yard]
properties = { wood = 1, name = "", tall = false, tint = [1, 1] }
sheet = "sheet.csv"
entries = [{ asset = "crate.obj", blocks = true, module = { symbol = "C", size = "max" } }]
[[layers]]
name = "things"
collection = "yard"
spacing = 2.5
masks = [{ image = "mask.png", min = [-4, -4], max = [4, 4] }]
[[layers]]
name = "row"
collection = "yard"
rule = "C*"
lines = [[[-4, 4], [4, 4], [4, 0]]]
"#;
const SHEETS: [&str; 3] = [
    "asset,weight,category,tags,wood,name,tall,tint\noak,9,tall,\"a,b\",4,Oak,true,1 2\nfern,,,,,,,\n",
    "Trees;;\n\nAsset;Weight;Tags\noak;12,0%;old\n\"bi\"\"rch\";88 %;\n",
    "asset\tweight\noak\t25\nelm\t1e3\n",
];

pub fn recipe() -> Recipe {
    parse_toml(EVERYTHING, "everything.toml").unwrap().recipe
}

pub fn examples() -> Vec<Example> {
    let toml = [EVERYTHING.into(), format!("{WITH_FILES}\x0c{}", SHEETS[0])];
    toml.map(|text| (0, text.into())).into_iter().chain(SHEETS.map(|csv| (1, csv.into()))).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    static NAMED: std::sync::Once = std::sync::Once::new();
    NAMED.call_once(|| {
        scratch::file("crate.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\no socket\n");
        scratch::file("mask.png", &super::heightmap::png(&super::heightmap::grey()));
    });
    let [first, sheet] = scratch::parts(body);
    scratch::file("sheet.csv", sheet);
    let name = if variant.is_multiple_of(2) { "props.toml" } else { "props.csv" };
    exercise(&open(scratch::file(name, first))?.recipe)
}

/// Picks from each collection, and scatters the layers.
pub fn exercise(recipe: &Recipe) -> Result<()> {
    static LEVEL: LazyLock<Voxels> = LazyLock::new(packs::level);
    let (library, packer) = (recipe.library(), Packer::new(recipe.library(), 0)?);
    for name in library.collections().iter().map(|collection| collection.name()) {
        _ = (library.flatten(name), library.count(name), library.modules(name));
        _ = (library.all_tags(name), library.asset_paths(name, true));
        let index = Distribution::Index(Default::default());
        for odds in [Distribution::Weighted, Distribution::Stable, Distribution::Uniform, index] {
            let settings = PickSettings::default().with_distribution(odds);
            let Ok(picker) = library.picker(name, &settings) else { continue };
            for id in 0..4 {
                let Some(trace) = picker.trace(&Point::new(id).with_index(id as f64))? else {
                    continue;
                };
                let picked = library.get(trace.pick()).unwrap();
                _ = (trace.tags(TagSources::ALL), picked.properties(), packer.pack(trace.pick()));
                picked.sockets(id, Transform::at([1.0; 3])).for_each(drop);
            }
        }
    }
    if recipe.layers().is_empty() {
        return Ok(());
    }
    let scatter = Scatter::new(recipe, LEVEL.info(), 1)?;
    if let Some(first) = scatter.place(&*LEVEL, Area::new([-4, -4], [8, 8])?)?.first() {
        assert!(scatter.find(&*LEVEL, first.id())?.is_some());
    }
    let mut world = Navigator::open(packs::pack(0), &packs::in_lockstep())?;
    Props::new(scatter).block_routes(&mut world)?;
    world.load(world.regions().last())
}
