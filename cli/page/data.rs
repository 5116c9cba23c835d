//! What the page's search needs to answer as `forewarn governing` and `forewarn search` do.

use std::collections::BTreeMap;

use forewarn_core::analysis::{RelatedIndex, SearchIndex};
use forewarn_core::{Place, Result, Scope, Status};
use forewarn_formats::rule_files::RuleFile;
use serde_json::{Value, json};

use super::Page;
use crate::ui::printable_json;

/// JSON that cannot end its element. A record goes by its position, and the rule files follow them.
pub fn of(page: &Page<'_>) -> Result<String> {
    let mut files: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in page.files.all() {
        let (folder, name) = path.as_str().rsplit_once('/').unwrap_or(("", path.as_str()));
        files.entry(folder).or_default().push(name);
    }
    let data = json!({
        "name": page.name,
        "files": files,
        "index": index(page),
        "parts": parts(page),
        "related": related(page)?,
    });
    Ok(printable_json(&data.to_string()).replace('<', "\\u003c"))
}

fn index(page: &Page<'_>) -> SearchIndex {
    let readable = || page.rule_files.iter().filter(|file| file.problem.is_none());
    let records = page.decision_set.decisions.iter().cloned();
    let records: Vec<_> = records.chain(readable().map(RuleFile::as_record)).collect();
    let texts = page.texts.iter().cloned().chain(readable().map(|file| file.text.clone()));
    SearchIndex::new(&records, &texts.collect::<Vec<_>>())
}

/// Each file of which a record governs only some symbols, with those and their lines.
fn parts(page: &Page<'_>) -> Vec<Value> {
    let mut parts = Vec::new();
    for (position, one) in page.decision_set.decisions.iter().enumerate() {
        if one.status == Status::Note || !one.scope.entries().any(|entry| entry.contains('#')) {
            continue;
        }
        for path in page.files.covered_by(&one.scope) {
            let Some(symbols) = Scope::symbols_in([&one.scope], path) else { continue };
            let governs = |place| page.checkout.governs(&one.scope, path, place);
            if !governs(None) {
                parts.push(json!([path, position, [], []]));
            // Only a file that cannot be parsed is governed outside its lines, and then as a whole.
            } else if !governs(Some(&Place::Line(0))) {
                let lines = page.checkout.symbol_lines(path, &symbols);
                let lines: Vec<_> = lines.iter().map(|one| [one.start(), one.end()]).collect();
                parts.push(json!([path, position, symbols, lines]));
            }
        }
    }
    parts
}

/// Each file that cites a record or is named by one, with those records.
fn related(page: &Page<'_>) -> Result<Vec<Value>> {
    let (index, mut related) = (RelatedIndex::of(page.checkout)?, Vec::new());
    for path in page.files.all() {
        let records = index.related_to_any(page.checkout, [path])?;
        let positions: Vec<_> =
            records.iter().filter_map(|one| page.positions.get(&(one.source, &one.id))).collect();
        related.extend((!positions.is_empty()).then(|| json!([path, positions])));
    }
    Ok(related)
}
