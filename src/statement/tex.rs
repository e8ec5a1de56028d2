//! Turns the TeX of a Kattis or Polygon package into lines: one for each heading, paragraph, item
//! and row. Formulas and `\texttt` are left for `prose.rs`.

use super::page::Block;
use crate::text::is_among;

/// Pictures, and Polygon's samples, which its packages have as files.
const HIDDEN_ENVIRONMENTS: &str =
    "figure figure* wrapfigure tikzpicture example examplewide comment";
const CODE_ENVIRONMENTS: [&str; 2] = ["verbatim", "lstlisting"];
/// Each is left out with so many arguments.
const HIDDEN_COMMANDS: [(&str, usize); 9] = [
    ("problemname", 1),
    ("illustration", 3),
    ("includegraphics", 1),
    ("label", 1),
    ("ref", 1),
    ("href", 1),
    ("vspace", 1),
    ("hspace", 1),
    ("epigraph", 2),
];
/// Polygon's headings.
const HEADINGS: [(&str, &str); 6] = [
    ("InputFile", "Input"),
    ("OutputFile", "Output"),
    ("Scoring", "Scoring"),
    ("Note", "Note"),
    ("Example", "Note"),
    ("Examples", "Note"),
];
/// Characters that cannot be typed as they are.
const CHARACTERS: [(&str, char); 7] = [
    ("textless", '<'),
    ("textgreater", '>'),
    ("textasciicircum", '^'),
    ("textasciitilde", '~'),
    ("textbackslash", '\\'),
    ("textbar", '|'),
    ("textunderscore", '_'),
];

struct Reader<'a> {
    rest: &'a str,
    /// What has been read since the last block.
    text: String,
    blocks: Vec<Block>,
}

pub(super) fn blocks(tex: &str) -> Vec<Block> {
    let mut reader = Reader { rest: tex, text: String::new(), blocks: Vec::new() };
    while let Some(character) = reader.next() {
        reader.read(character);
    }
    reader.end_text();
    reader.blocks
}

impl<'a> Reader<'a> {
    /// A blank line after each keeps it from being joined with the next.
    fn end_text(&mut self) {
        for line in std::mem::take(&mut self.text).lines().filter(|line| !line.trim().is_empty()) {
            let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
            self.blocks.extend([line, String::new()].map(Block::Line));
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        characters.next().inspect(|_| self.rest = characters.as_str())
    }

    fn skip(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    /// Gives what comes before `end`, and goes on after it.
    fn until(&mut self, end: &str) -> &'a str {
        let (before, after) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = after;
        before
    }

    fn is_at_blank_line(&self) -> bool {
        self.rest.trim_start_matches([' ', '\t']).starts_with('\n')
    }

    /// Gives what the next braces hold. Options before them are skipped.
    fn argument(&mut self) -> &'a str {
        self.rest = self.rest.trim_start_matches(['*', ' ']);
        if self.skip("[") {
            self.until("]");
        }
        if !self.skip("{") {
            return "";
        }
        let (start, mut depth) = (self.rest, 1);
        while let Some(character) = self.next() {
            match character {
                '\\' => _ = self.next(),
                '{' => depth += 1,
                '}' if depth == 1 => return &start[..start.len() - self.rest.len() - 1],
                '}' => depth -= 1,
                _ => {}
            }
        }
        start
    }

    fn read(&mut self, character: char) {
        match character {
            '%' | '\n' => {
                if character == '%' {
                    self.until("\n");
                }
                self.text.push(if self.is_at_blank_line() { '\n' } else { ' ' });
            }
            '~' | '&' => self.text.push(' '),
            '`' if self.skip("`") => self.text.push('"'),
            '\'' if self.skip("'") => self.text.push('"'),
            '`' => self.text.push('\''),
            '<' if self.skip("<") => self.text.push('«'),
            '>' if self.skip(">") => self.text.push('»'),
            '-' if self.skip("--") => self.text.push('—'),
            '-' if self.skip("-") => self.text.push('–'),
            '{' if self.skip("\\tt ") || self.skip("\\ttfamily ") => self.text += "\\texttt{",
            '\\' => self.read_command(),
            other => self.text.push(other),
        }
    }

    fn read_command(&mut self) {
        let length = self.rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let name;
        (name, self.rest) = self.rest.split_at(length);
        match name {
            "" if self.skip("\\") => self.text.push('\n'),
            "" => {
                let escaped = self.next();
                self.text.extend(['\\'].into_iter().chain(escaped));
                self.skip("{}");
            }
            "item" | "par" | "hline" => self.text.push('\n'),
            "t" => self.text += "\\texttt",
            "verb" => {
                let delimiter = self.next().map(String::from).unwrap_or_default();
                let code = self.until(&delimiter);
                self.text += &format!("\\texttt{{{code}}}");
            }
            "section" | "subsection" | "subsubsection" | "paragraph" => {
                let title = self.argument();
                self.text += &format!("\n{title}\n");
            }
            "begin" => self.read_environment(),
            "end" => {
                self.argument();
                self.text.push('\n');
            }
            _ => {
                if let Some(&(_, arguments)) = HIDDEN_COMMANDS.iter().find(|(own, _)| *own == name)
                {
                    (0..arguments).for_each(|_| _ = self.argument());
                } else if let Some((_, title)) = HEADINGS.iter().find(|(own, _)| *own == name) {
                    self.text += &format!("\n{title}\n");
                } else if let Some(&(_, character)) =
                    CHARACTERS.iter().find(|(own, _)| *own == name)
                {
                    self.skip("{}");
                    self.text.push(character);
                } else {
                    self.text += &format!("\\{name}");
                }
            }
        }
    }

    fn read_environment(&mut self) {
        let name = self.argument();
        if is_among(HIDDEN_ENVIRONMENTS, name) {
            self.until(&format!("\\end{{{name}}}"));
            return;
        }
        if CODE_ENVIRONMENTS.contains(&name) {
            self.until("\n");
            let text = self.until(&format!("\\end{{{name}}}")).to_owned();
            self.end_text();
            return self.blocks.push(Block::Code { label: String::new(), text });
        }
        // These are a table's columns, or Polygon's title and limits.
        while self.rest.starts_with(['{', '[']) {
            self.argument();
        }
        self.text += &if ["Input", "Output"].contains(&name) {
            format!("\n{name}\n")
        } else {
            "\n".to_owned()
        };
    }
}
