//! What a shim hands back to its host.

use std::time::Duration;

use serde_json::Value;

/// The output of one hook call. The default is no output and exit status 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
    /// How long to stay alive afterwards, for a host that loses the output of a quick hook.
    pub linger: Duration,
}

impl Reply {
    /// One line of JSON on standard output.
    pub fn json(value: &Value) -> Self {
        Self { stdout: format!("{value}\n"), ..Self::default() }
    }
}
