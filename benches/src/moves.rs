//! What each way to move costs, beside the same body without it.
//!
//! Both bodies take the same trips. Jumps are as wide and as high as the body is tall, and it wades
//! up to its waist. An edit digs out the voxel under a node, and includes the commit.

use std::hint::black_box;
use std::sync::Arc;

use wayworld::bake::{BakeSettings, Body};
use wayworld::graph::Volume;
use wayworld::search::{Outcome as Found, Path, Reach, Request, Route, Search, Walker};
use wayworld::terrain::{Material, MaterialId, Palette, TerrainInfo, Voxels};
use wayworld::{Edit, Navigator};

use crate::levels::{Level, Trip, hills, is_chosen, load, minecraft, places, public};
use crate::measure::{Random, heading, mean, median, timed, times};
use crate::section::{Outcome, Section};

pub(crate) const SECTIONS: &[Section] = &[("moves", against_walking)];

const TRIPS: usize = 200;
const EDITS: usize = 10;

/// A name, and what it gives a body. Lengths go by the body's height.
type Way = (&'static str, fn(Body) -> Body);

const JUMPS: Way = ("Jumps", |body| {
    let height = body.height();
    body.with_jump(height).with_jump_height(height)
});
const LADDERS: Way = ("Ladders", |body| body.with_ladders(true));
const WATER: Way = ("Wading and swimming", |body| {
    let height = body.height();
    body.with_wade(height / 2.0).with_swim(true)
});
const FOUR_WAYS: Way = ("Four ways", |body| body.with_four_way(true));
const WAY_BACK: Way = ("A way back", |body| body);

/// Times are in µs.
struct Figures {
    links: usize,
    route: f64,
    path: f64,
    bake: f64,
    edit: f64,
}

fn against_walking() -> Outcome {
    heading(&["Level", "Way", "Jumps and ladders", "Route µs", "Path µs", "Bake ms", "Edit ms"]);
    let mut rows = vec![(hills(512)?, &[JUMPS, WATER, WAY_BACK][..])];
    rows.extend(minecraft()?.map(|level| (level, &[JUMPS, WATER][..])));
    rows.push((houses_with_ladders()?, &[LADDERS][..]));
    let meshes = public("mesh", "obj")?.into_iter();
    let meshes =
        meshes.filter(|it| ["dungeon", "nav_test"].iter().any(|name| it.name.starts_with(name)));
    let meshes =
        meshes.map(|it| Level { settings: BakeSettings::for_level(it.terrain.info()), ..it });
    rows.extend(meshes.map(|level| (level, &[JUMPS][..])));
    let maps = public("grid", "map")?.into_iter().filter(|it| it.name.starts_with("brc202d"));
    rows.extend(maps.map(|level| (level, &[FOUR_WAYS][..])));
    for (level, ways) in rows.into_iter().filter(|row| is_chosen(&row.0.name)) {
        let trips = round_trips(&level)?;
        let plain = measure(&level, level.settings.clone(), Walker::default(), &trips)?;
        for &(name, give) in ways {
            let settings =
                level.settings.clone().with_bodies([give(level.settings.bodies()[0].clone())]);
            let walker = Walker::default().with_way_back(name == WAY_BACK.0);
            let own = measure(&level, settings, walker, &trips)?;
            let [route, path, bake, edit] = [
                (own.route, plain.route, 1.0),
                (own.path, plain.path, 1.0),
                (own.bake, plain.bake, 1e3),
                (own.edit, plain.edit, 1e3),
            ]
            .map(|(own, plain, unit)| format!("{:.1} ({:.2}×)", own / unit, own / plain));
            println!(
                "| {} | {name} | {} | {route} | {path} | {bake} | {edit} |",
                level.name, own.links
            );
        }
    }
    Ok(())
}

/// 256 flat-roofed houses, each with a ladder on one wall.
fn houses_with_ladders() -> Outcome<Level> {
    let mut palette = Palette::default();
    let ladder = Material::new("ladder", [150, 110, 60]).with_solid(false).with_climbable(true);
    let ladder = palette.add(ladder)?;
    let mut town = Voxels::new(TerrainInfo::new(palette));
    town.fill([0, -1, 0], [255, -1, 255], MaterialId::GROUND)?;
    for [x, z] in (0..256).map(|house| [house % 16 * 16 + 4, house / 16 * 16 + 4]) {
        town.fill([x, 0, z], [x + 8, 5, z + 8], MaterialId::GROUND)?;
        town.fill([x - 1, 0, z + 4], [x - 1, 5, z + 4], ladder)?;
    }
    let (name, settings) = ("houses 256²".into(), BakeSettings::default());
    Ok(Level { name, path: None, terrain: Arc::new(town), settings })
}

/// Trips that the plain body can make both ways, so that every body finds a route.
fn round_trips(level: &Level) -> Outcome<Vec<Trip>> {
    let (world, search) = (level.load()?, &mut Search::default());
    let mut trips = level.trips(&world, 2 * TRIPS)?;
    trips
        .retain(|&(from, to)| world.reach(&Request::new(to, from), search) == Ok(Reach::Reachable));
    trips.truncate(TRIPS);
    Ok(trips)
}

fn measure(
    level: &Level,
    settings: BakeSettings,
    walker: Walker,
    trips: &[Trip],
) -> Outcome<Figures> {
    let level = Level { name: String::new(), path: None, terrain: level.terrain.clone(), settings };
    let (pack, bake) = timed(|| level.pack());
    let mut world = load(&pack?)?;
    let (mut search, mut route, mut path) = <(Search, Route, Path)>::default();
    let ends = trips.iter().map(|&(from, to)| [from, to].map(|end| world.position(walker, end)));
    let requests = ends.map(|[from, to]| Ok(Request::new(from?, to?).with_walker(walker)));
    let requests = requests.collect::<Outcome<Vec<_>>>()?;
    world.prepare_paths(walker.profile())?;
    let route = mean(&times(&requests, |request| {
        assert_eq!(world.find_route(request, &mut search, &mut route), Ok(Found::Found));
    }));
    let path = mean(&times(&requests, |request| {
        black_box(world.find_path(request, &mut search, &mut path)).expect("a valid request");
    }));
    Ok(Figures { links: count_links(&world)?, route, path, bake, edit: dig(&mut world)? })
}

fn count_links(world: &Navigator) -> Outcome<usize> {
    let (mut links, mut count) = (Vec::new(), 0);
    for place in places(world)? {
        world.inspect_baked_links(Walker::default(), Volume::from(place), &mut links)?;
        count += links.len();
    }
    Ok(count)
}

/// The median time of digging out the voxel under a node, with the commit.
fn dig(world: &mut Navigator) -> Outcome<f64> {
    let (places, mut random, mut all) = (places(world)?, Random(1), Vec::new());
    let size = world.terrain().info().voxel_size();
    for _ in 0..EDITS {
        let [x, y, z] =
            world.grid().position(random.pick(&places)).map(|v| (v / size).floor() as i32);
        let (done, time) =
            timed(|| world.edit(Edit::dig([x, y - 1, z], [x, y, z])).and_then(|()| world.commit()));
        all.push(done.map(|()| time)?);
    }
    Ok(median(&all))
}
