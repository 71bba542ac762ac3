//! Where a level is and how high it goes, so that a page can frame it and cut it open.

use serde_json::{Value, json};
use wayworld::Result;
use wayworld::terrain::{Area, PATCH_SIDE, Patch, PatchKey, Span, Terrain};

use super::triangles::{crossings, stands_on_ceiling};
use crate::background::IsWanted;
use crate::request::PagePoint;
use crate::space::{LevelKind, PageSpace, area_around, bounds, distance};

/// If the level is too large for a camera to see whole, only this many columns around the start are
/// surveyed.
const REACH_ROUND_START: i32 = 256;
/// The most patches read along a side. A larger area is sampled.
const MAX_PATCHES: usize = 66;

#[derive(Default)]
pub(crate) struct Survey {
    /// `None` for an endless level.
    bounds: Option<Area>,
    /// Whether it covers the whole level.
    is_whole: bool,
    /// The bounding box of the surface that is visible from above.
    outside: Option<[PagePoint; 2]>,
    /// The height of the lowest floor, caves included.
    lowest_floor: Option<f64>,
    /// One point on the surface of each non-empty patch, for the camera to jump to.
    landings: Vec<PagePoint>,
}

impl Survey {
    /// Surveys a level. Patches that can't be read are skipped, and reported when they are drawn.
    pub(crate) fn new(terrain: &dyn Terrain, space: &PageSpace, is_wanted: IsWanted<'_>) -> Self {
        let bounds = bounds(terrain);
        let side =
            |area: Area| (0..2).map(|i| area.max[i].abs_diff(area.min[i])).max().unwrap_or(0);
        let diagonal = |area: Area| {
            distance(space.column_middle(area.min, 0), space.column_middle(area.max, 0))
        };
        let whole =
            bounds.filter(|&it| diagonal(it) <= f64::from(2 * 16 * space.kind.max_radius()));
        let area = whole.unwrap_or_else(|| area_around(space.start, REACH_ROUND_START, bounds));
        let stride = (side(area) as usize / PATCH_SIDE as usize + 1).div_ceil(MAX_PATCHES) as i32;
        let mut keys =
            Vec::from_iter(area.patches().filter(|key| key.x % stride == 0 && key.z % stride == 0));
        // Read file by file: a pack stores 32×32 patches in each.
        keys.sort_by_key(|key| [key.x >> 5, key.z >> 5]);
        let mut survey = Self { bounds, is_whole: whole.is_some(), ..Self::default() };
        for key in keys.into_iter().take_while(|_| is_wanted()) {
            survey.add(key, &read(terrain, key).unwrap_or_default(), space);
        }
        survey
    }

    fn add(&mut self, key: PatchKey, patch: &Patch, space: &PageSpace) {
        let mut tops = Vec::new();
        for column @ [x, z] in key.columns() {
            let spans = patch.column(x, z);
            let Some((lowest, highest)) = spans.first().zip(spans.last()) else { continue };
            let (floor, top) =
                (space.height(lowest.top().into()), space.column_middle(column, highest.top()));
            let [min, max] = self.outside.unwrap_or([top; 2]);
            self.outside = Some([
                [0, 1, 2].map(|i| min[i].min(top[i])),
                [0, 1, 2].map(|i| max[i].max(top[i])),
            ]);
            self.lowest_floor = Some(self.lowest_floor.unwrap_or(floor).min(floor));
            tops.push(top);
        }
        self.landings.extend(tops.get(tops.len() / 2 + tops.len() / 32));
    }

    pub(crate) fn to_json(&self, space: &PageSpace) -> Value {
        let [min, max] = self.outside.unwrap_or([space.column_middle(space.start, 0); 2]);
        let lowest = self.lowest_floor.unwrap_or(min[1]);
        json!({ "min": min, "max": max, "lowestFloor": lowest, "isWhole": self.is_whole })
    }

    /// The highest ground of a column below `cut`, or if the column has none, the nearest land.
    pub(crate) fn ground_near(
        &self,
        terrain: &dyn Terrain,
        space: &PageSpace,
        column: [i32; 2],
        cut: Option<i32>,
    ) -> Result<PagePoint> {
        let column @ [x, z] = area_around(column, 0, self.bounds).min;
        let patch = read(terrain, PatchKey::containing(x, z))?;
        let ceiling = cut.map_or(f64::INFINITY, f64::from);
        let is_shown = |span: &&Span| space.height(span.bottom().into()) < ceiling;
        if let Some(span) = patch.column(x, z).iter().rfind(is_shown) {
            let [x, y, z] = space.column_middle(column, span.top());
            return Ok([x, y.min(ceiling), z]);
        }
        let point = space.column_middle(column, 0);
        let away = |&[x, _, z]: &PagePoint| distance([x, 0.0, z], point);
        let nearest = self.landings.iter().min_by(|a, b| away(a).total_cmp(&away(b)));
        Ok(nearest.copied().unwrap_or(point))
    }
}

/// What must be hidden for a character to be seen from above.
pub(crate) struct Cover {
    /// Whether to hide a mesh's ceilings by their facing. That fails if its floors face down too.
    pub(crate) hides_ceilings: bool,
    /// The height of a cut that removes whatever else is overhead, if one is needed.
    pub(crate) cut: Option<i32>,
}

impl Cover {
    /// The cover over a character at `feet`. `height` is the character's, in page units.
    pub(crate) fn over(
        terrain: &dyn Terrain,
        space: &PageSpace,
        feet: PagePoint,
        height: f64,
    ) -> Result<Self> {
        let [x, _, z] = space.voxel(feet);
        let patch = read(terrain, PatchKey::containing(x, z))?;
        let is_overhead = |steps: f64| space.height(steps) > feet[1] + height / 2.0;
        let [left, _, north] = space.offset();
        let point = [feet[0] + left, feet[1] / space.height(1.0), feet[2] + north];
        let hides_ceilings = space.kind == LevelKind::Mesh && !stands_on_ceiling(&patch, point);
        let is_covered = match hides_ceilings && patch.has_triangles_at([x, z]) {
            true => crossings(&patch, [point[0], point[2]])
                .any(|crossing| crossing.faces_up && is_overhead(crossing.height)),
            false => patch.column(x, z).iter().any(|span| is_overhead(span.bottom().into())),
        };
        let cut = (feet[1] + height).floor().max(feet[1].floor() + 1.0) as i32;
        Ok(Self { hides_ceilings, cut: is_covered.then_some(cut) })
    }
}

fn read(terrain: &dyn Terrain, key: PatchKey) -> Result<Patch> {
    let mut patch = Patch::default();
    terrain.read(key, &mut patch).map(|()| patch)
}
