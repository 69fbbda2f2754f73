//! Annotations for GitHub Actions, which reads them from a step's output.

use crate::support::text;

#[derive(Debug)]
pub struct Annotation<'a> {
    pub is_error: bool,
    pub title: &'a str,
    /// From the top of the repository.
    pub file: Option<&'a str>,
    pub line: Option<usize>,
    pub message: &'a str,
}

impl Annotation<'_> {
    /// Always one line, so that nothing in it can start a command of its own.
    pub fn render(&self) -> String {
        let mut properties = Vec::new();
        if let Some(file) = self.file {
            properties.push(format!("file={}", property(file)));
            properties.extend(self.line.map(|line| format!("line={line}")));
        }
        properties.push(format!("title={}", property(self.title)));
        let level = if self.is_error { "error" } else { "warning" };
        format!("::{level} {}::{}", properties.join(","), data(self.message))
    }
}

fn data(text: &str) -> String {
    text::safe(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_output_stay_text() {
        let (file, message) = (Some("a,line=9::b\n.md"), "5%0A\n::stop-commands::x\r");
        assert_eq!(
            Annotation { is_error: true, title: "t", file, line: Some(2), message }.render(),
            "::error file=a%2Cline=9%3A%3Ab%0A.md,line=2,title=t::5%250A%0A::stop-commands::x\\r"
        );
    }
}
