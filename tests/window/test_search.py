"""Searching every conversation, and finding text in one."""

import random

import pytest

from .staged import replacement, shell
from .window import UNDRAWN_PAGES, eventually

MARKED = "return [...(CSS.highlights.get(arguments[0]) ?? [])].map(String)"
# Whether the current match is what a person would see at its place in the window.
IN_SIGHT = """
const [range] = CSS.highlights.get("current-match") ?? [];
const box = range?.getClientRects()[0];
const seen = box && document.elementFromPoint(box.left + 2, box.top + box.height / 2);
return !!box && seen === range.startContainer.parentElement;"""


def expect_landed(window, text, match):
    window.see(".entry[data-found]", text)
    eventually(lambda: window.script(MARKED, "current-match"), [match])
    eventually(lambda: window.script(IN_SIGHT), True)


def paste(window, text):
    """Chinese has no keys of its own."""
    window.script("document.execCommand('insertText', false, arguments[0])", text)


def talk_at_length(log, special):
    for number in range(300):
        log.turn(*special.get(number, (f"第{number}个问题。", f"Answer {number}.")))


def test_a_search_in_chinese_lands_on_the_message(window, staged):
    talk_at_length(staged.logs["Dock"], {120: ("为什么用户登录以后又跳回首页？", "Cookie 的路径不对。")})
    staged.logs["Buoy"].turn("录登 is the other way round", "登，录 is apart. <b>登录</b> is the assistant's.")
    window.press("ctrl+shift+f")
    window.see(".search:focus-within")

    # What an input method is still composing is not searched for.
    window.script("""
        const input = document.activeElement;
        input.value = "denglu";
        input.dispatchEvent(new InputEvent("input", { isComposing: true }));""")
    assert window.texts(".search-results") == []
    window.script("""
        document.activeElement.value = "登录";
        document.activeElement.dispatchEvent(new CompositionEvent("compositionend"));""")
    window.expect(".hit-title", "Dock", "Buoy")
    window.expect(".hit mark", "登录", "登录")
    window.see(".hit-snippet", "<b>登录</b>")

    window.click(".hit", "Dock")
    window.expect("h1", "Dock")
    expect_landed(window, "为什么用户登录以后又跳回首页？", "登录")
    assert len(window.texts(".entry")) < 200

    window.click(".search .chip", "From")
    window.click("[role=menuitem]", "Assistant")
    window.expect(".hit-title", "Buoy")
    window.press("ctrl+shift+f", "Return")
    expect_landed(window, "is the assistant's", "登录")
    window.press("Escape")
    window.expect(".search-results, .entry[data-found]")
    window.row("Ferry")


def test_a_hit_at_the_end_of_a_huge_tool_result_is_unfolded_and_shown(window, staged):
    log = staged.logs["Dock"]
    output = "".join(f"line {number} of the output\n" for number in range(100_000)) + "the mooring_line parted\n"
    result = {"content": [{"type": "text", "text": output}], "source": {"kind": "tool", "callId": "1"}}
    log.append({"type": "tool/result", "surfaceOp": "append", "data": {"message": result}})
    talk_at_length(log, {})
    window.press("ctrl+shift+f")
    window.type("mooring_l")
    window.expect(".hit mark", "mooring_l")
    window.click(".hit", "the mooring_line parted")
    eventually(lambda: window.script(MARKED, "current-match"), ["mooring_l"])
    eventually(lambda: window.script(IN_SIGHT), True)


def test_find_steps_through_what_is_not_drawn(window, staged):
    talk_at_length(staged.logs["Dock"], {3: ("Early 系泊", "None"), 150: ("None", "Middle 系泊 and 系泊 again")})
    window.open("Dock")
    window.see(".reply", "Answer 299.")
    window.press("ctrl+f")
    window.see(".find-bar:focus-within")
    paste(window, "系泊")
    window.expect(".find-bar .count", "3 / 3")
    expect_landed(window, "Middle", "系泊")
    assert window.script(MARKED, "match") == ["系泊", "系泊"]
    window.press("Return")
    window.expect(".find-bar .count", "1 / 3")
    expect_landed(window, "Early", "系泊")
    window.press("shift+Return")
    expect_landed(window, "Middle", "系泊")
    window.type("x")
    window.expect(".find-bar .count", "No matches")
    window.press("Escape")
    window.expect(".find-bar, .entry[data-found]")


def find(window, text):
    window.press("ctrl+f")
    window.settle()
    window.see(".find-bar:focus-within")
    paste(window, text)


def words_of(text):
    return "".join(text.split()).lower()


