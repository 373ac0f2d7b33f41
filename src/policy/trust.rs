//! Whose policy judges a change, so that a change cannot excuse itself.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Comments, PATH, Policy, compare, today};
use crate::change::{Change, Direction, Kind, Risk};
use crate::finding::{Finding, Status};
use crate::source::Diff;
use crate::syntax::File;

/// The side of a diff whose policy and inline comments count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Trust {
    /// The one before the change, which may not loosen it
    #[default]
    Base,
    /// The change's own
    Head,
}

/// The policies of the two sides of a diff.
pub(crate) struct Policies {
    base: Arc<Policy>,
    head: Arc<Policy>,
    pub(crate) trusted: Trust,
}

impl Policies {
    /// A `supplied` policy stands for both sides, unless it is the file `supplied_at` and the change edits that.
    pub(crate) fn of(
        diff: &Diff,
        trusted: Trust,
        supplied: Option<&Arc<Policy>>,
        supplied_at: Option<&str>,
    ) -> Result<Self> {
        let is_changed = |path: &str| diff.changed.binary_search_by(|it| it.as_str().cmp(path)).is_ok();
        let path = match (supplied, supplied_at) {
            (None, _) => PATH,
            (Some(_), Some(path)) if is_changed(path) && diff.base.get(path).is_some() => path,
            (Some(policy), _) => return Ok(Self { base: policy.clone(), head: policy.clone(), trusted }),
        };
        let head = Arc::new(Policy::at(&diff.head, path)?);
        let base = match trusted {
            _ if !is_changed(path) => head.clone(),
            // The change that repairs a policy must be able to land.
            Trust::Head => Arc::new(Policy::at(&diff.base, path).unwrap_or_default()),
            Trust::Base => Arc::new(
                Policy::at(&diff.base, path)
                    .context("the base's policy is broken, so only `--policy head` can judge this change")?,
            ),
        };
        Ok(Self { base, head, trusted })
    }

    pub(crate) fn judge(&self) -> &Arc<Policy> {
        match self.trusted {
            Trust::Base => &self.base,
            Trust::Head => &self.head,
        }
    }

    /// The inline comments that count, given the base's findings.
    pub(crate) fn comments(&self, old: &[Finding]) -> Comments {
        match self.trusted {
            Trust::Base => Comments::standing(old),
            Trust::Head => Comments::All,
        }
    }

    /// What the change does to the policy, and to the inline comments over the `old` and `new` findings.
    pub(crate) fn changes(&self, old: &[Finding], new: &[Finding]) -> Vec<Change> {
        let mut changes = comment_changes(old, new);
        if !Arc::ptr_eq(&self.base, &self.head) {
            changes.extend(compare(&self.base, &self.head, today()));
        }
        changes
    }

    /// The files that [`Self::changes`] may quote.
    pub(crate) fn files(&self) -> Vec<Arc<File>> {
        self.base.file.iter().chain(&self.head.file).cloned().collect()
    }
}

/// A comment counts by what it excuses: over no finding it changes nothing, and it may go when its finding does.
fn comment_changes(old: &[Finding], new: &[Finding]) -> Vec<Change> {
    let [old, new] = [old, new].map(|findings| {
        let mut findings = findings.to_vec();
        Comments::All.suppress(&mut findings);
        findings
    });
    let is_excused = |finding: &Finding| finding.status == Status::Suppressed;
    // For each finding, how many more of it the head excuses than the base.
    let mut surplus: HashMap<_, isize> = HashMap::new();
    for (findings, step) in [(&old, -1), (&new, 1)] {
        for finding in findings.iter().filter(|it| is_excused(it)) {
            *surplus.entry((&finding.rule, &finding.substance)).or_default() += step;
        }
    }
    let changes = new.iter().filter_map(|finding| {
        let count = surplus.get_mut(&(&finding.rule, &finding.substance))?;
        let (direction, step, when) =
            if is_excused(finding) { (Direction::Widened, 1, "now") } else { (Direction::Narrowed, -1, "no longer") };
        (count.signum() == step).then(|| *count -= step)?;
        let summary = format!("an inline comment {when} ignores {}: {}", finding.rule, finding.message);
        Some(Change { kind: Kind::Policy, direction, risk: Risk::Grave, at: finding.at.clone(), summary })
    });
    changes.collect()
}
