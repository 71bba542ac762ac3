//! Walks the player upstairs, opening the door that is in the way, and then writes a picture.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use wayworld::crowd::{AgentEventKind, StuckReason};
use wayworld::graph::DoorState;
use wayworld_bevy::{AgentMessage, NavDoor, NavGoal, ShowPath};

use crate::{Dog, Player};

const BEDSIDE: [f64; 3] = [2.2, 2.8, -3.2];
/// The picture is taken once the dog has climbed this high.
const DOG_HEIGHT: f32 = 2.0;
/// Frames that are drawn before the picture, for shaders to compile.
const WARM_UP_FRAMES: u32 = 8;

#[derive(Resource)]
pub struct Picture(pub PathBuf);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (set_out, shoot).run_if(resource_exists::<Picture>));
}

fn set_out(player: Single<Entity, Added<Player>>, mut commands: Commands) {
    commands.entity(*player).insert((NavGoal::to(BEDSIDE), ShowPath)).observe(open_door);
}

fn open_door(event: On<AgentMessage>, mut doors: Query<&mut NavDoor>) {
    if let AgentEventKind::Stuck(StuckReason::Door(_)) = event.kind
        && let Some(mut door) = event.other.and_then(|door| doors.get_mut(door).ok())
    {
        door.set_state(DoorState::Open);
    }
}

fn shoot(
    picture: Res<Picture>,
    dog: Single<&Transform, With<Dog>>,
    mut camera: Single<&mut Camera>,
    mut time: ResMut<Time<Virtual>>,
    mut drawn: Local<u32>,
    mut commands: Commands,
) {
    if *drawn > 0 || dog.translation.y > DOG_HEIGHT {
        time.pause();
        *drawn += 1;
    }
    // A software renderer would take the time that the walk needs.
    camera.is_active = *drawn > 0;
    if *drawn == WARM_UP_FRAMES {
        let mut screenshot = commands.spawn(Screenshot::primary_window());
        screenshot.observe(save_to_disk(picture.0.clone())).observe(quit);
    }
}

fn quit(_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>) {
    exit.write(AppExit::Success);
}
