//! Sliding, the nearest wall and the floor's height, for bodies that fit a cell.

use std::f64::consts::TAU;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::search::{Search, Walker};
use wayworld::space::Lattice;
use wayworld::terrain::{Heightmap, TileMap};

use super::{assert_same_when_streamed, between, changed_world, distance, point_on};
use crate::harness::{Dice, any_agent, for_seeds};
use crate::oracle::{Agent, Map, dijkstra};

/// In cells.
const STRIDE: f64 = 0.01;

fn level_step(map: &Map<'_>, from: usize, direction: usize) -> Option<usize> {
    let is_level = |&to: &usize| map.place(from).y - map.place(to).y <= map.graph.body.climb;
    map.step(from, direction, false).map(|step| step.0).filter(is_level)
}

/// How many cells a point gets in a straight line, up to `most`. `None` if it cuts a corner too
/// finely to tell.
fn march(map: &Map<'_>, (mut node, from): (usize, [f64; 3]), angle: f64, most: f64) -> Option<f64> {
    let (geometry, (sin, cos)) = (&map.graph.geometry, angle.sin_cos());
    for cells in
        (1..=(most / STRIDE).ceil() as u32).map(|count| (f64::from(count) * STRIDE).min(most))
    {
        let here = [map.place(node).x, map.place(node).z];
        let cell = geometry.cell_at([
            from[0] / map.graph.cell + cos * cells,
            from[2] / map.graph.cell + sin * cells,
        ]);
        if cell != here {
            let direction = geometry.direction(here, cell).filter(|it| it % 2 == 0)?;
            let Some(next) = level_step(map, node, direction) else { return Some(cells - STRIDE) };
            node = next;
        }
    }
    Some(most)
}

#[test]
fn slides_and_walls_match_a_march_in_small_strides() {
    for_seeds(12, slide_and_march);
    // A slide ends on a slope, well below its node.
    [23, 46].into_iter().for_each(slide_and_march);
}

fn slide_and_march(seed: u64) {
    let ((mut twin, mut mischief), search) = (changed_world(seed), &mut Search::default());
    let agent = Agent { body: 0, ..any_agent(&mut mischief.dice) };
    let (walker, cell) = (twin.walker(agent), twin.blueprint.cell);
    let (map, mut last) = (twin.map(agent), None);
    for _ in 0..if map.graph.body.radius == 0.0 { 40 } else { 0 } {
        let (place, dice) = (mischief.place(&twin), &mut mischief.dice);
        let Some(node) = map.find(place) else { continue };
        let (from, angle, cells) =
            (point_on(&twin, dice, place), between(dice, 0.0, TAU), between(dice, 0.0, 2.5));
        let to =
            [from[0] + angle.cos() * cells * cell, from[1], from[2] + angle.sin() * cells * cell];
        let end = twin.world.move_along_surface(walker, from, to, search).unwrap();
        let left = distance([end[0], to[1], end[2]], to) / cell;
        let straight = march(&map, (node, from), angle, cells).unwrap_or(0.0);
        assert!(left <= cells - straight + STRIDE, "{left} short, from {from:?} to {to:?}");
        let steps = dijkstra(map.graph.nodes.len(), &[node], |at| {
            let (map, is_near) = (&map, map.graph.distance(map.place(at), place) < 9.0 * cell);
            let sides = (0..map.graph.geometry.directions()).step_by(2).filter(move |_| is_near);
            sides.filter_map(move |side| Some((level_step(map, at, side)?, 1.0)))
        });
        let last_node = twin.world.snap(walker, end).unwrap().and_then(|it| map.find(it)).unwrap();
        assert!(steps[last_node] <= 12.0, "{end:?} is out of reach from {from:?}");
        assert!((twin.world.floor_height(walker, end).unwrap().unwrap() - end[1]).abs() < 1e-6);

        let wall = twin.world.nearest_wall(walker, from, 3.0 * cell, search).unwrap();
        let room = wall.map_or(3.0, |wall| wall.distance / cell);
        for angle in (0..24).map(|turn| angle + TAU * f64::from(turn) / 24.0) {
            let free = march(&map, (node, from), angle, room);
            assert!(free.is_none_or(|free| free >= room - 2.0 * STRIDE), "{wall:?} from {from:?}");
        }
        if let Some(wall) = wall {
            let (graph, point) =
                (map.graph, [0, 1, 2].map(|i| from[i] + wall.direction[i] * wall.distance));
            let is_wall_here = |at: usize, side: usize| {
                let (sin, cos) = graph.geometry.angle(side).sin_cos();
                let [x, z] = [0, 2].map(|i| (point[i] - graph.position(map.place(at))[i]) / cell);
                let is_on_side = (x * cos + z * sin - 0.5).abs() < 1e-4
                    && (z * cos - x * sin).abs() < 0.5 * graph.geometry.angle(1).tan() + 1e-4;
                is_on_side && level_step(&map, at, side).is_none()
            };
            let mut near = (0..steps.len()).filter(|&at| steps[at] <= 12.0);
            let has_wall =
                |at| (0..graph.geometry.directions()).step_by(2).any(|side| is_wall_here(at, side));
            assert!(near.any(has_wall), "there is no {wall:?} from {from:?}");
        }
        last = Some((from, to));
    }
    let Some((from, to)) = last else { return };
    assert_same_when_streamed(&mut twin.world, |view, search| {
        Ok((
            view.move_along_surface(walker, from, to, search)?,
            view.nearest_wall(walker, from, 9.0 * cell, search)?,
        ))
    });
}

