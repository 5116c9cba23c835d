//! Bringing teammates' decisions to a checkout that has not pulled.

use crate::Checkout;
use crate::git::fetch::{FetchOutcome, Fetches, LastFetch};

impl Checkout {
    /// Starts a detached fetch, unless one runs or was started in the last 30 seconds.
    pub fn fetch_in_background(&self) {
        self.fetches().start_if_due();
    }

    /// Fetches now and waits at most five seconds; [`reopen`](Self::reopen) to see the result.
    /// `None` if fetching is turned off, there is no remote, or the repository is read-only.
    pub fn fetch_and_wait(&self) -> Option<FetchOutcome> {
        self.fetches().start_and_wait()
    }

    /// The newest fetch, if there has been one.
    pub fn last_fetch(&self) -> Option<LastFetch> {
        self.fetches().last()
    }

    fn fetches(&self) -> Fetches<'_> {
        Fetches {
            repo: self.repo(),
            branch: self.default_branch(),
            state_folder: self.state_folder(),
        }
    }
}
