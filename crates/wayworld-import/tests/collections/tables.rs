//! TOML.

use wayworld::collection::*;
use wayworld::scatter::{Exclusion, IndexSource, Mask, Recipe, ScatterLayer};
use wayworld_import::collections::parse_toml;

use crate::assert_refused;

fn forest() -> Collection {
    let socket = Transform::at([0.0, 5.0, 1.0]).with_degrees([0.0, 90.0, 0.0]).with_scale([2.0; 3]);
    let oak = Entry::asset("oak")
        .with_name("big tree")
        .with_weight(9)
        .with_category("tall")
        .with_tag("leafy")
        .with_property("wood", 4.0)
        .with_single_descriptor([("lod".into(), 2.into())].into())
        .with_variations(Variations::default().with_offset(Spread::new([0.0, -0.2, 0.0], [0.0; 3])))
        .with_variant(Variant::new(3).with_material(1, "dry"))
        .with_variant(Variant::new(1).with_material(0, "moss").with_material(2, "ivy"))
        .with_socket(Socket::new("nest", socket).with_tag("bird"))
        .with_footprint(Footprint::round(0.5));
    let turned = Spread::new([0.0; 3], [0.0, 360.0, 0.0]).with_snap([15.0; 3]);
    Collection::new("forest")
        .with_type("foliage")
        .with_tag("wild")
        .with_property("wood", 1.0)
        .with_property("tint", [1.0; 3])
        .with_overrule_variations(true)
        .with_overrule_descriptors(true)
        .with_instanced_descriptor([("shadows".into(), true.into())].into())
        .with_variations(
            Variations::default().with_rotation(turned).with_scale(Spread::uniform(0.8, 1.2)),
        )
        .with_entries([oak, Entry::collection("camps"), Entry::empty().with_weight(2)])
}

fn fence() -> Collection {
    Collection::new("fence").with_type("actor").with_entries([
        Entry::asset("post")
            .with_module(
                Module::new("Post").with_size(ModuleSize::Length(0.5)).with_color([1, 2, 3]),
            )
            .with_footprint(Footprint::round(0.0))
            .with_only_colliding(true),
        Entry::asset("rail")
            .with_module(Module::new("Rail").with_size(ModuleSize::Z).with_flexible(true))
            .with_bounds(Bounds { min: [0.0; 3], max: [1.0, 1.0, 3.0] })
            .with_footprint(Footprint::line([0.5, 0.5], [0.5, 2.5], 0.5)),
        Entry::asset("log").with_include_children(false).with_footprint(Footprint::line(
            [0.0; 2],
            [2.0, 0.0],
            0.3,
        )),
    ])
}

fn layers() -> [ScatterLayer; 3] {
    let trees = ScatterLayer::new("trees", "forest", 3.0)
        .with_distribution(Distribution::Stable)
        .with_category("tall")
        .with_density(0.9)
        .with_slope(0.0, 35.0)
        .with_height(-5.0, 80.0)
        .with_material("ground")
        .with_clearance(0.5)
        .with_align(0.25)
        .with_caves(2.0)
        .with_mask(Mask::noise(40.0, 2).with_ramp(0.1, 0.3))
        .with_exclusion(Exclusion::Circle([9.0; 2], 2.0))
        .with_exclusion(Exclusion::Rectangle([0.0; 2], [2.0; 2]))
        .with_exclusion(Exclusion::Polygon(vec![[20.0, 0.0], [24.0, 0.0], [24.0, 4.0]]));
    let lane = ScatterLayer::along(
        "lane",
        "fence",
        "Post,[Rail,Post]+",
        vec![vec![[1.0, 12.0], [20.0, 12.0]]],
    );
    [
        trees,
        lane.with_distance_from("trees", 1.0),
        ScatterLayer::border("rim", "fence", "Rail+").with_material("ground"),
    ]
}

#[test]
fn every_key_means_what_its_builder_does() {
    let mut types = Types::default();
    types.register("foliage", "Foliage", "mesh").unwrap();
    let camp = Entry::asset("camp").with_variant(Variant::new(2)).with_variant(Variant::new(0));
    let camps = Collection::new("camps").with_type("data").with_entry(camp);
    let built =
        Recipe::new(Library::with_types([forest(), camps, fence()], types).unwrap(), layers())
            .unwrap();
    let text = include_str!("everything.toml");
    for text in [text, &format!("\u{feff}{}", Vec::from_iter(text.lines()).join("\r\n"))] {
        let read = parse_toml(text, "everything.toml").unwrap();
        assert_eq!(
            serde_json::to_value(&read.recipe).unwrap(),
            serde_json::to_value(&built).unwrap()
        );
        assert_eq!((read.recipe.content_hash(), read.warnings), (built.content_hash(), vec![]));
    }
}

