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
sidebar-reset = 重置侧边栏宽度
subagents = 子代理
reading-logs = 正在读取对话，还剩 { $count } 个

## Search

search = 搜索
search-no-match-advice = 请减少或更换关键词，或清除部分筛选条件。
search-clear = 清除搜索
search-filters = 搜索筛选
search-results = 搜索结果
search-at-least = 至少 { $count } 个对话
search-indexing = 正在建立索引 { $done }/{ $total }
search-workspace = 工作区
search-any-workspace = 全部工作区
search-date = 时间
search-any-date = 不限时间
search-past-day = 最近 24 小时
search-past-week = 最近一周
search-past-month = 最近一个月
search-past-year = 最近一年
search-before-month = 一个月以前
search-speaker = 来源
search-any-speaker = 全部来源
search-tool = 工具
search-archive = 状态
search-any-archive = 不限是否归档
search-archived = 已归档
search-not-archived = 未归档
search-subagent = 子代理
find = 在对话中查找
find-next = 下一个
find-previous = 上一个
find-none = 无结果

## The palette and the shortcuts

palette = 命令面板
palette-prompt = 输入命令或对话标题
palette-commands = 命令
palette-recent = 最近的对话
palette-search = 在全部内容中搜索“{ $text }”
palette-outdated = 页面已发生变化，未执行任何操作
search-everything = 搜索全部内容
undo-latest = 撤销最近一次更改
open-archive = 已归档的对话
health-check-now = 立即运行健康检查
show-timeline = 查看时间线与版本
show-conversation = 查看对话
show-context = 显示上下文
hide-context = 隐藏上下文
branch-from-end = 从最后一轮创建分支
version-back = 前往来源版本
version-forward = 前往衍生版本
choice-of = { $what }：{ $choice }
shortcuts = 键盘快捷键
shortcuts-anywhere = 全局
shortcuts-reading = 阅读对话时
shortcuts-selection = 对选中的对话
copy-diagnostics = 复制诊断信息
copied-diagnostics = 已复制诊断信息，其中不含对话内容、标题和路径。

## Export

action-export = 导出为 Markdown…
copy-markdown = 复制为 Markdown
copy-prompt-markdown = 复制提示词（Markdown）
copy-reply-markdown = 复制回复（Markdown）
copy-reasoning-markdown = 复制思考过程（Markdown）
copy-code = 复制代码块
copied-markdown = 已复制为 Markdown
export-heading = 导出为 Markdown
exported = 已导出 { $count } 个对话
some-not-exported = 另有 { $count } 个未导出。{ $reason }
export-file = 文件
export-folder = 文件夹
export-not-shown = 未显示
export-tool = 工具
export-unfinished = 本轮未完成

## Main pane

home-empty = 还没有对话
home-empty-advice = 在 DSH 中发起的对话会显示在这里，也可以在设置中改用其他 DSH 主目录。
nothing-open = 选择一个对话开始阅读
nothing-open-advice = 拖动对话即可移到其他工作区，右键单击可查看更多操作，按 { $palette } 可打开命令面板。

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
open-subagent = 打开子代理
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
select-none = 取消选择
selected = 已选 { $count } 项

## Tables

all-sessions = 全部对话
back-to-all-sessions = 返回全部对话
table-filter = 按标题或 ID 筛选
table-shown = 显示 { $shown } 个，共 { $total } 个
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
conflict-swap = 互换
conflict-swap-hint = “互换”会恢复已删除的对话，并把现在占用该 ID 的对话移到回收站。两种选择都不会丢失内容。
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
working = 正在处理…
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

## Health

