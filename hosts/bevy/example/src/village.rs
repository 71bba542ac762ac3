//! The game: villagers who call at houses whose doors may be shut.

use bevy::prelude::*;
use wayworld::Edit;
use wayworld::crowd::AgentEventKind;
use wayworld::graph::{Door, DoorState};
use wayworld::search::Walker;
use wayworld::terrain::{Area, Doorway, Generator};
use wayworld_bevy::{AgentMessage, NavAgent, NavDoor, NavGoal, SaveKey, ShowPath, Wayworld};

use crate::camera::Orbit;

const VILLAGERS: u32 = 300;
/// How far villagers roam from the middle, in world units.
const RANGE: f32 = 60.0;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, populate)
        .add_systems(Update, (give_errands, work_doors, dig))
        .add_observer(give_up);
}

#[derive(Resource)]
pub struct Village {
    pub middle: Vec3,
    doorways: Vec<Doorway>,
    dice: u64,
}

impl Village {
    /// The houses around the one that has the most neighbours.
    pub fn in_area(land: &Generator, area: Area) -> Result<Self> {
        let all = Vec::from_iter(land.doorways(area));
        let around = |house: &Doorway| {
            let is_near = |other: &Doorway| sill(other).distance(sill(house)) < 2.0 * RANGE;
            Vec::from_iter(all.iter().copied().filter(is_near))
        };
        let doorways = all.iter().map(around).max_by_key(Vec::len).ok_or("there is no house")?;
        let middle = doorways.iter().map(sill).sum::<Vec3>() / doorways.len() as f32;
        Ok(Self { middle, doorways, dice: 1 })
    }

    /// From 0 up to 1.
    fn roll(&mut self) -> f32 {
        self.dice = self.dice.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.dice >> 40) as f32 / (1 << 24) as f32
    }

    fn somewhere(&mut self) -> Vec3 {
        let turn = Quat::from_rotation_y(self.roll() * std::f32::consts::TAU);
        self.middle + turn * Vec3::X * RANGE * self.roll().sqrt()
    }
}

/// The least and the greatest corner of an opening.
fn corners(doorway: &Doorway) -> [Vec3; 2] {
    [IVec3::from(doorway.min), IVec3::from(doorway.max) + 1].map(|corner| corner.as_vec3())
}

fn sill(doorway: &Doorway) -> Vec3 {
    let [min, max] = corners(doorway);
    min.midpoint(max).with_y(min.y)
}

fn populate(
    mut village: ResMut<Village>,
    wayworld: Res<Wayworld>,
    mut commands: Commands,
) -> Result {
    for (index, doorway) in village.doorways.iter().enumerate() {
        let [min, max] = corners(doorway);
        let state = if index % 2 == 0 { DoorState::Closed } else { DoorState::Open };
        let door = Door::at(wayworld.volume(min, max.with_y(min.y + 2.0))?).with_state(state);
        let way = if max.x - min.x > 1.0 { Vec3::Z } else { Vec3::X };
        let frame = Transform::from_translation(sill(doorway)).looking_to(way, Vec3::Y);
        commands.spawn((NavDoor(door), frame));
    }
    for index in 0..VILLAGERS {
        let agent = NavAgent::default().with_speed(2.5 + 2.0 * f64::from(village.roll()));
        // By its key, a save from an earlier run finds this entity again.
        let key = SaveKey(format!("villager {index}"));
        let start = Transform::from_translation(village.somewhere());
        commands.spawn((agent, key, start)).insert_if(ShowPath, || index % 30 == 0);
    }
    Ok(())
}

/// The plugin removes a goal on arrival, so whoever has none is free.
fn give_errands(
    idle: Query<Entity, (With<NavAgent>, Without<NavGoal>)>,
    wayworld: Res<Wayworld>,
    mut village: ResMut<Village>,
    mut commands: Commands,
) -> Result {
    for villager in &idle {
        let house = (village.roll() * 4.0 * village.doorways.len() as f32) as usize;
        let goal = match village.doorways.get(house) {
            Some(doorway) => NavGoal::to(wayworld.place_near(Walker::default(), sill(doorway))?),
            None => NavGoal::Closest(village.somewhere()),
        };
        commands.entity(villager).insert(goal);
    }
    Ok(())
}

fn give_up(event: On<AgentMessage>, mut village: ResMut<Village>, mut commands: Commands) {
    if let AgentEventKind::Stuck(_) = event.kind {
        commands.entity(event.entity).insert(NavGoal::Closest(village.somewhere()));
    }
}

fn work_doors(keys: Res<ButtonInput<KeyCode>>, mut doors: Query<&mut NavDoor>) {
    for mut door in doors.iter_mut().filter(|_| keys.just_pressed(KeyCode::Space)) {
        let is_open = door.state() == DoorState::Open;
        door.set_state(if is_open { DoorState::Closed } else { DoorState::Open });
    }
}

fn dig(
    keys: Res<ButtonInput<KeyCode>>,
    orbit: Single<&Orbit>,
    mut wayworld: ResMut<Wayworld>,
) -> Result {
    if keys.just_pressed(KeyCode::KeyX) {
        let floor = wayworld.position(wayworld.place_near(Walker::default(), orbit.focus)?);
        let [corner, other] = [-2.5, 2.5].map(|reach| wayworld.voxel_at(floor + reach));
        wayworld.edit(Edit::dig(corner?, other?))?;
    }
    Ok(())
}
