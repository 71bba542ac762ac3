//! Instances that come and go, against a fresh scatter of the world as it is.

use std::collections::{BTreeMap, BTreeSet};

use wayworld::collection::Transform;
use wayworld::props::{PropChange, PropEvent, PropState, Props};
use wayworld::scatter::{Instance, InstanceId, ScatterLayer};
use wayworld::terrain::{MaterialId, Terrain, TerrainInfo, VoxelChunkKey, Voxels};

use crate::grammar::kit;
use crate::{CORNERS, assert_refused, digest, plain, scatter, set};

/// Seeded choices.
pub(crate) struct Dice(pub u64);

impl Dice {
    pub(crate) fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % count
    }

    /// A voxel of a square of land, from one under its floor to `above` over it.
    pub(crate) fn voxel(&mut self, [x, z]: [i32; 2], side: usize, above: usize) -> [i32; 3] {
        [x + self.below(side) as i32, 3 + self.below(above) as i32, z + self.below(side) as i32]
    }
}

/// What a renderer holds that hears only of events.
fn follow(props: &mut Props, land: &dyn Terrain, drawn: &mut BTreeMap<InstanceId, Instance>) {
    props.update(land).unwrap();
    for event in props.drain_events() {
        match event {
            PropEvent::Appeared(new) => assert!(drawn.insert(new.id(), new).is_none()),
            PropEvent::Changed(new) => {
                assert!(drawn.insert(new.id(), new).is_some_and(|old| old != new))
            }
            PropEvent::Vanished(id) => assert!(drawn.remove(&id).is_some()),
            _ => unreachable!(),
        }
    }
}

#[test]
fn events_keep_up_with_chunks_edits_and_changes() {
    for (seed, corner) in (0..).zip(CORNERS) {
        let ((mut land, area), mut dice) = (plain(corner, 48), Dice(digest([seed])));
        let layers = [
            ScatterLayer::new("oaks", "all", 4.0).with_slope(0.0, 30.0).with_caves(2.0),
            ScatterLayer::new("ferns", "all", 2.0).with_distance_from("oaks", 3.0).with_align(1.0),
            ScatterLayer::border("rim", "all", "A,F+").with_material("ground"),
        ];
        let scatter = scatter(kit(), layers, &land);
        let (mut props, mut drawn) =
            (Props::new(scatter.clone()), BTreeMap::<InstanceId, Instance>::new());
        let (mut loaded, mut removed, mut added) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for _ in 0..150 {
            let voxel @ [x, y, z] = dice.voxel(corner, 45, 20);
            let key = VoxelChunkKey::containing(voxel);
            match dice.below(8) {
                0 if loaded.remove(&key) => props.chunk_unloaded(key),
                1 | 2 => {
                    let (low, other) = ([x, dice.below(2) as i32 * y, z], [x + 3, y, z + 2]);
                    land.fill(
                        low,
                        other,
                        [MaterialId::AIR, MaterialId::GROUND, MaterialId::WALL][dice.below(3)],
                    )
                    .unwrap();
                    props.voxels_changed(other, low);
                }
                3 if !drawn.is_empty() => {
                    let id = *drawn.keys().nth(dice.below(drawn.len())).unwrap();
                    props.remove(&land, id).unwrap();
                    assert_refused(props.remove(&land, id), "no instance");
                    removed.insert(id);
                }
                4 => {
                    let pick = scatter.recipe().library().raw("all", 1, None).unwrap();
                    let (id, _) = props.add(pick, Transform::at(voxel.map(f64::from))).unwrap();
                    added.push(props.find(&land, id).unwrap().unwrap());
                }
                _ => {
                    loaded.insert(key);
                    props.chunk_loaded(key);
                }
            }
            follow(&mut props, &land, &mut drawn);
            let mut wanted = [added.clone(), scatter.place(&land, area).unwrap()].concat();
            wanted.retain(|instance| {
                loaded.contains(&instance.chunk()) && !removed.contains(&instance.id())
            });
            wanted.sort_by_key(Instance::id);
            assert!(drawn.values().eq(&wanted) && props.instances().count() == wanted.len());
        }
        assert!(
            drawn.len() > 100
                && drawn.values().all(|instance| props.get(instance.id()) == Some(instance))
        );
        assert_eq!(
            props.batches(loaded).iter().map(|batch| batch.ids.len()).sum::<usize>(),
            drawn.len()
        );
    }
}

#[test]
fn state_is_saved_restored_and_followed_by_a_client() {
    let (land, area) = plain([0, 0], 32);
    let world = |assets: &[(&str, u64)]| {
        Props::new(scatter(set("all", assets), [ScatterLayer::new("trees", "all", 3.0)], &land))
    };
    let [mut server, mut client, mut restored] = [(); 3].map(|()| world(&[("oak", 1), ("hut", 0)]));
    let trees = server.scatter().place(&land, area).unwrap();
    let (hut, at) = (
        server.scatter().recipe().library().raw("all", 1, None).unwrap(),
        Transform::at([1.5, 4.0, 0.1]),
    );
    let [(first, built), (second, rebuilt)] = [(); 2].map(|()| server.add(hut, at).unwrap());
    let changes = [
        built,
        rebuilt,
        server.remove(&land, trees[0].id()).unwrap(),
        server.remove(&land, first).unwrap(),
    ];
    let sent: Vec<PropChange> =
        serde_json::from_str(&serde_json::to_string(&changes).unwrap()).unwrap();
    sent.iter().flat_map(|change| [change; 2]).for_each(|change| client.apply(change).unwrap());

    restored.remove(&land, trees[1].id()).unwrap();
    let state: PropState =
        serde_json::from_str(&serde_json::to_string(&server.state()).unwrap()).unwrap();
    restored.restore(&state).unwrap();
    for other in [&client, &restored] {
        let found = [trees[0].id(), trees[1].id(), first, second]
            .map(|id| other.find(&land, id).unwrap().is_some());
        assert_eq!((found, other.state_hash()), ([false, true, false, true], server.state_hash()));
    }
    assert_eq!(restored.add(hut, at), server.add(hut, at));
    assert_ne!(client.state_hash(), server.state_hash());

    // A later version of the game has moved the hut, and the one after has dropped it.
    let (mut later, mut last) = (world(&[("hut", 0), ("oak", 1)]), world(&[("oak", 1)]));
    later.restore(&state).unwrap();
    assert_eq!(later.find(&land, second).unwrap().unwrap().pick().entry_index(), 0);
    assert_refused(last.restore(&state), "no longer has the asset `hut`");
    assert_eq!(last.state(), PropState::default());
    assert_refused(server.add(hut, Transform::at([f64::NAN; 3])), "NaN");
    assert_refused(server.add(hut, Transform::at([1e12; 3])), "from the origin");
}

#[test]
fn a_scatter_takes_a_patched_level_but_not_another_scale() {
    let land = |info: TerrainInfo| {
        let mut land = Voxels::new(info);
        land.fill([0, 0, 0], [15, 3, 15], MaterialId::GROUND).unwrap();
        land
    };
    let (first, area) = plain([0, 0], 16);
    let scatter =
        scatter(set("all", &[("a", 1)]), [ScatterLayer::new("trees", "all", 2.0)], &first);
    let placed = scatter.place(&first, area).unwrap();
    assert!(!placed.is_empty());
    let patched = land(TerrainInfo::default().with_id("valley").with_warning("a gap in a wall"));
    assert_eq!(scatter.place(&patched, area).unwrap(), placed);
    let larger = land(TerrainInfo::default().with_voxel_size(2.0));
    assert_refused(scatter.place(&larger, area), "other materials or scale");
}
