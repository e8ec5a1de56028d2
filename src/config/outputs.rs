//! Keeps a file that was given as an output by mistake, as by `check tests/*`, from being replaced.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, bail};

use super::registry::Registry;
use crate::exec::is_source;
use crate::report::render::markdown;
use crate::system::files;
use crate::testset::is_named_as_test;
use crate::text::{Input, Name, decoded};

/// The start of a file is enough to tell what it is.
const START_BYTES: u64 = 4096;

/// How the result of `check -appes` starts.
pub(crate) const XML_RESULT: &str = r#"<?xml version="1.0" encoding="UTF-8"?><result"#;

/// What is about to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Output {
    /// HTML, SVG or XML.
    Markup,
    /// A checker's message.
    Message,
    /// CSV.
    Table,
    Markdown,
}

impl Output {
    fn is_like(self, text: &[u8]) -> bool {
        let starts: &[&str] = match self {
            Self::Markup => &["<"],
            Self::Table => &["\"program\",", "\"puzzle\","],
            // A table with other text below it is somebody's document.
            Self::Markdown
                if text.split(|&byte| byte == b'\n').any(|line| !line.starts_with(b"|")) =>
            {
                &[]
            }
            Self::Markdown => &[markdown::TITLES],
            Self::Message => &["ok", "wrong answer", "presentation error", XML_RESULT],
        };
        starts.iter().any(|start| text.starts_with(start.as_bytes()))
    }

    /// An error if `path` is one of the files that the command `reads`, or looks like a test, a
    /// report, a description or a program.
    pub fn ensure_may_replace(
        self,
        path: &Path,
        reads: &[&Path],
        registry: &Registry,
    ) -> Result<()> {
        let reason = if !path.is_file() || files::is_stream(path) {
            None
        } else if reads.iter().any(|&read| read != Path::new("-") && files::is_same(read, path)) {
            Some("this command reads it")
        } else {
            self.what_would_be_lost(path, reads, registry)
        };
        match reason {
            Some(reason) => bail!("will not overwrite {}: {reason}", path.shown()),
            None => Ok(()),
        }
    }

    fn what_would_be_lost(
        self,
        path: &Path,
        reads: &[&Path],
        registry: &Registry,
    ) -> Option<&'static str> {
        let mut start = Vec::new();
        File::open(path).ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
        let text = decoded(&start);
        let text = text.trim_ascii();
        let real = files::resolved(path);
        let has_name = |is_such: &dyn Fn(&Path) -> bool| is_such(path) || is_such(&real);
        let has_extension = |extensions: &[&str]| {
            has_name(&|path| {
                path.extension().is_some_and(|found| {
                    extensions.iter().any(|each| found.eq_ignore_ascii_case(each))
                })
            })
        };
        // An answer may be empty, or be the word `ok`.
        if has_extension(&["in", "ans", "a"]) {
            return Some("it is named as a test");
        }
        if text.is_empty() || self.is_like(text) {
            return None;
        }
        let is_puzzle = || registry.recognise(&mut Input::from_text(text), None).is_ok();
        let starts_with_number =
            text.strip_prefix(b"-").unwrap_or(text).first().is_some_and(u8::is_ascii_digit);
        if has_name(&is_named_as_test) {
            Some("it is named as a test")
        } else if text.starts_with(b"{") {
            Some("it looks like a saved report")
        } else if has_name(&is_source)
            || has_extension(&["toml"])
            || text.starts_with(b"#!")
            || text.contains(&0)
        {
            Some("it looks like a program or a description")
        } else if starts_with_number || is_puzzle() {
            Some("it looks like a test")
        } else {
            (!self.is_usual_place(path, text, reads))
                .then_some("it holds something else; remove it first if you mean this")
        }
    }

    /// Whether a file that holds `text` is one in which such an output is kept.
    fn is_usual_place(self, path: &Path, text: &[u8], reads: &[&Path]) -> bool {
        let name = path.file_name().unwrap_or_default().shown().to_ascii_lowercase();
        match self {
            Self::Markup => [".html", ".htm", ".svg", ".xml"].iter().any(|end| name.ends_with(end)),
            Self::Table => name.ends_with(".csv"),
            Self::Markdown => false,
            Self::Message => {
                let is_named_so = ["res", "report", "message", "msg", "verdict", "log"]
                    .iter()
                    .any(|word| name.contains(word));
                let is_like_the_tests =
                    reads.iter().any(|read| read.extension() == path.extension());
                is_named_so || !is_like_the_tests && !text.contains(&b'\n')
            }
        }
    }
}
