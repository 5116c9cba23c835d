//! A folder of payloads, and the `host.yml` that says how the host sends them and reads replies.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::{fmt, fs};

use forewarn_core::{files, text};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Error;
use super::replies::{Meaning, Shape};

pub const REPO: &str = "{{repo}}";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Host {
    pub name: String,
    origins: Vec<Origin>,
    #[serde(default)]
    pub arguments: Vec<String>,
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    #[serde(default)]
    pub fields: Fields,
    /// The fields that set a subagent's payloads apart from its parent's.
    pub subagent: Option<Map<String, Value>>,
    pub max_characters: Option<usize>,
    pub max_bytes: Option<usize>,
    /// Whether the calls of one answer all carry the same time.
    #[serde(default)]
    pub stamps_answers: bool,
    pub replies: Vec<Shape>,
    actions: BTreeMap<Kind, Vec<Action>>,
    #[serde(skip)]
    pub payloads: BTreeMap<String, Value>,
}

/// Where some payloads come from.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// The version of the host that they were recorded from.
    recorded: Option<String>,
    /// For payloads that are not recordings, what their shape rests on.
    written_from: Option<String>,
    /// If empty, all that no other origin names.
    #[serde(default)]
    payloads: Vec<String>,
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.recorded, self.written_from.as_deref().unwrap_or_default()) {
            (Some(version), _) => write!(formatter, "recorded from version {version}"),
            (None, basis) => write!(formatter, "not recorded, but written from {basis}"),
        }
    }
}

/// JSON pointers to the fields that a scenario fills in, wherever a payload has them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fields {
    pub session: Vec<String>,
    pub call: Vec<String>,
    pub time: Vec<String>,
    /// A prompt or a shell command.
    pub text: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Start,
    SubagentStart,
    Prompt,
    Read,
    Edit,
    Shell,
    EndOfAnswer,
    Stop,
    StopAgain,
    SubagentStop,
    Abort,
    Compact,
    Other,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, formatter)
    }
}

/// One thing that an agent does, as the payloads that its host sends for it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// Sent in order, until one is refused.
    pub send: Vec<String>,
    /// Sent once the call has run.
    #[serde(default)]
    pub then: Vec<String>,
    #[serde(default)]
    pub if_refused: Vec<String>,
    /// The files that it reads or changes.
    #[serde(default)]
    pub files: Vec<String>,
    /// Those of them that do not exist beforehand.
    #[serde(default)]
    pub new: Vec<String>,
    /// A word that the payloads hold only as the edit's new content.
    pub writes: Option<String>,
    /// A word that its files must hold, as a substitution needs.
    pub replaces: Option<String>,
    /// The linked worktree that it happens in.
    pub worktree: Option<String>,
    /// A symbolic link through which it reaches its file.
    pub link: Option<String>,
    #[serde(default)]
    pub by_subagent: bool,
}

impl Action {
    fn payloads(&self) -> impl Iterator<Item = &String> {
        self.send.iter().chain(&self.then).chain(&self.if_refused)
    }
}

/// The event is the first part of a payload's file name.
pub fn event_of(payload: &str) -> &str {
    payload.split('.').next().unwrap_or_default()
}

