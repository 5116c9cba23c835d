//! The translation between each agent host's hooks and the engine.
//!
//! A host implements [`Host`]. Reading standard input, asking the engine and surviving failure
//! are written once, in [`serve`].

mod call;
mod claude_protocol;
mod consent;
mod declaration;
pub mod hosts;
mod json;
pub mod patch;
mod record;
mod reply;
mod serve;
pub mod shell;
mod stdin;

use forewarn_core::notices::{Event, Response};

pub use call::{Call, DecodeError, Tool};
pub use consent::{Consent, Holder, HookEntry, Installation, Surroundings};
pub use declaration::{Declaration, Dialect, Evidence, HookFile, Mcp, RulesFile, command_at};
pub use hosts::HOSTS;
pub use json::Json;
pub use reply::Reply;
pub use serve::serve;

/// An agent host. It only translates.
pub trait Host: Sync {
    /// What it says of itself.
    fn declaration(&self) -> &'static Declaration;

    /// Returns `None` for a call that forewarn has no interest in.
    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError>;

    /// Spells a response. It must never approve a call.
    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply;

    /// The reply that changes nothing, for when there is no payload to go by.
    fn silence(&self) -> Reply {
        Reply::default()
    }
}
