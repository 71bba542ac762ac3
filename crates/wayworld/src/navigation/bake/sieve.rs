//! Reads a level with only some of its materials.
//!
//! Spans that touch are merged, and the topmost material hides the rest. So the bed under water, or a
//! ladder on a wall, can be told only by reading the level again without the others.

use super::solids::read_checked;
use crate::Result;
use crate::base::space::Layers;
use crate::level::terrain::{Extent, MaterialId, Patch, PatchKey, Span, Terrain, TerrainInfo};
use crate::level::terrain::{Faces, draw_faces};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kept {
    Water,
    AllButWater,
    /// Climbable materials, solid or not. They are returned as wall spans, without faces.
    Climbable,
}

pub(super) struct Sieve<'a> {
    pub level: &'a dyn Terrain,
    pub kept: Kept,
}

impl Sieve<'_> {
    fn keeps(&self, id: MaterialId) -> bool {
        let palette = self.level.info().palette();
        let Some(material) = palette.material(id) else { return false };
        let is_water = palette.kind_layers(material.kind()) == Some(Layers::WATER);
        match self.kept {
            Kept::Water => is_water,
            Kept::AllButWater => !is_water,
            Kept::Climbable => material.is_climbable(),
        }
    }
}

impl Terrain for Sieve<'_> {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn extent(&self) -> Extent {
        self.level.extent()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let (info, mut whole) = (self.info(), Patch::default());
        read_checked(self.level, key, &mut whole)?;
        let mut faces = std::mem::take(&mut whole.faces);
        let has_faces = !faces.list.is_empty();
        faces.list.retain(|face| self.keeps(face.material));
        let drawn = draw_faces(key, faces.list.clone(), 1.0, info.palette(), info.kerb(1))?;
        let mut runs = Vec::new();
        for (index, column) in key.columns().enumerate() {
            let source = if has_faces && !faces.is_edited(column) { &drawn } else { &whole };
            let spans = source.nth_column(index).iter().filter(|span| self.keeps(span.material));
            if self.kept == Kept::Climbable {
                let added = whole.ladders.iter().filter(|it| usize::from(it.0) == index);
                runs.extend(spans.chain(added.map(|it| &it.1)).map(|it| [it.bottom, it.top]));
                runs.sort_unstable();
                runs.drain(..).fold(i32::MIN, |reached, [bottom, top]| {
                    patch.push(Span::new(bottom.max(reached), top, MaterialId::WALL));
                    reached.max(top)
                });
            } else {
                spans.for_each(|&span| patch.push(span));
            }
            patch.end_column();
        }
        patch.faces = if self.kept == Kept::Climbable { Faces::default() } else { faces };
        Ok(())
    }
}
