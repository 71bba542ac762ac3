//! Who stands where: lists occupants by node and by id, and stages changes until a commit.

mod index;
mod places;

use std::collections::{BTreeMap, BTreeSet};

use index::Index;
use places::Places;
use serde::{Deserialize, Serialize};

use crate::base::parallel;
use crate::base::space::hash::FastMap;
use crate::base::space::{CHUNK_SIDE, Grid, Location, Place, RegionKey};
use crate::crowd::Occupant;
use crate::navigation::graph::{Stamp, Volume};
use crate::navigation::search::{View, Walker, ball, squared_distance};
use crate::{Error, ErrorKind, Result};

/// How many staged changes ahead an occupant's entry is prefetched.
const LOOK_AHEAD: usize = 8;
/// The nodes whose counts one thread writes at a time.
const RECOUNT_BATCH: usize = 2048;

/// An occupant and its new place, which is `None` if the occupant is to be removed.
pub(crate) type Staged = (Occupant, Option<Place>);

/// How an [`Occupancy`] keeps its index. Both give the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Strategy {
    /// Each commit moves only those who have moved: for servers, with many entities.
    Incremental,
    /// Each commit builds the index anew: for clients, which restate a few entities each frame.
    Rebuild,
}

/// Occupants by node, and the node of each occupant. Searches never read it.
///
/// Changes are staged, and queries show the state of the last [`commit`](Self::commit).
///
/// Each commit writes counts into the world's nodes, so keep only one occupancy for each world.
#[derive(Debug)]
pub struct Occupancy {
    grid: Grid,
    strategy: Strategy,
    /// Everyone but the statics of regions that are not loaded.
    places: Places,
    index: Index,
    staged: Vec<Staged>,
    /// Where the host's occupants are exactly, for those that were given a point.
    points: FastMap<Occupant, [f64; 3]>,
    /// Every static, loaded or not.
    statics: BTreeMap<u64, Place>,
    statics_by_region: BTreeSet<(RegionKey, u64)>,
    /// The loaded regions, profile count and change stamp as of the last commit.
    seen_regions: Vec<RegionKey>,
    seen_profiles: usize,
    seen_changes: Stamp,
    /// The nodes whose counts this commit must write.
    recount: Vec<Place>,
    changes: Vec<Volume>,
}

impl Occupancy {
    /// An empty occupancy for a world.
    pub fn new(world: &View, strategy: Strategy) -> Self {
        Self {
            grid: world.grid(),
            strategy,
            places: Places::default(),
            index: Index::default(),
            staged: Vec::new(),
            points: FastMap::default(),
            statics: BTreeMap::new(),
            statics_by_region: BTreeSet::new(),
            seen_regions: Vec::new(),
            seen_profiles: 0,
            seen_changes: Stamp::default(),
            recount: Vec::new(),
            changes: Vec::new(),
        }
    }

    /// Puts an entity or a static on a place, or moves it there. The place need not be a node.
    ///
    /// # Errors
    /// The place is out of range, or the occupant is an agent, which only its crowd may move.
    pub fn set(&mut self, occupant: Occupant, place: impl Into<Place>) -> Result<()> {
        let place = place.into().checked()?;
        self.unlist(occupant)?;
        if let Occupant::Static(id) = occupant {
            self.statics.insert(id, place);
            self.statics_by_region.insert((self.grid.region_of(place), id));
        }
        self.stage(occupant, Some(place));
        Ok(())
    }

    /// Puts an entity or a static on the node that a point [snaps](View::snap) to for the default
    /// walker, or else on the point's own cell. Gives that place. Steering agents keep clear of the
    /// point itself, by the radius of the default body.
    ///
    /// # Errors
    /// As [`set`](Self::set), or the point of a static is over land that is not loaded.
    pub fn set_at(&mut self, world: &View, occupant: Occupant, point: [f64; 3]) -> Result<Place> {
        // An entity moves, so it will be snapped another time.
        let place = snap(world, point, !matches!(occupant, Occupant::Entity(_)))?;
        self.set(occupant, place)?;
        self.points.insert(occupant, point);
        Ok(place)
    }

    /// Takes an entity or a static away, if it is here.
    ///
    /// # Errors
    /// The occupant is an agent.
    pub fn remove(&mut self, occupant: Occupant) -> Result<()> {
        self.unlist(occupant)?;
        self.stage(occupant, None);
        Ok(())
    }

    /// Takes every entity away, as a client does before it restates those that it sees.
    pub fn clear_entities(&mut self) {
        let is_entity = |occupant: &Occupant| matches!(occupant, Occupant::Entity(_));
        self.staged.retain(|(occupant, _)| !is_entity(occupant));
        self.points.retain(|occupant, _| !is_entity(occupant));
        let entities = self.places.of_host.keys().copied().filter(is_entity);
        self.staged.extend(entities.map(|entity| (entity, None)));
    }