#[test]
fn indices_fits_and_sockets_mean_what_their_builders_do() {
    let text = "
        [collections.all]
        entries = [{ asset = 'a', bounds = { min = [0, 0, 0], max = [1, 1, 1] }, sockets = [{ name = 'top' }] }]
        [[layers]]
        name = 'low'
        collection = 'all'
        spacing = 2
        index = { by = 'slope', range = [5, 40], round = 'ceil', order = 'heaviest', outside = 'wrap' }
        variant_pick = 'uniform'
        fit = { min = [0, 0, 0], max = [1, 2, 3], mode = 'max', anchor = [0, 1, 0] }
        [[layers]]
        name = 'high'
        collection = 'all'
        on = 'low'
        sockets = ['t*']
        variant_index = { mask = { noise = 7, channel = 1 } }
        fit = { size = [1, 2, 3] }";
    let read = parse_toml(text, "f.toml").unwrap().recipe;
    let heaviest = IndexMode::default().with_by_weight(true).with_reversed(true);
    let by_slope = heaviest.with_safety(IndexSafety::Wrap).with_remap(5.0, 40.0, Rounding::Ceil);
    let target = Bounds { min: [0.0; 3], max: [1.0, 2.0, 3.0] };
    let layers = [
        ScatterLayer::new("low", "all", 2.0)
            .with_index(IndexSource::Slope, by_slope)
            .with_variant_distribution(Distribution::Uniform)
            .with_fit(Fit::new(Fitting::Max, target).with_anchor([0.0, 1.0, 0.0])),
        ScatterLayer::on_sockets("high", "all", "low", &["t*"])
            .with_variant_index(IndexSource::Mask(Mask::noise(7.0, 1)), IndexMode::default())
            .with_fit(Fit::of_size(Fitting::Min, [1.0, 2.0, 3.0])),
    ];
    assert_eq!(serde_json::to_value(read.layers()).unwrap(), serde_json::to_value(layers).unwrap());
}

#[test]
fn the_games_types_judge_a_files_entries() {
    struct NoOaks;
    impl TypeHooks for NoOaks {
        fn validate(&self, entry: &Entry, _: &Values) -> wayworld::Result<Validity> {
            Ok(if entry.name() == "oak" {
                Validity::LeftOut("no oaks".into())
            } else {
                Validity::Valid
            })
        }
    }
    let (mut types, folder) = (Types::default(), tempfile::tempdir().unwrap());
    types.register("tree", "Tree", "mesh").and(types.set_hooks("tree", NoOaks)).unwrap();
    let open = |declared: &str| {
        let path = folder.path().join("f.toml");
        let entries = "entries = [{ asset = 'ash' }, { asset = 'oak' }]";
        std::fs::write(&path, format!("{declared}\n[collections.all]\ntype = 'tree'\n{entries}"))
            .unwrap();
        wayworld_import::collections::open_with_types(path, types.clone())
    };
    for declared in ["", "types = [{ name = 'tree', parent = 'mesh' }]"] {
        let loaded = open(declared).unwrap();
        assert_eq!(loaded.recipe.library().count("all"), Ok(1));
        assert!(
            loaded.warnings[0]
                .ends_with("line 4: entry 2 of collection `all` is left out: no oaks")
        );
    }
    assert_refused(open("types = [{ name = 'tree', parent = 'actor' }]"), &["line 1", "already"]);
}

/// Those files are of past releases: never change them. `WAYWORLD_FREEZE` names a new folder.
#[test]
fn a_frozen_file_and_its_stored_recipe_still_mean_the_same() {
    if let Some(folder) = std::env::var_os("WAYWORLD_FREEZE").map(std::path::PathBuf::from) {
        let text = include_str!("everything.toml").split_once("\n\n").unwrap().1;
        let recipe = serde_json::to_string(&parse_toml(text, "").unwrap().recipe).unwrap();
        std::fs::write(folder.join("collections.toml"), text).unwrap();
        std::fs::write(folder.join("collections.json"), recipe).unwrap();
    }
    for version in [1, 2] {
        let stem = format!("{}/../../api/frozen/{version}/collections", env!("CARGO_MANIFEST_DIR"));
        let read = |ending| std::fs::read_to_string(format!("{stem}.{ending}")).unwrap();
        let stored: Recipe = serde_json::from_str(&read("json")).unwrap();
        let parsed = parse_toml(&read("toml"), "collections.toml").unwrap().recipe;
        assert_eq!(serde_json::to_value(parsed).unwrap(), serde_json::to_value(stored).unwrap());
    }
}

