//! The forewarn engine: which decisions govern a path, and which files predate a reversal.
//!
//! It knows no agent host and prints nothing. Open a [`Checkout`], and then:
//!
//! | to | use |
//! | --- | --- |
//! | list decisions | [`Checkout::decision_set`] |
//! | ask about one path, or for all flags | [`Checkout::path_status`], [`Checkout::stale`] |
//! | write to the ledger | [`ops`] |
//! | read another format | [`mod@format`] |
//! | answer an agent's hook | [`hooks::respond`] |
//!
//! ```
//! use forewarn_core::ops::{self, Draft};
//! use forewarn_core::staleness::Verdict;
//! use forewarn_core::{Checkout, Environment, RepoPath, Scope, View};
//!
//! # let folder = tempfile::tempdir()?;
//! # let repository = folder.path();
//! # std::fs::write(repository.join("login.ts"), "login(jwt)")?;
//! # let path = Environment::of_process().var("PATH").unwrap_or_default().to_owned();
//! # let bare = Environment::empty(repository).with("PATH", path);
//! # for args in ["init -q", "add .", "-c user.name=A -c user.email=a@example.com commit -qm Start"] {
//! #     assert!(bare.command("git").args(args.split(' ')).status()?.success());
//! # }
//! let checkout = Checkout::discover(repository, &Environment::of_process(), View::COMMAND)?;
//! let draft = |text: &str| Draft { text: Some(text.into()), ..Draft::default() };
//!
//! let scope = Scope::new(["login.ts"]);
//! let jwt = ops::decide(&checkout, &Draft { scope, ..draft("Sessions use JWT") })?;
//! let reversal = Draft { supersedes: vec![jwt], ..draft("Sessions use cookies") };
//! ops::decide(&checkout.reopen()?, &reversal)?;
//!
//! let path_status = checkout.reopen()?.path_status(&RepoPath::new("login.ts"))?;
//! assert_eq!(path_status.governing[0].text, "Sessions use cookies");
//! assert_eq!(path_status.reversed[0].verdict, Verdict::Flagged);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

pub mod activity;
pub mod advice;
pub mod analysis;
mod cache;
mod checkout;
pub mod dates;
mod decisions;
mod environment;
mod error;
pub mod files;
pub mod format;
pub mod git;
pub mod hooks;
pub mod ledger;
mod model;
pub mod ops;
pub mod settings;
pub mod staleness;
mod symbols;
pub mod text;
pub mod trailers;
pub mod yaml;

pub use cache::digest;
pub use checkout::{Checkout, Sources, View};
pub use decisions::DecisionSet;
pub use environment::Environment;
pub use error::{Error, Result};
pub use model::*;
pub use symbols::Place;
