//! Lists the modules of a collection, with their lengths worked out.

use std::array::from_fn;
use std::collections::BTreeSet;

use super::ModuleSize;
use crate::Result;
use crate::scenery::collection::catalog::Catalog;
use crate::scenery::collection::{Bounds, Pick, Transform};

/// A module that is ready to be laid.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModuleInfo {
    /// The name that rules use.
    pub symbol: String,
    /// The length before any stretching.
    pub size: f64,
    /// Whether the module may be stretched.
    pub flexible: bool,
    /// The colour that tools draw the module in.
    pub color: [u8; 3],
    /// The entry's weight.
    pub weight: u64,
    /// The entry, which may be a subcollection or a gap.
    pub pick: Pick,
    /// Says which of the asset's axes lies along the line.
    size_source: ModuleSize,
}

impl ModuleInfo {
    /// The transform that lays an asset along X, stretched, with its middle at the origin.
    pub(super) fn along_x(&self, bounds: Option<Bounds>, stretch: f64) -> Transform {
        let (axis, degrees) = match self.size_source {
            ModuleSize::Y => (1, [0.0, 0.0, -90.0]),
            ModuleSize::Z => (2, [0.0, 90.0, 0.0]),
            _ => (0, [0.0; 3]),
        };
        let middle = bounds.map_or(0.0, |bounds| bounds.center()[axis]);
        Transform::at([-middle * stretch, 0.0, 0.0])
            .with_degrees(degrees)
            .with_scale(from_fn(|other| if other == axis { stretch } else { 1.0 }))
    }
}

pub(in crate::scenery::collection) fn export_modules(
    catalog: &Catalog,
    collection: &str,
) -> Result<Vec<ModuleInfo>> {
    let mut modules = Vec::new();
    export(catalog, catalog.index_of_pickable(collection)?, &mut BTreeSet::new(), &mut modules)?;
    Ok(modules)
}

/// `seen` keeps a subcollection that is listed twice from adding its modules twice.
fn export(
    catalog: &Catalog,
    collection: u16,
    seen: &mut BTreeSet<u16>,
    modules: &mut Vec<ModuleInfo>,
) -> Result<()> {
    let (source, compiled) = (catalog.collection(collection), catalog.compiled(collection));
    for index in compiled.pool.indices() {
        let at = usize::from(index);
        let (entry, child) = (&source.entries[at], compiled.entries[at].child());
        if let Some(module) = &entry.module {
            let bounds = entry.bounds.or_else(|| {
                let assets = catalog.pickable_assets(child?, None).into_iter();
                assets.filter_map(|asset| asset.entry().bounds).reduce(Bounds::union)
            });
            modules.push(ModuleInfo {
                symbol: module.symbol.clone(),
                size: module.length(bounds).map_err(|e| e.within(source.describe_entry(at)))?,
                flexible: module.flexible,
                color: module.color,
                weight: entry.weight,
                pick: Pick::new(catalog.hash, collection, index),
                size_source: module.size,
            });
        } else if let Some(child) = child.filter(|&child| seen.insert(child)) {
            export(catalog, child, seen, modules)?;
        }
    }
    Ok(())
}
