//! `forewarn doctor`: each way of being dead is found, and its fix revives it.

use std::fmt::Write;

use forewarn_shims::HOSTS;
use serde_json::{Value, json};

use super::{home, project, without_forewarn, write_script};
use crate::support::{TestRepo, binaries};

const CLAUDE: &str = ".claude/settings.json";

fn installed(host: &str) -> TestRepo {
    let repo = project();
    repo.commit("src/a.rs", "one\n");
    repo.decide("Use one", "src/");
    repo.forewarn(["install", host]).exits(0);
    repo.commit_all("Set up");
    repo
}

/// The findings of that health, as `subject: message`.
fn findings(repo: &TestRepo, health: &str) -> Vec<String> {
    let run = repo.run(binaries().join("forewarn").to_str().unwrap(), ["doctor", "--json"], b"");
    let all = run.json()["findings"].as_array().unwrap().clone();
    assert_eq!(run.status, i32::from(all.iter().any(|one| one["health"] == "dead")));
    assert!(all.iter().all(|one| (one["health"] == "ok") == one["fix"].is_null()), "{run}");
    let line =
        |one: &Value| ["subject", "message"].map(|key| one[key].as_str().unwrap()).join(": ");
    all.iter().filter(|one| one["health"] == health).map(line).collect()
}

#[track_caller]
fn assert_found(repo: &TestRepo, health: &str, start: &str) {
    let found = findings(repo, health);
    assert!(found.iter().any(|one| one.starts_with(start)), "{found:#?}");
}

#[track_caller]
fn assert_alive(repo: &TestRepo) {
    assert_eq!(findings(repo, "dead"), [""; 0]);
}

