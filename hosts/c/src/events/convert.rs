//! Turns the world's events into `WwEvent`s.

use wayworld::bridge::{Source, Stamped, Value};
use wayworld::character::{CharacterEvent, CharacterId, Refusal, action};
use wayworld::crowd::{AgentEvent, AgentEventKind, Occupant, StuckReason};
use wayworld::props::PropEvent;
use wayworld::scatter::Instance;
use wayworld::stream::{DeferReason, InterestEvent, StreamEvent};
use wayworld::terrain::{PatchKey, VoxelChunkKey};
use wayworld::world::{Event, Role};

use super::event::WwEvent;
use super::kind::{WwDeferral, WwEventKind as Kind, WwRefusal};
use crate::agents::state::WwStuck;
use crate::boundary::{Stamp, WwStatus};
use crate::bridge::commands::WwSource;
use crate::routes::check::WwCheck;
use crate::world::Running;

fn of(kind: Kind) -> WwEvent {
    WwEvent { kind, ..WwEvent::default() }
}

pub(super) fn event(event: &Event, running: &Running) -> WwEvent {
    let stamp = running.stamp;
    let chunk = |kind, key: VoxelChunkKey| WwEvent { chunk: key.into(), ..of(kind) };
    let tile = |kind, key: PatchKey| chunk(kind, [key.x, 0, key.z].into());
    let prop = |kind, prop: &Instance| WwEvent {
        prop: prop.id().into(),
        pick: running.picks.as_ref().map_or(0, |picks| picks.pack(prop.pick())),
        position: prop.transform().position.into(),
        ..chunk(kind, prop.chunk())
    };
    match *event {
        Event::Region(ref event) => region(event, stamp),
        Event::Memory(InterestEvent::BudgetTooSmall { needed, .. }) => WwEvent {
            amount: needed.div_ceil(1024).try_into().unwrap_or(u32::MAX),
            ..of(Kind::BudgetTooSmall)
        },
        Event::Memory(InterestEvent::BudgetSufficient) => of(Kind::BudgetSufficient),
        Event::Agent(event) => agent(event, stamp, running.world.role() == Role::Client),
        Event::Door(door, state) => {
            WwEvent { door: stamp.give(door), door_state: state.into(), ..of(Kind::DoorChanged) }
        }
        Event::ChunkLoaded(key) => chunk(Kind::ChunkLoaded, key),
        Event::ChunkChanged(key) => chunk(Kind::ChunkChanged, key),
        Event::ChunkUnloaded(key) => chunk(Kind::ChunkUnloaded, key),
        Event::Shown(id, key) => WwEvent { watcher: stamp.give(id), ..chunk(Kind::Shown, key) },
        Event::Hidden(id, key) => WwEvent { watcher: stamp.give(id), ..chunk(Kind::Hidden, key) },
        Event::TileLoaded(key) => tile(Kind::TileLoaded, key),
        Event::TileUnloaded(key) => tile(Kind::TileUnloaded, key),
        Event::GroundFound(id, ground) => WwEvent {
            watcher: stamp.give(id),
            position: ground.unwrap_or_default().into(),
            is_on: ground.is_some(),
            ..of(Kind::GroundFound)
        },
        Event::Prop(PropEvent::Appeared(ref instance)) => prop(Kind::PropAppeared, instance),
        Event::Prop(PropEvent::Changed(ref instance)) => prop(Kind::PropChanged, instance),
        Event::Prop(PropEvent::Vanished(id)) => {
            WwEvent { prop: id.into(), ..of(Kind::PropVanished) }
        }
        Event::Character(event) => character(event, stamp),
        Event::Corrected { place, refusal, .. } => {
            let WwCheck { fault, step: amount, place: from, .. } =
                WwCheck::new(refusal.map_or(Ok(0.0), Err), stamp);
            WwEvent { place: place.into(), fault, amount, from, ..of(Kind::Corrected) }
        }
        Event::Failed(ref error) => WwEvent { status: WwStatus::of(error), ..of(Kind::Failed) },
        _ => of(Kind::Other),
    }
}

fn region(event: &StreamEvent, stamp: Stamp) -> WwEvent {
    let of = |kind| WwEvent { region: event.key().into(), ..of(kind) };
    match event {
        StreamEvent::Loaded { .. } => of(Kind::RegionLoaded),
        StreamEvent::Unloaded { .. } => of(Kind::RegionUnloaded),
        StreamEvent::UnloadDeferred { reason, .. } => {
            let deferral = match reason {
                DeferReason::Loading => WwDeferral::Loading,
                DeferReason::Locked => WwDeferral::Locked,
                DeferReason::Pinned => WwDeferral::Pinned,
                _ => WwDeferral::None,
            };
            WwEvent { deferral, ..of(Kind::RegionUnloadDeferred) }
        }
        StreamEvent::LoadFailed { error, attempts, retry_in, .. } => WwEvent {
            status: WwStatus::of(error),
            amount: *attempts,
            is_on: retry_in.is_some(),
            retry_ticks: retry_in.unwrap_or_default(),
            ..of(Kind::RegionLoadFailed)
        },
        StreamEvent::PackFault { error, .. } => {
            WwEvent { status: WwStatus::of(error), ..of(Kind::PackFault) }
        }
        &StreamEvent::LinkDangling { link, place, .. } => {
            WwEvent { link: stamp.give(link), place: place.into(), ..of(Kind::LinkDangling) }
        }
        _ => of(Kind::Other),
    }
}

