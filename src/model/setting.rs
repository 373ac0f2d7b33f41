//! Settings that change how much an agent may do without being a permission rule.

use crate::syntax::{Span, Text};

#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub(crate) setting: Setting,
    pub(crate) at: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Setting {
    Mode(Mode),
    /// A variable given to the harness and everything that it starts.
    Env(Text, Text),
}

/// How much is approved without asking, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    /// Reads and plans only.
    Plan,
    /// Refuses whatever would prompt.
    DontAsk,
    Default,
    AcceptEdits,
    /// A model decides.
    Auto,
    /// Nothing prompts.
    Bypass,
}
