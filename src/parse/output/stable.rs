//! Takes out of a text what differs between two runs that have the same faults.

use super::pattern::Pattern;

/// Values that are different in every run.
static ACCIDENTS: Pattern = Pattern::new(
    "",
    r#"(?x)
      \b0x[0-9a-fA-F]{6,}                                                       # an address
    | \b[0-9a-f]{8}-[0-9a-f-]{27}\b                                             # a UUID
    | \d{4}[-/]\d\d[-/]\d\d[T\ ]\d\d:\d\d[\d:.,+Z-]*                            # a date with its time
    | (?: \B(?:/private)?/(?:tmp|var/tmp|var/folders)/ | \b[A-Z]:\S*\\Temp\\ ) [^\s'"\])]*
    | [-=_~*]{5,} | (?:━|─|⎯){3,}                                               # a ruler
    "#,
);

/// Values that vary in a message. In a test's name they are part of the name, so they stay there.
static MEASUREMENTS: Pattern = Pattern::new(
    "",
    r"(?xm)
      \b(?:\d+[hm])*\d[\d.]*\ ?(?:[num]?s|µs|secs?|seconds?|m|min|minutes?)\b   # a duration
    | \b\d?\d:\d\d:\d\d[\d.,]* | \b\d{4}-\d\d-\d\d\b                            # a time or a date
    | \b(?i:time|duration|elapsed|took|seed|pid|line|goroutine)\w*[=:\ ]+\d[\d.]*
    | '\ \(\d+\) | \+0x[0-9a-f]+                                                # a thread's id, an offset
    | \(\d+,\d+\) | ^\ *\d+:\d+\  | ^[\ >]*\d+\ *(?:\||│)                       # a line and column, a gutter
    ",
);

static LINE_AFTER_FILE: Pattern = Pattern::new(":", r"(\.[A-Za-z]+)(?::\d+)+");

/// For a test's name.
pub fn name(text: &str) -> String {
    ACCIDENTS.replace_all(text, "…")
}

/// For what a program says about a fault. It may have many lines.
pub fn message(text: &str) -> String {
    MEASUREMENTS.replace_all(&LINE_AFTER_FILE.replace_all(&name(text), "$1"), "…")
}
