//! Takes one body through the stages of a bake, from solids to its nodes and steps on the lattice.

use super::chutes::{self, ChuteFinder};
use super::clearance::{Clearance, FreeSamples};
use super::hexagons::Overlay;
use super::links::{self, LinksByStack, Site};
use super::matter::Matter;
use super::open_spans::OpenSpans;
use super::samples::Samples;
use super::solids::Solids;
use super::{Fit, Layout, Width, Window};
use crate::Result;
use crate::base::space::hash::{FastMap, FastSet};
use crate::base::space::{CHUNK_SIDE, Column, Lattice};
use crate::level::terrain::MemoryGuard;
use crate::navigation::graph::{BakedLink, Room, Wall, around};

pub(super) struct Nodes {
    /// The open spans, with only the steps that connect nodes.
    pub open: OpenSpans,
    /// For each open span. Empty if the body fits everywhere in all of them.
    rooms: Vec<Room>,
    /// For each open span, whether it is only passed through, in a chute. Empty if none can be.
    passing: Vec<bool>,
    /// Walls by the `[x, z]` of their stack, each with the column of the floor beside it.
    walls: FastMap<[i32; 2], Vec<(Column, Wall)>>,
    links: LinksByStack,
    /// By open span: the short directions in which a stair leads down from it.
    pub stairs: FastMap<usize, u16>,
}

impl Layout {
    /// The greatest distance, in columns, at which a solid can change a node or its steps.
    pub(crate) fn margin(&self) -> i32 {
        self.fits.iter().map(|fit| margin(self, fit)).max().unwrap_or(0)
    }
}

fn margin(layout: &Layout, fit: &Fit) -> i32 {
    let base = layout.base_cells();
    let clearance = (Clearance::margin(fit.radius / base) + 1.0) * base;
    let cells = match fit.width {
        Width::Point => 0.0,
        Width::Narrow => clearance,
        Width::Wide if fit.drop <= fit.climb => clearance,
        Width::Wide => clearance + chutes::margin(fit.radius),
    };
    ((cells + links::margin(layout, fit)) / layout.grid.lattice.row_spacing()).ceil() as i32
        + layout.spill()
}

/// The columns of the base grid under a window of the lattice.
pub(super) fn base_window(layout: &Layout, window: Window) -> Window {
    if layout.has_overlay() { Overlay::new(layout).squares_under(window) } else { window }
}

impl Nodes {
    /// `matter` must cover `window`. The nodes are correct except within the body's margin of the
    /// window's border.
    pub(super) fn new(
        matter: &Matter,
        layout: &Layout,
        body: usize,
        window: Window,
        memory: &mut MemoryGuard,
    ) -> Result<Self> {
        let (fit, solids) = (layout.fits[body], matter.solids(body));
        let mut nodes = Self::with_steps(solids, layout, fit, window, memory)?;
        let overlay = layout.has_overlay().then(|| Overlay::new(layout));
        let base = |column| overlay.as_ref().map_or(column, |it| it.square_under(column));
        nodes.stairs = nodes.open.ways_down(&solids.stairs, base);
        if fit.has_links() {
            let (Self { open, rooms, passing, .. }, water) = (&nodes, matter.water.as_ref());
            let site = Site { layout, fit, open, rooms, passing, solids, water, overlay };
            nodes.links = links::find(&site, matter.climbable.as_ref());
        }
        Ok(nodes)
    }

    fn with_steps(
        solids: &Solids,
        layout: &Layout,
        fit: Fit,
        window: Window,
        memory: &mut MemoryGuard,
    ) -> Result<Self> {
        // A step that the body can climb is not a ledge, even if it exceeds the body's drop.
        let drop = if fit.width == Width::Wide { fit.drop.max(fit.climb) } else { fit.drop };
        let overlay = layout.has_overlay().then(|| Overlay::new(layout));
        let lattice = if overlay.is_some() { Lattice::Square } else { layout.grid.lattice };
        let base = OpenSpans::new(
            solids,
            lattice,
            Fit { drop, ..fit },
            base_window(layout, window),
            memory,
        )?;
        let hexagons =
            overlay.as_ref().map(|it| it.open_spans(&base, window, memory)).transpose()?;
        if fit.width == Width::Point {
            let open = hexagons.unwrap_or(base);
            return Ok(Self {
                open,
                rooms: Vec::new(),
                passing: Vec::new(),
                walls: FastMap::default(),
                links: FastMap::default(),
                stairs: FastMap::default(),
            });
        }
        let Clearance { free, walls } = Clearance::measure(&base, solids, layout, memory)?;
        memory.claim(free.len() * 4 * size_of::<Room>())?;
        let samples = Samples::new(layout.samples(), window);
        let mut rooms =
            match overlay.as_ref().zip(hexagons.as_ref()) {
                Some((overlay, hexagons)) => overlay.rooms(hexagons, &base, &free, &samples),
                None => Vec::from_iter(free.iter().map(|free| FreeSamples {
                    room: to_room(free.room),
                    clear: to_room(free.clear),
                })),
            };
        let mut open = hexagons.unwrap_or(base);
        let passing = match fit.width {
            Width::Wide => {
                keep_steps_that_fit(&mut open, &mut rooms, &samples, overlay.as_ref(), fit.drop)
            }
            _ => Vec::new(),
        };
        let in_cells = |point: [f64; 2]| point.map(|v| v * layout.base_cells());
        let mut by_stack = FastMap::<_, Vec<_>>::default();
        for beside_one in walls.chunk_by(|a, b| a.center == b.center) {
            let column = open.lattice.column_at(in_cells(beside_one[0].center));
            let stack = [column.x, column.z].map(|v| v.div_euclid(CHUNK_SIDE));
            by_stack.entry(stack).or_default().extend(beside_one.iter().map(|wall| {
                (column, Wall::new(open.lattice, column, wall.floor, wall.ends.map(in_cells)))
            }));
        }
        let rooms = rooms.into_iter().map(|free| free.room).collect();
        let (links, stairs) = Default::default();
        Ok(Self { open, rooms, passing, walls: by_stack, links, stairs })
    }

