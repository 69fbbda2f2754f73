//! The language families that we read.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// And TypeScript.
    JavaScript,
    Python,
    Rust,
    Go,
    /// And Kotlin.
    Java,
    Ruby,
    CSharp,
}

const ENDINGS: [(Language, &[&str]); 7] = [
    (Language::JavaScript, &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"]),
    (Language::Python, &["py"]),
    (Language::Rust, &["rs"]),
    (Language::Go, &["go"]),
    (Language::Java, &["java", "kt"]),
    (Language::Ruby, &["rb"]),
    (Language::CSharp, &["cs"]),
];

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        let (_, ending) = path.rsplit_once('.')?;
        ENDINGS.iter().find(|(_, endings)| endings.contains(&ending)).map(|(language, _)| *language)
    }

    /// Whether comments start with `#` and blocks show by their indentation.
    pub fn is_indented(self) -> bool {
        matches!(self, Self::Python | Self::Ruby)
    }
}
