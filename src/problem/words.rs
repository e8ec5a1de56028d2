//! Compares two outputs word by word.

use anyhow::{Context, Result, anyhow};

use super::answering::TestText;
use super::{Rejection, Verdict, drawing};
use crate::text::{Tokens, is_among, quoted, units};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WordRules {
    pub tolerance: Option<Tolerance>,
    pub ignore_case: bool,
    pub spacing: Spacing,
}

/// Where the words must be on the expected lines, and as far apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Spacing {
    Nowhere,
    #[default]
    InDrawings,
    Everywhere,
}

/// A number is right if it is within either.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tolerance {
    absolute: f64,
    relative: f64,
}

impl Tolerance {
    pub const fn either(tolerance: f64) -> Self {
        Self { absolute: tolerance, relative: tolerance }
    }
}

/// Where two outputs part.
pub(crate) struct Difference<'a> {
    /// How many words agree.
    pub words_before: usize,
    /// The expected output from the word that differs.
    expected: Tokens<'a>,
    found: Option<&'a [u8]>,
}

/// Whether Kattis's default output validator has a use for `word`, as a flag or as its number.
pub(crate) fn is_kattis_flag(word: &str) -> bool {
    const FLAGS: &str = "case_sensitive space_change_sensitive float_tolerance \
        float_absolute_tolerance float_relative_tolerance";
    is_among(FLAGS, word) || word.parse::<f64>().is_ok()
}

impl WordRules {
    /// These rules with the flags of Kattis's default output validator. Other words are ignored.
    pub fn with_kattis_flags(mut self, flags: &[String]) -> Result<Self> {
        for (place, flag) in flags.iter().enumerate() {
            let value = || {
                let word =
                    flags.get(place + 1).with_context(|| format!("{flag} needs a number"))?;
                units::tolerance(word).map_err(|why| anyhow!("{flag}: {why}"))
            };
            match flag.as_str() {
                "case_sensitive" => self.ignore_case = false,
                "space_change_sensitive" => self.spacing = Spacing::Everywhere,
                "float_tolerance" => self.tolerance = Some(Tolerance::either(value()?)),
                "float_absolute_tolerance" => {
                    self.tolerance.get_or_insert_default().absolute = value()?;
                }
                "float_relative_tolerance" => {
                    self.tolerance.get_or_insert_default().relative = value()?;
                }
                _ => {}
            }
        }
        Ok(self)
    }

    /// For an `output` whose words are right.
    pub fn check_spacing(self, test: TestText, output: &[u8]) -> Result<(), Rejection> {
        /// With `x` in place of each word.
        fn shape(text: &[u8]) -> Vec<u8> {
            let masked = |&byte: &u8| if b" \t\n\r\x0B\x0C".contains(&byte) { byte } else { b'x' };
            let mut shape: Vec<u8> = text.iter().map(masked).collect();
            shape.dedup_by(|later, earlier| [*earlier, *later] == *b"xx");
            shape
        }
        let (wanted, found) = match self.spacing {
            Spacing::Nowhere => return Ok(()),
            Spacing::InDrawings => return drawing::check(test, output),
            Spacing::Everywhere => (shape(test.expected), shape(output)),
        };
        if wanted == found {
            return Ok(());
        }
        let alike = wanted.iter().zip(&found).take_while(|(wanted, found)| wanted == found);
        let line = alike.filter(|&(&byte, _)| byte == b'\n').count() + 1;
        let reason = format!("the words are right, but not the spacing of line {line}");
        Err(Rejection::new(Verdict::Presentation, reason))
    }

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
        const NEAR: Tolerance = Tolerance::either(1e-4);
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

fn are_close(expected: &[u8], found: &[u8], tolerance: Tolerance) -> bool {
    let (Ok(expected), Ok(found)) = (str::from_utf8(expected), str::from_utf8(found)) else {
        return false;
    };
    let (Ok(wanted), Ok(got)) = (expected.parse::<f64>(), found.parse::<f64>()) else {
        return false;
    };
    if !wanted.is_finite() || !got.is_finite() {
        return false;
    }
    let allowed = tolerance.absolute.max(tolerance.relative * wanted.abs());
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
    fn kattis_flags_tell_the_two_tolerances_apart() {
        let with = |flags: &str| {
            let flags: Vec<String> = flags.split(' ').map(str::to_owned).collect();
            WordRules::default().with_kattis_flags(&flags)
        };
        let absolute = with("float_absolute_tolerance 0.1").unwrap();
        assert!(absolute.are_same(b"0", b"0.1") && !absolute.are_same(b"100", b"101"));
        let relative = with("other float_relative_tolerance 0.1").unwrap();
        assert!(!relative.are_same(b"0", b"0.1") && relative.are_same(b"100", b"101"));
        assert!(with("float_tolerance").is_err());
        let spaced = with("space_change_sensitive").unwrap();
        let test = |expected| TestText { input: b"", expected };
        assert!(spaced.check_spacing(test(b"1 2\n3\n"), b"1 2\n3\n").is_ok());
        assert!(spaced.check_spacing(test(b"1 2\n3\n"), b"1 2 \n3\n").is_err());
        assert!(spaced.check_spacing(test(b"1 2\n3\n"), b"1  2\n3\n").is_err());
        assert!(spaced.check_spacing(test(b"1\n2\n"), b"1\n\n2 \n").is_err());
    }

    #[test]
    fn a_tolerance_is_absolute_or_relative() {
        let is_right = |tolerance, expected, output| {
            let rules =
                WordRules { tolerance: Some(Tolerance::either(tolerance)), ..Default::default() };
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
