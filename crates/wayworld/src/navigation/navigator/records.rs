//! Doors, links, blocks and painted costs as a save holds them, with their handles.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Navigator;
use crate::Result;
use crate::base::arena::Ledger;
use crate::base::space::RegionKey;
use crate::navigation::graph::{Block, BlockBook, Door, Fixtures, Link, Volume};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Records {
    doors: Vec<Door>,
    links: Vec<Link>,
    paints: Vec<(Volume, f64)>,
    blocks: Vec<Block>,
    ledgers: ([Ledger; 3], Ledger),
}

impl Navigator {
    pub(crate) fn records(&self) -> Records {
        let (fixtures, blocks) = (&self.fixtures, self.live.blocks());
        Records {
            doors: fixtures.doors().map(|cell| cell.door()).collect(),
            links: fixtures.links().map(|(_, &link)| link).collect(),
            paints: fixtures.paints().map(|(_, volume, factor)| (volume, factor)).collect(),
            blocks: blocks.iter().map(|(_, block)| block).collect(),
            ledgers: (fixtures.ledgers(), blocks.ledger()),
        }
    }

    /// Replaces the records of a navigator that has loaded nothing yet.
    pub(crate) fn restore_records(&mut self, records: &Records) -> Result<()> {
        let Records { doors, links, paints, blocks, ledgers } = records;
        let counts = [doors.len(), links.len(), paints.len()];
        self.land.view.fixtures = Arc::new(Fixtures::resuming(&ledgers.0, counts, self.mark)?);
        *self.live.blocks_mut() = BlockBook::resuming(&ledgers.1, blocks.len(), self.mark)?;
        self.land.view.list_shortcuts();
        doors.iter().try_for_each(|door| self.add_door(door.clone()).map(drop))?;
        links.iter().try_for_each(|&link| self.add_link(link).map(drop))?;
        paints.iter().try_for_each(|&(volume, factor)| self.paint(volume, factor).map(drop))?;
        blocks.iter().try_for_each(|&block| self.block(block).map(drop))
    }

    /// The regions whose outlines in the pack are out of date.
    pub(crate) fn stale_outlines(&self) -> Vec<RegionKey> {
        self.land.outlines.unpacked.iter().copied().collect()
    }

    pub(crate) fn restore_stale_outlines(&mut self, keys: &[RegionKey]) {
        keys.iter().for_each(|&key| self.land.outlines.invalidate(key));
    }
}
