//! `pending`, `answer` and `send`.

use api::{
    Asked, Choice, Code, Delivery, LibraryTree, Outcome, PendingRequest, Problem, QuestionAnswer, Response, SessionRef,
    SessionResult, SubjectId, Writing, revealed,
};
use engine::Engine;
use serde_json::{Value, json};

use crate::args::{AnswerArgs, Options};
use crate::change::results_output;
use crate::given::Part;
use crate::output::{Output, date, title};

pub fn pending(engine: &Engine) -> Result<Output, Problem> {
    let requests = engine.ask(api::GetWaits { afresh: true })?.requests;
    if requests.is_empty() {
        return Ok(Output::new(json!({"items": []}), "Nothing is waiting"));
    }
    let library = LibraryTree::from(engine.ask(api::GetLibrary { since: 0 })?);
    let (mut items, mut texts) = (Vec::new(), Vec::new());
    for request in &requests {
        let name = library.session(&request.session_id).and_then(|session| session.title.clone());
        texts.push(text(request, name.as_deref()));
        items.push(item(request, name));
    }
    Ok(Output::new(json!({"items": items}), texts.join("\n\n")))
}

fn kind(asked: &Asked) -> &'static str {
    match asked {
        Asked::Approval(_) => "approval",
        Asked::Questions(_) => "question",
        Asked::Plan { .. } => "plan",
    }
}

fn item(
    PendingRequest { id, session_id, asked_at, asked, can_answer }: &PendingRequest,
    name: Option<String>,
) -> Value {
    let labels = |options: &[Choice]| options.iter().map(|it| it.label.clone()).collect::<Vec<_>>();
    let options: Vec<_> = parts(asked).into_iter().flat_map(|(options, _)| labels(options)).collect();
    let mut item = json!({"id": id, "sessionId": session_id, "title": name, "kind": kind(asked), "text": asked.text(), "options": options, "askedAt": asked_at, "canAnswer": can_answer});
    match asked {
        Asked::Approval(it) => {
            let named = |call: &api::AskedCall| Value::from_iter(call.arguments.iter().cloned());
            (item["tool"], item["permission"], item["reason"]) =
                (json!(it.tool), json!(it.permission), json!(it.reason));
            item["arguments"] = it.calls.iter().map(named).collect();
        }
        Asked::Questions(all) => {
            let one = |it: &api::Question| json!({"text": it.text, "detail": it.detail, "options": labels(&it.options), "several": it.takes_several});
            item["questions"] = all.iter().map(one).collect();
        }
        Asked::Plan { .. } => {}
    }
    item
}

/// Every line that the model wrote is set off, so that none can pass for another request or for a label.
fn text(request: &PendingRequest, name: Option<&str>) -> String {
    let PendingRequest { id, session_id, asked_at, asked, can_answer } = request;
    let mut lines =
        vec![format!("{id}  {}  {}", kind(asked), date(*asked_at)), format!("  in {session_id}  {}", title(name))];
    let mut add = |label: &str, said: &str| {
        lines.push(format!("  {}:", revealed(label, Writing::Code).replace('\n', " ")));
        lines.extend(revealed(said, Writing::Code).split('\n').map(|line| format!("  | {line}")));
    };
    let option = |it: &Choice| {
        [Some(it.label.as_str()), it.description.as_deref()].into_iter().flatten().collect::<Vec<_>>().join(": ")
    };
    match asked {
        Asked::Approval(approval) => {
            add("Tool", &approval.tool);
            match approval.calls.len() {
                0 => add("Warning", "Moorage cannot find the call. Look at it in DSH before you allow it."),
                1 => {}
                count => add("Warning", &format!("{count} calls have one id, so this may allow any of them.")),
            }
            for call in &approval.calls {
                call.command.iter().for_each(|it| add("Command", it));
                call.arguments.iter().for_each(|(name, value)| add(&format!("Argument {name}"), value));
            }
            approval.permission.iter().for_each(|it| add("Permission", it));
            approval.reason.iter().for_each(|it| add("Reason", it));
        }
        Asked::Questions(questions) => {
            for question in questions {
                add(
                    if question.takes_several { "Question, several may be chosen" } else { "Question" },
                    &question.text,
                );
                question.detail.iter().for_each(|it| add("Detail", it));
                question.options.iter().for_each(|it| add("Option", &option(it)));
            }
        }
        Asked::Plan { text, .. } => add("Plan", text),
    }
    lines.extend((!can_answer).then(|| "  Answer it in DSH; answering here needs the companion.".to_owned()));
    lines.join("\n")
}