#[test]
fn a_fresh_install_is_alive_and_the_trial_does_not_count_as_a_firing() {
    let repo = installed("claude-code");
    repo.forewarn(["doctor"]).exits(0);
    insta::assert_snapshot!(repo.forewarn(["doctor"]), @"
    ledger
      ok    1 decision in force, 0 proposed
    guard
      ok    .git/hooks/pre-push runs the push guard
    fetch
      ok    decisions come from main; there is no remote to fetch
    claude-code
      ok    .claude/settings.json has the hooks
      ok    forewarn-claude-code warned of a reversal in a trial edit
      warn  has never run in this repository
            fix: ask the agent to read a file here. Start Claude Code at the repository root: in a subfolder it skips the project's hooks.

    0 dead, 1 warning.
    [exit 0]
    ");
}

#[test]
fn a_repository_with_nothing_set_up_is_told_each_step() {
    let repo = project();
    repo.git(["rm", "-rq", ".trailstone"]);
    repo.commit_all("Start again");
    insta::assert_snapshot!(repo.forewarn(["doctor"]), @"
    ledger
      dead  there is no ledger, so the hooks are silent here
            fix: run `forewarn init`
    guard
      dead  pushes are not checked: .git/hooks/pre-push does not run forewarn
            fix: run `forewarn install git`
    fetch
      ok    decisions come from main; there is no remote to fetch
    hosts
      dead  no host runs forewarn's hooks, so no agent is told anything
            fix: run `forewarn install HOST`

    3 dead, 0 warnings.
    [exit 1]
    ");
}

#[test]
fn every_hosts_command_passes_its_trial_at_both_levels() {
    let repo = project();
    let hosts = HOSTS.iter().map(|host| host.spec());
    let names: Vec<_> = hosts
        .flat_map(|host| host.dialects.iter().skip(1).map(|one| one.name).chain([host.name]))
        .collect();
    repo.forewarn(["install"].iter().chain(&names)).exits(0);
    repo.forewarn(["install", "--user"].iter().chain(&names)).exits(0);
    let passed = findings(&repo, "ok");
    let trials = passed.iter().filter(|one| one.ends_with("warned of a reversal in a trial edit"));
    assert_eq!(trials.count(), 2 * names.len(), "{}", repo.forewarn(["doctor"]));
}

#[test]
fn a_missing_or_mute_shim_is_dead() {
    let repo = without_forewarn(&installed("claude-code"));
    assert_found(&repo, "dead", "claude-code: forewarn-claude-code is not on the PATH");
    write_script(&repo, "../tools/forewarn-claude-code", "#!/bin/sh\n");
    assert_found(
        &repo,
        "dead",
        "claude-code: forewarn-claude-code failed a trial edit: it said nothing",
    );
}

#[test]
fn a_user_config_that_points_to_a_removed_binary_is_mended_by_installing_again() {
    let repo = installed("git");
    repo.forewarn(["install", "--user", "claude-code"]).exits(0);
    home(&repo)
        .write(CLAUDE, home(&repo).read(CLAUDE).replace(binaries().to_str().unwrap(), "/gone"));
    assert_found(&repo, "dead", "claude-code: /gone/forewarn-claude-code is not there any more");
    repo.forewarn(["install", "--user"]).exits(0);
    assert_alive(&repo);
}

#[test]
fn a_config_that_the_host_skips_or_overrules_is_dead() {
    let repo = installed("claude-code");
    let good = repo.read(CLAUDE);
    repo.write(CLAUDE, format!("// Ours.\n{good}"));
    assert_found(&repo, "dead", "claude-code: Claude Code cannot read .claude/settings.json");
    repo.write(CLAUDE, good.replace("PreToolUse", "PreToolUs"));
    assert_found(
        &repo,
        "dead",
        "claude-code: .claude/settings.json has none of forewarn's own entries",
    );
    repo.write(CLAUDE, good.replace("Edit|", ""));
    assert_found(&repo, "warning", "claude-code: the hooks in .claude/settings.json differ");
    write_script(&repo, "../tools/claude", "");
    repo.write(".claude/settings.local.json", "{\"disableAllHooks\": true}");
    assert_found(&repo, "dead", "claude-code: Claude Code's settings turn all hooks off");
}

#[test]
fn a_command_from_a_cloned_config_is_never_run() {
    let repo = installed("cursor");
    let (script, witness) = (repo.root.join("forewarn-cursor"), repo.sibling("ran"));
    write_script(&repo, "forewarn-cursor", &format!("#!/bin/sh\necho > {}\n", witness.display()));
    let config = repo.read(".cursor/hooks.json");
    for command in [script.display().to_string(), format!("forewarn-cursor; {}", script.display())]
    {
        repo.write(".cursor/hooks.json", config.replace("forewarn-cursor", &command));
        assert!(!findings(&repo, "ok").iter().any(|one| one.contains("trial edit")));
        assert!(!witness.exists());
    }
}

#[test]
fn codex_if_it_is_on_this_machine_is_dead_until_the_project_and_each_hook_are_trusted() {
    let repo = installed("codex");
    assert_alive(&repo);
    write_script(&repo, "../tools/codex", "");
    assert_found(&repo, "dead", "codex: Codex does not trust this project");
    let root = repo.root.display();
    let mut config = format!("[projects.\"{root}\"]\ntrust_level = \"trusted\"\n");
    let hooks: Value = serde_json::from_str(&repo.read(".codex/hooks.json")).unwrap();
    let events = hooks["hooks"].as_object().unwrap().keys();
    for event in events.filter(|event| *event != "PreModelRequest") {
        home(&repo).write(".codex/config.toml", &config);
        assert_found(
            &repo,
            "dead",
            &format!("codex: Codex skips the hooks that are not approved: {event}"),
        );
        let spaced =
            event.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c]));
        let key = spaced.skip(1).collect::<String>().to_lowercase();
        writeln!(
            config,
            "[hooks.state.\"{root}/.codex/hooks.json:{key}:0:0\"]\ntrusted_hash = \"x\""
        )
        .unwrap();
    }
    home(&repo).write(".codex/config.toml", &config);
    assert_alive(&repo);
    assert_found(&repo, "warning", "codex: Codex's PreModelRequest hook is not approved");
    assert_alive(&repo.worktree("linked"));
}

#[test]
fn gemini_is_dead_until_its_nearest_rule_trusts_the_folder() {
    let repo = installed("gemini");
    let (root, above) =
        (repo.root.to_str().unwrap(), repo.root.parent().unwrap().to_str().unwrap());
    home(&repo).write(
        ".gemini/trustedFolders.json",
        json!({above: "TRUST_FOLDER", root: "DO_NOT_TRUST"}).to_string(),
    );
    assert_found(
        &repo,
        "dead",
        "gemini: Gemini CLI runs no hook in a folder that it does not trust",
    );
    home(&repo).write(".gemini/trustedFolders.json", json!({above: "TRUST_FOLDER"}).to_string());
    assert_alive(&repo);
}

