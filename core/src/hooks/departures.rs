//! Moves that take files out of a decision's scope.

use std::path::Path;

use super::context::HookContext;
use super::{Change, ToolCall};
use crate::advice::Advice;
use crate::text::{clipped, printable, shell_word};
use crate::{RepoPath, Status};

impl HookContext<'_> {
    /// Names the first file that `call` moves out of a scope.
    pub(super) fn departure(&self, call: &ToolCall) -> Option<Advice> {
        let place = |path: &Path| self.checkout.path(&self.event.folder().join(path)).ok();
        call.action.edits.iter().find_map(|edit| {
            let Change::MoveFrom(from) = &edit.change else { return None };
            let (from, to) = (place(from)?, place(&edit.path)?);
            let decision_set = self.or_noted(self.checkout.readable_decision_set())?;
            let files = self.checkout.repo().files(self.checkout.tip()?, &from);
            self.or_noted(files)?.into_iter().find_map(|old| {
                let new = RepoPath::new(format!("{to}{}", &old.as_str()[from.as_str().len()..]));
                let mut left = decision_set.covering(&old, Status::Active).into_iter();
                let left = left.find(|one| self.concerns(one) && !one.scope.covers(&new))?;
                let [old, new, id] = [old.as_str(), new.as_str(), left.id.as_str()]
                    .map(|word| shell_word(&printable(&clipped(word, 300))).into_owned());
                let text = format!(
                    "Moved to {new}, {old} leaves the scope of {id}. If the rule still holds there, \
                     run `forewarn lint --fix` once the move is staged, and tell the user."
                );
                Some(Advice::once(&format!("departure {old} {id}"), text))
            })
        })
    }
}
