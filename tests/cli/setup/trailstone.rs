//! Replacing trailstone's hooks.

use serde_json::{Value, json};

use super::{home, project, write_script};

const HOOK: &str = ".git/hooks/pre-push";

#[test]
fn its_hooks_are_kept_until_the_offer_to_replace_them_is_taken() {
    let repo = project();
    let group = |command| json!({"hooks": [{"type": "command", "command": command}]});
    let theirs = group("\"/usr/bin/node\" \"/opt/trailstone/trailstone.mjs\" hook");
    let settings = json!({"hooks": {"Stop": [theirs, group("lint")]}});
    home(&repo).write(".claude/settings.json", settings.to_string());
    write_script(
        &repo,
        HOOK,
        "#!/bin/sh\nexec \"/usr/bin/node\" \"/opt/trailstone/trailstone.mjs\" stale\n",
    );
    let wrapper = json!([{"command": ".cursor/hooks/trailstone.sh"}]);
    repo.write(
        ".cursor/hooks.json",
        json!({"version": 1, "hooks": {"preToolUse": wrapper}}).to_string(),
    );
    let block = "<!-- trailstone:rules -->\nRun it.\n<!-- /trailstone:rules -->\n";
    repo.write("AGENTS.md", format!("# Mine\n\n{block}"));
    repo.write(".cursor/rules/trailstone.mdc", format!("---\nalwaysApply: true\n---\n{block}"));

    let offered = repo.forewarn(["install"]).exits(0).stdout;
    assert!(offered.contains("run `forewarn install --replace-trailstone`"), "{offered}");
    assert!(offered.contains("run `forewarn install --user --replace-trailstone`"), "{offered}");
    assert!(repo.read(HOOK).contains("trailstone.mjs"));
    assert!(repo.forewarn(["doctor"]).stdout.contains("trailstone is still set up in ~/.claude/"));

    repo.forewarn(["install", "--replace-trailstone"]).exits(0);
    for path in [HOOK, ".cursor/hooks.json"] {
        assert!(!repo.read(path).contains("trailstone") && repo.read(path).contains("forewarn"));
    }
    assert!(repo.read("AGENTS.md").starts_with("# Mine\n\n<!-- forewarn:rules -->"));
    assert!(!repo.root.join(".cursor/rules/trailstone.mdc").exists());

    repo.forewarn(["install", "--user", "--replace-trailstone"]).exits(0);
    let settings: Value = serde_json::from_str(&home(&repo).read(".claude/settings.json")).unwrap();
    assert_eq!(settings["hooks"]["Stop"][0], group("lint"));
    assert!(!repo.forewarn(["doctor"]).stdout.contains("trailstone is"));
}

#[test]
fn a_script_of_the_users_that_also_calls_it_is_theirs() {
    let repo = project();
    let lines = "npm test || exit\nnode /opt/trailstone.mjs stale\n";
    write_script(&repo, HOOK, &format!("#!/bin/sh\n{lines}"));
    repo.forewarn(["install", "git", "--replace-trailstone"]).exits(0);
    repo.forewarn(["uninstall"]).exits(0);
    assert_eq!(repo.read(HOOK), format!("#!/bin/sh\n{lines}"));
}
