//! The pipeline: from files to what an agent loads, to findings, to a graded report.

mod servers;
mod vet;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::change::{Change, Direction, Kind};
use crate::finding::{Finding, Severity, Status};
use crate::grade::{self, Grade};
use crate::policy::{self, Comments, Policies, Policy, Trust};
use crate::repair::{self, Workshop};
use crate::report::{Audited, Gate, Presenter, Report, Skipped, Subject};
use crate::review::Review;
use crate::source::{self, Diff, Snapshot, Tree};
use crate::surface::Surface;
use crate::syntax::File;
use crate::{change, rules};

pub(crate) use servers::{Inquiries, servers};
pub(crate) use vet::{Vetting, vet};

/// What the command line asks of the gate. What it leaves open is for the policy to say.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) review: Option<Arc<Review>>,
    pub(crate) min_grade: Option<Grade>,
    pub(crate) gate: Option<Gate>,
    pub(crate) fail_on_widen: bool,
    /// A policy that stands in for the repository's.
    pub(crate) config: Option<Arc<Policy>>,
    /// Its path in the repository, if it lies where a change could edit it.
    pub(crate) config_path: Option<String>,
    pub(crate) trust: Trust,
    /// Whether the `tackcheck: ignore` comments of a tree count for nothing.
    pub(crate) no_inline_ignores: bool,
    /// The pull-request label that would have made `trust` the head.
    pub(crate) approval_label: Option<String>,
}

impl Options {
    /// The policy that judges `snapshot`.
    pub(crate) fn policy(&self, snapshot: &Snapshot) -> anyhow::Result<Arc<Policy>> {
        self.config.clone().map_or_else(|| Policy::of(snapshot).map(Arc::new), Ok)
    }
}

/// What a diff has that a tree has not.
#[derive(Default)]
struct Comparison {
    base: Surface,
    resolved: Vec<Finding>,
    changes: Vec<Change>,
    policy_files: Vec<Arc<File>>,
    trusted: Option<Trust>,
}

/// Audits the agent configuration in the folder or file at `path`, as `tackcheck scan` does.
///
/// # Errors
///
/// If `path` does not exist, or its repository or policy cannot be read.
pub fn audit(path: impl AsRef<Path>) -> Result<Report, Box<dyn std::error::Error + Send + Sync>> {
    Ok(tree(&source::full_tree(&[path.as_ref().to_owned()])?, true, &Options::default())?)
}

/// Audits the targets of a working tree. If the user `named` them, they are also judged by their shape.
pub(crate) fn tree(tree: &Tree, named: bool, options: &Options) -> anyhow::Result<Report> {
    let load = || Ok(Surface::within(&tree.snapshot, &tree.targets, named, &options.policy(&tree.snapshot)?));
    let mut surface = tree.snapshot.gather(load)?;
    surface.skipped.extend(tree.skipped.iter().cloned());
    Ok(whole(&surface, tree, options))
}

fn whole(surface: &Surface, tree: &Tree, options: &Options) -> Report {
    // What is missing or stale can be told only of everything.
    let is_complete = tree.targets.iter().any(String::is_empty);
    let mut findings = rules::check(surface);
    let audited = audited_paths(surface);
    findings.retain(|finding| audited.contains(finding.at.path()));
    if is_complete && !rules::policy::has_root_settings(surface) {
        findings.extend(rules::policy::without_settings(&surface.policy));
    }
    if let Some(review) = &options.review {
        let files: Vec<_> =
            surface.files().map(|(file, _)| file).filter(|file| audited.contains(file.path())).collect();
        review.read(surface, &files, &mut findings);
    }
    if !options.no_inline_ignores {
        Comments::All.suppress(&mut findings);
    }
    let lapsed = accept(&mut findings, surface, &Comparison::default());
    findings.extend(lapsed.into_iter().filter(|_| is_complete));
    with_repairs(
        report(Subject::Tree, &findings, surface, &Comparison::default(), options),
        &findings,
        surface,
        &tree.snapshot,
    )
}

/// Audits what `diff` touches, and grades what it brings.
pub(crate) fn diff(diff: &Diff, subject: Subject, options: &Options) -> anyhow::Result<Report> {
    // Whoever stages a change answers for its policy too. It is in review that the two are told apart.
    let trusted = if subject == Subject::Staged { Trust::Head } else { options.trust };
    let policies =
        diff.head.gather(|| Policies::of(diff, trusted, options.config.as_ref(), options.config_path.as_deref()))?;
    let policy = policies.judge();
    let (base, head) = diff.head.gather(|| Ok(Surface::sides(diff, policy)))?;
    let (old, mut findings) = (rules::check(&base), rules::check(&head));
    let loses_settings = rules::policy::has_root_settings(&base) && !rules::policy::has_root_settings(&head);
    findings.extend(rules::policy::without_settings(policy).filter(|_| loses_settings));
    let comments = policies.comments(&old);
    let mut changes = change::capabilities(&base, &head);
    changes.extend(policies.changes(&old, &findings));
    change::sort(&mut changes);
    // The sides are compared before anything is accepted, so that losing its acceptance makes no finding new.
    let resolved = change::mark_existing(old, &mut findings);
    let comparison = Comparison { base, resolved, changes, policy_files: policies.files(), trusted: Some(trusted) };
    let audited = audited_paths(&head);
    findings.retain(|finding| finding.status == Status::New || audited.contains(finding.at.path()));
    if let Some(review) = &options.review {
        review_change(review, &comparison.base, &head, &mut findings);
    }
    comments.suppress(&mut findings);
    accept(&mut findings, &head, &comparison);
    Ok(with_repairs(report(subject, &findings, &head, &comparison, options), &findings, &head, &diff.head))
}

