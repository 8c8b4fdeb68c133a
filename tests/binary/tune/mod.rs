//! `tune`.
