//! One running world, and the calls that the addon's nodes make on it.

mod agents;
mod crowds;
mod events;
mod fixtures;
mod pilot;
mod pixel_speed;
mod queries;
mod scene_node;
mod session;
mod slots;
mod walkers;

use godot::prelude::*;
use wayworld::world::Save;
use wayworld::{Result, Workers};

use self::scene_node::EffectNames;
use self::session::{Options, Session};
use crate::convert::{invalid, message_of, report};
use crate::space::{Point, Space};

/// The handle of nothing. Handles are the bits of Wayworld's generational ids.
const NO_HANDLE: i64 = -1;
/// After a long frame, a world falls behind rather than make the next frame longer still.
const MAX_TICKS_PER_STEP: f64 = 8.0;

/// Runs the world of a [WayworldWorld3D] or a [WayworldWorld2D]. A game has no need to call it.
///
/// Points are global: [Vector3] in 3D and [Vector2] in 2D. A call that fails shows an error.
#[derive(GodotClass)]
#[class(tool, init)]
struct WayworldServer {
    session: Option<Session>,
    space: Space,
    workers: Option<Workers>,
}

#[godot_api]
impl WayworldServer {
    /// Sets the transform from the level to the scene, whose type says whether it is 2D or 3D.
    #[func]
    fn set_level_transform(&mut self, transform: Variant) {
        self.space = report(Space::new(&transform)).unwrap_or(self.space);
    }

    /// Opens a pack, and carries a running world over to it. Gives an error's message or nothing.
    #[func]
    fn open(&mut self, options: VarDictionary) -> GString {
        message_of(self.try_open(&options))
    }

    /// Ends the world, its threads and all of its handles.
    #[func]
    fn close(&mut self) {
        (self.session, self.workers) = (None, None);
    }

    /// Lets time pass, moves the agents' nodes, and gives the events as dictionaries.
    #[func(gd_self)]
    fn step(mut this: Gd<Self>, seconds: f64) -> VarArray {
        let mut events = VarArray::new();
        let effects = this.bind_mut().with(|session, space| {
            let ticks = seconds * f64::from(session.world.ticks_per_second());
            session.fraction = (session.fraction + ticks.max(0.0)).min(MAX_TICKS_PER_STEP);
            while session.fraction >= 1.0 {
                session.fraction -= 1.0;
                session.tick(space, &mut events);
            }
            Ok(session.follow_pilots(space, &mut events))
        });
        let (space, names) = (this.bind().space, EffectNames::default());
        effects.into_iter().flatten().for_each(|effect| effect.apply(&space, &names));
        events
    }

    /// Gives a save that holds the scripts' own state too, or no bytes after an error.
    #[func]
    fn save(&mut self, script_state: String) -> PackedByteArray {
        let bytes = self.with(|session, _| session.save()?.with_note(script_state).to_bytes());
        bytes.unwrap_or_default().into()
    }

    /// Replaces the world with a saved one, and gives the scripts' state. After an error it gives
    /// nothing, and the world is as it was.
    #[func]
    fn restore(&mut self, bytes: PackedByteArray) -> GString {
        let state = self.with(|session, _| {
            let save = Save::from_bytes(bytes.as_slice())?;
            *session = Session::restore(session.options.clone(), &save)?;
            Ok(GString::from(save.note()))
        });
        state.unwrap_or_default()
    }
}

impl WayworldServer {
    fn try_open(&mut self, fields: &VarDictionary) -> Result<()> {
        let options = Options::new(fields)?;
        let workers = match &mut self.workers {
            Some(workers) => workers,
            none => none.insert(Workers::new(options.threads)?),
        };
        workers.run(|| match &mut self.session {
            Some(running) => running.carry_over(options),
            none => Session::start(options).map(|session| *none = Some(session)),
        })
    }

    /// Runs `work` on the world, and shows any error.
    fn with<T>(&mut self, work: impl FnOnce(&mut Session, &Space) -> Result<T>) -> Option<T> {
        report(match (&mut self.session, &self.workers) {
            (Some(session), Some(workers)) => workers.run(|| work(session, &self.space)),
            _ => Err(invalid("the world has no level yet: `await world.wait_for_level()` first")),
        })
    }

    fn handle(&mut self, work: impl FnOnce(&mut Session, &Space) -> Result<u64>) -> i64 {
        self.with(work).map_or(NO_HANDLE, u64::cast_signed)
    }

    /// A global point, which is infinite if there is none.
    fn point(
        &mut self,
        work: impl FnOnce(&mut Session, &Space) -> Result<Option<Point>>,
    ) -> Variant {
        match self.with(work).flatten() {
            Some(point) => self.space.global_point(point),
            None => self.space.variant(Vector3::INF),
        }
    }

    fn points(&mut self, work: impl FnOnce(&mut Session, &Space) -> Result<Vec<Point>>) -> Variant {
        let points = self.with(work).unwrap_or_default();
        self.space.global_points(&points)
    }
}
