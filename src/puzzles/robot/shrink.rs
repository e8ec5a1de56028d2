//! Simpler variants of a grid.

use super::Case;
use crate::grid::edits::{Band, Edit};
use crate::grid::geometry::Heading;
use crate::grid::layouts::Layout;

pub(super) fn edits(case: &Case) -> Vec<Edit<'_, Case>> {
    let mut edits: Vec<Edit<Case>> = Vec::new();
    for band in Band::all(case.size()) {
        edits.push(Box::new(move || {
            Some(Case { layout: case.layout.without(&band)?, heading: case.heading })
        }));
    }
    for tidy in case.layout.tidyings() {
        edits.push(Box::new(move || Some(Case { layout: tidy()?, heading: case.heading })));
    }
    // Obey the program's first command or two, and start from there.
    for heading in Heading::ALL {
        let stops = case
            .start()
            .ray(heading)
            .take_while(|&cell| case.is_free(cell) && cell != case.destination());
        for start in stops.take(8) {
            edits.push(Box::new(move || {
                Some(Case { layout: Layout { start, ..case.layout.clone() }, heading })
            }));
        }
    }
    edits
}

pub(super) fn clutter(case: &Case) -> usize {
    case.layout.clutter()
}
