//! Paths and questions. The world nodes have their documentation.

use godot::prelude::*;
use wayworld::Result;
use wayworld::search::{Danger, Goal, Outcome, Ray, Reach, Request, Used, Walker};

use super::fixtures::obstacle_of;
use super::session::Session;
use super::walkers::AnyWalker;
use super::{NO_HANDLE, WayworldServer};
use crate::space::{Point, Space};

/// The farthest that a search for the nearest floor looks.
const MAX_SNAP_CELLS: f64 = 256.0;

fn outcome_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Found => "found",
        Outcome::StartBlocked => "start_blocked",
        Outcome::GoalBlocked => "target_blocked",
        Outcome::NotLoaded => "not_loaded",
        _ => "unreachable",
    }
}

impl Session {
    fn request(
        &mut self,
        space: &Space,
        from: &Variant,
        to: &Variant,
        walker: &AnyWalker,
    ) -> Result<Request> {
        Ok(Request::new(space.point(from)?, space.point(to)?)
            .with_walker(self.walker(space, walker)?))
    }

    /// Leaves the path in `self.path`.
    fn search_path(&mut self, from: Point, goal: Goal, walker: Walker) -> Result<Outcome> {
        let request = Request::new(from, goal).with_walker(walker);
        self.world.find_path(&request, &mut self.search, &mut self.path)
    }

    fn closest_point(&self, walker: Walker, point: Point) -> Result<Option<Point>> {
        if let Some(height) = self.world.floor_height(walker, point)?
            && let Some(floor) = self.world.snap(walker, [point[0], height, point[2]])?
        {
            let is_over_floor = self.world.grid().place_at(point)?.column() == floor.column();
            let beside = || self.world.position(walker, floor);
            return if is_over_floor { Ok([point[0], height, point[2]]) } else { beside() }
                .map(Some);
        }
        // Most points are near a floor, and a search takes the cube of its range.
        let mut range_cells = 4.0;
        while range_cells <= MAX_SNAP_CELLS {
            let range = range_cells * self.world.grid().cell();
            if let Some(place) = self.world.snap_within(walker, point, range)? {
                return self.world.position(walker, place).map(Some);
            }
            range_cells *= 4.0;
        }
        Ok(None)
    }

    fn waypoints(&self) -> Result<Vec<Point>> {
        let mut points = Vec::new();
        self.world.waypoints(&self.route, &mut points).map(|()| points)
    }

    fn cells(&self, space: &Space, distance: f64) -> f64 {
        distance / space.unit() / self.world.grid().cell()
    }
}

#[godot_api(secondary)]
impl WayworldServer {
    /// See [method WayworldWorld3D.find_path].
    #[func]
    fn find_path(
        &mut self,
        from: Variant,
        to: Variant,
        walker: AnyWalker,
        partly: bool,
    ) -> Variant {
        self.points(|session, space| {
            let (from, to) = (space.point(&from)?, space.point(&to)?);
            let walker = session.walker(space, &walker)?;
            let outcome = session.search_path(from, Goal::at(to), walker)?;
            if outcome != Outcome::Found && partly {
                let is_off_floor = outcome == Outcome::StartBlocked;
                let floor =
                    is_off_floor.then(|| session.closest_point(walker, from)).transpose()?;
                session.search_path(floor.flatten().unwrap_or(from), Goal::closest(to), walker)?;
            }
            Ok(session.path.corners().to_vec())
        })
    }

    /// See [method WayworldWorld3D.query_path]. Doors and links are handles.
    #[func]
    fn query_path(&mut self, from: Variant, to: Variant, walker: AnyWalker) -> VarDictionary {
        let details = self.with(|session, space| {
            let walker = session.walker(space, &walker)?;
            let outcome =
                session.search_path(space.point(&from)?, space.point(&to)?.into(), walker)?;
            let mut crossings = VarArray::new();
            for usage in session.path.usages() {
                let (kind, handle) = match usage.used {
                    Used::Door(door) => ("door", door.to_bits().cast_signed()),
                    Used::Link(link) => ("link", link.to_bits().cast_signed()),
                    Used::Drop => ("drop", NO_HANDLE),
                    Used::Jump => ("jump", NO_HANDLE),
                    Used::Ladder => ("ladder", NO_HANDLE),
                    _ => continue,
                };
                let index = usage.step as i64;
                crossings.push(&vdict! { "kind" => kind, "index" => index, "owner" => handle });
            }
            Ok(vdict! {
                "outcome" => outcome_name(outcome),
                "path" => &space.global_points(session.path.corners()),
                "crossings" => &crossings,
            })
        });
        details.unwrap_or_else(|| {
            let (path, crossings) = (self.space.global_points(&[]), VarArray::new());
            vdict! { "outcome" => "error", "path" => &path, "crossings" => &crossings }
        })
    }

