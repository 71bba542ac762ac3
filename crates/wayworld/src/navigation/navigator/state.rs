//! Snapshots of live state, the difference between two, and following another world by them.

use std::collections::BTreeMap;

use super::LiveChange::{self, *};
use super::land::Land;
use super::{Navigator, Records};
use crate::level::edit::EditSet;
use crate::level::terrain::{Part, PartId};
use crate::navigation::graph::{
    Block, BlockId, Door, DoorId, Link, LinkId, Obstacle, ObstacleId, Paint, PaintId, Volume,
};
use crate::{Error, Result};

/// A world's doors, blocks, links, paint, obstacles, parts and edits at one moment. The default
/// has none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveState {
    doors: BTreeMap<DoorId, Door>,
    blocks: BTreeMap<BlockId, Block>,
    links: BTreeMap<LinkId, Link>,
    paints: BTreeMap<PaintId, Paint>,
    obstacles: BTreeMap<ObstacleId, Obstacle>,
    parts: BTreeMap<PartId, Part>,
    edits: EditSet,
}

impl LiveState {
    pub(super) fn of(land: &Land) -> Self {
        let (fixtures, book) = (&land.view.fixtures, land.view.live.blocks());
        let obstacles = land.obstacles.shapes.obstacles.iter();
        Self {
            doors: fixtures.doors().map(|cell| (cell.id, cell.door())).collect(),
            blocks: book.blocks.iter().map(|(handle, &it)| (BlockId::new(handle), it)).collect(),
            links: fixtures.links().map(|(id, &link)| (id, link)).collect(),
            paints: fixtures
                .paints
                .iter()
                .map(|(handle, &it)| (PaintId::new(handle), it))
                .collect(),
            obstacles: obstacles
                .map(|(id, it)| (ObstacleId::new(id), it.obstacle.clone()))
                .collect(),
            parts: land
                .parts
                .parts
                .iter()
                .map(|(id, part)| (PartId::new(id), part.clone()))
                .collect(),
            edits: land.view.terrain.edits().clone(),
        }
    }

    /// The state in which a level starts, under the handles in `records`.
    pub(crate) fn of_level(records: &Records) -> Self {
        let doors =
            records.level_doors.iter().map(|it| (DoorId::new(it.handle), it.original.clone()));
        let links = records.level_links.iter().map(|it| (LinkId::new(it.handle), it.original));
        Self { doors: doors.collect(), links: links.collect(), ..Self::default() }
    }

    /// The edits that make this state's voxels out of the level's own.
    pub(crate) fn edits(&self) -> Vec<crate::Edit> {
        self.edits.edits_since(&EditSet::default())
    }

    /// The doors, in order of id.
    pub fn doors(&self) -> impl Iterator<Item = (DoorId, &Door)> {
        self.doors.iter().map(|(&id, door)| (id, door))
    }

    /// The blocks, in order of id.
    pub fn blocks(&self) -> impl Iterator<Item = (BlockId, Block)> {
        self.blocks.iter().map(|(&id, &block)| (id, block))
    }

    /// The links, in order of id.
    pub fn links(&self) -> impl Iterator<Item = (LinkId, Link)> {
        self.links.iter().map(|(&id, &link)| (id, link))
    }

    /// The painted boxes and their factors, in order of id.
    pub fn paints(&self) -> impl Iterator<Item = (PaintId, Volume, f64)> {
        self.paints.iter().map(|(&id, paint)| (id, paint.volume, paint.factor))
    }

