//! A call's arguments as people read them: a text has its own line breaks, and a path its own backslashes.

use serde_json::Value;

/// Each value with its name, such as `todos.2.content`. What is no JSON is one value without a name.
pub fn arguments(json: &str) -> Vec<(String, String)> {
    let Ok(parsed) = serde_json::from_str(json) else { return vec![(String::new(), json.to_owned())] };
    let mut all = Vec::new();
    add(String::new(), parsed, &mut all);
    all
}

fn add(name: String, value: Value, all: &mut Vec<(String, String)>) {
    let inner = |key: String| if name.is_empty() { key } else { format!("{name}.{key}") };
    match value {
        Value::Object(members) => members.into_iter().for_each(|(key, member)| add(inner(key), member, all)),
        Value::Array(items) => items.into_iter().zip(1..).for_each(|(item, at)| add(inner(format!("{at}")), item, all)),
        Value::String(text) => all.push((name, text)),
        other => all.push((name, other.to_string())),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_lose_their_escapes_and_keep_their_names() {
        let all = super::arguments(r#"{"path": "C:\\a", "list": [{"n": 1}, "x\ny"]}"#);
        assert_eq!(all, [("path", r"C:\a"), ("list.1.n", "1"), ("list.2", "x\ny")].map(|(a, b)| (a.into(), b.into())));
    }
}
