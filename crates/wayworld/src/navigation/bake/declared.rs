//! A level's declared doors and links, on the lattice.

use super::Layout;
use crate::Result;
use crate::base::space::Place;
use crate::level::terrain::{Area, DeclaredDoor, DeclaredLink};
use crate::navigation::graph::{Door, DoorState, Fixtures, Keys, Link, LinkKind, Volume};

impl Layout {
    pub(crate) fn door(&self, declared: &DeclaredDoor) -> Result<Door> {
        let volume = |&[min, max]: &[[i32; 3]; 2]| -> Result<Volume> {
            let window =
                self.columns_over(Area { min: [min[0], min[2]], max: [max[0], max[2]] })?;
            Ok(Volume::new(window.min.at(min[1]), window.max.at(max[1])))
        };
        // A level with a door that covers nothing is refused before it has a layout.
        let first = Door::at(volume(&declared.boxes[0])?);
        let mut door = declared.boxes[1..]
            .iter()
            .try_fold(first, |door, corners| volume(corners).map(|volume| door.and(volume)))?;
        if let Some(key) = declared.key() {
            door = door.needs(self.key_named(key).unwrap_or_default());
        }
        Ok(match (declared.closed, declared.key()) {
            (false, _) => door.with_state(DoorState::Open),
            (true, None) => door.with_state(DoorState::Closed),
            (true, Some(_)) => door,
        })
    }

    pub(crate) fn link(&self, declared: &DeclaredLink) -> Result<Link> {
        let kind = match declared.kind.as_str() {
            "ladder" => LinkKind::Ladder,
            "jump" => LinkKind::Jump,
            "lift" => LinkKind::Lift,
            _ => LinkKind::Teleport,
        };
        let place = |[x, y, z]: [i32; 3]| {
            if self.terrain.is_tiled() {
                return Ok(Place::new(x, y, z));
            }
            let middle = |v| (f64::from(v) + 0.5) * self.terrain.voxel_size();
            self.grid.place_at([middle(x), 0.0, middle(z)]).map(|place| place.column().at(y))
        };
        let link = Link::new(kind, place(declared.ends[0])?, place(declared.ends[1])?);
        Ok(link.with_cost(declared.cost).with_two_way(declared.two_way))
    }

    pub(crate) fn key_named(&self, name: &str) -> Option<Keys> {
        let bit = self.terrain.keys().iter().position(|key| key == name)?;
        1_u64.checked_shl(bit as u32).map(Keys::from_bits)
    }

    /// Refuses what a navigator would, so that no pack is written that can't be opened.
    pub(super) fn check_declared(&self) -> Result<()> {
        let mut fixtures = Fixtures::default();
        for door in self.terrain.doors() {
            let added = self.door(door).and_then(|d| fixtures.add_door(d, self.grid.lattice));
            added.map_err(|error| error.within(format_args!("door `{}`", door.name())))?;
        }
        for link in self.terrain.links() {
            let added = self.link(link).and_then(|link| fixtures.add_link(link));
            added.map_err(|error| error.within(format_args!("link `{}`", link.name())))?;
        }
        Ok(())
    }
}
