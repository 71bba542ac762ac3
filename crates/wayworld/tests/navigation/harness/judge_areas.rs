//! Holds floods, flow fields, rays and waypoints against the oracle's.

use wayworld::ErrorKind;
use wayworld::search::{FlowField, Ray, Route};
use wayworld::space::Place;

use super::judge::{SEARCH, goal};
use super::{Judge, assert_close};
use crate::oracle::Target;

impl Judge<'_> {
    pub(crate) fn within_cost(&self, most: f64, seed: u64) {
        let mut reached = Vec::new();
        let result = SEARCH.with_borrow_mut(|s| {
            self.view.within_cost(self.walker, self.start, most, s, &mut reached)
        });
        if let Err(error) = result {
            return assert!(error.kind() == ErrorKind::NotLoaded && !self.whole, "{error}");
        }
        assert!(reached.is_sorted_by(|a, b| (a.1, a.0) < (b.1, b.0)));
        for &(place, cost) in &reached {
            assert_close(cost, self.costs[self.map.find(place).unwrap()], (self.start, place));
        }
        let expected = self.costs.iter().filter(|&&cost| cost <= most + 1e-7).count();
        assert_eq!(reached.len(), expected, "within {most} of {}", self.start);
        let pick = || {
            SEARCH
                .with_borrow_mut(|s| self.view.random_place(self.walker, self.start, most, seed, s))
                .unwrap()
        };
        assert_eq!(pick(), pick());
        let is_passing =
            |entry: &(Place, f64)| self.map.graph.nodes[self.map.find(entry.0).unwrap()].is_passing;
        assert!(pick().map_or(reached.iter().all(is_passing), |pick| {
            reached.iter().any(|entry| entry.0 == pick)
        }));
    }

    pub(crate) fn flow_field(&self, target: &Target, most: f64) -> FlowField {
        let mut field = FlowField::default();
        SEARCH
            .with_borrow_mut(|s| {
                self.view.flow_field(self.walker, &goal(target), most, s, &mut field)
            })
            .unwrap();
        assert!(self.view.is_current(&field));
        let (ends, is_complete) = (self.map.ends(target, None), field.missing().is_empty());
        if !is_complete {
            self.check_missing(field.missing());
        }
        let mut count = 0;
        for (node, least) in self.map.costs_to(&ends).into_iter().enumerate() {
            let (place, is_inside) =
                (self.map.place(node), least.is_finite() && least <= most + 1e-7);
            let Some((cost, next)) = field.cost(place).zip(field.next(place)) else {
                assert!(!(is_complete && is_inside), "{place} is {least} from {target:?}");
                continue;
            };
            assert!(is_inside, "{place} is {least} from {target:?}");
            if is_complete {
                assert_close(cost, least, (place, target));
            }
            if next == place {
                assert!(ends.contains(&node), "{place} leads nowhere");
            } else {
                let step = self
                    .map
                    .walk(&[place, next])
                    .unwrap_or_else(|_| panic!("{place} to {next} is illegal"));
                assert_close(cost, step + field.cost(next).unwrap(), (place, next));
            }
            count += 1;
        }
        assert_eq!(field.len(), count);
        field
    }

    pub(crate) fn ray(&self, to: Place) {
        let Some(start) = self.map.find(self.start) else { return };
        match (
            self.view.cast_ray(self.walker, self.start, to.column()).unwrap(),
            self.map.ray(start, [to.x, to.z]),
        ) {
            (Ray::NotLoaded(key), _) => self.check_missing(&[key]),
            (Ray::Clear { place: end, .. }, Ok(expected)) => {
                assert_eq!(end, self.map.place(expected))
            }
            (Ray::Stopped { place: end, .. }, Err(passed)) => {
                assert!(passed.contains(&self.map.find(end).unwrap()))
            }
            (ray, expected) => panic!("{ray:?}, not {expected:?}, from {} to {to}", self.start),
        }
    }

    pub(crate) fn sight(&self, other: Place) -> bool {
        let nodes = self.map.graph.find(self.start).zip(self.map.graph.find(other));
        let expected = nodes.is_some_and(|(a, b)| self.map.sees(a, b));
        for (a, b) in [(self.start, other), (other, self.start)] {
            match self.view.line_of_sight(self.walker, a, b) {
                Ok(sees) => assert_eq!(sees, expected, "from {a} to {b}"),
                Err(error) => {
                    assert!(error.kind() == ErrorKind::NotLoaded && !self.whole, "{error}")
                }
            }
        }
        expected
    }

    /// Checks that each leg is a move of the route or a clear straight walk, and counts them.
    pub(crate) fn waypoints(&self, route: &Route) -> usize {
        let (places, mut points) = (route.places(), Vec::new());
        self.view.waypoints(route, &mut points).unwrap();
        let mut kept: Vec<usize> = Vec::new();
        for point in &points {
            let is_here = |&at: &usize| {
                let stance = self.map.graph.nodes[self.map.find(places[at]).unwrap()].stance;
                stance.iter().zip(point).all(|(a, b)| (a - b).abs() < 1e-4)
            };
            let next = kept.last().map_or(0, |last| last + 1);
            kept.push((next..places.len()).find(is_here).expect("a waypoint is on the route"));
        }
        assert_eq!(
            kept.first().zip(kept.last()),
            places.len().checked_sub(1).as_ref().map(|last| (&0, last))
        );
        for usage in route.usages() {
            assert!(
                kept.contains(&(usage.step - 1)) && kept.contains(&usage.step),
                "{usage:?} is cut"
            );
        }
        // The legs of a body with a radius don't run between centres. `bodies` checks those.
        let is_a_point = self.map.graph.body.radius == 0.0;
        for leg in kept.windows(2).filter(|leg| is_a_point && leg[1] > leg[0] + 1) {
            let (from, to) = (places[leg[0]], places[leg[1]]);
            let end = self.map.ray(self.map.find(from).unwrap(), [to.x, to.z]).ok();
            assert_eq!(end, self.map.find(to), "the leg from {from} to {to} is not clear");
        }
        points.len()
    }
}
