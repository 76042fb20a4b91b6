## Shared words

cancel = 取消
close = 关闭
copied = 已复制
copy = 复制
crash-advice = 窗口已停止响应，你的对话不受影响。
reload = 重新加载
details = 详情
just-now = 刚刚
loading = 正在加载…
no-match = 没有匹配项
undo = 撤销
ungrouped = 未分组
unknown = 未知
untitled = 未命名对话
conversation-count = { $count } 个对话

## Welcome

welcome = 欢迎使用 Moorage
welcome-lead = 阅读、整理你的 DeepSeek Harness 对话。请选择 DSH 存放对话的文件夹，浏览不会改动任何文件。
welcome-look = 想先看看？
welcome-sample = 打开示例数据
sample = 示例
sample-hint = 示例对话存放在临时文件夹中，退出时自动删除。

## Sidebar

conversations = 对话
pages = 页面
pinned = 已置顶
sidebar-width = 侧边栏宽度
subagents = 子代理
workspaces = 工作区
reading-logs = 正在读取对话，还剩 { $count } 个

## Main pane

home-empty = 还没有对话
home-empty-advice = 在 DSH 中发起的对话会显示在这里，也可以在设置中改用其他 DSH 主目录。
nothing-open = 选择一个对话开始阅读
nothing-open-advice = 拖动对话即可移到其他工作区，右键单击可查看更多操作。

## Conversation

assistant = 助手
you = 你
transcript = 对话内容
back-to-archive = 返回归档
compaction = 此前的消息已压缩为摘要
context = 上下文
context-hint = 显示系统提示词以及 DSH 提供给模型的其他内容
conversation-gone = 对话已不存在
conversation-gone-advice = 它已不在当前 DSH 主目录中，请从侧边栏选择其他对话。
ended-blocked = 本轮被 DSH 阻止，未能运行
ended-error = 本轮因出错而结束
ended-interrupted = 本轮尚未完成，DSH 就已退出
ended-max-tokens = 回复已达长度上限
ended-other = 本轮提前结束（{ $kind }）
ended-stopped = 已停止
enlarge = 放大
image = 图片
image-not-loaded = 未加载
is-archived = 此对话已归档。
is-subagent = 这是“{ $title }”的子代理。
jump-to-end = 跳到末尾
nothing-said = 还没有消息
nothing-said-advice = 在 DSH 中发送的消息会显示在这里。
open-parent = 打开上级对话
part-unknown = 无法在此显示
reasoning = 思考过程
show-all = 显示全部（还有 { $size }）
task = 任务
token-counts = 输入 { $input }，输出 { $output }
tool-arguments = 参数
tool-failed = 失败
tool-result = 结果
tool-unanswered = 无结果
fact-archived = 归档时间
fact-created = 创建时间
fact-model = 模型
fact-preset = 预设
fact-size = 大小
fact-title = 标题
fact-tokens = Token
fact-turns = 轮数
fact-updated = 更新时间
fact-workspace = 工作区

## Archive

archive = 归档
archive-empty = 没有已归档的对话
archive-empty-advice = 暂时不用又不想删除的对话，可以从它的菜单中归档。
select-all = 全选
selected = 已选 { $count } 项

## Tables

