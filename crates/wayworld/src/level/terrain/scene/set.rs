//! Placed parts, found by position and laid over the patches of a level.
//!
//! The index is a loose hierarchical grid. A part is listed once, in the finest grid whose squares
//! are as wide as the part, under the square that holds its least corner.
//!
//! Over a mesh, the parts' faces join the level's own and all are rasterised together. So a part
//! gives the same spans whether it came with the level or was added later, in any order. Other
//! levels, and columns that have been edited, have no faces: there the parts' spans replace what
//! they overlap.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::placed::{Frame, PlacedPart};
use crate::level::terrain::{
    Area, Face, MAX_FACES, Patch, PatchKey, Span, TerrainInfo, draw_faces,
};
use crate::{Error, Result};

/// The base-2 logarithm of the side of the finest grid's squares, in columns.
const MIN_GRID_BITS: u32 = 5;
/// The extent has one area for each square of 2⁹ columns in which something starts.
const AREA_BITS: u32 = 9;
const MAX_FACES_NEAR_PATCH: usize = 1 << 22;

/// The owner of a placed part, with the bits of the owner's id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PartKey {
    Part(u64),
    Obstacle(u64),
}

/// The parts of one grid, by the `[x, z]` of their squares.
type Squares = BTreeMap<([i64; 2], PartKey), Arc<PlacedPart>>;

#[derive(Clone, Debug)]
pub(crate) struct PartSet {
    frame: Frame,
    by_key: BTreeMap<PartKey, Arc<PlacedPart>>,
    /// Keyed by the base-2 logarithm of a square's side.
    grids: BTreeMap<u32, Squares>,
}

impl PartSet {
    pub(crate) fn new(frame: Frame) -> Self {
        Self { frame, by_key: BTreeMap::new(), grids: BTreeMap::new() }
    }

    pub(crate) fn frame(&self) -> Frame {
        self.frame
    }

    pub(super) fn len(&self) -> usize {
        self.by_key.len()
    }

    pub(crate) fn get(&self, key: PartKey) -> Option<&PlacedPart> {
        self.by_key.get(&key).map(Arc::as_ref)
    }

    /// Adds a part, puts another in its place, or with `None` removes it.
    pub(crate) fn replace(&mut self, key: PartKey, part: Option<PlacedPart>) {
        if let Some(old) = self.by_key.remove(&key) {
            let (bits, square) = listing(old.area());
            self.grids.entry(bits).or_default().remove(&(square, key));
        }
        if let Some(part) = part.map(Arc::new) {
            let (bits, square) = listing(part.area());
            self.grids.entry(bits).or_default().insert((square, key), Arc::clone(&part));
            self.by_key.insert(key, part);
        }
    }

    /// Areas that cover all of the parts' geometry in `within`.
    pub(crate) fn areas_near(&self, within: Area) -> Vec<Area> {
        let mut areas = BTreeMap::<[i32; 2], Area>::new();
        self.each_near(within, |part| {
            part.each_area(within, |area| {
                let all = areas.entry(area.min.map(|v| v >> AREA_BITS)).or_insert(area);
                *all = all.union(area);
            });
        });
        areas.into_values().collect()
    }

    /// Calls `found` with each part whose bounds reach into an area.
    pub(crate) fn each_near(&self, area: Area, mut found: impl FnMut(&PlacedPart)) {
        for (&bits, squares) in &self.grids {
            let min = area.min.map(|v| (i64::from(v) >> bits) - 1);
            let max = area.max.map(|v| i64::from(v) >> bits);
            let from = |x: i64| squares.range(([x, min[1]], PartKey::Part(0))..);
            let mut listed = from(min[0]);
            while let Some((&([x, z], _), part)) = listed.next().filter(|it| it.0.0[0] <= max[0]) {
                if z < min[1] || z > max[1] {
                    listed = from(x + i64::from(z > max[1]));
                } else if !part.area().overlap(area).is_empty() {
                    found(part);
                }
            }
        }
    }

    /// Adds the parts to the level's patch at `key`.
    pub(crate) fn lay_over(
        &self,
        key: PatchKey,
        info: &TerrainInfo,
        patch: &mut Patch,
    ) -> Result<()> {
        let (area, mut faces, mut climbable) = (Area::of_patch(key), Vec::new(), Vec::new());
        self.each_near(area, |placed| {
            placed.each_face(area, |face| {
                let has_room = faces.len() < MAX_FACES_NEAR_PATCH;
                faces.extend((has_room && !placed.part.is_passable).then_some(face));
                climbable.extend(placed.part.is_climbable.then_some(face));
            });
        });
        let laid = match faces.len() {
            0 => Ok(()),
            MAX_FACES_NEAR_PATCH => Err(Error::limit("too many triangles are in one spot")),
            _ => self.add_faces(key, faces, info, patch),
        };
        laid.and_then(|()| self.add_ladders(key, &climbable, info, patch)).map_err(|error| {
            let [x, z] = [0, 1].map(|i| f64::from(area.min[i]) * self.frame.units[2 * i]);
            error.within(format_args!("near ({x}, {z})"))
        })
    }

