//! Where in a transcript the user is, by turn, which is what two versions have in common.

use web_sys::Element;

use crate::ground::dom;

/// The turn that is `depth` below the transcript's upper edge, and how far below that edge it starts.
pub fn turn_in_sight(depth: f64) -> Option<(u32, f64)> {
    let edge = frame()?.get_bounding_client_rect().top();
    let reaches = |entry: &&web_sys::HtmlElement| entry.get_bounding_client_rect().bottom() > edge + depth;
    let turn = dom::all(".transcript .page > [data-turn]:not(:empty)")
        .iter()
        .find(reaches)?
        .get_attribute("data-turn")?
        .parse()
        .ok()?;
    Some((turn, start_of(turn)?))
}

/// What another version should show: this turn where it is now, or else what is at the top. None is the end.
pub fn to_keep(turn: Option<u32>) -> Option<(u32, Option<f64>)> {
    let frame = frame()?;
    let Some(turn) = turn else {
        let is_at_end = frame.scroll_height() - frame.scroll_top() - frame.client_height() <= 1;
        return turn_in_sight(0.0).filter(|_| !is_at_end).map(|(turn, start)| (turn, Some(start)));
    };
    Some((turn, start_of(turn).filter(|start| (0.0..f64::from(frame.client_height())).contains(start))))
}

fn frame() -> Option<Element> {
    dom::all(".transcript").pop().map(Into::into)
}

fn start_of(turn: u32) -> Option<f64> {
    let frame = frame()?;
    let first = frame.query_selector(&format!("[data-turn='{turn}']:not(:empty)")).ok()??;
    Some(first.get_bounding_client_rect().top() - frame.get_bounding_client_rect().top())
}
