//! Mesh levels beside Recast and Detour.

pub(crate) const SECTIONS: &[crate::Section] = &[];
