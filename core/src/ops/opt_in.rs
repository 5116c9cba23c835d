//! The files around a ledger: what makes git merge the public one and ignore the private one.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::store::Store;
use super::{RecordError, set_setting, turn_on};
use crate::git::DefaultBranch;
use crate::ledger::{self, edit};
use crate::{Checkout, Error, RepoPath, Result, Source, files, settings, text};

const ATTRIBUTES: &str = ".gitattributes";
const IGNORE: &str = ".gitignore";

/// Opts the repository in, and has hooks read the formats that are found. Returns the files that
/// it changed, which are none the second time.
pub fn init(checkout: &Checkout) -> Result<Vec<RepoPath>, RecordError> {
    let found = checkout.decision_set()?.sources.iter().filter(|source| !source.is_ledger());
    let file = |path| checkout.file(&RepoPath::new(path));
    let start = |bytes: &mut Vec<u8>| {
        let is_new = bytes.is_empty();
        if is_new {
            bytes.extend(edit::HEADER.as_bytes());
        }
        Ok::<_, Error>(is_new)
    };
    let mut changes = vec![
        (ledger::PATH, files::edit(&file(ledger::PATH)?, start)?),
        (ATTRIBUTES, add_lines(&file(ATTRIBUTES)?, &[&union_rule(ledger::PATH)])?),
    ];
    if hides_row_files(checkout) {
        let exception = format!("!/{}/", ledger::ROW_FOLDER);
        changes.push((IGNORE, add_lines(&file(IGNORE)?, &[&exception])?));
    }
    changes.push((IGNORE, add_lines(&file(IGNORE)?, &[ledger::PRIVATE_PATH])?));
    if is_new_here(checkout)? {
        changes.push((settings::PATH, set_setting(checkout, &["row_files"], &true)?));
    }
    for source in found {
        changes.push((settings::PATH, turn_on(checkout, *source)?));
    }
    changes.retain(|(_, changed)| *changed);
    changes.dedup();
    Ok(changes.into_iter().map(|(path, _)| RepoPath::new(path)).collect())
}

/// Whether nobody can be using a ledger or settings here yet. A teammate's older version would
/// stop at a key that it does not know, and miss the rows in row files.
fn is_new_here(checkout: &Checkout) -> Result<bool> {
    let tips =
        checkout.default_branch().into_iter().flat_map(DefaultBranch::tips).map(|(tip, _)| tip);
    for tip in tips.chain(checkout.tip()) {
        for path in [ledger::PATH, settings::PATH] {
            if checkout.repo().read(tip, &RepoPath::new(path))?.is_some() {
                return Ok(false);
            }
        }
    }
    Ok(!checkout.decision_set()?.sources.contains(&Source::Ledger))
}

/// For a ledger that a first row creates. On a branch that is older than the team's ledger, the
/// rule goes where it cannot conflict with the team's own `.gitattributes`.
pub(super) fn merge_by_union(checkout: &Checkout) -> Result<()> {
    let ledger = RepoPath::new(ledger::PATH);
    let (attributes, pattern) = if checkout.is_opted_in() {
        (format!("{}/{ATTRIBUTES}", ledger::FOLDER), ledger.name())
    } else {
        (ATTRIBUTES.to_owned(), ledger::PATH)
    };
    add_lines(&checkout.file(&RepoPath::new(attributes))?, &[&union_rule(pattern)]).map(drop)
}

fn union_rule(pattern: &str) -> String {
    format!("{pattern} merge=union")
}

pub(super) fn is_ignored(checkout: &Checkout, path: &str) -> bool {
    !checkout.repo().ignored(&[&RepoPath::new(path)]).is_empty()
}

/// Whether git would share the ledger and ignore a row file, as it does under C's usual `*.d`.
pub(super) fn hides_row_files(checkout: &Checkout) -> bool {
    is_ignored(checkout, &format!("{}/row.yml", ledger::ROW_FOLDER))
        && !is_ignored(checkout, ledger::PATH)
}

