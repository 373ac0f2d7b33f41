//! The address of a git repository, as people paste it.

use anyhow::{Result, ensure};
use percent_encoding::percent_decode_str;

/// Git's other transports, such as `ext::`, can start a program.
pub(super) const SCHEMES: [&str; 4] = ["https", "http", "ssh", "file"];

pub(crate) struct Link {
    /// What git is given, credentials included.
    pub(super) remote: String,
    /// `remote` without credentials.
    pub(super) shown: String,
    /// `REF/PATH` of a link to a page on GitHub. Only the repository knows where the ref ends.
    pub(super) page: Option<String>,
    credentials: String,
}

impl Link {
    /// `None` if `text` is not written like an address.
    pub(crate) fn parse(text: &str) -> Result<Option<Self>> {
        let Some((scheme, rest)) = text.split_once("://") else { return Ok(Self::scp_style(text)) };
        let scheme = scheme.to_ascii_lowercase();
        ensure!(SCHEMES.contains(&scheme.as_str()), "a git URL must start with one of: {}", SCHEMES.join(", "));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (credentials, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let has_port_or_none = host.ends_with(']')
            || host.rsplit_once(':').is_none_or(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
        ensure!(has_port_or_none, "the URL's port is not a number; in a password, write `/` as %2F");
        ensure!(!authority.starts_with('-') && !host.starts_with('-'), "a host's name cannot start with `-`");

        let path = if scheme.starts_with("http") { path.split(['?', '#']).next().unwrap_or(path) } else { path };
        let is_github = ["github.com", "www.github.com"].iter().any(|name| host.eq_ignore_ascii_case(name));
        let (path, page) = match path.trim_end_matches('/').splitn(5, '/').collect::<Vec<_>>()[..] {
            ["", owner, name, "tree" | "blob" | "commit", page] if is_github => {
                (format!("/{owner}/{name}"), Some(percent_decode_str(page).decode_utf8_lossy().into_owned()))
            }
            _ => (path.trim_end_matches('/').to_owned(), None),
        };
        let (remote, shown) = (format!("{scheme}://{authority}{path}"), format!("{scheme}://{host}{path}"));
        Ok(Some(Self { remote, shown, page, credentials: credentials.to_owned() }))
    }

    /// `user@host:path`. The user is required, so that a mistyped file name is not looked up as a host.
    fn scp_style(text: &str) -> Option<Self> {
        let (login, _) = text.split_once(':')?;
        let (user, host) = login.split_once('@')?;
        let is_name = |name: &str| name.starts_with(char::is_alphanumeric) && !name.contains(['/', '\\', ' ']);
        let link = || Self { remote: text.to_owned(), shown: text.to_owned(), page: None, credentials: String::new() };
        (is_name(user) && is_name(host)).then(link)
    }

    pub(super) fn repository_name(&self) -> &str {
        let address = self.shown.trim_end_matches(".git").trim_end_matches('/');
        address.rsplit(['/', ':']).next().unwrap_or(address)
    }

    /// What git or the server said, without credentials or control characters.
    pub(super) fn censor(&self, message: &str) -> String {
        let decoded = percent_decode_str(&self.credentials).decode_utf8_lossy();
        let secrets = self.credentials.split(':').chain(decoded.split(':')).filter(|it| !matches!(*it, "" | "git"));
        let message = secrets.fold(message.trim().to_owned(), |message, secret| message.replace(secret, "***"));
        message.replace(char::is_control, " ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(text: &str) -> Link {
        Link::parse(text).unwrap().unwrap()
    }

    #[test]
    fn paths_and_options_are_not_addresses() {
        for text in ["skills/pdf", r"C:\skills", "ext::true", "-u@example.com:x", "git@-example.com:x", "a/b@c:d"] {
            assert!(Link::parse(text).unwrap().is_none(), "{text}");
        }
        assert_eq!(link("git@example.com:team/tools.git").repository_name(), "tools");
    }

    #[test]
    fn credentials_reach_git_and_nothing_else() {
        let link = link("https://someone:open%21sesame@example.com/tools.git?tab=readme");
        assert_eq!(link.remote, "https://someone:open%21sesame@example.com/tools.git");
        assert_eq!(link.shown, "https://example.com/tools.git");
        assert_eq!(link.censor("no someone with open!sesame\n"), "no *** with ***");
        assert!(Link::parse("https://someone:open/sesame@example.com/tools").is_err());
    }
}
