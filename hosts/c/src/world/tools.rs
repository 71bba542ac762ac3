//! The viewer and the times of a tick, for looking into a running game.

use std::time::Instant;

use wayworld::world::Phase;

use super::WwWorld;
use crate::boundary::*;

/// The seconds that each phase of a tick took.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwTickTimes {
    /// Stamping and carrying out commands.
    pub commands: f64,
    /// Baking edits, taking up regions and repairing tables.
    pub land: f64,
    /// Agents' searches, beside draw sets and props.
    pub search_and_sight: f64,
    /// Moving agents.
    pub movement: f64,
    /// Characters' actions and alerts.
    pub characters: f64,
    /// Publishing slots.
    pub bridge: f64,
}

/// Advances it by one tick, and times that for a profiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_tick_timed(
    world: WwWorld,
    times: *mut WwTickTimes,
    size: usize,
) -> WwStatus {
    world.write(|running| {
        let (mut spent, mut last) = (WwTickTimes::default(), Instant::now());
        let end_of = |phase| {
            let seconds = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
            match phase {
                Phase::Commands => spent.commands += seconds,
                Phase::Land => spent.land += seconds,
                Phase::SearchAndSight => spent.search_and_sight += seconds,
                Phase::Movement => spent.movement += seconds,
                Phase::Characters => spent.characters += seconds,
                Phase::Bridge => spent.bridge += seconds,
                _ => {}
            }
        };
        running.tick(|world| world.tick_in_phases(end_of))?;
        put_sized(times, size, spent)
    })
}

/// Starts a web server that shows the world and lets a browser change it, in each tick from now on.
/// It needs a library with the cargo feature `viewer`. Port 0 is any that is free. It listens on
/// 127.0.0.1 unless `ip` says otherwise, and also answers under the `host_names`, between commas.
/// Optional: `port`, `title`, `ip`, `host_names`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_attach_viewer(
    world: WwWorld,
    port: u16,
    title: *const c_char,
    ip: *const c_char,
    host_names: *const c_char,
) -> WwStatus {
    world.write(|running| {
        server::attach(
            running,
            port,
            [text_if_any(title)?, text_if_any(ip)?, text_if_any(host_names)?],
        )
    })
}

/// The page to open, or an empty text without a viewer. Beyond loopback it ends in a secret token.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_viewer_url(
    world: WwWorld,
    url: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.read(|running| put_text((url, capacity, count), &server::url(running)))
}

/// Stops its viewer, if it has one, and takes that one's cameras away. Destroying it stops that too.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_detach_viewer(world: WwWorld) -> WwStatus {
    world.write(server::detach)
}

#[cfg(feature = "viewer")]
mod server {
    use std::net::IpAddr;
    use std::sync::{Mutex, PoisonError};

    use wayworld_viewer::{Viewer, ViewerSettings, page_error};

    use crate::boundary::*;
    use crate::world::Running;

    pub(super) fn attach(
        running: &mut Running,
        port: u16,
        [title, ip, hosts]: [Option<&str>; 3],
    ) -> Result {
        running.world.live()?;
        if running.viewer.is_some() {
            return Err(invalid("this world has a viewer already"));
        }
        if let Some(cause) = page_error() {
            return Err(invalid(format!(
                "this library was built without the viewer's page: {cause}"
            )));
        }
        let address = |ip: &str| {
            ip.parse::<IpAddr>().map_err(|_| invalid(format!("{ip:?} is no IP address")))
        };
        let settings = ViewerSettings::default()
            .with_port(port)
            .maybe(title, ViewerSettings::with_title)
            .maybe(ip.map(address).transpose()?, ViewerSettings::with_ip);
        let hosts = hosts.into_iter().flat_map(|all| all.split(',')).map(str::trim);
        let viewer = Viewer::start(&hosts.fold(settings, ViewerSettings::with_allowed_host))?;
        running.viewer = Some(Mutex::new(viewer));
        Ok(())
    }

    pub(super) fn url(running: &Running) -> String {
        let url =
            |viewer: &Mutex<Viewer>| viewer.lock().unwrap_or_else(PoisonError::into_inner).url();
        running.viewer.as_ref().map(url).unwrap_or_default()
    }

    pub(super) fn detach(running: &mut Running) -> Result {
        let Some(viewer) = running.viewer.take() else { return Ok(()) };
        running.change(|world, _| {
            viewer.into_inner().unwrap_or_else(PoisonError::into_inner).detach(world);
            Ok(())
        })
    }
}

#[cfg(not(feature = "viewer"))]
mod server {
    use crate::boundary::*;
    use crate::world::Running;

    pub(super) fn attach(_: &mut Running, _: u16, _: [Option<&str>; 3]) -> Result {
        Err(invalid("this library has no viewer: build it with `--features viewer`"))
    }

    pub(super) fn url(_: &Running) -> String {
        String::new()
    }

    pub(super) fn detach(_: &mut Running) -> Result {
        Ok(())
    }
}
