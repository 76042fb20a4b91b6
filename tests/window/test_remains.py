"""What the window says that a permanent delete leaves."""

import json


def test_an_uploaded_image_a_worktree_and_a_linked_log_are_named_before_and_after(window, staged):
    log, image = staged.logs["Buoy"], "sha256:" + "ab" * 32
    worktree, outside = staged.root / "alpha/.agents/worktrees/fix", staged.root / "buoy.zstd"
    worktree.mkdir(parents=True)
    log.turn(f"Look at {image}", "A buoy.")
    log.append({"type": "working-directory/change", "data": {"cwd": str(worktree)}})
    log.file.symlink_to(log.file.rename(outside))
    uploads = staged.path / "llm-deepseek/files-v3.json"
    uploads.parent.mkdir()
    midsummer_2100 = 4_117_000_000_000
    uploads.write_text(json.dumps({"records": [{"attachmentId": image, "expiresAt": midsummer_2100}]}))

    def assert_named():
        window.see(".remains summary", "DeepSeek has a copy of the images")
        for place in ("Buoy, until Jun", "2100", str(worktree), str(outside)):
            window.see(".remains details p", place)

    window.open("Buoy")
    window.press("shift+Delete")
    assert_named()
    window.click(".modal .danger:enabled", "Delete permanently")
    window.expect("#modal-title", "Permanently deleted")
    assert_named()
    assert outside.is_file() and not log.file.parent.exists()
