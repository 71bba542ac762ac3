//! Questions about lists of requests: which is best, and which an obstacle would cut off.

use super::scratch::Scratch;
use crate::base::error::check_numbers;
use crate::base::space::Place;
use crate::navigation::graph::Obstacle;
use crate::navigation::occluders::Shape;
use crate::navigation::search::driver::Search;
use crate::navigation::search::goal_zones::ZoneTest;
use crate::navigation::search::many_targets::{Effort, LeastCosts};
use crate::navigation::search::points::locate;
use crate::navigation::search::reach::Reach;
use crate::navigation::search::request::{Goal, GoalKind, Request};
use crate::navigation::search::route::{Outcome, Route};
use crate::navigation::search::view::View;
use crate::navigation::tables::Node;
use crate::{Error, Result};

/// The work of finding one request's start, in expansions.
const REQUEST_WORK: u64 = 4;
/// The nodes that are flooded in about the time of finding one route.
const FLOOD_NODES_PER_REQUEST: usize = 256;
/// Extra nodes for a detour through the clusters that an obstacle touches.
const DETOUR_NODES: usize = 1024;

/// Branch and bound: options are searched in order of their lower bounds, until no other could win.
pub(super) fn find_best(
    view: &View,
    options: &[(Request, f64)],
    Scratch { meter, targets, route: tried, .. }: &mut Scratch,
    search: &mut Search,
    route: &mut Route,
) -> Result<Option<usize>> {
    let (mut bounds, cell) = (Vec::with_capacity(options.len()), view.grid().cell);
    for (index, (request, score)) in options.iter().enumerate() {
        check_numbers(&format!("the score of option {index}"), &[*score])?;
        let (walk, score) = (view.walk(request.walker)?, score / cell);
        let Some(start) = meter.loaded(locate(&walk, request.start())?)? else { continue };
        targets.gather(&walk, &request.goal, start.node)?;
        meter.spend(REQUEST_WORK + request.goal.listing_work(&view.grid()))?;
        let costs = LeastCosts::new(walk, start.column());
        let loaded = targets.nodes.iter().map(|&node| costs.to(walk.column(node)));
        let all = loaded.chain(targets.missing.iter().map(|&key| costs.to_region(key)));
        // A closest goal may be met anywhere.
        let anywhere = matches!(request.goal.kind, GoalKind::Closest(_)).then_some(0.0);
        bounds.extend(all.chain(anywhere).reduce(f64::min).map(|least| (least + score, index)));
    }
    bounds.sort_by(|a, b| a.0.total_cmp(&b.0));
    route.reset(route.walker, view.live.stamp());
    let (mut best, mut least_total, mut unknown) = (None, f64::INFINITY, Vec::new());
    for &(bound, index) in &bounds {
        if bound >= least_total {
            break;
        }
        let (request, score) = (&options[index].0, options[index].1 / cell);
        let (outcome, work) = match request.exact {
            true => (view.find_route(request, search, tried)?, search.work()),
            false => view.plan_route(request, Effort::WHOLE, search, tried)?,
        };
        meter.spend(work)?;
        if tried.outcome == Outcome::Found && tried.cost + score < least_total {
            (best, least_total) = (Some(index), tried.cost + score);
            std::mem::swap(route, tried);
        } else if outcome == Outcome::NotLoaded {
            unknown.extend(tried.missing.iter().map(|&key| (bound, key)));
        }
    }
    meter.need(unknown.into_iter().filter(|it| it.0 < least_total).map(|it| it.1)).map(|()| best)
}

