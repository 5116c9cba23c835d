//! What an agent is told of rule files: those that its host does not load, and changes to any.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use forewarn_core::advice::{Access, Advice, Condition, Force, Loading, Occasion, Step};
use forewarn_core::git::ObjectId;
use forewarn_core::text::{bounded, counted, printable, quoted, shell_word};
use forewarn_core::{Checkout, RepoPath, digest};

use super::changes::{self, RuleFileDiff};
use super::file::reach;
use super::{RuleFile, covering_in};

/// Of one file's rules, and of all that one call brings. The agent is pointed to the rest.
const FILE_BYTES: usize = 4_000;
const CALL_BYTES: usize = 6_000;
/// Of the removed lines of one change, and of its added lines.
const SIDE_LINES: usize = 8;
const SIDE_BYTES: usize = 800;
const LINE_BYTES: usize = 400;
const CHANGES_BYTES: usize = 4_000;
/// Followed by how many changes to the file were told before, the commit and the file.
const CHANGE_KEY: &str = "rule change ";

pub(super) fn advise(checkout: &Checkout, occasion: &Occasion<'_>) -> Vec<Advice> {
    match occasion.step {
        Step::Start => {
            let at_the_top = outlines(checkout, &[RepoPath::default()]);
            let unreadable = at_the_top.iter().filter_map(unreadable);
            unreadable.chain(changed(checkout, occasion, None)).collect()
        }
        Step::Touch { paths, access } => {
            let mut advice = changed(checkout, occasion, Some(paths));
            advice.extend(unloaded(checkout, occasion, paths, access));
            advice
        }
        _ => Vec::new(),
    }
}

/// The rule files for `paths` without their texts, which is all that most calls need.
pub(super) fn outlines(checkout: &Checkout, paths: &[RepoPath]) -> Vec<RuleFile> {
    checkout.memoised_for_files("rules", &paths, |tree| {
        let files = covering_in(tree, paths).into_iter();
        files.map(|file| RuleFile { text: String::new(), ..file }).collect()
    })
}

fn unloaded(
    checkout: &Checkout,
    occasion: &Occasion<'_>,
    paths: &[RepoPath],
    access: Access,
) -> Vec<Advice> {
    let files = outlines(checkout, paths);
    if files.is_empty() {
        return Vec::new();
    }
    let agent = occasion.agent;
    let loaded = loaded_by_host(checkout, occasion, &files, access);
    let (mut advice, mut known, mut missing) = (Vec::new(), HashSet::new(), Vec::new());
    for file in &files {
        if file.problem.is_some() {
            advice.extend(unreadable(file));
        } else if loaded.contains(&file.path)
            || paths.contains(&file.path)
            || keys(file).iter().any(|key| agent.has_read(key))
        {
            known.extend(&file.blocks);
            let unread = keys(file).into_iter().filter(|key| !agent.has_read(key));
            advice.extend(unread.map(Advice::known));
        } else {
            missing.push(file);
        }
    }
    let (mut room, changes) = (CALL_BYTES, OnceCell::new());
    for outline in missing {
        if outline.blocks.iter().all(|block| known.contains(block)) {
            continue;
        }
        let Some(file) = RuleFile::read(&checkout.tree(), &outline.path) else { continue };
        let mut text = file.text_beyond(&known);
        known.extend(&file.blocks);
        let [key, _] = keys(outline);
        let changes = changes.get_or_init(|| changes::missed_changes(checkout).unwrap_or_default());
        if let Some(change) = changes.iter().find(|change| change.path == file.path) {
            text = change.without_removed_lines(&text);
            if text.trim().is_empty() {
                advice.push(Advice::known(key));
                continue;
            }
        }
        let text = rules(&file, &text, room.min(FILE_BYTES));
        room = room.saturating_sub(text.len());
        advice.push(Advice { key: Some(key), text, force: Force::Govern });
    }
    advice
}

/// One text is given once, whatever file it is in; and one file once, whatever it comes to say.
fn keys(file: &RuleFile) -> [String; 2] {
    [format!("rules {:x}", digest(&file.blocks)), format!("rule file {}", file.path)]
}

