//! Changes to one number of a binary body.

use fastrand::Rng;

use crate::envelope::put_number;

pub(super) fn change(body: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let at = rng.choice(0..body.len())?;
    let number = super::integer(body[at].into(), rng) as u64;
    let (replaced, new) = match rng.u8(..6) {
        0 => (1, vec![body[at] ^ 1 << rng.u8(..8)]),
        1 => (1, vec![number as u8]),
        2 => (4, (number as u32).to_le_bytes().into()),
        3 => (4, (number as u32).to_be_bytes().into()),
        4 => (4, (super::float(rng) as f32).to_le_bytes().into()),
        _ => {
            let mut varying = Vec::new();
            put_number(&mut varying, number);
            (1, varying)
        }
    };
    Some([&body[..at], &new, body.get(at + replaced..)?].concat())
}
