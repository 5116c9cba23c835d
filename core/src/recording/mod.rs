//! Writing to the ledgers and the settings.
