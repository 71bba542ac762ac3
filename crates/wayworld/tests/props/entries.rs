//! What a pick carries: tags, weights, properties, variations, sockets and types.

use wayworld::collection::*;

use crate::{assert_near, assert_refused, library, set};

fn shadows(on: bool) -> Values {
    Values::from([("shadows".into(), on.into())])
}

fn tower() -> Library {
    let link = |name: &str, tag: &str| Entry::collection(name).with_tag(tag);
    let leaf = Entry::asset("leaf").with_weight(3).with_tag("asset").with_property("mass", 2);
    library([
        set("top", &[("other", 1)])
            .with_tag("root")
            .with_property("age", 1)
            .with_entry(link("mid", "first").with_weight(4).with_category("deep")),
        Collection::new("mid")
            .with_tag("middle")
            .with_entries([link("low", "second"), Entry::empty()]),
        set("low", &[("twig", 1), ("unused", 0)])
            .with_tag("lowest")
            .with_property("mass", 0.5)
            .with_property("tint", [1.0, 0.0, 0.0])
            .with_variations(Variations::default().with_scale(Spread::uniform(2.0, 3.0)))
            .with_instanced_descriptor(shadows(true))
            .with_entry(
                leaf.with_variant(
                    Variant::new(1).with_material(0, "bark").with_material(2, "moss"),
                ),
            ),
    ])
}

#[test]
fn tags_come_from_five_sources_and_weights_in_four_forms() {
    let library = tower();
    let picker = library.picker("top", &PickSettings::default()).unwrap();
    let mut traces = (0..).filter_map(|id| picker.trace(&Point::new(id)).unwrap());
    let trace = traces.find(|trace| library.get(trace.pick()).unwrap().asset() == "leaf").unwrap();
    for (sources, tags) in [
        (TagSources::ASSET, "asset"),
        (TagSources::HIERARCHY, "first second"),
        (TagSources::COLLECTION, "lowest middle"),
        (TagSources::ROOT_COLLECTION, "root"),
        (TagSources::ROOT_ASSET | TagSources::ASSET, "asset first"),
        (TagSources::ALL, "asset first lowest middle root second"),
    ] {
        assert_eq!(Vec::from_iter(trace.tags(sources)).join(" "), tags);
    }
    let weights = [
        trace.weight() as f64,
        trace.normalized_weight(),
        trace.inverted_weight(),
        trace.probability(),
    ];
    assert_near(weights, [3.0, 0.75, 0.25, 0.3]);
}

#[test]
fn the_utilities_look_through_every_level() {
    let library = tower();
    assert_eq!(library.count("top").unwrap(), 3);
    assert_eq!(
        ["unused", "bark"].map(|asset| library.contains("top", asset).unwrap()),
        [true, false]
    );
    assert_eq!(library.asset_paths("top", false).unwrap(), ["other"].into());
    assert_eq!(
        library.asset_paths("mid", true).unwrap(),
        ["bark", "leaf", "moss", "twig", "unused"].into()
    );
    assert_eq!(library.all_tags("mid").unwrap(), ["asset", "lowest", "middle", "second"].into());
}

#[test]
fn flattening_keeps_what_each_leaf_had() {
    let nested = tower();
    let flat = library([nested.flatten("top").unwrap()]);
    let entries =
        flat.collections()[0].entries().iter().map(|entry| (entry.name(), entry.weight()));
    assert_eq!(Vec::from_iter(entries), [("other", 2), ("twig", 1), ("leaf", 3), ("", 4)]);
    let [old, new] = [(&nested, "low"), (&flat, "top")]
        .map(|(library, name)| library.get(library.raw(name, 2, Some(0)).unwrap()).unwrap());
    assert_eq!((old.property("mass"), new.property("age")), (Some(&Value::Float(2.0)), None));
    assert_eq!(old.property("tint"), Some(&[1.0, 0.0, 0.0].into()));
    assert_eq!(new.properties(), old.properties());
    let stored = |picked: Picked| serde_json::json!([picked.variations(), picked.variant()]);
    assert_eq!(stored(new), stored(old));
    assert_eq!(new.instanced_descriptor(), Some(&shadows(true)));
    assert_eq!(
        Vec::from_iter(new.entry().tags()),
        ["asset", "first", "lowest", "middle", "second"]
    );
    assert_eq!(new.entry().category(), Some("deep"));
}

#[test]
fn flattening_rounds_weights_that_share_no_small_total() {
    let level = |n: u64| {
        set(&n.to_string(), &[("leaf", 1_000_003 + n)])
            .with_entry(Entry::collection((n + 1).to_string()).with_weight(999_983))
    };
    let nested = Library::new((0..8).map(level).chain([set("8", &[("last", 1)])])).unwrap();
    let weights = Vec::from_iter(
        nested.flatten("0").unwrap().entries().iter().map(|entry| entry.weight() as f64),
    );
    let last: f64 = (0..8).map(|n| 999_983.0 / f64::from(1_999_986 + n)).product();
    assert!((weights[8] / weights.iter().sum::<f64>() / last - 1.0).abs() < 1e-12);
}

