//! From a layer's points to the floors that its rules allow, and their instances.

use std::f64::consts::FRAC_1_SQRT_2;

use super::bound::{Bound, Source};
use super::frame::Frame;
use super::ground::{Floor, Ground};
use super::runs::Border;
use super::{Instance, InstanceId, ScatterLayer};
use crate::Result;
use crate::level::terrain::Area;
use crate::scenery::collection::draw::{Draw, Purpose};
use crate::scenery::collection::transform::turn;
use crate::scenery::collection::{Library, Pick, Point, Transform};

const COMPASS: [[f64; 2]; 8] = {
    let half = FRAC_1_SQRT_2;
    [
        [1.0, 0.0],
        [-1.0, 0.0],
        [0.0, 1.0],
        [0.0, -1.0],
        [half, half],
        [-half, -half],
        [half, -half],
        [-half, half],
    ]
};
/// Keeps a slope of exactly a rule's limit inside it.
const SLOPE_SLACK: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Blue noise, which picks for each floor.
    Dot,
    /// A module, with its transform from its middle.
    Piece(Pick, Transform),
}

/// A point of a layer that has yet to meet the ground.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    /// Of its instance on the top floor.
    pub id: InstanceId,
    pub at: [f64; 2],
    pub column: [i32; 2],
    pub kind: Kind,
}

/// An instance, and the ground under its point.
pub(super) struct Site {
    pub instance: Instance,
    pub anchor: [f64; 3],
    /// Whether it has no roof.
    pub is_open: bool,
}

/// Places one layer.
pub(super) struct Siting<'a, 'b> {
    pub layer: &'a ScatterLayer,
    pub bound: &'a Bound,
    pub library: &'a Library,
    pub frame: &'a Frame,
    /// The stream of masks, which layers share.
    pub world: Draw,
    pub ground: &'a mut Ground<'b>,
}

impl Siting<'_, '_> {
    /// The sites in an area, before other layers are kept from.
    pub(super) fn sites(&mut self, area: Area) -> Result<Vec<Site>> {
        let (layer, around) = (self.layer, self.frame.around(area));
        let exclusions =
            Vec::from_iter(layer.exclusions.iter().filter(|shape| shape.may_touch(around)));
        let (mut sites, mut floors) = (Vec::new(), Vec::new());
        for candidate in self.candidates(area)? {
            if !area.contains(candidate.column)
                || exclusions.iter().any(|shape| shape.contains(candidate.at))
                || !self.passes_masks(&candidate)
            {
                continue;
            }
            let count = if layer.caves.is_some() { usize::MAX } else { 1 };
            floors.extend(self.ground.floors(candidate.column)?.take(count));
            for (storey, floor) in (0..).zip(floors.drain(..)) {
                if let Some(gradient) = self.gradient_if_allowed(&candidate, floor)? {
                    sites.extend(self.site(&candidate, storey, floor, gradient));
                }
            }
        }
        Ok(sites)
    }

    fn candidates(&mut self, area: Area) -> Result<Vec<Candidate>> {
        let (bound, frame, mut found) = (self.bound, self.frame, Vec::new());
        match &bound.source {
            Source::Noise(noise, _) => {
                let [min, max] = frame.around(area);
                noise.visit(min, max, |dot| {
                    let id = InstanceId::new(bound.tag, dot.cell, dot.round);
                    found.push(Candidate {
                        id,
                        at: dot.at,
                        column: frame.column_at(dot.at),
                        kind: Kind::Dot,
                    });
                });
            }
            Source::Lines(lines) => found.extend(lines.near(bound.tag, area, frame)),
            Source::Border(rule) => {
                Border { bound, rule, frame, ground: self.ground }.near(area, &mut found)?;
            }
        }
        Ok(found)
    }

    fn passes_masks(&self, candidate: &Candidate) -> bool {
        let draw = self.bound.draw.at(candidate.id.point_id());
        let mut masks = self.layer.masks.iter().zip(1..);
        draw.of(Purpose::Mask, 0).unit() < self.layer.density
            && masks
                .all(|(mask, n)| mask.keeps(self.world, candidate.at, draw.of(Purpose::Mask, n)))
    }

