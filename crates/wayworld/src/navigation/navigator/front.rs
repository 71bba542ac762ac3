//! The navigator: making one, streaming its regions, and asking about them. The calls that change
//! the world are in `changes`.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use super::commit::{self, Loads};
use super::input::StreamInput;
use super::journal::Journal;
use super::land::Land;
use super::nodes;
use super::outline_reader::OutlineReader;
use super::pinned::PinnedView;
use super::residents::Resident;
use super::settings::NavigatorSettings;
use super::sizes;
use super::source::RegionSource;
use super::trips::TripDriver;
use crate::base::space::{Direction, Grid, NodeId, Place, RegionKey};
use crate::level::terrain::Terrain;
use crate::navigation::bake::{BakeSettings, BodyId};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{DoorId, LinkId};
use crate::navigation::pack::Pack;
use crate::navigation::search::{
    NodeInfo, Outcome, ProfileId, Route, Search, View, Walker, not_loaded,
};
use crate::navigation::trip::Trip;
use crate::stream::{RegionState, Regions, Residency, StreamEvent, Ticket};
use crate::{Error, Result};

/// A world to find routes in.
///
/// It dereferences to a [`View`], which has the queries. Regions are asked for at any time and
/// arrive in [`commit`](Self::commit), the one step that changes what is in memory. Between
/// commits any number of threads may query it, set doors and place blocks.
///
/// ```
/// use wayworld::search::{Outcome, Request, Route, Search};
/// use wayworld::{Navigator, bake::BakeSettings, terrain::TileMap};
///
/// let world = Navigator::bake(TileMap::from_rows(&[".#.", "..."])?, &BakeSettings::default())?;
/// let (mut search, mut route) = (Search::default(), Route::default());
/// let request = Request::new([0, 0, 0], [2, 0, 0]);
/// assert_eq!(world.find_route(&request, &mut search, &mut route)?, Outcome::Found);
/// assert_eq!(route.places().len(), 5);
/// # Ok::<(), wayworld::Error>(())
/// ```
pub struct Navigator {
    // These two come first, so that their threads stop before anything else is dropped.
    residency: Loads,
    outline_reader: OutlineReader,
    pub(super) land: Land,
    /// The handles of the level's own doors and links, in the level's order.
    pub(super) level_doors: Vec<DoorId>,
    pub(super) level_links: Vec<LinkId>,
    /// Kept only for a `World`. Its lock is held while a change takes effect.
    pub(super) journal: Option<Mutex<Journal>>,
}

impl Navigator {
    /// Bakes a level in memory and loads all of it.
    ///
    /// # Errors
    /// The settings don't suit the level, it has no edge, or it can't be read.
    pub fn bake(terrain: impl Terrain + 'static, settings: &BakeSettings) -> Result<Self> {
        let source = RegionSource::baked(Arc::new(terrain), settings)?;
        let mut navigator = Self::new(source, &NavigatorSettings::default())?;
        navigator.load_all()?;
        Ok(navigator)
    }

    /// A world whose regions come from a pack. None is loaded yet.
    ///
    /// # Errors
    /// The default profile doesn't suit the pack.
    pub fn open(pack: Pack, settings: &NavigatorSettings) -> Result<Self> {
        Self::new(RegionSource::packed(pack), settings)
    }

    /// A world whose regions are baked from a level, which may be endless, each time that they
    /// are loaded. None is loaded yet.
    ///
    /// # Errors
    /// The settings don't suit the level, or it can't be read.
    pub fn generate(
        terrain: impl Terrain + 'static,
        bake: &BakeSettings,
        settings: &NavigatorSettings,
    ) -> Result<Self> {
        Self::new(RegionSource::generated(Arc::new(terrain), bake)?, settings)
    }

    fn new(source: RegionSource, settings: &NavigatorSettings) -> Result<Self> {
        let layout = Arc::clone(&source.layout);
        let mut navigator = Self {
            residency: Residency::new(settings.streaming.clone(), NodeId::SLOTS),
            outline_reader: OutlineReader::new(&settings.streaming),
            land: Land::new(source, settings)?,
            level_doors: Vec::new(),
            level_links: Vec::new(),
            journal: None,
        };
        for door in layout.terrain.doors() {
            let id = navigator.add_door(layout.door(door)?)?;
            navigator.level_doors.push(id);
        }
        for link in layout.terrain.links() {
            let id = navigator.add_link(layout.link(link)?)?;
            navigator.level_links.push(id);
        }
        Ok(navigator)
    }

