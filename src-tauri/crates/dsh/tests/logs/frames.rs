//! Damage to the bytes of a file.

use moorage_dsh::Encoding;
use moorage_dsh::log::Opening;
use moorage_dsh::repair::Cure::{self, Auto, Consent};
use moorage_dsh::repair::Effect::{Unopenable, Untidy};
use moorage_dsh::repair::{self, FaultKind, Loss, Surroundings};
use serde_json::json;

use crate::support::{FORMATS, File, Rows, WHOLE, chat, frame, one_turn, told};

fn frames(format: u32) -> Vec<Vec<u8>> {
    chat(format).frames(Encoding::Zstd).unwrap()
}

fn text(format: u32) -> String {
    String::from_utf8(chat(format).bytes(Encoding::Plain).unwrap()).unwrap()
}

#[test]
fn a_log_cut_anywhere_after_its_header_has_no_fault() {
    for format in [0, 4] {
        for encoding in [Encoding::Zstd, Encoding::Plain] {
            let frames = chat(format).frames(encoding).unwrap();
            let bytes = frames.concat();
            for length in (frames[0].len()..bytes.len()).step_by(61) {
                assert_eq!(File::encoded(format, encoding, &bytes[..length]).faults(), [], "v{format} cut at {length}");
            }
        }
    }
}

#[test]
fn a_healthy_or_torn_log_comes_back_as_it_is() {
    let bytes = frames(4).concat();
    for bytes in [&bytes[..], &bytes[..bytes.len() - 9]] {
        for consent in [false, true] {
            let mended = File::new(4, bytes).mend(consent);
            assert_eq!((&mended.bytes[..], mended.loss), (bytes, Loss::default()));
        }
    }
}

#[test]
fn wrong_framing_is_cured_with_the_same_lines() {
    for format in FORMATS {
        let text = text(format);
        let (header, events) = text.split_once('\n').unwrap();
        let middle = text.floor_char_boundary(text.len() / 2) - header.len();
        let shapes = [
            (FaultKind::FirstFrame, frame(&text)),
            (FaultKind::FirstFrame, [frame(header), frame(events)].concat()),
            (FaultKind::FirstFrame, [frame(&format!("\u{FEFF}{header}\n")), frame(events)].concat()),
            (FaultKind::PlainUnderZstdName, text.clone().into_bytes()),
            (FaultKind::PlainUnderZstdName, [frame(&format!("{header}\n")), events.into()].concat()),
            (FaultKind::BadFrame, [frame(&format!("{header}\n")), frame(events.trim_end())].concat()),
            (FaultKind::BadFrame, [&format!("{header}\n"), &events[..middle], &events[middle..]].map(frame).concat()),
        ];
        for (kind, bytes) in shapes {
            let (rows, mended) = File::new(format, &bytes).cure(kind, Unopenable, Auto);
            assert_eq!((rows, mended.loss), (Rows::of(&chat(format)), Loss::default()));
        }
    }
}

#[test]
fn a_file_with_nothing_to_keep_has_no_cure() {
    for bytes in [Vec::new(), vec![0; 4096], b"not a log".to_vec(), frames(4)[0][..20].to_vec(), frame("[]\n")] {
        let file = File::new(4, &bytes);
        assert_eq!(file.faults(), [(FaultKind::Unreadable, Unopenable, Cure::None)]);
        let error = repair::mend(&file.log, &Surroundings::default()).unwrap_err();
        assert!(error.to_string().ends_with("session.v4.jsonl.zstd: the file holds nothing to keep"), "{error}");
    }
}

#[test]
fn trailing_zeros_are_cut_and_other_junk_needs_consent() {
    let healthy = frames(4).concat();
    let ending_in = |tail: &[u8]| File::new(4, &[&healthy, tail].concat());
    assert_eq!(ending_in(&[0; 4096]).cure(FaultKind::TrailingZeros, Unopenable, Auto).1.bytes, healthy);
    let skippable_frame = [0x50, 0x2A, 0x4D, 0x18, 1, 0, 0, 0, 7];
    for junk in [&b"\0\0junk"[..], &skippable_frame] {
        let (rows, mended) = ending_in(junk).cure(FaultKind::TrailingJunk, Unopenable, Consent);
        assert_eq!(rows, Rows::of(&chat(4)));
        assert_eq!(mended.loss, Loss { unreadable_bytes: junk.len() as u64, ..Loss::default() });
    }
}

#[test]
fn junk_between_frames_costs_no_event() {
    for format in FORMATS {
        for junk in
            [frame("{\"type\":\"tool/res"), frame("half a line\n"), vec![0; 512], frames(format)[2][..30].to_vec()]
        {
            let mut frames = frames(format);
            frames.insert(3, junk);
            let (rows, mended) = File::new(format, &frames.concat()).cure(FaultKind::BadFrame, Unopenable, Consent);
            assert_eq!((rows, mended.loss.events), (Rows::of(&chat(format)), 0));
        }
    }
}