#[test]
fn names_are_the_same_in_either_unicode_form() {
    let text =
        "collections.'é'.entries = [{ asset = 'a', category = 'é', tags = ['é'], name = 'é' }]
        layers = [{ name = 'é', collection = 'é', category = 'é', spacing = 1 }]";
    let hash = |text: &str| parse_toml(text, "f.toml").unwrap().recipe.content_hash();
    assert_eq!(hash(text), hash(&text.replace('é', "e\u{301}")));
}

#[test]
fn errors_point_at_the_entry() {
    for (entry, words) in [
        ("asset = 'a', weight = -1", "whole number from 0"),
        ("asset = 'a', weight = 0.5", "not 0.5; multiply"),
        ("asset = 'a', weight = nan", "not NaN"),
        ("asset = 'a', weight = '9'", "expected a weight"),
        ("asset = 'a', wieght = 2", "unknown field `wieght`"),
        ("asset = 'a', collection = 'b'", "just one of"),
        ("collection = 'all'", "cycle: all -> all"),
        ("collection = 'shrub'", "no collection `shrub`"),
        ("asset = 'a', properties = { mass = 1 }", "no property `mass`"),
        ("asset = 'a', variations.scale = { min = 2, max = 1 }", "is above max"),
        ("asset = 'a', variations.scale = { min = [1, 1, 1, 1], max = 1 }", "[x, y, z]"),
        ("asset = 'a', bounds = { min = [0, 0, 0, 0], max = [1, 1, 1] }", "3 numbers, not 4"),
        ("asset = 'a', blocks = { radius = 1 }", "expected true, a radius"),
        ("asset = \u{a0}'a'", "\\u{a0}"),
    ] {
        let text =
            format!("[collections.all]\nentries = [\n  {{ asset = 'b' }},\n  {{ {entry} }},\n]\n");
        assert_refused(parse_toml(&text, "f.toml"), &["f.toml: line 4: ", words]);
    }
}

#[test]
fn errors_point_at_the_layer() {
    for (keys, words) in [
        ("", "line 4: a layer has `spacing`"),
        ("spacing = -1", "line 4: layer `trees`: a spacing of -1"),
        (
            "rule = 'A'\nborder = true\nmaterials = ['x']",
            "line 4: layer `trees`: the rule, at character 1",
        ),
        ("spacing = 1\non = 'trees'", "line 4: a layer on sockets has `on`, and no"),
        ("spacing = 1\npick = 'stable'\nindex = { by = 'slope' }", "line 4: a layer picks by"),
        ("spacing = 1\nindex = {}", "line 8: an index has just one of"),
        ("spacing = 1\nindex = { by = 'slope', outside = 'tile' }", "line 8: an index with"),
        ("spacing = 1\nindex = { mask = { noise = 9, ramp = [0, 1] } }", "no `ramp`"),
        ("spacing = 1\nindex = { by = 'height' }", "line 4: layer `trees`: an index by height"),
        ("spacing = 1\nfit = { min = [0, 0, 0] }", "line 8: a fit has `size`"),
        ("spacing = 1\nslope = [10]", "line 8: expected 2 numbers"),
        ("spacing = 1\nexclude = [{ radius = 1 }]", "line 8: an area has"),
        (
            "spacing = 1\nmasks = [{ image = 'no.png', min = [0, 0], max = [1, 1] }]",
            "line 8: there is no file",
        ),
    ] {
        let text = format!(
            "[collections.all]\nentries = [{{ asset = 'a' }}]\n\n[[layers]]\nname = 'trees'\ncollection = 'all'\n{keys}"
        );
        assert_refused(parse_toml(&text, "f.toml"), &[words]);
    }
    assert_refused(parse_toml("", "f.toml"), &["f.toml: it has no [collections.NAME]"]);
    assert_refused(parse_toml(&format!("a = {}", "[".repeat(99_999)), "f.toml"), &["line 1"]);
}
