//! Reads the saves of release 0.1. Their crowd was its internal state, of which the lasting part
//! is kept. The structs here mirror that format, and must never change.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::contents::SaveContents;
use crate::base::arena::{Arena, Entry};
use crate::base::space::RegionKey;
use crate::crowd::AgentId;
use crate::interface::character::{CharacterId, Characters};
use crate::navigation::graph::{Block, Door, Link, Paint};
use crate::navigation::navigator::Records;
use crate::navigation::search::Profile;
use crate::scenery::props::PropState;
use crate::world::rules::{RunRules, SeededRecipe};
use crate::world::{Role, Watch, WatcherId};
use crate::{Edit, Error, Result};

#[derive(Deserialize)]
pub(in crate::world) struct SaveV1 {
    tick: u64,
    #[serde(default)]
    note: String,
    #[serde(default)]
    attachments: BTreeMap<String, String>,
    rules: RulesV1,
    records: RecordsV1,
    edits: Vec<Edit>,
    props: Option<PropState>,
    regions: Vec<RegionKey>,
    crowd: Value,
    characters: Characters,
    character_agents: Vec<(CharacterId, AgentId)>,
    next_sequence: u64,
    watchers: Vec<(WatcherId, Watch)>,
    watchers_made: u64,
}

#[derive(Deserialize)]
struct RulesV1 {
    role: Role,
    crowd: Value,
    profiles: Vec<Profile>,
    scatter: Option<SeededRecipe>,
    landmark_budget: u64,
    outline_budget: u64,
    mark: u32,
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

impl SaveV1 {
    pub(super) fn migrate(self) -> Result<SaveContents> {
        let (rules, records) = (self.rules, self.records);
        // The cell's size is known only once the save meets its level.
        let (crowd, crowd_settings) =
            crate::crowd::version_1::migrate(self.crowd, rules.crowd, 1.0)?;
        let ([doors, links, paints], blocks) = records.ledgers;
        Ok(SaveContents {
            level: None,
            tick: self.tick,
            note: self.note,
            attachments: self.attachments,
            rules: RunRules {
                role: rules.role,
                crowd: crowd_settings,
                profiles: rules.profiles,
                scatter: rules.scatter,
                landmark_budget: rules.landmark_budget,
                outline_budget: rules.outline_budget,
                mark: rules.mark,
                has_own_combat: false,
            },
            records: Records {
                doors: doors.with(records.doors)?,
                links: links.with(records.links)?,
                paints: paints.with(records.paints)?,
                blocks: blocks.with(records.blocks)?,
                level_doors: Vec::new(),
                level_links: Vec::new(),
            },
            edits: self.edits,
            props: self.props,
            loaded_regions: self.regions,
            crowd,
            surroundings: BTreeMap::new(),
            characters: self.characters,
            character_agents: self.character_agents,
            next_command_sequence: self.next_sequence,
            watchers: self.watchers,
            next_watcher_serial: self.watchers_made,
            exact: None,
        })
    }
}
