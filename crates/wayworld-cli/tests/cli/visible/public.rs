//! Draw sets on a public Minecraft world, in the folder that `WAYWORLD_DATA` names.

use std::path::Path;

use wayworld::terrain::{Area, Extent, VoxelChunkKey};
use wayworld_import::ImportOptions;

use super::dice::Dice;
use super::levels::{Level, target_from};
use super::rays::{Matter, View};
use crate::Desk;

#[test]
#[ignore = "slow, and needs WAYWORLD_DATA"]
fn no_camera_in_a_minecraft_world_sees_a_hole() {
    let data = std::env::var_os("WAYWORLD_DATA").expect("set WAYWORLD_DATA to the public files");
    let (path, desk) = (Path::new(&data).join("anvil/1.19.4/r.0.0.mca"), Desk::new());
    let terrain = wayworld_import::open(&path, &ImportOptions::default()).unwrap();
    let Extent::Areas(areas) = terrain.extent() else { panic!("a region has an edge") };
    let area = areas.into_iter().reduce(Area::union).unwrap();
    let ([x, z], [last_x, last_z]) = (area.min.map(|v| v >> 4), area.max.map(|v| v >> 4));
    let level = Level::of(&*terrain, [x, -4, z], [last_x - x + 1, 24, last_z - z + 1]);
    desk.write("r.0.0.mca", std::fs::read(path).unwrap());
    desk.run("bake r.0.0.mca -o baked", 0);

    let dice = &mut Dice(1);
    for camera in 0..1200 {
        // Every other one is under rock, and the rest are near the ground.
        let ends = if camera % 2 == 0 { [-3.0, 20.0] } else { [-3.0, -20.0] };
        let is_placed = |&[x, y, z]: &[f64; 3]| {
            ends.iter()
                .all(|dy| level.at([x, y + dy, z].map(|v| v.floor() as i32)) == Matter::Opaque)
        };
        let eye = std::iter::repeat_with(|| level.open_point(dice)).find(is_placed).unwrap();
        let view = View::new(eye, target_from(eye, dice), dice.pick(&[40.0, 70.0, 130.0]), 12);
        let drawn = level.cull(&view);
        level.assert_whole(&view, 61, &drawn);
        if camera < 6 {
            let [eye, look] = [eye, view.target].map(|[x, y, z]| format!("{x},{y},{z}"));
            let line =
                format!("visible baked --eye {eye} --look {look} --fov {} --radius 12", view.size);
            let listed: Vec<[i32; 3]> =
                serde_json::from_value(desk.json(&line, 0)["chunks"].take()).unwrap();
            assert_eq!(Vec::from_iter(listed.into_iter().map(VoxelChunkKey::from)), drawn);
        }
    }
}
