//! What Tiled means by properties, classes, offsets and shapes, in XML and in JSON.

use std::sync::Arc;

use serde_json::json;
use wayworld::ErrorKind;
use wayworld::terrain::Terrain;
use wayworld_import::{ImportOptions, open};

use crate::assert_refused;
use crate::tiled::{FLAT, drawn, layer, map, read, rows, tiles};

/// From `name=value name=value`.
fn properties(list: &str) -> String {
    let pairs = list.split_whitespace().filter_map(|pair| pair.split_once('='));
    let all = pairs.map(|(name, value)| format!("<property name='{name}' value='{value}'/>"));
    format!("<properties>{}</properties>", String::from_iter(all))
}

/// Writes the files, and opens the first.
pub(crate) fn opened(files: &[(&str, String)]) -> wayworld::Result<Arc<dyn Terrain>> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    open(folder.path().join(files[0].0), &ImportOptions::default())
}

#[test]
fn a_tiles_properties_mean_the_same_in_any_order() {
    for (own, expected, warning) in [
        ("collides=true solid=false", '#', ""),
        ("walkable=false wall=false", '#', ""),
        ("walkable=true obstacle=true", '#', ""),
        ("solid=false water=false road=no", '.', ""),
        ("collision=half", '#', ""),
        ("collision=none water=deep", '~', ""),
        ("cost=900 move_cost=4", '4', ""),
        ("cost=900", '0', "taken as 250"),
        ("cost=0", '.', "taken as 1"),
        ("cost=1,5", '.', "`cost` is ignored where it is `1,5`"),
        ("walkable=sometimes", '.', "`walkable` is ignored"),
    ] {
        for own in [own.into(), Vec::from_iter(own.rsplit(' ')).join(" ")] {
            let set = format!(
                "<tileset firstgid='20'><tile id='0'>{}</tile></tileset>",
                properties(&own)
            );
            let level = read(&map(FLAT, [2, 1], &(set + &layer("a", [2, 1], "20,2"))), "").unwrap();
            let warnings = level.info().warnings().join("; ");
            assert_eq!(tiles(&level)[&[0, 0]], expected, "{own}");
            assert!(
                warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
                "{warnings}"
            );
        }
    }
}

#[test]
fn an_instance_overrides_its_template_its_tile_and_its_class() {
    let members = [json!({"name": "Collides", "value": true}), json!({"name": "cost", "value": 7})];
    let project = |folder| json!({"folders": [folder], "propertyTypes": [{"name": "Rock", "members": members}]});
    for (template, instance, own, expected) in [
        ("collides=true", "", "", '#'),
        ("collides=true", "", "collides=false", '.'),
        ("collides=true", "", "solid=false", '#'),
        ("collides=true solid=true", "", "collides=false", '#'),
        ("water=true", "", "water=false", '.'),
        ("cost=2", "", "cost=5", '5'),
        ("", "class='Rock'", "", '#'),
        ("collides=false", "class='Rock'", "", '7'),
        ("", "class='wall'", "collides=false", '.'),
        ("", "gid='2' y='16'", "", '#'),
        ("", "gid='2' y='16'", "collides=false", '.'),
    ] {
        let object = format!("<object template='a.tx' {instance}>{}</object>", properties(own));
        let body = format!("{}<objectgroup>{object}</objectgroup>", layer("a", [1, 1], "1"));
        let template = format!(
            "<template><object width='16' height='16'>{}</object></template>",
            properties(template)
        );
        let level = opened(&[
            ("maps/a.tmx", map(FLAT, [1, 1], &body)),
            ("maps/a.tx", template),
            ("another.tiled-project", json!({"folders": ["elsewhere"]}).to_string()),
            ("game.tiled-project", project("maps").to_string()),
        ]);
        assert_eq!(tiles(&*level.unwrap())[&[0, 0]], expected, "{instance} {own}");
    }
}

#[test]
fn a_price_is_no_cost_of_the_ground() {
    let square = "width='16' height='16'";
    for (layer_name, object, own, expected) in [
        ("Areas", square.to_owned(), "cost=5", "5"),
        ("Areas", format!("{square} class='Mud'"), "cost=5", "5"),
        ("Areas", format!("{square} class='ShopItem'"), "cost=5", "."),
        ("Pickups", square.into(), "cost=5", "."),
        ("Areas", "x='8' y='8'".into(), "cost=5", "."),
        ("Areas", "gid='1' y='16'".into(), "cost=5", "."),
        ("Pickups", "gid='1' y='16'".into(), "move_cost=5", "5"),
    ] {
        let objects = format!(
            "<objectgroup name='{layer_name}'><object {object}>{}</object></objectgroup>",
            properties(own)
        );
        assert_eq!(drawn([1, 1], &(layer("a", [1, 1], "1") + &objects), ""), expected, "{object}");
    }
}

