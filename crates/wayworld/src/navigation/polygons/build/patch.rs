//! A copy of the nodes in and around a tile, with the steps between them.
//!
//! A node is *open* if a body may stand on it. Two open nodes are *joined* if a step leads each
//! way and their free pixels meet. Polygons cover what is joined, and every other step becomes a
//! hop. All free pixels of a node lead to where a body stands on it, so polygons connect what the
//! nodes connect. Neighbouring tiles read the same nodes along their border, and so agree on it.

use std::ops::Range;

use super::classes::{Class, ClassId, Classes};
use super::ground::Ground;
use crate::base::space::{CHUNK_SIDE, Column, Direction, Lattice, Place, SHORT_DIRECTIONS, Volume};
use crate::navigation::bake::Width;
use crate::navigation::graph::{BodyGraph, Moves, Room, Spot, Stack, StackIndex};
use crate::navigation::polygons::frame::{Frame, Pixel, TILE_SIDE, TileKey, TilePoint};
use crate::navigation::polygons::tile::NONE;
use crate::navigation::tables::Tier;

/// How many columns around a tile affect it: one for the cells that its border cuts, one for their
/// neighbours, and one for the nodes that trim those.
pub(in crate::navigation::polygons) const MARGIN: i32 = 3;
const SIDE: i32 = TILE_SIDE + 2 * MARGIN;
const MAX_SIDES: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Open,
    /// Closed by a block or an obstacle.
    Sealed,
    /// At the lip or foot of a ledge, where the body may pass but can't stand.
    Passing,
}

#[derive(Clone, Copy)]
pub(super) struct PatchNode {
    pub place: Place,
    pub class: ClassId,
    /// Its free pixels.
    room: Room,
    /// The room before trimming, which decides where a body stands.
    baked_room: Room,
    pub state: State,
    /// Its column has other nodes.
    pub is_stacked: bool,
    /// A bit for each side on which it has a step that is not blocked.
    pub exits: u8,
    /// A bit for each side on which it is joined.
    pub joined: u8,
    /// For each side, the node that the baked step leads to, or [`NONE`].
    pub steps: [u32; MAX_SIDES],
}

pub(super) struct Patch {
    pub frame: Frame,
    /// Row by row, and in each column from the top down.
    pub nodes: Vec<PatchNode>,
    /// Where each column starts in `nodes`, and one more for the end.
    starts: Vec<u32>,
    first_column: Column,
    pub first_pixel: Pixel,
    /// The tile's size in pixels.
    size: [i32; 2],
    /// The sides of a cell: 4 or 6.
    pub sides: usize,
    pub has_stacked_floors: bool,
    /// No block, door, obstacle or paint affects the patch.
    pub is_bare: bool,
}

/// A stack that the patch overlaps.
struct Source<'a> {
    graph: &'a BodyGraph,
    index: StackIndex,
    stack: &'a Stack,
    has_paint: bool,
}

pub(super) fn direction_of(side: usize) -> Direction {
    Direction(2 * side as u8)
}

impl Patch {
    pub(super) fn window(key: TileKey) -> Volume {
        Frame::columns(key).grown(MARGIN, 0)
    }

    pub(super) fn new(
        ground: &Ground<'_>,
        frame: Frame,
        key: TileKey,
        classes: &mut Classes,
    ) -> Self {
        let (first_pixel, end) = (frame.first_pixel(key), frame.first_pixel(key.map(|v| v + 1)));
        let mut patch = Self {
            frame,
            nodes: Vec::with_capacity((SIDE * SIDE) as usize),
            starts: Vec::with_capacity((SIDE * SIDE) as usize + 1),
            first_column: Self::window(key).min().column(),
            first_pixel,
            size: [0, 1].map(|axis| (end[axis] - first_pixel[axis]) as i32),
            sides: frame.lattice().direction_count() as usize / 2,
            has_stacked_floors: false,
            is_bare: true,
        };
        patch.gather(ground, classes);
        patch.find_steps();
        patch.trim(ground.world.layout.fits[ground.world.rules.body].width);
        patch.drop_stray_pixels();
        patch.join();
        patch
    }

