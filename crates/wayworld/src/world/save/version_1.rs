//! Reads the saves of release 0.1, by rewriting the parts whose form has changed since.
//!
//! Their crowd was its internal state, of which the lasting part is kept. The structs here mirror
//! that format, and must never change.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::contents::SaveContents;
use crate::base::arena::{Arena, Entry};
use crate::base::space::Place;
use crate::crowd::saved::{SavedAgent, SavedCrowd, Totals};
use crate::crowd::{Occupant, Order};
use crate::navigation::graph::{Block, Door, Link, Paint};
use crate::navigation::navigator::Records;
use crate::navigation::search::{Goal, Walker};
use crate::{Error, Result};

/// The units of a stored pace in one tick.
const PACE_UNITS_PER_TICK: f64 = 1024.0;

/// A JSON object whose values have not been parsed.
pub(crate) type ObjectV1 = BTreeMap<String, Box<RawValue>>;

pub(crate) fn migrate_version_1(mut save: ObjectV1) -> Result<SaveContents> {
    let mut rules: ObjectV1 = take(&mut save, "rules")?;
    let mut settings: ObjectV1 = take(&mut rules, "crowd")?;
    let rate = take::<u32>(&mut settings, "ticks_per_second")?.clamp(1, 1000);
    let stuck_seconds = f64::from(take::<u32>(&mut settings, "stuck_ticks")?) / f64::from(rate);
    put(&mut settings, "ticks_per_second", rate)?;
    put(&mut settings, "stuck_seconds", stuck_seconds)?;
    put(&mut rules, "crowd", settings)?;
    put(&mut save, "rules", rules)?;

    let crowd = take::<CrowdV1>(&mut save, "crowd")?.migrate(rate)?;
    let records = take::<RecordsV1>(&mut save, "records")?.migrate()?;
    put(&mut save, "crowd", crowd)?;
    put(&mut save, "records", records)?;
    // Version 1 hashed only a sample of the level, which can't tell whether the level has changed.
    save.remove("level");
    let renamed = save.iter().map(|(key, value)| match key.as_str() {
        "regions" => ("loaded_regions", &**value),
        "next_sequence" => ("next_command_sequence", &**value),
        "watchers_made" => ("next_watcher_serial", &**value),
        same => (same, &**value),
    });
    SaveContents::deserialize(MapDeserializer::new(renamed)).map_err(damaged)
}

fn take<T: DeserializeOwned>(object: &mut ObjectV1, key: &str) -> Result<T> {
    let value = object.remove(key).unwrap_or_default();
    serde_json::from_str(value.get()).map_err(|error| damaged(error).within(key))
}

fn put(object: &mut ObjectV1, key: &str, value: impl Serialize) -> Result<()> {
    object.insert(key.into(), to_raw_value(&value).map_err(damaged)?);
    Ok(())
}

fn damaged(error: serde_json::Error) -> Error {
    Error::damaged(format!("the save is damaged: {error}"))
}

#[derive(Deserialize)]
struct RecordsV1 {
    doors: Vec<Door>,
    links: Vec<Link>,
    paints: Vec<Paint>,
    blocks: Vec<Block>,
    /// Those of the doors, links and paints, and then those of the blocks.
    ledgers: ([HandlesV1; 3], HandlesV1),
}

#[derive(Deserialize)]
struct HandlesV1 {
    generations: Vec<u32>,
    free: Vec<u32>,
    /// The index of each record, in the order of its list.
    used: Vec<u32>,
}

impl RecordsV1 {
    fn migrate(self) -> Result<Records> {
        let ([doors, links, paints], blocks) = self.ledgers;
        Ok(Records {
            doors: doors.with(self.doors)?,
            links: links.with(self.links)?,
            paints: paints.with(self.paints)?,
            blocks: blocks.with(self.blocks)?,
            obstacles: Arena::default(),
            parts: Default::default(),
            level_doors: Vec::new(),
            level_links: Vec::new(),
        })
    }
}

impl HandlesV1 {
    fn with<T>(self, records: Vec<T>) -> Result<Arena<T>> {
        let mismatch = || Error::damaged("its handles don't match its records");
        let vacant = self.generations.iter().map(|&generation| Entry { generation, value: None });
        let mut entries = Vec::from_iter(vacant);
        let count = records.len();
        for (&index, record) in self.used.iter().zip(records) {
            entries.get_mut(index as usize).ok_or_else(mismatch)?.value = Some(record);
        }
        let arena = Arena::from_parts(entries, self.free)?;
        (arena.len() == count && self.used.len() == count).then_some(arena).ok_or_else(mismatch)
    }
}

#[derive(Deserialize)]
struct CrowdV1 {
    tick: u64,
    members: Vec<MemberV1>,
    free: Vec<u32>,
    /// As a list.
    totals: Totals,
    guests: Vec<(Occupant, Place)>,
}

#[derive(Deserialize)]
struct MemberV1 {
    generation: u32,
    is_alive: bool,
    motion: MotionV1,
    /// The time to walk one cell.
    pace: u32,
    walker: Walker,
    /// Six numbers a node, the last node first. The first three are the difference from the
    /// place listed before.
    path: Vec<i32>,
    standing: StandingV1,
    task: TaskV1,
}

#[derive(Deserialize)]
struct MotionV1 {
    to: Place,
}

#[derive(Deserialize)]
struct StandingV1 {
    /// The path came from an `Order::Walk`.
    is_led: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum TaskV1 {
    Idle,
    Hold,
    Go(Goal),
    Follow { target: Occupant, range: f64 },
    Rest {},
}

impl CrowdV1 {
    fn migrate(self, ticks_per_second: u32) -> Result<SavedCrowd> {
        let entries = self.members.iter().map(|member| Entry {
            generation: member.generation,
            value: member.is_alive.then(|| SavedAgent {
                priority: 0,
                handling: Default::default(),
                offset: None,
                place: member.motion.to,
                walker: member.walker,
                speed: PACE_UNITS_PER_TICK * f64::from(ticks_per_second) / f64::from(member.pace),
                order: member.order(),
            }),
        });
        let agents = Arena::from_parts(entries.collect(), self.free)?;
        Ok(SavedCrowd {
            points: Vec::new(),
            clock: self.tick,
            agents,
            occupants: self.guests,
            totals: self.totals,
        })
    }
}

impl MemberV1 {
    fn order(&self) -> Order {
        match &self.task {
            TaskV1::Go(goal) => self.rest_of_walk(goal).unwrap_or_else(|| Order::Go(goal.clone())),
            &TaskV1::Follow { target, range } => Order::Follow(target, range),
            TaskV1::Hold => Order::Hold,
            TaskV1::Idle | TaskV1::Rest {} => Order::Stop,
        }
    }

    fn rest_of_walk(&self, goal: &Goal) -> Option<Order> {
        if !self.standing.is_led {
            return None;
        }
        let (mut places, mut at) = (Vec::new(), Place::default());
        for &[x, y, z, ..] in self.path.as_chunks::<6>().0 {
            at = Place::new(at.x.wrapping_add(x), at.y.wrapping_add(y), at.z.wrapping_add(z));
            places.push(at);
        }
        let reaches_goal = places.first()? == goal.places().first()?;
        places.push(self.motion.to);
        places.reverse();
        reaches_goal.then_some(Order::Walk(places))
    }
}
