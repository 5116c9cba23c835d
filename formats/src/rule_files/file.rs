//! Reading one rule file.

use std::collections::HashSet;

use forewarn_core::format::Tree;
use forewarn_core::{Decision, Location, Problem, ProblemKind, RepoPath, Scope, digest, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SOURCE;
use super::front_matter::{self, Applies};
use super::place::{self, Dialect, Place};

const MAX_BYTES: usize = 1 << 20;
const MAX_GLOBS: usize = 1_000;

/// One file of rules for agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleFile {
    /// Where it is.
    pub path: RepoPath,
    /// What it applies to. Empty if it is only read on request.
    pub scope: Scope,
    /// The team's Markdown: without front matter, forewarn's own blocks, and imports of other
    /// rule files.
    pub text: String,
    /// Why it cannot be read.
    pub problem: Option<Problem>,
    /// The folder that it speaks for.
    pub(super) folder: RepoPath,
    pub(super) place: String,
    /// Whether it applies to all of `folder`.
    pub(super) is_always: bool,
    /// The rule files that a host loads with it.
    pub(super) imports: Vec<RepoPath>,
    /// A digest of each paragraph and list item, by which a copy in another file is known.
    pub(super) blocks: Vec<u128>,
}

/// A file of rules for agents, such as AGENTS.md.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RuleFile")]
pub struct Listed {
    /// Where it is.
    pub path: RepoPath,
    /// What it applies to. Empty if it is only read on request.
    pub scope: Scope,
}

impl From<&RuleFile> for Listed {
    fn from(file: &RuleFile) -> Self {
        Self { path: file.path.clone(), scope: file.scope.clone() }
    }
}

impl Listed {
    /// Its scope, in words that follow "for".
    pub fn reach(&self) -> String {
        reach(&self.scope)
    }
}

pub(super) fn reach(scope: &Scope) -> String {
    match scope.to_string().as_str() {
        "" => "use on request".to_owned(),
        "." => "the whole repository".to_owned(),
        entries => text::bounded(entries, 200),
    }
}

impl RuleFile {
    /// `None` if `path` is no rule file, or is not there.
    pub(super) fn read(tree: &dyn Tree, path: &RepoPath) -> Option<Self> {
        let (folder, place) = place::locate(path)?;
        let mut file =
            Self { path: path.clone(), folder, place: place.path.to_owned(), ..Self::default() };
        let problem = match tree.read(path) {
            Ok(bytes) => file.fill(&bytes?, place).err().map(|cause| {
                Problem::new(SOURCE, ProblemKind::Unreadable, cause).fix("correct the file")
            }),
            Err(error) if error.is_cannot_tell() => {
                Some(Problem::caused_by(&error, SOURCE, ProblemKind::Incomplete))
            }
            Err(error) => Some(Problem::caused_by(&error, SOURCE, ProblemKind::Unreadable)),
        };
        file.problem = problem.map(|problem| problem.at(path.as_str(), None));
        file.scope.resolve_brackets(|path| tree.exists(path));
        Some(file)
    }

    fn fill(&mut self, bytes: &[u8], place: Place) -> Result<(), String> {
        if bytes.len() > MAX_BYTES {
            return Err(format!("it is past the limit of {} MiB", MAX_BYTES >> 20));
        }
        let mut whole = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        if whole.contains('\0') {
            return Err("it is not text".to_owned());
        }
        // Where git cannot make a link, it writes the link's target.
        if !whole.contains([' ', '\n']) && self.rule_file_at(&whole).is_some() {
            whole.insert(0, '@');
        }
        let (keys, body) = match front_matter::split(&whole) {
            Err(_) if place.dialect == Dialect::Plain => (Vec::new(), whole.as_str()),
            // Between two horizontal rules, a plain file has text like any other.
            Ok((keys, _))
                if place.dialect == Dialect::Plain
                    && !keys.first().is_some_and(|key| key.contains(':')) =>
            {
                (Vec::new(), whole.as_str())
            }
            split => split?,
        };
        self.scope = match front_matter::applies(place.dialect, &keys)? {
            Applies::Always => {
                self.is_always = true;
                self.scope_of(&["**".to_owned()])
            }
            Applies::To(globs) if globs.len() > MAX_GLOBS => {
                return Err(format!("it is past the limit of {MAX_GLOBS} globs"));
            }
            Applies::To(globs) => self.scope_of(&globs),
            Applies::OnRequest => Scope::default(),
        };
        for line in teams_lines(body) {
            let named = line.split_whitespace().filter_map(|word| word.strip_prefix('@'));
            let named =
                named.filter_map(|name| self.rule_file_at(name.trim_end_matches(['.', ',', ')'])));
            let imports: Vec<_> = named.collect();
            if imports.len() < line.split_whitespace().count().max(1) {
                self.text.extend([line, "\n"]);
            }
            self.imports.extend(imports);
        }
        self.text = self.text.trim().to_owned();
        let rules = blocks(&self.text).into_iter().filter(|block| !is_heading(block));
        self.blocks = rules.map(fingerprint).collect();
        Ok(())
    }

