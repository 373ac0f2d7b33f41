//! The pipeline: from files to what an agent loads, to findings, to a graded report.

use std::collections::HashSet;
use std::path::Path;

use crate::change::{Change, Direction};
use crate::finding::{Finding, Status};
use crate::grade::{self, Grade};
use crate::report::{Audited, Gate, Presenter, Report, Skipped, Subject};
use crate::source::{self, Diff, Tree};
use crate::surface::Surface;
use crate::{change, rules};

/// What the command line asks of the gate. What it leaves open takes its default.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) min_grade: Option<Grade>,
    pub(crate) gate: Option<Gate>,
    pub(crate) fail_on_widen: bool,
}

/// What a diff has that a tree has not.
#[derive(Default)]
struct Comparison {
    base: Surface,
    resolved: Vec<Finding>,
    changes: Vec<Change>,
}

/// Audits the agent configuration in the folder or file at `path`, as `tackcheck scan` does.
///
/// # Errors
///
/// If `path` does not exist, or its repository cannot be read.
pub fn audit(path: impl AsRef<Path>) -> Result<Report, Box<dyn std::error::Error + Send + Sync>> {
    Ok(tree(&source::working_tree(&[path.as_ref().to_owned()])?, true, &Options::default())?)
}

/// Audits the targets of a working tree. If the user `named` them, they are also judged by their shape.
pub(crate) fn tree(tree: &Tree, named: bool, options: &Options) -> anyhow::Result<Report> {
    let mut surface = Surface::within(&tree.snapshot, &tree.targets, named);
    surface.skipped.extend(tree.skipped.iter().cloned());
    whole(&surface, options)
}

fn whole(surface: &Surface, options: &Options) -> anyhow::Result<Report> {
    let mut findings = rules::check(surface);
    let audited = audited_paths(surface);
    findings.retain(|finding| audited.contains(finding.at.path()));
    Ok(report(Subject::Tree, &findings, surface, &Comparison::default(), options))
}

/// Audits what `diff` touches, and grades what it brings.
pub(crate) fn diff(diff: &Diff, subject: Subject, options: &Options) -> anyhow::Result<Report> {
    let (base, head) = Surface::sides(diff);
    let mut findings = rules::check(&head);
    let resolved = change::mark_existing(rules::check(&base), &mut findings);
    let comparison = Comparison { changes: change::capabilities(&base, &head), resolved, base };
    let audited = audited_paths(&head);
    findings.retain(|finding| finding.status == Status::New || audited.contains(finding.at.path()));
    Ok(report(subject, &findings, &head, &comparison, options))
}

/// The files that are audited for their own sake, and not as another's context.
fn audited_paths(surface: &Surface) -> HashSet<&str> {
    surface.units.iter().filter(|unit| !unit.is_context).flat_map(crate::surface::Unit::paths).collect()
}

fn report(
    subject: Subject,
    findings: &[Finding],
    head: &Surface,
    comparison: &Comparison,
    options: &Options,
) -> Report {
    let Comparison { base, resolved, changes } = comparison;
    let is_too_wide = options.fail_on_widen && changes.iter().any(|change| change.direction == Direction::Widened);
    let (gate, min_grade) = (options.gate.unwrap_or_default(), options.min_grade.unwrap_or(Grade::B));
    let is_judged =
        |finding: &&Finding| finding.status == Status::New || (finding.status == Status::Existing && gate == Gate::All);
    let score =
        grade::score(findings.iter().filter(is_judged).map(|finding| (finding.rule.as_ref(), finding.severity)));
    let presenter = Presenter::new(head.files().chain(base.files()).map(|(file, _)| file));
    let skipped = head
        .skipped
        .iter()
        .map(|(path, reason)| Skipped { path: presenter.redact(path), reason: presenter.redact(reason) });
    Report {
        subject,
        gate,
        min_grade,
        score,
        passed: Grade::of(score) >= min_grade && !is_too_wide,
        resolved: presenter.present(resolved),
        changes: presenter.present_changes(changes),
        abilities: presenter.present_changes(&change::abilities(head)),
        fail_on_widen: options.fail_on_widen,
        findings: presenter.present(findings),
        files: head.files().map(|(file, kind)| Audited { path: file.path().to_owned(), kind }).collect(),
        skipped: skipped.collect(),
    }
}
