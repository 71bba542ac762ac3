//! The loaded part of a world, as queries see it.

use std::sync::Arc;

use super::request::Walker;
use super::shortcuts::ShortcutList;
use crate::base::space::{Grid, Mark, RegionKey};
use crate::level::terrain::Palette;
use crate::navigation::bake::{Layout, Width};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{Catalog, Fixtures, Link, SharedState};
use crate::navigation::occluders::{LevelCache, PropCache, ShapeList};
use crate::navigation::polygons::{PolygonCache, Polygons, Surroundings};
use crate::navigation::tables::{Lookup, Rules, Tables};
use crate::{Error, ErrorKind, Result};

/// The loaded part of a world, with its doors, links and blocks. Any number of threads may query
/// it at once.
#[derive(Debug)]
pub struct View {
    pub(crate) layout: Arc<Layout>,
    /// Identifies this world's handles.
    pub(crate) mark: Mark,
    /// One for each profile.
    pub(crate) tables: Vec<Tables>,
    /// One for each profile.
    pub(crate) polygons: Vec<PolygonCache>,
    /// The doors, links and paint.
    pub(crate) fixtures: Arc<Fixtures>,
    pub(crate) live: Arc<SharedState>,
    /// [`SharedState::writes`] when the tables were last repaired.
    pub(crate) repaired: u64,
    /// The links that may cost less than walking between their ends. The heuristic must allow for
    /// them.
    pub(crate) shortcuts: Arc<ShortcutList>,
    /// Replaced whenever the tables change. A paused search compares the pointer, and starts over
    /// if it differs.
    pub(crate) edition: Arc<()>,
    /// The level with every edit and part so far, committed or not.
    pub(crate) terrain: EditedTerrain,
    /// What lines of sight have read of `terrain`.
    pub(crate) level: LevelCache,
    /// The obstacles, as lines of sight meet them.
    pub(crate) shapes: ShapeList,
    pub(crate) props: PropCache,
}

impl View {
    /// The world's lattice and scale.
    pub fn grid(&self) -> Grid {
        self.layout.grid
    }

    /// The world's materials and kinds of terrain.
    pub fn palette(&self) -> &Palette {
        self.layout.terrain.palette()
    }

    /// Whether a region is in memory.
    pub fn is_loaded(&self, key: RegionKey) -> bool {
        matches!(self.tables[0].slot_of(key), Lookup::Found(_))
    }

    pub(crate) fn is_all_loaded(&self) -> bool {
        self.catalog().count() == Some(self.tables[0].region_count())
    }

    /// Whether a walker's agents, and its paths to goals of every kind, are planned on polygons.
    pub(crate) fn plans_on_polygons(&self, walker: Walker) -> Result<bool> {
        let rules = &self.tables_for(walker)?.rules;
        Ok(self.layout.fits[rules.body].width == Width::Wide && !walker.needs_nodes(rules))
    }

    pub(crate) fn catalog(&self) -> &Arc<Catalog> {
        &self.tables[0].catalog
    }

    /// What a profile's polygons are built from.
    #[inline]
    pub(crate) fn surroundings<'a>(&'a self, rules: &'a Rules) -> Surroundings<'a> {
        Surroundings {
            layout: &self.layout,
            rules,
            catalog: self.catalog(),
            fixtures: &self.fixtures,
        }
    }

    /// Gives every profile's polygons their share of a commit: `budget` vertices' worth of work.
    pub(crate) fn commit_polygons(&mut self, budget: u64) {
        let mut caches = std::mem::take(&mut self.polygons);
        for (cache, tables) in caches.iter_mut().zip(&self.tables) {
            cache.get_mut().commit(self.surroundings(&tables.rules), &self.live, budget);
        }
        self.polygons = caches;
    }

    pub(crate) fn polygons_mut(&mut self) -> impl Iterator<Item = &mut Polygons> {
        self.polygons.iter_mut().map(PolygonCache::get_mut)
    }

    /// Whether the tables know of every block, door and link.
    pub(crate) fn is_repaired(&self) -> bool {
        self.live.writes() == self.repaired
    }

    /// A copy in which only `keys`, which are sorted, are loaded.
    pub(crate) fn restricted_to(&self, keys: &[RegionKey]) -> Self {
        Self {
            layout: Arc::clone(&self.layout),
            mark: self.mark,
            tables: self.tables.iter().map(|tables| tables.restricted_to(keys)).collect(),
            polygons: self.polygons.iter().map(|cache| cache.restricted_to(keys)).collect(),
            fixtures: Arc::clone(&self.fixtures),
            live: Arc::clone(&self.live),
            repaired: self.repaired,
            shortcuts: Arc::clone(&self.shortcuts),
            edition: Arc::default(),
            terrain: self.terrain.clone(),
            level: self.level.clone(),
            shapes: self.shapes.clone(),
            props: self.props.clone(),
        }
    }

    /// Records a new link if it is a shortcut for any profile.
    pub(crate) fn add_shortcut(&mut self, link: Link) {
        let beats_walking = |rules: &Rules| {
            rules.cost(link.cost()) < rules.min_cost(link.from().column(), link.to().column())
        };
        if self.tables.iter().any(|tables| beats_walking(&tables.rules)) {
            Arc::make_mut(&mut self.shortcuts).edit().push(link);
            // A paused search's heuristic may now overestimate.
            self.edition = Arc::default();
        }
    }

    pub(crate) fn remove_shortcut(&mut self, link: Link) {
        if let Some(at) = self.shortcuts.iter().position(|&other| other == link) {
            Arc::make_mut(&mut self.shortcuts).edit().swap_remove(at);
        }
    }

    pub(crate) fn list_shortcuts(&mut self) {
        self.shortcuts = Arc::default();
        Arc::clone(&self.fixtures).links().for_each(|(_, &link)| self.add_shortcut(link));
    }

    #[inline]
    pub(crate) fn tables_for(&self, walker: Walker) -> Result<&Tables> {
        let tables = self.tables.get(usize::from(walker.profile.0));
        let tables = tables.filter(|_| self.mark.admits(walker.profile.1));
        tables
            .map(Tables::most_built)
            .ok_or_else(|| Error::stale("that profile is of another world"))
    }
}

pub(crate) fn not_loaded(key: RegionKey) -> Error {
    Error::new(ErrorKind::NotLoaded, format!("{key} is not loaded"))
}
