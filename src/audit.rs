//! The pipeline: from files to what an agent loads, to findings, to a graded report.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::Offset;

use crate::change::{Change, Direction};
use crate::finding::{Finding, Status};
use crate::grade::{self, Grade};
use crate::policy::{Comments, Policy};
use crate::report::{Audited, Gate, Presenter, Report, Skipped, Subject};
use crate::source::{self, Diff, Snapshot, Tree};
use crate::surface::Surface;
use crate::{change, rules};

/// What the command line asks of the gate. What it leaves open is for the policy to say.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) min_grade: Option<Grade>,
    pub(crate) gate: Option<Gate>,
    pub(crate) fail_on_widen: bool,
    /// A policy that stands in for the repository's.
    pub(crate) config: Option<Arc<Policy>>,
}

impl Options {
    /// The policy that judges `snapshot`.
    pub(crate) fn policy(&self, snapshot: &Snapshot) -> anyhow::Result<Arc<Policy>> {
        self.config.clone().map_or_else(|| Policy::of(snapshot).map(Arc::new), Ok)
    }
}

/// One end of a diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Base,
    Head,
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
/// If `path` does not exist, or its repository or policy cannot be read.
pub fn audit(path: impl AsRef<Path>) -> Result<Report, Box<dyn std::error::Error + Send + Sync>> {
    Ok(tree(&source::working_tree(&[path.as_ref().to_owned()])?, true, &Options::default())?)
}

/// Audits the targets of a working tree. If the user `named` them, they are also judged by their shape.
pub(crate) fn tree(tree: &Tree, named: bool, options: &Options) -> anyhow::Result<Report> {
    let mut surface = Surface::within(&tree.snapshot, &tree.targets, named, &options.policy(&tree.snapshot)?);
    surface.skipped.extend(tree.skipped.iter().cloned());
    whole(&surface, tree.targets.iter().any(String::is_empty), options)
}

/// What is missing or stale can be told only if `surface` `is_complete`.
fn whole(surface: &Surface, is_complete: bool, options: &Options) -> anyhow::Result<Report> {
    let mut findings = rules::check(surface);
    let audited = audited_paths(surface);
    findings.retain(|finding| audited.contains(finding.at.path()));
    if is_complete && !rules::policy::has_root_settings(surface) {
        findings.extend(rules::policy::without_settings(&surface.policy));
    }
    Comments::All.suppress(&mut findings);
    let lapsed = accept(&mut findings, surface, &Surface::default());
    findings.extend(lapsed.into_iter().filter(|_| is_complete));
    Ok(report(Subject::Tree, &findings, surface, &Comparison::default(), options))
}

/// Audits what `diff` touches, and grades what it brings.
pub(crate) fn diff(diff: &Diff, subject: Subject, options: &Options) -> anyhow::Result<Report> {
    let (side, snapshot) = if subject == Subject::Staged { (Side::Head, &diff.head) } else { (Side::Base, &diff.base) };
    Ok(diff_under(diff, subject, &options.policy(snapshot)?, side, options))
}

/// The same, judged by `policy` and by the inline comments of the `trusted` side.
pub(crate) fn diff_under(
    diff: &Diff,
    subject: Subject,
    policy: &Arc<Policy>,
    trusted: Side,
    options: &Options,
) -> Report {
    let (base, head) = Surface::sides(diff, policy);
    let (old, mut findings) = (rules::check(&base), rules::check(&head));
    let loses_settings = rules::policy::has_root_settings(&base) && !rules::policy::has_root_settings(&head);
    findings.extend(rules::policy::without_settings(policy).filter(|_| loses_settings));
    let comments = if trusted == Side::Base { Comments::standing(&old) } else { Comments::All };
    // The sides are compared before anything is accepted, so that losing its acceptance makes no finding new.
    let resolved = change::mark_existing(old, &mut findings);
    let comparison = Comparison { changes: change::capabilities(&base, &head), resolved, base };
    let audited = audited_paths(&head);
    findings.retain(|finding| finding.status == Status::New || audited.contains(finding.at.path()));
    comments.suppress(&mut findings);
    accept(&mut findings, &head, &comparison.base);
    report(subject, &findings, &head, &comparison, options)
}

/// Suppresses what the policy accepts today, and gives a finding for each entry that accepts nothing.
fn accept(findings: &mut [Finding], head: &Surface, base: &Surface) -> Vec<Finding> {
    let policy = &head.policy;
    if policy.accepted.is_empty() {
        return Vec::new();
    }
    let fingerprints = presenter(head, base).fingerprints(findings);
    let lapses = policy.suppress(findings, &fingerprints, Offset::UTC.to_datetime(Timestamp::now()).date());
    lapses.into_iter().filter_map(|(entry, lapse)| policy.weigh(rules::policy::lapsed(entry, lapse))).collect()
}

fn presenter(head: &Surface, base: &Surface) -> Presenter {
    Presenter::new(head.files().chain(base.files()).map(|(file, _)| file).chain(&head.policy.file))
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
    let policy = &head.policy;
    let fail_on_widen = options.fail_on_widen || policy.fail_on_widen;
    let is_too_wide = fail_on_widen && changes.iter().any(|change| change.direction == Direction::Widened);
    let gate = options.gate.or(policy.gate).unwrap_or_default();
    let min_grade = options.min_grade.or(policy.min_grade).unwrap_or(Grade::B);
    let is_judged =
        |finding: &&Finding| finding.status == Status::New || (finding.status == Status::Existing && gate == Gate::All);
    let score =
        grade::score(findings.iter().filter(is_judged).map(|finding| (finding.rule.as_ref(), finding.severity)));
    let presenter = presenter(head, base);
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
        fail_on_widen,
        policy: policy.file.as_ref().map(|file| presenter.redact(file.path())),
        findings: presenter.present(findings),
        files: head.files().map(|(file, kind)| Audited { path: file.path().to_owned(), kind }).collect(),
        skipped: skipped.collect(),
    }
}