    /// Applies the staged changes, shows and hides statics with their regions, and writes each
    /// node's [count](View::occupant_count). Call it after the world's own commit.
    pub fn commit(&mut self, world: &View) {
        let is_new_land = self.follow_regions(world);
        let mut staged = std::mem::take(&mut self.staged);
        for (at, &(occupant, place)) in staged.iter().enumerate() {
            staged.get(at + LOOK_AHEAD).inspect(|&&(later, _)| self.places.prefetch(later));
            let is_shown = |&place: &Place| {
                !matches!(occupant, Occupant::Static(_))
                    || world.is_loaded(self.grid.region_of(place))
            };
            self.apply(occupant, place.filter(is_shown));
        }
        staged.clear();
        self.staged = staged;
        if self.strategy == Strategy::Rebuild {
            self.index.clear();
            self.places.iter().for_each(|(occupant, place)| self.index.insert(occupant, place));
        }
        // Nodes that have been loaded or baked again start with a count of 0.
        world.live.list_changes(&mut self.seen_changes, &mut self.changes);
        let chunks = |volume: &Volume| volume.grown(2 * CHUNK_SIDE, i32::MAX);
        if is_new_land {
            self.recount.extend(self.places.iter().map(|(_, place)| place));
        } else if let Some(hull) = self.changes.iter().map(chunks).reduce(Volume::union) {
            let is_near = |&place: &Place| {
                hull.contains(place) && self.changes.iter().any(|v| chunks(v).contains(place))
            };
            self.recount.extend(self.places.iter().map(|(_, place)| place).filter(is_near));
        }
        parallel::for_each_of(self.recount.chunks(RECOUNT_BATCH), |places| {
            world
                .set_occupant_counts(places, |at| self.at(at).take(u16::MAX.into()).count() as u16);
        });
        self.recount.clear();
    }

    /// The occupants of a place, in the order in which [`Occupant`]s sort.
    pub fn at(&self, place: impl Into<Place>) -> impl Iterator<Item = Occupant> {
        let place = place.into();
        self.index.column(place.column()).filter_map(move |(who, at)| (at == place).then_some(who))
    }

    /// The occupants of the place that [`set_at`](Self::set_at) gives for a point, in order.
    ///
    /// # Errors
    /// The point is out of range.
    pub fn at_point(
        &self,
        world: &View,
        point: [f64; 3],
    ) -> Result<impl Iterator<Item = Occupant>> {
        snap(world, point, false).map(|place| self.at(place))
    }

    /// Where an occupant is.
    pub fn place_of(&self, occupant: Occupant) -> Option<Place> {
        self.places.get(occupant)
    }

    /// Replaces `found` with the occupants whose places are at most `range` world units from a
    /// point or a place, the nearest first.
    ///
    /// # Errors
    /// The centre is out of range, or the range is not from 0 to 512 cells.
    pub fn within(
        &self,
        center: impl Into<Location>,
        range: f64,
        found: &mut Vec<(Occupant, Place)>,
    ) -> Result<()> {
        let location = center.into();
        let center = location.cell(&self.grid)?;
        let bounds = ball(&self.grid, center, range)?.grown(1, 0);
        let squared = |place: Place| match location.point() {
            Some(point) => {
                point.iter().zip(self.grid.position(place)).map(|(a, b)| (a - b) * (a - b)).sum()
            }
            None => squared_distance(&self.grid, center, place),
        };
        let is_near =
            |&(_, place): &(Occupant, Place)| squared(place) <= range * range * (1.0 + 1e-9);
        found.clear();
        let gather = |column| found.extend(self.index.column(column).filter(is_near));
        // It scans the columns in range or the columns that hold anyone, whichever are fewer.
        let side = bounds.max().x.abs_diff(bounds.min().x) as usize + 1;
        if side * side <= self.index.columns().len() {
            bounds.columns().for_each(gather);
        } else {
            self.index.columns().filter(|at| bounds.contains(at.at(center.y))).for_each(gather);
        }
        found.sort_unstable_by_key(|&(occupant, place)| (squared(place).to_bits(), occupant));
        Ok(())
    }