    /// See [method WayworldWorld3D.find_path_to_nearest].
    #[func]
    fn find_path_to_nearest(
        &mut self,
        from: Variant,
        targets: Variant,
        walker: AnyWalker,
    ) -> Variant {
        self.points(|session, space| {
            let (walker, targets) = (session.walker(space, &walker)?, space.points(&targets)?);
            if targets.is_empty() {
                return Ok(Vec::new());
            }
            session.search_path(space.point(&from)?, Goal::nearest(targets), walker)?;
            Ok(session.path.corners().to_vec())
        })
    }

    /// See [method WayworldWorld3D.find_path_avoiding].
    #[func]
    fn find_path_avoiding(
        &mut self,
        from: Variant,
        to: Variant,
        dangers: Variant,
        radius: f64,
        cost: f64,
        walker: AnyWalker,
    ) -> Variant {
        self.points(|session, space| {
            let request = session.request(space, &from, &to, &walker)?;
            let add = |danger: Danger, at| danger.with_sphere(at, radius / space.unit(), cost);
            let danger = space.points(&dangers)?.into_iter().fold(Danger::default(), add);
            let Session { world, search, route, .. } = session;
            world.find_route_avoiding(&request, &danger, search, route)?;
            session.waypoints()
        })
    }

    /// See [method WayworldWorld3D.find_flee_path] and [method WayworldWorld3D.find_hide_path].
    #[func]
    fn find_escape(
        &mut self,
        from: Variant,
        threats: Variant,
        distance: f64,
        hides: bool,
        walker: AnyWalker,
    ) -> Variant {
        self.points(|session, space| {
            let (from, threats) = (space.point(&from)?, space.points(&threats)?);
            let (walker, range) = (session.walker(space, &walker)?, distance / space.unit());
            let Session { world, search, route, .. } = session;
            let end = if hides {
                world.hide(walker, from, &threats, range, search, route)?
            } else {
                world.flee(walker, from, &threats, range, search, route)?
            };
            if end.is_some() { session.waypoints() } else { Ok(Vec::new()) }
        })
    }

    /// See [method WayworldWorld2D.find_tile_path].
    #[func]
    fn find_tile_path(&mut self, from: Variant, to: Variant, walker: AnyWalker) -> Variant {
        self.points(|session, space| {
            let request = session.request(space, &from, &to, &walker)?;
            session.world.find_route(&request, &mut session.search, &mut session.route)?;
            let grid = session.world.grid();
            Ok(session.route.places().iter().map(|&place| grid.position(place)).collect())
        })
    }

    /// See [method WayworldWorld3D.get_travel_time].
    #[func]
    fn get_travel_time(
        &mut self,
        from: Variant,
        to: Variant,
        speed: f64,
        walker: AnyWalker,
    ) -> f64 {
        let seconds = self.with(|session, space| {
            let request = session.request(space, &from, &to, &walker)?;
            match session.world.find_route(&request, &mut session.search, &mut session.route)? {
                Outcome::Found => session.world.travel_time(&session.route, speed / space.unit()),
                _ => Ok(f64::INFINITY),
            }
        });
        seconds.unwrap_or(f64::INFINITY)
    }

    /// Whether a path `exists`, and the handle of any `door` that is in its way.
    #[func]
    fn reach(&mut self, from: Variant, to: Variant, walker: AnyWalker) -> VarDictionary {
        let reach = self.with(|session, space| {
            let request = session.request(space, &from, &to, &walker)?;
            session.world.reach(&request, &mut session.search)
        });
        let door = match reach {
            Some(Reach::BehindDoor(door)) => door.to_bits().cast_signed(),
            _ => NO_HANDLE,
        };
        vdict! { "exists" => reach == Some(Reach::Reachable), "door" => door }
    }

