//! Tiled's JSON maps, tilesets and templates, written out as the XML that holds the same.
//!
//! The two formats have the same fields under nearly the same names, so one reader serves both.
//! This is ours because the `tiled` crate reads no JSON.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::{Value, json};
use wayworld::Result;

use crate::input::{check_memory, invalid};

/// A root attribute that marks XML converted from JSON, so that errors give no line numbers.
pub(super) const FROM_JSON: &str = "from-json";

pub(crate) fn parse(text: &str) -> Result<Value> {
    let count = |mark: u8| text.bytes().filter(|&byte| byte == mark).count();
    // Lists double as they grow, an object takes a node of a B-tree, and the XML is one more copy.
    let sizes =
        [(count(b',') + count(b'['), 64), (count(b'{'), 640), (count(b':'), 96), (text.len(), 4)];
    check_memory(
        sizes
            .map(|(count, bytes)| count.saturating_mul(bytes))
            .into_iter()
            .fold(0, usize::saturating_add),
    )?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| invalid(format!("not sound JSON: {error}")))
}

/// The items of a JSON array. Any other value has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn scalar(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Bool(flag) => Some(if *flag { "1" } else { "0" }.into()),
        Value::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// Converts a document. `tag` is the root element's name if the JSON has no `type` that gives one.
pub(super) fn to_xml(root: &Value, tag: &str) -> String {
    let stated = root["type"].as_str().filter(|it| ["map", "tileset", "template"].contains(it));
    let (tag, mut xml) = (stated.unwrap_or(tag), String::new());
    element(&mut xml, tag, root);
    xml.insert_str(1 + tag.len(), &format!(" {FROM_JSON}='1'"));
    xml
}

fn element(xml: &mut String, tag: &str, value: &Value) {
    start_tag(xml, tag, value);
    let members = value.as_object().into_iter().flatten();
    members.for_each(|(key, member)| children(xml, value, key, member));
    if tag == "layer" {
        let encoding = value["encoding"].as_str().unwrap_or("csv");
        start_tag(
            xml,
            "data",
            &json!({ "encoding": encoding, "compression": value["compression"] }),
        );
        items(&value["chunks"]).iter().for_each(|chunk| element(xml, "chunk", chunk));
    }
    let ids = &value["data"];
    xml.push_str(&escaped(ids.as_str().unwrap_or_default()));
    items(ids).iter().for_each(|id| _ = write!(xml, "{},", id.as_f64().unwrap_or(f64::NAN)));
    _ = write!(xml, "{}</{tag}>", if tag == "layer" { "</data>" } else { "" });
}

fn start_tag(xml: &mut String, tag: &str, value: &Value) {
    _ = write!(xml, "<{tag}");
    for (key, member) in value.as_object().into_iter().flatten() {
        let is_attribute = match key.as_str() {
            // Only these have a class as their `type`.
            "type" => matches!(tag, "object" | "tile"),
            "" | "data" | "xmlns" => false,
            _ => key.bytes().all(|byte| byte.is_ascii_lowercase()),
        };
        if let Some(text) = scalar(member).filter(|_| is_attribute) {
            _ = write!(xml, " {key}=\"{}\"", escaped(&text));
        }
    }
    xml.push('>');
}

/// Writes the elements that one member of `owner` stands for.
fn children(xml: &mut String, owner: &Value, key: &str, member: &Value) {
    match (key, member) {
        ("layers", Value::Array(layers)) => {
            for layer in layers {
                match layer["type"].as_str() {
                    Some("tilelayer") => element(xml, "layer", layer),
                    Some(tag @ ("objectgroup" | "group")) => element(xml, tag, layer),
                    _ => {}
                }
            }
        }
        ("tilesets" | "tiles" | "objects", Value::Array(all)) => {
            all.iter().for_each(|item| element(xml, &key[..key.len() - 1], item));
        }
        (
            "objectgroup" | "grid" | "tileoffset" | "tileset" | "object" | "text",
            Value::Object(_),
        )
        | ("ellipse" | "capsule" | "point", Value::Bool(true)) => element(xml, key, member),
        ("polygon" | "polyline", Value::Array(points)) => {
            let points = Vec::from_iter(points.iter().map(|at| format!("{},{}", at["x"], at["y"])));
            element(xml, key, &json!({ "points": points.join(" ") }));
        }
        ("imagewidth", _) => {
            element(xml, "image", &json!({ "width": member, "height": owner["imageheight"] }));
        }
        ("properties", _) => {
            xml.push_str("<properties>");
            // Before Tiled 1.2 these were keyed by name, and tiles by id.
            let keyed = member.as_object().into_iter().flatten();
            let keyed =
                Vec::from_iter(keyed.map(|(name, it)| json!({ "name": name, "value": it })));
            items(member).iter().chain(&keyed).for_each(|it| element(xml, "property", it));
            xml.push_str("</properties>");
        }
        ("tiles" | "tileproperties", Value::Object(by_id)) => {
            for id in by_id.keys().filter(|id| key == "tiles" || owner["tiles"].get(id).is_none()) {
                let mut tile = owner["tiles"][id].as_object().cloned().unwrap_or_default();
                tile.insert("properties".into(), owner["tileproperties"][id].clone());
                tile.insert("id".into(), id.as_str().into());
                element(xml, "tile", &tile.into());
            }
        }
        _ => {}
    }
}

fn escaped(text: &str) -> String {
    let is_illegal = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace(is_illegal, " ")
}