    /// How many occupants are listed.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// Whether no occupant is listed.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn stage(&mut self, occupant: Occupant, place: Option<Place>) {
        self.staged.push((occupant, place));
    }

    /// What the next commit will apply, in order.
    pub(crate) fn staged(&self) -> &[Staged] {
        &self.staged
    }

    /// Whether the next commit will list this entity or static, as its latest staged change sets
    /// it.
    pub(crate) fn is_about_to_appear(&self, occupant: Occupant) -> bool {
        let latest = || self.staged.iter().rfind(|staged| staged.0 == occupant);
        !matches!(occupant, Occupant::Agent(_))
            && latest().is_some_and(|&(_, place)| place.is_some())
    }

    /// The first of the host's own occupants of a place.
    #[inline]
    pub(crate) fn host_occupant_at(&self, place: Place) -> Option<Occupant> {
        let first = (!self.places.of_host.is_empty()).then(|| self.at(place).next())?;
        first.filter(|occupant| !matches!(occupant, Occupant::Agent(_)))
    }

    /// Where an occupant of the host's is: on its latest point, or else in the middle of its place.
    pub(crate) fn point_of(&self, occupant: Occupant) -> Option<[f64; 3]> {
        let place = self.places.get(occupant)?;
        Some(self.points.get(&occupant).copied().unwrap_or_else(|| self.grid.position(place)))
    }

    /// Every listed entity and static with its [point](Self::point_of), in no order.
    pub(crate) fn host_points(&self) -> impl Iterator<Item = (Occupant, [f64; 3])> {
        self.places
            .of_host
            .keys()
            .filter_map(|&occupant| Some((occupant, self.point_of(occupant)?)))
    }

    /// The points that have been given, in order of their occupants.
    pub(crate) fn exact_points(&self) -> Vec<(Occupant, [f64; 3])> {
        BTreeMap::from_iter(self.points.iter().map(|(&occupant, &point)| (occupant, point)))
            .into_iter()
            .collect()
    }

    /// Gives an occupant that has been set on a place its saved point, unless that is out of range.
    pub(crate) fn restore_point(&mut self, occupant: Occupant, point: [f64; 3]) {
        self.points.extend(self.grid.place_at(point).is_ok().then_some((occupant, point)));
    }

    /// The host's occupants, in order, as they will be after the next commit.
    pub(crate) fn host_occupants(&self) -> impl Iterator<Item = (Occupant, Place)> {
        let listed = self.places.of_host.iter().map(|(&occupant, &place)| (occupant, Some(place)));
        let statics = self.statics.iter().map(|(&id, &place)| (Occupant::Static(id), Some(place)));
        let all = listed.chain(self.staged.iter().copied()).chain(statics);
        let mut latest = BTreeMap::new();
        latest.extend(all.filter(|(occupant, _)| !matches!(occupant, Occupant::Agent(_))));
        latest.into_iter().filter_map(|(occupant, place)| Some((occupant, place?)))
    }

    /// Forgets an occupant's point and static record, but leaves it in the index. An agent is an
    /// error.
    fn unlist(&mut self, occupant: Occupant) -> Result<()> {
        if let Occupant::Agent(_) = occupant {
            return Err(Error::invalid("only its crowd can move an agent"));
        }
        self.points.remove(&occupant);
        if let Occupant::Static(id) = occupant
            && let Some(old) = self.statics.remove(&id)
        {
            self.statics_by_region.remove(&(self.grid.region_of(old), id));
        }
        Ok(())
    }

    /// Stages the statics of regions that have loaded or unloaded. Returns true if the regions or
    /// the profiles have changed, so that all counts must be written again.
    fn follow_regions(&mut self, world: &View) -> bool {
        let loaded = || world.tables[0].regions().map(|(_, region)| region.key);
        let has_new_profile =
            std::mem::replace(&mut self.seen_profiles, world.tables.len()) != self.seen_profiles;
        if loaded().eq(self.seen_regions.iter().copied()) {
            return has_new_profile;
        }
        let gone = self.seen_regions.iter().copied().filter(|&key| !world.is_loaded(key));
        for key in loaded().filter(|key| self.seen_regions.binary_search(key).is_err()).chain(gone)
        {
            let ids = self.statics_by_region.range((key, 0)..=(key, u64::MAX)).map(|&(_, id)| id);
            self.staged.extend(ids.map(|id| (Occupant::Static(id), Some(self.statics[&id]))));
        }
        self.seen_regions = loaded().collect();
        true
    }

    fn apply(&mut self, occupant: Occupant, place: Option<Place>) {
        let old = self.places.set(occupant, place);
        if old == place {
            return;
        }
        if self.strategy == Strategy::Incremental {
            old.inspect(|&old| self.index.remove(occupant, old));
            place.inspect(|&place| self.index.insert(occupant, place));
        }
        self.recount.extend(old.into_iter().chain(place));
    }
}

/// A point's node, or else its own cell. With `needs_land`, land that is not loaded is an error.
fn snap(world: &View, point: [f64; 3], needs_land: bool) -> Result<Place> {
    let node = match world.snap(Walker::default(), point) {
        Err(error) if error.kind() == ErrorKind::NotLoaded && !needs_land => None,
        node => node?,
    };
    node.map_or_else(|| world.grid().place_at(point), Ok)
}
