//! Writes a picture once the land has loaded and the villagers are on their way, and quits.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use wayworld_bevy::Wayworld;

/// Frames that are drawn before the picture, for shaders to compile.
const WARM_UP_FRAMES: u32 = 3;

#[derive(Resource)]
pub struct Picture(pub PathBuf);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, shoot.run_if(resource_exists::<Picture>));
}

fn shoot(
    picture: Res<Picture>,
    wayworld: Res<Wayworld>,
    mut camera: Single<&mut Camera>,
    mut drawn: Local<u32>,
    mut commands: Commands,
) {
    let (crowd, chunks) = (wayworld.crowd().stats(), wayworld.chunks().stats());
    // A software renderer would take the time that loading needs.
    let is_ready = *drawn > 0 || chunks.in_flight == 0 && crowd.walking > crowd.agents / 2;
    *drawn += u32::from(is_ready);
    camera.is_active = (1..=WARM_UP_FRAMES).contains(&*drawn);
    if *drawn == WARM_UP_FRAMES {
        let mut screenshot = commands.spawn(Screenshot::primary_window());
        screenshot.observe(save_to_disk(picture.0.clone())).observe(quit);
    }
}

fn quit(_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>) {
    exit.write(AppExit::Success);
}