    /// Copies the nodes. Their `steps` hold the floors that they lead to, until `find_steps` runs.
    fn gather(&mut self, ground: &Ground<'_>, classes: &mut Classes) {
        let Column { x: first_x, z: first_z } = self.first_column;
        let (mut row_of_stacks, mut last_class) = (Vec::new(), None);
        for z in first_z..first_z + SIDE {
            if z == first_z || z % CHUNK_SIDE == 0 {
                let chunks = first_x >> 4..=(first_x + SIDE - 1) >> 4;
                row_of_stacks = chunks.map(|x| sources(ground, Column::new(x << 4, z))).collect();
            }
            for x in first_x..first_x + SIDE {
                let start = self.nodes.len();
                self.starts.push(start as u32);
                for source in &row_of_stacks[((x >> 4) - (first_x >> 4)) as usize] {
                    for slot in source.stack.column(((z & 15) << 4 | x & 15) as u8) {
                        let Some((mut node, class)) =
                            self.read(ground, source, slot, Column::new(x, z), classes)
                        else {
                            continue;
                        };
                        let known = last_class.filter(|&(last, _)| last == class);
                        node.class = last_class
                            .insert(known.unwrap_or_else(|| (class, classes.id(class))))
                            .1;
                        self.nodes.push(node);
                    }
                }
                if self.nodes.len() > start + 1 {
                    self.has_stacked_floors = true;
                    self.nodes[start..].iter_mut().for_each(|node| node.is_stacked = true);
                }
            }
        }
        self.starts.push(self.nodes.len() as u32);
    }

    #[inline(always)]
    fn read(
        &mut self,
        ground: &Ground<'_>,
        &Source { graph, index, stack, has_paint }: &Source<'_>,
        at: u16,
        column: Column,
        classes: &mut Classes,
    ) -> Option<(PatchNode, Class)> {
        let (slot, world) = (stack.slots[usize::from(at)], ground.world);
        let (place, mut class) = (
            column.at(slot.floor),
            Class {
                weight: world.rules.weight(slot.kind),
                wetness: world.rules.wetness(slot.kind),
                zone: 0,
            },
        );
        if slot.is_ghost() || class.weight == 0 {
            return None;
        }
        let (mut state, mut exits) =
            (if slot.is_passing() { State::Passing } else { State::Open }, slot.exits());
        if ground.tier == Tier::Live && (stack.is_marked() || has_paint) {
            let (flags, bare) = (stack.word(at), class);
            if flags.is_near_door() {
                class.zone = classes
                    .zone(world.fixtures.barriers_at(world.rules.body, place).cloned().collect());
            }
            if has_paint {
                class.weight =
                    (f64::from(class.weight) * world.fixtures.paint_at(place) + 0.5) as u16;
            }
            self.is_bare &= class == bare && flags.blocked() == 0 && !flags.is_sealed();
            (state, exits) =
                (if flags.is_sealed() { State::Sealed } else { state }, exits & !flags.blocked());
        }
        let room = match stack.room(at) {
            _ if !self.frame.is_sampled => Room::ALL,
            room if room != Room::ALL && self.sides == MAX_SIDES => {
                self.frame.within_hexagon(column, room)
            }
            room => room,
        };
        let (steps, class_id) = ([NONE; MAX_SIDES], ClassId::default());
        let mut node = PatchNode {
            place,
            class: class_id,
            room,
            baked_room: room,
            state,
            is_stacked: false,
            exits: 0,
            joined: 0,
            steps,
        };
        let moves = Moves::of(self.frame.lattice());
        for direction in Direction::each(slot.exits() & SHORT_DIRECTIONS) {
            let step = moves.get(slot.cell, direction);
            let end = match step.stack == 0 && !slot.is_sheeted() {
                true => stack.slots[usize::from(step.cell)],
                false => graph.slot(graph.follow(Spot { stack: index, slot: at }, direction)),
            };
            // No floor is this far from the origin, so none becomes `NONE`.
            node.steps[direction.index() / 2] = (end.floor ^ i32::MIN) as u32;
            node.exits |= u8::from(exits & direction.bit() != 0) << (direction.0 / 2);
        }
        Some((node, class))
    }

