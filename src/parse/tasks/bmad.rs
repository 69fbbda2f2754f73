//! BMAD's `sprint-status.yaml`: under `development_status`, each story's name with its status.

use saphyr::{LoadableYamlNode, MarkedYaml};

use super::tracker::{self, Record};
use super::{Error, TaskList};

pub fn parse(text: &str) -> Result<TaskList, Error> {
    let documents = MarkedYaml::load_from_str(text).map_err(|error| Error {
        line: error.marker().line(),
        message: format!("not valid YAML: {}", error.info()),
    })?;
    let stories = documents
        .iter()
        .filter_map(|document| document.data.as_mapping_get("development_status")?.data.as_mapping());
    let records: Vec<_> = stories.flatten().filter_map(|(name, value)| record(name, value)).collect();
    Ok(tracker::list(&records))
}

fn record(key: &MarkedYaml, value: &MarkedYaml) -> Option<Record> {
    let id = key.data.as_str()?;
    // An epic only sums up its stories.
    if id.strip_prefix("epic-").is_some_and(|number| number.parse::<f32>().is_ok()) {
        return None;
    }
    let line = key.span.start.line();
    let status = value.data.as_mapping_get("status").unwrap_or(value).data.as_str()?;
    Some(Record { line, id: id.to_owned(), status: status.to_owned(), ..Record::default() })
}
