//! Fetching the default branch into a private ref.
