//! One open page: what it has been sent, and what it asks.

mod chunks;
mod context;
mod cutaway;
mod doors;
mod figures;
mod minimap;
mod overlays;
mod route;
mod scenery;
mod tools;

use std::time::{Duration, Instant};

use serde_json::json;
use wayworld::bridge::{Command, Source};
use wayworld::character::{CharacterChange, action};
use wayworld::search::Request;
use wayworld::world::{Event, Watch, WatcherId};
use wayworld::{Result, World};

use self::chunks::Chunks;
pub(crate) use self::context::TickContext;
use self::doors::Doors;
use self::minimap::Minimap;
use self::overlays::Overlay;
use self::route::RouteTool;
use crate::frame::Frame;
use crate::request::{Look, PageRequest};
use crate::server::Connection;
use crate::space::PageSpace;
use crate::throttle::Throttle;

/// A game that ticks faster than this is not shown every tick.
const MIN_FRAME_INTERVAL: Duration = Duration::from_millis(20);
const REQUESTS_PER_TICK: usize = 32;
const MAX_NOTICES: usize = 4;
/// The farthest that a page's camera may see, in chunks.
const MAX_RADIUS: u32 = 32;

/// A page's question of how high the ground is, so that its camera can move there.
struct Jump {
    /// The voxel column `[x, z]`.
    column: [i32; 2],
    /// In voxels, once the world has answered.
    ground_height: Option<f64>,
}

pub(crate) struct Tab {
    connection: Connection,
    is_greeted: bool,
    watcher: Option<WatcherId>,
    look: Option<Look>,
    jump: Option<Jump>,
    /// The version of the bridge's slots that the page has.
    version: u64,
    /// Errors that the next frame will show to the user.
    notices: Vec<String>,
    chunks: Chunks,
    minimap: Minimap,
    doors: Doors,
    overlay: Overlay,
    route: RouteTool,
    figures: Throttle,
}

impl Tab {
    pub(crate) fn new(connection: Connection) -> Self {
        let (is_greeted, watcher, look, jump, version, notices) = Default::default();
        let (chunks, minimap, doors, overlay, route, figures) = Default::default();
        Self {
            connection,
            is_greeted,
            watcher,
            look,
            jump,
            version,
            notices,
            chunks,
            minimap,
            doors,
            overlay,
            route,
            figures,
        }
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.connection.is_gone()
    }

    pub(crate) fn close(mut self, world: &mut World) {
        self.route.set(world, None);
        // This fails only if the game has already removed the watcher.
        let _ = self.watcher.map(|watcher| world.unwatch(watcher));
    }

