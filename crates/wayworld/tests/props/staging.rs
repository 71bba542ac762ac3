//! Layers that pick by an index, fit assets and use sockets, and types that stage their entries.

use std::array::from_fn;
use std::collections::{BTreeMap, BTreeSet};

use wayworld::bake::BakeSettings;
use wayworld::collection::*;
use wayworld::props::Props;
use wayworld::scatter::{IndexSource, Instance, Mask, Recipe, Scatter, ScatterLayer};
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::terrain::{Area, MaterialId, Terrain, TerrainInfo, TileMap, Voxels};
use wayworld::{Error, ErrorKind, Navigator, Result};

use crate::{CORNERS, assert_near, assert_refused, library, plain, scatter, set};

fn layer() -> ScatterLayer {
    ScatterLayer::new("trees", "all", 1.0)
}

fn name<'a>(scatter: &'a Scatter, instance: &Instance) -> &'a str {
    scatter.recipe().library().get(instance.pick()).unwrap().asset()
}

/// Flat at height 4 up to x = 15, and from there on stairs that rise 45°.
fn ramp() -> (Voxels, Area) {
    let mut land = Voxels::new(TerrainInfo::default());
    for x in 0..40 {
        land.fill([x, 0, 0], [x, 3 + (x - 15).max(0), 19], MaterialId::GROUND).unwrap();
    }
    (land, Area::new([0, 0], [40, 20]).unwrap())
}

#[test]
fn an_index_picks_by_height_slope_or_a_mask() {
    let ((land, area), mode) = (ramp(), IndexMode::default());
    let image = IndexSource::Mask(Mask::image([0.0; 2], [40.0, 20.0], 1, vec![0, 250, 100, 84]));
    type Oracle = fn([f64; 3]) -> Option<&'static str>;
    let cases: [(ScatterLayer, Oracle); 5] = [
        (layer().with_height(4.0, 28.0).with_index(IndexSource::Height, mode), |[_, y, _]| {
            Some(if y < 12.0 {
                "a"
            } else if y < 20.0 {
                "b"
            } else {
                "c"
            })
        }),
        // The lightest first, and nothing beyond the range.
        (
            layer().with_index(
                IndexSource::Height,
                mode.with_by_weight(true).with_remap(6.0, 12.0, Rounding::Buckets),
            ),
            |[_, y, _]| {
                ["c", "c", "a", "a", "b", "b", "b"].get((y as usize).checked_sub(6)?).copied()
            },
        ),
        (
            layer().with_index(
                IndexSource::Height,
                mode.with_safety(IndexSafety::Tile).with_remap(0.0, 2.0, Rounding::Round),
            ),
            |[_, y, _]| Some(["a", "b", "c"][y as usize % 3]),
        ),
        // Slopes are measured over four columns, so the foot of the stairs has 14°, 27° and 37°.
        (layer().with_index(IndexSource::Slope, mode), |[x, ..]| {
            Some(if x < 16.0 { "a" } else { "b" })
        }),
        (layer().with_index(image, mode), |[.., z]| Some(["a", "c", "b", "a"][z as usize / 5])),
    ];
    let trees = || set("all", &[("a", 2), ("never", 0), ("b", 3), ("c", 1)]);
    let points = scatter(trees(), [layer()], &land).place(&land, area).unwrap();
    for (number, (layer, oracle)) in cases.into_iter().enumerate() {
        let indexed = scatter(trees(), [layer], &land);
        let placed = indexed.place(&land, area).unwrap();
        let wanted =
            points.iter().filter_map(|it| Some((it.id(), oracle(it.transform().position)?)));
        assert!(
            placed.len() > 50 && placed.iter().map(|it| (it.id(), name(&indexed, it))).eq(wanted),
            "{number}"
        );
    }
}

