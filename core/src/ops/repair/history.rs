//! Looking through a ledger's past for the merges that damaged it.

use super::union_merge::Damage;
use crate::cache::CacheKind;
use crate::git::{Commit, ObjectId, Repo};
use crate::ledger::layout::pieces_of;
use crate::ledger::write::END_MARK;
use crate::ops::store::Store;
use crate::{Checkout, RepoPath, Result, text};

const DAMAGE: CacheKind = CacheKind { name: "damage", slots: 8 };

/// How much is wanted of the history.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// Which rows are cut short. This is asked often, so only new commits are read.
    Notice,
    /// How each row was first written, which after a rebase only the reflog knows.
    Restore,
}

/// `working` is the ledger's present text.
pub(super) fn damage(
    checkout: &Checkout,
    store: &Store,
    working: &str,
    purpose: Purpose,
) -> Result<Damage> {
    let is_all_whole = pieces_of(working).iter().all(|row| row.text.contains(END_MARK));
    let Some(tip) = checkout.tip().filter(|_| !is_all_whole) else { return Ok(Damage::default()) };
    let repo = checkout.repo();
    let past = Past { repo, path: RepoPath::new(store.name.replace('\\', "/")), tip };
    let mut damage = match purpose {
        Purpose::Notice if repo.is_shallow() => past.examine(None, &[])?,
        Purpose::Notice => {
            let slot = checkout.cache().slot(DAMAGE, &checkout.root(), &past.path);
            // The commit of an old memo may be gone, and then all is read afresh.
            let is_ancestor = |old| repo.is_ancestor(old, tip).unwrap_or(false);
            match slot.load::<(ObjectId, Damage)>() {
                Some((old, damage)) if old == tip => damage,
                known => {
                    let damage = past.examine(known.filter(|(old, _)| is_ancestor(*old)), &[])?;
                    slot.store(&(tip, &damage));
                    damage
                }
            }
        }
        Purpose::Restore => {
            past.examine(None, &past.commits(&["--reflog", "--no-merges", &format!("^{tip}")])?)?
        }
    };
    let committed = past.version(tip)?;
    if committed.1 != working {
        let inputs = [Ok(committed)].into_iter().chain(repo.incoming().map(|id| past.version(id)));
        damage.examine(working, &inputs.collect::<Result<Vec<_>>>()?);
    }
    Ok(damage)
}

struct Past<'a> {
    repo: &'a Repo,
    path: RepoPath,
    tip: ObjectId,
}

impl Past<'_> {
    /// Adds the commits since an ancestor whose damage is `known`. One of the `abandoned` commits
    /// counts as a parent of the commit that a rebase made of it.
    fn examine(&self, known: Option<(ObjectId, Damage)>, abandoned: &[Commit]) -> Result<Damage> {
        let range = match known {
            Some((old, _)) => format!("{old}..{}", self.tip),
            None => self.tip.to_string(),
        };
        let mut damage = known.map(|(_, damage)| damage).unwrap_or_default();
        for commit in self.commits(&["--full-history", &range])? {
            let is_twin = |other: &&Commit| {
                (other.authored, &other.subject) == (commit.authored, &commit.subject)
            };
            let twins = abandoned.iter().filter(is_twin).map(|twin| twin.id);
            let inputs = commit.parents.iter().copied().chain(twins).map(|id| self.version(id));
            // A shallow clone lacks the parents of its oldest commits.
            let inputs = inputs.filter(|input| input.is_ok() || !self.repo.is_shallow());
            damage.examine(&self.version(commit.id)?.1, &inputs.collect::<Result<Vec<_>>>()?);
        }
        Ok(damage)
    }

    fn version(&self, commit: ObjectId) -> Result<(ObjectId, String)> {
        let bytes = self.repo.read(commit, &self.path)?.unwrap_or_default();
        Ok((commit, text::decode(&bytes).into_owned()))
    }

    /// The commits that `selection` names and that change the ledger.
    fn commits(&self, selection: &[&str]) -> Result<Vec<Commit>> {
        let args = [&["--literal-pathspecs", "rev-list"], selection, &["--", self.path.as_str()]];
        let listed = self.repo.run(args.concat())?;
        let listed = text::decode(&listed);
        listed.lines().filter_map(ObjectId::parse).map(|id| self.repo.commit(id)).collect()
    }
}
