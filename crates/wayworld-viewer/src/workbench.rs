//! What `wayworld view` adds to a viewer: it owns its level, so it can bake that again.

use std::collections::HashMap;
use std::sync::Arc;

use wayworld::bake::Body;
use wayworld::space::Column;
use wayworld::terrain::Terrain;

/// The state that the command and the page share. Any release may change it.
#[derive(Default)]
pub struct Workbench {
    /// Whether the page may edit bodies.
    pub can_bake: bool,
    /// Bodies as the page wants them. Each stands for the world's body of the same name.
    pub edited_bodies: Vec<Body>,
    /// Whether a bake is under way.
    pub is_baking: bool,
    /// Why the last bake failed, if it did.
    pub failure: Option<String>,
    /// What to tell a tab that is shown the next world.
    pub news: Vec<String>,
    /// What the page should say of the level, besides its own warnings.
    pub warning: Option<String>,
    /// The looks of a tile map.
    pub tile_art: Option<Arc<TileArt>>,
}

/// A picture for each tile of a map.
pub struct TileArt {
    /// Pixels along each side of a picture.
    pub side: usize,
    /// RGBA, row by row. Each shows the smallest square that holds a cell of the lattice.
    pub pictures: Vec<Vec<[u8; 4]>>,
    /// Which picture each column has.
    pub columns: HashMap<Column, u16>,
    /// The map without edits. A tile that has been replaced loses its picture.
    pub level: Arc<dyn Terrain>,
}
