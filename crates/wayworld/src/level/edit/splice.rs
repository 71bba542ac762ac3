//! Writes edits into the columns of a patch.

use crate::level::terrain::{Area, PATCH_SIDE, Patch, PatchKey, Span};

/// Replaces the height steps `bottom..top` in each column of an area.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Splice {
    pub area: Area,
    pub bottom: i32,
    pub top: i32,
    /// What goes in, with air around it. `None` stands for the level's own spans.
    pub span: Option<Span>,
}

impl Splice {
    /// Pushes the edited form of one column. `level` is that column before any edit.
    fn apply(&self, column: &[Span], level: &[Span], out: &mut Patch) {
        let is_revert = self.span.is_none();
        for &span in column.iter().filter(|span| span.bottom < self.bottom) {
            let cut = span.below(self.bottom);
            // A revert that uncovers the level's own surface restores that surface's slope.
            let is_surface = |own: &&Span| own.top == cut.top && own.material == cut.material;
            let surface = level.iter().find(is_surface).filter(|_| is_revert && cut != span);
            out.push(surface.map_or(cut, |own| cut.with_slope(own.slope)));
        }
        match self.span {
            Some(span) => out.push(span),
            None => level.iter().for_each(|&own| out.push(own.below(self.top).above(self.bottom))),
        }
        column.iter().for_each(|&span| out.push(span.above(self.top)));
    }
}

/// The patch at `key` after these splices, in order. `level` is that patch before any edit.
pub(crate) fn splice(key: PatchKey, patch: &Patch, level: &Patch, splices: &[Splice]) -> Patch {
    let origin = [key.x, key.z].map(|v| v * PATCH_SIDE);
    let mut work = Vec::new();
    for (order, Splice { area, .. }) in splices.iter().enumerate() {
        let range = |axis: usize| {
            area.min[axis].max(origin[axis])..=area.max[axis].min(origin[axis] + PATCH_SIDE - 1)
        };
        work.extend(range(1).flat_map(|z| range(0).map(move |x| (z, x, order))));
    }
    // Row by row, as a patch is filled.
    work.sort_unstable();
    let mut work = work.into_iter().peekable();
    let [mut edited, mut column, mut next] = [(); 3].map(|()| Patch::default());
    edited.faces.clone_from(&level.faces);
    for [x, z] in key.columns() {
        let mut spans = patch.column(x, z);
        while let Some((_, _, order)) = work.next_if(|&(at_z, at_x, _)| [at_x, at_z] == [x, z]) {
            next.clear();
            splices[order].apply(spans, level.column(x, z), &mut next);
            std::mem::swap(&mut column, &mut next);
            spans = column.spans();
        }
        if spans != level.column(x, z) {
            edited.faces.mark_edited([x, z]);
        }
        spans.iter().for_each(|&span| edited.push(span));
        edited.end_column();
    }
    edited
}
