//! The commands that we install, under each shell that a host runs them in.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use forewarn_core::Environment;
use forewarn_shims::{HOSTS, command_at};
use serde_json::{Value, json};

use crate::hooks::agent::governed;
use crate::support::{TestRepo, binaries};

const NEW: &str = "Source is in spaces";

/// The distinct commands at or below `value`. PowerShell gets an entry's own, if there is one.
fn commands(value: &Value, is_powershell: bool) -> BTreeSet<String> {
    let own = value.get("powershell").filter(|_| is_powershell).or(value.get("command"));
    let inner = value.as_object().into_iter().flat_map(|all| all.values());
    let inner = inner.chain(value.as_array().into_iter().flatten());
    let inner = inner.flat_map(|one| commands(one, is_powershell));
    inner.chain(own.and_then(Value::as_str).map(str::to_owned)).collect()
}

fn on_path(name: &str) -> PathBuf {
    let outer = Environment::of_process();
    let mut found = std::env::split_paths(outer.var("PATH").unwrap()).map(|one| one.join(name));
    fs::canonicalize(found.find(|file| file.is_file()).expect(name)).unwrap()
}

fn every_command_works_in(shell: &str, options: &[&str]) {
    let (repo, is_powershell) = (governed().0, shell == "pwsh");
    let old = repo.decide("Source is in tabs", "src/");
    repo.reverse(&old, NEW);
    let odd_folders = ["Dana O'Neil", "a $b's"].map(|name| repo.sibling(name));
    for folder in &odd_folders {
        std::os::unix::fs::symlink(binaries(), folder).unwrap();
    }
    // As on Windows, there is no `sh` on the PATH.
    let bare = repo.sibling("bare");
    fs::create_dir(&bare).unwrap();
    for name in ["git", "dirname"] {
        std::os::unix::fs::symlink(on_path(name), bare.join(name)).unwrap();
    }
    let run = |command: &str, has_forewarn: bool, payload: &str| {
        fs::remove_dir_all(repo.root.join(".git/forewarn/sessions")).ok();
        let path = [Some(&*bare), has_forewarn.then(binaries)].into_iter().flatten();
        let repo = repo.with_var("PATH", std::env::join_paths(path).unwrap());
        let dotnet = Environment::of_process().var("DOTNET_ROOT").unwrap_or_default().to_owned();
        let repo =
            repo.with_var("DOTNET_ROOT", dotnet).with_var("POWERSHELL_TELEMETRY_OPTOUT", "1");
        let arguments = options.iter().copied().chain([command]);
        repo.run(on_path(shell).to_str().unwrap(), arguments, payload.as_bytes())
    };
    for host in HOSTS.iter().map(|host| host.spec()) {
        for dialect in host.dialects {
            let Ok(config) = serde_json::from_str::<Value>(dialect.config) else { continue };
            let (event, sample) = dialect.sample_edit;
            let sample = sample.replace("{{repo}}", repo.root.to_str().unwrap());
            let at_edits = &config.get("hooks").unwrap_or(&config)[event];
            let at_edits = commands(at_edits, is_powershell).pop_first().unwrap();
            let placed = odd_folders.iter().map(|folder| {
                (
                    command_at(&at_edits, host.binary, folder.join(host.binary).to_str().unwrap()),
                    false,
                )
            });
            for (command, has_forewarn) in placed.chain([(at_edits.clone(), true)]) {
                let refusal = if dialect.name == "cascade" { 2 } else { 0 };
                let run = run(&command, has_forewarn, &sample).exits(refusal);
                assert!(run.to_string().contains(NEW), "{command}: {run}");
            }
            for command in commands(&config, is_powershell) {
                let run = run(&command, false, &sample);
                // Some hosts refuse on status 2 alone, and Gemini CLI shows what is printed.
                let may_fail = ["cursor", "windsurf", "qwen"].contains(&host.name);
                assert!(run.status == 0 || (may_fail && run.status != 2), "{command}: {run}");
                assert!(
                    run.stdout.is_empty() && (host.name != "gemini" || run.stderr.is_empty()),
                    "{run}"
                );
            }
        }
    }
}

#[test]
fn every_command_works_in_sh_and_bash_with_and_without_forewarn() {
    every_command_works_in("sh", &["-c"]);
    every_command_works_in("bash", &["-c"]);
}

#[test]
#[ignore = "needs PowerShell"]
fn every_command_works_in_powershell_with_and_without_forewarn() {
    every_command_works_in("pwsh", &["-NoProfile", "-Command"]);
}

#[test]
fn doctor_names_a_command_of_the_first_release_and_install_replaces_it() {
    for (host, file, event, old) in [
        (
            "claude-code",
            ".claude/settings.json",
            "PreToolUse",
            "sh -c 'forewarn-claude-code; exit 0'",
        ),
        ("gemini", ".gemini/settings.json", "BeforeTool", "forewarn-gemini 2>/dev/null; exit 0"),
    ] {
        let repo = governed().0;
        let entry = json!([{"hooks": [{"type": "command", "command": old}]}]);
        repo.write(file, json!({"hooks": {event: entry}}).to_string());
        let said = repo.forewarn(["doctor", "--json"]).stdout;
        assert!(
            said.contains(&format!("the old command `{old}`")) && said.contains(event),
            "{said}"
        );
        repo.forewarn(["install", host]).exits(0);
        assert!(!repo.read(file).contains(old));
        assert!(!repo.forewarn(["doctor", "--json"]).stdout.contains("differ from"));
    }
}

#[test]
fn an_upgrade_leaves_codexs_approved_entries_as_they_are() {
    let repo = TestRepo::new();
    let file = repo.home.join(".codex/hooks.json");
    let command = format!("'{}'; exit 0", binaries().join("forewarn-codex").display());
    let old = json!([{"hooks": [{"type": "command", "command": command, "timeout": 10}]}]);
    forewarn_core::files::replace(
        &file,
        json!({"hooks": {"PreToolUse": old}}).to_string().as_bytes(),
    )
    .unwrap();
    repo.forewarn(["install", "--user", "codex"]).exits(0);
    let new: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert_eq!(new["hooks"]["PreToolUse"], old);
    assert!(new["hooks"]["PreModelRequest"].is_array());
}
