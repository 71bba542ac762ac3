//! Fixtures: the doors, links and painted costs of a world, indexed by where they are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{BodyShape, Door, DoorCell, DoorId, Link, LinkCourse, LinkId, Volume};
use crate::base::arena::Arena;
use crate::base::id::{Id, kind};
use crate::base::space::hash::FastMap;
use crate::base::space::{Lattice, Mark, Place};
use crate::level::terrain::Palette;
use crate::{Error, Result};

/// A cost that has been painted on.
pub type PaintId = Id<kind::Paint>;

/// A cost multiplier on a box of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Paint {
    pub volume: Volume,
    pub factor: f64,
}

/// A link as seen from one of its ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkEnd {
    pub id: LinkId,
    pub link: Link,
    pub here: Place,
    pub there: Place,
}

impl LinkEnd {
    /// Whether the link can be taken from `here`.
    pub(crate) fn leaves(&self) -> bool {
        self.link.is_two_way() || self.link.from() == self.here
    }

    /// Whether the link can be taken to `here`.
    pub(crate) fn arrives(&self) -> bool {
        self.link.is_two_way() || self.link.to() == self.here
    }

    /// The course of a baked jump or ladder. `None` for an added link, whose path is unknown.
    pub(crate) fn course(&self) -> Option<LinkCourse> {
        let course = LinkCourse { ends: [self.here, self.there], shaft: self.link.shaft() };
        (self.id.is_baked_ladder() || self.id.is_baked_jump()).then_some(course)
    }

    /// The same link as seen from its other end.
    pub(crate) fn reversed(&self) -> Self {
        Self { here: self.there, there: self.here, ..*self }
    }
}

/// What touches one column of chunks, with doors and links in order of id.
#[derive(Clone, Debug, Default)]
struct ChunkFixtures {
    doors: Vec<Arc<DoorCell>>,
    /// For each door, a box around it and its margins, to reject most doors without reading them.
    door_bounds: Vec<Volume>,
    links: Vec<LinkEnd>,
    paints: Vec<(PaintId, Paint)>,
}

/// Fixtures are keyed by place, so they hold for every body, in loaded regions or not. A clone is
/// a snapshot for loads and pinned views. Only the methods here may add or remove one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fixtures {
    pub doors: Arena<Arc<DoorCell>>,
    pub links: Arena<Link>,
    pub paints: Arena<Paint>,
    /// The shape of each body, by its index.
    pub bodies: Arc<[BodyShape]>,
    /// By the `[x, z]` of the chunk. A door is listed wherever a body can overlap it.
    by_chunk: FastMap<[i32; 2], Arc<ChunkFixtures>>,
}

impl Fixtures {
    pub(crate) fn new(mark: Mark, bodies: Arc<[BodyShape]>) -> Self {
        let (doors, links, paints) = (Arena::new(mark), Arena::new(mark), Arena::new(mark));
        Self { doors, links, paints, bodies, by_chunk: FastMap::default() }
    }

    /// A box that holds every node from which some body overlaps a place of `volume`.
    pub(crate) fn with_margin(&self, volume: Volume) -> Volume {
        self.bodies.iter().map(|body| body.around(volume)).fold(volume, Volume::union)
    }

    /// A box that holds both ends of every jump and ladder that passes through `volume`.
    pub(crate) fn with_link_reach(&self, volume: Volume) -> Volume {
        self.bodies.iter().map(|body| body.around_links(volume)).fold(volume, Volume::union)
    }

    pub(crate) fn add_door(&mut self, door: Door, lattice: Lattice) -> Result<Arc<DoorCell>> {
        door.validate(lattice)?;
        let cell = Arc::new(DoorCell::new(DoorId::new(self.doors.next_handle()), door));
        self.doors.insert(Arc::clone(&cell));
        for &volume in cell.volumes() {
            let near = self.with_margin(volume);
            self.edit_chunks(near, |chunk| {
                match chunk.doors.binary_search_by_key(&cell.id, |other| other.id) {
                    Ok(at) => chunk.door_bounds[at] = chunk.door_bounds[at].union(near),
                    Err(at) => {
                        chunk.doors.insert(at, Arc::clone(&cell));
                        chunk.door_bounds.insert(at, near);
                    }
                }
            });
        }
        Ok(cell)
    }

    pub(crate) fn remove_door(&mut self, id: DoorId) -> Result<Arc<DoorCell>> {
        let cell = self.doors.remove(id.0, "door")?;
        for &volume in cell.volumes() {
            let near = self.with_margin(volume);
            self.edit_chunks(near, |chunk| {
                if let Ok(at) = chunk.doors.binary_search_by_key(&id, |other| other.id) {
                    chunk.doors.remove(at);
                    chunk.door_bounds.remove(at);
                }
            });
        }
        Ok(cell)
    }

    pub(crate) fn door(&self, id: DoorId) -> Result<&DoorCell> {
        self.doors.get(id.0, "door").map(Arc::as_ref)
    }

