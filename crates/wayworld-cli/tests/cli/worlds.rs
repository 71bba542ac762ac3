//! `info` and `check`, on folders and over HTTP.

use std::fs;

use serde_json::json;

use crate::server::{Reply, Server};
use crate::{Desk, YARD};

#[test]
fn a_level_and_its_pack_are_described_alike() {
    let desk = Desk::new();
    let info = desk.json("info yard.txt --lattice hex", 0);
    let expected = [json!("hex"), json!(YARD.matches('.').count()), json!(1)];
    assert_eq!(["lattice", "nodes", "regions"].map(|key| info[key].clone()), expected);
    desk.run("bake yard.txt --lattice hex -o pack", 0);
    assert_eq!(desk.json("info pack", 0), info);
    assert_eq!(desk.json("info pack/manifest.json", 0), info);
    assert!(desk.run("info pack", 0)[0].contains("19 nodes"));
}

#[test]
fn a_level_of_walls_has_no_nodes() {
    let desk = Desk::new();
    desk.write("walls.txt", "##\n##\n");
    let info = desk.json("info walls.txt", 0);
    assert_eq!([&info["nodes"], &info["regions"]], [0, 0]);
    assert!(info["warnings"].to_string().contains("no nodes"));
    let route = desk.json("route walls.txt --from 0,0 --to 1,1", 1);
    assert_eq!(
        (&route["status"], &route["warnings"]),
        (&json!("start_blocked"), &info["warnings"])
    );
}

#[test]
fn check_names_every_damaged_file() {
    let desk = Desk::new();
    desk.write("road.txt", ".".repeat(1100));
    desk.run("bake road.txt -o pack", 0);
    assert_eq!(desk.json("check pack", 0)["damaged"], json!([]));

    let mut files = desk.files("pack");
    files.remove("manifest.json");
    let mut damaged = Vec::new();
    for (index, (name, mut bytes)) in files.clone().into_iter().take(3).enumerate() {
        let (path, middle) = (desk.path("pack").join(&name), bytes.len() / 2);
        bytes[middle] ^= 1;
        match index {
            0 => fs::write(path, &bytes).unwrap(),
            1 => fs::write(path, &bytes[..middle]).unwrap(),
            _ => fs::remove_file(path).unwrap(),
        }
        damaged.push(name);
    }
    let [_, errors] = desk.run("check pack", 2);
    assert!(files.len() > damaged.len());
    assert!(files.keys().all(|name| errors.contains(name) == damaged.contains(name)), "{errors}");
    assert_eq!(desk.json("check pack", 2)["damaged"].as_array().unwrap().len(), 3);
    desk.assert_refused("route pack --from 0,0 --to 1099,0", "pack/r0_0");

    desk.write("pack/manifest.json", "{");
    desk.assert_refused("check pack", "manifest.json: it is damaged");
}

#[test]
fn a_world_may_be_a_url() {
    let desk = Desk::new();
    desk.run("bake yard.txt -o pack", 0);
    let server = Server::start(desk.store("pack"));
    let url = server.url();
    assert_eq!(desk.json(&format!("info {url}"), 0)["nodes"], desk.json("info pack", 0)["nodes"]);
    let read = Vec::from_iter(server.take_requests().into_iter().map(|request| request.file));
    assert_eq!(read, ["manifest.json"]);
    assert_eq!(desk.json(&format!("info {url} --islands"), 0), desk.json("info pack", 0));

    server.script([Reply::Drop, Reply::Whole, Reply::Status(503)]);
    let route = |world: &str| desk.json(&format!("route {world} --from 0,0 --to 5,0"), 0);
    assert_eq!(route(&url), route("pack"));
    desk.run(&format!("check {url}"), 0);

    server.reply_with(|name| if name == "manifest.json" { Reply::Whole } else { Reply::FlipBit });
    assert!(desk.run(&format!("check {url}"), 2)[1].contains(&format!("{url}/r0_0_0.")));
    desk.assert_refused(&format!("info {url}/other"), "manifest.json: no such file");
}
