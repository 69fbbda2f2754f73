//! A message with its source line, as a compiler prints it.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::wrap;
use crate::support::diagnostic::Location;
use crate::support::sys::Env;
use crate::support::text;

pub struct Report<'a> {
    pub level: Level<'static>,
    pub id: Option<&'a str>,
    pub message: &'a str,
    pub location: Option<&'a Location>,
    /// Labelled lines under the excerpt.
    pub footers: &'a [(&'static str, &'a str)],
}

impl Report<'_> {
    pub fn render(&self, env: &Env) -> String {
        let title = self.level.clone().primary_title(text::safe(self.message));
        let mut group = Group::with_title(if let Some(id) = self.id { title.id(id) } else { title });
        if let Some(location) = self.location {
            let path = text::safe(&env.short(&location.file));
            let Location { line, column, excerpt, highlight, .. } = location;
            // The renderer counts the column itself, so what was cut from a long line is made up with spaces.
            let cut = (column - 1).saturating_sub(excerpt[..highlight.start].chars().count());
            let snippet =
                Snippet::source(format!("{}{excerpt}", " ".repeat(cut))).path(path).line_start(*line);
            let span = highlight.start + cut..highlight.end + cut;
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
        }
        for (label, footer) in self.footers {
            // The renderer indents the lines itself.
            let indent = label.len() + 9;
            let footer =
                wrap(&text::plain(footer), indent).replace(&format!("\n{}", " ".repeat(indent)), "\n");
            group = group.element(Level::NOTE.with_name(Some(*label)).message(footer));
        }
        Renderer::styled().term_width(super::width().min(140)).render(&[group])
    }
}