health = 健康检查
health-alarm = 此主目录中有问题导致 DSH 无法启动。
health-check-again = 重新检查
health-checked = { $when }检查了 { $count } 个对话
health-empty = 一切正常
health-empty-advice = 你的对话和 DSH 的记录都没有发现问题。
health-checking = 正在检查…
health-checking-advice = 检查不会做任何改动，首次检查需要读取所有对话。你可以先去做别的事。
health-only = 仅显示“{ $title }”的问题。
health-show-all = 显示全部
show-in-health = 查看问题
finding-fix = 修复方式：
finding-option = 可选操作：
finding-safe = 同步即可修复
findings-more = 再显示 { $count } 项（还有 { $hidden } 项）
findings-rest = 显示其余 { $count } 项
sync = 同步记录
sync-hint = 自动修复所有可安全处理的问题，不会丢失内容。
sync-offer = “同步记录”可修复其中 { $count } 项，不会丢失任何内容。
sync-tally = 同步完成：扫描 { $scanned } 个，新增 { $added } 项，移除 { $removed } 项，更正 { $corrected } 项。
action-repair = 修复…
repair = 修复
repair-all = 修复全部 { $count } 项…
repair-count = 修复 { $count } 项
repair-stays = 原文件会保留在 Moorage 的文件夹中。不修复 DSH 就无法启动，因此这项修复不能撤销。
repair-undoable = 原文件会保留，此操作可以撤销。
repairing = 正在修复…
recommended = 推荐
remedies-differ = 分别处理
remedies-differ-means = 各项需要的修复方式不同，将分别采用推荐的方式。如需自行选择，请逐项修复。
loss-none = 能读取的消息都会保留。
loss-messages = 有 { $messages } 条消息无法保留。
loss-turns = 有 { $turns } 轮对话、{ $messages } 条消息无法保留。
loss-bytes = 将舍弃 { $count } 个无法读取的字节。
loss-versions = 无法并入的内容将另存为 { $count } 个版本。
loss-events = 舍弃的事件数：{ $count }
sentences = { $first }{ $second }
action-relink = 重新关联…
relink = 重新关联
relink-heading = 重新关联“{ $workspace }”
relink-old = 找不到的文件夹
relink-new = 现在的位置
relink-hint = 其中的对话将在你选择的文件夹中继续，此操作可以撤销。
relink-pick-title = 选择项目文件夹
relink-follow =
    { $count ->
        [0] 工作区将改用此文件夹
       *[other] { $count } 个对话将随之迁移
    }

## A name and a meaning for each api::Severity

severity-cannot-start = DSH 无法启动
severity-cannot-start-means = 任何一项都会让 DSH 无法启动，或列表一片空白。
severity-cannot-open = 无法打开或继续
severity-cannot-open-means = DSH 能运行，但打开或继续这些对话时会出错。
severity-after-upgrade = 升级 DSH 后将无法打开
severity-after-upgrade-means = 目前可以正常使用，升级时请先修复。
severity-untidy = 有待整理
severity-untidy-means = 这些问题不影响正常使用。

## A name and a meaning for each api::FindingKind

