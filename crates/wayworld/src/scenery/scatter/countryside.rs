//! The forests, rocks and fences of the generated world.

use super::{Mask, Recipe, ScatterLayer};
use crate::scenery::collection::{Bounds, Collection, Entry, Footprint, Library, Module};
use crate::scenery::collection::{Spread, Variations};

/// The scale of the noise that forests follow, in world units.
const FOREST_SCALE: f64 = 110.0;

impl Recipe {
    /// Forests, bushes, rocks, and fences with gates around the fields, for the materials of a
    /// [`Generator`](crate::terrain::Generator). Nothing blocks its roads, paths or doors.
    ///
    /// The assets are names, not files. So that a game can draw stand-ins, each entry has bounds
    /// and the properties `color` (red, green and blue in sRGB, from 0 to 1) and `shape`:
    /// `broadleaf`, `conifer`, `bush`, `rock`, `post`, `rail` or `gate`.
    pub fn countryside() -> Self {
        let library = Library::new(collections());
        library.and_then(|library| Self::new(library, layers())).expect("the fixed recipe is valid")
    }
}

fn collections() -> [Collection; 5] {
    let tree = |name, shape, size, color, weight| {
        prop(name, shape, size, color).with_weight(weight).with_footprint(Footprint::round(0.4))
    };
    let broadleaves = [
        tree("oak", "broadleaf", [5.0, 7.0, 5.0], [74, 124, 62], 12),
        tree("birch", "broadleaf", [3.4, 7.5, 3.4], [132, 168, 74], 5),
        tree("maple", "broadleaf", [4.4, 6.0, 4.4], [204, 136, 58], 1),
    ];
    let conifers = [
        tree("spruce", "conifer", [3.8, 9.0, 3.8], [48, 96, 70], 3),
        tree("pine", "conifer", [3.2, 7.0, 3.2], [66, 112, 72], 2),
    ];
    let bushes = [
        prop("hazel", "bush", [1.8, 1.4, 1.8], [92, 140, 68]).with_weight(4),
        prop("gorse", "bush", [1.3, 1.0, 1.3], [176, 176, 70]),
    ];
    let rocks = [
        prop("stone", "rock", [0.9, 0.6, 0.8], [150, 148, 142]).with_weight(3),
        prop("boulder", "rock", [2.4, 1.7, 2.0], [128, 126, 124])
            .with_footprint(Footprint::round(0.9)),
    ];
    let varied = Variations::default()
        .with_rotation(Spread::new([0.0; 3], [0.0, 360.0, 0.0]))
        .with_scale(Spread::uniform(0.8, 1.25));
    [
        collection("broadleaves").with_variations(varied).with_entries(broadleaves),
        collection("conifers").with_variations(varied).with_entries(conifers),
        collection("bushes").with_variations(varied).with_entries(bushes),
        collection("rocks").with_variations(varied).with_entries(rocks),
        collection("fence").with_entries(fence()),
    ]
}

fn fence() -> [Entry; 3] {
    let wood = [134, 98, 64];
    [
        prop("fence post", "post", [0.3, 1.4, 0.3], wood)
            .with_module(Module::new("Post"))
            .with_footprint(Footprint::round(0.15)),
        prop("fence rail", "rail", [2.0, 1.1, 0.12], wood)
            .with_module(Module::new("Rail").with_flexible(true))
            .with_footprint(Footprint::line([-1.0, 0.0], [1.0, 0.0], 0.1)),
        prop("gateway", "gate", [4.0, 2.8, 0.25], [164, 124, 80]).with_module(Module::new("Gate")),
    ]
}

fn layers() -> [ScatterLayer; 5] {
    let woods = |none, all| Mask::noise(FOREST_SCALE, 0).with_ramp(none, all);
    let trees = |name, spacing| {
        ScatterLayer::new(name, name, spacing)
            .with_material("grass")
            .with_slope(0.0, 40.0)
            .with_clearance(3.0)
    };
    [
        trees("conifers", 4.5)
            .with_material("heath")
            .with_mask(Mask::noise(FOREST_SCALE, 1).with_ramp(0.56, 0.64)),
        trees("broadleaves", 5.0)
            .with_height(0.0, 55.0)
            .with_mask(woods(0.52, 0.6))
            .with_distance_from("conifers", 4.0),
        ScatterLayer::new("bushes", "bushes", 6.0)
            .with_material("grass")
            .with_material("heath")
            .with_clearance(1.5)
            .with_density(0.6)
            .with_mask(woods(0.3, 0.6))
            .with_distance_from("broadleaves", 2.0)
            .with_distance_from("conifers", 2.0),
        ["heath", "rock", "grass"]
            .into_iter()
            .fold(ScatterLayer::new("rocks", "rocks", 9.0), ScatterLayer::with_material)
            .with_slope(0.0, 40.0)
            .with_clearance(3.0)
            .with_align(1.0)
            .with_mask(Mask::noise(40.0, 2).with_ramp(0.45, 0.75))
            .with_distance_from("broadleaves", 3.5)
            .with_distance_from("conifers", 3.5),
        ScatterLayer::border("fences", "fence", "Post,[Rail,Post]+,Gate,[Post,Rail]+,Post")
            .with_material("field"),
    ]
}

fn collection(name: &str) -> Collection {
    Collection::new(name).with_property("shape", "").with_property("color", [0.5; 3])
}

fn prop(name: &str, shape: &str, [width, height, depth]: [f64; 3], color: [u8; 3]) -> Entry {
    let bounds =
        Bounds { min: [-width / 2.0, 0.0, -depth / 2.0], max: [width / 2.0, height, depth / 2.0] };
    let color = color.map(|channel| f64::from(channel) / 255.0);
    Entry::asset(name)
        .with_bounds(bounds)
        .with_property("shape", shape)
        .with_property("color", color)
}
