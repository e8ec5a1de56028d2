//! Settings turned back into the flags that give them.

use super::{FileNames, Settings};
use crate::exec::{Confinement, Exec};
use crate::system::shell::command_line::Arguments;

impl Settings {
    pub fn arguments(&self) -> Arguments {
        let Self {
            solvers,
            reference,
            reference_time_limit,
            generator,
            validator,
            samples,
            statement,
            checker,
            kattis_checker,
            tolerance,
            ignore_case,
            lenient,
            time_limit,
            memory_limit,
            stack_limit,
            output_limit,
            files: FileNames { stem, input, output, is_optional: _ },
            raw,
            sanitize,
            fresh,
            confinement,
            // No flag gives these.
            discard: _,
            spacing: _,
            package_validators: _,
            checker_takes_group: _,
            checker_flags: _,
            validation_time: _,
            validation_memory: _,
            has_test_files: _,
            has_exact_samples: _,
        } = self;
        let line = |exec: &Option<Exec>| exec.as_ref().map(|exec| exec.line.clone());
        let mut arguments = Arguments::default();
        arguments.duration("--time-limit", *time_limit);
        arguments.bytes("--memory-limit", *memory_limit);
        arguments.bytes("--stack-limit", *stack_limit);
        arguments.bytes("--output-limit", *output_limit);
        arguments.named("--file-io", stem.as_ref());
        arguments.named("--input-file", input.as_ref());
        arguments.named("--output-file", output.as_ref());
        arguments.flag("--raw", *raw);
        arguments.flag("--sanitize", *sanitize);
        arguments.flag("--fresh", *fresh);
        arguments.flag("--confine", *confinement == Some(Confinement::Everybody));
        arguments.flag("--no-confine", *confinement == Some(Confinement::Nobody));
        arguments.flag("--lenient", *lenient);
        for name in solvers {
            arguments.option("--solver", Some(name));
        }
        arguments.named("--reference", line(reference));
        arguments.duration("--reference-time-limit", *reference_time_limit);
        arguments.named("--generator", line(generator));
        arguments.named("--validator", line(validator));
        arguments.named("--checker", line(checker));
        arguments.named("--kattis-checker", line(kattis_checker));
        arguments.option("--tolerance", *tolerance);
        arguments.flag("--ignore-case", *ignore_case);
        arguments.named("--statement", statement.as_ref());
        for sample in samples {
            arguments.named("--sample", Some(sample));
        }
        arguments
    }
}
