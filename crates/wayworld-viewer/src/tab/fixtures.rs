//! Shows the doors, obstacles and links that have been added to the level.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use wayworld::graph::{Link, LinkKind, Obstacle, ObstacleId, Volume};
use wayworld::terrain::convex_hull;
use wayworld::{LiveState, World};

use super::context::Viewpoint;
use crate::frame::{Floats, Frame, LastSent};
use crate::space::PageSpace;
use crate::throttle::Throttle;

/// The most doors that are sent, and likewise links and obstacles.
const MAX_SHOWN: usize = 4096;
const CYLINDER_SIDES: u8 = 24;

#[derive(Default)]
pub(super) struct Fixtures {
    pub(super) throttle: Throttle,
    sent_doors: LastSent,
    sent_links: LastSent,
    sent_obstacles: LastSent,
    /// The obstacles whose shapes the page has.
    shapes: BTreeSet<ObstacleId>,
}

impl Fixtures {
    pub(super) fn write(&mut self, world: &World, at: &Viewpoint<'_>, frame: &mut Frame) {
        let mut throttle = std::mem::take(&mut self.throttle);
        throttle.run(|| {
            let state = world.live_state();
            frame.set_if_new("doors", doors(&state, at), &mut self.sent_doors);
            frame.set_if_new("links", links(&state, at), &mut self.sent_links);
            self.write_obstacles(&state, at, frame);
        });
        self.throttle = throttle;
    }

    fn write_obstacles(&mut self, state: &LiveState, at: &Viewpoint<'_>, frame: &mut Frame) {
        let position = |obstacle: &Obstacle| at.space.local(obstacle.transform().position);
        let near = state.obstacles().filter(|(_, obstacle)| at.look.reaches(position(obstacle)));
        let (known, mut list) = (std::mem::take(&mut self.shapes), Vec::new());
        for (id, obstacle) in near.take(MAX_SHOWN) {
            if !known.contains(&id) {
                let shape = json!({ "id": id, "corners": frame.array(&corners(obstacle).0) });
                frame.push("shapes", shape);
            }
            self.shapes.insert(id);
            let transform = obstacle.transform();
            list.push(json!({
                "id": id,
                "position": position(obstacle),
                "rotation": transform.rotation,
                "scale": ([0, 1, 2].map(|i| transform.scale[i] / at.space.scale[i])),
                "isWalkable": obstacle.is_walkable(),
                "isClimbable": obstacle.is_climbable(),
            }));
        }
        frame.set_if_new("obstacles", list.into(), &mut self.sent_obstacles);
    }
}

fn doors(state: &LiveState, at: &Viewpoint<'_>) -> Value {
    let parts = state.doors().flat_map(|(id, door)| {
        door.volumes().iter().map(move |&volume| (id, door.state(), volume))
    });
    let near = parts.filter(|&(_, _, volume)| at.look.reaches(at.space.node(volume.min())));
    let describe =
        |(id, state, volume)| json!({ "id": id, "state": state, "box": slab(volume, at) });
    near.take(MAX_SHOWN).map(describe).collect()
}

/// The least and the greatest corner of the box that stands for a door.
pub(super) fn slab(places: Volume, at: &Viewpoint<'_>) -> [[f64; 3]; 2] {
    let ([a, b], space) = ([places.min(), places.max()].map(|it| at.space.node(it)), at.space);
    let (cell, height) = (space.grid.cell() / space.scale[0], at.body.height() / space.scale[1]);
    // A door that is one cell thick is drawn thinner, so that its orientation shows.
    let [width, depth] = [places.max().x - places.min().x, places.max().z - places.min().z];
    let [x, z] =
        [width < depth, depth < width].map(|is_thin| cell * if is_thin { 0.25 } else { 0.5 });
    // A door's volume may begin a step below its floor.
    let step = at.body.climb().max(space.grid.cell()) / space.scale[1];
    let top = b[1].max(a[1].midpoint(b[1]).min(a[1] + step) + height);
    [[a[0].min(b[0]) - x, a[1], a[2] - z], [a[0].max(b[0]) + x, top, b[2] + z]]
}

fn links(state: &LiveState, at: &Viewpoint<'_>) -> Value {
    let is_near = |link: &Link| {
        [link.from(), link.to()].iter().any(|&end| at.look.reaches(at.space.node(end)))
    };
    let near = state.links().map(|(_, link)| link).filter(is_near);
    near.take(MAX_SHOWN).map(|link| describe_link(at.space, &link)).collect()
}

pub(super) fn describe_link(space: &PageSpace, link: &Link) -> Value {
    let kind = match link.kind() {
        LinkKind::Jump => "jump",
        LinkKind::Ladder => "ladder",
        _ => "other",
    };
    let shaft = link.shaft().map(|column| space.node(column.at(link.from().y)));
    let [from, to] = [link.from(), link.to()].map(|end| space.node(end));
    json!({ "kind": kind, "from": from, "to": to, "shaft": shaft, "isTwoWay": link.is_two_way() })
}

/// An obstacle's shape, in the form that saves hold.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Shape {
    Cuboid { size: [f64; 3] },
    Cylinder { radius: f64, height: f64 },
    Convex { points: Vec<[f64; 3]> },
    Mesh { vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]> },
}

/// Three corners for each triangle of an obstacle, before its transform.
fn corners(obstacle: &Obstacle) -> Floats {
    let hull = |points: Vec<[f64; 3]>| (convex_hull(&points), points);
    let prism = |outline: Vec<[f64; 2]>, height: f64| {
        let ends = |[x, z]: [f64; 2]| [-height / 2.0, height / 2.0].map(|y| [x, y, z]);
        hull(outline.into_iter().flat_map(ends).collect())
    };
    let (triangles, points) = match Shape::deserialize(&json!(obstacle)["shape"]) {
        Ok(Shape::Cuboid { size: [width, height, depth] }) => {
            let [x, z] = [width / 2.0, depth / 2.0];
            prism(vec![[x, z], [x, -z], [-x, z], [-x, -z]], height)
        }
        Ok(Shape::Cylinder { radius, height }) => {
            let angle = |side| std::f64::consts::TAU * f64::from(side) / f64::from(CYLINDER_SIDES);
            let outline = (0..CYLINDER_SIDES).map(angle).map(|it| [it.cos(), it.sin()]);
            prism(outline.map(|corner| corner.map(|v| v * radius)).collect(), height)
        }
        Ok(Shape::Convex { points }) => hull(points),
        Ok(Shape::Mesh { vertices, triangles }) => (triangles, vertices),
        Err(_) => Default::default(),
    };
    let mut corners = Floats::default();
    triangles.as_flattened().iter().for_each(|&index| _ = corners.add(points[index as usize]));
    corners
}
