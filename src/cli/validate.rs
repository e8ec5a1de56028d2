//! `validate`: is each input exactly within the judge's format and limits?

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::Args;
use rayon::prelude::*;

use super::context::{Context, find_tests, located};
use super::{Status, console};
use crate::problems::registry::{Recognised, with_puzzle};
use crate::puzzle::reader::{MAX_VIOLATIONS, violations};
use crate::testset::{Entry, Naming};
use crate::text::{ParseError, counted};

#[derive(Args)]
pub(super) struct Options {
    /// Files, directories or zips [default: stdin]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit 42 if valid and 43 if not, as a Kattis input validator
    #[arg(long)]
    kattis: bool,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    let set = find_tests(&options.paths, Naming::FullPath)?;
    set.notes.iter().for_each(|note| console::warn(note));
    let (mut invalid, mut unreadable) = (0, !set.errors.is_empty());
    let results: Vec<_> = set.tests.par_iter().map(|test| validate(context, &test.input)).collect();
    for (test, result) in set.tests.iter().zip(results) {
        let found = result
            .inspect_err(console::error)
            .inspect_err(|_| unreadable = true)
            .unwrap_or_default();
        invalid += usize::from(!found.is_empty());
        console::print(
            &found
                .iter()
                .map(|violation| located(&test.input.name, violation) + "\n")
                .collect::<String>(),
        )?;
        if found.len() >= MAX_VIOLATIONS {
            console::warn(&format!(
                "{}: stopped after {} violations",
                test.input.name,
                found.len()
            ));
        }
    }
    if unreadable {
        return Ok(Status::UNUSABLE);
    }
    console::print(&format!(
        "{}: {} valid, {invalid} invalid\n",
        counted(set.tests.len(), "file"),
        set.tests.len() - invalid
    ))?;
    Ok(match (options.kattis, invalid) {
        (false, 0) => Status::FINE,
        (false, _) => Status::FOUND,
        (true, 0) => Status::KATTIS_YES,
        (true, _) => Status::KATTIS_NO,
    })
}

fn validate(context: &Context, entry: &Entry) -> Result<Vec<ParseError>> {
    let mut opened = entry.source.open().with_context(|| format!("cannot read {}", entry.name))?;
    let mark = opened.has_byte_order_mark().then(|| {
        ParseError::new(1, &[], 0, "expected plain ASCII, found a byte-order mark".to_owned())
    });
    let mut input = opened.input().recording();
    let mut found = match Recognised::new(&mut input, context.puzzle) {
        Ok(recognised) => {
            let mut found = with_puzzle!(recognised.kind, P => violations::<P>(input));
            let last = found.pop().map(|violation| recognised.explain(violation));
            found.into_iter().chain(last).collect()
        }
        Err(error) => vec![error],
    };
    found.splice(..0, mark);
    Ok(found)
}
