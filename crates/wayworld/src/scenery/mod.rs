//! What grows on a level: weighted collections, the layers that scatter them, and live props.

pub mod collection;
pub mod props;
pub mod scatter;
