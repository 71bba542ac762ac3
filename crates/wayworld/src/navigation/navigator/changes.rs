//! The navigator's calls for blocks, doors, links, painted costs, edits, obstacles and profiles.
//!
//! None of these is stored in a region. They apply to every body, and can be set while a region is
//! unloaded.

use std::sync::{Arc, Mutex, MutexGuard};

use super::journal::Journal;
use super::obstacles::PlacedObstacle;
use super::{LevelRecord, LiveChange, LiveState, Navigator, Records, SavedParts};
use crate::base::arena::{Arena, Handle};
use crate::base::parallel::lock;
use crate::base::space::{Bounds, Place, Placement, RegionKey};
use crate::level::terrain::{Area, Part};
use crate::navigation::graph::{Block, BlockBook, BlockId, DirtyKind, Door, DoorCell, DoorId};
use crate::navigation::graph::{DoorState, Fixtures, Keys, Link, LinkId};
use crate::navigation::graph::{Obstacle, ObstacleId, PaintId, Volume};
use crate::navigation::occluders::PropSource;
use crate::navigation::search::{Profile, ProfileId};
use crate::navigation::search::{fixture_place, fixture_volume, squared_distance};
use crate::{Edit, Result};

/// A call that takes the handle of a door, block, link, paint or obstacle fails as
/// [`Stale`](crate::ErrorKind::Stale) once that has been removed.
impl Navigator {
    /// Closes exits, from any thread. No search that starts after this returns will use them.
    /// Blocks that overlap don't undo each other.
    ///
    /// # Errors
    /// The place or the box is out of range, or the direction is not of this lattice.
    pub fn block(&self, block: Block) -> Result<BlockId> {
        let block = block.snapped(|bounds| fixture_volume(self, bounds))?;
        let volume = block.volume().checked()?;
        self.grid().lattice().check_direction(block.direction(), "block")?;
        let journal = self.journal();
        let id = self.live.blocks_mut().insert(block);
        if let Some(mut journal) = journal {
            journal.note_addition(LiveChange::Blocked(id, block));
        }
        self.land.mark_dirty(DirtyKind::Barriers, self.fixtures.with_margin(volume));
        Ok(id)
    }

    /// Lifts a block, from any thread.
    pub fn unblock(&self, id: BlockId) -> Result<()> {
        let journal = self.journal();
        let block = self.live.blocks_mut().remove(id)?;
        if let Some(mut journal) = journal {
            journal.note_removal(LiveChange::Unblocked(id), &LiveChange::Blocked(id, block));
        }
        self.land.mark_dirty(DirtyKind::Barriers, self.fixtures.with_margin(block.volume()));
        Ok(())
    }

    /// Adds a door, which holds at once.
    ///
    /// # Errors
    /// A place, its size, its direction or its cost is out of range.
    pub fn add_door(&mut self, mut door: Door) -> Result<DoorId> {
        for bounds in std::mem::take(&mut door.bounds) {
            door.volumes.push(fixture_volume(self, bounds)?);
        }
        let lattice = self.grid().lattice();
        let cell = self.land.fixtures_mut().add_door(door, lattice)?;
        self.door_changed(&cell);
        self.note(|journal| journal.note_addition(LiveChange::DoorAdded(cell.id, cell.door())));
        Ok(cell.id)
    }

    /// Takes a door away.
    pub fn remove_door(&mut self, id: DoorId) -> Result<()> {
        let cell = self.land.fixtures_mut().remove_door(id)?;
        let addition = LiveChange::DoorAdded(id, cell.door());
        self.note(|journal| journal.note_removal(LiveChange::DoorRemoved(id), &addition));
        // Search tables point at the door until they are repaired, so it must let everyone through.
        cell.set_state(DoorState::Open);
        self.door_changed(&cell);
        Ok(())
    }

    /// Opens, closes or locks a door, from any thread. It holds at once and needs no repair.
    pub fn set_door(&self, id: DoorId, state: DoorState) -> Result<()> {
        let cell = self.fixtures.door(id)?;
        let mut journal = self.journal();
        if let Some(journal) = journal.as_mut().filter(|_| cell.state() != state) {
            journal.note_door_state(id, cell.door(), state);
        }
        if cell.set_state(state) {
            self.door_reach(cell).for_each(|volume| self.live.note_change(volume));
        }
        Ok(())
    }

    /// A door as it is now.
    pub fn door(&self, id: DoorId) -> Result<Door> {
        self.fixtures.door(id).map(DoorCell::door)
    }