    fn add_ladders(
        &self,
        key: PatchKey,
        faces: &[Face],
        info: &TerrainInfo,
        patch: &mut Patch,
    ) -> Result<()> {
        for row_parity in (0..2).filter(|_| !faces.is_empty()) {
            let shift = if self.frame.is_staggered && row_parity == 1 { -0.5 } else { 0.0 };
            let faces = faces.iter().map(|face| face.shifted_along_x(shift)).collect();
            let drawn = draw_faces(key, faces, 1.0, info.palette(), 0)?;
            let columns = (0..=u8::MAX).zip(key.columns());
            for (index, [x, z]) in columns.filter(|(_, [_, z])| z & 1 == row_parity) {
                let spans = in_steps(drawn.column(x, z), self.frame.substeps);
                patch.ladders.extend(spans.into_iter().map(|span| (index, span)));
            }
        }
        Ok(())
    }

    fn add_faces(
        &self,
        key: PatchKey,
        faces: Vec<Face>,
        info: &TerrainInfo,
        patch: &mut Patch,
    ) -> Result<()> {
        let substeps = self.frame.substeps;
        let draw = |faces| draw_faces(key, faces, 1.0, info.palette(), info.kerb(substeps));
        let shifted = || faces.iter().map(|face| face.shifted_along_x(-0.5)).collect();
        let odd_rows = self.frame.is_staggered.then(|| draw(shifted())).transpose()?;
        let (parts, level) = (draw(faces)?, std::mem::take(patch));
        let is_edited_or_empty =
            |at @ [x, z]: [i32; 2]| level.faces.is_edited(at) || level.column(x, z).is_empty();
        if info.is_mesh() && level.is_empty() && level.faces.list.is_empty() {
            *patch = parts;
        } else {
            let has_faces = !level.faces.list.is_empty() || key.columns().all(is_edited_or_empty);
            let together = (info.is_mesh() && has_faces)
                .then(|| draw([&level.faces.list[..], &parts.faces.list].concat()))
                .transpose()?;
            for at @ [x, z] in key.columns() {
                let added = odd_rows.as_ref().filter(|_| z & 1 == 1).unwrap_or(&parts).column(x, z);
                match together.as_ref().filter(|_| !added.is_empty() && !level.faces.is_edited(at))
                {
                    Some(together) => together.column(x, z).iter().for_each(|&it| patch.push(it)),
                    None => push_overlaid(
                        level.column(x, z),
                        &in_steps(added, substeps),
                        info.kerb(1),
                        patch,
                    ),
                }
                patch.end_column();
            }
            patch.faces = level.faces;
            patch.faces.list = together.map(|it| it.faces.list).unwrap_or_default();
        }
        if patch.faces.list.len() > MAX_FACES {
            patch.faces.list = Vec::new();
        }
        patch.faces.list.sort_unstable();
        Ok(())
    }
}

/// The grid that lists a part with this area, and the square in it.
fn listing(area: Area) -> (u32, [i64; 2]) {
    let bits = u64::from(area.longest_side()).next_power_of_two().ilog2().max(MIN_GRID_BITS);
    (bits, area.min.map(|v| i64::from(v) >> bits))
}

/// The spans of a column in whole height steps, given those in substeps.
fn in_steps(column: &[Span], substeps: i32) -> Vec<Span> {
    let mut spans = Vec::<Span>::new();
    for &span in column {
        let top = (span.top - 1).div_euclid(substeps) + 1;
        // Skip the lowest substep, which may be only the padding under a horizontal face.
        let bottom = (span.bottom + 1).div_euclid(substeps).min(top - 1);
        let hidden = spans.pop_if(|below| below.top == top);
        let reached = spans.last().map_or(i32::MIN, |below| below.top);
        spans.push(Span {
            bottom: hidden.map_or(bottom.max(reached), |it| it.bottom),
            top,
            ..span
        });
    }
    spans
}

/// Pushes a column in which the `added` spans replace whatever they overlap of the level's.
fn push_overlaid(level: &[Span], added: &[Span], kerb: i32, patch: &mut Patch) {
    let mut reached = i32::MIN;
    for &span in added {
        level.iter().for_each(|own| patch.push(own.below(span.bottom).above(reached)));
        // A steep face that barely rises from the ground is stood on as part of it.
        let near_top = span.top.saturating_sub(kerb).max(span.bottom)..=span.top;
        let slopes = level.iter().filter(|own| near_top.contains(&own.top)).map(|own| own.slope);
        patch.push(span.with_slope(slopes.fold(span.slope, u8::min)));
        reached = span.top;
    }
    level.iter().for_each(|own| patch.push(own.above(reached)));
}
