//! Lines that a decision forbids, and that the agent is about to write or has written.
//!
//! What a file held before the agent's turn is not the agent's doing, so the matches that each
//! file started with are noted until the turn ends.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::context::HookContext;
use super::memory::Key;
use super::rewrites::Rewrites;
use super::{SideEffects, ToolCall};
use crate::cache::{CacheKind, digest};
use crate::git::ObjectId;
use crate::staleness::{Departed, Hit, PathStatus, Rule, Rules, risen};
use crate::{Decision, DecisionId, RepoPath, Result};

const COMMITTED: CacheKind = CacheKind { name: "committed", slots: 64 };

/// New matches of one decision in one file.
pub(super) struct Breach {
    pub decision: Decision,
    pub path: RepoPath,
    /// Each with its number, where that is known. Never empty.
    pub lines: Vec<(Option<usize>, String)>,
    pub has_waiver: bool,
    pub key: Key,
}

/// What a call that is about to run does under the rules of its files.
#[derive(Default)]
pub(super) struct Foreseen {
    pub breaches: Vec<Breach>,
    notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
enum Note {
    /// The matches of a file before a change. The first of a turn counts.
    Held(RepoPath, DecisionId, Vec<Hit>),
    /// Those after the call with this fingerprint, which was put to the user.
    Asked(u64, RepoPath, DecisionId, Vec<Hit>),
    Ran(u64),
    /// The turn's first script starts at this commit and time.
    Script(Option<ObjectId>, Timestamp),
    /// A revision that is squashed in. Once that is committed, git keeps no trace of it.
    Squash(String),
}

/// The words of `command` that may name what it squashes into the work tree.
fn squashed_by(command: &[String]) -> Vec<String> {
    let is_squash = command.first().is_some_and(|program| program == "git")
        && command.iter().any(|word| word == "--squash");
    let mut words = command.iter().skip_while(|word| *word != "merge" && *word != "pull");
    match words.next().filter(|_| is_squash).map(String::as_str) {
        Some("merge") => words.filter(|word| !word.starts_with('-')).cloned().collect(),
        Some(_) => vec!["FETCH_HEAD".to_owned()],
        None => Vec::new(),
    }
}

/// A waiver is for a person to give, so here it counts as a match of its own.
fn gained(before: &[Hit], after: &[Hit]) -> Vec<Hit> {
    let lines = risen(before, after, |_| true);
    if lines.is_empty() { risen(before, after, |hit| hit.is_waived) } else { lines }
}

impl HookContext<'_> {
    /// `statuses` are those of `writes`, or of a sample of very many.
    pub(super) fn foresee(
        &self,
        call: &ToolCall,
        writes: &[RepoPath],
        statuses: &[(RepoPath, PathStatus)],
        rewrites: &Rewrites<'_>,
    ) -> Result<Foreseen> {
        let all = (writes.len() > statuses.len()).then(|| Rules::of(self.checkout)).transpose()?;
        let mut foreseen = Foreseen::default();
        for (index, path) in writes.iter().enumerate() {
            let rules: Vec<&Rule> = match &all {
                Some(all) => all.covering(path).map(|(_, rule)| rule).collect(),
                None => statuses[index].1.rules.iter().collect(),
            };
            if rules.is_empty() {
                continue;
            }
            let rewrite = rewrites.of(path);
            for rule in rules {
                let (id, before) = (
                    &rule.decision.id,
                    rule.hits(path, &rewrite.before, Some(self.checkout.cache())),
                );
                if let Some(text) = &rewrite.after
                    && let after = rule.hits(path, text, Some(self.checkout.cache()))
                    && let Some(mut breach) =
                        self.breach("before", rule, path, text, &gained(&before, &after))?
                {
                    breach
                        .lines
                        .iter_mut()
                        .filter(|_| rewrite.is_rough)
                        .for_each(|line| line.0 = None);
                    foreseen.breaches.push(breach);
                    foreseen.notes.push(Note::Asked(
                        call.fingerprint,
                        path.clone(),
                        id.clone(),
                        after,
                    ));
                }
                // A new file that the call does not spell out may turn out to be a moved one.
                if rewrite.after.is_some() || !rewrite.before.is_empty() {
                    foreseen.notes.push(Note::Held(path.clone(), id.clone(), before));
                }
            }
        }
        self.leave_out_ignored(&mut foreseen.breaches);
        Ok(foreseen)
    }

