//! The hook and MCP entries in each host's config.

use std::fs;
use std::path::Path;

use forewarn_shims::HOSTS;
use serde_json::{Value, json};

use super::{
    everything, home, installs_and_comes_back, link, project, set_mode, without_forewarn,
    write_script,
};
use crate::support::{TestRepo, binaries};

const CLAUDE: &str = ".claude/settings.json";

fn config(repo: &TestRepo, path: &str) -> Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}

/// Every string under a key `command`.
fn commands(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(fields) => match fields.get("command").and_then(Value::as_str) {
            Some(command) => vec![command.to_owned()],
            None => fields.values().flat_map(commands).collect(),
        },
        _ => Vec::new(),
    }
}

#[test]
fn it_sets_up_the_hosts_that_it_finds_and_says_what_is_left() {
    let repo = project();
    fs::create_dir(repo.root.join(".claude")).unwrap();
    write_script(&repo, "../tools/codex", "");
    insta::assert_snapshot!(repo.forewarn(["install"]), @"
    created .claude/settings.json
    created .codex/hooks.json
    created .git/hooks/pre-push
    edited  .git/config
    created .git/info/attributes
    created AGENTS.md
    Changed 6 files (claude-code, codex).

    Left to do:
    - Start Claude Code at the repository root: in a subfolder it skips the project's hooks.
    - In Codex, trust the project and approve the hooks with /hooks: it skips a new or changed one.
    [exit 0]
    ");
}

#[test]
fn with_no_host_in_sight_it_says_how_to_name_one() {
    insta::assert_snapshot!(project().forewarn(["install"]), @"
    created .git/hooks/pre-push
    edited  .git/config
    created .git/info/attributes
    created AGENTS.md
    Changed 4 files.

    Left to do:
    - No agent host was found. Run `forewarn install HOST` with any of claude-code, codex, cursor, windsurf, cascade, gemini, copilot, vscode, qwen, opencode, pi.
    [exit 0]
    ");
}

#[test]
fn a_fresh_project_gets_exactly_the_published_configs() {
    for host in HOSTS.iter().map(|host| host.spec()) {
        for (position, dialect) in host.dialects.iter().enumerate() {
            let repo = project();
            let name = if position == 0 { host.name } else { dialect.name };
            installs_and_comes_back(&repo, &[name], || {
                assert_eq!(repo.read(dialect.project.path), dialect.config);
            });
        }
    }
}

#[test]
fn a_committed_config_has_no_path_of_this_machine_and_does_not_need_forewarn() {
    let repo = project();
    repo.forewarn(["install", "--mcp", "claude", "codex", "gemini", "copilot"]).exits(0);
    repo.git(["add", "--all"]);
    assert!(!repo.git(["diff", "--cached"]).contains(binaries().to_str().unwrap()));
    for path in
        [CLAUDE, ".codex/hooks.json", ".gemini/settings.json", ".github/hooks/forewarn.json"]
    {
        for command in commands(&config(&repo, path)["hooks"]) {
            assert_eq!(
                without_forewarn(&repo).run("sh", ["-c", &command], b"{}").exits(0).stdout,
                ""
            );
        }
    }
}

#[test]
fn other_settings_hooks_and_comments_stay_where_they_are() {
    let repo = project();
    let head = "// Ours.\r\n{\r\n\t\"model\": \"x\", // fast\r\n\t\"hooks\": {\r\n\t\t\"AfterAgent\": [\r\n\
                \t\t\t{ \"hooks\": [{ \"command\": \"lint\" }] }";
    repo.write(".gemini/settings.json", format!("{head}\r\n\t\t]\r\n\t}}\r\n}}"));
    installs_and_comes_back(&repo, &["gemini", "--mcp"], || {
        let text = repo.read(".gemini/settings.json");
        assert!(text.starts_with(&format!("{head},\r\n\t\t\t{{\r\n\t\t\t\t\"")), "{text}");
        assert!(!text.replace("\r\n", "").contains('\n'));
    });
}

#[test]
fn a_config_that_its_host_will_skip_is_kept_and_named() {
    for text in
        ["{\"model\": \"x\" /* fast */}", "{\"model\": \"x\",}", "\u{feff}{\"model\": \"x\"}"]
    {
        let repo = project();
        repo.write(".codex/hooks.json", text);
        installs_and_comes_back(&repo, &["codex"], || {
            let said = repo.forewarn(["install", "codex"]).stdout;
            assert!(
                said.contains("Correct .codex/hooks.json, or Codex will not read it"),
                "{said}"
            );
        });
    }
}

#[test]
fn a_config_that_cannot_be_parsed_is_left_alone_and_costs_only_its_host() {
    let broken: [(&[u8], &str); 7] = [
        (b"{\n\"a\": 1\n\"b\": 2}", "line 2"),
        (b"<<<<<<< HEAD\n{}", "line 1"),
        (b"[]", "does not hold a JSON object"),
        (b"{\"hooks\": []}", "\"hooks\" is not an object"),
        (b"{\"hooks\": {\"Stop\": {}}}", "\"Stop\" is not a list"),
        (b"{\"hooks\": {}, \"hooks\": {}}", "\"hooks\" twice"),
        (b"\xff\xfe{\0}\0", "not saved as UTF-8"),
    ];
    for (bytes, cause) in broken {
        let repo = project();
        repo.write(CLAUDE, bytes);
        let run = repo.forewarn(["install", "claude-code", "codex"]).exits(2);
        assert!(run.stderr.contains(CLAUDE) && run.stderr.contains(cause), "{run}");
        assert_eq!(fs::read(repo.root.join(CLAUDE)).unwrap(), bytes);
        assert!(repo.root.join(".codex/hooks.json").exists());
    }
}

#[test]
fn uninstall_passes_over_a_broken_config_that_has_nothing_of_ours() {
    let repo = project();
    repo.write(CLAUDE, b"\xff\xfe{\0");
    repo.write(".cursor/hooks.json", "{");
    installs_and_comes_back(&repo, &["codex"], || ());
    repo.forewarn(["uninstall"]).exits(0);
}

#[test]
fn a_dry_run_shows_the_lines_and_no_run_copies_or_shows_the_other_settings() {
    let repo = project();
    repo.write(CLAUDE, "{\n  \"env\": {\"KEY\": \"hunter2\"},\n  \"hooks\": {}\n}");
    let before = everything(&repo);
    let said = repo.forewarn(["install", "claude-code", "--dry-run"]).exits(0).stdout;
    assert!(said.contains("\"PreToolUse\"") && said.contains("Would change 5 files"), "{said}");
    assert!(!said.contains("hunter2"), "{said}");
    assert_eq!(everything(&repo), before);
    let done = repo.forewarn(["install", "claude-code", "--json"]).exits(0).stdout;
    assert!(!done.contains("hunter2"), "{done}");
    assert!(!repo.read(".git/forewarn/install.json").contains("hunter2"));

    let installed = everything(&repo);
    assert!(repo.forewarn(["uninstall", "-n"]).exits(0).stdout.contains("Would change 5 files"));
    assert_eq!(everything(&repo), installed);
}

#[test]
fn a_dry_run_hides_a_setting_whose_line_changes_around_it() {
    for text in ["{\n  \"key\": \"hunter2\"\n}\n", "{\"env\":{\"KEY\":\"hunter2\"}}"] {
        let repo = project();
        repo.write(CLAUDE, text);
        for command in ["install", "uninstall"] {
            let said = repo.forewarn([command, "claude-code", "--dry-run"]).exits(0).stdout;
            assert!(
                said.contains("forewarn-claude-code") && said.contains("a line of yours"),
                "{said}"
            );
            assert!(!said.contains("hunter2"), "{said}");
            repo.forewarn([command, "claude-code"]).exits(0);
        }
    }
}

#[test]
fn a_server_entry_with_a_command_of_the_users_own_is_neither_changed_nor_removed() {
    let repo = project();
    repo.write(".mcp.json", r#"{"mcpServers": {"forewarn": {"command": "my-wrapper"}}}"#);
    repo.write(".codex/config.toml", "[mcp_servers.forewarn]\ncommand = 'my-wrapper'\n");
    installs_and_comes_back(&repo, &["claude-code", "codex", "--mcp"], || ());
}

#[test]
fn an_older_entry_is_replaced_in_its_place_and_a_dropped_event_goes() {
    let repo = project();
    let group = |command| json!({"hooks": [{"type": "command", "command": command}]});
    let old = json!({"hooks": {"Stop": [group("first"), group("forewarn-codex"), group("last")], "SessionEnd": [group("forewarn-codex")]}});
    repo.write(".codex/hooks.json", old.to_string());
    repo.forewarn(["install", "codex"]).exits(0);
    let hooks = &config(&repo, ".codex/hooks.json")["hooks"];
    assert_eq!(commands(&hooks["Stop"]), ["first", "forewarn-codex; exit 0", "last"]);
    assert!(hooks.get("SessionEnd").is_none());
}

#[test]
fn uninstall_keeps_what_the_user_has_added_since() {
    let repo = project();
    repo.forewarn(["install", "claude-code"]).exits(0);
    let mut edited = config(&repo, CLAUDE);
    let theirs = json!({"command": "lint && forewarn-claude-code"});
    edited["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
    edited["model"] = json!("x");
    repo.write(CLAUDE, edited.to_string());
    repo.forewarn(["uninstall"]).exits(0);
    assert_eq!(
        config(&repo, CLAUDE),
        json!({"model": "x", "hooks": {"Stop": [{"hooks": [theirs]}]}})
    );
}

#[test]
fn no_note_is_left_at_home_although_the_host_has_rewritten_its_config() {
    let home = home(&project());
    home.write(CLAUDE, "{\"hooks\": {}}");
    let said = home.forewarn(["install", "--user", "claude-code"]).exits(0).stdout;
    assert!(!said.contains("project's hooks"), "{said}");
    home.write(CLAUDE, home.read(CLAUDE).replacen('{', "{\"model\": \"x\",", 1));
    home.forewarn(["uninstall", "--user"]).exits(0);
    assert_eq!(config(&home, CLAUDE), json!({"model": "x"}));
    assert!(!home.root.join(".local").exists());
}

#[test]
fn the_guard_the_rules_and_a_shared_server_go_with_the_last_host() {
    let repo = project();
    let before = everything(&repo);
    repo.forewarn(["install", "claude-code", "copilot", "--mcp"]).exits(0);
    repo.forewarn(["uninstall", "claude-code"]).exits(0);
    assert!(!repo.root.join(CLAUDE).exists());
    for path in [".mcp.json", "AGENTS.md", ".git/hooks/pre-push"] {
        assert!(repo.read(path).contains("forewarn"));
    }
    repo.forewarn(["uninstall", "copilot"]).exits(0);
    assert_eq!(everything(&repo), before);
}

#[test]
fn user_configs_work_without_the_path_even_from_an_awkward_folder() {
    let repo = project();
    let folder = repo.sibling("it's my $bin");
    for name in ["forewarn", "forewarn-claude-code", "forewarn-codex"] {
        link(&binaries().join(name), &folder.join(name));
    }
    let repo =
        repo.with_var("PATH", std::env::join_paths([&folder, &repo.sibling("tools")]).unwrap());
    installs_and_comes_back(&repo, &["--user", "--mcp", "claude-code", "codex"], || {
        for (path, name) in
            [(CLAUDE, "forewarn-claude-code"), (".codex/hooks.json", "forewarn-codex")]
        {
            let shim = folder.join(name);
            fs::remove_file(&shim).unwrap();
            write_script(&repo, shim.to_str().unwrap(), "#!/bin/sh\ncat\n");
            for command in commands(&config(&home(&repo), path)) {
                assert_eq!(
                    without_forewarn(&repo).run("sh", ["-c", &command], b"hello").stdout,
                    "hello"
                );
            }
        }
        let server = &config(&home(&repo), ".claude.json")["mcpServers"]["forewarn"];
        assert_eq!(
            *server,
            json!({"type": "stdio", "command": folder.join("forewarn"), "args": ["mcp"]})
        );
    });
}

#[test]
fn a_variable_that_moves_a_hosts_folder_is_followed_and_new_files_are_private() {
    let repo = project();
    let moved = repo.home.join("elsewhere");
    let repo = repo.with_var("CLAUDE_CONFIG_DIR", &moved).with_var("GEMINI_CLI_HOME", &moved);
    installs_and_comes_back(&repo, &["--user", "--mcp", "claude-code", "gemini"], || {
        for path in ["settings.json", ".claude.json", ".gemini/settings.json"] {
            let mode = std::os::unix::fs::MetadataExt::mode(&moved.join(path).metadata().unwrap());
            assert_eq!(mode & 0o777, 0o600, "{path}");
        }
    });
}

#[test]
fn outside_a_repository_only_the_users_configs_can_be_meant() {
    let repo = project();
    let (outside, before) = (home(&repo), everything(&repo));
    assert!(outside.forewarn(["install"]).exits(2).stderr.contains("--user"));
    outside.forewarn(["install", "--user", "windsurf", "cascade", "claude-desktop"]).exits(0);
    assert!(config(&outside, ".config/devin/config.json")["hooks"]["Stop"].is_array());
    outside.forewarn(["uninstall"]).exits(0);
    assert_eq!(everything(&repo), before);
}

#[test]
fn claude_desktop_gets_the_server_and_the_project_nothing() {
    let repo = project();
    installs_and_comes_back(&repo, &["claude-desktop"], || {
        let folder =
            if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
        let config = config(&home(&repo), &format!("{folder}/Claude/claude_desktop_config.json"));
        assert_eq!(commands(&config), [binaries().join("forewarn").to_str().unwrap()]);
        assert_eq!(repo.git(["status", "--porcelain"]), "");
        let preview = repo.forewarn(["uninstall", "--user", "--dry-run", "--json"]).exits(0).json();
        assert_eq!(preview["hosts"], serde_json::json!(["claude-desktop"]));
    });
}

#[test]
fn the_server_joins_a_toml_config_and_leaves_it_whole() {
    let repo = project();
    let old =
        "# Mine.\r\nb.y = 1\r\na = 2\r\nb.z = 3\r\n\r\n[mcp_servers.other]\r\ncommand = 'x'\r\n";
    repo.write(".codex/config.toml", old);
    repo.forewarn(["install", "codex", "--mcp"]).exits(0);
    let ours = "\r\n[mcp_servers.forewarn]\r\ncommand = \"forewarn\"\r\nargs = [\"mcp\"]\r\n";
    assert_eq!(repo.read(".codex/config.toml"), format!("{old}{ours}"));

    let (env, later) =
        ("\r\n[mcp_servers.forewarn.env]\r\nA = '1'\r\n", "\r\n# Later.\r\n[tui]\r\n");
    repo.write(".codex/config.toml", format!("{old}{ours}{env}{later}"));
    repo.forewarn(["uninstall"]).exits(0);
    assert_eq!(repo.read(".codex/config.toml"), format!("{old}{later}"));
}

#[test]
fn a_linked_user_config_stays_a_link_and_keeps_its_mode() {
    let repo = project();
    home(&repo).write("dotfiles/claude.json", "{}\n");
    set_mode(&repo.home.join("dotfiles/claude.json"), 0o600);
    link(Path::new("../dotfiles/claude.json"), &repo.home.join(CLAUDE));
    installs_and_comes_back(&repo, &["--user", "claude-code"], || {
        assert!(home(&repo).read("dotfiles/claude.json").contains("forewarn-claude-code"));
    });
}

#[test]
fn a_cloned_link_cannot_make_it_write_outside_the_project() {
    let repo = project();
    link(&repo.home, &repo.root.join(".claude"));
    link(&repo.home.join(".gitconfig"), &repo.root.join("AGENTS.md"));
    let before = everything(&repo);
    let run = repo.forewarn(["install", "claude-code", "--no-guard"]).exits(2);
    assert!(run.stderr.contains("AGENTS.md is a link that leads out"), "{run}");
    assert_eq!(everything(&repo), before);
}
