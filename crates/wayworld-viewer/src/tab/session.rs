//! A page's state in one world: its camera, its choices and its tools.

use serde_json::{Value, json};
use wayworld::bake::Body;
use wayworld::bridge::{Command, Source};
use wayworld::character::{CharacterChange, action};
use wayworld::crowd::AgentId;
use wayworld::search::{Profile, Walker};
use wayworld::space::Place;
use wayworld::{Error, ErrorKind, Result, World};

use super::context::{Notes, TickContext, Viewpoint, body_of};
use super::crowd::{self, Crowd};
use super::doors::{self, Doorway};
use super::fixtures::{Fixtures, slab};
use super::hero::Hero;
use super::overlays::Overlays;
use super::picture::Picture;
use super::route::RouteTool;
use super::watchers::Watchers;
use super::{figures, greeting, tools};
use crate::frame::{Frame, LastSent};
use crate::request::{DoorClick, Look, OverlayChoice, PagePoint, PageRequest};
use crate::space::PageSpace;
use crate::throttle::Throttle;
use crate::workbench::BodyEdit;

#[derive(Default)]
pub(super) struct Session {
    watchers: Watchers,
    look: Option<Look>,
    /// The walker used for routes, overlays and new agents.
    walker: Walker,
    wanted: OverlayChoice,
    selected: Option<AgentId>,
    /// Where the page's camera should go, and any cut that it needs there.
    landing: Option<Value>,
    /// The door tool's position, if it has moved since the last frame.
    hover: Option<DoorClick>,
    /// The version of the bridge's slots that the page has.
    version: u64,
    notes: Notes,
    fixtures: Fixtures,
    crowd: Crowd,
    hero: Hero,
    overlays: Overlays,
    route: RouteTool,
    figures: Throttle,
    sent: SentPanels,
}

#[derive(Default)]
struct SentPanels {
    notes: LastSent,
    hero: LastSent,
    selected: LastSent,
    bake: LastSent,
}

impl Session {
    pub(super) fn end(mut self, world: &mut World) {
        self.route.set(world, None, None);
        self.watchers.release(world);
    }

    pub(super) fn note_events(&mut self, world: &World) {
        self.hero.note_events(world);
    }

    /// Fills a frame. A part that fails leaves the others to be drawn.
    pub(super) fn write(
        &mut self,
        world: &mut World,
        context: &TickContext<'_>,
        picture: &mut Picture,
        frame: &mut Frame,
    ) -> Vec<Error> {
        self.route.write(world, context, self.walker, frame);
        self.write_panels(world, context, frame);
        let Some(look) = &self.look else { return Vec::new() };
        let (space, walker, notes) = (&context.space, self.walker, &mut self.notes);
        let at = &Viewpoint { space, look, walker, body: body_of(world, walker) };
        self.fixtures.write(world, at, frame);
        let results = [
            picture.write(world, context, look, self.watchers.camera, frame),
            picture.surface.write(world, context, (at, self.wanted), notes, frame),
            self.overlays.write(world, (at, self.wanted), notes, frame),
            self.crowd.write(world, (at, self.wanted), notes, frame),
        ];
        frame.set_if_new("notes", json!(notes), &mut self.sent.notes);
        if let Some(hover) = self.hover.take() {
            let preview = match self.doorway(world, space, hover) {
                Ok(Doorway::Free(places)) => Some(slab(places, at)),
                _ => None,
            };
            frame.set("doorPreview", json!(preview));
        }
        results.into_iter().filter_map(Result::err).collect()
    }

    fn write_panels(&mut self, world: &World, context: &TickContext<'_>, frame: &mut Frame) {
        let (space, bench) = (&context.space, &context.workbench);
        frame.set("paused", world.characters().is_paused());
        let mut delta = Vec::new();
        context.reader.write_delta(self.version, &mut delta);
        self.version = context.reader.version();
        frame.set_array("delta", &delta);
        self.landing.take().into_iter().for_each(|landing| frame.set("landing", landing));
        frame.set_if_new("hero", self.hero.describe(world, space), &mut self.sent.hero);
        let selected = self.selected.and_then(|id| world.crowd().agent(id).ok());
        let selected = selected.map(|agent| crowd::describe(world, space, &agent));
        frame.set_if_new("selected", json!(selected), &mut self.sent.selected);
        let edited = Vec::from_iter(world.bake_settings().bodies().iter().filter_map(|body| {
            bench.edits.iter().find(|edit| edit.is_of(body)).map(|edit| edit.apply(body))
        }));
        let bake = json!({ "isBusy": bench.is_baking, "failure": bench.failure, "edited": edited });
        frame.set_if_new("bake", bake, &mut self.sent.bake);
        self.figures.run(|| frame.set("figures", figures::figures(world, context.timing)));
    }

