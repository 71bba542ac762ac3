//! The settings of entries.

use wayworld::collection::{Entry, Footprint, Spread, Variations};

use crate::boundary::*;
use crate::space::WwVector;

/// An asset's place in its collection.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwEntry {
    pub size: u32,
    /// How often it is picked, beside the others: 1 by default.
    pub weight: u32,
    /// The radius within which it blocks routes, or 0 for none.
    pub footprint: f64,
    /// The most that an instance is turned about Y either way, in degrees.
    pub turn: f64,
    /// The least scale of an instance: 1 by default.
    pub min_scale: f64,
    /// The greatest: 1 by default.
    pub max_scale: f64,
}

impl Default for WwEntry {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            weight: 1,
            footprint: 0.0,
            turn: 0.0,
            min_scale: 1.0,
            max_scale: 1.0,
        }
    }
}

impl WwEntry {
    pub(super) fn variations(self) -> Variations {
        Variations::default()
            .with_rotation(Spread::new([0.0, -self.turn, 0.0], [0.0, self.turn, 0.0]))
            .with_scale(Spread::uniform(self.min_scale, self.max_scale))
    }

    /// An entry that doesn't turn or scale keeps its collection's variations.
    pub(super) fn apply(self, entry: Entry) -> Entry {
        let varies = [self.turn, self.min_scale, self.max_scale] != [0.0, 1.0, 1.0];
        entry
            .with_weight(self.weight.into())
            .when(varies, |entry| entry.with_variations(self.variations()))
            .unless_zero(self.footprint, |entry, radius| {
                entry.with_footprint(Footprint::round(radius))
            })
    }
}

/// The ranges from which each instance's offset, rotation and scale are drawn. Each may snap to
/// multiples of a step, on the axes where that is not 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwVariations {
    pub size: u32,
    /// Whether one number scales all axes, from the X of the two scales. It does by default.
    pub even_scale: bool,
    /// In world units.
    pub min_offset: WwVector,
    /// In world units.
    pub max_offset: WwVector,
    /// In world units.
    pub offset_snap: WwVector,
    /// In degrees about each axis.
    pub min_rotation: WwVector,
    /// In degrees about each axis.
    pub max_rotation: WwVector,
    /// In degrees.
    pub rotation_snap: WwVector,
    /// 1 by default.
    pub min_scale: WwVector,
    /// 1 by default.
    pub max_scale: WwVector,
    /// None by default.
    pub scale_snap: WwVector,
}

impl Default for WwVariations {
    fn default() -> Self {
        let (zero, one) = (WwVector::default(), [1.0; 3].into());
        Self {
            size: size_of::<Self>() as u32,
            even_scale: true,
            min_offset: zero,
            max_offset: zero,
            offset_snap: zero,
            min_rotation: zero,
            max_rotation: zero,
            rotation_snap: zero,
            min_scale: one,
            max_scale: one,
            scale_snap: zero,
        }
    }
}

impl From<WwVariations> for Variations {
    fn from(raw: WwVariations) -> Self {
        let between = |min: WwVector, max: WwVector| Spread::new(min.into(), max.into());
        let scale = match raw.even_scale {
            true => Spread::uniform(raw.min_scale.x, raw.max_scale.x),
            false => between(raw.min_scale, raw.max_scale),
        };
        Self::default()
            .with_offset(between(raw.min_offset, raw.max_offset).with_snap(raw.offset_snap.into()))
            .with_rotation(
                between(raw.min_rotation, raw.max_rotation).with_snap(raw.rotation_snap.into()),
            )
            .with_scale(scale.with_snap(raw.scale_snap.into()))
    }
}

/// How the game draws a mesh. Each way has its own descriptor: values that are passed on to the game.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwDescriptorKind {
    /// In a batch of instances.
    Instanced,
    /// As an object of its own.
    Single,
}
codes!(WwDescriptorKind::Single);

/// Gives a `WwEntry` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_entry_init(defaults: *mut WwEntry, size: usize) {
    init(defaults, size);
}

/// Gives a `WwVariations` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_variations_init(defaults: *mut WwVariations, size: usize) {
    init(defaults, size);
}
