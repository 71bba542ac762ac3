//! How doors, links, blocks and painted costs reach the land.

use bevy_ecs::prelude::*;
use wayworld::Result;
use wayworld::graph::{BlockId, Door, DoorId, Link, LinkId, PaintId};
use wayworld::search::Walker;
use wayworld::space::Place;

use super::part::{ChangedOrMoved, Part, Site, replace};
use crate::resource::{Bindings, Table};
use crate::{NavBlock, NavDoor, NavLink, NavPaint, Wayworld};

impl NavDoor {
    fn placed(&self, wayworld: &Wayworld, site: Site) -> Result<Door> {
        match self.0.has_points() {
            true => self.0.placed(&site.placement(wayworld)?, &wayworld.grid()),
            false => Ok(self.0.clone()),
        }
    }
}

impl Part for NavDoor {
    type Id = DoorId;
    type Changes = ChangedOrMoved<Self>;
    const NAME: &str = "NavDoor";
    const IS_REAPPLIED: bool = true;

    fn table(bindings: &mut Bindings) -> &mut Table<DoorId, Self> {
        &mut bindings.doors
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<DoorId> {
        let door = self.placed(wayworld, site)?;
        wayworld.add_door(door)
    }

    fn remove(wayworld: &mut Wayworld, id: DoorId) -> Result<()> {
        wayworld.remove_door(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        (id, old): (DoorId, Self),
    ) -> Result<DoorId> {
        let door = self.placed(wayworld, site)?;
        let present = wayworld.door(id).ok().map(|present| present.with_state(self.state()));
        if present.as_ref() != Some(&door) {
            // Only the world knows which node a single point snaps to, so add the door and compare.
            let new = wayworld.add_door(door)?;
            if present != wayworld.door(new).ok() {
                // Removing fails only if the game has already done it by id.
                _ = wayworld.remove_door(id);
                return Ok(new);
            }
            wayworld.remove_door(new)?;
        }
        self.update_mirror(wayworld, (id, old))
    }

    fn update_mirror(&self, wayworld: &mut Wayworld, (id, old): (DoorId, Self)) -> Result<DoorId> {
        if self.state() != old.state() {
            wayworld.set_door(id, self.state())?;
        }
        Ok(id)
    }
}

impl NavLink {
    /// The link with its ends snapped to floors. An end with no floor yet keeps the place of its
    /// point, and the link dangles.
    fn placed(&self, wayworld: &Wayworld, site: Site) -> Result<Link> {
        self.0.map_points(|point| {
            let point = site.placement(wayworld)?.apply(point);
            wayworld.floor_or_place(Walker::default(), point).map(Into::into)
        })
    }
}

impl Part for NavLink {
    type Id = LinkId;
    type Changes = ChangedOrMoved<Self>;
    const NAME: &str = "NavLink";
    const IS_REAPPLIED: bool = true;

    fn table(bindings: &mut Bindings) -> &mut Table<LinkId, Self> {
        &mut bindings.links
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<LinkId> {
        let link = self.placed(wayworld, site)?;
        wayworld.add_link(link)
    }

    fn remove(wayworld: &mut Wayworld, id: LinkId) -> Result<()> {
        wayworld.remove_link(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        (id, old): (LinkId, Self),
    ) -> Result<LinkId> {
        let link = self.placed(wayworld, site)?;
        // An end can't be snapped while its region is unloaded, so it stays put until that loads.
        let stays = |before: Place, now: Place| {
            let region = wayworld.grid().region_of(before);
            before == now || !wayworld.is_loaded(region) && region == wayworld.grid().region_of(now)
        };
        let is_same = |present: Link| {
            *self == old && stays(present.from(), link.from()) && stays(present.to(), link.to())
        };
        if wayworld.link(id).is_ok_and(is_same) {
            return Ok(id);
        }
        replace(self, wayworld, site, id)
    }
}

impl Part for NavBlock {
    type Id = BlockId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavBlock";

    fn table(bindings: &mut Bindings) -> &mut Table<BlockId, Self> {
        &mut bindings.blocks
    }

    fn add(&self, wayworld: &mut Wayworld, _: Site) -> Result<BlockId> {
        wayworld.block(self.0)
    }

    fn remove(wayworld: &mut Wayworld, id: BlockId) -> Result<()> {
        wayworld.unblock(id)
    }
}

impl Part for NavPaint {
    type Id = PaintId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavPaint";

    fn table(bindings: &mut Bindings) -> &mut Table<PaintId, Self> {
        &mut bindings.paints
    }

    fn add(&self, wayworld: &mut Wayworld, _: Site) -> Result<PaintId> {
        wayworld.paint(self.places, self.factor)
    }

    fn remove(wayworld: &mut Wayworld, id: PaintId) -> Result<()> {
        wayworld.remove_paint(id)
    }
}