#[test]
fn noise_as_an_index_follows_the_same_patches_as_a_mask_and_drops_no_point() {
    let (land, area) = plain([0, 0], 100);
    let place = |layer| {
        let scatter = scatter(set("all", &[("a", 1), ("b", 1)]), [layer], &land);
        let placed = scatter.place(&land, area).unwrap();
        (
            placed.len(),
            Vec::from_iter(placed.iter().filter(|it| name(&scatter, it) == "b").map(Instance::id)),
        )
    };
    let (count, high) =
        place(layer().with_index(IndexSource::Mask(Mask::noise(9.0, 3)), IndexMode::default()));
    let masked = layer().with_mask(Mask::noise(9.0, 3).with_ramp(0.5, 0.5));
    let kept = scatter(set("all", &[("a", 1)]), [masked], &land).place(&land, area).unwrap();
    assert!(
        count == place(layer()).0
            && high.len() > count / 3
            && kept.iter().map(Instance::id).eq(high)
    );
}

#[test]
fn tags_and_variants_follow_an_index_through_a_shared_subcollection() {
    let (land, area) = ramp();
    let rock = Entry::asset("rock").with_variant(Variant::new(1)).with_variant(Variant::new(9));
    let library = library([
        Collection::new("all")
            .with_entries(["wet", "dry"].map(|tag| Entry::collection("rocks").with_tag(tag))),
        Collection::new("rocks").with_entries([rock.with_tag("hard"), Entry::empty()]),
    ]);
    let halves = |middle: f64| {
        IndexMode::default().with_remap(middle - 50.0, middle + 50.0, Rounding::Buckets)
    };
    let layer = layer()
        .with_index(IndexSource::Height, halves(10.0))
        .with_variant_index(IndexSource::Height, halves(20.0));
    let stored = serde_json::to_string(&Recipe::new(library, [layer]).unwrap()).unwrap();
    let scatter = Scatter::new(&serde_json::from_str(&stored).unwrap(), land.info(), 1).unwrap();
    let placed = scatter.place(&land, area).unwrap();
    assert!(placed.len() > 100);
    for rock in placed {
        let y = rock.transform().position[1];
        assert_eq!(
            scatter.tags(&rock).unwrap(),
            ["hard", if y < 10.0 { "wet" } else { "dry" }].into()
        );
        assert_eq!(rock.pick().variant_index(), Some(usize::from(y >= 20.0)));
        assert_eq!(scatter.trace(&rock).unwrap().probability(), 0.5);
    }
}

#[test]
fn fitted_assets_end_up_where_their_box_says() {
    let (land, area) = plain([0, 0], 12);
    let bounds = Bounds { min: [1.0, -1.0, 0.0], max: [3.0, 7.0, 1.0] };
    let crates = || Collection::new("all").with_entry(Entry::asset("crate").with_bounds(bounds));
    let points = scatter(crates(), [layer()], &land).place(&land, area).unwrap();
    let of = |fitting| Fit::of_size(fitting, [4.0, 4.0, 3.5]);
    for (fit, min, max) in [
        (of(Fitting::Fill), [-2.0, 0.0, -1.75], [2.0, 4.0, 1.75]),
        (of(Fitting::Min), [-0.5, 0.0, -0.25], [0.5, 4.0, 0.25]),
        (of(Fitting::Max), [-3.5, 0.0, -1.75], [3.5, 28.0, 1.75]),
        (of(Fitting::Average), [-2.0, 0.0, -1.0], [2.0, 16.0, 1.0]),
        (of(Fitting::None).with_anchor([0.0, 1.0, 1.0]), [-2.0, -4.0, 0.75], [0.0, 4.0, 1.75]),
        (Fit::of_size(Fitting::Min, [0.0, 2.0, 0.0]), [-0.25, 0.0, -0.125], [0.25, 2.0, 0.125]),
    ] {
        let placed = scatter(crates(), [layer().with_fit(fit)], &land).place(&land, area).unwrap();
        assert_eq!(placed.len(), points.len());
        for (instance, point) in placed.iter().zip(&points) {
            let (got, at) = (bounds.placed(instance.transform()), point.transform().position);
            assert_near(from_fn(|a| got.min[a] - at[a]), min);
            assert_near(from_fn(|a| got.max[a] - at[a]), max);
        }
    }
}