    /// Adds a link. Exact searches use it at once, and fast ones prefer it from the next commit.
    ///
    /// # Errors
    /// A place or its cost is out of range, or it ends where it starts.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        let link = link.snapped(|at| fixture_place(self, at))?;
        let (grid, from, to) = (self.grid(), link.from().checked()?, link.to().checked()?);
        let link = link.costed(squared_distance(&grid, from, to).sqrt() / grid.cell);
        let id = self.land.fixtures_mut().add_link(link)?;
        self.land.view.add_shortcut(link);
        self.link_changed(link);
        self.note(|journal| journal.note_addition(LiveChange::LinkAdded(id, link)));
        Ok(id)
    }

    /// Takes a link away, at once.
    pub fn remove_link(&mut self, id: LinkId) -> Result<()> {
        let link = self.land.fixtures_mut().remove_link(id)?;
        self.land.view.remove_shortcut(link);
        self.link_changed(link);
        let addition = LiveChange::LinkAdded(id, link);
        self.note(|journal| journal.note_removal(LiveChange::LinkRemoved(id), &addition));
        Ok(())
    }

    /// A link.
    pub fn link(&self, id: LinkId) -> Result<Link> {
        self.fixtures.link(id)
    }

    /// The ends of links where no body has a node, in order of link. Each has been
    /// [reported](crate::stream::StreamEvent::LinkDangling). An end in an unloaded region is listed
    /// as it was last found.
    pub fn dangling_links(&self) -> impl Iterator<Item = (LinkId, Place)> {
        self.land.dangling.iter(self)
    }

    /// The doors that the level declares, with their names. One that has been removed is stale.
    pub fn declared_doors(&self) -> impl Iterator<Item = (&str, DoorId)> {
        let names = self.layout.terrain.doors().iter().map(|door| door.name());
        names.zip(self.level_doors.iter().copied())
    }

    /// The links that the level declares, with their names. One that has been removed is stale.
    pub fn declared_links(&self) -> impl Iterator<Item = (&str, LinkId)> {
        let names = self.layout.terrain.links().iter().map(|link| link.name());
        names.zip(self.level_links.iter().copied())
    }

    /// The level's first door with this name.
    pub fn door_named(&self, name: &str) -> Option<DoorId> {
        self.declared_doors().find(|&(own, _)| own == name).map(|(_, id)| id)
    }

    /// The level's first link with this name.
    pub fn link_named(&self, name: &str) -> Option<LinkId> {
        self.declared_links().find(|&(own, _)| own == name).map(|(_, id)| id)
    }

    /// The key of this name that the level's doors need. Keys take bits from 0 up, in the order
    /// of [`TerrainInfo::keys`](crate::terrain::TerrainInfo::keys).
    pub fn key_named(&self, name: &str) -> Option<Keys> {
        self.layout.key_named(name)
    }

    /// Multiplies the cost of the nodes in a box by `factor`, from the next commit. Where paints
    /// overlap, the greatest holds. A node's multiplier stops at 327.
    ///
    /// # Errors
    /// The factor is not from 1 to 250, or the box is out of range.
    pub fn paint(&mut self, bounds: impl Into<Bounds>, factor: f64) -> Result<PaintId> {
        let volume = fixture_volume(self, bounds.into())?.checked()?;
        let id = self.land.fixtures_mut().add_paint(volume, factor)?;
        self.land.mark_dirty(DirtyKind::Costs, volume);
        self.note(|journal| journal.note_addition(LiveChange::Painted(id, volume, factor)));
        Ok(id)
    }

    /// Takes a painted cost away, from the next commit.
    pub fn remove_paint(&mut self, id: PaintId) -> Result<()> {
        let paint = self.land.fixtures_mut().remove_paint(id)?;
        self.land.mark_dirty(DirtyKind::Costs, paint.volume);
        let addition = LiveChange::Painted(id, paint.volume, paint.factor);
        self.note(|journal| journal.note_removal(LiveChange::PaintRemoved(id), &addition));
        Ok(())
    }

    /// Adds an obstacle, which holds at once unless it is [walkable](Obstacle::with_walkable).
    ///
    /// # Errors
    /// Its shape or its transform makes no sense, or it is out of range or over 4,096 cells wide.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId> {
        let placed = PlacedObstacle::new(obstacle.clone(), &self.layout, &self.fixtures.bodies)?;
        self.add_walkable(&obstacle)?;
        let id = ObstacleId::new(self.land.obstacles_mut().insert(placed));
        self.land.obstacle_changed(id, None);
        self.note(|journal| journal.note_addition(LiveChange::ObstacleAdded(id, obstacle)));
        Ok(id)
    }

    /// Gives an obstacle another transform, at once. With a bare position it keeps its rotation
    /// and scale.
    ///
    /// # Errors
    /// As [`add_obstacle`](Self::add_obstacle). It then stays where it was.
    pub fn move_obstacle(&mut self, id: ObstacleId, to: impl Placement) -> Result<()> {
        let obstacle = self.obstacle(id)?;
        let from = obstacle.transform();
        let to = to.replacing(from);
        if from == to {
            return Ok(());
        }
        let moved = obstacle.clone().with_transform(to);
        let moved = PlacedObstacle::new(moved, &self.layout, &self.fixtures.bodies)?;
        self.move_walkable(id, Some(to))?;
        let old = std::mem::replace(self.land.obstacles_mut().get_mut(id.0, "obstacle")?, moved);
        self.land.obstacle_changed(id, Some(old.bounds));
        self.note(|journal| journal.note_move(id, from, to));
        Ok(())
    }

    /// Takes an obstacle away, at once.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<()> {
        self.move_walkable(id, None)?;
        let old = self.land.obstacles_mut().remove(id.0, "obstacle")?;
        self.land.obstacle_changed(id, Some(old.bounds));
        let addition = LiveChange::ObstacleAdded(id, old.obstacle);
        self.note(|journal| journal.note_removal(LiveChange::ObstacleRemoved(id), &addition));
        Ok(())
    }

    /// An obstacle, where it is now.
    pub fn obstacle(&self, id: ObstacleId) -> Result<&Obstacle> {
        self.land.obstacles.shapes.obstacles.get(id.0, "obstacle").map(|it| &it.obstacle)
    }

    /// Changes voxels. The chunks that this touches are baked again at the next commit, or when
    /// their region is loaded. This call reads the voxels around the edit, and waits for that.
    ///
    /// # Errors
    /// The box or the material is out of range, or the voxels can't be read. Nothing has changed.
    pub fn edit(&mut self, edit: Edit) -> Result<()> {
        self.edit_all(&[edit])
    }

    /// Several edits at once, which is quicker. After an error none of them has been made.
    pub(crate) fn edit_all(&mut self, edits: &[Edit]) -> Result<()> {
        self.land.edit(edits)?;
        self.note(|journal| {
            journal.changes.extend(edits.iter().copied().map(LiveChange::Edited));
            journal.changed_voxels.extend(edits.iter().map(|it| it.corners(&self.layout.terrain)));
        });
        Ok(())
    }

    /// Queues those of these regions that don't exist, for the next commit to create.
    pub(crate) fn make_regions(&mut self, keys: &[RegionKey]) {
        self.land.create_regions(keys);
    }

    /// Whether `source` is the same object that was last given to [`set_props`](Self::set_props).
    pub(crate) fn has_props(&self, source: &dyn PropSource) -> bool {
        let own = self.land.obstacles.shapes.props.as_deref();
        own.is_some_and(|own| std::ptr::addr_eq(own, source))
    }

    /// Replaces the blocking props, at once. They differ from the last ones only in the `changed`
    /// areas, if those are known.
    pub(crate) fn set_props(
        &mut self,
        source: Arc<dyn PropSource>,
        changed: Option<Vec<Area>>,
    ) -> Result<()> {
        self.land.set_props(source, changed)
    }

    /// Builds tables for another profile over all loaded land, now and with each later load.
    /// A profile that the world already has gets the same id.
    ///
    /// # Errors
    /// A cost is out of range, it names a body or a terrain of another world, or the world has 256
    /// profiles already.
    pub fn add_profile(&mut self, profile: &Profile) -> Result<ProfileId> {
        self.land.add_profile(profile)
    }

    /// A snapshot of every door, block, link, painted cost, obstacle, part and edit, loaded or not.
    pub fn live_state(&self) -> LiveState {
        LiveState::of(&self.land)
    }

    /// Starts recording every change for [`take_journal`](Self::take_journal), and keeping the hash
    /// of changes up to date.
    pub(crate) fn start_journal(&mut self) {
        let mut journal = Journal::default();
        self.live_state().additions(&LiveState::default()).for_each(|it| journal.toggle(&it));
        self.journal = Some(Mutex::new(journal));
    }

    /// The changes since the last call, in order.
    pub(crate) fn take_journal(&mut self) -> Vec<LiveChange> {
        self.journal().map(|mut journal| std::mem::take(&mut journal.changes)).unwrap_or_default()
    }

    /// The corners of the boxes of voxels that have changed since the last call.
    pub(crate) fn take_changed_voxels(&mut self) -> Vec<[[i32; 3]; 2]> {
        self.journal().map(|mut it| std::mem::take(&mut it.changed_voxels)).unwrap_or_default()
    }

    /// A hash of all that a [`LiveState`] holds, in a navigator that keeps a journal.
    pub(crate) fn changes_hash(&self) -> u64 {
        self.journal().map_or(0, |journal| journal.records_hash)
            ^ self.land.view.terrain.edits().hash()
    }

    /// Every door, link, paint, block, obstacle and part, for a save.
    pub(crate) fn records(&self) -> Result<Records> {
        let (mut level_doors, mut level_links) = (Vec::new(), Vec::new());
        for (door, id) in self.layout.terrain.doors().iter().zip(&self.level_doors) {
            let original = self.layout.door(door)?;
            level_doors.push(LevelRecord { name: door.name().into(), handle: id.0, original });
        }
        for (link, id) in self.layout.terrain.links().iter().zip(&self.level_links) {
            let original = self.layout.link(link)?;
            level_links.push(LevelRecord { name: link.name().into(), handle: id.0, original });
        }
        let doors = self.fixtures.doors.map(|_, cell| cell.door());
        let (links, paints) = (self.fixtures.links.clone(), self.fixtures.paints.clone());
        let blocks = self.live.blocks().blocks.clone();
        let obstacles = self.land.obstacles.shapes.obstacles.map(|_, it| it.obstacle.clone());
        let parts = SavedParts::new(&self.land.parts.parts);
        Ok(Records { doors, links, paints, blocks, obstacles, parts, level_doors, level_links })
    }

    /// Gives a navigator that has loaded nothing yet a save's obstacles and parts.
    pub(crate) fn restore_shapes(
        &mut self,
        obstacles: &Arena<Obstacle>,
        parts: &Arena<Part>,
    ) -> Result<()> {
        *self.land.obstacles_mut() = obstacles.vacated(self.mark);
        obstacles.iter().try_for_each(|(_, it)| self.add_obstacle(it.clone()).map(drop))?;
        self.restore_parts(parts)
    }

    /// Restores a save's doors, links, paints and blocks into a navigator that has loaded nothing
    /// yet. `records` must list this level's own doors and links.
    pub(crate) fn restore_records(&mut self, records: &Records) -> Result<()> {
        let (Records { doors, links, paints, blocks, .. }, mark) = (records, self.mark);
        // Vacated arenas give each record its old handle, as long as they are added in order.
        let mut fixtures = Fixtures::new(mark, Arc::clone(&self.fixtures.bodies));
        (fixtures.doors, fixtures.links) = (doors.vacated(mark), links.vacated(mark));
        fixtures.paints = paints.vacated(mark);
        self.land.view.fixtures = Arc::new(fixtures);
        *self.live.blocks_mut() = BlockBook::new(blocks.vacated(mark));
        self.land.view.list_shortcuts();
        let marked = |handle: Handle| Handle { mark, ..handle };
        self.level_doors =
            records.level_doors.iter().map(|it| DoorId::new(marked(it.handle))).collect();
        self.level_links =
            records.level_links.iter().map(|it| LinkId::new(marked(it.handle))).collect();
        doors.iter().try_for_each(|(_, door)| self.add_door(door.clone()).map(drop))?;
        links.iter().try_for_each(|(_, &link)| self.add_link(link).map(drop))?;
        paints.iter().try_for_each(|(_, it)| self.paint(it.volume, it.factor).map(drop))?;
        blocks.iter().try_for_each(|(_, &block)| self.block(block).map(drop))
    }

    /// The regions whose outlines in the pack are out of date.
    pub(crate) fn stale_outlines(&self) -> Vec<RegionKey> {
        self.land.outlines.stale_in_pack.iter().copied().collect()
    }

    pub(crate) fn restore_stale_outlines(&mut self, keys: &[RegionKey]) {
        keys.iter().for_each(|&key| self.land.outlines.invalidate(key));
    }

    fn journal(&self) -> Option<MutexGuard<'_, Journal>> {
        self.journal.as_ref().map(lock)
    }

    pub(super) fn note(&self, write: impl FnOnce(&mut Journal)) {
        if let Some(mut journal) = self.journal() {
            write(&mut journal);
        }
    }

    /// A door's places with their margin, and the far ends of the links that lead into those.
    fn door_reach<'a>(&'a self, door: &'a DoorCell) -> impl Iterator<Item = Volume> {
        let near = door.volumes().iter().map(|&volume| self.fixtures.with_margin(volume));
        let linked = near.clone().filter(|_| self.fixtures.links.len() > 0);
        let links = linked.flat_map(|volume| self.fixtures.links_in(volume));
        // Jumps and ladders may be in land that is not loaded, so only their reach is known.
        near.map(|volume| self.fixtures.with_link_reach(volume))
            .chain(links.map(|end| end.there.into()))
    }

    fn door_changed(&self, door: &DoorCell) {
        self.door_reach(door).for_each(|volume| self.land.mark_dirty(DirtyKind::Barriers, volume));
    }

    fn link_changed(&self, link: Link) {
        for end in [link.from(), link.to()] {
            self.land.mark_dirty(DirtyKind::Links, end.into());
        }
    }
}
