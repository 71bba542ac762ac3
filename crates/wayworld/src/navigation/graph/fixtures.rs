//! The records of doors, links and painted costs, indexed by where they are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Door, DoorCell, DoorId, Link, LinkId, Volume};
use crate::base::arena::{Arena, Handle};
use crate::base::space::hash::FastMap;
use crate::base::space::{Lattice, Mark, Place};
use crate::level::terrain::Palette;
use crate::{Error, Result};

/// A cost that has been painted on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PaintId(pub(crate) Handle);
crate::base::arena::as_bits!(PaintId);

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
    pub(crate) fn leaves(&self) -> bool {
        self.link.is_two_way() || self.link.from() == self.here
    }

    pub(crate) fn arrives(&self) -> bool {
        self.link.is_two_way() || self.link.to() == self.here
    }
}

/// What touches one column of chunks, each list in order of id.
#[derive(Clone, Debug, Default)]
struct Site {
    doors: Vec<Arc<DoorCell>>,
    links: Vec<LinkEnd>,
    paints: Vec<(PaintId, Volume, f64)>,
}

/// Records are keyed by place, so they hold for every body and whether or not a region is loaded.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fixtures {
    doors: Arena<Arc<DoorCell>>,
    links: Arena<Link>,
    paints: Arena<Paint>,
    sites: FastMap<[i32; 2], Arc<Site>>,
}

impl Fixtures {
    pub(crate) fn new(mark: Mark) -> Self {
        let (doors, links, paints) = (Arena::new(mark), Arena::new(mark), Arena::new(mark));
        Self { doors, links, paints, sites: FastMap::default() }
    }

    /// No records, but ready to give those of a save their handles as they are added in order.
    pub(crate) fn awaiting(
        doors: &Arena<Door>,
        links: &Arena<Link>,
        paints: &Arena<Paint>,
        mark: Mark,
    ) -> Self {
        let (doors, links, paints) =
            (doors.vacated(mark), links.vacated(mark), paints.vacated(mark));
        Self { doors, links, paints, sites: FastMap::default() }
    }

    /// Copies of the doors, links and paints, for a save.
    pub(crate) fn arenas(&self) -> (Arena<Door>, Arena<Link>, Arena<Paint>) {
        (self.doors.map(|_, cell| cell.door()), self.links.clone(), self.paints.clone())
    }

    pub(crate) fn add_door(&mut self, door: Door, lattice: Lattice) -> Result<Arc<DoorCell>> {
        door.validate(lattice)?;
        let cell = Arc::new(DoorCell::new(DoorId(self.doors.next_handle()), door));
        self.doors.insert(Arc::clone(&cell));
        for &volume in cell.volumes() {
            self.edit_sites(volume, |site| {
                if let Err(at) = site.doors.binary_search_by_key(&cell.id, |other| other.id) {
                    site.doors.insert(at, Arc::clone(&cell));
                }
            });
        }
        Ok(cell)
    }

