//! One plain text from a page in any markup.

use std::path::Path;

use anyhow::{Context, Result};
use html2text::render::TrivialDecorator;
use pulldown_cmark::{Event, Options, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    Plain,
    Markdown,
    Html,
}

impl Markup {
    /// A page that came through a pipe, or was saved as `.txt`, is known by its tags.
    pub fn of(path: &Path, text: &str) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("md" | "markdown") => Self::Markdown,
            Some("html" | "htm") => Self::Html,
            _ if ["</html>", "</pre>", "</p>"].iter().any(|tag| text.contains(tag)) => Self::Html,
            _ => Self::Plain,
        }
    }
}

pub(super) fn plain_text(text: &str, markup: Markup) -> Result<String> {
    match markup {
        Markup::Plain => Ok(text.to_owned()),
        Markup::Html => of_html(text),
        Markup::Markdown => {
            // A sample outside a code block would be run together into one line.
            let keeping_lines =
                |event| if event == Event::SoftBreak { Event::HardBreak } else { event };
            let mut html = String::new();
            let events = Parser::new_ext(text, Options::ENABLE_MATH | Options::ENABLE_TABLES);
            pulldown_cmark::html::push_html(&mut html, events.map(keeping_lines));
            of_html(&html)
        }
    }
}

fn of_html(html: &str) -> Result<String> {
    const NO_WRAPPING: usize = 1 << 20;
    // The renderer would leave an index or a power stuck to what it belongs to.
    let html = [("<sup>", "^{"), ("<sub>", "_{"), ("</sup>", "}"), ("</sub>", "}")]
        .iter()
        .fold(html.to_owned(), |html, (tag, text)| html.replace(tag, text));
    let renderer = html2text::config::with_decorator(TrivialDecorator::new())
        .raw_mode(true)
        .no_table_borders();
    renderer.string_from_read(html.as_bytes(), NO_WRAPPING).context("its HTML cannot be read")
}
