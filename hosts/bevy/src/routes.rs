//! Routes for the game's own systems.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec3;
use wayworld::Result;
use wayworld::search::{Outcome, Path, Reach, Request, Route, Search, Walker};

use crate::Wayworld;
use crate::resource::no_world;

/// Finds routes through the loaded land. Each system has its own scratch memory and only reads the
/// world, so many can search at once. Other queries are on [`view`](wayworld::World::view).
#[derive(SystemParam)]
pub struct Routes<'w, 's> {
    wayworld: Option<Res<'w, Wayworld>>,
    scratch: Local<'s, Scratch>,
}

#[derive(Default)]
struct Scratch {
    search: Search,
    route: Route,
    path: Path,
    points: Vec<Vec3>,
}

impl Routes<'_, '_> {
    /// Answers a request. The route's [outcome](Route::outcome) says whether there is a way.
    ///
    /// # Errors
    /// There is no world, or the request is out of range.
    pub fn find(&mut self, request: &Request) -> Result<&Route> {
        let wayworld = self.wayworld.as_ref().ok_or_else(no_world)?;
        let Scratch { search, route, .. } = &mut *self.scratch;
        wayworld.view().find_route(request, search, route)?;
        Ok(route)
    }

    /// The corners of the path between two points, or why there is none. The path starts and ends
    /// on the points, or on the nearest ones where the body fits.
    ///
    /// # Errors
    /// As [`find`](Self::find).
    pub fn between(
        &mut self,
        walker: Walker,
        from: Vec3,
        to: Vec3,
    ) -> Result<Result<&[Vec3], Outcome>> {
        let wayworld = self.wayworld.as_ref().ok_or_else(no_world)?;
        let request = Request::new(wayworld.to_world(from), wayworld.to_world(to));
        let Scratch { search, path, points, .. } = &mut *self.scratch;
        let outcome = wayworld.view().find_path(&request.with_walker(walker), search, path)?;
        if outcome != Outcome::Found {
            return Ok(Err(outcome));
        }
        points.clear();
        points.extend(path.corners().iter().map(|&corner| wayworld.to_bevy(corner)));
        Ok(Ok(points))
    }

    /// The last path that [`between`](Self::between) looked for, with its doors, drops and links.
    pub fn last_path(&self) -> &Path {
        &self.scratch.path
    }

    /// Whether there is a route, and if not, which door is in the way.
    ///
    /// # Errors
    /// As [`find`](Self::find).
    pub fn reach(&mut self, request: &Request) -> Result<Reach> {
        self.wayworld.as_ref().ok_or_else(no_world)?.view().reach(request, &mut self.scratch.search)
    }
}