    fn gradient_if_allowed(
        &mut self,
        candidate: &Candidate,
        floor: Floor,
    ) -> Result<Option<[f64; 2]>> {
        let (layer, step) = (self.layer, self.frame.step);
        let height = f64::from(floor.top) * step;
        let headroom = f64::from(floor.ceiling.abs_diff(floor.top)) * step;
        if !self.bound.allows(floor.material)
            || layer.height.is_some_and(|[min, max]| !(min..=max).contains(&height))
            || !floor.is_open() && layer.caves.is_some_and(|needed| headroom < needed)
            || !self.is_clear(candidate.at, floor)?
        {
            return Ok(None);
        }
        if layer.slope.is_none() && layer.align == 0.0 {
            return Ok(Some([0.0; 2]));
        }
        let gradient = self.ground.gradient(self.frame, candidate.column, floor)?;
        let fits = |[min, max]: [f64; 2]| {
            (min - SLOPE_SLACK..=max + SLOPE_SLACK)
                .contains(&libm::atan(length(gradient)).to_degrees())
        };
        Ok(layer.slope.is_none_or(fits).then_some(gradient))
    }

    fn is_clear(&mut self, [x, z]: [f64; 2], floor: Floor) -> Result<bool> {
        let far = self.layer.clearance;
        for [dx, dz] in COMPASS.into_iter().filter(|_| far > 0.0) {
            let beside =
                self.ground.beside(floor, self.frame.column_at([x + dx * far, z + dz * far]))?;
            if !beside.is_some_and(|other| self.bound.allows(other.material)) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `None` if it picks a gap.
    fn site(
        &self,
        candidate: &Candidate,
        storey: u32,
        floor: Floor,
        gradient: [f64; 2],
    ) -> Option<Site> {
        let id = InstanceId::from_bits(candidate.id.to_bits() | u128::from(storey << 2));
        let anchor = [candidate.at[0], f64::from(floor.top) * self.frame.step, candidate.at[1]];
        let mut transform = Transform::at(anchor);
        if let ([dx, dz], steepness @ f64::MIN_POSITIVE..) = (gradient, length(gradient))
            && self.layer.align > 0.0
        {
            let axis = [-dz / steepness, 0.0, dx / steepness];
            transform.rotation = turn(axis, libm::atan(steepness) * self.layer.align);
        }
        let pick = match (candidate.kind, &self.bound.source) {
            (Kind::Piece(pick, local), _) => {
                transform = transform.of_child(&local);
                pick
            }
            (Kind::Dot, Source::Noise(_, picker)) => picker.pick(&point(self.layer, id)).ok()??,
            (Kind::Dot, _) => return None,
        };
        let variation =
            self.library.own(pick).variations().drawn(self.bound.draw.at(id.point_id()));
        let voxel = self.frame.voxel_under(candidate.column, floor.top);
        let instance = Instance { id, pick, transform: transform.of_child(&variation), voxel };
        Some(Site { instance, anchor, is_open: floor.is_open() })
    }
}

/// What an instance of blue noise picks with.
pub(super) fn point(layer: &ScatterLayer, id: InstanceId) -> Point<'_> {
    let point = Point::new(id.point_id());
    layer.category.as_ref().map_or(point, |category| point.with_category(category))
}

fn length([x, z]: [f64; 2]) -> f64 {
    (x * x + z * z).sqrt()
}

/// Drops the sites that are nearer than `distance`, seen from above, to one of `others`. Under a
/// roof, those that differ as much in height are on other floors.
pub(super) fn keep_from(sites: &mut Vec<Site>, others: &[Site], distance: f64) {
    let row = |site: &Site| (site.anchor[2] / distance.max(1e-6)).floor() as i64;
    let mut sorted =
        Vec::from_iter(others.iter().map(|other| ((row(other), other.anchor[0]), other)));
    sorted.sort_unstable_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    sites.retain(|site| {
        let [x, y, z] = site.anchor;
        let in_row = |row: i64| {
            let later = &sorted[sorted.partition_point(|(key, _)| *key < (row, x - distance))..];
            later.iter().take_while(move |(key, _)| *key <= (row, x + distance))
        };
        !(-1..=1).flat_map(|offset| in_row(row(site).saturating_add(offset))).any(|(_, other)| {
            length([other.anchor[0] - x, other.anchor[2] - z]) < distance
                && (site.is_open && other.is_open || (other.anchor[1] - y).abs() < distance)
        })
    });
}
