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

mod background;
mod frame;
mod level;
mod page;
mod request;
mod server;
mod settings;
mod space;
mod tab;
mod throttle;
mod timing;
mod why;
mod words;
mod workbench;

use std::fmt;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use wayworld::bridge::Reader;
use wayworld::character::CharacterChange;
use wayworld::{Result, World};

use self::background::Background;
use self::level::Survey;
pub use self::page::page_error;
use self::server::Server;
pub use self::settings::ViewerSettings;
use self::space::PageSpace;
use self::tab::{Editions, Tab, TickContext};
use self::timing::TickTimes;
#[doc(hidden)]
pub use self::workbench::{BodyEdit, TileArt, Workbench};

/// The time for meshes and map tiles in one tick, shared among all tabs.
const STREAMING_BUDGET: Duration = Duration::from_millis(6);

/// A web server that shows one world. The world is changed only in [`tick`](Self::tick) or
/// [`serve`](Self::serve), which never wait for a browser. Long jobs read snapshots of it, on the
/// server's own threads.
pub struct Viewer {
    settings: ViewerSettings,
    tabs: Vec<Tab>,
    /// `None` until the first tab connects.
    attachment: Option<Attachment>,
    workbench: Workbench,
    timing: TickTimes,
    /// A tab has unpaused the world for one tick.
    is_stepping: bool,
    /// Declared last, so that background jobs are told to stop before its drop waits for them.
    server: Server,
}

/// What the viewer takes from the world once, and all tabs share.
struct Attachment {
    reader: Reader,
    space: PageSpace,
    surveying: Background<Survey>,
    /// `None` until `surveying` has finished. Tabs are not served before then.
    survey: Option<Survey>,
    editions: Editions,
}

impl Attachment {
    fn new(world: &mut World, settings: &ViewerSettings, threads: &Handle) -> Self {
        let (space, terrain) =
            (PageSpace::new(world, settings.start), world.view().inspect_terrain());
        let mut surveying = Background::default();
        surveying.start(threads, move |is_wanted| Ok(Survey::new(&*terrain, &space, is_wanted)));
        Self {
            reader: world.reader(),
            space,
            surveying,
            survey: None,
            editions: Editions::default(),
        }
    }
}

impl Viewer {
    /// Starts to listen.
    ///
    /// # Errors
    /// The address is taken, or is not one of this machine's.
    pub fn start(settings: &ViewerSettings) -> Result<Self> {
        let (server, settings) = (Server::start(settings)?, settings.clone());
        let (tabs, attachment, workbench, timing, is_stepping) = Default::default();
        Ok(Self { settings, tabs, attachment, workbench, timing, is_stepping, server })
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
            // Pausing refers to no character, so it can't fail.
            let _ = world.change_characters(CharacterChange::SetPaused(true));
        }
        self.tabs.extend(self.server.new_connections().map(Tab::new));
        self.tabs.extract_if(.., |tab| tab.is_gone()).for_each(|mut tab| tab.leave(world));
        if !self.tabs.is_empty() {
            self.serve_tabs(world);
        }
        self.timing.record_viewer(started.elapsed());
    }

    fn serve_tabs(&mut self, world: &mut World) {
        let (settings, threads) = (&self.settings, self.server.threads());
        let Attachment { reader, space, surveying, survey, editions } =
            self.attachment.get_or_insert_with(|| Attachment::new(world, settings, threads));
        *survey = surveying.poll().map(Result::unwrap_or_default).or(survey.take());
        let Some(survey) = survey else { return };
        reader.update();
        editions.update(world);
        let mut context = TickContext {
            title: &settings.title,
            has_start: settings.start.is_some(),
            reader,
            space: *space,
            survey,
            editions,
            workbench: &mut self.workbench,
            threads,
            timing: &self.timing,
            budget: STREAMING_BUDGET / self.tabs.len() as u32,
            is_stepping: &mut self.is_stepping,
        };
        self.tabs.iter_mut().for_each(|tab| tab.serve(world, &mut context));
    }

    /// Stops the server, and takes its cameras out of the world. Dropping it leaves them there.
    pub fn detach(mut self, world: &mut World) {
        self.leave(world);
    }

    /// Takes the cameras out of the world, and keeps the tabs open for the next world that is
    /// served. It is for `wayworld view` of the same release, and may change.
    #[doc(hidden)]
    pub fn leave(&mut self, world: &mut World) {
        self.tabs.iter_mut().for_each(|tab| tab.leave(world));
        self.attachment = None;
    }

    /// The state shared with `wayworld view` of the same release. It may change.
    #[doc(hidden)]
    pub fn workbench(&mut self) -> &mut Workbench {
        &mut self.workbench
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
