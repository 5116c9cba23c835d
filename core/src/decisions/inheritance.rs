//! A successor with no scope governs what the records that it replaces did.

use std::collections::BTreeSet;

use super::DecisionSet;
use crate::{Decision, RepoPath, Scope, Status};

/// Copies of one scope down a long line must not outgrow the files that state them.
const MAX_INHERITED_ENTRIES: usize = 10 * Scope::MAX_ENTRIES;

impl Decision {
    /// The key among the details that names the records whose scope this one has inherited.
    pub const SCOPE_FROM: &str = "scopeFrom";
}

pub(super) fn inherit_scopes(set: &mut DecisionSet) {
    let is_heir = |one: &Decision| {
        one.source.format().inherits_scopes()
            && one.scope.is_empty()
            && !one.supersedes.is_empty()
            && (one.status.has_bound() || one.status == Status::Proposed)
    };
    let mut waiting: BTreeSet<_> =
        (0..set.decisions.len()).filter(|at| is_heir(&set.decisions[*at])).collect();
    let mut room = MAX_INHERITED_ENTRIES;
    while let Some(first) = waiting.pop_first() {
        // An heir's own predecessors come first.
        let mut line = vec![first];
        while let Some(&position) = line.last() {
            let heir = &set.decisions[position];
            let mut older = heir.supersedes.iter().filter_map(|id| set.position(heir.source, id));
            if let Some(older) = older.find(|older| waiting.remove(older)) {
                line.push(older);
                continue;
            }
            line.pop();
            let givers: Vec<_> =
                set.replaced_by(heir).filter(|one| !one.scope.is_empty()).collect();
            let size = givers.iter().map(|one| one.scope.patterns().count()).sum::<usize>();
            if size > 0 && size <= room.min(Scope::MAX_ENTRIES) {
                room -= size;
                let ids = givers.iter().map(|one| one.id.as_str()).collect::<Vec<_>>().join(", ");
                let scope = united(&givers);
                set.decisions[position].scope = scope;
                set.decisions[position].details.insert(Decision::SCOPE_FROM.into(), ids);
            }
        }
    }
}

/// What one of them leaves out stays out, unless another governs it.
fn united(decisions: &[&Decision]) -> Scope {
    let scopes = || decisions.iter().map(|one| &one.scope);
    if let [only] = decisions {
        return only.scope.clone();
    }
    let is_governed = |path: &str| scopes().any(|scope| scope.covers(&RepoPath::new(path)));
    let entries = scopes()
        .flat_map(Scope::shown)
        .filter(|entry| !entry.strip_prefix('!').is_some_and(is_governed));
    Scope::new(entries.collect::<BTreeSet<_>>())
}
