//! Where a disc's centre may be around its node, and the walls that bound that.
//!
//! The bake records the samples at which a body fits. A *footroom* is a bitmap of those *open*
//! samples on the nodes within two steps, so walls, ledges, shut doors and obstacles all look alike
//! in it. Its outline is jagged. So that a disc slides smoothly, the outline near the disc is
//! approximated by up to three straight walls, each through a closed sample and facing the open
//! samples around that one.

use super::vector::Vector;
use crate::base::space::{Column, Direction, RegionKey, SHORT_DIRECTIONS};
use crate::navigation::graph::{Room, Sample};
use crate::navigation::search::{Cursor, Walk, is_clear_at, is_near_closed_node};
use crate::navigation::tables::Lookup;

const SIDE: i32 = 24;
/// Nodes whose centres are within this many cells are in the bitmap: on squares, and on hexagons.
const SQUARE_RANGE: f32 = 2.9;
const HEX_RANGE: f32 = 2.1;
/// Two circular masks of samples, row by row. Walls are looked for within `SIGHT`.
const SIGHT: [u32; 11] =
    [0x70, 0x1fc, 0x3fe, 0x3fe, 0x7ff, 0x7ff, 0x7ff, 0x3fe, 0x3fe, 0x1fc, 0x70];
const KERNEL: [u32; 7] = [0x1c, 0x3e, 0x7f, 0x7f, 0x7f, 0x3e, 0x1c];
/// A lookup table for a row of bits: how many are set, and the sum of their positions.
static MOMENTS: [[u8; 2]; 1 << 11] = {
    let (mut table, mut bits) = ([[0; 2]; 1 << 11], 1_usize);
    while bits < table.len() {
        let [count, moment] = table[bits & (bits - 1)];
        table[bits] = [count + 1, moment + bits.trailing_zeros() as u8];
        bits += 1;
    }
    table
};
/// A wall lies this many samples in front of its closed sample.
const WALL_LEAD: f32 = 0.35;
/// A wall also covers every closed sample that is less than this many samples in front of the
/// wall's own.
const WALL_DEPTH: f32 = 1.5;
/// A wall is placed at most this many samples nearer to the disc than its closed sample is.
const MAX_WALL_ERROR: f32 = 1.5;
/// The same for a body that fits in a cell. A corridor one cell wide leaves it under a sample to
/// spare on each side, so a larger error would wall up the corridor's mouth.
const MAX_INSET_WALL_ERROR: f32 = 0.7;
/// A disc's centre is never more than this many samples from an open sample.
const MAX_STRAY: f32 = 0.9;
/// A passage is narrow if it is under this many radii wide.
const NARROW_RADII: f32 = 6.0;

/// Which steps a disc may take off its path. Each variant allows those of the variants above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Leeway {
    /// Steps that can be taken back, and that force no door.
    #[default]
    Safe,
    /// All but drops.
    Level,
    Any,
}

impl Leeway {
    /// Takes a short step, if the walker may and either this leeway or `is_on_path` allows it.
    #[inline]
    pub(crate) fn step<'w>(
        self,
        walk: &Walk<'w>,
        from: &Cursor<'w>,
        direction: Direction,
        is_on_path: impl Fn(&Cursor<'w>) -> bool,
    ) -> Lookup<Cursor<'w>> {
        walk.step(from, direction).and_then(|(to, _)| {
            let is_level = || !to.slot.is_passing() && is_level_step(walk, from, &to);
            let is_safe = || {
                let careful = Walk { walker: walk.walker.with_forcing(false), ..*walk };
                let back = careful.step(&to, walk.lattice().opposite(direction)).found();
                back.is_some_and(|(back, _)| back.node == from.node)
                    && (!walk.walker.forces_doors
                        || careful.step(from, direction).found().is_some())
            };
            let is_allowed = match self {
                Self::Safe => is_level() && is_safe(),
                Self::Level => is_level(),
                Self::Any => true,
            };
            (is_allowed || is_on_path(&to)).then_some(to)
        })
    }
}

#[inline]
fn is_level_step(walk: &Walk<'_>, from: &Cursor<'_>, to: &Cursor<'_>) -> bool {
    from.slot.floor - to.slot.floor <= walk.view.layout.fits[walk.rules.body].climb
}

/// A straight bound on a disc's centre.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Wall {
    /// A unit vector that points away from the wall.
    pub normal: Vector,
    /// In world units. It is negative if the centre is behind the wall.
    pub gap: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Walls {
    list: [Wall; 3],
    count: usize,
}

