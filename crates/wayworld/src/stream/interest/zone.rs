//! The boxes of regions that an observer claims around itself.

use super::claim::{BESIDE_GROUND, FIRST_BAND_CELLS, GROUND, NEAR, RegionClaim};
use super::settings::InterestSettings;
use crate::base::space::{Grid, Place, REGION_LAYERS, REGION_SIDE, RegionKey};

/// How far an observer can leave its ground behind and still keep it.
const BESIDE_GROUND_CELLS: u32 = 16;
/// No zone reaches more regions up or down than this.
pub(super) const MAX_LAYERS: i32 = 16;

/// A box with both corners included, of places or of regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct GridBox {
    low: [i32; 3],
    high: [i32; 3],
}

impl GridBox {
    pub(super) const EMPTY: Self = Self { low: [1; 3], high: [0; 3] };

    #[inline]
    pub(super) fn contains(&self, point: [i32; 3]) -> bool {
        (0..3).all(|axis| self.low[axis] <= point[axis] && point[axis] <= self.high[axis])
    }

    /// The regions in this box that are not in the other.
    pub(super) fn without(self, other: Self) -> impl Iterator<Item = RegionKey> {
        let along = move |axis: usize| self.low[axis]..=self.high[axis];
        along(1)
            .flat_map(move |y| along(2).flat_map(move |z| along(0).map(move |x| [x, y, z])))
            .filter(move |&key| !other.contains(key))
            .map(RegionKey::from)
    }
}

/// A claim on every region within some reach of an observer.
pub(super) struct ClaimZone {
    pub claim: RegionClaim,
    /// Along x, y and z: in columns, height steps and rows.
    reach: [i64; 3],
    /// A region's size, in the same units.
    region_size: [i64; 3],
}

impl ClaimZone {
    /// Every zone of an observer with this radius in cells.
    pub(super) fn all(
        grid: Grid,
        settings: &InterestSettings,
        radius: u32,
    ) -> impl Iterator<Item = Self> + use<> {
        let height_radius = settings.height_radius.cells(grid);
        let margin = settings.keep_margin.cells(grid).max(1);
        let bands = radius.div_ceil(FIRST_BAND_CELLS).next_power_of_two().ilog2() as usize + 1;
        let near = (0..bands).flat_map(move |band| {
            let across = radius.min(FIRST_BAND_CELLS << band);
            let up = across.min(height_radius);
            let keep = (RegionClaim::Keep(NEAR + band), across + margin, up + margin);
            [(RegionClaim::Load(NEAR + band), across, up), keep]
        });
        let ground = [
            (RegionClaim::Load(GROUND), 0, 0),
            (RegionClaim::Keep(BESIDE_GROUND), BESIDE_GROUND_CELLS, BESIDE_GROUND_CELLS),
        ];
        ground.into_iter().chain(near).map(move |(claim, x, y)| Self::new(grid, claim, x, y))
    }

    fn new(grid: Grid, claim: RegionClaim, across: u32, up: u32) -> Self {
        let height = i64::from(grid.chunk_height()) * i64::from(REGION_LAYERS);
        // Claims to load stop a region short of the limit, so that claims to keep reach further.
        let layers = MAX_LAYERS - i32::from(matches!(claim, RegionClaim::Load(_)));
        let steps = (f64::from(up) * grid.cell() / grid.height_step()).ceil() as i64;
        let rows = (f64::from(across) / grid.lattice().row_spacing()).ceil() as i64;
        let reach = [across.into(), steps.min(height * i64::from(layers)), rows];
        Self { claim, reach, region_size: [REGION_SIDE.into(), height, REGION_SIDE.into()] }
    }

    /// The regions in reach of `place`.
    pub(super) fn around(&self, place: Place) -> GridBox {
        let at = <[i32; 3]>::from(place).map(i64::from);
        let corner = |sign: i64| {
            let edge = |axis: usize| at[axis] + sign * self.reach[axis];
            [0, 1, 2].map(|axis| saturate(edge(axis).div_euclid(self.region_size[axis])))
        };
        GridBox { low: corner(-1), high: corner(1) }
    }
}

/// The places from which all of `zones` cover the same regions as they do from `place`.
pub(super) fn stable_box(zones: impl Iterator<Item = ClaimZone>, place: Place) -> GridBox {
    let mut stable = GridBox { low: [i32::MIN; 3], high: [i32::MAX; 3] };
    for zone in zones {
        for (axis, at) in <[i32; 3]>::from(place).map(i64::from).into_iter().enumerate() {
            for edge in [at - zone.reach[axis], at + zone.reach[axis]] {
                let first = at - edge.rem_euclid(zone.region_size[axis]);
                let last = first + zone.region_size[axis] - 1;
                stable.low[axis] = stable.low[axis].max(saturate(first));
                stable.high[axis] = stable.high[axis].min(saturate(last));
            }
        }
    }
    stable
}

fn saturate(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}