    pub(crate) fn remove_door(&mut self, id: DoorId) -> Result<Arc<DoorCell>> {
        let cell = self.doors.remove(id.0, "door")?;
        for &volume in cell.volumes() {
            self.edit_sites(volume, |site| site.doors.retain(|other| other.id != id));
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
        let doors = self.site(place).into_iter().flat_map(|site| &site.doors);
        doors.filter(move |door| door.covers(place))
    }

    /// The doors that a move from one place to another enters.
    pub(crate) fn doors_entered(
        &self,
        from: Place,
        to: Place,
    ) -> impl Iterator<Item = &Arc<DoorCell>> {
        self.doors_at(to).filter(move |door| !door.covers(from))
    }

    pub(crate) fn add_link(&mut self, link: Link) -> Result<LinkId> {
        link.validate()?;
        let id = LinkId(self.links.insert(link));
        for (here, there) in [(link.from(), link.to()), (link.to(), link.from())] {
            self.edit_sites(here.into(), |site| {
                let at = site.links.partition_point(|other| other.id <= id);
                site.links.insert(at, LinkEnd { id, link, here, there });
            });
        }
        Ok(id)
    }

    pub(crate) fn remove_link(&mut self, id: LinkId) -> Result<Link> {
        let link = self.links.remove(id.0, "link")?;
        for end in [link.from(), link.to()] {
            self.edit_sites(end.into(), |site| site.links.retain(|other| other.id != id));
        }
        Ok(link)
    }

    pub(crate) fn link(&self, id: LinkId) -> Result<Link> {
        self.links.get(id.0, "link").copied()
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = (LinkId, &Link)> {
        self.links.iter().map(|(handle, link)| (LinkId(handle), link))
    }

    pub(crate) fn links_at(&self, place: Place) -> impl Iterator<Item = &LinkEnd> {
        self.links_near(place).iter().filter(move |end| end.here == place)
    }

    pub(crate) fn links_in(&self, volume: Volume) -> impl Iterator<Item = &LinkEnd> {
        self.sites_in(volume)
            .flat_map(|site| &site.links)
            .filter(move |end| volume.contains(end.here))
    }

    /// The ends of links in the same column of chunks as `place`.
    pub(crate) fn links_near(&self, place: Place) -> &[LinkEnd] {
        self.site(place).map_or(&[], |site| &site.links)
    }

    pub(crate) fn add_paint(&mut self, volume: Volume, factor: f64) -> Result<PaintId> {
        let (volume, most) = (volume.checked()?, Palette::MAX_COST);
        if !(1.0..=most).contains(&factor) {
            return Err(Error::invalid(format!("a painted cost of {factor} is not 1 to {most}")));
        }
        let id = PaintId(self.paints.insert(Paint { volume, factor }));
        self.edit_sites(volume, |site| site.paints.push((id, volume, factor)));
        Ok(id)
    }

    pub(crate) fn remove_paint(&mut self, id: PaintId) -> Result<Paint> {
        let paint = self.paints.remove(id.0, "painted cost")?;
        self.edit_sites(paint.volume, |site| site.paints.retain(|other| other.0 != id));
        Ok(paint)
    }

    pub(crate) fn paints(&self) -> impl Iterator<Item = (PaintId, Volume, f64)> {
        self.paints
            .iter()
            .map(|(handle, &Paint { volume, factor })| (PaintId(handle), volume, factor))
    }

    pub(crate) fn has_paint_near(&self, place: Place) -> bool {
        self.site(place).is_some_and(|site| !site.paints.is_empty())
    }

    /// The greatest factor painted on a place, or 1.
    pub(crate) fn paint_at(&self, place: Place) -> f64 {
        let paints = self.site(place).into_iter().flat_map(|site| &site.paints);
        paints.filter(|paint| paint.1.contains(place)).fold(1.0, |most, paint| paint.2.max(most))
    }

    /// The places of doors and links in the chunk columns of `volume`; some more than once.
    pub(crate) fn doors_and_links_in(&self, volume: Volume) -> impl Iterator<Item = Volume> {
        self.sites_in(volume).flat_map(|site| {
            let doors = site.doors.iter().flat_map(|door| door.volumes().iter().copied());
            doors.chain(site.links.iter().map(|end| end.here.into()))
        })
    }

    /// The painted volumes in the chunk columns of `volume`; some more than once.
    pub(crate) fn paints_in(&self, volume: Volume) -> impl Iterator<Item = Volume> {
        self.sites_in(volume).flat_map(|site| site.paints.iter().map(|paint| paint.1))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    fn sites_in(&self, volume: Volume) -> impl Iterator<Item = &Site> {
        volume.chunk_columns().filter_map(|key| self.sites.get(&key)).map(Arc::as_ref)
    }

    fn site(&self, place: Place) -> Option<&Site> {
        self.sites.get(&[place.x >> 4, place.z >> 4]).map(Arc::as_ref)
    }

    fn edit_sites(&mut self, volume: Volume, mut edit: impl FnMut(&mut Site)) {
        for key in volume.chunk_columns() {
            let site = Arc::make_mut(self.sites.entry(key).or_default());
            edit(site);
            if site.doors.is_empty() && site.links.is_empty() && site.paints.is_empty() {
                self.sites.remove(&key);
            }
        }
    }
}
