//! What an agent is told, and when.

mod batches;
mod edits;
mod session;
