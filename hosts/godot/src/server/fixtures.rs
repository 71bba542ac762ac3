//! Doors, links, obstacles and watchers. Each `place_` call takes the node's handle, brings the
//! world up to date with the node, and gives the handle to keep.

use std::collections::BTreeSet;

use godot::prelude::*;
use wayworld::Result;
use wayworld::graph::{Door, DoorId, DoorState, Link, LinkId, LinkKind, Obstacle, ObstacleId};
use wayworld::space::{Grid, Place, Transform};
use wayworld::terrain::convex_hull;
use wayworld::world::{Watch, WatcherId};

use super::WayworldServer;
use super::session::{Session, agent_id};
use crate::convert::{choice, field, invalid};
use crate::space::{Point, Space, decompose, point_of, vector_of};

/// In the order of the scripts' enums.
const DOOR_STATES: [DoorState; 3] = [DoorState::Open, DoorState::Closed, DoorState::Locked];
const LINK_KINDS: [LinkKind; 5] =
    [LinkKind::Custom(0), LinkKind::Jump, LinkKind::Ladder, LinkKind::Lift, LinkKind::Teleport];

/// The most tiles along a side of a 2D door.
const MAX_DOOR_TILES: f32 = 64.0;
/// A 2D shape is shrunk by this, so that one which exactly fills some tiles touches no others.
const TILE_INSET: f32 = 0.99;
/// The most points that `Obstacle::convex` takes.
const MAX_HULL_POINTS: usize = 256;

/// A door on the tiles under a rectangle, which on an isometric map is a parallelogram.
fn door_on_tiles(size: Vector3, placement: Transform3D, grid: Grid) -> Result<Door> {
    let sides = [placement.basis.col_a() * size.x, placement.basis.col_c() * size.z];
    if sides.iter().any(|side| side.length() > MAX_DOOR_TILES) {
        return Err(invalid(format!("a door is at most {MAX_DOOR_TILES} tiles wide")));
    }
    let [across, along] = sides.map(|side| {
        let steps = (side.length() * 4.0).ceil().max(1.0);
        let offset = |step| side * TILE_INSET * (step as f32 / steps - 0.5);
        Vec::from_iter((0..=steps as u32).map(offset))
    });
    let points = across.iter().flat_map(|&a| along.iter().map(move |&b| placement.origin + a + b));
    let tile = |point: Vector3| grid.place_at([point.x.into(), 0.0, point.z.into()]);
    let (middle, tiles) = (tile(placement.origin)?, points.map(tile));
    Ok(tiles.collect::<Result<BTreeSet<Place>>>()?.into_iter().fold(Door::at(middle), Door::and))
}

/// A door that is the box round a node's, which is larger only if the node is sheared.
fn door_in_box(size: Vector3, placement: Transform3D, grid: Grid) -> Result<Door> {
    let flat = || invalid("a door's size and scale can't be 0");
    // A box is its own mirror image.
    let flip = Vector3::new(placement.basis.determinant().signum(), 1.0, 1.0);
    let (size, transform) = match decompose(placement.scaled_local(flip)) {
        Some(transform) => (size, transform),
        None => {
            let basis = placement.basis;
            let mut edges =
                [basis.col_a() * size.x, basis.col_b() * size.y, basis.col_c() * size.z];
            // The box lies along the largest face, so that a thin door stays thin.
            edges.sort_by(|a, b| b.length().total_cmp(&a.length()));
            let along = edges[0].try_normalized().ok_or_else(flat)?;
            let through = along.cross(edges[1]).try_normalized().ok_or_else(flat)?;
            let axes = [along, through.cross(along), through];
            let size = axes.map(|axis| edges.iter().map(|edge| edge.dot(axis).abs()).sum());
            let square = Transform3D::from_cols(axes[0], axes[1], axes[2], placement.origin);
            (Vector3::from_array(size), decompose(square).ok_or_else(flat)?)
        }
    };
    Door::at([point_of(size / -2.0), point_of(size / 2.0)]).placed(&transform, &grid)
}

