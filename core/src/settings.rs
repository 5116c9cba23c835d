//! The team's settings, `.trailstone/forewarn.yml`.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::de::{self, DeserializeOwned, IgnoredAny, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::model::GlobLoad;
use crate::{Fix, Pattern, PatternKind, Problem, ProblemKind, Scope, Source, Status, text};

/// Where the settings live, from the repository root.
pub const PATH: &str = ".trailstone/forewarn.yml";

/// Settings that a team shares. Every one is optional.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch")]
pub struct Settings {
    /// The formats that hooks read besides the ledgers. Commands read all that they find.
    #[serde(deserialize_with = "known_sources")]
    pub sources: Vec<Source>,
    /// Whether AGENTS.md, its like and the hosts' rule folders are read.
    pub rule_files: bool,
    /// The default branch, where git does not say.
    pub default_branch: Option<String>,
    /// The remote that holds the default branch, where git does not say.
    pub remote: Option<String>,
    /// Branches that do not follow the default branch's decisions, as globs.
    pub independent_branches: Vec<String>,
    /// Whether a row written off the default branch gets a file of its own, so that pull
    /// requests do not conflict. trailstone and older versions do not read those files.
    pub row_files: bool,
    /// Which flags stop a push.
    #[serde(deserialize_with = "in_any_case")]
    pub guard: Guard,
    /// Which edits are interrupted.
    #[serde(deserialize_with = "in_any_case")]
    pub interrupt: Interrupt,
    /// Whether a turn that changed files ends with a request to record its decisions.
    pub capture: bool,
    /// What the commit gate does with a commit that declares no relation.
    #[serde(deserialize_with = "in_any_case")]
    pub trail_gate: Gate,
    /// Folders of ADRs, besides the customary ones.
    pub adr_folders: Vec<String>,
    /// What the team's own status words in ADRs mean, such as `parked: proposed`.
    #[serde(deserialize_with = "statuses_by_word")]
    pub adr_statuses: BTreeMap<String, Status>,
    /// Scopes for records that have none, by source and then by id, or by file for an ADR.
    #[serde(deserialize_with = "known_entries")]
    pub scopes: BTreeMap<Source, BTreeMap<String, Vec<String>>>,
    /// Patterns for records of other formats, by source and then by id, or by file for an ADR.
    #[serde(deserialize_with = "known_entries")]
    pub patterns: BTreeMap<Source, BTreeMap<String, Forbidden>>,
    /// Paths and commands for which an agent must ask its user first.
    #[serde(deserialize_with = "known_entries")]
    pub stop_triggers: BTreeMap<StopCategory, StopTrigger>,
    /// Whether hooks fill in the files and decisions of the decision memory's session log.
    pub session_log: bool,
    /// Paths that the trail log's commit hook watches. Empty means all.
    pub journal_paths: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sources: Vec::new(),
            rule_files: true,
            default_branch: None,
            remote: None,
            independent_branches: vec!["release/*".into(), "release-*".into()],
            row_files: false,
            guard: Guard::default(),
            interrupt: Interrupt::default(),
            capture: false,
            trail_gate: Gate::default(),
            adr_folders: Vec::new(),
            adr_statuses: BTreeMap::new(),
            scopes: BTreeMap::new(),
            patterns: BTreeMap::new(),
            stop_triggers: BTreeMap::new(),
            session_log: false,
            journal_paths: Vec::new(),
        }
    }
}

