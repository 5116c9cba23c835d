//! Decisions with patterns: flags, the ratchet and the hook.

use forewarn_core::hooks::{
    Action, Capabilities, Change, Channel, Edit, EventKind, Hunk, Response, SideEffects, ToolCall,
};
use forewarn_core::ops::{self, Check, Draft, Forbid};
use forewarn_core::staleness::{Report, Selection};
use forewarn_core::{Decision, Pattern, PatternKind, Scope, View};

use crate::support::*;

const OLD_CODE: &str = "import moment from 'moment'\nconst a = 1\nmoment(a)\n";

pub fn record(repo: &TestRepo, draft: &Draft) -> Decision {
    let decision = ops::decide(&repo.checkout(), draft).unwrap();
    repo.commit_all("Record");
    decision
}

pub fn forbid(kind: PatternKind, text: &str) -> Forbid {
    Forbid { patterns: vec![Pattern::new(kind, text)], replace: false }
}

/// `src/old.ts` matches on lines 1 and 3, and `src/clean.ts` does not.
fn migrating() -> (TestRepo, Decision) {
    let repo = TestRepo::new();
    repo.write("src/old.ts", OLD_CODE);
    repo.write("src/clean.ts", "const momentum = 1\n");
    repo.write("src/legacy/kept.ts", "moment()\n");
    repo.write("src/logo.png", "\0moment\n");
    let scope = Scope::new([".", "!src/legacy/"]);
    let old =
        record(&repo, &Draft { text: Some("Dates use moment".into()), scope, ..Draft::default() });
    let (text, forbid) = (Some("Dates use date-fns".into()), forbid(PatternKind::Text, "moment"));
    let new = record(&repo, &Draft { text, forbid, supersedes: vec![old], ..Draft::default() });
    (repo, new)
}

fn listed(report: &Report) -> Vec<String> {
    report.flags.iter().map(|flag| format!("{} {:?}", flag.path, flag.lines)).collect()
}

pub fn flags(repo: &TestRepo) -> Vec<String> {
    listed(&repo.checkout().stale(&Selection::default()).unwrap())
}

fn since(repo: &TestRepo, base: &str) -> Report {
    let checkout = repo.checkout();
    let changed_since = Some(checkout.repo().resolve(base).unwrap());
    checkout.stale(&Selection { changed_since, ..Selection::default() }).unwrap()
}

#[test]
fn a_file_is_flagged_exactly_while_it_matches_whatever_its_history() {
    let (repo, _) = migrating();
    assert_eq!(flags(&repo), ["src/old.ts [1, 3]"]);
    repo.commit("src/old.ts", &format!("// knowing\n{OLD_CODE}"));
    repo.commit("src/new.ts", "moment()\r\n");
    assert_eq!(flags(&repo), ["src/new.ts [1]", "src/old.ts [2, 4]"]);
    assert_eq!(flags(&repo.cloned("shallow", &["--depth=1"])), flags(&repo));

    repo.write("src/old.ts", "moment(a)\n");
    repo.write("src/new.ts", "format()\n");
    assert_eq!(flags(&repo), ["src/old.ts [1]"]);
    repo.git(["rm", "-qf", "src/old.ts"]);
    repo.commit_all("Finish");
    assert_eq!(flags(&repo), [""; 0]);
}

#[test]
fn a_tracked_file_is_flagged_by_its_first_match_on_disk() {
    let (repo, rule) = migrating();
    repo.write("src/clean.ts", "a\nmoment()\n");
    repo.write("src/staged.ts", "moment(1)\n");
    repo.write("src/untracked.ts", "moment(2)\n");
    repo.write("src/legacy/kept.ts", "moment(3)\n");
    repo.git(["add", "src/staged.ts"]);
    assert_eq!(flags(&repo), ["src/clean.ts [2]", "src/old.ts [1, 3]", "src/staged.ts [1]"]);
    repo.validate(rule.id.as_str(), "src/clean.ts,src/old.ts");
    repo.git(["mv", "src/old.ts", "src/moved.ts"]);
    assert_eq!(flags(&repo), ["src/staged.ts [1]"]);
}

