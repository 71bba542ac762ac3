//! The ids of the actions that characters understand. Ids 12000 to 12999 are reserved for them.

/// Toggles the subject's automation, or sets it if the payload is a bool.
pub const TOGGLE_AUTOMATION: u32 = 12000;
/// Attacks the subject's target. An int payload is the id of a new target.
pub const MANUAL_ATTACK: u32 = 12001;
/// Toggles the pause of all characters, or sets it if the payload is a bool. Needs no subject.
pub const PAUSE: u32 = 12002;
/// Orders the subject to move. The payload is the destination, as a vector.
pub const MOVE_TO: u32 = 12003;
