//! `tackcheck fleet`.

use std::sync::Arc;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::Outcome;
use super::options::{OutputArgs, read_policy};
use super::vet::FailOn;
use crate::audit::{self, Vetting};
use crate::policy::Policy;
use crate::report::{Presenter, Purpose, Skipped};
use crate::source;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The mildest verdict that fails
    #[arg(long, value_name = "VERDICT", ignore_case = true, default_value = "do-not-install")]
    fail_on: FailOn,
    /// Apply this policy; none that is installed counts
    #[arg(long, value_name = "FILE", value_parser = read_policy)]
    config: Option<Arc<Policy>>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub(super) fn run(self) -> Result<Outcome> {
        let installed = source::installed()?;
        // Drawn on standard error, and only if that is a terminal.
        let bar = ProgressBar::no_length()
            .with_style(ProgressStyle::with_template("Auditing {pos} of {len} {wide_bar}")?)
            .with_finish(ProgressFinish::AndClear);
        let mut report = audit::vet(
            &installed.snapshot,
            &Vetting {
                roots: installed.roots.clone(),
                source: &|root| installed.shown(root),
                name: None,
                purpose: Purpose::Fleet,
                fail_on: self.fail_on.into(),
                progress: &|_, count| {
                    bar.set_length(count as u64);
                    bar.inc(1);
                },
                policy: self.config.unwrap_or_default(),
            },
        );
        drop(bar);
        let plain = Presenter::new([]);
        for (path, reason) in &installed.skipped {
            let skipped = Skipped { path: plain.redact(path), reason: plain.redact(reason) };
            // A text report lists what was skipped only when asked, but the table must not pass for complete.
            if !self.output.verbose && installed.roots.iter().all(|root| source::paths::below(root, path).is_none()) {
                super::note(format_args!("skipped {}: {}", skipped.path, skipped.reason));
            }
            report.skipped.push(skipped);
        }
        self.output.emit(&report)
    }
}