/// Posts that turn and grow at random, with two hooks and a cap; lamps with a wick; and flames.
fn lamps() -> Library {
    let socket = |name, at| Socket::new(name, Transform::at(at).with_degrees([0.0, 90.0, 0.0]));
    let post = Entry::asset("post")
        .with_socket(socket("hook.1", [1.0, 3.0, 0.0]))
        .with_socket(socket("hook.2", [-1.0, 3.0, 0.0]))
        .with_socket(socket("top", [0.0, 4.0, 0.0]).with_tag("cap"));
    let varied = Variations::default()
        .with_rotation(Spread::new([0.0; 3], [0.0, 360.0, 0.0]))
        .with_scale(Spread::uniform(1.0, 2.0));
    let lamp = |name| Entry::asset(name).with_socket(socket("wick", [0.2, 0.1, 0.0]));
    library([
        Collection::new("posts")
            .with_variations(varied)
            .with_entries([post, Entry::asset("stump")]),
        Collection::new("lamps").with_entries([lamp("red"), lamp("green")]),
        set("flames", &[("flame", 1)]),
        Collection::new("barrels")
            .with_entry(Entry::asset("barrel").with_footprint(Footprint::round(0.8))),
    ])
}

fn lamp_layers() -> [ScatterLayer; 4] {
    [
        ScatterLayer::new("posts", "posts", 4.0),
        ScatterLayer::on_sockets("lamps", "lamps", "posts", &["hook*"]),
        ScatterLayer::on_sockets("flames", "flames", "lamps", &[]),
        ScatterLayer::on_sockets("beacons", "flames", "posts", &["cap"]).with_density(0.5),
    ]
}

#[test]
fn every_socket_gets_its_pick_in_any_order_of_areas() {
    for corner in CORNERS {
        let (land, area) = plain(corner, 48);
        let scatter =
            Scatter::new(&Recipe::new(lamps(), lamp_layers()).unwrap(), land.info(), 3).unwrap();
        let placed = scatter.place(&land, area).unwrap();
        let by_id = BTreeMap::from_iter(placed.iter().map(|it| (it.id(), it)));
        assert_eq!(by_id.len(), placed.len());
        let on = |parent: &Instance, layer: &str| {
            let children =
                placed.iter().filter(|it| scatter.parent_of(it.id()) == Some(parent.id()));
            Vec::from_iter(children.filter(|it| scatter.layer_of(it.id()).unwrap().name() == layer))
        };
        let assert_on = |parent: &Instance, layer, sockets: &[[f64; 3]]| {
            let children = on(parent, layer);
            assert_eq!(children.len(), sockets.len());
            for &socket in sockets {
                let at = parent.transform().apply(socket);
                let child = children.iter().find(|it| it.transform().position == at).unwrap();
                assert_eq!(
                    (child.transform().scale, child.chunk()),
                    (parent.transform().scale, parent.chunk())
                );
            }
        };
        let (mut pairs, mut beacons, mut posts) = (BTreeSet::new(), 0, 0);
        for instance in &placed {
            match name(&scatter, instance) {
                "post" => {
                    assert_on(instance, "lamps", &[[1.0, 3.0, 0.0], [-1.0, 3.0, 0.0]]);
                    pairs.insert(Vec::from_iter(
                        on(instance, "lamps").iter().map(|it| name(&scatter, it)),
                    ));
                    (beacons, posts) = (beacons + on(instance, "beacons").len(), posts + 1);
                }
                "red" | "green" => assert_on(instance, "flames", &[[0.2, 0.1, 0.0]]),
                _ => assert_on(instance, "lamps", &[]),
            }
            assert_eq!(scatter.find(&land, instance.id()).unwrap(), Some(*instance));
        }
        assert!(
            pairs.len() == 4 && beacons > posts / 5 && beacons < posts * 4 / 5,
            "{pairs:?} {beacons} {posts}"
        );
        let strip = |at: i32| Area::new([corner[0] + at * 3, corner[1]], [3, 48]).unwrap();
        let mut in_strips =
            Vec::from_iter((0..16).rev().flat_map(|at| scatter.place(&land, strip(at)).unwrap()));
        in_strips.sort_by_key(Instance::id);
        assert_eq!(in_strips, placed);
    }
}