#[test]
fn a_collection_overrules_or_only_fills_in() {
    let [own, shared] =
        [1.0, 2.0].map(|scale| Variations::default().with_scale(Spread::uniform(scale, 5.0)));
    for overrules in [false, true] {
        let entry = Entry::asset("own").with_variations(own).with_single_descriptor(shadows(false));
        let all = set("all", &[("plain", 1)])
            .with_entry(entry)
            .with_variations(shared)
            .with_single_descriptor(shadows(true));
        let library =
            library([all.with_overrule_variations(overrules).with_overrule_descriptors(overrules)]);
        for (raw, is_shared) in [(0, true), (1, overrules)] {
            let picked = library.get(library.raw("all", raw, None).unwrap()).unwrap();
            let expected = if is_shared { shared } else { own };
            assert_eq!(picked.variations().sample(1, 2), expected.sample(1, 2));
            assert_eq!(picked.single_descriptor(), Some(&shadows(is_shared)));
            assert_eq!(picked.instanced_descriptor(), None);
        }
    }
}

#[test]
fn variations_stay_in_range_and_snap() {
    let variations = Variations::default()
        .with_offset(Spread::new([-1.0, 0.0, 0.1], [1.0, 0.0, 0.3]).with_snap([0.0, 0.0, 0.1]))
        .with_rotation(Spread::new([0.0, 1.0, 0.0], [0.0, 179.0, 0.0]).with_snap([90.0; 3]))
        .with_scale(Spread::uniform(0.5, 2.0));
    let steps = (0..200).map(|id| {
        let varied @ Transform { position: [x, y, z], scale, .. } = variations.sample(1, id);
        assert!(
            x.abs() <= 1.0 && y == 0.0 && (0.5..=2.0).contains(&scale[0]) && scale == [scale[0]; 3]
        );
        assert_near(varied.apply([1.0, 0.0, 0.0]), [x, y, z - scale[0]]);
        (z * 1000.0).round() as u32
    });
    assert_eq!(std::collections::BTreeSet::from_iter(steps), [100, 200, 300].into());
}

#[test]
fn sockets_follow_their_instance() {
    let socket = |name| Socket::new(name, Transform::at([1.0, 2.0, 0.0])).with_tag("light");
    let library = library([Collection::new("all")
        .with_entry(Entry::asset("post").with_socket(socket("a")).with_socket(socket("b")))]);
    let picked = library.get(library.raw("all", 0, None).unwrap()).unwrap();
    let parent =
        Transform::at([10.0, 0.0, 0.0]).with_degrees([0.0, 90.0, 0.0]).with_scale([2.0; 3]);
    let points = Vec::from_iter([7, 8].into_iter().flat_map(|id| picked.sockets(id, parent)));
    assert_near(points[0].transform.position, [10.0, 4.0, -2.0]);
    assert_eq!((points[1].socket.name(), points[1].socket.tag()), ("b", "light"));
    assert_eq!(std::collections::BTreeSet::from_iter(points.iter().map(|point| point.id)).len(), 4);
}

#[test]
fn fitting_leaves_flat_axes_out_and_justifies() {
    use Fitting::*;
    let (asset, target) =
        (Bounds { min: [0.0; 3], max: [2.0, 1.0, 0.0] }, Bounds { min: [-2.0; 3], max: [2.0; 3] });
    let scale = |mode: Fitting| mode.apply(&asset, &target, [0.0; 3], [0.0; 3]).unwrap().scale;
    assert_eq!(
        [None, Fill, Min, Max, Average].map(scale),
        [[1.0; 3], [2.0, 4.0, 1.0], [2.0; 3], [4.0; 3], [3.0; 3]]
    );
    let anchor = [asset.center()[0], asset.max[1], 0.0];
    let onto = [target.center()[0], target.max[1], target.min[2]];
    assert_eq!(Min.apply(&asset, &target, anchor, onto).unwrap().position, [-2.0, 0.0, -2.0]);
}

#[test]
fn a_users_type_may_do_what_its_parent_may() {
    let mut types = Types::default();
    types.register("foliage", "Foliage", "mesh").unwrap();
    assert_refused(types.register("x", "", "y"), "no type `y`");
    assert_refused(types.register("foliage", "", "base"), "already");
    let of_type = |name| {
        [Collection::new("all")
            .with_type(name)
            .with_entry(Entry::asset("a").with_single_descriptor(shadows(true)))]
    };
    assert_refused(
        Library::with_types(of_type("actor"), types.clone()),
        "descriptors are for the type `mesh`",
    );
    let saved =
        serde_json::to_string(&Library::with_types(of_type("foliage"), types).unwrap()).unwrap();
    let library: Library = serde_json::from_str(&saved).unwrap();
    let picked = library.get(library.raw("all", 0, None).unwrap()).unwrap();
    assert_eq!(
        ["foliage", "mesh", "base", "data"].map(|name| picked.is_a(name)),
        [true, true, true, false]
    );
}

#[test]
fn rows_make_a_collection() {
    let row = |cells: &[(&str, Value)]| {
        Values::from_iter(cells.iter().map(|(name, value)| (name.to_string(), value.clone())))
    };
    let rows = [
        row(&[
            ("asset", "a".into()),
            ("weight", 4.into()),
            ("tags", "x, y".into()),
            ("mass", 1.into()),
        ]),
        row(&[("asset", "b".into()), ("category", "low".into()), ("mass", 0.5.into())]),
    ];
    assert_refused(
        Collection::from_rows("all", [row(&[("Path", "a".into())])]),
        "row 1: it has no `asset`",
    );
    let library = library([Collection::from_rows("all", rows).unwrap()]);
    let [a, b] = [0, 1].map(|raw| library.get(library.raw("all", raw, None).unwrap()).unwrap());
    assert_eq!(
        (a.entry().weight(), Vec::from_iter(a.entry().tags()), a.property("mass")),
        (4, vec!["x", "y"], Some(&1.0.into()))
    );
    assert_eq!((b.asset(), b.entry().weight(), b.entry().category()), ("b", 1, Some("low")));
}
