//! A log-log chart of time against cells, with error bars.

use maud::{Markup, html};

use super::document::{Curve, Plot, duration, grouped};
use crate::report::GrowthPoint;
use crate::text::printable_lines;

const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 280.0;
/// The edges of the area that the curves are in.
const LEFT: f64 = 60.0;
const RIGHT: f64 = WIDTH - 35.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 40.0;
const HALF_A_CAP: f64 = 4.0;

/// These stay apart for readers who are colour-blind.
pub(super) fn colour(index: usize) -> &'static str {
    const COLOURS: [&str; 6] = ["#1565c0", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#7b8794"];
    COLOURS[index % COLOURS.len()]
}

/// A logarithmic axis that runs from one power of ten to another.
struct Axis {
    powers: std::ops::RangeInclusive<i32>,
    from: f64,
    to: f64,
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        // A saved report may hold any numbers.
        let logarithms: Vec<f64> = values.map(|value| value.clamp(1e-3, 1e18).log10()).collect();
        let first = logarithms.iter().copied().reduce(f64::min).unwrap_or(0.0).floor() as i32;
        let last = logarithms.iter().copied().reduce(f64::max).unwrap_or(0.0).ceil() as i32;
        Self { powers: first..=last.max(first + 1), from, to }
    }

    fn place(&self, value: f64) -> f64 {
        let (first, last) = (f64::from(*self.powers.start()), f64::from(*self.powers.end()));
        let share = (value.clamp(1e-3, 1e18).log10() - first) / (last - first);
        (self.from + share * (self.to - self.from)).round()
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        self.powers.clone().map(|power| 10_f64.powi(power))
    }
}

pub(super) fn render(plot: &Plot) -> Markup {
    let points = || plot.curves.iter().flat_map(|curve| &curve.points);
    let across = Axis::covering(points().map(|point| point.cells as f64), LEFT, RIGHT);
    let up = Axis::covering(points().flat_map(|point| [point.low_ns, point.high_ns]), BOTTOM, TOP);
    html! {
        figure.plot {
            figcaption { (printable_lines(&plot.title)) }
            svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" font-size="12" {
                title { (printable_lines(&plot.title)) }
                @for cells in across.ticks() {
                    @let x = across.place(cells);
                    line x1=(x) x2=(x) y1=(TOP) y2=(BOTTOM) stroke="#d9dee3" {}
                    text x=(x) y=(BOTTOM + 16.0) text-anchor="middle" { (grouped(cells as u64)) }
                }
                @for nanoseconds in up.ticks() {
                    @let y = up.place(nanoseconds);
                    line x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) stroke="#d9dee3" {}
                    text x=(LEFT - 6.0) y=(y + 4.0) text-anchor="end" { (duration(nanoseconds)) }
                }
                text x=((LEFT + RIGHT) / 2.0) y=(HEIGHT - 6.0) text-anchor="middle" { "cells" }
                @for (index, each) in plot.curves.iter().enumerate() {
                    (curve(each, colour(index), &across, &up))
                }
            }
            @for (index, each) in plot.curves.iter().enumerate() {
                span.key {
                    span.bar style=(format!("background:{}", colour(index))) {}
                    (printable_lines(&each.name))
                }
            }
        }
    }
}

fn curve(curve: &Curve, colour: &str, across: &Axis, up: &Axis) -> Markup {
    let mut points = curve.points.clone();
    points.sort_by_key(|point| point.cells);
    let x = |point: &GrowthPoint| across.place(point.cells as f64);
    let corners: Vec<String> =
        points.iter().map(|point| format!("{},{}", x(point), up.place(point.ns))).collect();
    let error_bar = |point: &GrowthPoint| {
        let (x, low, high) = (x(point), up.place(point.low_ns), up.place(point.high_ns));
        let (left, right) = (x - HALF_A_CAP, x + HALF_A_CAP);
        format!("M{x} {low}V{high}M{left} {low}H{right}M{left} {high}H{right}")
    };
    html! {
        g stroke=(colour) fill="none" {
            polyline points=(corners.join(" ")) stroke-width="2" {}
            @for point in &points {
                path d=(error_bar(point)) {}
                circle cx=(x(point)) cy=(up.place(point.ns)) r="2" fill=(colour) {}
            }
        }
    }
}
