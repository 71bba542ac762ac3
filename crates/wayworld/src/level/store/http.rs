//! A store on a static web host or in a bucket.

use std::fmt;
use std::io::Read;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{HeaderName, HeaderValue, Response, Uri, header};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

use super::{Store, check_len, on_file};
use crate::{Error, ErrorKind, Result};

const MAX_REDIRECTS: u32 = 5;
const MAX_ATTEMPTS: u32 = 16;
/// The longest wait between attempts, whatever the server asks for.
const MAX_BACK_OFF: Duration = Duration::from_secs(10);
/// Longer time-outs could overflow the clock.
const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

/// Files under a URL, read with `GET`. Clones share their connections.
///
/// A broken connection, a time-out, a short body and the statuses 408, 429 and 5xx are tried
/// again. The usual proxy variables apply, except to loopback addresses.
#[derive(Clone)]
pub struct Http {
    agent: Agent,
    /// The folder's URL, ending in a slash.
    folder: String,
    /// The same without user and password.
    shown: String,
    /// Empty, or with its question mark.
    query: String,
    headers: Vec<(HeaderName, HeaderValue)>,
    timeout: Duration,
    stall_timeout: Duration,
    attempts: u32,
    back_off: Duration,
}

enum Failure {
    Lasting(Error),
    /// The cause, and how long the server asks to be left alone.
    Passing(String, Duration),
}

impl Http {
    /// The folder at `url`. A query, such as a signed token, is sent with every request but left
    /// out of messages. No connection is made yet.
    ///
    /// # Errors
    /// The URL is not a valid `http` or `https` one.
    pub fn new(url: &str) -> Result<Self> {
        let refuse = |why: &str| Error::invalid(format!("not a URL to read from: {why}"));
        let uri: Uri = url.trim().parse().map_err(|error| refuse(&format!("{error}")))?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) =
            (uri.scheme_str(), uri.authority())
        else {
            return Err(refuse("it must start with http:// or https://"));
        };
        let (host, server) =
            (authority.host(), authority.as_str().rsplit('@').next().unwrap_or(""));
        if host.is_empty() || server != host && authority.port_u16().is_none() {
            return Err(refuse("it needs a host, and any port must be a number up to 65535"));
        }
        #[allow(deprecated, reason = "the other provider adds minutes to a first build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .http_status_as_error(false)
            .https_only(scheme == "https")
            .accept_encoding("identity")
            .user_agent(concat!("wayworld/", env!("CARGO_PKG_VERSION")));
        if is_loopback(host) {
            config = config.proxy(None);
        }
        let path = uri.path().trim_end_matches('/');
        Ok(Self {
            agent: config.build().into(),
            folder: format!("{scheme}://{authority}{path}/"),
            shown: format!("{scheme}://{server}{path}/"),
            query: uri.query().map(|query| format!("?{query}")).unwrap_or_default(),
            headers: Vec::new(),
            timeout: Duration::from_secs(120),
            stall_timeout: Duration::from_secs(10),
            attempts: 3,
            back_off: Duration::from_millis(200),
        })
    }

    /// Sends a header with every request, in place of an earlier one of that name. Redirects are
    /// then refused, so that a key never reaches another server.
    ///
    /// # Errors
    /// The name or the value can't be sent in a header.
    pub fn with_header(mut self, name: &str, value: &str) -> Result<Self> {
        let refuse = |part| Error::invalid(format!("the header {name:?} has an invalid {part}"));
        let name = HeaderName::try_from(name).map_err(|_| refuse("name"))?;
        let mut value = HeaderValue::try_from(value).map_err(|_| refuse("value"))?;
        value.set_sensitive(true);
        self.headers.retain(|(earlier, _)| *earlier != name);
        self.headers.push((name, value));
        Ok(self)
    }

    /// The longest that one attempt may take, from finding the host to the last byte. The default
    /// is two minutes.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.min(MAX_TIMEOUT);
        self
    }

    /// The longest wait for a connection or for the next byte. The default is 10 seconds.
    #[must_use]
    pub fn with_stall_timeout(mut self, timeout: Duration) -> Self {
        self.stall_timeout = timeout.min(MAX_TIMEOUT);
        self
    }

    /// How often a read is tried, from 1 to 16. The default is 3.
    #[must_use]
    pub fn with_attempts(mut self, attempts: u32) -> Self {
        self.attempts = attempts.clamp(1, MAX_ATTEMPTS);
        self
    }

    /// The wait before the second attempt, 200 ms by default. It doubles each time, and a server's
    /// `Retry-After` in seconds can lengthen it, up to 10 seconds.
    #[must_use]
    pub fn with_back_off(mut self, first: Duration) -> Self {
        self.back_off = first.min(MAX_BACK_OFF);
        self
    }

    fn fetch(&self, name: &str, max_len: u64) -> Result<Vec<u8>, Failure> {
        let mut request = self.agent.get(format!("{}{name}{}", self.folder, self.query));
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let request = request
            .config()
            .timeout_global(Some(self.timeout))
            .timeout_connect(Some(self.stall_timeout))
            .timeout_per_read(Some(self.stall_timeout))
            .max_redirects(if self.headers.is_empty() { MAX_REDIRECTS } else { 0 })
            .build();
        let response = request.call()?;
        check_head(&response)?;
        let body = response.into_body();
        check_len(body.content_length().unwrap_or(0), max_len).map_err(Failure::Lasting)?;
        let mut bytes = Vec::new();
        let read = body.into_reader().take(max_len.saturating_add(1)).read_to_end(&mut bytes);
        read.map_err(ureq::Error::from)?;
        check_len(bytes.len() as u64, max_len).map_err(Failure::Lasting)?;
        Ok(bytes)
    }
}

