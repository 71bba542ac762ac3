//! Where Minecraft's player can go, in a corridor one block wide that is drawn from the side.

use fastnbt::{LongArray, nbt};
use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::search::{Outcome, Path, Request, Route, Search, Usage, Used};
use wayworld::space::Lattice;
use wayworld_import::{ImportOptions, open};

use crate::anvil::{state, write_region};

/// A world, and the request from `A` to `B` in it. `#` is stone, `~` water, and `x` and `y` are `blocks`.
/// Rows are joined by `/`, from the top down, and stone surrounds the drawing.
fn corridor(drawing: &str, blocks: [&str; 2], settings: &BakeSettings) -> (Navigator, Request) {
    let (mut words, mut ends) = (vec![0_i64; 256], [[0.0; 3]; 2]);
    for (y, row) in (1..).zip(drawing.rsplit('/')) {
        for (x, symbol) in (1..).zip(row.chars()) {
            let index = "#.~xy".find(symbol).unwrap_or(1) as i64;
            words[y * 16 + 1] |= index << (4 * x);
            if let Some(end) = "AB".find(symbol) {
                ends[end] = [x as f64 + 0.5, y as f64, 1.5];
            }
        }
    }
    let palette = ["stone", "air", "water", blocks[0], blocks[1]].map(state).to_vec();
    let chunk = nbt!({"DataVersion": 3955, "xPos": 0, "zPos": 0, "sections": [
        {"Y": 0_i8, "block_states": {"palette": palette, "data": LongArray::new(words)}}]});
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("r.0.0.mca");
    write_region(&path, [0, 0], 3, &fastnbt::to_bytes(&chunk).unwrap());
    let world = Navigator::bake(open(path, &ImportOptions::default()).unwrap(), settings).unwrap();
    (world, Request::new(ends[0], ends[1]))
}

fn is_passable(drawing: &str, blocks: [&str; 2], settings: &BakeSettings) -> bool {
    let ((world, request), mut route) = (corridor(drawing, blocks, settings), Route::default());
    let outcome = world.find_route(&request, &mut Search::default(), &mut route).unwrap();
    assert!(matches!(outcome, Outcome::Found | Outcome::Unreachable), "{drawing}: {outcome:?}");
    outcome == Outcome::Found
}

#[track_caller]
fn assert_routes(drawing: &str, cases: &[(&str, bool)]) {
    for &(blocks, expected) in cases {
        let blocks = blocks.split_once(", ").map_or([blocks, "air"], <[_; 2]>::from);
        assert_eq!(is_passable(drawing, blocks, &BakeSettings::default()), expected, "{blocks:?}");
    }
}

#[test]
fn blocks_have_their_heights() {
    let from_block_to_ledge = "...../....B/...##/A.x##";
    assert_routes(
        from_block_to_ledge,
        &[
            ("chest", true),
            ("snow layers=7", true),
            ("snow layers=6", false),
            ("birch_stairs", true),
            ("birch_slab", false),
            ("blue_bed", false),
        ],
    );
    let tunnel = "..y../A.x.B";
    assert_routes(
        tunnel,
        &[
            ("red_carpet", true),
            ("oak_trapdoor", true),
            ("snow layers=3", false),
            ("air, lantern", false),
        ],
    );
    assert_routes(
        "...../...../...../...../A.x.B",
        &[
            ("oak_fence", false),
            ("brick_wall", false),
            ("iron_bars", true),
            ("oak_fence_gate", true),
        ],
    );
    assert_routes("...../...../...../...../AyxyB", &[("oak_fence, oak_slab", true)]);
}

/// A stair, and whether a player who goes towards +X walks up it with no jump.
const STAIRS: [(&str, bool); 11] = [
    ("oak_stairs facing=east", true),
    ("oak_stairs facing=east waterlogged=true", true),
    ("maple_stairs facing=east", true),
    ("oak_stairs facing=west", false),
    ("oak_stairs facing=north", false),
    ("oak_stairs facing=east half=top", false),
    ("oak_stairs facing=east shape=outer_left", true),
    ("oak_stairs facing=north shape=outer_right", true),
    ("oak_stairs facing=north shape=outer_left", false),
    ("oak_stairs facing=east shape=inner_left", false),
    ("stone", false),
];
const STAIRCASE: &str = "...../...../....B/...x#/A.x##";

