//! The columns of a block, with those around it.

use wayworld::Result;
use wayworld::terrain::{Area, Patch, PatchKey, Span, Terrain};

pub(super) struct Patches {
    least: PatchKey,
    across: usize,
    /// Row by row.
    all: Vec<(PatchKey, Patch)>,
}

impl Patches {
    pub(super) fn read(terrain: &dyn Terrain, area: Area) -> Result<Self> {
        let read = |key| {
            let mut patch = Patch::default();
            terrain.read(key, &mut patch).map(|()| (key, patch))
        };
        let [least, most] = [area.min, area.max].map(|[x, z]| PatchKey::containing(x, z));
        let all = area.patches().map(read).collect::<Result<_>>()?;
        Ok(Self { least, across: (most.x - least.x + 1) as usize, all })
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &(PatchKey, Patch)> {
        self.all.iter()
    }

    pub(super) fn patch(&self, [x, z]: [i32; 2]) -> Option<&Patch> {
        let key = PatchKey::containing(x, z);
        let across = usize::try_from(key.x - self.least.x).ok().filter(|&at| at < self.across)?;
        let down = usize::try_from(key.z - self.least.z).ok()?;
        self.all.get(down * self.across + across).map(|(_, patch)| patch)
    }

    /// A column's spans, which are empty if its patch was not read.
    pub(super) fn spans(&self, column @ [x, z]: [i32; 2]) -> &[Span] {
        self.patch(column).map_or(&[], |patch| patch.column(x, z))
    }
}

/// Row by row.
pub(super) fn columns_of(Area { min, max }: Area) -> impl Iterator<Item = [i32; 2]> {
    (min[1]..=max[1]).flat_map(move |z| (min[0]..=max[0]).map(move |x| [x, z]))
}