    /// No flag or gate ever sees a file that git ignores.
    fn leave_out_ignored(&self, breaches: &mut Vec<Breach>) {
        let (repo, tip) = (self.checkout.repo(), self.checkout.tip());
        let mut new: Vec<_> = breaches.iter().map(|breach| &breach.path).collect();
        // Opening git's packs would take much of a refusal's time.
        let has = |tip, path: &RepoPath| {
            let slot = self.checkout.cache().slot(COMMITTED, path, &tip);
            slot.memoise(|| repo.file_id(tip, path).map(|id| id.is_some())).unwrap_or(true)
        };
        new.retain(|path| !tip.is_some_and(|tip| has(tip, path)));
        let ignored: HashSet<_> = repo.ignored(&new).into_iter().collect();
        breaches.retain(|breach| !ignored.contains(&breach.path));
    }

    fn breach(
        &self,
        stage: &str,
        rule: &Rule,
        path: &RepoPath,
        text: &str,
        hits: &[Hit],
    ) -> Result<Option<Breach>> {
        if hits.is_empty() || self.checkout.would_be_record(path, text) {
            return Ok(None);
        }
        let (source, id) = (rule.decision.source, &rule.decision.id);
        let fingerprints: Vec<_> = hits.iter().map(|hit| hit.fingerprint).collect();
        let is_hit =
            |(line, _): &(usize, &str)| hits.binary_search_by_key(line, |hit| hit.line).is_ok();
        let lines = (1..).zip(text.lines()).filter(is_hit);
        Ok(self.checkout.readable_decision_set()?.get(source, id).map(|decision| Breach {
            decision: decision.clone(),
            path: path.clone(),
            lines: lines.map(|(line, text)| (Some(line), text.trim().to_owned())).collect(),
            has_waiver: hits.iter().any(|hit| hit.is_waived),
            key: format!("forbidden {stage} {:x}", digest(&(source, id, path, fingerprints))),
        }))
    }

    /// Notes what the files hold before `call`, which has not been refused.
    pub(super) fn note_matches(&self, call: &ToolCall, foreseen: Foreseen, is_asked: bool) {
        let mut notes = foreseen.notes;
        notes.retain(|note| is_asked || !matches!(note, Note::Asked(..)));
        if call.action.side_effects != SideEffects::None {
            self.or_noted(self.note_script(&mut notes));
            let squashed = call.action.commands.iter().flat_map(|command| squashed_by(command));
            notes.extend(squashed.map(Note::Squash));
        }
        if !notes.is_empty() {
            self.work_tree_entry("matches").append(&notes);
        }
    }

    /// Before a turn's first script, that includes every file with uncommitted changes.
    fn note_script(&self, notes: &mut Vec<Note>) -> Result<()> {
        if self.checkout.has_patterns()?
            && !self.noted_matches().iter().any(|note| matches!(note, Note::Script(..)))
        {
            notes.push(Note::Script(self.checkout.tip(), self.now));
            let rules = Rules::of(self.checkout)?;
            for path in self.checkout.repo().uncommitted(&rules.roots())? {
                let text = std::cell::LazyCell::new(|| {
                    self.checkout.working_text(&path).unwrap_or_default()
                });
                notes.extend(rules.covering(&path).map(|(_, rule)| {
                    Note::Held(
                        path.clone(),
                        rule.decision.id.clone(),
                        rule.hits(&path, &text, Some(self.checkout.cache())),
                    )
                }));
            }
        }
        Ok(())
    }

    fn noted_matches(&self) -> Vec<Note> {
        self.work_tree_entry("matches").read()
    }

    pub(super) fn forget_matches(&self) {
        self.work_tree_entry("matches").clear();
    }

    /// The breaches that `call` has left in `written`, where they could not be foreseen.
    pub(super) fn breaches_after(
        &self,
        call: &ToolCall,
        written: &[RepoPath],
        statuses: &[(RepoPath, PathStatus)],
    ) -> Result<Vec<Breach>> {
        if written.len() == statuses.len() && statuses.iter().all(|(_, one)| one.rules.is_empty()) {
            return Ok(Vec::new());
        }
        self.work_tree_entry("matches").append(&[Note::Ran(call.fingerprint)]);
        if call.action.commands.is_empty() && !call.action.edits.is_empty() {
            return Ok(Vec::new());
        }
        self.breaches_in("after", written)
    }