    /// The settings that the world was baked with.
    pub fn bake_settings(&self) -> &BakeSettings {
        &self.layout.settings
    }

    /// The world's voxels, with every edit and part so far.
    pub fn terrain(&self) -> &dyn Terrain {
        &self.land.view.terrain
    }

    /// The same, as a type whose clone is a snapshot for another thread.
    pub(crate) fn edited_terrain(&self) -> &EditedTerrain {
        &self.land.view.terrain
    }
}

/// Streaming.
impl Navigator {
    /// Where a region is in its life.
    pub fn region_state(&self, key: RegionKey) -> RegionState {
        let exists = self.catalog().contains(key);
        if exists { self.residency.state(key) } else { RegionState::NeverExisted }
    }

    /// Every region of a world with an edge. An endless one lists only those made by edits.
    pub fn regions(&self) -> impl Iterator<Item = RegionKey> {
        self.catalog().listed()
    }

    /// The regions in memory, in order.
    pub fn loaded_regions(&self) -> impl Iterator<Item = RegionKey> {
        self.land.residents.keys()
    }

    /// Asks for a region. Requests are merged, the latest wins, and one for a region that does
    /// not exist does nothing.
    ///
    /// At most 16,384 regions are loaded at once.
    pub fn request_load(&mut self, key: RegionKey) {
        if self.catalog().contains(key)
            && !commit::is_broken_but_pinned(&self.residency, &self.land, key)
        {
            self.residency.request_load(key);
        }
    }

    /// Asks for a region to be freed. Its doors, links, blocks and edits are kept.
    pub fn request_unload(&mut self, key: RegionKey) {
        self.residency.request_unload(key);
    }

    /// The next load for the host to carry out, when there are no loader threads.
    pub fn take_ticket(&mut self) -> Option<Ticket> {
        self.residency.take_ticket().or_else(|| self.outline_reader.files.take_ticket())
    }

    /// The work that the last commit did under the
    /// [load budget](crate::stream::StreamSettings::with_load_budget).
    pub fn load_work(&self) -> u64 {
        self.residency.work + self.outline_reader.files.work
    }

    /// What has happened to regions since the last call, in order. Only the latest 32,768 events
    /// are kept.
    pub fn drain_events(&mut self) -> impl Iterator<Item = StreamEvent> {
        self.residency.drain_events()
    }

    /// Whether no load or unload is waiting or under way.
    pub fn is_resting(&self) -> bool {
        self.residency.is_resting() && self.outline_reader.files.is_resting()
    }

    /// Whether the next commit or tick can run without waiting for a load. Only in
    /// [lockstep](crate::stream::StreamSettings::with_lockstep_commits) would it ever wait.
    pub fn is_ready(&self) -> bool {
        self.residency.is_ready() && self.outline_reader.files.is_ready()
    }

    /// Bakes edits, repairs tables, installs the regions that have arrived, frees those that may
    /// go and starts new loads. Call it once a tick. It waits for a load only in
    /// [lockstep](crate::stream::StreamSettings::with_lockstep_commits).
    ///
    /// # Errors
    /// A change has taken a region past a limit, or its voxels could not be read. That region is
    /// unloaded, and the rest of the step is done. Failed loads are events, not errors.
    pub fn commit(&mut self) -> Result<()> {
        let result = self.commit_noting(&mut |_| {});
        let allowance = self.land.landmarks.take_allowance();
        self.land.measure_landmarks(allowance);
        result
    }

    /// Commits, and waits until every requested region has arrived, and every outline whose ticket
    /// the host doesn't hold.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), or a region's load failed for good or is a ticket that the host
    /// holds.
    pub fn finish_loads(&mut self) -> Result<()> {
        let result = self.commit_with(Residency::finish_loads);
        self.outline_reader.finish(&mut self.land.outlines);
        self.report_outlines(&mut |_| {});
        result
    }

    /// [Finishes loads](Self::finish_loads), and does the work that commits would spread over many
    /// ticks: it measures all landmarks, and frees the nodes that queries have unpacked. Routes
    /// then depend only on the world's state and on what is loaded, not on how that came about.
    ///
    /// # Errors
    /// As [`finish_loads`](Self::finish_loads).
    pub fn settle(&mut self) -> Result<()> {
        let result = self.finish_loads();
        self.land.close_stacks(0);
        self.land.measure_landmarks(u64::MAX);
        self.land.view.commit_polygons(u64::MAX);
        result
    }