all-sessions = 全部对话
back-to-all-sessions = 返回全部对话
table-filter = 按标题或 ID 筛选
table-shown = { $shown } 个，共 { $total } 个
table-no-match-advice = 请更换关键词，或清除部分筛选条件。
path-stored = 存放位置：{ $path }
path-working = 工作目录：{ $path }
act-on-all = 批量操作
action-clean-up = 清理此条目
action-clean-up-all = 清理日志已丢失的条目
action-delete-all = 全部删除
action-delete-all-permanently = 全部永久删除…
badge-damaged = 已损坏
badge-missing = 日志丢失
badge-subagent = 子代理
badge-too-new = 新版 DSH
blank = 空白
blank-none = 非空白
blank-only = 仅空白对话
filters = 筛选
filter-age = 时间
filter-any = 不限
filter-clear = 清除筛选
filter-state = 状态
age-untouched = { $days } 天未使用
age-within = 最近 { $days } 天用过
size-over = 大于 { $size }
state-archived = 已归档
state-damaged = 丢失或损坏
state-in-use = DSH 使用中
state-not-archived = 未归档
state-waiting = 有等待中的更改
subagents-only = 仅子代理
subagents-with = 含子代理
subagents-without = 不含子代理
sort = 排序
group-by-workspace = 按工作区分组
storage = 各工作区的空间占用
storage-hint = 统计各对话自身的文件夹，含子代理；附件为共用文件，不计入。
storage-others = 其他 { $count } 个
storage-trash = 回收站 { $size }
storage-used = 已占用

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
retention-lead = Moorage 运行期间，会永久删除在回收站中超过此期限的对话，不再另行确认。此设置对你打开的所有 DSH 主目录生效。
retention-never = 从不
retention-days = { $days } 天
retention-never-effect = 除非你手动操作，回收站中的内容不会被删除。
retention-no-effect = 回收站中没有超过此期限的对话，现在不会删除任何内容。
retention-review = 查看并开启…
retention-save = 保存
conflict-id-heading = ID 已被占用
conflict-workspace-heading = 选择恢复位置
conflict-keep = 留在回收站
conflict-swap = 对调
conflict-swap-hint = “对调”会恢复已删除的对话，并把现在占用该 ID 的对话移到回收站。两种选择都不会丢失内容。
history = 历史记录
history-bounds = 按 { $shortcut } 可撤销最近一次更改。Moorage 保留最近 { $changes } 次更改，以及最多 { $backups } 份 DSH 工作区列表备份（合计不超过 { $size } MiB）。
history-empty = 还没有更改记录
history-empty-advice = 归档、移动、重命名和删除都会记录在这里，并且可以撤销。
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

## Permanent delete

erase = 永久删除
erase-heading = 要永久删除吗？
erase-lead = 此操作无法撤销。对话日志、DSH 中的相关记录以及 Moorage 保存的所有副本都会被删除。
erase-frees = 将释放 { $size }
erase-leaves-nothing = 此 DSH 主目录中没有其他副本。你导出的文件不受影响。
erase-will-remain = 以下内容会保留
erase-trash-instead = 移到回收站
erasing = 正在永久删除…
erased-heading = 已永久删除
erased-partly-heading = 部分对话未删除
erased-freed = 已释放 { $size }
erased-nothing-remains = Moorage 已检查磁盘，删除的对话没有任何残留。
erased-remains = Moorage 已检查磁盘，以下内容仍然存在：
remains-fork = 这些分支对话各有一份历史副本，如需彻底清除，请一并删除。
remains-mention = 这些对话提到过它，可能引用了其中的内容。
remains-shared = 部分附件或工具输出仍被以下对话或文件使用，因此保留。
remains-possibly-shared = 以下对话无法完整读取，可能用到了部分附件或工具输出，因此保留。
remains-scheduled-task = 有定时任务引用了它，请在 DSH 中删除该任务。
remains-unknown-record = 这些文件提到了它。Moorage 不了解其格式，因此不作改动。
remains-uploaded = DSH 曾把这些日志上传给 DeepSeek，Moorage 无法删除已上传的内容。
remains-behind-link = 这些文件经链接指向 DSH 主目录之外，Moorage 不会跟随链接删除。
remains-not-removed = 这些文件未能删除，请关闭占用它们的程序后手动删除。
erase-waits = 有 { $count } 个对话需要等待，因此只会移到回收站，之后可在回收站中永久删除。{ $reason }
erase-stays = 有 { $count } 个对话不会被删除。{ $reason }
subagent-count = { $count } 个子代理
with-subagents = 含 { $count } 个子代理
attachment-count = { $count } 个附件
spill-count = { $count } 个工具输出文件

## Actions

action-archive = 归档
action-copy-id = 复制 ID
action-delete = 删除
action-delete-permanently = 永久删除…
action-move-to = 移动到…
action-pin = 置顶
action-rename = 重命名…
action-restore = 恢复
action-restore-and-open = 恢复并打开
action-reveal = 在文件夹中显示
action-unpin = 取消置顶
copy-path = 复制路径
more-actions = 更多操作
move-down = 下移
move-up = 上移
move-filter = 查找工作区
move-heading =
    { $count ->
        [1] 移动到
       *[other] 将 { $count } 个对话移动到
    }
move-hint = 移动后，DSH 会在新工作区的文件夹中继续对话。
ungrouped-note = 工作目录保持不变
rename = 重命名
rename-heading = 重命名对话

## What a change did. A count brings its own space, which quotation marks do not need.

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
progress = 正在处理… { $percent }%
some-not-changed = 另有 { $count } 个未更改。{ $reason }
report-heading = 处理结果
outcome-done = 已完成
outcome-failed = 失败
outcome-queued = 等待中
outcome-refused = 未更改
outcome-skipped = 已跳过

