//! The URL of a pack's folder, with its secrets kept apart from what messages may show.

use std::net::IpAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::http::{HeaderValue, Uri};

use crate::{Error, Result};

#[derive(Clone)]
pub(super) struct FolderUrl {
    /// The scheme, host, port and path, ending in a slash. It holds no secret.
    pub folder: Uri,
    /// The query string with its leading `?`, or empty.
    query: String,
    /// The user and password, as Basic authentication (RFC 7617).
    pub authorization: Option<HeaderValue>,
}

impl FolderUrl {
    /// Errors don't quote the URL, which may hold a password.
    pub(super) fn parse(url: &str) -> Result<Self> {
        let uri: Uri = url.trim().parse().map_err(bad_url)?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) =
            (uri.scheme_str(), uri.authority())
        else {
            return Err(bad_url("it must start with http:// or https://"));
        };
        let (user_info, server) =
            authority.as_str().rsplit_once('@').unwrap_or(("", authority.as_str()));
        let host = authority.host();
        if host.is_empty() || server != host && authority.port_u16().is_none() {
            return Err(bad_url("it needs a host, and any port must be a number up to 65535"));
        }
        let path = uri.path().strip_suffix("/manifest.json").unwrap_or(uri.path());
        let folder = format!("{scheme}://{server}{}/", path.trim_end_matches('/'));
        Ok(Self {
            folder: folder.parse().map_err(bad_url)?,
            query: uri.query().map_or(String::new(), |query| format!("?{query}")),
            authorization: (!user_info.is_empty()).then(|| basic(user_info)).transpose()?,
        })
    }

    pub(super) fn of_file(&self, name: &str) -> String {
        format!("{}{name}{}", self.folder, self.query)
    }

    pub(super) fn is_same_origin(&self, other: &Uri) -> bool {
        other.scheme() == self.folder.scheme() && other.authority() == self.folder.authority()
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.folder.host().is_some_and(|host| {
            let host = host.trim_matches(['[', ']', '.']).to_ascii_lowercase();
            host.rsplit('.').next() == Some("localhost")
                || host.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback())
        })
    }
}

fn bad_url(why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("not a URL to read from: {why}"))
}

/// The header for `user:password`, whose parts are percent-encoded (RFC 3986, section 3.2.1).
fn basic(user_info: &str) -> Result<HeaderValue> {
    let (user, password) = user_info.split_once(':').unwrap_or((user_info, ""));
    if percent_decode_str(user).any(|byte| byte == b':') {
        return Err(bad_url("a user name with a colon can't be sent"));
    }
    let credentials = Vec::from_iter(percent_decode_str(&format!("{user}:{password}")));
    let mut value = HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(credentials)))
        .map_err(bad_url)?;
    value.set_sensitive(true);
    Ok(value)
}

#[test]
fn loopback_hosts_are_told_from_others() {
    let is_loopback = |host| FolderUrl::parse(&format!("http://{host}")).unwrap().is_loopback();
    let own = ["localhost", "Pack.LOCALHOST.", "127.8.0.1", "[::1]", "[::ffff:127.0.0.1]"];
    assert!(own.into_iter().all(is_loopback));
    assert!(!["localhost.example", "notlocalhost", "192.0.2.1"].into_iter().any(is_loopback));
}