    /// See [method WayworldWorld3D.get_closest_point].
    #[func]
    fn get_closest_point(&mut self, point: Variant, walker: AnyWalker) -> Variant {
        self.point(|session, space| {
            let walker = session.walker(space, &walker)?;
            session.closest_point(walker, space.point(&point)?)
        })
    }

    /// See [method WayworldWorld3D.get_random_point].
    #[func]
    fn get_random_point(
        &mut self,
        from: Variant,
        range: f64,
        seed: i64,
        walker: AnyWalker,
    ) -> Variant {
        self.point(|session, space| {
            let (walker, cost) = (session.walker(space, &walker)?, session.cells(space, range));
            let Session { world, search, .. } = session;
            let place = world.random_place(
                walker,
                space.point(&from)?,
                cost,
                seed.cast_unsigned(),
                search,
            )?;
            place.map(|place| world.position(walker, place)).transpose()
        })
    }

    /// See [method WayworldWorld3D.get_points_within].
    #[func]
    fn get_points_within(&mut self, from: Variant, distance: f64, walker: AnyWalker) -> Variant {
        self.points(|session, space| {
            let (walker, cost) = (session.walker(space, &walker)?, session.cells(space, distance));
            let (Session { world, search, .. }, mut places) = (session, Vec::new());
            world.within_cost(walker, space.point(&from)?, cost, search, &mut places)?;
            places.into_iter().map(|(place, _)| world.position(walker, place)).collect()
        })
    }

    /// See [method WayworldWorld3D.cast_ray].
    #[func]
    fn cast_ray(&mut self, from: Variant, to: Variant, walker: AnyWalker) -> Variant {
        self.point(|session, space| {
            let walker = session.walker(space, &walker)?;
            Ok(match session.world.cast_ray(walker, space.point(&from)?, space.point(&to)?)? {
                Ray::Clear { point, .. } | Ray::Stopped { point, .. } => Some(point),
                _ => None,
            })
        })
    }

    /// See [method WayworldWorld3D.move_along_surface].
    #[func]
    fn move_along_surface(&mut self, from: Variant, to: Variant, walker: AnyWalker) -> Variant {
        self.point(|session, space| {
            let (from, to) = (space.point(&from)?, space.point(&to)?);
            let walker = session.walker(space, &walker)?;
            session.world.move_along_surface(walker, from, to, &mut session.search).map(Some)
        })
    }

    /// See [method WayworldWorld3D.get_nearest_wall].
    #[func]
    fn get_nearest_wall(&mut self, from: Variant, range: f64, walker: AnyWalker) -> VarDictionary {
        let wall = self.with(|session, space| {
            let (walker, range) = (session.walker(space, &walker)?, range / space.unit());
            let wall = session.world.nearest_wall(
                walker,
                space.point(&from)?,
                range,
                &mut session.search,
            )?;
            Ok(wall.map(|wall| {
                let direction = space.global_direction(wall.direction.map(|it| it / space.unit()));
                vdict! { "distance" => wall.distance * space.unit(), "direction" => &direction }
            }))
        });
        wall.flatten().unwrap_or_default()
    }

    /// See [method WayworldWorld3D.can_see].
    #[func]
    fn can_see(&mut self, from: Variant, to: Variant, walker: AnyWalker) -> bool {
        let sees = self.with(|session, space| {
            let walker = session.walker(space, &walker)?;
            session.world.can_see(
                walker,
                space.point(&from)?,
                space.point(&to)?,
                &mut session.search,
            )
        });
        sees.unwrap_or(false)
    }

    /// See [method WayworldWorld3D.would_cut_off].
    #[func]
    fn would_cut_off(
        &mut self,
        obstacle: VarDictionary,
        from: Variant,
        to: Variant,
        walker: AnyWalker,
    ) -> bool {
        let cut_off = self.with(|session, space| {
            let request = session.request(space, &from, &to, &walker)?;
            let obstacle = obstacle_of(space, &obstacle)?;
            session.world.cut_off_by(&[obstacle], &[request], &mut session.search)
        });
        cut_off.is_some_and(|requests| !requests.is_empty())
    }
}