    /// The obstacles, in order of id.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, &Obstacle)> {
        self.obstacles.iter().map(|(&id, obstacle)| (id, obstacle))
    }

    /// The parts that have been added, in order of id.
    pub fn parts(&self) -> impl Iterator<Item = (PartId, &Part)> {
        self.parts.iter().map(|(&id, part)| (id, part))
    }

    /// What turns an `earlier` state of the same world into this one.
    pub fn changes_since(&self, earlier: &Self) -> Vec<LiveChange> {
        let mut changes = Vec::new();
        changes.extend(only_in(&earlier.doors, &self.doors).map(|(id, _)| DoorRemoved(id)));
        changes.extend(only_in(&earlier.blocks, &self.blocks).map(|(id, _)| Unblocked(id)));
        changes.extend(only_in(&earlier.links, &self.links).map(|(id, _)| LinkRemoved(id)));
        changes.extend(only_in(&earlier.paints, &self.paints).map(|(id, _)| PaintRemoved(id)));
        changes
            .extend(only_in(&earlier.obstacles, &self.obstacles).map(|it| ObstacleRemoved(it.0)));
        for (id, now) in self.obstacles().map(|(id, obstacle)| (id, obstacle.transform())) {
            let has_moved = earlier.obstacles.get(&id).is_some_and(|old| old.transform() != now);
            changes.extend(has_moved.then_some(ObstacleMoved(id, now)));
        }
        for (id, door) in self.doors() {
            let is_set = earlier.doors.get(&id).is_some_and(|old| old.state() != door.state());
            changes.extend(is_set.then_some(DoorSet(id, door.state())));
        }
        let shapes = earlier.parts().map(|(id, part)| (part.shape_hash(), id));
        let mut originals = BTreeMap::from_iter(shapes);
        changes.extend(self.additions(earlier).map(|addition| match addition {
            PartAdded(id, part) => match *originals.entry(part.shape_hash()).or_insert(id) {
                original if original == id => PartAdded(id, part),
                original => PartInstanced(id, original, part.transform()),
            },
            other => other,
        }));
        // Parts are removed only now, since a new part may be an instance of a removed one.
        for (id, old) in earlier.parts() {
            changes.extend(match self.parts.get(&id).map(Part::transform) {
                Some(now) => (now != old.transform()).then_some(PartMoved(id, now)),
                None => Some(PartRemoved(id)),
            });
        }
        changes.extend(self.edits.edits_since(&earlier.edits).into_iter().map(Edited));
        changes
    }

    /// The changes that add the records which `earlier` lacks, each of them whole.
    pub(super) fn additions(&self, earlier: &Self) -> impl Iterator<Item = LiveChange> {
        let doors = only_in(&self.doors, &earlier.doors).map(|(id, it)| DoorAdded(id, it.clone()));
        let blocks = only_in(&self.blocks, &earlier.blocks).map(|(id, &it)| Blocked(id, it));
        let links = only_in(&self.links, &earlier.links).map(|(id, &it)| LinkAdded(id, it));
        let paints = only_in(&self.paints, &earlier.paints);
        let paints = paints.map(|(id, it)| Painted(id, it.volume, it.factor));
        let obstacles = only_in(&self.obstacles, &earlier.obstacles);
        let obstacles = obstacles.map(|(id, it)| ObstacleAdded(id, it.clone()));
        let parts = only_in(&self.parts, &earlier.parts).map(|(id, it)| PartAdded(id, it.clone()));
        doors.chain(blocks).chain(links).chain(paints).chain(obstacles).chain(parts)
    }
}

fn only_in<'a, K: Ord + Copy, V>(
    map: &'a BTreeMap<K, V>,
    other: &BTreeMap<K, V>,
) -> impl Iterator<Item = (K, &'a V)> {
    map.iter().filter(|(id, _)| !other.contains_key(id)).map(|(&id, value)| (id, value))
}

/// Makes one world follow the [`LiveChange`]s of another, as a client follows its server. It maps
/// the other world's handles to this one's, which may also have records of its own.
#[derive(Clone, Debug, Default)]
pub struct Mirror {
    doors: BTreeMap<DoorId, DoorId>,
    blocks: BTreeMap<BlockId, BlockId>,
    links: BTreeMap<LinkId, LinkId>,
    paints: BTreeMap<PaintId, PaintId>,
    obstacles: BTreeMap<ObstacleId, ObstacleId>,
    parts: BTreeMap<PartId, PartId>,
}

impl Mirror {
    /// A mirror of a world on the same level, whose declared doors and links have these handles.
    pub(crate) fn of_level(navigator: &Navigator, doors: &[DoorId], links: &[LinkId]) -> Self {
        let own_doors = navigator.declared_doors().map(|(_, id)| id);
        let own_links = navigator.declared_links().map(|(_, id)| id);
        Self {
            doors: doors.iter().copied().zip(own_doors).collect(),
            links: links.iter().copied().zip(own_links).collect(),
            ..Self::default()
        }
    }

