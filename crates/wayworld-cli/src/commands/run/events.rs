//! A scenario's events, checked before the first tick.

use std::ops::Range;

use toml::Spanned;
use wayworld::bake::BodyId;
use wayworld::bridge::{Command, Source};
use wayworld::character::action;
use wayworld::crowd::{AgentId, Formation, GroupOrder, Order};
use wayworld::graph::{DoorId, DoorState, LinkId, ObstacleId};
use wayworld::search::View;
use wayworld::space::Location;
use wayworld::terrain::{MaterialId, Terrain};
use wayworld::{Edit, Result, World};

use super::file::{EventTable, Name};
use super::setup::{DOOR_STATES, Setup};

const COMMANDS: [(&str, u32); 4] = [
    ("move_to", action::MOVE_TO),
    ("manual_attack", action::MANUAL_ATTACK),
    ("toggle_automation", action::TOGGLE_AUTOMATION),
    ("pause", action::PAUSE),
];

const FORMATIONS: [(&str, Formation); 4] = [
    ("cluster", Formation::Cluster),
    ("line", Formation::Line),
    ("box", Formation::Box),
    ("wedge", Formation::Wedge),
];

pub(super) enum EventAction {
    Door(DoorId, DoorState),
    Order(AgentId, Order),
    Group(Vec<AgentId>, GroupOrder),
    /// A `flee` or `hide` order. `range` is a walking distance in world units.
    Escape {
        agent: AgentId,
        threat: AgentId,
        range: f64,
        hides: bool,
    },
    Edit(Edit),
    RemoveLink(LinkId),
    /// A field that is `None` keeps its current value.
    MoveObstacle {
        id: ObstacleId,
        center: Option<[f64; 3]>,
        yaw: Option<f64>,
    },
    RemoveObstacle(ObstacleId),
    Command(Command),
}

/// Something to do just before a tick.
pub(super) struct ScheduledEvent {
    pub tick: u64,
    pub span: Range<usize>,
    pub action: EventAction,
}

impl EventAction {
    pub(super) fn apply(self, world: &mut World) -> Result<()> {
        match self {
            Self::Door(door, state) => world.set_door(door, state),
            Self::Order(agent, order) => world.order(agent, order),
            Self::Group(members, order) => world.order_group(&members, order),
            Self::Escape { agent, threat, range, hides } => {
                let (runner, threat) = (world.crowd().agent(agent)?, world.crowd().agent(threat)?);
                let (view, threats) = (world.view(), [threat.pose(1.0).position]);
                let (ask, cost) =
                    (if hides { View::hide } else { View::flee }, range / view.grid().cell());
                let (mut search, mut route) = Default::default();
                let end = ask(
                    view,
                    runner.walker(),
                    runner.place(),
                    &threats,
                    cost,
                    &mut search,
                    &mut route,
                )?;
                end.map_or(Ok(()), |end| world.go(agent, end))
            }
            Self::Edit(edit) => world.edit(edit),
            Self::RemoveLink(link) => world.remove_link(link),
            Self::MoveObstacle { id, center, yaw } => {
                let mut to = world.obstacle(id)?.transform();
                to.position = center.unwrap_or(to.position);
                world.move_obstacle(id, yaw.map_or(to, |yaw| to.with_degrees([0.0, yaw, 0.0])))
            }
            Self::RemoveObstacle(id) => world.remove_obstacle(id),
            Self::Command(command) => world.sender(Source::Ui).send(command),
        }
    }
}

/// Checks every event, and sorts them by tick and then in file order. Tick 0 counts as tick 1.
pub(super) fn schedule(
    setup: &mut Setup<'_>,
    world: &World,
    events: &[Spanned<EventTable>],
) -> Result<Vec<ScheduledEvent>> {
    let resolve = |entry: &Spanned<EventTable>| {
        Ok(ScheduledEvent {
            tick: entry.get_ref().tick.max(1),
            span: entry.span(),
            action: action_of(setup, world, entry)?,
        })
    };
    let mut scheduled = events.iter().map(resolve).collect::<Result<Vec<_>>>()?;
    scheduled.sort_by_key(|event| event.tick);
    Ok(scheduled)
}

