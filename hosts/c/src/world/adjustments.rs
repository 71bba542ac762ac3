//! What had to change for a save to fit a patched level.

use wayworld::world::Adjusted;

use super::WwWorld;
use crate::boundary::*;
use crate::props::WwInstanceId;

/// What an adjustment is about. Later releases add subjects.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwAdjusted {
    /// Something that this interface has no name for.
    Other,
    /// The grid, a body, a key, a material, an edit, an occupant or the scatter.
    World,
    /// The place, speed or order of `agent`.
    Agent,
    /// The door that `door` names.
    Door,
    /// The link that `link` names.
    Link,
    /// The block that `block` names.
    Block,
    /// The painted cost that `paint` names.
    Paint,
    /// The prop that `prop` names, which the game had added.
    Prop,
    /// The watcher that `watcher` names.
    Watcher,
    /// The obstacle that `obstacle` names.
    Obstacle,
    /// The part that `part` names.
    Part,
}

/// One thing that had to change or be dropped. Its subject names the id that is set, and the rest
/// are zero. The id of what was dropped is stale.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwAdjustment {
    /// What it is about.
    pub subject: WwAdjusted,
    /// An agent.
    pub agent: WwAgentId,
    /// A door.
    pub door: WwDoorId,
    /// A link.
    pub link: WwLinkId,
    /// A block.
    pub block: WwBlockId,
    /// A painted cost.
    pub paint: WwPaintId,
    /// A prop.
    pub prop: WwInstanceId,
    /// A watcher.
    pub watcher: WwWatcherId,
    /// An obstacle.
    pub obstacle: WwObstacleId,
    /// A part.
    pub part: WwPartId,
}
zero_by_default!(WwAdjustment);

impl WwAdjustment {
    fn new(subject: Adjusted, stamp: Stamp) -> Self {
        let of = |subject| Self { subject, ..Self::default() };
        match subject {
            Adjusted::World => of(WwAdjusted::World),
            Adjusted::Agent(id) => Self { agent: stamp.give(id), ..of(WwAdjusted::Agent) },
            Adjusted::Door(id) => Self { door: stamp.give(id), ..of(WwAdjusted::Door) },
            Adjusted::Link(id) => Self { link: stamp.give(id), ..of(WwAdjusted::Link) },
            Adjusted::Block(id) => Self { block: stamp.give(id), ..of(WwAdjusted::Block) },
            Adjusted::Paint(id) => Self { paint: stamp.give(id), ..of(WwAdjusted::Paint) },
            Adjusted::Prop(id) => Self { prop: id.into(), ..of(WwAdjusted::Prop) },
            Adjusted::Watcher(id) => Self { watcher: stamp.give(id), ..of(WwAdjusted::Watcher) },
            Adjusted::Obstacle(id) => Self { obstacle: stamp.give(id), ..of(WwAdjusted::Obstacle) },
            Adjusted::Part(id) => Self { part: stamp.give(id), ..of(WwAdjusted::Part) },
            _ => of(WwAdjusted::Other),
        }
    }
}

/// What had to change or be dropped when it was restored on a changed level.
/// `ww_world_adjustment_message` has a sentence on each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_adjustments(
    world: WwWorld,
    adjustments: *mut WwAdjustment,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let all = world.adjustments().iter().map(|it| WwAdjustment::new(it.subject(), stamp));
        put_sized_list((adjustments, item_size, capacity, count), all)
    })
}

/// A sentence on the adjustment at this position of `ww_world_adjustments`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_adjustment_message(
    world: WwWorld,
    index: u32,
    message: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        let adjustment = world.adjustments().get(index as usize);
        let adjustment =
            adjustment.ok_or_else(|| invalid(format!("there is no adjustment {index}")))?;
        put_text((message, capacity, count), &adjustment.to_string())
    })
}
