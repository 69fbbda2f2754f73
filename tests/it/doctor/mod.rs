//! `stopguard doctor` and `stopguard hooks`.

mod contents;
mod events;
mod hooks;
mod recent;
mod report;
mod rules;
mod trial;