## Beside a running DSH

dsh-connected =
    { $count ->
        [0] DSH 正在运行，已连接
       *[other] DSH 已连接，{ $count } 项更改等待中
    }
dsh-not-running =
    { $count ->
        [0] DSH 未运行
       *[other] DSH 未运行，{ $count } 项更改等待中
    }
dsh-running =
    { $count ->
        [0] DSH 正在运行
       *[other] DSH 正在运行，{ $count } 项更改等待中
    }
dsh-unseen =
    { $count ->
        [0] 无法判断 DSH 是否在运行
       *[other] DSH 状态未知，{ $count } 项更改等待中
    }
activity-interrupted = 已中断
activity-loaded = 已在 DSH 中加载
activity-queued = 有更改等待中
activity-running = 运行中
need-approval = 需要批准
need-plan-review = 计划待审阅
need-question = 有问题待回答
needs-you = 待你处理
needs-you-empty = 没有需要你处理的事
needs-you-empty-advice = DSH 请求批准、向你提问或等你审阅计划时，相应的对话会出现在这里。
news-of-subagent = { $news } · “{ $title }”的子代理
answer-in-dsh = DSH 正在等你答复。
open-in-dsh = 在 DSH 中打开
look-for = 请在 DSH 的“{ $workspace }”下找到“{ $title }”
restored-for-dsh = 已将它从归档中恢复，以便在 DSH 中显示。
copy-title = 复制标题
release = 从 DSH 中释放
released = 已从 DSH 的内存中释放{ $subject }
stop-turn = 停止本轮
turn-over = 本轮已经结束
turn-stopped = 已停止本轮

## The queue

queue = 等待中的更改
queue-cancelled = 已取消等待中的更改
queue-empty = 没有等待中的更改
queue-empty-advice = 暂时无法安全执行的更改会在这里等待，时机合适时自动执行。
route-disk = DSH 未运行，更改会立即生效。
route-live = 伴侣插件已连接，更改会立即生效。
route-queue = 未安装伴侣插件时，更改要等 DSH 退出后才会执行。
cancel-waiting = 取消等待中的更改
changes-waiting = 此对话有 { $count } 项更改在等待
some-waiting = 另有 { $count } 个在等待。{ $reason }
waiting-title = 等待更改标题
waiting-to = 等待{ $change }
waiting-to-undo = 等待撤销：{ $change }
to-archive = 归档{ $subject }
to-delete = 将{ $subject }移到回收站
to-delete-permanently = 永久删除{ $subject }
to-enlist = 将{ $subject }加入 DSH 的列表
to-run = 运行{ $subject }
to-version = 创建版本{ $subject }
to-move = 将{ $subject }移动到“{ $workspace }”
to-pin = 置顶{ $subject }
to-rename = 将对话重命名为{ $subject }
to-sync = 同步记录
to-repair = 修复{ $subject }
to-relink = 重新关联“{ $workspace }”
to-reorder = 调整{ $subject }的顺序
to-restore = 恢复{ $subject }
to-unpin = 取消置顶{ $subject }
until-companion = 将在伴侣插件连接或 DSH 退出后执行。
until-dsh-quits = 将在 DSH 退出几秒后执行。
until-shortly = 将在 DSH 允许时立即执行。
until-turn-ends = 将在 DSH 完成本轮后执行。
delete-again = 仍然删除
keep = 保留
try-again = 重试
confirm-closed = DSH 已退出…
closed-heading = DSH 已经退出了吗？
closed-why = Moorage 看不到哪些程序在使用此主目录（例如它位于 WSL 或网络共享中）。运行中的 DSH 会覆盖更改，请先将其退出。你的确认在十分钟内有效。
closed-no = 继续等待
closed-yes = 已退出，执行更改

## The companion