impl Walls {
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Wall> + Clone {
        self.list.iter().take(self.count)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Footroom {
    first: Sample,
    /// The world units between two samples.
    spacing: f64,
    /// A bit for each open sample.
    rows: [u32; SIDE as usize],
    pub leeway: Leeway,
    /// An unloaded region that some of the footroom's nodes would lie in.
    pub missing: Option<RegionKey>,
    /// Its node is in a passage in which two discs can hardly pass.
    pub is_narrow: bool,
    /// As [`find_walls`](Self::find_walls) last left them.
    pub walls: Walls,
}

impl Footroom {
    /// Whether no wall is near a node, so that it needs no footroom.
    #[inline]
    pub(crate) fn is_open<'w>(walk: &Walk<'w>, at: &Cursor<'w>) -> bool {
        let exits = walk.lattice().all_exits();
        let is_plain = |node: &Cursor<'_>| {
            let flags = walk.word(node);
            node.slot.exits() & !flags.blocked() == exits
                && node.room() == Room::ALL
                && !(flags.is_near_door() || node.slot.is_passing())
                && is_level_step(walk, at, node)
        };
        is_plain(at)
            && Direction::each(exits & !SHORT_DIRECTIONS).all(|way| is_plain(&walk.follow(at, way)))
    }

    /// Whether a disc on a node leaves room for another to pass.
    pub(crate) fn is_wide<'w>(walk: &Walk<'w>, at: &Cursor<'w>) -> bool {
        let radius = walk.view.layout.fits[walk.rules.body].radius.max(0.5) as f32;
        Self::is_open(walk, at) && !is_narrow(walk, at, 1.5 * radius)
    }

    /// Fills the footroom around a node. Beyond its leeway, it takes any legal step to a node that
    /// `is_on_path`.
    pub(crate) fn gather<'w>(
        &mut self,
        walk: &Walk<'w>,
        at: &Cursor<'w>,
        leeway: Leeway,
        is_on_path: impl Fn(&Cursor<'w>) -> bool,
    ) {
        let (lattice, samples, center) = (walk.lattice(), walk.view.layout.samples(), at.column());
        *self = Self {
            first: samples.nearest(lattice.center(center)).map(|v| v - i64::from(SIDE / 2)),
            spacing: samples.spacing * walk.rules.grid.cell,
            leeway,
            ..Self::default()
        };
        let range = if lattice.direction_count() == 8 { SQUARE_RANGE } else { HEX_RANGE };
        let bit = |to: Column| 1_u32 << ((to.z - center.z + 2) * 5 + to.x - center.x + 2);
        let cells_to = |to: Column| Vector::from(lattice.displacement(center, to)).length();
        let (mut queue, mut count, mut seen, mut done) = ([*at; 25], 1, bit(center), 0);
        while done < count {
            let from = queue[done];
            done += 1;
            self.add(walk, &from);
            let (column, distance) = (from.column(), cells_to(from.column()));
            for direction in Direction::each(from.slot.exits() & SHORT_DIRECTIONS) {
                // Only steps that lead outwards count, or it would reach round the end of a wall.
                let next = lattice.neighbor(column, direction);
                if !(distance + 0.1..range).contains(&cells_to(next)) || seen & bit(next) != 0 {
                    continue;
                }
                match leeway.step(walk, &from, direction, &is_on_path) {
                    Lookup::Found(to) => {
                        (queue[count], count, seen) = (to, count + 1, seen | bit(next))
                    }
                    Lookup::Unloaded(key) => self.missing = Some(key),
                    Lookup::Nothing => {}
                }
            }
        }
    }

    fn add<'w>(&mut self, walk: &Walk<'w>, node: &Cursor<'w>) {
        let samples = walk.view.layout.samples();
        let placed = samples.of_node(node.column(), node.room());
        let has_margin = self.leeway != Leeway::Any && is_near_closed_node(walk, node);
        let Room(bits) = match has_margin {
            true => placed.filtered(|sample| is_clear_at(walk, node, samples.point(sample))),
            false => placed.room,
        };
        let [x, z] = [0, 1].map(|axis| (placed.first[axis] - self.first[axis]) as usize);
        for (row, open) in self.rows[z..z + 5].iter_mut().enumerate() {
            *open |= (bits >> (5 * row) & 31) << x;
        }
    }

    /// Converts a point to bitmap coordinates. Also gives the nearest sample, clamped well inside
    /// the bitmap.
    #[inline]
    fn locate(&self, [x, _, z]: [f64; 3]) -> (Vector, [i32; 2]) {
        let point = Vector::from([
            x / self.spacing - self.first[0] as f64,
            z / self.spacing - self.first[1] as f64,
        ]);
        (point, [point.x, point.z].map(|v| ((v + 0.5) as i32).clamp(8, SIDE - 9)))
    }

    /// Finds the walls near a centre, which keeps `inset` world units from them.
    pub(crate) fn find_walls(&mut self, position: [f64; 3], inset: f32) {
        let (point, [x, z]) = self.locate(position);
        let mut closed: [u32; 11] =
            std::array::from_fn(|row| !self.rows[(z - 5) as usize + row] & SIGHT[row] << (x - 5));
        let max_error = if inset > 0.0 { MAX_INSET_WALL_ERROR } else { MAX_WALL_ERROR };
        self.walls.count = 0;
        while self.walls.count < self.walls.list.len()
            && let Some([post_x, post_z]) = nearest_set(&closed, z - 5, point, x)
        {
            let away = point - Vector { x: post_x as f32, z: post_z as f32 };
            let facing = self.open_side(post_x, post_z, inset == 0.0).unit();
            // Something thin has open samples on both sides.
            let is_plausible =
                facing.dot(away) > away.length() - max_error && facing != Vector::ZERO;
            let normal = if is_plausible { facing } else { away.unit() };
            let gap = (normal.dot(away) - WALL_LEAD) * self.spacing as f32 - inset;
            self.walls.list[self.walls.count] = Wall { normal, gap };
            self.walls.count += 1;
            for (row, bits) in (z - 5..).zip(&mut closed) {
                let needed = WALL_DEPTH - normal.z * (row - post_z) as f32;
                let edge = (post_x as f32 + needed / normal.x).clamp(-1.0, 30.0);
                let up_to_edge = (1_u32 << (edge + 1.0) as u32) - 1;
                *bits &= if normal.x.is_sign_positive() { !up_to_edge } else { up_to_edge };
            }
        }
    }

    /// Estimates a wall's normal: the sum of the offsets to the open samples around `[x, z]`. A
    /// larger mask gives a smoother wall, but near the bitmap's edge only the small one fits.
    /// Narrow bodies always use the small one, as the large one would blur their corridors away.
    fn open_side(&self, x: i32, z: i32, is_wide_body: bool) -> Vector {
        let has_room = [x, z].iter().all(|at| (SIDE / 2 - 5..=SIDE / 2 + 4).contains(at));
        let (masks, half): (&[u32], i32) =
            if has_room && is_wide_body { (&SIGHT, 5) } else { (&KERNEL, 3) };
        let (mut along_x, mut along_z) = (0, 0);
        for (row, mask) in (-half..).zip(masks) {
            let [count, moment] = MOMENTS
                [(self.rows[(z + row) as usize] >> (x - half) & mask) as usize]
                .map(i32::from);
            (along_x, along_z) = (along_x + moment - half * count, along_z + row * count);
        }
        Vector { x: along_x as f32, z: along_z as f32 }
    }

    /// The nearest point to `position` at which a centre may be, and the open sample there.
    pub(crate) fn contain(&self, position: [f64; 3]) -> Option<([f64; 3], Sample)> {
        let (point, [x, _]) = self.locate(position);
        let [x, z] = nearest_set(&self.rows, 0, point, x)?;
        let stray = point - Vector { x: x as f32, z: z as f32 };
        let back = (stray.at_most(MAX_STRAY) - stray) * self.spacing as f32;
        Some((
            back.added_to(position),
            [self.first[0] + i64::from(x), self.first[1] + i64::from(z)],
        ))
    }
}