/// An obstacle from the `points` of a hull or, if it `is_concave`, of triangles. In 2D they are an
/// outline.
pub(super) fn obstacle_of(space: &Space, settings: &VarDictionary) -> Result<Obstacle> {
    let mut points = Space::any_vectors(&field(settings, "points")?)?;
    let placement = space.placement(&field(settings, "transform")?)?;
    if space.is_2d {
        let wall = Vector3::UP * 3.0 / placement.basis.col_b().length();
        points = points.iter().flat_map(|&it| [it * TILE_INSET, it * TILE_INSET + wall]).collect();
    }
    // While the shape stays the same, a move is cheap.
    let transform = decompose(placement).unwrap_or_else(|| {
        points.iter_mut().for_each(|point| *point = placement.basis * *point);
        Transform::at(point_of(placement.origin))
    });
    let mut points = Vec::from_iter(points.into_iter().map(point_of));
    let obstacle = if field(settings, "is_concave")? {
        let triangles = (0..points.len() as u32 / 3).map(|face| [0, 2, 1].map(|at| 3 * face + at));
        Obstacle::mesh(points, triangles)
    } else {
        points.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        points.dedup();
        if points.len() > MAX_HULL_POINTS {
            let triangles = convex_hull(&points);
            Obstacle::mesh(points, triangles)
        } else {
            Obstacle::convex(points)
        }
    };
    Ok(obstacle.with_transform(transform))
}

impl Session {
    fn door_of(&mut self, space: &Space, settings: &VarDictionary) -> Result<Door> {
        let size = Space::any_vector(&field(settings, "size")?)?;
        let placement = space.placement(&field(settings, "transform")?)?;
        let door = if space.is_2d {
            door_on_tiles(size, placement, self.world.grid())?
        } else {
            door_in_box(size, placement, self.world.grid())?
        };
        let keys = self.names.keys(&field(settings, "keys")?)?;
        let state = match choice(&DOOR_STATES, settings, "state")? {
            // Everyone holds all of no keys.
            DoorState::Locked if keys.bits() == 0 => DoorState::Closed,
            state => state,
        };
        Ok(door.needs(keys).with_state(state))
    }

    /// The floor under a link's end. Where there is none, or it is not loaded, the link dangles.
    fn link_end(&mut self, space: &Space, point: Point, present: Option<Place>) -> Result<Place> {
        let (walker, own) = (self.walker(space, &None)?, self.world.grid().place_at(point)?);
        Ok(match self.world.snap(walker, point) {
            Ok(floor) => floor.unwrap_or(own),
            Err(_) => present.filter(|end| end.column() == own.column()).unwrap_or(own),
        })
    }

    fn link_of(
        &mut self,
        space: &Space,
        fields: &VarDictionary,
        old: Option<Link>,
    ) -> Result<Link> {
        let start = space.point(&field(fields, "start")?)?;
        let end = space.point(&field(fields, "end")?)?;
        let length = f64::from(vector_of(start).distance_to(vector_of(end)));
        let cost = field::<f64>(fields, "enter_cost")? / space.unit()
            + field::<f64>(fields, "travel_cost")? * length;
        let from = self.link_end(space, start, old.map(|link| link.from()))?;
        let to = self.link_end(space, end, old.map(|link| link.to()))?;
        // Whole cells, so that rounding in a transform makes no new link.
        let link = Link::new(choice(&LINK_KINDS, fields, "kind")?, from, to)
            .with_cost((cost / self.world.grid().cell()).round().max(1.0))
            .with_two_way(field(fields, "is_two_way")?)
            .with_finish_by_game(field(fields, "waits_for_game")?);
        let seconds: f64 = field(fields, "seconds")?;
        Ok(if seconds > 0.0 { link.with_seconds(seconds) } else { link })
    }

    fn handles(&self, kind: &str) -> Vec<u64> {
        let land = || self.world.live_state();
        match kind {
            "agent" => self.world.crowd().agents().map(|agent| agent.id().to_bits()).collect(),
            "door" => land().doors().map(|(id, _)| id.to_bits()).collect(),
            "link" => land().links().map(|(id, _)| id.to_bits()).collect(),
            "obstacle" => land().obstacles().map(|(id, _)| id.to_bits()).collect(),
            "watcher" => self.world.watchers().map(|(id, _)| id.to_bits()).collect(),
            _ => Vec::new(),
        }
    }

