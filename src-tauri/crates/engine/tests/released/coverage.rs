//! The released files hold every variant that version 1 can store. The lists are fixed, as that version is.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::pack;

const ACTIONS: &str = "kind=archive kind=restore kind=pin kind=unpin kind=rename kind=move kind=reorder kind=version \
    kind=delete kind=restore-from-trash kind=sync kind=repair kind=relink \
    operation=edit operation=retry operation=reroll operation=branch operation=continue";

/// The files of every home whose path passes `is_meant`.
fn documents(is_meant: impl Fn(&str) -> bool) -> Vec<Value> {
    let files = pack::names().into_iter().flat_map(|name| pack::read(&name));
    let contents = files.filter(|(path, _)| is_meant(path)).filter_map(|(_, content)| content);
    contents.map(|bytes| serde_json::from_slice(&bytes).unwrap()).collect()
}

fn named(file: &str) -> Vec<Value> {
    documents(|path| path.starts_with("moorage/") && path.ends_with(file))
}

/// `key` for each member that holds something, `key=value` for each plain one, and each text in a list.
fn collect_terms(value: &Value, terms: &mut BTreeSet<String>) {
    match value {
        Value::Object(members) => {
            for (key, value) in members {
                let is_empty = value.is_null() || value == 0 || value.as_array().is_some_and(Vec::is_empty);
                if !is_empty {
                    terms.insert(key.clone());
                }
                match value {
                    Value::Object(_) | Value::Array(_) => collect_terms(value, terms),
                    Value::String(text) => _ = terms.insert(format!("{key}={text}")),
                    _ => _ = terms.insert(format!("{key}={value}")),
                }
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect_terms(item, terms)),
        Value::String(text) => _ = terms.insert(text.clone()),
        _ => {}
    }
}

#[track_caller]
fn assert_mention<'a>(values: impl IntoIterator<Item = &'a Value>, expected: &str) {
    let mut terms = BTreeSet::new();
    for value in values {
        collect_terms(value, &mut terms);
    }
    let missing: Vec<_> = expected.split_whitespace().filter(|term| !terms.contains(*term)).collect();
    assert!(missing.is_empty(), "no file has {missing:?}");
}

#[test]
fn the_history_has_every_action_and_every_way_back() {
    let records = documents(|path| path.starts_with("moorage/history/"));
    let (standing, undone): (Vec<_>, Vec<_>) = records.iter().partition(|record| record["undoneAt"].is_null());
    assert_mention(undone.iter().map(|record| &record["action"]), ACTIONS);
    assert_mention(standing.iter().map(|record| &record["action"]), ACTIONS);
    assert_mention(
        standing.iter().map(|record| &record["action"]),
        "kind=delete-permanently kind=empty-trash workspace=null",
    );
    assert_mention(
        standing.iter().map(|record| &record["undo"]),
        "archived since since=null notArchived pinned notPinned member onPurpose=true onPurpose=false titled titled=null \
         located subagents cwd=null workingDirectory trashed untrashed standing records path noWorkspaceIfEmpty \
         linked written moved onlyIf onlyIf=null never home kept followers beyond beyond=0",
    );
}

#[test]
fn the_trash_has_every_kind_of_item() {
    let manifests = named("/item.json");
    assert_mention(
        &manifests,
        "subagentOf workspaceTitle workspacePath origin origin=null title=null member beyond archived since pinned \
         onPurpose=true onPurpose=false cacheFile oldCache feedback",
    );
    assert!(manifests.iter().any(|manifest| manifest["members"].as_array().unwrap().len() > 1));
}

#[test]
fn the_journals_have_every_goal() {
    let journals = named("/journal.json");
    assert_mention(&journals, "record=null undoneAt swaps");
    assert_mention(
        journals.iter().map(|journal| &journal["goals"]),
        "archived notArchived pinned=first notPinned member slot=first followers ungrouped titled located \
         born endsTurn=true keepsNotices=true rewording directory prompts ungroupedOnPurpose=true enlisted \
         trashed untrashed instead=null instead=ungrouped instead erased sessions trashItems attachments spillDirs \
         unrecorded standing records uncached listed path noWorkspaceIfEmpty linked written keep moved home kept",
    );
    assert!(journals.iter().any(|it| it["goals"][0]["wants"][0]["untrashed"]["instead"]["workspace"].is_string()));
}

#[test]
fn the_queues_have_every_change_remedy_and_reason() {
    assert_mention(
        &named("/queue.json"),
        "Archive Restore Pin Unpin Rename Move Enlist Delete RestoreFromTrash Sync Repair Relink Undo \
         Workspace to=Ungrouped to=null Before position=Last position=null workspace=null lastPromptAt trashItem \
         remedy=rewrite remedy=rebuild remedy=merge remedy=mend remedy=put-back remedy=finish-move remedy=keep-longer \
         remedy=keep-both remedy=set-aside remedy=trash remedy=short-copy remedy=forget remedy=regroup remedy=relist \
         code=dsh-running code=two-hosts code=turn-running code=in-use code=companion-cannot code=companion-failed \
         code=half-done code=needs-dsh-closed code=used-since code=folder-missing code=archived-cannot-be-pinned",
    );
}

#[test]
fn the_links_prompts_and_marks_have_every_field() {
    assert_mention(
        &named("/versions.json"),
        "operation=fork operation=edit operation=retry operation=reroll operation=branch operation=continue \
         operation=recovered edited=user edited=reasoning edited=assistant byPlugin=true ancestors number number=null",
    );
    assert_mention(&named("/prompts.json"), "requestId type=text attachmentId");
    let marks = named("/marks.json");
    assert_mention(&marks, "ungrouped deletedLive");
    assert!(marks.iter().any(|marks| marks["archivedAt"]["session-n07"].is_i64()));
}
