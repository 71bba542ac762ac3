//! Doors, links, blocks, obstacles, parts and paint as a save holds them, with their handles.

use serde::{Deserialize, Serialize};

use super::part_book::SavedParts;
use crate::base::arena::{Arena, Handle};
use crate::navigation::graph::{Block, Door, Link, Obstacle, Paint};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Records {
    pub doors: Arena<Door>,
    pub links: Arena<Link>,
    pub paints: Arena<Paint>,
    pub blocks: Arena<Block>,
    #[serde(default)]
    pub obstacles: Arena<Obstacle>,
    #[serde(default)]
    pub parts: SavedParts,
    /// In the level's order.
    pub level_doors: Vec<LevelRecord<Door>>,
    pub level_links: Vec<LevelRecord<Link>>,
}

/// A door or link that came with the level. Its handle is stale if the game has removed it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LevelRecord<T> {
    pub name: String,
    pub handle: Handle,
    /// As the level declares it, whatever the game has done to it since.
    pub original: T,
}
