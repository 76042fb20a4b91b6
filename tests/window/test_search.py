"""Searching every conversation, and finding text in one."""

from .window import eventually

MARKED = "return [...(CSS.highlights.get(arguments[0]) ?? [])].map(String)"
# Whether the current match is what a person would see at its place in the window.
IN_SIGHT = """
const [range] = CSS.highlights.get("current-match") ?? [];
const box = range?.getBoundingClientRect();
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
