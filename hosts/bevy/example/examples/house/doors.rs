//! Makes doors of the glTF's nodes whose names say so.

use bevy::prelude::*;
use wayworld::graph::DoorState;
use wayworld_bevy::NavDoor;

use crate::Player;

/// How near the player must be to work a door, in metres.
const REACH: f32 = 2.0;

pub fn plugin(app: &mut App) {
    app.add_observer(hang).add_systems(Update, (work, swing));
}

/// The child of a door that its leaf turns with.
#[derive(Component)]
struct Hinge;

/// A door's leaf is below it in the scene, and so is left out of the bake.
fn hang(add: On<Add, Name>, names: Query<&Name>, mut commands: Commands) {
    let mut node = commands.entity(add.entity);
    match names.get(add.entity).map(Name::as_str) {
        Ok("Hinge") => _ = node.insert(Hinge),
        Ok(name) if name.starts_with("Door_") => {
            node.insert(NavDoor::cuboid(1.2, 2.1, 0.1).with_state(DoorState::Closed));
        }
        _ => {}
    }
}

fn work(
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<&Transform, With<Player>>,
    mut doors: Query<(&mut NavDoor, &GlobalTransform)>,
) {
    for (mut door, at) in doors.iter_mut().filter(|_| keys.just_pressed(KeyCode::KeyE)) {
        if at.translation().distance(player.translation) < REACH {
            let is_open = door.state() == DoorState::Open;
            door.set_state(if is_open { DoorState::Closed } else { DoorState::Open });
        }
    }
}

fn swing(
    mut hinges: Query<(&ChildOf, &mut Transform), With<Hinge>>,
    doors: Query<&NavDoor>,
    time: Res<Time>,
) {
    for (door, mut transform) in &mut hinges {
        let is_open = doors.get(door.parent()).is_ok_and(|door| door.state() == DoorState::Open);
        let goal = Quat::from_rotation_y(if is_open { 1.7 } else { 0.0 });
        transform.rotation = transform.rotation.rotate_towards(goal, 5.0 * time.delta_secs());
    }
}
