//! The UI bridge: slots as a resource, and commands as messages.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use wayworld::Result;
use wayworld::bridge::{Command, Reader, SlotValue, Source};

use crate::{Failure, Wayworld};

/// A [`Reader`] of the bridge's slots, which it dereferences to. It exists while a [`Wayworld`]
/// does, and counts as changed in the frames in which some slot has changed.
#[derive(Resource, Debug)]
pub struct Slots(pub(crate) Reader);

impl Slots {
    /// The value of the slot with this path.
    ///
    /// # Errors
    /// There is no such slot, or it is of another type.
    pub fn read<T: SlotValue>(&self, path: &str) -> Result<T> {
        self.get(self.schema().slot(path)?)
    }
}

impl Deref for Slots {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.0
    }
}

/// A command from the player's UI, for the next tick. Scripts and the network have
/// [senders](wayworld::World::sender) of their own.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct UiCommand(pub Command);

pub(crate) fn send(
    If(wayworld): If<Res<Wayworld>>,
    mut commands: MessageReader<UiCommand>,
    mut failures: MessageWriter<Failure>,
) {
    for command in commands.read() {
        if let Err(error) = wayworld.sender(Source::Ui).send(command.0) {
            failures.write(Failure::logged(None, error.within("UiCommand")));
        }
    }
}

pub(crate) fn update(If(mut slots): If<ResMut<Slots>>) {
    if slots.bypass_change_detection().0.update() && slots.changes().next().is_some() {
        slots.set_changed();
    }
}
