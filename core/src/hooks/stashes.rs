//! Forbidden lines that come back from a stash.

use super::breaches::Breach;
use super::context::HookContext;
use crate::git::ObjectId;

impl HookContext<'_> {
    /// A stash that is popped leaves no trace, so they are listed beforehand.
    pub(super) fn stashes(&self) -> Vec<ObjectId> {
        if !self.checkout.has_patterns().unwrap_or(false) {
            return Vec::new();
        }
        let listing =
            ["rev-list", "--walk-reflogs", "--ignore-missing", "-n20", "refs/stash", "--"];
        let listing = self.checkout.repo().run(listing).unwrap_or_default();
        String::from_utf8_lossy(&listing).lines().filter_map(ObjectId::parse).collect()
    }

    /// A line that was stashed before the turn is no more the agent's than one that was on disk.
    pub(super) fn not_from_stashes(&self, mut breaches: Vec<Breach>) -> Vec<Breach> {
        if breaches.is_empty() {
            return breaches;
        }
        for stash in self.stashes_before_turn() {
            let parents = self.checkout.repo().commit(stash).map(|commit| commit.parents);
            let parents = parents.unwrap_or_default();
            for breach in &mut breaches {
                let text_at =
                    |commit: Option<&ObjectId>| self.checkout.text_at(*commit?, &breach.path);
                // The third parent holds the files that git did not track.
                let stashed = text_at(Some(&stash)).or_else(|| text_at(parents.get(2)));
                let [old, new] = [text_at(parents.first()), stashed].map(Option::unwrap_or_default);
                breach.lines.retain(|(_, line)| {
                    let count = |text: &str| text.lines().filter(|one| one.trim() == line).count();
                    count(&new) <= count(&old)
                });
            }
        }
        breaches.retain(|breach| !breach.lines.is_empty());
        breaches
    }
}