    /// Loads regions now, in parallel, and commits. Those that don't exist are skipped.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), or one can't be read; the others are loaded.
    pub fn load(&mut self, keys: impl IntoIterator<Item = RegionKey>) -> Result<()> {
        // A region that an edit has made joins the catalog only as this commit begins.
        let exists = |key: &_| self.catalog().contains(*key) || self.land.created.contains(key);
        let keys = distinct(keys.into_iter().filter(exists));
        self.commit_with(|loads, land| commit::load_now(loads, land, &keys))
    }

    /// Loads the whole world and [settles](Self::settle).
    ///
    /// # Errors
    /// As [`load`](Self::load), or the world is endless.
    pub fn load_all(&mut self) -> Result<()> {
        if self.catalog().is_endless() {
            return Err(Error::invalid("a world without an edge can't be loaded whole"));
        }
        self.load(Vec::from_iter(self.regions().chain(self.land.created.iter().copied())))?;
        self.settle()
    }

    /// Keeps these regions in memory, and gives a view of them that stays valid across commits, as
    /// for a search on another thread. The view treats every other region as not loaded.
    ///
    /// # Errors
    /// One is not loaded, or is being unloaded.
    pub fn pin(&self, keys: impl IntoIterator<Item = RegionKey>) -> Result<PinnedView> {
        PinnedView::new(&distinct(keys), &self.residency, &self.land)
    }

    /// How many pins are held, on all regions together.
    pub fn pin_count(&self) -> usize {
        self.residency.pins()
    }

    /// The bytes that a region's nodes and tables take, or would take if it were loaded.
    pub fn region_bytes(&self, key: RegionKey) -> u64 {
        sizes::region_bytes(&self.land, key)
    }

    /// The bytes that all loaded regions take, which is what an interest's budget limits. It leaves
    /// out the nodes that queries have unpacked.
    pub fn loaded_bytes(&self) -> u64 {
        self.loaded_regions().map(|key| self.region_bytes(key)).sum()
    }

    /// About what the navigator holds on the heap: loaded regions, outlines,
    /// the nodes that queries have unpacked, and the level as far as it
    /// [says](Terrain::heap_bytes). Doors, links, obstacles and edits are left out.
    ///
    /// On a mesh, or where every body is wider than a cell, nodes are stored packed, so memory
    /// follows the level's detail rather than its area. A block of 16×16 columns is unpacked while
    /// a door, block, link, obstacle, prop or occupant touches it, or after a query has read it.
    /// Once queries have unpacked over 512 of those, and four more for each agent, the next commit
    /// frees some.
    pub fn heap_bytes(&self) -> u64 {
        sizes::heap_bytes(&self.land)
    }

    /// The bytes that outlines take.
    pub fn outline_bytes(&self) -> u64 {
        self.land.outlines.bytes()
    }

    fn commit_with(&mut self, act: impl FnOnce(&mut Loads, &mut Land) -> Result<()>) -> Result<()> {
        commit::run(&mut self.residency, &mut self.land, act)
    }

    fn report_outlines(&mut self, note: &mut dyn FnMut(StreamInput)) {
        let faults = self.outline_reader.report(&mut self.land.outlines, note);
        faults.into_iter().for_each(|fault| self.residency.emit(fault));
        self.land.trim_outlines();
    }
}

/// Queries beyond those of a [`View`].
impl Navigator {
    /// Builds the tables that make a profile's [exact](crate::search::Request::with_exact) searches
    /// quick, and keeps them up to date from now on. They hold jump points and landmarks, take 96
    /// bytes a node on squares and 112 on hexagons, and take seconds to build for a million nodes.
    ///
    /// A route costs the same with and without them, though the choice among equal routes may
    /// differ. They gain little on very steep ground, and less on a route between two aligned
    /// blocks of 4,096×4,096 columns.
    ///
    /// After a block, a new door or paint, exact search is plain A* until the commit. After a load,
    /// an edit or a new link, commits measure the landmarks again under their
    /// [budget](crate::NavigatorSettings::with_landmark_budget); another call does so at once.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), or the profile is of another world.
    pub fn prepare_exact(&mut self, profile: ProfileId) -> Result<()> {
        self.catch_up()?;
        self.land.prepare_exact(profile)
    }

