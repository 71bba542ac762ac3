//! Calls that change props.

use super::World;
use super::save::Op;
use crate::scenery::collection::{Pick, Transform};
use crate::scenery::props::Props;
use crate::scenery::scatter::InstanceId;
use crate::{Error, Result};

impl World {
    /// Removes a prop for good. Its footprint opens to routes in the next tick.
    ///
    /// # Errors
    /// There is no such prop, or the voxels under it can't be read.
    pub fn remove_prop(&mut self, id: InstanceId) -> Result<()> {
        with_props(&mut self.props)?.remove(self.navigator.terrain(), id)?;
        self.land.editions[1] += 1;
        self.log(|| Op::RemoveProp(id));
        Ok(())
    }

    /// Adds a prop for good.
    ///
    /// # Errors
    /// The world has no scatter, the pick is not of its library, or the transform is out of range.
    pub fn add_prop(&mut self, pick: Pick, transform: Transform) -> Result<InstanceId> {
        let (id, change) = with_props(&mut self.props)?.add(pick, transform)?;
        self.land.editions[1] += 1;
        self.log(|| Op::AddProp(change));
        Ok(id)
    }

    pub(super) fn block_routes(&mut self) -> Result<()> {
        self.props.as_mut().map_or(Ok(()), |props| props.block_routes(&mut self.navigator))
    }
}

pub(super) fn with_props(props: &mut Option<Props>) -> Result<&mut Props> {
    props.as_mut().ok_or_else(|| Error::invalid("this world was built with no scatter"))
}
