//! Stop triggers: paths and commands for which an agent must ask its user first.
//!
//! Only what the settings name is matched. Nothing is guessed from keywords.

mod pattern;

use std::collections::BTreeMap;

use forewarn_core::advice::{Advice, Force, Occasion, Step};
use forewarn_core::settings::{StopCategory, StopTrigger};
use forewarn_core::{Checkout, RepoPath, text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::watched;

const MAX_QUOTED_BYTES: usize = 120;
const NAMED_MATCHES: usize = 5;

/// A path or a command that falls under a trigger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Match {
    /// Why the agent must stop.
    pub category: StopCategory,
    /// The path or the command.
    pub subject: String,
    /// The entry of the settings that fits it.
    pub rule: String,
}

/// The name of `category` in the settings.
pub fn name(category: StopCategory) -> &'static str {
    match category {
        StopCategory::Security => "security",
        StopCategory::Destructive => "destructive",
        StopCategory::Irreversible => "irreversible",
        StopCategory::Financial => "financial",
    }
}

/// Triggers that suit many projects, for a team to review.
pub fn starter_set() -> BTreeMap<StopCategory, StopTrigger> {
    let trigger = |paths: &[&str], commands: &[&str]| StopTrigger {
        paths: paths.iter().map(ToString::to_string).collect(),
        commands: commands.iter().map(ToString::to_string).collect(),
    };
    let secrets = [forewarn_core::settings::PATH, "**/.env", "**/*.pem", "**/*.key", "**/auth/**"];
    let removals = [
        "rm -rf",
        "rm -Rf",
        "rm --recursive --force",
        "git reset --hard",
        "git clean -f",
        "git clean --force",
        "terraform destroy",
        "kubectl delete",
        "psql \"*drop *\"",
        "psql \"*delete from *\"",
    ];
    let one_way = ["git push --force", "git push -f", "npm publish", "cargo publish"];
    BTreeMap::from([
        (StopCategory::Security, trigger(&secrets, &["gh secret set"])),
        (StopCategory::Destructive, trigger(&[], &removals)),
        (StopCategory::Irreversible, trigger(&["**/migrations/**", "db/migrate/"], &one_way)),
        (
            StopCategory::Financial,
            trigger(&["**/billing/**", "**/payments/**", "**/pricing/**"], &[]),
        ),
    ])
}

/// What the settings make of writing `paths` and running `commands`, each given as its words.
pub fn matches(checkout: &Checkout, paths: &[RepoPath], commands: &[Vec<String>]) -> Vec<Match> {
    let mut found = Vec::new();
    for (&category, trigger) in &checkout.settings().stop_triggers {
        let scope = watched(checkout, &trigger.paths);
        for path in paths.iter().filter(|path| scope.covers(path)) {
            let rule = scope.parts().find(|part| part.covers(path)).unwrap_or_default();
            found.push(Match { category, subject: path.to_string(), rule: rule.to_string() });
        }
        for words in commands {
            if let Some(rule) = trigger.commands.iter().find(|rule| pattern::fits(rule, words)) {
                found.push(Match { category, subject: words.join(" "), rule: rule.clone() });
            }
        }
    }
    found
}

pub(super) fn advise(checkout: &Checkout, occasion: &Occasion<'_>) -> Vec<Advice> {
    let Step::BeforeChange { paths, commands } = occasion.step else { return Vec::new() };
    let found = matches(checkout, paths, commands);
    if found.is_empty() {
        return Vec::new();
    }
    let quoted = |words: &str| text::quoted(words, MAX_QUOTED_BYTES);
    let mut lines = vec!["🔴 Stop trigger: ask your user first.".to_owned()];
    lines.extend(found.iter().take(NAMED_MATCHES).map(|one| {
        format!("- {}: {} matches {}", name(one.category), quoted(&one.subject), quoted(&one.rule))
    }));
    if found.len() > NAMED_MATCHES {
        lines.push(format!("- and {} more", found.len() - NAMED_MATCHES));
    }
    lines.push("Explain the risk, offer two or three options, and wait for the answer.".to_owned());
    let subjects: Vec<&str> = found.iter().map(|one| one.subject.as_str()).collect();
    let key = format!("stop-trigger:{:x}", forewarn_core::digest(&subjects));
    vec![Advice { key: Some(key), text: lines.join("\n"), force: Force::Ask }]
}