impl Store for Http {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        on_file(self, name, || {
            let mut attempt = 1;
            loop {
                match self.fetch(name, max_len) {
                    Ok(bytes) => return Ok(bytes),
                    Err(Failure::Lasting(error)) => return Err(error),
                    Err(Failure::Passing(cause, _)) if attempt == self.attempts => {
                        let message = format!("{cause} (attempt {attempt} of {attempt})");
                        return Err(Error::new(ErrorKind::Io, message));
                    }
                    Err(Failure::Passing(_, asked)) => {
                        let wait = asked.max(self.back_off * (1 << (attempt - 1)));
                        std::thread::sleep(wait.min(MAX_BACK_OFF));
                    }
                }
                attempt += 1;
            }
        })
    }

    fn describe(&self, name: &str) -> String {
        format!("{}{name}", self.shown)
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Http").field("url", &self.shown).finish_non_exhaustive()
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::*;
        let lasting = |cause: String| Self::Lasting(Error::new(ErrorKind::Io, cause));
        let passing = |cause: String| Self::Passing(cause, Duration::ZERO);
        match error {
            Timeout(_) => passing("the request timed out".into()),
            // This is how rustls reports a certificate that it rejects.
            Io(error) if error.kind() == std::io::ErrorKind::InvalidData => {
                lasting(error.to_string())
            }
            Io(error) => passing(format!("the connection failed: {error}")),
            Protocol(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) | BodyStalled => {
                passing(error.to_string())
            }
            RequireHttpsOnly(_) => lasting("the server redirects from https to http".into()),
            _ => lasting(error.to_string()),
        }
    }
}

/// Passes only a response whose body is the file itself.
fn check_head(response: &Response<Body>) -> Result<(), Failure> {
    let text = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let lasting = |kind, cause| Err(Failure::Lasting(Error::new(kind, cause)));
    let answer = format!("the server answered {}", response.status());
    match response.status().as_u16() {
        200 | 203 => match text(header::CONTENT_ENCODING) {
            Some(coding) if !coding.is_empty() && !coding.eq_ignore_ascii_case("identity") => {
                lasting(ErrorKind::Io, format!("the file came encoded as {coding:?}, not as it is"))
            }
            _ => Ok(()),
        },
        404 | 410 => lasting(ErrorKind::Missing, format!("no such file: {answer}")),
        408 | 429 | 500..=599 => {
            let seconds = text(header::RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
            Err(Failure::Passing(answer, Duration::from_secs(seconds.unwrap_or(0))))
        }
        300..=399 => lasting(ErrorKind::Io, format!("{answer}; use the URL that it redirects to")),
        _ => lasting(ErrorKind::Io, answer),
    }
}

fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']).to_ascii_lowercase();
    host.rsplit('.').next() == Some("localhost")
        || host.parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::is_loopback;

    #[test]
    fn loopback_hosts_are_told_from_others() {
        let own = ["localhost", "Pack.LOCALHOST.", "127.8.0.1", "[::1]", "[::ffff:127.0.0.1]"];
        assert!(own.into_iter().all(is_loopback));
        assert!(!["localhost.example", "notlocalhost", "192.0.2.1"].into_iter().any(is_loopback));
    }
}
