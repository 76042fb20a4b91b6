//! Gives tool calls whose ids are empty or shared an id of their own, pairing calls and results by their order.

use std::collections::BTreeSet;

use serde_json::Value;

use super::row::{Row, set};
use crate::compose::uuid;

/// Returns the seq of the first reply that it changed.
pub fn restore(format: u32, rows: &mut [Row]) -> serde_json::Result<Option<u64>> {
    let mut first = None;
    for step in rows.chunk_by_mut(|_, next| next.kind != "assistant/message") {
        let [reply, rest @ ..] = step else { continue };
        let announced = reply.read(|event| event.blocks("tool-call").map(|it| it["id"].name().to_owned()).collect());
        let announced: Vec<String> = announced.unwrap_or_default();
        let of_kind = |kind: &str| (0..rest.len()).filter(|&index| rest[index].kind == kind).collect::<Vec<_>>();
        let (calls, results) = (of_kind("tool/call"), of_kind("tool/result"));
        let id_at = |index: Option<&usize>| index.map(|&index| rest[index].call.clone().unwrap_or_default());
        let distinct: BTreeSet<_> = announced.iter().filter(|id| !id.is_empty()).collect();
        let unnamed = calls.iter().chain(&results).any(|index| id_at(Some(index)).is_some_and(|id| id.is_empty()));
        if announced.is_empty() || (distinct.len() == announced.len() && !unnamed) {
            continue;
        }
        first = first.or(reply.seq);
        let mut taken = BTreeSet::new();
        let mut choose = |(order, id): (usize, &String)| {
            let survivors = [Some(id.clone()), id_at(calls.get(order)), id_at(results.get(order))];
            let real = survivors.into_iter().flatten().find(|id| !id.is_empty() && taken.insert(id.clone()));
            real.unwrap_or_else(|| format!("call_{}", &uuid(&format!("{:?} {} {order}", reply.seq, reply.time))[24..]))
        };
        let ids: Vec<_> = announced.iter().enumerate().map(&mut choose).collect();
        reply.edit(|event| {
            let blocks = event.pointer_mut("/data/message/content").and_then(Value::as_array_mut).into_iter().flatten();
            blocks
                .filter(|block| block["type"] == "tool-call")
                .zip(&ids)
                .for_each(|(block, id)| set(block, "/id", &**id));
        })?;
        for (&index, id) in calls.iter().zip(&ids) {
            rename(&mut rest[index], &["/data/callId"], id)?;
        }
        let inner = if format >= 4 { "/data/message/toolCallId" } else { "/data/message/content/0/toolCallId" };
        for (position, &index) in results.iter().enumerate() {
            // Calls can run side by side and end in any order, but a result cites its call.
            let cited = rest[index].read(|event| Some(event.sources()?.first()?.0)).flatten();
            let order = calls.binary_search_by_key(&cited, |&call| rest[call].seq).unwrap_or(position);
            if let Some(id) = ids.get(order) {
                rename(&mut rest[index], &["/data/message/source/callId", inner], id)?;
            }
        }
    }
    Ok(first)
}

fn rename(row: &mut Row, pointers: &[&str], id: &str) -> serde_json::Result<()> {
    row.call = Some(id.to_owned());
    row.edit(|event| pointers.iter().for_each(|pointer| set(event, pointer, id)))
}
