//! The engine's rules, in process, on real repositories.

#![expect(clippy::unwrap_used, reason = "a test stops at the first surprise")]

mod dates;
mod flags;
mod guard;
mod notices;
mod patterns;
mod recording;
mod search;
mod support;
mod symbols;
mod trailers;