    /// Builds all the polygons and landmarks of a profile's [paths](View::find_path) now, and has
    /// commits measure the landmarks again after edits, loads and new links. A mesh, or any body
    /// wider than a cell, has that from the start. Otherwise the first paths build what they need.
    ///
    /// # Errors
    /// As [`commit`](Self::commit), or the profile is of another world.
    pub fn prepare_paths(&mut self, profile: ProfileId) -> Result<()> {
        self.tables_for(Walker::new(profile))?;
        self.catch_up()?;
        self.land.view.polygons[profile.index()].get_mut().maintain();
        self.land.view.commit_polygons(u64::MAX);
        Ok(())
    }

    /// Plans a trip if it has no plan, which also says whether its goal can be reached.
    ///
    /// It never waits. [`Outcome::NotLoaded`] means: load [`Trip::wanted`], commit, and call
    /// again. Outlines are read without being asked for, as loads of their own.
    ///
    /// # Errors
    /// As [`find_route`](crate::search::View::find_route) and [`commit`](Self::commit), or the load
    /// of a wanted region has been given up, or the plan would span over 16,384 regions.
    pub fn plan_trip(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        self.drive(trip, search, route)?.plan(trip)
    }

    /// Writes the next leg of a trip to `route`: as much of its plan as lies in loaded land. The
    /// trip then stands at the leg's end. It plans first if it must, and again if the way has
    /// closed.
    ///
    /// [`Outcome::NotLoaded`] and errors are as for [`plan_trip`](Self::plan_trip).
    pub fn next_leg(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        self.drive(trip, search, route)?.next_leg(trip)
    }

    /// The id of the node at a place, if the body can stand there.
    ///
    /// # Errors
    /// Its region is not loaded, or the place or the body is out of range.
    pub fn node_id(&self, body: BodyId, place: Place) -> Result<Option<NodeId>> {
        let resident = self.resident(body, self.grid().region_of(place.checked()?))?;
        Ok(resident.and_then(|resident| {
            let spot = resident.graph.bodies[body.index()].find(place)?;
            Some(nodes::id_of(resident, body.index(), spot))
        }))
    }

    /// Every node of a body in a region.
    ///
    /// # Errors
    /// The region is not loaded, or the body is of another world.
    pub fn nodes(&self, body: BodyId, key: RegionKey) -> Result<impl Iterator<Item = NodeId>> {
        let resident = self.resident(body, key)?;
        Ok(resident.into_iter().flat_map(move |resident| nodes::all_ids(resident, body.index())))
    }

    /// The node that an id names.
    ///
    /// # Errors
    /// Its region has been unloaded, or its chunk baked again, since the id was given.
    pub fn node(&self, id: NodeId) -> Result<NodeInfo> {
        let (graph, spot) = nodes::resolve(&self.land.residents, id)?;
        Ok(nodes::describe(graph, spot))
    }

    /// The place that a node's baked exit in a direction leads to, even if that is not loaded. It
    /// fails as [`node`](Self::node) does.
    pub fn neighbor(&self, id: NodeId, direction: Direction) -> Result<Option<Place>> {
        let (graph, spot) = nodes::resolve(&self.land.residents, id)?;
        let has_exit = graph.slot(spot).exits() & direction.bit() != 0;
        Ok(has_exit.then(|| graph.place(graph.follow(spot, direction))))
    }

    /// Checks a trip and brings the tables up to date for it.
    fn drive<'a>(
        &'a mut self,
        trip: &mut Trip,
        search: &'a mut Search,
        route: &'a mut Route,
    ) -> Result<TripDriver<'a>> {
        self.tables_for(trip.request.walker)?;
        if !self.mark.admits(trip.mark) {
            return Err(Error::stale("that trip was begun in another world"));
        }
        trip.mark = self.mark;
        self.catch_up()?;
        self.land.prepare_trips(trip.request.walker.profile)?;
        let (residency, reader) = (&self.residency, &mut self.outline_reader);
        let Land { view, outlines, .. } = &mut self.land;
        Ok(TripDriver { view, residency, outlines, reader, search, route })
    }

    /// The loaded region with this key, or `None` if no such region exists. Fails if the region is
    /// not loaded, or `body` is out of range.
    fn resident(&self, body: BodyId, key: RegionKey) -> Result<Option<&Resident>> {
        if body.index() >= self.layout.fits.len() {
            return Err(Error::stale("that body is of another world"));
        }
        match self.land.residents.get(key) {
            None if self.catalog().contains(key) => Err(not_loaded(key)),
            resident => Ok(resident),
        }
    }
}

