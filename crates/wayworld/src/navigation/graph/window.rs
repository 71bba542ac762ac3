//! A dense copy of some columns of a graph, with the effect of blocks, doors, links and obstacles
//! on each node.

use super::body_shape::{BodyShape, Clearance};
use super::{Block, BodyGraph, Volume};
use crate::base::space::{Direction, Lattice, Place};

#[derive(Clone, Copy)]
pub(super) struct WindowNode {
    pub place: Place,
    /// For a top floor: how many floors its column has, and where the second is in the window.
    floors: u8,
    lower: u32,
    /// A bit for each direction in which no step may leave it.
    pub closed_exits: u16,
    /// A bit for each direction in which no step may arrive at it.
    pub closed_entries: u16,
    /// The clearance from obstacles, and from blocked nodes and sides.
    pub clearance: Clearance,
    /// The clearance from blocked boxes. A step may keep it equal, so that nobody is trapped inside
    /// a box.
    pub box_clearance: Clearance,
    pub is_in_door: bool,
    pub has_link: bool,
}

impl WindowNode {
    const EMPTY: Self = Self {
        place: Place::new(0, 0, 0),
        floors: 0,
        lower: 0,
        closed_exits: 0,
        closed_entries: 0,
        clearance: Clearance::OPEN,
        box_clearance: Clearance::OPEN,
        is_in_door: false,
        has_link: false,
    };

    pub(super) fn restrict(&mut self, block: Block, body: &BodyShape, lattice: Lattice) {
        let least = if block.is_box() { &mut self.box_clearance } else { &mut self.clearance };
        *least = block.clearance(body, lattice, self.place).min(*least);
        if block.place() == self.place {
            self.closed_exits |= block.exits;
            for side in Direction::each(block.entries & lattice.all_exits()) {
                self.closed_entries |= lattice.opposite(side).bit();
            }
        }
    }
}

pub(super) struct Window {
    /// Its columns, at every height.
    pub area: Volume,
    pub width: i32,
    /// Whether nothing but obstacles has been drawn into it.
    pub has_only_obstacles: bool,
    /// The top floor of each column, row by row. Then the lower floors, a column's together.
    nodes: Vec<WindowNode>,
}

impl Window {
    pub(super) fn new(graph: &BodyGraph, area: Volume) -> Self {
        let [width, depth] = [area.max().x - area.min().x + 1, area.max().z - area.min().z + 1];
        let nodes = vec![WindowNode::EMPTY; (width * depth) as usize];
        let mut window = Self { area, width, has_only_obstacles: true, nodes };
        graph.each_node_in(area, |_, _, place| {
            let (column, end) = (window.index(place), window.nodes.len() as u32);
            let top = &mut window.nodes[column];
            top.floors += 1;
            match top.floors {
                1 => (top.place, top.lower) = (place, end),
                _ => window.nodes.push(WindowNode { place, ..WindowNode::EMPTY }),
            }
        });
        window
    }

    /// The index of a place's column, which must be in the window.
    #[inline]
    pub(super) fn index(&self, place: Place) -> usize {
        ((place.z - self.area.min().z) * self.width + (place.x - self.area.min().x)) as usize
    }

    /// A floor of a column, counted from the top.
    #[inline]
    pub(super) fn floor(&self, column: usize, sheet: u8) -> &WindowNode {
        &self.nodes[self.floor_index(column, sheet)]
    }

    #[inline]
    pub(super) fn find(&mut self, place: Place) -> Option<&mut WindowNode> {
        let column = self.area.contains(place).then(|| self.index(place))?;
        let mut floors = (0..self.nodes[column].floors).map(|it| self.floor_index(column, it));
        let found = floors.find(|&index| self.nodes[index].place.y == place.y)?;
        Some(&mut self.nodes[found])
    }

    /// Visits the nodes in the columns of `volume`, at every height, to draw a block or a fixture.
    pub(super) fn each_in(&mut self, volume: Volume, mut visit: impl FnMut(&mut WindowNode)) {
        self.has_only_obstacles = false;
        let Some(inside) = volume.grown(0, i32::MAX).clipped(self.area) else { return };
        for column in inside.columns() {
            let column = self.index(column.at(0));
            for sheet in 0..self.nodes[column].floors {
                let index = self.floor_index(column, sheet);
                visit(&mut self.nodes[index]);
            }
        }
    }

    #[inline]
    fn floor_index(&self, column: usize, sheet: u8) -> usize {
        match sheet {
            0 => column,
            _ => self.nodes[column].lower as usize + usize::from(sheet) - 1,
        }
    }
}
