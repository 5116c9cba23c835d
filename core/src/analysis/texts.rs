//! The whole text of each record. A decision holds only what a notice needs, so that hooks load
//! little.

use std::collections::BTreeMap;
use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::CacheKind;
use crate::format::{SourceFile, Tree};
use crate::{Checkout, Decision, RepoPath, Result};

/// The whole text of each decision of [`Checkout::readable_decision_set`], in their order: its
/// Markdown if it is kept so, and otherwise its fields.
pub fn whole_texts(checkout: &Checkout) -> Result<Vec<String>> {
    let decisions = &checkout.readable_decision_set()?.decisions;
    let mut texts: Vec<String> = decisions.iter().map(fields_of).collect();
    let mut by_file: BTreeMap<_, (Vec<usize>, Vec<usize>)> = BTreeMap::new();
    for (position, one) in decisions.iter().enumerate().filter(|(_, one)| !one.source.is_ledger()) {
        if let Some((file, line)) = one.location.as_ref().and_then(|at| Some((&at.file, at.line?)))
        {
            // A record whose file holds only its fields names the page with its text.
            let file = one.details.get("page").unwrap_or(file);
            let (positions, lines) = by_file.entry((one.source, &one.origin, file)).or_default();
            positions.push(position);
            lines.push(line);
        }
    }
    let (tree, tips) = (checkout.tree(), checkout.joined_tips());
    for ((source, origin, file), (positions, lines)) in by_file {
        let path = RepoPath::new(file);
        let here = origin.is_none().then(|| tree.read(&path).ok()?).flatten();
        let committed = || {
            let (tip, _) = tips.iter().find(|(_, name)| name == origin)?;
            checkout.repo().read(*tip, &path).ok()?
        };
        let Some(bytes) = here.or_else(committed) else { continue };
        let whole = source.format().whole_texts(&SourceFile { path, bytes }, &lines);
        for (position, text) in positions.into_iter().zip(whole) {
            texts[position] = text;
        }
    }
    Ok(texts)
}

/// Memoises what depends only on the records, on `subject` and on `inputs`.
pub(super) fn memoised_by_records<T: Serialize + DeserializeOwned>(
    checkout: &Checkout,
    kind: CacheKind,
    subject: &impl Hash,
    inputs: &impl Hash,
    compute: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let subject = (checkout.root(), checkout.view().private, checkout.view().sources, subject);
    let slot =
        || Some(checkout.cache().slot(kind, &subject, &(checkout.decision_set_key()?, inputs)));
    if let Some(known) = slot().and_then(|slot| slot.load()) {
        return Ok(known);
    }
    let value = compute()?;
    if let Some(slot) = slot() {
        slot.store(&value);
    }
    Ok(value)
}

fn fields_of(decision: &Decision) -> String {
    let fields = [&decision.text].into_iter().chain(&decision.why).chain(decision.details.values());
    fields.map(String::as_str).collect::<Vec<_>>().join("\n\n")
}
