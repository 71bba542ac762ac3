//! The chunks of a `.vox` file.

use std::collections::{BTreeMap, BTreeSet};

use wayworld::terrain::MemoryGuard;
use wayworld::{Error, ErrorKind, Result};

use super::colors::Colors;
use super::cursor::Cursor;
use super::transform::VoxelTransform;
use crate::input::{damaged, invalid, limit};

const NEWEST_VERSION: i32 = 200;
/// A voxel's coordinates are bytes, but some exporters declare a larger box around them.
const MAX_MODEL_SIDE: usize = 2048;
/// The material type that means glass in the older `MATT` chunk.
const MATT_GLASS: i32 = 2;

pub(super) struct Model<'a> {
    pub(super) size: [usize; 3],
    /// `[x, y, z, colour index]` each.
    pub(super) voxels: &'a [[u8; 4]],
    /// The least and greatest corner of the filled voxels, if there are any.
    pub(super) bounds: Option<[[u8; 3]; 2]>,
}

pub(super) enum GraphNode<'a> {
    Transform { child: i32, layer: i32, transform: VoxelTransform },
    Group { children: &'a [[u8; 4]] },
    Shape { model: usize },
    Hidden,
}

#[derive(Default)]
pub(super) struct VoxFile<'a> {
    pub(super) models: Vec<Model<'a>>,
    pub(super) nodes: BTreeMap<i32, GraphNode<'a>>,
    pub(super) hidden_layers: BTreeSet<i32>,
    pub(super) colors: Colors,
    /// Whether the models are the frames of one animation, as in files before scene graphs.
    pub(super) is_animation: bool,
    /// From a `SIZE` chunk, for the `XYZI` chunk that follows it.
    next_size: Option<[usize; 3]>,
}

impl<'a> VoxFile<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut body = main_chunk(bytes)?;
        let (mut file, mut offset) =
            (Self::default(), body.0.as_ptr().addr() - bytes.as_ptr().addr());
        let mut memory = MemoryGuard::default();
        while !body.0.is_empty() {
            memory.reserve(&mut file.models, 1)?;
            // The most that any other chunk adds is a node in a half-empty B-tree.
            memory.claim(2 * size_of::<GraphNode>())?;
            let before = body.0;
            chunk(&mut body).and_then(|(id, content, _)| file.add(&id, content)).map_err(|e| {
                let id = before[..before.len().min(4)].escape_ascii();
                e.within(format_args!("chunk `{id}` at byte {offset}"))
            })?;
            offset += before.len() - body.0.len();
        }
        Ok(file)
    }

    fn add(&mut self, id: &[u8; 4], mut content: Cursor<'a>) -> Result<()> {
        match id {
            b"PACK" => self.is_animation = true,
            b"SIZE" => self.next_size = Some(size(&mut content)?),
            b"XYZI" => {
                let size = self.next_size.take().ok_or_else(|| damaged("it follows no `SIZE`"))?;
                self.models.push(model(size, content.words()?)?);
            }
            b"RGBA" => {
                // The first entry is colour index 1.
                for color in &mut self.colors.rgb[1..] {
                    let [red, green, blue, _] = content.word()?;
                    *color = [red, green, blue];
                }
            }
            b"MATL" | b"MATT" => {
                let index = content.count()?;
                let is_glass = match id {
                    b"MATL" => content.dictionary(["_type"])? == [Some("_glass")],
                    _ => content.int()? == MATT_GLASS,
                };
                // MagicaVoxel also writes a material 256, which no voxel can have.
                if let Some(glass) = self.colors.glass.get_mut(index) {
                    *glass = is_glass;
                }
            }
            b"LAYR" => {
                let layer = content.int()?;
                if content.hidden()? {
                    self.hidden_layers.insert(layer);
                }
            }
            b"nTRN" | b"nGRP" | b"nSHP" => {
                let number = content.int()?;
                if self.nodes.insert(number, node(id, &mut content)?).is_some() {
                    return Err(damaged(format!("there is already a node {number}")));
                }
            }
            // Cameras, notes, render settings and the order in which the editor shows colours.
            _ => {}
        }
        Ok(())
    }
}

/// Checks the header, and gives the children of `MAIN`.
fn main_chunk(bytes: &[u8]) -> Result<Cursor<'_>> {
    let rest = bytes.strip_prefix(b"VOX ");
    let mut rest = Cursor(rest.ok_or_else(|| invalid("not a MagicaVoxel file: no `VOX ` mark"))?);
    let version = rest.int().map_err(|error| error.within("the header"))?;
    if version > NEWEST_VERSION {
        let message = format!("format version {version} is newer than {NEWEST_VERSION}");
        return Err(Error::new(ErrorKind::Newer, message));
    }
    match chunk(&mut rest).map_err(|error| error.within("chunk `MAIN` at byte 8"))? {
        (id, _, children) if &id == b"MAIN" => Ok(children),
        _ => Err(damaged("the chunk at byte 8 is not `MAIN`")),
    }
}

/// A chunk's id, content and children.
fn chunk<'a>(from: &mut Cursor<'a>) -> Result<([u8; 4], Cursor<'a>, Cursor<'a>)> {
    let (id, content, children) = (from.word()?, from.count()?, from.count()?);
    Ok((id, Cursor(from.take(content)?), Cursor(from.take(children)?)))
}

fn size(content: &mut Cursor) -> Result<[usize; 3]> {
    let size @ [x, y, z] = [content.count()?, content.count()?, content.count()?];
    if size.iter().any(|&side| side > MAX_MODEL_SIDE) {
        return Err(limit(format!("{x}×{y}×{z} is over the limit of {MAX_MODEL_SIDE} a side")));
    }
    Ok(size)
}

fn model(size: [usize; 3], voxels: &[[u8; 4]]) -> Result<Model<'_>> {
    let mut bounds = None;
    for voxel @ &[x, y, z, _] in voxels.iter().filter(|voxel| voxel[3] != 0) {
        let [min, max] = bounds.get_or_insert([[x, y, z]; 2]);
        for axis in 0..3 {
            if usize::from(voxel[axis]) >= size[axis] {
                return Err(damaged(format!("voxel ({x}, {y}, {z}) is outside its model")));
            }
            min[axis] = min[axis].min(voxel[axis]);
            max[axis] = max[axis].max(voxel[axis]);
        }
    }
    Ok(Model { size, voxels, bounds })
}

/// Reads a node from its attributes on. Of an animated one, only the first frame counts.
fn node<'a>(id: &[u8; 4], content: &mut Cursor<'a>) -> Result<GraphNode<'a>> {
    if content.hidden()? {
        return Ok(GraphNode::Hidden);
    }
    Ok(match id {
        b"nTRN" => {
            let (child, _reserved, layer) = (content.int()?, content.int()?, content.int()?);
            let [rotation, translation] = match content.count()? {
                0 => [None; 2],
                _ => content.dictionary(["_r", "_t"])?,
            };
            GraphNode::Transform {
                child,
                layer,
                transform: VoxelTransform::parse(rotation, translation)?,
            }
        }
        b"nGRP" => GraphNode::Group { children: content.words()? },
        _ => match content.count()? {
            0 => GraphNode::Hidden,
            _ => GraphNode::Shape { model: content.count()? },
        },
    })
}
