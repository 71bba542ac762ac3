//! A world that the game runs, or one that plays a recording.

use std::ops::Deref;

use wayworld::World;
use wayworld::world::Replay;

use crate::boundary::*;

pub(crate) enum Run {
    Live(Box<World>),
    Replayed(Box<Playing>),
}

pub(crate) struct Playing {
    pub replay: Replay,
    /// Of the whole recording.
    pub ticks: u64,
    /// Empty if it was recorded by this one.
    pub other_release: String,
}

impl Run {
    pub(crate) fn live(&mut self) -> Result<&mut World> {
        match self {
            Self::Live(world) => Ok(world),
            Self::Replayed(_) => {
                Err(invalid("this world plays a recording, so nothing else changes or ticks it"))
            }
        }
    }
}

impl From<World> for Run {
    fn from(world: World) -> Self {
        Self::Live(Box::new(world))
    }
}

impl Deref for Run {
    type Target = World;

    fn deref(&self) -> &World {
        match self {
            Self::Live(world) => world,
            Self::Replayed(playing) => playing.replay.world(),
        }
    }
}