    /// An estimate of the work of finding these nodes and putting them in stacks.
    pub(super) fn work(&self) -> usize {
        let walls: usize = self.walls.values().map(Vec::len).sum();
        self.open.window.len() / 4 + 2 * self.open.spans.len() + 2 * self.rooms.len() + 32 * walls
    }

    /// [`Room::NONE`] if an open span is no node.
    #[inline]
    pub(super) fn room(&self, span: usize) -> Room {
        self.rooms.get(span).copied().unwrap_or(Room::ALL)
    }

    #[inline]
    pub(super) fn is_passing(&self, span: usize) -> bool {
        self.passing.get(span) == Some(&true)
    }

    /// The walls beside the floors of a window that lies in one stack.
    pub(super) fn walls(&self, window: Window) -> impl Iterator<Item = Wall> {
        within(&self.walls, window)
    }

    /// The ends of the links in a window that lies in one stack.
    pub(super) fn links(&self, window: Window) -> impl Iterator<Item = BakedLink> {
        within(&self.links, window)
    }
}

fn within<T: Copy>(
    by_stack: &FastMap<[i32; 2], Vec<(Column, T)>>,
    window: Window,
) -> impl Iterator<Item = T> {
    let stack = [window.min.x, window.min.z].map(|v| v.div_euclid(CHUNK_SIDE));
    let own = by_stack.get(&stack).into_iter().flatten();
    own.filter(move |(column, _)| window.index(*column).is_some()).map(|&(_, item)| item)
}

/// A square's 4×4 samples as a room.
fn to_room(samples: u16) -> Room {
    let row = |row: u32| (u32::from(samples) >> (4 * row) & 15) << (5 * row);
    if samples == u16::MAX { Room::ALL } else { Room((0..4).map(row).sum()) }
}

/// Removes all of a wide body's steps except the level ones between rooms that touch, and adds its
/// chutes. Returns which open spans are nodes of chutes.
fn keep_steps_that_fit(
    open: &mut OpenSpans,
    rooms: &mut [FreeSamples<Room>],
    samples: &Samples,
    overlay: Option<&Overlay>,
    drop: i32,
) -> Vec<bool> {
    // Drop the disconnected parts of each room, or a route could cross the wall between them.
    let (mut kept, mut near_edge) = (Vec::new(), Vec::new());
    let is_roomy = |span: usize| rooms[span].room == Room::ALL;
    open.each(|column, span| {
        let room = rooms[span].room;
        if room != Room::ALL && room.largest_part() != room {
            kept.push((span, joined_parts(open, rooms, samples, column, span)));
        }
        // Away from tight nodes all level steps stay, provided that the drop is at least the climb.
        if !(is_roomy(span) && drop >= open.fit.climb && open.is_surrounded(span, is_roomy)) {
            near_edge.push((column, span));
        }
    });
    for (span, room) in kept {
        rooms[span].room = room;
    }
    let finder = ChuteFinder { open, samples, overlay, rooms, drop };
    let chutes = if drop > open.fit.climb { finder.find() } else { Vec::new() };
    for (column, from) in near_edge {
        for direction in open.short_directions() {
            let fits = |&to: &usize| {
                let beside = open.lattice.neighbor(column, direction);
                open.spans[to].floor >= open.spans[from].floor - drop
                    && samples.are_joined([(column, rooms[from].room), (beside, rooms[to].room)])
            };
            open.set_step(from, direction, open.level_step(from, direction).filter(fits));
        }
    }
    let mut passing = vec![false; rooms.len()];
    for chute in chutes {
        for pair in chute.spans.windows(2) {
            open.set_step(pair[0], chute.direction, Some(pair[1]));
        }
        for &span in &chute.spans[1..chute.spans.len() - 1] {
            (passing[span], rooms[span].room) = (true, Room::ALL);
        }
    }
    passing
}

/// The largest part of an open span's room, with the parts that it reaches through the next cells.
fn joined_parts(
    open: &OpenSpans,
    rooms: &[FreeSamples<Room>],
    samples: &Samples,
    column: Column,
    span: usize,
) -> Room {
    let beside = open.lattice.directions().filter_map(|way| {
        Some((open.lattice.neighbor(column, way), open.level_neighbor(span, way)?))
    });
    let mut unreached = FastSet::default();
    for (column, span) in beside.chain([(column, span)]) {
        unreached.extend(samples.grid.of_node(column, rooms[span].room).samples());
    }
    let own = rooms[span].room;
    let mut to_visit = Vec::from_iter(samples.grid.placed(column, own.largest_part()).samples());
    while let Some(sample) = to_visit.pop() {
        if unreached.remove(&sample) {
            to_visit.extend(around(sample));
        }
    }
    samples.grid.placed(column, own).filtered(|sample| !unreached.contains(&sample))
}