    /// Sends the page a frame if it is ready for one, and carries out the page's requests.
    pub(crate) fn serve(&mut self, world: &mut World, context: &mut TickContext<'_>) {
        self.note_events(world, context.space);
        if self.connection.is_ready(MIN_FRAME_INTERVAL) {
            let frame = self.frame(world, context);
            self.connection.send(frame.into_bytes());
        }
        // Requests come after the frame, so that the next frame shows a tick with their effects.
        let started = Instant::now();
        for _ in 0..REQUESTS_PER_TICK {
            let Some(request) = self.connection.next_request() else { break };
            if let Err(error) = self.handle(request, world, context) {
                self.notify(error.to_string());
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

    fn note_events(&mut self, world: &World, space: PageSpace) {
        self.chunks.note_events(world.events());
        self.minimap.note_events(world.events());
        for event in world.events() {
            match (event, &mut self.jump) {
                (&Event::GroundFound(id, ground), Some(jump)) if Some(id) == self.watcher => {
                    jump.ground_height =
                        Some(ground.map_or(0.0, |ground| ground[1] / space.voxel_size));
                }
                (Event::Failed(error), _) => self.notify(error.to_string()),
                _ => {}
            }
        }
    }

    fn frame(&mut self, world: &mut World, context: &TickContext<'_>) -> Frame {
        let (mut frame, space) = (Frame::default(), &context.space);
        if !std::mem::replace(&mut self.is_greeted, true) {
            frame.set("hello", figures::hello(world, context));
            self.minimap.begin(world);
        }
        frame.set("paused", world.characters().is_paused());
        let mut delta = Vec::new();
        context.reader.write_delta(self.version, &mut delta);
        self.version = context.reader.version();
        frame.set_array("delta", &delta);
        if let Some(Jump { column: [x, z], ground_height: Some(y) }) =
            self.jump.take_if(|jump| jump.ground_height.is_some())
        {
            let middle = |at: i32, origin: i32| f64::from(at) - f64::from(origin) + 0.5;
            frame.set("ground", json!([middle(x, space.origin[0]), y, middle(z, space.origin[2])]));
        }
        self.route.write(world, space, &mut frame);
        if let (Some(look), Some(watcher)) = (self.look, self.watcher) {
            let deadline = Instant::now() + context.budget;
            if let Err(error) =
                self.chunks.write(world, space, &look, watcher, deadline, &mut frame)
            {
                self.notify(error.to_string());
            }
            self.minimap.write(world, space, &look, &mut frame);
            self.doors.write(world, space, &look, &mut frame);
            if let Err(error) = self.overlay.write(world, space, &look, &mut frame) {
                self.notify(error.to_string());
            }
            figures::write_agents(world, space, &look, &mut frame);
        }
        self.figures.run(|| frame.set("figures", figures::figures(world, context.timing)));
        self.notices.drain(..).for_each(|text| frame.push("notices", text));
        frame
    }

    fn handle(
        &mut self,
        request: PageRequest,
        world: &mut World,
        context: &mut TickContext<'_>,
    ) -> Result<()> {
        let space = &context.space;
        if !matches!(
            request,
            PageRequest::Read | PageRequest::Look(_) | PageRequest::Command { .. }
        ) {
            self.doors.throttle.reset();
            self.overlay.throttle.reset();
            self.route.throttle.reset();
        }
        match request {
            PageRequest::Read => self.connection.acknowledge_frame(),
            PageRequest::Look(look) => {
                let look = Look { radius: look.radius.clamp(1, MAX_RADIUS), ..look };
                self.watch(world, Watch::Camera(space.camera(&look)))?;
                (self.look, self.jump) = (Some(look), None);
            }
            PageRequest::Jump { to } => {
                let voxel = to.map(|[x, z]| space.voxel([x, 0.0, z]));
                let column = voxel.map_or(space.start, |[x, _, z]| [x, z]);
                // A ground watcher answers once, so every jump needs a new one.
                let old = self.watcher.replace(world.watch(Watch::Ground(column))?);
                (self.look, self.jump) = (None, Some(Jump { column, ground_height: None }));
                old.map_or(Ok(()), |old| world.unwatch(old))?;
            }
            PageRequest::Overlays(wanted) => self.overlay.set(wanted),
            PageRequest::Route { ends: None } => self.route.set(world, None),
            PageRequest::Route { ends: Some([from, to]) } => {
                let (start, goal) = (space.floor(world, from)?, space.floor(world, to)?);
                self.overlay.goal = Some(goal);
                self.route.set(world, Some(Request::new(start, goal)));
            }
            PageRequest::Send { to, count } => {
                let goal = space.floor(world, to)?;
                self.overlay.goal = Some(goal);
                tools::send(world, goal, count)?;
            }
            PageRequest::Add { at, count } => tools::add(world, space.floor(world, at)?, count)?,
            PageRequest::Move { to } => {
                let order = Command::new(action::MOVE_TO).with_payload(space.position(to));
                world.sender(Source::Ui).send(order)?;
            }
            PageRequest::PlaceDoor { at, along_x } => {
                doors::place(world, space.floor(world, at)?, along_x)?
            }
            PageRequest::ToggleDoor { id } => doors::toggle(world, id)?,
            PageRequest::RemoveDoor { id } => world.remove_door(id)?,
            PageRequest::Edit { corners, material } => {
                tools::edit(world, corners.map(|corner| space.voxel(corner)), material)?;
            }
            PageRequest::Fell { id } => world.remove_prop(id)?,
            PageRequest::Step => {
                world.change_characters(CharacterChange::SetPaused(false))?;
                *context.is_stepping = true;
            }
            PageRequest::Command { command } => world.sender(Source::Ui).send(command)?,
        }
        Ok(())
    }

    fn watch(&mut self, world: &mut World, watch: Watch) -> Result<()> {
        match self.watcher {
            Some(watcher) => world.set_watch(watcher, watch),
            None => world.watch(watch).map(|watcher| self.watcher = Some(watcher)),
        }
    }
}
