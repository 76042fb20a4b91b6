//! Copies a log up to a cut, a batch at a time, and adds what makes the copy a session of its own.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use super::carried::{Carried, Marker};
use super::{Branch, NewLog, Rewording};
use crate::inbox::{Inbox, SPLICED, Splice};
use crate::interruption::OpenStep;
use crate::log::{Early, Event, Header, Line, Log, LogPosition, Reader, Summary, is_version_marker, user_title};
use crate::{At, Encoding, Error, Result, json, naming};

const FRAME_BYTES: usize = 1 << 20;
const END_SEED: &str = "session/end-seed";

/// The events of the new log, compressed as they come.
struct NewEvents {
    encoding: Encoding,
    frames: Vec<u8>,
    batch: Vec<u8>,
    summary: Summary,
    inbox: Inbox,
    open: OpenStep,
    /// Of the last event.
    time: i64,
}

impl Branch {
    /// `source` and its header are only read.
    pub fn write(&self, source: &Log, parent: &Header) -> Result<NewLog> {
        let carried = Carried::over(&self.cut, source)?;
        let mut body = self.inherit(source, parent, &carried)?;
        let mut finish = || -> io::Result<(Value, Vec<u8>)> {
            self.add_own_events(&mut body, parent, &carried.markers)?;
            let header = self.header(parent, body.summary.inherited);
            let first_frame = source.encoding.encode(format!("{}\n", json::write(&header)).as_bytes())?;
            body.flush().map(|()| (header, first_frame))
        };
        let (header, first_frame) = finish().at(&source.path)?;
        let NewEvents { frames: mut bytes, summary, encoding, .. } = body;
        bytes.splice(..0, first_frame);
        let header = Header::deserialize(header).map_err(|error| Error::malformed(&source.path, error))?;
        Ok(NewLog { header, summary, encoding, bytes })
    }

    fn inherit(&self, source: &Log, parent: &Header, carried: &Carried) -> Result<NewEvents> {
        let malformed = |cause: &dyn ToString| Error::malformed(&source.path, cause.to_string());
        let mut body = NewEvents::new(source.encoding, self.created_at);
        let mut reader = Reader::open(source, LogPosition::default())?;
        reader.next_line()?;
        // The id of a message in an early form comes from its session's, so a copy as it is would get another.
        let mut early = (source.format == 0).then(|| Early::new(&parent.id));
        // A cut never falls just after a packed row, so the last event kept has the seq just before it.
        while body.summary.next_seq < self.cut.before {
            let line = match reader.next_line()? {
                Some(Line::Whole(_, line)) => line,
                Some(Line::Damaged(damage)) => return Err(malformed(&damage)),
                None => return Err(malformed(&"it has become shorter")),
            };
            let text = String::from_utf8_lossy(line);
            let event = Event::parse(&text).map_err(|error| malformed(&error))?;
            let converted = early.as_mut().and_then(|early| released(early, &event));
            let event = converted.as_deref().map_or(Ok(event), Event::parse).map_err(|error| malformed(&error))?;
            body.note(&event).map_err(|error| malformed(&error))?;
            if self.cut.is_interrupted {
                body.open.fold(&event).map_err(|error| malformed(&error))?;
            }
            let content = carried.contents.get(&event.seq);
            let rewording = self.cut.rewording.as_ref().filter(|rewording| rewording.seq == event.seq);
            let changed = if content.is_some() || rewording.is_some() {
                Some(
                    self.reword(&event, content, rewording, source.format)
                        .ok_or_else(|| malformed(&"the reply is gone"))?,
                )
            } else if is_version_marker(&event) {
                // A plugin's marker is about an ancestor, and can make DSH refuse the log. This event says nothing.
                Some(envelope(END_SEED, event.seq, event.time, &json!({})))
            } else {
                None
            };
            body.add_line(changed.as_ref().or(converted.as_ref()).map_or(line, String::as_bytes)).at(&source.path)?;
        }
        Ok(body)
    }

    /// A reply or a result with a plugin's content, then with the user's text.
    fn reword(
        &self,
        stored: &Event<'_>,
        content: Option<&Value>,
        rewording: Option<&Rewording>,
        format: u32,
    ) -> Option<String> {
        let mut event = json::parse_document(stored.line).ok()?;
        let data = event.get_mut("data")?.as_object_mut()?;
        let message = data.get_mut("message")?;
        if let Some(content) = content {
            message.get_mut("content")?.clone_from(content);
        }
        if let Some(Rewording { block, text, .. }) = rewording {
            *message.get_mut("content")?.get_mut(block)?.get_mut("text")? = text.as_str().into();
            message["id"] = naming::uuid(&self.id).into();
        }
        // A migration replays the recorded stream and demands the same content, unless there is no stream.
        if stored.kind == "assistant/message" && stored.appends() {
            json::set_or_remove(message.get_mut("source")?, "replayState", None);
            data.shift_remove("usage");
            *if format < 2 { &mut event["sourceEventSeqs"] } else { &mut event["data"]["stream"] } = json!([]);
        }
        Some(json::write(&event))
    }

