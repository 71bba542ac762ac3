//! The navigator's calls for parts, which also implement walkable and climbable obstacles.
//!
//! A part is laid over the level's voxels and their edits, and the chunks around it are then baked
//! again just as an edit's are.

use super::part_book::PartBook;
use super::{LiveChange, Navigator};
use crate::Result;
use crate::base::arena::Arena;
use crate::base::space::{Placement, Transform};
use crate::level::terrain::{Part, PartId, PartKey};
use crate::navigation::graph::{Obstacle, ObstacleId};

/// A call that takes the handle of a part fails as [`Stale`](crate::ErrorKind::Stale) once that has
/// been removed.
impl Navigator {
    /// Adds a part to the level. The chunks that it touches are baked again at the next commit, or
    /// when their region is loaded. This call reads the voxels around it, and waits for that.
    ///
    /// # Errors
    /// Its transform makes no sense, it is out of range or over 8,192 voxels wide, it needs a
    /// material or a kind of terrain that the level lacks, or the voxels can't be read. Nothing has
    /// changed.
    pub fn add_part(&mut self, part: Part) -> Result<PartId> {
        let id = PartId::new(self.land.parts.parts.next_handle());
        self.place_part(PartKey::Part(id.to_bits()), Some(&part))?;
        let original = self.land.parts.instance_of(&part);
        self.land.parts.by_shape.insert((part.shape_hash(), id));
        self.land.parts.parts.insert(part.clone());
        self.note(|journal| journal.note_part(id, part, original));
        Ok(id)
    }

    /// Gives a part another transform. With a bare position it keeps its rotation and scale.
    ///
    /// # Errors
    /// As [`add_part`](Self::add_part). It then stays where it was.
    pub fn move_part(&mut self, id: PartId, to: impl Placement) -> Result<()> {
        let part = self.part(id)?;
        let to = to.replacing(part.transform());
        if part.transform() == to {
            return Ok(());
        }
        let moved = part.clone().with_transform(to);
        self.place_part(PartKey::Part(id.to_bits()), Some(&moved))?;
        let old = std::mem::replace(self.land.parts.parts.get_mut(id.0, "part")?, moved.clone());
        self.note(|journal| {
            journal.toggle(&LiveChange::PartAdded(id, moved));
            journal.note_removal(LiveChange::PartMoved(id, to), &LiveChange::PartAdded(id, old));
        });
        Ok(())
    }

    /// Takes a part away, which leaves the level as it would be had the part never been added.
    ///
    /// # Errors
    /// The voxels around it can't be read. It then stays.
    pub fn remove_part(&mut self, id: PartId) -> Result<()> {
        self.part(id)?;
        self.place_part(PartKey::Part(id.to_bits()), None)?;
        let part = self.land.parts.parts.remove(id.0, "part")?;
        self.land.parts.by_shape.remove(&(part.shape_hash(), id));
        let addition = LiveChange::PartAdded(id, part);
        self.note(|journal| journal.note_removal(LiveChange::PartRemoved(id), &addition));
        Ok(())
    }

    /// A part, where it is now.
    pub fn part(&self, id: PartId) -> Result<&Part> {
        self.land.parts.parts.get(id.0, "part")
    }

    /// Gives a navigator that has no parts these ones, under their handles.
    pub(super) fn restore_parts(&mut self, parts: &Arena<Part>) -> Result<()> {
        self.land.parts = PartBook { parts: parts.vacated(self.mark), ..PartBook::default() };
        parts.iter().try_for_each(|(_, part)| self.add_part(part.clone()).map(drop))
    }

    /// Gives the obstacle that is about to be added its part, if it is walkable.
    pub(super) fn add_walkable(&mut self, obstacle: &Obstacle) -> Result<()> {
        let Some(part) = obstacle.walkable_part()? else { return Ok(()) };
        let handle = self.land.obstacles.shapes.obstacles.next_handle();
        self.place_part(PartKey::Obstacle(handle.to_bits()), Some(&part))
    }

    /// Moves the part of an obstacle that has one, or with `None` removes it.
    pub(super) fn move_walkable(&mut self, id: ObstacleId, to: Option<Transform>) -> Result<()> {
        let Some(part) = self.walkable_part(id) else { return Ok(()) };
        let moved = to.map(|to| part.clone().with_transform(to));
        self.place_part(PartKey::Obstacle(id.to_bits()), moved.as_ref())
    }

    pub(super) fn walkable_part(&self, id: ObstacleId) -> Option<&Part> {
        self.obstacle(id).ok().filter(|obstacle| obstacle.is_baked())?;
        self.land.view.terrain.part(PartKey::Obstacle(id.to_bits()))
    }

    /// Adds or replaces the terrain's part with this key, or removes it if `part` is `None`. After
    /// an error nothing has changed.
    fn place_part(&mut self, key: PartKey, part: Option<&Part>) -> Result<()> {
        let change = self.land.view.terrain.set_part(key, part, &self.land.view.layout)?;
        change.volumes.into_iter().for_each(|volume| self.land.voxels_changed(volume));
        self.make_regions(&change.regions);
        self.note(|journal| journal.changed_voxels.extend(change.voxels));
        Ok(())
    }
}
