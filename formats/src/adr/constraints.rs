//! Mneme's `FORBID_LITERAL` rules, which are bullets under `## Constraints`.

use forewarn_core::{Pattern, PatternKind};
use serde::Deserialize;

use crate::markdown::{Line, scope_of, section_named, without_bullet};

const DIRECTIVE: &str = "FORBID_LITERAL:";

/// A rule that names its own files.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Scoped {
    value: String,
    #[serde(default)]
    include_paths: Vec<String>,
    #[serde(default)]
    exclude_paths: Vec<String>,
}

/// Each rule, or why it cannot be used, with its line.
pub(super) fn read(lines: &[Line<'_>]) -> Vec<(usize, Result<Pattern, String>)> {
    let body = section_named(lines, "Constraints").map(|section| section.body).unwrap_or_default();
    let rule = |(index, line): (usize, &Line<'_>)| {
        let value = without_bullet(line.raw).strip_prefix(DIRECTIVE)?.trim();
        let pattern = if value.is_empty() {
            let is_inside =
                |next: &&Line| next.raw.trim().is_empty() || next.indent() > line.indent();
            let yaml = body[index + 1..].iter().take_while(is_inside).map(|next| next.raw);
            scoped(&yaml.collect::<Vec<_>>().join("\n"))
        } else {
            Ok(Pattern::new(PatternKind::Literal, value))
        };
        Some((line.number, pattern.and_then(|one| one.fault().map_or(Ok(one), Err))))
    };
    let bullets = body.iter().enumerate().filter(|(_, line)| line.is_prose() && line.is_item());
    bullets.filter_map(rule).take(Pattern::MAX_PER_DECISION).collect()
}

fn scoped(yaml: &str) -> Result<Pattern, String> {
    let mut rule: Scoped = forewarn_core::yaml::read(yaml).map_err(|error| error.to_string())?;
    if rule.include_paths.is_empty() && !rule.exclude_paths.is_empty() {
        rule.include_paths.push(".".into());
    }
    rule.include_paths.extend(rule.exclude_paths.iter().map(|path| format!("!{path}")));
    let scope = scope_of(&rule.include_paths)?;
    Ok(Pattern { scope, ..Pattern::new(PatternKind::Literal, rule.value) })
}
