//! Notices a program that fails because it opens files, when the user has not said so.

use super::{Program, Run};

const DATA_EXTENSIONS: [&str; 6] = [".in", ".inp", ".txt", ".dat", ".out", ".ans"];
const MISSING_FILE: [&str; 4] =
    ["FileNotFound", "NoSuchFile", "ENOENT", "No such file or directory"];
const MAX_SEARCHED_BYTES: u64 = 16 << 20;

impl Program {
    /// What to add to the reason for which `run` failed.
    pub fn hint_about_files(&self, run: &Run) -> Option<String> {
        let is_silent = run.output.is_empty() && run.rejection.is_none();
        let files = &self.limits.files;
        if let Some(name) = files.output.as_ref().filter(|_| is_silent) {
            return Some(format!("it wrote nothing to {name}"));
        }
        let names = if run.has_left_input || is_silent { self.data_files() } else { Vec::new() };
        let is_for_output = |name: &&String| name.contains("out") || name.ends_with(".ans");
        let input = names.iter().find(|name| !is_for_output(name));
        let output = names.iter().find(is_for_output);
        let missed_a_file = MISSING_FILE.iter().any(|words| run.stderr.has(words));
        let wants_input =
            files.input.is_none() && run.has_left_input && (input.is_some() || missed_a_file);
        let options = match (wants_input, output.filter(|_| files.output.is_none())) {
            (true, Some(_)) => "name them with --file-io, or with --input-file and --output-file",
            (true, None) => "name its input with --input-file",
            (false, Some(_)) if is_silent => "name its output with --output-file",
            (false, _) => return is_silent.then(|| "it printed nothing".to_owned()),
        };
        Some(format!("it seems to open files; {options}"))
    }

    /// The strings in its source, script or machine code that look like the names of data files.
    fn data_files(&self) -> Vec<String> {
        let is_small = |path: &std::path::Path| {
            path.metadata().is_ok_and(|found| found.len() <= MAX_SEARCHED_BYTES)
        };
        let files = self.exec.files().into_iter().filter(|path| is_small(path));
        let mut code: Vec<u8> = files.flat_map(std::fs::read).flatten().collect();
        code.extend(self.exec.line.as_encoded_bytes());
        let is_name = |text: &&str| {
            DATA_EXTENSIONS.iter().any(|extension| text.to_lowercase().ends_with(extension))
                && !text.ends_with("a.out")
                && !text.ends_with("System.in")
                && !text.ends_with("System.out")
        };
        let strings = code.split(|byte| b"\"'\0 <>\n".contains(byte));
        strings.flat_map(str::from_utf8).filter(is_name).map(str::to_lowercase).collect()
    }
}
