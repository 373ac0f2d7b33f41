//! The pipeline: from files to what an agent loads, to findings, to a graded report.

mod examined;
mod policies;
mod servers;
mod vet;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use crate::change::{Change, Direction, Kind};
use crate::finding::{Finding, Status};
use crate::grade::{self, Gate, Grade};
use crate::parallel::AUDITS_FOR_A_THREAD;
use crate::policy::{self, Comments, Policy, Trust};
use crate::report::{Presenter, Report, Skipped, Subject};
use crate::review::Review;
use crate::source::{self, Diff, Snapshot, Tree};
use crate::surface::{Plan, Search, Surface};
use crate::{change, parallel, rules};
use examined::Examined;
use policies::Policies;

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
    /// Whether a report will show all that the files allow, which the gate does not need.
    pub(crate) lists_abilities: bool,
}

impl Options {
    /// The policy that judges `snapshot`.
    pub(crate) fn policy(&self, snapshot: &Snapshot) -> anyhow::Result<Arc<Policy>> {
        self.config.clone().map_or_else(|| Policy::at(snapshot, policy::PATH, &rules::ids()).map(Arc::new), Ok)
    }
}

/// What a diff has that a tree has not.
#[derive(Default)]
struct Comparison {
    resolved: Vec<Finding>,
    changes: Vec<Change>,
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
    let Tree { snapshot, targets, .. } = tree;
    let policy = snapshot.gather(|| options.policy(snapshot))?;
    let plan = || Plan::around(snapshot, targets, if named { targets } else { &[] }, &policy);
    let mut examined = match &options.review {
        // A model is shown the files together.
        Some(_) => examine(&snapshot.gather(|| Ok(plan().load()))?, snapshot, options),
        // Only as many parts are in memory at once as there are threads.
        None => Examined::join(snapshot.gather(|| {
            Ok(parallel::map(plan().parts(), AUDITS_FOR_A_THREAD, |part| examine(&part.load(), snapshot, options)))
        })?),
    };
    examined.pass_over(&tree.skipped);
    // What is missing or stale can be told only of everything.
    let is_complete = targets.iter().any(String::is_empty);
    if is_complete && !examined.has_root_settings {
        examined.findings.extend(rules::policy::without_settings(&policy));
    }
    let presenter = Presenter::new(examined.secret_holders.iter().chain(&policy.file));
    if !options.no_inline_ignores {
        Comments::All.suppress(&mut examined.findings);
    }
    let lapsed = accept(&mut examined.findings, &policy, &presenter);
    examined.findings.extend(lapsed.into_iter().filter(|_| is_complete));
    Ok(report(Subject::Tree, &examined, &Comparison::default(), &policy, &presenter, options))
}

fn examine(surface: &Surface, snapshot: &Snapshot, options: &Options) -> Examined {
    let mut examined = Examined::of(surface, options);
    examined.forget_context(surface, |_| false);
    if let Some(review) = &options.review {
        let audited = examined::audited_paths(surface);
        let files = surface.files().map(|(file, _)| file).filter(|file| audited.contains(file.path()));
        review.read(surface, &files.collect::<Vec<_>>(), &mut examined.findings);
    }
    examined.propose_repairs(surface, snapshot);
    examined
}

