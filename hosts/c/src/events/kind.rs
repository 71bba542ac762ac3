//! The kinds of event.

/// What can happen. Later releases add kinds, so ignore those that you don't know.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwEventKind {
    /// Something that this interface has no name for.
    Other,
    /// `region` has come into memory.
    RegionLoaded,
    /// `region` has left memory.
    RegionUnloaded,
    /// The unloading of `region` has to wait, and `deferral` says why.
    RegionUnloadDeferred,
    /// Attempt number `amount` to load `region` has failed with `status`. `is_on` if it will be
    /// tried again, in `retry_ticks`.
    RegionLoadFailed,
    /// The regions in use need `amount` KiB, which is over the budget.
    BudgetTooSmall,
    /// They fit again.
    BudgetSufficient,
    /// `agent` has met its goal at `place`.
    Arrived,
    /// `agent` can't get on from `place`, and `stuck` says why.
    Stuck,
    /// `agent` is on its way again.
    Resumed,
    /// `agent` has begun a step into `door`.
    EnteredDoor,
    /// `agent` has begun to force `door`.
    ForcedDoor,
    /// `agent` has begun to take `link` from `from` to `place`, which takes `amount` ticks.
    TookLink,
    /// `agent` could not stay on `from`, and is on `place`.
    Displaced,
    /// The floor of `from` has gone, and `agent` has dropped to `place`.
    Fell,
    /// `chunk` has come into memory.
    ChunkLoaded,
    /// The mesh of `chunk` is out of date.
    ChunkChanged,
    /// `chunk` has left memory.
    ChunkUnloaded,
    /// `chunk` has entered the draw set of `watcher`.
    Shown,
    /// `chunk` has left the draw set of `watcher`.
    Hidden,
    /// The map tile over `chunk` has come into memory, or has changed.
    TileLoaded,
    /// The map tile over `chunk` has left memory.
    TileUnloaded,
    /// The ground that `watcher` asked for is at `position`, or there is none unless `is_on`.
    GroundFound,
    /// `prop`, a `pick`, has come at `position` in `chunk`.
    PropAppeared,
    /// `prop` has another `pick`, `position` or `chunk`.
    PropChanged,
    /// `prop` has gone.
    PropVanished,
    /// `character` has lost `amount` of health to `by`.
    Attacked,
    /// `character` has lost the last of its health to `by`.
    Defeated,
    /// `character` has accepted an order to move to `position`.
    MoveOrdered,
    /// A command has set the automation of `character` to `is_on`.
    AutomationSet,
    /// A command has set the pause to `is_on`.
    PauseSet,
    /// The alerts of `character` are now the bits of `amount`, with `severity`.
    Escalated,
    /// The command of `action`, `character`, `payload`, `source`, `tick` and `sequence` has met
    /// with `refusal`.
    Refused,
    /// The command of `action`, `character`, `payload`, `source`, `tick` and `sequence` is the
    /// game's to carry out.
    UnknownCommand,
    /// The server has put this client's agent on `place`. With a `fault`, it has refused step
    /// number `amount` of the route, which led to `from`.
    Corrected,
    /// Something could not be read or repaired, with `status`. The world goes on without it.
    Failed,
    /// `door` is now in `door_state`, whoever set it.
    DoorChanged,
    /// No body has a node at `place`, in `region`, where `link` ends, so no route can use the link.
    LinkDangling,
    /// A file of `region` is unusable, with `status`, and the world goes on more slowly without it.
    /// Bake the pack again.
    PackFault,
    /// `agent` has begun a jump from `from` to `place`, which takes `amount` ticks.
    Jumped,
    /// `agent` has begun to climb a ladder from `from` to `place`, which takes `amount` ticks.
    Climbed,
    /// `agent` has begun to wade.
    Waded,
    /// `agent` has begun to swim.
    Swam,
    /// `agent` has begun to come out of the water.
    CameAshore,
    /// In a streamer, the voxels beside `chunk` have arrived or changed, so its mesh is out of date.
    ChunkBorderChanged,
    /// In a streamer, a request for `chunk`, or for its columns unless `is_on`, has failed with
    /// `status`. It is made again later.
    ChunkFailed,
}

/// Why the unloading of a region has to wait.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwDeferral {
    /// It need not, or the reason has no name here.
    None,
    /// The region is still being loaded.
    Loading,
    /// The region is locked.
    Locked,
    /// A search has pinned the region.
    Pinned,
}

/// Why a character won't carry out a command.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwRefusal {
    /// It will, or the reason has no name here.
    None,
    /// Its cooldown is running.
    Cooldown,
    /// It has too little stamina.
    Stamina,
    /// It has too little mana.
    Mana,
    /// Its health is 0.
    Dead,
    /// The game has blocked it.
    Blocked,
    /// Characters are paused.
    Paused,
    /// Automation is on, and the soft override is off.
    Automated,
    /// A script controls it.
    Scripted,
    /// It has no living target.
    NoTarget,
    /// The subject doesn't exist, or none was named and no character is controlled.
    NoSubject,
    /// The payload is missing, of the wrong type or out of range.
    Payload,
    /// It came from another machine, and only the local player and scripts may pause everyone.
    Remote,
}
