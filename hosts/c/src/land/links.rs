//! Links.

use wayworld::graph::{Link, LinkKind};
use wayworld::space::{Layers, Location};

use crate::boundary::*;
use crate::space::{WwPlace, WwVector};
use crate::world::WwWorld;

/// What a link is to the game. It sets how agents cross it, and searches treat every kind alike.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwLinkKind {
    /// Climbed.
    Ladder,
    /// Jumped.
    Jump,
    /// Ridden.
    Lift,
    /// Crossed at once.
    Teleport,
    /// A kind of the game's own.
    Custom,
}
codes!(WwLinkKind::Custom);

/// A way from one node to another at any distance.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwLink {
    pub size: u32,
    /// A ladder by default.
    pub kind: MaybeUninit<WwLinkKind>,
    /// Where it starts.
    pub from: WwPlace,
    /// Where it ends.
    pub to: WwPlace,
    /// In cells. With -1, the default, a ladder costs twice its length, a teleport 1, and any other
    /// kind its length.
    pub cost: f64,
    /// It is for profiles that may use one of these layers: all by default.
    pub layers: u32,
    /// The number of a custom kind.
    pub custom: u32,
    /// Whether it can be taken backwards too, as by default.
    pub two_way: bool,
    /// How long a crossing takes. With 0, the default, that follows from its kind and length.
    pub seconds: f64,
    /// How many agents it holds at once. With 0, the default, that follows from its kind.
    pub capacity: u32,
    /// Whether an agent stays on it until `ww_world_finish_link`.
    pub finish_by_game: bool,
}

impl From<Link> for WwLink {
    fn from(link: Link) -> Self {
        let (kind, custom) = match link.kind() {
            LinkKind::Ladder => (WwLinkKind::Ladder, 0),
            LinkKind::Jump => (WwLinkKind::Jump, 0),
            LinkKind::Lift => (WwLinkKind::Lift, 0),
            LinkKind::Custom(number) => (WwLinkKind::Custom, number),
            _ => (WwLinkKind::Teleport, 0),
        };
        Self {
            size: size_of::<Self>() as u32,
            kind: MaybeUninit::new(kind),
            from: link.from().into(),
            to: link.to().into(),
            cost: link.cost(),
            layers: link.layers().bits(),
            custom,
            two_way: link.is_two_way(),
            seconds: link.seconds().unwrap_or_default(),
            capacity: link.capacity().unwrap_or_default(),
            finish_by_game: link.is_finished_by_game(),
        }
    }
}

const BY_LENGTH: f64 = -1.0;

impl Default for WwLink {
    fn default() -> Self {
        Self { cost: BY_LENGTH, ..Link::new(LinkKind::Ladder, [0; 3], [0; 3]).into() }
    }
}

/// Gives a `WwLink` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_link_init(defaults: *mut WwLink, size: usize) {
    init(defaults, size);
}

/// Adds a link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_link(
    world: WwWorld,
    link: *const WwLink,
    id: *mut WwLinkId,
) -> WwStatus {
    add_link(world, id, || sized(link).map(|link| (link, [link.from.into(), link.to.into()])))
}

/// Adds a link between the nodes of two points, which must be loaded. Its `from` and `to` are not read.
/// Optional: `link`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_link_between(
    world: WwWorld,
    start: WwVector,
    end: WwVector,
    link: *const WwLink,
    id: *mut WwLinkId,
) -> WwStatus {
    add_link(world, id, || Ok((sized_or_default(link)?, [start.into(), end.into()])))
}

/// `read` gives the link and its ends.
unsafe fn add_link(
    world: WwWorld,
    id: *mut WwLinkId,
    read: impl FnOnce() -> Result<(WwLink, [Location; 2])>,
) -> WwStatus {
    world.change(|world, stamp| {
        let (raw, [from, to]) = read()?;
        let kind = match code(raw.kind)? {
            WwLinkKind::Ladder => LinkKind::Ladder,
            WwLinkKind::Jump => LinkKind::Jump,
            WwLinkKind::Lift => LinkKind::Lift,
            WwLinkKind::Teleport => LinkKind::Teleport,
            WwLinkKind::Custom => LinkKind::Custom(raw.custom),
        };
        let link = Link::new(kind, from, to)
            .when(raw.cost != BY_LENGTH, |link| link.with_cost(raw.cost))
            .with_two_way(raw.two_way)
            .with_layers(Layers::from_bits(raw.layers))
            .with_finish_by_game(raw.finish_by_game)
            .unless_zero(raw.seconds, Link::with_seconds)
            .unless_zero(raw.capacity, Link::with_capacity);
        let added = world.add_link(link)?;
        put(id, stamp.give_new(added, |id| world.remove_link(id))?)
    })
}

/// A link as it was added, with the places of its ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_link(
    world: WwWorld,
    id: WwLinkId,
    link: *mut WwLink,
    size: usize,
) -> WwStatus {
    world.query(|world, stamp| {
        put_sized(link, size, WwLink { size: size as u32, ..world.link(stamp.take(id)?)?.into() })
    })
}

/// Takes a link away.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_remove_link(world: WwWorld, link: WwLinkId) -> WwStatus {
    world.change(|world, stamp| Ok(world.remove_link(stamp.take(link)?)?))
}

/// The level's first link with this name, if there is one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_link_named(
    world: WwWorld,
    name: *const c_char,
    link: *mut WwLinkId,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, stamp| {
        put_found(link, found, world.link_named(text(name)?).map(|id| stamp.give(id)))
    })
}
