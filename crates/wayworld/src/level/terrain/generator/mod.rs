//! An endless world from a seed.

mod column;
mod house;
mod junction;
mod land;
mod materials;
mod noise;
mod roads;
#[cfg(test)]
mod tests;
mod village;

pub use self::house::Doorway;

use self::column::{ROAD_SHOULDER, Surroundings};
use self::house::PLOT_SIDE;
use self::land::{Land, Samples};
use self::materials::Materials;
use self::roads::NearbyRoads;
use self::village::Plot;
use super::{Area, Extent, PATCH_SIDE, Palette, Patch, PatchKey, Terrain, TerrainInfo};
use crate::Result;

const HIGHEST_FLOOR: i32 = 200;
/// From the middle of a patch to its corners, in the bent plane of the roads.
const PATCH_REACH: f32 = 18.0;

/// A voxel world of hills, mountains, lakes, rivers, caves, roads, bridges and villages.
///
/// A column depends only on the seed and its coordinates, on every platform. Every floor is
/// between heights 0 and 200. Doors, stairs, bridges and caves are wide enough for either lattice
/// at cell 1, height 2 and climb 1.
///
/// The terrain kinds and their costs are `road` (1, on [`Layers::ROAD`](crate::space::Layers)),
/// `ground` (1), `grass` (1.5), `sand`, `heath` and `field` (2), `rock` (3), `snow` (4) and
/// `water` (2, on [`Layers::WATER`](crate::space::Layers)).
///
/// ```
/// use wayworld::terrain::{Area, Generator};
///
/// let area = Area::new([0, 0], [1024, 1024])?;
/// let world = Generator::new(7).with_area(area);
/// assert!(world.doorways(area).count() > 0);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    info: TerrainInfo,
    materials: Materials,
    land: Land,
    area: Option<Area>,
}

impl Generator {
    /// The endless world of a seed. Its [id](TerrainInfo::id) is `generator-` and the seed.
    pub fn new(seed: u64) -> Self {
        let mut palette = Palette::default();
        let materials = Materials::add_to(&mut palette).expect("the fixed materials are valid");
        let info = TerrainInfo::new(palette).with_id(format!("generator-{seed}"));
        Self { info, materials, land: Land::new(seed), area: None }
    }

    /// Keeps only the columns of an area. They are the same as in the endless world.
    #[must_use]
    pub fn with_area(self, area: Area) -> Self {
        Self { area: Some(area), ..self }
    }

    /// The entrances that lie wholly within `area` and the world, from north to south by plot.
    pub fn doorways(&self, area: Area) -> impl Iterator<Item = Doorway> {
        let area = area.overlap(self.bounds());
        let plots = move |axis: usize| {
            let first = area.min[axis] - area.min[axis].rem_euclid(PLOT_SIDE);
            (first..=area.max[axis]).step_by(PLOT_SIDE as usize)
        };
        plots(1)
            .flat_map(move |z| plots(0).map(move |x| [x, z]))
            .filter_map(|column| match Plot::containing(&self.land, column) {
                Plot::House(house) => Some(house.doorway()),
                _ => None,
            })
            .filter(move |door| [door.min, door.max].iter().all(|&[x, _, z]| area.contains([x, z])))
    }

    fn bounds(&self) -> Area {
        self.area.map_or(Area::ALL, |area| area.overlap(Area::ALL))
    }
}

impl Terrain for Generator {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        self.area.map_or(Extent::Endless(0..=HIGHEST_FLOOR), |area| Extent::Areas(vec![area]))
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let origin = key.origin();
        let Ok(wanted) = Area::of_patch(key).overlap(self.bounds()).checked() else {
            return Ok(());
        };

        let Self { land, materials, .. } = self;
        let samples = Samples::new(land, origin);
        let middle = samples.middle().bent(origin.map(|v| f64::from(v + PATCH_SIDE / 2)));
        let roads = NearbyRoads::find(land, middle, PATCH_REACH + ROAD_SHOULDER);
        let around = Surroundings { land, materials, roads, plot: Plot::containing(land, origin) };
        for z in 0..PATCH_SIDE {
            let row = samples.row(z as usize);
            for x in 0..PATCH_SIDE {
                let column = [origin[0] + x, origin[1] + z];
                if wanted.contains(column) {
                    around.build(column, &row.at(x as usize), patch);
                }
                patch.end_column();
            }
        }
        Ok(())
    }
}
