//! A scene as SVG, on its own or inside a page. It uses no ids, so any number can share a page.

use std::fmt::Write;

use maud::{Markup, html};

use crate::grid::geometry::{Cell, Heading};
use crate::problem::scene::{Ground, Piece, Role, Scene};

const INK: &str = "#1f2933";
const FAINT: &str = "#7b8794";
const ROUTE: &str = "#1565c0";
const SIGHT: &str = "#c77700";
const WRONG: &str = "#d32f2f";
const MARGIN: f64 = 34.0;
const TOP: f64 = 58.0;
const LINE_HEIGHT: f64 = 19.0;
/// A generous width for a character of a caption, which is 13 high.
const CHAR_WIDTH: f64 = 7.0;
/// The side of a street map's block, which the shapes of its signs are drawn for.
const BLOCK: f64 = 130.0;

type Point = (f64, f64);

struct Plan<'a> {
    scene: &'a Scene,
    /// The side of a cell.
    unit: f64,
}

pub(crate) fn document(scene: &Scene) -> String {
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", render(scene).into_string())
}

pub(super) fn render(scene: &Scene) -> Markup {
    let is_grid = scene.ground.is_some();
    let plan = Plan {
        scene,
        unit: if is_grid { (900 / scene.size.longer_side()).clamp(6, 44) as f64 } else { BLOCK },
    };
    let width = (2.0 * MARGIN + plan.unit * scene.size.cols as f64).max(440.0);
    let columns = ((width - MARGIN) / CHAR_WIDTH) as usize;
    let captions: Vec<String> = scene
        .captions
        .iter()
        .map(String::as_str)
        .chain(legend(scene))
        .flat_map(|caption| wrapped(caption, columns))
        .collect();
    let bottom = TOP + plan.unit * scene.size.rows as f64 + 30.0;
    let height = bottom + LINE_HEIGHT * captions.len() as f64;
    html! {
        svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height)
            font-family="system-ui, sans-serif" font-size="13" fill=(INK) role="img" {
            title { (scene.title) }
            rect width=(width) height=(height) fill="white" {}
            text x=(MARGIN / 2.0) y="24" font-size="15" font-weight="bold" { (scene.title) }
            (plan.coordinates())
            @if is_grid { (plan.grid()) } @else { (plan.streets()) }
            @if let Some(cell) = scene.misstep { (plan.misstep(cell)) }
            (plan.symbols())
            @for piece in &scene.pieces { (plan.piece(piece)) }
            @for (index, caption) in captions.iter().enumerate() {
                text x=(MARGIN / 2.0) y=(bottom + LINE_HEIGHT * index as f64) { (caption) }
            }
        }
    }
}

fn legend(scene: &Scene) -> Option<&'static str> {
    match &scene.ground {
        None => Some("Each sign stands to the right of the lane that it is for."),
        Some(ground) => {
            ground.contains(&Ground::Useful).then_some("Shaded cells are on some shortest program.")
        }
    }
}

/// SVG does not wrap text.
fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < columns => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Puts what is drawn pointing north at the origin at a point, pointing along `heading`.
fn placed((x, y): Point, heading: Heading) -> String {
    format!("translate({x} {y}) rotate({})", heading as usize * 90)
}

/// `ahead` along `heading` from a point, and `right` to its right.
fn moved((x, y): Point, heading: Heading, ahead: f64, right: f64) -> Point {
    let (down, across) = heading.delta();
    (
        x + across as f64 * ahead - down as f64 * right,
        y + down as f64 * ahead + across as f64 * right,
    )
}

fn arrowhead(tip: Point, heading: Heading, size: f64, colour: &str) -> Markup {
    html! { path d={ "M0 0l" (size * 0.6) " " (size) "h" (size * -1.2) "z" } transform=(placed(tip, heading)) fill=(colour) stroke="none" {} }
}

fn label((x, y): Point, size: f64, colour: &str, text: &str) -> Markup {
    html! { text x=(x) y=(y + size * 0.36) font-size=(size) fill=(colour) text-anchor="middle" { (text) } }
}

