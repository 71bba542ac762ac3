//! Saves, recordings and messages that are damaged or too large.

use twox_hash::XxHash3_64;
use wayworld::crowd::Agent;
use wayworld::space::Lattice;
use wayworld::world::{Delta, Feed, Proposal, Recording, Role, Save};
use wayworld::{ErrorKind, Result};

use crate::tiles;

type Read = fn(&[u8]) -> Result<()>;

/// The bytes of a kind, a version and a checksum.
const HEADER: usize = 20;

/// A small document of each kind, with its reader and the most MiB of JSON that it may hold.
fn documents() -> [(Vec<u8>, Read, u32); 4] {
    let [mut server, mut client] = [Role::Server, Role::Client].map(|role| {
        tiles(&["...."], Lattice::Square).with_role(role).with_recording("").build().unwrap()
    });
    let hero = server.spawn(Agent::at([0, 0, 0])).unwrap();
    server.tick();
    let delta = Feed::new(&server, Some(hero)).next(&server, [0, 0, 0], 9.0).unwrap();
    client.apply_delta(&delta).unwrap();
    let proposal = client.predict([3, 0, 0]).unwrap().unwrap();
    let recording = server.recording().unwrap().to_bytes().unwrap();
    [
        (server.save().unwrap().to_bytes().unwrap(), |b| Save::from_bytes(b).map(drop), 2000),
        (recording, |b| Recording::from_bytes(b).map(drop), 2000),
        (delta.to_bytes().unwrap(), |b| Delta::from_bytes(b).map(drop), 256),
        (proposal.to_bytes().unwrap(), |b| Proposal::from_bytes(b).map(drop), 1),
    ]
}

#[test]
fn every_truncation_and_flipped_bit_is_refused() {
    for (bytes, read, _) in documents() {
        read(&bytes).unwrap();
        for end in 0..bytes.len() {
            assert_eq!(read(&bytes[..end]).unwrap_err().kind(), ErrorKind::Damaged);
        }
        for bit in 0..bytes.len() * 8 {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            let kind = if (65..96).contains(&bit) { ErrorKind::Newer } else { ErrorKind::Damaged };
            assert_eq!(read(&flipped).unwrap_err().kind(), kind);
        }
    }
}

#[test]
fn a_wrong_length_under_a_right_checksum_is_refused() {
    for (bytes, read, most) in documents() {
        let length = u32::from_le_bytes(*bytes[HEADER..].first_chunk().unwrap());
        for (claimed, kind) in [
            (length - 1, ErrorKind::Damaged),
            (length + 1, ErrorKind::Damaged),
            (most << 20, ErrorKind::Damaged),
            ((most << 20) + 1, ErrorKind::Limit),
        ] {
            let body = [&claimed.to_le_bytes(), &bytes[HEADER + 4..]].concat();
            let forged = [&bytes[..12], &XxHash3_64::oneshot(&body).to_le_bytes(), &body].concat();
            assert_eq!(read(&forged).unwrap_err().kind(), kind, "{claimed}");
        }
    }
}

#[cfg(all(feature = "folder", unix))]
#[test]
fn a_file_past_the_limit_is_refused_by_its_length() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((2000 << 20) + 1).unwrap();
    assert_eq!(Save::read(file.path()).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(Recording::read(file.path()).unwrap_err().kind(), ErrorKind::Limit);
}
