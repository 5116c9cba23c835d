//! Writers that are killed, or that meet a full disk.

use std::process::Stdio;
use std::time::{Duration, Instant};

use super::*;
use crate::setup::tour::{self, Stop};

/// Ahead of a command, makes its first write to a file kill it.
const DEADLY_WRITES: &str = "ulimit -c 0; ulimit -f 0; exec";
/// Ahead of a command, makes each write to a file fail.
const FULL_DISK: &str = "trap '' XFSZ; ulimit -f 0; exec";
/// From the repository root, all that commands write but caches, logs and git's own files.
const WATCHED: [&str; 5] =
    ["", "../home", ".git/hooks", ".git/forewarn-private", ".git/forewarn/pages"];

type Files = BTreeMap<PathBuf, Vec<u8>>;

fn watched(repo: &TestRepo) -> Files {
    let folders = WATCHED.iter().map(|name| repo.root.join(name)).filter(|folder| folder.exists());
    let below = |folder: PathBuf| {
        files_below(&folder).into_iter().map(move |(path, bytes)| (folder.join(path), bytes))
    };
    // An install's receipts only refine the uninstall.
    let receipts = repo.root.join("../home/.local/state");
    folders.flat_map(below).filter(|(file, _)| !file.starts_with(&receipts)).collect()
}

fn finished_files(repo: &TestRepo) -> Files {
    let mut files = watched(repo);
    files.retain(|file, _| !file.to_string_lossy().contains(".forewarn-unfinished-"));
    files
}

/// Ids are random, so what two runs wrote is compared by length.
fn lengths(files: &Files) -> BTreeMap<&PathBuf, usize> {
    files.iter().map(|(file, bytes)| (file, bytes.len())).collect()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::remove_dir_all(to).ok();
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

fn save(repo: &TestRepo) {
    copy_folder(&repo.root, &repo.sibling("saved-repo"));
    copy_folder(&repo.home, &repo.sibling("saved-home"));
}

fn restore(repo: &TestRepo) {
    copy_folder(&repo.sibling("saved-repo"), &repo.root);
    copy_folder(&repo.sibling("saved-home"), &repo.home);
}

/// A command, and what it does when nothing disturbs it.
struct Writer<'a> {
    repo: &'a TestRepo,
    stop: &'a Stop,
    status: i32,
    duration: Duration,
    old: Files,
    new: Files,
}

impl Writer<'_> {
    fn run_under(&self, limit: &str) -> Run {
        self.repo.run("sh", ["-c", &format!("{limit} forewarn {}", self.stop.line)], b"")
    }

    fn is_done(&self) -> bool {
        let found = watched(self.repo);
        found != self.old && lengths(&found) == lengths(&self.new)
    }

    /// Every file must be the old one or the new one.
    fn assert_whole(&self) {
        let found = finished_files(self.repo);
        for file in self.old.keys().chain(found.keys()) {
            let is_old = found.get(file) == self.old.get(file);
            let is_new = found.get(file).map(Vec::len) == self.new.get(file).map(Vec::len);
            assert!(is_old || is_new, "{}: {}", self.stop.line, file.display());
        }
    }

    /// Running the command again must give what an undisturbed run gives, with nothing left over.
    /// It may be refused only if it has taken effect, and then all files must be whole.
    fn assert_can_be_finished(&self) {
        if self.is_done() {
            return;
        }
        let (line, has_begun) = (&self.stop.line, finished_files(self.repo) != self.old);
        let again = run(self.repo, line);
        if has_begun && again.status == 2 {
            return self.assert_whole();
        }
        again.exits(self.status);
        assert_eq!(lengths(&watched(self.repo)), lengths(&self.new), "{line}");
    }

    /// A command that only deletes meets no limit, here and below.
    fn reports_a_full_disk(&self) {
        let answer = self.run_under(FULL_DISK);
        let is_reported = answer.status == 2 && answer.stderr.contains("File too large");
        assert!(is_reported || self.is_done(), "{}: {answer}", self.stop.line);
        self.assert_whole();
    }

    fn survives_a_kill_within_its_write(&self) {
        let answer = self.run_under(DEADLY_WRITES);
        assert!(answer.status == -1 || self.is_done(), "{}: {answer}", self.stop.line);
        self.assert_whole();
    }

    fn kill_after(&self, share_of_its_time: f64) {
        let mut command = self.repo.command("forewarn");
        command.args(self.stop.words()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut running = command.spawn().unwrap();
        std::thread::sleep(self.duration.mul_f64(share_of_its_time));
        running.kill().unwrap();
        running.wait().unwrap();
    }
}

#[test]
fn every_writer_that_is_killed_or_meets_a_full_disk_leaves_whole_files() {
    let repo = crate::setup::without_hosts();
    fs::create_dir(repo.sibling("temp")).unwrap();
    // With no cache to write, a command's first write is the one that matters.
    repo.write(".git/forewarn/cache", "not a folder");
    let mut random = fastrand::Rng::with_seed(9);
    tour::follow(&repo.with_var("TMPDIR", repo.sibling("temp")), |repo, stop| {
        if stop.writes {
            save(repo);
        }
        let (old, started) = (watched(repo), Instant::now());
        let answer = run(repo, &stop.line);
        let (duration, new) = (started.elapsed(), watched(repo));
        assert!(answer.status < 2, "{}: {answer}", stop.line);
        assert_eq!(old != new, stop.writes, "correct the `+` of `{}` in tour.txt", stop.line);
        if stop.writes {
            let writer = Writer { repo, stop, status: answer.status, duration, old, new };
            restore(repo);
            writer.kill_after(random.f64());
            writer.assert_can_be_finished();

            restore(repo);
            writer.reports_a_full_disk();
            if !writer.is_done() {
                writer.survives_a_kill_within_its_write();
            }
            writer.assert_can_be_finished();
        }
    });
}

#[test]
fn on_a_full_disk_a_hook_informs_and_never_refuses() {
    let (repo, _) = reversed();
    let call = serde_json::json!({"tool_name": "Write", "tool_input": {"file_path": LOGIN}});
    let payload = Agent::new(&repo).payload("PreToolUse", call);
    let script = format!("{FULL_DISK} forewarn-claude-code");
    let reply = repo.run("sh", ["-c", &script], &payload).exits(0).stdout;
    assert!(reply.contains(NEW) && !reply.contains("permissionDecision"), "{reply}");
    Agent::new(&repo).edits(LOGIN).interrupts(NEW);
}

#[test]
fn a_hook_that_a_killed_install_moved_aside_runs_again_after_an_install_or_an_uninstall() {
    for line in ["install git", "uninstall"] {
        let repo = project();
        repo.write(".git/hooks/pre-push", "#!/usr/bin/env -S echo mine\n");
        repo.run("chmod", ["+x", ".git/hooks/pre-push"], b"").exits(0);
        run(&repo, "init").exits(0);
        repo.run("sh", ["-c", &format!("{DEADLY_WRITES} forewarn install git")], b"").exits(-1);

        run(&repo, line).exits(0);
        let hook = repo.run("git", ["hook", "run", "pre-push"], b"").exits(0);
        assert!(hook.stderr.contains("mine"), "{line}: {hook}");
    }
}
