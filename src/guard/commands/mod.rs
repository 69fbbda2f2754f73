//! Runs the project's commands, and says whose failure each failure is.
//!
//! `plan` looks up what is known of each command, `batch` runs those that need a run, and `blame` compares.

mod agent_runs;
mod attempt;
pub mod batch;
mod blame;
mod disturbance;
pub mod history;
mod launch;
pub mod leftovers;
mod overlap;
pub mod plan;
mod powershell;
mod run;
mod schedule;
mod touched;
pub mod worker;

pub use run::{Blamed, Due, Run};
pub use touched::Touched;

/// Switches the guard off. A command gets it, so that an agent which it starts is not guarded in turn.
pub const DISABLE_VAR: &str = "STOPGUARD_DISABLE";

#[cfg(test)]
pub mod tests {
    use super::{Blamed, Run};
    use crate::guard::state::log::Status;
    use crate::guard::state::results::{End, RunResult};
    use crate::parse::output::{Failure, FailureKind};

    /// A run of the command `make NAME`, with these failures.
    pub fn run(name: &str, failures: &[(&str, Status)]) -> Run {
        let command = toml::from_str(&format!("name = '{name}'\nrun = 'make {name}'")).unwrap();
        let result = RunResult {
            end: if failures.is_empty() { End::Passed } else { End::Failed(Some(1)) },
            failures: failures.iter().map(|(name, _)| Failure::new(FailureKind::Test, name, "why")).collect(),
            is_complete: true,
            ..RunResult::default()
        };
        let mut run = Run::alone(&command, result);
        for (blamed, (_, status)) in run.failures.iter_mut().zip(failures) {
            *blamed = Blamed { status: *status, ..blamed.clone() };
        }
        run
    }
}
