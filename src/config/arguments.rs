//! The user's choices, turned back into arguments for a replay.

use std::ffi::OsString;
use std::path::Path;

use super::{Choices, Setup};
use crate::exec::{Exec, Limits};
use crate::problem::Problem;
use crate::system::shell::command_line::Arguments;

impl Setup<'_> {
    /// What `--puzzle` takes to choose `problem` again. A draft is chosen by its samples.
    pub fn puzzle_argument(&self, problem: &dyn Problem) -> Option<OsString> {
        match &self.description {
            Some(source) => source.path.clone().map(OsString::from),
            None => Some(problem.name().into()),
        }
    }

    /// The command that judges a program on one file, on the terms of this run.
    pub fn judge_command(&self, problem: &dyn Problem, input: &Path, exec: &Exec) -> String {
        self.command_on_file("judge", problem, input, exec)
    }

    /// The same, to time it.
    pub fn bench_command(&self, problem: &dyn Problem, input: &Path, exec: &Exec) -> String {
        self.command_on_file("bench", problem, input, exec)
    }

    fn command_on_file(
        &self,
        name: &str,
        problem: &dyn Problem,
        input: &Path,
        exec: &Exec,
    ) -> String {
        let mut replay = Arguments::default();
        replay.word(name);
        let looks_like_an_option =
            input.as_os_str().as_encoded_bytes().starts_with(b"-") && input != Path::new("-");
        replay.word(if looks_like_an_option {
            Path::new(".").join(input)
        } else {
            input.to_owned()
        });
        replay.named("--puzzle", self.chosen.as_ref().and_then(|_| self.puzzle_argument(problem)));
        replay.named("--exec", Some(&exec.line));
        replay.extend(self.arguments());
        replay.command_line()
    }

    /// The other options that decide a verdict, where they differ from their defaults.
    pub fn arguments(&self) -> Arguments {
        let Choices { settings, output_limit, solvers, .. } = &self.choices;
        let usual = Limits::default();
        // A description may have other limits than the usual ones.
        let is_described = self.description.is_some();
        let line = |exec: &Option<Exec>| exec.as_ref().map(|exec| exec.line.clone());
        let mut arguments = Arguments::default();
        arguments.duration(
            "--time-limit",
            settings.time_limit.filter(|&time| is_described || time != usual.time),
        );
        arguments.bytes(
            "--memory-limit",
            settings.memory_limit.filter(|&bytes| is_described || bytes != usual.memory),
        );
        arguments.bytes("--stack-limit", settings.stack_limit);
        arguments.bytes("--output-limit", output_limit.filter(|&bytes| bytes != usual.output));
        arguments.named("--file-io", self.choices.file_io.as_ref());
        arguments.named("--input-file", self.choices.input_file.as_ref());
        arguments.named("--output-file", self.choices.output_file.as_ref());
        arguments.flag("--raw", self.choices.raw);
        arguments.flag("--sanitize", self.choices.sanitize);
        arguments.flag("--lenient", self.choices.lenient);
        for name in solvers {
            arguments.option("--solver", Some(name));
        }
        arguments.named("--reference", line(&settings.reference));
        arguments.duration("--reference-time-limit", settings.reference_time_limit);
        arguments.named("--generator", line(&settings.generator));
        arguments.named("--validator", line(&settings.validator));
        arguments.named("--checker", line(&settings.checker));
        arguments.named("--kattis-checker", line(&settings.kattis_checker));
        arguments.option("--tolerance", settings.tolerance);
        arguments.flag("--ignore-case", settings.ignore_case);
        for sample in &settings.samples {
            arguments.named("--sample", Some(sample));
        }
        arguments
    }
}
