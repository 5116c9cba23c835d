//! The forewarn engine: which decisions govern a path, and which files predate a reversal.
//!
//! It knows no agent host and prints nothing. Open a [`Checkout`], and then:
//!
//! | to | use |
//! | --- | --- |
//! | list decisions | [`Checkout::book`] |
//! | ask about one path, or for all flags | [`Checkout::ruling`], [`Checkout::stale`] |
//! | write to the ledger | [`recording`] |
//! | answer an agent's hook | [`notices::respond`] |
//!
//! ```
//! use forewarn_core::recording::{self, Draft};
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
//! let jwt = recording::decide(&checkout, &Draft { scope, ..draft("Sessions use JWT") })?;
//! let reversal = Draft { supersedes: vec![jwt], ..draft("Sessions use cookies") };
//! recording::decide(&checkout.reopen()?, &reversal)?;
//!
//! let ruling = checkout.reopen()?.ruling(&RepoPath::new("login.ts"))?;
//! assert_eq!(ruling.governing[0].text, "Sessions use cookies");
//! assert_eq!(ruling.reversed[0].verdict, Verdict::Flagged);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod cache;
mod checkout;
mod decisions;
mod environment;
mod error;
pub mod git;
mod model;
pub mod notices;
pub mod recording;
pub mod settings;
pub mod staleness;

// These serve the `forewarn` binaries, and may change in any release.
#[doc(hidden)]
pub mod activity;
#[doc(hidden)]
pub mod conventions;
#[doc(hidden)]
pub mod files;
#[doc(hidden)]
pub mod health;
#[doc(hidden)]
pub mod sources;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod trail;
mod yaml;

pub use checkout::{Checkout, Sources, View};
pub use decisions::Book;
pub use environment::Environment;
pub use error::{Error, Result};
pub use model::*;
