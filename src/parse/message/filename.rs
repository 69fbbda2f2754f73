//! Tells a file name from the other dotted words of technical prose.

use crate::parse::path::FileKind;
use crate::support::text::is_listed;

/// Extensions that tell a file, beside those of code, documents and settings.
const OTHER_EXTENSIONS: &str = "lock sum jsonl html htm css scss sass less ipynb erb sql graphql proto prisma csv tsv snap svg png jpg gif ico j2";
const DOTFILES: &str = ".gitignore .gitattributes .dockerignore .npmignore .prettierignore .eslintignore \
    .editorconfig .env .env.example .env.local .env.test .eslintrc .prettierrc .babelrc .npmrc .nvmrc";
/// Extensions that are more often the end of a domain or an object's member.
const AMBIGUOUS_EXTENSIONS: &str = "org text ml pl markdown";
/// Libraries that are spelt like a script.
const PRODUCTS: &str = "node next nuxt vue react express nest three d3 chart ember angular alpine backbone solid \
    moment day p5 video pdf highlight socket";
/// Objects whose members are spelt like an extension, as in `res.json`.
const RECEIVERS: &str =
    "this self res req resp response request r ctx obj np pd df math console process os window";

/// Whether the character can be part of a path written without quotes. CJK text touches paths without a
/// space, so only alphabets count.
pub fn is_path_char(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || matches!(c, '.' | '/' | '\\' | '_' | '-' | '@' | '+')
        || ('\u{c0}'..'\u{530}').contains(&c) && c.is_alphabetic()
}

/// Drops `:12`, `:12:3`, `:12-20` or `#L12`.
pub fn without_location(path: &str) -> &str {
    let kept = path.trim_end_matches(|c: char| c.is_ascii_digit() || ":-#L".contains(c)).len();
    path[kept..].find([':', '#']).map_or(path, |at| &path[..kept + at])
}

/// Whether the word is surely a file: not a command, URL, glob, version, product or member of an object.
pub fn is_file(word: &str) -> bool {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let dotted = name.rsplit_once('.');
    if dotted.is_none() && !name.ends_with("file") && !name.starts_with(char::is_uppercase) || name.len() < 3
    {
        return false;
    }
    let bare = name.len() == word.len();
    let odd = |c: char| c.is_whitespace() || "*?{}<>=$,;|\"'".contains(c) || bare && "()[]@:".contains(c);
    if word.contains(odd) || word.contains("://") || word.starts_with('-') {
        return false;
    }
    let Some((stem, extension)) = dotted.filter(|(stem, _)| !stem.is_empty() && !stem.starts_with(".env"))
    else {
        return is_listed(DOTFILES, name) || (name.len() > 5 && FileKind::of(name) != FileKind::Other);
    };
    let is_known =
        FileKind::of(&format!("a.{extension}")) != FileKind::Other && extension == extension.to_lowercase();
    if is_listed(AMBIGUOUS_EXTENSIONS, extension) || !(is_known || is_listed(OTHER_EXTENSIONS, extension)) {
        return false;
    }
    if let Some((first, _)) = word.split_once('/') {
        return ![".com", ".org", ".io", ".net", ".dev", ".js"].iter().any(|domain| first.ends_with(domain));
    }
    let product = extension == "js" && is_listed(PRODUCTS, &stem.to_ascii_lowercase());
    let source =
        ["py", "rs", "ts", "js", "go", "rb"].contains(&extension) && stem != "this" && stem != "self";
    let member = !source && is_listed(RECEIVERS, stem.split('.').next().unwrap_or(stem));
    // `mutex.lock` and `values.sum` are calls; the files with these endings are few and well known.
    let call = ["lock", "sum", "mod"].contains(&extension)
        && !is_listed("Cargo yarn poetry uv Gemfile composer flake bun Pipfile go", stem);
    !(product || member || call)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_told_from_lookalikes() {
        for file in
            ["a.c", "src\\a.rs", "app/[id]/page.tsx", "Makefile", ".env.example", "go.sum", "request.py"]
        {
            assert!(is_file(file), "{file}");
        }
        for other in
            ["Node.js", "e.g", "1.2.3", "user.save", "res.json", "mutex.lock", "*.rs", ".rs", "x.com/a.md"]
        {
            assert!(!is_file(other), "{other}");
        }
        assert_eq!(["a.rs:1:2", "a.rs#L1-L2", "a.mp3"].map(without_location), ["a.rs", "a.rs", "a.mp3"]);
    }
}
