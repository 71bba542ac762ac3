//! A part of the level, baked for a trial body, with open doors and no obstacles.

use std::sync::Arc;

use wayworld::bake::{BakeSettings, Body};
use wayworld::graph::{DoorState, Link};
use wayworld::search::{Goal, Outcome, Request, Route, Search};
use wayworld::space::Grid;
use wayworld::terrain::{Area, Extent, Patch, PatchKey, Terrain, TerrainInfo};
use wayworld::{Navigator, Result};

/// The patches of a level that an area touches.
#[derive(Clone)]
pub(super) struct Excerpt {
    pub(super) level: Arc<dyn Terrain>,
    pub(super) area: Area,
}

impl Terrain for Excerpt {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn extent(&self) -> Extent {
        Extent::Areas(vec![self.area])
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let [min, max] = [self.area.min, self.area.max].map(|[x, z]| PatchKey::containing(x, z));
        match (min.x..=max.x).contains(&key.x) && (min.z..=max.z).contains(&key.z) {
            true => self.level.read(key, patch),
            false => Ok(()),
        }
    }
}

/// A route that a trial has found, with the world that it was found in.
pub(super) struct Way {
    pub(super) world: Navigator,
    pub(super) route: Route,
}

impl Way {
    /// Looks for a route from any of `starts`. `grid` and `links` are the real world's, and
    /// `keeps_cell` is false where a slimmer body should get the finer cell of its own bake.
    pub(super) fn find(
        excerpt: &Excerpt,
        (body, keeps_cell): (&Body, bool),
        (grid, links): (Grid, &[Link]),
        starts: &[[f64; 3]],
        goal: &Goal,
    ) -> Result<Option<Self>> {
        let settings = BakeSettings::default().with_lattice(grid.lattice()).with_body(body.clone());
        let is_finer = settings.grid_for(excerpt.info()).is_ok_and(|own| own.cell() < grid.cell());
        let settings = match is_finer && !keeps_cell && excerpt.info().is_mesh() {
            true => settings,
            false => settings.with_cell(grid.cell()),
        };
        // No such body can be baked, so none gets through.
        if settings.grid_for(excerpt.info()).is_err() {
            return Ok(None);
        }
        let mut world = Navigator::bake(excerpt.clone(), &settings)?;
        for (_, door) in world.declared_doors() {
            world.set_door(door, DoorState::Open)?;
        }
        for link in links {
            let [from, to] = [link.from(), link.to()].map(|end| grid.position(end));
            // A link with an end outside the excerpt is of no use here.
            let _ =
                world.add_link(Link::new(link.kind(), from, to).with_two_way(link.is_two_way()));
        }
        world.commit()?;
        let (mut search, mut route) = (Search::default(), Route::default());
        for &start in starts {
            let request = Request::new(start, goal.clone());
            if world.find_route(&request, &mut search, &mut route)? == Outcome::Found {
                return Ok(Some(Self { world, route }));
            }
        }
        Ok(None)
    }

    /// In world units.
    pub(super) fn points(&self) -> Vec<[f64; 3]> {
        self.route.places().iter().map(|&place| self.world.grid().position(place)).collect()
    }
}
