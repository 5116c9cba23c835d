//! The conformance suite, run through `forewarn conformance` as any shim's author would run it.

#![expect(clippy::unwrap_used, reason = "test helpers")]

#[path = "../tests/support/mod.rs"]
mod support;

mod tests;