companion = 伴侣插件
companion-offer = 要在 DSH 运行时直接更改吗？
companion-why = 运行中的 DSH 会覆盖来自外部的更改，所以更改要等它退出后才能执行。安装伴侣插件后，更改会立即生效。
companion-what = 伴侣插件是在 DSH 内运行的小插件，替 Moorage 执行更改。它只接受本机当前用户的请求。
companion-where = 它会在 DSH 主目录中添加一个文件夹，并在 DSH 的补丁文件中添加一个条目。
companion-removable = 随时可以在设置中一键移除。
companion-install = 安装
companion-decline = 不用了
companion-remove = 移除
companion-set-up = 安装伴侣插件…
companion-installed = 已安装伴侣插件
companion-installed-next = DSH 加载它之后，等待中的更改会立即执行。
companion-absent = 未安装
companion-connected = 已安装，已连接
companion-idle = 已安装，将在 DSH 启动时连接。
companion-not-loaded = DSH 尚未加载伴侣插件。如果一直如此，请重启 DSH。

## Notifications and the tray

and-more = 还有 { $count } 个
notice-failed = 失败
notice-finished = 已完成
notice-hidden-title = 一个对话
notice-line = { $title }：{ $news }
notice-news = { $kind } · { $workspace }
notice-several = { $count } 个对话有新动态
tray-open = 打开 Moorage
tray-pause = 暂停通知
tray-quit = 退出
tray-show-all = 查看全部待处理事项（{ $count }）
tray-tooltip =
    { $count ->
        [0] Moorage
       *[other] Moorage：{ $count } 项待你处理
    }
settings-beside-dsh = 与 DSH 协同
settings-general = 通用
settings-notifications = 通知
notify = 显示通知
notify-hint = 你正在 Moorage 中查看的对话不会通知。
notify-kinds = 通知类型
notify-min-turn = 最短轮次时长
notify-min-turn-hint = 用时更短的轮次完成时不通知；失败和需要你处理的请求不受影响。
notify-any-length = 不限
seconds = { $count } 秒
minutes = { $count } 分钟
notify-hide-titles = 隐藏对话标题
notify-mute = 免打扰的工作区
notify-paused = 通知已从托盘暂停。
notify-resume = 恢复通知
stay-in-tray = 关闭窗口后继续在后台运行
stay-in-tray-hint = Moorage 会留在托盘中，继续发送通知并执行等待中的更改。
no-tray = 当前桌面没有托盘，关闭窗口即退出。
start-at-login = 登录时启动
start-at-login-hint = 启动后只显示在托盘中，不打开窗口。

## Settings

settings = 设置
follow-system = 跟随系统
home = DSH 主目录
home-browse = 浏览…
home-found = 已找到 DSH 主目录，共 { $count } 个对话
home-hint = 通常是用户文件夹下的 .dsh 文件夹。
home-open = 打开
home-pick-title = 选择 DSH 主目录
language = 语言
language-chinese = 简体中文
language-english = English
theme = 主题
theme-dark = 深色
theme-light = 浅色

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
problem-too-new = 此对话由更新版本的 DSH 写入，Moorage 不会改动它的日志。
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
problem-empty-edit = 新的内容不能为空。
problem-no-such-turn = 这个对话没有这一轮。
problem-turn-unfinished = 这一轮还没有结束。请等它结束，或从上一轮创建分支。
problem-no-such-text = 这一轮里没有这段可编辑的内容。
problem-no-prompt-to-retry = 这一轮没有可以重新发送的输入。
problem-subagent-has-no-versions = 子代理没有版本。请为它所属的对话创建版本。
problem-would-not-open = DSH 现在或升级后会拒绝打开这个新对话，因此没有写入任何内容。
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
problem-dsh-running = DSH 正在运行，且未启用伴侣插件。
problem-two-hosts = 有两个 DSH 正在使用此主目录，请退出其中一个。
problem-host-unseen = Moorage 无法判断是否有 DSH 正在使用此主目录。
problem-turn-running = DSH 仍在处理此对话。
problem-companion-cannot = 在此版本的 DSH 上，伴侣插件无法执行这项操作。
problem-companion-failed = 伴侣插件未能完成操作。
problem-half-done = 更改已完成一半，DSH 允许后会自动完成。
problem-used-since = 你删除此对话后，它又收到了新的提问。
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
problem-verify-failed = 结果与预期不符，已回滚。
problem-disk-full = 磁盘空间不足，请清理后重试。
problem-read-only = Moorage 没有权限访问该文件或文件夹。
problem-io = 读写文件失败。
problem-no-clipboard = 无法访问剪贴板。
problem-no-file-manager = 无法打开文件管理器。
problem-no-browser = 没有可以打开此链接的程序。
problem-no-autostart = 系统不允许 Moorage 更改登录启动项。
problem-link-refused = 只能打开网页和邮件链接。
problem-internal = Moorage 内部出错。
