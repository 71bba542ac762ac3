//! The secret that a page must show when the viewer listens beyond loopback.

use subtle::ConstantTimeEq;
use wayworld::{Error, ErrorKind, Result};

/// 128 random bits, held as the query parameter `token=HEX`.
#[derive(Clone)]
pub(super) struct Token(String);

impl Token {
    pub(super) fn generate() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| {
            Error::new(ErrorKind::Io, format!("can't make the viewer's token: {error}"))
        })?;
        Ok(Self(format!("token={:032x}", u128::from_le_bytes(bytes))))
    }

    pub(super) fn as_parameter(&self) -> &str {
        &self.0
    }

    /// Whether a query string has the token. Compares in constant time, against timing attacks.
    pub(super) fn is_in(&self, query: &str) -> bool {
        query.split('&').any(|parameter| parameter.as_bytes().ct_eq(self.0.as_bytes()).into())
    }
}
