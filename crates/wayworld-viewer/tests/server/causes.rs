//! Why there is no route.

use serde_json::{Value, json};
use wayworld::World;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::Agent;
use wayworld::graph::{Block, Door, DoorState, Keys, Obstacle, Volume};
use wayworld::search::Walker;
use wayworld::terrain::{Material, MaterialId, Palette, TerrainInfo, Voxels};

use crate::game::{Game, Socket, send, world};

type Fill = ([i32; 3], [i32; 3], MaterialId);

const AIR: MaterialId = MaterialId::AIR;
const GROUND: MaterialId = MaterialId::GROUND;
const WALL: MaterialId = MaterialId::WALL;
const LADDER: MaterialId = MaterialId::from_index(3);
const STEP: Fill = ([16, 1, 0], [23, 3, 6], GROUND);
const UP_THE_STEP: [[f64; 3]; 2] = [[3.5, 1.0, 3.5], [20.5, 4.0, 3.5]];

/// A floor of 24 by 7 at height 1, with boxes filled in.
fn strip(body: Body, fills: &[Fill]) -> World {
    let mut palette = Palette::default();
    if fills.iter().any(|fill| fill.2 == LADDER) {
        let ladder = Material::new("ladder", [0; 3]).with_solid(false).with_climbable(true);
        assert_eq!(palette.add(ladder).unwrap(), LADDER);
    }
    let mut level = Voxels::new(TerrainInfo::new(palette));
    for &(min, max, material) in [([0; 3], [23, 0, 6], GROUND)].iter().chain(fills) {
        level.fill(min, max, material).unwrap();
    }
    let settings = BakeSettings::default().with_body(body);
    World::builder_for(level, &settings).with_all_loaded().build().unwrap()
}

fn cause(world: World, ends: [[f64; 3]; 2]) -> Value {
    let (mut game, mut socket) = Game::showing(world);
    send(&mut socket, json!({ "type": "route", "ends": ends }));
    final_cause(&mut game, &mut socket)
}

fn final_cause(game: &mut Game, socket: &mut Socket) -> Value {
    game.wait_until(socket, |fields, _| {
        let route = fields.get("route")?;
        route["cause"].get("isPending").is_none().then(|| route["cause"].clone())
    })
}

#[test]
fn each_limit_of_a_body_is_named_with_its_place_and_the_value_that_passes() {
    let plain = || Body::new("default");
    let wall = ([12, 1, 0], [12, 20, 6], WALL);
    let cliff = |height| ([12, 1, 0], [23, height, 6], GROUND);
    let cases: [(Body, &[Fill], [f64; 2], &str); 9] = [
        (
            plain().with_height(4.0).with_radius(1.2),
            &[wall, ([12, 1, 2], [12, 3, 3], AIR)],
            [1.0, 1.0],
            "A gap is too narrow. It takes a radius of 1, and the body's is 1.2. \
             A ceiling is too low. It takes a height of 3, and the body's is 4.",
        ),
        (
            plain().with_height(4.0),
            &[wall, ([12, 1, 3], [12, 1, 3], AIR)],
            [1.0, 1.0],
            "A ceiling is too low. It takes a height of 1, and the body's is 4.",
        ),
        (
            plain().with_radius(1.2),
            &[wall, ([12, 1, 3], [12, 20, 3], AIR)],
            [1.0, 1.0],
            "A gap is too narrow. It takes a radius of 0.5, and the body's is 1.2.",
        ),
        (
            plain().with_height(4.0),
            &[cliff(3)],
            [1.0, 4.0],
            "A step is too high. It takes a climb of 3, and the body's is 1.",
        ),
        (
            plain(),
            &[cliff(4)],
            [1.0, 5.0],
            "A step or a wall is too high. It takes a jump height of 4, and the body's is 0.",
        ),
        (
            plain().with_height(4.0),
            &[wall, ([12, 1, 3], [12, 3, 3], AIR)],
            [1.0, 1.0],
            "A ceiling is too low. It takes a height of 3, and the body's is 4.",
        ),
        (
            plain(),
            &[([0, 1, 0], [11, 9, 6], GROUND)],
            [10.0, 1.0],
            "A drop is too deep. It takes a drop of 9, and the body's is 3.",
        ),
        (
            plain(),
            &[([11, 0, 0], [12, 0, 6], AIR)],
            [1.0, 1.0],
            "A gap in the floor is too wide. It takes a jump of 2, and the body's is 0.",
        ),
        (
            plain(),
            &[cliff(9), ([11, 1, 3], [11, 9, 3], LADDER)],
            [1.0, 10.0],
            "The way leads up or down a ladder, and the body climbs none.",
        ),
    ];
    for (body, fills, [start, goal], text) in cases {
        let ends = [[3.5, start, 3.5], [20.5, goal, 3.5]];
        let found = cause(strip(body, fills), ends);
        assert_eq!(found["text"], text);
        let is_near = |point: &Value| (point[0].as_f64().unwrap() - 12.0).abs() < 3.0;
        assert!(found["barrier"].as_array().unwrap().iter().all(is_near), "{found}");
        let able = serde_json::from_value(found["ableBody"].clone()).unwrap();
        assert_eq!(cause(strip(able, fills), ends), Value::Null, "{text}");
    }
}

