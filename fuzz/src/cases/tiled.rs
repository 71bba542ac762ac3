//! A Tiled map in XML or JSON, and the tileset and template that it may name; or an LDtk project.

use base64::prelude::{BASE64_STANDARD, Engine};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use wayworld::Result;
use wayworld_import::ImportOptions;

use crate::{Example, level, scratch};

pub const SMALL: &str = r#"<map width="2" height="1" tilewidth="8" tileheight="8">
<tileset firstgid="1" name="outdoor"/>
<layer name="walls" width="2" height="1"><data><tile gid="55"/><tile/></data></layer>
</map>"#;
const OBJECTS: &str = r#"<tileset firstgid="1" source="set.tsx"/>
<group name="things" offsetx="2" offsety="-1"><objectgroup name="shapes">
<object id="1" class="wall" x="4" y="4" width="20" height="3" rotation="30"/>
<object id="2" class="water" x="20" y="9" width="24" height="16"><ellipse/></object>
<object id="3" type="collider" x="0" y="30"><polygon points="0,0 20,2 9,14"/></object>
<object id="4" class="ladder" x="8" y="8"><polyline points="0,0 32,32"/></object>
<object id="5" class="teleport" x="8" y="24"><point/><properties>
<property name="target" value="1"/>
<property name="one_way" value="true"/>
<property name="cost" value="2"/>
</properties></object>
<object id="6" template="door.tx" x="16" y="16"/>
<object id="7" gid="2147483650" x="30" y="40" width="16" height="24" rotation="90"/>
<object id="8" x="1" y="1"><text>Hello</text></object>
</objectgroup></group>
</map>"#;
const TILESET: &str = r#"<tileset name="set" tilewidth="16" tileheight="16" objectalignment="center" tilerendersize="grid">
<tileoffset x="1" y="2"/>
<grid orientation="isometric" width="16" height="8"/>
<tile id="1"><image width="16" height="32"/><objectgroup>
<object x="2" y="2" width="12" height="20"/>
</objectgroup></tile>
<tile id="2" class="door"/>
<tile id="3"><properties>
<property name="cost" value="2.5"/>
<property name="walkable" value="true"/>
</properties></tile>
</tileset>"#;
const TEMPLATE: &str = r#"<template>
<object name="gate" class="door" width="16" height="16"><properties>
<property name="state" value="locked"/>
<property name="key">brass</property>
</properties></object>
</template>"#;

const JSON: &str = r#"{"type": "map", "orientation": "oblique", "skewx": 4, "infinite": false,
"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16,
"tilesets": [{"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tileoffset": {"x": 1, "y": 0},
  "grid": {"orientation": "isometric", "width": 16, "height": 8},
  "tiles": [{"id": 1, "type": "wall", "imagewidth": 8, "imageheight": 8,
    "objectgroup": {"objects": [{"x": 1, "y": 1, "width": 6, "height": 4, "capsule": true}]}}]},
  {"firstgid": 9, "tiles": {"0": {}}, "tileproperties": {"0": {"cost": 4}}}],
"layers": [{"type": "group", "offsetx": 16, "offsety": 3, "layers": [
  {"type": "tilelayer", "name": "a", "width": 2, "height": 2, "data": [1, 2, 9, 1]},
  {"type": "tilelayer", "encoding": "base64", "chunks": [{"x": 0, "y": 0, "width": 1, "height": 1, "data": "AQAAAA=="}]},
  {"type": "objectgroup", "objects": [{"id": 1, "x": 1, "y": 2, "polygon": [{"x": 0, "y": 0}, {"x": 9, "y": 3}],
    "properties": [{"name": "collides", "value": true}]}]}]}]}"#;
const LDTK: &str = r#"{"worldLayout": "Free", "worlds": [],
"defs": {"layers": [{"__type": "IntGrid", "identifier": "Walls", "uid": 1, "gridSize": 8,
    "intGridValues": [{"value": 1, "identifier": "stone"}, {"value": 2, "identifier": "door"}]}],
  "tilesets": [{"uid": 2, "identifier": "Props", "enumTags": [{"enumValueId": "Solid", "tileIds": [5]}]}]},
"levels": [{"identifier": "B", "worldX": 0, "worldY": 0, "worldDepth": 1, "pxWid": 8, "pxHei": 8, "layerInstances": []},
  {"identifier": "A", "worldX": 8, "worldY": -8, "worldDepth": 0, "pxWid": 24, "pxHei": 16, "layerInstances": [
    {"__type": "Entities", "__identifier": "Things", "__pxTotalOffsetX": 0, "entityInstances": [
      {"__identifier": "Teleport", "iid": "a", "px": [4, 8], "__pivot": [0.5, 1], "width": 8, "height": 8,
        "fieldInstances": [{"__identifier": "to", "__value": {"entityIid": "a"}}]}]},
    {"__type": "Tiles", "__identifier": "Props", "__gridSize": 16, "__cWid": 2, "__cHei": 1, "__tilesetDefUid": 2,
      "gridTiles": [{"px": [16, 0], "t": 5}]},
    {"__type": "IntGrid", "__identifier": "Walls", "__gridSize": 8, "__cWid": 3, "__cHei": 2, "layerDefUid": 1,
      "__pxTotalOffsetY": 0, "intGridCsv": [0, 1, 0, 0, 2, 0]}]}]}"#;

pub fn examples() -> Vec<Example> {
    let ids = [1_u32, 1, 2, 1, 0, 3, 4, 1, 0xa000_0002];
    let bytes = ids.map(u32::to_le_bytes).concat();
    let packed = |name: &str, bytes: &[u8]| {
        format!(r#"encoding="base64" compression="{name}">{}"#, BASE64_STANDARD.encode(bytes))
    };
    let csv = ids.map(|id| id.to_string()).join(",");
    let chunk = format!(r#"encoding="csv"><chunk x="-1" y="0" width="3" height="3">{csv}</chunk>"#);
    let zstd = compress_to_vec(&bytes[..], CompressionLevel::Fastest);
    let maps = [
        (r#""orthogonal" infinite="1""#, chunk.clone()),
        (r#""hexagonal" staggeraxis="y" staggerindex="even" infinite="1""#, chunk),
        (r#""isometric""#, packed("zlib", &super::heightmap::zlib(&bytes))),
        (r#""staggered" staggeraxis="x" staggerindex="odd""#, packed("", &bytes)),
        (r#""hexagonal" staggeraxis="x" hexsidelength="8""#, packed("zstd", &zstd)),
    ];
    let example = |(orientation, data)| {
        format!(
            "<?xml version=\"1.0\"?>\n\
             <map orientation={orientation} width=\"3\" height=\"3\" tilewidth=\"16\" tileheight=\"16\">\n\
             <layer name=\"ground\" width=\"3\" height=\"3\"><data {data}</data></layer>\n\
             {OBJECTS}\x0c{TILESET}\x0c{TEMPLATE}"
        )
    };
    let maps = maps.map(example).into_iter().chain([SMALL.into(), JSON.into()]);
    maps.map(|text| (0, text.into())).chain([(1, LDTK.into())]).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let [map, tileset, template] = scratch::parts(body);
    scratch::file("set.tsx", tileset);
    scratch::file("door.tx", template);
    let path = scratch::file(if variant.is_multiple_of(2) { "map.tmx" } else { "map.ldtk" }, map);
    level::exercise(&wayworld_import::open(path, &ImportOptions::default())?)
}
