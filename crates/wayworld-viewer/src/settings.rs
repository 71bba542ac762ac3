//! How a viewer is set up.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

/// Where a [`Viewer`](crate::Viewer) listens, and what it shows first.
#[derive(Clone, Debug)]
pub struct ViewerSettings {
    pub(crate) address: SocketAddr,
    pub(crate) hosts: Vec<String>,
    pub(crate) title: String,
    pub(crate) start: Option<[i32; 2]>,
}

impl Default for ViewerSettings {
    fn default() -> Self {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, Self::DEFAULT_PORT));
        Self { address, hosts: Vec::new(), title: String::new(), start: None }
    }
}

impl ViewerSettings {
    /// The port of a viewer that is given none.
    pub const DEFAULT_PORT: u16 = 7420;

    /// Sets the port; 0 takes any that is free.
    #[must_use]
    pub fn with_port(mut self, port: u16) -> Self {
        self.address.set_port(port);
        self
    }

    /// Listens on another address than 127.0.0.1. Beyond loopback, a page needs the token in
    /// [`Viewer::url`](crate::Viewer::url).
    #[must_use]
    pub fn with_ip(mut self, ip: IpAddr) -> Self {
        self.address.set_ip(ip);
        self
    }

    /// Also answers under this host name, which has no port. By default it answers only under
    /// `localhost` and numeric addresses.
    #[must_use]
    pub fn with_allowed_host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// Sets the name that the page gives the world.
    #[must_use]
    pub fn with_title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the voxel column `[x, z]` that the camera starts at. By default it frames the whole
    /// level, or of a huge one the land round the controlled character.
    #[must_use]
    pub fn with_start(self, column: [i32; 2]) -> Self {
        Self { start: Some(column), ..self }
    }
}
