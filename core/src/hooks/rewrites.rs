//! The text that a call would leave in each file.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use forewarn_syntax::{Dialect, Sed};
use serde_json::Value;

use super::context::HookContext;
use super::{Change, Hunk, ToolCall};
use crate::RepoPath;
use crate::files::{self, real_path};
use crate::staleness::{Departed, as_text};

/// One file before and after a call, with `\n` for each line end.
#[derive(Clone, Default)]
pub(super) struct Rewrite {
    /// For a file that is moved here, what it held where it was.
    pub before: String,
    /// `None` if it cannot be told.
    pub after: Option<String>,
    /// Whether a piece could not be placed, so that both texts only have it at their ends.
    pub is_rough: bool,
}

/// Those of one call. No file is read until one is asked for.
pub(super) struct Rewrites<'a> {
    context: &'a HookContext<'a>,
    call: &'a ToolCall,
    /// By each file's real path.
    known: OnceCell<BTreeMap<PathBuf, Rewrite>>,
}

impl<'a> Rewrites<'a> {
    pub fn new(context: &'a HookContext<'a>, call: &'a ToolCall) -> Self {
        Self { context, call, known: OnceCell::new() }
    }

    pub fn of(&self, path: &RepoPath) -> Cow<'_, Rewrite> {
        let known = self.known.get_or_init(|| self.apply_all());
        let file = self.context.checkout.root().join(path.as_str());
        match known.get(&file).or_else(|| known.get(&real_path(&file))) {
            Some(rewrite) => Cow::Borrowed(rewrite),
            None => Cow::Owned(Rewrite { after: None, ..Rewrite::of(&file) }),
        }
    }

    fn apply_all(&self) -> BTreeMap<PathBuf, Rewrite> {
        let folder = self.context.checkout.environment().cwd.join(self.context.event.folder());
        let mut known = BTreeMap::<PathBuf, Rewrite>::new();
        // One script may run on many files.
        let mut compiled: Option<(&Change, Option<Sed>)> = None;
        for edit in &self.call.action.edits {
            let path = real_path(&folder.join(&edit.path));
            let mut file = known.remove(&path).unwrap_or_else(|| Rewrite::of(&path));
            let text_of = |source: &Path| {
                let source = real_path(&folder.join(source));
                match known.get(&source) {
                    _ if source == path => file.after.clone(),
                    Some(source) => source.after.clone(),
                    None => Rewrite::of(&source).after,
                }
            };
            match &edit.change {
                Change::MoveFrom(source) => {
                    let source = known.entry(real_path(&folder.join(source)));
                    let left = source.or_insert_with_key(|source| Rewrite::of(source));
                    let moved = left.clone();
                    left.after = Some(String::new());
                    // A scratch file that takes a file's place only rewrites it.
                    file = if moved.before.is_empty() {
                        Rewrite { before: file.before, ..moved }
                    } else {
                        moved
                    };
                }
                Change::CopyFrom(source) => file.after = text_of(source),
                Change::AppendFrom(source) => {
                    file.apply(&text_of(source).map_or(Change::Unknown, Change::Append));
                }
                change @ Change::Sed { script, is_extended, is_perl, is_whole } => {
                    let dialect = match (is_perl, is_extended) {
                        (true, _) => Dialect::Perl,
                        (_, true) => Dialect::Extended,
                        _ => Dialect::Basic,
                    };
                    compiled.take_if(|(known, _)| *known != change);
                    let (_, sed) =
                        compiled.get_or_insert_with(|| (change, Sed::new(script, dialect)));
                    file.after = file.after.and_then(|text| sed.as_ref()?.run(&text, *is_whole));
                }
                change => file.apply(change),
            }
            known.insert(path, file);
        }
        if !self.call.action.removals.is_empty() {
            follow_moves(&mut known);
        }
        known
    }
}

/// To delete one file and write its text to a new one is to move it.
fn follow_moves(known: &mut BTreeMap<PathBuf, Rewrite>) {
    let name = |file: &Path| RepoPath::new(file.file_name().unwrap_or_default().to_string_lossy());
    let (new, old): (Vec<_>, Vec<_>) = known.iter_mut().partition(|(_, one)| one.before.is_empty());
    let mut departed = Departed::default();
    for (file, Rewrite { before, after, .. }) in old.into_iter().filter(|_| !new.is_empty()) {
        if after.as_deref() == Some("") {
            departed.add(name(file), before.clone());
        }
    }
    for (file, rewrite) in new {
        let origin = rewrite.after.as_ref().and_then(|text| departed.origin_of(&name(file), text));
        rewrite.before = origin.unwrap_or_default();
    }
}

