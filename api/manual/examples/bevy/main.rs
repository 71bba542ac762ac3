//! A village in a streamed landscape.
//!
//! The arrow keys turn and zoom, WASD moves, Space opens or shuts the doors, X digs, G switches the
//! gizmos, and F5 and F9 save and load. `--screenshot FILE` writes a picture and quits.

mod camera;
mod models;
mod screenshot;
mod village;

use bevy::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::scatter::Recipe;
use wayworld::space::Lattice;
use wayworld::terrain::{Area, Generator};
use wayworld::world::{Save, WorldBuilder};
use wayworld_bevy::{NavGizmos, NavGizmosPlugin, Wayworld, WayworldPlugin};

const SEED: u64 = 1;

/// What it takes to restore the world, and the last save.
#[derive(Resource)]
struct Saves(WorldBuilder, Option<Save>);

fn main() -> Result<AppExit> {
    let picture = match &Vec::from_iter(std::env::args_os().skip(1))[..] {
        [] => None,
        [flag, path] if flag == "--screenshot" => Some(path.into()),
        _ => return Err("the only option is --screenshot FILE".into()),
    };
    let land = Generator::new(SEED);
    let village = village::Village::in_area(&land, Area::new([0, 0], [512, 512])?)?;
    let settings = BakeSettings::default().with_lattice(Lattice::Hex);
    let builder =
        wayworld::World::builder_for(land, &settings).with_scatter(Recipe::countryside(), SEED);

    let mut app = App::new();
    app.add_plugins((DefaultPlugins, WayworldPlugin::default(), NavGizmosPlugin::default()))
        .insert_resource(Wayworld::new(builder.clone().build()?))
        .insert_resource(Saves(builder, None))
        .insert_resource(village)
        .add_plugins((camera::plugin, models::plugin, screenshot::plugin, village::plugin))
        .add_systems(Update, (save_and_load, switch_gizmos));
    if let Some(path) = picture {
        app.insert_resource(screenshot::Picture(path));
    }
    Ok(app.run())
}

fn save_and_load(world: &mut World) -> Result {
    let keys = world.resource::<ButtonInput<KeyCode>>();
    if keys.just_pressed(KeyCode::F5) {
        let save = wayworld_bevy::save(world)?;
        world.resource_mut::<Saves>().1 = Some(save);
    } else if keys.just_pressed(KeyCode::F9)
        && let Saves(builder, Some(save)) = world.resource()
    {
        let restored = Wayworld::restore(builder.clone(), save)?;
        world.insert_resource(restored);
    }
    Ok(())
}

fn switch_gizmos(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    if keys.just_pressed(KeyCode::KeyG) {
        store.config_mut::<NavGizmos>().0.enabled ^= true;
    }
}
