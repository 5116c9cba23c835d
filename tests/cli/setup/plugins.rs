//! The plugins, made from the same configs that `install` writes.

use forewarn_shims::HOSTS;
use serde_json::{Value, json};

use super::generated::assert_current;

const DESCRIPTION: &str = env!("CARGO_PKG_DESCRIPTION");

fn assert_json(path: &str, value: &Value) {
    assert_current(path, &format!("{value:#}\n"));
}

fn assert_plugin(host: &str, manifest_folder: &str) {
    let spec = HOSTS.iter().map(|one| one.spec()).find(|one| one.name == host);
    assert_current(&format!("plugins/{host}/hooks/hooks.json"), spec.unwrap().dialects[0].config);
    let server = json!({"command": "forewarn", "args": ["mcp"]});
    assert_json(&format!("plugins/{host}/.mcp.json"), &json!({"mcpServers": {"forewarn": server}}));
    let manifest = json!({
        "name": "forewarn",
        "version": env!("CARGO_PKG_VERSION"),
        "description": format!("{DESCRIPTION}. Needs forewarn on the PATH."),
        "author": {"name": "forewarn"},
        "license": env!("CARGO_PKG_LICENSE"),
    });
    assert_json(&format!("plugins/{host}/{manifest_folder}/plugin.json"), &manifest);
}

#[test]
fn the_claude_code_plugin_is_current() {
    assert_plugin("claude-code", ".claude-plugin");
    let plugins = json!([{"name": "forewarn", "source": "./plugins/claude-code"}]);
    let marketplace = json!({"name": "forewarn", "description": DESCRIPTION, "owner": {"name": "forewarn"}, "plugins": plugins});
    assert_json(".claude-plugin/marketplace.json", &marketplace);
}

#[test]
fn the_codex_plugin_is_current() {
    assert_plugin("codex", ".codex-plugin");
    let plugin =
        json!({"name": "forewarn", "source": {"source": "local", "path": "./plugins/codex"}});
    assert_json(
        ".agents/plugins/marketplace.json",
        &json!({"name": "forewarn", "plugins": [plugin]}),
    );
}
