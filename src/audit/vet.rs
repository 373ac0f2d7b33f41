//! The pipeline for packages: the same rules, and a verdict in place of a gate.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::finding::{Finding, Severity};
use crate::package::{Judgement, Package, Remark, Verdict};
use crate::policy::Policy;
use crate::report::{Audited, Presenter, Purpose, Report, Skipped, Subject, Vetted};
use crate::source::{Snapshot, paths};
use crate::surface::{Parcel, Surface};
use crate::{grade, rules};

pub(crate) struct Vetting<'a> {
    /// Folders or files of the snapshot; the empty string is all of it.
    pub(crate) roots: Vec<String>,
    /// How to show where the package at a path of the snapshot came from.
    pub(crate) source: &'a (dyn Fn(&str) -> String + Sync),
    /// The name of a package that has none of its own and is the whole snapshot.
    pub(crate) name: Option<String>,
    pub(crate) purpose: Purpose,
    /// The mildest verdict that fails.
    pub(crate) fail_on: Verdict,
    /// Told how many packages are done, of how many.
    pub(crate) progress: &'a (dyn Fn(usize, usize) + Sync),
    /// The user's own policy. What a package brings counts for nothing, and so do its comments.
    pub(crate) policy: Arc<Policy>,
    pub(crate) review: Option<Arc<crate::review::Review>>,
}

pub(crate) fn vet(snapshot: &Snapshot, request: &Vetting<'_>) -> Report {
    let done = AtomicUsize::new(0);
    let (audits, unreached) =
        Surface::each_package(snapshot, &request.roots, &request.policy, |parcel, surface, count| {
            let audit = one(parcel, &surface, request);
            (request.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            audit
        });
    let mut report = Report::empty(Subject::Packages(request.purpose));
    let plain = Presenter::new([]);
    report.skipped.extend(
        unreached.iter().map(|(path, reason)| Skipped { path: plain.redact(path), reason: plain.redact(reason) }),
    );
    for (package, files, skipped) in audits.into_iter().flatten() {
        report.findings.extend(package.findings.iter().cloned());
        report.packages.push(package);
        report.files.extend(files);
        report.skipped.extend(skipped);
    }
    report.findings.sort_by_key(|finding| Reverse(finding.severity));
    report.files.sort_by(|a, b| a.path.cmp(&b.path));
    report.packages.sort_by_key(|package| (Reverse(package.verdict), package.score));
    report.score = grade::score(report.findings.iter().map(|finding| (finding.rule.as_str(), finding.severity)));
    report.passed = match request.purpose {
        Purpose::Harden => report.findings.iter().all(|finding| finding.severity < Severity::High),
        Purpose::Install | Purpose::Fleet => report.packages.iter().all(|package| package.verdict < request.fail_on),
    };
    report
}

fn one(parcel: &Parcel, surface: &Surface, request: &Vetting<'_>) -> Option<(Vetted, Vec<Audited>, Vec<Skipped>)> {
    let (mut findings, secret_holders) = rules::check_noting_secrets(surface);
    let is_flagged = findings.iter().any(|finding| finding.verdict() > Verdict::Safe);
    let review =
        request.review.as_ref().filter(|review| review.reads_all || is_flagged || request.purpose != Purpose::Fleet);
    let reviewed_by = review.and_then(|review| {
        review.read(surface, &surface.files().map(|(file, _)| file).collect::<Vec<_>>(), &mut findings)
    });
    findings.sort_by_key(|finding| (Reverse(finding.verdict()), Reverse(finding.severity)));
    let package = Package::of(surface.units.iter().collect());
    let has_only_files = surface.configs().all(|config| config.role.kind == crate::model::Kind::Bundled);
    let is_undescribed = package.is_packaged() && package.description().is_none() && surface.runs().next().is_some();
    let is_loose = request.purpose != Purpose::Fleet && (has_only_files || is_undescribed);
    let verdict = findings.iter().map(Finding::verdict).max().unwrap_or(Verdict::Safe).max(if is_loose {
        Verdict::Caution
    } else {
        Verdict::Safe
    });
    if parcel.is_remainder && verdict == Verdict::Safe {
        return None;
    }
    let presenter = Presenter::new(&secret_holders);
    let own_name = package.name().map(|name| name.to_string());
    let folder_name = Some(paths::name(&parcel.root).to_owned()).filter(|name| !name.is_empty());
    let name = own_name.or(folder_name).or_else(|| request.name.clone()).unwrap_or_default();
    let reported = presenter.present(&findings);
    let is_doubt = |rule: &str, severity| {
        findings.iter().any(|it| it.rule == rule && it.severity == severity && it.verdict() > Verdict::Safe)
    };
    let review =
        package.review(&findings).into_iter().map(|remark| Remark { text: presenter.redact(&remark.text), ..remark });
    let vetted = Vetted {
        name: presenter.redact(&name),
        source: presenter.redact(&(request.source)(&parcel.root)),
        verdict,
        score: grade::score(findings.iter().map(|finding| (finding.rule.as_ref(), finding.severity))),
        is_packaged: package.is_packaged(),
        is_loose,
        reviewed_by: reviewed_by.map(|model| presenter.redact(&model)),
        doubts: (0..reported.len())
            .filter(|&index| is_doubt(&reported[index].rule, reported[index].severity))
            .collect(),
        findings: reported,
        review: review.collect(),
        checklist: if request.purpose == Purpose::Harden { Package::checklist(&findings) } else { Vec::new() },
    };
    let files = surface.files().map(|(file, kind)| Audited { path: file.path().to_owned(), kind });
    let skipped = surface
        .skipped
        .iter()
        .map(|(path, reason)| Skipped { path: presenter.redact(path), reason: presenter.redact(reason) });
    Some((vetted, files.collect(), skipped.collect()))
}