#[test]
fn copilot_is_doubted_until_it_trusts_the_folder_and_dead_with_its_hooks_off() {
    let repo = installed("copilot");
    home(&repo).write(".copilot/config.json", "{}");
    assert_found(&repo, "warning", "copilot: Copilot CLI has no lasting trust");
    home(&repo).write(".copilot/config.json", json!({"trustedFolders": [repo.root]}).to_string());
    assert_found(&repo, "ok", "copilot: Copilot CLI trusts this folder");
    home(&repo).write(".copilot/settings.json", r#"{"disableAllHooks": true}"#);
    assert_found(&repo, "dead", "copilot: Copilot CLI's settings turn all hooks off");
}

#[test]
fn a_plugin_counts_as_set_up_while_it_is_enabled() {
    let repo = installed("git");
    home(&repo).write(CLAUDE, r#"{"enabledPlugins": {"forewarn@forewarn": true}}"#);
    assert_alive(&repo);
    assert_found(&repo, "ok", "claude-code: forewarn-claude-code warned of a reversal");
    repo.write(CLAUDE, r#"{"enabledPlugins": {"forewarn@forewarn": false}}"#);
    assert_found(&repo, "dead", "hosts: no host runs");

    let approval = "[hooks.state.'forewarn@forewarn:hooks/hooks.json:post_tool_use:0:0']";
    let config = format!("[plugins.'forewarn@forewarn']\n{approval}\ntrusted_hash = 'x'\n");
    home(&repo).write(".codex/config.toml", config);
    assert_found(&repo, "dead", "codex: Codex skips the hooks that are not approved: PreToolUse");
}

#[test]
fn it_says_when_a_hook_last_fired_and_what_it_last_failed_on() {
    let repo = installed("claude-code");
    let start = json!({"hook_event_name": "SessionStart", "session_id": "s", "source": "startup", "cwd": repo.root, "transcript_path": "t"});
    repo.run("forewarn-claude-code", [""; 0], start.to_string().as_bytes()).exits(0);
    repo.checkout().note_hook_failure("claude-code", "the disk is full");
    let later = repo.with_var("FOREWARN_NOW", "2026-01-01T03:30:00Z");
    assert_found(&later, "ok", "claude-code: last ran 3 hours ago");
    assert_found(&later, "warning", "claude-code: last failed 3 hours ago: the disk is full");
}

#[test]
fn a_hook_counts_as_the_guard_only_if_git_runs_it_and_it_calls_forewarn() {
    let repo = installed("claude-code");
    repo.git(["config", "core.hooksPath", ".githooks"]);
    assert_found(&repo, "dead", "guard: pushes are not checked: .githooks/pre-push");
    write_script(&repo, ".githooks/pre-push", "#!/bin/sh\n# forewarn guard\nnpm test\n");
    assert_found(&repo, "dead", "guard: pushes are not checked");
    repo.forewarn(["install", "git"]).exits(0);
    assert_alive(&repo);
    assert_found(
        &without_forewarn(&repo),
        "dead",
        "guard: pushes are not checked: .githooks/pre-push cannot find",
    );
    super::set_mode(&repo.root.join(".githooks/pre-push"), 0o644);
    assert_found(&repo, "dead", "guard: pushes are not checked");
}

#[test]
fn faults_of_the_ledger_are_named() {
    let repo = installed("claude-code");
    repo.git(["mv", "src", "lib"]);
    repo.commit_all("Move");
    let said = repo.forewarn(["doctor"]).exits(1).stdout;
    assert!(said.contains("matches no file") && said.contains("--scope lib/"), "{said}");
    repo.write(".trailstone/private.yml", "");
    repo.git(["add", "--force", ".trailstone/private.yml"]);
    assert_found(&repo, "dead", "ledger: git tracks the private ledger");
    repo.write(".trailstone/decisions.yml", "- id: a\n<<<<<<< HEAD\n");
    assert_found(&repo, "dead", "ledger: .trailstone/decisions.yml:2");
}

#[test]
fn a_source_that_hooks_do_not_read_is_named_until_init_adds_it() {
    let repo = installed("claude-code");
    repo.commit("docs/adr/0001-use-a.md", "# 1. Use A\n\n## Status\n\nAccepted\n");
    assert_found(&repo, "warning", "sources: commands find adr here, but hooks do not read it");
    repo.forewarn(["init"]).exits(0);
    assert_found(&repo, "ok", "sources: hooks read adr");
}

#[test]
fn a_shallow_clone_is_dead_only_if_it_is_too_shallow() {
    let repo = installed("claude-code");
    let is_named =
        |name| findings(&repo.cloned(name, &["--depth=1"]), "dead").concat().contains("shallow");
    assert!(!is_named("before"));
    repo.reverse("Use one", "Use two");
    repo.commit_all("Reverse");
    assert!(is_named("after"));
}

#[test]
fn it_tries_the_fetch() {
    let clone = installed("claude-code").cloned("clone", &[]).with_var("FOREWARN_FETCH", "1");
    assert_found(&clone, "ok", "fetch: fetched main from origin");
    clone.git(["remote", "set-url", "origin", "../gone"]);
    assert_found(&clone, "dead", "fetch: cannot fetch main from origin");
}

#[test]
fn outside_a_repository_it_points_to_one_below() {
    let repo = project();
    let run = repo.at(repo.root.parent().unwrap()).forewarn(["doctor"]).exits(1);
    assert!(run.stdout.contains("`forewarn -C repo doctor`"), "{run}");
}
