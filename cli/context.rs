//! What every command is given.

use std::path::Path;

use forewarn_core::{Checkout, Environment, RepoPath, View};

use crate::failure::Failure;
use crate::ui::Ui;

pub struct Context {
    pub environment: Environment,
    pub ui: Ui,
}

impl Context {
    pub fn new(environment: Environment, ui: Ui) -> Self {
        Self { environment, ui }
    }

    /// The checkout around the current directory.
    pub fn checkout(&self) -> Result<Checkout, Failure> {
        self.checkout_viewed(View::COMMAND)
    }

    pub fn checkout_viewed(&self, view: View) -> Result<Checkout, Failure> {
        Ok(Checkout::discover(&self.environment.cwd, &self.environment, view)?)
    }
}

/// The paths that a person typed, from the repository root.
pub fn repo_paths(
    checkout: &Checkout,
    typed: &[impl AsRef<Path>],
) -> Result<Vec<RepoPath>, Failure> {
    typed.iter().map(|path| Ok(checkout.path(path.as_ref())?)).collect()
}
