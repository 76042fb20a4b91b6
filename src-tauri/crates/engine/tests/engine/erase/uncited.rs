//! Whole command output that no log cites is named by when it was made, and stays.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use api::RemnantKind::PossibleOutput;
use compose::LogBuilder;
use serde_json::json;

use super::elsewhere::{output_notice, ran, whole_output};
use super::{as_forecast, beside, empty_trash, places};
use crate::fixture::*;

/// Long ago, so that nothing in the real temporary folder is of that time.
const START: i64 = 1_000_000_000_000;
const END: i64 = START + 60_000;
const DAY: i64 = 86_400_000;
/// When the files were made: on both sides of each limit.
const TIMES: [i64; 7] =
    [START - 1001, START - 1000, START + 5000, END + 1000, END + 1001, START + DAY + 1000, START + DAY + 1001];

fn made_at(temp: &Path, number: u32, time: i64) -> PathBuf {
    let file = whole_output(temp, number);
    let time = UNIX_EPOCH + Duration::from_millis(time.cast_unsigned());
    fs::File::options().write(true).open(&file).unwrap().set_modified(time).unwrap();
    file
}

/// Its first command tells where the temporary folder is.
fn begun(fixture: &Fixture, id: &str, temp: &Path) -> LogBuilder {
    let log = LogBuilder::new(4, id).created_at(START - 50_000).cwd(&fixture.folder("beta")).prompt("Run");
    log.tool("bash", json!({}), &output_notice(&made_at(temp, 99, START + 1))).at(START)
}

fn call(log: LogBuilder, tool: &str) -> LogBuilder {
    log.event("tool/call", json!({"callId": "c", "name": tool, "arguments": "{}"}))
}

fn answer(log: LogBuilder, text: &str, error: Option<&str>) -> LogBuilder {
    let message = json!({"source": {"callId": "c"}, "content": [{"text": text}], "isError": error.is_some()});
    log.event("tool/result", json!({"message": message, "error": {"code": error}}))
}

fn stopped(log: LogBuilder) -> LogBuilder {
    answer(call(log, "bash").at(END), "Error: aborted", Some("ABORTED"))
}

fn job(log: LogBuilder) -> LogBuilder {
    answer(call(log, "pwsh"), "started background job pwsh-1", None).at(END)
}

/// Which of [`TIMES`] are named. The rest of the real temporary folder is not this test's.
fn named(story: impl Fn(LogBuilder) -> LogBuilder) -> Vec<usize> {
    let fixture = Fixture::new(4);
    let temp = beside(&fixture, "temp");
    let files: Vec<_> = (0..).zip(TIMES).map(|(number, time)| made_at(&temp, number, time)).collect();
    story(begun(&fixture, "loud", &temp)).flush().write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    let erasure = as_forecast(&fixture, erase(&["loud"]));
    assert!(erasure.spill_files == 1 && files.iter().all(|file| file.exists()));
    assert!(erasure.remains.iter().all(|it| it.kind == PossibleOutput), "{erasure:?}");
    let ours = places(&erasure).into_iter().filter(|(_, path)| path.starts_with(&temp));
    ours.map(|(_, path)| files.iter().position(|file| *file == path).unwrap()).collect()
}

#[test]
fn a_command_that_was_stopped_or_called_from_code_names_what_was_made_meanwhile() {
    assert_eq!(named(stopped), [1, 2, 3]);
    for kind in ["tool/ptc-dispatch", "tool/code-dispatch"] {
        let data = json!({"subCallId": "c:1", "name": "bash"});
        let nested =
            |log: LogBuilder| log.event(&format!("{kind}-start"), data.clone()).at(END).event(kind, data.clone());
        assert_eq!(named(nested), [1, 2, 3]);
    }
}

#[test]
fn a_command_that_ended_by_itself_and_any_other_tool_name_nothing() {
    assert_eq!(named(|log| answer(call(log, "bash").at(END), "a background job is done", None)), [0; 0]);
    assert_eq!(named(|log| answer(call(log, "read").at(END), "Error: aborted", Some("ABORTED"))), [0; 0]);
}