#[test]
fn what_is_on_a_socket_blocks_routes_and_goes_with_its_parent() {
    let land =
        TileMap::from_rows(&["................................................"; 48]).unwrap();
    let layers = [
        ScatterLayer::new("posts", "posts", 9.0),
        ScatterLayer::on_sockets("barrels", "barrels", "posts", &["hook.1"]),
    ];
    // On the ground, and far enough from its post to be in another chunk.
    let far =
        Entry::asset("post").with_socket(Socket::new("hook.1", Transform::at([17.0, 0.0, 0.0])));
    let library = library([
        Collection::new("posts").with_entry(far),
        lamps().collection("barrels").unwrap().clone(),
    ]);
    let scatter = Scatter::new(&Recipe::new(library, layers).unwrap(), land.info(), 3).unwrap();
    let placed = scatter.place(&land, Area::new([0, 2], [28, 44]).unwrap()).unwrap();
    let barrels = Vec::from_iter(placed.iter().filter(|it| name(&scatter, it) == "barrel"));
    let (mut world, mut props) =
        (Navigator::bake(land, &BakeSettings::default()).unwrap(), Props::new(scatter.clone()));
    assert!(barrels.len() > 4);
    let mut is_blocked = |props: &mut Props, barrel: &Instance| {
        props.block_routes(&mut world).unwrap();
        world.commit().unwrap();
        let [x, _, z] = barrel.transform().position.map(|v| v as i32);
        let found = world.find_route(
            &Request::new([0, 0, 0], [x, 0, z]),
            &mut Search::default(),
            &mut Route::default(),
        );
        found.unwrap() == Outcome::GoalBlocked
    };
    let ground =
        TileMap::from_rows(&["................................................"; 48]).unwrap();
    for (number, barrel) in barrels.into_iter().enumerate() {
        let (id, post) = (barrel.id(), scatter.parent_of(barrel.id()).unwrap());
        props.chunk_loaded(barrel.chunk());
        props.update(&ground).unwrap();
        assert!(is_blocked(&mut props, barrel) && props.get(id) == Some(barrel));
        let is_post_felled = number.is_multiple_of(2);
        props.remove(&ground, if is_post_felled { post } else { id }).unwrap();
        props.update(&ground).unwrap();
        assert!(!is_blocked(&mut props, barrel) && props.get(id).is_none());
        assert_eq!(
            (props.get(post).is_none(), props.find(&ground, id).unwrap()),
            (is_post_felled, None)
        );
    }
}

#[test]
fn senseless_layers_are_refused() {
    let on = |parent, sockets: &[&str]| ScatterLayer::on_sockets("more", "lamps", parent, sockets);
    let noise = || ScatterLayer::new("more", "lamps", 1.0);
    let mode = IndexMode::default();
    for (layer, words) in [
        (on("poles", &[]), "no layer `poles` before it"),
        (on("posts", &["hook"]), "no socket `hook`; it has hook.1, hook.2, top"),
        (on("flames", &[]), "no asset of layer `flames` has a socket"),
        (on("posts", &[]).with_index(IndexSource::Slope, mode), "a socket has no ground"),
        (noise().with_distance_from("lamps", 1.0), "`lamps` is on sockets"),
        (noise().with_distribution(Distribution::Index(mode)), "no index to pick by"),
        (noise().with_index(IndexSource::Height, mode), "needs a range"),
        (noise().with_index(IndexSource::Mask(Mask::noise(0.0, 0)), mode), "noise scale"),
        (noise().with_fit(Fit::of_size(Fitting::Min, [1.0; 3])), "`red` has no bounds"),
        (noise().with_fit(Fit::of_size(Fitting::Min, [-1.0; 3])), "is above max"),
        (
            noise().with_fit(Fit::of_size(Fitting::Min, [1.0; 3]).with_anchor([2.0; 3])),
            "not 0 to 1",
        ),
    ] {
        assert_refused(Recipe::new(lamps(), lamp_layers().into_iter().chain([layer])), words);
    }
    let names = Vec::from_iter((0..20).map(|depth| format!("{depth}")));
    let chain =
        names.windows(2).map(|pair| ScatterLayer::on_sockets(&pair[1], "posts", &pair[0], &[]));
    let recipe =
        Recipe::new(lamps(), [ScatterLayer::new("0", "posts", 9.0)].into_iter().chain(chain));
    assert_refused(
        Scatter::new(&recipe.unwrap(), &TerrainInfo::default(), 1),
        "chains of socket names",
    );
}