fn action_of(
    setup: &mut Setup<'_>,
    world: &World,
    entry: &Spanned<EventTable>,
) -> Result<EventAction> {
    let (event, file) = (entry.get_ref(), setup.file);
    check_keys(event).map_err(|cause| file.error(entry.span(), cause))?;
    let tile =
        |at: &Spanned<[i32; 2]>| setup.places.pack.info().tile_layout().column(*at.get_ref());
    let material = |default| {
        let named = |name: &Name| {
            let found = world.view().palette().material_named(name.get_ref());
            found.ok_or_else(|| {
                file.error(name.span(), format!("the level has no material {:?}", name.get_ref()))
            })
        };
        event.material.as_ref().map_or(Ok(default), named)
    };
    Ok(match event {
        EventTable { door: Some(name), state: Some(state), .. } => {
            let door = file.look_up(&setup.names.doors, "door", name);
            EventAction::Door(
                door.or_else(|error| world.door_named(name.get_ref()).ok_or(error))?,
                file.choose(state, &DOOR_STATES)?,
            )
        }
        EventTable { remove_link: Some(name), .. } => {
            let link = file.look_up(&setup.names.links, "link", name);
            EventAction::RemoveLink(
                link.or_else(|error| world.link_named(name.get_ref()).ok_or(error))?,
            )
        }
        EventTable { obstacle: Some(_), center: None, yaw: None, .. } => {
            return Err(file.error(entry.span(), "give the obstacle a `center` or a `yaw`"));
        }
        &EventTable { obstacle: Some(ref name), center, yaw, .. } => {
            let id = file.look_up(&setup.names.obstacles, "obstacle", name)?;
            EventAction::MoveObstacle { id, center, yaw }
        }
        EventTable { remove_obstacle: Some(name), .. } => {
            EventAction::RemoveObstacle(file.look_up(&setup.names.obstacles, "obstacle", name)?)
        }
        EventTable { wall: Some(at), .. } => {
            EventAction::Edit(Edit::tile(tile(at), material(MaterialId::WALL)?))
        }
        EventTable { open: Some(at), .. } => {
            EventAction::Edit(Edit::tile(tile(at), material(MaterialId::GROUND)?))
        }
        EventTable { dig: Some([corner, other]), .. } => {
            EventAction::Edit(Edit::dig(*corner, *other))
        }
        EventTable { fill: Some([corner, other]), .. } => {
            EventAction::Edit(Edit::fill(*corner, *other, material(MaterialId::GROUND)?))
        }
        EventTable { command: Some(name), .. } => {
            EventAction::Command(command(setup, world, event, name)?)
        }
        EventTable { group: Some(names), to, formation, together, yaw, .. } => {
            let to =
                to.as_ref().ok_or_else(|| file.error(entry.span(), "give the group a `to`"))?;
            let members = names.iter().map(|name| file.look_up(&setup.names.agents, "agent", name));
            let members = members.collect::<Result<_>>()?;
            let body = names.first().map_or(Ok(BodyId::default()), |name| setup.body_of(name))?;
            let formation = formation
                .as_ref()
                .map_or(Ok(Formation::Cluster), |it| file.choose(it, &FORMATIONS))?;
            let order = GroupOrder::to(setup.places.goal(to, body)?)
                .with_formation(formation)
                .with_keeping_together(*together == Some(true));
            EventAction::Group(
                members,
                yaw.map_or(order, |yaw| order.with_heading(yaw.to_radians() as f32)),
            )
        }
        EventTable { agent: Some(name), flee, hide, .. } if flee.is_some() || hide.is_some() => {
            let is_alone = event.to.is_none()
                && event.goal.is_none()
                && event.follow.is_none()
                && event.hold.is_none()
                && event.teleport.is_none();
            let (Some(threat), Some(range), true) =
                (flee.as_ref().xor(hide.as_ref()), event.range, is_alone)
            else {
                return Err(file.error(
                    entry.span(),
                    "`flee` or `hide` needs a `range`, and goes with no other order",
                ));
            };
            let [agent, threat] =
                [name, threat].map(|name| file.look_up(&setup.names.agents, "agent", name));
            EventAction::Escape { agent: agent?, threat: threat?, range, hides: hide.is_some() }
        }
        EventTable { agent: Some(name), .. } => {
            let body = setup.body_of(name)?;
            let order = setup.order(
                entry.span(),
                body,
                (&event.to, &event.goal),
                &event.follow,
                event.hold,
                event.range,
            )?;
            let order = match (order, &event.teleport) {
                (Some(order), None) => order,
                (None, Some(to)) => match setup.places.goal(to, body)? {
                    Location::Point(point) => Order::TeleportTo(point),
                    _ => Order::Teleport(setup.places.center(to, body)?),
                },
                _ => {
                    return Err(file.error(
                        entry.span(),
                        "give the agent one of `to`, `follow`, `hold` and `teleport`",
                    ));
                }
            };
            EventAction::Order(file.look_up(&setup.names.agents, "agent", name)?, order)
        }
        _ => return Err(file.error(entry.span(), "give the door a `state`")),
    })
}

