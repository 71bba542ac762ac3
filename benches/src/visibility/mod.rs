//! The visibility walk beside a baseline.

pub(crate) const SECTIONS: &[crate::Section] = &[];