impl Host {
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let file = folder.join("host.yml");
        let mut host: Self = parse(&file, |text| serde_yaml::from_str(text))?;
        let invalid = |reason| Error::Description { file: file.clone(), reason };
        for entry in fs::read_dir(folder).map_err(|error| invalid(error.to_string()))?.flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
                let payload = parse(&path, |text| serde_json::from_str(text))?;
                host.payloads.insert(entry.file_name().display().to_string(), payload);
            }
        }
        host.check().map_err(invalid)?;
        Ok(host)
    }

    /// The first is the one that scenarios aim at files of their own.
    pub fn actions(&self, kind: Kind) -> &[Action] {
        self.actions.get(&kind).map_or(&[], Vec::as_slice)
    }

    /// Whether a shim can tell where one answer of the model ends.
    pub fn marks_answers(&self) -> bool {
        self.stamps_answers || !self.actions(Kind::EndOfAnswer).is_empty()
    }

    pub fn origin_of(&self, payload: &str) -> Option<&Origin> {
        let names_it = |origin: &&Origin| origin.payloads.iter().any(|name| name == payload);
        let the_rest = || self.origins.iter().find(|origin| origin.payloads.is_empty());
        self.origins.iter().find(names_it).or_else(the_rest)
    }

    /// Whether a reply to some payload of this action can have that meaning.
    pub fn has_channel(&self, action: &Action, meaning: Meaning) -> bool {
        let mut shapes = self.replies.iter().filter(|shape| shape.means == meaning);
        shapes.any(|shape| action.payloads().any(|payload| shape.answers(event_of(payload))))
    }

    fn check(&self) -> Result<(), String> {
        let actions = || self.actions.values().flatten();
        let in_origins = self.origins.iter().flat_map(|origin| &origin.payloads);
        let mut named = actions().flat_map(Action::payloads).chain(in_origins);
        if let Some(name) = named.find(|name| !self.payloads.contains_key(*name)) {
            return Err(format!("it names {name}, which is not in the folder"));
        }
        if self.origins.iter().any(|one| one.recorded.is_some() == one.written_from.is_some()) {
            return Err("each origin needs either `recorded` or `written_from`".into());
        }
        if let Some(name) = self.payloads.keys().find(|name| self.origin_of(name).is_none()) {
            return Err(format!("no entry of `origins` covers {name}"));
        }
        if self.fields.session.is_empty() {
            return Err("`fields.session` must point to the session's id".into());
        }
        let Fields { session, call, time, text } = &self.fields;
        let is_used = |pointer| self.payloads.values().any(|one| one.pointer(pointer).is_some());
        if let Some(pointer) =
            [session, call, time, text].into_iter().flatten().find(|p| !is_used(p))
        {
            return Err(format!("no payload has a field at the JSON pointer {pointer}"));
        }
        for (kind, actions) in &self.actions {
            actions.iter().try_for_each(|action| check_action(*kind, action))?;
        }
        self.check_main_edit()
    }

    /// Most scenarios rest on it, and a suite that skipped them would prove nothing.
    fn check_main_edit(&self) -> Result<(), String> {
        let edit = self.actions(Kind::Edit).first().ok_or("`actions` needs an `edit`")?;
        let sent: String = edit.send.iter().map(|name| self.payloads[name].to_string()).collect();
        match (edit.files.as_slice(), &edit.writes) {
            ([file], Some(word)) if sent.contains(file) && sent.contains(word) => Ok(()),
            _ => Err("the first `edit` needs one file and `writes`, both in its payload".into()),
        }
    }
}

fn check_action(kind: Kind, action: &Action) -> Result<(), String> {
    let first = action.send.first().ok_or(format!("one `{kind}` action sends nothing"))?;
    if matches!(kind, Kind::Read | Kind::Edit) && action.files.is_empty() {
        return Err(format!("the `{kind}` action that sends {first} needs `files`"));
    }
    let stays_inside = |path: &str| {
        !path.is_empty()
            && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
    };
    let mut paths = action.files.iter().chain(&action.link);
    let stray = paths.find(|path| !stays_inside(path));
    let stray_worktree =
        || action.worktree.as_ref().filter(|path| !path.starts_with(REPO) || !stays_inside(path));
    match stray.or_else(stray_worktree) {
        Some(path) => Err(format!("{path} is outside the scratch repository")),
        None => Ok(()),
    }
}

fn parse<T, E: ToString>(file: &Path, parser: impl Fn(&str) -> Result<T, E>) -> Result<T, Error> {
    let invalid = |reason| Error::Description { file: file.to_owned(), reason };
    let bytes = files::read(file).map_err(|error| invalid(error.to_string()))?;
    let bytes = bytes.ok_or_else(|| invalid("there is no such file".into()))?;
    parser(&text::decode(&bytes)).map_err(|error| invalid(error.to_string()))
}