    /// What `changed` have gained in this turn, without the user's approval.
    pub(super) fn breaches_in(&self, stage: &str, changed: &[RepoPath]) -> Result<Vec<Breach>> {
        if changed.is_empty() || !self.checkout.has_patterns()? {
            return Ok(Vec::new());
        }
        let (rules, notes) = (Rules::of(self.checkout)?, self.noted_matches());
        let (mut held, mut ran, mut script) = (HashMap::new(), HashSet::new(), None);
        ran.extend(
            notes
                .iter()
                .filter_map(|note| if let Note::Ran(call) = note { Some(*call) } else { None }),
        );
        for note in &notes {
            match note {
                Note::Held(path, id, hits) => _ = held.entry((path, id)).or_insert(hits),
                Note::Asked(call, path, id, hits) if ran.contains(call) => {
                    _ = held.insert((path, id), hits);
                }
                Note::Script(commit, at) => script = script.or(Some((*commit, *at))),
                Note::Asked(..) | Note::Ran(_) | Note::Squash(_) => {}
            }
        }
        let start = script.map_or(self.checkout.tip(), |(commit, _)| commit);
        let brought = std::cell::LazyCell::new(|| {
            let squashed = notes.iter().filter_map(|note| match note {
                Note::Squash(revision) => self.checkout.repo().resolve(revision).ok(),
                _ => None,
            });
            let merged = script.map(|(_, at)| self.brought_in(start, at)).unwrap_or_default();
            merged.into_iter().chain(squashed).collect::<HashSet<_>>()
        });
        let (mut breaches, mut departed) = (Vec::new(), None);
        for path in changed.iter().filter(|path| rules.covering(path).next().is_some()) {
            let Some(text) = self.checkout.working_text(path) else { continue };
            let mut earlier = None;
            for (number, rule) in rules.covering(path) {
                let (id, hits) =
                    (&rule.decision.id, rule.hits(path, &text, Some(self.checkout.cache())));
                let mut before = match held.get(&(path, id)) {
                    Some(&before) => before.clone(),
                    None if hits.is_empty() => Vec::new(),
                    None => {
                        let earlier = earlier.get_or_insert_with(|| {
                            let committed = self.checkout.text_at(start?, path);
                            committed.or_else(|| {
                                departed
                                    .get_or_insert_with(|| self.departed(start))
                                    .origin_of(path, &text)
                            })
                        });
                        rule.hits(
                            path,
                            earlier.as_deref().unwrap_or_default(),
                            Some(self.checkout.cache()),
                        )
                    }
                };
                if gained(&before, &hits).is_empty() {
                    continue;
                }
                for &commit in brought.iter() {
                    let [old, new] = [start, Some(commit)].map(|commit| {
                        let text = commit.and_then(|commit| self.checkout.text_at(commit, path));
                        text.unwrap_or_default()
                    });
                    before.extend(rule.hits_beyond(path, &old, &new));
                }
                let unaccepted = rules.unaccepted(number, path, &hits);
                let mut new = gained(&before, &hits);
                new.retain(|hit| unaccepted.iter().any(|one| one.fingerprint == hit.fingerprint));
                breaches.extend(self.breach(stage, rule, path, &text, &new)?);
            }
        }
        self.leave_out_ignored(&mut breaches);
        Ok(breaches)
    }

    /// The commits of others that git has merged or checked out since it was at `start`.
    fn brought_in(&self, start: Option<ObjectId>, since: Timestamp) -> Vec<ObjectId> {
        let (repo, mut base) = (self.checkout.repo(), self.checkout.tip());
        let user = repo.user().map(|user| user.name);
        while let Some(commit) = base.filter(|_| base != start).and_then(|id| repo.commit(id).ok())
            && commit.parents.len() < 2
            && commit.authored.as_second() >= since.as_second()
            && user.as_ref().is_none_or(|user| *user == commit.author)
        {
            base = commit.parents.first().copied();
        }
        base.filter(|_| base != start).into_iter().chain(repo.incoming()).collect()
    }

    /// The files of the commit `start` that the work tree has lost.
    fn departed(&self, start: Option<ObjectId>) -> Departed {
        let (repo, mut departed) = (self.checkout.repo(), Departed::default());
        let committed = self.checkout.tip().map(|tip| repo.changed(start, tip));
        let changed = [committed, Some(repo.uncommitted(&[RepoPath::default()]))];
        for path in changed.into_iter().flatten().flatten().flatten() {
            if !repo.root().join(path.as_str()).exists()
                && let Some(text) = start.and_then(|start| self.checkout.text_at(start, &path))
            {
                departed.add(path, text);
            }
        }
        departed
    }
}
