//! Turns the steps of a script into the events of a log.

use compose::{Attachment, Log};
use dsh::naming::uuid;

use super::script::{Image, Step, Tool};

pub const READING_TIME: i64 = 4 * 60 * 1000;

/// Adds `steps` to `log`, and the subagents that they start to `subagents`.
pub fn play(mut log: Log, steps: &[Step], subagents: &mut Vec<Log>) -> Log {
    for step in steps {
        log = match step {
            Step::User(text) => log.prompt(text),
            Step::Attach { text, image } => log.prompt_with(text, &[attachment(image)]),
            Step::Context(text) => log.context(text),
            Step::Reasoning(text) => log.reasoning(text),
            Step::Say(text) => log.say(text),
            Step::Bash(tool) => run(log, "bash", tool),
            Step::Read(tool) => run(log, "read", tool),
            Step::Edit(tool) => run(log, "edit", tool),
            Step::Grep(tool) => run(log, "grep", tool),
            Step::Subagent { label, task, steps, report } => {
                let child = log.subagent(&uuid(&format!("{} {label}", log.id())), label).prompt(task).title(label);
                let child = play(child, steps, subagents).reply(report);
                let log = log.delegate(&child, task, report);
                subagents.push(child);
                log
            }
            Step::Compact(summary) => log.compact(summary),
            Step::Reply(text) => log.reply(text),
            Step::Withdraw(turn) => log.withdraw(*turn),
            Step::Replace(text) => log.replace_last(text),
            Step::Stop(text) => log.stop(text),
            Step::Error { code, message } => log.fail(code, message),
        };
    }
    log
}

fn run(log: Log, name: &str, tool: &Tool) -> Log {
    let log = log.call(name, tool.arguments.clone().into());
    if tool.failed { log.failed_result(&tool.output) } else { log.result(&tool.output) }
}

fn attachment(image: &Image) -> Attachment {
    match image {
        Image::OrdersLatency => {
            Attachment::png("orders-latency.png", include_bytes!("content/orders-latency.png"), 1280, 400)
        }
    }
}
