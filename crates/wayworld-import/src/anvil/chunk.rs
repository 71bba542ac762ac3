//! The blocks of one chunk, in the layouts of 1.13, 1.16 and 1.18.

use std::collections::BTreeMap;

use wayworld::Result;
use wayworld::terrain::{MaterialId, Patch, Span};

use super::blocks::Blocks;
use super::nbt::Tag;
use crate::input::{damaged, invalid};

/// The data version of the 1.13 snapshot that first named its blocks.
const FIRST_WITH_NAMES: i32 = 1451;
const SECTION_BLOCKS: usize = 4096;
pub(super) const TOO_OLD: &str = "it was saved before Minecraft 1.13; open the world in a later \
                                  version, choose Edit and then Optimize World";

pub(super) struct Chunk<'a>(Tag<'a>);

enum Section {
    Filled(MaterialId),
    /// X varies fastest, then Z.
    Mixed(Vec<MaterialId>),
}

impl<'a> Chunk<'a> {
    pub(super) fn new(nbt: &'a [u8]) -> Result<Self> {
        let root = Tag::root(nbt)?;
        let level = root.get("Level");
        let version = root.get("DataVersion").and_then(Tag::integer);
        if version.map_or(level.is_some(), |version| version < FIRST_WITH_NAMES) {
            return Err(invalid(TOO_OLD));
        }
        let chunk = Self(level.unwrap_or(root));
        match chunk.position() {
            Some(_) => Ok(chunk),
            None => {
                Err(invalid("it holds no terrain; use the files of the world's `region` folder"))
            }
        }
    }

    /// In chunks.
    pub(super) fn position(&self) -> Option<[i32; 2]> {
        Some([self.0.get("xPos")?.integer()?, self.0.get("zPos")?.integer()?])
    }

    /// Leaves the patch empty if the game has not finished making the chunk.
    pub(super) fn read(&self, blocks: &Blocks, patch: &mut Patch) -> Result<()> {
        let status = self.0.get("Status").and_then(Tag::text).unwrap_or("full");
        if !matches!(
            status.trim_start_matches("minecraft:"),
            "full" | "fullchunk" | "postprocessed"
        ) {
            return Ok(());
        }
        let sections = self.sections(blocks)?;
        for column in 0..256 {
            for (&y, section) in &sections {
                let base = i32::from(y) * 16;
                match section {
                    Section::Filled(material) => patch.push(Span::new(base, base + 16, *material)),
                    Section::Mixed(all) => {
                        for (y, &material) in (base..).zip(all[column..].iter().step_by(256)) {
                            patch.push(Span::new(y, y + 1, material));
                        }
                    }
                }
            }
            patch.end_column();
        }
        Ok(())
    }

    fn sections(&self, blocks: &Blocks) -> Result<BTreeMap<i8, Section>> {
        let mut sections = BTreeMap::new();
        let list = self.0.get("sections").or_else(|| self.0.get("Sections"));
        for section in list.into_iter().flat_map(Tag::items) {
            let (palette, data) = match section.get("block_states") {
                Some(states) => (states.get("palette"), states.get("data")),
                None => (section.get("Palette"), section.get("BlockStates")),
            };
            // A section may hold nothing but light.
            let Some(palette) = palette else { continue };
            let y = section.get("Y").and_then(Tag::integer).and_then(|y| i8::try_from(y).ok());
            let y = y.filter(|y| !sections.contains_key(y));
            let y = y.ok_or_else(|| damaged("a section has no height of its own"))?;
            let palette = palette.items().map(|state| blocks.material(state));
            let unpacked = palette.collect::<Result<Vec<_>>>().and_then(|palette| {
                unpack(&palette, data.and_then(Tag::longs).unwrap_or_default())
            });
            sections.insert(y, unpacked.map_err(|e| e.within(format_args!("section {y}")))?);
        }
        Ok(sections)
    }
}

fn unpack(palette: &[MaterialId], words: &[[u8; 8]]) -> Result<Section> {
    if let [only] = *palette {
        return Ok(Section::Filled(only));
    }
    let bits = (palette.len().next_power_of_two().ilog2() as usize).max(4);
    // Since 1.16 an index never straddles two words.
    let per_word = 64 / bits;
    let is_padded = words.len() == SECTION_BLOCKS.div_ceil(per_word);
    if !is_padded && words.len() * 64 != SECTION_BLOCKS * bits {
        return Err(damaged("its blocks do not match its palette"));
    }
    let mut words = words.iter().map(|&word| u128::from(u64::from_be_bytes(word)));
    let (mut buffer, mut held) = (0, 0);
    let mut materials = Vec::with_capacity(SECTION_BLOCKS);
    for _ in 0..SECTION_BLOCKS {
        if held < bits {
            if is_padded {
                (buffer, held) = (0, 0);
            }
            (buffer, held) = (buffer | words.next().unwrap_or(0) << held, held + 64);
        }
        let material = palette.get(buffer as usize & ((1 << bits) - 1));
        materials.push(*material.ok_or_else(|| damaged("a block is not in its palette"))?);
        (buffer, held) = (buffer >> bits, held - bits);
    }
    Ok(Section::Mixed(materials))
}
