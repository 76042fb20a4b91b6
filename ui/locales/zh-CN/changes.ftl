## Trash and history

trash = 回收站
trash-and-history = 回收站与历史
trash-empty = 回收站是空的
trash-empty-advice = 删除的对话会先放在这里，随时可以原样恢复。
fact-deleted = 删除时间
empty-trash = 清空回收站…
empty-trash-heading = 要清空回收站吗？
retention-off = 不自动清理
retention-on = { $days } 天后自动删除
retention-heading = 自动清理回收站
retention-lead = Moorage 运行期间，会永久删除在回收站中超过此期限的对话，不再另行确认。此设置仅对当前 DSH 主目录生效。
retention-never = 从不
retention-days = { $days } 天
retention-never-effect = 除非你手动操作，回收站中的内容不会被删除。
retention-no-effect = 回收站中没有超过此期限的对话，现在不会删除任何内容。
retention-review = 查看并开启…
retention-save = 保存
conflict-id-heading = ID 已被占用
conflict-workspace-heading = 选择恢复位置
conflict-keep = 留在回收站
conflict-swap = 互换
conflict-swap-hint = “互换”会恢复已删除的对话，并把现在占用该 ID 的对话移到回收站。两种选择都不会丢失内容。
history = 历史记录
history-bounds = 按 { $shortcut } 可撤销最近一次更改。Moorage 保留最近 { $changes } 次更改，以及最多 { $backups } 份 DSH 工作区列表备份（合计不超过 { $size } MiB）。
history-empty = 还没有更改记录
history-empty-advice = 归档、移动、重命名和删除都会记录在这里，并且可以撤销。
history-partly-undone = 已部分撤销
history-unfinished = 已中断，只完成了一部分
history-blocked = 暂时无法撤销
history-earlier-title = 原标题为“{ $title }”
history-automatic = 按保留期限自动删除
history-final = 无法撤销
history-undone = 已撤销
retention-effect = 开启后将立即永久删除 { $count } 个对话（{ $size }）。
conflict-id-lead =
    { $count ->
        [1] 已存在与“{ $title }”ID 相同的对话，因此无法直接恢复。
       *[other] 有 { $count } 个对话的 ID 已被其他对话占用，因此无法直接恢复。
    }
conflict-workspace-lead =
    { $count ->
        [1] “{ $title }”的工作区或其文件夹已不存在，请选择其他工作区或“未分组”。
       *[other] 有 { $count } 个对话的工作区或其文件夹已不存在，请选择其他工作区或“未分组”。
    }

## What a change did. A count brings its own space, which quotation marks do not need.

undo-first = 之后的更改：{ $change }
some-kept = 其中 { $count } 项只能保持现状。
not-undone = 未撤销：{ $change }
undo-stops-here = 永久删除无法撤销。更早的更改可以在历史记录中撤销。
show-history = 查看历史记录
also-unpinned = DSH 不保留已归档对话的置顶，因此会取消 { $count } 个置顶。
subject =
    { $count ->
        [1] “{ $title }”
       *[other] {" "}{ $count } 个对话
    }
subject-unnamed = {" "}{ $count } 个对话
did-archive = 已归档{ $subject }
did-delete = 已将{ $subject }移到回收站
did-delete-permanently = 已永久删除{ $subject }
did-move = 已将{ $subject }移动到“{ $workspace }”
did-pin = 已置顶{ $subject }
did-rename = 已重命名为{ $subject }
did-sync = 已同步记录
did-repair = 已修复{ $subject }
did-relink = 已重新关联“{ $workspace }”
did-version = 已创建版本{ $subject }
did-enlist = 已将{ $subject }加入 DSH 的列表
did-prompt = 已发送{ $subject }的提示词
did-reorder = 已调整{ $subject }的顺序
did-restore = 已恢复{ $subject }
did-unpin = 已取消置顶{ $subject }
undone = 操作已撤销（{ $change }）
undone-rename = 已改回原来的标题
copied-id =
    { $count ->
        [1] 已复制 ID
       *[other] 已复制 { $count } 个 ID
    }
working = 正在处理…
progress = 正在处理… { $percent }%
some-not-changed = 另有 { $count } 个未更改。{ $reason }
report-heading = 处理结果
report-heading-one = 处理结果
outcome-done = 已完成
outcome-failed = 失败
outcome-queued = 等待中
outcome-refused = 未更改
outcome-skipped = 已跳过

## Problems, one for each api::Code

