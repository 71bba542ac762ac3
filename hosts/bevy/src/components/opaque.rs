//! Reflects the core's types that are fields of components.

// The wrappers are in the `Reflect` impls of public types, so they can't be private.
#![allow(unreachable_pub)]

use bevy_reflect::prelude::*;
use bevy_reflect::reflect_remote;
use serde::{Deserialize, Serialize};
use wayworld::crowd::{GroupOrder, Movement};
use wayworld::graph::Volume;
use wayworld::search::{Goal, Walker};
use wayworld::space::Place;

type Places = Vec<Place>;

/// The core knows nothing of Bevy, so its types are reflected whole, through serde.
macro_rules! opaque_wrappers {
    ($($wrapper:ident($inner:ident)),*) => {$(
        #[reflect_remote($inner)]
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[reflect(opaque)]
        #[reflect(no_auto_register, Clone, Debug, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $wrapper;
    )*};
}

opaque_wrappers!(
    RemoteGoal(Goal),
    RemoteGroupOrder(GroupOrder),
    RemoteMovement(Movement),
    RemotePlaces(Places),
    RemoteVolume(Volume),
    RemoteWalker(Walker)
);
