//! Reports as one page that needs no other file and runs no script.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::document::{Anchor, Block, Chart, Section, Table, Text, Tone, duration};
use super::{plot, svg};
use crate::report::Verdict;
use crate::text::{counted, printable_lines};

pub(crate) fn page(sections: &[Section]) -> String {
    let title = match sections {
        [only] => printable_lines(&only.title),
        _ => format!("The results of {}", counted(sections.len(), "run")),
    };
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                @if sections.len() > 1 { (contents(sections)) }
                @for (index, section) in sections.iter().enumerate() { (Writer { index }.section(section)) }
                footer { "Made by mazebench." }
            }
        }
    };
    page.into_string()
}

fn contents(sections: &[Section]) -> Markup {
    html! {
        nav { ul {
            @for (index, Section { title, outcome: Text(outcome, tone), .. }) in sections.iter().enumerate() {
                li {
                    a href=(format!("#r{index}")) { (printable_lines(title)) }
                    ": " span class=(class(*tone)) { (printable_lines(outcome)) }
                }
            }
        } }
    }
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Good => "good",
        Tone::Bad => "bad",
    }
}

/// Writes the section at `index`.
#[derive(Clone, Copy)]
struct Writer {
    index: usize,
}

impl Writer {
    fn id(self, anchor: Anchor) -> String {
        match anchor {
            Anchor::Program(program) => format!("r{}-p{program}", self.index),
            Anchor::Failure { program, test } => format!("r{}-p{program}-t{test}", self.index),
        }
    }

    fn linked(self, text: &str, anchor: Option<Anchor>) -> Markup {
        html! {
            @match anchor {
                Some(anchor) => a href=(format!("#{}", self.id(anchor))) { (printable_lines(text)) },
                None => (printable_lines(text)),
            }
        }
    }

    fn section(self, section: &Section) -> Markup {
        let Section { title, outcome: Text(outcome, tone), blocks } = section;
        html! {
            section id=(format!("r{}", self.index)) {
                h1 { (printable_lines(title)) }
                p.outcome.(class(*tone)) { (printable_lines(outcome)) }
                (self.blocks(blocks))
            }
        }
    }

    fn blocks(self, blocks: &[Block]) -> Markup {
        html! { @for each in blocks { (self.block(each)) } }
    }

    fn block(self, content: &Block) -> Markup {
        html! {
            @match content {
                Block::Heading(text) => h2 { (printable_lines(text)) },
                Block::Aside(blocks) => (self.blocks(blocks)),
                Block::Line(Text(text, tone)) | Block::Result(Text(text, tone)) => p class=(class(*tone)) { (printable_lines(text)) },
                Block::Command(label, text) => p { (label) ": " code { (printable_lines(text)) } },
                Block::Table(table) => (self.table(table)),
                Block::Listings(listings) => div.listings {
                    @for (title, text) in listings { figure { figcaption { (title) } pre { (printable_lines(text)) } } }
                },
                Block::Diff { before, after } => pre {
                    span.bad { "- " (printable_lines(before)) }
                    @if !after.is_empty() { "\n" span.good { "+ " (printable_lines(after)) } }
                },
                Block::Picture(scene) => figure { (svg::render(scene)) },
                Block::Chart(each) => (chart(each)),
                Block::Plot(each) => (plot::render(each)),
                Block::Folded(summary, blocks) | Block::Unfolded(summary, blocks) => {
                    details open[matches!(content, Block::Unfolded(..))] {
                        summary { (printable_lines(summary)) }
                        (self.blocks(blocks))
                    }
                },
                Block::Card(anchor, blocks) => article id=(self.id(*anchor)) { (self.blocks(blocks)) },
                Block::Link(text, anchor) => p { (self.linked(text, Some(*anchor))) },
                Block::Key(_) => (key()),
            }
        }
    }

    fn table(self, table: &Table) -> Markup {
        let tests = table.verdicts.iter().flat_map(|grid| &grid.tests);
        html! {
            div.scrolls { table.grid[table.verdicts.is_some()] {
                thead { tr {
                    @for column in 0..table.titles.len() { th.number[table.is_numeric(column)] { (table.title(column)) } }
                    @for (number, name) in (1..).zip(tests) { th.test title=(printable_lines(name)) { (number) } }
                } }
                tbody { @for index in 0..table.rows.len() { (self.row(table, index)) } }
                @if let Some(grid) = &table.verdicts {
                    tfoot { tr {
                        td colspan=(table.titles.len()) { "Programs that pass" }
                        @for test in 0..grid.tests.len() {
                            td.test { (grid.rows.iter().filter(|row| row.get(test).is_some_and(|cell| cell.0 == Verdict::Accepted)).count()) }
                        }
                    } }
                }
            } }
        }
    }

    fn row(self, table: &Table, index: usize) -> Markup {
        let link = table.links.get(index).copied().flatten();
        let verdicts = table.verdicts.iter().flat_map(|grid| &grid.rows[index]);
        html! {
            tr {
                @for (column, Text(text, tone)) in table.rows[index].iter().enumerate() {
                    td.(class(*tone)).number[table.is_numeric(column)] { (self.linked(text, link.filter(|_| column == 0))) }
                }
                @for &(verdict, anchor) in verdicts {
                    td.test.(verdict.to_string()) { (self.linked(&verdict.to_string(), anchor)) }
                }
            }
        }
    }
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "the output is right",
        Verdict::WrongAnswer => "the output is not right",
        Verdict::Presentation => "the words are right, but not their layout",
        Verdict::TimeLimit => "the program ran for too long",
        Verdict::MemoryLimit => "the program used too much memory",
        Verdict::OutputLimit => "the program printed too much",
        Verdict::RuntimeError => "the program crashed",
        Verdict::CompileError => "the program could not be built",
        Verdict::JudgeError => "the fault is the judge's, not the program's",
    }
}

fn key() -> Markup {
    html! {
        dl.verdicts aria-label="Key to the verdicts" {
            @for verdict in Verdict::ALL {
                div {
                    dt class=(verdict.to_string()) { (verdict) }
                    dd { (verdict.spelled_out()) ": " (meaning(verdict)) }
                }
            }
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
