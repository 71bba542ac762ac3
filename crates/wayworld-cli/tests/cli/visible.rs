#[allow(dead_code)]
#[path = "../../../wayworld/tests/navigation/harness/dice.rs"]
mod dice;
#[allow(dead_code)]
#[path = "../../../wayworld/tests/visibility/levels.rs"]
mod levels;
mod public;
#[allow(dead_code)]
#[path = "../../../wayworld/tests/visibility/rays.rs"]
mod rays;

use serde_json::json;

use crate::Desk;

/// A floor 64 long, and across it a wall that fills the view from its west end.
fn corridor(desk: &Desk, has_window: bool) {
    let floor = (0..64).flat_map(|x| (0..16).map(move |z| [x, 0, z]));
    let wall = (1..16).flat_map(|y| (0..16).map(move |z| [20, y, z]));
    let wall = wall.filter(|&[_, y, z]| !(has_window && y < 4 && z == 8));
    desk.write_voxels("corridor.vox", &Vec::from_iter(floor.chain(wall)));
}

#[test]
fn a_wall_hides_what_a_window_shows() {
    let (desk, camera) = (Desk::new(), "--eye 2,2.5,8.5 --look 60,1,8.5 --fov 20 --aspect 1");
    let chunks = |world: &str| desk.json(&format!("visible {camera} {world}"), 0)["chunks"].take();
    corridor(&desk, false);
    assert_eq!(chunks("corridor.vox"), json!([[0, 0, 0], [1, 0, 0]]));
    corridor(&desk, true);
    desk.run("bake corridor.vox -o baked", 0);
    for world in ["corridor.vox", "baked"] {
        assert_eq!(chunks(world), json!([[0, 0, 0], [1, 0, 0], [2, 0, 0], [3, 0, 0]]));
    }
    assert_eq!(chunks("baked --radius 2").as_array().unwrap().len(), 3);
    assert_eq!(chunks("baked --eye -9,2,-3 --look -20,2,-3"), json!([]));
}

#[test]
fn a_pillar_hides_what_sight_passes_round_and_a_light_lists_what_is_behind_the_camera() {
    let desk = Desk::new();
    let floor = (0..64).flat_map(|x| (0..16).map(move |z| [x, 0, z]));
    let pillar = (1..12).flat_map(|y| (3..13).map(move |z| [24, y, z]));
    desk.write_voxels("pillar.vox", &Vec::from_iter(floor.chain(pillar)));
    let line = "visible pillar.vox --eye 20,3,8 --look 60,1,8 --fov 40 --aspect 1";
    let look = |options: &str| desk.json(&format!("{line} {options}"), 0);
    assert_eq!(look("--occlusion off")["chunks"], json!([[1, 0, 0], [2, 0, 0], [3, 0, 0]]));
    assert_eq!(look("--occlusion fine")["chunks"], json!([[1, 0, 0]]));
    assert_eq!(look("--light 0,-1,0")["shadow_casters"], json!([[1, 0, 0]]));
    assert_eq!(look("--light 4,-1,0")["shadow_casters"], json!([[0, 0, 0], [1, 0, 0]]));
}

#[test]
fn the_picture_has_the_view_beside_the_charts() {
    let desk = Desk::new();
    corridor(&desk, false);
    let line = "visible corridor.vox --eye 2,8,8 --look 9,8,8 --fov 20 --aspect 1:4 --png view.png";
    assert!(desk.run(line, 0)[0].contains("Drawn    1 chunk\n"));
    assert_eq!(desk.picture_size("view.png"), (155 + 4 + 400, 620));
    let bytes = std::io::Cursor::new(std::fs::read(desk.path("view.png")).unwrap());
    let mut pixels = vec![0; 559 * 620 * 3];
    png::Decoder::new(bytes).read_info().unwrap().next_frame(&mut pixels).unwrap();
    let pixel = |x: usize, y: usize| &pixels[(y * 559 + x) * 3..][..3];
    let wall = pixel(77, 310);
    let is_wall = |y| pixel(5, y).iter().zip(wall).all(|(a, b)| a.abs_diff(*b) < 3);
    assert!((0..620).all(is_wall), "the wall fills the view");
    assert_eq!(pixel(159 + 200, 200), [255, 84, 64], "the camera is in the middle of the map");
}

#[test]
fn senseless_cameras_are_refused() {
    let desk = Desk::new();
    for (options, words) in [
        ("--eye 1,2", "X,Y,Z"),
        ("--look 1,nan,2", "X,Y,Z"),
        ("--look 0,5,0", "finite and apart"),
        ("--eye 1e12,0,0", "from the origin"),
        ("--fov 180", "field of view"),
        ("--fov -3", "field of view"),
        ("--aspect 4:0", "aspect ratio"),
        ("--light 0,0,0", "light's direction"),
        ("--radius 129", "1 to 128"),
        ("--body-radius -1", "--body-radius: "),
        ("--aspect 1:4 --png nowhere/view.png", "nowhere/view.png"),
    ] {
        desk.assert_refused(&format!("visible yard.txt --eye 0,5,0 --look 4,0,1 {options}"), words);
    }
}