    /// Replaces the floor in each entry of `steps` with the index of the node there.
    fn find_steps(&mut self) {
        let offsets = [0, 1].map(|row| {
            std::array::from_fn::<_, MAX_SIDES, _>(|side| {
                self.frame.lattice().offset(row, direction_of(side % self.sides))
            })
        });
        for index in 0..self.nodes.len() {
            let PatchNode { place, mut steps, .. } = self.nodes[index];
            for (step, [x, z]) in
                steps.iter_mut().zip(offsets[(place.z & 1) as usize]).take(self.sides)
            {
                *step = self
                    .find(Place::new(place.x + x, *step as i32 ^ i32::MIN, place.z + z))
                    .unwrap_or(NONE);
            }
            self.nodes[index].steps = steps;
        }
    }

    /// Removes the free pixels at which the body is not known to be clear.
    ///
    /// An obstacle is tested only against where a body stands, so a wide body gets no nearer to a
    /// sealed node than that. A small body on hexagons keeps clear of the tips of closed cells.
    fn trim(&mut self, width: Width) {
        let (samples, lattice) = (self.frame.samples, self.frame.lattice());
        let reach = match (lattice, width) {
            (_, Width::Wide) if !self.is_bare => 0.99,
            (Lattice::Hex, Width::Point | Width::Narrow) => {
                (1.0 / 3.0 + samples.spacing * samples.spacing / 2.0).sqrt() + samples.spacing / 8.0
            }
            _ => return,
        };
        for index in 0..self.nodes.len() {
            let node = self.nodes[index];
            let beyond = |from: &PatchNode, side: usize| {
                self.nodes.get(from.steps[side % self.sides] as usize)
            };
            let is_sealed =
                |node: Option<&PatchNode>| node.is_some_and(|node| node.state == State::Sealed);
            let mut closed = 0;
            for side in 0..self.sides {
                let beside = beyond(&node, side);
                let is_closed = is_sealed(beside) || width != Width::Wide && beside.is_none();
                let is_corner_closed = lattice == Lattice::Square
                    && beside.is_some_and(|it| is_sealed(beyond(it, side + 1)));
                closed |= (u16::from(is_closed) | u16::from(is_corner_closed) << 1) << (2 * side);
            }
            // Where walls already narrow the way, trimming could close it.
            let near = || (0..self.sides).filter_map(|side| beyond(&node, side)).chain([&node]);
            if closed == 0
                || node.state != State::Open
                || near().any(|it| it.baked_room != Room::ALL)
            {
                continue;
            }
            let (column, stance) =
                (node.place.column(), self.frame.stance(node.place.column(), Room::ALL));
            let centers = Vec::from_iter(
                Direction::each(closed).map(|way| lattice.center(lattice.neighbor(column, way))),
            );
            let room = samples.of_node(column, Room::ALL).filtered(|sample| {
                let [x, z] = samples.point(sample);
                sample == stance
                    || centers
                        .iter()
                        .all(|[cx, cz]| (x - cx).powi(2) + (z - cz).powi(2) >= reach * reach)
            });
            if room.largest_part() == room {
                self.nodes[index].room = room;
            }
        }
    }

    /// A room can have several parts, which the bake may have connected through cells that this
    /// profile can't use. A part is kept only if a single neighbour connects it to where the body
    /// stands.
    fn drop_stray_pixels(&mut self) {
        let frame = self.frame;
        let main_part = |node: &PatchNode| {
            let column = node.place.column();
            let stance = frame.stance(column, node.baked_room);
            (column, node.room.part_with(frame.samples.placed(column, node.room).bit(stance)))
        };
        for index in 0..self.nodes.len() {
            let node = &self.nodes[index];
            if node.room == Room::ALL || node.room.largest_part() == node.room {
                continue;
            }
            let main @ (column, Room(mut kept)) = main_part(node);
            let beside = (0..self.sides).filter_map(|side| self.two_way_step(index, side));
            let bridges = beside.filter(|other| other.class == node.class).map(main_part);
            let bridges = bridges.filter(|&bridge| frame.samples.are_joined([main, bridge]));
            for bridge in bridges {
                let mut rest = node.room.0 & !kept;
                while rest != 0 {
                    let part = node.room.part_with(rest & rest.wrapping_neg());
                    rest &= !part.0;
                    if frame.samples.are_joined([(column, part), bridge]) {
                        kept |= part.0;
                    }
                }
            }
            self.nodes[index].room = Room(kept);
        }
    }

