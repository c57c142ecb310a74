//! Reads model files into networks and queries.
