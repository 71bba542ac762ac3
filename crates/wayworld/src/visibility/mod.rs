//! What a camera can see.
