//! The blocks of one chunk, in the layouts of 1.13, 1.16, 1.18 and 26.3.
//!
//! They are read here because `fastanvil` would read them through `fastnbt`, which has no bound on
//! depth.

use std::collections::BTreeMap;

use wayworld::Result;
use wayworld::terrain::Patch;

use super::blocks::{Block, Blocks, ColumnWriter};
use super::nbt::Tag;
use crate::input::{damaged, invalid};

/// The data version of the 1.13 snapshot that first named its blocks.
const FIRST_WITH_NAMES: i32 = 1451;
const SECTION_BLOCKS: usize = 4096;
/// The statuses of a chunk whose blocks are all there. Optimize World leaves old chunks at the
/// earlier ones, for the game to light and fill with animals when a player comes.
const FINISHED: [&str; 8] = [
    "light",
    "spawn",
    "mobs_spawned",
    "heightmaps",
    "finalized",
    "full",
    "fullchunk",
    "postprocessed",
];
pub(super) const TOO_OLD: &str = "it was saved before Minecraft 1.13; open the world in a later \
                                  version, choose Edit and then Optimize World";

pub(super) struct Chunk<'a>(Tag<'a>);

struct Section {
    palette: Vec<Block>,
    /// Indices into the palette. X varies fastest, then Z. Empty if the palette has one block.
    indices: Vec<u16>,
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

    /// The chunk's `[x, z]`, in chunks.
    pub(super) fn position(&self) -> Option<[i32; 2]> {
        Some([self.0.get("xPos")?.integer()?, self.0.get("zPos")?.integer()?])
    }

    /// Leaves the patch empty if the game has not finished making the chunk.
    pub(super) fn read(&self, blocks: &Blocks, patch: &mut Patch) -> Result<()> {
        let status = self.0.get("Status").and_then(Tag::text).unwrap_or("full");
        // A chunk that was upgraded to 1.18 starts again as `empty`, until it has its land below 0.
        let former =
            self.0.get("below_zero_retrogen").and_then(|it| it.get("target_status")?.text());
        let is_finished =
            |status: &str| FINISHED.contains(&status.trim_start_matches("minecraft:"));
        if !is_finished(status) && !former.is_some_and(is_finished) {
            return Ok(());
        }
        let (sections, mut writer) = (self.sections(blocks)?, ColumnWriter::new(patch));
        for column in 0..256 {
            for (&y, Section { palette, indices }) in &sections {
                let base = i32::from(y) * 16;
                if indices.is_empty() {
                    writer.add(&palette[0], base, 16);
                }
                for (y, &index) in (base..).zip(indices.iter().skip(column).step_by(256)) {
                    writer.add(&palette[usize::from(index)], y, 1);
                }
            }
            writer.end_column();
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
            let palette = palette.items().take(SECTION_BLOCKS).map(|state| blocks.get(state));
            let unpacked = palette.collect::<Result<Vec<_>>>().and_then(|palette| {
                let indices = unpack(palette.len(), data.and_then(Tag::longs).unwrap_or_default())?;
                Ok(Section { palette, indices })
            });
            sections.insert(y, unpacked.map_err(|e| e.within(format_args!("section {y}")))?);
        }
        Ok(sections)
    }
}

/// Unpacks a section's bit-packed indices into a palette of `count` blocks.
fn unpack(count: usize, words: &[[u8; 8]]) -> Result<Vec<u16>> {
    if count == 1 {
        return Ok(Vec::new());
    }
    let bits = (count.next_power_of_two().ilog2() as usize).max(4);
    // Since 1.16 an index never straddles two words.
    let per_word = 64 / bits;
    let is_padded = words.len() == SECTION_BLOCKS.div_ceil(per_word);
    if !is_padded && words.len() * 64 != SECTION_BLOCKS * bits {
        return Err(damaged("its blocks do not match its palette"));
    }
    let mut words = words.iter().map(|&word| u128::from(u64::from_be_bytes(word)));
    let (mut buffer, mut held) = (0, 0);
    let mut indices = Vec::with_capacity(SECTION_BLOCKS);
    for _ in 0..SECTION_BLOCKS {
        if held < bits {
            if is_padded {
                (buffer, held) = (0, 0);
            }
            (buffer, held) = (buffer | words.next().unwrap_or(0) << held, held + 64);
        }
        let index = Some(buffer as u16 & ((1 << bits) - 1)).filter(|&it| usize::from(it) < count);
        indices.push(index.ok_or_else(|| damaged("a block is not in its palette"))?);
        (buffer, held) = (buffer >> bits, held - bits);
    }
    Ok(indices)
}
