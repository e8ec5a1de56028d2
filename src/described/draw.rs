//! A described grid with its symbols and positions, and with a walk if the answer is one.

use super::instance::Instance;
use super::spec::Spec;
use super::walk::WalkChecker;
use crate::problem::checker::Drawing;
use crate::problem::scene::{Glyph, Ground, Marker, Scene};
use crate::text::{Tokens, counted, printable};

/// More positions than this would hide the grid.
const MAX_MARKERS: usize = 12;

/// `answer` is the output to draw, or the right one.
pub(super) fn draw(
    spec: &Spec,
    case: &Instance,
    walk: Option<WalkChecker>,
    answer: &[u8],
) -> Drawing {
    let ground = |&symbol| if spec.wall.contains(symbol) { Ground::Wall } else { Ground::Floor };
    let glyph = |&symbol| Glyph {
        text: printable(spec.spelling.text(symbol).as_bytes()),
        is_background: [&spec.floor, &spec.wall]
            .iter()
            .any(|set| set.len() == 1 && set.contains(symbol)),
        is_marked: !spec.is_plain(symbol),
    };
    let mut scene = Scene {
        title: format!("{} grid", case.size),
        size: case.size,
        ground: Some(case.cells.iter().map(ground).collect()),
        glyphs: case.cells.iter().map(glyph).collect(),
        ..Scene::default()
    };
    add_markers(spec, case, &mut scene);
    let mut flaw = None;
    if let Some(walk) = walk
        && let Some(mut route) = walk.route_in(Tokens::exact(answer))
    {
        if let Err(found) = walk.replay(&route) {
            route = found.walked;
            scene.misstep = found.misstep;
            flaw = Some(found.reason);
        }
        scene.route = route.cells(walk.start()).collect();
    }
    Drawing { scene, flaw }
}

fn add_markers(spec: &Spec, case: &Instance, scene: &mut Scene) {
    let mut spots = case.spots(spec);
    spots.retain(|&spot| case.size.contains(case.cell_of(spot)));
    spots.sort_by_key(|spot| spot.line);
    for (label, &spot) in ('a'..).zip(spots.iter().take(MAX_MARKERS)) {
        let cell = case.cell_of(spot);
        let [row, col] = [spot.position.row, spot.position.col].map(|field| spec.field(field));
        let line =
            if row.list.is_some() { format!(" of line {}", spot.line + 1) } else { String::new() };
        scene.markers.push(Marker { cell, label });
        scene.captions.push(format!(
            "The letter {label} marks {cell}, which the input gives as the position {} {}{line}.",
            row.name, col.name
        ));
    }
    if spots.len() > MAX_MARKERS {
        scene.captions.push(format!(
            "It has {} that are not marked.",
            counted(spots.len() - MAX_MARKERS, "more position")
        ));
    }
}
