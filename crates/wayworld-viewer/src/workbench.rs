//! What `wayworld view` adds to a viewer: it owns its level, so it can bake that again.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::json;
use wayworld::bake::Body;
use wayworld::space::Column;
use wayworld::terrain::Terrain;

/// The state that the command and the page share. Any release may change it.
#[derive(Default)]
pub struct Workbench {
    /// Whether the page may edit bodies.
    pub can_bake: bool,
    /// What the page has changed, with one edit at most for each body.
    pub edits: Vec<BodyEdit>,
    /// Whether a bake is under way.
    pub is_baking: bool,
    /// Why the last bake failed, if it did.
    pub failure: Option<String>,
    /// Notices for tabs, shown when they are served the next world.
    pub news: Vec<String>,
    /// What the page should say of the level, besides its own warnings.
    pub warning: Option<String>,
    /// The pictures of a tile map's tiles.
    pub tile_art: Option<Arc<TileArt>>,
}

/// The fields of a body that the page has set. The others stay the level's, even as its options
/// change.
#[derive(Clone, PartialEq)]
pub struct BodyEdit {
    /// A body with the same name as the level's, which holds the edited values.
    pub body: Body,
    /// The names of the edited fields, as in an option file.
    pub fields: BTreeSet<String>,
}

impl BodyEdit {
    /// An edit of `baked` with the fields of `earlier`, plus any that `body` changes on top of
    /// those.
    pub(crate) fn new(baked: &Body, earlier: Option<Self>, body: Body) -> Self {
        let shown = json!(earlier.as_ref().map_or(baked.clone(), |edit| edit.apply(baked)));
        let (wanted, mut fields) = (json!(body), earlier.map(|it| it.fields).unwrap_or_default());
        let names =
            [&shown, &wanted].into_iter().filter_map(|it| it.as_object()).flat_map(|it| it.keys());
        let differs = |name: &&String| match (shown[name].as_f64(), wanted[name].as_f64()) {
            // A number may come back from the page with another last digit.
            (Some(old), Some(new)) => (old - new).abs() > 1e-9,
            _ => shown[name] != wanted[name],
        };
        fields.extend(names.filter(differs).cloned());
        Self { body, fields }
    }

    /// Whether it is an edit of this body.
    pub fn is_of(&self, body: &Body) -> bool {
        self.body.name() == body.name()
    }

    /// The level's own body with the edited fields.
    pub fn apply(&self, own: &Body) -> Body {
        let fields_of = |body: &Body, is_edited: bool| {
            let fields = json!(body).as_object().cloned().unwrap_or_default();
            fields.into_iter().filter(move |(name, _)| self.fields.contains(name) == is_edited)
        };
        let fields = fields_of(own, false).chain(fields_of(&self.body, true));
        serde_json::from_value(fields.collect()).expect("each field is that of a body")
    }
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
