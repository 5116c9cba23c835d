//! Each host's decoder, and its replies to whatever it decodes.

use forewarn_core::Environment;
use forewarn_core::hooks::Response;
use forewarn_shims::{Call, HOSTS, Json};

/// For a host whose payloads do not name their event.
const ARGUMENTS: [&str; 7] = [
    "sessionStart",
    "subagentStart",
    "userPromptSubmitted",
    "preToolUse",
    "postToolUse",
    "preCompact",
    "agentStop",
];

pub fn decode(binary: &str, data: &[u8]) {
    let host = HOSTS.iter().find(|host| host.spec().binary == binary).expect("a known host");
    let Some(payload) = Json::object(data) else { return };
    let environment = Environment::empty("/no-such-folder");
    let arguments = if binary == "forewarn-copilot" { &ARGUMENTS.map(Some)[..] } else { &[None] };
    for &argument in arguments {
        let call = Call { payload: payload.clone(), argument, environment: &environment };
        let silence = host.encode(&call, &Response::Silent);
        assert_eq!(silence.status, 0, "silence must not refuse a call");
        if !matches!(host.decode(&call), Ok(Some(_))) {
            continue;
        }
        for response in [Response::Inform, Response::Interrupt, Response::Ask, Response::Continue] {
            let reply = host.encode(&call, &response("a \"notice\"\n".to_owned())).stdout;
            assert!(reply.is_empty() || serde_json::from_str::<serde_json::Value>(&reply).is_ok());
        }
    }
}
