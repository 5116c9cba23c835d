//! Small state that many hook processes share. No file is renamed or synced: what is damaged reads
//! as absent, which costs an agent a repeated notice at worst.
//!
//! A file for each session would take a disk block for a few hundred bytes, and creating it would
//! be a tenth of a hook's time. So sessions share a fixed number of files, in which each line is
//! `KEY SECONDS JSON`.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::digest;
use crate::files::Lock;
use crate::{Error, Result};

const FILES_PER_KIND: u128 = 256;
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const PRUNED_EVERY: Duration = Duration::from_hours(24);

/// The lines of one kind that one session has, for one subject such as a work tree.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct StateKey {
    pub file: PathBuf,
    key: String,
}

struct Line<'a> {
    whole: &'a str,
    key: &'a str,
    seconds: u64,
    json: &'a str,
}

/// The lines that are well formed and have not expired.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let oldest = seconds(SystemTime::now() - KEPT_FOR);
    let lines = text.split('\n').map(str::trim_end).filter_map(|whole| {
        let (key, rest) = whole.split_once(' ')?;
        let (seconds, json) = rest.split_once(' ')?;
        Some(Line { whole, key, seconds: seconds.parse().ok()?, json })
    });
    lines.filter(move |line| line.seconds >= oldest)
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
}

impl StateKey {
    pub fn new(folder: &Path, kind: &str, session: &str, subject: &str) -> Self {
        let session = digest(session) >> 64;
        let file = folder.join(format!("{kind}-{}", session % FILES_PER_KIND));
        Self { file, key: format!("{session:016x}{subject}") }
    }

    /// Each line opens with a break, which keeps it apart from a torn one.
    fn line(&self, json: &str) -> String {
        format!("\n{} {} {json}", self.key, seconds(SystemTime::now()))
    }

    /// Costs the same however much there is.
    pub fn append<T: Serialize>(&self, items: &[T]) {
        let items = items.iter().filter_map(|item| serde_json::to_string(item).ok());
        let lines: String = items.map(|json| self.line(&json)).collect();
        if let Ok((mut file, _lock)) = locked(&self.file) {
            file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(lines.as_bytes())).ok();
        }
    }

    /// What was appended, or the one value of a [`Stored`].
    pub fn read<T: DeserializeOwned>(&self) -> Vec<T> {
        items_in(&self.file, |line| line.key == self.key)
    }

    /// What other sessions have appended for the same subject since then.
    pub fn read_others<T: DeserializeOwned>(&self, since: SystemTime) -> Vec<T> {
        let is_wanted = |line: &Line<'_>| {
            line.key != self.key
                && line.key.get(16..) == self.key.get(16..)
                && line.seconds >= seconds(since)
        };
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let files =
            (0..FILES_PER_KIND).map(|number| self.file.with_file_name(format!("{kind}{number}")));
        let age = since.elapsed().unwrap_or_default() + Duration::from_secs(1);
        files
            .filter(|file| is_younger(file, age))
            .flat_map(|file| items_in(&file, is_wanted))
            .collect()
    }

    pub fn clear(&self) {
        if self.file.exists() {
            Stored::<()>::open(self).map(|mut stored| stored.rewrite("")).ok();
        }
    }
}

fn items_in<T: DeserializeOwned>(path: &Path, is_wanted: impl Fn(&Line<'_>) -> bool) -> Vec<T> {
    let Ok(mut file) = File::open(path) else { return Vec::new() };
    // This very process may hold the lock, so the wait is short and its failure no obstacle.
    let _lock = file.try_clone().map(|handle| Lock::file(handle, path, LOCK_PATIENCE / 40));
    let text = text_of(&mut file).unwrap_or_default();
    lines(&text).filter(is_wanted).filter_map(|line| serde_json::from_str(line.json).ok()).collect()
}

/// Bytes that are not UTF-8 are damage, and make all of the file count as such.
fn text_of(file: &mut File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8(bytes).unwrap_or_else(|damaged| "?".repeat(damaged.as_bytes().len())))
}

