//! A message with its source line, as a compiler prints it.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::wrap;
use crate::diagnostic::Location;
use crate::sys::Env;
use crate::text;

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
        let title = self.level.clone().primary_title(text::plain(self.message));
        let mut group = Group::with_title(if let Some(id) = self.id { title.id(id) } else { title });
        if let Some(location) = self.location {
            let path = text::plain(&env.short(&location.file));
            // The renderer would count the column within the excerpt, which may be cut.
            group = group.element(Origin::path(path).line(location.line).char_column(location.column));
            if !location.excerpt.trim().is_empty() {
                let annotation = AnnotationKind::Primary.span(location.highlight.clone());
                group = group.element(
                    Snippet::source(&location.excerpt).line_start(location.line).annotation(annotation),
                );
            }
        }
        for (label, footer) in self.footers {
            let footer = wrap(&text::plain(footer), label.len() + 9)
                .replace(&format!("\n{}", " ".repeat(label.len() + 9)), "\n");
            group = group.element(Level::NOTE.with_name(Some(*label)).message(footer));
        }
        Renderer::styled().term_width(super::width().min(140)).render(&[group])
    }
}