/// The set bit that is nearest to a point, as `[x, z]`. `column` is the point's own.
#[inline]
fn nearest_set(rows: &[u32], first_row: i32, point: Vector, column: i32) -> Option<[i32; 2]> {
    let (mut best, mut least) = (None, f32::INFINITY);
    for (z, &bits) in (first_row..).zip(rows) {
        let across = (z as f32 - point.z) * (z as f32 - point.z);
        if bits == 0 || across >= least {
            continue;
        }
        let (above, below) = (bits >> column, bits & ((1 << column) - 1));
        let candidates = [
            (above != 0).then(|| column + above.trailing_zeros() as i32),
            below.checked_ilog2().map(u32::cast_signed),
        ];
        for x in candidates.into_iter().flatten() {
            let squared = across + (x as f32 - point.x) * (x as f32 - point.x);
            if squared < least {
                (best, least) = (Some([x, z]), squared);
            }
        }
    }
    best
}

/// Whether a node is in a passage under `NARROW_RADII` wide, along any direction of the lattice.
/// `radius` is in cells.
pub(crate) fn is_narrow<'w>(walk: &Walk<'w>, at: &Cursor<'w>, radius: f32) -> bool {
    let lattice = walk.lattice();
    lattice.directions().take(usize::from(lattice.direction_count() / 2)).any(|direction| {
        let enough =
            ((NARROW_RADII - 2.0) * radius / lattice.step_length(direction) as f32) as usize;
        let run = |way: Direction| {
            let short = move |from: &Cursor<'w>, way| walk.step(from, way).found().map(|it| it.0);
            // A diagonal beside a wall counts as open if either of its two flanks is.
            let step = move |from: &Cursor<'w>| match way.is_long().then(|| lattice.flanks(way)) {
                Some([one, other]) => (short(from, one).and_then(|middle| short(&middle, other)))
                    .or_else(|| short(&short(from, other)?, one)),
                None => short(from, way),
            };
            std::iter::successors(Some(*at), step).skip(1)
        };
        run(direction).chain(run(lattice.opposite(direction))).nth(enough.max(1) - 1).is_none()
    })
}
