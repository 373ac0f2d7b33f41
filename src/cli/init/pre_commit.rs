//! An entry in the pre-commit framework's configuration.
//!
//! The text is edited by lines, which keeps its comments and layout, and the result is then checked by a parser.

use std::path::Path;

use anyhow::{Context, Result};
use serde_yaml::Value;

use super::step::{self, Edit, Step};

pub(super) const FILE: &str = ".pre-commit-config.yaml";
const ENTRY: &str = include_str!("templates/pre-commit-entry.yaml");

pub(super) fn plan(root: &Path) -> Result<Step> {
    if let Some(skip) = Step::unless_linked(root, FILE) {
        return Ok(skip);
    }
    let old = step::read(&root.join(FILE))?.unwrap_or_default();
    let before = parse(&old).with_context(|| format!("cannot read {FILE}"))?;
    if has_hook(&before) {
        return Ok(Step::Skip(format!("Kept {FILE}, which already runs tackcheck.")));
    }
    let wanted = with_entry(before, parse(ENTRY)?);
    Ok(match append(&old).filter(|new| wanted.is_some() && parse(new).ok() == wanted) {
        Some(new) => Step::Change {
            deed: format!("add a hook to {FILE}"),
            edit: Edit::Extend { file: FILE.into(), old, new },
            advice: Some("Run `pre-commit install` if you have not yet.".to_owned()),
        },
        None => Step::Skip(format!("Skipped {FILE}, whose layout cannot be kept. Add this to its `repos`:\n\n{ENTRY}")),
    })
}

fn parse(text: &str) -> serde_yaml::Result<Value> {
    serde_yaml::from_str(text.trim_start_matches('\u{feff}'))
}

fn has_hook(config: &Value) -> bool {
    let repos = config["repos"].as_sequence().into_iter().flatten();
    repos.filter_map(|repo| repo["hooks"].as_sequence()).flatten().any(|hook| {
        matches!(hook["id"].as_str(), Some("tackcheck" | "tackcheck-system"))
            || hook["entry"].as_str().is_some_and(|entry| step::mentions(entry, super::hook::CALLS))
    })
}

/// What the configuration must mean after the edit.
fn with_entry(mut config: Value, entry: Value) -> Option<Value> {
    let repos = config.get_mut("repos")?;
    if repos.is_null() {
        *repos = Value::Sequence(Vec::new());
    }
    repos.as_sequence_mut()?.extend(entry.as_sequence()?.iter().cloned());
    Some(config)
}

/// `text` with the entry after the last item of `repos`, indented like the first.
fn append(text: &str) -> Option<String> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line, *end))
    });
    let (key, key_end) = lines.find(|(line, _)| line.trim_start_matches('\u{feff}').starts_with("repos:"))?;
    let list: Vec<_> = lines
        .filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'))
        .take_while(|(line, _)| line.starts_with([' ', '-']) && !line.starts_with("---"))
        .collect();
    let dash = list.iter().find_map(|(line, _)| line.trim_start().starts_with("- ").then_some(*line)).unwrap_or("  - ");
    let margin = dash.split('-').next()?;
    let width = dash.len() - dash.trim_start_matches([' ', '-']).len() - margin.len();
    let entry: String = ENTRY.lines().map(|line| format!("{margin}{}\n", widen(line, width))).collect();
    let extended = step::insert(text, list.last().map_or(key_end, |(_, end)| *end), &entry);
    Some(extended.replacen(key, &key.replacen(" []", "", 1), 1))
}

/// A line of the template, whose levels are two columns wide, with levels of `width`.
fn widen(line: &str, width: usize) -> String {
    let content = line.trim_start();
    let indent = " ".repeat((line.len() - content.len()) / 2 * width);
    match content.strip_prefix("- ") {
        Some(item) => format!("{indent}{:width$}{item}", "-"),
        None => format!("{indent}{content}"),
    }
}
