//! Props that close their footprints to routes.

use std::collections::BTreeSet;

use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::collection::{Bounds, Collection, Entry, Footprint, Module, ModuleSize, Transform};
use wayworld::graph::Block;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::props::Props;
use wayworld::scatter::{Instance, Recipe, Scatter, ScatterLayer};
use wayworld::search::{Outcome, Profile, Request, Route, Search, Walker};
use wayworld::space::{Column, Lattice, MAX_COORDINATE, Place, RegionKey, WalkMask};
use wayworld::store::MemoryStore;
use wayworld::stream::StreamSettings;
use wayworld::terrain::{Area, Generator, MaterialId, Terrain, TileMap};
use wayworld::{Edit, Navigator, NavigatorSettings, Trip};

use crate::live::Dice;
use crate::{CORNERS, assert_refused, distance, flat, library, plain, scatter};

const LATTICES: [Lattice; 2] = [Lattice::Square, Lattice::Hex];
const RADIUS: f64 = 0.9;

fn trees() -> Collection {
    let rail = Module::new("Rail").with_size(ModuleSize::Length(2.0)).with_flexible(true);
    Collection::new("all").with_entries([
        Entry::asset("oak").with_footprint(Footprint::round(RADIUS)),
        Entry::asset("fern"),
        Entry::asset("rail")
            .with_category("fence")
            .with_module(rail)
            .with_footprint(Footprint::line([-1.0, 0.0], [1.0, 0.0], 0.01)),
    ])
}

fn oaks() -> Collection {
    Collection::new("all").with_entries(trees().entries()[..2].to_vec())
}

fn baked_on(lattice: Lattice) -> BakeSettings {
    BakeSettings::default().with_lattice(lattice)
}

fn by_tickets() -> NavigatorSettings {
    NavigatorSettings::default().with_streaming(StreamSettings::default().with_loader_threads(0))
}

fn route(world: &Navigator, from: Place, to: Place) -> Route {
    let mut route = Route::default();
    world.find_route(&Request::new(from, to), &mut Search::default(), &mut route).unwrap();
    route
}

fn open_exits(world: &Navigator) -> Vec<(Place, WalkMask)> {
    let ids = world.loaded_regions().flat_map(|key| world.nodes(BodyId::default(), key).unwrap());
    ids.map(|id| world.node(id).unwrap()).map(|node| (node.place, node.open_exits)).collect()
}

/// The world has the exits and routes of one in which each node under an oak has a block.
fn assert_blocked_by(world: &mut Navigator, oaks: &[Instance], mut twin: Navigator) {
    let (grid, mut dice) = (twin.grid(), Dice(1));
    let places = Vec::from_iter(open_exits(&twin).into_iter().map(|node| node.0));
    for &place in &places {
        let [x, y, z] = grid.position(place);
        let covers = |oak: &Instance| {
            distance(flat(oak), [x, z]) <= RADIUS && (oak.transform().position[1] - y).abs() <= 2.0
        };
        if oaks.iter().any(|oak| oak.pick().entry_index() == 0 && covers(oak)) {
            twin.block(Block::node(place)).unwrap();
        }
    }
    world.settle().and(twin.settle()).unwrap();
    assert!(open_exits(world).len() == places.len() && twin.live_state().blocks().count() > 20);
    open_exits(world)
        .into_iter()
        .zip(open_exits(&twin))
        .for_each(|(got, wanted)| assert_eq!(got, wanted, "{grid:?}"));
    for [from, to] in (0..20).map(|_| [(); 2].map(|()| places[dice.below(places.len())])) {
        assert_eq!(route(world, from, to).places(), route(&twin, from, to).places());
    }
}

