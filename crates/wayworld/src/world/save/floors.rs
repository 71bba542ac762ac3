//! The floors and walls of a level anywhere, whether or not a region is loaded there. Chunks are
//! baked one by one as they are asked about.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{CHUNK_SIDE, Column, Layers, Place, RegionKey, Volume};
use crate::level::terrain::{Patch, PatchKey, Span, Terrain};
use crate::navigation::bake::{Baker, BodyId, Layout, Window};
use crate::navigation::graph::APRON;
use crate::navigation::search::Profile;

/// Past this many cached chunks or patches, that cache starts afresh.
const MAX_CACHED: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(super) struct Floor {
    pub place: Place,
    pub body: BodyId,
    pub layers: Layers,
}

impl Floor {
    pub(super) fn suits(&self, profile: &Profile) -> bool {
        self.body == profile.body && self.layers.intersects(profile.layers)
    }
}

pub(super) struct Floors {
    terrain: Arc<dyn Terrain>,
    pub layout: Arc<Layout>,
    /// By the chunk's first column. Each list is in order of column.
    chunks: FastMap<Column, Vec<Floor>>,
    patches: FastMap<PatchKey, Patch>,
}

impl Floors {
    pub(super) fn new(terrain: Arc<dyn Terrain>, layout: Arc<Layout>) -> Self {
        Self { terrain, layout, chunks: FastMap::default(), patches: FastMap::default() }
    }

    /// The floors of all bodies in a column.
    pub(super) fn in_column(&mut self, column: Column) -> Result<&[Floor]> {
        if self.chunks.len() > MAX_CACHED {
            self.chunks.clear();
        }
        let corner = Column::new(column.x & -CHUNK_SIDE, column.z & -CHUNK_SIDE);
        let floors = match self.chunks.entry(corner) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(bake(&*self.terrain, &self.layout, corner)?),
        };
        let start = floors.partition_point(|floor| floor.place.column() < column);
        let end = floors.partition_point(|floor| floor.place.column() <= column);
        Ok(&floors[start..end])
    }

    /// The floor that replaces a place: the nearest within `reach` columns, and less than its
    /// body's height above or below. With no `body`, a floor of any body will do.
    pub(super) fn nearest(
        &mut self,
        place: Place,
        body: Option<BodyId>,
        reach: i32,
    ) -> Result<Option<Place>> {
        let (layout, mut found) = (Arc::clone(&self.layout), Vec::new());
        let is_near = |floor: &&Floor| {
            let height = layout.fits[floor.body.index()].height.unsigned_abs();
            body.is_none_or(|body| body == floor.body)
                && floor.place.y.abs_diff(place.y) < height.max(1)
        };
        for column in Volume::from(place).grown(reach, 0).columns() {
            found.extend(self.in_column(column)?.iter().filter(is_near).map(|floor| floor.place));
        }
        Ok(found.into_iter().min_by_key(|floor| {
            let cells = layout.grid.lattice.distance(place.column(), floor.column());
            (cells.to_bits(), floor.y.abs_diff(place.y), *floor)
        }))
    }

    /// The solid spans at a horizontal position, which is in cells.
    pub(super) fn solids_at(&mut self, [x, z]: [f64; 2]) -> Result<impl Iterator<Item = &Span>> {
        let (grid, info) = (&self.layout.grid, &self.layout.terrain);
        let [x, z] = if info.is_tiled() {
            let column = grid.lattice.column_at([x, z]);
            [column.x, column.z]
        } else {
            [x, z].map(|cells| (cells * grid.cell / info.voxel_size()).floor() as i32)
        };
        if self.patches.len() > MAX_CACHED {
            self.patches.clear();
        }
        let patch = match self.patches.entry(PatchKey::containing(x, z)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let mut patch = Patch::default();
                self.terrain.read(*unknown.key(), &mut patch)?;
                unknown.insert(patch)
            }
        };
        let is_solid =
            |span: &&Span| info.palette().material(span.material).is_some_and(|m| m.is_solid());
        Ok(patch.column(x, z).iter().filter(is_solid))
    }
}

fn bake(terrain: &dyn Terrain, layout: &Layout, corner: Column) -> Result<Vec<Floor>> {
    let (chunk, mut floors) = (Window::square(corner, CHUNK_SIDE), Vec::new());
    let RegionKey { x, z, .. } = layout.grid.region_of(corner.at(0));
    Baker { terrain, layout }.bake_column([x, z], chunk.grown(APRON), |region| {
        for (body, graph) in (0..).map(BodyId).zip(&region.bodies) {
            for node in graph.nodes() {
                let layers = layout.terrain.palette().kind_layers(graph.slot(node).kind);
                floors.push(Floor {
                    place: graph.place(node),
                    body,
                    layers: layers.unwrap_or(Layers::NONE),
                });
            }
        }
        Ok(())
    })?;
    floors.sort_by_key(|floor| (floor.place.column(), floor.place.y));
    Ok(floors)
}
