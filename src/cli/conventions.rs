//! The arguments that other judges pass to a checker or a validator.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{Args, Parser};

/// Polygon says which test it is, and that changes no verdict of ours.
#[derive(Args)]
#[command(next_help_heading = "Passed by Polygon")]
pub(super) struct PolygonOptions {
    /// The name of the test set, which is ignored
    #[arg(long, value_name = "NAME")]
    testset: Option<OsString>,
    /// The name of the group, which is ignored
    #[arg(long, value_name = "NAME")]
    group: Option<OsString>,
}

impl PolygonOptions {
    pub fn is_given(&self) -> bool {
        self.testset.is_some() || self.group.is_some()
    }
}

/// Parses a command line that may have testlib's `-appes`, or a Kattis package's own flags.
pub(super) fn parse<Cli: Parser>(arguments: &[OsString]) -> Result<Cli, clap::Error> {
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let mut arguments = arguments.to_vec();
    if let Some(last) = arguments.last_mut()
        && has("check")
        && last.eq_ignore_ascii_case("-appes")
    {
        *last = "--appes".into();
    }
    let error = match Cli::try_parse_from(&arguments) {
        Err(error) if error.kind() == ErrorKind::UnknownArgument => error,
        parsed => return parsed,
    };
    // A package's flags come last, and may look like options.
    let unknown = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let is_unknown = |word: &OsString| word.as_encoded_bytes().starts_with(unknown.as_bytes());
    let is_for_kattis = has("--kattis") && (has("check") || has("validate"));
    match arguments.iter().position(is_unknown) {
        Some(place) if is_for_kattis => {
            arguments.insert(place, "--".into());
            Cli::try_parse_from(&arguments)
        }
        _ => Err(error),
    }
}
