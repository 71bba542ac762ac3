//! Collections and scatter layers from TOML and CSV.
