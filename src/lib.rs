//! Audits the files that decide what an AI coding agent may run, read and trust.

mod audit;
mod change;
mod cli;
mod effects;
mod finding;
mod fix;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(all(test, not(fuzzing)))]
#[expect(unreachable_pub, reason = "only a fuzz build exports the targets")]
mod fuzzing;
mod grade;
mod harness;
mod model;
mod online;
mod package;
mod parallel;
mod policy;
mod prose;
mod repair;
mod report;
mod review;
mod rules;
mod secrets;
mod source;
mod surface;
mod syntax;
#[cfg(test)]
mod testing;

pub use audit::audit;
pub use cli::run;
pub use grade::Grade;
pub use report::Report;

/// The stack of every thread that analyses code: five times what a debug build takes at every depth limit at once.
const STACK_BYTES: usize = 16 << 20;
