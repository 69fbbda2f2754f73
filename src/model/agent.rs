//! The coding agents that the guard serves.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum AgentId {
    #[default]
    Claude,
}
