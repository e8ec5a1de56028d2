//! Turns a page in any markup into lines of text and blocks of code.
//!
//! HTML is read as a stream of tags and never as a tree, so nesting costs nothing.

use std::path::Path;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use pulldown_cmark::{Event, Options, Parser};

use crate::text::is_among;

/// Nothing inside these is part of the statement.
const HIDDEN_TAGS: &str = "script style title nav button del s strike noscript svg annotation-xml";
/// These start a new line.
const LINE_TAGS: &str = "p div br li ul ol dl dt dd h1 h2 h3 h4 h5 h6 table tr td th section article \
    blockquote center header footer hr";
/// A single character inside these is a symbol of the input.
const CODE_TAGS: &str = "code tt kbd samp";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Markup {
    Plain,
    Markdown,
    Html,
    Tex,
}

impl Markup {
    /// A page that came through a pipe, or was saved as `.txt`, is known by its tags.
    pub fn of(path: &Path, text: &str) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("md" | "markdown") => Self::Markdown,
            Some("html" | "htm") => Self::Html,
            Some("tex") => Self::Tex,
            _ if ["</html>", "</pre>", "</p>"].iter().any(|tag| text.contains(tag)) => Self::Html,
            _ => Self::Plain,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Block {
    Line(String),
    /// A fence in Markdown may have a `label`, such as `input1`.
    Code {
        label: String,
        text: String,
    },
}

pub(super) fn blocks(text: &str, markup: Markup) -> Vec<Block> {
    match markup {
        Markup::Plain => of_plain_text(text),
        Markup::Html => of_html(text),
        Markup::Tex => super::tex::blocks(text),
        Markup::Markdown => {
            // A sample outside a code block would be run together into one line.
            let keeping_lines = |event| match event {
                Event::SoftBreak => Event::HardBreak,
                Event::InlineMath(math) | Event::DisplayMath(math) => {
                    Event::Text(format!(" {math}").into())
                }
                other => other,
            };
            let options =
                Options::ENABLE_MATH | Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
            let mut html = String::new();
            pulldown_cmark::html::push_html(
                &mut html,
                Parser::new_ext(text, options).map(keeping_lines),
            );
            of_html(&html)
        }
    }
}

/// Markdown is often saved as text, so its fences count here too.
fn of_plain_text(text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        blocks.push(match line.strip_prefix("```").filter(|label| !label.contains('`')) {
            Some(label) => {
                let code = lines.by_ref().take_while(|line| !line.starts_with("```"));
                Block::Code {
                    label: label.trim().to_owned(),
                    text: code.flat_map(|line| [line, "\n"]).collect(),
                }
            }
            None => Block::Line(line.to_owned()),
        });
    }
    blocks
}

#[derive(Default)]
struct HtmlReader {
    blocks: Vec<Block>,
    text: String,
    /// Inside a `<pre>`, this is its label.
    code: Option<String>,
    /// This is the element that is being left out, and how many of that name are open.
    hidden: Option<(String, usize)>,
    /// A rendered formula comes with its TeX, which is the copy to read.
    has_tex: bool,
}

fn attribute(tag: &StartTag<()>, name: &str) -> String {
    let value = tag.attributes.get(name.as_bytes());
    value.map_or(String::new(), |value| String::from_utf8_lossy(value).into_owned())
}

fn of_html(html: &str) -> Vec<Block> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let has_tex = html.contains("<annotation") || html.contains("math/tex");
    let mut reader = HtmlReader { has_tex, ..HtmlReader::default() };
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::StartTag(tag) => reader.open(&String::from_utf8_lossy(&tag.name), &tag),
            Token::EndTag(tag) => reader.close(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => reader.add(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    reader.close("pre");
    reader.end_line();
    reader.blocks
}

impl HtmlReader {
    fn is_hidden(&self, name: &str, tag: &StartTag<()>) -> bool {
        let class = attribute(tag, "class");
        let is_rendered_formula =
            name == "mrow" || class == "katex-html" || class.starts_with("MathJax");
        is_among(HIDDEN_TAGS, name) && !attribute(tag, "type").starts_with("math/tex")
            || self.has_tex && is_rendered_formula
            || name == "div" && attribute(tag, "style").replace(' ', "").contains("display:none")
    }

    fn open(&mut self, name: &str, tag: &StartTag<()>) {
        if let Some((hidden, depth)) = &mut self.hidden {
            *depth += usize::from(hidden == name && !tag.self_closing);
            return;
        }
        match name {
            _ if self.is_hidden(name, tag) && !tag.self_closing => {
                self.hidden = Some((name.to_owned(), 1))
            }
            "pre" if self.code.is_none() => {
                self.end_line();
                self.code = Some(String::new());
            }
            "code" if self.code.is_some() => {
                self.code =
                    Some(attribute(tag, "class").trim_start_matches("language-").to_owned());
            }
            "br" if self.code.is_some() => self.text.push('\n'),
            "sup" => self.text += "^{",
            "sub" => self.text += "_{",
            _ => self.mark(name),
        }
    }

    fn close(&mut self, name: &str) {
        if let Some((hidden, depth)) = &mut self.hidden {
            *depth -= usize::from(hidden == name);
            self.hidden.take_if(|(_, depth)| *depth == 0);
            return;
        }
        match name {
            "pre" if self.code.is_some() => {
                let (label, text) =
                    (self.code.take().unwrap_or_default(), std::mem::take(&mut self.text));
                self.blocks.push(Block::Code { label, text });
            }
            "sup" | "sub" => self.text.push('}'),
            "p" if self.code.is_none() => {
                self.end_line();
                self.blocks.push(Block::Line(String::new()));
            }
            _ => self.mark(name),
        }
    }

    /// Does what is the same at both ends of an element.
    fn mark(&mut self, name: &str) {
        if is_among(LINE_TAGS, name) {
            self.end_line();
        } else if is_among(CODE_TAGS, name) && self.code.is_none() {
            self.text.push('`');
        }
    }

    fn add(&mut self, text: &str) {
        match (&self.hidden, &self.code) {
            (Some(_), _) => {}
            (None, Some(_)) => self.text += text,
            (None, None) => self.text += &text.replace('\n', " "),
        }
    }

    fn end_line(&mut self) {
        if self.code.is_some() {
            self.text.extend((!self.text.is_empty() && !self.text.ends_with('\n')).then_some('\n'));
            return;
        }
        let text = std::mem::take(&mut self.text);
        let line = text.trim_ascii();
        self.blocks.extend((!line.is_empty()).then(|| Block::Line(line.to_owned())));
    }
}