#[test]
fn footprints_match_blocks_through_edits_felling_and_late_loads() {
    for (seed, (lattice, corner)) in
        (0..).zip(LATTICES.into_iter().flat_map(|l| CORNERS.map(|c| (l, c))))
    {
        let ((land, area), mut dice) = (plain(corner, 48), Dice(seed));
        let layer = ScatterLayer::new("oaks", "all", 3.0).with_clearance(1.0).with_caves(2.0);
        let mut props = Props::new(scatter(oaks(), [layer], &land));
        let mut world =
            Navigator::generate(land.clone(), &baked_on(lattice), &by_tickets()).unwrap();
        let (keys, mut edits) = (Vec::from_iter(world.regions()), Vec::new());
        let standing = |props: &Props, world: &Navigator| {
            let scattered = props
                .scatter()
                .place(world.terrain(), area)
                .unwrap()
                .into_iter()
                .map(|oak| oak.id());
            let ids = Vec::from_iter(scattered.chain(props.state().added().map(|added| added.0)));
            Vec::from_iter(
                ids.into_iter().filter_map(|id| props.find(world.terrain(), id).unwrap()),
            )
        };
        for round in 0..3 {
            // Props come to loads under way, then to loaded regions, then to regions that are away.
            keys.iter().for_each(|&key| {
                if round == 2 { world.request_unload(key) } else { world.request_load(key) }
            });
            world.commit().unwrap();
            let tickets = Vec::from_iter(std::iter::from_fn(|| world.take_ticket()));
            props.block_routes(&mut world).unwrap();
            for oak in standing(&props, &world).iter().step_by(19) {
                props.remove(world.terrain(), oak.id()).unwrap();
                let [x, y, z] = dice.voxel(corner, 44, 6);
                edits.push(Edit::fill(
                    [x, y, z],
                    [x + 3, y, z + 3],
                    if y == 3 { MaterialId::AIR } else { MaterialId::GROUND },
                ));
                world.edit(edits[edits.len() - 1]).unwrap();
                props
                    .add(
                        oak.pick(),
                        Transform::at(
                            dice.voxel(corner, 48, 3)
                                .map(|v| f64::from(v) + 0.01)
                                .map(|v| if (3.0..6.0).contains(&v) { v.round() } else { v }),
                        ),
                    )
                    .unwrap();
            }
            props.block_routes(&mut world).unwrap();
            tickets.into_iter().for_each(|ticket| ticket.run());
            world.commit().unwrap();
            world.load(keys.clone()).unwrap();
            let mut twin = Navigator::bake(land.clone(), &baked_on(lattice)).unwrap();
            edits.iter().for_each(|&edit| twin.edit(edit).unwrap());
            twin.commit().unwrap();
            let oaks = standing(&props, &world);
            assert_blocked_by(&mut world, &oaks, twin);
        }
    }
}

#[test]
fn a_thin_fence_at_any_angle_is_tight_until_a_rail_is_felled() {
    for (lattice, slant) in
        LATTICES.into_iter().flat_map(|l| [0.0, 3.3, 11.0, 20.0].map(|s| (l, s)))
    {
        let land = TileMap::from_rows(&["........................"; 20]).unwrap();
        let mut world = Navigator::bake(land, &baked_on(lattice).with_cell(2.0)).unwrap();
        let depth = 40.0 * lattice.row_spacing();
        let fence = ScatterLayer::along(
            "fence",
            "all",
            "Rail+",
            vec![vec![[14.0, 0.3], [14.0 + slant, depth - 0.3]]],
        );
        let (recipe, info) =
            (Recipe::new(library([trees()]), [fence]).unwrap(), world.terrain().info().clone());
        assert_refused(
            Props::new(Scatter::new(&recipe, &info, 0).unwrap()).block_routes(&mut world),
            "on_grid",
        );
        let mut props = Props::new(Scatter::on_grid(&recipe, &info, world.grid(), 0).unwrap());
        let rails =
            props.scatter().place(world.terrain(), Area::new([0, 0], [24, 20]).unwrap()).unwrap();
        for (felled, outcome) in [(0..0, Outcome::Unreachable), (6..10, Outcome::Found)] {
            rails[felled]
                .iter()
                .for_each(|rail| drop(props.remove(world.terrain(), rail.id()).unwrap()));
            props.block_routes(&mut world).unwrap();
            world.commit().unwrap();
            assert_eq!(
                route(&world, Place::new(0, 0, 9), Place::new(23, 0, 9)).outcome(),
                outcome,
                "{lattice} {slant}"
            );
        }
    }
}

#[test]
fn each_body_keeps_its_own_radius_from_a_prop() {
    let land = TileMap::from_rows(&["................................"; 32]).unwrap();
    let bodies = [Body::new("cat"), Body::new("ox").with_radius(2.0)];
    let mut props = Props::new(scatter(oaks(), [], &land));
    let mut world = Navigator::bake(land, &BakeSettings::default().with_bodies(bodies)).unwrap();
    let ox = Walker::new(world.add_profile(&Profile::new(BodyId::from_index(1))).unwrap());
    props.block_routes(&mut world).unwrap();
    // The oak is in another chunk than the nodes.
    let oak = props.scatter().recipe().library().raw("all", 0, None).unwrap();
    props.add(oak, Transform::at([17.7, 0.0, 8.5])).unwrap();
    props.block_routes(&mut world).unwrap();
    let outcome = |walker, x| {
        let request = Request::new([4, 0, 8], [x, 0, 8]).with_walker(walker);
        world.find_route(&request, &mut Search::default(), &mut Route::default()).unwrap()
    };
    let outcomes = [outcome(Walker::default(), 15), outcome(ox, 15), outcome(ox, 14)];
    assert_eq!(outcomes, [Outcome::Found, Outcome::GoalBlocked, Outcome::Found]);
}

