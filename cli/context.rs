//! What every command is given.

use std::path::{Path, PathBuf};

use forewarn_core::{Checkout, Environment, RepoPath, View, files};
use forewarn_shims::HOSTS;

use crate::failure::Failure;
use crate::ui::Ui;

pub struct Context {
    pub environment: Environment,
    pub ui: Ui,
}

impl Context {
    pub fn new(environment: Environment, ui: Ui) -> Self {
        Self { environment: with_what_hosts_say(environment), ui }
    }

    /// The checkout around the current directory.
    pub fn checkout(&self) -> Result<Checkout, Failure> {
        self.checkout_viewed(View::COMMAND)
    }

    /// The same with its records read, which the first time takes a walk through all of history.
    pub fn checkout_with_records(&self) -> Result<Checkout, Failure> {
        let checkout = self.checkout()?;
        self.ui.while_busy("Reading the records", || checkout.readable_decision_set())?;
        Ok(checkout)
    }

    /// The full path of a file that the user has named. A link that came with the clone must not
    /// lead out of it, nor to the private ledger.
    pub fn named_file(&self, typed: &Path) -> Result<PathBuf, Failure> {
        let file = self.environment.cwd.join(typed);
        let Ok(checkout) = self.checkout() else { return Ok(file) };
        for link in file.ancestors().filter(|step| step.is_symlink()) {
            let (Some(folder), Some(name)) = (link.parent(), link.file_name()) else { continue };
            if let Ok(below) = files::real_path(folder).join(name).strip_prefix(checkout.root()) {
                checkout.file(&RepoPath::new(below.to_string_lossy()))?;
            }
        }
        Ok(file)
    }

    pub fn checkout_viewed(&self, view: View) -> Result<Checkout, Failure> {
        Ok(Checkout::discover(&self.environment.cwd, &self.environment, view)?)
    }
}

/// The engine knows no host, so each host's own variables become its options.
fn with_what_hosts_say(mut environment: Environment) -> Environment {
    for host in HOSTS.iter().rev().map(|host| host.spec()) {
        let is_marked = host.shell_marks.iter().any(|name| environment.var(name).is_some());
        let session =
            host.session_variable.and_then(|name| environment.var(name)).map(str::to_owned);
        let options = &mut environment.options;
        options.is_agent |= is_marked;
        options.session = options.session.take().or(session);
    }
    environment
}

/// The paths that a person typed, from the repository root.
pub fn repo_paths(
    checkout: &Checkout,
    typed: &[impl AsRef<Path>],
) -> Result<Vec<RepoPath>, Failure> {
    typed.iter().map(|path| Ok(checkout.path(path.as_ref())?)).collect()
}
