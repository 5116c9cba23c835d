//! Translates between agent hosts and the engine.
