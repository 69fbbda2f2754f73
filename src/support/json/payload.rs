//! The JSON object that a client sends a hook.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::replace_lone_surrogates;

pub fn payload<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // Through a map, because a struct would also be filled from a list.
    let object: Map<String, Value> = serde_json::from_str(&replace_lone_surrogates(&text))?;
    T::deserialize(object)
}
