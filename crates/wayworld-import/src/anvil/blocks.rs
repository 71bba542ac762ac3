//! From a block's name and state to the spans that it fills.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use wayworld::Result;
use wayworld::terrain::{MaterialId, Palette, Patch, Span};

use super::materials::{Materials, Verdict};
use super::nbt::Tag;
use super::shapes::{Family, STEPS_PER_BLOCK, Shape};
use crate::MaterialRules;
use crate::input::{damaged, limit};

const BUILT_IN: &str = include_str!("blocks.txt");
/// The game has about 30,000 block states, each of under 200 bytes.
const MAX_CACHED_STATES: usize = 1 << 16;
const MAX_CACHED_STATE_BYTES: usize = 512;

/// One state of a block. Heights are in steps from its own base.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    bottom: i32,
    top: i32,
    material: MaterialId,
    /// The material of the upper half, which differs from `material` in a stair.
    upper: MaterialId,
    /// What fills the rest of it: air, water, or the inside of scaffolding.
    around: MaterialId,
    /// Scaffolding is solid only at the top of a stack of scaffolding.
    is_scaffolding: bool,
}

impl Block {
    const AIR: Self = Self::full(MaterialId::AIR);

    const fn full(material: MaterialId) -> Self {
        Self {
            bottom: 0,
            top: STEPS_PER_BLOCK,
            material,
            upper: material,
            around: MaterialId::AIR,
            is_scaffolding: false,
        }
    }
}

/// Stacks blocks from the bottom of a column up.
pub(super) struct ColumnWriter<'a> {
    patch: &'a mut Patch,
    /// The top of the last span, which for a fence is inside the next block.
    reached: i32,
    /// The current run of identical blocks: the block, its lowest Y and its length.
    run: (Block, i32, i32),
}

impl<'a> ColumnWriter<'a> {
    pub(super) fn new(patch: &'a mut Patch) -> Self {
        Self { patch, reached: i32::MIN, run: (Block::AIR, 0, 0) }
    }

    /// Adds `count` of a block, from the height `y` in blocks.
    #[inline]
    pub(super) fn add(&mut self, block: &Block, y: i32, count: i32) {
        let (last, first_y, length) = &mut self.run;
        if last == block && *first_y + *length == y {
            *length += count;
        } else {
            self.write_run(block.is_scaffolding);
            self.run = (*block, y, count);
        }
    }

    pub(super) fn end_column(&mut self) {
        self.write_run(false);
        (self.reached, self.run) = (i32::MIN, (Block::AIR, 0, 0));
        self.patch.end_column();
    }

    fn write_run(&mut self, is_under_scaffolding: bool) {
        let (block, y, count) = self.run;
        let [start, end] = [y, y + count].map(|y| y * STEPS_PER_BLOCK);
        if [block.bottom, block.top] == [0, STEPS_PER_BLOCK] && block.material == block.upper {
            return self.push(start, end, block.material);
        }
        for base in (start..end).step_by(STEPS_PER_BLOCK as usize) {
            let is_covered = base + STEPS_PER_BLOCK < end || is_under_scaffolding;
            if !(block.is_scaffolding && is_covered) {
                self.push(base, base + block.bottom, block.around);
                let middle = (STEPS_PER_BLOCK / 2).clamp(block.bottom, block.top);
                self.push(base + block.bottom, base + middle, block.material);
                self.push(base + middle, base + block.top, block.upper);
            }
            self.push(base, base + STEPS_PER_BLOCK, block.around);
        }
    }

    fn push(&mut self, bottom: i32, top: i32, material: MaterialId) {
        if top > bottom.max(self.reached) {
            self.patch.push(Span::new(bottom.max(self.reached), top, material));
            self.reached = top;
        }
    }
}

#[derive(Debug)]
pub(super) struct Blocks {
    rules: MaterialRules,
    materials: Materials,
    /// By the NBT bytes of a block state.
    cache: RwLock<HashMap<Box<[u8]>, Block>>,
}

impl Blocks {
    pub(super) fn new(more: &MaterialRules, palette: &mut Palette) -> Result<Self> {
        let rules = MaterialRules::parse(BUILT_IN)?.then(more)?;
        Ok(Self { materials: Materials::new(&rules, palette)?, rules, cache: RwLock::default() })
    }

    /// The block of an entry in a section's palette.
    pub(super) fn get(&self, state: Tag<'_>) -> Result<Block> {
        let known = self.cache.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(&block) = known.get(state.bytes()) {
            return Ok(block);
        }
        drop(known);
        // Since 26.3 a block in its default state is only its name, which a list of mixed tags
        // wraps.
        let name =
            state.text().or_else(|| ["Name", "id", ""].iter().find_map(|it| state.get(it)?.text()));
        let name = name.ok_or_else(|| damaged("a block has no name"))?.to_lowercase();
        let properties = state.get("Properties").or_else(|| state.get("properties"));
        let block = self.look_up(name.trim_start_matches("minecraft:"), properties)?;
        let mut known = self.cache.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() < MAX_CACHED_STATES && state.bytes().len() <= MAX_CACHED_STATE_BYTES {
            known.insert(state.bytes().into(), block);
        }
        Ok(block)
    }

    fn look_up(&self, name: &str, properties: Option<Tag<'_>>) -> Result<Block> {
        if matches!(name, "air" | "cave_air" | "void_air") {
            return Ok(Block::AIR);
        }
        let (family, rules) = (Family::of(name), self.rules.all());
        let property = |key: &str| {
            let stated = properties.and_then(|all| all.get(key)?.text());
            stated.or_else(|| family?.defaults.get(key).map(String::as_str))
        };
        let holds = |&at: &usize| {
            rules[at].state.as_ref().is_none_or(|(key, value)| property(key) == Some(value))
        };
        let fitting = self.rules.fitting(name).into_iter().filter(holds);
        let verdict = fitting.fold(Verdict::default(), |verdict, at| verdict.then(at, rules));
        let shape = family.map_or(Shape::CUBE, |family| family.shape(property));
        let halves @ [behaviour, _] = &verdict.behaviours(shape);
        let materials = halves.each_ref().map(|half| self.materials.get(&verdict, half, rules));
        let [Some(material), Some(upper)] = materials else {
            return Err(limit(format!(
                "too many rules mix for `{name:.60}`; give it one rule by its whole name"
            )));
        };

        // This recursion ends, because water itself is never waterlogged.
        let is_wet = name != "water" && property("waterlogged") == Some("true");
        let around = if is_wet { self.look_up("water", None)?.material } else { MaterialId::AIR };
        let Shape { bottom, top, panels, .. } = shape;
        let has_own_shape =
            top > bottom && (behaviour.is_solid && panels == 0 || behaviour.panels != 0);
        Ok(match () {
            () if name == "scaffolding" && has_own_shape && behaviour.is_climbable => {
                // A player climbs through it as on a ladder, and stands on its top.
                let around = self.look_up("ladder", None)?.material;
                Block { bottom, top, material, upper, around, is_scaffolding: true }
            }
            () if has_own_shape => {
                Block { bottom, top, material, upper, around, is_scaffolding: false }
            }
            () if is_wet && !behaviour.is_solid && !behaviour.is_climbable => Block::full(around),
            () => Block::full(material),
        })
    }
}