impl Settings {
    /// Reads a settings file. Keys and sources that this version does not know are left out.
    pub fn parse(bytes: &[u8]) -> Result<Self, Box<Problem>> {
        let problem = |cause: String, line| {
            let problem = Problem::new(Source::Ledger, ProblemKind::Unreadable, cause);
            Box::new(problem.at(PATH, line).fix(Fix::CorrectSetting))
        };
        let yaml = text::decode(bytes);
        let settings: Option<Self> = crate::yaml::read(&yaml)
            .map_err(|error| problem(error.to_string(), error.location().map(|at| at.line())))?;
        let settings = settings.unwrap_or_default();
        // YAML takes a bare exclusion for a tag, and leaves an empty entry.
        if settings.globs().any(String::is_empty)
            && let Some(index) = yaml.lines().position(|line| line.trim_start().starts_with("- !"))
        {
            return Err(problem(
                "an entry that starts with `!` needs quotes".into(),
                Some(index + 1),
            ));
        }
        let mut load = GlobLoad::default();
        for glob in settings.globs() {
            let overload = || load.add(&Scope::new([glob])).err().map(|error| error.to_string());
            if let Some(fault) = Scope::fault_in(glob).or_else(overload) {
                let cause = format!("cannot use `{}`: {fault}", text::clipped(glob, 60));
                let line = yaml.lines().position(|line| line.contains(glob.as_str()));
                return Err(problem(cause, line.map(|index| index + 1)));
            }
        }
        let given = settings.patterns.values().flat_map(BTreeMap::values);
        if let Some(fault) =
            given.map(Forbidden::patterns).find_map(|all| Pattern::fault_among(&all))
        {
            return Err(problem(fault, None));
        }
        Ok(settings)
    }

    /// Every entry that is matched as a scope's is.
    fn globs(&self) -> impl Iterator<Item = &String> {
        let scopes = self.scopes.values().flat_map(BTreeMap::values).flatten();
        let triggers = self.stop_triggers.values().flat_map(|trigger| &trigger.paths);
        scopes.chain(triggers).chain(&self.journal_paths).chain(&self.independent_branches)
    }

    /// Whether `branch` does not follow the default branch's decisions.
    pub fn is_independent(&self, branch: &str) -> bool {
        Scope::new(&self.independent_branches).covers(&crate::RepoPath::new(branch))
    }

    /// Adds what another copy says of which records there are and what they govern.
    pub(crate) fn absorb(&mut self, other: Self) {
        self.sources.extend(other.sources);
        for folder in other.adr_folders {
            if !self.adr_folders.contains(&folder) {
                self.adr_folders.push(folder);
            }
        }
        for (source, records) in other.patterns {
            for (id, theirs) in records {
                self.patterns
                    .entry(source)
                    .or_default()
                    .entry(id)
                    .or_default()
                    .add(&theirs.patterns());
            }
        }
        for (word, status) in other.adr_statuses {
            self.adr_statuses.entry(word).or_insert(status);
        }
        for (source, scopes) in other.scopes {
            for (id, scope) in scopes {
                self.scopes.entry(source).or_default().entry(id).or_insert(scope);
            }
        }
    }
}

/// The patterns of one record, under the keys that a ledger's row has for them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Forbidden {
    /// Literal texts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forbid: Vec<String>,
    /// Regular expressions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forbid_regex: Vec<String>,
    /// Structural patterns.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    forbid_code: Vec<String>,
}

impl Forbidden {
    pub(crate) fn patterns(&self) -> Vec<Pattern> {
        let lists = PatternKind::KEYS.into_iter().zip([
            &self.forbid,
            &self.forbid_regex,
            &self.forbid_code,
        ]);
        lists
            .flat_map(|((kind, _), texts)| texts.iter().map(move |text| Pattern::new(kind, text)))
            .collect()
    }

    pub(crate) fn add(&mut self, patterns: &[Pattern]) {
        for ((kind, _), texts) in PatternKind::KEYS.into_iter().zip([
            &mut self.forbid,
            &mut self.forbid_regex,
            &mut self.forbid_code,
        ]) {
            for pattern in patterns.iter().filter(|one| one.kind == kind) {
                if !texts.contains(&pattern.text) {
                    texts.push(pattern.text.clone());
                }
            }
        }
    }
}

fn in_any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(word: D) -> Result<T, D::Error> {
    /// An error keeps its line only if it is raised while the word is visited.
    struct Lowered<T>(PhantomData<T>);

    impl<T: DeserializeOwned> Visitor<'_> for Lowered<T> {
        type Value = T;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("one word")
        }

        fn visit_str<E: de::Error>(self, word: &str) -> Result<T, E> {
            T::deserialize(word.to_lowercase().into_deserializer())
        }
    }

    word.deserialize_str(Lowered(PhantomData))
}