fn agent(event: AgentEvent, stamp: Stamp, is_client: bool) -> WwEvent {
    let of =
        |kind| WwEvent { agent: stamp.give(event.agent), place: event.place.into(), ..of(kind) };
    match event.kind {
        AgentEventKind::Arrived => {
            WwEvent { is_short_of_goal: event.is_short_of_goal, ..of(Kind::Arrived) }
        }
        AgentEventKind::Stuck(reason @ StuckReason::Blocked(Occupant::Agent(_))) if is_client => {
            WwEvent { stuck: WwStuck::new(reason, Stamp::REMOTE), ..of(Kind::Stuck) }
        }
        AgentEventKind::Stuck(reason) => {
            WwEvent { stuck: WwStuck::new(reason, stamp), ..of(Kind::Stuck) }
        }
        AgentEventKind::Resumed => of(Kind::Resumed),
        AgentEventKind::EnteredDoor(door) => {
            WwEvent { door: stamp.give(door), ..of(Kind::EnteredDoor) }
        }
        AgentEventKind::ForcedDoor(door) => {
            WwEvent { door: stamp.give(door), ..of(Kind::ForcedDoor) }
        }
        AgentEventKind::TookLink { link, from, ticks, .. } => WwEvent {
            link: stamp.give(link),
            from: from.into(),
            amount: ticks,
            ..of(Kind::TookLink)
        },
        AgentEventKind::Jumped { from, ticks, .. } => {
            WwEvent { from: from.into(), amount: ticks, ..of(Kind::Jumped) }
        }
        AgentEventKind::Climbed { from, ticks, .. } => {
            WwEvent { from: from.into(), amount: ticks, ..of(Kind::Climbed) }
        }
        AgentEventKind::Waded => of(Kind::Waded),
        AgentEventKind::Swam => of(Kind::Swam),
        AgentEventKind::CameAshore => of(Kind::CameAshore),
        AgentEventKind::Displaced(from) => WwEvent { from: from.into(), ..of(Kind::Displaced) },
        AgentEventKind::Fell(from) => WwEvent { from: from.into(), ..of(Kind::Fell) },
        _ => of(Kind::Other),
    }
}

fn character(event: CharacterEvent, stamp: Stamp) -> WwEvent {
    let to = |character, kind| WwEvent { character: stamp.give(character), ..of(kind) };
    match event {
        CharacterEvent::Attacked { attacker, target, damage, .. } => {
            WwEvent { by: stamp.give(attacker), amount: damage, ..to(target, Kind::Attacked) }
        }
        CharacterEvent::Defeated { character, by, .. } => {
            WwEvent { by: stamp.give(by), ..to(character, Kind::Defeated) }
        }
        CharacterEvent::MoveOrdered { character, to: position, .. } => {
            WwEvent { position: position.into(), ..to(character, Kind::MoveOrdered) }
        }
        CharacterEvent::AutomationSet { character, enabled, .. } => {
            WwEvent { is_on: enabled, ..to(character, Kind::AutomationSet) }
        }
        CharacterEvent::PauseSet { paused, .. } => WwEvent { is_on: paused, ..of(Kind::PauseSet) },
        CharacterEvent::Escalated { character, escalation, .. } => WwEvent {
            amount: escalation.flags(),
            severity: escalation.severity().into(),
            ..to(character, Kind::Escalated)
        },
        CharacterEvent::Refused { command, reason, .. } => {
            WwEvent { refusal: refusal(reason), ..commanded(Kind::Refused, command, stamp) }
        }
        CharacterEvent::Unknown { command, .. } => commanded(Kind::UnknownCommand, command, stamp),
        _ => of(Kind::Other),
    }
}

fn commanded(kind: Kind, stamped: Stamped, stamp: Stamp) -> WwEvent {
    let command = stamped.command();
    let id = |number: u64| CharacterId::try_from(number).ok();
    let subject = command.subject().and_then(id);
    // The sender took the stamp off an attack's target.
    let payload = match command.payload() {
        Some(Value::Int(bare)) if command.action() == action::MANUAL_ATTACK => {
            Some(Value::Int(stamp.give_maybe(id(bare.cast_unsigned())).bits.cast_signed()))
        }
        other => other,
    };
    WwEvent {
        tick: stamped.tick(),
        sequence: stamped.sequence(),
        action: command.action(),
        character: stamp.give_maybe(subject),
        payload: payload.map(Into::into).unwrap_or_default(),
        source: match stamped.source() {
            Source::Ui => WwSource::Ui,
            Source::Script => WwSource::Script,
            _ => WwSource::Network,
        },
        ..of(kind)
    }
}

fn refusal(reason: Refusal) -> WwRefusal {
    match reason {
        Refusal::Cooldown => WwRefusal::Cooldown,
        Refusal::Stamina => WwRefusal::Stamina,
        Refusal::Mana => WwRefusal::Mana,
        Refusal::Remote => WwRefusal::Remote,
        Refusal::Dead => WwRefusal::Dead,
        Refusal::Blocked => WwRefusal::Blocked,
        Refusal::Paused => WwRefusal::Paused,
        Refusal::Automated => WwRefusal::Automated,
        Refusal::Scripted => WwRefusal::Scripted,
        Refusal::NoTarget => WwRefusal::NoTarget,
        Refusal::NoSubject => WwRefusal::NoSubject,
        Refusal::Payload => WwRefusal::Payload,
        _ => WwRefusal::None,
    }
}
