//! Command lines as a Unix shell has them.

use std::ffi::{OsStr, OsString};

use super::Unsplittable;
use crate::text::{Name, name_from_bytes};

pub(super) fn split(line: &OsStr) -> Result<Vec<OsString>, Unsplittable> {
    let line = line.as_encoded_bytes();
    let words = shlex::bytes::split(line).ok_or(Unsplittable::UnclosedQuote)?;
    if has_shell_syntax(line) {
        return Err(Unsplittable::NeedsShell);
    }
    Ok(words.into_iter().map(name_from_bytes).collect())
}

pub(super) fn join(variables: &[(&str, OsString)], words: &[OsString]) -> String {
    let settings = variables.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
    settings.chain(words.iter().map(|word| quoted(word))).collect::<Vec<_>>().join(" ")
}

/// Whether a shell would see a redirection, a pipe or a second command in `line`.
fn has_shell_syntax(line: &[u8]) -> bool {
    let mut quote = None;
    let mut bytes = line.iter().copied();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => drop(bytes.next()),
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'<' | b'>' | b'|' | b'&' | b';') => return true,
            _ if quote == Some(byte) => quote = None,
            _ => {}
        }
    }
    false
}

fn quoted(word: &OsStr) -> String {
    if let Some(word) = word.to_str().filter(|&text| text == word.shown()) {
        return shlex::try_quote(word).unwrap_or_default().into_owned();
    }
    // Reports escape what is not printable, so it is spelled in the form that a shell undoes.
    let escaped = |&byte: &u8| match byte {
        b'\\' | b'\'' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("$'{}'", word.as_encoded_bytes().iter().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::has_shell_syntax;

    #[test]
    fn only_unquoted_operators_are_shell_syntax() {
        for line in ["./a <1.in", "./a 2>log", "./a|cat", "./a; ./b", "./a 'x'&"] {
            assert!(has_shell_syntax(line.as_bytes()), "{line}");
        }
        for line in ["sh -c 'a | b'", r#"a "\" <""#, r"a \<", r#"a "it's >""#] {
            assert!(!has_shell_syntax(line.as_bytes()), "{line}");
        }
    }
}
