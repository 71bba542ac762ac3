//! The server's guards and limits, through its socket.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};
use wayworld::graph::{Door, DoorState, Volume};
use wayworld::search::Walker;
use wayworld::world::Phase;
use wayworld::{World, bake::BakeSettings, terrain::TileMap};
use wayworld_viewer::{Viewer, ViewerSettings};

type Socket = WebSocket<TcpStream>;

struct Game {
    world: World,
    viewer: Viewer,
}

fn world(rows: &[&str]) -> World {
    let level = TileMap::from_rows(rows).unwrap();
    World::builder_for(level, &BakeSettings::default()).with_all_loaded().build().unwrap()
}

impl Game {
    fn new() -> Self {
        Self::listening_on(Ipv4Addr::LOCALHOST)
    }

    fn listening_on(ip: Ipv4Addr) -> Self {
        let settings = ViewerSettings::default().with_ip(ip.into()).with_port(0);
        let viewer = Viewer::start(&settings).unwrap();
        Self { world: world(&["...#...", ".......", "...#..."]), viewer }
    }

    fn get(&self, path: &str, host: &str) -> String {
        let (mut stream, mut answer) =
            (TcpStream::connect(self.viewer.address()).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..12].to_owned()
    }

    fn loopback_address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.viewer.address().port()).into()
    }

    fn connect_from(&self, origin: Option<&str>, query: &str) -> Option<Socket> {
        let address = self.loopback_address();
        let mut request = format!("ws://{address}/socket{query}").into_client_request().unwrap();
        origin.map(|origin| request.headers_mut().insert("origin", origin.parse().unwrap()));
        let (socket, _) =
            tungstenite::client(request, TcpStream::connect(address).unwrap()).ok()?;
        socket.get_ref().set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        Some(socket)
    }

    fn connect(&self) -> Socket {
        self.connect_with("")
    }

    fn connect_with(&self, query: &str) -> Socket {
        self.connect_from(Some(&format!("http://{}", self.loopback_address())), query).unwrap()
    }

    fn tick_until<T>(&mut self, mut found: impl FnMut(&World) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            self.viewer.tick(&mut self.world);
            if let Some(found) = found(&self.world) {
                return found;
            }
            assert!(started.elapsed() < Duration::from_secs(20), "it never happened");
            std::thread::yield_now();
        }
    }

    /// Reads frames until one has this key.
    fn wait_for(&mut self, socket: &mut Socket, key: &str) -> Value {
        self.tick_until(|_| {
            let bytes = socket.read().ok()?.into_data();
            send(socket, json!({ "type": "read" }));
            let length = u32::from_le_bytes(*bytes.first_chunk()?) as usize;
            serde_json::from_slice::<Value>(&bytes[4..][..length]).unwrap().get(key).cloned()
        })
    }

    fn close_reason(&mut self, socket: &mut Socket) -> String {
        self.tick_until(|_| match socket.read() {
            Ok(Message::Close(frame)) => Some(frame.unwrap().reason.to_string()),
            _ => None,
        })
    }
}

fn send(socket: &mut Socket, request: Value) {
    socket.send(Message::text(request.to_string())).unwrap();
}

fn look() -> Value {
    json!({ "type": "look", "eye": [3, 9, 9], "focus": [3, 0, 1], "fov": 60, "aspect": 1, "radius": 2, "frozen": false })
}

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
fn a_door_is_placed_from_wall_to_wall() {
    let mut game = Game::new();
    let mut socket = game.connect();
    send(&mut socket, look());
    send(&mut socket, json!({ "type": "place_door", "at": [1.5, 0, 1.5], "along_x": true }));
    let door = loop {
        if let Some(door) = game.wait_for(&mut socket, "doors").get(0) {
            break door.clone();
        }
    };
    let corners = ["min", "max"].map(|end| [0, 2].map(|axis| door[end][axis].as_f64().unwrap()));
    assert_eq!(corners, [[1.5, 0.5], [1.5, 2.5]]);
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
    let mut far_look = look();
    far_look["focus"] = json!(far);
    for request in [
        far_look,
        json!({ "type": "jump", "to": [1e300, -1e300] }),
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

#[test]
fn overlays_see_doors_islands_and_portals() {
    let (mut world, mut phases) = (world(&["..#..", ".....", "..#.."]), Vec::new());
    world.add_door(Door::at([2, 0, 1]).with_state(DoorState::Closed)).unwrap();
    world.tick_in_phases(|phase| phases.push(phase));
    assert_eq!((phases.len(), phases[0], phases[5]), (6, Phase::Commands, Phase::Bridge));

    let (row, mut nodes, mut gates) = (Volume::new([0, 0, 1], [4, 0, 1]), Vec::new(), Vec::new());
    world.view().inspect_nodes(Walker::default(), row, &mut nodes).unwrap();
    assert_eq!(nodes[0].island, nodes[1].island);
    assert_ne!(nodes[1].island, nodes[3].island);
    assert_eq!(nodes[1].exits ^ nodes[1].open_exits, 1, "only the step into the door is closed");
    world.view().inspect_portals(Walker::default(), row, &mut gates).unwrap();
    assert!(gates.contains(&[[1, 0, 1].into(), [2, 0, 1].into()]));
    let wide = Volume::new([0; 3], [512, 0, 0]);
    assert!(world.view().inspect_nodes(Walker::default(), wide, &mut nodes).is_err());
}
