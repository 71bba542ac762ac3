//! Turns a response into the file's bytes, or into a failure that says whether to try again.

use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use flate2::read::MultiGzDecoder;
use ureq::Body;
use ureq::http::{HeaderMap, Response, header};

use crate::level::store::check_len;
use crate::{Error, ErrorKind};

/// A stored file may be compressed, and a CDN may compress it again.
const MAX_GZIP_LAYERS: usize = 2;

pub(super) enum Failure {
    Permanent(Error),
    /// The TLS handshake failed, most likely for a certificate that we don't trust.
    Tls(String),
    /// Worth another attempt, once `retry_after` has passed.
    Transient {
        cause: String,
        retry_after: Duration,
    },
}

impl Failure {
    fn permanent(cause: impl Into<String>) -> Self {
        Self::Permanent(Error::new(ErrorKind::Io, cause.into()))
    }

    fn transient(cause: impl Into<String>) -> Self {
        Self::Transient { cause: cause.into(), retry_after: Duration::ZERO }
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::*;
        match error {
            Timeout(_) => Self::transient("the request timed out"),
            Io(error) if error.kind() == io::ErrorKind::InvalidData => Self::Tls(error.to_string()),
            Io(error) => Self::transient(format!("the connection failed: {error}")),
            Protocol(_) | HostNotFound | ConnectionFailed | ConnectProxyFailed(_) | BodyStalled => {
                Self::transient(error.to_string())
            }
            RequireHttpsOnly(_) => Self::permanent("the server redirects from https to http"),
            _ => Self::permanent(error.to_string()),
        }
    }
}

/// Reads and decodes the body. No stage holds much more than `max_len` bytes.
pub(super) fn read_file(response: Response<Body>, max_len: u64) -> Result<Vec<u8>, Failure> {
    check_status(&response)?;
    let layers = gzip_layers(response.headers())?;
    // Gzip makes data that doesn't compress a little longer.
    let margin = if layers > 0 { max_len / 64 + 1024 } else { 0 };
    let check = |len: u64| check_len(len.saturating_sub(margin), max_len);
    let limit = max_len.saturating_add(margin + 1);

    let (body, mut bytes) = (response.into_body(), Vec::new());
    check(body.content_length().unwrap_or(0)).map_err(Failure::Permanent)?;
    body.into_reader().take(limit).read_to_end(&mut bytes).map_err(ureq::Error::from)?;
    for _ in 0..layers {
        check(bytes.len() as u64).map_err(Failure::Permanent)?;
        let encoded = std::mem::take(&mut bytes);
        let decoded = MultiGzDecoder::new(&encoded[..]).take(limit).read_to_end(&mut bytes);
        decoded.map_err(|error| Failure::transient(format!("can't decode the gzip: {error}")))?;
    }
    check_len(bytes.len() as u64, max_len).map_err(Failure::Permanent)?;
    Ok(bytes)
}

fn check_status(response: &Response<Body>) -> Result<(), Failure> {
    let answer = format!("the server answered {}", response.status());
    Err(match response.status().as_u16() {
        200 | 203 => return Ok(()),
        404 | 410 => {
            Failure::Permanent(Error::new(ErrorKind::Missing, format!("no such file: {answer}")))
        }
        408 | 429 | 500..=599 => {
            let retry_after = retry_after(response.headers()).unwrap_or(Duration::ZERO);
            Failure::Transient { cause: answer, retry_after }
        }
        300..=399 => Failure::permanent(format!("{answer}; use the URL that it redirects to")),
        _ => Failure::permanent(answer),
    })
}

/// `Retry-After` is seconds or a date (RFC 9110, section 10.2.3). Anything else asks for no wait.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    if let Ok(seconds) = text(header::RETRY_AFTER)?.parse() {
        return Some(Duration::from_secs(seconds));
    }
    // The server's own clock is the one that counts, as a player's may be wrong.
    let now = date(header::DATE).unwrap_or_else(SystemTime::now);
    date(header::RETRY_AFTER)?.duration_since(now).ok()
}

/// How many times the body was compressed. `Content-Encoding` is a list, in any letter case and
/// on any number of lines (RFC 9110, section 8.4).
fn gzip_layers(headers: &HeaderMap) -> Result<usize, Failure> {
    let mut layers = 0;
    for line in headers.get_all(header::CONTENT_ENCODING) {
        let line = String::from_utf8_lossy(line.as_bytes()).to_ascii_lowercase();
        for coding in line.split(',').map(str::trim) {
            match coding {
                // `aws-chunked` says how the file was uploaded. Some S3 servers keep the label,
                // although they store and send the plain bytes.
                "" | "identity" | "aws-chunked" => {}
                "gzip" | "x-gzip" if layers < MAX_GZIP_LAYERS => layers += 1,
                _ => {
                    return Err(Failure::permanent(format!(
                        "can't decode the Content-Encoding {line:?}: serve it plain or as gzip"
                    )));
                }
            }
        }
    }
    Ok(layers)
}
