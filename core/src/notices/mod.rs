//! What an agent is told, and when.
