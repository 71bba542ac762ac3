//! Each pick of a world's library as one number, and back.

use wayworld::collection::{Library, Packer, Pick, Unpacker};

use crate::boundary::*;

pub(crate) struct Picks(Packer, Unpacker);

impl Picks {
    pub(crate) fn new(library: &Library) -> Result<Self> {
        let packer = Packer::new(library, 0)?;
        let unpacker = Unpacker::new(library, [&packer.map()])?;
        Ok(Self(packer, unpacker))
    }

    /// Only a pick of another library fails to pack, and a world has none.
    pub(crate) fn pack(&self, pick: Pick) -> u64 {
        self.0.pack(pick).unwrap_or_default()
    }

    pub(super) fn unpack(&self, packed: u64) -> Result<Pick> {
        Ok(self.1.unpack(packed)?)
    }
}
