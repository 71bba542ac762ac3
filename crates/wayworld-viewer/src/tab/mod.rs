//! One open page: what it has been sent, and what it asks.

mod chunks;
mod cutaway;
mod doors;
mod figures;
mod map;
mod overlays;
mod route;
mod scenery;
mod tools;

use std::time::{Duration, Instant};

use serde_json::json;
use wayworld::bridge::{Command, Reader, Source};
use wayworld::character::{CharacterChange, action};
use wayworld::visibility::Camera;
use wayworld::world::{Event, Watch, WatcherId};
use wayworld::{Result, World};

use self::chunks::Chunks;
use self::doors::Doors;
use self::map::Map;
use self::overlays::Overlay;
use self::route::Routing;
use crate::frame::Frame;
use crate::pace::Pace;
use crate::request::{Look, Request};
use crate::server::Link;
use crate::space::Space;
use crate::timing::Timing;

/// A game that ticks faster than this is not shown every tick.
const FRAME_GAP: Duration = Duration::from_millis(20);
const REQUESTS_A_TICK: usize = 32;
const MAX_NOTICES: usize = 4;
/// In chunks.
const MAX_RADIUS: u32 = 32;

/// What all tabs have in common, for one tick.
pub(crate) struct Shared<'a> {
    pub(crate) title: &'a str,
    pub(crate) reader: &'a Reader,
    pub(crate) space: Space,
    pub(crate) timing: &'a Timing,
    /// Each tab's time for meshes and map tiles.
    pub(crate) budget: Duration,
    pub(crate) is_stepping: &'a mut bool,
}

pub(crate) struct Tab {
    link: Link,
    is_greeted: bool,
    watcher: Option<WatcherId>,
    look: Option<Look>,
    /// The voxel column that a jump asked for, and its height once that is known.
    jump: Option<([i32; 2], Option<f64>)>,
    /// The version of the bridge's slots that the page has.
    version: u64,
    notices: Vec<String>,
    chunks: Chunks,
    map: Map,
    doors: Doors,
    overlay: Overlay,
    routing: Routing,
    figures: Pace,
}

impl Tab {
    pub(crate) fn new(link: Link) -> Self {
        let (is_greeted, watcher, look, jump, version, notices) = Default::default();
        let (chunks, map, doors, overlay, routing, figures) = Default::default();
        Self {
            link,
            is_greeted,
            watcher,
            look,
            jump,
            version,
            notices,
            chunks,
            map,
            doors,
            overlay,
            routing,
            figures,
        }
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.link.is_gone()
    }

    pub(crate) fn close(mut self, world: &mut World) {
        self.routing.set(world, None);
        // The game may have removed it.
        let _ = self.watcher.map(|watcher| world.unwatch(watcher));
    }

    pub(crate) fn serve(&mut self, world: &mut World, shared: &mut Shared<'_>) {
        self.note_events(world, shared.space);
        if self.link.is_ready(FRAME_GAP) {
            let frame = self.frame(world, shared);
            self.link.send(frame.into_bytes());
        }
        // Last, so that the next frame is of a tick in which they are in force.
        let started = Instant::now();
        for _ in 0..REQUESTS_A_TICK {
            let Some(request) = self.link.next_request() else { break };
            if let Err(error) = self.obey(request, world, shared) {
                self.notify(error.to_string());
            }
            if started.elapsed() > shared.budget {
                break;
            }
        }
    }

    fn notify(&mut self, text: String) {
        if self.notices.len() < MAX_NOTICES && !self.notices.contains(&text) {
            self.notices.push(text);
        }
    }

    fn note_events(&mut self, world: &World, space: Space) {
        self.chunks.note_events(world.events());
        self.map.note_events(world.events());
        for event in world.events() {
            match (event, &mut self.jump) {
                (&Event::GroundFound(id, ground), Some((_, height)))
                    if Some(id) == self.watcher =>
                {
                    *height = Some(ground.map_or(0.0, |ground| ground[1] / space.voxel_size));
                }
                (Event::Failed(error), _) => self.notify(error.to_string()),
                _ => {}
            }
        }
    }

