//! What edits leave in snapshots, saves and recordings.

use wayworld::bake::BakeSettings;
use wayworld::graph::Block;
use wayworld::space::Lattice;
use wayworld::terrain::{Area, Heightmap, MaterialId, Patch, Span, Terrain, TileMap, Voxels};
use wayworld::world::WorldBuilder;
use wayworld::{Edit, LiveChange, LiveState, Mirror, Navigator, World};

use crate::dice::{Dice, for_seeds};
use crate::{through_bytes, tiles};

const SIDE: i32 = 20;

/// With slopes, and heights between whole voxels.
fn hills(dice: &mut Dice) -> Heightmap {
    let heights = (0..SIDE * SIDE).map(|_| 3.0 + f64::from(dice.range(0..=8)) / 4.0);
    Heightmap::new(SIDE as u32, Vec::from_iter(heights)).unwrap()
}

fn columns(terrain: &dyn Terrain) -> Vec<Vec<Span>> {
    let mut columns = Vec::new();
    for key in Area::new([-8; 2], [SIDE as u32 + 16; 2]).unwrap().patches() {
        let mut patch = Patch::default();
        terrain.read(key, &mut patch).unwrap();
        columns.extend(key.columns().map(|[x, z]| patch.column(x, z).to_vec()));
    }
    columns
}

fn random_box(dice: &mut Dice) -> [[i32; 3]; 2] {
    let corner = [dice.range(-2..=SIDE), dice.range(0..=6), dice.range(-2..=SIDE)];
    [corner, corner.map(|v| v + dice.range(0..=5))]
}

fn unloaded(level: impl Terrain + 'static) -> WorldBuilder {
    let builder = World::builder_for(level, &BakeSettings::default());
    builder.with_interest(wayworld::stream::InterestSettings::server()).with_mark(0)
}

#[test]
fn snapshots_and_saves_carry_random_edits_span_for_span() {
    for_seeds(30, |seed| {
        let (mut dice, settings) = (Dice(seed), BakeSettings::default());
        let level = hills(&mut dice);
        let mut world = unloaded(level.clone()).build().unwrap();
        let mut follower =
            Navigator::generate(level.clone(), &settings, &Default::default()).unwrap();
        let (mut mirror, mut sent) = (Mirror::default(), LiveState::default());
        for _ in 0..40 {
            let [corner, other] = random_box(&mut dice);
            let material = dice.pick(&[MaterialId::AIR, MaterialId::GROUND, MaterialId::WALL]);
            let reverts = dice.one_in(5);
            let edit = if reverts {
                Edit::revert(corner, other)
            } else {
                Edit::fill(corner, other, material)
            };
            world.edit(edit).unwrap();
            let expected = if reverts { level.voxel(other).unwrap() } else { material };
            assert_eq!(world.terrain().voxel(other), Ok(expected));
            if dice.one_in(3) {
                let json = serde_json::to_string(&world.live_state().changes_since(&sent)).unwrap();
                for change in serde_json::from_str::<Vec<LiveChange>>(&json).unwrap() {
                    mirror.apply(&mut follower, &change).unwrap();
                }
                sent = world.live_state();
                assert!(columns(follower.terrain()) == columns(world.terrain()));
                assert_eq!(follower.live_state(), sent);
            }
        }
        let restored = unloaded(level.clone()).restore(&through_bytes(&mut world)).unwrap();
        assert!(columns(restored.terrain()) == columns(world.terrain()));
        world.edit(Edit::revert([-2, -9, -2], [SIDE + 9; 3])).unwrap();
        assert!(columns(world.terrain()) == columns(&level));
        assert_eq!(world.live_state(), LiveState::default());
    });
}

#[test]
fn edits_that_undo_each_other_leave_nothing_behind() {
    let mut level = Voxels::default();
    level.fill([0, 0, 0], [SIDE, 5, SIDE], MaterialId::GROUND).unwrap();
    let [mut edited, mut plain] = [0; 2].map(|_| unloaded(level.clone()).build().unwrap());
    edited.edit(Edit::dig([14, 2, 3], [17, 3, 4])).unwrap();
    for world in [&mut edited, &mut plain] {
        world.edit(Edit::dig([9, 5, 9], [9, 5, 9])).unwrap();
    }
    for (x, z) in (14..=17).flat_map(|x| [(x, 3), (x, 4)]) {
        assert_ne!(edited.state_hash(), plain.state_hash());
        edited.edit(Edit::fill([x, 2, z], [x, 3, z], MaterialId::GROUND)).unwrap();
    }
    assert_eq!(
        (edited.state_hash(), edited.live_state()),
        (plain.state_hash(), plain.live_state())
    );
    assert_eq!(edited.save().unwrap().to_bytes(), plain.save().unwrap().to_bytes());

    let mut world = tiles(&["..#."], Lattice::Hex).build().unwrap();
    for material in [MaterialId::GROUND, MaterialId::WALL] {
        world.edit(Edit::tile([2, 0], material)).unwrap();
    }
    assert_eq!(world.live_state(), LiveState::default());
}

#[test]
fn a_pit_in_a_hillside_is_one_change_for_each_patch() {
    let mut world = unloaded(hills(&mut Dice(1))).build().unwrap();
    world.edit(Edit::dig([2, 1, 2], [SIDE - 1, 30, 13])).unwrap();
    assert_eq!(world.live_state().changes_since(&LiveState::default()).len(), 2);
}

/// The memory that a tick asks for stands in for its work, which a test can't time.
#[test]
fn a_recorded_tick_does_no_more_work_after_many_changes_than_after_few() {
    let bytes_after = |changes: i32| {
        let level = TileMap::from_rows(&vec![&".".repeat(200)[..]; 200]).unwrap();
        let mut world = unloaded(level).with_recording("").build().unwrap();
        for at in (0..changes).map(|count| [17 + count % 90 * 2, 17 + count / 90 * 2]) {
            world.edit(Edit::tile(at, MaterialId::WALL)).unwrap();
            world.block(Block::node([at[0] + 1, 0, at[1]])).unwrap();
        }
        let ticks = (0..8).map(|x| {
            world.edit(Edit::tile([x, 0], MaterialId::WALL)).unwrap();
            world.block(Block::node([x, 0, 1])).unwrap();
            allocation_counter::measure(|| world.tick()).bytes_total
        });
        ticks.min().unwrap()
    };
    let [few, many] = [10, 4000].map(bytes_after);
    assert!(many <= few + few / 10, "{many} bytes against {few}");
}
