//! `stopguard doctor`.

mod events;
mod recent;
mod report;
mod rules;
mod trial;