pub(super) fn cut_off_by(
    view: &View,
    obstacles: &[Obstacle],
    requests: &[Request],
    Scratch { meter, targets, cut_off, route, .. }: &mut Scratch,
    search: &mut Search,
) -> Result<Vec<usize>> {
    let (grid, mut solids, mut lost) = (view.grid(), Vec::new(), Vec::new());
    let mut shapes = Vec::new();
    for obstacle in obstacles {
        if obstacle.is_baked() {
            return Err(Error::invalid(
                "only an obstacle that can't be stood on or climbed can be tried",
            ));
        }
        shapes.push(Shape::new(obstacle, obstacle.validate(&grid)?.grown(1, 1)));
        solids.extend(obstacle.solids(&grid));
    }
    let mut order = Vec::from_iter(requests.iter().enumerate());
    order.sort_by_key(|(_, Request { walker, .. })| {
        (walker.profile.0, walker.keys.bits(), walker.forces_doors, walker.needs_way_back)
    });
    for of_walker in order.chunk_by(|a, b| a.1.walker == b.1.walker) {
        let walk = view.walk(of_walker[0].1.walker)?;
        let zone_with_lines = |goal: &Goal| -> Result<_> {
            let GoalKind::Zone(..) = goal.kind else { return Ok(None) };
            Ok(ZoneTest::new(walk, &goal.kind, goal.center(&grid)?)?.filter(ZoneTest::has_lines))
        };
        cut_off.place(&walk, &solids, meter)?;
        let max_nodes = FLOOD_NODES_PER_REQUEST * of_walker.len();
        if !cut_off.find_ways_round(&walk, max_nodes + DETOUR_NODES, meter)?
            && !cut_off.spread(&walk, max_nodes, meter)?
        {
            // The way round is long, or there is none. That doesn't matter if no request's route
            // comes near. But a route shows neither the way back nor the line of sight from its
            // end, so such requests always count as near.
            let (bounds, mut is_in_use) = (cut_off.bounds(&walk), false);
            for (_, request) in of_walker {
                if walk.walker.needs_way_back || zone_with_lines(&request.goal)?.is_some() {
                    is_in_use = true;
                    break;
                }
                let (outcome, work) =
                    view.plan_route(&to_goal_itself(request), Effort::WHOLE, search, route)?;
                meter.spend(work)?;
                let is_near = |&place: &Place| bounds.is_some_and(|it| it.contains(place));
                is_in_use = outcome == Outcome::NotLoaded || route.places.iter().any(is_near);
                if is_in_use {
                    break;
                }
            }
            if !is_in_use {
                continue;
            }
            cut_off.spread(&walk, usize::MAX, meter)?;
        }
        for of_goal in of_walker.chunk_by(|a, b| a.1.goal == b.1.goal) {
            let goal = of_goal[0].1.goal.clone().strict();
            targets.gather(&walk, &goal, Node::NOWHERE)?;
            meter.spend(goal.listing_work(&grid) + REQUEST_WORK * of_goal.len() as u64)?;
            let target_count = targets.nodes.len();
            if let Some(zone) = zone_with_lines(&goal)?.map(|zone| zone.with_obstacles(&shapes)) {
                meter.spend(goal.listing_work(&grid))?;
                for node in std::mem::take(&mut targets.nodes) {
                    targets.nodes.extend(zone.contains(walk.place(node))?.then_some(node));
                }
            }
            let is_exposed = cut_off.set_goal(&walk, &targets.nodes, &targets.missing)
                || targets.nodes.len() < target_count;
            for &(index, request) in of_goal {
                let start = meter.loaded(locate(&walk, request.start())?)?;
                let Some(start) = start.filter(|it| cut_off.is_at_risk(&walk, it, is_exposed))
                else {
                    continue;
                };
                if !cut_off.would_lose_route(&walk, &start, &targets.nodes, is_exposed, meter)? {
                    continue;
                }
                let (reach, work) = view.plan_reach(&to_goal_itself(request), search)?;
                meter.spend(work + REQUEST_WORK)?;
                match reach {
                    Reach::Reachable => lost.push(index),
                    Reach::NotLoaded(regions) => meter.need(regions)?,
                    _ => {}
                }
            }
        }
    }
    lost.sort_unstable();
    Ok(lost)
}

/// A fast request that doesn't settle for the closest node.
fn to_goal_itself(request: &Request) -> Request {
    Request { goal: request.goal.clone().strict(), exact: false, ..request.clone() }
}
