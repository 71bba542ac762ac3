//! A game with a viewer, and sockets to that.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};
use wayworld::{World, bake::BakeSettings, terrain::TileMap};
use wayworld_viewer::{Viewer, ViewerSettings};

pub(crate) type Socket = WebSocket<TcpStream>;

pub(crate) struct Game {
    pub(crate) world: World,
    pub(crate) viewer: Viewer,
}

pub(crate) fn world(rows: &[&str]) -> World {
    let level = TileMap::from_rows(rows).unwrap();
    World::builder_for(level, &BakeSettings::default()).with_all_loaded().build().unwrap()
}

impl Game {
    pub(crate) fn new() -> Self {
        Self::listening_on(Ipv4Addr::LOCALHOST)
    }

    pub(crate) fn listening_on(ip: Ipv4Addr) -> Self {
        let settings = ViewerSettings::default().with_ip(ip.into()).with_port(0);
        let viewer = Viewer::start(&settings).unwrap();
        Self { world: world(&["...#...", ".......", "...#..."]), viewer }
    }

    /// Shows a world to a tab that looks at its origin.
    pub(crate) fn showing(world: World) -> (Self, Socket) {
        let game = Self { world, ..Self::new() };
        let mut socket = game.connect();
        send(&mut socket, look());
        (game, socket)
    }

    pub(crate) fn get(&self, path: &str, host: &str) -> String {
        let (mut stream, mut answer) =
            (TcpStream::connect(self.viewer.address()).unwrap(), String::new());
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer[9..12].to_owned()
    }

    pub(crate) fn loopback_address(&self) -> SocketAddr {
        (Ipv4Addr::LOCALHOST, self.viewer.address().port()).into()
    }

    pub(crate) fn connect_from(&self, origin: Option<&str>, query: &str) -> Option<Socket> {
        let address = self.loopback_address();
        let mut request = format!("ws://{address}/socket{query}").into_client_request().unwrap();
        origin.map(|origin| request.headers_mut().insert("origin", origin.parse().unwrap()));
        let (socket, _) =
            tungstenite::client(request, TcpStream::connect(address).unwrap()).ok()?;
        socket.get_ref().set_read_timeout(Some(Duration::from_millis(10))).unwrap();
        Some(socket)
    }

    pub(crate) fn connect(&self) -> Socket {
        self.connect_with("")
    }

    pub(crate) fn connect_with(&self, query: &str) -> Socket {
        self.connect_from(Some(&format!("http://{}", self.loopback_address())), query).unwrap()
    }

    pub(crate) fn tick_until<T>(&mut self, mut found: impl FnMut(&World) -> Option<T>) -> T {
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
    pub(crate) fn wait_for(&mut self, socket: &mut Socket, key: &str) -> Value {
        self.wait_until(socket, |fields, _| fields.get(key).cloned())
    }

    /// Reads frames until `found` makes something of one's fields and arrays.
    pub(crate) fn wait_until<T>(
        &mut self,
        socket: &mut Socket,
        mut found: impl FnMut(&Value, &[u8]) -> Option<T>,
    ) -> T {
        self.tick_until(|_| {
            let bytes = socket.read().ok()?.into_data();
            send(socket, json!({ "type": "read" }));
            let (length, rest) = bytes.split_first_chunk()?;
            let (fields, arrays) = rest.split_at(u32::from_le_bytes(*length) as usize);
            found(&serde_json::from_slice(fields).unwrap(), arrays)
        })
    }

    pub(crate) fn close_reason(&mut self, socket: &mut Socket) -> String {
        self.tick_until(|_| match socket.read() {
            Ok(Message::Close(frame)) => Some(frame.unwrap().reason.to_string()),
            _ => None,
        })
    }
}

pub(crate) fn send(socket: &mut Socket, request: Value) {
    socket.send(Message::text(request.to_string())).unwrap();
}

pub(crate) fn look() -> Value {
    json!({ "type": "look", "eye": [3, 9, 9], "focus": [3, 0, 1], "fov": 60, "aspect": 1, "radius": 2, "frozen": false })
}

/// Every overlay.
pub(crate) fn overlays() -> Value {
    let names = ["surface", "links", "paths", "lattice", "portals", "flow", "occupancy"];
    Value::from_iter(names.map(|name| (name, true)))
}
