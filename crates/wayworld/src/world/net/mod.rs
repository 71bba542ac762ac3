//! A server and its clients. The game carries their messages, reliably and in order.

mod client;
mod feed;
mod messages;
mod own_agent;

pub(super) use client::Client;
pub use client::RemoteAgent;
pub use feed::Feed;
pub use messages::{Delta, Proposal};
