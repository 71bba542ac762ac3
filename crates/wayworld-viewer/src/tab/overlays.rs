//! Debug overlays around the camera's focus: nodes, portals, a flow field and occupancy.

use wayworld::crowd::Occupant;
use wayworld::search::{FlowField, Goal, InspectedNode, Search, Walker};
use wayworld::space::Place;
use wayworld::{ErrorKind, Result, World};

use crate::frame::{Floats, Frame, LastSent};
use crate::request::{Look, OverlayChoice};
use crate::space::{PageSpace, around};
use crate::throttle::Throttle;

/// How far the overlays extend from the focus, in cells.
const REACH: i32 = 56;
const OCCUPANCY_REACH: f64 = 96.0;
/// How far a flow field spreads past the focus, as a cost in cells.
const FLOW_MARGIN: f64 = 130.0;
/// The highest cost that a flow field spreads to.
const MAX_FLOW: f64 = 400.0;

#[derive(Default)]
pub(super) struct Overlay {
    /// Where the flow field leads, if not to the focus.
    pub(super) goal: Option<Place>,
    pub(super) throttle: Throttle,
    layers: Layers,
}

/// The overlays that are costly to make, with their scratch space.
#[derive(Default)]
struct Layers {
    wanted: OverlayChoice,
    sent_nodes: LastSent,
    sent_portals: LastSent,
    sent_flow: LastSent,
    nodes: Vec<InspectedNode>,
    search: Search,
    field: FlowField,
}

impl Overlay {
    pub(super) fn set(&mut self, wanted: OverlayChoice) {
        self.layers = Layers { wanted, ..Layers::default() };
    }

    /// Where the land is not loaded yet, the page keeps the overlays that it has.
    pub(super) fn write(
        &mut self,
        world: &World,
        space: &PageSpace,
        look: &Look,
        frame: &mut Frame,
    ) -> Result<()> {
        let focus = space.place(look.focus)?;
        if self.layers.wanted.occupancy {
            frame.set_array("occupancy", &occupancy(world, space, focus)?.0);
        }
        match self.throttle.run(|| self.layers.write(world, space, focus, self.goal, frame)) {
            Some(Err(error)) if error.kind() != ErrorKind::NotLoaded => Err(error),
            _ => Ok(()),
        }
    }
}

impl Layers {
    fn write(
        &mut self,
        world: &World,
        space: &PageSpace,
        focus: Place,
        goal: Option<Place>,
        frame: &mut Frame,
    ) -> Result<()> {
        let around = around(&space.grid, focus, REACH);
        let (view, lattice) = (world.view(), space.grid.lattice());
        let distance = |place: Place| lattice.distance(place.column(), focus.column());
        if self.wanted.nodes || self.wanted.flow {
            view.inspect_nodes(Walker::default(), around, &mut self.nodes)?;
            self.nodes.retain(|node| distance(node.place) <= f64::from(REACH));
        }
        if self.wanted.nodes {
            let mut rows = Floats::default();
            for node in &self.nodes {
                rows.add(space.node(node.place)).add([node.exits, node.open_exits].map(f64::from));
                rows.add([if node.is_blocked { -1.0 } else { node.island.into() }]);
            }
            frame.set_array_if_new("nodes", &rows.0, &mut self.sent_nodes);
        }
        if self.wanted.portals {
            let (mut gates, mut rows) = (Vec::new(), Floats::default());
            view.inspect_portals(Walker::default(), around, &mut gates)?;
            gates.as_flattened().iter().for_each(|&place| _ = rows.add(space.node(place)));
            frame.set_array_if_new("portals", &rows.0, &mut self.sent_portals);
        }
        if self.wanted.flow {
            let goal =
                if goal.is_some() { goal } else { space.floor_near(world, space.node(focus))? };
            let Some(goal) = goal else { return Ok(()) };
            let cost = (2.0 * distance(goal) + FLOW_MARGIN).min(MAX_FLOW);
            view.flow_field(
                Walker::default(),
                &Goal::at(goal),
                cost,
                &mut self.search,
                &mut self.field,
            )?;
            frame.set_array_if_new("flow", &self.flow(space).0, &mut self.sent_flow);
        }
        Ok(())
    }

    /// Seven floats for each node in the field: its position, the next one's, and its cost.
    fn flow(&self, space: &PageSpace) -> Floats {
        let mut rows = Floats::default();
        for &InspectedNode { place, .. } in &self.nodes {
            if let Some((next, cost)) = self.field.next(place).zip(self.field.cost(place)) {
                rows.add(space.node(place)).add(space.node(next)).add([cost]);
            }
        }
        rows
    }
}

/// Four floats for each occupant: its node, and 0 for an agent or 1 for one of the game's own.
fn occupancy(world: &World, space: &PageSpace, focus: Place) -> Result<Floats> {
    let (mut found, mut rows) = (Vec::new(), Floats::default());
    world.crowd().occupancy().within(focus, OCCUPANCY_REACH * space.grid.cell(), &mut found)?;
    for (occupant, place) in found {
        rows.add(space.node(place)).add([f64::from(!matches!(occupant, Occupant::Agent(_)))]);
    }
    Ok(rows)
}