fn unreadable(file: &RuleFile) -> Option<Advice> {
    let cause = quoted(&file.problem.as_ref()?.to_string(), LINE_BYTES);
    let text =
        format!("A rule file cannot be read, so its rules are missing. Tell the user: {cause}.");
    Some(Advice::once(&format!("unreadable {}", file.path), text))
}

/// Where the committed rule files apply that the agent does not have yet.
pub(super) fn watched_folders(checkout: &Checkout, occasion: &Occasion<'_>) -> Vec<RepoPath> {
    let Some(commit) = occasion.agent.first_commit().or(checkout.tip()) else { return Vec::new() };
    let files = checkout.memoised_for_commits("rule-files", &[commit], || {
        let (tree, paths) =
            (checkout.tree_at(commit), checkout.repo().files(commit, &RepoPath::default())?);
        let files = paths.iter().filter_map(|path| RuleFile::read(&tree, path));
        Ok(files.map(|file| RuleFile { text: String::new(), ..file }).collect::<Vec<_>>())
    });
    let files = files.unwrap_or_default();
    let loaded = loaded_by_host(checkout, occasion, &files, Access::ShellWrite);
    let missing = files.iter().filter(|file| {
        file.has_rules()
            && !loaded.contains(&file.path)
            && !keys(file).iter().any(|key| occasion.agent.has_read(key))
    });
    missing
        .flat_map(|file| file.scope.roots())
        .filter_map(|root| RepoPath::default().join(root))
        .collect()
}

/// Those of `files` that the host has loaded at its start, or loads with this call.
fn loaded_by_host<'a>(
    checkout: &Checkout,
    occasion: &Occasion<'_>,
    files: &'a [RuleFile],
    access: Access,
) -> HashSet<&'a RepoPath> {
    let home = occasion.agent.home_folder();
    let is_above_home = |file: &RuleFile| home.is_within(file.folder.as_str());
    let holds = |condition| match condition {
        Condition::Always => true,
        Condition::Without(places) => {
            !files.iter().any(|file| is_above_home(file) && places.contains(&file.place.as_str()))
        }
        Condition::NamedIn(settings, name) => {
            let tops = [Some(checkout.root()), checkout.environment().home()].into_iter().flatten();
            let texts =
                tops.filter_map(|top| forewarn_core::files::read(&top.join(settings)).ok()?);
            texts
                .into_iter()
                .any(|text| forewarn_core::text::decode(&text).contains(&format!("\"{name}\"")))
        }
    };
    let is_loaded = |file: &&RuleFile| {
        occasion.loads.iter().any(|&Loading { places, on, condition }| {
            places.contains(&file.place.as_str())
                && ((file.is_always && is_above_home(file)) || on.contains(&access))
                && holds(condition)
        })
    };
    let (mut pending, mut loaded): (Vec<_>, _) =
        (files.iter().filter(is_loaded).collect(), HashSet::new());
    while let Some(file) = pending.pop() {
        if loaded.insert(&file.path) {
            pending.extend(files.iter().filter(|other| file.imports.contains(&other.path)));
        }
    }
    loaded
}

fn rules(file: &RuleFile, text: &str, mut room: usize) -> String {
    let path = name(&file.path);
    let mut words = format!(
        "The team keeps rules for {} in {path}, which your host has not loaded:",
        reach(&file.scope)
    );
    for (number, line) in text.lines().filter(|line| !line.trim().is_empty()).enumerate() {
        let line = printable(line.trim_end());
        if line.len() + "\n> ".len() > room {
            if number == 0 && room > LINE_BYTES {
                write!(words, "\n> {}", bounded(&line, room)).ok();
            }
            return words + &format!("\nRead {path} for the rest.");
        }
        room -= line.len() + "\n> ".len();
        write!(words, "\n> {line}").ok();
    }
    words
}

