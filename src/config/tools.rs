//! The jury's programs: making them from the settings, and building them.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;

use super::Setup;
use crate::exec::{Built, Exec, Limits, Program, Tool};
use crate::jury::{CheckerProgram, Protocol, Validator};
use crate::system::interrupt;
use crate::text::{Name, printable};

impl Setup<'_> {
    /// Makes those that the settings name.
    pub(super) fn make_tools(&mut self) {
        let settings = &self.settings;
        let for_tools = self.limits.for_tools();
        let for_validation = Limits {
            time: settings.validation_time.unwrap_or(for_tools.time),
            memory: settings.validation_memory.unwrap_or(for_tools.memory),
            ..for_tools.clone()
        };
        let generator =
            settings.generator.as_ref().map(|exec| self.tool("generator", exec, &for_tools));
        let reference = settings.reference.as_ref().map(|exec| self.as_reference(exec));
        let validator = |exec: &Exec, flags: &[String], valid_status: Option<i32>| Validator {
            tool: self.tool("validator", exec, &for_validation),
            flags: flags.to_vec(),
            valid_status,
        };
        let validators = match &settings.validator {
            Some(exec) => vec![validator(exec, &[], None)],
            None => settings
                .package_validators
                .iter()
                .map(|own| validator(&own.exec, &own.flags, Some(own.valid_status)))
                .collect(),
        };
        let checker = |exec: &Option<Exec>, protocol: Protocol| {
            let tool = self.tool("checker", exec.as_ref()?, &for_validation);
            let takes_group = settings.checker_takes_group;
            Some(CheckerProgram { tool, protocol, flags: Vec::new(), takes_group })
        };
        self.checker = checker(&settings.checker, Protocol::Testlib)
            .or_else(|| checker(&settings.kattis_checker, Protocol::Kattis));
        (self.generator, self.reference, self.validators) = (generator, reference, validators);
        self.usable_validators.take();
    }

    /// Gives the one that is in use if it is the same, so that its build is kept.
    fn tool(&self, role: &'static str, exec: &Exec, limits: &Limits) -> Arc<Tool> {
        let tool = Tool::new(role, exec.clone(), limits.clone());
        self.tools().find(|old| old.is_same_as(&tool)).cloned().unwrap_or_else(|| Arc::new(tool))
    }

    pub(super) fn as_reference(&self, exec: &Exec) -> Arc<Tool> {
        let limits = Limits { start: self.limits.start, ..self.settings.reference_limits() };
        self.tool("reference", exec, &limits)
    }

    /// A validator or a checker that uses testlib takes longer to build than most programs do.
    pub fn start_building_validators_and_checker(&mut self) {
        let validators = self.validators.iter().map(|validator| &validator.tool);
        let tools = validators.chain(self.checker.as_ref().map(|checker| &checker.tool));
        self.early_builds =
            tools.filter_map(|tool| tool.start_building(self.choices.jobs)).collect();
    }

    /// Builds a package's validators, and passes over those for which this machine lacks something.
    pub fn validators(&self) -> &[Validator] {
        let is_usable = |Validator { tool, .. }: &&Validator| {
            let why = self.settings.validator.is_none().then(|| tool.why_not_here()).flatten();
            why.inspect(|why| self.pass_over_validator(tool.name(), why)).is_none()
        };
        self.usable_validators
            .get_or_init(|| self.validators.iter().filter(is_usable).cloned().collect())
    }

    pub(super) fn pass_over_validator(&self, name: &str, why: &str) {
        if !interrupt::requested() {
            self.observer.warn(&format!("passed over the input validator {}: {why}", name.shown()));
        }
    }

    pub fn reference(&self) -> Option<&Tool> {
        self.reference.as_deref()
    }

    pub(super) fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools_with(&self.validators)
    }

    fn tools_with<'s>(
        &'s self,
        validators: &'s [Validator],
    ) -> impl Iterator<Item = &'s Arc<Tool>> {
        let checker = self.checker.as_ref().map(|checker| &checker.tool);
        let validators = validators.iter().map(|validator| &validator.tool);
        self.reference.iter().chain(&self.generator).chain(validators).chain(checker)
    }

    /// Those that judging a run may need.
    pub fn judging_tools(&self) -> Vec<&Arc<Tool>> {
        self.reference.iter().chain(self.checker.as_ref().map(|checker| &checker.tool)).collect()
    }

    /// Builds the program under test, and the jury's programs beside it.
    pub fn build(&self, exec: &Exec) -> Result<Built> {
        let tools: Vec<&Arc<Tool>> = self.tools().collect();
        let (built_program, ()) = rayon::join(
            || Program::build(exec, self.limits.clone()),
            || tools.par_iter().for_each(|tool| _ = tool.program()),
        );
        let built_program = built_program?;
        let needed = self.tools_with(self.validators());
        let mut programs: Vec<&Program> =
            needed.map(|tool| tool.program()).collect::<Result<_>>()?;
        if let Built::Ready(program) = &built_program {
            programs.push(program);
            if self.limits.sanitize && !program.is_sanitized() {
                self.observer.warn(&format!(
                    "--sanitize does nothing for {}, which is no C or C++ source file",
                    exec.line.shown()
                ));
            }
        }
        for note in programs.iter().filter_map(|program| program.note()) {
            self.observer.note(&note);
        }
        Ok(built_program)
    }

    /// Says which programs lost their warm starts by behaving differently in one.
    pub fn note_disagreements(&self, program: &Program) {
        let tools = self.tools().flat_map(|tool| tool.program());
        for program in tools.chain([program]).filter(|each| each.has_disagreed_with_itself()) {
            self.observer.note(&format!(
                "{} gave one result in a warm start and another in a new process, so only new processes counted from then on. It may depend on chance, on the clock, or on a variable that it never sets",
                printable(program.name.as_bytes())
            ));
        }
    }
}