fn locked(path: &Path) -> Result<(File, Lock)> {
    let opened = open_creating(path, File::options().read(true).write(true).truncate(false));
    let file = opened.map_err(Error::io("write", path))?;
    let lock = Lock::file(file.try_clone().map_err(Error::io("lock", path))?, path, LOCK_PATIENCE)?;
    Ok((file, lock))
}

/// The value of a [`StateKey`], which stays locked until this is dropped.
pub(crate) struct Stored<T> {
    pub value: T,
    entry: StateKey,
    file: File,
    text: String,
    _lock: Lock,
}

impl<T: Default + Serialize + DeserializeOwned> Stored<T> {
    pub fn open(entry: &StateKey) -> Result<Self> {
        let (mut file, lock) = locked(&entry.file)?;
        let text = text_of(&mut file).map_err(Error::io("read", &entry.file))?;
        let own = lines(&text).find(|line| line.key == entry.key);
        let value = own.and_then(|line| serde_json::from_str(line.json).ok()).unwrap_or_default();
        Ok(Self { value, entry: entry.clone(), file, text, _lock: lock })
    }

    /// Takes the room on disk that [`save`](Self::save) will need, and leaves the old value there.
    pub fn reserve(&mut self) -> io::Result<()> {
        let old = lines(&self.text).find(|line| line.key == self.entry.key);
        let needed = self.entry.line(&serde_json::to_string(&self.value)?).len();
        let padding = " ".repeat(needed.saturating_sub(old.map_or(0, |line| line.whole.len() + 1)));
        self.file.write_all(padding.as_bytes())?;
        self.text += &padding;
        Ok(())
    }

    /// Writes only if the value has changed.
    pub fn save(mut self) -> io::Result<()> {
        let json = serde_json::to_string(&self.value)?;
        if lines(&self.text).any(|line| line.key == self.entry.key && line.json == json) {
            return Ok(());
        }
        self.rewrite(&self.entry.line(&json))
    }

    /// The new line goes last, so that a busy session rewrites only the end of the file.
    fn rewrite(&mut self, own: &str) -> io::Result<()> {
        let mut others = lines(&self.text).filter(|line| line.key != self.entry.key).peekable();
        let mut kept = 0;
        let is_next = |kept: usize, line: &Line<'_>| {
            self.text[kept..].strip_prefix('\n').is_some_and(|rest| rest.starts_with(line.whole))
        };
        while let Some(line) = others.next_if(|line| is_next(kept, line)) {
            kept += line.whole.len() + 1;
        }
        let rest: String = others.flat_map(|line| ["\n", line.whole]).chain([own]).collect();
        self.file.seek(SeekFrom::Start(kept as u64))?;
        self.file.write_all(rest.as_bytes())?;
        if kept + rest.len() < self.text.len() {
            self.file.set_len((kept + rest.len()) as u64)?;
        }
        Ok(())
    }
}

/// Opens a file, creating it and, only if that fails, its folders.
pub(crate) fn open_creating(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).open(path).or_else(|error| {
        fs::create_dir_all(path.parent().ok_or(error)?)?;
        options.open(path)
    })
}

/// Whether a file was written within the last `age`.
pub(crate) fn is_younger(path: &Path, age: Duration) -> bool {
    let modified = fs::metadata(path).and_then(|file| file.modified());
    modified.is_ok_and(|at| at.elapsed().unwrap_or_else(|ahead| ahead.duration()) < age)
}

/// Once a day, drops from the folder of `entry` the files and the lines that are a week old.
pub(crate) fn prune_beside(entry: &StateKey) {
    let stamp = entry.file.with_file_name(".pruned");
    if is_younger(&stamp, PRUNED_EVERY) || fs::write(&stamp, "\n").is_err() {
        return;
    }
    let files = fs::read_dir(stamp.with_file_name("")).into_iter().flatten().flatten();
    for file in files.map(|file| file.path()) {
        let number =
            file.to_string_lossy().rsplit_once('-').and_then(|(_, end)| end.parse::<u8>().ok());
        if !is_younger(&file, KEPT_FOR) {
            fs::remove_file(file).ok();
        } else if number.is_some() {
            StateKey { file, key: String::new() }.clear();
        }
    }
}
