//! Moves a disc over the lattice.
//!
//! Invariant: a disc gets from node to node only by steps that its walker may take, and its centre
//! stays within a sample of where the body fits. Only a position that the game writes may break
//! that.

use super::plain;
use super::step::{Member, Report};
use crate::base::space::{CHUNK_SIDE, Column, Direction, Lattice, Place, SHORT_DIRECTIONS};
use crate::crowd::agents::AgentState;
use crate::crowd::discs::{Disc, Floor, Footroom, Leeway, Purpose, Size, Vector, is_narrow};
use crate::navigation::bake::Width;
use crate::navigation::graph::Sample;
use crate::navigation::search::{Cursor, Walk, fit_point, resolve};
use crate::navigation::tables::Lookup;

/// A disc may take a drop or a one-way door only if that is within this many nodes on its path.
const COMMIT_NODES: usize = 12;
/// By default a disc reaches its top speed in this time, which is 4 m/s² for a person.
pub(super) const START_SECONDS: f64 = 0.35;
/// In radians a second.
const DEFAULT_TURN_RATE: f64 = 3.0 * std::f64::consts::PI;
/// The distance that a narrow body's centre keeps from a wall, in cells.
const SQUARE_INSET_CELLS: f32 = 0.3;
const HEX_INSET_CELLS: f32 = 0.25;
/// The most steps that a disc's node takes to catch up with an `Order::SetPosition`.
const MAX_CATCH_UP_STEPS: usize = 32;
/// A step up or a drop is smoothed over about this time.
const SETTLE_SECONDS: f32 = 0.15;
/// The largest factor by which a disc regains the speed that it lost by grazing a wall.
pub(super) const MAX_GRAZE_GAIN: f32 = 1.25;
/// How often a move that grazes a wall is brought back to its length.
const GRAZE_ROUNDS: usize = 3;

/// Refreshes what a disc caches: its agent's settings, and the land around its node. Returns false
/// if the node is unloaded or gone.
pub(super) fn survey<'w>(member: &mut Member<'_, 'w>, walk: &Walk<'w>) -> bool {
    let (disc, agent, cell) = (&mut *member.disc, &*member.agent, member.step.grid.cell);
    let speed = member.step.moments_per_second / f64::from(agent.pace) * cell;
    (disc.size, disc.priority, disc.speed) = (Size::of(walk), agent.search_priority, speed as f32);
    disc.acceleration = disc.handling.acceleration.unwrap_or(speed / START_SECONDS) as f32;
    disc.generation = agent.generation;
    disc.climb =
        walk.view.layout.fits[walk.rules.body].climb as f32 * member.step.grid.height_step as f32;
    disc.turn_rate = disc.handling.turn_rate.unwrap_or(DEFAULT_TURN_RATE) as f32;
    disc.inset = match walk.view.layout.fits[walk.rules.body].width {
        Width::Wide => 0.0,
        _ if walk.lattice() == Lattice::Square => SQUARE_INSET_CELLS * cell as f32,
        _ => HEX_INSET_CELLS * cell as f32,
    };
    match walk.locate(agent.place()) {
        Lookup::Found(at) => survey_node(member, walk, &at),
        Lookup::Unloaded(key) if disc.purpose == Purpose::Travel => {
            member.report(Report::NeedsLand(key))
        }
        _ => {}
    }
    member.disc.is_surveyed
}

