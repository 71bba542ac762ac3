//! From a block's name and state to its material.

use std::collections::{BTreeMap, HashMap};
use std::sync::{PoisonError, RwLock};

use wayworld::Result;
use wayworld::terrain::{MaterialId, Palette};

use super::nbt::Tag;
use crate::MaterialRules;
use crate::input::damaged;

const BUILT_IN: &str = include_str!("blocks.txt");
/// The game has about 30,000 block states, each of under 200 bytes.
const MAX_CACHED_STATES: usize = 1 << 16;
const MAX_CACHED_STATE_BYTES: usize = 512;

/// Regions are read lazily, so the palette can't wait for their blocks: each rule is a material.
#[derive(Debug)]
pub(super) struct Blocks {
    rules: MaterialRules,
    /// One for each rule.
    materials: Vec<RuleMaterial>,
    water: MaterialId,
    /// A cache of materials, by the NBT bytes of a block state.
    cache: RwLock<HashMap<Box<[u8]>, MaterialId>>,
}

#[derive(Clone, Copy, Debug)]
struct RuleMaterial {
    id: MaterialId,
    is_solid: bool,
}

impl Blocks {
    pub(super) fn new(more: &MaterialRules, palette: &mut Palette) -> Result<Self> {
        let rules = MaterialRules::parse(BUILT_IN)?.then(more)?;
        let (mut by_name, mut materials) = (BTreeMap::new(), Vec::new());
        for rule in rules.all() {
            let name = match &rule.state {
                Some((key, value)) => format!("{}[{key}={value}]", rule.name),
                None => rule.name.clone(),
            };
            if !by_name.contains_key(&name) {
                let traits = rules.traits(&rule.name, rule.state.as_ref());
                let material = RuleMaterial {
                    id: traits.add_to(palette, &name)?,
                    is_solid: traits.solid != Some(false),
                };
                by_name.insert(name.clone(), material);
            }
            materials.push(by_name[&name]);
        }
        let water = by_name["water"].id;
        Ok(Self { rules, materials, water, cache: RwLock::default() })
    }

    pub(super) fn material(&self, state: Tag<'_>) -> Result<MaterialId> {
        let known = self.cache.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(&material) = known.get(state.bytes()) {
            return Ok(material);
        }
        drop(known);
        let material = self.look_up(state)?;
        let mut known = self.cache.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() < MAX_CACHED_STATES && state.bytes().len() <= MAX_CACHED_STATE_BYTES {
            known.insert(state.bytes().into(), material);
        }
        Ok(material)
    }

    fn look_up(&self, state: Tag<'_>) -> Result<MaterialId> {
        let name = state.get("Name").and_then(Tag::text);
        let name = name.ok_or_else(|| damaged("a block has no name"))?.to_lowercase();
        let name = name.strip_prefix("minecraft:").unwrap_or(&name);
        if matches!(name, "air" | "cave_air" | "void_air") {
            return Ok(MaterialId::AIR);
        }
        let is = |key: &str, value: &str| {
            state.get("Properties").and_then(|all| all.get(key)?.text()) == Some(value)
        };
        let rules = self.rules.all();
        let fitting = self.rules.fitting(name).into_iter();
        let closest = fitting
            .filter(|&at| rules[at].state.as_ref().is_none_or(|(key, value)| is(key, value)))
            .max_by_key(|&at| {
                let rule = &rules[at];
                (rule.state.is_some(), !rule.name.contains('*'), rule.name != "*")
            });
        // The first rule fits every name.
        let RuleMaterial { id: material, is_solid } = self.materials[closest.unwrap_or(0)];
        Ok(if !is_solid && is("waterlogged", "true") { self.water } else { material })
    }
}