    fn frame(&mut self, world: &mut World, shared: &Shared<'_>) -> Frame {
        let (mut frame, space) = (Frame::default(), &shared.space);
        if !std::mem::replace(&mut self.is_greeted, true) {
            frame.set("hello", figures::hello(world, shared));
            self.map.begin(world);
        }
        frame.set("paused", world.characters().is_paused());
        let mut delta = Vec::new();
        shared.reader.write_delta(self.version, &mut delta);
        self.version = shared.reader.version();
        frame.set_array("delta", &delta);
        if let Some(([x, z], Some(y))) = self.jump.take_if(|(_, height)| height.is_some()) {
            let middle = |at: i32, origin: i32| f64::from(at) - f64::from(origin) + 0.5;
            frame.set("ground", json!([middle(x, space.origin[0]), y, middle(z, space.origin[2])]));
        }
        self.routing.write(world, space, &mut frame);
        if let (Some(look), Some(watcher)) = (self.look, self.watcher) {
            let deadline = Instant::now() + shared.budget;
            if let Err(error) =
                self.chunks.write(world, space, (&look, watcher), deadline, &mut frame)
            {
                self.notify(error.to_string());
            }
            self.map.write(world, space, &look, &mut frame);
            self.doors.write(world, space, &look, &mut frame);
            self.overlay.write(world, space, &look, &mut frame);
            figures::write_agents(world, space, &look, &mut frame);
        }
        self.figures.run(|| frame.set("figures", figures::figures(world, shared.timing)));
        self.notices.drain(..).for_each(|text| frame.push("notices", text));
        frame
    }

    fn obey(&mut self, request: Request, world: &mut World, shared: &mut Shared<'_>) -> Result<()> {
        let space = &shared.space;
        if !matches!(request, Request::Read | Request::Look(_) | Request::Command { .. }) {
            self.doors.pace.wake();
            self.overlay.pace.wake();
            self.routing.pace.wake();
        }
        match request {
            Request::Read => self.link.note_read(),
            Request::Look(look) => {
                let look = Look { radius: look.radius.clamp(1, MAX_RADIUS), ..look };
                self.watch(world, Watch::Camera(camera(space, &look)))?;
                (self.look, self.jump) = (Some(look), None);
            }
            Request::Jump { to } => {
                let voxel = to.map(|[x, z]| space.voxel([x, 0.0, z]));
                let column = voxel.map_or(space.start, |[x, _, z]| [x, z]);
                // A spawn answers once, so the same column again needs a new one.
                let old = self.watcher.replace(world.watch(Watch::Ground(column))?);
                (self.look, self.jump) = (None, Some((column, None)));
                old.map_or(Ok(()), |old| world.unwatch(old))?;
            }
            Request::Overlays(wanted) => self.overlay.set(wanted),
            Request::Route { ends: None } => self.routing.set(world, None),
            Request::Route { ends: Some([from, to]) } => {
                let ends = [space.floor(world, from)?, space.floor(world, to)?];
                self.overlay.goal = Some(ends[1]);
                self.routing.set(world, Some(ends));
            }
            Request::Send { to, count } => {
                let goal = space.floor(world, to)?;
                self.overlay.goal = Some(goal);
                tools::send(world, goal, count)?;
            }
            Request::Add { at, count } => tools::add(world, space.floor(world, at)?, count)?,
            Request::Move { to } => {
                let order = Command::new(action::MOVE_TO).with_payload(space.position(to));
                world.sender(Source::Ui).send(order)?;
            }
            Request::PlaceDoor { at, along_x } => {
                doors::place(world, space.floor(world, at)?, along_x)?
            }
            Request::ToggleDoor { id } => doors::toggle(world, id)?,
            Request::RemoveDoor { id } => world.remove_door(id)?,
            Request::Edit { corners, material } => {
                tools::edit(world, corners.map(|corner| space.voxel(corner)), material)?;
            }
            Request::Fell { id } => world.remove_prop(id)?,
            Request::Step => {
                world.change_characters(CharacterChange::SetPaused(false))?;
                *shared.is_stepping = true;
            }
            Request::Command { command } => world.sender(Source::Ui).send(command)?,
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

fn camera(space: &Space, look: &Look) -> Camera {
    let [eye, focus] = [look.eye, look.focus].map(|point| space.for_camera(point));
    Camera::perspective(eye, focus, look.fov, look.aspect)
        .with_radius(look.radius)
        .with_focus(focus)
}

/// Whether a point is within a camera's radius, as seen from above.
fn is_in_reach(look: &Look, [x, _, z]: [f64; 3]) -> bool {
    let (x, z, reach) = (x - look.focus[0], z - look.focus[2], f64::from(look.radius + 2) * 16.0);
    x * x + z * z <= reach * reach
}