/// The places of a trip that keeps no more loaded than it asks for, if it arrives.
fn travel(world: &mut Navigator, from: Place, to: Place) -> Option<Vec<Place>> {
    let (mut trip, mut places) = (Trip::new(Request::new(from, to)), Vec::new());
    let (mut search, mut leg) = Default::default();
    for _ in 0..100 {
        match world.next_leg(&mut trip, &mut search, &mut leg).unwrap() {
            Outcome::Found => places.extend(leg.places()),
            Outcome::NotLoaded => {
                Vec::from_iter(world.loaded_regions())
                    .into_iter()
                    .for_each(|key| world.request_unload(key));
                trip.wanted().iter().for_each(|&key| world.request_load(key));
                world.finish_loads().unwrap();
            }
            _ => return None,
        }
        if trip.is_finished() {
            return Some(places);
        }
    }
    panic!("the trip never ends");
}

#[test]
fn trips_cross_a_packed_forest_and_a_tree_stays_felled() {
    for lattice in LATTICES {
        // Four regions of forest, with a wall in the third whose one gap is at (1100, 5).
        let mut rows = vec![".".repeat(1600); 24];
        (0..24).filter(|&z| z != 5).for_each(|z| rows[z].replace_range(1100..1101, "#"));
        let land = TileMap::from_rows(&Vec::from_iter(rows.iter().map(String::as_str))).unwrap();
        let store = MemoryStore::new();
        Bake::new(&land, &baked_on(lattice)).write(&store).unwrap();
        let open = || {
            Navigator::open(Pack::open(store.clone()).unwrap(), &NavigatorSettings::default())
                .unwrap()
        };
        let (mut world, grid) = (open(), open().grid());
        let [from, gap, to] = [2, 1100, 1597].map(|x| Place::new(x, 0, 5));
        let glade = |place| {
            wayworld::scatter::Exclusion::Circle([0, 2].map(|axis| grid.position(place)[axis]), 5.0)
        };
        let layer = [from, gap, to]
            .map(glade)
            .into_iter()
            .fold(ScatterLayer::new("oaks", "all", 3.5), ScatterLayer::with_exclusion);
        let scatter = Scatter::on_grid(
            &Recipe::new(library([oaks()]), [layer]).unwrap(),
            land.info(),
            grid,
            2,
        )
        .unwrap();
        let mut oaks = scatter.place(&land, land.area()).unwrap();
        oaks.retain(|oak| oak.pick().entry_index() == 0);
        let trunks = BTreeSet::from_iter(
            oaks.iter().map(|oak| Column::new(oak.voxel()[0], oak.voxel()[2]).at(0)),
        );

        let mut props = Props::new(scatter.clone());
        let (plug, _) = props.add(oaks[0].pick(), Transform::at(grid.position(gap))).unwrap();
        props.block_routes(&mut world).unwrap();
        assert_eq!(travel(&mut world, from, to), None);
        Vec::from_iter(world.loaded_regions())
            .into_iter()
            .for_each(|key| world.request_unload(key));
        world.finish_loads().unwrap();
        let stump = grid.place_at(oaks[7].transform().position).unwrap();
        props.remove(&land, plug).and(props.remove(&land, oaks[7].id())).unwrap();
        props.block_routes(&mut world).unwrap();

        let (mut reopened, mut restored) = (open(), Props::new(scatter));
        restored.restore(&props.state()).unwrap();
        restored.block_routes(&mut reopened).unwrap();
        for world in [&mut world, &mut reopened] {
            let places = travel(world, from, to).unwrap();
            assert_eq!(
                places.iter().find(|&place| *place != stump && trunks.contains(place)),
                None,
                "{lattice} {stump}"
            );
            assert!(travel(world, to, stump).is_some());
        }
    }
}

#[test]
fn the_countryside_leaves_roads_and_doors_open_and_fields_have_gates() {
    let area = Area::new([0, 0], [256; 2]).unwrap();
    let land = Generator::new(1).with_area(area);
    let mut world =
        Navigator::generate(land.clone(), &baked_on(Lattice::Hex), &by_tickets()).unwrap();
    Props::new(Scatter::new(&Recipe::countryside(), land.info(), 1).unwrap())
        .block_routes(&mut world)
        .unwrap();
    world.load_all().unwrap();
    let nodes = Vec::from_iter(
        world
            .nodes(BodyId::default(), RegionKey::default())
            .unwrap()
            .map(|id| world.node(id).unwrap()),
    );
    let of_kind = |name| {
        let kind = land.info().palette().kind_named(name).unwrap();
        Vec::from_iter(nodes.iter().filter(|node| node.kind == kind).map(|node| node.place))
    };
    let (roads, fields) = (of_kind("road"), of_kind("field"));
    let reaches = |place: &Place| route(&world, roads[roads.len() / 2], *place).outcome();
    let bare = Navigator::bake(land.clone(), &baked_on(Lattice::Hex)).unwrap();
    assert!(
        roads
            .iter()
            .all(|road| reaches(road) == route(&bare, roads[roads.len() / 2], *road).outcome())
    );
    let doors = land.doorways(area).map(|door| {
        [0, 1, 2].map(|i| {
            f64::from(door.min[i] + if i == 1 { door.min[i] } else { door.max[i] + 1 }) / 2.0
        })
    });
    let doors = Vec::from_iter(doors.map(|middle| world.grid().place_at(middle).unwrap()));
    assert!(!doors.is_empty() && doors.iter().all(|door| reaches(door) == Outcome::Found));
    let outcomes = Vec::from_iter(fields.iter().step_by(7).map(reaches));
    let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
    assert!(
        count(Outcome::GoalBlocked) > 10 && count(Outcome::Found) > 3 * outcomes.len() / 4,
        "{outcomes:?}"
    );
}

