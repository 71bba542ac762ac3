//! `pick` and `scatter`.
