"""What must fit, in a window of any size."""

from .window import Window

# Controls that reach past the window's side, and buttons that are too narrow for their own words.
CLIPPED = """
return [...document.querySelectorAll("button, input, dialog, h1, h2")].filter((each) => {
    const box = each.getBoundingClientRect();
    const isCut = each.matches(".button") && each.scrollWidth > each.clientWidth + 1;
    return box.width > 0 && (box.left < 0 || box.right > innerWidth + 1 || isCut);
}).map((each) => each.outerHTML.slice(0, 160));"""

# A page that is larger than its room. Only what is inside it may scroll.
OVERFLOWING = """
return [...document.querySelectorAll("body, main, .sidebar")]
    .filter((each) => each.scrollHeight > each.clientHeight)
    .map((each) => `${each.tagName} is ${each.scrollHeight - each.clientHeight} px too high`);"""

# The buttons that end a dialog or an edit, where they have to be scrolled to.
HIDDEN_BUTTONS = """
return [...document.querySelectorAll(".modal-buttons button, .outline .editor-buttons button")].filter((each) => {
    const box = each.getBoundingClientRect();
    const found = document.elementsFromPoint(box.left + box.width / 2, box.bottom - 2);
    return !found.includes(each) || found[0].closest(".toast");
}).map((each) => `out of sight: ${each.textContent}`);"""

# Numbers that lose their end. A title may, but "1,2…" says something else than "1,250".
CUT_COUNTS = """
const isCut = (text) => {
    const range = new Range();
    range.selectNode(text);
    const { right, top, bottom } = range.getBoundingClientRect();
    for (let around = text.parentElement; around; around = around.parentElement) {
        const { overflowX } = getComputedStyle(around);
        if (overflowX !== "visible" && right > around.getBoundingClientRect().right + 1) return true;
    }
    const bar = text.parentElement.closest(".table-head")?.getBoundingClientRect();
    return bar !== undefined && bottom > top && (top < bar.top || bottom > bar.bottom);
};
const textsOf = (node) => (node instanceof Text ? [node] : [...node.childNodes].flatMap(textsOf));
return [...document.querySelectorAll(".count, h1 small, .batch p, .page-bar p, .storage small, .cell, .facts dd")]
    .flatMap(textsOf)
    .filter((text) => /[0-9]/.test(text.data) && isCut(text))
    .map((text) => `cut: ${text.data}`);"""


def faults_of_layout(window: Window) -> list[str]:
    return [fault for check in (CLIPPED, OVERFLOWING, HIDDEN_BUTTONS, CUT_COUNTS) for fault in window.script(check)]
