//! The translation between each agent host's hooks and the engine.

mod declaration;
pub mod hosts;

pub use declaration::{Declaration, Dialect, Entries, Evidence, HookFile, Mcp, command_at};
pub use hosts::HOSTS;

/// An agent host. It only translates.
pub trait Host: Sync {
    /// What it says of itself.
    fn declaration(&self) -> &'static Declaration;
}
