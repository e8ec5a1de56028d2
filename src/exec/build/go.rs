//! Go, which has a cache of its own.

use std::ffi::OsString;

use anyhow::Result;

use super::recipe::{BuildCommand, Reads, Recipe, Site, without, words};
use super::toolchain::Toolchain;

pub(super) fn recipe(site: &Site, toolchain: &mut Toolchain) -> Result<Recipe> {
    // Go passes over a file with a name such as `a_test.go`.
    let copy = site.copy_as("main.go")?;
    isolate_module(site, toolchain)?;
    let go = if site.is_confined { allow_go(toolchain)? } else { "go".into() };
    let stack = site.save("0_stack.go", stack_limiter(site.limits.stack()).as_bytes())?;
    let build = words![go, "build", "-o", site.binary(), stack, copy];
    let build = [build, site.copy_companions(|_, stem| format!("{stem}-.go"))?].concat();
    Ok(Recipe {
        attempts: vec![BuildCommand::new(build, Reads::Unknown)],
        version: words![go, "version"],
        copy: Some(copy),
        run: words![site.binary()],
        environment: without(&["GOGC", "GOMEMLIMIT", "GODEBUG"]),
        ..Recipe::default()
    })
}

/// Go obeys the nearest `go.mod` and `go.work`, so the program gets a module of its own, in the
/// newest version of the language.
fn isolate_module(site: &Site, toolchain: &mut Toolchain) -> Result<()> {
    const MODULE: &str = "module program\n";
    toolchain.move_to(site.folder_of_copies());
    for (name, value) in
        [("GO111MODULE", "on"), ("GOWORK", "off"), ("GOTOOLCHAIN", "local"), ("GOFLAGS", "")]
    {
        toolchain.set_variable(name, value);
    }
    site.save("go.mod", MODULE.as_bytes())?;
    // Such as `go1.22.3` or `go1.23rc1`.
    let version = toolchain.ask(&words!["go", "env", "GOVERSION"])?.unwrap_or_default();
    let version = String::from_utf8_lossy(&version);
    let minor = version
        .split_once("go1.")
        .and_then(|(_, rest)| rest.split(|character: char| !character.is_ascii_digit()).next());
    if let Some(minor) = minor {
        site.save("go.mod", format!("{MODULE}go 1.{minor}\n").as_bytes())?;
    }
    Ok(())
}

/// Gives the real `go`. A build runs none of the program's code, so it may use the user's cache,
/// without which it would compile the standard library each time.
fn allow_go(toolchain: &mut Toolchain) -> Result<OsString> {
    // A C compiler could be made to read other programs in that cache.
    toolchain.set_variable("CGO_ENABLED", "0");
    let root = toolchain.ask_for_paths(&words!["go", "env", "GOROOT"])?.pop();
    toolchain.allow_reading(&root);
    if let Some(cache) = toolchain.ask_for_paths(&words!["go", "env", "GOCACHE"])?.pop() {
        std::fs::create_dir_all(&cache)?;
        toolchain.set_variable("GOCACHE", &cache);
        toolchain.allow_cache(cache);
    }
    if let Some(root) = &root {
        toolchain.set_variable("GOROOT", root);
    }
    let real = root.map(|root| root.join("bin/go")).filter(|real| real.is_file());
    toolchain.allow_reading(&real);
    Ok(real.map_or("go".into(), OsString::from))
}

/// Go keeps its stacks on the heap, where the system's limit does not reach. Their sizes are powers
/// of two, so a limit between two of those would refuse less than it promises.
fn stack_limiter(stack: u64) -> String {
    let bytes = stack.min(1 << 30).next_power_of_two();
    format!(
        "package main\nimport mazebenchDebug \"runtime/debug\"\nvar _ = mazebenchDebug.SetMaxStack({bytes})\n"
    )
}
