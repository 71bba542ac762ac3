//! What searches see of the land around the camera's focus.

use wayworld::crowd::Occupant;
use wayworld::search::{FlowField, Goal, InspectedNode, Search, Walker};
use wayworld::space::Place;
use wayworld::{Result, World};

use crate::frame::{Floats, Frame, Sent};
use crate::pace::Pace;
use crate::request::{Look, Overlays};
use crate::space::{Space, around};

/// In cells from the focus.
const REACH: i32 = 56;
const OCCUPANCY_REACH: f64 = 96.0;
/// The cost in cells that a flow field spreads past the focus, and at most.
const FLOW_MARGIN: f64 = 130.0;
const MAX_FLOW: f64 = 400.0;

#[derive(Default)]
pub(super) struct Overlay {
    /// Where the flow field leads, if not to the focus.
    pub(super) goal: Option<Place>,
    pub(super) pace: Pace,
    layers: Layers,
}

#[derive(Default)]
struct Layers {
    wanted: Overlays,
    /// Of the nodes, the portals and the flow.
    sent: [Sent; 3],
    nodes: Vec<InspectedNode>,
    search: Search,
    field: FlowField,
}

impl Overlay {
    pub(super) fn set(&mut self, wanted: Overlays) {
        self.layers = Layers { wanted, ..Layers::default() };
    }

    /// An overlay of land that is out of range or not loaded is left as it was.
    pub(super) fn write(&mut self, world: &World, space: &Space, look: &Look, frame: &mut Frame) {
        let Ok(focus) = space.place(look.focus) else { return };
        self.pace.run(|| _ = self.layers.write(world, space, focus, self.goal, frame));
        if self.layers.wanted.occupancy
            && let Ok(rows) = occupancy(world, space, focus)
        {
            frame.set_array("occupancy", &rows.0);
        }
    }
}

impl Layers {
    fn write(
        &mut self,
        world: &World,
        space: &Space,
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
            self.send(0, "nodes", &rows, frame);
        }
        if self.wanted.portals {
            let (mut gates, mut rows) = (Vec::new(), Floats::default());
            view.inspect_portals(Walker::default(), around, &mut gates)?;
            gates.as_flattened().iter().for_each(|&place| _ = rows.add(space.node(place)));
            self.send(1, "portals", &rows, frame);
        }
        if self.wanted.flow {
            let goal = goal.map_or_else(|| space.floor(world, space.node(focus)), Ok)?;
            let cost = (2.0 * distance(goal) + FLOW_MARGIN).min(MAX_FLOW);
            view.flow_field(
                Walker::default(),
                &Goal::at(goal),
                cost,
                &mut self.search,
                &mut self.field,
            )?;
            self.send(2, "flow", &self.flow(space), frame);
        }
        Ok(())
    }

    /// Seven floats for each node in the field: its position, the next one's, and its cost.
    fn flow(&self, space: &Space) -> Floats {
        let mut rows = Floats::default();
        for &InspectedNode { place, .. } in &self.nodes {
            if let Some((next, cost)) = self.field.next(place).zip(self.field.cost(place)) {
                rows.add(space.node(place)).add(space.node(next)).add([cost]);
            }
        }
        rows
    }

    fn send(&mut self, layer: usize, key: &str, rows: &Floats, frame: &mut Frame) {
        if self.sent[layer].is_new(&rows.0) {
            frame.set_array(key, &rows.0);
        }
    }
}

/// Four floats for each occupant: its node, and 0 for an agent or 1 for one of the game's own.
fn occupancy(world: &World, space: &Space, focus: Place) -> Result<Floats> {
    let (mut found, mut rows) = (Vec::new(), Floats::default());
    world.crowd().occupancy().within(focus, OCCUPANCY_REACH * space.grid.cell(), &mut found)?;
    for (occupant, place) in found {
        rows.add(space.node(place)).add([f64::from(!matches!(occupant, Occupant::Agent(_)))]);
    }
    Ok(rows)
}
