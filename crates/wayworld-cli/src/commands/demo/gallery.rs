//! What the demo's picture shows besides the land.

use std::collections::BTreeSet;

use wayworld::crowd::AgentView;
use wayworld::terrain::Area;
use wayworld::{Result, World};

use crate::picture::{Dot, RouteLine};

const SHOWN: usize = 6;
/// How many agents' routes are considered for the picture.
const CANDIDATES: usize = 4096;
/// Overlap between routes is measured on a grid of squares with this side, in world units.
const SQUARE: f64 = 32.0;

pub(super) struct Gallery {
    candidates: Vec<RouteLine>,
}

impl Gallery {
    /// Collects the remaining route of each agent, as candidates to draw.
    pub(super) fn of(world: &World) -> Self {
        let grid = world.view().grid();
        let route = |agent: AgentView<'_>| RouteLine {
            nodes: [agent.place()]
                .into_iter()
                .chain(agent.path())
                .map(|place| grid.position(place))
                .collect(),
            waypoints: Vec::new(),
        };
        Self { candidates: world.crowd().agents().take(CANDIDATES).map(route).collect() }
    }

    /// Picks routes greedily, so that they cover much ground and overlap little.
    pub(super) fn routes(&self) -> Vec<RouteLine> {
        let square = |&[x, _, z]: &[f64; 3]| [x, z].map(|v| (v / SQUARE) as i32);
        let squares = |route: &RouteLine| BTreeSet::from_iter(route.nodes.iter().map(square));
        let candidates =
            Vec::from_iter(self.candidates.iter().map(|route| (route, squares(route))));
        let (mut shown, mut taken) = (Vec::new(), BTreeSet::new());
        while shown.len() < SHOWN {
            let worth = |squares: &BTreeSet<_>| {
                squares.iter().map(|at| if taken.contains(at) { -4 } else { 1 }).sum::<i32>()
            };
            let best = candidates.iter().max_by_key(|(_, squares)| worth(squares));
            let Some((route, squares)) = best.filter(|(_, squares)| worth(squares) > 0) else {
                break;
            };
            shown.push(RouteLine::clone(route));
            taken.extend(squares.iter().copied());
        }
        shown
    }
}

/// A dot for each prop in `area`, and then one for each agent.
pub(super) fn dots(world: &World, area: Area) -> Result<Vec<Dot>> {
    let mut dots = Vec::new();
    if let Some(scatter) = world.props().map(|props| props.scatter()) {
        for instance in scatter.place(world.terrain(), area)? {
            let layer = scatter.layer_of(instance.id()).map_or("", |layer| layer.name());
            let (radius, color) = match layer {
                _ if layer.contains("fence") => (0.7, [110, 78, 50]),
                _ if layer.contains("rock") => (0.9, [130, 130, 128]),
                _ if layer.contains("bush") => (0.9, [74, 124, 56]),
                _ => (1.9, [44, 98, 52]),
            };
            dots.push(Dot { position: instance.voxel().map(f64::from), radius, color });
        }
    }
    let agent = |agent: AgentView<'_>| Dot {
        position: agent.pose(1.0).position,
        radius: 0.9,
        color: [255, 244, 214],
    };
    dots.extend(world.crowd().agents().map(agent));
    Ok(dots)
}
