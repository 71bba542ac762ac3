//! Routes on each public level, against its file as other code reads it.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use fastnbt::LongArray;
use serde::Deserialize;
use wayworld::Navigator;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::space::Place;
use wayworld_import::{ImportOptions, MaterialRules, open};

use super::{chunk_nbt, files};
use crate::vox;

pub(super) const ROUTES: usize = 25;

/// A level baked with its usual settings, and routes from all over it.
pub(super) fn routes(path: &Path, options: &ImportOptions) -> (Navigator, Vec<Route>) {
    let level = open(path, options).unwrap();
    let settings = BakeSettings::for_level(level.info());
    let world = Navigator::bake(level, &settings).unwrap();
    let nodes = Vec::from_iter(
        world.regions().flat_map(|key| world.nodes(BodyId::default(), key).unwrap()),
    );
    assert!(!nodes.is_empty(), "{path:?}");
    let place =
        |at: usize| world.node(nodes[(at * at * 7919 + at * 104_729) % nodes.len()]).unwrap().place;
    let mut search = Search::default();
    let found = (0..20_000).filter_map(|at| {
        let mut route = Route::default();
        let outcome = world.find_route(
            &Request::new(place(2 * at), place(2 * at + 1)),
            &mut search,
            &mut route,
        );
        (outcome.unwrap() == Outcome::Found && route.places().len() > 2).then_some(route)
    });
    let found = Vec::from_iter(found.take(ROUTES));
    assert_eq!(found.len(), ROUTES, "{path:?}");
    (world, found)
}

fn each_step(routes: &[Route], mut check: impl FnMut(Place, Place)) {
    routes
        .iter()
        .flat_map(|route| route.places().windows(2))
        .for_each(|step| check(step[0], step[1]));
}

