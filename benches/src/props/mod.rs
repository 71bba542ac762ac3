//! Picks and scatter beside their peers.

pub(crate) const SECTIONS: &[crate::Section] = &[];
