//! Carries a save's doors, links, paint and blocks over to a changed level.
//!
//! The level's own doors and links take their shape from today's level, and keep their handles and
//! what the game did to them. The game's own follow the floor, if that has risen or sunk a little.

use std::collections::BTreeMap;

use super::adjustment::{Adjusted, Report};
use super::floors::Floors;
use super::translation::Translation;
use crate::base::arena::{Arena, Handle};
use crate::base::space::{Place, Volume};
use crate::navigation::graph::{
    Block, BlockId, Door, DoorId, Link, LinkId, MAX_EXTRA_COST, Paint, PaintId,
};
use crate::navigation::navigator::{LevelRecord, Records};
use crate::{ErrorKind, Result};

/// A door or a link, as far as matching a save's with a level's is concerned.
trait Declarable: Clone {
    const NOUN: &str;
    fn subject(handle: Handle) -> Adjusted;
    /// Where it is, in a form that can be compared.
    fn places(&self) -> Vec<Place>;
    /// The level's new form of it, with what the game had done to the `saved` one.
    fn updated(&self, saved: &Self, original: Option<&Self>) -> Self;
}

impl Declarable for Door {
    const NOUN: &str = "door";

    fn subject(handle: Handle) -> Adjusted {
        Adjusted::Door(DoorId(handle))
    }

    fn places(&self) -> Vec<Place> {
        self.volumes.iter().copied().flat_map(|volume| [volume.min(), volume.max()]).collect()
    }

    fn updated(&self, saved: &Self, original: Option<&Self>) -> Self {
        let is_untouched = original.is_some_and(|original| original.state() == saved.state());
        self.clone().with_state(if is_untouched { self.state() } else { saved.state() })
    }
}

impl Declarable for Link {
    const NOUN: &str = "link";

    fn subject(handle: Handle) -> Adjusted {
        Adjusted::Link(LinkId(handle))
    }

    fn places(&self) -> Vec<Place> {
        vec![self.from, self.to]
    }

    fn updated(&self, _: &Self, _: Option<&Self>) -> Self {
        *self
    }
}

/// `today` holds the records of a new world on the changed level.
pub(super) fn carry_over(
    saved: &Records,
    today: Records,
    translation: &Translation<'_>,
    floors: &mut Floors,
    report: &mut Report,
) -> Result<Records> {
    let Records { mut doors, mut links, mut paints, mut blocks, .. } = saved.clone();
    let (mut level_doors, mut level_links) = (today.level_doors, today.level_links);
    if !translation.is_of_changed_level() {
        recognize(&mut doors, &mut level_doors, report);
        recognize(&mut links, &mut level_links, report);
        return Ok(Records { doors, links, paints, blocks, level_doors, level_links });
    }
    let mut mover = Mover { translation, floors, has_moved: false };
    let of_level = Vec::from_iter(saved.level_doors.iter().map(|door| door.handle));
    mover.move_all(&mut doors, of_level, "door", Door::subject, Mover::door, report)?;
    let of_level = Vec::from_iter(saved.level_links.iter().map(|link| link.handle));
    mover.move_all(&mut links, of_level, "link", Link::subject, Mover::link, report)?;
    let subject = |handle| Adjusted::Paint(PaintId(handle));
    mover.move_all(&mut paints, Vec::new(), "painted cost", subject, Mover::paint, report)?;
    let subject = |handle| Adjusted::Block(BlockId(handle));
    mover.move_all(&mut blocks, Vec::new(), "block", subject, Mover::block, report)?;
    let reports_moves = !translation.moves_places();
    match_by_name(&mut doors, &saved.level_doors, &mut level_doors, reports_moves, report);
    match_by_name(&mut links, &saved.level_links, &mut level_links, reports_moves, report);
    Ok(Records { doors, links, paints, blocks, level_doors, level_links })
}