#[test]
fn a_long_result_counts_unless_the_log_still_has_its_notice() {
    let long = |tail: &'static str| move |log| answer(call(log, "bash").at(END), &format!("dsh-spill-… {tail}"), None);
    assert_eq!(named(long("…-stderr.log")), [1, 2, 3]);
    assert_eq!(named(long("…-stdout.log")), [0; 0]);
}

#[test]
fn any_command_may_have_run_where_the_log_is_damaged() {
    let fixture = Fixture::new(4);
    let temp = beside(&fixture, "temp");
    let files = [made_at(&temp, 1, START + 5000), made_at(&temp, 2, END + 1001)];
    let log = call(begun(&fixture, "loud", &temp).flush(), "read").flush().at(END).title("Loud").flush();
    log.write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    edit_file(&log.path(&fixture.home, dsh::Encoding::Zstd), |bytes| {
        let last = *frame_offsets(bytes).iter().rfind(|&&at| at < bytes.len()).unwrap();
        bytes[last - 1] ^= 1;
    });
    let mut named = places(&as_forecast(&fixture, erase(&["loud"])));
    named.retain(|(kind, _)| *kind == PossibleOutput);
    assert_eq!(named, [(PossibleOutput, files[0].clone())]);
}

#[test]
fn a_job_runs_until_the_log_says_otherwise() {
    let settled = |log: LogBuilder, id: &str| log.event("job/settled", json!({"jobId": id}));
    let notice =
        json!({"content": [{"text": "background job pwsh-1 (pwsh: x) finished"}], "source": {"kind": "tool-jobs"}});
    assert_eq!(named(|log| settled(job(log), "pwsh-1")), [1, 2, 3]);
    assert_eq!(named(|log| job(log).event("user/message", notice.clone())), [1, 2, 3]);
    assert_eq!(named(|log| job(log).event("session/end-seed", json!({}))), [1, 2, 3]);
    assert_eq!(named(|log| settled(job(log), "pwsh-2")), [1, 2, 3, 4, 5, 6]);
    let promoted = |log| answer(call(log, "bash"), "[still running after 5ms; moved to background job bash-a1]", None);
    assert_eq!(named(|log| settled(promoted(log).at(END), "bash-a1")), [1, 2, 3]);
}

#[test]
fn a_command_that_dsh_died_in_runs_until_dsh_is_back_or_for_a_day() {
    assert_eq!(named(|log| call(log, "bash")), [1, 2, 3, 4, 5]);
    let closed = |log| answer(call(log, "bash"), "Interrupted", Some("TOOL_OUTCOME_UNKNOWN"));
    assert_eq!(named(|log| closed(log).at(END).event("session/end-seed", json!({}))), [1, 2, 3]);
}

#[test]
fn what_another_cites_is_not_named_and_the_rest_is_named_once() {
    let fixture = Fixture::new(4);
    let temp = beside(&fixture, "temp");
    let [uncited, theirs] = [1, 2].map(|number| made_at(&temp, number, START + 5000));
    _ = ran(&fixture, "bystander", &[output_notice(&theirs)]);
    for id in ["one", "two", "trashed"] {
        stopped(begun(&fixture, id, &temp)).flush().write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    }
    let fork = stopped(begun(&fixture, "one", &temp)).reply("Stopped.").wait(5000).fork("echo");
    fork.write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    fixture.done(delete(&["trashed"]));
    let suspects = |change| {
        let places = places(&as_forecast(&fixture, change)).into_iter();
        places.filter(|(kind, _)| *kind == PossibleOutput).map(|(_, path)| path).collect::<Vec<_>>()
    };
    assert!(suspects(erase(&["echo"])).is_empty(), "a fork has not run what it inherits");
    assert_eq!(suspects(erase(&["one", "two"])), [uncited.as_path()]);
    assert_eq!(suspects(empty_trash("trashed")), [uncited]);
}
