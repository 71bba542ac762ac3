//! A trip in a pack on a web server that misbehaves.

#[path = "../../common/server.rs"]
mod server;

use std::collections::BTreeMap;
use std::time::Duration;

use server::{Reply, Server};
use wayworld::search::Outcome;
use wayworld::store::Http;
use wayworld::{ErrorKind, Navigator, NavigatorSettings};

use super::{Road, Traveller, open};

fn connect(server: &Server) -> Navigator {
    let http = Http::new(&server.url()).unwrap().with_back_off(Duration::from_millis(1));
    open(http, &NavigatorSettings::default())
}

#[test]
fn slow_dropped_and_damaged_replies_only_delay_a_trip() {
    let road = Road::plain(5);
    let (server, mut calm) =
        (Server::start(road.blueprint().store()), Traveller::new(road.request()));
    assert_eq!(calm.finish(&mut connect(&server)), Ok(Outcome::Found));

    let (mut world, mut seen) = (connect(&server), BTreeMap::<String, usize>::new());
    server.reply_with(move |file| {
        let count = seen.entry(file.into()).and_modify(|count| *count += 1).or_default();
        let slow = Reply::Slow(Duration::from_millis(10));
        [Reply::Drop, Reply::FlipBit, Reply::Truncate, slow][*count % 4].clone()
    });
    let mut traveller = Traveller::new(road.request());
    assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
    assert_eq!(traveller.places, calm.places);
}

#[test]
fn a_region_that_is_always_damaged_is_an_error_until_it_is_mended() {
    let road = Road::plain(5);
    let server = Server::start(road.blueprint().store());
    let (mut world, mut traveller) = (connect(&server), Traveller::new(road.request()));
    server.reply_with(|file| if file.starts_with("r2_") { Reply::FlipBit } else { Reply::Whole });
    let error = traveller.finish(&mut world).unwrap_err();
    assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains("r2_0_0"), "{error}");
    assert_eq!(traveller.ask(&mut world), Err(error));
    server.script([]);
    world.request_load(road.key(2));
    assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
}
