//! One order for many agents. Each gets a goal of its own, its *slot*, and they share a route
//! there.

mod slots;

use serde::{Deserialize, Serialize};
pub use slots::Formation;

use super::agents::{Agents, March, Marcher, orders};
use super::discs::Vector;
use crate::base::setters::setters;
use crate::base::space::hash::FastMap;
use crate::base::space::{Location, Place};
use crate::navigation::search::{
    Effort, Goal, Outcome, Request, Route, Search, View, Walker, resolve,
};
use crate::{Error, Result};

const MAX_MEMBERS: usize = 1 << 14;
/// The widest spacing between slots, in cells.
const MAX_SPACING: f64 = 128.0;
/// The default spacing, in radii of the widest member.
const SPACING_RADII: f64 = 3.0;
/// A route's direction at each end is taken over this many nodes.
const END_NODES: usize = 24;
/// The most shared routes of a group, at one for each distinct walker. Members with any other
/// walker search for themselves.
const MAX_ROUTES: usize = 8;

/// Sends many agents to one point, with [`Crowd::order_group`](super::Crowd::order_group).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupOrder {
    to: Location,
    formation: Formation,
    heading: Option<f32>,
    spacing: Option<f64>,
    keeps_together: bool,
}

impl GroupOrder {
    /// Sends the group into a cluster around a point or a place. Each member walks at its own
    /// speed.
    pub fn to(location: impl Into<Location>) -> Self {
        let formation = Formation::default();
        Self { to: location.into(), formation, heading: None, spacing: None, keeps_together: false }
    }

    setters! {
        /// Sets the shape.
        with_formation(formation: Formation);
        /// Sets the [heading](super::Pose::heading) of the formation at the goal. By default it
        /// faces the way that the group was going.
        with_heading(heading: f32) => heading = Some(heading);
        /// Sets the world units between two slots, from 1 to 128 cells. The default is three radii
        /// of the widest member, and at least a cell.
        with_spacing(spacing: f64) => spacing = Some(spacing);
        /// Sets whether the members march in formation at the slowest one's speed, and slow down
        /// for those who fall behind. By default they form up only at the goal.
        with_keeping_together(keeps_together: bool);
    }

    /// The checked distance between slots, in world units.
    fn spacing(&self, cell: f64, radius_cells: f64) -> Result<f64> {
        let [least, most] = [cell, MAX_SPACING * cell];
        match self.spacing {
            None => Ok((SPACING_RADII * radius_cells * cell).max(least)),
            Some(spacing) if (least * (1.0 - 1e-9)..=most).contains(&spacing) => Ok(spacing),
            Some(spacing) => {
                let [least, most] = [least, most].map(|limit| limit as f32);
                Err(Error::invalid(format!(
                    "a spacing of {spacing} is not {least} to {most} world units"
                )))
            }
        }
    }
}