#[test]
fn a_prop_whose_footprint_reaches_past_the_last_coordinate_blocks_all_the_same() {
    let (land, _) = plain([MAX_COORDINATE - 40, 0], 24);
    let boulders = Collection::new("all")
        .with_entries([Entry::asset("boulder").with_footprint(Footprint::round(30.0))]);
    let mut props = Props::new(scatter(boulders, [], &land));
    let mut world = Navigator::bake(land, &BakeSettings::default()).unwrap();
    props.block_routes(&mut world).unwrap();
    let [from, to] = [2, 9].map(|z| Place::new(MAX_COORDINATE - 20, 4, z));
    assert_eq!(route(&world, from, to).outcome(), Outcome::Found);

    let boulder = props.scatter().recipe().library().raw("all", 0, None).unwrap();
    props.add(boulder, Transform::at(world.grid().position(to))).unwrap();
    props.block_routes(&mut world).unwrap();
    world.commit().unwrap();
    assert_ne!(route(&world, from, to).outcome(), Outcome::Found);
}

#[test]
fn props_stop_sight_up_to_their_tops_as_they_come_and_go() {
    let stump = Entry::asset("stump").with_footprint(Footprint::round(RADIUS));
    let stump = stump.with_bounds(Bounds { min: [-1.0, 0.0, -1.0], max: [1.0; 3] });
    let collection =
        Collection::new("all").with_entries(oaks().entries().iter().cloned().chain([stump]));
    let mut counts = [0; 2];
    for (seed, corner) in (0..).zip(CORNERS) {
        let ((land, area), mut dice) = (plain(corner, 70), Dice(seed));
        let mut props =
            Props::new(scatter(collection.clone(), [ScatterLayer::new("wood", "all", 5.0)], &land));
        let mut world =
            Navigator::generate(land.clone(), &BakeSettings::default(), &by_tickets()).unwrap();
        let mut standing = props.scatter().place(&land, area).unwrap();
        let spots = Vec::from_iter(standing.iter().map(|it| it.transform().position));
        for _ in 0..3 {
            props.block_routes(&mut world).unwrap();
            for _ in 0..60 {
                let [from, to] = [(); 2].map(|()| {
                    let spot = spots[dice.below(spots.len())];
                    spot.map(|v| v + 0.01 + dice.below(300) as f64 / 97.0)
                });
                // An oak has no bounds, and is as high as the body.
                let is_hit = |grown: f64| {
                    standing.iter().any(|prop| {
                        let top = prop.transform().position[1]
                            + [2.0, -9.0, 1.0][prop.pick().entry_index()];
                        let holds = |step: u32| {
                            let [x, y, z] = [0, 1, 2]
                                .map(|i| from[i] + (to[i] - from[i]) * f64::from(step) / 1500.0);
                            y < top + grown && distance(flat(prop), [x, z]) < RADIUS + grown
                        };
                        let is_near = distance(flat(prop), [from[0], from[2]])
                            + distance(flat(prop), [to[0], to[2]])
                            < distance([from[0], from[2]], [to[0], to[2]]) + 2.0;
                        let holds_end = [from, to]
                            .iter()
                            .any(|&[x, y, z]| y <= top && distance(flat(prop), [x, z]) < RADIUS);
                        is_near && !holds_end && (0..1500).any(holds)
                    })
                };
                if is_hit(0.0) == is_hit(0.05) {
                    let is_clear = world.is_line_clear(from, to, &mut Search::default()).unwrap();
                    assert_eq!(is_clear, !is_hit(0.0), "from {from:?} to {to:?}");
                    counts[usize::from(is_clear)] += 1;
                }
            }
            for felled in standing.extract_if(.., |_| dice.below(3) == 0) {
                props.remove(&land, felled.id()).unwrap();
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "stopped and clear: {counts:?}");
}
