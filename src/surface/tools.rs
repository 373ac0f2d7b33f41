//! What servers say of their tools, which the model reads like any other instructions.

use std::sync::Arc;

use serde_json::Value;

use super::unit::{Loaded, Unit, snippet_run};
use crate::finding::Step;
use crate::model::{Lock, Problem, Server};
use crate::prose::Document;
use crate::source::{Snapshot, paths};
use crate::syntax::data::Defect;
use crate::syntax::{File, Text};

const KIND: &str = "MCP tools";

/// How the path of every text that `server` supplies starts. No such file exists.
pub(crate) fn place_of(server: &Server) -> String {
    format!("{}#{}/", server.name.span().path(), server.name)
}

impl Unit {
    /// Takes the servers' tools from the lock file beside them.
    pub(super) fn open_lock(&mut self, snapshot: &Snapshot) {
        if self.config.servers.is_empty() {
            return;
        }
        let own = self.config.file.path().to_owned();
        let path = paths::child(paths::parent(&own), Lock::NAME);
        self.consulted.insert(path.clone());
        let Some(bytes) = snapshot.get(&path).and_then(|entry| snapshot.read(entry).ok()) else { return };
        let file = File::decode(path, &bytes);
        match Lock::parse(file.text()) {
            Ok(lock) => self
                .config
                .servers
                .iter_mut()
                .for_each(|it| it.observed.tools = lock.tools(paths::name(&own), &it.name).cloned()),
            Err(cause) => {
                let defect = Defect { at: file.first_line(), cause };
                self.config.problems.push(Problem::Unreadable { defect, identity: file.text().to_owned() });
            }
        }
        self.read_tools();
    }

    /// Reads the descriptions of the tools that are known now, in place of any read before.
    pub(crate) fn read_tools(&mut self) {
        let is_stale = |chain: &[Step]| chain.first().is_some_and(|step| step.label.starts_with("offers "));
        self.documents.retain(|loaded| !is_stale(&loaded.chain));
        self.runs.retain(|run| !is_stale(&run.chain));
        self.reached.retain(|(_, kind)| *kind != KIND);
        for server in &self.config.servers {
            for tool in server.observed.tools.iter().flatten() {
                let file = File::new(place_of(server) + &tool.name, strings(&tool.definition).join("\n\n") + "\n");
                let chain =
                    vec![Step { at: server.name.span().clone(), label: format!("offers the tool `{}`", tool.name) }];
                let document = Document::read(&Text::verbatim(file.whole()));
                self.runs.extend(document.snippets.iter().filter_map(|snippet| snippet_run(snippet, &chain)));
                self.consulted.insert(file.path().to_owned());
                self.documents.push(Loaded { document, chain });
                self.reached.push((Arc::clone(&file), KIND));
            }
        }
    }
}

/// Every sentence in a definition, its schemas' included, without the indentation of a docstring.
fn strings(definition: &Value) -> Vec<String> {
    match definition {
        Value::String(text) if text.contains(' ') || !text.is_ascii() => {
            vec![text.lines().map(str::trim).collect::<Vec<_>>().join("\n")]
        }
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(entries) => entries.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
