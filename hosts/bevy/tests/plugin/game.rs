//! An app whose every frame is one fixed step.

use std::ops::{Deref, DerefMut};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use wayworld::bake::BakeSettings;
use wayworld::search::{Reach, Request, Search};
use wayworld::terrain::TileMap;
use wayworld::world::WorldBuilder;
use wayworld_bevy::*;

/// Two rooms, joined at `GAP`.
pub(crate) const ROOMS: &[&str] = &["...#...", ".......", "...#..."];
pub(crate) const GAP: [i32; 3] = [3, 0, 1];

pub(crate) fn level(rows: &[&str]) -> WorldBuilder {
    let level = TileMap::from_rows(rows).unwrap();
    wayworld::World::builder_for(level, &BakeSettings::default()).with_all_loaded()
}

/// The middle of a tile.
pub(crate) fn at(x: i32, z: i32) -> Transform {
    Transform::from_xyz(x as f32 + 0.5, 0.0, z as f32 + 0.5)
}

#[derive(Resource)]
struct Heard<M>(Vec<M>);

fn listen<M: Message + Clone>(app: &mut App) {
    let note = |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(messages.read().cloned());
    };
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, note);
}

pub(crate) struct Game {
    pub app: App,
}

impl Game {
    pub(crate) fn with(plugin: WayworldPlugin) -> Self {
        Self::in_app(App::new(), plugin)
    }

    pub(crate) fn in_app(mut app: App, plugin: WayworldPlugin) -> Self {
        app.add_plugins((TimePlugin, TransformPlugin, plugin))
            .insert_resource(Time::<Fixed>::from_hz(20.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        listen::<AgentMessage>(&mut app);
        listen::<CharacterMessage>(&mut app);
        listen::<Failure>(&mut app);
        listen::<GroundFound>(&mut app);
        listen::<ProposalMessage>(&mut app);
        listen::<WorldMessage>(&mut app);
        // No time passes in the first frame.
        app.update();
        Self { app }
    }

    pub(crate) fn empty() -> Self {
        Self::with(WayworldPlugin::default())
    }

    pub(crate) fn new(builder: WorldBuilder) -> Self {
        let mut game = Self::empty();
        game.insert_resource(Wayworld::new(builder.build().unwrap()));
        game
    }

    pub(crate) fn add(&mut self, bundle: impl Bundle) -> Entity {
        self.spawn(bundle).id()
    }

    pub(crate) fn run(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.app.update());
    }

    #[track_caller]
    pub(crate) fn until(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let has_ended = (0..2000).any(|_| {
            self.app.update();
            is_done(self)
        });
        assert!(has_ended, "it never happened; failures: {:?}", self.heard::<Failure>());
    }

    #[track_caller]
    pub(crate) fn finish_goal(&mut self, entity: Entity) {
        self.until(|game| game.get::<NavGoal>(entity).is_none());
    }

    /// The messages since the last call.
    pub(crate) fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.resource_mut::<Heard<M>>().0)
    }

    pub(crate) fn all<C: Component>(&mut self) -> Vec<Entity> {
        self.query_filtered::<Entity, With<C>>().iter(self).collect()
    }

    pub(crate) fn wayworld(&self) -> &Wayworld {
        self.resource()
    }

    pub(crate) fn wayworld_mut(&mut self) -> &mut Wayworld {
        self.resource_mut::<Wayworld>().into_inner()
    }

    pub(crate) fn point(&self, entity: Entity) -> Vec3 {
        self.get::<GlobalTransform>(entity).unwrap().translation()
    }

    /// Whether there is a way between two points, after a tick.
    pub(crate) fn has_way(&mut self, from: [f64; 3], to: [f64; 3]) -> bool {
        self.run(1);
        let reach = self.wayworld().reach(&Request::new(from, to), &mut Search::default());
        reach == Ok(Reach::Reachable)
    }

    pub(crate) fn state(&self, entity: Entity) -> AgentState {
        *self.get(entity).unwrap()
    }
}

impl Deref for Game {
    type Target = World;

    fn deref(&self) -> &World {
        self.app.world()
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        self.app.world_mut()
    }
}
