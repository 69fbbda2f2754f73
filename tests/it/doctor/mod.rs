//! `stopguard doctor`.

mod contents;
mod events;
mod recent;
mod report;
mod rules;
mod trial;