    fn add_own_events(&self, body: &mut NewEvents, parent: &Header, markers: &[Marker]) -> io::Result<()> {
        if self.cut.ends_turn {
            body.add("turn/end", &json!({"turn": body.summary.turns, "reason": {"kind": "completed"}}))?;
        }
        if self.cut.is_interrupted {
            for (kind, data) in body.open.ending(parent.version, body.summary.turns, body.summary.next_seq) {
                body.add(kind, &data)?;
            }
        }
        for marker in markers {
            let (seq, time) = (body.summary.next_seq, body.time);
            let line =
                json::write(&marker.event(parent.version, &naming::uuid(&format!("{} {seq}", self.id)), seq, time));
            body.note(&Event::parse(&line)?)?;
            body.add_line(line.as_bytes())?;
        }
        let cancel_queued = |body: &mut NewEvents| body.inbox.cancellations().try_for_each(|it| body.add(SPLICED, &it));
        // The first formats replay the inbox from the end of the seed, and their migration replays all of it.
        let is_early = parent.version < 2;
        if is_early {
            cancel_queued(body)?;
        }
        body.summary.inherited = body.summary.next_seq;
        body.add(END_SEED, &if is_early { json!({}) } else { json!({"inherited": true}) })?;
        body.time = self.created_at;
        if !is_early {
            cancel_queued(body)?;
        }
        if let Some(notices) = body.inbox.notices().filter(|_| self.cut.keeps_notices) {
            body.add(SPLICED, &notices)?;
        }
        // Without a selection among the events, the header decides.
        if let (Some(selected), Some(wanted)) = (&body.summary.preset, &self.preset)
            && selected != wanted
        {
            body.add("agent-preset/selected", &json!({"agentPreset": wanted}))?;
        }
        let is_outside = |dir: &str| parent.cwd.as_ref().is_some_and(|cwd| !Path::new(dir).starts_with(cwd));
        if let (Some(inherited), Some(current)) = (&body.summary.working_directory, &self.directory)
            && inherited.cwd != current.cwd
            && is_outside(&inherited.cwd)
        {
            body.add(&current.event, &json!({"cwd": current.cwd}))?;
        }
        body.summary.title = Some(self.title.clone());
        body.add("session/title", &user_title(&self.title))
    }

    fn header(&self, parent: &Header, inherited: u64) -> Value {
        let mut header =
            json!({"type": "session", "version": parent.version, "id": self.id, "createdAt": self.created_at});
        json::set_or_remove(&mut header, "cwd", parent.cwd.as_deref());
        header["parentSession"] = parent.id.as_str().into();
        match parent.version {
            ..2 => header["seedLength"] = inherited.into(),
            _ => header["isSeeded"] = true.into(),
        }
        header["delegationDepth"] = 0.into();
        json::set_or_remove(&mut header, "agentPreset", self.preset.as_deref());
        header
    }
}

impl NewEvents {
    fn new(encoding: Encoding, time: i64) -> Self {
        let (frames, batch) = (Vec::new(), Vec::new());
        Self {
            encoding,
            frames,
            batch,
            summary: Summary::default(),
            inbox: Inbox::default(),
            open: OpenStep::default(),
            time,
        }
    }

    fn note(&mut self, event: &Event<'_>) -> serde_json::Result<()> {
        self.summary.fold_facts(event);
        (self.summary.next_seq, self.time) = (event.seq + 1, event.time);
        if event.kind == SPLICED {
            self.inbox.apply(Splice::deserialize(event.document()?)?);
        }
        Ok(())
    }

    fn add(&mut self, kind: &str, data: &Value) -> io::Result<()> {
        self.summary.next_seq += 1;
        self.add_line(envelope(kind, self.summary.next_seq - 1, self.time, data).as_bytes())
    }

    fn add_line(&mut self, line: &[u8]) -> io::Result<()> {
        self.batch.extend_from_slice(line);
        self.batch.push(b'\n');
        if self.batch.len() < FRAME_BYTES { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.batch.is_empty() {
            self.frames.extend(self.encoding.encode(&self.batch)?);
            self.batch.clear();
        }
        Ok(())
    }
}

fn released(early: &mut Early, event: &Event<'_>) -> Option<String> {
    if event.kind == "tool/result"
        && let Some(id) = event.member::<String>(&["message", "id"])
    {
        early.note_result(event.seq, &id);
    }
    event.converted(early)
}

fn envelope(kind: &str, seq: u64, time: i64, data: &Value) -> String {
    let mut event = json!({"type": kind, "seq": seq, "time": time, "data": data});
    json::set_or_remove(&mut event, "surfaceOp", (kind == "tool/result").then_some("append"));
    json::write(&event)
}
