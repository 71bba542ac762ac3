//! Shows a running [`World`] in the browser, with tools to change it.
//!
//! ```no_run
//! use wayworld::{World, bake::BakeSettings, terrain::Generator};
//! use wayworld_viewer::{Viewer, ViewerSettings};
//!
//! let mut world = World::builder_for(Generator::new(1), &BakeSettings::default()).build()?;
//! let mut viewer = Viewer::start(&ViewerSettings::default())?;
//! println!("Open {}", viewer.url());
//! loop {
//!     viewer.tick(&mut world); // In place of `world.tick()`.
//!     std::thread::sleep(std::time::Duration::from_millis(50));
//! }
//! # Ok::<(), wayworld::Error>(())
//! ```

mod frame;
mod page;
mod request;
mod server;
mod settings;
mod space;
mod tab;
mod throttle;
mod timing;

use std::fmt;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use wayworld::bridge::Reader;
use wayworld::character::CharacterChange;
use wayworld::{Result, World};

pub use self::page::page_error;
use self::server::Server;
pub use self::settings::ViewerSettings;
use self::space::PageSpace;
use self::tab::{Tab, TickContext};
use self::timing::TickTimes;

/// The time for meshes and map tiles in one tick, shared among all tabs.
const STREAMING_BUDGET: Duration = Duration::from_millis(6);

/// A web server that shows one world. Its thread only moves bytes: the world is read and changed
/// in [`tick`](Self::tick) or [`serve`](Self::serve), which never wait for a browser.
pub struct Viewer {
    settings: ViewerSettings,
    server: Server,
    tabs: Vec<Tab>,
    /// `None` until the first tab connects.
    attachment: Option<Attachment>,
    timing: TickTimes,
    /// A tab has unpaused the world for one tick.
    is_stepping: bool,
}

/// What the viewer takes from the world once, and all tabs share.
struct Attachment {
    reader: Reader,
    space: PageSpace,
}

impl Viewer {
    /// Starts to listen.
    ///
    /// # Errors
    /// The address is taken, or is not one of this machine's.
    pub fn start(settings: &ViewerSettings) -> Result<Self> {
        let (server, settings) = (Server::start(settings)?, settings.clone());
        let (tabs, attachment, timing, is_stepping) = Default::default();
        Ok(Self { settings, server, tabs, attachment, timing, is_stepping })
    }

    /// The address and port that the server listens on.
    pub fn address(&self) -> SocketAddr {
        self.server.address()
    }

    /// The page to open on this machine. If the viewer listens beyond loopback, the URL ends in a
    /// random token, without which a page can neither see nor change the world.
    pub fn url(&self) -> String {
        self.server.url()
    }

    /// Ticks the world, timing each phase for the page, and then [serves](Self::serve) it.
    pub fn tick(&mut self, world: &mut World) {
        self.timing.tick(world);
        self.serve(world);
    }

    /// Shows the world to each tab, and does what they ask. A game that ticks the world itself
    /// calls this after every tick, always with the same world.
    pub fn serve(&mut self, world: &mut World) {
        let started = Instant::now();
        if std::mem::take(&mut self.is_stepping) {
            // Pausing names no character, so it can't fail.
            let _ = world.change_characters(CharacterChange::SetPaused(true));
        }
        self.tabs.extend(self.server.new_connections().map(Tab::new));
        self.tabs.extract_if(.., |tab| tab.is_gone()).for_each(|tab| tab.close(world));
        if !self.tabs.is_empty() {
            let Attachment { reader, space } = self.attachment.get_or_insert_with(|| Attachment {
                reader: world.reader(),
                space: PageSpace::new(world, self.settings.start),
            });
            reader.update();
            let mut context = TickContext {
                title: &self.settings.title,
                reader,
                space: *space,
                timing: &self.timing,
                budget: STREAMING_BUDGET / self.tabs.len() as u32,
                is_stepping: &mut self.is_stepping,
            };
            self.tabs.iter_mut().for_each(|tab| tab.serve(world, &mut context));
        }
        self.timing.record_viewer(started.elapsed());
    }

    /// Stops the server, and takes its cameras out of the world. Dropping it leaves them there.
    pub fn detach(self, world: &mut World) {
        self.tabs.into_iter().for_each(|tab| tab.close(world));
    }
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").field("address", &self.address()).finish_non_exhaustive()
    }
}

/// Runs the example of the manual as a test.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/viewer.md")]
struct Manual;
