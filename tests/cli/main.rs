//! The binaries, run as users run them, on real repositories.

#![expect(clippy::unwrap_used, reason = "a test stops at the first surprise")]

#[path = "../support/mod.rs"]
mod support;

mod adr;
mod drift_and_journal;
mod faults;
mod flags;
mod forge;
mod hooks;
mod ledger;
mod mcp;
mod memory;
mod project;
mod review;
mod setup;
mod trailers;
