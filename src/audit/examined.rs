//! What a report needs of a surface once the rules have read it. The surface itself, many times the
//! size of its files, can then be dropped.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::Options;
use crate::change::{self, Change};
use crate::finding::{Finding, Severity, Status};
use crate::repair::{self, Repair, Workshop};
use crate::report::{Audited, Presenter, Report};
use crate::rules;
use crate::source::Snapshot;
use crate::surface::{Surface, Unit};
use crate::syntax::File;

#[derive(Default)]
pub(super) struct Examined {
    pub(super) findings: Vec<Finding>,
    /// The files in which a secret is written, reported or not.
    pub(super) secret_holders: Vec<Arc<File>>,
    pub(super) has_root_settings: bool,
    abilities: Vec<Change>,
    repairs: Vec<(Finding, Repair)>,
    /// The files that a harness opens itself, and those that they lead to, with what sort each is.
    entrances: Vec<Audited>,
    reached: Vec<Audited>,
    skipped: Vec<(String, String)>,
}

impl Examined {
    pub(super) fn of(surface: &Surface, options: &Options) -> Self {
        let (findings, secret_holders) = rules::check_noting_secrets(surface);
        let audited = |(file, kind): (&Arc<File>, _)| Audited { path: file.path().to_owned(), kind };
        Self {
            findings,
            secret_holders,
            has_root_settings: rules::policy::has_root_settings(surface),
            abilities: if options.lists_abilities { change::abilities(surface) } else { Vec::new() },
            repairs: Vec::new(),
            entrances: surface.entrances().map(audited).collect(),
            reached: surface.reached().map(audited).collect(),
            skipped: surface.skipped.clone(),
        }
    }

    /// Joins the parts of one audit, some of which may have reached the same script.
    pub(super) fn join(parts: Vec<Self>) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.findings.extend(part.findings);
            whole.secret_holders.extend(part.secret_holders);
            whole.has_root_settings |= part.has_root_settings;
            whole.abilities.extend(part.abilities);
            whole.repairs.extend(part.repairs);
            whole.entrances.extend(part.entrances);
            whole.reached.extend(part.reached);
            whole.skipped.extend(part.skipped);
        }
        rules::keep_worst(&mut whole.findings);
        change::sort(&mut whole.abilities);
        whole.abilities.dedup_by(|a, b| (&a.at, &a.summary) == (&b.at, &b.summary));
        whole
    }

    /// Drops the findings in files that were loaded only as another's context, unless they are to be `kept`.
    pub(super) fn forget_context(&mut self, surface: &Surface, kept: impl Fn(&Finding) -> bool) {
        let audited = audited_paths(surface);
        self.findings.retain(|finding| kept(finding) || audited.contains(finding.at.path()));
    }

    /// Works out which of the findings `fix` can repair, and how.
    pub(super) fn propose_repairs(&mut self, surface: &Surface, snapshot: &Snapshot) {
        /// Working out a repair reads its file again, and nobody follows more hints than this.
        const MOST: usize = 100;
        let workshop = Workshop::offline(surface, snapshot);
        let open = self.findings.iter().filter(|it| it.status != Status::Suppressed && it.severity > Severity::Info);
        let propose = |finding: &Finding| repair::propose(finding, &workshop, false).map(|it| (finding.clone(), it));
        self.repairs = open.take(MOST).filter_map(propose).collect();
    }

    /// Adds the repairs to the findings of `report`.
    pub(super) fn offer_repairs(&self, report: &mut Report, presenter: &Presenter) {
        fn key(finding: &Finding) -> impl std::hash::Hash + Eq {
            (finding.at.key(), &finding.rule, &finding.substance)
        }
        if self.repairs.is_empty() {
            return;
        }
        let repairs: HashMap<_, _> = self.repairs.iter().map(|(finding, repair)| (key(finding), repair)).collect();
        let repairs: HashMap<_, _> = std::iter::zip(presenter.fingerprints(&self.findings), &self.findings)
            .filter_map(|(fingerprint, finding)| Some((fingerprint, *repairs.get(&key(finding))?)))
            .collect();
        for reported in report.findings.iter_mut().filter(|it| it.status != Status::Suppressed) {
            reported.repair = repairs.get(&reported.fingerprint).map(|it| presenter.offer(it, &reported.fingerprint));
        }
    }

    pub(super) fn pass_over(&mut self, skipped: &[(String, String)]) {
        self.skipped.extend_from_slice(skipped);
    }

    pub(super) fn abilities(&self) -> &[Change] {
        &self.abilities
    }

    /// Every file that was read, once each and sorted by path.
    pub(super) fn files(&self) -> Vec<Audited> {
        let by_path: BTreeMap<_, _> = self.reached.iter().chain(&self.entrances).map(|it| (&it.path, it)).collect();
        by_path.into_values().cloned().collect()
    }

    /// What was passed over, and why. An excluded file is audited after all if an audited one runs or imports it.
    pub(super) fn skipped(&self) -> impl Iterator<Item = &(String, String)> {
        let reached: HashSet<_> = self.reached.iter().map(|file| &file.path).collect();
        self.skipped.iter().filter(move |(path, _)| !reached.contains(path))
    }
}

/// The files that are audited for their own sake, and not as another's context.
pub(super) fn audited_paths(surface: &Surface) -> HashSet<&str> {
    surface.units.iter().filter(|unit| !unit.is_context).flat_map(Unit::paths).collect()
}
