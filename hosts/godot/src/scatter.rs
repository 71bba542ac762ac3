//! Places a collection on a pack's ground.

use godot::prelude::*;
use wayworld::Result;
use wayworld::collection::{Collection, Entry, Library, Spread, Variations};
use wayworld::pack::Pack;
use wayworld::scatter::{Mask, Recipe, Scatter, ScatterLayer};
use wayworld::terrain::{Area, Terrain};

use crate::convert::{field, invalid, report, store_of};
use crate::space::{Point, Space, point_of, vector_of};

/// Places collections for [WayworldScatter3D] and [WayworldScatter2D]. A game has no need to call it.
#[derive(GodotClass)]
#[class(tool, init)]
struct WayworldScatterer;

#[godot_api]
impl WayworldScatterer {
    /// Gives an array of [Transform3D]s in the level's space for the name of each asset.
    #[func]
    fn place(settings: VarDictionary) -> VarDictionary {
        report(place(&settings)).unwrap_or_default()
    }
}

/// The first of `collections` is the one to place. Each is named by its index.
fn library_of(collections: &VarArray) -> Result<Library> {
    let entry_of = |fields: Variant| {
        let fields = fields.try_to().map_err(|_| invalid("an entry is not a dictionary"))?;
        let (name, scale): (String, Vector2) = (field(&fields, "name")?, field(&fields, "scale")?);
        let entry = match field::<String>(&fields, "kind")?.as_str() {
            "asset" => {
                let turn = Spread::new([0.0; 3], [0.0, field(&fields, "max_turn")?, 0.0]);
                let scale = Spread::uniform(scale.x.into(), scale.y.into());
                let variations = Variations::default().with_scale(scale).with_rotation(turn);
                Entry::asset(name).with_variations(variations)
            }
            "collection" => Entry::collection(name),
            _ => Entry::empty(),
        };
        Ok(entry.with_weight(field::<u32>(&fields, "weight")?.into()))
    };
    let collection_of = |(index, entries): (usize, Variant)| {
        let entries: VarArray =
            entries.try_to().map_err(|_| invalid("entries must be an array"))?;
        let entries = entries.iter_shared().map(entry_of).collect::<Result<Vec<_>>>()?;
        Ok(Collection::new(index.to_string()).with_entries(entries))
    };
    Library::new(
        collections.iter_shared().enumerate().map(collection_of).collect::<Result<Vec<_>>>()?,
    )
}

fn layer_of(settings: &VarDictionary, unit: f64) -> Result<ScatterLayer> {
    let length = |name| field::<f64>(settings, name).map(|length| length / unit);
    let layer = ScatterLayer::new("scatter", "0", length("spacing")?)
        .with_density(field(settings, "density")?)
        .with_clearance(length("clearance")?)
        .with_slope(0.0, field(settings, "max_slope")?)
        .with_align(field(settings, "align")?);
    let clump = length("clump_size")?;
    Ok(if clump > 0.0 { layer.with_mask(Mask::noise(clump, 0)) } else { layer })
}

/// The level's columns under some points, with a margin for the shifted rows of hexagons.
fn area_under(points: [Point; 8], pack: &Pack) -> Result<Area> {
    let voxel = pack.info().voxel_size();
    let row = if pack.info().is_tiled() { pack.grid().lattice().row_spacing() } else { voxel };
    let span = |axis: usize, step: f64| {
        let columns = points.map(|point| (point[axis] / step).floor() as i32);
        let (min, max) = (columns.iter().min().unwrap_or(&0), columns.iter().max().unwrap_or(&0));
        (min.saturating_sub(1), max.abs_diff(*min).saturating_add(3))
    };
    let ((x, width), (z, depth)) = (span(0, voxel), span(2, row));
    Area::new([x, z], [width, depth])
}

fn place(settings: &VarDictionary) -> Result<VarDictionary> {
    let pack = Pack::open(store_of(&field(settings, "files")?)?)?;
    let space = Space::new(&field(settings, "level_transform")?)?;
    let to_level = space.placement(&field(settings, "transform")?)?;
    let to_box = Space::new(&to_level.to_variant())?.to_level;
    let half = Space::any_vector(&field(settings, "size")?)? / 2.0;

    let library = library_of(&field(settings, "collections")?)?;
    let recipe = Recipe::new(library, [layer_of(settings, space.unit())?])?;
    let seed = field::<i64>(settings, "seed")?.cast_unsigned();
    let scatter = Scatter::on_grid(&recipe, pack.info(), pack.grid(), seed)?;
    let corners = std::array::from_fn(|corner| {
        let sign = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
        point_of(to_level * (half * Vector3::from_array(sign)))
    });

    let mut by_asset = VarDictionary::new();
    for instance in scatter.place(&pack, area_under(corners, &pack)?)? {
        let placed = instance.transform();
        let offset = (to_box * vector_of(placed.position)).abs();
        if offset.x > half.x || offset.z > half.z || offset.y > half.y && !space.is_2d {
            continue;
        }
        let [x, y, z, w] = placed.rotation.map(|part| part as f32);
        let basis = Basis::from_quaternion(Quaternion::new(x, y, z, w).normalized())
            * Basis::from_scale(vector_of(placed.scale));
        let asset = recipe.library().get(instance.pick())?.asset();
        let mut transforms: VarArray = by_asset.get_or_insert(asset, &VarArray::new()).to();
        transforms.push(Transform3D::new(basis, vector_of(placed.position)));
    }
    Ok(by_asset)
}
