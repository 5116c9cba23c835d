//! How decisions and flags are looked up and shown, for every command.
