//! What an agent is told, and when.

mod edits;
mod session;
