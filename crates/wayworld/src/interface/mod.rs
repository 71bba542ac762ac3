//! What a game's UI sees and sends: the bridge, and the characters that it shows.

pub mod bridge;
pub mod character;
