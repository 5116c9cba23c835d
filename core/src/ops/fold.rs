//! Moving rows between the ledger and its row files. A row is in its new place before it leaves
//! the old, and a copy does no harm, so this can be cut short anywhere.

use std::collections::{HashMap, HashSet};

use super::RecordError;
use super::store::{Store, unreadable, write_row_files};
use crate::git::ObjectId;
use crate::ledger::layout::{Layout, pieces_of, row_id};
use crate::ledger::{self, edit, row_files};
use crate::{Checkout, Error, Records, RepoPath, Source, text};

/// Moves the rows of every row file to the end of the ledger. Returns the files that are gone.
pub fn fold(checkout: &Checkout) -> Result<Vec<RepoPath>, RecordError> {
    let problems = &checkout.decision_set()?.problems;
    let place = |file: &str| ledger::is_row_file(&RepoPath::new(file));
    // Copies that disagree would be told apart no longer.
    if let Some(problem) = problems.iter().find(|one| row_files::is_disagreement(one)) {
        return Err(Error::Unreadable(Box::new(problem.clone())).into());
    }
    let mut files = Vec::new();
    for store in Store::all_of(checkout, Source::Ledger)?.into_iter().filter(|one| place(&one.name))
    {
        let text = store.text()?;
        Layout::of(&text).ok_or_else(|| RecordError::NotInRows(store.name.clone()))?;
        files.push((store, text));
    }
    if files.is_empty() {
        return Ok(Vec::new());
    }
    files.sort_by_cached_key(|(store, text)| row_files::written_at(&store.parse(text)));
    let texts: Vec<&str> = files.iter().map(|(_, text)| text.as_str()).collect();
    let ids: Vec<&str> =
        texts.iter().flat_map(|text| pieces_of(text)).filter_map(|row| row_id(row.text)).collect();
    let wanted: HashSet<_> =
        files.iter().flat_map(|(store, text)| ids_in(&store.parse(text))).collect();
    Store::public(checkout)?.change(
        |text, _| Ok(edit::absorb(if text.is_empty() { edit::HEADER } else { text }, &texts)),
        &ids,
        |old, new| ids_in(new) == &ids_in(old) | &wanted,
    )?;
    for (store, text) in &files {
        if store.text()? != *text {
            return Err(Error::Overtaken(store.file.clone()).into());
        }
        std::fs::remove_file(&store.file).map_err(Error::io("delete", &store.file))?;
    }
    Ok(files.into_iter().map(|(store, _)| RepoPath::new(store.name)).collect())
}

fn ids_in(records: &Records) -> HashSet<crate::DecisionId> {
    let decisions = records.decisions.iter().map(|one| one.id.clone());
    let validations = records.validations.iter().map(|one| one.id.clone());
    decisions.chain(validations).chain(records.goals.iter().map(|one| one.id.clone())).collect()
}

/// Moves the rows and answers that this branch has added to the ledger into row files, so that
/// its pull request conflicts with no other. Returns the new files.
pub fn unfold(checkout: &Checkout) -> Result<Vec<RepoPath>, RecordError> {
    if !checkout.settings().row_files {
        return Err(RecordError::NoRowFiles);
    }
    checkout.decision_set()?;
    let store = Store::public(checkout)?;
    let text = store.text()?;
    let layout = Layout::of(&text).ok_or_else(|| RecordError::NotInRows(store.name.clone()))?;
    let (base, folded) = at_branch_point(checkout)?;
    let base: HashMap<&str, &str> =
        pieces_of(&base).iter().filter_map(|row| Some((row_id(row.text)?, row.text))).collect();

    let mut kept = layout.preamble.to_owned();
    let mut moved = Vec::new();
    let line_end = crate::files::line_end(text.as_bytes());
    for row in &layout.pieces {
        let alone = || edit::reindented(row.text, layout.indent, "", line_end);
        let id = row_id(row.text).filter(|id| !folded.contains(*id));
        match id.map(|id| (id, base.get(id))) {
            Some((id, None)) => moved.push((row_files::path_for(id), alone())),
            Some((id, Some(old)))
                if edit::outdoes(row.text, old) && !edit::outdoes(old, row.text) =>
            {
                moved.push((row_files::path_for_copy(id), alone()));
                kept += &edit::reindented(old, "", "", line_end);
            }
            _ => kept += row.text,
        }
    }
    // A row may need the anchors of another.
    let is_readable = |text: &str| unreadable(&store.parse(text)).is_none();
    if !is_readable(&kept) || !moved.iter().all(|(_, row)| is_readable(row)) {
        return Err(RecordError::Layout(store.name));
    }
    write_row_files(checkout, &moved, || Ok(()))?;
    if !moved.is_empty() {
        let overtaken = || Error::Overtaken(store.file.clone()).into();
        let replace = |now: &str, _: &Records| {
            (now == text).then(|| Some(kept.clone())).ok_or_else(overtaken)
        };
        store.change(replace, &[], |_, _| true)?;
    }
    Ok(moved.into_iter().map(|(path, _)| path).collect())
}

/// The ledger where this branch left the default branch, and the ids in its row files there.
fn at_branch_point(checkout: &Checkout) -> Result<(String, HashSet<String>), Error> {
    let repo = checkout.repo();
    let Some((tip, default)) = checkout.tip().zip(checkout.default_branch()) else {
        return Ok(Default::default());
    };
    let mut newest: Option<ObjectId> = None;
    for (other, _) in default.tips() {
        let Some(base) = repo.merge_base(tip, other)? else { continue };
        if newest.map_or(Ok(true), |known| {
            Ok::<_, Error>(repo.merge_base(known, base)? == Some(known))
        })? {
            newest = Some(base);
        }
    }
    let Some(base) = newest else {
        return if repo.is_shallow() { Err(Error::Shallow) } else { Ok(Default::default()) };
    };
    let read = |path: &RepoPath| {
        Ok::<_, Error>(text::decode(&repo.read(base, path)?.unwrap_or_default()).into_owned())
    };
    let mut in_files = HashSet::new();
    for path in repo.files(base, &RepoPath::new(ledger::ROW_FOLDER))? {
        in_files.extend(
            pieces_of(&read(&path)?).iter().filter_map(|row| row_id(row.text)).map(str::to_owned),
        );
    }
    Ok((read(&RepoPath::new(ledger::PATH))?, in_files))
}
