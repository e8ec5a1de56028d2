//! The programs and limits that go with a problem, as flags or a description give them.

use std::time::Duration;

use crate::exec::Exec;

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub reference: Option<Exec>,
    pub reference_time_limit: Option<Duration>,
    pub generator: Option<Exec>,
    pub validator: Option<Exec>,
    pub checker: Option<Exec>,
    pub kattis_checker: Option<Exec>,
    pub tolerance: Option<f64>,
    pub ignore_case: bool,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
}
