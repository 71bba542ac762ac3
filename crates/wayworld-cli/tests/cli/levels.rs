//! Level formats.