    pub(crate) fn doors(&self) -> impl Iterator<Item = &DoorCell> {
        self.doors.iter().map(|(_, cell)| cell.as_ref())
    }

    pub(crate) fn doors_at(&self, place: Place) -> impl Iterator<Item = &Arc<DoorCell>> {
        self.doors_around(place).filter(move |door| door.covers(place))
    }

    /// The doors that a body on a place may be in or overlap.
    #[inline]
    pub(crate) fn doors_around(&self, place: Place) -> impl Iterator<Item = &Arc<DoorCell>> {
        let (doors, bounds) =
            self.chunk(place).map_or((&[][..], &[][..]), |it| (&it.doors, &it.door_bounds));
        doors.iter().zip(bounds).filter(move |(_, near)| near.contains(place)).map(|(door, _)| door)
    }

    /// The doors that touch the same column of chunks as `place`.
    pub(crate) fn doors_near(&self, place: Place) -> &[Arc<DoorCell>] {
        self.chunk(place).map_or(&[], |chunk| &chunk.doors)
    }

    /// The doors that a move from one place to another enters.
    pub(crate) fn doors_entered(
        &self,
        from: Place,
        to: Place,
    ) -> impl Iterator<Item = &Arc<DoorCell>> {
        self.doors_at(to).filter(move |door| !door.covers(from))
    }

    /// The *barriers* that a body on a place is in: the doors there and, if it is wide, the margins
    /// of the doors that it overlaps. They are in order of door, each margin before its door.
    pub(crate) fn barriers_at(
        &self,
        body: usize,
        place: Place,
    ) -> impl Iterator<Item = &Arc<DoorCell>> {
        let shape = &self.bodies[body];
        self.doors_around(place).flat_map(move |door| {
            let overlaps = |&volume: &Volume| shape.is_wide() && shape.overlaps(place, volume);
            let margin = door.margin.as_ref().filter(|_| door.volumes().iter().any(overlaps));
            margin.into_iter().chain(door.covers(place).then_some(door))
        })
    }

    /// The barriers that a body enters by a move from one place to another.
    pub(crate) fn barriers_entered(
        &self,
        body: usize,
        from: Place,
        to: Place,
    ) -> impl Iterator<Item = &Arc<DoorCell>> {
        let was_in = move |it| self.barriers_at(body, from).any(|other| Arc::ptr_eq(it, other));
        self.barriers_at(body, to).filter(move |&barrier| !was_in(barrier))
    }

    /// The barriers that a body passes right through on a jump or a ladder, being in them at neither
    /// end. They are in order of door, each margin before its door.
    pub(crate) fn barriers_passed(&self, body: usize, link: &LinkEnd) -> Vec<&Arc<DoorCell>> {
        let Some(course) = link.course().filter(|_| self.doors.len() > 0) else {
            return Vec::new();
        };
        let (shape, columns) = (&self.bodies[body], course.columns());
        let near = self.chunks_in(columns).flat_map(|it| it.doors.iter().zip(&it.door_bounds));
        let mut doors = Vec::from_iter(near.filter(|it| it.1.intersects(columns)).map(|it| it.0));
        doors.sort_unstable_by_key(|door| door.id);
        doors.dedup_by_key(|door| door.id);
        let barriers = doors.into_iter().flat_map(|door| {
            let is_met = |meets: fn(&BodyShape, Place, Volume) -> bool| {
                let mut places = course.places(shape);
                places.any(|place| door.volumes().iter().any(|&part| meets(shape, place, part)))
            };
            let margin =
                door.margin.as_ref().filter(|_| shape.is_wide() && is_met(BodyShape::overlaps));
            margin.into_iter().chain(is_met(BodyShape::passes_through).then_some(door))
        });
        let at_ends = || course.ends.into_iter().flat_map(|end| self.barriers_at(body, end));
        barriers.filter(|&barrier| !at_ends().any(|other| Arc::ptr_eq(barrier, other))).collect()
    }

    /// The barriers that a body enters by a link, on the way or at its far end.
    pub(crate) fn barriers_on_link(
        &self,
        body: usize,
        link: &LinkEnd,
    ) -> impl Iterator<Item = &Arc<DoorCell>> {
        let entered = self.barriers_entered(body, link.here, link.there);
        self.barriers_passed(body, link).into_iter().chain(entered)
    }

    /// Whether a jump would enter a one-way door against its direction.
    pub(crate) fn opposes_link(&self, body: usize, link: &LinkEnd) -> bool {
        let lattice = self.bodies[body].grid.lattice;
        let heading = lattice.displacement(link.here.column(), link.there.column());
        link.id.is_baked_jump()
            && self.doors.len() > 0
            && self.barriers_on_link(body, link).any(|door| door.opposes_line(lattice, heading))
    }

