//! JavaScript.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::recipe::{BuildCommand, Reads, Recipe, Site, without, words};
use super::toolchain::Toolchain;
use crate::exec::protocol::Environment;

/// What Node.js takes besides the program's heap.
const NODE_MEMORY: u64 = 96 << 20;
/// Node.js counts its stack in 32 bits.
const MAX_NODE_STACK: u64 = 1 << 30;

pub(super) fn recipe(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    // Node must notice an overflow before the system does, to name the line.
    let stack = format!("--stack-size={}", (site.limits.stack().min(MAX_NODE_STACK) >> 10) * 7 / 8);
    let heap = format!("--max-old-space-size={}", (site.limits.memory >> 20).max(16));
    let copy = copy_with_plain_kind(site)?;
    let source = copy.as_ref().unwrap_or(&site.source);
    let mut node = OsString::from("node");
    if site.is_confined {
        // A version manager's stand-in reads the user's settings, so the Node that it chooses is run.
        let real = toolchain.ask_for_paths(&words!["node", "-p", "process.execPath"])?.pop();
        node = real.map_or(node, OsString::from);
        toolchain.allow_tool(&words![node], &[])?;
    }
    Ok(Recipe {
        attempts: vec![BuildCommand::new(words![node, "--check", source], Reads::Unknown)],
        version: words![node, "-e", "0"],
        run: words![node, stack, heap, source],
        copy,
        environment: environment(site),
        runtime_memory: NODE_MEMORY,
        ..Recipe::default()
    })
}

/// The nearest `package.json` decides what kind of file a `.js` is, so a copy says that by its
/// name. A file that brings in its neighbours is part of a project, and stays there.
fn copy_with_plain_kind(site: &Site) -> Result<Option<PathBuf>> {
    let text = site.utf8_text();
    let lines = || text.lines().map(str::trim_start);
    let is_module = match site.source.extension().and_then(|extension| extension.to_str()) {
        Some("mjs") => true,
        Some("cjs") => false,
        _ => lines().any(|line| {
            ["import ", "import{", "export "].iter().any(|start| line.starts_with(start))
        }),
    };
    let names_neighbour = |line: &str| {
        let is_relative = ["'./", "\"./", "'../", "\"../"].iter().any(|start| line.contains(start));
        is_relative && (line.contains("require(") && !line.contains("fs") || line.contains("from "))
    };
    if !site.is_alone && site.source.to_str().is_some() && lines().any(names_neighbour) {
        return Ok(None);
    }
    site.copy_unchanged(if is_module { "main.mjs" } else { "main.cjs" }).map(Some)
}

/// A copy still finds the packages that the user has installed for the file.
fn environment(site: &Site) -> Environment {
    let above = site.source.ancestors().map(|folder| folder.join("node_modules"));
    let own = std::env::var_os("NODE_PATH").unwrap_or_default();
    let folders = above.filter(|folder| !site.is_alone && folder.is_dir());
    let path = std::env::join_paths(folders.chain(std::env::split_paths(&own))).ok();
    [without(&["NODE_OPTIONS", "FORCE_COLOR"]), vec![("NODE_PATH".into(), path)]].concat()
}
