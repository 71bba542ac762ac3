//! Carries a save's doors, links, paint, blocks, obstacles and parts over to a changed level.
//!
//! The level's own doors and links take their shape from the new level, and keep their handles and
//! what the game did to them. Those that the game added follow the floor, if that has risen or sunk
//! a little. An obstacle or a part stands for an object that the game draws, so it stays where it
//! was put.

use std::collections::{BTreeMap, BTreeSet};

use super::adjustment::Adjusted;
use super::floors::Floors;
use super::translation::Translation;
use crate::base::arena::{Arena, Handle};
use crate::base::space::{Place, Transform, Volume};
use crate::level::terrain::{Part, PartId};
use crate::navigation::edited_terrain::place;
use crate::navigation::graph::{
    Block, BlockId, Door, DoorId, Link, LinkId, MAX_EXTRA_COST, Obstacle, ObstacleId, Paint,
    PaintId,
};
use crate::navigation::navigator::{LevelRecord, Records};
use crate::{ErrorKind, Result};

/// A door or a link: a record that a level can declare, and that a save must be matched against.
trait Declarable: Clone {
    const NOUN: &str;
    const SUBJECT: fn(Handle) -> Adjusted;
    /// Where it is, in a form that can be compared.
    fn places(&self) -> Vec<Place>;
    /// This record of the new level, with the changes that the game made from `original` to
    /// `saved`.
    fn updated(&self, saved: &Self, original: &Self) -> Self;
}

impl Declarable for Door {
    const NOUN: &str = "door";
    const SUBJECT: fn(Handle) -> Adjusted = |handle| Adjusted::Door(DoorId::new(handle));

    fn places(&self) -> Vec<Place> {
        self.volumes.iter().copied().flat_map(|volume| [volume.min(), volume.max()]).collect()
    }

    fn updated(&self, saved: &Self, original: &Self) -> Self {
        let is_untouched = original.state() == saved.state();
        self.clone().with_state(if is_untouched { self.state() } else { saved.state() })
    }
}

impl Declarable for Link {
    const NOUN: &str = "link";
    const SUBJECT: fn(Handle) -> Adjusted = |handle| Adjusted::Link(LinkId::new(handle));

    fn places(&self) -> Vec<Place> {
        vec![self.from, self.to]
    }

    fn updated(&self, _: &Self, _: &Self) -> Self {
        *self
    }
}

/// Carries over obstacles and parts. Call it first, since other records may stand on them.
pub(super) fn carry_over_shapes(
    obstacles: &mut Arena<Obstacle>,
    parts: &mut Arena<Part>,
    translation: &mut Translation<'_>,
    floors: &mut Floors,
) -> Result<()> {
    let mut mover = Mover { translation, floors, has_moved: false };
    let subject = |handle| Adjusted::Obstacle(ObstacleId::new(handle));
    mover.move_all(obstacles, &[], "obstacle", subject, Mover::obstacle)?;
    mover.move_all(parts, &[], "part", |handle| Adjusted::Part(PartId::new(handle)), Mover::part)
}

/// `today` holds the records of a new world on the changed level.
pub(super) fn carry_over(
    mut saved: Records,
    today: Records,
    translation: &mut Translation<'_>,
    floors: &mut Floors,
) -> Result<Records> {
    let Records { doors, links, paints, blocks, level_doors, level_links, .. } = &mut saved;
    if translation.is_of_changed_level() {
        let mut mover = Mover { translation, floors, has_moved: false };
        mover.move_all(doors, level_doors, Door::NOUN, Door::SUBJECT, Mover::door)?;
        mover.move_all(links, level_links, Link::NOUN, Link::SUBJECT, Mover::link)?;
        let subject = |handle| Adjusted::Paint(PaintId::new(handle));
        mover.move_all(paints, &[], "painted cost", subject, Mover::paint)?;
        let subject = |handle| Adjusted::Block(BlockId::new(handle));
        mover.move_all(blocks, &[], "block", subject, Mover::block)?;
    } else {
        *level_doors = recognize(doors, &today.level_doors);
        *level_links = recognize(links, &today.level_links);
    }
    *level_doors = match_by_name(doors, level_doors, today.level_doors, translation);
    *level_links = match_by_name(links, level_links, today.level_links, translation);
    Ok(saved)
}

