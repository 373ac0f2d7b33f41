//! MCP servers.

use super::Command;
use crate::syntax::Text;

#[derive(Debug)]
pub(crate) struct Server {
    pub(crate) name: Text,
    pub(crate) transport: Transport,
    pub(crate) env: Vec<(Text, Text)>,
    pub(crate) headers: Vec<(Text, Text)>,
    pub(crate) env_file: Option<Text>,
    pub(crate) description: Option<Text>,
    pub(crate) enabled: bool,
}

#[derive(Debug)]
pub(crate) enum Transport {
    Stdio(Command),
    Remote(Text),
}

/// Local programs that only pass messages on to a remote server.
const BRIDGES: &[&str] = &["mcp-remote", "mcp-proxy", "supergateway"];

impl Server {
    /// The URL that serves it, directly or behind a bridge.
    pub(crate) fn endpoint(&self) -> Option<&Text> {
        match &self.transport {
            Transport::Remote(url) => Some(url),
            Transport::Stdio(Command::Program(program, arguments)) => {
                let is_bridge =
                    arguments.iter().chain([program]).any(|word| BRIDGES.iter().any(|bridge| word.starts_with(bridge)));
                arguments.iter().find(|word| is_bridge && word.starts_with("http"))
            }
            Transport::Stdio(_) => None,
        }
    }
}