/// `members` are distinct indices. An order that is refused changes nothing.
pub(super) fn give(
    agents: &mut Agents,
    world: &View,
    members: &[u32],
    order: &GroupOrder,
    search: &mut Search,
) -> Result<()> {
    let grid = agents.grid;
    let goal = order.to.point().unwrap_or(grid.position(order.to.cell(&grid)?));
    if members.len() > MAX_MEMBERS {
        return Err(Error::limit(format!("a group has at most {MAX_MEMBERS} agents")));
    } else if let Some(heading) = order.heading.filter(|heading| !heading.is_finite()) {
        return Err(Error::invalid(format!("{heading} is not a finite heading")));
    }
    let radius =
        |walker| world.walk(walker).map_or(0.0, |walk| world.layout.fits[walk.rules.body].radius);
    let walkers = members.iter().map(|&index| agents[index].walker);
    let by_width = |a: &Walker, b: &Walker| radius(*a).total_cmp(&radius(*b));
    let Some((narrowest, widest)) = walkers.clone().min_by(by_width).zip(walkers.max_by(by_width))
    else {
        return Ok(());
    };
    let spacing = order.spacing(grid.cell, radius(widest))?;

    let starts = Vec::from_iter(members.iter().map(|&index| agents.position(index)));
    let middle =
        [0, 1, 2].map(|axis| starts.iter().map(|it| it[axis]).sum::<f64>() / starts.len() as f64);
    let routes =
        shared_routes(agents, world, members, [middle, goal], order.keeps_together, search)?;
    let [first_direction, last_direction] = match routes.first() {
        Some((_, route)) if route.len() > 2 => {
            let along = |from: usize, to: usize| {
                Vector::between(grid.position(route[from]), grid.position(route[to]))
            };
            let (last, span) = (route.len() - 1, END_NODES.min(route.len() - 1));
            [along(0, span), along(last - span, last)]
        }
        _ => [Vector::between(middle, goal); 2],
    }
    .map(|it| if it == Vector::ZERO { Vector::of_heading(0.0) } else { it.unit() });
    let facing = order.heading.map_or(last_direction, Vector::of_heading);

    let offsets = slots::lay_out(order.formation, members.len(), spacing as f32, facing);
    let seen_along = |direction: Vector| {
        move |offset: Vector| Vector { x: offset.dot(direction), z: offset.dot(direction.right()) }
    };
    let from = Vec::from_iter(
        starts.iter().map(|&it| Vector::between(middle, it)).map(seen_along(first_direction)),
    );
    let to = Vec::from_iter(offsets.iter().copied().map(seen_along(last_direction)));
    // Slots are fitted for the narrowest member, so that a wide one can't keep the others out.
    let points = slots::fit(&world.walk(narrowest)?, goal, &offsets, spacing)?;
    points.iter().try_for_each(|&point| grid.place_at(point).map(drop))?;

    let half_width = to.iter().map(|it| it.z.abs()).fold(grid.cell as f32, f32::max);
    let width_cells = (2.0 * half_width / grid.cell as f32).ceil() as u8;
    let lengths = Vec::from_iter(routes.iter().map(|(walker, route)| {
        (*walker, (0..route.len()).map(|at| March::stride(&grid, route, at).length()).sum::<f32>())
    }));
    let march =
        agents.marches.add(March { routes, width_cells, keeps_together: order.keeps_together });
    for (&index, slot) in members.iter().zip(slots::assign(&from, &to)) {
        orders::go(agents, world, index, Goal::at(points[slot]))?;
        let length = lengths.iter().find(|it| it.0 == agents[index].walker).map_or(0.0, |it| it.1);
        let (side, cells_left) = (to[slot].z / half_width, length + to[slot].x / grid.cell as f32);
        agents
            .marches
            .join(index, Marcher { march, side, passed: 0, cells_left, facing, speed_limit: None });
    }
    Ok(())
}

/// Finds a route for each walker that several members share, from the member nearest to the middle.
/// A group that keeps together measures progress along these routes, so it gets one even for a
/// walker that only one member has.
fn shared_routes(
    agents: &mut Agents,
    world: &View,
    members: &[u32],
    [middle, goal]: [[f64; 3]; 2],
    keeps_together: bool,
    search: &mut Search,
) -> Result<Vec<(Walker, Vec<Place>)>> {
    let (mut members, mut walkers) = (members.to_vec(), Vec::new());
    members.retain(|&index| agents[index].is_placed);
    members.sort_by_cached_key(|&index| {
        Vector::between(middle, agents.position(index)).length().to_bits()
    });
    let mut users = FastMap::<Walker, u32>::default();
    members.iter().for_each(|&index| *users.entry(agents[index].walker).or_default() += 1);
    members.retain(|&index| keeps_together || users[&agents[index].walker] > 1);
    let (mut routes, mut route) = (Vec::new(), Route::default());
    for &index in &members {
        let (walker, start) = (agents[index].walker, agents[index].place());
        if walkers.len() == MAX_ROUTES || walkers.contains(&walker) {
            continue;
        }
        walkers.push(walker);
        let Some(end) = resolve(&world.walk(walker)?, goal.into())?.found() else { continue };
        let request = Request::new(start, end).with_walker(walker);
        agents.totals.searches += 1;
        if world.plan_route(&request, Effort::WHOLE, search, &mut route)?.0 == Outcome::Found {
            routes.push((walker, route.places().to_vec()));
        }
    }
    Ok(routes)
}
