//! What a conversation leaves outside the home: uploads, tool output and worktrees.

use std::fs;
use std::path::{Path, PathBuf};

use api::RemnantKind;
use compose::LogBuilder;
use serde_json::json;

use super::{as_forecast, beside, empty_trash, picture_file, places, put};
use crate::fixture::*;

const HOUR: i64 = 3_600_000;
const LOUD: &str = "session-loud";

fn record_uploads(fixture: &Fixture, expiries: &[i64]) -> PathBuf {
    let record = |time| json!({"attachmentId": picture().id(), "fileId": "file-1", "expiresAt": time});
    let file = dsh::log::uploads::file(&fixture.home);
    put(&file, &json!({"formatVersion": 3, "records": expiries.iter().map(record).collect::<Vec<_>>()}).to_string());
    file
}

#[test]
fn an_uploaded_image_goes_and_deepseeks_copy_is_named_until_it_expires() {
    let now = jiff::Timestamp::now().as_millisecond();
    for (expiries, until) in [([now + 2 * HOUR, now + HOUR], vec![now + 2 * HOUR]), ([now - HOUR; 2], vec![])] {
        let fixture = Fixture::new(4);
        let file = record_uploads(&fixture, &expiries);
        fs::copy(&file, file.with_file_name("files-v2.json")).unwrap();
        assert_eq!(as_forecast(&fixture, erase(&[OTHER])).remains, []);
        let erasure = as_forecast(&fixture, erase(&[PARENT]));
        let said: Vec<_> = erasure.remains.iter().map(|it| (it.kind, it.until.unwrap())).collect();
        assert_eq!(said, until.into_iter().map(|it| (RemnantKind::UploadedImage, it)).collect::<Vec<_>>());
        assert_eq!((erasure.attachments, picture_file(&fixture).exists(), file.exists()), (1, false, true));
    }
}

#[test]
fn an_unreadable_record_of_uploads_is_named_and_keeps_nothing() {
    let fixture = Fixture::new(4);
    let file = record_uploads(&fixture, &[0]);
    edit_file(&file, |bytes| _ = bytes.pop());
    let erasure = as_forecast(&fixture, erase(&[PARENT]));
    assert_eq!((places(&erasure), erasure.attachments), (vec![(RemnantKind::Unchecked, file)], 1));
}

pub fn whole_output(temp: &Path, number: u32) -> PathBuf {
    let file = temp.join("dsh-subprocess-aB3dE9").join(format!("dsh-subprocess-7-{number}-0123456789ab-stdout.log"));
    put(&file, "all of it");
    file
}

pub fn spill(temp: &Path, root: &str, id: &str, content: &str) -> PathBuf {
    let file = temp.join(root).join(dsh::spill::dir_name(id)).join("0123456789ab-bash.txt");
    put(&file, content);
    file
}

pub fn output_notice(file: &Path) -> String {
    format!("tail\n[output truncated; full output: {}]", file.display())
}

pub fn spill_notice(file: &Path) -> String {
    format!("(Omitted 9 bytes. Full formatted result stored at: {}. Use read.)", file.display())
}

/// Writes a conversation whose commands gave these results.
pub fn ran(fixture: &Fixture, id: &str, results: &[String]) -> LogBuilder {
    let log = LogBuilder::new(4, id).cwd(&fixture.folder("beta")).prompt("Run");
    let log = results.iter().fold(log, |log, result| log.tool("bash", json!({}), result)).reply("Done.").title(id);
    log.write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    log
}

#[test]
fn tool_output_in_another_temporary_folder_goes_with_the_last_that_cites_it() {
    let fixture = Fixture::new(4);
    let temp = beside(&fixture, "their temp, 临时");
    let (cited, only_in_spill) = (whole_output(&temp, 1), whole_output(&temp, 2));
    let long = spill(&temp, "dsh-spill-aB3dE9", LOUD, &output_notice(&only_in_spill));
    let uncited = spill(&temp, "dsh-spill-Zz0000", LOUD, "of another run");
    let theirs = [whole_output(&temp, 3), spill(&temp, "dsh-spill-aB3dE9", "of another home", "theirs")];
    let listing = format!("{}\n{}", theirs[0].display(), theirs[1].display());
    let log = ran(&fixture, LOUD, &[output_notice(&cited), spill_notice(&long), listing]);
    log.fork("session-echo").write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    fixture.done(delete(&["session-echo"]));
    let before = files_under(&temp);

    let erasure = as_forecast(&fixture, erase(&[LOUD]));
    let shared = erasure.remains.iter().filter(|it| it.kind == RemnantKind::Shared).count();
    assert_eq!((erasure.spill_files, shared, files_under(&temp)), (0, 3, before));

    let erasure = as_forecast(&fixture, empty_trash("session-echo"));
    assert_eq!((erasure.spill_files, erasure.remains), (4, vec![]));
    assert_eq!([&cited, &only_in_spill, &long, &uncited].map(|file| file.exists()), [false; 4]);
    assert_eq!(theirs.map(|file| file.exists()), [true; 2]);
}

#[test]
fn a_fork_that_goes_leaves_the_output_of_its_source() {
    let fixture = Fixture::new(4);
    let temp = beside(&fixture, "temp");
    let results = [output_notice(&whole_output(&temp, 1)), spill_notice(&spill(&temp, "dsh-spill-aB3dE9", LOUD, "x"))];
    ran(&fixture, LOUD, &results).fork("session-echo").write(&fixture.home, dsh::Encoding::Zstd).unwrap();
    assert_eq!(as_forecast(&fixture, erase(&["session-echo"])).spill_files, 0);
    assert_eq!(as_forecast(&fixture, erase(&[LOUD])).spill_files, 2);
}

#[test]
fn a_path_that_only_looks_like_dshs_is_not_removed() {
    let fixture = Fixture::new(4);
    let temp = beside(&fixture, "temp");
    let (notes, output, folder) = (temp.join("notes.log"), whole_output(&temp, 1), whole_output(&temp, 2));
    put(&notes, "mine");
    fs::remove_file(&folder).unwrap();
    put(&folder.join("inside"), "mine");
    let roundabout = temp.join("..").join("temp").join(output.strip_prefix(&temp).unwrap());
    _ = ran(&fixture, LOUD, &[&notes, &roundabout, &folder].map(|path| output_notice(path)));
    let before = files_under(&temp);
    assert_eq!(places(&as_forecast(&fixture, erase(&[LOUD]))), [(RemnantKind::UnknownRecord, folder)]);
    assert_eq!(files_under(&temp), before);
}

#[test]
fn a_worktree_stays_and_is_named() {
    let fixture = Fixture::new(4);
    let [kept, gone] = ["fix", "gone"].map(|it| beside(&fixture, "repo").join(".agents").join("worktrees").join(it));
    put(&kept.join("src").join("main.rs"), "work");
    for cwd in [gone, kept.join("src"), beside(&fixture, "repo")] {
        fixture.append(OTHER, "working-directory/change", &json!({"cwd": cwd}));
    }
    assert_eq!(places(&as_forecast(&fixture, erase(&[OTHER]))), [(RemnantKind::Worktree, kept.clone())]);
    assert_eq!(files_under(&kept).len(), 1);
}
