//! Extra costs that apply to a single query.

use crate::base::error::check_numbers;
use crate::{Error, Result};

/// The most that one area or one square of a map may add to a cell's cost.
const MAX_COST: f64 = 1e4;

#[derive(Clone, Debug, PartialEq)]
enum Area {
    Sphere { center: [f64; 3], radius: f64, cost: f64 },
    Box { corners: [[f64; 3]; 2], cost: f64 },
    Map { origin: [f64; 2], side: f64, width: usize, costs: Vec<f32> },
}

/// Ground to keep off in [one query](crate::search::View::find_route_avoiding). It needs no tables,
/// so it can change with every call.
///
/// Each part adds its cost, from 0 to 10,000, for each cell that is walked in it. So with 4, a
/// route goes up to four cells out of its way to spare one. Lengths are in world units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Danger(Vec<Area>);

impl Danger {
    /// Adds a cost on the floors within `radius` of a point.
    #[must_use]
    pub fn with_sphere(self, center: [f64; 3], radius: f64, cost: f64) -> Self {
        self.with(Area::Sphere { center, radius, cost })
    }

    /// Adds a cost on the floors between two corners.
    #[must_use]
    pub fn with_box(self, corners: [[f64; 3]; 2], cost: f64) -> Self {
        self.with(Area::Box { corners, cost })
    }

    /// Adds a map of squares, which holds at every height. `origin` is its least `[x, z]`, `side`
    /// is that of a square, and `costs` come in rows of `width` along X.
    #[must_use]
    pub fn with_map(
        self,
        origin: [f64; 2],
        side: f64,
        width: usize,
        costs: impl Into<Vec<f32>>,
    ) -> Self {
        self.with(Area::Map { origin, side, width, costs: costs.into() })
    }

    fn with(mut self, area: Area) -> Self {
        self.0.push(area);
        self
    }

    /// Checks every part, and gives the work of looking up one node.
    pub(super) fn validate(&self) -> Result<u64> {
        let check_cost = |cost: f64| match (0.0..=MAX_COST).contains(&cost) {
            true => Ok(()),
            false => Err(Error::invalid(format!("its cost of {cost} is not 0 to {MAX_COST}"))),
        };
        for (index, area) in self.0.iter().enumerate() {
            let checked = match *area {
                Area::Sphere { radius, .. } if radius < 0.0 => {
                    Err(Error::invalid("its radius is negative"))
                }
                Area::Sphere { center: [x, y, z], radius, cost } => {
                    check_numbers("its centre or radius", &[x, y, z, radius]).and(check_cost(cost))
                }
                Area::Box { corners, cost } => {
                    check_numbers("a corner", corners.as_flattened()).and(check_cost(cost))
                }
                Area::Map { side, .. } if side <= 0.0 => {
                    Err(Error::invalid(format!("its side of {side} is not over 0")))
                }
                Area::Map { side, width, ref costs, .. } if !costs.len().is_multiple_of(width) => {
                    Err(Error::invalid(format!(
                        "{} squares of side {side} do not fill rows of {width}",
                        costs.len()
                    )))
                }
                Area::Map { origin: [x, z], side, ref costs, .. } => {
                    check_numbers("its origin or side", &[x, z, side])
                        .and_then(|()| costs.iter().try_for_each(|&cost| check_cost(cost.into())))
                }
            };
            checked.map_err(|error| error.within(format_args!("part {index} of the danger")))?;
        }
        Ok(self.0.len() as u64 / 8)
    }

    /// The extra cost for each cell that is walked at a point.
    #[inline]
    pub(super) fn at(&self, point: [f64; 3]) -> f64 {
        let cost = |area: &Area| match *area {
            Area::Sphere { center, radius, cost } => {
                let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - center[axis]);
                (x * x + y * y + z * z <= radius * radius).then_some(cost)
            }
            Area::Box { corners: [a, b], cost } => (0..3)
                .all(|i| (a[i].min(b[i])..=a[i].max(b[i])).contains(&point[i]))
                .then_some(cost),
            Area::Map { origin, side, width, ref costs } => {
                let [x, z] = [(point[0] - origin[0]) / side, (point[2] - origin[1]) / side];
                let is_inside = (0.0..width as f64).contains(&x) && z >= 0.0;
                let index = (z as usize).checked_mul(width).filter(|_| is_inside)?;
                costs.get(index.saturating_add(x as usize)).map(|&cost| cost.into())
            }
        };
        self.0.iter().filter_map(cost).sum()
    }
}
