//! Each pick of a world's library as one number, and back.

use wayworld::collection::{CollectionMap, Library, Packer, Pick, PickBatch, Unpacker};

use crate::boundary::*;

#[derive(Clone)]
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

    /// A gap is 0.
    pub(crate) fn pack_maybe(&self, pick: Option<Pick>) -> u64 {
        pick.map_or(0, |pick| self.pack(pick))
    }

    pub(super) fn partition(&self, packed: impl Iterator<Item = u64>) -> Result<Vec<PickBatch>> {
        Ok(self.1.partition(packed)?)
    }

    pub(super) fn map(&self) -> CollectionMap {
        self.0.map()
    }

    pub(crate) fn unpack(&self, packed: u64) -> Result<Pick> {
        Ok(self.1.unpack(packed)?)
    }
}
