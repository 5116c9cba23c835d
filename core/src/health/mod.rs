//! Keeping a ledger healthy.
