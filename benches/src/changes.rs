//! Changing a world, and routes in one that has changed.
//!
//! The peers close and open the same cells as we do, with one voxel to a cell. Their tiles are 16
//! cells, the smallest in Recast's demo, which suits changes but is slow for Detour's paths. Recast
//! rebuilds one tile from spans by its quickest steps. `dtTileCache` adds or removes a box, with
//! uncompressed layers.
//!
//! After edits, our landmarks are measured again over later commits, under a budget. That work has
//! a column of its own.

use wayworld::graph::{Block, Door, DoorState, Link, LinkKind};
use wayworld::search::{Outcome as Answer, Walker};
use wayworld::space::{Lattice, Place};
use wayworld::terrain::MaterialId;
use wayworld::{Edit, Navigator};

use crate::external::{Program, write_rows};
use crate::levels::{Level, QUERIES, places, public};
use crate::measure::{Random, column_means, heading, mean, spread, timed, times};
use crate::peer::Peer;
use crate::report::{bar, headline, quicker};
use crate::routes::{costs, route_times};
use crate::section::Outcome;

const CHANGES: usize = 300;
const FIXTURES: usize = 10_000;
/// The most columns that a short link spans along each axis.
const JUMP_COLUMNS: usize = 4;

fn small_maps() -> Outcome<Vec<Level>> {
    Ok(public("grid", "map")?.into_iter().filter(|level| level.side() < 1024).collect())
}

/// The mean microseconds of a change and of undoing it, each with its commit.
fn with_repair<T>(
    world: &mut Navigator,
    places: &[Place],
    change: impl Fn(&mut Navigator, Place) -> wayworld::Result<T>,
    undo: impl Fn(&mut Navigator, Place, T) -> wayworld::Result<()>,
) -> Outcome<f64> {
    let mut times = Vec::new();
    world.settle()?;
    for &place in places {
        let (made, time) =
            timed(|| change(world, place).and_then(|made| world.commit().map(|()| made)));
        let (undone, back) = timed(|| undo(world, place, made?).and_then(|()| world.commit()));
        times.extend(undone.map(|()| [time, back])?);
    }
    Ok(mean(&times))
}

pub(crate) fn against_detour() -> Outcome {
    let detour = Program::in_cpp("block")?;
    heading(&[
        "Map",
        "Recast tile",
        "`dtTileCache`",
        "Open or shut a door",
        "Add or remove a door",
        "Block",
        "Edit",
        "Landmarks after edits, ms",
    ]);
    let mut rows = Vec::new();
    for level in public("grid", "map")? {
        let (mut world, path) = (level.load()?, level.path.as_ref().ok_or("a map has a file")?);
        let (all, mut random) = (places(&world)?, Random(2));
        let places = [(); CHANGES].map(|()| random.pick(&all));
        let cells = write_rows(places.map(|place| [place.x, place.z]))?;
        let printed = detour.run([path, cells.path()])?;
        let (tile_time, cache_time) = printed.trim().split_once(' ').ok_or("Detour is silent")?;
        let block = with_repair(
            &mut world,
            &places,
            |w, place| w.block(Block::node(place)),
            |w, _, id| w.unblock(id),
        )?;
        let added = with_repair(
            &mut world,
            &places,
            |w, place| w.add_door(Door::at(place)),
            |w, _, id| w.remove_door(id),
        )?;
        let mut world = level.load()?;
        let tile = |material| {
            move |w: &mut Navigator, place: Place| w.edit(Edit::tile(place.column(), material))
        };
        let edit = with_repair(&mut world, &places, tile(MaterialId::WALL), |w, place, ()| {
            tile(MaterialId::GROUND)(w, place)
        })?;
        let landmarks = timed(|| world.settle()).1 / 1e3;
        let door = world.add_door(Door::at(places[0]))?;
        let set = with_repair(
            &mut world,
            &places,
            |w, _| w.set_door(door, DoorState::Closed),
            |w, _, ()| w.set_door(door, DoorState::Open),
        )?;
        rows.push([tile_time.parse()?, cache_time.parse()?, set, added, block, edit, landmarks]);
        print_changes(&level.name, rows[rows.len() - 1]);
    }
    if !rows.is_empty() {
        let means @ [tile, cache, _, _, block, ..] = column_means(&rows);
        print_changes("**Geometric mean**", means);
        bar("Block and repair", "a Recast tile", tile / block);
        bar("Block and repair", "dtTileCache", cache / block);
        let [tile, cache] = [tile, cache].map(|time| quicker(time / block));
        let beside =
            format!("{tile} than rebuilding a Recast tile, and {cache} than `dtTileCache`");
        headline(
            "Blocking a cell and repairing the search tables",
            &format!("{block:.0} µs"),
            &beside,
        );
    }
    Ok(())
}

