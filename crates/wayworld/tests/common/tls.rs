//! A loopback HTTPS server.
//!
//! `tls/server.pem` has its key and a certificate for 127.0.0.1, valid from 2020 to 2120. It is
//! signed by `tls/authority.pem`, which was made for these tests and whose key was thrown away.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub(crate) const AUTHORITY: &str = include_str!("tls/authority.pem");
const SERVER: &[u8] = include_bytes!("tls/server.pem");

/// Answers one request with `body`. Gives the port, and a thread that fails if the handshake does.
pub(crate) fn serve_once(body: &'static str) -> (u16, JoinHandle<io::Result<()>>) {
    #[allow(deprecated, reason = "the library is built with this provider alone")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let certificate = CertificateDer::from_pem_slice(SERVER).unwrap();
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], PrivateKeyDer::from_pem_slice(SERVER).unwrap());
    let connection = ServerConnection::new(Arc::new(config.unwrap())).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let thread = thread::spawn(move || {
        let mut stream = BufReader::new(StreamOwned::new(connection, listener.accept()?.0));
        while stream.read_line(&mut String::new())? > "\r\n".len() {}
        let stream = stream.get_mut();
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
        stream.flush()
    });
    (port, thread)
}
