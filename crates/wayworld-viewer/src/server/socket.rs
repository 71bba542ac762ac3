//! One tab's WebSocket. Every queue between it and the world is bounded.

use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::time::timeout;

use super::guard::Allowance;
use crate::request::Request;

/// Frames that a tab may be behind. No more are made for it until it catches up.
const WINDOW: usize = 8;
const QUEUED_REQUESTS: usize = 512;
/// A tab that takes no frame for this long is gone.
const PATIENCE: Duration = Duration::from_secs(30);
/// The most that a close frame holds.
const REASON_BYTES: usize = 123;

/// The world's end of a socket.
pub(crate) struct Link {
    frames: Sender<Vec<u8>>,
    requests: Receiver<Request>,
    /// Frames that the page has not said that it has read.
    unread: usize,
    last_sent: Instant,
}

impl Link {
    pub(crate) fn next_request(&mut self) -> Option<Request> {
        self.requests.try_recv().ok()
    }

    pub(crate) fn note_read(&mut self) {
        self.unread = self.unread.saturating_sub(1);
    }

    /// Whether it has room for a frame, and has had none for `gap`.
    pub(crate) fn is_ready(&self, gap: Duration) -> bool {
        self.has_room() && self.last_sent.elapsed() >= gap
    }

    pub(crate) fn send(&mut self, frame: Vec<u8>) {
        // There is room, so this fails only once the tab is gone.
        let _ = self.frames.try_send(frame);
        (self.unread, self.last_sent) = (self.unread + 1, Instant::now());
    }

    pub(crate) fn is_gone(&self) -> bool {
        let is_silent = self.unread >= WINDOW && self.requests.is_empty();
        self.frames.is_closed() || is_silent && self.last_sent.elapsed() > PATIENCE
    }

    fn has_room(&self) -> bool {
        self.unread < WINDOW && self.frames.capacity() > 0
    }
}

pub(super) async fn run(mut socket: WebSocket, arrivals: &SyncSender<Link>) {
    let (frames, outbox) = mpsc::channel(WINDOW);
    let (inbox, requests) = mpsc::channel(QUEUED_REQUESTS);
    let link = Link { frames, requests, unread: 0, last_sent: Instant::now() };
    let ended = match arrivals.try_send(link) {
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
    let _ = timeout(Duration::from_secs(1), farewell).await;
}

/// Runs until the tab goes, or gives the reason to send it away.
async fn relay(
    socket: &mut WebSocket,
    mut outbox: Receiver<Vec<u8>>,
    inbox: Sender<Request>,
) -> Result<(), String> {
    let mut allowance = Allowance::new(Instant::now());
    loop {
        tokio::select! {
            frame = outbox.recv() => {
                let frame = Message::Binary(frame.ok_or("this tab stopped reading")?.into());
                if !matches!(timeout(PATIENCE, socket.send(frame)).await, Ok(Ok(()))) {
                    return Ok(());
                }
            }
            message = socket.recv() => {
                let Some(message) = message else { return Ok(()) };
                if !allowance.take(Instant::now()) {
                    return Err("this tab sent too many messages".into());
                }
                if let Some(request) = parse(message.map_err(|error| error.to_string())?)? {
                    inbox.try_send(request).map_err(|_| "this tab sent too many messages")?;
                }
            }
        }
    }
}

fn parse(message: Message) -> Result<Option<Request>, String> {
    match message {
        Message::Text(text) => {
            serde_json::from_str(&text).map(Some).map_err(|error| format!("bad message: {error}"))
        }
        Message::Binary(_) => Err("bad message: it is not text".into()),
        _ => Ok(None),
    }
}
