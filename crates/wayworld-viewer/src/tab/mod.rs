//! One open page: what it has been sent, and what it asks.

mod blocks;
mod chunks;
mod context;
mod crowd;
mod cutaway;
mod doors;
mod figures;
mod fixtures;
mod greeting;
mod hero;
mod minimap;
mod overlays;
mod picture;
mod route;
mod scenery;
mod session;
mod surface;
mod tools;
mod watchers;

use std::time::{Duration, Instant};

use wayworld::World;
use wayworld::world::Event;

pub(crate) use self::context::{Editions, TickContext};
use self::picture::Picture;
use self::session::Session;
use crate::frame::Frame;
use crate::request::PageRequest;
use crate::server::Connection;

/// A game that ticks faster than this is not shown every tick.
const MIN_FRAME_INTERVAL: Duration = Duration::from_millis(20);
const REQUESTS_PER_TICK: usize = 32;
const MAX_NOTICES: usize = 4;

pub(crate) struct Tab {
    connection: Connection,
    /// What the page has been sent of the level. It is kept when the world is replaced.
    picture: Picture,
    session: Session,
    /// Whether the page has been told of the session's world.
    is_greeted: bool,
    /// What the next frame will tell the user.
    notices: Vec<String>,
}

impl Tab {
    pub(crate) fn new(connection: Connection) -> Self {
        let (picture, session, is_greeted, notices) = Default::default();
        Self { connection, picture, session, is_greeted, notices }
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.connection.is_gone()
    }

    /// Removes the tab's watchers from the world. The next world sends the page a new `hello`.
    pub(crate) fn leave(&mut self, world: &mut World) {
        std::mem::take(&mut self.session).end(world);
        self.is_greeted = false;
        self.picture.outdate();
    }

    /// Sends the page a frame if it is ready for one, and carries out the page's requests.
    pub(crate) fn serve(&mut self, world: &mut World, context: &mut TickContext<'_>) {
        self.picture.note_events(world.events());
        self.session.note_events(world);
        for event in world.events() {
            if let Event::Failed(error) = event {
                self.notify(error.to_string());
            }
        }
        if self.connection.is_ready(MIN_FRAME_INTERVAL) {
            let frame = self.frame(world, context);
            self.connection.send(frame.into_bytes());
        }
        // Requests come after the frame, so that the next frame shows a tick with their effects.
        let started = Instant::now();
        for _ in 0..REQUESTS_PER_TICK {
            let Some(request) = self.connection.next_request() else { break };
            if matches!(request, PageRequest::Read) {
                self.connection.acknowledge_frame();
            }
            let answer = self.session.handle(request, world, context, &mut self.picture);
            if let Some(text) = answer.unwrap_or_else(|error| Some(error.to_string())) {
                self.notify(text);
            }
            if started.elapsed() > context.budget {
                break;
            }
        }
    }

    fn notify(&mut self, text: String) {
        if self.notices.len() < MAX_NOTICES && !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    fn frame(&mut self, world: &mut World, context: &TickContext<'_>) -> Frame {
        let mut frame = Frame::default();
        if !std::mem::replace(&mut self.is_greeted, true) {
            let keeps_level = self.picture.begin(world, &context.space);
            let hello = greeting::hello(world, context, keeps_level, &mut frame);
            frame.set("hello", hello);
            self.notices.extend(context.workbench.news.iter().filter(|_| keeps_level).cloned());
        }
        let errors = self.session.write(world, context, &mut self.picture, &mut frame);
        errors.into_iter().for_each(|error| self.notify(error.to_string()));
        self.notices.drain(..).for_each(|text| frame.push("notices", text));
        frame
    }
}