#[test]
fn a_group_moves_its_tiles_and_its_objects_alike() {
    let house = layer("Walls", [6, 1], "1,1,1,0,0,0")
        + "<objectgroup><object class='door' x='16' width='16' height='16'/></objectgroup>";
    for (offset, expected) in [(32, "..#.#."), (24, "..#.#."), (23, ".#.#.."), (-16, ".#....")] {
        let body = format!(
            "{}<group offsetx='{offset}'>{house}</group>",
            layer("a", [6, 1], "1,1,1,1,1,1")
        );
        assert_eq!(drawn([6, 1], &body, ""), expected, "{offset}");
    }
    let beyond = format!("<group offsety='16'>{}</group>", layer("a", [2, 1], "1,2"));
    assert_eq!(rows(&read(&map(FLAT, [2, 1], &beyond), "").unwrap(), [2, 2]), "  /.#");
}

#[test]
fn a_capsule_has_round_ends() {
    let body = "<objectgroup name='walls'><object width='160' height='128'><capsule/></object></objectgroup>";
    let level = read(&map(FLAT, [10, 8], body), "").unwrap();
    for ([x, y], symbol) in tiles(&level) {
        let [x, y] = [x, y].map(|v| f64::from(v) + 0.5);
        let from_spine = (x - x.clamp(4.0, 6.0)).hypot(y - 4.0);
        assert_eq!(symbol == '#', from_spine < 4.0, "{x}, {y}");
    }
}

#[test]
fn shapes_on_an_isometric_grid_follow_its_axes() {
    // The shape covers its own cell and the one before it on the X axis.
    let set = "<tileset firstgid='20' tilewidth='32' tileheight='80'><grid orientation='isometric' width='32' height='16'/>
        <tile id='0'><objectgroup><object x='-15' y='1' width='30' height='14'/></objectgroup></tile></tileset>";
    for (id, expected) in [(20_u32, ".../##./..."), (20 | 1 << 31, ".#./.#./...")] {
        let body = set.to_owned() + &layer("a", [3, 3], &format!("1,1,1,1,{id},1,1,1,1"));
        let text = map("orientation='isometric' tilewidth='32' tileheight='16'", [3, 3], &body);
        assert_eq!(rows(&read(&text, "").unwrap(), [3, 3]), expected);
    }
}

#[test]
fn json_maps_tilesets_and_templates_are_read() {
    let collides = json!([{"name": "collides", "type": "bool", "value": true}]);
    let fence =
        json!({"objects": [{"x": 0, "y": 0, "polyline": [{"x": 1, "y": 8}, {"x": 15, "y": 8}]}]});
    let set = json!({"type": "tileset", "tilewidth": 16, "tileheight": 16, "tiles": [
        {"id": 1, "properties": collides}, {"id": 2, "type": "water"}, {"id": 3, "objectgroup": fence}]});
    let template = json!({"type": "template", "object": {"type": "door", "width": 16, "height": 16,
        "properties": [{"name": "key", "value": "<&\"]]>"}]}});
    let objects = json!([
        {"id": 1, "name": "gate", "template": "door.tj", "x": 16, "y": 16},
        {"id": 2, "x": 32, "y": 16, "width": 16, "height": 16, "ellipse": true, "properties": collides},
        {"id": 3, "x": 48, "y": 16, "width": 16, "height": 16, "text": {"text": "a"}, "properties": collides},
    ]);
    let mut map = json!({"type": "map", "orientation": "orthogonal", "infinite": false,
        "width": 5, "height": 2, "tilewidth": 16, "tileheight": 16,
        "tilesets": [{"firstgid": 1, "source": "set.tsj"},
            {"firstgid": 9, "tiles": {"0": {}}, "tileproperties": {"0": {"cost": 4}}}],
        "layers": [
            {"type": "tilelayer", "name": "Ground", "width": 5, "height": 2, "data": [1, 2, 3, 4, 9, 1, 1, 1, 1, 1]},
            {"type": "imagelayer", "name": "Walls"},
            {"type": "group", "name": "Things", "layers": [{"type": "objectgroup", "objects": objects},
                {"type": "tilelayer", "name": "Walls", "encoding": "base64", "compression": "",
                    "chunks": [{"x": 4, "y": 1, "width": 1, "height": 1, "data": "AQAAAA=="}]}]}]});
    let open = |name, map: &serde_json::Value| {
        let saved = format!("\u{feff}\n{map:#}").replace('\n', "\r\n");
        opened(&[(name, saved), ("set.tsj", set.to_string()), ("door.tj", template.to_string())])
    };
    for name in ["a.tmj", "a.JSON"] {
        let level = open(name, &map).unwrap();
        assert_eq!(rows(&*level, [5, 2]), ".#~#4/..#.#");
        assert_eq!(level.info().keys(), ["<&\"]]>"]);
    }
    map["layers"][0]["data"] = json!([1]);
    assert_refused(
        open("a.tmj", &map),
        ErrorKind::Invalid,
        "a.tmj: layer `Ground`: there are 1 tiles",
    );
    assert_refused(open("a.tmj", &set), ErrorKind::Invalid, "expected a Tiled <map>");
    assert_refused(read("{\n\n[", ""), ErrorKind::Invalid, "line 3");
}
