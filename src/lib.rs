//! Audits the files that decide what an AI coding agent may run, read and trust.

mod finding;
mod grade;
mod prose;
mod report;
mod rules;
mod secrets;
mod source;
mod surface;
mod syntax;
#[cfg(test)]
mod testing;

pub use grade::Grade;
pub use report::Report;