/// Internal calls for a `World` and a crowd.
impl Navigator {
    /// A commit that tells `note` of each outline that arrives or fails, and leaves landmarks to
    /// [`survey_beside`](Self::survey_beside).
    pub(crate) fn commit_noting(&mut self, note: &mut dyn FnMut(StreamInput)) -> Result<()> {
        let result = self.commit_with(|residency, land| {
            residency.commit(land);
            Ok(())
        });
        self.outline_reader.files.commit(&mut self.land.outlines);
        self.report_outlines(note);
        self.land.landmarks.renew_allowance();
        self.land.view.commit_polygons(self.land.landmarks.polygon_budget());
        result
    }

    /// A commit in which exactly these regions and outlines come and go, whatever was asked for.
    pub(crate) fn commit_as(&mut self, inputs: &[StreamInput]) -> Result<()> {
        let regions = self.commit_with(|loads, land| commit::replay(loads, land, inputs));
        let outlines = self.outline_reader.replay(inputs, &mut self.land.outlines);
        self.land.trim_outlines();
        self.land.landmarks.renew_allowance();
        self.land.view.commit_polygons(self.land.landmarks.polygon_budget());
        regions.and(outlines)
    }

    /// Lets commits keep enough stacks open for `count` agents: the stacks under them and along
    /// their paths.
    pub(crate) fn make_room_for_agents(&mut self, count: usize) {
        self.land.stacks_for_agents = 4 * count;
    }

    /// Runs `work`, and meanwhile spends the last commit's budget on measuring landmarks.
    pub(crate) fn survey_beside(&mut self, work: impl FnOnce(&View) + Send) {
        self.land.measure_landmarks_beside(work);
    }

    /// Repairs the tables if changes are pending, without starting or installing any loads.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        if self.is_repaired() { Ok(()) } else { self.commit_with(|_, _| Ok(())) }
    }

    /// Repairs the tables and measures all landmarks, and leaves loads as they are.
    pub(crate) fn settle_tables(&mut self) -> Result<()> {
        let result = self.commit_with(|_, _| Ok(()));
        self.land.measure_landmarks(u64::MAX);
        self.land.view.commit_polygons(u64::MAX);
        result
    }

    /// Drops load requests and cached outlines, so that the state matches a navigator that has just
    /// loaded the same regions.
    pub(crate) fn forget_streaming(&mut self) {
        self.residency.forget_requests();
        self.outline_reader.files.forget_requests();
        self.land.forget_streaming();
    }

    /// All loaded land as it is now, for use within one commit.
    pub(crate) fn snapshot(&self) -> View {
        self.restricted_to(&Vec::from_iter(self.loaded_regions()))
    }

    pub(crate) fn is_lockstep(&self) -> bool {
        self.residency.is_lockstep()
    }

    pub(crate) fn request_all(&mut self) {
        let absent = Vec::from_iter(self.regions().filter(|&key| !self.is_loaded(key)));
        absent.into_iter().for_each(|key| self.request_load(key));
    }

    pub(crate) fn pending_loads(&self) -> usize {
        self.residency.pending_loads()
    }

    /// The regions whose loads have been given up, and not asked for again.
    pub(crate) fn given_up(&self) -> impl Iterator<Item = RegionKey> {
        self.residency.given_up()
    }
}

impl Regions for Navigator {
    fn grid(&self) -> Grid {
        self.layout.grid
    }

    fn state(&self, key: RegionKey) -> RegionState {
        self.region_state(key)
    }

    fn bytes(&self, key: RegionKey) -> u64 {
        self.region_bytes(key)
    }

    fn request_load(&mut self, key: RegionKey) {
        self.request_load(key);
    }

    fn request_unload(&mut self, key: RegionKey) {
        self.request_unload(key);
    }

    fn retry_load(&mut self, key: RegionKey) {
        if self.region_state(key) == RegionState::NotLoaded {
            self.residency.request_attempts(key, 1);
        }
    }
}

impl Deref for Navigator {
    type Target = View;

    fn deref(&self) -> &View {
        &self.land.view
    }
}

impl fmt::Debug for Navigator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loaded: Vec<_> = self.loaded_regions().collect();
        let mut navigator = f.debug_struct("Navigator");
        navigator.field("grid", &self.grid()).field("loaded", &loaded).finish_non_exhaustive()
    }
}

/// The keys sorted, without duplicates.
fn distinct(keys: impl IntoIterator<Item = RegionKey>) -> Vec<RegionKey> {
    BTreeSet::from_iter(keys).into_iter().collect()
}
