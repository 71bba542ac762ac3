//! Bodies and keys, which a game knows by name and a world by number.

use godot::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::bake::Body;
use wayworld::graph::Keys;
use wayworld::search::{Profile, ProfileId, Walker};
use wayworld::{Result, World};

use super::session::Session;
use crate::convert::invalid;
use crate::space::Space;

/// Lets a radius that was typed equal to a body's match it after rounding.
const RADIUS_TOLERANCE: f64 = 1e-4;

/// Says who a path or another query is for: a body, and the keys that it holds.
///
/// Without one, a query is for the world's first body with no keys. An agent's own is
/// [method WayworldAgent.get_walker].
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub(super) struct WayworldWalker {
    /// The [member WayworldBody.name] of one of the world's bodies. If it is empty,
    /// [member radius] chooses the body.
    #[export]
    body_name: GString,
    /// Chooses the narrowest body with at least this radius, in metres or pixels, or else the
    /// widest. 0 chooses the first body.
    #[export]
    radius: f64,
    /// The names of the keys that it holds.
    #[export]
    keys: PackedStringArray,
}

#[godot_api]
impl WayworldWalker {}

pub(super) type AnyWalker = Option<Gd<WayworldWalker>>;

/// It is stored in saves.
#[derive(Serialize, Deserialize)]
pub(super) struct Names {
    /// The name of each bit of [`Keys`].
    keys: Vec<String>,
    /// The name of each profile's body.
    profiles: Vec<String>,
}

impl Names {
    pub(super) fn new(world: &World) -> Self {
        Self { keys: Vec::new(), profiles: vec![world.bake_settings().bodies()[0].name().into()] }
    }

    /// Gives each body a profile, and builds now what its first path would otherwise wait for.
    pub(super) fn prepare_bodies(&mut self, world: &mut World, is_loaded: bool) -> Result<()> {
        let settings = world.bake_settings().clone();
        for name in settings.bodies().iter().map(Body::name) {
            if let (None, Some(body)) = (self.profile(name), settings.body_named(name)) {
                let index = world.add_profile(&Profile::new(body))?.index();
                self.profiles.resize(self.profiles.len().max(index + 1), String::new());
                self.profiles[index] = name.into();
            }
            if let (true, Some(profile)) = (is_loaded, self.profile(name)) {
                world.prepare_paths(profile)?;
            }
        }
        Ok(())
    }

    fn profile(&self, body: &str) -> Option<ProfileId> {
        let index = self.profiles.iter().position(|name| name == body)?;
        Some(ProfileId::from_index(index as u8))
    }

    pub(super) fn keys(&mut self, names: &PackedStringArray) -> Result<Keys> {
        let mut bits = 0;
        for name in names.as_slice().iter().map(GString::to_string) {
            let bit = self.keys.iter().position(|key| *key == name).unwrap_or(self.keys.len());
            if bit >= u64::BITS as usize {
                return Err(invalid(format!(
                    "a world has at most 64 keys, and `{name}` is one more"
                )));
            }
            if bit == self.keys.len() {
                self.keys.push(name);
            }
            bits |= 1 << bit;
        }
        Ok(Keys::from_bits(bits))
    }
}

impl Session {
    pub(super) fn body(&self, space: &Space, walker: &AnyWalker) -> Result<&Body> {
        let bodies = self.world.bake_settings().bodies();
        let Some(walker) = walker.as_ref().map(Gd::bind) else { return Ok(&bodies[0]) };
        if !walker.body_name.is_empty() {
            let name = walker.body_name.to_string();
            let named = bodies.iter().find(|body| body.name() == name);
            return named.ok_or_else(|| invalid(format!("the world has no body named `{name}`")));
        }
        if walker.radius <= 0.0 {
            return Ok(&bodies[0]);
        }
        let least = walker.radius / space.unit() - RADIUS_TOLERANCE;
        let by_radius = |a: &&Body, b: &&Body| a.radius().total_cmp(&b.radius());
        let fitting = bodies.iter().filter(|body| body.radius() >= least).min_by(by_radius);
        Ok(fitting.or_else(|| bodies.iter().max_by(by_radius)).unwrap_or(&bodies[0]))
    }

    pub(super) fn walker(&mut self, space: &Space, walker: &AnyWalker) -> Result<Walker> {
        let profile = self.names.profile(self.body(space, walker)?.name()).unwrap_or_default();
        let keys = walker.as_ref().map(|walker| self.names.keys(&walker.bind().keys));
        Ok(Walker::new(profile).with_keys(keys.transpose()?.unwrap_or_default()))
    }
}