#[test]
fn many_files_are_judged_as_committed_whatever_the_work_tree_holds() {
    let (repo, _) = migrating();
    for number in 0..400 {
        repo.write(
            &format!("src/many/{number}.ts"),
            if number == 7 { "moment()\n" } else { "a()\n" },
        );
    }
    let utf16 = "\u{feff}a\nmoment\n".encode_utf16().flat_map(u16::to_le_bytes);
    repo.write("src/wide.ts", utf16.collect::<Vec<_>>());
    repo.commit_all("Many");
    repo.write("src/many/7.ts", "format()\n");
    repo.write("src/many/8.ts", "moment()\n");
    let checkout = repo.checkout();
    let committed = checkout.viewed(View::as_of(checkout.tip().unwrap())).unwrap();
    let report = committed.stale(&Selection::default()).unwrap();
    assert_eq!(listed(&report), ["src/many/7.ts [1]", "src/old.ts [1, 3]", "src/wide.ts [2]"]);
}

#[test]
fn a_rescope_keeps_patterns_waivers_and_validations_and_a_reversal_keeps_none() {
    let (repo, rule) = migrating();
    let id = &rule.id;
    let waived = format!(
        "moment() // forewarn:allow {id}\n\n/* forewarn:allow other, {id} */\nmoment()\nmoment() // forewarn:allow {id}x\n"
    );
    repo.commit("src/waived.ts", &waived.replace('\n', "\r"));
    let check = Check { scope: Scope::new(["src/old.ts"]), ..Check::default() };
    ops::validate(&repo.checkout(), &[&rule], &check).unwrap();
    assert_eq!(flags(&repo), ["src/waived.ts [5]"]);

    let rescoped = record(
        &repo,
        &Draft { scope: Scope::new(["src/"]), supersedes: vec![rule], ..Draft::default() },
    );
    assert_eq!(flags(&repo), ["src/legacy/kept.ts [1]", "src/waived.ts [5]"]);
    repo.git(["mv", "src/old.ts", "src/moved.ts"]);
    repo.commit_all("Move");
    assert_eq!(flags(&repo).len(), 2);

    let again = record(
        &repo,
        &Draft {
            text: Some("Dates use Temporal".into()),
            supersedes: vec![rescoped],
            ..Draft::default()
        },
    );
    assert_eq!(again.patterns, []);
    assert!(flags(&repo).contains(&"src/clean.ts []".to_owned()));
}

#[test]
fn a_validation_accepts_only_the_lines_that_were_there() {
    let (repo, rule) = migrating();
    ops::validate(&repo.checkout(), &[&rule], &Check::default()).unwrap();
    repo.commit("src/old.ts", "\nimport moment from \"moment\";\nmoment( a );\n");
    assert_eq!(flags(&repo), [""; 0]);
    repo.commit("src/old.ts", &format!("{OLD_CODE}moment(a)\nmoment(b)\n"));
    assert_eq!(flags(&repo), ["src/old.ts [4, 5]"]);
}

#[test]
fn a_validation_follows_a_moved_file_as_its_matches_come_and_go() {
    let (repo, rule) = migrating();
    repo.commit("src/same.ts", &"moment.x\n".repeat(3));
    ops::validate(&repo.checkout(), &[&rule], &Check::default()).unwrap();
    repo.git(["rm", "-q", "src/old.ts", "src/same.ts"]);
    repo.write("src/moved.ts", format!("{OLD_CODE}moment(b)\n"));
    repo.write("lib/same.ts", "moment.x\n".repeat(2));
    repo.commit_all("Move");
    assert_eq!(flags(&repo), ["src/moved.ts [4]"]);
    repo.commit("src/moved.ts", "import moment from 'moment'\n");
    assert_eq!(flags(&repo), [""; 0]);

    repo.commit("src/stranger.ts", "import moment from 'moment'\nmoment(c)\n");
    repo.commit("src/other.ts", "moment.x\n");
    assert_eq!(flags(&repo), ["src/other.ts [1]", "src/stranger.ts [1, 2]"]);
}

#[test]
fn the_ratchet_names_no_old_line_of_a_file_that_is_being_edited() {
    let (repo, _) = migrating();
    repo.commit("src/old.ts", &format!("{OLD_CODE}moment(b)\n"));
    repo.write("src/old.ts", format!("\n{OLD_CODE}moment(b)\n"));
    assert_eq!(listed(&since(&repo, "HEAD~")), ["src/old.ts [5]"]);
    repo.write("src/old.ts", format!("\n{OLD_CODE}"));
    assert_eq!(listed(&since(&repo, "HEAD~")), [""; 0]);
}

