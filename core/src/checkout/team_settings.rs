//! Whose settings a checkout goes by.

use super::Checkout;
use crate::cache::CacheKind;
use crate::decisions::TreeSource;
use crate::format::Tree;
use crate::settings::{self, Settings};
use crate::{RepoPath, ledger};

const COMMITTED: CacheKind = CacheKind { name: "settings", slots: 8 };

impl Checkout {
    /// A branch that is older than the ledger gets the folder with its first decision, and no
    /// settings with it.
    pub(super) fn lacks_the_teams_settings(&self) -> bool {
        let is_on_default =
            self.default_branch.as_ref().map(|one| &one.name) == self.branch.as_ref();
        self.settings.is_none()
            || !(is_on_default || self.tree().exists(&RepoPath::new(settings::PATH)))
    }

    /// The settings of the first of `places` that has opted in.
    pub(super) fn settings_in(
        &self,
        places: impl IntoIterator<Item = TreeSource>,
    ) -> Option<Settings> {
        let bytes = places.into_iter().find_map(|place| self.settings_file(&place))?;
        let parsed = if bytes.is_empty() { None } else { Settings::parse(&bytes).ok() };
        Some(parsed.unwrap_or_default())
    }

    /// `None` if `place` has not opted in, and empty if it has no settings.
    fn settings_file(&self, place: &TreeSource) -> Option<Vec<u8>> {
        let read = || {
            let tree = place.open(&self.repo);
            if !tree.exists(&RepoPath::new(ledger::FOLDER)) {
                return Ok(None);
            }
            Ok(Some(tree.read(&RepoPath::new(settings::PATH))?.unwrap_or_default()))
        };
        // The memo spares a warm hook opening a pack. Where nobody has opted in, none is written.
        let file = match place.commit().filter(|_| self.is_opted_in()) {
            Some(commit) => self.cache.slot(COMMITTED, &commit, &()).memoise(read),
            None => read(),
        };
        file.unwrap_or(Some(Vec::new()))
    }
}
