//! What hooks leave for `stats` and `doctor`. Writing never fails a caller, and a damaged entry
//! is skipped.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::store::{is_younger, open_creating};
use crate::staleness::Flag;
use crate::{Checkout, DecisionId, RepoPath, Source, text};

const LOG: &str = "notices.jsonl";
const OLDER_LOG: &str = "notices.old.jsonl";
const MAX_LOG_BYTES: u64 = 8 << 20;
/// When a busy host's hook last ran is rewritten this rarely.
const FIRED_PRECISION: Duration = Duration::from_mins(1);

/// A reversal was shown for one file. It holds ids and no text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct NoticeRecord {
    /// When.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// Where it was shown.
    pub surface: Surface,
    /// The host, if a hook showed it.
    pub host: Option<String>,
    /// The file.
    pub path: RepoPath,
    /// The source of the decision in force.
    pub source: Source,
    /// The decision that the file was written under.
    pub was: DecisionId,
    /// The decision in force.
    pub now: DecisionId,
    /// The reversal that replaced `was`.
    pub reversal: DecisionId,
    /// Whether the file was flagged, and not merely under a recent reversal.
    pub flagged: bool,
    /// Whether a call was refused for it.
    pub interrupted: bool,
}

impl NoticeRecord {
    /// `flag`, shown outside any hook.
    pub fn of(flag: &Flag, surface: Surface, at: Timestamp) -> Self {
        Self {
            at,
            surface,
            host: None,
            path: flag.path.clone(),
            source: flag.now.source,
            was: flag.was.id.clone(),
            now: flag.now.id.clone(),
            reversal: flag.reversal.clone(),
            flagged: true,
            interrupted: false,
        }
    }
}

/// Where a reversal can be shown.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Surface {
    /// With the user's prompt.
    Prompt,
    /// With a file that the agent read.
    Read,
    /// At an edit.
    Edit,
    /// At a shell command that writes.
    Shell,
    /// At the end of a turn.
    TurnEnd,
    /// By the push guard.
    Guard,
    /// By an MCP tool.
    Mcp,
}

/// When a host's hook last ran in a repository, and what it last failed on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HostActivity {
    /// Right to within a minute.
    #[schemars(with = "Option<String>")]
    pub last_fired: Option<Timestamp>,
    /// The newest call that failed open.
    pub last_failure: Option<HookFailure>,
}

/// A hook call that failed open.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HookFailure {
    /// When.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The cause, as one printable line.
    pub message: String,
}

impl Checkout {
    /// Appends to the log that all work trees of the repository share.
    pub fn log_notices(&self, notices: &[NoticeRecord]) {
        let log = self.state_folder().join(LOG);
        if fs::metadata(&log).is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            fs::rename(&log, log.with_file_name(OLDER_LOG)).ok();
        }
        // One write, so that racing writers do not interleave. Each line opens with a break, which
        // keeps it apart from a torn one.
        let lines = notices.iter().filter_map(|record| serde_json::to_string(record).ok());
        let lines = lines.fold(String::new(), |all, line| all + "\n" + &line);
        if !lines.is_empty() {
            let file = open_creating(&log, File::options().append(true));
            file.and_then(|mut file| file.write_all(lines.as_bytes())).ok();
        }
    }

    /// The logged notices, oldest first. One file and reversal may appear many times.
    pub fn logged_notices(&self) -> Vec<NoticeRecord> {
        let logs = [OLDER_LOG, LOG]
            .map(|name| fs::read(self.state_folder().join(name)).unwrap_or_default());
        let lines = logs.iter().flat_map(|log| log.split(|&byte| byte == b'\n'));
        lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
    }

    /// What the hook of `host` has done in this repository.
    pub fn host_activity(&self, host: &str) -> HostActivity {
        HostActivity {
            last_fired: read_note(&self.host_note(host, "fired")),
            last_failure: read_note(&self.host_note(host, "failed")),
        }
    }

    /// Records why a hook call of `host` failed open.
    pub fn note_hook_failure(&self, host: &str, cause: &str) {
        let message = text::clipped(&text::printable(cause), 500).into_owned();
        let failure = HookFailure { at: self.environment().now(), message };
        write_note(&self.host_note(host, "failed"), &failure).ok();
    }

    pub(crate) fn note_fired(&self, host: &str) {
        let note = self.host_note(host, "fired");
        if !is_younger(&note, FIRED_PRECISION) {
            write_note(&note, &self.environment().now()).ok();
        }
    }

    fn host_note(&self, host: &str, kind: &str) -> PathBuf {
        self.state_folder().join(format!("hosts/{host}.{kind}"))
    }
}

fn read_note<T: DeserializeOwned>(note: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(note).ok()?).ok()
}

fn write_note(note: &Path, value: &impl Serialize) -> io::Result<()> {
    open_creating(note, File::options().write(true).truncate(true))?
        .write_all(&serde_json::to_vec(value)?)
}
