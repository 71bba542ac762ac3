//! Sets the speeds of a group that keeps together.
//!
//! All walk at the slowest one's speed, and those who are ahead slow down until the rest are level.
//! But nobody slows down in another member's way: in single file the last could never catch up, and
//! the whole group would crawl.

use std::collections::BTreeMap;

use crate::base::space::Grid;
use crate::base::space::hash::FastMap;
use crate::crowd::agents::{AgentState, Agents, March, Marcher, Plan};
use crate::crowd::discs::{Size, Vector};
use crate::navigation::search::View;

/// How often the members' speeds are set.
const PACING_SECONDS: f64 = 0.25;
/// A member slows down as it gets ahead of the last one, and would stop at this many seconds ahead.
const LEAD_SECONDS: f64 = 2.5;
/// A member keeps at least this share of the group's speed, so that it doesn't block a gap.
const MIN_SPEED_SHARE: f64 = 0.45;
/// A member is in the way of another that would reach it in this time.
const IN_THE_WAY_SECONDS: f64 = 0.5;
/// Caps the distance covered in `IN_THE_WAY_SECONDS`, so that a fast group compares only near
/// neighbours.
const MAX_IN_THE_WAY_RADII: f64 = 6.0;
/// A member's direction is towards the node that is this far along its path.
const DIRECTION_NODES: usize = 3;

struct Member {
    index: u32,
    marcher: Marcher,
    position: [f64; 3],
    direction: Vector,
    /// In world units, and at least half a cell.
    radius: f32,
    /// Its speed on its present terrain, in world units a second. `None` if it is stuck, so that it
    /// holds nobody up.
    speed: Option<f64>,
    /// Its remaining distance, in world units.
    left: Option<f64>,
}

pub(super) fn pace(agents: &mut Agents, world: &View) {
    if agents.marches.marchers.is_empty() || !agents.clock.every(PACING_SECONDS) {
        return;
    }
    let mut groups = BTreeMap::<u64, Vec<Member>>::new();
    for member in agents.marches.marchers.keys().filter_map(|&it| Member::of(agents, world, it)) {
        groups.entry(member.marcher.march).or_default().push(member);
    }
    for members in groups.into_values() {
        let slowest = members.iter().filter_map(|member| member.speed).reduce(f64::min);
        let shares = slowest.map(|slowest| speed_shares(&members, slowest));
        for (at, Member { index, marcher, .. }) in members.into_iter().enumerate() {
            let speed_limit =
                slowest.zip(shares.as_ref()).map(|(it, shares)| (it * shares[at]) as f32);
            agents.marches.marchers.insert(index, Marcher { speed_limit, ..marcher });
            agents.discs.get_mut(index).into_iter().for_each(|disc| disc.speed_limit = speed_limit);
        }
    }
}

impl Member {
    /// `None` unless the agent's group keeps together.
    fn of(agents: &Agents, world: &View, index: u32) -> Option<Self> {
        let (march, &(mut marcher)) = agents.marches.of(index).filter(|it| it.0.keeps_together)?;
        let (agent, grid, position) = (&agents[index], &agents.grid, agents.position(index));
        let walk = world.walk(agent.walker).ok()?;
        let ground = walk.locate(agent.place()).found().map_or(1.0, |at| walk.speed_factor(&at));
        let speed = agent.cells_per_second(agents.clock) * grid.cell * f64::from(ground);
        let left = cells_left(grid, march, &mut marcher, agent).map(|cells| cells * grid.cell);
        let ahead = agent.path.places().take(DIRECTION_NODES).last().unwrap_or(agent.place());
        Some(Self {
            index,
            marcher,
            position,
            direction: Vector::between(grid.position(agent.place()), grid.position(ahead)).unit(),
            radius: Size::of(&walk).radius.max(0.5 * grid.cell as f32),
            speed: agent.stuck.is_none().then_some(speed),
            left: left.filter(|_| agent.stuck.is_none()),
        })
    }

    /// Whether it would touch `other` within `distance` of walking straight on.
    fn would_reach(&self, other: &Self, distance: f32) -> bool {
        let offset = Vector::between(self.position, other.position);
        let (along, aside) = (offset.dot(self.direction), offset.dot(self.direction.right()));
        let radii = self.radius + other.radius;
        along > 0.0 && along < radii + distance && aside.abs() < radii
    }
}

/// The share of the group's speed at which each member walks.
fn speed_shares(members: &[Member], speed: f64) -> Vec<f64> {
    let farthest = members.iter().filter_map(|member| member.left).fold(f64::MIN, f64::max);
    let mut shares = Vec::from_iter(members.iter().map(|member| {
        let lead_seconds = (farthest - member.left.unwrap_or(farthest)) / speed;
        (1.0 - lead_seconds / LEAD_SECONDS).clamp(MIN_SPEED_SHARE, 1.0)
    }));

    let widest = f64::from(members.iter().map(|member| member.radius).fold(0.0, f32::max));
    let distance = (IN_THE_WAY_SECONDS * speed).clamp(2.0 * widest, MAX_IN_THE_WAY_RADII * widest);
    let side = 3.0 * widest + distance;
    let square =
        |&Member { position: [x, _, z], .. }: &Member| [x, z].map(|it| (it / side).floor() as i64);
    let mut unsettled = FastMap::<[i64; 2], Vec<usize>>::default();
    for (at, member) in members.iter().enumerate() {
        unsettled.entry(square(member)).or_default().push(at);
    }

    // A member passes its share on to slower ones in its way, and so on. The fastest go first.
    let mut pushers = Vec::from_iter((0..members.len()).filter(|&at| members[at].left.is_some()));
    pushers.sort_by(|&a, &b| shares[a].total_cmp(&shares[b]));
    while let Some(pusher) = pushers.pop() {
        let (share, [x, z]) = (shares[pusher], square(&members[pusher]));
        for key in (-1..=1).flat_map(|dx| (-1..=1).map(move |dz| [x + dx, z + dz])) {
            let Some(others) = unsettled.get_mut(&key) else { continue };
            others.retain(|&other| {
                if shares[other] < share
                    && members[pusher].would_reach(&members[other], distance as f32)
                {
                    shares[other] = share;
                    pushers.push(other);
                }
                shares[other] < share
            });
        }
    }
    shares
}

/// How far a member has to go along its group's route, until it is level with that route's end.
fn cells_left(
    grid: &Grid,
    march: &March,
    marcher: &mut Marcher,
    agent: &AgentState,
) -> Option<f64> {
    let route = march.route_of(agent.walker)?;
    loop {
        let node = route.get(marcher.passed)?;
        let stride = March::stride(grid, route, marcher.passed);
        let offset = Vector::from(grid.lattice.displacement(node.column(), agent.place().column()));
        let lead = offset.dot(stride.unit());
        // A member that has left the route is advanced by the length of its own path instead.
        let is_past = lead >= stride.length()
            || route.len() - marcher.passed > 2 * agent.path.len() + 256
                && agent.plan == Plan::Complete;
        if !is_past {
            return Some((marcher.cells_left - lead).into());
        }
        (marcher.passed, marcher.cells_left) =
            (marcher.passed + 1, marcher.cells_left - stride.length());
    }
}
