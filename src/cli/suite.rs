//! `suite`: a small, strong test set in Kattis's layout.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::context::Context;
use super::generate::write_pair;
use super::{Status, console, options};
use crate::harness::suite::suite;
use crate::problems::registry::with_puzzle;
use crate::puzzle::Rules;
use crate::report::FORMAT_VERSION;
use crate::system::files::{self, Existing};
use crate::testset::{Naming, TestSet};

#[derive(Args)]
pub(super) struct Options {
    /// Gets data/sample, data/secret and manifest.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The same seed gives the same tests [default: picked and printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

pub(super) fn run(context: &Context, options: &Options) -> Result<Status> {
    with_puzzle!(context.required_puzzle("suite")?, P => write::<P>(context, options))
        .map(|()| Status::FINE)
}

fn write<P: Rules>(context: &Context, options: &Options) -> Result<()> {
    let manifest = options.out.join("manifest.json");
    let is_free = TestSet::find(&[options.out.join("data")], Naming::Short).tests.is_empty()
        && !manifest.exists();
    ensure!(
        is_free,
        "will not overwrite or add to the tests in {}; give --out another folder",
        options.out.display()
    );
    let seed = options::seed(options.seed);
    let bar = console::bar("suite", 3);
    let suite = suite::<P>(seed, &|| bar.inc(1))?;
    drop(bar);

    let (mut entries, mut listing) = (Vec::new(), String::new());
    for (index, file) in suite.iter().enumerate() {
        let name = format!(
            "data/{}/{:02}-{}",
            if index == 0 { "sample" } else { "secret" },
            index + 1,
            file.label
        );
        write_pair::<P>(context, &options.out.join(&name), &file.cases)?;
        entries.push(json!({ "name": format!("{name}.in"), "puzzles": file.cases.len(), "purpose": file.purpose }));
        listing += &format!("{name:42} {}\n", file.purpose);
    }
    let contents = json!({ "format_version": FORMAT_VERSION, "command": "suite", "puzzle": P::NAME, "seed": seed, "files": entries });
    files::write(&manifest, Existing::Keep, format!("{contents:#}\n").as_bytes())?;
    console::print(&format!(
        "{listing}{} tests, which expose all {} catalogue faults.\n",
        suite.len(),
        P::FAULTS.len()
    ))
}
