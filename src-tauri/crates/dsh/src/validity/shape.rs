//! The notation of `shapes.json`, and the check of a value against it.
//!
//! | Written | Means |
//! |---|---|
//! | `"text"`, `"name"` (not empty), `"count"`, … | a [`Scalar`] |
//! | `"=a\|b"`, `1`, `true` | one of these values |
//! | `"#message"` | the definition of that name |
//! | `[shape]` | a list |
//! | `{"a": shape, "b?": shape}` | an object with `a`, perhaps `b`, and nothing else unless it has `"...": true` |
//! | `{"@by": "kind", "a\|b": shape, "*": shape}` | an object whose shape depends on that member; `""` is the case without it |
//! | `{"@is": shape, "@else": value, "@rule": rule}` | a shape with the value that mends it, and the rule it serves |

use serde::Deserialize;
use serde_json::Value;

use super::breach::{Breach, Correction, Refuser, Rule, Site};
use super::tree::Json;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scalar {
    Any,
    Never,
    NotNull,
    Text,
    Name,
    Flag,
    Count,
    CountOrNull,
    Positive,
    Integer,
    /// Whatever arithmetic makes an integer of.
    Whole,
    Number,
    Object,
    FilledObject,
    List,
    FilledList,
}

pub enum Shape {
    Scalar(Scalar),
    OneOf(Vec<Value>),
    List(Box<Shape>),
    Object { members: Vec<MemberShape>, open: bool },
    Cases { tag: String, cases: Vec<(String, Shape)> },
    Annotated { shape: Box<Shape>, otherwise: Option<Value>, rule: Option<Rule> },
}

pub struct MemberShape {
    key: String,
    optional: bool,
    shape: Shape,
}

/// Built from the inside out, as the check returns.
pub struct Mismatch {
    rule: Option<Rule>,
    problem: String,
    has_refused_type: bool,
    /// Innermost first.
    path: Vec<String>,
    /// The innermost remedy, and how many steps of the path lie below its place.
    remedy: Option<(Remedy, usize)>,
}

enum Remedy {
    Remove,
    Set(Box<Value>),
    Reclassify,
}

impl Shape {
    /// Panics on a mistake in the notation, which any test then shows.
    pub fn read(written: &Value, definitions: &Value) -> Self {
        let read = |inner| Self::read(inner, definitions);
        match written {
            Value::String(word) => match (word.strip_prefix('#'), word.strip_prefix('=')) {
                (Some(name), _) => read(definitions.get(name).expect("a shape names a definition")),
                (_, Some(choices)) => Self::OneOf(choices.split('|').map(Value::from).collect()),
                _ => Self::Scalar(Scalar::deserialize(written).expect("a shape names a scalar")),
            },
            Value::Array(item) => Self::List(read(&item[0]).into()),
            Value::Object(object) if object.contains_key("@is") => Self::Annotated {
                shape: read(&object["@is"]).into(),
                otherwise: object.get("@else").cloned(),
                rule: object.get("@rule").map(|rule| Rule::deserialize(rule).expect("a shape names a rule")),
            },
            Value::Object(object) => match object.get("@by").and_then(Value::as_str) {
                Some(tag) => {
                    let cases = object.iter().filter(|(key, _)| *key != "@by");
                    let cases = cases.flat_map(|(names, case)| names.split('|').map(move |name| (name, case)));
                    let cases = cases.map(|(name, case)| (name.to_owned(), read(case))).collect();
                    let mut shape = Self::Cases { tag: tag.to_owned(), cases };
                    shape.allow(tag);
                    shape
                }
                None => {
                    let members = object.iter().filter(|(key, _)| *key != "...").map(|(key, shape)| MemberShape {
                        key: key.trim_end_matches('?').to_owned(),
                        optional: key.ends_with('?'),
                        shape: read(shape),
                    });
                    Self::Object { members: members.collect(), open: object.contains_key("...") }
                }
            },
            literal => Self::OneOf(vec![literal.clone()]),
        }
    }

    fn allow(&mut self, tag: &str) {
        match self {
            Self::Object { members, .. } => {
                members.push(MemberShape { key: tag.to_owned(), optional: true, shape: Self::Scalar(Scalar::Any) });
            }
            Self::Cases { cases, .. } => cases.iter_mut().for_each(|(_, case)| case.allow(tag)),
            _ => {}
        }
    }