fn known_sources<'de, D: Deserializer<'de>>(list: D) -> Result<Vec<Source>, D::Error> {
    Ok(Vec::<String>::deserialize(list)?.iter().filter_map(|name| Source::named(name)).collect())
}

fn known<K: DeserializeOwned>(name: &str) -> Option<K> {
    serde_json::from_value(name.to_lowercase().into()).ok()
}

fn known_entries<'de, D, K, V>(map: D) -> Result<BTreeMap<K, V>, D::Error>
where
    D: Deserializer<'de>,
    K: DeserializeOwned + Ord,
    V: Deserialize<'de>,
{
    struct Known<K, V>(BTreeMap<K, V>);

    impl<'de, K: DeserializeOwned + Ord, V: Deserialize<'de>> Visitor<'de> for Known<K, V> {
        type Value = BTreeMap<K, V>;

        fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("a map")
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self::Value, A::Error> {
            while let Some(name) = map.next_key::<String>()? {
                if let Some(key) = known(&name) {
                    self.0.insert(key, map.next_value()?);
                } else {
                    map.next_value::<IgnoredAny>()?;
                }
            }
            Ok(self.0)
        }
    }

    map.deserialize_map(Known(BTreeMap::new()))
}

/// A warning for each key and source that [`Settings::parse`] leaves out. It may be a slip, or
/// come from a teammate's newer version.
pub(crate) fn unknown_names(bytes: &[u8]) -> Vec<Problem> {
    use serde_json::json;
    use serde_yaml::Value;

    fn names_in(value: &Value) -> impl Iterator<Item = &str> {
        let keys = value.as_mapping().into_iter().flat_map(|map| map.keys());
        keys.chain(value.as_sequence().into_iter().flatten()).filter_map(Value::as_str)
    }

    let yaml = text::decode(bytes);
    let settings: Value = crate::yaml::read(&yaml).unwrap_or_default();
    let keys_of = |all: serde_json::Value| -> Vec<String> {
        all.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect()
    };
    let mut problems = Vec::new();
    let mut check = |what: &str, within: &Value, choices: &[String], is_known: fn(&str) -> bool| {
        for name in names_in(within)
            .filter(|name| !is_known(name) && !choices.iter().any(|one| one == name))
        {
            let name = text::clipped(name, 60);
            let nearest = choices.iter().min_by_key(|one| strsim::osa_distance(one, &name));
            let nearest = nearest.map_or("", String::as_str);
            let message =
                format!("the {what} `{name}` is unknown, and ignored; the nearest is `{nearest}`");
            let has_it = |line: &str| {
                let words = crate::ledger::layout::uncommented(line)
                    .split([' ', ':', ',', '[', ']', '{', '}', '"', '\'']);
                words.into_iter().any(|word| word == name)
            };
            let line = yaml.lines().position(has_it).map(|index| index + 1);
            let problem = Problem::new(Source::Ledger, ProblemKind::Malformed, message);
            problems.push(problem.at(PATH, line).fix("correct it, or upgrade forewarn"));
        }
    };
    check("key", &settings, &keys_of(json!(Settings::default())), |_| false);
    let sources: Vec<_> = Source::interned().map(|source| source.name().to_owned()).collect();
    for key in ["sources", "scopes", "patterns"] {
        check("source", &settings[key], &sources, |name| Source::named(name).is_some());
    }
    let categories = ["security", "destructive", "irreversible", "financial"].map(String::from);
    let triggers = &settings["stop_triggers"];
    check("key", triggers, &categories, |name| known::<StopCategory>(name).is_some());
    for name in names_in(triggers).filter(|name| known::<StopCategory>(name).is_some()) {
        check("key", &triggers[name], &keys_of(json!(StopTrigger::default())), |_| false);
    }
    let by_id = settings["patterns"].as_mapping().into_iter().flat_map(|sources| sources.values());
    for given in by_id.filter_map(Value::as_mapping).flat_map(|ids| ids.values()) {
        check("key", given, &PatternKind::KEYS.map(|(_, key)| key.to_owned()), |_| false);
    }
    problems
}

