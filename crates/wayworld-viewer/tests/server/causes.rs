//! Why there is no route.

use serde_json::{Value, json};
use wayworld::World;
use wayworld::bake::{BakeSettings, Body};
use wayworld::graph::Block;
use wayworld::terrain::{Material, MaterialId, Palette, TerrainInfo, Voxels};

use crate::game::{Game, send, world};

type Fill = ([i32; 3], [i32; 3], MaterialId);

const AIR: MaterialId = MaterialId::AIR;
const GROUND: MaterialId = MaterialId::GROUND;
const WALL: MaterialId = MaterialId::WALL;
const LADDER: MaterialId = MaterialId::from_index(3);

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
    game.wait_until(&mut socket, |fields, _| {
        let route = fields.get("route")?;
        route["cause"].get("isPending").is_none().then(|| route["cause"].clone())
    })
}

#[test]
fn each_limit_of_a_body_is_named_with_its_place_and_the_value_that_passes() {
    let plain = || Body::new("default");
    let wall = ([12, 1, 0], [12, 20, 6], WALL);
    let cliff = |height| ([12, 1, 0], [23, height, 6], GROUND);
    let cases: [(Body, &[Fill], [f64; 2], &str); 7] = [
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
    assert!(text(world(&[&long]), 300.5).contains("too far"));
}
