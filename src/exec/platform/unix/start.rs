//! Starts the process of a run.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Result, anyhow};
use rustix::io::{Errno, FdFlags, fcntl_setfd};

use super::sandbox::Sandbox;
use super::system::{self, Image};
use crate::exec::build;
use crate::exec::command::find_on_path;
use crate::exec::confinement::is_inherited;
use crate::exec::protocol::Order;

/// What a new process is given.
pub(super) struct Streams {
    pub stdin: File,
    pub stdout: File,
    /// Pipes that it inherits, each with the variable that gives it the number.
    pub pipes: Vec<(&'static str, OwnedFd)>,
}

/// Starts the orders of one launcher, which all have the same access.
#[derive(Default)]
pub(super) struct Starter {
    sandbox: Option<Sandbox>,
}

impl Starter {
    pub fn start(&mut self, order: &Order, streams: Streams) -> Result<Child> {
        let Streams { stdin, stdout, pipes } = streams;
        if let (None, Some(access)) = (&self.sandbox, &order.access) {
            self.sandbox = Some(Sandbox::new(access)?);
        }
        let (mut words, gate) = match &self.sandbox {
            Some(sandbox) => (sandbox.wrapper(order)?, sandbox.gate(order)?),
            None => (Vec::new(), None),
        };
        words.extend(order.words.iter().chain(&order.arguments).cloned());
        let image = image_of(&words, order, &pipes).map_err(explain_failure)?;
        let mut command = Command::new(&words[0]);
        command.stdin(stdin).stdout(stdout).stderr(Stdio::piped());
        command.current_dir(&order.folder).process_group(0);
        let prepare = move || {
            gate.map_or(Ok(()), |gate| gate())?;
            for (_, pipe) in pipes {
                fcntl_setfd(&pipe, FdFlags::empty())?;
                // It stays open for the program.
                std::mem::forget(pipe);
            }
            Ok(())
        };
        system::limit_children(order.allowance);
        system::fork_and_exec(command, prepare, image).map_err(explain_failure)
    }
}

fn image_of(words: &[OsString], order: &Order, pipes: &[(&str, OwnedFd)]) -> io::Result<Image> {
    let path = if Path::new(&words[0]).components().count() > 1 {
        words[0].clone().into()
    } else {
        std::path::absolute(find_on_path(&words[0]).ok_or(ErrorKind::NotFound)?)?
    };
    let mut environment: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    environment.retain(|name, _| order.access.is_none() || is_inherited(name));
    for (name, value) in &order.environment {
        match value {
            Some(value) => environment.insert(name.clone(), value.clone()),
            None => environment.remove(name),
        };
    }
    for (name, pipe) in pipes {
        environment.insert(name.into(), pipe.as_raw_fd().to_string().into());
    }
    Image::new(&path, words, environment)
}

fn explain_failure(error: io::Error) -> anyhow::Error {
    if Errno::from_io_error(&error) == Some(Errno::NOEXEC) {
        anyhow!("it is no program for this machine. {}", build::advice())
    } else if error.kind() == ErrorKind::NotFound {
        anyhow!(
            "it or its interpreter is missing; if it is a script, check its #! line, which must not end in CRLF"
        )
    } else {
        error.into()
    }
}
