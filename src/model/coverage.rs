//! A list of permission rules, indexed so that asking what it covers does not take a pass over it.

use std::collections::HashMap;

use super::{Permission, Scope};

pub(crate) struct Coverage {
    /// Each rule under the text that everything it covers must start with.
    by_stem: HashMap<String, Vec<Permission>>,
    /// The distinct lengths of those stems.
    lengths: Vec<usize>,
}

impl Coverage {
    pub(crate) fn of<'a>(rules: impl IntoIterator<Item = &'a Permission>) -> Self {
        let mut by_stem: HashMap<_, Vec<_>> = HashMap::new();
        for rule in rules {
            let spelling = spelling(rule);
            let stem = spelling.split('*').next().unwrap_or_default().trim_end_matches([' ', '/']);
            by_stem.entry(stem.to_owned()).or_default().push(rule.clone());
        }
        let mut lengths: Vec<_> = by_stem.keys().map(String::len).collect();
        lengths.sort_unstable();
        lengths.dedup();
        Self { by_stem, lengths }
    }

    /// Whether one of the rules covers `rule`.
    pub(crate) fn covers(&self, rule: &Permission) -> bool {
        self.covering(rule).next().is_some()
    }

    /// Whether one of the rules covers `rule` and more.
    pub(crate) fn exceeds(&self, rule: &Permission) -> bool {
        self.covering(rule).any(|ours| !rule.covers(ours))
    }

    /// The rules that cover `rule`.
    pub(crate) fn covering(&self, rule: &Permission) -> impl Iterator<Item = &Permission> {
        let spelling = spelling(rule);
        let candidates = self.lengths.iter().filter_map(move |&length| self.by_stem.get(spelling.get(..length)?));
        candidates.flatten().filter(move |ours| ours.covers(rule))
    }
}

fn spelling(rule: &Permission) -> String {
    match &rule.scope {
        Scope::All => rule.tool.clone(),
        Scope::Command(text) | Scope::Path(text) | Scope::Domain(text) | Scope::Other(text) => {
            format!("{} {text}", rule.tool)
        }
    }
}
