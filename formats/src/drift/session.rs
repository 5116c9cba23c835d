//! One session's file and its open gates, on disk.

use std::path::{Path, PathBuf};

use forewarn_core::text::{clipped, slug};
use forewarn_core::{Checkout, Error, Problem, RepoPath, Result, Status, files, ops};
use xxhash_rust::xxh3::xxh3_64;

use super::draft::Draft;
use super::{DriftError, FOLDER, Gate, Record, SOURCE, SessionUpdate, Sheet, session_name};
use crate::drift;
use crate::markdown::{create_file, edit_file, inline};

const MAX_REQUEST_CHARACTERS: usize = 200;

/// The drift ledger of one session in one work tree. Its file need not exist.
pub struct Session<'a> {
    pub(super) checkout: &'a Checkout,
    name: String,
}

/// What a session's files hold.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// Every record, in the file's order.
    pub records: Vec<Record>,
    /// The changes that wait for the user.
    pub gates: Vec<Gate>,
    /// The lines that could not be read.
    pub problems: Vec<Problem>,
}

impl<'a> Session<'a> {
    /// The session with the host's id `id`.
    pub fn new(checkout: &'a Checkout, id: &str) -> Self {
        Self { checkout, name: session_name(id).into_owned() }
    }

    /// A new session for a host that gives no id, named after the user's first request.
    pub fn derived_from(checkout: &'a Checkout, request: &str) -> Self {
        // The time keeps apart two sessions that begin with the same words.
        let unique = format!("{request}{}", checkout.environment().now());
        let hash = xxh3_64(unique.as_bytes()) >> 32;
        Self::new(checkout, &slug(&format!("{hash:08x} {request}"), 40))
    }

    /// Every session that has a file in this work tree.
    pub fn all(checkout: &'a Checkout) -> Result<Vec<Self>> {
        let files = drift::files(&checkout.tree())?;
        let names = files.iter().filter_map(drift::session_of);
        Ok(names.map(|name| Self::of_file(checkout, name)).collect())
    }

    /// The session whose file has the stem `name`.
    pub(super) fn of_file(checkout: &'a Checkout, name: &str) -> Self {
        Self { checkout, name: name.to_owned() }
    }

    /// Its id, as it is safe to use in a file name or a command.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its file.
    pub fn path(&self) -> RepoPath {
        RepoPath::new(format!("{FOLDER}/{}.md", self.name))
    }

    /// Gates are kept beside the ledger, since an agent's sandbox may not let it write to `.git`.
    fn gates_file(&self) -> Result<PathBuf> {
        self.checkout.file(&RepoPath::new(format!("{FOLDER}/{}.gates.json", self.name)))
    }

    /// Reads its records and open gates.
    pub fn read(&self) -> Result<Contents> {
        let Some(sheet) = self.sheet_in(self.checkout.root())? else {
            return Ok(Contents::default());
        };
        let gates = self.open_gates(&sheet)?;
        Ok(Contents { records: sheet.records, gates, problems: sheet.problems })
    }

    pub(super) fn sheet_in(&self, work_tree: &Path) -> Result<Option<Sheet>> {
        let bytes = files::read(&files::inside(work_tree, &self.path())?)?;
        Ok(bytes.map(|bytes| Sheet::from_bytes(&bytes, &self.path())))
    }

    /// A damaged file counts as no gate, which lets nothing through: `replace` then asks again.
    fn open_gates(&self, sheet: &Sheet) -> Result<Vec<Gate>> {
        let bytes = files::read(&self.gates_file()?)?.unwrap_or_default();
        let mut gates: Vec<Gate> = serde_json::from_slice(&bytes).unwrap_or_default();
        let has = |id, status| sheet.get(id).filter(|record| record.status == status);
        gates.retain(|gate| {
            has(gate.record, Status::Active).is_some_and(|record| record.approach == gate.old)
                && gate.proposal.is_none_or(|id| has(id, Status::Proposed).is_some())
        });
        Ok(gates)
    }

    fn save_gates(&self, gates: &[Gate]) -> Result<()> {
        let file = self.gates_file()?;
        if !gates.is_empty() {
            let json = serde_json::to_vec_pretty(gates).map_err(std::io::Error::from);
            return files::replace(&file, &json.map_err(Error::io("write", &file))?);
        }
        if file.is_file() {
            std::fs::remove_file(&file).map_err(Error::io("remove", &file))?;
        }
        Ok(())
    }

    /// Runs `step` under the folder's lock, then saves its edits in one write.
    pub(super) fn change(
        &self,
        step: impl FnOnce(&mut Draft<'_>) -> Result<(), DriftError>,
    ) -> Result<SessionUpdate, DriftError> {
        let path = self.path();
        let file = self.checkout.file(&path)?;
        let now = ops::now_after_head(self.checkout);
        let (change, answered) = edit_file(&file, |document, edits| {
            if let Some(problem) = document.unclosed_problem(SOURCE, path.as_str()) {
                return Err(DriftError::from(Error::Unreadable(Box::new(problem))));
            }
            let sheet = Sheet::read(document, &path);
            let mut draft = Draft {
                document,
                edits,
                gates: self.open_gates(&sheet)?,
                sheet,
                answered: None,
                change: SessionUpdate::nothing(self),
                now,
            };
            step(&mut draft)?;
            if !draft.change.gates.is_empty() {
                self.save_gates(&draft.gates)?;
            }
            Ok((draft.change, draft.answered))
        })?;
        // This also drops a gate that a run cut short has left behind.
        if self.gates_file()?.exists() && (answered.is_some() || change.gates.is_empty()) {
            let _lock = files::Lock::folder(file.parent().unwrap_or(&file))?;
            let mut gates = self.read()?.gates;
            gates.retain(|gate| Some(gate.record) != answered);
            self.save_gates(&gates)?;
        }
        ops::turn_on(self.checkout, SOURCE)?;
        Ok(change)
    }

    /// Creates the file if it is not there. `request` is noted as the origin of a derived id.
    pub fn start(&self, request: Option<&str>) -> Result<(), DriftError> {
        let mut opening = header(&self.name);
        if let Some(request) = request.map(inline).filter(|request| !request.is_empty()) {
            opening += "\n\nThe id is derived from the first request: ";
            opening += &clipped(&request, MAX_REQUEST_CHARACTERS);
        }
        create_file(&self.checkout.file(&self.path())?, &opening)?;
        ops::turn_on(self.checkout, SOURCE)?;
        Ok(())
    }
}

/// The first line of a session's file.
pub(super) fn header(session: &str) -> String {
    format!("# Decision ledger: {session}")
}