impl Rewrite {
    fn of(file: &Path) -> Self {
        let bytes = files::read(file).ok().flatten().unwrap_or_default();
        let before = unix(&as_text(&bytes).unwrap_or_default());
        Self { after: Some(before.clone()), before, is_rough: false }
    }

    fn apply(&mut self, change: &Change) {
        match change {
            Change::Content(text) => self.after = Some(unix(text)),
            Change::Remove => self.after = Some(String::new()),
            Change::Append(text) => match &mut self.after {
                Some(after) => after.push_str(&unix(text)),
                None => self.swap_anywhere("", text),
            },
            Change::Insert(text) => self.swap_anywhere("", text),
            Change::Replace { old, new, all } => {
                let (old, new) = (unix(old), unix(new));
                match &mut self.after {
                    Some(after) if after.is_empty() && old.is_empty() => *after = new,
                    Some(after) if !old.is_empty() && after.contains(&old) => {
                        *after = after.replacen(&old, &new, if *all { usize::MAX } else { 1 });
                    }
                    // To replace every `a` changes nothing in a file that has none.
                    Some(_) if *all => {}
                    _ => self.swap_anywhere(&old, &new),
                }
            }
            Change::Patch(hunks) => self.patch(hunks),
            Change::Cell { id, source } => {
                let old = id.as_ref().and_then(|id| cell_source(&self.before, id));
                self.swap_anywhere(&old.unwrap_or_default(), source);
            }
            _ => self.after = None,
        }
    }

    fn patch(&mut self, hunks: &[Hunk]) {
        let mut from = 0;
        for hunk in hunks {
            let (old, new) = (unix(&hunk.old), unix(&hunk.new));
            let place = self.after.as_mut().and_then(|after| {
                after.extend((!after.is_empty() && !after.ends_with('\n')).then_some('\n'));
                if old.is_empty() {
                    return (!hunk.has_header).then(|| after.push_str(&new)).map(|()| from);
                }
                let found = |fit| place_of(&after[from..], &old, fit);
                let Range { start, end } = found(|line| line).or_else(|| found(str::trim))?;
                after.replace_range(from + start..from + end, &new);
                Some(from + start + new.len())
            });
            match place {
                Some(end) => from = end,
                None => self.swap_anywhere(&old, &new),
            }
        }
    }

    /// Hosts forgive differences in white space and quotes, each in its own way. Wherever the
    /// piece goes, the file gains what `new` has over `old`.
    fn swap_anywhere(&mut self, old: &str, new: &str) {
        let after = self.after.get_or_insert_with(|| self.before.clone());
        for (text, piece) in [(&mut self.before, old), (after, new)] {
            text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
            text.push_str(&unix(piece));
        }
        self.is_rough = true;
    }
}

/// The first run of whole lines in `text` that reads as `lines` do, once `fit` has been applied.
fn place_of(text: &str, lines: &str, fit: fn(&str) -> &str) -> Option<Range<usize>> {
    let ends = text.match_indices('\n').map(|(end, _)| end + 1);
    [0].into_iter().chain(ends).find_map(|start| {
        let mut own = text[start..].split_inclusive('\n');
        let end = lines.split_inclusive('\n').try_fold(start, |end, line| {
            own.next().filter(|own| fit(own) == fit(line)).map(|own| end + own.len())
        });
        Some(start..end?)
    })
}

fn unix(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n") } else { text.to_owned() }
}

/// Cells without an id go by `cell-N`.
fn cell_source(notebook: &str, id: &str) -> Option<String> {
    let notebook: Value = serde_json::from_str(notebook).ok()?;
    let cells = notebook["cells"].as_array()?;
    let numbered = || cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
    match &cells.iter().find(|cell| cell["id"] == id).or_else(numbered)?["source"] {
        Value::Array(lines) => Some(lines.iter().filter_map(Value::as_str).collect()),
        text => text.as_str().map(str::to_owned),
    }
}
