//! Answer files, which people save, and so are read by their words alone.

use anyhow::Result;

use super::{Comparison, Jury};
use crate::problem::Rejection;
use crate::problem::answering::TestText;
use crate::system::interrupt::StopToken;
use crate::text::shapes::MAX_TITLES;
use crate::text::{Line, Tokens, decoded, quoted, tidied};

pub(crate) enum AnswerFile {
    /// With the lines of prose above and below the answers that were passed over.
    Right {
        ignored: Vec<String>,
    },
    Wrong(Rejection),
}

/// The text of an answer file, however it was saved.
pub(crate) fn answer_text(file: &[u8]) -> Vec<u8> {
    tidied(&decoded(file))
}

impl Jury {
    /// Checks the `text` of an answer file against the oracle's answer.
    pub fn check_answer_file(
        &self,
        test: TestText,
        text: &[u8],
        stop: StopToken,
    ) -> Result<AnswerFile> {
        let check = |text: &[u8]| match &self.comparison {
            Comparison::Program(checker) => checker.check(test, text, stop),
            _ if text == test.expected || self.excuse(test, text).is_some() => Ok(None),
            _ => Ok(self.check_words(test, Tokens::forgiving(text)).err()),
        };
        let Some(rejection) = check(text)? else {
            return Ok(AnswerFile::Right { ignored: Vec::new() });
        };

        let lines = text.split(|&byte| byte == b'\n').map(|text| Line { number: 0, text });
        let lines = lines.filter(|line| !line.is_blank());
        let is_prose = |line: &Line| self.is_prose(*line);
        let above: Vec<Line> = lines.clone().take(MAX_TITLES).take_while(is_prose).collect();
        let below: Vec<Line> = lines.rev().take(MAX_TITLES).take_while(is_prose).collect();
        let offset = |line: &Line| line.text.as_ptr().addr() - text.as_ptr().addr();
        for titles in 0..=above.len() {
            for trailers in 0..=below.len() {
                let ignored = [&above[..titles], &below[..trailers]].concat();
                let start = above[..titles].last().map_or(0, |line| offset(line) + line.text.len());
                let end = below[..trailers].last().map_or(text.len(), offset);
                if !ignored.is_empty() && start <= end && check(&text[start..end])?.is_none() {
                    let ignored = ignored.iter().map(|line| quoted(line.trimmed().text)).collect();
                    return Ok(AnswerFile::Right { ignored });
                }
            }
        }
        Ok(AnswerFile::Wrong(self.confirm_expected(test, rejection, stop)?))
    }

    fn is_prose(&self, line: Line) -> bool {
        let has_words = line.text.iter().any(u8::is_ascii_alphabetic)
            || line.words().any(|word| !word.text.is_ascii());
        let is_answer =
            self.problem.checker().is_some_and(|checker| checker.is_answer_phrase(line));
        has_words && !is_answer && self.problem.format().may_be_title(line)
    }
}