/// Lifts such a rule in this checkout, for jj and for a row that cannot be staged.
pub(super) fn show_row_files(checkout: &Checkout) -> Result<()> {
    let ignore = checkout.file(&RepoPath::new(format!("{}/{IGNORE}", ledger::FOLDER)))?;
    let exception = format!("!/{}/", RepoPath::new(ledger::ROW_FOLDER).name());
    add_rules(&ignore, vec![exception], true)
}

/// A new file that `hides_itself` stays when the branch changes, and leaves the checkout clean.
fn add_rules(ignore: &Path, mut rules: Vec<String>, hides_itself: bool) -> Result<()> {
    if hides_itself && !ignore.exists() {
        rules.insert(0, literal_rule(IGNORE));
    }
    add_lines(ignore, &rules.iter().map(String::as_str).collect::<Vec<_>>()).map(drop)
}

/// Makes git ignore a file of private rows in a work tree, on every branch and from every worktree.
pub(super) fn keep_private(checkout: &Checkout, store: &Store) -> Result<(), RecordError> {
    let repo = checkout.repo();
    if store.file.starts_with(files::real_path(repo.common_dir())) {
        return Ok(());
    }
    let worktrees = repo.worktrees()?;
    let roots = worktrees.iter().map(|one| one.root.as_path()).chain([checkout.root()]);
    let Some(root) = roots.filter(|root| store.file.starts_with(root)).max() else { return Ok(()) };
    let below = store.file.strip_prefix(root).unwrap_or(&store.file);
    if store.is_public_ledger() || checkout.tracks(root, below)? {
        return Err(RecordError::PrivateTracked(store.name.clone()));
    }

    // A rule beside the file outranks all others, and needs no access to `.git`.
    let path = RepoPath::new(below.to_string_lossy().replace('\\', "/"));
    let folder = path.parent();
    let beside = folder.join(IGNORE).ok_or_else(|| Error::UnsafeLink(path.clone()))?;
    let ignore = files::inside(root, &beside)?;
    if ignore != root.join(beside.as_str()) {
        // git does not follow a link that stands for an ignore file.
        return Err(Error::UnsafeLink(beside).into());
    }
    // An editor's copies are called `private.yml.bak`, `.private.yml.swp` or `#private.yml#`.
    let name = literal_rule(path.name());
    let copies = [format!("{name}*"), format!("/[.#]{}*", &name[1..])];
    let rules = [&copies[..], &[format!("{}*", files::UNFINISHED)]].concat();
    add_rules(&ignore, rules, folder.as_str() == ledger::FOLDER)?;
    add_lines(&repo.common_dir().join("info/exclude"), &[&literal_rule(path.as_str())]).ok();
    Ok(())
}

fn literal_rule(path: &str) -> String {
    let mut rule = String::from('/');
    for c in path.chars() {
        if "*?[\\ ".contains(c) {
            rule.push('\\');
        }
        rule.push(c);
    }
    rule
}

/// Appends those of `lines` that the file lacks, or that a later `!` rule may undo.
fn add_lines(file: &Path, lines: &[&str]) -> Result<bool> {
    files::edit(file, |bytes| {
        let old = text::decode(bytes).into_owned();
        // PowerShell's `>` writes UTF-16, in which git finds no rule.
        let is_utf16 = Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8);
        if is_utf16 {
            *bytes = old.clone().into_bytes();
        }
        let line_end = files::line_end(bytes);
        let is_present = |wanted: &str| {
            let may_undo = |line: &&str| line.starts_with('!') && !wanted.starts_with('!');
            let mut in_effect = old.lines().rev().take_while(|line| !may_undo(line));
            if file.ends_with(ATTRIBUTES) {
                return in_effect.any(|line| line.split_whitespace().eq(wanted.split_whitespace()));
            }
            // In an ignore rule, only spaces at the end mean nothing.
            in_effect.any(|line| line.trim_end_matches(' ') == wanted)
        };
        let missing: Vec<&str> = lines.iter().copied().filter(|line| !is_present(line)).collect();
        if !missing.is_empty() && !old.is_empty() && !old.ends_with('\n') {
            bytes.extend(line_end.bytes());
        }
        bytes.extend(missing.iter().flat_map(|line| line.bytes().chain(line_end.bytes())));
        Ok(is_utf16 || !missing.is_empty())
    })
}