fn print_changes(name: &str, [tile, cache, set, added, block, edit, landmarks]: [f64; 7]) {
    println!(
        "| {name} | {tile:.0} | {cache:.0} | {set:.2} | {added:.0} | {block:.0} | {edit:.0} | {landmarks:.1} |"
    );
}

/// Walls in the goals of some trips, and asks for those that are then cut off.
pub(crate) fn unreachable_goals() -> Outcome {
    heading(&["Map", "`pathfinding` µs", "Wayworld µs", "×"]);
    for level in small_maps()? {
        let mut world = level.load()?;
        let mut trips = level.trips(&world, 12)?;
        for &(_, goal) in &trips {
            for direction in Lattice::Square.directions() {
                world.block(Block::edge(goal, direction))?;
            }
        }
        world.settle()?;
        let (peer, mut scratch) = (Peer::new(&world)?, Default::default());
        trips.retain(|&(from, to)| from != to && peer.flood(from) > 1000);
        let ours = costs(&world, &trips, false, &mut scratch);
        if trips.iter().map(|trip| peer.route(trip)).chain(ours).any(|cost| cost.is_some())
            || scratch.1.outcome() != Answer::Unreachable
        {
            return Err("a walled-in goal was not reported as unreachable".into());
        }
        let theirs = mean(&times(&trips, |trip| _ = peer.route(trip)));
        let ours = mean(&route_times(&world, &trips, false));
        println!("| {} | {theirs:.0} | {ours:.1} | {:.0} |", level.name, theirs / ours);
    }
    Ok(())
}

/// Fast routes among doors and links on random cells, beside the same routes on the bare map.
pub(crate) fn many_fixtures() -> Outcome {
    type Furnish = fn(&mut Navigator, Place, &mut Random) -> wayworld::Result<bool>;
    fn door(world: &mut Navigator, at: Place, state: DoorState) -> wayworld::Result<bool> {
        world.add_door(Door::at(at).with_state(state)).map(|_| true)
    }
    let jump: Furnish = |world, from, random| {
        let mut near = |v: i32| v + random.below(2 * JUMP_COLUMNS + 1) as i32 - JUMP_COLUMNS as i32;
        let to = world.top_floor(Walker::default(), [near(from.x), near(from.z)])?;
        let Some(to) = to.filter(|&to| to != from) else { return Ok(false) };
        world.add_link(Link::new(LinkKind::Jump, from, to).with_cost(1.0)).map(|_| true)
    };
    let kinds: [(&str, Furnish); 4] = [
        ("Nothing", |_, _, _| Ok(true)),
        ("10,000 open doors", |world, at, _| door(world, at, DoorState::Open)),
        ("10,000 shut doors", |world, at, _| door(world, at, DoorState::Closed)),
        ("10,000 short jump links", jump),
    ];
    let Some(level) = small_maps()?.into_iter().find(|level| level.name == "16room_000") else {
        return Ok(());
    };
    heading(&[
        "On 16room_000",
        "Fast µs, mean / p99 / worst",
        "Cost over the cheapest, mean / p99 / worst",
    ]);
    for (name, furnish) in kinds {
        let (mut world, mut random, mut added) = (level.load()?, Random(3), 0);
        let mut cells = places(&world)?;
        random.shuffle(&mut cells);
        while let Some(at) = cells.pop().filter(|_| added < FIXTURES) {
            added += usize::from(furnish(&mut world, at, &mut random)?);
        }
        world.settle()?;
        let trips = level.trips(&world, QUERIES)?;
        let [fast, least] =
            [false, true].map(|exact| costs(&world, &trips, exact, &mut Default::default()));
        let solved = trips.iter().zip(fast.iter().zip(least));
        let (trips, ratios): (Vec<_>, Vec<_>) =
            solved.filter_map(|(&trip, (&fast, least))| Some((trip, fast? / least?))).unzip();
        let times = route_times(&world, &trips, false);
        println!("| {name} | {} | {} |", spread(&times, 1), spread(&ratios, 3));
    }
    Ok(())
}