    /// The node on one side of another, if both are open and a step leads each way.
    #[inline(always)]
    fn two_way_step(&self, index: usize, side: usize) -> Option<&PatchNode> {
        let (node, half) = (&self.nodes[index], self.sides / 2);
        let back = if side < half { side + half } else { side - half };
        let leaves = |node: &PatchNode, side: usize| {
            node.state == State::Open && node.exits >> side & 1 == 1
        };
        let other = self.nodes.get(node.steps[side] as usize)?;
        (leaves(node, side) && leaves(other, back) && other.steps[back] == index as u32)
            .then_some(other)
    }

    fn join(&mut self) {
        let half = self.sides / 2;
        for index in 0..self.nodes.len() {
            for side in 0..half {
                let Some(other) = self.two_way_step(index, side) else { continue };
                let node = &self.nodes[index];
                let ends = [node, other].map(|end| (end.place.column(), end.room));
                if self.frame.samples.are_joined(ends) {
                    let other = node.steps[side] as usize;
                    self.nodes[other].joined |= 1 << (side + half);
                    self.nodes[index].joined |= 1 << side;
                }
            }
        }
    }

    #[inline]
    pub(super) fn node(&self, index: u32) -> &PatchNode {
        &self.nodes[index as usize]
    }

    /// The nodes of a column, from the top down. A column outside the patch has none.
    #[inline]
    fn nodes_in(&self, column: Column) -> Range<u32> {
        let [x, z] = [column.x - self.first_column.x, column.z - self.first_column.z];
        let is_inside = (0..SIDE).contains(&x) && (0..SIDE).contains(&z);
        let index = (z * SIDE + x) as usize;
        if is_inside { self.starts[index]..self.starts[index + 1] } else { 0..0 }
    }

    #[inline]
    pub(super) fn find(&self, place: Place) -> Option<u32> {
        self.nodes_in(place.column()).find(|&node| self.node(node).place.y == place.y)
    }

    /// The nodes whose cells hold the pixel at a point.
    pub(super) fn nodes_at(&self, point: TilePoint) -> Range<u32> {
        self.nodes_in(self.frame.owner(self.in_world(self.frame.pixel_of(point))))
    }

    pub(super) fn open_nodes(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.nodes).filter(|(_, node)| node.state == State::Open).map(|(index, _)| index)
    }

    /// The node that is joined to another on one side.
    #[inline]
    pub(super) fn neighbor(&self, node: u32, side: usize) -> Option<u32> {
        let node = self.node(node);
        (node.joined >> side & 1 == 1).then(|| node.steps[side])
    }

    #[inline]
    pub(super) fn neighbors(&self, node: u32) -> impl Iterator<Item = u32> {
        (0..self.sides).filter_map(move |side| self.neighbor(node, side))
    }

    #[inline]
    pub(super) fn is_whole_and_joined(&self, node: u32) -> bool {
        self.node(node).room == Room::ALL && self.node(node).joined == (1 << self.sides) - 1
    }

    pub(super) fn column_count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(super) fn column_index(&self, node: u32) -> usize {
        let place = self.node(node).place;
        ((place.z - self.first_column.z) * SIDE + place.x - self.first_column.x) as usize
    }

    /// The range of floors around a node's own in which its column has no other node.
    pub(super) fn floors_alone(&self, node: u32) -> Range<i32> {
        let column = self.column_index(node);
        let floor = |other: u32| {
            (self.starts[column]..self.starts[column + 1])
                .contains(&other)
                .then(|| self.node(other).place.y)
        };
        floor(node + 1).map_or(i32::MIN, |below| below + 1)
            ..floor(node.wrapping_sub(1)).unwrap_or(i32::MAX)
    }
}

/// These methods take pixel coordinates relative to the tile's first pixel.
impl Patch {
    #[inline]
    pub(super) fn holds(&self, [x, z]: [i32; 2]) -> bool {
        (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&z)
    }

    #[inline]
    fn in_world(&self, pixel: [i32; 2]) -> Pixel {
        [0, 1].map(|axis| self.first_pixel[axis] + i64::from(pixel[axis]))
    }

