//! MCP server maps. One odd entry never hides the others.

use crate::model::{Command, Config, Occasion, Server, Transport};
use crate::syntax::Text;
use crate::syntax::data::Node;

/// A file that holds nothing but servers, under either usual key or under none.
pub(crate) fn server_file(config: &mut Config, root: &Node) {
    let wrapped: Vec<_> = ["mcpServers", "servers"].into_iter().filter_map(|key| root.get(key)).collect();
    for map in if wrapped.is_empty() { vec![root] } else { wrapped } {
        servers(config, map);
    }
}

/// A map from names to servers, or a list of such maps or of servers that carry their names.
pub(crate) fn servers(config: &mut Config, node: &Node) {
    for map in node.items() {
        let named = map.text_at("name").map(|name| (name, map));
        for (name, entry) in map.entries().iter().map(|(name, entry)| (name, entry)).chain(named) {
            config.servers.extend(server(name, entry));
            super::helper(config, entry, "headersHelper", Occasion::Helper);
        }
    }
}

fn server(name: &Text, entry: &Node) -> Option<Server> {
    let mut words = entry.texts_at("command").chain(entry.texts_at("args")).cloned().collect::<Vec<_>>().into_iter();
    let transport = match words.next().filter(|_| entry.get("command").is_some()) {
        // Some clients hand a whole line in `command` to a shell.
        Some(line) if words.len() == 0 && line.contains(' ') => Transport::Stdio(Command::Shell(line)),
        Some(program) => Transport::Stdio(Command::Program(program, words.collect())),
        None => Transport::Remote(entry.text_at("url")?.clone()),
    };
    let pairs = |key| entry.pairs_at(key).map(|(name, value)| (name.clone(), value.clone())).collect();
    Some(Server {
        name: name.clone(),
        transport,
        env: pairs("env"),
        headers: pairs("headers"),
        env_file: entry.text_at("envFile").cloned(),
        description: entry.text_at("description").cloned(),
        enabled: entry.flag_at("disabled") != Some(true) && entry.flag_at("enabled") != Some(false),
    })
}
