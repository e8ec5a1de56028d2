//! The kinds of input that a program gets, and the kinds of harm that a damaged one may do.

/// Another way to save a valid file, which must not change its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Respelling {
    Crlf,
    NoFinalNewline,
    TrailingSpaces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Valid,
    Respelled(Respelling),
    Damaged,
}

/// What no file may do to a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Harm {
    Signal,
    Hang,
    Memory,
    Sanitizer,
    /// A panic or an uncaught exception.
    Exception,
}

/// A check that the user has turned off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Skip {
    Respelling(Respelling),
    /// It is allowed on a damaged file.
    Harm(Harm),
    /// No damaged file is tried at all.
    Damage,
}

impl Respelling {
    pub(super) const ALL: [Self; 3] = [Self::Crlf, Self::NoFinalNewline, Self::TrailingSpaces];

    fn name(self) -> &'static str {
        match self {
            Self::Crlf => "crlf",
            Self::NoFinalNewline => "no-final-newline",
            Self::TrailingSpaces => "trailing-spaces",
        }
    }

    /// None if that would change nothing, or might change the meaning.
    pub(super) fn of(self, clean: &[u8]) -> Option<Vec<u8>> {
        let lines: Vec<&[u8]> = clean.split(|&byte| byte == b'\n').collect();
        let respelled = match self {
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
        (respelled != clean).then_some(respelled)
    }
}

fn has_spaces_as_data(line: &[u8]) -> bool {
    line.trim_ascii() != line || line.windows(2).any(|pair| pair == b"  ")
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Valid => "valid",
            Self::Respelled(respelling) => respelling.name(),
            Self::Damaged => "damaged",
        }
    }

    /// Whether no file of this form is to be tried.
    pub fn is_left_out(self, skipped: &[Skip]) -> bool {
        let is_allowed = |harm: &Harm| skipped.contains(&Skip::Harm(*harm));
        match self {
            Self::Valid => false,
            Self::Respelled(respelling) => skipped.contains(&Skip::Respelling(respelling)),
            Self::Damaged => skipped.contains(&Skip::Damage) || Harm::ALL.iter().all(is_allowed),
        }
    }

    pub fn phrase(self) -> &'static str {
        match self {
            Self::Valid => "a valid file",
            Self::Respelled(Respelling::Crlf) => "a valid file with CRLF line ends",
            Self::Respelled(Respelling::NoFinalNewline) => "a valid file with no final newline",
            Self::Respelled(Respelling::TrailingSpaces) => "a valid file with trailing spaces",
            Self::Damaged => "a damaged file",
        }
    }
}

impl Harm {
    pub(super) const ALL: [Self; 5] =
        [Self::Signal, Self::Hang, Self::Memory, Self::Sanitizer, Self::Exception];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Signal => "signal",
            Self::Hang => "hang",
            Self::Memory => "memory",
            Self::Sanitizer => "sanitizer",
            Self::Exception => "exception",
        }
    }
}

impl Skip {
    pub fn all() -> impl Iterator<Item = Self> {
        let respellings = Respelling::ALL.into_iter().map(Self::Respelling);
        respellings.chain([Self::Damage]).chain(Harm::ALL.map(Self::Harm))
    }

    /// As `--skip` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Respelling(respelling) => respelling.name(),
            Self::Harm(harm) => harm.name(),
            Self::Damage => "damage",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_respelling_is_made_only_where_it_keeps_the_meaning() {
        assert_eq!(Respelling::Crlf.of(b"1 2\n.#\n").unwrap(), b"1 2\r\n.#\r\n");
        assert_eq!(Respelling::NoFinalNewline.of(b"1 2\n.#\n").unwrap(), b"1 2\n.#");
        assert_eq!(Respelling::TrailingSpaces.of(b"1 2\n.#\n").unwrap(), b"1 2 \n.# \n");
        assert_eq!(Respelling::Crlf.of(b"1\r\n"), None);
        assert_eq!(Respelling::NoFinalNewline.of(b"0\n\n"), None);
        assert_eq!(Respelling::TrailingSpaces.of(b"1 2\n# \n"), None);
    }
}
