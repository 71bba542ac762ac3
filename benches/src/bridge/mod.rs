//! Publishing beside a full copy.

pub(crate) const SECTIONS: &[crate::Section] = &[];