fn statuses_by_word<'de, D: Deserializer<'de>>(
    map: D,
) -> Result<BTreeMap<String, Status>, D::Error> {
    let meaning = |(word, meaning): (String, String)| {
        if !word.contains(char::is_alphanumeric) {
            return Err(de::Error::custom(format!("`{word}` is no word")));
        }
        let status = match meaning.to_lowercase().as_str() {
            "accepted" => Ok(Status::Active),
            "deprecated" => Ok(Status::Retired),
            name => Status::deserialize(name.into_deserializer()),
        };
        Ok((word, status?))
    };
    BTreeMap::<String, String>::deserialize(map)?.into_iter().map(meaning).collect()
}

/// Which flags stop a push.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    /// Those on files that the push or the pull request changes.
    #[default]
    Changed,
    /// Every flag at the pushed tip. A pull request also answers for the reversals that it adds.
    All,
    /// None; they are only shown.
    Warn,
}

/// Which edits are interrupted once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Interrupt {
    /// Those under a reversal that the agent has not been told of.
    #[default]
    Reversed,
    /// Those under any decision that the agent has not been told of.
    Governed,
}

/// What the commit gate does with a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Gate {
    /// Warn, and let the commit through.
    #[default]
    Flag,
    /// Stop the commit.
    Reject,
}

/// Why an agent must stop and ask.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum StopCategory {
    /// Keys, authentication, encryption.
    Security,
    /// Deleting or dropping in bulk.
    Destructive,
    /// Schema migrations, renames.
    Irreversible,
    /// Payments, pricing.
    Financial,
}

/// What falls in one [`StopCategory`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct StopTrigger {
    /// Files, folders or globs, matched as a scope is.
    pub paths: Vec<String>,
    /// Patterns for shell commands.
    pub commands: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_may_be_in_any_letter_case() {
        let typed = "sources: [Trailers]\nguard: Warn\ninterrupt: Governed\ntrail_gate: REJECT\n";
        let clean = Settings::parse(typed.to_lowercase().as_bytes()).unwrap();
        assert_eq!((&clean.sources[..], clean.guard), (&[Source::Trailers][..], Guard::Warn));
        assert_eq!(Settings::parse(typed.as_bytes()).unwrap(), clean);
    }

    #[test]
    fn a_glob_that_could_match_nothing_is_refused() {
        let glob = "{a,b}".repeat(9);
        for key in [
            "journal_paths:",
            "scopes:\n trailers:\n  '1':",
            "stop_triggers:\n security:\n  paths:",
        ] {
            let yaml = format!("{key} ['{glob}']\n");
            let problem = Settings::parse(yaml.as_bytes()).unwrap_err().to_string();
            let place = format!("yml:{}: cannot use `{glob}`", yaml.lines().count());
            assert!(problem.contains(&place), "{problem}");
        }
    }

    #[test]
    fn an_unknown_key_or_source_is_named_and_the_rest_holds() {
        let yaml = "gaurd: all\nsources: [trailer, trailers]\nscopes:\n  wiki: 7\nstop_triggers:\n  \
                    legal: [x]\n  security:\n    path: [a]\n    commands: [b]\ncapture: true\n";
        let known =
            "sources: [trailers]\nstop_triggers: {security: {commands: [b]}}\ncapture: true";
        assert_eq!(Settings::parse(yaml.as_bytes()), Settings::parse(known.as_bytes()));
        assert_eq!(unknown_names(known.as_bytes()), []);

        let problems = unknown_names(yaml.as_bytes());
        let lines: Vec<_> = problems.iter().filter_map(|one| one.location.as_ref()?.line).collect();
        assert_eq!(lines, [1, 2, 4, 6, 8]);
        for (position, nearest) in [(0, "`guard`"), (1, "`trailers`"), (4, "`paths`")] {
            assert!(problems[position].message.contains(nearest), "{problems:?}");
        }
    }

    #[test]
    fn an_unknown_word_is_named_with_its_line_and_the_choices() {
        let problem = Settings::parse(b"capture: true\nguard: Strict\n").unwrap_err().to_string();
        assert!(problem.contains("yml:2: guard: ") && problem.contains("`warn`"), "{problem}");
    }
}