    #[inline]
    fn in_tile(&self, pixel: Pixel) -> [i32; 2] {
        [0, 1].map(|axis| (pixel[axis] - self.first_pixel[axis]) as i32)
    }

    /// The pixel at which a body stands on a node.
    pub(super) fn stance(&self, node: u32) -> [i32; 2] {
        self.in_tile(self.frame.stance(self.node(node).place.column(), self.node(node).baked_room))
    }

    /// Whether a node may have pixels in the tile's first row.
    pub(super) fn is_in_first_row(&self, node: u32) -> bool {
        let row = self.node(node).place.z - self.first_column.z - MARGIN;
        row == 0 || row == -1 && self.frame.lattice() == Lattice::Hex
    }

    /// A pixel's bit in the room of the node that it belongs to.
    #[inline(always)]
    pub(super) fn pixel_bit(&self, node: u32, pixel @ [x, z]: [i32; 2]) -> u32 {
        match self.frame.lattice() {
            _ if !self.frame.is_sampled => 1,
            Lattice::Square => 1 << ((z & 3) * 5 + (x & 3)),
            Lattice::Hex => self
                .frame
                .samples
                .placed(self.node(node).place.column(), Room::ALL)
                .bit(self.in_world(pixel)),
        }
    }

    /// The node of the pixel on one of the four sides of another, if that is free and joined to it.
    #[inline(always)]
    pub(super) fn step(&self, node: u32, pixel: [i32; 2], side: usize) -> Option<u32> {
        let [x, z] = [[1, 0], [0, 1], [-1, 0], [0, -1]][side];
        let to = [pixel[0] + x, pixel[1] + z];
        let next = match self.frame.lattice() {
            _ if !self.frame.is_sampled => return self.neighbor(node, side),
            Lattice::Square if to.map(|v| v >> 2) == pixel.map(|v| v >> 2) => node,
            Lattice::Square => self.neighbor(node, side)?,
            Lattice::Hex => self.hexagon_at(node, to)?,
        };
        let room = self.node(next).room;
        (room == Room::ALL || room.0 & self.pixel_bit(next, to) != 0).then_some(next)
    }

    /// The node whose hexagon holds `pixel`: `node` itself, or a neighbour that is joined to it.
    fn hexagon_at(&self, node: u32, pixel: [i32; 2]) -> Option<u32> {
        let (here, there) =
            (self.node(node).place.column(), self.frame.owner(self.in_world(pixel)));
        match Lattice::Hex.direction(here, there) {
            Some(direction) if !direction.is_long() => self.neighbor(node, direction.index() / 2),
            _ => (here == there).then_some(node),
        }
    }

    /// A node's free pixels in the tile that may have an outline along their -Z side, or with
    /// `both_sides` along their +Z side.
    pub(super) fn rim_pixels(&self, node: u32, both_sides: bool) -> impl Iterator<Item = [i32; 2]> {
        let (column, samples) = (self.node(node).place.column(), self.frame.samples);
        let cell = (!self.frame.is_sampled).then(|| [column.x, column.z].map(i64::from));
        let rim = self.frame.is_sampled.then(|| {
            let own = samples.of_node(column, self.node(node).room);
            let is_cut = self.frame.lattice() == Lattice::Hex && self.is_in_first_row(node);
            if is_cut { own } else { own.rim(both_sides) }.samples()
        });
        let pixels = cell.into_iter().chain(rim.into_iter().flatten());
        pixels.map(|pixel| self.in_tile(pixel)).filter(|&pixel| self.holds(pixel))
    }
}

/// The stacks of loaded regions that hold a column's own nodes, from the top down.
fn sources<'a>(ground: &'a Ground<'_>, column: Column) -> Vec<Source<'a>> {
    let has_paint = ground.world.fixtures.has_paint_near(column.at(0));
    let source = |graph: &'a BodyGraph| {
        let (index, _) =
            StackIndex::locate(graph.key, column).filter(|(index, _)| index.is_inner())?;
        Some(Source { graph, index, stack: graph.stacks.get(index)?, has_paint })
    };
    ground.graphs.iter().filter_map(source).collect()
}
