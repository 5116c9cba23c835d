//! A call that has to wait, here for the ledger's lock.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;

#[test]
fn a_waiting_call_lets_a_ping_through_and_writes_nothing_once_it_is_cancelled() {
    let repo = governed();
    let lock = std::fs::File::open(repo.root.join(".trailstone")).unwrap();
    lock.lock().unwrap();
    let mut server = repo.command("forewarn");
    let server = server.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = server.spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = json!("2.0");
        writeln!(requests, "{message}").unwrap();
    };
    let mut reply = || serde_json::from_str::<Value>(&replies.next().unwrap().unwrap()).unwrap();
    let tool_call = |id, name, arguments| json!({"id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}});

    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}});
    send(json!({"id": 1, "method": "initialize", "params": hello}));
    assert_eq!(reply()["id"], 1);
    send(json!({"method": "notifications/initialized"}));
    send(tool_call(2, "decide", json!({"decision": "Cancelled"})));
    send(json!({"id": 3, "method": "ping"}));
    assert_eq!(reply()["id"], 3);

    send(json!({"method": "notifications/cancelled", "params": {"requestId": 2}}));
    send(tool_call(4, "list_decisions", json!({})));
    assert_eq!(reply()["id"], 4);
    drop(lock);
    send(tool_call(5, "decide", json!({"decision": "Wanted"})));
    drop(requests);
    assert_eq!(reply()["id"], 5);
    assert!(server.wait().unwrap().success());

    let listed = repo.forewarn(["list", "--json"]).json();
    assert_eq!(each(&listed["decisions"], "text"), ["Use JWT", "Wanted"]);
}
