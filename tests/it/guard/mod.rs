//! What happens at a stop.

mod audience;
mod budget;
mod checks;
mod commands;
mod new_tasks;
mod projects;
mod shared_project;
mod unchecked_work;
mod verdict;
mod worktree;
