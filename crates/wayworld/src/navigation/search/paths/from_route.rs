//! Turns a route over nodes into a path, for the requests that polygons can't answer.

use super::result::Path;
use crate::Result;
use crate::base::space::Place;
use crate::navigation::search::ends::add_given_ends;
use crate::navigation::search::snap::stance;
use crate::navigation::search::waypoints::{is_drop, pull_route};
use crate::navigation::search::{Route, Usage, Used, Walk};

pub(super) fn write(walk: &Walk<'_>, route: &Route, path: &mut Path) -> Result<()> {
    path.missing.extend(route.missing());
    let places = route.places();
    let is_passing =
        |place: Place| walk.locate(place).found().is_some_and(|at| at.slot.is_passing());
    // Each mark spans the places from `first` to its usage's step.
    let mut marks = Vec::from_iter(route.usages.iter().map(|&usage| (usage.step - 1, usage)));
    // A link may have been added on the way over a ledge.
    let is_end = |step: usize| {
        step == 0 || step + 1 == places.len() || route.link_at(step) || route.link_at(step + 1)
    };
    let standing =
        Vec::from_iter((0..places.len()).filter(|&step| !is_passing(places[step]) || is_end(step)));
    for (&first, &step) in standing.iter().zip(standing.iter().skip(1)) {
        let [from, to] = [first, step].map(|step| walk.locate(places[step]).found());
        let is_fall = from.zip(to).is_some_and(|(from, to)| is_drop(walk, &from, &to));
        let is_chute = places[first..=step].iter().any(|&place| is_passing(place));
        if (is_fall || is_chute) && !(first + 1..=step).any(|step| route.link_at(step)) {
            marks
                .iter_mut()
                .filter(|(from, _)| (first..step).contains(from))
                .for_each(|mark| *mark = (first, Usage { step, ..mark.1 }));
            marks.push((first, Usage { step, used: Used::Drop }));
        }
    }
    marks.sort_by_key(|&(first, _)| first);
    let mut kept = Vec::new();
    pull_route(
        walk,
        route,
        marks.iter().map(|&(first, usage)| first..usage.step),
        true,
        &mut |step| kept.push(step),
    )?;
    path.corners.extend(kept.iter().map(|&step| stance(walk, places[step])));
    let is_fixed =
        |step: usize| marks.iter().any(|&(first, usage)| first < step && step <= usage.step);
    let shift = add_given_ends(walk, route, is_fixed, &mut path.corners);
    let corner = |usage: Usage| Usage {
        step: kept.partition_point(|&step| step < usage.step) + shift,
        ..usage
    };
    path.usages.extend(marks.iter().map(|&(_, usage)| corner(usage)));
    Ok(())
}