#[test]
fn the_ratchet_fails_on_a_rise_follows_moves_and_lists_new_waivers() {
    let (repo, rule) = migrating();
    let base = repo.git(["rev-parse", "HEAD"]);
    assert_eq!(listed(&since(&repo, "HEAD~")), [""; 0]);
    repo.git(["mv", "src/legacy/kept.ts", "src/kept.ts"]);
    repo.git(["rm", "-q", "src/old.ts"]);
    repo.write("src/dates.ts", OLD_CODE.replace("moment(a)", "moment(a, b)"));
    repo.write("src/clean.ts", format!("// forewarn:allow {}\nmoment()\n", rule.id));
    repo.commit_all("Move and waive");
    let report = since(&repo, &base);
    assert_eq!(listed(&report), [""; 0]);
    let waivers: Vec<_> = report.waivers.iter().map(|one| (one.path.as_str(), one.line)).collect();
    assert_eq!(waivers, [("src/clean.ts", 2)]);

    repo.commit("src/kept.ts", "moment(1)\nmoment()\n");
    repo.commit("src/copy.ts", "moment(copy)\n");
    assert_eq!(listed(&since(&repo, &base)), ["src/copy.ts [1]", "src/kept.ts [1]"]);
    assert_eq!(since(&repo, "HEAD~").waivers, []);
}

#[test]
fn a_migration_shows_what_each_commit_left() {
    let (repo, _) = migrating();
    repo.commit("src/new.ts", "moment()\n");
    repo.commit("README.md", "Hello\n");
    repo.commit("src/old.ts", "format()\n");
    let migration = repo.checkout().migrations().unwrap().remove(0);
    let progress: Vec<_> = migration.progress.iter().map(|one| (one.files, one.lines)).collect();
    assert_eq!(progress, [(1, 2), (2, 3), (1, 1)]);
    assert_eq!((migration.flags.len(), migration.accepted), (1, 0));
}

pub fn change(agent: &Agent, path: &str, change: Change) -> ToolCall {
    let writes = agent.files(path);
    let edits = vec![Edit { path: writes[0].clone(), change }];
    call(Action { writes, edits, ..Action::default() }, "")
}

pub fn replace(old: &str, new: &str) -> Change {
    Change::Replace { old: old.into(), new: new.into(), all: false }
}

pub fn sed(script: &str) -> Change {
    Change::Sed { script: script.into(), is_extended: false, is_perl: false, is_whole: false }
}

fn script(agent: &Agent, effect: impl FnOnce()) -> Response {
    shell(agent, "make", effect)
}

fn shell(agent: &Agent, command: &str, effect: impl FnOnce()) -> Response {
    let commands = vec![command.split(' ').map(str::to_owned).collect()];
    let script_folders = vec![agent.repo.root.clone()];
    let action = Action {
        script_folders,
        commands,
        side_effects: SideEffects::Unknown,
        ..Action::default()
    };
    agent.uses(call(action, ""), effect)
}

