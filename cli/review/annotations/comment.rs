//! The one comment on a pull request: its flags, and the decisions that govern it.

use std::collections::HashMap;

use forewarn_core::ops::{self, Check, Draft, RowFile};
use forewarn_core::staleness::Flag;
use forewarn_core::text::{clipped, counted};
use forewarn_core::{Checkout, Decision, RepoPath, Scope, Status};

use super::markdown::{self, escaped};
use super::{Flagged, MAX_QUOTE, uri_encoded};
use crate::Outcome;
use crate::review::Stale;

/// Together these stay under GitHub's 65,536 characters.
const MAX_FLAG_BYTES: usize = 50_000;
const MAX_DECISION_BYTES: usize = 12_000;
/// Web servers refuse an address of about 8 kB.
const MAX_LINK_BYTES: usize = 6_000;
const MAX_NAMED_FILES: usize = 3;

/// The address of a forge's page for a new file on the request's branch.
#[derive(Clone, Debug)]
pub struct Editor(String);

impl Editor {
    /// The branch in `address` is as git spells it, and may hold `#` or `)`.
    pub fn parse(address: &str) -> Result<Self, &'static str> {
        let web =
            address.split_once("://").filter(|(scheme, _)| ["http", "https"].contains(scheme));
        let parts = web.and_then(|(scheme, rest)| Some((scheme, rest.split_once('/')?)));
        let (scheme, (host, path)) =
            parts.ok_or("give an address such as https://HOST/OWNER/REPO/new/BRANCH")?;
        Ok(Self(format!("{scheme}://{host}/{}", uri_encoded(path))))
    }

    fn link(&self, title: &str, RowFile { path, text }: &RowFile) -> Option<String> {
        let (name, value) = (uri_encoded(path.as_str()), uri_encoded(text));
        let address = format!("{}?filename={name}&value={value}", self.0);
        (address.len() <= MAX_LINK_BYTES).then(|| format!("[{title}]({address})"))
    }

    fn advice(&self) -> String {
        let advice = "Each link opens a filled-in row. Commit it to this request's branch.";
        // Gitea 1.25 takes the whole of `filename` for a folder.
        let quirk = " If the field for the file's name is empty, press Backspace in it.";
        format!("{advice}{}", if self.0.contains("/_new/") { quirk } else { "" })
    }
}

/// The first line tells the Action whether there is anything to say, and later what was said.
pub fn document(
    checkout: &Checkout,
    stale: &Stale,
    flagged: &[Flagged<'_>],
    changed: &[RepoPath],
    editor: Option<&Editor>,
) -> forewarn_core::Result<String> {
    let governing = governing(checkout, changed)?;
    let has_news = !stale.report.waivers.is_empty() || !stale.remarks.departures.is_empty();
    let verdict = match stale.outcome() {
        Outcome::Findings => "flagged",
        Outcome::Done if governing.is_empty() && !has_news => "ungoverned",
        Outcome::Done => "clear",
    };
    // Teammates who have not opted in would not read the file.
    let usable = editor.filter(|_| checkout.settings().row_files);
    let mut proposals = HashMap::new();
    let mut links = |flag: &Flag| {
        let now = checkout.decision_set().ok()?.get(flag.now.source, &flag.now.id)?;
        let editor = usable?;
        let proposal = proposals
            .entry((now.source, now.id.clone()))
            .or_insert_with(|| editor.link("Propose another rule", &proposal(checkout, now)?));
        let validation = validation(checkout, now, &flag.path);
        let validation = validation.and_then(|row| editor.link("It still holds", &row));
        Some(validation.into_iter().chain(proposal.clone()).collect::<Vec<_>>().join(" · "))
    };
    let mut blocks = markdown::blocks(stale, flagged, MAX_FLAG_BYTES, &mut links);
    if editor.is_some() && !flagged.is_empty() {
        blocks.push(usable.map_or_else(
            || {
                "With `row_files: true` in the settings, each flag has a link that settles it."
                    .into()
            },
            Editor::advice,
        ));
    }
    blocks.extend(governing);
    Ok(format!("<!-- forewarn: {verdict} -->\n{}\n", blocks.join("\n\n")))
}

fn validation(checkout: &Checkout, now: &Decision, path: &RepoPath) -> Option<RowFile> {
    let check = Check { scope: Scope::new([Scope::entry_for(path.as_str())]), ..Check::default() };
    ops::validation_file(checkout, now, &check).ok()?
}

/// `None` for a decision that has to be replaced in its own format.
fn proposal(checkout: &Checkout, now: &Decision) -> Option<RowFile> {
    let draft = Draft {
        text: Some("THE NEW RULE".into()),
        supersedes: vec![now.clone()],
        proposed: true,
        ..Draft::default()
    };
    Some(ops::plan(checkout, &draft).ok()?.row_file())
}

fn governing(checkout: &Checkout, changed: &[RepoPath]) -> forewarn_core::Result<Vec<String>> {
    let decision_set = checkout.decision_set()?;
    let mut positions = HashMap::new();
    let mut found: Vec<(&Decision, Vec<&RepoPath>)> = Vec::new();
    for path in changed {
        for decision in decision_set.covering(path, Status::Active) {
            let position = *positions.entry((decision.source, &decision.id)).or_insert_with(|| {
                found.push((decision, Vec::new()));
                found.len() - 1
            });
            found[position].1.push(path);
        }
    }
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let mut bytes = 0;
    let items = found.iter().map(|(decision, paths)| item(decision, paths)).take_while(|item| {
        bytes += item.len() + 1;
        bytes <= MAX_DECISION_BYTES
    });
    let mut items: Vec<_> = items.collect();
    let more = found.len() - items.len();
    items.extend(
        (more > 0).then(|| format!("- And {more} more, which `forewarn governing` lists.")),
    );
    Ok(vec!["### Decisions that govern this change".into(), items.join("\n")])
}

fn item(decision: &Decision, paths: &[&RepoPath]) -> String {
    let mut files: Vec<_> = paths.iter().take(MAX_NAMED_FILES).map(ToString::to_string).collect();
    let others = paths.len() - files.len();
    files.extend((others > 0).then(|| counted(others, "other file")));
    let quoted = |text: &str| escaped(&clipped(text, MAX_QUOTE));
    let why = decision.why.as_deref().map(|why| format!("\n  - Why: {}", quoted(why)));
    // Our own word comes first, so that no text starts a line.
    format!(
        "- Rule: {} ({}){}\n  - Governs: {}",
        quoted(&decision.text),
        escaped(decision.id.as_str()),
        why.unwrap_or_default(),
        quoted(&files.join(", "))
    )
}