#[test]
fn of_two_barriers_the_first_is_named() {
    let fills = [([8, 1, 0], [23, 3, 6], GROUND), ([15, 0, 0], [16, 3, 6], AIR)];
    let found = cause(
        strip(Body::new("default").with_height(4.0), &fills),
        [[3.5, 1.0, 3.5], [20.5, 4.0, 3.5]],
    );
    assert_eq!(found["text"], "A step is too high. It takes a climb of 3, and the body's is 1.");
}

#[test]
fn blocks_walls_and_missing_floors_are_told_apart() {
    let text = |world, x| cause(world, [[0.5, 0.0, 0.5], [x, 0.0, 0.5]])["text"].to_string();
    let blocked = world(&["....."]);
    blocked.block(Block::node([2, 0, 0])).unwrap();
    assert!(text(blocked, 4.5).contains("a block"));
    assert!(text(world(&["..#.."]), 4.5).contains("walled off"));
    assert!(text(world(&["..#.."]), 2.5).contains("no floor"));
    let long = format!("..#{}", ".".repeat(300));
    assert!(text(world(&[&long]), 300.5).contains("walled off"));
}

#[test]
fn a_low_ceiling_or_a_slit_before_a_step_is_named() {
    let (tall, wall) = (Body::new("default").with_height(4.0), ([8, 1, 0], [8, 20, 6], WALL));
    for (body, opening, text) in [
        (tall.clone(), ([8, 1, 0], [8, 2, 6], AIR), "A ceiling is too low."),
        (tall.with_radius(1.2), ([8, 1, 3], [8, 20, 3], AIR), "A gap is too narrow."),
    ] {
        let found = cause(strip(body, &[wall, opening, STEP]), UP_THE_STEP);
        assert!(found["text"].as_str().unwrap().starts_with(text), "{found}");
    }
}

#[test]
fn a_gap_far_from_the_goal_is_named() {
    let (wall, gap) = (([12, 1, 0], [12, 20, 6], WALL), ([12, 1, 3], [12, 20, 3], AIR));
    // A speck far away makes the level too large to be taken whole.
    let (hall, speck) = (([0; 3], [399, 0, 6], GROUND), ([0, 0, 900], [0, 0, 900], GROUND));
    let text = |fills: &[Fill], x: f64| {
        let world = strip(Body::new("default").with_radius(1.2), fills);
        cause(world, [[3.5, 1.0, 3.5], [x, 1.0, 3.5]])["text"].to_string()
    };
    assert!(text(&[hall, wall, gap], 390.5).contains("too narrow"));
    assert!(text(&[hall, wall, gap, speck], 390.5).contains("too narrow"));
    assert!(text(&[hall, wall, speck], 390.5).contains("Within 256 units of the nearest point"));
    assert!(text(&[hall, wall, speck], 20.5).contains("Within 256 units of the goal"));
}

/// A doorway at x = 8, and then a step that is too high.
fn doorway_and_step() -> World {
    let fills = [([8, 1, 0], [8, 20, 6], WALL), ([8, 1, 3], [8, 20, 3], AIR), STEP];
    strip(Body::new("default").with_height(4.0), &fills)
}

#[test]
fn a_door_before_a_step_is_named_unless_the_agent_has_its_key() {
    let (mut world, key) = (doorway_and_step(), Keys::from_bits(1));
    let door = Door::at(Volume::new([8, 1, 3], [8, 4, 3])).needs(key);
    let door = world.add_door(door.with_state(DoorState::Locked)).unwrap();
    let holder = Agent::at([3, 1, 3]).with_walker(Walker::default().with_keys(key));
    let holder = world.spawn(holder).unwrap().index();
    let (mut game, mut socket) = Game::showing(world);
    send(&mut socket, json!({ "type": "route", "ends": UP_THE_STEP }));
    let found = final_cause(&mut game, &mut socket);
    assert_eq!(found["door"], json!(door));
    assert!(found["text"].as_str().unwrap().starts_with("a door is locked"), "{found}");

    send(&mut socket, json!({ "type": "route", "ends": UP_THE_STEP, "agent": holder }));
    let found = final_cause(&mut game, &mut socket);
    assert!(found["text"].as_str().unwrap().starts_with("A step is too high."), "{found}");
}

#[test]
fn an_old_cause_is_pending_until_the_new_one_is_found() {
    let mut world = doorway_and_step();
    let obstacle = world.add_obstacle(Obstacle::cylinder(0.8, 30.0).at([8.5, 16.0, 3.5])).unwrap();
    let (mut game, mut socket) = Game::showing(world);
    send(&mut socket, json!({ "type": "route", "ends": UP_THE_STEP }));
    assert_eq!(final_cause(&mut game, &mut socket)["text"], "An obstacle is in the way.");
    game.world.remove_obstacle(obstacle).unwrap();
    let found = final_cause(&mut game, &mut socket);
    assert!(found["text"].as_str().unwrap().starts_with("A step is too high."), "{found}");
}