    pub(crate) fn add_link(&mut self, link: Link) -> Result<LinkId> {
        link.validate()?;
        let id = LinkId::new(self.links.insert(link));
        for (here, there) in [(link.from(), link.to()), (link.to(), link.from())] {
            self.edit_chunks(here.into(), |chunk| {
                let at = chunk.links.partition_point(|other| other.id <= id);
                chunk.links.insert(at, LinkEnd { id, link, here, there });
            });
        }
        Ok(id)
    }

    pub(crate) fn remove_link(&mut self, id: LinkId) -> Result<Link> {
        let link = self.links.remove(id.0, "link")?;
        for end in [link.from(), link.to()] {
            self.edit_chunks(end.into(), |chunk| chunk.links.retain(|other| other.id != id));
        }
        Ok(link)
    }

    pub(crate) fn link(&self, id: LinkId) -> Result<Link> {
        self.links.get(id.0, "link").copied()
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.links.iter().map(|(handle, link)| (LinkId::new(handle), link))
    }

    pub(crate) fn links_at(&self, place: Place) -> impl Iterator<Item = &LinkEnd> {
        self.links_near(place).iter().filter(move |end| end.here == place)
    }

    pub(crate) fn links_in(&self, volume: Volume) -> impl Iterator<Item = &LinkEnd> {
        let near = self.chunks_in(volume).flat_map(|chunk| &chunk.links);
        near.filter(move |end| volume.contains(end.here))
    }

    /// The ends of links in the same column of chunks as `place`.
    pub(crate) fn links_near(&self, place: Place) -> &[LinkEnd] {
        self.chunk(place).map_or(&[], |chunk| &chunk.links)
    }

    pub(crate) fn add_paint(&mut self, volume: Volume, factor: f64) -> Result<PaintId> {
        let (volume, most) = (volume.checked()?, Palette::MAX_COST);
        if !(1.0..=most).contains(&factor) {
            return Err(Error::invalid(format!("a painted cost of {factor} is not 1 to {most}")));
        }
        let id = PaintId::new(self.paints.insert(Paint { volume, factor }));
        self.edit_chunks(volume, |chunk| chunk.paints.push((id, Paint { volume, factor })));
        Ok(id)
    }

    pub(crate) fn remove_paint(&mut self, id: PaintId) -> Result<Paint> {
        let paint = self.paints.remove(id.0, "painted cost")?;
        self.edit_chunks(paint.volume, |chunk| chunk.paints.retain(|&(other, _)| other != id));
        Ok(paint)
    }

    pub(crate) fn has_paint_near(&self, place: Place) -> bool {
        self.chunk(place).is_some_and(|chunk| !chunk.paints.is_empty())
    }

    /// The greatest factor painted on a place, or 1.
    pub(crate) fn paint_at(&self, place: Place) -> f64 {
        let paints = self.chunk(place).into_iter().flat_map(|chunk| &chunk.paints);
        let here = paints.filter(|(_, paint)| paint.volume.contains(place));
        here.fold(1.0, |most, (_, paint)| paint.factor.max(most))
    }

    /// The places of doors, their margins and links in the chunk columns of `volume`; some more
    /// than once.
    pub(crate) fn doors_and_links_in(&self, volume: Volume) -> impl Iterator<Item = Volume> {
        self.chunks_in(volume).flat_map(|chunk| {
            let doors = chunk.doors.iter().flat_map(|door| door.volumes());
            let doors = doors.map(|&volume| self.with_margin(volume));
            doors.chain(chunk.links.iter().map(|end| end.here.into()))
        })
    }

    /// The painted volumes in the chunk columns of `volume`; some more than once.
    pub(crate) fn paints_in(&self, volume: Volume) -> impl Iterator<Item = Volume> {
        self.chunks_in(volume).flat_map(|chunk| chunk.paints.iter().map(|(_, paint)| paint.volume))
    }

    /// Whether there is a fixture in the chunk columns of `volume`.
    pub(super) fn has_any_near(&self, volume: Volume) -> bool {
        !self.is_empty() && self.chunks_in(volume).next().is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_chunk.is_empty()
    }

    fn chunks_in(&self, volume: Volume) -> impl Iterator<Item = &ChunkFixtures> {
        volume.chunk_columns().filter_map(|key| self.by_chunk.get(&key)).map(Arc::as_ref)
    }

    fn chunk(&self, place: Place) -> Option<&ChunkFixtures> {
        self.by_chunk.get(&[place.x >> 4, place.z >> 4]).map(Arc::as_ref)
    }

    fn edit_chunks(&mut self, volume: Volume, mut edit: impl FnMut(&mut ChunkFixtures)) {
        for key in volume.chunk_columns() {
            let chunk = Arc::make_mut(self.by_chunk.entry(key).or_default());
            edit(chunk);
            if chunk.doors.is_empty() && chunk.links.is_empty() && chunk.paints.is_empty() {
                self.by_chunk.remove(&key);
            }
        }
    }
}