    fn rule_file_at(&self, relative: &str) -> Option<RepoPath> {
        self.path.parent().join(relative).filter(|path| place::locate(path).is_some())
    }

    fn scope_of(&self, globs: &[String]) -> Scope {
        let folder = self.folder.as_str();
        let entry = |glob: &str| {
            let glob = glob.trim_start_matches("./").trim_start_matches('/');
            // In a package's rule folder, people write paths from either top.
            let glob = glob.strip_prefix(&format!("{folder}/")).unwrap_or(glob);
            let below =
                if folder.is_empty() { String::new() } else { Scope::entry_for(folder) + "/" };
            let entry = below + glob;
            // As a folder, it takes in dot files too.
            match entry.strip_suffix("**/*").or_else(|| entry.strip_suffix("**")) {
                Some("") => ".".to_owned(),
                Some(whole) if whole.ends_with('/') => whole.to_owned(),
                _ => entry,
            }
        };
        let included = globs.iter().filter(|glob| !glob.starts_with('!')).map(|glob| entry(glob));
        Scope::new(included)
            .excluding(globs.iter().filter_map(|glob| glob.strip_prefix('!')).map(entry))
    }

    /// Whether it applies to `path`.
    pub fn covers(&self, path: &RepoPath) -> bool {
        covers(&self.scope, path)
    }

    /// The record that stands for it in a search.
    pub fn as_record(&self) -> Decision {
        let record = Decision::new(super::SOURCE, self.path.as_str(), "Rules for agents");
        let location = Some(Location { file: self.path.to_string(), line: None });
        Decision { scope: self.scope.clone(), location, ..record }
    }

    /// Whether it says anything.
    pub fn has_rules(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Its text less the blocks that are `known`, and less the headings that then head nothing.
    pub(super) fn text_beyond(&self, known: &HashSet<u128>) -> String {
        let (mut text, mut headings) = (String::new(), String::new());
        let mut has_dropped = false;
        for block in blocks(&self.text) {
            if is_heading(block) {
                headings =
                    if std::mem::take(&mut has_dropped) { String::new() } else { headings } + block;
            } else if known.contains(&fingerprint(block)) {
                has_dropped = true;
            } else {
                text.extend([&std::mem::take(&mut headings), block]);
            }
        }
        text
    }
}

/// To a host, unlike to a scope, `*` and `**` also match a name that starts with a dot.
pub(super) fn covers(scope: &Scope, path: &RepoPath) -> bool {
    let undotted = format!("/{path}").replace("/.", "/_");
    scope.covers(path)
        || (undotted[1..] != *path.as_str() && scope.covers(&RepoPath::new(&undotted[1..])))
}

/// The lines outside the blocks that `forewarn install` and trailstone write.
fn teams_lines(body: &str) -> Vec<&str> {
    let (mut kept, mut lines) = (Vec::new(), body.lines());
    while let Some(line) = lines.next() {
        let name = line.trim().strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
        if let Some(name) =
            name.filter(|name| name.starts_with("forewarn:") || *name == "trailstone:rules")
        {
            let (close, mut after) = (format!("<!-- /{name} -->"), lines.clone());
            if after.any(|line| line.trim() == close) {
                lines = after;
            }
        } else {
            kept.push(line);
        }
    }
    kept
}

/// Headings, paragraphs, top-level list items and fenced code, each with the blank lines after it.
fn blocks(text: &str) -> Vec<&str> {
    let (mut starts, mut offset) = (Vec::new(), 0);
    let (mut is_in_code, mut is_after_a_break) = (false, true);
    for line in text.split_inclusive('\n') {
        let is_item = line.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(". ")
            || ["- ", "* ", "+ "].iter().any(|mark| line.starts_with(mark));
        let is_blank = line.trim().is_empty();
        if !is_in_code && !is_blank && (is_after_a_break || is_item || is_heading(line)) {
            starts.push(offset);
        }
        is_in_code ^= line.trim_start().starts_with("```");
        is_after_a_break = is_blank || is_heading(line);
        offset += line.len();
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| &text[start..end]).collect()
}

fn is_heading(block: &str) -> bool {
    block.starts_with('#') && block.trim_start_matches('#').starts_with(' ')
}

/// The same for texts that differ only in whitespace.
pub(super) fn fingerprint(text: &str) -> u128 {
    digest(&text.split_whitespace().collect::<String>())
}