    pub fn check(&self, value: &Json<'_>) -> Result<(), Mismatch> {
        let wrong = || Mismatch::new(describe(value));
        match self {
            Self::Scalar(scalar) => scalar.admits(value).then_some(()).ok_or_else(wrong),
            Self::OneOf(choices) if choices.iter().any(|choice| equals(choice, value)) => Ok(()),
            Self::OneOf(choices) => Err(match &choices[..] {
                [only @ Value::String(_)] => wrong().or(Remedy::Set(only.clone().into())),
                _ => wrong(),
            }),
            Self::List(item) => {
                let Json::List(items) = &*value.unfolded() else { return Err(wrong()) };
                items.iter().enumerate().try_for_each(|(index, value)| {
                    item.check(value).map_err(|mismatch| mismatch.or(Remedy::Remove).inside(&index.to_string()))
                })
            }
            Self::Object { members, open } => {
                let Json::Object(present) = value else { return Err(wrong()) };
                for MemberShape { key, optional, shape } in members {
                    match &value[key] {
                        Json::Absent if *optional => {}
                        value if *optional => shape.check(value).map_err(|it| it.or(Remedy::Remove).inside(key))?,
                        value => shape.check(value).map_err(|it| it.inside(key))?,
                    }
                }
                match present.iter().find(|(key, _)| !open && members.iter().all(|member| member.key != *key)) {
                    Some((key, _)) => {
                        let extra = Mismatch { rule: Some(Rule::KnownMembers), ..Mismatch::new("is not allowed") };
                        Err(extra.or(Remedy::Remove).inside(key))
                    }
                    None => Ok(()),
                }
            }
            Self::Cases { tag, cases } => {
                let name = &value[tag];
                let fits = |case: &str| match case {
                    "" => !name.exists(),
                    "*" => !name.name().is_empty(),
                    _ => name.is(case),
                };
                match cases.iter().find(|(case, _)| fits(case)) {
                    Some((_, Self::Scalar(Scalar::Never))) | None if name.exists() => {
                        let problem = format!("has a {tag} that {}", describe(name));
                        Err(Mismatch { has_refused_type: tag == "type", ..Mismatch::new(problem) })
                    }
                    case => case.ok_or_else(wrong)?.1.check(value),
                }
            }
            Self::Annotated { shape, otherwise, rule } => shape.check(value).map_err(|mut mismatch| {
                mismatch.rule = mismatch.rule.or(*rule);
                match (rule, otherwise) {
                    (Some(Rule::SourceKind), _) => mismatch.or(Remedy::Reclassify),
                    (_, Some(value)) => mismatch.or(Remedy::Set(value.clone().into())),
                    _ => mismatch,
                }
            }),
        }
    }
}

fn describe(refused: &Json<'_>) -> String {
    match refused {
        Json::Absent => "is missing".to_owned(),
        Json::Text(text) => format!("cannot be {:?}", &text[..text.floor_char_boundary(60)]),
        Json::Integer(integer) => format!("cannot be {integer}"),
        _ => "is not as DSH defines it".to_owned(),
    }
}

fn equals(choice: &Value, value: &Json<'_>) -> bool {
    match value {
        Json::Text(text) => choice == &**text,
        Json::Integer(integer) => choice == integer,
        Json::Flag(flag) => choice == flag,
        _ => false,
    }
}

impl Scalar {
    fn admits(self, value: &Json<'_>) -> bool {
        let opens_with = |first: char| value.raw().starts_with(first);
        match self {
            Self::Any => value.exists(),
            Self::Never => false,
            Self::NotNull => !matches!(value, Json::Absent | Json::Null),
            Self::Text => value.text().is_some() || opens_with('"'),
            Self::Name => !value.name().is_empty() || (opens_with('"') && value.raw().len() > 2),
            Self::Flag => matches!(value, Json::Flag(_)),
            Self::Count => value.count().is_some(),
            Self::CountOrNull => value.count().is_some() || *value == Json::Null,
            Self::Positive => value.count() > Some(0),
            Self::Integer => value.integer().is_some(),
            Self::Whole => value.as_javascript_number().fract() == 0.0,
            Self::Number => matches!(value, Json::Integer(_) | Json::Number(_)),
            Self::Object => matches!(value, Json::Object(_)) || opens_with('{'),
            Self::FilledObject => !value.members().is_empty(),
            Self::List => matches!(value, Json::List(_)) || opens_with('['),
            Self::FilledList => !value.items().is_empty(),
        }
    }
}

impl Mismatch {
    fn new(problem: impl Into<String>) -> Self {
        Self { rule: None, problem: problem.into(), has_refused_type: false, path: Vec::new(), remedy: None }
    }

    fn or(mut self, remedy: Remedy) -> Self {
        self.remedy.get_or_insert((remedy, self.path.len()));
        self
    }

    pub fn inside(mut self, key: &str) -> Self {
        self.path.push(key.replace('~', "~0").replace('/', "~1"));
        self
    }

    fn site(&self) -> Site {
        // The outermost key is a member of the line itself.
        let is_below = |key: &str| self.path.iter().rev().skip(1).any(|it| it.starts_with(key));
        if !is_below("content") && self.path != ["message", "data"] {
            Site::Other
        } else if is_below("attachment") {
            Site::Attachment
        } else {
            Site::Content
        }
    }

    /// `subject` names the line in the message.
    pub fn into_breach(self, subject: &str, refuser: Refuser) -> Breach {
        let pointer = |below: usize| self.path[below..].iter().rev().fold(String::new(), |path, key| path + "/" + key);
        let message = format!("{} of {subject} {}", pointer(0).trim_start_matches('/'), self.problem);
        let edit = self.remedy.as_ref().map(|(remedy, below)| match remedy {
            Remedy::Remove => Correction::Remove(pointer(*below)),
            Remedy::Set(value) => Correction::Set(pointer(*below), value.clone()),
            Remedy::Reclassify => Correction::Reclassify(pointer(*below)),
        });
        Breach {
            edit,
            site: self.site(),
            has_refused_type: self.has_refused_type,
            ..self.rule.unwrap_or(Rule::Shape).broken(refuser, message)
        }
    }
}