#[test]
fn a_flipped_byte_costs_its_frame_and_no_later_turn() {
    for format in FORMATS {
        let mut frames = frames(format);
        // This frame holds the end of the second turn.
        let lost = frames.len() - 3;
        frames[lost][40] ^= 0x10;
        let (rows, mended) = File::new(format, &frames.concat()).cure(FaultKind::BadFrame, Unopenable, Consent);
        assert_eq!(rows.said(), ["one", "uno", "two", "listing", "three", "tres"]);
        assert_eq!(mended.loss.unreadable_bytes, frames[lost].len() as u64);
        assert_eq!(told(&mended.loss), ["Unreadable 2 listing>"]);
    }
}

#[test]
fn a_damaged_length_does_not_pass_for_a_torn_end() {
    let mut frames = frames(4);
    let block_of_100_kb_cut_short = [0x28, 0xB5, 0x2F, 0xFD, 0x04, 0x58, 0x05, 0x35, 0x0C, b'x'];
    frames.insert(3, block_of_100_kb_cut_short.to_vec());
    assert_eq!(File::new(4, &frames.concat()).cure(FaultKind::BadFrame, Untidy, Consent).0.said(), WHOLE);
}

#[test]
fn a_large_frame_keeps_the_blocks_before_its_damage() {
    let long = (0..300).fold(one_turn(4), |log, turn| log.prompt(&format!("prompt {turn}")).reply("reply"));
    let text = String::from_utf8(long.bytes(Encoding::Plain).unwrap()).unwrap();
    let (header, events) = text.split_at(text.find('\n').unwrap() + 1);
    let mut bytes = [frame(header), frame(events)].concat();
    let near_the_end = bytes.len() - 40;
    bytes[near_the_end..][..8].fill(0xFF);
    let said = File::new(4, &bytes).cure(FaultKind::BadFrame, Unopenable, Consent).0.said();
    assert!(said.len() > 400 && Rows::of(&long).said().starts_with(&said), "{} messages", said.len());
}

#[test]
fn a_lost_header_takes_the_one_that_is_offered() {
    for format in FORMATS {
        let fork = chat(format).fork("fork").prompt("four").reply("cuatro");
        let mut frames = fork.frames(Encoding::Zstd).unwrap();
        let header = Opening::read(&File::new(format, &frames[0]).log).unwrap().header;
        frames[0][10] ^= 0xFF;
        for bytes in [frames.concat(), frames[1..].concat()] {
            let file = File::new(format, &bytes);
            assert_eq!(file.faults(), [(FaultKind::LostHeader, Unopenable, Cure::None)]);
            assert!(repair::mend(&file.log, &Surroundings::default()).is_err());
            let offered = Surroundings { header: header.clone(), ..Surroundings::default() };
            assert_eq!(file.faults_in(&offered), [(FaultKind::LostHeader, Unopenable, Consent)]);
            let mended = repair::mend(&file.log, &offered).unwrap();
            assert_eq!(Rows::decode(&mended.bytes), Rows::of(&fork));
        }
    }
}

#[test]
fn a_plain_log_is_mended_as_plain_text() {
    let text = text(4);
    let damaged = text.replacen("{\"type\":\"step/end\"", "{\"type\":\"tool/re{\"type\":\"step/end\"", 1);
    let file = File::encoded(4, Encoding::Plain, damaged.as_bytes());
    assert_eq!(file.faults(), [(FaultKind::BadFrame, Unopenable, Consent)]);
    assert_eq!(String::from_utf8(file.mend(true).bytes).unwrap(), text);
}

#[test]
fn without_consent_the_frames_are_cured_and_the_events_stay() {
    let log = chat(4).event("demo/note", json!({}));
    let file = File::new(4, &Encoding::Zstd.encode(&log.bytes(Encoding::Plain).unwrap()).unwrap());
    assert_eq!(Rows::decode(&file.mend(false).bytes), Rows::of(&log));
}

#[test]
fn a_newer_format_is_neither_judged_nor_mended() {
    let mut rows = Rows::of(&chat(4).event("future/event", json!({})));
    rows.header["version"] = 9.into();
    let file = rows.file();
    assert_eq!(file.faults(), []);
    assert!(repair::mend(&file.log, &Surroundings::default()).is_err());
    assert!(repair::recent_turns(&file.log, 1, &Surroundings::default()).is_err());
}

#[test]
fn a_damaged_last_frame_is_said_to_have_held_something() {
    for format in FORMATS {
        let mut frames = frames(format);
        frames.last_mut().unwrap()[40] ^= 0x10;
        let (_, mended) = File::new(format, &frames.concat()).cure(FaultKind::BadFrame, Unopenable, Consent);
        assert_eq!(told(&mended.loss), ["Unreadable 3 three>"]);
    }
}
