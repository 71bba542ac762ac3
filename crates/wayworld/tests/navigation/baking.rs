//! Nodes, exits and ids.

use hexx::{Hex, HexOrientation, OffsetHexMode};
use wayworld::ErrorKind;
use wayworld::bake::BodyId;
use wayworld::space::{Column, Lattice, NodeId};

use crate::harness::{BILLION, Dice, Twin, direction, for_seeds, for_seeds_and};
use crate::oracle::{BodySpec, Geometry, Stuff};

#[test]
fn the_oracle_hexx_and_the_library_agree_on_neighbours() {
    let (geometry, mode) = (Geometry::new(true), (OffsetHexMode::Odd, HexOrientation::Pointy));
    for cell in [[0, 0], [3, 1], [-5, -1], [-4, -2], [BILLION, -BILLION - 1], [-BILLION, BILLION]] {
        let hex = Hex::from_offset_coordinates(cell, mode.0, mode.1);
        for (first, theirs) in [(0, hex.all_neighbors()), (1, hex.all_diagonals())] {
            let mut theirs = theirs.map(|hex| hex.to_offset_coordinates(mode.0, mode.1)).to_vec();
            let mut ours: Vec<_> =
                (first..12).step_by(2).map(|way| geometry.neighbor(cell, way)).collect();
            theirs.sort_unstable();
            ours.sort_unstable();
            assert_eq!(ours, theirs);
        }
        for way in 0..12 {
            assert_eq!(
                Lattice::Hex.neighbor(cell.into(), direction(way)),
                Column::from(geometry.neighbor(cell, way))
            );
        }
    }
}

#[test]
fn nodes_and_exits_follow_from_the_voxels() {
    for_seeds(28, |seed| Twin::random(seed, 90).check_nodes());
}

#[test]
fn nodes_and_exits_follow_from_the_slopes_of_heightmaps_and_meshes() {
    for_seeds(16, |seed| {
        let twin = Twin::random_smooth(seed, 56);
        twin.check_nodes();
        let mut any_slope = twin.blueprint.clone();
        any_slope.bodies = vec![BodySpec { slope: 90, ..any_slope.bodies[0] }];
        let (nodes, all) = (twin.graphs[0].nodes.len(), any_slope.graphs()[0].nodes.len());
        assert!(0 < nodes && nodes < all, "the body's slope leaves {nodes} of {all} nodes");
    });
}

#[test]
fn ids_name_one_node_until_it_is_unloaded_or_baked_again() {
    for_seeds_and(4, &[9], |seed| {
        let (mut twin, dice, body) =
            (Twin::random(seed * 5, 60), &mut Dice(seed), BodyId::default());
        let nodes = &twin.graphs[0].nodes;
        let place = nodes[dice.below(nodes.len())].place;
        let id_now = |twin: &Twin| twin.world.node_id(body, place).unwrap().unwrap();
        let (first, key) = (id_now(&twin), twin.world.grid().region_of(place));
        for bit in 0..64 {
            let altered = twin.world.node(NodeId::from_bits(first.to_bits() ^ 1 << bit));
            assert!(altered.is_err() || (28..31).contains(&bit) || altered.unwrap().place != place);
        }

        twin.world.request_unload(key);
        twin.commit();
        assert_eq!(twin.world.node(first).unwrap_err().kind(), ErrorKind::Stale);
        assert_eq!(twin.world.node_id(body, place).unwrap_err().kind(), ErrorKind::NotLoaded);
        twin.commit_by(|world| world.load([key]));
        assert_eq!(twin.world.node(first).unwrap_err().kind(), ErrorKind::Stale);

        let second = id_now(&twin);
        assert_eq!(twin.world.node(second).unwrap().place, place);
        let voxel = twin.graphs[0].position(place).map(|v| v.floor() as i32);
        // A hexagon's centre may lie between two voxels, and a bake that changes no node keeps ids.
        twin.fill([voxel[0] - 1, voxel[1], voxel[2]], voxel, Stuff::Wall);
        twin.commit();
        assert_eq!(twin.world.node(second).unwrap_err().kind(), ErrorKind::Stale);
    });
}

#[test]
fn the_panels_of_voxels_stay_in_the_way_in_a_scene() {
    use wayworld::search::{Reach, Request, Search};
    use wayworld::terrain::{
        Material, MaterialId, MeshSettings, Palette, Scene, Terrain, TerrainInfo, Voxels,
    };
    for (side, is_open) in [(0, false), (1, false), (2, true), (3, true)] {
        let mut palette = Palette::default();
        let door = Material::new("door", [0; 3]).with_solid(false);
        let door = palette.add(door.with_panels(std::array::from_fn(|it| it == side))).unwrap();
        let mut corridor = Voxels::new(TerrainInfo::new(palette));
        corridor.fill([0, -1, 0], [6, -1, 0], MaterialId::GROUND).unwrap();
        corridor.fill([3, 0, 0], [3, 1, 0], door).unwrap();
        let mut scene = Scene::new(Palette::default(), &MeshSettings::default()).unwrap();
        scene.add(corridor.to_part().unwrap()).unwrap();
        let world = wayworld::Navigator::bake(scene, &Default::default()).unwrap();
        let along = Request::new([0.5, 0.0, 0.5], [6.5, 0.0, 0.5]);
        assert_eq!(
            world.reach(&along, &mut Search::default()) == Ok(Reach::Reachable),
            is_open,
            "{side}"
        );
    }
}
