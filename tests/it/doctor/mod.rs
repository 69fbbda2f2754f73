//! `stopguard doctor`.

mod events;
mod report;
mod rules;
