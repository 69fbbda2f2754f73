//! Reading the config, and approving a repository's.

mod layers;
mod trust;
