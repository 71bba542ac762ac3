//! Saves, recordings and messages that are damaged or too large.

use twox_hash::XxHash3_64;
use wayworld::crowd::Agent;
use wayworld::space::Lattice;
use wayworld::world::{Delta, Feed, Proposal, Recording, Role, Save};
use wayworld::{ErrorKind, Result};

use crate::tiles;

type Read = fn(&[u8]) -> Result<()>;

/// The bytes of a kind and a version.
const HEADER: usize = 12;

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
            // Version 2 with its second bit flipped is 0, and with any other a later one.
            let kind = if bit != 65 && (64..96).contains(&bit) {
                ErrorKind::Newer
            } else {
                ErrorKind::Damaged
            };
            assert_eq!(read(&flipped).unwrap_err().kind(), kind);
        }
    }
}

#[test]
fn a_wrong_length_under_a_right_checksum_is_refused() {
    for (bytes, read, most) in documents() {
        // A recording's first block comes after its length, which stands twice.
        let number_at = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap());
        let (start, end) = match bytes.starts_with(b"WAYW-REC") {
            true => (HEADER + 8, HEADER + 8 + number_at(HEADER) as usize),
            false => (HEADER, bytes.len()),
        };
        let length = number_at(start + 8);
        for (claimed, kind) in [
            (length - 1, ErrorKind::Damaged),
            (length + 1, ErrorKind::Damaged),
            (most << 20, ErrorKind::Damaged),
            ((most << 20) + 1, ErrorKind::Limit),
        ] {
            let body = [&claimed.to_le_bytes(), &bytes[start + 12..end]].concat();
            let forged =
                [&bytes[..start], &XxHash3_64::oneshot(&body).to_le_bytes(), &body, &bytes[end..]]
                    .concat();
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

#[test]
fn a_client_predicts_whatever_count_of_proposals_a_delta_gave() {
    let [_, _, (bytes, ..), _] = documents();
    let json = lz4_flex::decompress_size_prepended(&bytes[HEADER + 8..]).unwrap();
    let json = String::from_utf8(json).unwrap();
    let forged = json.replace("\"answered\":0", &format!("\"answered\":{}", u64::MAX));
    assert_ne!(forged, json);
    let block = lz4_flex::compress_prepend_size(forged.as_bytes());
    let bytes = [&bytes[..HEADER], &XxHash3_64::oneshot(&block).to_le_bytes(), &block].concat();

    let mut client = tiles(&["...."], Lattice::Square).with_role(Role::Client).build().unwrap();
    client.apply_delta(&Delta::from_bytes(&bytes).unwrap()).unwrap();
    assert!(client.predict([3, 0, 0]).unwrap().is_ok());
}