#[test]
fn a_write_is_refused_only_if_it_raises_the_number_of_matching_lines() {
    let (repo, rule) = migrating();
    repo.commit("src/crlf.ts", "a\r\nb\r\n");
    let hunk = |old: &str, new: &str| {
        Change::Patch(vec![Hunk { old: old.into(), new: new.into(), has_header: false }])
    };
    let waiver = format!("// forewarn:allow {}", rule.id);
    let cases = [
        (
            "src/new.ts",
            Change::Content("a\nmoment(b)\n".into()),
            Some("src/new.ts:2: \"moment(b)\""),
        ),
        ("src/new.ts", Change::Content(format!("moment() {waiver}")), Some("waiver")),
        ("src/new.ts", Change::CopyFrom("src/old.ts".into()), Some("src/new.ts:3")),
        ("src/new.ts", Change::MoveFrom("src/legacy/kept.ts".into()), None),
        ("src/legacy/new.ts", Change::Content("moment()".into()), None),
        ("src/clean.ts", replace("momentum", "moment"), Some("src/clean.ts:1")),
        ("src/clean.ts", Change::Append("moment()\n".into()), Some("src/clean.ts:2")),
        ("src/clean.ts", Change::Insert("moment()".into()), Some("src/clean.ts: \"moment()\"")),
        ("src/crlf.ts", replace("a\nb", "a\nmoment"), Some("src/crlf.ts:2")),
        ("src/old.ts", replace("moment(a)", "moment(a, b)"), None),
        ("src/old.ts", replace("moment(a)", "format(a)"), None),
        ("src/old.ts", replace("moment(a)", &format!("moment(a) {waiver}")), Some("waiver")),
        ("src/old.ts", replace("moment( a )", "moment(b)"), None),
        ("src/old.ts", hunk("const a = 1\n", "const a = moment()\n"), Some("src/old.ts:2")),
        ("src/old.ts", hunk("  moment(a)\n", "moment(b)\n"), None),
        ("src/old.ts", Change::Content(format!("\n{OLD_CODE}")), None),
        ("src/old.ts", Change::Unknown, None),
        ("src/old.ts", sed("2s/1/moment()/"), Some("src/old.ts:2")),
        ("src/old.ts", sed("3s/a/moment()/; /absent/a moment()"), None),
        ("src/clean.ts", Change::AppendFrom("src/old.ts".into()), Some("src/clean.ts:4")),
        (
            "src/clean.ts",
            Change::Replace { old: "absent".into(), new: "moment".into(), all: true },
            None,
        ),
    ];
    for (number, (path, edit, refusal)) in cases.into_iter().enumerate() {
        let agent = Agent::new(&repo).in_session(&number.to_string());
        let response = agent.send(EventKind::Before(change(&agent, path, edit)));
        match refusal {
            Some(words) => assert_says(&response.interrupts(words), &["Dates use date-fns"]),
            None => assert!(!matches!(response, Response::Interrupt(_)), "{number}: {response:?}"),
        }
    }
}

#[test]
fn a_repeat_goes_to_the_user_and_what_they_allow_is_not_reported() {
    let (repo, _) = migrating();
    let mut agent = Agent::new(&repo);
    agent.reads("src/clean.ts").informs("was: \"Dates use moment\"");
    let write =
        |agent: &Agent, text: &str| change(agent, "src/clean.ts", Change::Content(text.into()));
    for text in ["moment(1)", "moment(2)"] {
        agent.thinks();
        agent.send(EventKind::Before(write(&agent, text))).interrupts(text);
    }
    agent.thinks();
    let call = write(&agent, "moment(2)");
    assert!(
        matches!(agent.send(EventKind::Before(call.clone())), Response::Ask(text) if text.contains("moment(2)"))
    );
    repo.write("src/clean.ts", "moment(2)");
    agent.send(EventKind::After(call)).is_silent();
    agent.stops().is_silent();
}

#[test]
fn without_a_prompt_a_repeat_passes_and_is_reported_once_at_the_end() {
    static NO_PROMPT: Capabilities = Capabilities {
        channels: &[Channel::AfterTool, Channel::Interrupt, Channel::TurnEnd],
        ..EVERY_CHANNEL
    };
    let (repo, _) = migrating();
    let mut agent = Agent::new(&repo);
    agent.event.capabilities = &NO_PROMPT;
    let write = |agent: &Agent| {
        agent.uses(change(agent, "src/new.ts", Change::Content("moment()".into())), || {
            repo.write("src/new.ts", "moment()");
        })
    };
    write(&agent).interrupts("moment()");
    agent.thinks();
    write(&agent).is_silent();
    repo.commit_all("The agent commits it");
    agent.stops().continues("src/new.ts:1");
    agent.stops().is_silent();
}

#[test]
fn a_script_answers_for_its_own_lines_and_not_for_a_persons_or_a_move() {
    let (repo, _) = migrating();
    repo.write("src/clean.ts", "moment(mine)\n");
    let mut agent = Agent::new(&repo);
    agent.reads("src/clean.ts");
    agent.thinks();
    let harmless = || {
        repo.write("src/clean.ts", "\nmoment(mine)\n");
        repo.git(["mv", "src/old.ts", "src/moved.ts"]);
    };
    script(&agent, harmless).is_silent();
    let text = script(&agent, || repo.write("src/clean.ts", "moment(mine)\nmoment(its)\n"))
        .informs("src/clean.ts:2");
    assert!(!text.contains("mine"), "{text}");
    script(&agent, || repo.write("src/new.ts", "moment()\n")).informs("src/new.ts:1");
    script(&agent, || repo.write("src/new.ts", "format()\n")).is_silent();
    let text = agent.stops().continues("moment(its)");
    assert!(!text.contains("new.ts") && !text.contains("moved.ts"), "{text}");
}

