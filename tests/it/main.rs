//! Whole commands, each in a sandbox of its own. The folders mirror those of `src/`.

mod support;

mod agent;
mod audit;
mod cli;
mod config;
mod doctor;
mod guard;
mod layers;
mod packaging;
mod setup;
