//! The JSON of each type that a game may store by itself with serde.

use serde::Serialize;
use wayworld::bridge::{Bridge, Schema};
use wayworld::character::{CharacterSlots, Characters};
use wayworld::collection::{CollectionMap, Packer, Unpacker};
use wayworld::props::{PropState, Props};
use wayworld::scatter::{Recipe, Scatter};
use wayworld::search::{Goal, Request, Route, Search};
use wayworld::visibility::Camera;
use wayworld::world::Watch;
use wayworld::{LiveChange, LiveState, Mirror, Navigator, Result};

use super::collections;
use crate::envelope::parse;
use crate::{Example, game, packs};

type Use = fn(&[u8]) -> Result<()>;

const USES: [Use; 8] =
    [collection_map, recipe, changes, prop_state, characters, schema, goals, cameras];

pub fn examples() -> Vec<Example> {
    fn json(value: impl Serialize) -> Vec<u8> {
        serde_json::to_vec(&value).unwrap()
    }
    let mut world = game::builder(4).build().unwrap();
    game::populate(&mut world).unwrap();
    (0..16).for_each(|turn| game::play(&mut world, turn));
    let (early, props) = (world.live_state(), world.props().unwrap().state());
    (16..game::CALLS).for_each(|turn| game::play(&mut world, turn));
    let changes =
        [early.changes_since(&LiveState::default()), world.live_state().changes_since(&early)];
    let goals = [Goal::adjacent([4, 1, 4]), Goal::within([1, 4, 1], 2.0), Goal::closest([9, 1, 0])];
    let (eye, target) = ([0.0, 6.0, 0.0], [3.0, 0.0, 1.0]);
    let cameras = [
        Camera::perspective(eye, target, 70.0, 1.0),
        Camera::orthographic(eye, target, 9.0, 1.0).with_focus(target),
        Camera::all_round(eye).with_origin(target),
    ];
    vec![
        (0, json(Packer::new(game::RECIPE.library(), 0).unwrap().map())),
        (1, json(&*game::RECIPE)),
        (1, json(collections::recipe())),
        (2, json(changes.concat())),
        (3, json(props)),
        (4, json(world.characters())),
        (5, json(Schema::build([CharacterSlots::provider()]).unwrap())),
        (6, json(goals)),
        (7, json(cameras.map(|camera| camera.with_radius(1)))),
    ]
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    USES[usize::from(variant) % USES.len()](body)
}

fn navigator() -> Result<Navigator> {
    let mut world = Navigator::open(packs::pack(1), &packs::in_lockstep())?;
    world.load_all().map(|()| world)
}

fn collection_map(body: &[u8]) -> Result<()> {
    let (map, library): (CollectionMap, _) = (parse(body)?, game::RECIPE.library());
    let unpacker = Unpacker::new(library, [&map, &map])?;
    let packed = Packer::new(library, 0)?.pack(library.raw("rocks", 0, None)?)?;
    for low_bits in [1, 1 << 16, u32::MAX.into(), body.len() as u64] {
        _ = unpacker.unpack(packed ^ low_bits).map(|pick| library.get(pick).unwrap());
    }
    unpacker.partition([packed; 2]).map(drop)
}

fn recipe(body: &[u8]) -> Result<()> {
    collections::exercise(&parse::<Recipe>(body)?)
}

fn changes(body: &[u8]) -> Result<()> {
    let (changes, mut world, mut mirror): (Vec<LiveChange>, _, _) =
        (parse(body)?, navigator()?, Mirror::default());
    for change in &changes {
        _ = mirror.apply(&mut world, change);
        world.commit()?;
    }
    packs::query(&world, &[[-3, 1, -4].into(), [4, 1, 4].into()])
}

fn prop_state(body: &[u8]) -> Result<()> {
    let (state, mut world): (PropState, _) = (parse(body)?, navigator()?);
    let scatter = Scatter::on_grid(&game::RECIPE, world.terrain().info(), world.grid(), 1)?;
    let mut props = Props::new(scatter);
    props.chunk_loaded(wayworld::terrain::VoxelChunkKey::containing([0; 3]));
    props.restore(&state)?;
    props.block_routes(&mut world)?;
    world.commit()?;
    state.removed().for_each(|id| _ = props.find(world.terrain(), id));
    props.update(world.terrain())
}

fn characters(body: &[u8]) -> Result<()> {
    let (mut characters, mut events): (Characters, _) = (parse(body)?, Vec::new());
    let mut bridge = Bridge::new(Schema::build([CharacterSlots::provider()])?);
    let mut slots = CharacterSlots::new(bridge.schema())?;
    for _ in 0..30 {
        characters.act(&mut events);
        characters.escalate(&mut events);
        slots.write(&characters, characters.controlled(), &mut bridge)?;
    }
    characters.spawn(Default::default()).map(drop)
}

fn schema(body: &[u8]) -> Result<()> {
    let schema: Schema = parse(body)?;
    let mut bridge = Bridge::new(schema.clone());
    let (mut reader, mut bytes) = (bridge.reader(), Vec::new());
    bridge.publish(1);
    reader.update();
    reader.write_delta(0, &mut bytes);
    wayworld::bridge::Replica::default().apply(&bytes).unwrap();
    Schema::build([CharacterSlots::provider()])?.check_extends(&schema)
}

fn goals(body: &[u8]) -> Result<()> {
    let (goals, world): (Vec<Goal>, _) = (parse(body)?, navigator()?);
    let (mut search, mut route) = (Search::default(), Route::default());
    let mut requests = goals.into_iter().map(|goal| Request::new([-3, 1, -4], goal));
    requests.try_for_each(|asked| world.find_route(&asked, &mut search, &mut route).map(drop))
}

fn cameras(body: &[u8]) -> Result<()> {
    let (cameras, mut world): (Vec<Camera>, _) = (parse(body)?, game::builder(0).build()?);
    // The widest cameras that are allowed take seconds to fill.
    let mut cameras = cameras.into_iter().filter(|camera| !(9..=128).contains(&camera.radius()));
    cameras.try_for_each(|camera| world.watch(Watch::Camera(camera)).map(drop))?;
    (0..3).for_each(|_| world.tick());
    Ok(())
}
