//! `slots`.
