//! The HTTP store, against a loopback server that misbehaves.

#![cfg(feature = "http")]

#[path = "common/server.rs"]
mod server;

use std::time::Duration;

use server::{Reply, Server};
use wayworld::ErrorKind;
use wayworld::store::{Http, MemoryStore, Store, WritableStore};

const LEN: u64 = 300_000;
const FOR_EVER: Duration = Duration::from_secs(3600);

fn contents() -> Vec<u8> {
    (0..LEN).map(|at| (at % 251) as u8).collect()
}

fn serve() -> (Server, Http) {
    let store = MemoryStore::new();
    store.write("a.bin", &contents()).unwrap();
    let server = Server::start(store);
    let http = Http::new(&server.url()).unwrap().with_back_off(Duration::from_millis(1));
    (server, http)
}

#[test]
fn passing_faults_are_retried_a_bounded_number_of_times() {
    let (server, http) = serve();
    let busy = Reply::StatusWith(429, "Retry-After: 0".into());
    for fault in [Reply::Drop, Reply::Truncate, Reply::Status(500), Reply::Status(503), busy] {
        server.script([fault.clone(), fault.clone()]);
        assert!(http.read("a.bin", LEN).unwrap() == contents(), "{fault:?}");
        server.reply_with(move |_| fault.clone());
        let error = http.read("a.bin", LEN).unwrap_err();
        assert_eq!((error.kind(), server.take_requests().len()), (ErrorKind::Io, 6));
        assert!(error.to_string().starts_with(&format!("{}/a.bin: ", server.url())), "{error}");
    }
}

#[test]
fn lasting_faults_are_not_retried() {
    let (server, http) = serve();
    let packed = Reply::StatusWith(200, "Content-Encoding: gzip".into());
    for (name, reply, kind, words) in [
        ("b.bin", Reply::Whole, ErrorKind::Missing, "404"),
        ("a.bin", Reply::Status(403), ErrorKind::Io, "403"),
        ("a.bin", Reply::Status(206), ErrorKind::Io, "206"),
        ("a.bin", packed, ErrorKind::Io, "gzip"),
        ("a.bin", Reply::Trickle(FOR_EVER), ErrorKind::Limit, "299999 bytes"),
        ("a.bin", Reply::Unsized, ErrorKind::Limit, "299999 bytes"),
    ] {
        server.script([reply]);
        let error = http.read(name, LEN - 1).unwrap_err();
        assert_eq!((error.kind(), server.take_requests().len()), (kind, 1), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
    assert_eq!(http.read("../a.bin", LEN).unwrap_err().kind(), ErrorKind::Invalid);
    assert!(server.take_requests().is_empty());
}

#[test]
fn a_silent_or_trickling_server_times_out() {
    let (server, http) = serve();
    let short = Duration::from_millis(100);
    let stalling = http.clone().with_timeout(Duration::MAX).with_stall_timeout(short);
    let hurried = http.with_timeout(short).with_stall_timeout(Duration::MAX);
    for (http, reply) in [
        (&stalling, Reply::Slow(FOR_EVER)),
        (&stalling, Reply::Trickle(FOR_EVER)),
        (&hurried, Reply::Trickle(Duration::from_millis(5))),
    ] {
        server.reply_with(move |_| reply.clone());
        let error = http.read("a.bin", LEN).unwrap_err().to_string();
        assert!(error.ends_with("timed out (attempt 3 of 3)"), "{error}");
    }
}

#[test]
fn bytes_arrive_as_they_were_sent() {
    let (server, http) = serve();
    server.script([Reply::Slow(Duration::from_millis(30)), Reply::Unsized, Reply::FlipBit]);
    for wrong_bytes in [0, 0, 1] {
        let bytes = http.read("a.bin", LEN).unwrap();
        assert_eq!(bytes.len() as u64, LEN);
        assert_eq!(bytes.iter().zip(contents()).filter(|(a, b)| **a != *b).count(), wrong_bytes);
    }
}

#[test]
fn secrets_are_sent_but_never_shown() {
    let (server, _) = serve();
    let url = server.url().replace("http://", "HTTP://me:secret@") + "/?sig=secret#top";
    let http = Http::new(&url).unwrap().with_header("X-Key", "old").unwrap();
    let http = http.with_header("x-key", "secret").unwrap();
    assert!(http.read("a.bin", LEN).unwrap() == contents());
    let head = &server.take_requests()[0].head;
    assert!(head.starts_with("GET /world/a.bin?sig=secret HTTP/1.1"), "{head}");
    assert!(head.contains("x-key: secret") && !head.contains("x-key: old"), "{head}");
    assert!(head.contains("authorization: Basic"), "{head}");
    let missing = http.read("b.bin", LEN).unwrap_err();
    let refused = http.clone().with_header("x-key", "secret\r\n").unwrap_err();
    assert!(!format!("{http:?} {missing} {refused}").contains("secret"));
}

#[test]
fn redirects_are_followed_unless_a_header_would_go_along() {
    let ((server, http), (mirror, _)) = (serve(), serve());
    let location = format!("Location: {}/a.bin", mirror.url());
    server.reply_with(move |_| Reply::StatusWith(302, location.clone()));
    assert!(http.read("a.bin", LEN).unwrap() == contents());
    let error = http.clone().with_header("x-key", "1").unwrap().read("a.bin", LEN).unwrap_err();
    assert!(error.to_string().contains("302"), "{error}");
    assert_eq!(mirror.take_requests().len(), 1);

    server.reply_with(|_| Reply::StatusWith(302, "Location: /world/a.bin".into()));
    assert!(http.read("a.bin", LEN).unwrap_err().to_string().contains("too many redirects"));
}

#[test]
fn bad_urls_are_refused() {
    for url in
        ["", "worlds/valley", "ftp://localhost/", "http://", "http://localhost:99999", "http://a b"]
    {
        assert_eq!(Http::new(url).unwrap_err().kind(), ErrorKind::Invalid, "{url}");
    }
}

/// Variables can't be set safely in a running test, so another test is run again with them.
#[test]
fn loopback_bypasses_a_proxy() {
    let proxy = Server::start(MemoryStore::new());
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "bytes_arrive_as_they_were_sent"])
        .envs(["ALL_PROXY", "HTTP_PROXY", "http_proxy"].map(|name| (name, proxy.url())))
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    assert!(proxy.take_requests().is_empty());
}