/// Finds an asset in the game's own database, and leaves out those that are too tall.
struct Foliage;

impl TypeHooks for Foliage {
    fn stage(&self, entry: Entry, properties: &Values) -> Result<Entry> {
        let Some(&Value::Float(height)) = properties.get("height") else {
            return Err(Error::new(ErrorKind::Invalid, "foliage needs a height"));
        };
        let path = format!("db/{}", entry.name());
        Ok(entry.with_asset(path).with_bounds(Bounds { min: [0.0; 3], max: [1.0, height, 1.0] }))
    }

    fn validate(&self, entry: &Entry, _: &Values) -> Result<Validity> {
        let is_too_tall = entry.bounds().unwrap().size()[1] > 50.0;
        Ok(if is_too_tall { Validity::LeftOut("it is too tall".into()) } else { Validity::Valid })
    }
}

/// Needs the bounds that its parent type has staged.
struct Tree;

impl TypeHooks for Tree {
    fn stage(&self, entry: Entry, _: &Values) -> Result<Entry> {
        let top = Transform::at(entry.bounds().unwrap().max);
        Ok(entry.with_socket(Socket::new("top", top)))
    }
}

#[test]
fn a_type_stages_and_validates_its_entries_after_its_ancestors() {
    let mut types = Types::default();
    types
        .register("foliage", "Foliage", "mesh")
        .and(types.register("tree", "Tree", "foliage"))
        .unwrap();
    types.set_hooks("tree", Tree).and(types.set_hooks("foliage", Foliage)).unwrap();
    assert_refused(types.set_hooks("bush", Tree), "no type `bush`");
    assert_eq!(
        (types.parent("tree"), types.label("tree"), types.is_a("tree", "base")),
        (Some("foliage"), Some("Tree"), true)
    );
    let tall = |name, height: f64| Entry::asset(name).with_property("height", height);
    let trees = Collection::new("all").with_type("tree").with_property("height", 9.0);
    let trees = trees.with_entries([
        tall("redwood", 99.0),
        Entry::asset("oak"),
        Entry::collection("rocks"),
    ]);
    let staged =
        Library::with_types([trees.clone(), set("rocks", &[("flint", 1)])], types.clone()).unwrap();
    assert_eq!(staged.warnings(), ["entry 1 of collection `all` is left out: it is too tall"]);

    let stored: Library = serde_json::from_str(&serde_json::to_string(&staged).unwrap()).unwrap();
    assert_eq!(stored.content_hash(), staged.content_hash());
    let flat = Library::with_types([staged.flatten("all").unwrap()], types.clone()).unwrap();
    for library in [staged, stored, flat] {
        let picks =
            crate::picks(&library, "all", PickSettings::default(), 99).into_iter().flatten();
        let found = BTreeSet::from_iter(picks.map(|pick| {
            let picked = library.get(pick).unwrap();
            let tops =
                picked.entry().sockets().iter().map(|socket| socket.transform().position[1] as i32);
            (picked.asset(), Vec::from_iter(tops))
        }));
        assert_eq!(found, [("db/oak", vec![9]), ("flint", vec![])].into());
    }
    let bare = set("bare", &[("a", 1)]).with_type("foliage").with_source("f.toml");
    assert_refused(
        Library::with_types([bare], types.clone()),
        "f.toml: entry 1 of collection `bare`: foliage needs",
    );
    let inside_out = trees.with_entry(tall("root", -1.0));
    assert_refused(
        Library::with_types([inside_out], types),
        "entry 4 of collection `all`: the bounds",
    );
}