/// Audits what `diff` touches, and grades what it brings.
pub(crate) fn diff(diff: &Diff, subject: Subject, options: &Options) -> anyhow::Result<Report> {
    // Whoever stages a change answers for its policy too. It is in review that the two are told apart.
    let trusted = if subject == Subject::Staged { Trust::Head } else { options.trust };
    let policies =
        diff.head.gather(|| Policies::of(diff, trusted, options.config.as_ref(), options.config_path.as_deref()))?;
    let policy = policies.judge();
    // Somebody is waiting for a commit. The required check is the one that must not be got around.
    let search = if subject == Subject::Staged { Search::Quick } else { Search::Thorough };
    let side = |plan: Plan<'_>| {
        let parts = parallel::map(plan.parts(), AUDITS_FOR_A_THREAD, |part| {
            let mut surface = part.load();
            let examined = Examined::of(&surface, options);
            if options.review.is_none() {
                surface.forget_sentences();
            }
            (surface, examined)
        });
        let (surfaces, examined) = parts.into_iter().unzip();
        (Surface::join(surfaces, policy), Examined::join(examined))
    };
    let ((head, mut new), (base, old)) = diff.head.gather(|| {
        let (base, head) = Plan::sides(diff, search, policy);
        // A few files are sooner read on one thread, which parses the scripts that both sides have once.
        Ok(if base.len() < 2 * AUDITS_FOR_A_THREAD {
            (side(head), side(base))
        } else {
            parallel::both(head, base, side)
        })
    })?;
    if old.has_root_settings && !new.has_root_settings {
        new.findings.extend(rules::policy::without_settings(policy));
    }
    let comments = policies.comments(&old.findings);
    let mut changes = change::capabilities(&base, &head);
    changes.extend(policies.changes(&old.findings, &new.findings));
    change::sort(&mut changes);
    let policy_files = policies.files();
    let presenter =
        Presenter::new(new.secret_holders.iter().chain(&old.secret_holders).chain(&policy.file).chain(&policy_files));
    // The sides are compared before anything is accepted, so that losing its acceptance makes no finding new.
    let resolved = change::mark_existing(old.findings, &mut new.findings);
    new.forget_context(&head, |finding| finding.status == Status::New);
    if let Some(review) = &options.review {
        review_change(review, &base, &head, &mut new.findings);
    }
    comments.suppress(&mut new.findings);
    accept(&mut new.findings, policy, &presenter);
    new.propose_repairs(&head, &diff.head);
    Ok(report(subject, &new, &Comparison { resolved, changes, trusted: Some(trusted) }, policy, &presenter, options))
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

/// Marks the findings of a tree that a comment or the policy accepts.
pub(crate) fn suppress(findings: &mut [Finding], surface: &Surface) {
    Comments::All.suppress(findings);
    accept(findings, &surface.policy, &presenter(surface));
}

/// Suppresses what the policy accepts today, and gives a finding for each entry that accepts nothing.
fn accept(findings: &mut [Finding], policy: &Policy, presenter: &Presenter) -> Vec<Finding> {
    if policy.accepted.is_empty() {
        return Vec::new();
    }
    let lapses = policy.suppress(findings, &presenter.fingerprints(findings), policy::today());
    lapses.into_iter().filter_map(|(entry, lapse)| policy.weigh(rules::policy::lapsed(entry, lapse))).collect()
}

fn presenter(surface: &Surface) -> Presenter {
    Presenter::new(surface.files().map(|(file, _)| file).chain(&surface.policy.file))
}

fn report(
    subject: Subject,
    examined: &Examined,
    Comparison { resolved, changes, trusted }: &Comparison,
    policy: &Policy,
    presenter: &Presenter,
    options: &Options,
) -> Report {
    let findings = &examined.findings;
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
    let skipped = examined
        .skipped()
        .map(|(path, reason)| Skipped { path: presenter.redact(path), reason: presenter.redact(reason) });
    let mut report = Report {
        subject,
        gate,
        min_grade,
        score,
        passed: Grade::of(score) >= min_grade && !is_too_wide,
        resolved: presenter.present(resolved),
        changes: presenter.present_changes(changes),
        abilities: presenter.present_changes(examined.abilities()),
        fail_on_widen,
        fail_on_loosen,
        trusted: *trusted,
        approval_label: options.approval_label.as_ref().map(|label| presenter.redact(label)),
        policy: policy.file.as_ref().map(|file| presenter.redact(file.path())),
        findings: presenter.present(findings),
        files: examined.files(),
        skipped: skipped.collect(),
        packages: Vec::new(),
        servers: Vec::new(),
        review: None,
    };
    examined.offer_repairs(&mut report, presenter);
    report
}
