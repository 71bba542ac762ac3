//! One tab's WebSocket. Every queue between it and the world is bounded.

use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::timeout;

use super::guard::RateLimiter;
use crate::request::PageRequest;

/// A tab that is this many frames behind gets no more until it catches up.
const MAX_UNREAD_FRAMES: usize = 8;
const QUEUED_REQUESTS: usize = 512;
/// A tab that reads no frame for this long is dropped.
const STALL_TIMEOUT: Duration = Duration::from_secs(30);
/// The longest reason that a WebSocket's close frame can hold.
const REASON_BYTES: usize = 123;

/// The game thread's end of a tab's socket.
pub(crate) struct Connection {
    frames: Sender<Vec<u8>>,
    requests: Receiver<PageRequest>,
    /// Frames that the page has not yet acknowledged.
    unread: usize,
    last_sent: Instant,
}

impl Connection {
    pub(crate) fn next_request(&mut self) -> Option<PageRequest> {
        self.requests.try_recv().ok()
    }

    pub(crate) fn acknowledge_frame(&mut self) {
        self.unread = self.unread.saturating_sub(1);
    }

    /// Whether the tab has room for a frame, and the last one is at least `interval` old.
    pub(crate) fn is_ready(&self, interval: Duration) -> bool {
        self.has_room() && self.last_sent.elapsed() >= interval
    }

    pub(crate) fn send(&mut self, frame: Vec<u8>) {
        // There is room, so this fails only once the tab is gone.
        let _ = self.frames.try_send(frame);
        (self.unread, self.last_sent) = (self.unread + 1, Instant::now());
    }

    pub(crate) fn is_gone(&self) -> bool {
        let is_silent = self.unread >= MAX_UNREAD_FRAMES && self.requests.is_empty();
        self.frames.is_closed() || is_silent && self.last_sent.elapsed() > STALL_TIMEOUT
    }

    fn has_room(&self) -> bool {
        self.unread < MAX_UNREAD_FRAMES && self.frames.capacity() > 0
    }
}

/// Hands a new socket to the game thread, and serves it until it closes.
pub(super) async fn run(mut socket: WebSocket, arrivals: &SyncSender<Connection>) {
    let (frames, outbox) = mpsc::channel(MAX_UNREAD_FRAMES);
    let (inbox, requests) = mpsc::channel(QUEUED_REQUESTS);
    let connection = Connection { frames, requests, unread: 0, last_sent: Instant::now() };
    let ended = match arrivals.try_send(connection) {
        Ok(()) => relay(&mut socket, outbox, inbox).await,
        Err(_) => Err("the game is not ticking its world".into()),
    };
    if let Err(reason) = ended {
        refuse(socket, &reason).await;
    }
}

/// Closes a socket, with a reason for the page to show.
pub(super) async fn refuse(mut socket: WebSocket, reason: &str) {
    let reason = reason[..reason.floor_char_boundary(REASON_BYTES)].into();
    let farewell = async {
        socket.send(Message::Close(Some(CloseFrame { code: close_code::POLICY, reason }))).await?;
        // Hanging up on unread bytes would reset the connection, and lose the reason.
        while socket.recv().await.transpose()?.is_some() {}
        Ok::<(), axum::Error>(())
    };
    // The tab is being dropped, whether or not the reason reaches it.
    let _ = timeout(Duration::from_secs(1), farewell).await;
}

/// Moves messages both ways until the tab closes. An error is the reason to close it from here.
async fn relay(
    socket: &mut WebSocket,
    mut outbox: Receiver<Vec<u8>>,
    inbox: Sender<PageRequest>,
) -> Result<(), String> {
    let mut limiter = RateLimiter::new(Instant::now());
    loop {
        tokio::select! {
            frame = outbox.recv() => {
                let frame = Message::Binary(frame.ok_or("this tab stopped reading")?.into());
                if !matches!(timeout(STALL_TIMEOUT, socket.send(frame)).await, Ok(Ok(()))) {
                    return Ok(());
                }
            }
            message = socket.recv() => {
                let Some(message) = message else { return Ok(()) };
                if !limiter.take(Instant::now()) {
                    return Err("this tab sent too many messages".into());
                }
                if let Some(request) = parse(message.map_err(|error| error.to_string())?)? {
                    inbox.try_send(request).map_err(|_| "this tab sent too many messages")?;
                }
            }
        }
    }
}

fn parse(message: Message) -> Result<Option<PageRequest>, String> {
    match message {
        Message::Text(text) => {
            serde_json::from_str(&text).map(Some).map_err(|error| format!("bad message: {error}"))
        }
        Message::Binary(_) => Err("bad message: it is not text".into()),
        _ => Ok(None),
    }
}
