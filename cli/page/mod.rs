//! The page that shows every source.