fn survey_node<'w>(member: &mut Member<'_, 'w>, walk: &Walk<'w>, at: &Cursor<'w>) {
    let (disc, agent, grid) = (&mut *member.disc, &*member.agent, &member.step.grid);
    let speed = member.step.moments_per_second / f64::from(agent.pace) * grid.cell;
    (disc.speed, disc.is_surveyed) = (speed as f32 * walk.speed_factor(at), true);
    let (place, center) = (at.place(), grid.position(at.place()));
    let plain = plain::stack_of(walk, at);
    disc.floor = Floor { place, center, slope: slope(walk, at), plain, lag: 0.0 };
    disc.is_coasting = false;
    disc.floor.lag = (disc.position[1] - height_at(&disc.floor, disc.position)) as f32;
    if plain.is_some_and(|it| plain::is_well_inside(grid, it, place.column()))
        || Footroom::is_open(walk, at)
    {
        return disc.footroom = None;
    }
    let is_sealed = walk.word(at).is_sealed();
    let leeway = match disc.purpose {
        _ if at.slot.is_passing() || is_sealed => Leeway::Any,
        Purpose::Move(_) => Leeway::Level,
        _ => Leeway::Safe,
    };
    let (footroom, radius) =
        (disc.footroom.get_or_insert_default(), disc.size.radius / grid.cell as f32);
    footroom.gather(walk, at, leeway, |node| is_on_path(walk, agent, node));
    footroom.is_narrow = is_narrow(walk, at, radius);
    if (is_sealed || at.slot.is_passing()) && disc.purpose == Purpose::Rest {
        member.report(Report::Trapped);
    }
}

/// Whether a node is on the disc's path. Only then may the disc take a one-way step to it, since
/// any other drop may be a trap.
fn is_on_path(walk: &Walk<'_>, agent: &AgentState, node: &Cursor<'_>) -> bool {
    let place = node.place();
    // A wide body leaves a ledge through a chute, and any chute node beside the path's will do.
    let is_beside_chute = |it: Place| {
        node.slot.is_passing()
            && it.y == place.y
            && it.x.abs_diff(place.x).max(it.z.abs_diff(place.z)) <= 2
            && walk.locate(it).found().is_some_and(|it| it.slot.is_passing())
    };
    agent.path.places().take(COMMIT_NODES).any(|it| it == place || is_beside_chute(it))
}

/// The ground's gradient at a node. It is zero on voxel levels, whose floors are flat.
fn slope<'w>(walk: &Walk<'w>, at: &Cursor<'w>) -> Vector {
    let (layout, lattice, stack) = (&walk.view.layout, walk.lattice(), &at.cluster.stack);
    if stack.lowest_floor == stack.highest_floor || layout.terrain.steps_per_voxel() == 1 {
        return Vector::ZERO;
    }
    let mut sum = Vector::ZERO;
    for direction in Direction::each(at.slot.exits() & SHORT_DIRECTIONS) {
        let next = walk.follow(at, direction);
        let rise = next.slot.floor - at.slot.floor;
        if rise.abs() <= layout.fits[walk.rules.body].climb {
            sum += Vector::from(lattice.displacement(at.column(), next.column())) * rise as f32;
        }
    }
    sum * ((layout.grid.height_step / layout.grid.cell) as f32 * 4.0
        / f32::from(lattice.direction_count()))
}

#[inline]
fn height_at(floor: &Floor, position: [f64; 3]) -> f64 {
    floor.center[1] + f64::from(floor.slope.dot(Vector::between(floor.center, position)))
}

#[inline]
pub(super) fn column_under(member: &Member<'_, '_>, [x, _, z]: [f64; 3]) -> Column {
    let grid = &member.step.grid;
    let offset = Vector::between(member.disc.floor.center, [x, 0.0, z]);
    match offset.dot(offset) < 0.24 * (grid.cell * grid.cell) as f32 {
        true => member.disc.floor.place.column(),
        false => grid.lattice.column_at([x / grid.cell, z / grid.cell]),
    }
}

