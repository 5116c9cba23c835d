//! What a host tells the engine, and what it gets back.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::advice::Loading;

/// One hook call, in no host's spelling.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The host's name.
    pub host: &'static str,
    /// What can be delivered in answer.
    pub capabilities: &'static Capabilities,
    /// The host's id for the session.
    pub session: String,
    /// The subagent within that session, if it is one.
    pub agent: Option<String>,
    /// The folders that the session works in: the current one first, the one it began in last.
    pub folders: Vec<PathBuf>,
    /// What is happening.
    pub kind: EventKind,
}

impl Event {
    /// Where relative paths start.
    pub(super) fn folder(&self) -> &Path {
        self.folders.first().map_or(Path::new(""), PathBuf::as_path)
    }
}

/// A point in an agent's session.
#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    /// A session or a subagent starts, or a session is resumed.
    Start,
    /// The agent goes on with an empty or compacted context.
    Restart,
    /// The agent is losing its context, and cannot be told anything now.
    Forget,
    /// The user has typed this.
    Prompt(String),
    /// A tool is about to run.
    Before(ToolCall),
    /// A tool has run.
    After(ToolCall),
    /// Every call of one model answer has run.
    BatchEnd,
    /// The agent has finished its turn, and no hook has prolonged it yet.
    TurnEnd,
}

/// One use of a tool.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolCall {
    /// Equal when a host fires twice for one call, and different when the agent repeats a call.
    pub id: Option<String>,
    /// A hash of the tool's input, by which a repeat is known.
    pub fingerprint: u64,
    /// What it does.
    pub action: Action,
}

/// What a tool does to files. Paths are absolute, or relative to the event's first folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Action {
    /// The files that it shows to the agent.
    pub reads: Vec<PathBuf>,
    /// The files and folders that it plainly creates, edits, deletes or moves.
    pub writes: Vec<PathBuf>,
    /// Of `writes`, an entry for each that is a deletion.
    pub removals: Vec<PathBuf>,
    /// What it would do to the text of `writes`, in order. A write with no entry cannot be told.
    pub edits: Vec<Edit>,
    /// The folders in which it runs programs whose work cannot be told.
    pub script_folders: Vec<PathBuf>,
    /// The words of each simple command in a shell call.
    pub commands: Vec<Vec<String>>,
    /// What else it may change.
    pub side_effects: SideEffects,
}

/// One change to one file, as far as it can be told before the tool runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Spelt as in [`Action::writes`].
    pub path: PathBuf,
    /// What happens to its text.
    pub change: Change,
}

/// What a write does to a file's text. Each applies to what the call's earlier changes left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// This becomes the whole file.
    Content(String),
    /// This is added at the end.
    Append(String),
    /// These lines are added at some place.
    Insert(String),
    /// `new` takes the place of the first `old`, or of each.
    Replace {
        /// The text to find.
        old: String,
        /// The text to put there.
        new: String,
        /// Whether every occurrence is replaced.
        all: bool,
    },
    /// A script of `sed`, or of `perl -p`, runs on the file.
    Sed {
        /// Its commands.
        script: String,
        /// Whether its regular expressions are extended ones.
        is_extended: bool,
        /// Whether it is in Perl.
        is_perl: bool,
        /// Whether it takes the whole file for one line.
        is_whole: bool,
    },
    /// The hunks of a patch, from the top of the file down.
    Patch(Vec<Hunk>),
    /// A notebook cell gets this source. Without an id the cell is new.
    Cell {
        /// The id of the cell that is replaced.
        id: Option<String>,
        /// Its text.
        source: String,
    },
    /// The file or folder at that path comes here, and is gone from there.
    MoveFrom(PathBuf),
    /// The file at that path is copied here.
    CopyFrom(PathBuf),
    /// The text of the file at that path is added at the end.
    AppendFrom(PathBuf),
    /// The file is deleted.
    Remove,
    /// Anything, so the file is judged once the tool has run.
    Unknown,
}

/// A run of lines in a patch. Both sides hold the context, and end each line with `\n`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// The lines that are kept or removed.
    pub old: String,
    /// The lines that are kept or added.
    pub new: String,
    /// Whether its `@@` line says where it goes. If nothing does, it goes at the end.
    pub has_header: bool,
}

/// What a call may change besides the paths that it names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SideEffects {
    /// Nothing.
    #[default]
    None,
    /// Anything, as a script may.
    Unknown,
    /// Anything, even after the call has returned, as a background job may.
    Lasting,
}

/// What to do with a hook call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response {
    /// Nothing to say.
    Silent,
    /// Add the text to the agent's context; the call goes on.
    Inform(String),
    /// Refuse this call with the text as its reason; the same call passes next time.
    Interrupt(String),
    /// Hand the call to the host's own permission prompt.
    Ask(String),
    /// Keep the turn going with the text.
    Continue(String),
}

impl Response {
    /// The words, if there are any.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Silent => None,
            Self::Inform(text) | Self::Interrupt(text) | Self::Ask(text) | Self::Continue(text) => {
                Some(text)
            }
        }
    }

    /// Both texts, in the stronger of the two ways and with its text first.
    pub(super) fn and(self, other: Self) -> Self {
        let strength = |response: &Self| match response {
            Self::Silent => 0,
            Self::Inform(_) => 1,
            Self::Ask(_) => 2,
            Self::Interrupt(_) | Self::Continue(_) => 3,
        };
        let (strong, weak) =
            if strength(&other) > strength(&self) { (other, self) } else { (self, other) };
        match weak.text() {
            Some(more) => strong.reworded(|text| format!("{text}\n\n{more}")),
            None => strong,
        }
    }

    pub(super) fn within(self, max_bytes: usize) -> Self {
        self.reworded(|text| text[..text.floor_char_boundary(max_bytes)].to_owned())
    }

    fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        match self {
            Self::Silent => Self::Silent,
            Self::Inform(text) => Self::Inform(reword(&text)),
            Self::Interrupt(text) => Self::Interrupt(reword(&text)),
            Self::Ask(text) => Self::Ask(reword(&text)),
            Self::Continue(text) => Self::Continue(reword(&text)),
        }
    }
}

/// What a host can deliver. The engine never answers through a channel that is not listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Capabilities {
    /// The ways in which text reaches the model.
    pub channels: &'static [Channel],
    /// How the end of a batch of parallel calls is known.
    pub batches: Batches,
    /// The most bytes that a notice may have.
    pub max_bytes: usize,
    /// The rule files that it loads by itself, which are never repeated to it.
    #[serde(skip)]
    pub loads: &'static [Loading],
}

impl Capabilities {
    /// Whether the host has `channel`.
    pub fn has(&self, channel: Channel) -> bool {
        self.channels.contains(&channel)
    }
}

/// A way in which text reaches the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    /// Context at the start of a session.
    Start,
    /// Context at the start of a subagent.
    SubagentStart,
    /// Context with the user's prompt.
    Prompt,
    /// Context sent before a tool runs, which arrives with its result.
    BeforeTool,
    /// Context sent after a tool has run.
    AfterTool,
    /// The reason for refusing a call.
    Interrupt,
    /// The host's own permission prompt.
    Ask,
    /// The reason for prolonging a turn.
    TurnEnd,
}

/// How a host shows which calls came from one model answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Batches {
    /// It sends the end of the batch, as an event, after the last.
    Marked,
    /// The same, unless its version or its user keeps it from doing so. Until the first mark of a
    /// session it counts as unmarked.
    MarkedIfSent,
    /// They share one id.
    SharedId,
    /// It does not, so a batch lasts until a refused call is repeated or a new prompt comes.
    Unmarked,
}
