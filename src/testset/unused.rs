//! What a package has and mazebench does not use. It is named in a warning, so that a gap in a
//! reader is never silent.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer};

use crate::text::{Name, is_among};

/// The keys of a settings file that its type has no field for, each as in `limits.memory`.
pub(super) type Keys = BTreeSet<String>;

pub(super) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<(T, Keys), D::Error> {
    let mut keys = Keys::new();
    let value =
        serde_ignored::deserialize(from, |path| _ = keys.insert(names_in(&path).join(".")))?;
    Ok((value, keys))
}

/// The places in lists are left out.
fn names_in(path: &serde_ignored::Path) -> Vec<String> {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => Vec::new(),
        Map { parent, key } => [names_in(parent), vec![key.clone()]].concat(),
        Seq { parent, .. } | Some { parent } => names_in(parent),
        NewtypeStruct { parent } | NewtypeVariant { parent } => names_in(parent),
    }
}

#[derive(Default)]
pub(crate) struct Unused {
    names: Vec<String>,
    /// Each is named once, with the first file that has it.
    keys: Keys,
}

impl Unused {
    pub(super) fn add(&mut self, name: String) {
        self.names.push(name);
    }

    pub(super) fn add_key(&mut self, key: &str, file: &str) {
        if self.keys.insert(key.to_owned()) {
            self.add(format!("`{}` in {file}", key.shown()));
        }
    }

    /// The `descriptive` keys, with spaces between them, are those that cannot change a result.
    pub(super) fn add_keys(&mut self, keys: &Keys, descriptive: &str, file: &str) {
        for key in keys.iter().filter(|key| !is_among(descriptive, key)) {
            self.add_key(key, file);
        }
    }

    pub fn warning(&self) -> Option<String> {
        const MAX_NAMED: usize = 20;
        let (named, rest) = self.names.split_at(self.names.len().min(MAX_NAMED));
        let more =
            if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) };
        (!named.is_empty())
            .then(|| format!("passed over in the package: {}{more}", named.join(", ")))
    }
}
