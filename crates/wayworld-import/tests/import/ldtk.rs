//! LDtk projects.

use serde_json::{Value, json};
use wayworld::ErrorKind;

use crate::assert_refused;
use crate::tiled::rows;
use crate::tiled_meaning::opened;

fn layer(kind: &str, name: &str, side: u32, content: Value) -> Value {
    let mut layer = json!({"__type": kind, "__identifier": name, "__gridSize": side, "layerDefUid": 1,
        "__cWid": 32 / side, "__cHei": 16 / side, "__tilesetDefUid": 9});
    layer.as_object_mut().unwrap().extend(content.as_object().unwrap().clone());
    layer
}

fn entity(class: &str, iid: &str, x: u32, fields: Value) -> Value {
    json!({"__identifier": class, "iid": iid, "px": [x, 16], "__pivot": [0.5, 1], "width": 8, "height": 8,
        "fieldInstances": fields})
}

/// Two levels of 4×2 cells. The second is in a file of its own.
fn files(change: impl FnOnce(&mut Value)) -> [(&'static str, String); 2] {
    let values = [(1, "stone"), (2, "water"), (3, "door")]
        .map(|(value, name)| json!({"value": value, "identifier": name}));
    let to_exit = json!([{"__identifier": "Exit", "__value": {"entityIid": "b"}}]);
    let price = json!([{"__identifier": "cost", "__value": 9}]);
    let entities = [entity("Teleporter_Link", "a", 4, to_exit), entity("Sword", "c", 12, price)];
    let first = json!([
        layer("Entities", "Entities", 8, json!({"entityInstances": entities})),
        layer("AutoLayer", "Wall_shadows", 8, json!({"autoLayerTiles": [{"px": [0, 0], "t": 1}]})),
        layer("IntGrid", "Collisions", 8, json!({"intGridCsv": [0, 1, 2, 3, 0, 0, 0, 1]})),
    ]);
    let second = json!({"pxWid": 32, "pxHei": 16, "layerInstances": [
        layer("Entities", "Entities", 8, json!({"entityInstances": [entity("Spot", "b", 4, json!([]))]})),
        layer("Tiles", "Props", 16, json!({"gridTiles": [{"px": [0, 0], "t": 4}, {"px": [16, 0], "t": 5}]})),
    ]});
    let mut project = json!({"worldLayout": "Free",
        "defs": {
            "layers": [{"__type": "IntGrid", "identifier": "Collisions", "uid": 1, "gridSize": 8, "intGridValues": values}],
            "tilesets": [{"uid": 9, "identifier": "Props", "enumTags": [{"enumValueId": "Solid", "tileIds": [5]}]}]},
        "levels": [
            {"identifier": "Hall", "worldX": 0, "worldY": 0, "pxWid": 32, "pxHei": 16, "layerInstances": first},
            {"identifier": "Yard", "worldX": 32, "worldY": 8, "pxWid": 32, "pxHei": 16, "externalRelPath": "a/Yard.ldtkl"}]});
    change(&mut project);
    [
        ("a.LDtk", format!("\u{feff}{project:#}").replace('\n', "\r\n")),
        ("a/Yard.ldtkl", second.to_string()),
    ]
}

#[test]
fn levels_keep_their_places_and_values_tags_and_entities_their_meanings() {
    let level = opened(&files(|_| {})).unwrap();
    assert_eq!(rows(&*level, [8, 3]), ".#~.    /...#..##/    ..##");
    let info = level.info();
    assert_eq!(
        (info.doors()[0].name(), info.links()[0].name()),
        ("door 3,0", "Teleporter_Link 0,1")
    );
    assert!(info.warnings().is_empty(), "{:?}", info.warnings());
}

#[test]
fn levels_that_share_no_plane_lie_side_by_side() {
    let changes: [fn(&mut Value); 2] = [
        |project| project["worldLayout"] = "LinearVertical".into(),
        |project| {
            (project["levels"][1]["worldDepth"], project["levels"][1]["worldY"]) =
                ((-1).into(), 0.into())
        },
    ];
    for change in changes {
        let level = opened(&files(change)).unwrap();
        assert_eq!(rows(&*level, [9, 2]), ".#~. ..##/...# ..##");
        assert!(level.info().warnings()[0].contains("`Yard`"));
    }
}

#[test]
fn a_bad_project_is_an_error_with_its_place() {
    for (pointer, value, kind, words) in [
        (
            "/levels/0/layerInstances/2/intGridCsv",
            json!([1]),
            ErrorKind::Invalid,
            "\"Hall\": layer \"Collisions\"",
        ),
        ("/levels/0/pxWid", json!(1e18), ErrorKind::Limit, "cells in all"),
        ("/levels/0/pxHei", json!(2_000_000), ErrorKind::Limit, "level \"Hall\": "),
        ("/levels/1/externalRelPath", json!("gone.ldtkl"), ErrorKind::Missing, "gone.ldtkl"),
        ("/defs", json!(1), ErrorKind::Invalid, "not an LDtk project"),
    ] {
        assert_refused(
            opened(&files(|all| *all.pointer_mut(pointer).unwrap() = value)),
            kind,
            words,
        );
    }
}
