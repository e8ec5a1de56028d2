//! The ways in which editors save the white space of a valid file.

/// Another way to save a valid file, which must not change its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WhitespaceVariant {
    Crlf,
    NoFinalNewline,
    TrailingSpaces,
}

impl WhitespaceVariant {
    pub const ALL: [Self; 3] = [Self::Crlf, Self::NoFinalNewline, Self::TrailingSpaces];

    pub fn name(self) -> &'static str {
        match self {
            Self::Crlf => "crlf",
            Self::NoFinalNewline => "no-final-newline",
            Self::TrailingSpaces => "trailing-spaces",
        }
    }

    /// Gives `clean` saved in this way, or None if that would change nothing, or might change the meaning.
    pub fn of(self, clean: &[u8]) -> Option<Vec<u8>> {
        let lines: Vec<&[u8]> = clean.split(|&byte| byte == b'\n').collect();
        let variant = match self {
            Self::Crlf if clean.contains(&b'\r') => return None,
            Self::Crlf => lines.join(&b"\r\n"[..]),
            // An empty last line would be lost.
            Self::NoFinalNewline if clean.ends_with(b"\n\n") => return None,
            Self::NoFinalNewline => clean.strip_suffix(b"\n")?.to_vec(),
            Self::TrailingSpaces if lines.iter().any(|line| has_spaces_as_data(line)) => {
                return None;
            }
            Self::TrailingSpaces => lines.join(&b" \n"[..]),
        };
        (variant != clean).then_some(variant)
    }
}

fn has_spaces_as_data(line: &[u8]) -> bool {
    line.trim_ascii() != line || line.windows(2).any(|pair| pair == b"  ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variant_is_made_only_where_it_keeps_the_meaning() {
        assert_eq!(WhitespaceVariant::Crlf.of(b"1 2\n.#\n").unwrap(), b"1 2\r\n.#\r\n");
        assert_eq!(WhitespaceVariant::NoFinalNewline.of(b"1 2\n.#\n").unwrap(), b"1 2\n.#");
        assert_eq!(WhitespaceVariant::TrailingSpaces.of(b"1 2\n.#\n").unwrap(), b"1 2 \n.# \n");
        assert_eq!(WhitespaceVariant::Crlf.of(b"1\r\n"), None);
        assert_eq!(WhitespaceVariant::NoFinalNewline.of(b"0\n\n"), None);
        assert_eq!(WhitespaceVariant::TrailingSpaces.of(b"1 2\n# \n"), None);
    }
}
