//! The forewarn engine: which decisions govern a path, and which files predate a reversal.
//!
//! It knows no agent host and prints nothing. [`Checkout`] is the way in.

#![warn(missing_docs)]

mod cache;
mod checkout;
pub mod conventions;
mod decisions;
mod environment;
mod error;
pub mod files;
pub mod git;
pub mod health;
mod model;
pub mod notices;
pub mod recording;
pub mod settings;
pub mod sources;
pub mod staleness;
pub mod text;
pub mod trail;

pub use checkout::{Checkout, Sources, View};
pub use decisions::Book;
pub use environment::Environment;
pub use error::{Error, Result};
pub use model::*;