/// For the default body: 2 high, climbing 1 and dropping 3.
fn check_voxels(
    path: &Path,
    is_floor: impl Fn([i32; 3]) -> bool,
    is_free: impl Fn([i32; 3]) -> bool,
) {
    let short_step = |a: Place, b: Place| {
        let is_clear = |p: Place| (p.y..a.y.max(b.y) + 2).all(|y| is_free([p.x, y, p.z]));
        (-3..=1).contains(&(b.y - a.y))
            && [a, b].into_iter().all(|p| is_floor([p.x, p.y - 1, p.z]) && is_clear(p))
    };
    each_step(&routes(path, &ImportOptions::default()).1, |a, b| {
        let round = |x, z| {
            (a.y - 3..=a.y + 1)
                .map(|y| Place::new(x, y, z))
                .any(|via| short_step(a, via) && short_step(via, b))
        };
        let is_legal = match [(a.x - b.x).abs(), (a.z - b.z).abs()] {
            [1, 0] | [0, 1] => short_step(a, b),
            apart => apart == [1, 1] && round(a.x, b.z) && round(b.x, a.z),
        };
        assert!(is_legal, "{path:?}: {a} to {b}");
    });
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn on_scenes() {
    for path in files("vox", "vox") {
        let filled = vox::reference(&std::fs::read(&path).unwrap());
        check_voxels(&path, |at| filled.contains_key(&at), |at| !filled.contains_key(&at));
    }
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn on_grid_maps() {
    for path in files("grid", "map") {
        let text = std::fs::read_to_string(&path).unwrap();
        let rows = Vec::from_iter(text.lines().skip(4).map(str::as_bytes));
        let is_open = |[x, _, z]: [i32; 3]| b".GS".contains(&rows[z as usize][x as usize]);
        check_voxels(&path, |at| at[1] == -1 && is_open(at), is_open);
    }
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn short_routes_on_cliffs_take_no_long_way_round() {
    let file = |folder: &str, kind: &str, name: &str| {
        files(folder, kind).into_iter().find(|path| path.ends_with(name)).unwrap()
    };
    let mountains = file("heightmap", "png", "urho3d_1025.png");
    let minecraft = file("anvil/1.19.4", "mca", "r.0.0.mca");
    for (path, from, to, least) in [
        (mountains, [708.5, 1e3, 885.5], [706.5, 1e3, 884.5], 3.0),
        (minecraft, [167.5, 73.0, 154.5], [167.5, 75.0, 158.5], 8.83),
    ] {
        let level = open(&path, &ImportOptions::default()).unwrap();
        let settings = BakeSettings::for_level(level.info());
        let (world, mut route) = (Navigator::bake(level, &settings).unwrap(), Route::default());
        world.find_route(&Request::new(from, to), &mut Search::default(), &mut route).unwrap();
        assert!((route.cost() - least).abs() < 0.01, "{path:?}: {}", route.cost());
    }
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn on_regions() {
    #[derive(Deserialize)]
    struct Chunk {
        sections: Vec<Section>,
    }
    #[derive(Deserialize)]
    struct Section {
        #[serde(rename = "Y")]
        y: i32,
        block_states: Option<States>,
    }
    #[derive(Deserialize)]
    struct States {
        palette: Vec<HashMap<String, fastnbt::Value>>,
        data: Option<LongArray>,
    }
    const THIN: &str = "air grass short_grass tall_grass glow_lichen vine cave_vines cave_vines_plant \
        cave_air rail cobweb wall_torch moss_carpet spore_blossom sugar_cane dandelion poppy lilac \
        rose_bush lily_of_the_valley cornflower oxeye_daisy azure_bluet";
    for path in ["anvil/1.19.4", "anvil/1.21.1"].into_iter().flat_map(|folder| files(folder, "mca"))
    {
        let (file, chunks) =
            (std::fs::read(&path).unwrap(), std::cell::RefCell::new(HashMap::new()));
        let block = |[x, y, z]: [i32; 3]| {
            let (mut chunks, index) = (chunks.borrow_mut(), (z / 16 * 32 + x / 16) as usize);
            let chunk: &Chunk = chunks
                .entry(index)
                .or_insert_with(|| fastnbt::from_bytes(&chunk_nbt(&file, index)).unwrap());
            let states = chunk
                .sections
                .iter()
                .find(|s| s.y == y >> 4)
                .unwrap()
                .block_states
                .as_ref()
                .unwrap();
            let bits = (4..).find(|bits| 1 << bits >= states.palette.len()).unwrap();
            let at = ((y & 15) * 256 + z % 16 * 16 + x % 16) as usize;
            let entry = states
                .data
                .as_ref()
                .map_or(0, |data| data[at / (64 / bits)] as usize >> (at % (64 / bits) * bits));
            states.palette[entry % (1 << bits)]["Name"].as_str().unwrap()["minecraft:".len()..]
                .to_owned()
        };
        let is_thin = |name: &str| THIN.split(' ').any(|thin| thin == name);
        let is_floor = |name: &str| !is_thin(name) && name != "water" && name != "lava";
        let is_free = |at| is_thin(&block(at)) || block(at) == "water";
        // In sixteenths of a block. A link up a vine may be of any height.
        each_step(&routes(&path, &ImportOptions::default()).1, |a, b| {
            let [under, head] = [-1, 28].map(|up| [b.x, (b.y + up) >> 4, b.z]);
            let is_on_carpet = block(under) == "moss_carpet";
            assert!(is_floor(&block(under)) || is_on_carpet, "{path:?}: {b}");
            assert!(is_free([b.x, (b.y + 15) >> 4, b.z]) && is_free(head), "{path:?}: {b}");
            assert!(
                block(head) != "water" || block([b.x, b.y >> 4, b.z]) != "water",
                "{path:?}: {b}"
            );
            let cells = (a.x - b.x).abs() + (a.z - b.z).abs();
            let around = (-1..=1)
                .flat_map(|x| (-1..=1).map(move |z| [b.x + x, a.y.midpoint(b.y) >> 4, b.z + z]));
            let is_climb = || around.into_iter().any(|at| block(at).contains("vine"));
            assert!(
                (-48 * cells..=20 * cells).contains(&(b.y - a.y)) || is_climb(),
                "{path:?}: {a} to {b}"
            );
        });
    }
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn on_heightmaps() {
    for path in files("heightmap", "png") {
        let (width, greys) = super::greys(&path);
        let grey = |place: Place| greys[place.z as usize * width + place.x as usize];
        each_step(&routes(&path, &ImportOptions::default()).1, |a, b| {
            let cells = f64::from((a.x - b.x).abs() + (a.z - b.z).abs());
            assert!((f64::from(b.y) / 256.0 - grey(b)).abs() < 0.002, "{path:?}: {b}");
            assert!(
                (-3.004..1.004).contains(&((grey(b) - grey(a)) / cells)),
                "{path:?}: {a} to {b}"
            );
        });
    }
}

/// Few of these maps have walls, so every fifth kind of tile is made one.
#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn on_tiled_maps() {
    for path in files("tiled", "tmx") {
        // That reader needs a count of tiles, which early maps lack.
        let read = |path: &Path| {
            let text = std::fs::read_to_string(path)?;
            let count =
                if text.contains("tilecount") { "<tileset " } else { "<tileset tilecount='99' " };
            Ok::<_, std::io::Error>(std::io::Cursor::new(text.replace("<tileset ", count)))
        };
        let map = tiled::Loader::with_reader(read).load_tmx_map(&path).unwrap();
        let is_wall = |id: u32| id % 5 == 4;
        let walls = String::from_iter(
            (0..999).filter(|&id| is_wall(id)).map(|id| format!("*:{id} = blocked\n")),
        );
        let (world, routes) = routes(
            &path,
            &ImportOptions::default().with_rules(MaterialRules::parse(&walls).unwrap()),
        );
        let ids = |[x, y]: [i32; 2]| {
            Vec::from_iter(
                map.layers().filter_map(|layer| Some(layer.as_tile_layer()?.get_tile(x, y)?.id())),
            )
        };
        let tile = |place: Place| world.terrain().info().tile_layout().tile(place.column());
        let mut visited = HashSet::new();
        each_step(&routes, |a, b| {
            assert!((0..2).all(|axis| (tile(a)[axis] - tile(b)[axis]).abs() <= 2), "{path:?}");
            visited.extend([tile(a), tile(b)]);
        });
        for tile in visited {
            assert!(
                !ids(tile).is_empty() && !ids(tile).into_iter().any(is_wall),
                "{path:?}: {tile:?}"
            );
        }
    }
}