def generated_markdown(rng):
    def phrase():
        word = f"{rng.choice(['kelp', '海藻', 'Tide'])}{rng.randrange(1000)}"
        forms = ["{}", "**{}**", "*{}*", "`{}`", "~~{}~~", "[{}](https://a.example)", "**“{}”**，", "{} &amp; \\*"]
        return rng.choice(forms).format(word)

    def line():
        return "".join(phrase() + rng.choice(" 和") for _ in range(3)).strip()

    blocks = [
        lambda: f"{line()}\n{line()}",
        lambda: f"## {line()}",
        lambda: f"- {line()}\n  1. {line()}\n- [x] {line()}",
        lambda: f"> {line()}",
        lambda: f"| {line()} | b |\n|---|---|\n| c | {line()} |",
        lambda: f'```rust\nlet path = "C:\\\\{rng.randrange(1000)}";\n\tfn f() {{}}\n```',
    ]
    return "\n\n".join(rng.choice(blocks)() for _ in range(14))


@pytest.mark.chromium
def test_any_visible_stretch_of_markdown_is_found_and_marked(window, staged):
    rng = random.Random(18)
    staged.logs["Dock"].turn("Go", generated_markdown(rng))
    window.open("Dock")
    window.see("[data-turn='2'] .markdown")
    visible = window.script("""
        const reply = document.querySelector("[data-turn='2'] .markdown");
        const captions = [...reply.querySelectorAll("figcaption")];
        captions.forEach((each) => (each.hidden = true));
        const text = reply.innerText;
        captions.forEach((each) => (each.hidden = false));
        return text;""")
    # The text of a mark has the captions of the code blocks that it reaches across.
    marked = (
        "return [...(CSS.highlights.get('current-match') ?? [])].map((it) => String(it).replaceAll('rustCopy', ''))"
    )
    for _ in range(25):
        start = rng.randrange(len(visible) - 40)
        stretch = " ".join(visible[start : start + rng.randrange(5, 40)].split())
        find(window, stretch)
        eventually(lambda: list(map(words_of, window.script(marked))), [words_of(stretch)])


def test_every_match_that_is_counted_in_a_call_is_marked(window, staged):
    calls = [shell(r"type C:\Users\me\a.txt", "one\n\x1b[1mtwo\x1b[0m"), replacement("a", "same\nold", "same\nnew")]
    staged.logs["Dock"].turn("Go", "Done.", *calls)
    window.open("Dock")
    window.see(".run")
    for text, count, mark in ((r"c:/users\me", 2, r"C:\Users\me"), ("one tw", 1, "one\ntw"), ("same", 2, "same")):
        find(window, text)
        for step in range(1, count + 1):
            window.expect(".find-bar .count", f"{step} / {count}")
            eventually(lambda: window.script(MARKED, "current-match"), [mark])
            eventually(lambda: window.script(IN_SIGHT), True)
            window.press("Return")


@pytest.mark.chromium
def test_a_hit_near_the_end_stays_in_sight_when_the_last_page_is_higher_than_guessed(window, staged):
    for title, turns in (("Dock", 15), ("Ferry", 16)):
        for number in range(1, turns):
            staged.logs[title].turn(f"Question {number}", f"Answer {number}")
        staged.logs[title].turn("Last", "the barnacle\n\n" + "\n\n".join(["More of it."] * 200))
        staged.logs[title].turn("After", "\n\n".join(["The end."] * 200))
    window.press("ctrl+shift+f")
    window.type("barnacle")
    window.expect("[data-for=barnacle] .hit mark", "barnacle", "barnacle")
    for title in ("Dock", "Ferry"):
        window.click(".hit", title)
        window.expect("h1", title)
        expect_landed(window, "More of it.", "barnacle")
        window.expect(UNDRAWN_PAGES)
        assert window.script(IN_SIGHT)


def test_a_slip_gets_a_suggestion_and_a_date_range_narrows(window):
    window.press("ctrl+shift+f")
    window.type("frery")
    window.click(".suggestions .chip", "ferry")
    window.expect(".hit-title", "Ferry")
    window.click(".search .chip", "Date")
    window.click("[role=menuitem]", "Between")
    window.see(".search-days")
    choose = """const field = document.querySelectorAll(".search-days input")[arguments[0]];
        field.value = arguments[1];
        field.dispatchEvent(new InputEvent("input"));"""
    in_order = [(1, "2026-05-26", []), (1, "2026-05-29", ["Ferry"]), (0, "2026-05-29", [])]
    for end, day, titles in [*in_order, (1, "2026-05-27", ["Ferry"])]:
        window.script(choose, end, day)
        window.expect(".hit-title", *titles)
