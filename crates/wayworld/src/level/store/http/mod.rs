//! A store on a static web host or in a bucket.

mod response;
mod tls;
mod url;

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ureq::http::{HeaderName, HeaderValue, Response, StatusCode, header};
use ureq::{Agent, Body, ResponseExt};

use self::response::{Failure, read_file};
use self::tls::Trust;
use self::url::FolderUrl;
use super::{Store, on_file};
use crate::base::backoff::BackOff;
use crate::base::parallel::lock;
use crate::base::setters::setters;
use crate::{Error, ErrorKind, Result};

const MAX_REDIRECTS: u32 = 5;
const MAX_ATTEMPTS: u32 = 16;
/// The longest that a read sleeps before an attempt.
const MAX_SLEEP: Duration = Duration::from_secs(10);
/// Caps `Retry-After`, so that one wrong header can't block the store for good.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60 * 60);
/// Longer time-outs could overflow the clock.
const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

/// Files under a URL, read with `GET`. Clones share their connections.
///
/// A broken connection, a time-out, a short body and the statuses 408, 429 and 5xx are tried
/// again. After a `Retry-After` no request is sent until its time has come: a read waits up to
/// 10 seconds for that, and otherwise fails at once.
///
/// The usual proxy variables apply, except to loopback addresses. HTTPS trusts the system's
/// certificates, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
///
/// A system with no certificates gets Mozilla's roots. The statuses 404 and 410 are
/// [`Missing`](crate::ErrorKind::Missing). The content encoding `gzip` is decoded, and S3's label
/// `aws-chunked` is ignored.
#[derive(Clone)]
pub struct Http {
    agent: Agent,
    url: FolderUrl,
    headers: Vec<(HeaderName, HeaderValue)>,
    certificate_error: Option<String>,
    timeout: Duration,
    stall_timeout: Duration,
    attempts: u32,
    back_off: BackOff<Duration>,
    /// When the server's last `Retry-After` ends.
    retry_at: Arc<Mutex<Instant>>,
}

impl Http {
    /// The folder at `url`, which may also name the folder's `manifest.json`. A query, such as a
    /// signed token, and a percent-encoded `user:password@` are sent with every request but left
    /// out of messages. No connection is made yet.
    ///
    /// # Errors
    /// The URL is not a valid `http` or `https` one.
    pub fn new(url: &str) -> Result<Self> {
        let (url, trust) = (FolderUrl::parse(url)?, Trust::load());
        let mut config = Agent::config_builder()
            .tls_config(trust.config)
            .http_status_as_error(false)
            .https_only(url.folder.scheme_str() == Some("https"))
            .accept_encoding("gzip")
            .user_agent(concat!("wayworld/", env!("CARGO_PKG_VERSION")));
        if url.is_loopback() {
            config = config.proxy(None);
        }
        Ok(Self {
            agent: config.build().into(),
            url,
            headers: Vec::new(),
            certificate_error: trust.load_error,
            timeout: Duration::from_secs(120),
            stall_timeout: Duration::from_secs(10),
            attempts: 3,
            back_off: BackOff { first: Duration::from_millis(200), longest: MAX_SLEEP },
            retry_at: Arc::new(Mutex::new(Instant::now())),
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

    setters! {
        /// The longest that one attempt may take, from finding the host to the last byte. The
        /// default is two minutes.
        with_timeout(timeout: Duration) => timeout = timeout.min(MAX_TIMEOUT);
        /// The longest wait for a connection or for the next byte. The default is 10 seconds.
        with_stall_timeout(timeout: Duration) => stall_timeout = timeout.min(MAX_TIMEOUT);
        /// How often a read is tried, from 1 to 16. The default is 3.
        with_attempts(attempts: u32) => attempts = attempts.clamp(1, MAX_ATTEMPTS);
        /// The wait before the second attempt, 200 ms by default. It doubles each time, up to 10
        /// seconds.
        with_back_off(first: Duration) => back_off.first = first;
    }

    fn read_with_retries(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        let mut failures = 0;
        loop {
            self.honour_retry_after()?;
            let message = match self.fetch(name, max_len) {
                Ok(bytes) => return Ok(bytes),
                Err(Failure::Permanent(error)) => return Err(error),
                Err(Failure::Tls(cause)) => match &self.certificate_error {
                    Some(error) => format!("{cause}; the trusted ones were not all read: {error}"),
                    None => cause,
                },
                Err(Failure::Transient { cause, retry_after }) => {
                    let asked = Instant::now() + retry_after.min(MAX_RETRY_AFTER);
                    let mut retry_at = lock(&self.retry_at);
                    *retry_at = asked.max(*retry_at);
                    drop(retry_at);
                    failures += 1;
                    if failures < self.attempts {
                        std::thread::sleep(self.back_off.delay(failures));
                        continue;
                    }
                    format!("{cause} (attempt {failures} of {failures})")
                }
            };
            return Err(Error::new(ErrorKind::Io, message));
        }
    }

    fn honour_retry_after(&self) -> Result<()> {
        let wait = lock(&self.retry_at).saturating_duration_since(Instant::now());
        if wait > MAX_SLEEP {
            let message =
                format!("the server is busy, and asks for a wait of {} s", wait.as_secs());
            return Err(Error::new(ErrorKind::Io, message));
        }
        std::thread::sleep(wait);
        Ok(())
    }

    fn fetch(&self, name: &str, max_len: u64) -> Result<Vec<u8>, Failure> {
        let url = self.url.of_file(name);
        let mut response = self.get(&url)?;
        // A redirect drops the password. Where it has led back to our own server, send it again.
        let last = response.get_uri();
        if response.status() == StatusCode::UNAUTHORIZED
            && *last != *url
            && self.url.is_same_origin(last)
        {
            response = self.get(&last.to_string())?;
        }
        read_file(response, max_len)
    }

    fn get(&self, url: &str) -> Result<Response<Body>, ureq::Error> {
        let mut request = self.agent.get(url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        if let Some(credentials) = &self.url.authorization
            && self.headers.iter().all(|(name, _)| name != header::AUTHORIZATION)
        {
            request = request.header(header::AUTHORIZATION, credentials);
        }
        request
            .config()
            .timeout_global(Some(self.timeout))
            .timeout_connect(Some(self.stall_timeout))
            .timeout_per_read(Some(self.stall_timeout))
            .max_redirects(if self.headers.is_empty() { MAX_REDIRECTS } else { 0 })
            .build()
            .call()
    }
}

impl Store for Http {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        on_file(self, name, || self.read_with_retries(name, max_len))
    }

    fn describe(&self, name: &str) -> String {
        format!("{}{name}", self.url.folder)
    }
}

impl fmt::Debug for Http {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Http").field("url", &self.url.folder).finish_non_exhaustive()
    }
}
