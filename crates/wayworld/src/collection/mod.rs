//! Weighted collections of assets.
