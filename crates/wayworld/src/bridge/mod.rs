//! Slots and commands between a simulation and its UI.
