//! Setting hosts and git up to call forewarn.
