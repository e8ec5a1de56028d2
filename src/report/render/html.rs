//! Reports as one page that needs no other file and runs no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{Block, Chart, Text, Tone, duration};
use super::{plot, svg};
use crate::text::printable_lines;

/// A section for each report.
pub(crate) fn page(sections: &[Vec<Block>]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "mazebench report" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { "mazebench report" }
                @for blocks in sections { section { @for each in blocks { (block(each)) } } }
            }
        }
    };
    page.into_string()
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Good => "good",
        Tone::Bad => "bad",
    }
}

fn block(content: &Block) -> Markup {
    html! {
        @match content {
            Block::Heading(text) => h2 { (printable_lines(text)) },
            Block::Line(Text(text, tone)) => p class=(class(*tone)) { (printable_lines(text)) },
            Block::Command(label, text) => p { (label) ": " code { (printable_lines(text)) } },
            Block::Table(table) => table {
                tr { @for column in 0..table.titles.len() { th.number[table.is_numeric(column)] { (table.title(column)) } } }
                @for row in &table.rows {
                    tr { @for (column, Text(text, tone)) in row.iter().enumerate() {
                        td.(class(*tone)).number[table.is_numeric(column)] { (printable_lines(text)) }
                    } }
                }
            },
            Block::Listings(listings) => div.listings {
                @for (title, text) in listings { figure { figcaption { (title) } pre { (printable_lines(text)) } } }
            },
            Block::Picture(scene) => figure { (svg::render(scene)) },
            Block::Chart(each) => (chart(each)),
            Block::Plot(each) => (plot::render(each)),
            Block::Folded(summary, blocks) => details {
                summary { (printable_lines(summary)) }
                @for each in blocks { (block(each)) }
            },
        }
    }
}

fn chart(chart: &Chart) -> Markup {
    html! {
        figure {
            figcaption { (printable_lines(&chart.title)) " (each workload to the scale of its slowest; shorter is faster)" }
            div.chart {
                @for (workload, bars) in &chart.groups {
                    @let slowest = bars.iter().map(|bar| bar.nanoseconds).fold(f64::MIN_POSITIVE, f64::max);
                    @for (index, bar) in bars.iter().enumerate() {
                        @let width = (85.0 * bar.nanoseconds / slowest).max(0.2);
                        b.first[index == 0] { @if index == 0 { (printable_lines(workload)) } }
                        span.first[index == 0] { (printable_lines(&bar.name)) }
                        span.first[index == 0] {
                            span.bar style=(format!("width:{width:.1}%;background:{}", plot::colour(index))) {}
                            (duration(bar.nanoseconds))
                        }
                    }
                }
            }
        }
    }
}