    fn remove(&mut self, kind: &str, handle: i64) -> Result<()> {
        let bits = handle.cast_unsigned();
        match kind {
            "agent" => {
                self.pilots.remove(&handle);
                self.world.despawn(agent_id(handle))
            }
            "door" => self.world.remove_door(DoorId::from_bits(bits)),
            "link" => self.world.remove_link(LinkId::from_bits(bits)),
            "obstacle" => self.world.remove_obstacle(ObstacleId::from_bits(bits)),
            "watcher" => self.world.unwatch(WatcherId::from_bits(bits)),
            _ => Err(invalid(format!("there is no kind of handle named `{kind}`"))),
        }
    }
}

impl WayworldServer {
    /// Gives the handle that `work` does, or shows its error under the node's path.
    fn place(
        &mut self,
        node: &Gd<Node>,
        work: impl FnOnce(&mut Session, &Space) -> Result<u64>,
    ) -> i64 {
        self.handle(|session, space| work(session, space).map_err(|it| it.within(node.get_path())))
    }
}

#[godot_api(secondary)]
impl WayworldServer {
    /// Adds, moves, opens or shuts a door. After an error, the old one stays.
    #[func]
    fn place_door(&mut self, handle: i64, node: Gd<Node>, settings: VarDictionary) -> i64 {
        self.place(&node, |session, space| {
            let (id, door) =
                (DoorId::from_bits(handle.cast_unsigned()), session.door_of(space, &settings)?);
            let old = session.world.door(id).ok();
            if old.as_ref().is_some_and(|old| old.clone().with_state(door.state()) == door) {
                return session.world.set_door(id, door.state()).map(|()| id.to_bits());
            }
            let new = session.world.add_door(door)?;
            old.map(|_| session.world.remove_door(id)).transpose()?;
            Ok(new.to_bits())
        })
    }

    /// Adds or changes a link.
    #[func]
    fn place_link(&mut self, handle: i64, node: Gd<Node>, settings: VarDictionary) -> i64 {
        self.place(&node, |session, space| {
            let id = LinkId::from_bits(handle.cast_unsigned());
            let old = session.world.link(id).ok();
            let link = session.link_of(space, &settings, old)?;
            if old == Some(link) {
                return Ok(id.to_bits());
            }
            let new = session.world.add_link(link)?;
            old.map(|_| session.world.remove_link(id)).transpose()?;
            Ok(new.to_bits())
        })
    }

    /// Adds, moves or changes an obstacle.
    #[func]
    fn place_obstacle(&mut self, handle: i64, node: Gd<Node>, settings: VarDictionary) -> i64 {
        self.place(&node, |session, space| {
            let id = ObstacleId::from_bits(handle.cast_unsigned());
            let obstacle =
                obstacle_of(space, &settings)?.with_walkable(field(&settings, "is_walkable")?);
            let (to, old) = (obstacle.transform(), session.world.obstacle(id).ok().cloned());
            if old.as_ref() == Some(&obstacle) {
                return Ok(id.to_bits());
            }
            if old.clone().is_some_and(|old| old.with_transform(to) == obstacle) {
                return session.world.move_obstacle(id, to).map(|()| id.to_bits());
            }
            let new = session.world.add_obstacle(obstacle)?;
            old.map(|_| session.world.remove_obstacle(id)).transpose()?;
            Ok(new.to_bits())
        })
    }

    /// Adds or moves a point round which the level is kept in memory.
    #[func]
    fn place_watcher(
        &mut self,
        handle: i64,
        node: Gd<Node>,
        position: Variant,
        radius: f64,
    ) -> i64 {
        self.place(&node, |session, space| {
            let id = WatcherId::from_bits(handle.cast_unsigned());
            let watch =
                Watch::Focus(space.point(&position)?, (radius / space.unit()).ceil() as u32);
            if session.world.watchers().any(|(known, _)| known == id) {
                return session.world.set_watch(id, watch).map(|()| id.to_bits());
            }
            session.world.watch(watch).map(WatcherId::to_bits)
        })
    }

    /// The handles of every `agent`, `door`, `link`, `obstacle` or `watcher`.
    #[func]
    fn get_handles(&mut self, kind: String) -> PackedInt64Array {
        let handles = self.with(|session, _| Ok(session.handles(&kind))).unwrap_or_default();
        handles.into_iter().map(u64::cast_signed).collect()
    }

    /// Removes things of one of those kinds.
    #[func]
    fn remove(&mut self, kind: String, handles: PackedInt64Array) {
        for &handle in handles.as_slice() {
            self.with(|session, _| session.remove(&kind, handle));
        }
    }
}
