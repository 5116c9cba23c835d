//! `review` in a real pseudo-terminal, which util-linux's `script` provides.

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::*;

const PROMPT_END: &str = "[q]uit ";
const CTRL_C: &str = "\x03";

struct Terminal {
    script: Child,
    output: Receiver<u8>,
}

impl Terminal {
    fn open(repo: &TestRepo, command: &str) -> Self {
        let mut script = repo.with_var("TERM", "xterm").command("script");
        script.args(["--quiet", "--return", "--command", &format!("exec {command}"), "/dev/null"]);
        let mut script = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (screen, (sender, output)) = (script.stdout.take().unwrap(), channel());
        let bytes = std::io::BufReader::new(screen).bytes().map_while(Result::ok);
        std::thread::spawn(move || bytes.map(|byte| sender.send(byte)).all(|sent| sent.is_ok()));
        Self { script, output }
    }

    /// What appears, without colour, until the next question or the end.
    fn screen(&self) -> String {
        let mut bytes = Vec::new();
        while !bytes.ends_with(PROMPT_END.as_bytes())
            && let Ok(byte) = self.output.recv_timeout(Duration::from_mins(1))
        {
            bytes.push(byte);
        }
        anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string()
    }

    fn press(&mut self, key: &str) -> String {
        self.script.stdin.as_mut().unwrap().write_all(key.as_bytes()).unwrap();
        self.screen()
    }

    fn status(mut self) -> i32 {
        self.script.wait().unwrap().code().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.script.kill().ok();
        self.script.wait().ok();
    }
}

#[test]
fn one_key_settles_each_flag() {
    let (repo, old) = governed();
    repo.commit(LOGIN, "one\nsign the token\nthree\nfour\nfive\n");
    repo.commit("src/auth/third.ts", "third\n");
    reverse_and_commit(&repo, &old);

    let mut terminal = Terminal::open(&repo, "forewarn review");
    assert_says(&terminal.screen(), &["1/3", LOGIN, OLD_RULE, NEW_RULE, "2 > sign the token"]);
    assert_says(&terminal.press("zh"), &["2/3", SESSION]);
    assert_says(&terminal.press("W"), &["3/3", "third.ts"]);
    assert_says(&terminal.press("s"), &["1 still holds, 1 wrong", "1 flag left"]);
    assert_eq!(terminal.status(), 0);

    assert_eq!(repo.flagged(), ["src/auth/third.ts"]);
    let decision_set = repo.checkout().decision_set().unwrap().clone();
    let written: Vec<_> =
        decision_set.validations.iter().map(|one| (one.scope.to_string(), one.wrong)).collect();
    assert_eq!(written, [(LOGIN.to_owned(), false), (SESSION.to_owned(), true)]);
}

#[test]
fn ctrl_c_loses_no_answer() {
    let (repo, _) = reversed();
    let mut terminal = Terminal::open(&repo, "forewarn review");
    terminal.screen();
    terminal.press("h");
    terminal.press(CTRL_C);
    terminal.status();
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn an_answer_that_meets_a_full_disk_or_a_kill_leaves_the_ledger_whole() {
    let (repo, _) = reversed();
    let ledger = repo.read(LEDGER);
    fs::remove_dir_all(repo.root.join(".git/forewarn/cache")).ok();
    repo.write(".git/forewarn/cache", "not a folder");
    for (on_a_write, said) in [("trap \"\" XFSZ", "cannot write"), ("ulimit -c 0", "h")] {
        let command = format!("sh -c '{on_a_write}; ulimit -f 0; exec forewarn review'");
        let mut terminal = Terminal::open(&repo, &command);
        assert_says(&terminal.screen(), &[LOGIN]);
        assert_says(&terminal.press("h"), &[said]);
        assert_ne!(terminal.status(), 0);
        assert_eq!(repo.read(LEDGER), ledger);
    }
}

#[test]
fn the_editor_opens_the_file_and_the_question_is_asked_again() {
    let (repo, _) = reversed();
    let editor = repo.with_var("GIT_EDITOR", "sed -i s/two/cookie/");
    let mut terminal = Terminal::open(&editor, "forewarn review src/auth/login.ts");
    terminal.screen();
    assert_says(&terminal.press("e"), &["You changed it", PROMPT_END]);
    terminal.press("s");
    assert_eq!(terminal.status(), 0);
    assert_says(&repo.read(LOGIN), &["cookie"]);

    let mut terminal =
        Terminal::open(&repo.with_var("GIT_EDITOR", "no-such-editor"), "forewarn review");
    terminal.screen();
    assert_says(&terminal.press("e"), &["no-such-editor", PROMPT_END]);
}

#[test]
fn proposals_come_first_and_a_ratified_reversal_brings_its_flags() {
    let (repo, old) = governed();
    repo.record(&["decide", "Tabs, not spaces", "--scope", "README.md", "--proposed"]);
    repo.record(&["reverse", &old, NEW_RULE, "--proposed"]);

    let mut terminal = Terminal::open(&repo, "forewarn review");
    assert_says(&terminal.screen(), &["Tabs, not spaces"]);
    assert_says(&terminal.press("x"), &[OLD_RULE, NEW_RULE]);
    assert_says(&terminal.press("r"), &["1/2", LOGIN]);
    assert_says(&terminal.press("q"), &["1 ratified, 1 rejected"]);
    assert_eq!(terminal.status(), 0);

    let listed = repo.forewarn(["list", "--all", "--json"]).json();
    let statuses: Vec<_> = listed["decisions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["status"].as_str().unwrap())
        .collect();
    assert_eq!(statuses, ["superseded", "rejected", "active"]);
}

#[test]
fn an_agent_is_not_offered_proposals_to_ratify() {
    let (repo, old) = governed();
    repo.record(&["reverse", &old, NEW_RULE, "--proposed"]);
    let terminal = Terminal::open(&repo.with_var("CLAUDECODE", "1"), "forewarn review");
    assert_never_says(&terminal.screen(), &[PROMPT_END]);
}

#[test]
fn a_files_escape_codes_do_not_reach_the_terminal() {
    let (repo, old) = governed();
    repo.commit(LOGIN, "\x1b]0;title\x07text\n");
    reverse_and_commit(&repo, &old);
    assert_says(&Terminal::open(&repo, "forewarn review").screen(), &["]0;titletext"]);
}

#[test]
fn without_a_terminal_it_names_the_commands_to_use() {
    let (repo, _) = reversed();
    assert_says(&repo.forewarn(["review"]).exits(2).stderr, &["terminal", "forewarn validate"]);
}

#[test]
fn the_proposals_of_another_format_are_asked_about_too() {
    let repo = TestRepo::new();
    repo.commit("docs/DECISION_MEMORY.md", "### [DEC-001] Queue mail\n**Status:** PROPOSED\n");
    let mut terminal = Terminal::open(&repo, "forewarn review");
    assert_says(&terminal.screen(), &["Proposal 1/1", "Queue mail"]);
    assert_says(&terminal.press("r"), &["1 ratified"]);
    assert!(repo.read("docs/DECISION_MEMORY.md").contains("**Status:** ACTIVE"));
}
