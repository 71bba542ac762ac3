//! Places one layer in one area: tests each candidate point against the layer's filters and the
//! ground, and makes an instance on each floor that passes.

use std::f64::consts::FRAC_1_SQRT_2 as DIAGONAL;

use super::border::BorderFinder;
use super::candidate::{Candidate, LaidModule};
use super::fitted::{FittedLayer, PointSource};
use super::floors::{FloorReader, FloorSpan};
use super::frame::Frame;
use super::sockets::{attached_tag, used_sockets};
use super::{IndexSource, Instance, InstanceId, ScatterLayer};
use crate::Result;
use crate::base::space::transform::axis_angle;
use crate::level::terrain::Area;
use crate::scenery::collection::random::{Purpose, RandomBits};
use crate::scenery::collection::{Library, Point, Transform};

/// The `[x, z]` directions in which a layer's clearance is tested, each with its opposite.
const CLEARANCE_DIRECTIONS: [[f64; 2]; 4] =
    [[1.0, 0.0], [0.0, 1.0], [DIAGONAL, DIAGONAL], [DIAGONAL, -DIAGONAL]];
/// In degrees. It lets a slope of exactly a layer's limit pass in spite of rounding.
const SLOPE_TOLERANCE: f64 = 1e-9;

/// An instance, with what later layers need to keep their distance from it.
pub(super) struct Placed {
    pub instance: Instance,
    /// The point on the ground, before any variation moves the instance.
    ground_point: [f64; 3],
    is_outdoors: bool,
}

pub(super) struct LayerPlacer<'a, 'b> {
    pub layer: &'a ScatterLayer,
    pub fitted: &'a FittedLayer,
    pub library: &'a Library,
    pub frame: &'a Frame,
    /// The same for all layers, so that they can share a noise mask.
    pub mask_random: RandomBits,
    pub floors: &'a mut FloorReader<'b>,
}

impl LayerPlacer<'_, '_> {
    /// The layer's instances in an area, including those that are too near other layers'.
    /// `earlier` has the instances of the layers before it.
    pub(super) fn place(&mut self, area: Area, earlier: &[Vec<Placed>]) -> Result<Vec<Placed>> {
        if let PointSource::Sockets { parent, ref patterns, .. } = self.fitted.source {
            let parents = earlier[parent].iter().filter(|it| area.contains(it.instance.column()));
            return self.attach(parents, patterns);
        }
        let (layer, [min, max]) = (self.layer, self.frame.rectangle_around(area));
        let exclusions = Vec::from_iter(layer.exclusions.iter().filter(|e| e.may_touch(min, max)));
        let floor_count = if layer.caves.is_some() { usize::MAX } else { 1 };
        let (mut placed, mut floors) = (Vec::new(), Vec::new());
        for candidate in self.candidates(area)? {
            if !area.contains(candidate.column)
                || exclusions.iter().any(|shape| shape.contains(candidate.position))
                || !self.passes_masks(candidate.id, candidate.position)
            {
                continue;
            }
            floors.extend(self.floors.in_column(candidate.column)?.take(floor_count));
            for (storey, floor) in (0..).zip(floors.drain(..)) {
                if let Some(gradient) = self.gradient_if_allowed(&candidate, floor)? {
                    placed.extend(self.instantiate(&candidate, storey, floor, gradient)?);
                }
            }
        }
        Ok(placed)
    }

