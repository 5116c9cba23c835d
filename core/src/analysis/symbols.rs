//! Symbols that a scope names and no file has, and those that a diff stays within.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use forewarn_syntax::{Language, names};

use crate::git::ObjectId;
use crate::symbols::{Extent, definitions_in};
use crate::{Checkout, RepoPath, Result, text};

/// The most files that are parsed to find one name.
const MAX_FILES: usize = 200;
const MAX_VERSIONS: usize = 200;
/// The most symbols that stand in for a diff.
pub(super) const MAX_SUGGESTED: usize = 3;

/// Whether it is certain that none of `files` defines `symbol`.
pub(crate) fn is_undefined(checkout: &Checkout, files: &[&RepoPath], symbol: &str) -> bool {
    files.iter().all(|path| {
        let text = checkout.viewed_text(path);
        text.and_then(|text| Extent::of(Some(checkout.cache()), path, &text, &[symbol]))
            .is_some_and(|found| found.lines.is_empty())
    })
}

/// The name in `files` that is spelt most like `symbol`, with or without the levels above it.
pub(crate) fn nearest_symbol(
    checkout: &Checkout,
    files: &[&RepoPath],
    symbol: &str,
) -> Option<String> {
    let wanted = symbol.to_lowercase();
    let distance = |name: &String| {
        let name = name.to_lowercase();
        let own = name.rsplit('.').next().unwrap_or_default();
        (2 * strsim::osa_distance(&name, &wanted)).min(2 * strsim::osa_distance(own, &wanted) + 1)
    };
    let all = files.iter().take(MAX_FILES).flat_map(|path| checkout.definitions(path));
    all.map(|definition| definition.name).min_by_key(distance)
}

/// The entry for what `symbol` of `file` has become, by a rename, a move or both: the definition
/// that has appeared since it was last there, and that reads most like it.
pub(super) fn follow(checkout: &Checkout, file: &RepoPath, symbol: &str) -> Result<Option<String>> {
    let (repo, Some(tip)) = (checkout.repo(), checkout.tip()) else { return Ok(None) };
    let changes =
        repo.log(&[format!("-{MAX_VERSIONS}"), tip.to_string()], &[file.as_str()])?.commits()?;
    let parents = changes
        .into_iter()
        .filter_map(|change| repo.commit(change).ok())
        .flat_map(|change| change.parents);
    let last_seen = [tip].into_iter().chain(parents).find_map(|commit| {
        Some((commit, texts_by_name(file, &checkout.text_at(commit, file)?).remove(symbol)?))
    });
    let Some((commit, body)) = last_seen else { return Ok(None) };
    let own = |name: &'_ str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let old = word_pairs(&body, &own(symbol));

    let mut paths: BTreeSet<_> = repo.changed(Some(commit), tip)?.into_iter().collect();
    paths.extend(repo.uncommitted(&[RepoPath::default()])?);
    paths.retain(|path| Language::of(path.as_str()).is_some());
    let texts = paths.iter().filter_map(|path| Some((path, checkout.viewed_text(path)?)));
    let likely =
        texts.filter(|(_, text)| 3 * word_pairs(text, "").intersection(&old).count() >= old.len());
    let mut found = Vec::new();
    for (path, text) in likely.take(MAX_FILES) {
        let earlier = texts_by_name(path, &checkout.text_at(commit, path).unwrap_or_default());
        for (name, body) in
            texts_by_name(path, &text).into_iter().filter(|(name, _)| !earlier.contains_key(name))
        {
            let new = word_pairs(&body, &own(&name));
            let percent = 200 * new.intersection(&old).count() / (new.len() + old.len()).max(1);
            let likeness = percent + if own(&name) == own(symbol) { 30 } else { 0 };
            found.extend(
                (likeness >= 70).then(|| {
                    (likeness, format!("{}#{name}", crate::Scope::entry_for(path.as_str())))
                }),
            );
        }
    }
    found.sort_unstable();
    let best = found.pop();
    // Between two that are equally like it, a person must choose.
    Ok(best.filter(|best| found.last().is_none_or(|next| next.0 < best.0)).map(|best| best.1))
}

/// Each two words that follow each other, with the definition's `own` name left out.
fn word_pairs<'a>(text: &'a str, own: &str) -> HashSet<(&'a str, &'a str)> {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty() && *word != own);
    [""].into_iter().chain(words.clone()).zip(words).collect()
}

fn texts_by_name(path: &RepoPath, text: &str) -> BTreeMap<String, String> {
    let mut texts = BTreeMap::<_, String>::new();
    for definition in definitions_in(path, text) {
        *texts.entry(definition.name).or_default() +=
            text.get(definition.bytes).unwrap_or_default();
    }
    texts
}

/// The innermost symbols that hold all that differs in a file since `base`, if there are a few.
pub(super) fn changed_symbols(
    checkout: &Checkout,
    path: &RepoPath,
    base: ObjectId,
    new: &str,
) -> Option<Vec<String>> {
    let old = checkout.text_at(base, path)?.replace("\r\n", "\n");
    let new = new.replace("\r\n", "\n");
    let (earlier, mut changed) = (texts_by_name(path, &old), texts_by_name(path, &new));
    changed.retain(|name, text| earlier.get(name) != Some(text));
    let changed: Vec<String> = changed.into_keys().collect();
    let holds = |outer: &String, inner: &String| outer != inner && names(outer, inner);
    let innermost = changed.iter().filter(|name| !changed.iter().any(|other| holds(name, other)));
    let outermost = changed.iter().filter(|name| !changed.iter().any(|other| holds(other, name)));
    let explains = |symbols: &Vec<String>| {
        let symbols: Vec<_> = symbols.iter().map(String::as_str).collect();
        let outside = |text: &str| {
            let extent = Extent::of(None, path, text, &symbols)?;
            let lines = (1..).zip(text.lines()).filter(|(line, _)| !extent.has(*line));
            Some(
                lines
                    .flat_map(|(_, line)| text::without_formatting(line.as_bytes()))
                    .collect::<Vec<_>>(),
            )
        };
        (1..=MAX_SUGGESTED).contains(&symbols.len())
            && outside(&old).is_some_and(|rest| Some(rest) == outside(&new))
    };
    [innermost.cloned().collect(), outermost.cloned().collect()].into_iter().find(explains)
}