    /// Applies one change. Adding what is there already replaces it.
    ///
    /// # Errors
    /// It names something that was never added, or is out of range.
    pub fn apply(&mut self, world: &mut Navigator, change: &LiveChange) -> Result<()> {
        let unknown = || Error::stale("the change names something that was never added");
        match *change {
            DoorAdded(id, ref door) => {
                let old = self.doors.insert(id, world.add_door(door.clone())?);
                old.map_or(Ok(()), |old| world.remove_door(old))
            }
            Blocked(id, block) => {
                let old = self.blocks.insert(id, world.block(block)?);
                old.map_or(Ok(()), |old| world.unblock(old))
            }
            LinkAdded(id, link) => {
                let old = self.links.insert(id, world.add_link(link)?);
                old.map_or(Ok(()), |old| world.remove_link(old))
            }
            Painted(id, volume, factor) => {
                let old = self.paints.insert(id, world.paint(volume, factor)?);
                old.map_or(Ok(()), |old| world.remove_paint(old))
            }
            ObstacleAdded(id, ref obstacle) => {
                let old = self.obstacles.insert(id, world.add_obstacle(obstacle.clone())?);
                old.map_or(Ok(()), |old| world.remove_obstacle(old))
            }
            ObstacleMoved(id, to) => {
                world.move_obstacle(*self.obstacles.get(&id).ok_or_else(unknown)?, to)
            }
            ObstacleRemoved(id) => {
                world.remove_obstacle(self.obstacles.remove(&id).ok_or_else(unknown)?)
            }
            DoorSet(id, state) => world.set_door(self.door(id).ok_or_else(unknown)?, state),
            DoorRemoved(id) => world.remove_door(self.doors.remove(&id).ok_or_else(unknown)?),
            Unblocked(id) => world.unblock(self.blocks.remove(&id).ok_or_else(unknown)?),
            LinkRemoved(id) => world.remove_link(self.links.remove(&id).ok_or_else(unknown)?),
            PaintRemoved(id) => world.remove_paint(self.paints.remove(&id).ok_or_else(unknown)?),
            Edited(edit) => world.edit(edit),
            PartAdded(id, ref part) => {
                let old = self.parts.insert(id, world.add_part(part.clone())?);
                old.map_or(Ok(()), |old| world.remove_part(old))
            }
            PartInstanced(id, original, transform) => {
                let original = world.part(*self.parts.get(&original).ok_or_else(unknown)?)?;
                let addition = PartAdded(id, original.clone().with_transform(transform));
                self.apply(world, &addition)
            }
            PartMoved(id, to) => world.move_part(*self.parts.get(&id).ok_or_else(unknown)?, to),
            PartRemoved(id) => {
                world.remove_part(*self.parts.get(&id).ok_or_else(unknown)?)?;
                self.parts.remove(&id);
                Ok(())
            }
        }
    }

    /// Reads the voxels that parts and walkable obstacles will need for these changes, so that a
    /// file that has not arrived causes an error before any change is applied.
    pub(crate) fn read_ahead(&self, world: &mut Navigator, changes: &[LiveChange]) -> Result<()> {
        let mut added = BTreeMap::<PartId, Part>::new();
        for change in changes {
            let known =
                |id| added.get(id).or_else(|| world.part(*self.parts.get(id)?).ok()).cloned();
            let walkable = |id| world.walkable_part(*self.obstacles.get(id)?).cloned();
            let (part, to) = match change {
                PartAdded(id, part) => {
                    (Some(added.entry(*id).or_insert(part.clone()).clone()), None)
                }
                PartInstanced(_, id, to) | PartMoved(id, to) => (known(id), Some(*to)),
                PartRemoved(id) => (known(id), None),
                ObstacleAdded(_, obstacle) => (obstacle.walkable_part()?, None),
                ObstacleMoved(id, to) => (walkable(id), Some(*to)),
                ObstacleRemoved(id) => (walkable(id), None),
                _ => continue,
            };
            let moved = part.clone().zip(to).map(|(part, to)| part.with_transform(to));
            let unmoved = part.filter(|_| !matches!(change, PartInstanced(..)));
            for part in unmoved.iter().chain(&moved) {
                world.land.view.terrain.read_ahead_for(part, &world.land.view.layout)?;
            }
        }
        Ok(())
    }

    /// This world's handle for a door of the other.
    pub fn door(&self, id: DoorId) -> Option<DoorId> {
        self.doors.get(&id).copied()
    }

    /// This world's handle for a link of the other.
    pub fn link(&self, id: LinkId) -> Option<LinkId> {
        self.links.get(&id).copied()
    }
}
