//! How long a route takes a lone agent.

use crate::navigation::graph::Link;
use crate::navigation::search::route::{Route, Used};
use crate::navigation::search::targets::squared_distance;
use crate::navigation::search::view::not_loaded;
use crate::navigation::search::walk::Walk;
use crate::navigation::tables::Lookup;
use crate::{Error, Result};

/// The total costs and times of some moves, at one speed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    /// The seconds that one cell of plain ground takes.
    pub pace: f64,
    /// Costs are in cells.
    pub step_cost: f64,
    pub step_seconds: f64,
    pub link_cost: f64,
    pub link_seconds: f64,
}

impl Timing {
    /// `speed` is in world units a second.
    pub(crate) fn new(walk: &Walk<'_>, speed: f64) -> Result<Self> {
        if !(speed.is_normal() && speed > 0.0) {
            return Err(Error::invalid(format!("a speed of {speed} is not a number above 0")));
        }
        Ok(Self { pace: walk.rules.grid.cell / speed, ..Self::default() })
    }

    pub(crate) fn add_route(&mut self, walk: &Walk<'_>, route: &Route) -> Result<()> {
        let slowness = |place| match walk.locate(place) {
            Lookup::Unloaded(key) => Err(not_loaded(key)),
            found => Ok(found.found().map_or(1.0, |at| f64::from(walk.speed_factor(&at)).recip())),
        };
        let (mut links, before) = (Vec::new(), self.link_cost);
        for usage in &route.usages {
            let [from, to] = [usage.step - 1, usage.step].map(|step| route.places[step]);
            let link = match usage.used {
                Used::Link(id) => walk.view.fixtures.link(id)?,
                Used::Jump | Used::Ladder => {
                    slowness(from)?;
                    let mut ends = walk.links(from).filter(|end| end.there == to);
                    let end = ends.find(|end| Used::of_link(end.id) == usage.used);
                    end.ok_or_else(|| Error::stale("a jump or a ladder of the route is gone"))?.link
                }
                _ => continue,
            };
            self.add_link(walk, &link);
            links.push(usage.step);
        }
        for (_, pair) in
            (1..).zip(route.places.windows(2)).filter(|(step, _)| !links.contains(step))
        {
            let cells = walk.lattice().distance(pair[0].column(), pair[1].column());
            self.step_seconds +=
                cells * self.pace * slowness(pair[0])?.midpoint(slowness(pair[1])?);
        }
        self.step_cost += route.cost - (self.link_cost - before);
        Ok(())
    }

    pub(crate) fn add_link(&mut self, walk: &Walk<'_>, link: &Link) {
        let grid = &walk.rules.grid;
        let cells = squared_distance(grid, link.from(), link.to()).sqrt() / grid.cell;
        self.link_cost += link.cost();
        self.link_seconds += link.seconds().unwrap_or(link.walked_cells(cells) * self.pace);
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.step_seconds + self.link_seconds
    }
}
