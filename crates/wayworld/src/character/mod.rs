//! Vitals, escalation and actions.