#[test]
fn a_small_body_keeps_its_radius_from_the_walls_of_tiles() {
    let rows = ["......", ".##.#.", "....#.", ".#...."];
    let settings = BakeSettings::default().with_body(Body::default().with_radius(0.4));
    let world = Navigator::bake(TileMap::from_rows(&rows).unwrap(), &settings).unwrap();
    let is_wall = |x: i32, z: i32| {
        rows.get(z as usize).and_then(|row| row.as_bytes().get(x as usize)) != Some(&b'.')
    };
    for_seeds(4, |seed| {
        let (dice, search, mut at) = (&mut Dice(seed), &mut Search::default(), [0.5, 0.0, 0.5]);
        let mut walked = 0.0;
        for _ in 0..60 {
            let (sin, cos) = between(dice, 0.0, TAU).sin_cos();
            for _ in 0..20 {
                let to = [at[0] + 0.1 * cos, 0.0, at[2] + 0.1 * sin];
                let end = world.move_along_surface(Walker::default(), at, to, search).unwrap();
                assert!(distance(at, end) < 0.12, "from {at:?} to {end:?}");
                (walked, at) = (walked + distance(at, end), end);
                let walls = (-1..7)
                    .flat_map(|x| (-1..5).map(move |z| [x, z]))
                    .filter(|&[x, z]| is_wall(x, z));
                let outside =
                    |v: f64, cell: i32| ((v - f64::from(cell) - 0.5).abs() - 0.5).max(0.0);
                let gap = walls
                    .map(|[x, z]| outside(at[0], x).hypot(outside(at[2], z)))
                    .fold(9.0, f64::min);
                let wall = world.nearest_wall(Walker::default(), at, 3.0, search).unwrap().unwrap();
                assert!(
                    gap > 0.39 && (wall.distance + 0.4 - gap).abs() < 0.01,
                    "{gap} and {wall:?} at {at:?}"
                );
            }
        }
        assert!(walked > 30.0, "it has walked only {walked}");
    });
}

#[test]
fn the_floor_of_a_heightmap_is_smooth_between_its_columns() {
    for_seeds(4, |seed| {
        let dice = &mut Dice(seed);
        let [along, across] = [0; 2].map(|_| between(dice, -0.4, 0.4));
        let height = |x: f64, z: f64| along * x + across * z + 0.004 * x * x;
        let columns = (0..400).map(|at| height(f64::from(at % 20) + 0.5, f64::from(at / 20) + 0.5));
        let lattice = [Lattice::Square, Lattice::Hex][seed as usize % 2];
        let settings = BakeSettings::default().with_lattice(lattice);
        let world = Navigator::bake(Heightmap::new(20, columns).unwrap(), &settings).unwrap();
        for _ in 0..100 {
            let [x, z] = [0; 2].map(|_| between(dice, 1.0, 19.0));
            let found = world.floor_height(Walker::default(), [x, 50.0, z]).unwrap().unwrap();
            // A hexagon has the floor of the column under its centre, up to half a column away.
            let most = if lattice == Lattice::Hex { 0.6 } else { 0.01 };
            assert!((found - height(x, z)).abs() < most, "{found} at {x}, {z}");
        }
    });
}

#[test]
fn a_search_for_a_wall_stops_where_its_budget_ends() {
    let rows = vec![".".repeat(200); 200];
    let level =
        wayworld::terrain::TileMap::from_rows(&Vec::from_iter(rows.iter().map(String::as_str)));
    let world = wayworld::Navigator::bake(level.unwrap(), &Default::default()).unwrap();
    let mut search = wayworld::search::Search::default();
    search.set_question_budget(Some(100));
    for most in [110, 1] {
        let error = world
            .nearest_wall(Default::default(), [100.5, 0.0, 100.5], 90.0, &mut search)
            .unwrap_err();
        assert_eq!(error.kind(), wayworld::ErrorKind::Limit);
        assert!(search.work() <= most, "{}", search.work());
    }
}