problem-home-missing = 找不到该文件夹。
problem-not-a-home = 这不是 DSH 主目录，请选择包含 sessions 或 storages 的文件夹。
problem-other-backend = DSH 将这些对话保存在数据库中，因此 Moorage 只能读取，内容也可能不是最新的。
problem-registry-unreadable = 无法读取 DSH 的工作区列表。对话都还在，Moorage 不会改动该文件。
problem-registry-not-ready = DSH 的工作区列表尚未写完，请启动一次 DSH 再退出。
problem-record-unreadable = 无法读取 DSH 的某个记录文件。
problem-own-data-unreadable = 无法读取 Moorage 自己的某个文件。
problem-patch-file-unsafe = Moorage 无法安全地修改 DSH 的补丁文件，因此未作改动。
problem-log-missing = 此对话的日志已丢失。
problem-header-unreadable = 无法读取此对话日志的开头。
problem-log-damaged = 此对话的日志有部分损坏。
problem-too-new = 此对话由较新版本的 DSH 写入，Moorage 不会改动它的日志。
problem-misplaced = 此对话不在 DSH 预期的位置。
problem-duplicate = 有两个文件夹存放着相同 ID 的对话。
problem-attachment-missing = 附件已丢失或不是图片。
problem-no-such-session = 该对话已不存在。
problem-different-session = 此 ID 现在属于另一个对话。
problem-in-trash = 该对话在回收站中，请先恢复。
problem-no-such-workspace = 该工作区已不存在。
problem-folder-missing = 找不到该工作区的文件夹。
problem-unchanged = 无需更改。
problem-follows-parent = 子代理始终跟随所属的对话。
problem-no-pins = 使用此主目录的 DSH 版本不支持置顶。
problem-archived-cannot-be-pinned = 已归档的对话不能置顶。
problem-empty-title = 标题不能为空。
problem-title-too-long = DSH 只保留标题的前 80 个字节，即 26 个汉字或 80 个字母。
problem-empty-edit = 新的内容不能为空。
problem-no-such-turn = 这个对话没有这一轮。
problem-turn-unfinished = 这一轮还没有结束。请等它结束，或从上一轮创建分支。
problem-no-such-text = 这一轮里没有这段可编辑的内容。
problem-no-prompt-to-retry = 这一轮没有可以重新发送的输入。
problem-subagent-has-no-versions = 子代理没有版本。请为它所属的对话创建版本。
problem-would-not-open = DSH 现在或升级后无法使用这个新对话，因此没有写入任何内容。请先在“健康检查”中修复原对话。
problem-no-such-preset = 没有这个预设。
problem-preset-broken = 这个预设已损坏。
problem-waiting-to-run = 这个版本正在等待运行，它的提示词还没有发送。
problem-archived-cannot-run = DSH 不会运行已归档的对话。请先恢复它。
problem-not-in-trash = 该项目已不在回收站中。
problem-workspace-gone = 原工作区已不存在，请另选位置。
problem-id-exists = 已存在相同 ID 的对话。
problem-would-stop-dsh = 此操作会导致 DSH 无法启动，因此未做任何更改。
problem-changed-since = 文件此后又有改动，继续会丢失这些改动。
problem-no-such-finding = 这个问题已不存在，请重新检查。
problem-needs-dsh-closed = 需要先退出 DSH。
problem-nothing-to-undo = 没有可撤销的操作。
problem-cannot-undo = 此操作无法撤销。
problem-original-gone = 这项更改替换掉的内容已不再保留，因此无法撤销。
problem-with-the-rest = 撤销只能整体进行，而这项更改的另一部分无法撤销。
problem-later-change = 需要先撤销之后的一项更改。
problem-worked-on-since = 此对话之后又有了新内容，撤销会把这些内容移到回收站。
problem-renamed-since = 之后它又被重命名，这样做会丢失新名称。
problem-title-stays = 此对话原本没有标题，之后又被使用过，而 DSH 无法去掉标题。
problem-reordered-since = 之后它在 DSH 中被调整过位置，撤销会丢失该位置。
problem-pinned-since = 此对话之后被置顶，撤销会丢失置顶。
problem-joined-since = 之后有对话加入了此工作区，撤销会把它落下。
problem-dsh-running = DSH 正在运行，且未启用伴侣插件。
problem-two-hosts = 有两个 DSH 正在使用此主目录，请退出其中一个。
problem-host-unseen = Moorage 无法判断是否有 DSH 正在使用此主目录。
problem-turn-running = DSH 仍在处理此对话。
problem-companion-cannot = 在此版本的 DSH 上，伴侣插件无法执行这项操作。
problem-companion-failed = 伴侣插件未能完成操作。
problem-half-done = 更改已完成一半，DSH 允许后会自动完成。
problem-used-since = 你删除此对话后，它又收到了新的提示词。
problem-queued-by-plugin = archive-shelf 插件会在 DSH 下次启动时删除此对话。
problem-not-queued = 此对话没有等待中的更改。
problem-needs-companion = 此操作需要伴侣插件。
problem-dsh-not-running = DSH 未运行，请启动后重试。
problem-dsh-address-unknown = Moorage 无法确定 DSH 页面的地址，请从 DSH 中打开。
problem-in-use = DSH 正在使用此对话。
problem-busy = 另一个 Moorage 正在修改此主目录，请稍后重试。
problem-not-confirmed = 未确认，未做任何更改。
problem-cancelled = 已取消，未做任何更改。
problem-interrupted = 上一次更改意外中断。Moorage 会在下次更改前将其完成或回滚。
problem-left-unfinished = 一项被中断的更改既无法完成，也无法撤回。请在历史记录中撤销它，或重新执行。
problem-verify-failed = 结果与预期不符，已回滚。
problem-disk-full = 磁盘空间不足，请清理后重试。
problem-file-held = 该文件正被其他程序（如杀毒软件、备份工具或编辑器）占用。请在其释放后重试。
problem-read-only = Moorage 没有权限访问该文件或文件夹。
problem-io = 读写文件失败。
problem-no-clipboard = 无法访问剪贴板。
problem-no-file-manager = 无法打开文件管理器。
problem-no-browser = 没有可以打开此链接的程序。
problem-no-autostart = 系统不允许 Moorage 更改登录启动项。
problem-link-refused = 只能打开网页和邮件链接。
problem-internal = Moorage 内部出错。
