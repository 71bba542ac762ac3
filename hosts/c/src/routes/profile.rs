//! Who walks.

use wayworld::bake::BodyId;
use wayworld::graph::Keys;
use wayworld::search::{Profile, ProfileId, Walker};
use wayworld::space::Layers;
use wayworld::terrain::TerrainKind;

use crate::boundary::*;
use crate::world::WwWorld;

/// Who is walking. All zero is the default profile with no keys.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwWalker {
    /// The keys that it holds, a bit each.
    pub keys: u64,
    /// What `ww_world_add_profile` gave, or 0.
    pub profile: u8,
    /// Whether it pays to force those shut doors that can be forced.
    pub forcing: bool,
}

impl From<WwWalker> for Walker {
    fn from(walker: WwWalker) -> Self {
        let profile = ProfileId::from_index(walker.profile);
        let keys = Keys::from_bits(walker.keys);
        Self::new(profile).with_keys(keys).with_forcing(walker.forcing)
    }
}

/// A way of getting about.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwProfile {
    pub size: u32,
    /// The layers that it may use: all but water by default.
    pub layers: u32,
    /// The cost in cells of rising one world unit.
    pub rise_cost: f64,
    /// The cost in cells of falling one world unit.
    pub fall_cost: f64,
    /// The number of its body.
    pub body: u8,
}

impl Default for WwProfile {
    fn default() -> Self {
        let layers = !Layers::WATER.bits();
        Self { size: size_of::<Self>() as u32, layers, rise_cost: 0.0, fall_cost: 0.0, body: 0 }
    }
}

/// What a kind of terrain costs a profile, in place of the palette's cost, or how fast it is walked.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCost {
    /// The kind of terrain.
    pub kind: u8,
    /// From 0.125 to 250 for a cost, and to 8 for a speed.
    pub multiplier: f64,
}

pub(crate) fn profile_of(raw: WwProfile, costs: &[WwCost]) -> Profile {
    let profile = Profile::new(BodyId::from_index(raw.body))
        .with_layers(Layers::from_bits(raw.layers))
        .with_rise_cost(raw.rise_cost)
        .with_fall_cost(raw.fall_cost);
    costs.iter().fold(profile, |profile, cost| {
        profile.with_cost(TerrainKind::from_index(cost.kind), cost.multiplier)
    })
}

/// How fast a profile's agents are on each kind of terrain.
#[derive(Default)]
pub(crate) struct Pace {
    pub speeds: Vec<WwCost>,
    pub by_cost: bool,
}

impl Pace {
    pub(crate) fn apply(&self, profile: Profile) -> Profile {
        self.speeds.iter().fold(profile.with_speed_by_cost(self.by_cost), |profile, speed| {
            profile.with_speed(TerrainKind::from_index(speed.kind), speed.multiplier)
        })
    }
}

/// Gives a `WwProfile` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_profile_init(defaults: *mut WwProfile, size: usize) {
    init(defaults, size);
}

/// Builds tables for another profile, and gives its number for a `WwWalker`.
/// Optional: `costs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_profile(
    world: WwWorld,
    profile: *const WwProfile,
    costs: *const WwCost,
    costs_count: usize,
    id: *mut u8,
) -> WwStatus {
    ww_world_add_paced_profile(world, profile, costs, costs_count, std::ptr::null(), 0, false, id)
}

/// As `ww_world_add_profile`, with speeds by terrain as for `ww_builder_set_pace`.
/// Optional: `costs`, `speeds`, `by_cost`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_paced_profile(
    world: WwWorld,
    profile: *const WwProfile,
    costs: *const WwCost,
    costs_count: usize,
    speeds: *const WwCost,
    speeds_count: usize,
    by_cost: bool,
    id: *mut u8,
) -> WwStatus {
    world.change(|world, _| {
        let pace = Pace { speeds: slice(speeds, speeds_count)?.to_vec(), by_cost };
        let profile = pace.apply(profile_of(sized(profile)?, slice(costs, costs_count)?));
        put(id, world.add_profile(&profile)?.index() as u8)
    })
}

/// Builds the tables that make a profile's exact searches quick, and keeps them in repair. They take
/// about 100 bytes a node, and 5 to 10 seconds for a million nodes. The default profile is 0.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_prepare_exact(world: WwWorld, profile: u8) -> WwStatus {
    world.change(|world, _| Ok(world.prepare_exact(ProfileId::from_index(profile))?))
}

/// Builds the polygons and landmarks of a profile's paths now, and keeps them in repair. A mesh, or
/// a body that is wider than a cell, has that from the start.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_prepare_paths(world: WwWorld, profile: u8) -> WwStatus {
    world.change(|world, _| Ok(world.prepare_paths(ProfileId::from_index(profile))?))
}
