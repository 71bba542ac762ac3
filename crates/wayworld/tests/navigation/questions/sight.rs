//! Lines through the air.

use std::cell::Cell;

use wayworld::bake::BakeSettings;
use wayworld::graph::Obstacle;
use wayworld::search::{Search, Walker};
use wayworld::space::Transform;
use wayworld::terrain::{Material, Palette, TileMap};
use wayworld::{Edit, ErrorKind, Navigator};

use super::{between, change, changed_world, is_mesh, point_on, sight_in, unload_all};
use crate::harness::for_seeds;
use crate::oracle::{Agent, Convex};

#[test]
fn sight_is_stopped_by_exactly_what_is_in_its_way() {
    let answers = [Cell::new(0), Cell::new(0)];
    for_seeds(12, |seed| {
        let ((mut twin, mut mischief), search) = (changed_world(seed), &mut Search::default());
        let (mut ids, mut obstacles) = (Vec::new(), Vec::new());
        for round in 0..3 {
            ids.drain(..).for_each(|id| twin.world.remove_obstacle(id).unwrap());
            obstacles.clear();
            for _ in 0..4 {
                let (place, dice) = (mischief.place(&twin), &mut mischief.dice);
                let size = [0; 3].map(|_| between(dice, 0.1, 5.0) * twin.blueprint.cell);
                let (center, yaw) = (point_on(&twin, dice, place), between(dice, 0.0, 360.0));
                let id = twin.world.add_obstacle(Obstacle::cuboid(size)).unwrap();
                twin.world
                    .move_obstacle(id, Transform::at(center).with_degrees([0.0, yaw, 0.0]))
                    .unwrap();
                ids.push(id);
                obstacles.push(Convex::cuboid(center, size, yaw));
            }
            let walker = twin.walker(Agent::PLAIN);
            if round == 2 {
                unload_all(&mut twin.world);
            }
            for _ in 0..150 {
                let (near, dice) = (mischief.place(&twin), &mut mischief.dice);
                let far = twin.place_near(dice, near, 12);
                let [a, b] = [near, far].map(|place| {
                    let [x, y, z] = point_on(&twin, dice, place);
                    [x, y + between(dice, -2.0, 1.0) * twin.blueprint.cell, z]
                });
                let (sight, sees) = (
                    sight_in(&twin, 0, &obstacles),
                    twin.world.can_see(walker, a, b, search).unwrap(),
                );
                let line = [a, b].map(|feet| sight.eyes(feet));
                assert_eq!(twin.world.is_line_clear(line[1], line[0], search), Ok(sees));
                let Some(expected) = sight.is_clear(line, |_| true) else { continue };
                // A mesh's spans hold its triangles, but are larger. `bodies` has its exact answers.
                assert!(sees == expected || is_mesh(&twin), "{sees} along {line:?}");
                answers[usize::from(sees)].update(|count| count + 1);
            }
            change(&mut twin, &mut mischief);
        }
    });
    assert!(answers.iter().all(|count| count.get() > 100), "{answers:?}");
}

fn tiles(rows: &[&str]) -> Navigator {
    Navigator::bake(TileMap::from_rows(rows).unwrap(), &BakeSettings::default()).unwrap()
}

#[test]
fn a_diagonal_passes_one_corner_but_not_between_two() {
    for (rows, expected) in [([".#", ".."], true), (["..", "#."], true), ([".#", "#."], false)] {
        let ends = [[0.5, 0.0, 0.5], [1.5, 0.0, 1.5]];
        for [a, b] in [ends, [ends[1], ends[0]]] {
            let sees = tiles(&rows).can_see(Walker::default(), a, b, &mut Search::default());
            assert_eq!(sees, Ok(expected), "{rows:?}");
        }
    }
}

#[test]
fn a_wall_hides_a_point_on_its_far_face_but_not_one_inside_it() {
    let (world, search) = (tiles(&[".#."]), &mut Search::default());
    for (near, expected) in [([1.0, 1.5], true), ([2.0, 2.5], false)] {
        for x in near {
            let [from_left, from_right] = [[0.5, x], [2.5, 3.0 - x]];
            for [a, b] in [from_left, from_right].map(|ends| ends.map(|x| [x, 1.5, 0.5])) {
                assert_eq!(world.is_line_clear(a, b, search), Ok(expected), "{a:?} to {b:?}");
            }
        }
    }
}

#[test]
fn glass_and_a_huts_doorway_let_sight_through_and_a_pinned_view_keeps_its_level() {
    let mut palette = Palette::default();
    let glass = palette
        .add(Material::new("glass", [0; 3]).with_walkable(false).with_opaque(false))
        .unwrap();
    let [ground, wall] = ["ground", "wall"].map(|name| palette.material_named(name).unwrap());
    let map = TileMap::new(palette, 3, vec![ground, glass, ground]).unwrap();
    let mut world = Navigator::bake(map, &BakeSettings::default()).unwrap();
    let sees = |view: &wayworld::search::View, height: f64| {
        view.is_line_clear([0.5, height, 0.5], [2.5, height, 0.5], &mut Search::default()).unwrap()
    };
    assert!(sees(&world, 1.0));
    let gable = Obstacle::mesh([[1.5, 1.5, -2.0], [1.5, 1.5, 2.0], [1.5, 4.0, 0.0]], [[0, 1, 2]]);
    world.add_obstacle(gable).unwrap();
    assert!(sees(&world, 1.0) && !sees(&world, 2.0));
    let pinned = world.pin(Vec::from_iter(world.loaded_regions())).unwrap();
    world.edit(Edit::tile([1, 0], wall)).unwrap();
    assert!(sees(&pinned, 1.0) && !sees(&world, 1.0) && sees(&pinned, 1.0));
}

#[test]
fn questions_share_a_budget_and_their_work_does_not_depend_on_caches() {
    let (world, search) = (tiles(&[&".".repeat(90)]), &mut Search::default());
    let ask =
        |search: &mut Search| world.can_see(Walker::default(), [0.5; 3], [80.0, 0.0, 0.5], search);
    ask(search).unwrap();
    let work = search.work();
    search.set_question_budget(Some(2 * work + 1));
    assert_eq!([ask(search), ask(search)], [Ok(true), Ok(true)]);
    assert_eq!(search.question_budget(), Some(1));
    assert_eq!(ask(search).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(search.question_budget(), Some(0));
    search.set_question_budget(Some(10));
    let fled = world.flee(
        Walker::default(),
        [1, 0, 0],
        &[[0.5; 3]],
        80.0,
        search,
        &mut Default::default(),
    );
    assert_eq!((fled.unwrap_err().kind(), search.work()), (ErrorKind::Limit, 11));
}
