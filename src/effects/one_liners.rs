//! Languages that we do not parse: their well-known one-liners, found line by line.

use super::machine::Machine;
use super::value::Value;
use crate::syntax::Text;

const DOWNLOADS: &[&str] = &["iwr", "irm", "invoke-webrequest", "invoke-restmethod", "downloadstring", "curl", "wget"];
const EVALUATORS: &[&str] = &["iex", "invoke-expression"];

pub(super) fn search(machine: &mut Machine<'_>, code: &Text) {
    let mut start = 0;
    for line in code.split_inclusive('\n') {
        let at = || code.locate(start..start + line.trim_end().len());
        let lower = line.to_ascii_lowercase();
        let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
        let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
        if !lower.trim_start().starts_with('#') && has(DOWNLOADS) && has(EVALUATORS) {
            let url = line.split(|c: char| c.is_whitespace() || "'\"()|".contains(c)).find(|word| word.contains("://"));
            let reply = machine.request(&url.map_or_else(Value::unknown, Value::text), &[], &[], &at());
            reply.taints().for_each(|taint| machine.evaluates(taint, &at()));
        }
        start += line.len();
    }
}