#[test]
fn stairs_are_walked_up_from_their_low_side() {
    let walker = BakeSettings::default().with_body(Body::player("walker").with_jump_height(0.0));
    let on_hexagons = walker.clone().with_lattice(Lattice::Hex);
    for settings in [walker.clone().with_cell(0.25), on_hexagons, walker] {
        for (stair, expected) in STAIRS {
            let found = is_passable("...../...../....B/A.x##", [stair, "air"], &settings);
            assert_eq!(found, expected, "{stair} {settings:?}");
        }
        assert!(
            is_passable(STAIRCASE, ["oak_stairs facing=east", "air"], &settings),
            "{settings:?}"
        );
    }
}

#[test]
fn the_player_jumps_up_what_it_cannot_walk_up() {
    let jumps = |usages: &[Usage]| usages.iter().filter(|it| it.used == Used::Jump).count();
    for (stair, is_walked) in STAIRS {
        let (world, request) = corridor(STAIRCASE, [stair, "air"], &BakeSettings::default());
        let (mut search, mut route, mut path) =
            (Search::default(), Route::default(), Path::default());
        assert_eq!(world.find_route(&request, &mut search, &mut route), Ok(Outcome::Found));
        assert_eq!(world.find_path(&request, &mut search, &mut path), Ok(Outcome::Found));
        let expected = if is_walked { 0 } else { 2 };
        assert_eq!([jumps(route.usages()), jumps(path.usages())], [expected; 2], "{stair}");
    }
}

#[test]
fn a_stair_that_is_upside_down_leaves_room_under_its_overhang() {
    // Seen along the corridor, the stair fills half of it, where a slim body still passes.
    let slim = Body::player("slim").with_radius(0.15);
    let settings = BakeSettings::default().with_body(slim).with_cell(0.25);
    for (stair, expected) in [("facing=north", true), ("facing=east", false)] {
        let stair = format!("oak_stairs half=top {stair}");
        let found = is_passable("..x../...../AyyyB", [&stair, "oak_slab"], &settings);
        assert_eq!(found, expected, "{stair}");
    }
}

#[test]
fn what_burns_is_not_walked_through_or_on() {
    assert_routes(
        "...../A.x.B",
        &[("fire", false), ("soul_fire", false), ("sweet_berry_bush", false), ("poppy", true)],
    );
    let floor = "...../...../A...B/##x##";
    assert_routes(
        floor,
        &[
            ("magma_block", false),
            ("lava", false),
            ("soul_campfire", false),
            ("lava_cauldron", false),
            ("cauldron", true),
        ],
    );
}

#[test]
fn a_panel_stops_only_those_who_cross_it() {
    let settings = BakeSettings::default;
    for settings in [settings(), settings().with_lattice(Lattice::Hex), settings().with_cell(0.25)]
    {
        for (block, expected) in [
            ("iron_door facing=east", false),
            ("iron_door facing=west", false),
            ("iron_door facing=east open=true", true),
            ("iron_door facing=north", true),
            ("copper_door facing=east", true),
            ("iron_trapdoor facing=west open=true", false),
        ] {
            for drawing in ["..x../A.x.B", "..x../B...A"] {
                assert_eq!(
                    is_passable(drawing, [block, "air"], &settings),
                    expected,
                    "{block} {settings:?}"
                );
            }
        }
    }
    // Nor does a ladder lead through one.
    assert_routes(
        ".y./xyB/x##/x.#/xA#",
        &[("ladder, iron_door facing=east", false), ("ladder, oak_door", true)],
    );
}

#[test]
fn ladders_vines_and_scaffolding_are_climbed_in_a_shaft() {
    let cases = [
        ("ladder", true),
        ("vine", true),
        ("twisting_vines_plant", true),
        ("scaffolding", true),
        ("air", false),
    ];
    assert_routes(".../#.B/#x#/#x#/.x#/Ax#", &cases);
    assert_routes(
        "....../A....B/#xxxx#/#....#/#....#/#....#/#....#",
        &[("scaffolding", true), ("air", false)],
    );
}

#[test]
fn shallow_water_is_waded_and_deep_water_crossed_on_lily_pads() {
    assert_routes("...../...../A...B/#~~~#", &[("air", true)]);
    assert_routes("...../...../AxxxB/#~~~#/#~~~#", &[("air", false), ("lily_pad", true)]);
}
