//! Keeps other web sites away from the viewer, and limits the rate of a tab's messages.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Instant;

/// The messages that a tab may send in a second. `BURST` is the most at once, after a quiet spell.
const RATE: f64 = 200.0;
const BURST: f64 = 400.0;

/// Whether a `Host` header names this server. Another site can point a name of its own at this
/// machine (DNS rebinding), so only numeric addresses and the allowed names will do. The port is
/// not checked, because a tunnel may change it.
pub(super) fn is_our_host(host: &str, listening: IpAddr, names: &[String]) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    let ip = match name.strip_prefix('[').and_then(|name| name.strip_suffix(']')) {
        Some(inner) => inner.parse::<Ipv6Addr>().map(IpAddr::from),
        None => name.parse::<Ipv4Addr>().map(IpAddr::from),
    };
    let mut known = names.iter().map(String::as_str).chain(["localhost"]);
    ip.is_ok_and(|ip| ip.is_loopback() || !listening.is_loopback())
        || known.any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether an `Origin` header is that of a page from `host`.
pub(super) fn is_same_origin(origin: &str, host: &str) -> bool {
    let authority = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
    authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
}

/// A token bucket.
pub(super) struct RateLimiter {
    tokens: f64,
    refilled_at: Instant,
}

impl RateLimiter {
    pub(super) fn new(now: Instant) -> Self {
        Self { tokens: BURST, refilled_at: now }
    }

    /// Counts a message, and says whether it is within the rate.
    pub(super) fn take(&mut self, now: Instant) -> bool {
        self.tokens =
            (self.tokens + (now - self.refilled_at).as_secs_f64() * RATE).min(BURST) - 1.0;
        self.refilled_at = now;
        self.tokens >= 0.0
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn only_our_own_names_are_hosts() {
        let (loopback, any) = (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into());
        let names = ["studio.test".to_owned()];
        for host in
            ["localhost", "LOCALHOST:80", "127.0.0.1:7420", "[::1]:1", "[::1]", "studio.test:9"]
        {
            assert!(is_our_host(host, loopback, &names), "{host}");
        }
        for host in ["", "other.test", "localhost.other.test", "127.0.0.1.test:80", "localhost:x"] {
            assert!(!is_our_host(host, any, &names), "{host}");
        }
        assert!(is_our_host("192.0.2.7:7420", any, &[]));
        assert!(!is_our_host("192.0.2.7:7420", loopback, &[]));
    }

    #[test]
    fn a_steady_rate_passes_and_a_flood_does_not() {
        let start = Instant::now();
        let mut limiter = RateLimiter::new(start);
        assert!((0..2000).all(|i| limiter.take(start + Duration::from_millis(6 * i))));
        let later = start + Duration::from_secs(100);
        assert_eq!((0..1000).take_while(|_| limiter.take(later)).count(), 400);
    }
}
