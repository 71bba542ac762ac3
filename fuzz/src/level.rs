//! What a game does with a level that has been read.

use wayworld::bake::{BakeSettings, BodyId};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::store::MemoryStore;
use wayworld::terrain::{Area, Extent, Patch, PatchKey, Terrain, TerrainInfo};
use wayworld::{Navigator, Result};

use crate::packs;

/// One patch of a level, which may be too large to bake whole.
struct Piece<'a> {
    level: &'a dyn Terrain,
    area: Area,
}

impl Terrain for Piece<'_> {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn extent(&self) -> Extent {
        Extent::Areas(vec![self.area])
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        match self.area.patches().any(|own| own == key) {
            true => self.level.read(key, patch),
            false => Ok(()),
        }
    }
}

/// Bakes a corner of it and finds routes there. Whatever is baked must be a sound pack.
pub fn exercise(level: &dyn Terrain) -> Result<()> {
    let Extent::Areas(areas) = level.extent() else { return Ok(()) };
    let Some(first) = areas.first() else { return Ok(()) };
    let area = Area::new(first.min.map(|v| v & !15), [16, 16])?;
    let store = MemoryStore::new();
    Bake::new(&Piece { level, area }, &BakeSettings::for_level(level.info())).write(&store)?;
    let pack = Pack::open(store).unwrap();
    assert_eq!(pack.check(|| {}), []);
    let islands = pack.islands(BodyId::default()).unwrap();
    let mut world = Navigator::open(pack, &packs::in_lockstep())?;
    world.load_all().unwrap();
    packs::query(&world, &Vec::from_iter(islands.iter().take(2).map(|island| island.place)))
}