fn command(
    setup: &mut Setup<'_>,
    world: &World,
    event: &EventTable,
    name: &Name,
) -> Result<Command> {
    let character =
        |name| setup.file.look_up(&setup.names.characters, "character", name).map(u64::from);
    let mut command = Command::new(setup.file.choose(name, &COMMANDS)?);
    if let Some(subject) = &event.character {
        command = command.with_subject(character(subject)?);
    }
    if let Some(target) = &event.target {
        command = command.with_payload(character(target)? as i64);
    }
    if let Some(to) = &event.to {
        command = command.with_payload(match setup.places.goal(to, BodyId::default())? {
            Location::Point(point) => point,
            _ => world.grid().position(setup.places.center(to, BodyId::default())?),
        });
    }
    match (command.action() == action::MOVE_TO, event.to.is_some()) {
        (true, false) | (false, true) => {
            Err(setup.file.error(name.span(), "`to` goes with the command `move_to`"))
        }
        _ => Ok(command),
    }
}

/// Checks that an event has exactly one subject, such as `door`, and only that subject's keys.
fn check_keys(event: &EventTable) -> Result<(), String> {
    let subjects: [(&str, bool, &[&str]); 11] = [
        ("door", event.door.is_some(), &["state"]),
        (
            "agent",
            event.agent.is_some(),
            &["to", "goal", "follow", "flee", "hide", "range", "hold", "teleport"],
        ),
        ("group", event.group.is_some(), &["to", "formation", "together", "yaw"]),
        ("wall", event.wall.is_some(), &["material"]),
        ("open", event.open.is_some(), &["material"]),
        ("dig", event.dig.is_some(), &[]),
        ("fill", event.fill.is_some(), &["material"]),
        ("remove_link", event.remove_link.is_some(), &[]),
        ("obstacle", event.obstacle.is_some(), &["center", "yaw"]),
        ("remove_obstacle", event.remove_obstacle.is_some(), &[]),
        ("command", event.command.is_some(), &["character", "target", "to"]),
    ];
    let details = [
        ("state", event.state.is_some()),
        ("to", event.to.is_some()),
        ("goal", event.goal.is_some()),
        ("follow", event.follow.is_some()),
        ("flee", event.flee.is_some()),
        ("hide", event.hide.is_some()),
        ("range", event.range.is_some()),
        ("hold", event.hold.is_some()),
        ("teleport", event.teleport.is_some()),
        ("formation", event.formation.is_some()),
        ("together", event.together.is_some()),
        ("material", event.material.is_some()),
        ("center", event.center.is_some()),
        ("yaw", event.yaw.is_some()),
        ("character", event.character.is_some()),
        ("target", event.target.is_some()),
    ];
    let [(subject, _, allowed)] =
        Vec::from_iter(subjects.into_iter().filter(|subject| subject.1))[..]
    else {
        return Err(format!(
            "an event has one of `{}`",
            subjects.map(|subject| subject.0).join("`, `")
        ));
    };
    let stray = details.into_iter().find(|(name, is_given)| *is_given && !allowed.contains(name));
    stray.map_or(Ok(()), |(name, _)| Err(format!("`{name}` does not go with `{subject}`")))
}