/// Gives each of `today`'s records the handle of the saved one with its name. Where several share a
/// name, those that have not moved are paired first, and the rest in the level's order.
fn match_by_name<T: Declarable>(
    arena: &mut Arena<T>,
    saved: &[LevelRecord<T>],
    mut today: Vec<LevelRecord<T>>,
    translation: &mut Translation<'_>,
) -> Vec<LevelRecord<T>> {
    let (mut partners, mut is_taken) = (vec![None; today.len()], vec![false; saved.len()]);
    for by_place in [true, false] {
        let key = |it: &LevelRecord<T>| (it.name.clone(), by_place.then(|| it.original.places()));
        let mut unpaired = BTreeMap::<_, Vec<usize>>::new();
        for at in (0..saved.len()).rev().filter(|&at| !is_taken[at]) {
            unpaired.entry(key(&saved[at])).or_default().push(at);
        }
        for (partner, record) in partners.iter_mut().zip(&today).filter(|it| it.0.is_none()) {
            *partner = unpaired.get_mut(&key(record)).and_then(Vec::pop);
            partner.inspect(|&at| is_taken[at] = true);
        }
    }
    for (gone, _) in saved.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken) {
        if arena.remove(gone.handle, T::NOUN).is_ok() {
            let sentence = format!("The level no longer has the {} `{}`.", T::NOUN, gone.name);
            translation.report(T::SUBJECT(gone.handle), sentence);
        }
    }
    for (record, partner) in today.iter_mut().zip(partners) {
        let Some(old) = partner.map(|at| &saved[at]) else {
            record.handle = arena.insert(record.original.clone());
            let sentence = format!("The level has a new {} `{}`.", T::NOUN, record.name);
            translation.report(T::SUBJECT(record.handle), sentence);
            continue;
        };
        record.handle = old.handle;
        // The game may have removed it, and then it stays removed.
        if let Ok(live) = arena.get_mut(old.handle, T::NOUN) {
            *live = record.original.updated(live, &old.original);
            if !translation.moves_places() && record.original.places() != old.original.places() {
                let sentence = format!("The level has moved the {} `{}`.", T::NOUN, record.name);
                translation.report(T::SUBJECT(old.handle), sentence);
            }
        }
    }
    today
}

/// A save of release 0.1 doesn't say which of its records came with the level. Those had the first
/// handles, in the level's order, and are known by their places.
fn recognize<T: Declarable>(arena: &Arena<T>, today: &[LevelRecord<T>]) -> Vec<LevelRecord<T>> {
    let mut first_handles = BTreeMap::<_, Vec<Handle>>::new();
    for (handle, record) in arena.iter().rev().filter(|(handle, _)| handle.generation == 0) {
        first_handles.entry(record.places()).or_default().push(handle);
    }
    let entries = arena.parts().0;
    let was_removed =
        |it: &Handle| entries.get(it.index as usize).is_some_and(|e| e.generation > 0);
    let recognized = today.iter().filter_map(|record| {
        let in_place = first_handles.get_mut(&record.original.places()).and_then(Vec::pop);
        let handle = in_place.or(Some(record.handle).filter(was_removed))?;
        Some(LevelRecord { handle, ..record.clone() })
    });
    recognized.collect()
}

/// Moves the records that the game added to the new grid and floors.
struct Mover<'a, 'level> {
    translation: &'a mut Translation<'level>,
    floors: &'a mut Floors,
    /// Whether the record in hand has had to follow its floor.
    has_moved: bool,
}

