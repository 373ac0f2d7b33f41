//! `tackcheck ci`: audits what a CI event is about, and reports in the ways that GitHub Actions reads.

mod checkout;
mod event;

use std::env;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::checkout::Checkout;
use self::event::Event;
use super::Outcome;
use super::options::{GateArgs, OutputArgs};
use crate::audit;
use crate::finding::Severity;
use crate::report::{Format, Report, Style, Subject};
use crate::source::{self, Diff, Repository, paths};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder or file to audit
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Audit what changed since the merge base with REV, whatever the event
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Also write SARIF for the whole repository, fit to upload to code scanning
    #[arg(long, value_name = "FILE")]
    sarif_file: Option<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub(super) fn run(mut self) -> Result<Outcome> {
        let event = env::var("GITHUB_EVENT_NAME").ok();
        let options = self.gate.options();
        let report = match self.change(event.as_deref())? {
            Some((diff, subject)) => audit::diff(&diff, subject, &options)?,
            None => audit::tree(&source::working_tree(std::slice::from_ref(&self.path))?, true, &options)?,
        };
        self.output.format = self.output.format.or(event.map(|_| Format::Github));
        let outcome = self.output.emit(&report)?;
        if let Some(file) = &self.sarif_file {
            self.write_sarif(file).with_context(|| format!("cannot write {}", file.display()))?;
        }
        append("GITHUB_STEP_SUMMARY", &self.render(Format::Markdown, &report)?)?;
        append("GITHUB_OUTPUT", self.step_outputs(&report).as_bytes())?;
        Ok(outcome)
    }

    /// The change to audit, or `None` for the whole tree.
    fn change(&self, event: Option<&str>) -> Result<Option<(Diff, Subject)>> {
        let event = match event.filter(|_| self.base.is_none()) {
            Some(name) => Event::read(name, env::var_os("GITHUB_EVENT_PATH").as_deref().map(Path::new))?,
            None => Event::Other,
        };
        if self.base.is_none() && event == Event::Other {
            return Ok(None);
        }
        let (folder, rest) = self.nearest_folder();
        let mut checkout = Checkout(Repository::open(folder)?);
        let target = paths::join(&checkout.0.prefix(folder), &rest);
        let change = match &self.base {
            Some(base) => Some(checkout.range(base, "HEAD")?),
            None => checkout.change_of(&event)?,
        };
        let Some((diff, subject)) = change else { return Ok(None) };
        // A mistyped path would otherwise pass every change.
        let target = target.filter(|target| folder == self.path || diff.holds(target));
        let target = target.with_context(|| format!("cannot audit {}: it does not exist", self.path.display()))?;
        Ok(Some((diff.within(&target), subject)))
    }

    /// The path as a folder on disk and the rest: a change may add or delete the path without being checked out.
    fn nearest_folder(&self) -> (&Path, String) {
        let folder = self.path.ancestors().find(|folder| folder.is_dir());
        let rest = paths::relative(folder.unwrap_or(Path::new("")), &self.path);
        (folder.unwrap_or(Path::new(".")), rest.unwrap_or_default())
    }

    /// Code scanning closes every alert that an upload leaves out, so this covers more than the gate may have.
    fn write_sarif(&self, file: &Path) -> Result<()> {
        let (folder, _) = self.nearest_folder();
        let repository = Repository::discover(folder)?;
        let root = repository.as_ref().and_then(Repository::work_tree).unwrap_or(folder);
        let report = audit::tree(&source::working_tree(&[root.to_owned()])?, true, &self.gate.options())?;
        file.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(file, self.render(Format::Sarif, &report)?)?)
    }

    fn render(&self, format: Format, report: &Report) -> Result<Vec<u8>> {
        let mut written = Vec::new();
        format.write(report, Style { verbose: self.output.verbose }, &mut written)?;
        Ok(written)
    }

    fn step_outputs(&self, report: &Report) -> String {
        let judged = || report.findings.iter().filter(|finding| report.judges(finding));
        let critical = judged().filter(|finding| finding.severity == Severity::Critical).count();
        let (grade, score, findings) = (report.grade(), report.score(), judged().count());
        // A line break would start another output.
        let sarif = self.sarif_file.iter().map(|file| file.display().to_string()).find(|it| !it.contains(['\r', '\n']));
        let sarif = sarif.unwrap_or_default();
        format!("grade={grade}\nscore={score}\nfindings={findings}\ncritical={critical}\nsarif-file={sarif}\n")
    }
}

/// Adds to the file that the runner names in `variable`, if it names one.
fn append(variable: &str, content: &[u8]) -> Result<()> {
    let Some(path) = env::var_os(variable).filter(|path| !path.is_empty()) else { return Ok(()) };
    let written = OpenOptions::new().append(true).create(true).open(&path).and_then(|mut file| file.write_all(content));
    written.with_context(|| format!("cannot write to {variable} ({})", path.display()))
}
