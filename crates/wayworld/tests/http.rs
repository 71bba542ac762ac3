//! The HTTP store, against a loopback server that misbehaves.

#![cfg(feature = "http")]

#[path = "common/server.rs"]
mod server;
#[path = "common/tls.rs"]
mod tls;

use std::io::Read;
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use server::{Reply, Server};
use wayworld::ErrorKind;
use wayworld::store::{Http, MemoryStore, Store, WritableStore};

const LEN: u64 = 300_000;
const FOR_EVER: Duration = Duration::from_secs(3600);

fn contents() -> Vec<u8> {
    (0..LEN).map(|at| (at % 251) as u8).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::new();
    flate2::read::GzEncoder::new(bytes, Default::default()).read_to_end(&mut encoded).unwrap();
    encoded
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
    let packed = Reply::Encoded("gzip, br", gzip(&contents()));
    for (name, reply, kind, words) in [
        ("b.bin", Reply::Whole, ErrorKind::Missing, "404"),
        ("a.bin", Reply::Status(403), ErrorKind::Io, "403"),
        ("a.bin", Reply::Status(206), ErrorKind::Io, "206"),
        ("a.bin", packed, ErrorKind::Io, "can't decode the Content-Encoding \"gzip, br\""),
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
fn a_url_may_name_the_manifest() {
    let (server, _) = serve();
    for (end, query) in [("/manifest.json", ""), ("/manifest.json?sig=a/b#top", "?sig=a/b")] {
        assert!(
            Http::new(&(server.url() + end)).unwrap().read("a.bin", LEN).unwrap() == contents()
        );
        let head = &server.take_requests()[0].head;
        assert!(head.starts_with(&format!("GET /world/a.bin{query} ")), "{head}");
    }
    for folder in ["/old-manifest.json/", "/manifest.json/"] {
        assert_eq!(
            Http::new(&(server.url() + folder)).unwrap().describe(""),
            server.url() + folder
        );
    }
}

#[test]
fn user_and_password_are_percent_decoded() {
    let (server, _) = serve();
    let url = |user_info: &str| server.url().replace("://", &format!("://{user_info}@"));
    // The first two are the examples of RFC 7617.
    for (user_info, sent) in [
        ("Aladdin:open%20sesame", "QWxhZGRpbjpvcGVuIHNlc2FtZQ=="),
        ("test:123%C2%A3", "dGVzdDoxMjPCow=="),
        ("a%40b:c%2fd%3Ae+%2525", "YUBiOmMvZDplKyUyNQ=="),
        ("key", "a2V5Og=="),
    ] {
        server.script([Reply::Status(401)]);
        let error = Http::new(&url(user_info)).unwrap().read("a.bin", LEN).unwrap_err();
        let shown = format!("{}/a.bin: the server answered 401 Unauthorized", server.url());
        assert_eq!(error.to_string(), shown);
        let [request] = &server.take_requests()[..] else { panic!("one request is enough") };
        assert!(request.head.contains(&format!("authorization: Basic {sent}\r\n")), "{request:?}");
    }
    assert!(!Http::new(&url("a%3Ab:secret")).unwrap_err().to_string().contains("secret"));

    let http = Http::new(&url("me:secret")).unwrap().with_header("Authorization", "Bearer 1");
    http.unwrap().read("a.bin", LEN).unwrap();
    let head = &server.take_requests()[0].head;
    assert!(head.contains("Bearer 1") && !head.contains("Basic"), "{head}");
}

#[test]
fn a_password_follows_a_redirect_only_to_its_own_server() {
    let ((server, _), (mirror, _)) = (serve(), serve());
    let http = Http::new(&server.url().replace("://", "://me:se%2Fcret@")).unwrap();
    let redirect = |to: &str| Reply::StatusWith(302, format!("Location: {to}/a.bin"));
    server.script([redirect("/moved/world"), Reply::Status(401)]);
    assert!(http.read("a.bin", LEN).unwrap() == contents());
    let head = &server.take_requests()[2].head;
    assert!(head.starts_with("GET /moved/") && head.contains("authorization"), "{head}");

    server.script([redirect(&mirror.url())]);
    mirror.script([Reply::Status(401)]);
    assert!(http.read("a.bin", LEN).unwrap_err().to_string().contains("401"));
    let [request] = &mirror.take_requests()[..] else { panic!("one request is enough") };
    assert!(!request.head.contains("authorization"), "{request:?}");
}

#[test]
fn a_long_retry_after_keeps_every_read_away_from_the_server() {
    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + FOR_EVER);
    // The three forms of a date, from a server whose clock is far from ours.
    let dates = [
        "Sun, 06 Nov 1994 08:49:37 GMT",
        "Sunday, 06-Nov-94 08:49:37 GMT",
        "Sun Nov  6 08:49:37 1994",
    ]
    .map(|date| format!("{date}\r\nDate: Sun, 06 Nov 1994 08:00:00 GMT"));
    for value in dates.into_iter().chain([in_an_hour, "3000".into(), u64::MAX.to_string()]) {
        let (server, http) = serve();
        server.script([Reply::StatusWith(503, format!("Retry-After: {value}"))]);
        for http in [http.clone(), http] {
            let error = http.read("a.bin", LEN).unwrap_err().to_string();
            assert!(error.contains("asks for a wait of"), "{value}: {error}");
        }
        assert_eq!(server.take_requests().len(), 1, "{value}");
    }
}

#[test]
fn a_short_retry_after_is_waited_for_and_a_past_or_bad_one_is_not() {
    let (server, http) = serve();
    let busy = |value: &str| Reply::StatusWith(429, format!("Retry-After: {value}"));
    server.script([busy("Sun, 06 Nov 1994 08:49:37 GMT"), busy("soon")]);
    assert!(http.read("a.bin", LEN).unwrap() == contents());

    server.script([busy("Sun, 06 Nov 1994 08:49:37 GMT\r\nDate: Sun, 06 Nov 1994 08:49:36 GMT")]);
    let started = Instant::now();
    assert!(http.read("a.bin", LEN).unwrap() == contents());
    // A lower bound, which no load on the machine can break.
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn gzip_is_decoded_and_the_label_of_an_s3_upload_is_ignored() {
    let (server, http) = serve();
    let (plain, packed) = (contents(), gzip(&contents()));
    let two_members = [gzip(&plain[..1000]), gzip(&plain[1000..])].concat();
    for (coding, bytes) in [
        ("gzip", &packed),
        ("X-GZip", &two_members),
        ("gzip, gzip", &gzip(&packed)),
        ("aws-chunked", &plain),
        ("AWS-Chunked, identity", &plain),
        ("", &plain),
        ("aws-chunked,gzip", &packed),
        ("gzip ,, aws-chunked", &packed),
        ("aws-chunked\r\nContent-Encoding: gzip", &packed),
    ] {
        server.script([Reply::Encoded(coding, bytes.clone())]);
        assert!(http.read("a.bin", LEN).unwrap() == plain, "{coding}");
        assert_eq!(server.take_requests().len(), 1, "{coding}");
    }
    // The limit is on the file, which here is shorter than its gzip.
    server.script([Reply::Encoded("gzip", gzip(b"tiny"))]);
    assert_eq!(http.read("a.bin", 4).unwrap(), b"tiny");
}

#[test]
fn gzip_that_is_too_long_or_damaged_is_refused() {
    let (server, http) = serve();
    let packed = gzip(&contents());
    // Decoding must stop at the limit, and so never meet the damage that follows.
    let bomb = [gzip(&vec![0; 10 * LEN as usize]), b"damage".to_vec()].concat();
    for (coding, bytes, kind, words) in [
        ("gzip", packed.clone(), ErrorKind::Limit, "299999 bytes"),
        ("gzip", bomb, ErrorKind::Limit, "299999 bytes"),
        ("gzip", gzip(b"").repeat(20_000), ErrorKind::Limit, "299999 bytes"),
        ("gzip", packed[..packed.len() / 2].to_vec(), ErrorKind::Io, "can't decode the gzip"),
        ("gzip", b"plain after all".to_vec(), ErrorKind::Io, "can't decode the gzip"),
        ("gzip, gzip, gzip", gzip(&gzip(&gzip(b""))), ErrorKind::Io, "Content-Encoding"),
    ] {
        server.reply_with(move |_| Reply::Encoded(coding, bytes.clone()));
        let error = http.read("a.bin", LEN - 1).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }
}

/// Variables can't be set safely in a running test, so it runs itself again to do each read.
#[test]
fn https_trusts_what_the_certificate_variables_name() {
    if let Ok(url) = std::env::var("WAYWORLD_TEST_URL") {
        let read = Http::new(&url).unwrap().read("a.bin", LEN).map(String::from_utf8);
        return println!("{read:?}");
    }
    let read = |host: &str, variable: Option<(&str, &std::path::Path)>| {
        let (port, server) = tls::serve_once("over TLS");
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "https_trusts_what_the_certificate_variables_name", "--nocapture"])
            .env("WAYWORLD_TEST_URL", format!("https://{host}:{port}/world"))
            .env_remove("SSL_CERT_FILE")
            .env_remove("SSL_CERT_DIR")
            .envs(variable)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(server.join().unwrap().is_ok(), printed.contains("over TLS"), "{printed}");
        printed
    };
    let folder = tempfile::tempdir().unwrap();
    let (file, missing) = (folder.path().join("authority.pem"), folder.path().join("missing.pem"));
    std::fs::write(&file, tls::AUTHORITY).unwrap();
    for (host, variable, words) in [
        ("127.0.0.1", Some(("SSL_CERT_FILE", &*file)), "over TLS"),
        ("127.0.0.1", Some(("SSL_CERT_DIR", folder.path())), "over TLS"),
        ("127.0.0.1", None, "UnknownIssuer"),
        ("127.0.0.1", Some(("SSL_CERT_FILE", &missing)), "missing.pem"),
        ("localhost", Some(("SSL_CERT_FILE", &file)), "not valid for name"),
    ] {
        let printed = read(host, variable);
        assert!(printed.contains(words), "{host} {variable:?}: {printed}");
    }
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
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "bytes_arrive_as_they_were_sent"])
        .envs(["ALL_PROXY", "HTTP_PROXY", "http_proxy"].map(|name| (name, proxy.url())))
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    assert!(proxy.take_requests().is_empty());
}
