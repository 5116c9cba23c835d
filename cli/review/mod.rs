//! Flags and findings where people review them: on a pull request, and one by one on a terminal.

pub mod annotations;
mod arguments;
mod editor;
mod excerpt;
mod findings;
mod remarks;
mod stale;
mod walk;
mod written;

pub use arguments::{path_argument, path_arguments};
pub use findings::{Worded, findings, govern_no_file, governing_nothing};
pub use remarks::{Remarks, branches_hit_by, render_branches};
pub use stale::{Stale, untrack_command};
pub use walk::Walk;