/// Gives each of `today`'s records the handle of the saved one with its name. Where several share a
/// name, those that have not moved are paired first, and the rest in the level's order.
fn match_by_name<T: Declarable>(
    arena: &mut Arena<T>,
    saved: &[LevelRecord<T>],
    today: &mut [LevelRecord<T>],
    reports_moves: bool,
    report: &mut Report,
) {
    let (mut partners, mut is_taken) = (vec![None; today.len()], vec![false; saved.len()]);
    for by_place in [true, false] {
        let key = |it: &LevelRecord<T>| (it.name.clone(), by_place.then(|| it.original.places()));
        let mut unpaired = BTreeMap::<_, Vec<usize>>::new();
        for at in (0..saved.len()).rev().filter(|&at| !is_taken[at]) {
            unpaired.entry(key(&saved[at])).or_default().push(at);
        }
        for (partner, record) in partners.iter_mut().zip(&*today).filter(|it| it.0.is_none()) {
            *partner = unpaired.get_mut(&key(record)).and_then(Vec::pop);
            partner.inspect(|&at| is_taken[at] = true);
        }
    }
    for (gone, _) in saved.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken) {
        if arena.remove(gone.handle, T::NOUN).is_ok() {
            let sentence = format!("The level no longer has the {} `{}`.", T::NOUN, gone.name);
            report.add(T::subject(gone.handle), sentence);
        }
    }
    for (record, partner) in today.iter_mut().zip(partners) {
        let Some(old) = partner.map(|at| &saved[at]) else {
            add_new(arena, record, report);
            continue;
        };
        record.handle = old.handle;
        // The game may have removed it, and then it stays removed.
        if let Ok(live) = arena.get_mut(old.handle, T::NOUN) {
            *live = record.original.updated(live, Some(&old.original));
            if reports_moves && record.original.places() != old.original.places() {
                let sentence = format!("The level has moved the {} `{}`.", T::NOUN, record.name);
                report.add(T::subject(old.handle), sentence);
            }
        }
    }
}

/// For a save of release 0.1, which doesn't say which records came with the level. Those had the
/// first handles, in the level's order, and are known by their places.
fn recognize<T: Declarable>(
    arena: &mut Arena<T>,
    today: &mut [LevelRecord<T>],
    report: &mut Report,
) {
    let mut first_handles = BTreeMap::<_, Vec<Handle>>::new();
    for (handle, record) in arena.iter().rev().filter(|(handle, _)| handle.generation == 0) {
        first_handles.entry(record.places()).or_default().push(handle);
    }
    let was_removed = Vec::from_iter(arena.parts().0.iter().map(|entry| entry.generation > 0));
    for record in today {
        match first_handles.get_mut(&record.original.places()).and_then(Vec::pop) {
            Some(handle) => {
                record.handle = handle;
                if let Ok(live) = arena.get_mut(handle, T::NOUN) {
                    *live = record.original.updated(live, None);
                }
            }
            None if was_removed.get(record.handle.index as usize) == Some(&true) => {}
            None => add_new(arena, record, report),
        }
    }
}

fn add_new<T: Declarable>(arena: &mut Arena<T>, record: &mut LevelRecord<T>, report: &mut Report) {
    record.handle = arena.insert(record.original.clone());
    let sentence = format!("The level has a new {} `{}`.", T::NOUN, record.name);
    report.add(T::subject(record.handle), sentence);
}

/// Moves the game's own records to today's grid and floors.
struct Mover<'a> {
    translation: &'a Translation<'a>,
    floors: &'a mut Floors,
    /// Whether the record in hand has had to follow its floor.
    has_moved: bool,
}

impl Mover<'_> {
    /// Drops the records that today's grid can't hold.
    fn move_all<T>(
        &mut self,
        arena: &mut Arena<T>,
        mut skipped: Vec<Handle>,
        noun: &str,
        subject: fn(Handle) -> Adjusted,
        moved: fn(&mut Self, &T) -> Result<T>,
        report: &mut Report,
    ) -> Result<()> {
        skipped.sort_unstable();
        let handles = arena.iter().map(|(handle, _)| handle);
        for handle in Vec::from_iter(handles.filter(|it| skipped.binary_search(it).is_err())) {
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
            report.add(subject(handle), format!("The game's {noun} {index} {outcome}."));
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
        let place = self.place(block.place())?;
        Ok(block.moved(place, |direction| self.translation.direction(direction)))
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
