//! Debug overlays of the navigation graph: nodes and their exits, portals and a flow field.

use serde_json::json;
use wayworld::search::{FlowField, Goal, NodeInfo, Search};
use wayworld::{ErrorKind, Result, World};

use super::context::{Notes, Viewpoint};
use super::surface::{places_of, regions_in_reach};
use crate::frame::{Floats, Frame, LastSent};
use crate::request::{OverlayChoice, PagePoint};
use crate::space::{around, bounds, distance};
use crate::throttle::Throttle;
use crate::words::number;

/// The most nodes whose steps or flow are drawn.
const MAX_NODES: usize = 40_000;
/// Growing radii around the focus, in cells, which are tried until nearly `MAX_NODES` are found.
const REACHES: [i32; 3] = [112, 180, 255];
/// The highest cost that a flow field spreads to.
const MAX_FLOW: f64 = 800.0;

#[derive(Default)]
pub(super) struct Overlays {
    /// Where the flow field leads, if not to the focus.
    pub(super) goal: Option<PagePoint>,
    pub(super) throttle: Throttle,
    layers: Layers,
}

/// What was last sent, and scratch space.
#[derive(Default)]
struct Layers {
    sent_nodes: LastSent,
    sent_portals: LastSent,
    sent_flow: LastSent,
    sent_rim: LastSent,
    nodes: Vec<NodeInfo>,
    search: Search,
    field: FlowField,
}

impl Overlays {
    pub(super) fn write(
        &mut self,
        world: &World,
        (at, wanted): (&Viewpoint<'_>, OverlayChoice),
        notes: &mut Notes,
        frame: &mut Frame,
    ) -> Result<()> {
        let (layers, goal) = (&mut self.layers, self.goal);
        let written = self.throttle.run(|| {
            if wanted.portals {
                layers.write_portals(world, at, notes, frame)?;
            }
            if wanted.lattice || wanted.flow {
                layers.write_nodes(world, at, notes, frame)?;
            }
            if wanted.flow { layers.write_flow(world, at, goal, notes, frame) } else { Ok(()) }
        });
        match written {
            Some(Err(error)) if error.kind() == ErrorKind::NotLoaded => {
                notes.insert("flow", "its goal is not loaded yet.".into());
                Ok(())
            }
            written => written.unwrap_or(Ok(())),
        }
    }
}

impl Layers {
    /// Five floats for each node near the focus: its position, its exits and its open exits.
    fn write_nodes(
        &mut self,
        world: &World,
        at: &Viewpoint<'_>,
        notes: &mut Notes,
        frame: &mut Frame,
    ) -> Result<()> {
        let (space, focus) = (at.space, at.space.place(at.look.focus)?);
        let away =
            |node: &NodeInfo| space.grid.lattice().distance(node.place.column(), focus.column());
        let mut radius = 0.0;
        for reach in REACHES {
            world.view().inspect_nodes(
                at.walker,
                around(&space.grid, focus, reach),
                &mut self.nodes,
            )?;
            radius = f64::from(reach) * space.grid.lattice().row_spacing();
            self.nodes.retain(|node| away(node) <= radius);
            if self.nodes.len() > MAX_NODES * 3 / 4 {
                break;
            }
        }
        if self.nodes.len() > MAX_NODES {
            let by_distance = |node: &NodeInfo| away(node).to_bits();
            radius = away(self.nodes.select_nth_unstable_by_key(MAX_NODES, by_distance).1);
            self.nodes.retain(|node| away(node) < radius);
        }
        let mut rows = Floats::default();
        for node in &self.nodes {
            rows.add(space.node(node.place))
                .add([node.exits, node.open_exits].map(|mask| mask.directions().into()));
        }
        frame.set_array_if_new("nodes", &rows.0, &mut self.sent_nodes);

        let (length, middle) = (radius * space.grid.cell(), space.node(focus));
        let is_inside = |column| {
            let [x, _, z] = space.column_middle(column, 0);
            distance([x, middle[1], z], middle) * space.scale[0] <= length
        };
        let is_whole = bounds(world.terrain()).is_some_and(|area| {
            let [[west, north], [east, south]] = [area.min, area.max];
            [[west, north], [west, south], [east, north], [east, south]].into_iter().all(is_inside)
        });
        let rim = json!(
            (!is_whole).then(|| json!({ "middle": middle, "radius": length / space.scale[0] }))
        );
        if self.sent_rim.is_new(&rim) {
            frame.set("rim", rim);
        }
        let note = match is_whole {
            _ if self.nodes.is_empty() => "this body has no loaded node near the focus.".into(),
            true => String::new(),
            false => {
                format!("drawn only in the ring, {} units round the focus.", number(length.round()))
            }
        };
        notes.extend([("lattice", note.clone()), ("flow", note)]);
        Ok(())
    }

    /// Six floats for each portal: its node, and one that it leads to.
    fn write_portals(
        &mut self,
        world: &World,
        at: &Viewpoint<'_>,
        notes: &mut Notes,
        frame: &mut Frame,
    ) -> Result<()> {
        let (mut gates, mut rows) = (Vec::new(), Floats::default());
        for region in regions_in_reach(world, at).0 {
            world.view().inspect_portals(
                at.walker,
                places_of(&at.space.grid, region),
                &mut gates,
            )?;
            gates.retain(|[here, _]| at.look.reaches(at.space.node(*here)));
            gates.as_flattened().iter().for_each(|&place| _ = rows.add(at.space.node(place)));
        }
        let none = "there are none, since no route in reach leaves its 16×16 cells.";
        notes.insert("portals", if rows.0.is_empty() { none } else { "" }.into());
        frame.set_array_if_new("portals", &rows.0, &mut self.sent_portals);
        Ok(())
    }

    /// Seven floats for each node in the field: its position, the next one's, and its cost.
    fn write_flow(
        &mut self,
        world: &World,
        at: &Viewpoint<'_>,
        goal: Option<PagePoint>,
        notes: &mut Notes,
        frame: &mut Frame,
    ) -> Result<()> {
        let (space, view, mut rows) = (at.space, world.view(), Floats::default());
        let floor = space.floor(world, at.walker, goal.unwrap_or(at.look.focus))?;
        if let Some(floor) = floor {
            let lattice = space.grid.lattice();
            let away = |node: &NodeInfo| lattice.distance(node.place.column(), floor.column());
            let cost = (2.0 * self.nodes.iter().map(away).fold(64.0, f64::max)).min(MAX_FLOW);
            view.flow_field(at.walker, &Goal::at(floor), cost, &mut self.search, &mut self.field)?;
            for &NodeInfo { place, .. } in &self.nodes {
                if let Some((next, cost)) = self.field.next(place).zip(self.field.cost(place)) {
                    rows.add(space.node(place)).add(space.node(next)).add([cost]);
                }
            }
        }
        let target = if goal.is_some() { "the last goal" } else { "the focus" };
        let note = match floor {
            None => format!("there is no floor at {target}. Click a goal."),
            Some(_) if rows.0.is_empty() => format!("no node near the focus leads to {target}."),
            Some(_) => format!("to {target}; {}", notes["lattice"]),
        };
        notes.insert("flow", note.strip_suffix("; ").map_or(note.clone(), |it| format!("{it}.")));
        frame.set_array_if_new("flow", &rows.0, &mut self.sent_flow);
        Ok(())
    }
}
