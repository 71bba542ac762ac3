//! The triangles of a convex hull, found by adding one point at a time.
//!
//! A point outside the hull so far removes the triangles that it sees, and is joined to the rim of
//! the hole. Points are first rounded to whole numbers, which makes every test exact.

use std::collections::BTreeSet;

use super::tree::Aabb;

/// Points are quantised so that the longest side of their bounds is this long.
const RESOLUTION: f64 = (1_u64 << 30) as f64;

type Point = [i128; 3];

/// The triangles of the convex hull of finite points, as indices of `points`, facing outward.
/// Points in one plane give a sheet with two sides, and points on one line give nothing.
pub fn convex_hull(points: &[[f64; 3]]) -> Vec<[u32; 3]> {
    let bounds = Aabb::around(points.iter().copied());
    let scale = RESOLUTION / bounds.side(bounds.longest_axis());
    let round = |point: &[f64; 3]| [0, 1, 2].map(|i| ((point[i] - bounds.min[i]) * scale) as i128);
    let mut rounded = Vec::from_iter(points.iter().map(round));
    let second = (0..points.len()).find(|&at| rounded[at] != rounded[0]);
    let has_area = |&triangle: &[usize; 3]| normal(&rounded, triangle) != [0; 3];
    let Some(first @ [a, b, c]) =
        second.and_then(|b| (0..points.len()).map(|c| [0, b, c]).find(has_area))
    else {
        return Vec::new();
    };
    // Coplanar points get a temporary apex just off the first point. The final `%` maps that apex
    // back to the first point.
    let apex = (0..points.len()).find(|&at| height_over(&rounded, first, at) != 0);
    let apex = apex.unwrap_or_else(|| {
        let away = normal(&rounded, first).map(i128::signum);
        rounded.push([0, 1, 2].map(|axis| rounded[0][axis] + away[axis]));
        points.len()
    });
    let mut triangles = vec![[a, b, c], [a, c, b]];
    for point in [apex].into_iter().chain(0..points.len()) {
        let seen = triangles.extract_if(.., |&mut it| height_over(&rounded, it, point) > 0);
        let edges = BTreeSet::from_iter(seen.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]));
        let rim = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
        triangles.extend(rim.map(|&[from, to]| [from, to, point]));
    }
    triangles.into_iter().map(|triangle| triangle.map(|at| (at % points.len()) as u32)).collect()
}

fn normal(points: &[Point], [a, b, c]: [usize; 3]) -> Point {
    let [u, v] = [b, c].map(|end| [0, 1, 2].map(|axis| points[end][axis] - points[a][axis]));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

/// It is positive if a point is in front of a triangle.
fn height_over(points: &[Point], triangle: [usize; 3], point: usize) -> i128 {
    let normal = normal(points, triangle);
    (0..3).map(|axis| normal[axis] * (points[point][axis] - points[triangle[0]][axis])).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::space::hash::mix;

    /// Points on a small grid repeat, line up and lie in one plane far more often than not.
    #[test]
    fn a_hull_is_closed_and_has_no_point_in_front_of_it() {
        for seed in 0..300 {
            let sides = [4, 1 + seed % 4, 4];
            let point = |at: u64| [0, 1, 2].map(|i| mix(mix(seed << 8 | at) ^ i as u64) % sides[i]);
            let points = Vec::from_iter((0..8 + seed % 20).map(point));
            let hull = convex_hull(&Vec::from_iter(points.iter().map(|it| it.map(|v| v as f64))));
            let exact = Vec::from_iter(points.iter().map(|point| point.map(i128::from)));
            let hull = Vec::from_iter(hull.iter().map(|it| it.map(|at| at as usize)));
            let edges = Vec::from_iter(hull.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
            assert!(
                hull.len() >= 2 && edges.iter().all(|&[a, b]| edges.contains(&[b, a])),
                "{seed}"
            );
            for (triangle, point) in
                hull.iter().flat_map(|it| (0..points.len()).map(move |at| (it, at)))
            {
                assert!(height_over(&exact, *triangle, point) <= 0, "{seed}");
            }
        }
        assert!(convex_hull(&[[0.0; 3], [1.0; 3], [2.0; 3]]).is_empty());
    }
}