/// The options of each part that needs an answer, and whether it takes several.
fn parts(asked: &Asked) -> Vec<(&[Choice], bool)> {
    match asked {
        Asked::Approval(_) => Vec::new(),
        Asked::Questions(all) => all.iter().map(|it| (&it.options[..], it.takes_several)).collect(),
        Asked::Plan { options, .. } => vec![(options, false)],
    }
}

pub fn answer(engine: &Engine, given: &AnswerArgs, options: &Options) -> Result<Output, Problem> {
    let requests = engine.ask(api::GetWaits { afresh: true })?.requests;
    let Some(request) = requests.iter().find(|it| it.id == given.request.as_str().trim()) else {
        return Ok(result(given.request.as_str().into(), Err(Code::RequestGone.into()), options));
    };
    let answered = response(&request.asked, given)
        .and_then(|response| engine.ask_in(&options.run(), api::Respond { request: request.id.clone(), response }));
    Ok(result(request.session_id.clone().into(), answered, options))
}

fn response(asked: &Asked, args: &AnswerArgs) -> Result<Response, Problem> {
    if args.allow || args.reject {
        return Ok(if args.allow { Response::Allow } else { Response::Reject });
    }
    let bad = |cause: String| Problem::from(Code::BadAnswer).because(cause);
    let is_empty = |answer: &QuestionAnswer| answer.chosen.is_empty() && answer.text.is_empty();
    let parts = parts(asked);
    let mut answers = vec![QuestionAnswer::default(); parts.len()];
    for part in &args.given.0 {
        match part {
            Part::Label(label) => {
                let place = answers.iter_mut().zip(&parts).find_map(|(answer, (options, takes_several))| {
                    let at = options.iter().position(|it| it.label.trim() == label.trim())?;
                    (is_empty(answer) || *takes_several && !answer.chosen.contains(&at)).then_some((answer, at))
                });
                let (answer, at) = place.ok_or_else(|| bad(format!("no open question offers {label:?}")))?;
                answer.chosen.push(at);
            }
            Part::Text(text) => {
                let with_room = || {
                    answers.iter().zip(&parts).position(|(it, (_, takes_several))| *takes_several && it.text.is_empty())
                };
                let at = answers.iter().position(is_empty).or_else(with_room);
                answers[at.ok_or_else(|| bad("no question is left for that text".to_owned()))?].text.clone_from(text);
            }
        }
    }
    Ok(Response::Answers(answers))
}

pub fn send(engine: &Engine, session: SessionRef, text: String, options: &Options) -> Output {
    let id = SubjectId::from(&session.id);
    match engine.ask_in(&options.run(), api::SendReply { session, text, after_turn: None }) {
        Ok(Delivery::SentBefore) => {
            let problem = Problem::from(Code::Unchanged).because("the earlier try had arrived");
            results_output(&[SessionResult::new(id, None, Outcome::Skipped, Some(problem))])
        }
        sent => result(id, sent.map(drop), options),
    }
}

/// Nothing here is queued, so what would wait is refused.
fn result(id: SubjectId, done: Result<(), Problem>, options: &Options) -> Output {
    let status = match &done {
        Ok(()) => options.run().success(),
        Err(problem) => Outcome::from(problem.code.consequence()).max(Outcome::Refused),
    };
    results_output(&[SessionResult::new(id, None, status, done.err())])
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::args::{Cli, Command};

    #[test]
    fn labels_and_texts_answer_the_questions_in_the_order_given() {
        let options = ["Yes", "No"].map(|label| Choice { label: label.into(), description: None }).to_vec();
        let asked = Asked::Questions(vec![api::Question { options, ..Default::default() }; 2]);
        let (no, maybe) = (
            QuestionAnswer { chosen: vec![1], text: String::new() },
            QuestionAnswer { chosen: vec![], text: "maybe".into() },
        );
        for (line, expected) in
            [("--text maybe --choose No", [&maybe, &no]), ("--choose No --text maybe", [&no, &maybe])]
        {
            let cli = Cli::parse_from(format!("moorage-cli answer id {line}").split(' '));
            let Command::Answer(args) = cli.command else { panic!("{line}") };
            assert_eq!(response(&asked, &args), Ok(Response::Answers(expected.map(Clone::clone).into())));
        }
    }
}