finding-registry-encoding = 工作区列表的编码不对
finding-registry-encoding-means = 编辑器或脚本保存时加入了 BOM 或改成了 UTF-16，DSH 无法识别。
finding-registry-unreadable = 无法读取工作区列表
finding-registry-unreadable-means = 记录对话分组、顺序和归档状态的文件已损坏，对话本身不受影响。
finding-registry-missing = 工作区列表已丢失
finding-registry-missing-means = DSH 会重新分组，工作区名称、顺序和归档状态都会丢失。Moorage 留有一份较早的副本。
finding-registry-wrong-type = 工作区列表中有格式不对的值
finding-registry-wrong-type-means = 通常是手动编辑或插件改写所致，正确的值可以推算出来。
finding-registry-contradiction = 工作区列表自相矛盾
finding-registry-contradiction-means = 例如同一个对话出现在两个工作区中。修复时以对话的工作目录为准。
finding-workspace-twice = 两个工作区指向同一个文件夹
finding-workspace-twice-means = DSH 只允许一个文件夹对应一个工作区。
finding-record-unreadable = 无法读取 DSH 的某个记录文件
finding-record-unreadable-means = 其中保存的是你对回复的评价，不含对话内容。
finding-cache-unreadable = 无法读取 DSH 的标题缓存
finding-cache-unreadable-means = 缓存的内容都可以从对话重新生成。
finding-cache-bloated = DSH 的标题缓存过大
finding-cache-bloated-means = 加载它可能耗尽 DSH 的内存。移走后，对话要再打开一次，DSH 才会显示其标题。
finding-inaccessible = 无法打开文件或文件夹
finding-inaccessible-means = 请检查访问权限，确认没有被其他程序占用，然后重新检查。
finding-other-backend = DSH 将这些对话保存在数据库中
finding-other-backend-means = Moorage 只能检查以文件形式保存的对话。
finding-misplaced = 对话放错了文件夹
finding-misplaced-means = 它被手动或被插件移动、改名过，DSH 扫描到它就会出错。
finding-in-foreign-trash = 其他程序的回收站妨碍了 DSH
finding-in-foreign-trash-means = 它把已删除的对话留在了对话目录中，DSH 扫描到就会出错。
finding-left-by-plugin = 插件的回收站里留有对话
finding-left-by-plugin-means = DSH 看不到它，你可以把它找回来。
finding-duplicate = 同一个对话有两份
finding-duplicate-means = 其中一份包含另一份的全部内容，多由同步盘或备份造成。
finding-diverged = 两个不同的对话 ID 相同
finding-diverged-means = 对话被复制后，两份各自有了新内容。
finding-wrong-encoding = 日志的存储方式与其他日志不一致
finding-wrong-encoding-means = DSH 要求所有日志要么都压缩，要么都不压缩。
finding-wrong-format-name = 日志的文件名不对
finding-wrong-format-name-means = 文件名标注的格式版本与实际内容不符。
finding-loose-log = 有日志散落在对话文件夹之外
finding-loose-log-means = 多半是备份文件，DSH 扫描到它就会出错。
finding-bad-header = 日志开头含有 DSH 不接受的字段
finding-bad-header-means = 这些字段来自早期的 DSH 或插件，消息内容完好。
finding-first-frame = 日志被重新压缩，DSH 无法识别
finding-first-frame-means = 它被其他工具解压后重新压缩过，内容完好。
finding-plain-under-zstd-name = 日志已被解压，文件名却没有变
finding-plain-under-zstd-name-means = DSH 仍把它当作压缩文件读取，内容完好。
finding-empty-log = 日志是空的
finding-empty-log-means = 崩溃或磁盘写满导致内容丢失，只能从备份中找回。
finding-unreadable = 日志完全无法读取
finding-unreadable-means = 内容已被覆盖，常见于断电之后，只能从备份中找回。
finding-lost-header = 日志的第一行丢失了
finding-lost-header-means = 这一行用于标识对话，可以根据 DSH 的其他记录补回。
finding-trailing-zeros = 日志末尾有一段空字节
finding-trailing-zeros-means = 这是断电留下的，此前的内容完好。
finding-trailing-junk = 日志末尾混入了无关数据
finding-trailing-junk-means = 此前的内容完好。
finding-bad-frame = 日志中有一段已损坏
finding-bad-frame-means = DSH 读到这里就会放弃，但后面的内容仍可读取。
finding-forked-log = 两个程序同时写入了同一个对话
finding-forked-log-means = 常见于两个 DSH 共用一个主目录。修复时保留后续轮次所接续的内容。
finding-repeated-batch = 日志中有一段被写了两遍
finding-repeated-batch-means = 重复的部分没有新内容，却会让 DSH 出错。
finding-hole = 日志中缺了一段
finding-hole-means = 缺失的部分无法找回，但其余内容修复后可正常打开。
finding-broken-inbox = 对话的待发送队列记录有误
finding-broken-inbox-means = 对话可以阅读，但 DSH 无法继续。
finding-unknown-event = 插件写入了 DSH 不接受的条目
finding-unknown-event-means = 日志本身完好。卸载该插件或升级之后，DSH 就不再认识这些条目。
finding-extra-member = 日志含有新版 DSH 不接受的字段
finding-extra-member-means = 日志本身完好，这些字段来自插件或早期的 DSH。
finding-source-kind = 插件添加了新版 DSH 不接受的消息
finding-source-kind-means = 日志本身完好，改用 DSH 通用的插件标记即可保留这些消息。
finding-old-descriptor = 子代理的保存格式不被新版 DSH 接受
finding-old-descriptor-means = 日志本身完好，其上级对话也能正常打开。
finding-empty-call-id = 工具调用缺少 ID
finding-empty-call-id-means = 部分模型服务商会漏掉 ID，DSH 因此拒绝打开整个对话。
finding-lone-surrogate = 消息中有半个字符
finding-lone-surrogate-means = 通常是被截断的表情符号，会导致之后的每次模型请求都失败。
finding-stale-stream = 被编辑的回复与原始记录不一致
finding-stale-stream-means = 其他工具修改了回复，却没有同步修改其流式记录。修复会保留编辑后的内容。
finding-event-order = 日志条目的顺序不被新版 DSH 接受
finding-event-order-means = 日志本身完好，只是早期的 DSH 对顺序要求较宽。
finding-broken-rule = 日志不符合 DSH 的某条规则
finding-broken-rule-means = 具体的规则和位置见“详情”。
finding-huge = 对话过大
finding-huge-means = DSH 打开它时可能耗尽内存，对话本身没有损坏。
finding-too-new = 由较新版本的 DSH 写入
finding-too-new-means = 它没有损坏，Moorage 不会改动它。升级 DSH 和 Moorage 后即可使用。
finding-preset-missing = 对话使用的预设已不存在
finding-preset-missing-means = 对话可以阅读。要继续对话，请重新安装该预设或改用其他预设。
finding-folder-missing = 找不到项目文件夹
finding-folder-missing-means = 如果它被改名或移动了，重新关联后对话会一并迁移；如果是磁盘未连接，接上即可。不会删除任何内容。
finding-conflict-copy = 日志旁有一份冲突副本
finding-conflict-copy-means = 这是同步盘留下的，DSH 会忽略它，但其中可能有对话里没有的轮次。
finding-orphan-subagent = 子代理的上级对话已不存在
finding-orphan-subagent-means = 因此在 DSH 中已无法看到它。
finding-ghost = DSH 还留有已删除对话的记录
finding-ghost-means = 对话文件已删除，但列表位置、标记或缓存的标题还在。
finding-wrong-workspace = 对话被列在了错误的工作区
finding-wrong-workspace-means = 它的工作目录并不是这个工作区的文件夹。
finding-missing-membership = 对话没有列在所属的工作区中
finding-missing-membership-means = 它的工作目录属于某个工作区，DSH 却显示为未分组。
finding-stale-cache = DSH 的列表丢失了对话标题
finding-stale-cache-means = 再次打开该对话之前，DSH 只会显示文件夹名。
finding-leftover = 中断的操作留下了残余
finding-leftover-means = 是不再使用的空文件夹或临时文件。

