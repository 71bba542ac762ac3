//! The server's guards and limits.

use std::net::Ipv4Addr;

use serde_json::json;
use tungstenite::Message;
use wayworld::graph::Obstacle;

use crate::game::{Game, look, overlays, send};

#[test]
fn it_serves_only_its_own_files_under_its_own_name() {
    let game = Game::new();
    assert!(game.viewer.address().ip().is_loopback());
    let served = if wayworld_viewer::page_error().is_none() { "200" } else { "503" };
    for path in ["/", "/viewer.js", "/viewer.css"] {
        assert_eq!(game.get(path, "localhost"), served);
        assert_eq!(game.get(path, "other.test"), "403");
    }
    for path in ["/Cargo.toml", "/../Cargo.toml", "/%2e%2e/package.json"] {
        assert_eq!(game.get(path, "localhost"), "404");
    }
    for origin in [None, Some("null"), Some("http://other.test"), Some("http://127.0.0.1")] {
        assert!(game.connect_from(origin, "").is_none(), "{origin:?}");
    }
}

#[test]
fn beyond_loopback_only_a_page_with_the_token_sees_or_changes_the_world() {
    let local = Game::new();
    assert_eq!(local.viewer.url(), format!("http://{}/", local.loopback_address()));

    let [mut game, other] = [Ipv4Addr::UNSPECIFIED; 2].map(Game::listening_on);
    let token_of = |game: &Game| game.viewer.url().split_once("/?token=").unwrap().1.to_owned();
    let (token, add) = (token_of(&game), json!({ "type": "add", "at": [1, 0, 1], "count": 1 }));
    assert!(token.len() == 32 && !format!("{:?}", game.viewer).contains(&token));
    let wrong = ["", &token[..31], &format!("{token}0"), &token_of(&other)];
    for query in wrong.map(|token| format!("?token={token}")).into_iter().chain([String::new()]) {
        let mut socket = game.connect_with(&query);
        send(&mut socket, add.clone());
        let first = game.tick_until(|_| socket.read().ok());
        assert!(first.is_close() && first.to_text().unwrap().contains("token"), "{query}");
    }
    assert_eq!(game.world.crowd().stats().agents, 0);

    let mut socket = game.connect_with(&format!("?reach=4&token={token}&plain"));
    game.wait_for(&mut socket, "hello");
    send(&mut socket, add);
    game.tick_until(|world| (world.crowd().stats().agents == 1).then_some(()));
}

#[test]
fn a_tab_past_a_limit_is_told_why() {
    let mut game = Game::new();
    let read = json!({ "type": "read" }).to_string();
    for (text, count, reason) in [
        ("x".repeat(5000), 1, "too long"),
        ("{}".into(), 1, "bad message"),
        (read, 2000, "too many"),
    ] {
        let mut socket = game.connect();
        (0..count).for_each(|_| socket.write(Message::text(&text)).unwrap());
        socket.flush().unwrap();
        let given = game.close_reason(&mut socket);
        assert!(given.contains(reason), "{given}");
    }
    let mut game = Game::new();
    let mut tabs = Vec::from_iter((0..8).map(|_| game.connect()));
    tabs.iter_mut().for_each(|tab| _ = game.wait_for(tab, "delta"));
    assert!(game.close_reason(&mut game.connect()).contains("8 tabs"));
}

#[test]
fn a_tab_that_stops_reading_is_sent_no_more_and_one_that_goes_leaves_nothing() {
    let mut game = Game::new();
    let (mut socket, mut frames) = (game.connect(), 0);
    send(&mut socket, look());
    game.tick_until(|_| {
        frames += socket.read().iter().count();
        (frames == 8).then_some(())
    });
    for _ in 0..30 {
        game.viewer.tick(&mut game.world);
        assert!(socket.read().is_err());
    }
    send(&mut socket, json!({ "type": "read" }));
    game.wait_for(&mut socket, "delta");
    assert_eq!(game.world.watchers().count(), 1);
    drop(socket);
    game.tick_until(|world| (world.watchers().count() == 0).then_some(()));
}

#[test]
fn requests_out_of_range_are_answered_with_a_notice() {
    let mut game = Game::new();
    let (mut socket, far) = (game.connect(), [1e300, -1e300, 1e300]);
    let crate_id = game.world.add_obstacle(Obstacle::cuboid([0.5; 3])).unwrap();
    // These are of no effect, or come to the level's edge.
    send(&mut socket, json!({ "type": "hover_door", "at": far, "along_x": true }));
    send(&mut socket, json!({ "type": "select", "agent": u64::MAX }));
    send(&mut socket, json!({ "type": "jump", "to": [1e300, -1e300] }));
    assert_eq!(game.wait_for(&mut socket, "landing")["at"], json!([6.5, 0.0, 0.5]));
    let mut far_look = look();
    far_look["focus"] = json!(far);
    for request in [
        far_look,
        json!({ "type": "door", "click": { "at": far, "along_x": true }, "removes": false }),
        json!({ "type": "add_obstacle", "at": far }),
        json!({ "type": "move_obstacle", "id": crate_id, "to": far }),
        json!({ "type": "overlays", "wanted": overlays(), "body": "nobody" }),
        json!({ "type": "bake", "body": { "radius": 1 } }),
        json!({ "type": "route", "ends": [far, far] }),
        json!({ "type": "add", "at": far, "count": 65_535 }),
        json!({ "type": "move", "to": far }),
        json!({ "type": "edit", "corners": [far, far], "material": 1 }),
        json!({ "type": "edit", "corners": [[0, 0, 0], [999, 0, 0]], "material": 1 }),
        json!({ "type": "edit", "corners": [[0, 0, 0], [0, 0, 0]], "material": 999 }),
    ] {
        send(&mut socket, request);
        assert!(game.wait_for(&mut socket, "notices")[0].is_string());
    }
}