/// Moves a disc by as much of its velocity as the land allows. Returns whether its node has
/// changed.
#[inline]
pub(super) fn travel(member: &mut Member<'_, '_>) -> bool {
    let (start, first_place, seconds) =
        (member.disc.position, member.disc.floor.place, member.step.seconds);
    let shift = member.disc.velocity * seconds;
    // Split the move, so that no piece skips a cell.
    let pieces = (shift.length() / (0.7 * member.step.grid.cell as f32)) as u32 + 1;
    let (piece, mut is_hindered) = (shift * (1.0 / pieces as f32), false);
    for _ in (0..pieces).filter(|_| shift != Vector::ZERO) {
        let wanted = piece.added_to(member.disc.position);
        let contained = contain(member.disc, piece);
        let mut target = contained.map_or(wanted, |(target, _)| target);
        let mut may_move = enter(member, column_under(member, target));
        // A wide body may stray over a cell that has no node. A narrow one would be in a wall
        // there.
        if !may_move && member.disc.inset > 0.0 {
            let inward = Vector::between(target, member.disc.floor.center);
            target = inward.at_most(piece.length()).added_to(target);
            may_move = enter(member, column_under(member, target));
        } else if let Some((_, sample)) = contained.filter(|_| !may_move) {
            let column = member.step.world.layout.samples().owner(sample);
            may_move = enter(member, column) || step_round_to(member, column).is_some();
        }
        is_hindered |= !may_move || target != wanted;
        if !may_move {
            break;
        }
        member.disc.position = [target[0], member.disc.position[1], target[2]];
    }
    let disc = &mut *member.disc;
    if is_hindered {
        let moved = Vector::between(start, disc.position) * (1.0 / seconds);
        disc.velocity = moved.at_most(disc.velocity.length());
    }
    let eased = (disc.floor.lag.abs() * (1.0 - seconds / SETTLE_SECONDS)
        - 0.05 * disc.speed * seconds)
        .max(0.0);
    disc.floor.lag = eased.copysign(disc.floor.lag);
    disc.position[1] = height_at(&disc.floor, disc.position) + f64::from(disc.floor.lag);
    disc.floor.place != first_place
}

/// Where a shift takes a disc within its footroom, and the open sample there. The jagged outline
/// would slow or fling a lone walker that grazes it, so that move is brought back to its length.
#[inline]
fn contain(disc: &Disc, shift: Vector) -> Option<([f64; 3], Sample)> {
    let (footroom, wanted) = (disc.footroom.as_ref()?, shift.added_to(disc.position));
    let mut contained = footroom.contain(wanted)?;
    if contained.0 != wanted && disc.is_alone && disc.purpose == Purpose::Travel {
        for _ in 0..GRAZE_ROUNDS {
            let moved = Vector::between(disc.position, contained.0);
            if MAX_GRAZE_GAIN * moved.length() < shift.length() {
                break;
            }
            contained =
                footroom.contain((moved.unit() * shift.length()).added_to(disc.position))?;
        }
    }
    Some(contained)
}

/// Moves a disc's node to `column`, which is its own or a neighbour. False if it can't step there.
#[inline]
fn enter(member: &mut Member<'_, '_>, column: Column) -> bool {
    let (grid, floor) = (&member.step.grid, member.disc.floor);
    let old = floor.place.column();
    if column == old {
        return true;
    }
    let is_open = floor.plain.is_some_and(|area| {
        plain::is_well_inside(grid, area, column) || plain::extend(member, area, column).is_some()
    });
    if !is_open {
        return step_to(member, column).is_some();
    }
    if (column.x ^ old.x | column.z ^ old.z) & -CHUNK_SIDE != 0 {
        let from = member.disc.floor.place;
        member.report(Report::Entered { from, to: column.at(from.y) });
    }
    let floor = &mut member.disc.floor;
    floor.place = column.at(floor.place.y);
    (floor.center, member.disc.footroom) = (grid.position(floor.place), None);
    note_node(member, column.at(member.disc.floor.place.y));
    true
}

#[inline]
fn note_node(member: &mut Member<'_, '_>, place: Place) {
    member.agent.motion.pass_to(place, member.step.tick);
    member.output.moves.push((member.index, member.disc.generation, place));
}

fn step_to(member: &mut Member<'_, '_>, column: Column) -> Option<()> {
    let (walk, place) = (member.walk()?, member.disc.floor.place);
    let (from, direction) =
        (walk.locate(place).found()?, walk.lattice().direction(place.column(), column)?);
    let leeway = member.disc.footroom.as_ref().map_or(Leeway::Level, |it| it.leeway);
    let step = |agent: &_, from: &_, direction| {
        leeway.step(&walk, from, direction, |node| is_on_path(&walk, agent, node)).found()
    };
    let to = if direction.is_long() {
        let [one, other] = walk.lattice().flanks(direction);
        let by = |first, second| {
            let middle = step(member.agent, &from, first)?;
            Some((middle, step(member.agent, &middle, second)?))
        };
        let (middle, to) = by(one, other).or_else(|| by(other, one))?;
        note_step(member, &walk, &from, &middle);
        note_step(member, &walk, &middle, &to);
        to
    } else {
        step(member.agent, &from, direction).inspect(|to| note_step(member, &walk, &from, to))?
    };
    stand_on(member, &walk, &to);
    Some(())
}