## A name and a meaning for each api::Remedy

remedy-rewrite = 重新写入
remedy-rewrite-means = 按 DSH 要求的格式重写文件，不会丢失内容。
remedy-rebuild = 重建列表
remedy-rebuild-means = 根据仍可读取的部分、Moorage 最近的副本和对话本身重建。三者都没有记录的名称、顺序、置顶和归档状态会丢失。
remedy-merge = 合并
remedy-merge-means = 把对话并入第一个工作区，只会丢失另一个工作区的名称。
remedy-mend = 修补日志
remedy-mend-means = 生成一份 DSH 能接受的日志。
remedy-put-back = 放回原处
remedy-put-back-means = 移到 DSH 预期的位置，不会丢失内容。
remedy-finish-move = 完成移动
remedy-finish-move-means = 把它归入现在所在的工作区，DSH 会在该文件夹中继续对话。
remedy-keep-longer = 保留完整的一份
remedy-keep-longer-means = 保留内容完整的那份，把另一份移走，不会丢失内容。
remedy-keep-both = 两份都保留
remedy-keep-both-means = 第二份成为独立的对话，标题后加“(2)”，不会丢失内容。
remedy-set-aside = 移走
remedy-set-aside-means = 移到 Moorage 自己的文件夹中，DSH 不会再读取它。
remedy-trash = 移到回收站
remedy-trash-means = 移到 Moorage 的回收站，清空之前一直保留。
remedy-short-copy = 创建精简副本
remedy-short-copy-means = 用最近的轮次新建一个对话以便继续，原对话保持不变。
remedy-forget = 清除记录
remedy-forget-means = 清除这些记录，不影响任何对话。
remedy-regroup = 重新归组
remedy-regroup-means = 按工作目录把它列入对应的工作区，不会丢失内容。
remedy-relist = 恢复标题
remedy-relist-means = 从对话中读出标题，写回 DSH 的列表。

## The companion

companion = 伴侣插件
companion-offer = 要在 DSH 运行时直接更改吗？
companion-why = 运行中的 DSH 会覆盖来自外部的更改，所以更改要等它退出后才能执行。安装伴侣插件后，更改会立即生效。
companion-what = 伴侣插件是在 DSH 内运行的小插件，替 Moorage 执行更改。它只接受本机当前用户的请求。
companion-where = 它会在 DSH 主目录中添加一个文件夹，并在 DSH 的补丁文件中添加一个条目。
companion-removable = 随时可以在设置中一键移除。
companion-install = 安装
companion-decline = 不用了
companion-removed = 已移除伴侣插件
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
notify-turn-off = 关闭通知
notify-turn-on = 开启通知
notify-hint = 正在 Moorage 中查看的对话不会触发通知。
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
home-change = 打开其他 DSH 主目录…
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

