//! Reading commit messages in bulk.