/// The changes that the agent has not heard of, to the files that apply to `paths`, or to any.
fn changed(
    checkout: &Checkout,
    occasion: &Occasion<'_>,
    paths: Option<&[RepoPath]>,
) -> Vec<Advice> {
    let (Some(own), Some((tip, branch))) = (checkout.tip(), checkout.teams_tip()) else {
        return Vec::new();
    };
    let agent = occasion.agent;
    let first = agent.first_commit().unwrap_or(own);
    // A pull in mid-session changes the files, but not what the agent has read of them.
    let oldest = if first == own {
        own
    } else {
        let base = || checkout.repo().merge_base(first, own);
        checkout
            .memoised_for_commits("session-base", &[first, own], base)
            .ok()
            .flatten()
            .unwrap_or(own)
    };
    let mut told = BTreeMap::new();
    for (path, version) in agent.read_keys(CHANGE_KEY).iter().filter_map(|key| told_version(key)) {
        let newest = told.entry(path).or_insert(version);
        *newest = version.max(*newest);
    }
    // What cannot be read in time is left for a later call.
    let since = |commit| changes::since(checkout, commit, tip).unwrap_or_default().into_iter();
    let mut untold: Vec<_> =
        since(oldest).filter(|change| !told.contains_key(&change.path)).collect();
    for commit in
        told.values().map(|(_, commit)| *commit).collect::<std::collections::BTreeSet<_>>()
    {
        untold.extend(
            since(commit)
                .filter(|change| told.get(&change.path).is_some_and(|(_, at)| *at == commit)),
        );
    }
    untold.retain(|change| paths.is_none_or(|paths| paths.iter().any(|path| change.covers(path))));
    for change in &mut untold {
        change.leave_out_work_of(checkout, first);
        change.leave_out_work_of(checkout, own);
        if agent.has_written(&change.path) {
            change.leave_out(&checkout.tree_at(change.from), &checkout.tree());
        }
    }

    let mut room = CHANGES_BYTES;
    let advice = untold.iter().enumerate().map(|(at, change)| {
        let count = told.get(&change.path).map_or(0, |(count, _)| count + 1);
        let key = format!("{CHANGE_KEY}{count} {tip} {}", change.path);
        let is_copy =
            |other: &&RuleFileDiff| other.lines == change.lines && other.scopes == change.scopes;
        if change.is_empty() || untold[..at].iter().any(|other| is_copy(&other)) {
            return Advice::known(key);
        }
        let copies: Vec<_> = untold.iter().filter(is_copy).map(|copy| name(&copy.path)).collect();
        let text = difference(change, &copies.join(" and "), &branch, room > 0);
        room = room.saturating_sub(text.len());
        Advice { key: Some(key), text, force: Force::Hold }
    });
    advice.collect()
}

fn told_version(key: &str) -> Option<(RepoPath, (u32, ObjectId))> {
    let (count, rest) = key.strip_prefix(CHANGE_KEY)?.split_once(' ')?;
    let (commit, path) = rest.split_once(' ')?;
    Some((RepoPath::new(path), (count.parse().ok()?, ObjectId::parse(commit)?)))
}

fn difference(change: &RuleFileDiff, files: &str, branch: &str, has_room: bool) -> String {
    let [was, now] = change.scopes.each_ref().map(reach);
    let branch = shell_word(branch);
    let mut words = format!(
        "The team's rules in {files}, for {now}, have changed on {branch}. The new text stands:"
    );
    if change.is_rescoped() {
        write!(words, "\n  They were for {was}.").ok();
    }
    let (mut shown, mut left_out) = ([(0, 0); 2], 0);
    for line in &change.lines {
        let (lines, bytes) = &mut shown[usize::from(line.is_added)];
        if has_room && *lines < SIDE_LINES && *bytes < SIDE_BYTES {
            let text = quoted(&line.text, LINE_BYTES);
            (*lines, *bytes) = (*lines + 1, *bytes + text.len());
            write!(words, "\n  {} {text}", if line.is_added { "added:  " } else { "removed:" })
                .ok();
        } else {
            left_out += 1;
        }
    }
    let more = if left_out == 0 {
        String::new()
    } else {
        format!("Not shown: {}. ", counted(left_out, "more line"))
    };
    words + &format!("\n  {more}In full: `{}`", change.command())
}

fn name(path: &RepoPath) -> String {
    shell_word(path.as_str()).into_owned()
}