## Versions and the timeline

tab-conversation = 对话
tab-timeline = 时间线
versions = 版本
outline-heading = 轮次
version-count = { $count } 个版本
version-of = 版本 { $number } / { $count }
version-previous = 上一个版本
version-next = 下一个版本
version-undo = 撤销：回到此版本的来源
version-redo = 重做：前往由此生成的版本
version-archived = 已归档
version-waits = 它正在等待运行。
version-waits-for-workspace = DSH 允许时，它会自动加入工作区。
no-versions-advice = 在任意一轮编辑、重试或创建分支，即可得到新版本。原对话始终保持不变。
made-original = 原始对话
made-by-fork = 在 DSH 中从第 { $turn } 轮之后分支
made-by-prompt-edit = 编辑了第 { $turn } 轮的提示词
made-by-reply-edit = 编辑了第 { $turn } 轮的回复
made-by-reasoning-edit = 编辑了第 { $turn } 轮的思考过程
made-by-retry = 重试了第 { $turn } 轮
made-by-reroll = 重新生成了第 { $turn } 轮的回复
made-by-branch = 在第 { $turn } 轮之后创建分支
made-by-continue = 改用 { $preset } 预设继续
made-by-recovery = 从损坏的日志中找回
made-from = 来自版本 { $number }
made-by-plugin = 由 message-edit 插件创建
source-is-gone = 来源已不存在
edit-prompt = 编辑提示词
edit-reply = 编辑回复
edit-reasoning = 编辑思考过程
editing-prompt = 第 { $turn } 轮的提示词
editing-reply = 第 { $turn } 轮的回复
editing-reasoning = 第 { $turn } 轮的思考过程
original-stays = 原对话保持不变。
attachments-stay = { $count } 个附件会保留，原对话保持不变。
later-turns = 之后的轮次
drop-later = 舍弃之后的 { $count } 轮
keep-later = 保留这 { $count } 轮：重新发送提示词
make-version = 创建版本
edit-unfinished = 还有一处编辑未完成
edit-discard = 放弃编辑
retry-turn = 重试这一轮
reroll = 重新生成回复
retry-dropping-later = 重试，并舍弃之后的轮次
retry-keeping-later = 重试，并重新发送之后的提示词
branch-from-here = 从这里创建分支
files-note = 版本只改变对话本身，不会回滚工具修改过的文件。
got-it = 知道了
waiting-to-run = 等待运行
run = 运行
copy-prompt = 复制提示词
discard-prompts = 放弃
run-advice-connected = 点击“运行”，即可将 { $count } 条提示词发送给 DSH。
run-advice-companion = Moorage 需要通过伴侣插件发送提示词。你也可以自己把它粘贴到 DSH 中。
run-advice-start = 提示词尚未发送。请启动 DSH，然后在这里运行，或把提示词粘贴到 DSH 中。
tool-count = { $count } 次工具调用
turn-number = 第 { $turn } 轮
turn-compacted = 历史已压缩
turn-ended-early = 提前结束
no-prompt = 无文字输入
no-reply = 没有回复
compare = 版本对比
compare-with-this = 与当前版本对比
compare-with = 与此版本对比
compare-close = 返回时间线
compare-left = 对比的左侧
compare-right = 对比的右侧
compare-tools = 工具
compare-same = 没有差异
compare-same-advice = 两个版本每一轮的内容都相同。
compare-same-turns = 两个版本的前 { $count } 轮相同。
compare-cut = 内容过多，第 { $turn } 轮及之后的部分未显示。
action-continue = 换一个预设继续…
continue-heading = 换一个预设继续
continue-advice = 将创建一个包含全部历史的新对话，原对话保持不变。
continue-with-preset = 继续
preset-current = 当前
preset-yours = 自定义
preset-is-broken = 已损坏
preset-standard = 功能完整的编码助手。
preset-code = 通过自己编写的程序来调用工具。
preset-minimal = 只有最基本的工具。
presets-unchecked = DSH 未连接，此列表可能不是最新的。
preset-missing = 找不到预设“{ $preset }”。缺少它，DSH 无法继续这个对话。
preset-broken = 预设“{ $preset }”已损坏，DSH 无法继续这个对话。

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