/// Has the model read only the files that differ. What it finds on a line that the base had is not new.
fn review_change(review: &Review, base: &Surface, head: &Surface, findings: &mut Vec<Finding>) {
    let before: HashMap<_, _> = base.files().map(|(file, _)| (file.path(), file.text())).collect();
    let changed = head.files().map(|(file, _)| file).filter(|file| before.get(file.path()) != Some(&file.text()));
    let known = findings.len();
    review.read(head, &changed.collect::<Vec<_>>(), findings);
    for finding in &mut findings[known..] {
        if before.get(finding.at.path()).is_some_and(|text| text.lines().any(|line| line.trim() == finding.substance)) {
            finding.status = Status::Existing;
        }
    }
}

/// Says which of the findings `fix` can repair, and how.
fn with_repairs(mut report: Report, findings: &[Finding], surface: &Surface, snapshot: &Snapshot) -> Report {
    /// Working out a repair reads its file again, and nobody follows more hints than this.
    const MOST: usize = 100;
    let (presenter, workshop) = (presenter(surface, &Comparison::default()), Workshop::offline(surface, snapshot));
    let repairs =
        findings.iter().enumerate().filter(|(_, it)| it.status != Status::Suppressed && it.severity > Severity::Info);
    let repairs: Vec<_> = repairs
        .take(MOST)
        .filter_map(|(index, finding)| Some((index, repair::propose(finding, &workshop, false)?)))
        .collect();
    let fingerprints = if repairs.is_empty() { Vec::new() } else { presenter.fingerprints(findings) };
    for (index, repair) in repairs {
        let reported = report.findings.iter_mut().find(|reported| reported.fingerprint == fingerprints[index]);
        reported
            .into_iter()
            .for_each(|reported| reported.repair = Some(presenter.offer(&repair, &fingerprints[index])));
    }
    report
}

/// Marks the findings of a tree that a comment or the policy accepts.
pub(crate) fn suppress(findings: &mut [Finding], surface: &Surface) {
    Comments::All.suppress(findings);
    accept(findings, surface, &Comparison::default());
}

/// Suppresses what the policy accepts today, and gives a finding for each entry that accepts nothing.
fn accept(findings: &mut [Finding], head: &Surface, comparison: &Comparison) -> Vec<Finding> {
    let policy = &head.policy;
    if policy.accepted.is_empty() {
        return Vec::new();
    }
    let fingerprints = presenter(head, comparison).fingerprints(findings);
    let lapses = policy.suppress(findings, &fingerprints, policy::today());
    lapses.into_iter().filter_map(|(entry, lapse)| policy.weigh(rules::policy::lapsed(entry, lapse))).collect()
}

fn presenter(head: &Surface, comparison: &Comparison) -> Presenter {
    let audited = head.files().chain(comparison.base.files()).map(|(file, _)| file);
    Presenter::new(audited.chain(&head.policy.file).chain(&comparison.policy_files))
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
    let Comparison { resolved, changes, trusted, .. } = comparison;
    let policy = &head.policy;
    let fail_on_widen = options.fail_on_widen || policy.fail_on_widen;
    let fail_on_loosen = options.trust == Trust::Base && (*trusted == Some(Trust::Base) || fail_on_widen);
    let mut widenings = changes.iter().filter(|change| change.direction == Direction::Widened);
    let is_too_wide = widenings.any(|change| if change.kind == Kind::Policy { fail_on_loosen } else { fail_on_widen });
    let gate = options.gate.or(policy.gate).unwrap_or_default();
    let min_grade = options.min_grade.or(policy.min_grade).unwrap_or(Grade::B);
    let is_judged =
        |finding: &&Finding| finding.status == Status::New || (finding.status == Status::Existing && gate == Gate::All);
    let score =
        grade::score(findings.iter().filter(is_judged).map(|finding| (finding.rule.as_ref(), finding.severity)));
    let presenter = presenter(head, comparison);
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
        fail_on_loosen,
        trusted: *trusted,
        approval_label: options.approval_label.as_ref().map(|label| presenter.redact(label)),
        policy: policy.file.as_ref().map(|file| presenter.redact(file.path())),
        findings: presenter.present(findings),
        files: head.files().map(|(file, kind)| Audited { path: file.path().to_owned(), kind }).collect(),
        skipped: skipped.collect(),
        packages: Vec::new(),
        servers: Vec::new(),
        review: None,
    }
}
