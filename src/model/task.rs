//! An item of the agent's own task list.

#[derive(Debug, Clone, PartialEq)]
pub struct Task {
    pub subject: String,
    pub is_open: bool,
}
