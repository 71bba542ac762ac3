//! Thin panels on the sides of voxels, such as doors and open hatches.
//!
//! A panel takes no floor away. It stops each step, jump or climb that would carry a body through it.

use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Lattice};
use crate::level::terrain::{Palette, Span};

#[derive(Clone, Copy)]
struct Panel {
    bottom: i32,
    top: i32,
    /// The axis that it faces along, as 0 for X or 1 for Z.
    axis: usize,
    /// The panel's coordinate on that axis, in cells.
    plane: f64,
}

/// The panels of the base grid, by column.
#[derive(Clone, Default)]
pub(super) struct Panels(FastMap<Column, Vec<Panel>>);

impl Panels {
    pub(super) fn add(&mut self, column: Column, spans: &[Span], palette: &Palette) {
        let corner = [column.x, column.z];
        for &Span { bottom, top, material, .. } in spans {
            let sides = palette.material(material).map(|it| it.panels()).unwrap_or_default();
            for side in (0..sides.len()).filter(|&side| sides[side]) {
                let (axis, far) = (side / 2, side as i32 % 2);
                let plane = f64::from(corner[axis] + far);
                self.0.entry(column).or_default().push(Panel { bottom, top, axis, plane });
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = Column> {
        self.0.keys().copied()
    }

    /// Whether a segment, in cells, passes through a panel that reaches between two heights.
    pub(super) fn stop(&self, [from, to]: [[f64; 2]; 2], [bottom, top]: [i32; 2]) -> bool {
        let [min, max] = [f64::min, f64::max]
            .map(|pick| Lattice::Square.column_at([0, 1].map(|i| pick(from[i], to[i]))));
        let mut columns =
            (min.z..=max.z).flat_map(|z| (min.x..=max.x).map(move |x| Column::new(x, z)));
        !self.is_empty()
            && columns.any(|column| {
                self.0.get(&column).into_iter().flatten().any(|panel| {
                    let (across, along) = (panel.axis, 1 - panel.axis);
                    let part = (panel.plane - from[across]) / (to[across] - from[across]);
                    let at = from[along] + part * (to[along] - from[along])
                        - f64::from([column.x, column.z][along]);
                    panel.top > bottom
                        && panel.bottom < top
                        && [part, at].iter().all(|v| (0.0..=1.0).contains(v))
                })
            })
    }
}
