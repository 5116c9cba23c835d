//! Replays host payloads through the real shims.