#[test]
fn what_a_merge_brings_into_an_edited_file_is_not_the_agents() {
    let (repo, _) = migrating();
    let lines = "a\nb\nc\nd\ne\n";
    repo.commit("src/clean.ts", lines);
    repo.worktree("theirs").commit("src/clean.ts", &format!("{lines}moment()\n"));
    let (mut agent, edited) = (Agent::new(&repo), lines.replace('a', "z"));
    agent.uses(change(&agent, "src/clean.ts", replace("a", "z")), || {
        repo.commit("src/clean.ts", &edited);
    });
    agent.thinks();
    script(&agent, || drop(repo.git(["merge", "-q", "--no-edit", "theirs"]))).is_silent();
    agent.stops().is_silent();
}

#[test]
fn what_a_squash_brings_in_is_not_the_agents() {
    let (repo, _) = migrating();
    repo.worktree("theirs").commit("src/old.ts", &format!("{OLD_CODE}moment(theirs)\n"));
    repo.commit("src/old.ts", &format!("moment(ours)\n{OLD_CODE}"));
    for (command, commits) in [("make", false), ("git merge --squash theirs", true)] {
        let mut agent = Agent::new(&repo).in_session(&commits.to_string());
        agent.reads("src/old.ts");
        agent.thinks();
        let squash = || {
            repo.git(["merge", "-q", "--squash", "theirs"]);
            commits.then(|| repo.commit_all("Squash"));
        };
        shell(&agent, command, squash).is_silent();
        agent.stops().is_silent();
        repo.git(["reset", "-q", "--hard"]);
    }
}

/// Whether one call with these edits is refused.
fn is_refused(repo: &TestRepo, edits: Vec<(&str, Change)>) -> bool {
    let (agent, mut action) =
        (Agent::new(repo).in_session(&fastrand::u64(..).to_string()), Action::default());
    for (path, change) in edits {
        action.writes.extend(agent.files(path));
        action.removals.extend(agent.files(path).into_iter().filter(|_| change == Change::Remove));
        action.edits.push(Edit { path: repo.root.join(path), change });
    }
    matches!(agent.send(EventKind::Before(call(action, ""))), Response::Interrupt(_))
}

#[test]
fn a_move_passes_however_it_is_spelt() {
    let (repo, _) = migrating();
    let content = |more: &str| Change::Content(format!("{OLD_CODE}{more}"));
    let (removal, copy) = (("src/old.ts", Change::Remove), Change::CopyFrom("src/old.ts".into()));
    let put_back = ("src/old.ts", Change::MoveFrom("tmp".into()));
    assert!(!is_refused(&repo, vec![removal.clone(), ("src/new.ts", content("b\n"))]));
    assert!(!is_refused(&repo, vec![("src/new.ts", copy.clone()), removal.clone()]));
    assert!(!is_refused(&repo, vec![("tmp", content("b\n")), put_back.clone()]));
    assert!(is_refused(&repo, vec![("tmp", content("moment(b)\n")), put_back]));
    assert!(is_refused(&repo, vec![removal.clone(), ("src/new.ts", content("moment(b)\n"))]));
    assert!(is_refused(&repo, vec![("src/a.ts", copy.clone()), ("src/b.ts", copy), removal]));
}

#[test]
fn a_file_that_git_ignores_is_not_judged_unless_it_is_tracked() {
    let (repo, _) = migrating();
    repo.commit(".gitignore", "gen/\n*.log\nclean.ts\n");
    let write = |path| is_refused(&repo, vec![(path, Change::Content("moment()\n".into()))]);
    let paths = ["src/gen/a.ts", "src/é.log", "src/clean.ts", "src/new.ts"];
    assert_eq!(paths.map(write), [false, false, true, true]);

    let mut agent = Agent::new(&repo);
    agent.reads("src/a.log");
    agent.thinks();
    agent.writes("src/a.log", "moment()\n").is_silent();
    agent.stops().is_silent();
}
