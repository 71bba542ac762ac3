//! A `.vox` file, through the `dot_vox` crate.
//!
//! That crate silently skips a damaged chunk, follows nested chunks to any depth and drops
//! the ids of nodes. So the headers of the chunks are walked first, and their counts compared.

use std::collections::{BTreeMap, BTreeSet};

use dot_vox::{Color, SceneNode, Size, Voxel};
use wayworld::terrain::{Material, MaterialId, MemoryGuard, Palette};
use wayworld::{Error, ErrorKind, Result};

use crate::input::{check_memory, damaged, guarded, invalid, limit};

const NEWEST_VERSION: u32 = 200;
/// A voxel's coordinates are bytes, but some exporters declare a larger box around them.
const MAX_MODEL_SIDE: u32 = 2048;
/// The material type that means glass in the older `MATT` chunk.
const MATT_GLASS: u32 = 2;
/// The most memory that `dot_vox` takes for each byte of a dictionary.
const PARSED_BYTES_PER_BYTE: usize = 48;

pub(super) struct Model {
    pub size: [u32; 3],
    pub voxels: Vec<Voxel>,
    /// The least and greatest corner of the voxels, if there are any.
    pub bounds: Option<[[u8; 3]; 2]>,
}

pub(super) struct VoxFile {
    pub models: Vec<Model>,
    pub nodes: BTreeMap<u32, SceneNode>,
    pub hidden_layers: BTreeSet<u32>,
    /// Whether the models are the frames of one animation, as in files before scene graphs.
    pub is_animation: bool,
    colors: Vec<Color>,
    /// The palette entries that are glass, counted from 1.
    glass: BTreeSet<u32>,
}

impl VoxFile {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self> {
        let chunks = chunks(bytes)?;
        let all = |ids: &'static [&str]| {
            let named =
                chunks.iter().filter(move |(id, _)| ids.iter().any(|it| it.as_bytes() == id));
            named.map(|&(_, content)| content)
        };
        let data = guarded(|| dot_vox::load_bytes(bytes))?.map_err(damaged)?;
        let nodes = &["nTRN", "nGRP", "nSHP"];
        for (ids, read) in [
            (&["SIZE"][..], data.models.len()),
            (&["XYZI"], data.models.len()),
            (nodes, data.scenes.len()),
            (&["LAYR"], data.layers.len()),
        ] {
            if all(ids).count() != read {
                return Err(damaged(format!(
                    "a chunk `{}` is cut short or malformed",
                    ids.join("` or `")
                )));
            }
        }
        let id = |content| word(content, 0).unwrap_or_default();
        let layers = all(&["LAYR"]).zip(&data.layers).filter(|(_, layer)| layer.hidden());
        let glass = data.materials.iter().filter(|it| it.material_type() == Some("_glass"));
        let old_glass = all(&["MATT"]).filter(|content| word(content, 4) == Some(MATT_GLASS));
        let file = Self {
            hidden_layers: layers.map(|(content, _)| id(content)).collect(),
            glass: glass.map(|it| it.id).chain(old_glass.map(id)).collect(),
            models: data
                .models
                .into_iter()
                .zip(all(&["XYZI"]))
                .map(model)
                .collect::<Result<_>>()?,
            nodes: all(nodes).map(id).zip(data.scenes).collect(),
            is_animation: all(&["PACK"]).next().is_some(),
            colors: data.palette,
        };
        match file.nodes.len() == all(nodes).count() {
            true => Ok(file),
            false => Err(damaged("two nodes of the scene graph have one id")),
        }
    }

    /// A palette, and the material for each colour index.
    pub(super) fn palette(&self) -> Result<(Palette, Vec<MaterialId>)> {
        let colors = self.colors.get(..255).ok_or_else(|| damaged("chunk `RGBA` is cut short"))?;
        let mut palette = Palette::default();
        let materials = (1..).zip(colors).map(|(entry, &Color { r, g, b, .. })| {
            let material = Material::new(format!("color{entry}"), [r, g, b]);
            palette.add(material.with_opaque(!self.glass.contains(&entry)))
        });
        let materials = materials.collect::<Result<_>>()?;
        Ok((palette, materials))
    }
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// The id and the content of each chunk in `MAIN`.
fn chunks(bytes: &[u8]) -> Result<Vec<([u8; 4], &[u8])>> {
    if !bytes.starts_with(b"VOX ") {
        return Err(invalid("not a MagicaVoxel file: no `VOX ` mark"));
    }
    if let Some(version) = word(bytes, 4).filter(|&version| version > NEWEST_VERSION) {
        let message = format!("format version {version} is newer than {NEWEST_VERSION}");
        return Err(Error::new(ErrorKind::Newer, message));
    }
    let main = take_chunk(&mut bytes.get(8..).unwrap_or_default()).filter(|it| it.0 == *b"MAIN");
    let (_, _, mut body) = main.ok_or_else(|| damaged("chunk `MAIN` at byte 8 is cut short"))?;
    let (mut chunks, mut memory, mut parsed_bytes) = (Vec::new(), MemoryGuard::default(), 0_usize);
    while !body.is_empty() {
        let offset = body.as_ptr().addr() - bytes.as_ptr().addr();
        let Some((id, content, [])) = take_chunk(&mut body).filter(|chunk| chunk.0.is_ascii())
        else {
            return Err(damaged(format!("the chunk at byte {offset} is cut short or malformed")));
        };
        let per_byte = if id == *b"XYZI" { 2 } else { PARSED_BYTES_PER_BYTE };
        parsed_bytes = parsed_bytes.saturating_add((content.len() + 128).saturating_mul(per_byte));
        memory.reserve(&mut chunks, 1)?;
        chunks.push((id, content));
    }
    check_memory(parsed_bytes).map(|()| chunks)
}

/// A chunk's id, content and children.
fn take_chunk<'a>(rest: &mut &'a [u8]) -> Option<([u8; 4], &'a [u8], &'a [u8])> {
    let head = rest.split_off(..12)?;
    let [content, children] = [word(head, 4)?, word(head, 8)?].map(|length| length as usize);
    Some((*head.first_chunk()?, rest.split_off(..content)?, rest.split_off(..children)?))
}

fn model((model, content): (dot_vox::Model, &[u8])) -> Result<Model> {
    let dot_vox::Model { size: Size { x, y, z }, mut voxels } = model;
    if x.max(y).max(z) > MAX_MODEL_SIDE {
        return Err(limit(format!("{x}×{y}×{z} is over the limit of {MAX_MODEL_SIDE} a side")));
    }
    // Colour 0 is empty, but `dot_vox` reads it as colour 1.
    let mut colors = content.iter().skip(7).step_by(4);
    voxels.retain(|_| colors.next() != Some(&0));
    let (size, mut bounds) = ([x, y, z], None);
    for &Voxel { x, y, z, .. } in &voxels {
        let [min, max] = bounds.get_or_insert([[x, y, z]; 2]);
        for (axis, at) in [x, y, z].into_iter().enumerate() {
            if u32::from(at) >= size[axis] {
                return Err(damaged(format!("voxel ({x}, {y}, {z}) is outside its model")));
            }
            (min[axis], max[axis]) = (min[axis].min(at), max[axis].max(at));
        }
    }
    Ok(Model { size, voxels, bounds })
}
