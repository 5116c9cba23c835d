//! A running MCP server, to time single calls on.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::measure::Bench;

pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(bench: &Bench) -> Self {
        let mut command = bench.environment.command(bench.binaries.join("forewarn"));
        let mut child =
            command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self { child, replies };
        let client = json!({"name": "benchmark", "version": "0"});
        server.ask(
            "initialize",
            &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    pub fn call(&mut self, tool: &str, arguments: &Value) -> Duration {
        let (elapsed, reply) =
            self.ask("tools/call", &json!({"name": tool, "arguments": arguments}));
        assert!(reply["result"]["structuredContent"].is_object(), "{tool}: {reply}");
        elapsed
    }

    fn ask(&mut self, method: &str, params: &Value) -> (Duration, Value) {
        let (started, mut line) = (Instant::now(), String::new());
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.replies.read_line(&mut line).unwrap();
        (started.elapsed(), serde_json::from_str(&line).unwrap())
    }

    fn send(&mut self, message: &Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().ok();
    }
}