    /// Carries out a request, and returns any notice for the user.
    pub(super) fn handle(
        &mut self,
        request: PageRequest,
        world: &mut World,
        context: &mut TickContext<'_>,
        picture: &mut Picture,
    ) -> Result<Option<String>> {
        let space = &context.space;
        if request.is_click() {
            self.fixtures.throttle.reset();
            self.overlays.throttle.reset();
            self.route.throttle.reset();
            self.crowd.throttle.reset();
        }
        match request {
            PageRequest::Read => {}
            PageRequest::Look(look) => {
                let look = Look { radius: look.radius.clamp(1, space.kind.max_radius()), ..look };
                self.watchers.follow(world, space, &look)?;
                self.look = Some(look);
            }
            PageRequest::Jump { to } => self.landing = Some(self.landing(world, context, to)?),
            PageRequest::Overlays { wanted, body } => {
                (self.wanted, self.walker) = (wanted, walker_for(world, &body)?);
            }
            PageRequest::Select { agent } => self.selected = agent_at(world, agent),
            PageRequest::Route { ends, agent } => {
                ends.iter().flatten().try_for_each(|&end| space.place(end).map(drop))?;
                self.overlays.goal = ends.map(|[_, goal]| goal);
                self.route.set(world, ends, agent_at(world, agent));
            }
            PageRequest::Send { to, count } => {
                let goal = self.floor(world, space, to)?;
                self.overlays.goal = Some(to);
                return tools::send(world, goal, count).map(Some);
            }
            PageRequest::Add { at, count } => {
                return tools::add(world, self.walker, self.floor(world, space, at)?, count)
                    .map(Some);
            }
            PageRequest::Move { to } => {
                let order = Command::new(action::MOVE_TO).with_payload(space.position(to));
                world.sender(Source::Ui).send(order)?;
            }
            PageRequest::HoverDoor(click) => self.hover = Some(click),
            PageRequest::Door { click, removes } => match self.doorway(world, space, click) {
                Err(_) if removes => {}
                doorway => doors::click(world, doorway?, removes)?,
            },
            PageRequest::UseDoor { id, removes } => {
                doors::click(world, Doorway::Taken(id), removes)?
            }
            PageRequest::AddObstacle { at } => {
                tools::add_obstacle(world, self.walker, self.floor(world, space, at)?)?;
            }
            PageRequest::MoveObstacle { id, to, .. } => {
                self.fixtures.throttle.reset();
                let mut transform = world.obstacle(id)?.transform();
                transform.position = space.position(to);
                world.move_obstacle(id, transform)?;
            }
            PageRequest::RemoveObstacle { id } => world.remove_obstacle(id)?,
            PageRequest::Edit { corners, material } => {
                let corners = corners.map(|corner| space.voxel(corner));
                tools::edit(world, corners, material)?;
                corners.iter().for_each(|&[x, _, z]| picture.blocks.note_edit([x, z]));
            }
            PageRequest::Fell { id } => {
                context.editions.ways += 1;
                return tools::fell(world, id).map(Some);
            }
            PageRequest::Bake { body } => edit_body(world, context, body)?,
            PageRequest::Step => {
                world.change_characters(CharacterChange::SetPaused(false))?;
                *context.is_stepping = true;
            }
            PageRequest::Command { command } => world.sender(Source::Ui).send(command)?,
        }
        Ok(None)
    }

    /// Where the camera jumps to: the ground at the point `to`, or without one, the hero.
    fn landing(
        &self,
        world: &World,
        context: &TickContext<'_>,
        to: Option<[f64; 2]>,
    ) -> Result<Value> {
        let (space, cut) = (&context.space, self.look.and_then(|look| look.cut));
        if to.is_none()
            && let Some((feet, cover)) = greeting::hero_cover(world, space)?
        {
            return Ok(json!({ "at": feet, "cut": cover.cut, "isHero": true }));
        }
        let voxel = to.map(|[x, z]| space.voxel([x, 0.0, z]));
        let column = voxel.map_or(space.start, |[x, _, z]| [x, z]);
        let ground = context.survey.ground_near(world.terrain(), space, column, cut)?;
        Ok(json!({ "at": ground, "cut": cut, "isHero": false }))
    }

    fn floor(&self, world: &World, space: &PageSpace, click: PagePoint) -> Result<Place> {
        let floor = space.floor(world, self.walker, click)?;
        floor.ok_or_else(|| invalid("there is no floor to stand on there"))
    }

    fn doorway(&self, world: &World, space: &PageSpace, click: DoorClick) -> Result<Doorway> {
        let user = (self.walker, body_of(world, self.walker));
        doors::doorway(world, user, self.floor(world, space, click.at)?, click.along_x)
    }
}

fn agent_at(world: &World, index: Option<usize>) -> Option<AgentId> {
    let index = index?;
    world.crowd().agents().map(|agent| agent.id()).find(|id| id.index() == index)
}

/// The walker of the world's first profile for a body. If it has none, a plain one is added.
fn walker_for(world: &mut World, name: &str) -> Result<Walker> {
    let body = world.bake_settings().body_named(name).ok_or_else(no_such_body)?;
    let known = world.view().inspect_walkers().find(|&(_, own)| own == body);
    match known {
        Some((walker, _)) => Ok(walker),
        None => world.add_profile(&Profile::new(body)).map(Walker::new),
    }
}

/// Asks for a bake in which `body` replaces the one of the same name. `None` restores the level's
/// own bodies.
fn edit_body(world: &World, context: &mut TickContext<'_>, body: Option<Body>) -> Result<()> {
    let bench = &mut *context.workbench;
    if !bench.can_bake {
        return Err(invalid("the game bakes this world, so the page can't"));
    }
    let Some(body) = body else {
        bench.edits.clear();
        return Ok(());
    };
    let settings = world.bake_settings();
    let baked =
        &settings.bodies()[settings.body_named(body.name()).ok_or_else(no_such_body)?.index()];
    let earlier = bench.edits.extract_if(.., |edit| edit.is_of(baked)).next();
    bench.edits.push(BodyEdit::new(baked, earlier, body));
    Ok(())
}

fn no_such_body() -> Error {
    invalid("the world has no such body")
}

fn invalid(message: &str) -> Error {
    Error::new(ErrorKind::Invalid, message)
}
