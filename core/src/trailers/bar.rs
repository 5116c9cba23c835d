//! What a `Commitment` needs in order to bind.

use super::message::Message;
use super::{Key, Kind};
use crate::git::{ObjectId, Repo};
use crate::{RepoPath, Result, Scope};

/// The scope that a trailer's entries stand for. Entries that are no valid glob are left out.
fn scope_of<'a>(entries: impl Iterator<Item = &'a str>) -> Scope {
    let pattern = |entry: &str| {
        let entry = entry.replace('\\', "/");
        match entry.strip_prefix('/') {
            Some("") => ".".to_owned(),
            Some(anchored) => anchored.to_owned(),
            None if entry == "*" => ".".to_owned(),
            None if entry.starts_with("*.") && !entry.contains('/') => format!("**/{entry}"),
            None => entry,
        }
    };
    let sound = entries.filter(|entry| Scope::fault_in(entry).is_none()).take(Scope::MAX_ENTRIES);
    let (unwanted, wanted): (Vec<_>, Vec<_>) = sound.partition(|entry| entry.starts_with('!'));
    Scope::new(wanted.into_iter().map(pattern))
        .excluding(unwanted.into_iter().map(|entry| pattern(&entry[1..])))
}

impl Message {
    /// The type of the record that it opens.
    pub fn kind(&self) -> Option<Kind> {
        match self.opener()?.0 {
            Key::Hypothesis => Some(Kind::Hypothesis),
            Key::Decision => Some(Kind::Decision),
            _ => Kind::named(self.values(Key::Type).next()?),
        }
    }

    pub fn scope(&self) -> Scope {
        scope_of(self.paths(Key::Scope))
    }
}

/// Why the record that `message` opens is only a note, if it is. `changed` lists the commit's own
/// paths, and is called only where the bar asks for them.
pub(crate) fn shortfall(
    repo: &Repo,
    message: &Message,
    parents: &[ObjectId],
    changed: impl FnOnce() -> Result<Vec<RepoPath>>,
) -> Result<Option<String>> {
    if !matches!(message.opener(), Some((Key::Commitment, _))) {
        return Ok(None);
    }
    let Some(kind) = message.kind() else {
        let kinds = Kind::NAMES.join(", ");
        return Ok(Some(match message.values(Key::Type).next() {
            Some(unknown) => format!("its Type, \"{unknown}\", is none of {kinds}"),
            None => format!("it has no Type (one of {kinds})"),
        }));
    };
    let is_rule = matches!(kind, Kind::Decision | Kind::Constraint);
    let is_testable = message.has(Key::Predicts) || message.has(Key::InvalidatedBy);
    let lacks = [
        (kind == Kind::Hypothesis && !is_testable, "Predicts or Invalidated-By"),
        ((is_rule || kind == Kind::Assumption) && message.scope().is_empty(), "Scope"),
        (is_rule && !message.has(Key::Caused), "Caused"),
    ];
    let lacking: Vec<_> =
        lacks.into_iter().filter_map(|(is_lacking, key)| is_lacking.then_some(key)).collect();
    if !lacking.is_empty() {
        return Ok(Some(format!("type {kind} needs {}", lacking.join(" and "))));
    }
    if is_rule { missed_overlap(repo, message, parents, &changed()?) } else { Ok(None) }
}

fn missed_overlap(
    repo: &Repo,
    message: &Message,
    parents: &[ObjectId],
    changed: &[RepoPath],
) -> Result<Option<String>> {
    let mut caused = scope_of(message.paths(Key::Caused));
    caused.resolve_brackets(|folder| changed.iter().any(|path| path.is_within(folder.as_str())));
    if changed.iter().any(|path| caused.covers(path)) {
        return Ok(None);
    }
    let mut reason = "Caused names nothing that the commit changes".to_owned();
    let is_hash = |entry: &&str| entry.len() >= 7 && entry.bytes().all(|b| b.is_ascii_hexdigit());
    for hash in message.paths(Key::Caused).filter(is_hash) {
        let Some(named) = ancestor_named(repo, hash, parents)? else {
            reason = format!("Caused names {hash}, which is not in this history (rebased away?)");
            continue;
        };
        let theirs = repo.changed(repo.raw_commit(named)?.parents.first().copied(), named)?;
        if changed.iter().any(|path| theirs.binary_search(path).is_ok()) {
            return Ok(None);
        }
    }
    Ok(Some(reason))
}

/// Only an ancestor counts. Any other commit is in some clones and not in others, and they would
/// disagree on what binds.
fn ancestor_named(repo: &Repo, hash: &str, parents: &[ObjectId]) -> Result<Option<ObjectId>> {
    let Some(named) = repo.commit_abbreviated(hash) else { return Ok(None) };
    for &parent in parents {
        if repo.merge_base(named, parent)? == Some(named) {
            return Ok(Some(named));
        }
    }
    Ok(None)
}
