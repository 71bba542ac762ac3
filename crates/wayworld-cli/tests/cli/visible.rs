//! `visible`.