impl Mover<'_, '_> {
    /// Moves every record that is not `of_level`, and drops those that the new grid can't hold.
    fn move_all<T>(
        &mut self,
        arena: &mut Arena<T>,
        of_level: &[LevelRecord<T>],
        noun: &str,
        subject: fn(Handle) -> Adjusted,
        moved: fn(&mut Self, &T) -> Result<T>,
    ) -> Result<()> {
        let mut handles = BTreeSet::from_iter(arena.iter().map(|(handle, _)| handle));
        of_level.iter().for_each(|record| _ = handles.remove(&record.handle));
        for handle in handles {
            let (record, index) = (arena.get_mut(handle, noun)?, handle.index);
            self.has_moved = false;
            let outcome = match moved(self, record) {
                Ok(moved) => {
                    *record = moved;
                    // A new grid moves everything, and is reported once.
                    if !self.has_moved || self.translation.moves_places() {
                        continue;
                    }
                    "has followed its floor to another height".into()
                }
                Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit) => {
                    arena.remove(handle, noun)?;
                    format!("was dropped: {error}")
                }
                Err(error) => return Err(error),
            };
            let sentence = format!("The game's {noun} {index} {outcome}.");
            self.translation.report(subject(handle), sentence);
        }
        Ok(())
    }

    fn door(&mut self, door: &Door) -> Result<Door> {
        let mut moved = door.clone();
        moved.volumes = door.volumes.iter().map(|&it| self.volume(it)).collect::<Result<_>>()?;
        moved.keys = self.translation.keys(door.keys);
        moved.one_way = door.one_way.map(|direction| self.translation.direction(direction));
        moved.force_cost = door.force_cost.map(|cost| self.cost(cost));
        moved.validate(self.floors.layout.grid.lattice).map(|()| moved)
    }

    fn link(&mut self, link: &Link) -> Result<Link> {
        let mut moved = link.with_cost(self.cost(link.cost()));
        (moved.from, moved.to) = (self.place(link.from)?, self.place(link.to)?);
        moved.validate().map(|()| moved)
    }

    fn paint(&mut self, paint: &Paint) -> Result<Paint> {
        Ok(Paint { volume: self.volume(paint.volume)?, ..*paint })
    }

    fn block(&mut self, block: &Block) -> Result<Block> {
        if block.is_box() {
            return self.volume(block.volume()).map(Block::nodes);
        }
        let place = self.place(block.place())?;
        Ok(block.moved(place, |direction| self.translation.direction(direction)))
    }

    fn obstacle(&mut self, obstacle: &Obstacle) -> Result<Obstacle> {
        let moved = obstacle.clone().with_transform(self.transform(obstacle.transform()));
        moved.walkable_part()?.map(|part| place(&part, &self.floors.layout)).transpose()?;
        moved.validate(&self.floors.layout.grid).map(|_| moved)
    }

    fn part(&mut self, part: &Part) -> Result<Part> {
        let moved = part.clone().with_transform(self.transform(part.transform()));
        place(&moved, &self.floors.layout).map(|_| moved)
    }

    /// A shape grows and shrinks with a level whose voxels have another size.
    fn transform(&self, saved: Transform) -> Transform {
        let [position, scale] = [saved.position, saved.scale].map(|it| self.translation.point(it));
        Transform { position, scale, ..saved }
    }

    /// Costs are in cells.
    fn cost(&self, cost: f64) -> f64 {
        (cost * self.translation.cell_ratio()).min(MAX_EXTRA_COST)
    }

    fn place(&mut self, place: Place) -> Result<Place> {
        let place = self.translation.place(place)?;
        let floor = self.floors.nearest(place, None, self.translation.moves_places().into())?;
        self.has_moved |= floor.is_some_and(|floor| floor != place);
        Ok(floor.unwrap_or(place))
    }

    /// The box grows up or down to take in floors that have just left it. A wide box is judged by
    /// columns that are spread evenly over it.
    fn volume(&mut self, volume: Volume) -> Result<Volume> {
        const MAX_COLUMNS_A_SIDE: usize = 16;
        let saved = self.translation.volume(volume)?;
        let (min, max, mut grown) = (saved.min(), saved.max(), saved);
        let spread = |min: i32, max: i32| {
            (min..=max).step_by(min.abs_diff(max) as usize / MAX_COLUMNS_A_SIDE + 1)
        };
        for (x, z) in spread(min.x, max.x).flat_map(|x| spread(min.z, max.z).map(move |z| (x, z))) {
            let floors = self.floors.in_column([x, z].into())?;
            if !floors.iter().any(|floor| saved.contains(floor.place)) {
                for y in [min.y, max.y] {
                    let floor = self.floors.nearest(Place::new(x, y, z), None, 0)?;
                    grown = floor.map_or(grown, |floor| grown.union(floor.into()));
                }
            }
        }
        self.has_moved |= grown != saved;
        grown.checked()
    }
}
