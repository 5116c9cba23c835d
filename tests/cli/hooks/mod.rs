//! What an agent is told, through the real shims. Each host's exact replies are in `conformance`.

pub mod agent;
mod bad_input;
mod batches;
mod clones;
mod deadlines;
mod edits;
mod fetch;
mod hosts;
mod neutral;
mod places;
mod rule_files;
mod session;
mod shell;
