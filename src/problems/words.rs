//! Compares two outputs word by word. Spacing never matters.

use crate::puzzle::{Rejection, Verdict};
use crate::text::{Tokens, quoted};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WordRules {
    /// Numbers may differ by this, absolutely or relatively.
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
}

/// Where two outputs part.
pub(crate) struct Difference<'a> {
    /// How many words agree.
    pub words_before: usize,
    /// The expected output from the word that differs.
    expected: Tokens<'a>,
    found: Option<&'a [u8]>,
}

impl WordRules {
    pub fn are_same(self, expected: &[u8], found: &[u8]) -> bool {
        expected == found
            || self.ignore_case && expected.eq_ignore_ascii_case(found)
            || self.tolerance.is_some_and(|tolerance| are_close(expected, found, tolerance))
    }

    pub fn difference<'a>(
        self,
        mut expected: Tokens<'a>,
        mut output: Tokens<'a>,
    ) -> Option<Difference<'a>> {
        for words_before in 0.. {
            let from_here = expected;
            match (expected.next(), output.next()) {
                (None, None) => break,
                (Some(wanted), Some(found)) if self.are_same(wanted, found) => {}
                (_, found) => return Some(Difference { words_before, expected: from_here, found }),
            }
        }
        None
    }

    pub fn compare(self, expected: &[u8], output: Tokens) -> Result<(), Rejection> {
        let Some(difference) = self.difference(output.of(expected), output) else { return Ok(()) };
        // An answer file that was pasted from a web page may have no-break spaces between words.
        if !expected.is_ascii() && self.difference(Tokens::forgiving(expected), output).is_none() {
            return Ok(());
        }
        Err(Rejection::new(Verdict::WrongAnswer, self.explain(expected, difference)))
    }

    fn explain(self, text: &[u8], difference: Difference) -> String {
        let Difference { mut expected, found, .. } = difference;
        let found_text = found.map_or("the end of the output".to_owned(), quoted);
        let Some(wanted) = expected.next() else {
            return format!("expected nothing after the last answer, found {found_text}");
        };
        let before = &text[..text.len() - expected.remaining()];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let place = match Tokens::exact(&before[line_start..]).count() {
            _ if Tokens::exact(text).nth(1).is_none() => String::new(),
            0 | 1 => format!("line {line}: "),
            word => format!("line {line}, word {word}: "),
        };
        let hint = found.map_or(String::new(), |found| self.hint(wanted, found));
        format!("{place}expected {}, found {found_text}{hint}", quoted(wanted))
    }

    fn hint(self, expected: &[u8], found: &[u8]) -> String {
        const NEAR: f64 = 1e-4;
        const LONG_WORD: usize = 40;
        let has_fraction = expected.contains(&b'.') || found.contains(&b'.');
        let alike = expected.iter().zip(found).take_while(|(a, b)| a == b).count();
        if expected.eq_ignore_ascii_case(found) {
            " (if letter case does not matter, add --ignore-case)".to_owned()
        } else if self.tolerance.is_none() && has_fraction && are_close(expected, found, NEAR) {
            " (if numbers may differ a little, add --tolerance)".to_owned()
        } else if alike >= LONG_WORD {
            format!(" (they differ from character {})", alike + 1)
        } else {
            String::new()
        }
    }
}

fn are_close(expected: &[u8], found: &[u8], tolerance: f64) -> bool {
    let (Ok(expected), Ok(found)) = (str::from_utf8(expected), str::from_utf8(found)) else {
        return false;
    };
    let (Ok(wanted), Ok(got)) = (expected.parse::<f64>(), found.parse::<f64>()) else {
        return false;
    };
    if !wanted.is_finite() || !got.is_finite() {
        return false;
    }
    let allowed = tolerance * wanted.abs().max(1.0);
    // Large whole numbers lose their last digits as floats.
    if let (Ok(wanted), Ok(got)) = (expected.parse::<i128>(), found.parse::<i128>()) {
        return wanted.abs_diff(got) as f64 <= allowed;
    }
    // Decimals that differ by exactly the tolerance may differ by a little more in binary.
    let rounding = 2.0 * f64::EPSILON * wanted.abs().max(allowed);
    (wanted - got).abs() <= allowed + rounding
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reason(rules: WordRules, expected: &str, output: &str) -> Option<String> {
        let outcome = rules.compare(expected.as_bytes(), Tokens::exact(output.as_bytes()));
        outcome.err().map(|rejection| rejection.reason)
    }

    #[test]
    fn spacing_is_free_and_words_are_not() {
        let reason = |expected, output| reason(WordRules::default(), expected, output);
        assert_eq!(reason("1 2\n3\n", " 1\n2\t3"), None);
        assert_eq!(reason("1\u{A0}2", "1 2"), None);
        assert_eq!(reason("5", "05").unwrap(), "expected `5`, found `05`");
        assert_eq!(reason("1\n2 3\n", "1 2 4").unwrap(), "line 2, word 2: expected `3`, found `4`");
        assert!(reason("1 2", "1").unwrap().ends_with("found the end of the output"));
        assert!(reason("1", "1 2").unwrap().starts_with("expected nothing after"));
        assert!(reason("YES", "Yes").unwrap().contains("--ignore-case"));
    }

    #[test]
    fn a_tolerance_is_absolute_or_relative() {
        let is_right = |tolerance, expected, output| {
            let rules = WordRules { tolerance: Some(tolerance), ignore_case: false };
            reason(rules, expected, output).is_none()
        };
        assert!(is_right(1e-6, "0.5", "0.500001"));
        assert!(is_right(1e-6, "1000000", "1000000.9"));
        assert!(is_right(1e-6, "0", "-0.0000001"));
        assert!(is_right(1e-6, "0.001", "1e-3"));
        assert!(!is_right(1e-6, "0.5", "0.500002"));
        assert!(!is_right(1e-6, "1", "nan"));
        assert!(!is_right(1e-6, "1e400", "inf"));
        assert!(!is_right(0.0, "1000000000000000001", "1000000000000000000"));
    }
}
