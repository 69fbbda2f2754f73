//! An item of the agent's own task list.

#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    pub subject: String,
    pub is_open: bool,
}

/// The list that is stored for a session.
#[derive(Debug)]
pub struct StoredList {
    /// In the order they were made.
    pub tasks: Vec<Task>,
    /// Changes whenever a task does.
    pub digest: String,
    /// Other sessions write to it too.
    pub is_shared: bool,
}