    /// The instances on the sockets of `parents`.
    fn attach<'p>(
        &self,
        parents: impl Iterator<Item = &'p Placed>,
        patterns: &[String],
    ) -> Result<Vec<Placed>> {
        let (layer, mut placed) = (self.layer, Vec::new());
        for parent in parents {
            let Instance { id: parent_id, pick, transform, voxel, .. } = parent.instance;
            for socket in used_sockets(&self.library.own(pick), patterns) {
                let id = parent_id.with_tag(attached_tag(
                    parent_id.tag(),
                    self.fitted.tag,
                    socket.name(),
                ));
                let at = transform.of_child(socket.transform());
                let [x, y, z] = at.position;
                if layer.height.is_none_or(|[min, max]| (min..=max).contains(&y))
                    && !layer.exclusions.iter().any(|shape| shape.contains([x, z]))
                    && self.passes_masks(id, [x, z])
                {
                    let instance = self.pick(id, at, 0.0, voxel)?;
                    placed.extend(instance.map(|instance| Placed { instance, ..*parent }));
                }
            }
        }
        Ok(placed)
    }

    /// Every candidate in an area, and some around it.
    fn candidates(&mut self, area: Area) -> Result<Vec<Candidate>> {
        let FittedLayer { tag, random, ref source, ref materials, .. } = *self.fitted;
        let (frame, mut found) = (self.frame, Vec::new());
        match source {
            PointSource::Noise { noise, .. } => {
                let [min, max] = frame.rectangle_around(area);
                noise.visit(min, max, |point| {
                    let id = InstanceId::new(tag, point.cell, point.round);
                    let column = frame.column_at(point.position);
                    found.push(Candidate { id, position: point.position, column, module: None });
                });
            }
            PointSource::Lines(lines) => {
                found.extend(area.patches().filter_map(|key| lines.by_patch.get(&key)).flatten());
            }
            PointSource::Border(rule) => {
                let floors = &mut *self.floors;
                BorderFinder { rule, materials, tag, random, frame, floors }
                    .find(area, &mut found)?;
            }
            PointSource::Sockets { .. } => {}
        }
        Ok(found)
    }

    /// Whether a point survives the layer's density and each of its masks.
    fn passes_masks(&self, id: InstanceId, position: [f64; 2]) -> bool {
        let random = self.fitted.random.for_id(id.point_id());
        let roll = |number| random.for_purpose(Purpose::Mask, number).fraction();
        let mut masks = self.layer.masks.iter().zip(1..);
        roll(0) < self.layer.density
            && masks.all(|(mask, n)| mask.keeps(self.mask_random, position, roll(n)))
    }

    /// The floor's gradient, or `None` if the layer does not allow the floor. Measuring it is slow,
    /// so it is given as flat if the layer has no use for it.
    fn gradient_if_allowed(
        &mut self,
        candidate: &Candidate,
        floor: FloorSpan,
    ) -> Result<Option<[f64; 2]>> {
        let (layer, step) = (self.layer, self.frame.step);
        let height = f64::from(floor.top) * step;
        let headroom = f64::from(floor.ceiling.abs_diff(floor.top)) * step;
        if !self.fitted.materials.allows(floor.material)
            || layer.height.is_some_and(|[min, max]| !(min..=max).contains(&height))
            || !floor.is_outdoors() && layer.caves.is_some_and(|needed| headroom < needed)
            || !self.has_clearance(candidate.position, floor)?
        {
            return Ok(None);
        }
        if !layer.needs_slope() {
            return Ok(Some([0.0; 2]));
        }
        let gradient = self.floors.gradient(self.frame, candidate.column, floor)?;
        let is_in_range = |[min, max]: [f64; 2]| {
            let degrees = libm::atan(length(gradient)).to_degrees();
            (min - SLOPE_TOLERANCE..=max + SLOPE_TOLERANCE).contains(&degrees)
        };
        Ok(layer.slope.is_none_or(is_in_range).then_some(gradient))
    }

    fn has_clearance(&mut self, [x, z]: [f64; 2], floor: FloorSpan) -> Result<bool> {
        let clearance = self.layer.clearance;
        for [dx, dz] in CLEARANCE_DIRECTIONS.into_iter().filter(|_| clearance > 0.0) {
            for distance in [clearance, -clearance] {
                let column = self.frame.column_at([x + dx * distance, z + dz * distance]);
                let other = self.floors.nearest_in_height(column, floor)?;
                if !other.is_some_and(|other| self.fitted.materials.allows(other.material)) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The instance on the floor that is `storey` floors below the top, unless it picks a gap.
    fn instantiate(
        &self,
        candidate: &Candidate,
        storey: u32,
        floor: FloorSpan,
        gradient: [f64; 2],
    ) -> Result<Option<Placed>> {
        // The two lowest bits hold the round of the blue noise.
        let id = InstanceId::from_bits(candidate.id.to_bits() | u128::from(storey << 2));
        let ([x, z], [dx, dz], steepness) = (candidate.position, gradient, length(gradient));
        let ground_point = [x, f64::from(floor.top) * self.frame.step, z];
        let mut transform = Transform::at(ground_point);
        if self.layer.align > 0.0 && steepness >= f64::MIN_POSITIVE {
            let axis = [-dz / steepness, 0.0, dx / steepness];
            transform.rotation = axis_angle(axis, libm::atan(steepness) * self.layer.align);
        }
        let voxel = self.frame.voxel_under(candidate.column, floor.top);
        let instance = match candidate.module {
            Some(LaidModule { pick, transform: laid }) => {
                let random = self.fitted.random.for_id(id.point_id());
                let variation = self.library.own(pick).variations().sample_with(random);
                let transform = transform.of_child(&laid).of_child(&variation);
                Some(Instance { id, pick, transform, voxel, root_entry: 0 })
            }
            None => self.pick(id, transform, steepness, voxel)?,
        };
        Ok(instance.map(|instance| Placed {
            instance,
            ground_point,
            is_outdoors: floor.is_outdoors(),
        }))
    }

    /// The instance that the layer's picker puts on a point, unless it picks a gap.
    fn pick(
        &self,
        id: InstanceId,
        at: Transform,
        steepness: f64,
        voxel: [i32; 3],
    ) -> Result<Option<Instance>> {
        let (layer, Some(picker)) = (self.layer, self.fitted.source.picker()) else {
            return Ok(None);
        };
        let measure =
            |source: &IndexSource| source.measure(at.position, steepness, self.mask_random);
        let point = layer.index.iter().map(measure).fold(layer.point(id), Point::with_index);
        let point = layer.variant_index.iter().map(measure).fold(point, Point::with_variant_index);
        let Some((pick, root_entry)) = picker.pick_with_root_entry(&point)? else {
            return Ok(None);
        };
        let transform = picker.place(pick, &point, &at, layer.fit.as_ref())?;
        Ok(Some(Instance { id, pick, transform, voxel, root_entry }))
    }
}

fn length([x, z]: [f64; 2]) -> f64 {
    (x * x + z * z).sqrt()
}

/// Drops each of `placed` that is nearer than `distance`, seen from above, to one of `others`.
/// Under a roof, two that are that far apart in height are on different floors, and both stay.
pub(super) fn drop_near(placed: &mut Vec<Placed>, others: &[Placed], distance: f64) {
    // Sort the others into rows `distance` wide, and by X within a row, for binary search.
    let row_of = |one: &Placed| (one.ground_point[2] / distance.max(1e-6)).floor() as i64;
    let mut sorted = Vec::from_iter(others.iter().map(|o| ((row_of(o), o.ground_point[0]), o)));
    sorted.sort_unstable_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    placed.retain(|one| {
        let [x, y, z] = one.ground_point;
        let near_in_row = |row: i64| {
            let first = sorted.partition_point(|(key, _)| *key < (row, x - distance));
            sorted[first..].iter().take_while(move |(key, _)| *key <= (row, x + distance))
        };
        let rows = (-1..=1).map(|offset| row_of(one).saturating_add(offset));
        !rows.flat_map(near_in_row).any(|(_, other)| {
            let [other_x, other_y, other_z] = other.ground_point;
            length([other_x - x, other_z - z]) < distance
                && (one.is_outdoors && other.is_outdoors || (other_y - y).abs() < distance)
        })
    });
}
