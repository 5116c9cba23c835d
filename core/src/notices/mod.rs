//! Choosing what to tell an agent now, and remembering what it was told.

mod event;
mod log;

pub use crate::git::fetch::{FetchOutcome, LastFetch};
pub use event::{Action, Batches, Capabilities, Channel, Event, Moment, Response};
pub use event::{SideEffects, ToolCall};
pub use log::{Fire, HookFailure, HostActivity, Surface};
