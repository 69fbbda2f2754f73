//! What keeps a command's failure from failing its line.

use crate::parse::shell::{Join, Simple, Word};

/// For each command, such as `|| true`.
pub fn of_each(commands: &[Simple]) -> Vec<Option<String>> {
    let mut excuses = vec![None; commands.len()];
    // Backwards, since an excuse covers all the commands that are chained before it.
    for at in (1..commands.len()).rev() {
        let next = &commands[at];
        let ends_its_line = commands.get(at + 1).is_none_or(|after| after.join == Join::NewLine);
        let only_remarks = next.program() == Some("echo") && next.redirects.is_empty() && ends_its_line;
        excuses[at - 1] = match (next.join, success(next)) {
            (Join::Background, _) => Some("&".to_owned()),
            _ if next.brackets.ends_with(['(', '{']) => None,
            (Join::Or, Some(text)) => Some(format!("|| {text}")),
            (Join::Or, None) if only_remarks => Some("|| echo".to_owned()),
            (Join::Semicolon, Some(text)) if ends_its_line => Some(format!("; {text}")),
            // It is the search that may find nothing.
            (Join::Pipe, _) if next.program() == Some("grep") => None,
            (Join::And | Join::Pipe, _) => excuses[at].clone(),
            _ => None,
        };
    }
    excuses
}

/// The command's text, if all it does is succeed.
fn success(command: &Simple) -> Option<String> {
    let text = command.words.iter().take(3).map(Word::text).collect::<Vec<_>>().join(" ");
    matches!(text.as_str(), "true" | ":" | "exit 0" | "/bin/true").then_some(text)
}
