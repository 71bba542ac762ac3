//! Bakes what the scripts gather from a scene into the files of a pack.

mod level;
mod store;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use godot::prelude::*;
use wayworld::Result;
use wayworld::bake::{BakeSettings, Body};
use wayworld::pipeline::Bake;
use wayworld::space::Lattice;
use wayworld::terrain::convex_hull;

use self::level::{EmptyCells, Level, Surface};
use self::store::{CancellableStore, Files};
use crate::convert::{choice, field, invalid, message_of, property, store_of};
use crate::job::Job;
use crate::space::point_of;

/// Bakes on a thread for [WayworldWorld3D] and [WayworldWorld2D]. A game has no need to call it.
#[derive(GodotClass)]
#[class(tool, init)]
struct WayworldBaker {
    level: Level,
    store: Arc<CancellableStore>,
    /// The bits of an `f32` from 0 to 1.
    progress: Arc<AtomicU32>,
    job: Job<Files>,
}

#[godot_api]
impl WayworldBaker {
    /// Adds triangles with Godot's clockwise fronts, and gives the shape's number.
    #[func]
    fn add_faces(&mut self, faces: PackedVector3Array) -> u32 {
        let triangles = faces.as_slice().chunks_exact(3).map(|face| [face[0], face[2], face[1]]);
        self.level.add_shape(triangles.collect())
    }

    /// Adds the convex hull of some points, and gives the shape's number.
    #[func]
    fn add_hull(&mut self, points: PackedVector3Array) -> u32 {
        let points = points.as_slice();
        let hull = convex_hull(&Vec::from_iter(points.iter().copied().map(point_of)));
        let triangles = hull.into_iter().map(|face| face.map(|corner| points[corner as usize]));
        self.level.add_shape(triangles.collect())
    }

    /// Adds the data of a [HeightMapShape3D], and gives the shape's number.
    #[func]
    fn add_height_map(&mut self, heights: PackedFloat32Array, width: u32) -> u32 {
        self.level.add_shape(level::height_map_triangles(heights.as_slice(), width as usize))
    }

    /// Puts a shape into a 3D level. A cost of infinity means that nobody stands on it.
    #[func]
    fn place_shape(&mut self, shape: u32, transform: Transform3D, cost: f64, is_ladder: bool) {
        self.level.place_shape(shape, transform, Surface { cost, is_ladder });
    }

    /// Puts a tile into a 2D level, over those before it. A cost of infinity is a wall.
    #[func]
    fn place_tile(&mut self, center: Vector2, cost: f64) {
        self.level.place_tile(center, cost);
    }

    /// Starts the bake, and gives an error's message or nothing.
    #[func]
    fn start(&mut self, options: VarDictionary) -> GString {
        message_of(self.try_start(&options))
    }

    /// The share of the bake that is done, from 0 to 1.
    #[func]
    fn get_progress(&self) -> f32 {
        f32::from_bits(self.progress.load(Ordering::Relaxed))
    }

    /// Whether [method finish] would return at once.
    #[func]
    fn is_done(&self) -> bool {
        self.job.is_done()
    }

    /// Waits for the bake, and gives its `files` or its `error`.
    #[func]
    fn finish(&mut self) -> VarDictionary {
        match self.job.finish() {
            Ok(baked) => {
                let mut files = VarDictionary::new();
                for (name, bytes) in baked {
                    files.set(name.as_str(), &PackedByteArray::from(bytes));
                }
                vdict! { "files" => &files }
            }
            Err(error) => vdict! { "error" => error.to_string() },
        }
    }
}

impl WayworldBaker {
    fn try_start(&mut self, options: &VarDictionary) -> Result<()> {
        let lattice = if field(options, "is_hex")? { Lattice::Hex } else { Lattice::Square };
        let cell = Some(field::<f64>(options, "cell_size")?).filter(|&cell| cell > 0.0);
        let empty_cells = choice(&EmptyCells::ALL, options, "empty_cells")?;
        let bodies: VarArray = field(options, "bodies")?;
        let bodies = bodies.iter_shared().map(|body| body_of(&body));
        let settings = BakeSettings::default()
            .with_lattice(lattice)
            .with_bodies(bodies.collect::<Result<Vec<_>>>()?);
        // Columns of regions that have not changed since that pack are not baked again.
        self.store = Arc::new(CancellableStore::new(store_of(&field(options, "earlier_files")?)?));

        let level = std::mem::take(&mut self.level);
        let (store, progress) = (Arc::clone(&self.store), Arc::clone(&self.progress));
        self.job = Job::start(move || {
            let terrain = level.into_terrain(&settings, cell, empty_cells)?;
            let note = |done: usize, total: usize| {
                let share = done as f32 / total.max(1) as f32;
                progress.fetch_max(share.to_bits(), Ordering::Relaxed);
            };
            Bake::new(&*terrain, &settings)
                .with_nodes_required()
                .with_progress(&note)
                .write(&*store)?;
            store.files()
        });
        Ok(())
    }
}

impl Drop for WayworldBaker {
    fn drop(&mut self) {
        self.store.cancel();
    }
}

fn body_of(resource: &Variant) -> Result<Body> {
    let body = resource.try_to().map_err(|_| invalid("`bodies` has an empty element"))?;
    let climb: f64 = property(&body, "max_climb")?;
    Ok(Body::new(property::<String>(&body, "name")?)
        .with_radius(property(&body, "radius")?)
        .with_height(property(&body, "height")?)
        .with_climb(climb)
        .with_drop(climb.max(property(&body, "max_drop")?))
        .with_slope(property(&body, "max_slope")?)
        .with_jump(property(&body, "jump_distance")?)
        .with_jump_height(property(&body, "jump_height")?)
        .with_ladders(property(&body, "climbs_ladders")?)
        .with_four_way(!property::<bool>(&body, "moves_diagonally")?))
}
