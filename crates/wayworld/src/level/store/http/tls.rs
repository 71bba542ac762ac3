//! Which certificates HTTPS trusts.

use std::sync::Arc;

use ureq::tls::{Certificate, RootCerts, TlsConfig};

pub(super) struct Trust {
    pub config: TlsConfig,
    /// Why some certificates could not be read. It matters only if a server is then rejected.
    pub load_error: Option<String>,
}

impl Trust {
    /// Trusts what `SSL_CERT_FILE` and `SSL_CERT_DIR` name, or else the system's store. A system
    /// with no store, such as a bare container, gets Mozilla's roots, which are built in.
    pub(super) fn load() -> Self {
        let found = rustls_native_certs::load_native_certs();
        let is_set = |variable| std::env::var_os(variable).is_some();
        let has_no_store =
            found.certs.is_empty() && !is_set("SSL_CERT_FILE") && !is_set("SSL_CERT_DIR");
        let certificates = found.certs.iter().map(|der| Certificate::from_der(der).to_owned());
        let roots = if has_no_store { RootCerts::WebPki } else { certificates.into() };
        #[allow(deprecated, reason = "the other provider adds minutes to a first build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = TlsConfig::builder().unversioned_rustls_crypto_provider(provider);
        Self {
            config: config.root_certs(roots).build(),
            load_error: found.errors.first().map(ToString::to_string),
        }
    }
}