/// A wide body may slide onto a node that no single step leads to, as it clips a corner.
fn step_round_to(member: &mut Member<'_, '_>, column: Column) -> Option<()> {
    let (walk, leeway) = (member.walk()?, member.disc.footroom.as_ref()?.leeway);
    let from = walk.locate(member.disc.floor.place).found()?;
    let steps = |from: Cursor<'_>| Direction::each(from.slot.exits() & SHORT_DIRECTIONS);
    let mut ways = steps(from).filter_map(|way| leeway.step(&walk, &from, way, |_| false).found());
    let (middle, to) = ways.find_map(|middle| {
        let way = walk.lattice().direction(middle.column(), column)?;
        Some((middle, leeway.step(&walk, &middle, way, |_| false).found()?))
    })?;
    note_step(member, &walk, &from, &middle);
    note_step(member, &walk, &middle, &to);
    stand_on(member, &walk, &to);
    Some(())
}

#[inline]
pub(super) fn note_step<'w>(
    member: &mut Member<'_, '_>,
    walk: &Walk<'w>,
    from: &Cursor<'w>,
    to: &Cursor<'w>,
) {
    if walk.word(to).is_near_door()
        || walk.changes_wetness(from, to)
        || walk.is_ledge_jump(from, to)
        || !from.node.shares_stack(to.node)
    {
        member.report(Report::Entered { from: from.place(), to: to.place() });
    }
}

pub(super) fn stand_on<'w>(member: &mut Member<'_, 'w>, walk: &Walk<'w>, at: &Cursor<'w>) {
    note_node(member, at.place());
    survey_node(member, walk, at);
}

/// Puts a disc where the game says that it is. Its node gets there by legal steps if it can, and
/// else by a snap. Only a driven disc may then be where the body doesn't fit.
pub(super) fn follow_game<'w>(member: &mut Member<'_, 'w>, walk: &Walk<'w>, point: [f64; 3]) {
    let (grid, size, first_place) = (member.step.grid, member.disc.size, member.disc.floor.place);
    let gap = |at: &Cursor<'_>| Vector::between(grid.position(at.place()), point).length();
    let mut node = walk.locate(first_place).found();
    for _ in 0..MAX_CATCH_UP_STEPS {
        let Some(at) = node else { break };
        let steps = Direction::each(at.slot.exits() & SHORT_DIRECTIONS);
        let ends = steps.filter_map(|direction| Some(walk.step(&at, direction).found()?.0));
        let Some(next) =
            ends.filter(|it| gap(it) < gap(&at)).min_by(|a, b| gap(a).total_cmp(&gap(b)))
        else {
            break;
        };
        note_step(member, walk, &at, &next);
        node = Some(next);
    }
    let is_near = |at: &Cursor<'_>| {
        let rise = (point[1] - grid.position(at.place())[1]).abs() as f32;
        gap(at) <= size.radius + grid.cell as f32 && rise < size.height
    };
    if !node.as_ref().is_some_and(is_near)
        && let Ok(Lookup::Found(place)) = resolve(walk, point.into())
        && let Some(at) =
            walk.locate(place).found().filter(|at| node.is_none_or(|it| it.node != at.node))
    {
        node = Some(at);
        member.report(Report::Entered { from: place, to: place });
        member.report(Report::Lost);
    }
    let place = node.map_or(first_place, |at| at.place());
    member.disc.position =
        if member.disc.is_driven { point } else { fit_point(walk, place, point) };
    node.filter(|_| place != first_place).inspect(|at| stand_on(member, walk, at));
}