impl Plan<'_> {
    fn centre(&self, cell: Cell) -> Point {
        // A misstep's coordinate may be one before the first.
        let place = |coordinate: usize| (coordinate as isize as f64 + 0.5) * self.unit;
        (MARGIN + place(cell.col), TOP + place(cell.row))
    }

    fn coordinates(&self) -> Markup {
        let shown = |count: usize| (0..count).filter(|index| self.unit >= 20.0 || index % 10 == 9);
        html! {
            @for col in shown(self.scene.size.cols) { (label((self.centre(Cell::new(0, col)).0, TOP - 11.0), 11.0, FAINT, &(col + 1).to_string())) }
            @for row in shown(self.scene.size.rows) { (label((MARGIN - 14.0, self.centre(Cell::new(row, 0)).1), 11.0, FAINT, &(row + 1).to_string())) }
        }
    }

    fn grid(&self) -> Markup {
        let (scene, unit) = (self.scene, self.unit);
        let (width, height) = (unit * scene.size.cols as f64, unit * scene.size.rows as f64);
        let [mut walls, mut watched, mut useful, mut sight, mut lines] =
            [const { String::new() }; 5];
        for cell in scene.size.cells() {
            let (x, y) = self.centre(cell);
            let area = match scene.ground_at(cell) {
                Ground::Floor => continue,
                Ground::Wall => &mut walls,
                Ground::Useful => &mut useful,
                Ground::Watched(heading) => {
                    let (from, to) = (
                        moved((x, y), heading, -unit / 2.0, 0.0),
                        moved((x, y), heading, unit / 2.0, 0.0),
                    );
                    let from = if scene
                        .pieces
                        .iter()
                        .any(|piece| piece.cell == cell && piece.role == Role::Watcher)
                    {
                        (x, y)
                    } else {
                        from
                    };
                    let _ = write!(sight, "M{} {}L{} {}", from.0, from.1, to.0, to.1);
                    &mut watched
                }
            };
            let _ = write!(area, "M{} {}h{unit}v{unit}h-{unit}z", x - unit / 2.0, y - unit / 2.0);
        }
        lines.extend(
            (0..=scene.size.rows)
                .map(|row| format!("M{MARGIN} {}h{width}", TOP + unit * row as f64)),
        );
        lines.extend(
            (0..=scene.size.cols)
                .map(|col| format!("M{} {TOP}v{height}", MARGIN + unit * col as f64)),
        );
        let points: Vec<String> = scene
            .route
            .iter()
            .map(|&cell| self.centre(cell))
            .map(|(x, y)| format!("{x},{y}"))
            .collect();
        html! {
            path d=(useful) fill="#d6e9fb" {}
            path d=(watched) fill="#ffeccc" {}
            path d=(lines) stroke="#d9dee3" stroke-width=(if unit < 12.0 { 0.4 } else { 1.0 }) {}
            path d=(walls) fill="#52606d" {}
            path d=(sight) stroke=(SIGHT) stroke-width="1.5" stroke-dasharray={ (unit / 8.0) } {}
            polyline points=(points.join(" ")) fill="none" stroke=(ROUTE) stroke-width=((unit / 12.0).max(1.8)) stroke-linejoin="round" {}
            @for (cell, heading) in scene.steps().filter(|_| unit >= 20.0).take(2000) {
                (arrowhead(moved(self.centre(cell), heading, unit * 0.62, 0.0), heading, unit / 4.5, ROUTE))
            }
        }
    }

    /// Traffic keeps right, so the two directions of a street never overlap, and each sign stands
    /// to the right of the lane that it is for.
    fn streets(&self) -> Markup {
        const LANE: f64 = 10.0;
        let scene = self.scene;
        let (first, last) = (self.centre(Cell::default()), self.centre(scene.size.last_cell()));
        let along = (0..scene.size.rows)
            .map(|row| format!("M{} {}H{}", first.0, first.1 + BLOCK * row as f64, last.0));
        let across = (0..scene.size.cols)
            .map(|col| format!("M{} {}V{}", first.0 + BLOCK * col as f64, first.1, last.1));
        let steps: Vec<(Cell, Heading)> = scene.steps().take(1000).collect();
        html! {
            path d=(along.chain(across).collect::<String>()) stroke="#e9edf1" stroke-width="42" stroke-linecap="round" {}
            @for arrow in &scene.arrows {
                @let fork = moved(self.centre(arrow.cell), arrow.arriving, -40.0, 38.0);
                @let (foot, tip) = (moved(fork, arrow.arriving, -12.0, 0.0), moved(fork, arrow.leaving, 9.0, 0.0));
                path d={ "M" (foot.0) " " (foot.1) "L" (fork.0) " " (fork.1) "L" (tip.0) " " (tip.1) } fill="none" stroke=(INK) stroke-width="2" {}
                (arrowhead(moved(fork, arrow.leaving, 14.0, 0.0), arrow.leaving, 7.0, INK))
            }
            @for (index, &(cell, heading)) in steps.iter().enumerate() {
                @let at = |ahead: f64, heading: Heading| moved(self.centre(cell), heading, ahead, LANE);
                @let before = index.checked_sub(1).map_or(heading, |before| steps[before].1);
                @let (from, bend, out, end) = (at(if index == 0 { 0.0 } else { -22.0 }, before), at(0.0, before), at(22.0, heading), at(BLOCK - 22.0, heading));
                @let bend = if before == heading { bend } else { moved(bend, heading, 0.0, LANE) };
                @let curve = format!("M{} {}Q{} {} {} {}L{} {}", from.0, from.1, bend.0, bend.1, out.0, out.1, end.0, end.1);
                path d=(curve) fill="none" stroke="#e9edf1" stroke-width="7" {}
                path d=(curve) fill="none" stroke=(ROUTE) stroke-width="3" {}
                (arrowhead(at(BLOCK - 26.0, heading), heading, 11.0, ROUTE))
                @let badge = at(BLOCK / 2.0 - 10.0, heading);
                circle cx=(badge.0) cy=(badge.1) r="10" fill=(ROUTE) {}
                (label(badge, if index < 99 { 11.0 } else { 9.0 }, "white", &(index + 1).to_string()))
            }
        }
    }

    /// The symbols and the positions of a grid whose meaning is not known.
    fn symbols(&self) -> Markup {
        let Self { scene, unit } = *self;
        let glyphs =
            scene.size.cells().zip(&scene.glyphs).filter(|(_, glyph)| !glyph.is_background);
        let font = |text: &str| unit * 0.55 / (text.chars().count() as f64 * 0.6).max(1.0);
        html! {
            @for (cell, glyph) in glyphs {
                @let (x, y) = self.centre(cell);
                @let is_dark = glyph.is_marked || scene.ground_at(cell) == Ground::Wall;
                @if glyph.is_marked { circle cx=(x) cy=(y) r=(unit * 0.4) fill="#7b1fa2" {} }
                (label((x, y), font(&glyph.text), if is_dark { "white" } else { INK }, &glyph.text))
            }
            @for (index, marker) in scene.markers.iter().enumerate() {
                @let (x, y) = self.centre(marker.cell);
                @let earlier = scene.markers[..index].iter().filter(|other| other.cell == marker.cell).count();
                @let badge = (x - unit * 0.32 + 14.0 * earlier as f64, y - unit * 0.32);
                rect x=(x - unit * 0.46) y=(y - unit * 0.46) width=(unit * 0.92) height=(unit * 0.92) fill="none" stroke=(SIGHT) stroke-width="2" {}
                circle cx=(badge.0) cy=(badge.1) r="8" fill=(SIGHT) {}
                (label(badge, 12.0, "white", &marker.label.to_string()))
            }
        }
    }

    fn piece(&self, piece: &Piece) -> Markup {
        let radius = (self.unit * 0.3).clamp(7.0, 13.0);
        let colour = match piece.role {
            Role::Start => "#2e7d32",
            Role::Goal => "#7b1fa2",
            Role::Watcher => SIGHT,
        };
        let mut centre = self.centre(piece.cell);
        if piece.role == Role::Goal
            && self
                .scene
                .pieces
                .iter()
                .any(|other| other.role == Role::Start && other.cell == piece.cell)
        {
            centre = (centre.0 - radius * 1.4, centre.1 - radius * 1.4);
        }
        html! {
            @if let Some(heading) = piece.heading { (arrowhead(moved(centre, heading, radius * 1.65, 0.0), heading, radius, colour)) }
            circle cx=(centre.0) cy=(centre.1) r=(radius) fill=(colour) {}
            (label(centre, radius * 1.2, "white", &piece.label.to_string()))
        }
    }

    fn misstep(&self, cell: Cell) -> Markup {
        let from = self.scene.route.last().map_or(self.centre(cell), |&last| self.centre(last));
        let (radius, mut to) = ((self.unit * 0.42).clamp(9.0, 22.0), self.centre(cell));
        if !self.scene.size.contains(cell) {
            let corner = self.centre(self.scene.size.last_cell());
            to = (
                to.0.clamp(MARGIN, corner.0 + self.unit / 2.0),
                to.1.clamp(TOP, corner.1 + self.unit / 2.0),
            );
        }
        html! {
            line x1=(from.0) y1=(from.1) x2=(to.0) y2=(to.1) stroke=(WRONG) stroke-width="3" stroke-dasharray="5 4" {}
            circle cx=(to.0) cy=(to.1) r=(radius) fill=(WRONG) fill-opacity="0.15" stroke=(WRONG) stroke-width="3" {}
        }
    }
}
