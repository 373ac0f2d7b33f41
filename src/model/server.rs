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

impl Server {
    pub(crate) fn url(&self) -> Option<&Text> {
        match &self.transport {
            Transport::Remote(url) => Some(url),
            Transport::Stdio(_) => None,
        }
    }
}
