//! The translation between each agent host's hooks and the engine.
//!
//! A host implements [`Host`]. Reading standard input, asking the engine and surviving failure
//! are written once, in [`serve`].

mod call;
mod claude_protocol;
mod host_spec;
pub mod hosts;
mod json;
pub mod neutral;
pub mod patch;
mod record;
mod reply;
mod serve;
pub mod shell;
mod stdin;
mod tools;
mod trust;

use forewarn_core::hooks::{Event, Response};

pub use call::{Call, DecodeError, Tool};
pub use host_spec::{Dialect, Evidence, HookFile, HostSpec, Mcp, RulesFile, command_at};
pub use hosts::HOSTS;
pub use json::Json;
pub use reply::Reply;
pub use serve::{serve, serve_any_host, serve_for_launcher};
pub use trust::{Holder, HookEntry, HostConfigReader, Installation, TrustStatus};

/// An agent host. It only translates.
pub trait Host: Sync {
    /// What it says of itself.
    fn spec(&self) -> &'static HostSpec;

    /// Returns `None` for a call that forewarn has no interest in.
    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError>;

    /// Spells a response. It must never approve a call.
    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply;

    /// The reply that changes nothing, for when there is no payload to go by.
    fn silence(&self) -> Reply {
        Reply::default()
    }

    /// The same, for a payload that cannot be read. Hosts would show the cause to the model.
    fn failure(&self, _cause: &str) -> Reply {
        self.silence()
    }
}
