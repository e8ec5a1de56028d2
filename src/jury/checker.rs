//! Has a user's checker judge an output, by testlib's conventions or by Kattis's.

use std::ffi::OsString;
use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::exec::{Exec, Job, Limits, Timing, Tool};
use crate::problem::checker::TestText;
use crate::problem::{Rejection, Verdict};
use crate::system::interrupt::StopToken;
use crate::system::temporary::Temporary;
use crate::text::printable;

const MAX_MESSAGE: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protocol {
    /// `INPUT OUTPUT ANSWER`, with the reason on stderr.
    Testlib,
    /// `INPUT ANSWER FEEDBACK_DIR`, with the output on stdin.
    Kattis,
}

#[derive(Clone)]
pub(crate) struct CheckerProgram {
    pub tool: Arc<Tool>,
    pub protocol: Protocol,
    /// They follow the paths.
    pub flags: Vec<String>,
}

impl CheckerProgram {
    /// `limits` are those of the program whose outputs it checks.
    pub fn new(exec: Exec, protocol: Protocol, limits: &Limits) -> Self {
        let tool = Arc::new(Tool::new("checker", exec, limits.for_tools()));
        Self { tool, protocol, flags: Vec::new() }
    }

    pub(super) fn check(
        &self,
        test: TestText,
        output: &[u8],
        stop: StopToken,
    ) -> Result<Option<Rejection>> {
        let program = self.tool.program()?;
        let folder = Temporary::folder()?;
        let saved = |name: &str, bytes: &[u8]| -> Result<OsString> {
            let path = folder.path().join(name);
            fs::write(&path, bytes).context("cannot write a file for the checker")?;
            Ok(path.into())
        };
        let input = saved("test.in", test.input)?;
        let answer = saved("test.ans", test.expected)?;
        let (paths, stdin) = match self.protocol {
            Protocol::Testlib => ([input, saved("program.out", output)?, answer], &[][..]),
            // The format promises a separator at the end of the folder's name.
            Protocol::Kattis => ([input, answer, folder.path().join("").into()], output),
        };
        let arguments: Vec<OsString> =
            paths.into_iter().chain(self.flags.iter().map(OsString::from)).collect();
        let timing = Timing::Trial(program.limits.time);
        let run = program.run(Job { arguments: &arguments, ..Job::new(stdin, timing, stop) })?;

        let verdict = match (self.protocol, run.status) {
            (Protocol::Testlib, Some(0)) | (Protocol::Kattis, Some(42)) => return Ok(None),
            (Protocol::Testlib, Some(1)) | (Protocol::Kattis, Some(43)) => Verdict::WrongAnswer,
            (Protocol::Testlib, Some(2)) => Verdict::Presentation,
            _ => {
                let why = match run.rejection {
                    Some(rejection) => rejection.reason,
                    None => "it exited with status 0, and not with 42 or 43".to_owned(),
                };
                return Ok(Some(Rejection::judge_error(format!(
                    "{} failed: {why}",
                    self.tool.title()
                ))));
            }
        };
        let feedback = |name: &str| fs::read(folder.path().join(name)).unwrap_or_default();
        let messages = [
            feedback("judgemessage.txt"),
            feedback("teammessage.txt"),
            run.stderr.text,
            run.output,
        ];
        let said = messages.iter().map(|text| text.trim_ascii()).find(|text| !text.is_empty());
        let reason =
            said.map_or("the checker rejects it, and gives no reason".to_owned(), one_line);
        Ok(Some(Rejection::new(verdict, reason)))
    }
}

pub(super) fn one_line(message: &[u8]) -> String {
    let lines = message[..message.len().min(MAX_MESSAGE)].split(|&byte| byte == b'\n');
    let lines: Vec<String> = lines.map(|line| printable(line.trim_ascii())).collect();
    lines.join(" ")
}
