//! The commit gate, the swarm, and the overview that the page shows.
