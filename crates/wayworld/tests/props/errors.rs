//! Collections and layers that make no sense.

use wayworld::collection::*;
use wayworld::scatter::{Exclusion, Mask, Recipe, Scatter, ScatterLayer};
use wayworld::terrain::{Area, Generator, TerrainInfo};

use crate::{assert_refused, asset, library, picks, plain, scatter, set};

fn linking(name: impl ToString, to: impl ToString) -> Collection {
    Collection::new(name.to_string()).with_entry(Entry::collection(to.to_string()))
}

#[test]
fn cycles_and_unknown_names_are_spelled_out() {
    assert_refused(
        Library::new([linking("a", "b"), linking("b", "c"), linking("c", "b")]),
        "cycle: b -> c -> b",
    );
    assert_refused(Library::new([linking("a", "a")]), "cycle: a -> a");
    assert_refused(
        Library::new([linking("a", "z")]),
        "entry 1 of collection `a`: there is no collection `z`",
    );
    assert_refused(Library::new([set("a", &[]), set("a", &[])]), "same name");
}

#[test]
fn nesting_stops_at_32_whichever_end_is_compiled_first() {
    for name in [|n: u32| 100 + n, |n: u32| 200 - n] {
        // Each level names the next twice, so a walk of every path would never end.
        let level = |n| {
            linking(name(n), name(n + 1)).with_entry(Entry::collection(name(n + 1).to_string()))
        };
        let chain = |depth| {
            Library::new(
                (1..depth).map(level).chain([set(&name(depth).to_string(), &[("leaf", 1)])]),
            )
        };
        assert_refused(chain(33), "over 32 deep");
        let (library, top) = (chain(32).unwrap(), name(1).to_string());
        assert_eq!(
            (library.count(&top).unwrap(), library.contains(&top, "no").unwrap()),
            (1 << 31, false)
        );
        assert_refused(library.flatten(&top), "over 65535 entries");
    }
}

#[test]
fn empty_branches_are_pruned_with_a_warning() {
    let library = library([
        set("bare", &[("a", 0)]),
        linking("via", "bare"),
        linking("top", "via").with_entry(Entry::asset("b")),
    ]);
    assert_eq!(library.warnings().len(), 2);
    assert!(
        picks(&library, "top", PickSettings::default(), 50)
            .into_iter()
            .all(|pick| asset(&library, pick) == "b")
    );
    assert_refused(
        library.picker("via", &PickSettings::default()),
        "collection `via`: it has nothing to pick",
    );
}

#[test]
fn limits_hold_at_their_edges() {
    let many = |count| Collection::new("all").with_entries(vec![Entry::asset("a"); count]);
    assert_refused(Library::new([many(65_536)]), "65536 entries");
    assert_refused(
        Library::new([set("all", &[("a", 1 << 63), ("b", 1)])]),
        "add up to more than 2^63",
    );
    let heavy = library([set("all", &[("a", 1), ("b", (1 << 63) - 1)])]);
    assert!(
        picks(&heavy, "all", PickSettings::default(), 99)
            .into_iter()
            .all(|pick| asset(&heavy, pick) == "b")
    );
}

#[test]
fn an_entry_is_checked_and_named_by_its_source() {
    let (a, varied) = (|| Entry::asset("a"), |spread| Variations::default().with_scale(spread));
    for (entry, words) in [
        (Entry::asset(" "), "is empty"),
        (a().with_property("mass", "heavy"), "`mass` must be a number, not text"),
        (a().with_property("mess", 1.0), "no property `mess`"),
        (a().with_property("mass", f64::NAN), "NaN"),
        (a().with_variations(varied(Spread::uniform(2.0, 1.0))), "is above max"),
        (a().with_variations(varied(Spread::uniform(1.1, 1.2).with_snap([1.0; 3]))), "snap"),
        (a().with_footprint(Footprint::round(-1.0)), "negative"),
        (a().with_bounds(Bounds { min: [0.0; 3], max: [f64::INFINITY; 3] }), "inf"),
        (a().with_only_colliding(true), "for the type `actor`"),
        (a().with_module(Module::new("a b")), "symbol"),
        (Entry::empty().with_variant(Variant::new(1)), "only an asset"),
    ] {
        let made = Library::new([Collection::new("all")
            .with_property("mass", 1.0)
            .with_entry(entry.with_source("here"))]);
        assert_refused(made.clone(), "here: entry 1 of collection `all`");
        assert_refused(made, words);
    }
}

#[test]
fn a_layer_is_checked() {
    let layer = || ScatterLayer::new("trees", "all", 2.0);
    let library = library([set("all", &[("a", 1)])]);
    let bind = |layers: &[ScatterLayer]| {
        Scatter::new(&Recipe::new(library.clone(), layers.to_vec())?, &TerrainInfo::default(), 0)
    };
    assert_refused(bind(&[layer(), layer()]), "another name");
    for (layer, words) in [
        (ScatterLayer::new("trees", "none", 2.0), "no collection `none`"),
        (ScatterLayer::new("trees", "all", f64::NAN), "spacing of NaN"),
        (ScatterLayer::new("trees", "all", 0.01), "sixteenth"),
        (layer().with_slope(50.0, 10.0), "min 50 is above max 10"),
        (layer().with_density(1.5), "density"),
        (layer().with_material("lava"), "no material `lava`"),
        (layer().with_category("tall"), "no category"),
        (layer().with_clearance(1e8), "256 voxels"),
        (layer().with_distance_from("trees", 1.0), "no layer `trees` before it"),
        (layer().with_mask(Mask::image([0.0; 2], [1.0; 2], 0, vec![1])), "no rows"),
        (layer().with_exclusion(Exclusion::Polygon(vec![])), "corners"),
        (ScatterLayer::border("trees", "all", "A"), "needs materials"),
    ] {
        let made = bind(&[layer]);
        assert_refused(made.clone(), "layer `trees`: ");
        assert_refused(made, words);
    }
    let (land, area) = plain([0, 0], 4);
    let scatter = scatter(set("all", &[("a", 1)]), [layer()], &land);
    assert_refused(scatter.place(&Generator::new(1), area), "other materials");
    assert_refused(scatter.place(&land, Area::new([0, 0], [60_000; 2]).unwrap()), "in parts");
}

#[test]
fn a_layer_too_dense_for_a_load_is_refused() {
    let rock = || Entry::asset("rock").with_footprint(Footprint::round(0.1));
    let (rocks, (land, _)) = (|| Collection::new("rocks").with_entry(rock()), plain([0, 0], 2));
    let mut world = wayworld::Navigator::generate(land, &Default::default(), &Default::default());
    let world = world.as_mut().unwrap();
    let mut block = |spacing| {
        let scatter =
            scatter(rocks(), [ScatterLayer::new("scree", "rocks", spacing)], world.terrain());
        wayworld::props::Props::new(scatter).block_routes(world)
    };
    block(0.4).unwrap();
    assert_refused(block(0.3), "layer `scree`: its points are too dense to block routes");

    let keeping = |far| {
        let apart = ScatterLayer::new("boulders", "rocks", 9.0).with_distance_from("scree", far);
        let recipe =
            Recipe::new(library([rocks()]), [ScatterLayer::new("scree", "rocks", 0.1), apart]);
        Scatter::new(&recipe?, &TerrainInfo::default(), 0)
    };
    keeping(60.0).unwrap();
    assert_refused(keeping(80.0), "layer `scree`: its points are too dense for the distance");
}
