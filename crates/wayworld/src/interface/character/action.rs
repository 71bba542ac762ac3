//! The ids of the actions that characters know. Games keep clear of 12000 to 12999.

/// Switches automation over, or to a bool payload.
pub const TOGGLE_AUTOMATION: u32 = 12000;
/// Attacks the subject's target, or the character whose id is an int payload.
pub const MANUAL_ATTACK: u32 = 12001;
/// Switches the pause of all characters over, or to a bool payload. It needs no subject.
pub const PAUSE: u32 = 12002;
/// Orders the subject to the position that is a vector payload.
pub const MOVE_TO: u32 = 12003;
